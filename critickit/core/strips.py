"""The nearest neighbours of points in a plane, in the max norm, without a tree.

The rows are cut into slices along x. A strip is three adjacent slices, sorted along y, and a row's
candidates are the rows before and after it in the strip around its own slice. Where its box lies
within their reach, as it does for nine rows in ten, they hold its neighbours. Elsewhere they bound
the box, and a range search of the strips settles it.
"""

import math
from collections.abc import Sequence

import numpy as np

from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.range_search import nearest_of_pairs

#: As measured: the tree is quicker on fewer rows, and for more neighbours.
FEWEST_ROWS, MOST_NEIGHBOURS = 500, 10
#: A slice holds this many times √(k N) rows, which is about as many as a box spans along x.
SLICE_ROWS = 1.0
#: On either side of a row, the candidates are 2 k and this many more.
SPARE = 8
#: Candidates that are compared at once, which then stay in the cache.
BLOCK = 150_000
#: Where range searches would meet this many rows for each neighbour, the tree takes over.
CROWD = 100
#: A distance's lowest bits store its candidate's index, so one minimum finds both.
TAG_BITS = 6
TAG = 2**TAG_BITS - 1
#: An axis that reaches beyond this holds classes.
LARGEST = 1e160
#: Beyond any data, and yet no infinity, which a tag would turn into NaN.
PADDING = 1e300


def search(
    points: Floats, k: int, label: str, orders: Sequence[Ints] = ()
) -> tuple[Floats, Ints, Bools]:
    """The distances to each row's k nearest others, those rows, and where they may be wrong.

    Rows in a dense region or with tied distances are left to the tree, so that ties are broken in
    the same way whatever the number of rows.
    """
    (x, y), ranks = points.T, np.empty((2, len(points)), np.intp)
    by_x, by_y = orders if len(orders) == 2 else (x.argsort(), y.argsort())
    ranks[0][by_x] = ranks[1][by_y] = np.arange(len(points))
    strips = Strips(x.take(by_x), y.take(by_y), ranks[0].take(by_y)[None], k)
    distances, found, unsettled = (each.take(ranks[1], axis=-1) for each in strips.nearest(label))
    return distances.T, by_y.take(found).T, unsettled


