"""The k nearest neighbours of every row: the one search behind each estimator."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints

#: Neighbours found in one task, in two dimensions. The cost of each grows with the dimension.
TASK_SIZE = 65_536


@dataclass(frozen=True, eq=False)
class Window:
    """A Theiler window: rows whose times differ by ``width`` or less are never compared."""

    times: Ints  # ascending and distinct
    width: int

    def covers(self, rows: Ints | slice | int, others: Ints | slice) -> Bools:
        covered: Bools = np.abs(self.times[rows] - self.times[others]) <= self.width
        return covered

    def take(self, rows: Ints) -> "Window":
        return Window(self.times[rows], self.width)


def nearest(
    points: Floats, k: int, window: Window | None = None, p: float = np.inf
) -> tuple[Floats, Ints]:
    """The distances to each row's k nearest other rows, and those rows, nearest first."""
    count, dimensions = points.shape
    window = window or Window(np.arange(count), 0)
    tree = cKDTree(points, balanced_tree=False, compact_nodes=dimensions > 2)
    distances, neighbours = np.empty((count, k)), np.empty((count, k), np.intp)

    def search(rows: Ints, asked: int = k + 1) -> None:
        how_far, found = tree.query(points.take(rows, axis=0), asked, p=p)
        if asked == k + 1 and not window.width and (found[:, 0] == rows).all():
            distances[rows], neighbours[rows] = how_far[:, 1:], found[:, 1:]
            return
        usable = ~window.covers(rows[:, None], found)
        done = usable.sum(axis=1) >= k
        first_k = usable & (usable.cumsum(axis=1) <= k) & done[:, None]
        distances[rows[done]] = how_far[first_k].reshape(-1, k)
        neighbours[rows[done]] = found[first_k].reshape(-1, k)
        # The window hid too many. Asking for more of fewer rows keeps the memory the same.
        rest, more = rows[~done], min(4 * asked, k + 1 + 2 * window.width)
        for part in parallel.slices(len(rest), max(1, TASK_SIZE // more)):
            search(rest[part], more)

    rows_per_task = max(16, TASK_SIZE // ((k + 1) * max(1, dimensions // 2) ** 2))
    # In the tree's own order, each query finds the last one's leaves still in the cache.
    tasks = [tree.indices[task] for task in parallel.slices(count, rows_per_task)]
    share_out(search, tasks, "Finding neighbours")
    return distances, neighbours


def share_out(work: Callable[[Any], None], tasks: Sequence[Any], label: str) -> None:
    """Over the cores. Setting up a pass would outlast a single task, which needs no BLAS."""
    if len(tasks) == 1:
        work(tasks[0])
    else:
        parallel.finish(work, tasks, label)


def max_distance(points: Floats, others: Floats) -> Floats:
    """The max norm of the differences, along the last axis."""
    # Column by column, since numpy reduces a short last axis slowly.
    distance: Floats = np.abs(points[..., 0] - others[..., 0])
    for column in range(1, points.shape[-1]):
        np.maximum(distance, np.abs(points[..., column] - others[..., column]), out=distance)
    return distance


def leaves_of(node: Any, most: int) -> Iterator[slice]:
    """The leaves under a k-d tree's node, as slices of its ``indices`` no longer than ``most``."""
    if node.lesser is not None:
        yield from leaves_of(node.lesser, most)
        yield from leaves_of(node.greater, most)
    else:  # equal rows cannot be split, and may make one large leaf
        for start in range(node.start_idx, node.end_idx, most):
            yield slice(start, min(start + most, node.end_idx))
