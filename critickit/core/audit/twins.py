"""Rows that repeat an earlier row, exactly or nearly, and whether chance explains it."""

import hashlib

import numpy as np
from scipy import sparse

from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.audit.nearest_rows import NearestRows

#: A row may have this many near repeats, and is measured against the neighbour after them.
MOST_NEAR = 3
#: The number of near repeats that chance may give in a whole table.
CHANCE_PAIRS = 0.01
#: A table is coarse when this share of its different rows are one cell away from another.
COARSE_SHARE = 0.1


def first_copies(points: Matrix) -> Ints:
    """For each row, the first row that equals it, which may be itself."""
    if sparse.issparse(points):
        spans = map(slice, points.indptr, points.indptr[1:])
        rows = (points.indices[span].tobytes() + points.data[span].tobytes() for span in spans)
    else:
        rows = ((row + 0.0).tobytes() for row in points)  # adding zero turns −0 into 0
    seen: dict[bytes, int] = {}
    digests = (hashlib.blake2b(row, digest_size=16).digest() for row in rows)
    return np.array([seen.setdefault(digest, row) for row, digest in enumerate(digests)], np.intp)


def near_repeats(nearest: NearestRows, largest_ratio: float) -> Ints:
    """For rows that all differ: an earlier near repeat or −1.

    In m dimensions, chance puts one neighbour within r times the distance of the next with
    probability r^m. The estimate of m is Levina and Bickel's, from the farther neighbours.
    """
    count, k = nearest.rows.shape
    if k <= MOST_NEAR + 1:
        return np.full(count, -1)
    distances = np.maximum(nearest.distances, 1e-150)
    growth = np.log(distances[:, -1:] / distances[:, MOST_NEAR:-1])
    steps = (1 / np.arange(MOST_NEAR + 1, k))[::-1].cumsum()[::-1]
    dimension = steps.sum() / max(growth.sum(axis=1).mean(), 1e-9)
    limit = min(largest_ratio, (CHANCE_PAIRS / count) ** (1 / dimension))

    # Two rows that are far from all others are close only by comparison.
    following = np.minimum(distances[:, 1 : MOST_NEAR + 1], np.median(distances[:, MOST_NEAR]))
    jumps = distances[:, :MOST_NEAR] < limit * following
    before_a_jump = np.logical_or.accumulate(jumps[:, ::-1], axis=1)[:, ::-1]
    usable = before_a_jump & (nearest.rows[:, :MOST_NEAR] < np.arange(count)[:, None])
    chosen = np.arange(count), usable.argmax(axis=1)
    return np.where(usable.any(axis=1), nearest.rows[chosen], -1)


def repeats_by_chance(cells: Floats) -> Bools:
    """For rows that all differ: whether an exact repeat of each would be no surprise.

    Where rows agree in all cells but one, they will sometimes agree in that one too.
    """
    codes = [np.unique(column, return_inverse=True)[1] for column in cells.T]
    random = np.random.default_rng(0)
    keys = [random.integers(2**64, size=each.max() + 1, dtype=np.uint64)[each] for each in codes]
    whole, close = np.sum(keys, axis=0), np.zeros(len(cells), bool)
    for key in keys:
        _, others, sizes = np.unique(whole - key, return_inverse=True, return_counts=True)
        close |= sizes[others] > 1
    return close | bool(close.mean() > COARSE_SHARE)