class Strips:
    """One plane, or several that pair the same sorted values of x and y in different ways.

    ``x_ranks`` is shaped (planes, points), with the points in order of y, and a point's number is
    its place there. Strip s holds the slices from s − 2 to s. All strips lie end to end on one
    line, each with padding after it.
    """

    def __init__(self, x: Floats, y: Floats, x_ranks: Ints, k: int) -> None:
        self._k, self._half, self._sorted_y = k, 2 * k + SPARE, y
        count, size = x_ranks.size, int(SLICE_ROWS * math.sqrt(k * len(x)))
        # Once a block this large has been freed, glibc reuses smaller ones, and maps none afresh.
        np.empty(min(30 * count, 4_000_000))
        padded = np.full((2, count + 1), PADDING)
        self._x, self._y = padded[:, :count]
        self._x[:], self._y.reshape(x_ranks.shape)[:] = x.take(x_ranks.ravel()), y
        self._slice = x_ranks.ravel() // size
        # The least x of each slice, from the one before the first to the second after the last.
        self._starts = np.concatenate([[-np.inf] * 2, x[size::size], [np.inf] * 2])
        self._strips_in_plane = len(self._starts) - 1

        # Each point's three strips, and then the strip of each piece of padding.
        strips = np.arange(len(x_ranks) * self._strips_in_plane, dtype=np.uint16)
        first = self._slice.astype(np.uint16) + strips[:: self._strips_in_plane].repeat(len(x))
        entries = np.concatenate([first.repeat(3), strips.repeat(self._half)])
        entries[1 : 3 * count : 3] += 1
        entries[2 : 3 * count : 3] += 2
        order = entries.argsort(kind="stable")
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order), dtype=np.int32)
        self._places = places[1 : 3 * count : 3]
        self._points = np.minimum(np.floor_divide(order, 3, out=order), count, out=order)
        self._line = padded.take(self._points, axis=1)

        # A band of y holds about one point of each strip. A last band stands for the padding.
        self._band = len(x) // (3 * size) + 1
        bands = np.arange(len(x)) // self._band
        width = int(bands[-1]) + 2
        cells = (first.reshape(x_ranks.shape) * np.intp(width) + bands).ravel()
        own = np.bincount(cells, minlength=len(strips) * width)
        sizes = own.copy()
        sizes[width:] += own[:-width]
        sizes[2 * width :] += own[: -2 * width]
        sizes[width - 1 :: width] = self._half
        #: For each strip and band, where on the line it begins.
        self._begins = (sizes.cumsum() - sizes).reshape(-1, width)

    def nearest(self, label: str) -> tuple[Floats, Ints, Bools]:
        """Distances and neighbours, shaped (k, points), and the points that are unsettled.

        Those have tied distances, which are still right, or lie in a crowd, and then have zeros.
        """
        count, at_once = len(self._x), BLOCK // (2 * self._half)
        distances, found = np.empty((self._k, count)), np.empty((self._k, count), np.intp)
        unsettled = np.empty(count, bool)

        def among_candidates(part: slice) -> None:
            distances[:, part], found[:, part], unsettled[part] = self._among_candidates(part)

        def in_boxes(points: Ints) -> None:
            radius = distances.take(points, axis=1).max(axis=0)
            apart, others, unsettled[points] = self._in_boxes(points, radius)
            distances[:, points], found[:, points] = apart.T, others.T

        parallel.share_out(among_candidates, parallel.slices(count, at_once), label)
        rest = np.flatnonzero(unsettled)
        parts = [rest[part] for part in parallel.slices(len(rest), at_once)]
        parallel.share_out(in_boxes, parts, label)
        return distances, found, unsettled

    def _among_candidates(self, part: slice) -> tuple[Floats, Ints, Bools]:
        """Distances and neighbours shaped (k, points), and whether a nearer one may be missed."""
        own, x, y = self._places[part], self._x[part], self._y[part]
        # One piece of memory, which the allocator then keeps. Fresh pages cost more than the work.
        across, up, spare = np.empty((3, 2 * self._half, len(own)))
        steps = np.arange(-self._half, self._half)[:, None]
        places = np.add(own, steps + (steps >= 0), out=spare.view(np.intp))
        for apart, line, centre in zip((across, up), self._line, (x, y), strict=True):
            line.take(places, out=apart, mode="clip")
            np.abs(np.subtract(apart, centre, out=apart), out=apart)

        # A point that is no candidate lies beyond the first or the last, or outside the strip.
        slices = self._slice[part]
        sideways = np.minimum(x - self._starts.take(slices), self._starts[3:].take(slices) - x)
        reach = np.minimum(sideways, np.minimum(up[0], up[-1]))

        apart = np.maximum(across, up, out=across)
        nearest, tied = _smallest(apart, self._k, up)
        distances = apart.take(nearest)
        return distances, self._points.take(places.take(nearest)), tied | (distances[-1] >= reach)

    def _in_boxes(self, points: Ints, radius: Floats) -> tuple[Floats, Ints, Bools]:
        """`nearest_of_pairs` for these points, each of which has k others within its radius."""
        x, y = self._x[points], self._y[points]
        # Widened, since a sum is not rounded as a difference is.
        wide, tall = (radius + 1e-15 * (radius + np.abs(each)) for each in (x, y))
        first = self._starts[2:].searchsorted(x - wide)
        last = self._starts[2:].searchsorted(x + wide, "right")
        low = self._sorted_y.searchsorted(y - tall) // self._band
        high = (self._sorted_y.searchsorted(y + tall, "right") - 1) // self._band + 1

        # Every third strip, so that no point is met twice.
        boxes, turns = _ranges(np.zeros_like(first), (last - first) // 3 + 1)
        plane = points // len(self._sorted_y)
        strips = (first + 2 + plane * self._strips_in_plane)[boxes] + 3 * turns
        starts = self._begins[strips, low[boxes]]
        sizes = self._begins[strips, high[boxes]] - starts
        if sizes.sum() > CROWD * self._k * len(points):
            sizes[np.bincount(boxes, sizes)[boxes] > CROWD * self._k] = 0
        pieces, places = _ranges(starts, sizes)

        boxes = boxes.take(pieces)
        across = np.abs(self._line[0].take(places) - x.take(boxes))
        near = np.flatnonzero(across <= radius.take(boxes))
        boxes, others = boxes.take(near), self._points.take(places.take(near))
        apart = np.maximum(np.abs(self._x[others] - x[boxes]), np.abs(self._y[others] - y[boxes]))
        inside = np.flatnonzero((apart <= radius[boxes]) & (others != points[boxes]))
        return nearest_of_pairs(boxes[inside], others[inside], apart[inside], len(points), self._k)


def _ranges(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Concatenate integer ranges, giving each member's range and its value."""
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (starts + sizes - sizes.cumsum())[owners]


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
