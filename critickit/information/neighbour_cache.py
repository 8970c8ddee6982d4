"""Many conditional estimates that share y and z, each without a search of its own.

The cube around a row can hold only rows that are near it in (y, z), and its counts only rows that
are near it in z. Both orders are found once. Each x then looks along the start of those lists.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from critickit.core import parallel
from critickit.core.arrays import Floats, Ints
from critickit.core.ksg import kth_in_cell, local_mi
from critickit.core.spaces import FAR, Space
from critickit.core.window import Window

#: The lists take 20 bytes for each pair of rows.
MOST_ROWS = 3000
#: Rows that are handled at once: enough to outweigh Python, and few enough to stay in the cache.
BLOCK = 256


class NearestFirst:
    """For each row, all rows by distance. Hidden rows and other classes come last, at FAR."""

    def __init__(self, space: Space, window: Window | None) -> None:
        count = len(space)
        window = window or Window(np.arange(count), 0)
        self.rows = np.empty((count, count), np.uint16)
        self.distances = np.empty((count, count))

        def sort(block: slice) -> None:
            apart = cdist(space.points[block], space.points, "chebyshev").clip(max=FAR)
            apart[window.covers(np.arange(count)[block, None], slice(None))] = FAR
            order = apart.argsort(axis=1)
            self.rows[block], self.distances[block] = order, np.take_along_axis(apart, order, 1)

        parallel.run(sort, parallel.slices(count, BLOCK // 4), "Sorting neighbours")

    def count_under(self, radius: Floats) -> Ints:
        """How many rows lie strictly within each row's radius, by a binary search of its list."""
        count = len(self.rows)
        distances, starts = self.distances.ravel(), np.arange(count) * count
        inside = np.zeros(radius.shape, np.intp)
        for bit in reversed(range(count.bit_length())):
            further = np.minimum(inside + (1 << bit), count)
            inside = np.where(distances[starts + further - 1] < radius, further, inside)
        return inside

    def apart_in(self, x: Space, rows: Ints, width: int) -> Floats:
        """The distances in x from these rows to the first ``width`` on their lists."""
        others = self.rows[rows, :width].astype(np.intp)
        first, *rest = (_apart(axis, rows, others) for axis in x.points.T)
        for apart in rest:
            np.maximum(first, apart, out=first)
        return first


class NeighbourCache:
    """Sorted neighbours. ``local_mi(x)`` equals ``ksg.in_cells(x, y, z, ks, window).mi``."""

    def __init__(self, y: Space, z: Space, window: Window | None = None) -> None:
        self._yz, self._z = NearestFirst(y & z, window), NearestFirst(z, window)
        self._dimensions = y.dimensions + z.dimensions

    @classmethod
    def if_it_pays(cls, y: Space, z: Space, window: Window | None) -> Self | None:
        """Build the cache, unless rows are too many, or z has only classes and so long lists."""
        return cls(y, z, window) if z.dimensions and len(z) <= MOST_ROWS else None

    def local_mi(self, x: Space, ks: Sequence[int]) -> Floats:
        k, radius = self._boxes(x, ks)
        n_yz, n_z = self._yz.count_under(radius), self._z.count_under(radius)
        n_xz = np.array([self._count_in_x(x, *each) for each in zip(radius, n_z, strict=True)])
        return local_mi(k, n_xz, n_yz, n_z)

    def _boxes(self, x: Space, ks: Sequence[int]) -> tuple[Ints, Floats]:
        """Each row's k and radius, reading down its list until the rest lies outside the cube."""
        count, most, lists = len(x), max(ks), self._yz
        nearest = np.empty((count, most))
        # Among evenly spread rows, a cube of k neighbours spans this share of x.
        share = (most / count) ** (1 / (self._dimensions + 1))
        rows, width = np.arange(count), min(int(1.5 * most / share), count)
        while rows.size:
            for block in parallel.slices(len(rows), BLOCK**2 // width):
                apart = lists.apart_in(x, rows[block], width)
                np.maximum(apart, lists.distances[rows[block], :width], out=apart)
                apart.sort(axis=1)
                nearest[rows[block]] = apart[:, :most]
            rows = rows[nearest[rows, -1].clip(max=FAR) > lists.distances[rows, width - 1]]
            width = min(3 * width, count)
        return kth_in_cell(nearest, ks)

    def _count_in_x(self, x: Space, radius: Floats, n_z: Ints) -> Ints:
        """Count n_xz: how many of the n_z rows that are near in z are near in x too."""
        counts, order = np.empty(len(x), np.intp), np.argsort(n_z)
        for block in parallel.slices(len(x), BLOCK):
            rows = order[block]
            width = n_z[rows[-1]]
            inside = self._z.apart_in(x, rows, width) < radius[rows, None]
            inside &= np.arange(width, dtype=np.uint16) < n_z[rows, None].astype(np.uint16)
            counts[rows] = inside.sum(axis=1, dtype=np.uint16)
        return counts


def _apart(axis: Floats, rows: Ints, others: Ints) -> Floats:
    apart: Floats = axis.take(others)
    apart -= axis[rows, None]
    return np.abs(apart, out=apart)
