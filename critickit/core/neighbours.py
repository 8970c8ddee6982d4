"""The k nearest neighbours of every row: the one search behind each estimator."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from critickit.core import parallel, strips
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.range_search import Cubes, nearest_of_pairs
from critickit.core.ranks import JITTER
from critickit.core.window import Window

#: Neighbours found in one task, in two dimensions. The cost of each grows with the dimension.
TASK_SIZE = 65_536
#: A search of fewer rows is over before a thread has started.
ROWS_PER_THREAD = 400
LABEL = "Finding neighbours"
#: As measured: below these sizes, or so many visits for each neighbour, the tree alone is quicker.
FEWEST_DIMENSIONS, FEWEST_ROWS, BREAK_EVEN = 6, 1000, 40
PROBES = 16
#: An approximate neighbour may lie 1 + SLACK times as far as the true one. Most are far nearer.
SLACK = 2
#: A cube with this many rows for each neighbour is crowded.
CROWD = 25


def nearest(
    points: Floats,
    k: int,
    window: Window | None = None,
    p: float = np.inf,
    orders: Sequence[Ints] = (),
) -> tuple[Floats, Ints]:
    """The distances to each row's k nearest other rows, and those rows, nearest first.

    ``orders`` sort the columns, where that has been done already.
    """
    count, dimensions = points.shape
    most_hidden = window.most_hidden if window else 0
    if p == np.inf and not most_hidden and _strips_win(points, k):
        distances, neighbours, unsettled = strips.search(points, k, LABEL, orders)
        if not unsettled.any():
            return distances, neighbours
    else:
        distances, neighbours = np.empty((count, k)), np.empty((count, k), np.intp)
        unsettled = np.ones(count, bool)
    window = window or Window(np.arange(count), 0)

    def search(tree: Any, slack: float, rows: Ints, asked: int = k + 1) -> None:
        workers = min(parallel.free_threads(), len(rows) // ROWS_PER_THREAD) or 1
        how_far, found = tree.query(points.take(rows, axis=0), asked, slack, p, workers=workers)
        if asked == k + 1 and not most_hidden and (found[:, 0] == rows).all():
            distances[rows], neighbours[rows] = how_far[:, 1:], found[:, 1:]
            return
        usable = ~window.covers(rows[:, None], found)
        done = usable.sum(axis=1) >= k
        first_k = usable & (usable.cumsum(axis=1) <= k) & done[:, None]
        distances[rows[done]] = how_far[first_k].reshape(-1, k)
        neighbours[rows[done]] = found[first_k].reshape(-1, k)
        # The window hid too many. Asking for more of fewer rows keeps the memory the same.
        rest, more = rows[~done], min(4 * asked, k + 1 + most_hidden)
        for part in parallel.slices(len(rest), max(1, TASK_SIZE // more)):
            search(tree, slack, rest[part], more)

    def search_all(tree: Any, slack: float, wanted: Bools) -> None:
        # In the tree's own order, each query finds the last one's leaves still in the cache.
        rows = tree.indices[wanted[tree.indices]]
        rows_per_task = max(16, TASK_SIZE // ((k + 1) * max(1, dimensions // 2) ** 2))
        tasks = [rows[task] for task in parallel.slices(len(rows), rows_per_task)]
        parallel.share_out(partial(search, tree, slack), tasks, LABEL)

    exact = cKDTree(points, balanced_tree=False, compact_nodes=dimensions > 2)
    if p == np.inf and _bitsets_win(exact, k):
        search_all(cKDTree(points, 3 * dimensions, balanced_tree=False), SLACK, unsettled)
        distances, neighbours, unsettled = _refined(points, distances, window)
    search_all(exact, 0, unsettled)
    return distances, neighbours


def _strips_win(points: Floats, k: int) -> bool:
    """Whether strips beat the tree: in a plane, unless an axis has classes or many ties."""
    count, dimensions = points.shape
    if dimensions != 2 or count < strips.FEWEST_ROWS or k > strips.MOST_NEIGHBOURS:
        return False
    if parallel.inside_pass():  # threads would queue between many short steps, and the tree has one
        return False
    probes = np.sort(points[:: count // PROBES].T)
    distinct = probes[:, 1:] - probes[:, :-1] > 100 * JITTER * (probes[:, -1:] - probes[:, :1])
    return bool(distinct.sum(axis=1).min() > 0.7 * PROBES and points.max() < strips.LARGEST)


def _bitsets_win(tree: Any, k: int) -> bool:
    """Whether bitsets beat the tree, which visits about the rows within twice the k-th distance.

    A few rows show that number, which is small if the data keeps to a curve or to small classes.
    """
    if tree.m < FEWEST_DIMENSIONS or tree.n < FEWEST_ROWS:
        return False
    probes = tree.data[:: tree.n // PROBES]
    apart = tree.query(probes, k + 2, p=np.inf)[0]
    visited = tree.query_ball_point(probes, 2 * apart[:, k], p=np.inf, return_length=True)
    untied = (np.diff(apart) > 0).all(axis=1)
    return bool(np.median(visited * untied) >= BREAK_EVEN * (k + 2))


def _refined(points: Floats, rough: Floats, window: Window) -> tuple[Floats, Ints, Bools]:
    """Exact neighbours, by a range search within the distances to approximate ones.

    Also returns the rows that are left to the exact tree: those of a crowded cube, and those with
    ties, so that ties are broken in the same way whatever the number of rows.
    """
    count, k = rough.shape
    cubes = Cubes(points, rough[None, :, -1])
    rows, others = cubes.members(CROWD * (k + 1) + window.most_hidden, LABEL)
    visible = ~window.covers(rows, others)
    rows, others = rows[visible], others[visible]
    apart = max_distance(points.take(rows, axis=0), points.take(others, axis=0))
    return nearest_of_pairs(rows, others, apart, count, k)


def max_distance(points: Floats, others: Floats) -> Floats:
    """The Chebyshev distance: the max norm of the differences, along the last axis."""
    # Column by column, since numpy reduces a short last axis slowly.
    distance: Floats = np.abs(points[..., 0] - others[..., 0])
    for column in range(1, points.shape[-1]):
        np.maximum(distance, np.abs(points[..., column] - others[..., column]), out=distance)
    return distance
