"""Regions: connected sets of neighbours with a high loss, for rows that no condition describes.

``excess`` is a row's loss less the mean loss, and NaN for the rows that a search must not see.
"""

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.csgraph import connected_components

from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.nearest_rows import nearest_rows
from critickit.slices.boxes import quality

NEIGHBOURS = 10
FOLDS = 5
#: The lengths of the walks that smooth the loss, and the shares of the rows above each level.
WALKS = (1, 2, 4, 8)
SHARES = np.geomspace(0.005, 0.5, 24)


def neighbour_graph(points: Matrix, seed: int) -> sparse.csr_array:
    """The matrix that takes each row's mean over its nearest rows."""
    near = nearest_rows(points, NEIGHBOURS, seed).rows
    starts = np.arange(0, near.size + 1, NEIGHBOURS)
    entries = (np.full(near.size, 1 / NEIGHBOURS), near.ravel(), starts)
    return sparse.csr_array(entries, (len(near), len(near)))


def witness(points: Matrix, graph: sparse.csr_array, excess: Floats) -> Floats:
    """Σ_j excess_j K_ij over the other folds' rows, which is high where failures are dense.

    K mixes walks along the neighbour ``graph`` with the linear kernel, which weights each column
    by how much it tells about the loss. The mix is the one that predicts the loss best.
    """
    seen = np.flatnonzero(~np.isnan(excess))
    own_fold = np.zeros((len(excess), FOLDS), bool)
    own_fold[seen, np.arange(len(seen)) % FOLDS] = True
    walked = np.where(own_fold, excess[:, None], 0)
    walked -= own_fold * walked.sum(axis=0) / own_fold.sum(axis=0)
    linear = points @ (points.T @ walked)
    sums = [linear - linear.mean(axis=0)]
    for length in range(1, max(WALKS) + 1):
        walked = graph @ walked
        sums += [walked] * (length in WALKS)
    parts = np.column_stack([each.mean(axis=1, where=~own_fold) for each in sums])
    parts /= np.maximum(parts.std(axis=0), np.finfo(float).tiny)
    return np.asarray(parts @ optimize.nnls(parts[seen], excess[seen])[0])


def best_region(
    graph: sparse.csr_array, heights: Floats, excess: Floats, taken: Bools, prior: float
) -> Bools:
    """The highest-quality connected component among the upper level sets of ``heights``."""
    order = np.argsort(-heights, kind="stable")
    order = order[~taken[order] & (heights[order] > 0)]
    best, most = order[:0], 0.0
    for size in np.unique(np.minimum(SHARES * len(heights), len(order)).astype(int)):
        rows = order[:size]
        pieces = connected_components(graph[rows][:, rows], directed=False)[1]
        total = np.bincount(pieces, np.nan_to_num(excess[rows]))
        scores = quality(total, np.bincount(pieces, ~np.isnan(excess[rows])), prior)
        if size and scores.max() > most:
            best, most = rows[pieces == scores.argmax()], scores.max()
    return np.isin(np.arange(len(heights)), best)
