"""The nearest neighbours of points in a plane, in the max norm, without a tree.

The rows are cut into strips along x, and each strip is sorted along y. A row's neighbours are
sought among a few candidates from its own strip and the two beside it. Where its box lies within
their reach, as it does for 19 rows in 20, the answer is exact.
"""

import math

import numpy as np

from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints

#: As measured: the tree is quicker on fewer rows, and for more neighbours.
FEWEST_ROWS, MOST_NEIGHBOURS = 800, 10
#: A strip holds this many times √(k N) rows, which is about as many as a box spans along x.
STRIP_ROWS = 1.0
#: From each strip, k and this many more candidates are taken on either side of a row.
SPARE = 4
#: Candidates that are compared at once, which then stay in the cache.
BLOCK = 90_000
#: A distance gives up its last bits to name its candidate, so one minimum finds both.
TAG_BITS = 7
TAG = 2**TAG_BITS - 1
#: An axis that reaches beyond this holds classes.
LARGEST = 1e160
#: Beyond any data, and yet no infinity, which a tag would turn into NaN.
PADDING = 1e300


def settle(points: Floats, distances: Floats, neighbours: Ints, label: str) -> Bools:
    """Fill in each row's nearest others. Returns the rows for which they may be wrong.

    Rows with tied distances are among those, so that ties are broken in one way at every size.
    """
    count, k = distances.shape
    strips, unsettled = _Strips(points, k), np.empty(count, bool)

    def search(part: slice) -> None:
        rows = strips.rows[part]
        distances[rows], neighbours[rows], unsettled[rows] = strips.search(part)

    parallel.share_out(search, parallel.slices(count, BLOCK // (6 * (k + SPARE))), label)
    return unsettled


class _Strips:
    """The strips lie end to end on one line, with padding between them and around them."""

    def __init__(self, points: Floats, k: int) -> None:
        count, (x, y) = len(points), points.T
        self._k, self._half = k, k + SPARE
        size = int(STRIP_ROWS * math.sqrt(k * count))
        by_x, by_y = x.argsort(), y.argsort()
        self._strip = np.arange(count) // size
        strip_of = np.empty(count, np.uint16)
        strip_of[by_x] = self._strip
        y_ranks = strip_of[by_y].argsort(kind="stable")
        #: Strip by strip, and within each along y.
        self.rows = by_y[y_ranks]
        self._keys = self._strip * count + y_ranks

        self._places = self._place(np.arange(count), self._strip)
        length = self._places[-1] + 4 * self._half
        self._x, self._y = np.full((2, length), PADDING)
        self._row_at = np.zeros(length, np.intp)
        self._x[self._places], self._y[self._places] = x[self.rows], y[self.rows]
        self._row_at[self._places] = self.rows
        # The greatest x of the strip two before, and the least of the strip after.
        self._ends = np.concatenate([[-np.inf] * 2, x[by_x[size - 1 :: size]]])
        self._starts = np.concatenate([x[by_x[size::size]], [np.inf] * 2])

    def search(self, part: slice) -> tuple[Floats, Ints, Bools]:
        """For these of ``rows``: the distances, the neighbours, and whether they are in doubt."""
        own, strip = self._places[part], self._strip[part]
        # One piece of memory, which the allocator then keeps. Fresh pages cost more than the work.
        across, up, spare = np.empty((3, 3, 2 * self._half, len(own)))
        places = self._candidates(part, spare.view(np.intp))
        x, y = self._x[own], self._y[own]
        for apart, line, centre in (across, self._x, x), (up, self._y, y):
            line.take(places, out=apart, mode="clip")
            np.abs(np.subtract(apart, centre, out=apart), out=apart)

        # A row that is no candidate lies beyond a window's ends, or in a strip further off.
        within, left, right = np.minimum(up[:, 0], up[:, -1])
        left = np.maximum(left, x - self._ends[strip + 1]).clip(max=x - self._ends[strip])
        right = np.maximum(right, self._starts[strip] - x).clip(max=self._starts[strip + 1] - x)
        reach = np.minimum(within, np.minimum(left, right))

        apart = np.maximum(across, up, out=across).reshape(-1, len(own))
        nearest, tied = _smallest(apart, self._k, up.reshape(apart.shape))
        distances = apart.take(nearest)
        return distances.T, self._row_at[places.take(nearest)].T, tied | (distances[-1] >= reach)

    def _candidates(self, part: slice, places: Ints) -> Ints:
        """Their places on the line, shaped (own, left and right strip, candidates, rows)."""
        steps, keys = np.arange(-self._half, self._half)[:, None], self._keys[part]
        np.add(self._places[part], steps + (steps >= 0), out=places[0])
        for beside, side in zip(places[1:], (-1, 1), strict=True):
            level = self._keys.searchsorted(keys + side * len(self._keys))
            np.add(self._place(level, self._strip[part] + side), steps, out=beside)
        return places

    def _place(self, turn: Ints, strip: Ints) -> Ints:
        return turn + self._half * (2 * strip + 3)


def _smallest(distances: Floats, k: int, tagged: Floats) -> tuple[Ints, Bools]:
    """The flat indices of each column's k smallest, and whether any of those ties with the next.

    ``tagged`` is room to work in.
    """
    candidates, rows = distances.shape
    bits = np.bitwise_and(distances.view(np.int64), ~TAG, out=tagged.view(np.int64))
    bits |= np.arange(candidates)[:, None]
    columns = np.arange(rows)
    least, cells = np.empty((2, k + 1, rows), np.int64)
    for minimum, cell in zip(least, cells, strict=True):
        tagged.min(axis=0, out=minimum.view(float))
        np.add((minimum & TAG) * rows, columns, out=cell)
        tagged.ravel()[cell] = np.inf
    least >>= TAG_BITS
    return cells[:k], (least[1:] == least[:-1]).any(axis=0)
