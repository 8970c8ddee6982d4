"""How many rows lie within each row's own radius, in the max norm.

Every count equals the one from comparing ``abs(x_j - x_i)`` with the radius. Nothing here has
a tolerance, since the k-th neighbour lies exactly on the edge.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from critickit.core import parallel
from critickit.core.arrays import Floats, Ints
from critickit.core.neighbours import max_distance
from critickit.core.progress import track
from critickit.core.range_search import Cubes, SortedColumn
from critickit.core.window import Window

LABEL = "Counting neighbours"
SORTED_TASK = 16_384
#: Up to here it is quicker to compare every pair than to sort.
FEW_ROWS = 150
#: In groups of up to this size it is quicker to compare every pair than to search.
SMALL_GROUP = 100


def just_under(radius: Floats) -> Floats:
    """The radius at which ``<=`` means what ``<`` does at this one."""
    return np.nextafter(radius, -np.inf)


def count_within(
    points: Floats, radii: Floats, window: Window | None = None, orders: Sequence[Ints] = ()
) -> Ints:
    """The number of other rows at a distance of at most ``radii[j, i]`` from row i, for each j."""
    counter = partial(_count_on_line, orders=orders) if points.shape[1] == 1 else _count_in_space
    # A negative radius holds nothing, not even the row itself.
    counts: Ints = (counter(points, np.maximum(radii, 0)) - 1) * (radii >= 0)
    return counts if window is None else counts - _count_hidden(points, radii, window)


def _count_hidden(points: Floats, radii: Floats, window: Window) -> Ints:
    """Those among the rows that the window covers."""
    if not window.width and window.most_hidden > SMALL_GROUP:
        # One more axis sets the groups further apart than any radius reaches.
        apart = 2 * max(float(radii.max()), 1) * (window.times - window.times.min())
        return count_within(np.column_stack([points, apart]), radii)
    points, radii = points[window.order], radii[:, window.order]
    counts = np.zeros(radii.shape, np.intp)
    for early, late, hidden in track(window.pairs(), LABEL, window.most_hidden):
        distances = max_distance(points[early], points[late])
        counts[:, early] += hidden & (distances <= radii[:, early])
        counts[:, late] += hidden & (distances <= radii[:, late])
    return counts[:, np.argsort(window.order)]


def _count_on_line(points: Floats, radii: Floats, orders: Sequence[Ints]) -> Ints:
    line, counts = SortedColumn(points[:, 0], *orders), np.empty(radii.shape, np.intp)

    def count(task: slice) -> None:
        rows = line.order[task]
        for result, radius in zip(counts, radii.take(rows, axis=1), strict=True):
            low, high = line.ranges(task, radius)
            result[rows] = high - low

    parallel.share_out(count, parallel.slices(len(points), SORTED_TASK), LABEL)
    return counts


def _count_in_space(points: Floats, radii: Floats) -> Ints:
    if len(points) <= FEW_ROWS:
        counts: Ints = (cdist(points, points, "chebyshev") <= radii[..., None]).sum(axis=2)
        return counts
    return Cubes(points, radii).counts(LABEL).reshape(radii.shape)
