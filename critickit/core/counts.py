"""How many rows lie within each row's own radius, in the max norm.

Every count equals the one from comparing ``abs(x_j - x_i)`` with the radius. Nothing here has
a tolerance, since the k-th neighbour lies exactly on the edge.
"""

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from critickit.core import parallel
from critickit.core.arrays import Floats, Ints
from critickit.core.neighbours import Window, leaves_of, max_distance, share_out
from critickit.core.progress import track

LABEL = "Counting neighbours"
SORTED_TASK = 32_768
LEAF_SIZE = 96
TILE_WIDTH = 1024


def just_under(radius: Floats) -> Floats:
    """The radius at which ``<=`` means what ``<`` does at this one."""
    return np.nextafter(radius, -np.inf)


def count_within(points: Floats, radii: Floats, window: Window | None = None) -> Ints:
    """The number of other rows at a distance of at most ``radii[j, i]`` from row i, for each j."""
    counter = _count_on_line if points.shape[1] == 1 else _count_in_space
    # A negative radius holds nothing, not even the row itself.
    counts: Ints = np.where(radii < 0, 0, counter(points, radii.clip(min=0)) - 1)
    if window is None:
        return counts
    for lag in track(range(1, window.width + 1), LABEL, window.width):
        early, late = slice(None, -lag), slice(lag, None)
        apart = max_distance(points[early], points[late])
        apart[~window.covers(early, late)] = np.inf
        counts[:, early] -= apart <= radii[:, early]
        counts[:, late] -= apart <= radii[:, late]
    return counts


def _count_on_line(points: Floats, radii: Floats) -> Ints:
    order = points[:, 0].argsort()
    line = points[:, 0][order]
    padded = np.concatenate([[-np.inf], line, [np.inf]])
    mirrored = -padded[::-1]
    counts = np.empty(radii.shape, np.intp)

    def count(task: slice) -> None:
        rows, centres = order[task], line[task]
        for result, radius in zip(counts, radii.take(rows, axis=1), strict=True):
            not_above = _upper_edge(padded, centres, radius)
            not_below = _upper_edge(mirrored, -centres[::-1], radius[::-1])[::-1]
            result[rows] = not_above + not_below - len(line)

    share_out(count, parallel.slices(len(line), SORTED_TASK), LABEL)
    return counts


def _upper_edge(padded: Floats, centres: Floats, radius: Floats) -> Ints:
    """How many of the sorted values, between two infinities, have ``value - centre <= radius``."""
    line, last = padded[1:-1], len(padded) - 3
    # centre + radius rounds differently from value - centre, so this is only a guess.
    edge: Ints = line.searchsorted(centres + radius, "right")
    edge -= padded[edge] - centres > radius
    too_high, too_low = padded[edge] - centres > radius, padded[1:][edge] - centres <= radius

    (wrong,) = (too_high | too_low).nonzero()
    if wrong.size:
        centres, radius = centres[wrong], radius[wrong]
        inside = np.zeros(len(wrong), np.intp)
        for bit in reversed(range(last.bit_length())):
            further = np.minimum(inside + (1 << bit), last)
            inside = np.where(line[further] - centres <= radius, further, inside)
        edge[wrong] = inside + 1
    return edge


def _count_in_space(points: Floats, radii: Floats) -> Ints:
    """Brute force between each leaf of a k-d tree and the rows that its radii can reach.

    In few dimensions a leaf reaches few others. In many it reaches all, where a tree would lose.
    """
    tree = cKDTree(points, LEAF_SIZE)
    order, leaves = tree.indices, list(leaves_of(tree.tree, LEAF_SIZE))
    points = points[order]
    starts = np.array([leaf.start for leaf in leaves])
    sizes = np.diff(starts, append=len(points))
    lows = np.minimum.reduceat(points, starts).T.copy()
    highs = np.maximum.reduceat(points, starts).T.copy()
    counts = np.empty(radii.shape, np.intp)

    def count(leaf: slice) -> None:
        centres, radius = points[leaf], radii[:, order[leaf], None]
        reach = np.nextafter(radius.max(axis=0), np.inf)  # covers the rounding of a difference
        low, high = (centres - reach).min(axis=0), (centres + reach).max(axis=0)
        near = np.flatnonzero(((highs >= low[:, None]) & (lows <= high[:, None])).all(axis=0))
        others = points.take(_runs(starts[near], sizes[near]), axis=0)
        total = np.zeros(radius.shape[:2], np.intp)
        for tile in parallel.slices(len(others), TILE_WIDTH):
            inside = cdist(centres, others[tile], "chebyshev") <= radius
            total += inside.sum(axis=2, dtype=np.uint16)
        counts[:, order[leaf]] = total

    share_out(count, leaves, LABEL)
    return counts


def _runs(starts: Ints, sizes: Ints) -> Ints:
    """``range(start, start + size)`` for each pair, end to end."""
    ends = sizes.cumsum()
    runs: Ints = np.arange(ends[-1]) + np.repeat(starts - (ends - sizes), sizes)
    return runs
