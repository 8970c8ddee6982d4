"""Which rows lie in a cube around each row, exactly, by bitsets.

In one column, the rows within a radius are a range of ranks, and so the XOR of two prefix bitsets.
A cube is the AND of those over the columns. The rows are split as by a k-d tree into leaves of a
few words each, and a leaf answers only the cubes that reach it.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from itertools import product
from operator import iand
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints

Bits = NDArray[np.uint64]
Ranks = NDArray[np.int32]
Found = TypeVar("Found")
#: A leaf's bitsets then take 128 kB a column, which stays in the cache.
LEAF_ROWS = 1024
CUBES_AT_ONCE = 2048
CUBES_PER_TASK = 262_144
BINS_PER_ROW, STEPS = 2, 3
#: For fewer edges, a binary search is quicker than a histogram.
FEWEST_TO_BIN = 6000


class Cubes:
    """Cube ``j * n + i`` has row i at its centre, and holds what lies within ``radii[j, i]``."""

    def __init__(self, points: Floats, radii: Floats) -> None:
        count, dimensions = points.shape
        self._small = radii.size <= CUBES_AT_ONCE
        self.ranks = np.empty((dimensions, count), np.int32)
        self.low, self.high = np.empty((2, dimensions, *radii.shape), np.int32)

        def rank(axis: int) -> None:
            line = SortedColumn(points[:, axis])
            self.ranks[axis, line.order] = np.arange(count)
            for low, high, radius in zip(self.low[axis], self.high[axis], radii, strict=True):
                low[line.order], high[line.order] = line.ranges(slice(None), radius[line.order])

        parallel.share_out(rank, range(dimensions), "Sorting", small=self._small)
        self.low, self.high = (each.reshape(dimensions, -1) for each in (self.low, self.high))
        self._widths = (self.high - self.low).mean(axis=1) + 1

    def counts(self, label: str) -> Ints:
        """How many rows each cube holds."""
        counts = np.zeros(self.low.shape[1], np.intp)

        def add(found: tuple[Ints, Ints]) -> None:
            counts[found[0]] += found[1]

        self._for_each_leaf(lambda _leaf, cubes, bits: (cubes, _sizes(bits)), add, label)
        return counts

    def members(self, most: int, label: str) -> tuple[Ints, Ints]:
        """Pairs of a cube and a row in it, for the cubes that hold no more than so many rows."""
        counts = np.zeros(self.low.shape[1], np.intp)
        pairs: list[Ints] = []

        def find(leaf: Ints, cubes: Ints, bits: Bits) -> tuple[Ints, Ints, Ints]:
            sizes = _sizes(bits)
            listed = np.flatnonzero((sizes > 0) & (sizes <= most))
            owners, places = _set_bits(bits[listed])
            return cubes, sizes, np.stack([cubes[listed[owners]], leaf[places]])

        def add(found: tuple[Ints, Ints, Ints]) -> None:
            cubes, sizes, own = found
            counts[cubes] += sizes
            pairs.append(own[:, counts[own[0]] <= most])  # which keeps the memory linear

        self._for_each_leaf(find, add, label)
        cubes, rows = np.hstack(pairs)
        listed = counts[cubes] <= most
        return cubes[listed], rows[listed]

    def _for_each_leaf(
        self, work: Callable[[Ints, Ints, Bits], Found], keep: Callable[[Found], None], label: str
    ) -> None:
        """``work(leaf, cubes, bits)`` runs on threads, and ``keep`` gets its results in order."""

        def search(task: tuple[Ints, slice]) -> list[Found]:
            return [work(task[0], *block) for block in self._inside(*task)]

        def keep_all(results: list[Found]) -> None:
            for each in results:
                keep(each)

        leaves = self._leaves(np.arange(self.ranks.shape[1]))
        tasks = list(product(leaves, parallel.slices(self.low.shape[1], CUBES_PER_TASK)))
        if self._small:
            keep_all([each for task in tasks for each in search(task)])
        else:
            parallel.stream(search, tasks, label, keep_all)

    def _leaves(self, rows: Ints) -> Iterator[Ints]:
        """Split the rows as a k-d tree does, across the column in which they span most cubes."""
        if len(rows) <= LEAF_ROWS:
            yield rows
            return
        some = self.ranks[:, rows[:: len(rows) // 64 + 1]]
        axis = (np.ptp(some, axis=1) / self._widths).argmax()
        cut = -(-len(rows) // LEAF_ROWS) // 2 * LEAF_ROWS
        rows = rows[self.ranks[axis].take(rows).argpartition(cut)]
        yield from self._leaves(rows[:cut])
        yield from self._leaves(rows[cut:])

    def _inside(self, leaf: Ints, part: slice) -> Iterator[tuple[Ints, Bits]]:
        """Yield blocks of the cubes that reach a leaf, each with a bitset of the rows inside."""
        ranks = self.ranks[:, leaf]
        first, last = ranks.min(axis=1), ranks.max(axis=1)
        # A few columns rule out nearly all the cubes that any would.
        narrowest, *others = np.argsort(last - first)[:4]
        reach = self.low[narrowest, part] <= last[narrowest]
        cubes = np.flatnonzero(reach & (self.high[narrowest, part] > first[narrowest])) + part.start
        for axis in others:
            reach = self.low[axis].take(cubes) <= last[axis]
            cubes = cubes[reach & (self.high[axis].take(cubes) > first[axis])]
        if not cubes.size:
            return
        columns = [_Prefixes(each) for each in ranks]
        for block in parallel.slices(len(cubes), CUBES_AT_ONCE):
            some = cubes[block]
            ranges = (
                column.between(low.take(some), high.take(some))
                for column, low, high in zip(columns, self.low, self.high, strict=True)
            )
            yield some, reduce(iand, ranges)


def nearest_of_pairs(
    rows: Ints, others: Ints, apart: Floats, count: int, k: int
) -> tuple[Floats, Ints, Bools]:
    """Each row's k nearest among candidate pairs, and whether the row is still unsettled.

    A row is unsettled if it has too few pairs, or if one of its k distances ties with the next.
    """
    order = apart.argsort()
    order = order[rows[order].argsort(kind="stable")]
    rows, others, apart = rows[order], others[order], apart[order]
    place = np.arange(len(rows)) - np.searchsorted(rows, np.arange(count))[rows]
    kept, unsettled = place < k, np.bincount(rows, minlength=count) < k
    unsettled[rows[:-1][kept[:-1] & (rows[:-1] == rows[1:]) & (apart[:-1] == apart[1:])]] = True
    distances, neighbours = np.zeros((count, k)), np.zeros((count, k), np.intp)
    cells = rows[kept], place[kept]
    distances[cells], neighbours[cells] = apart[kept], others[kept]
    return distances, neighbours, unsettled


class SortedColumn:
    """Range queries in one column, with no tolerance: the k-th neighbour is on the very edge."""

    def __init__(self, values: Floats, order: Ints | None = None) -> None:
        self.order = values.argsort() if order is None else order
        self._padded = np.concatenate([[-np.inf], values[self.order], [np.inf]])

    def ranges(self, ranks: slice | Ints, radius: Floats) -> tuple[Ints, Ints]:
        """For the values at these ranks, where those within each one's radius begin and end."""
        centres = self._padded[1:-1][ranks]
        # Those below the range have value − centre < −radius.
        limits = np.concatenate([np.nextafter(-radius, -np.inf), radius])
        edges = self._edge(np.concatenate([centres, centres]), limits)
        return edges[: len(radius)], edges[len(radius) :]

    @cached_property
    def _under(self) -> Ints:
        """For each bin, how many values lie in lower ones."""
        bins = self._bin(self._padded[1:-1])
        widths = np.diff(bins, prepend=-1, append=BINS_PER_ROW * len(bins))
        return np.arange(len(widths)).repeat(widths)

    def _bin(self, values: Floats) -> Ints:
        low, high = self._padded[1], self._padded[-2]
        shares = (values.clip(low, high) - low) / (high - low or 1)
        return np.asarray(shares * (BINS_PER_ROW * len(self.order)), np.intp)

    def _edge(self, centres: Floats, limit: Floats) -> Ints:
        """How many values have ``value - centre <= limit``."""
        padded, following = self._padded, self._padded[1:]
        if len(centres) < FEWEST_TO_BIN:
            return _upper_edge(padded, centres, limit)
        # A guess from the cumulative histogram, which a few steps nearly always put right.
        guess: Ints = self._under.take(self._bin(centres + limit))
        for _ in range(STEPS):
            guess += following.take(guess) - centres <= limit
        wrong = (following.take(guess) - centres <= limit) | (padded.take(guess) - centres > limit)
        if (rows := np.flatnonzero(wrong)).size:
            guess[rows] = _upper_edge(padded, centres[rows], limit[rows])
        return guess


class _Prefixes:
    """In one column, the bitsets of a leaf's lowest 0, 1, 2... rows."""

    def __init__(self, ranks: Ranks) -> None:
        order = ranks.argsort()
        words, places = np.divmod(order, 64)
        self._bits = np.zeros((len(order) + 1, words.max() + 1), np.uint64)
        self._bits[np.arange(len(order)) + 1, words] = np.uint64(1) << places.astype(np.uint64)
        np.bitwise_or.accumulate(self._bits, out=self._bits)
        # For each rank from the leaf's lowest on, how many of its rows lie below that rank.
        self._lowest, steps = ranks[order[0]], np.concatenate([[1], np.diff(ranks[order]), [1]])
        self._below = np.repeat(np.arange(len(steps), dtype=np.int16), steps)

    def between(self, low: Ranks, high: Ranks) -> Bits:
        """For each range of ranks, the leaf's rows in it."""
        bits = self._under(high)
        bits ^= self._under(low)
        return bits

    def _under(self, ranks: Ranks) -> Bits:
        bits: Bits = self._bits.take(self._below.take(ranks - self._lowest, mode="clip"), axis=0)
        return bits


def _upper_edge(padded: Floats, centres: Floats, radius: Floats) -> Ints:
    """How many of the sorted values, between two infinities, have ``value - centre <= radius``."""
    line, following, last = padded[1:-1], padded[1:], len(padded) - 2
    # centre + radius rounds differently from value - centre, so this is only a guess.
    edge: Ints = line.searchsorted(centres + radius, "right")
    edge -= padded.take(edge) - centres > radius
    edge += following.take(edge) - centres <= radius
    too_high = padded.take(edge) - centres > radius
    too_low = following.take(edge) - centres <= radius

    (wrong,) = (too_high | too_low).nonzero()
    if wrong.size:
        centres, radius = centres[wrong], radius[wrong]
        inside = np.zeros(len(wrong), np.intp)
        for bit in reversed(range(last.bit_length())):
            further = np.minimum(inside + (1 << bit), last)
            inside = np.where(padded[further] - centres <= radius, further, inside)
        edge[wrong] = inside
    return edge


def _sizes(bits: Bits) -> Ints:
    sizes: Ints = np.einsum("ij->i", np.bitwise_count(bits), dtype=np.uint16)
    return sizes


def _set_bits(bits: Bits) -> tuple[Ints, Ints]:
    """Find the bitset and place of each set bit. They are few, so the lowest is cleared in turn."""
    words = np.flatnonzero(bits.ravel() != 0)
    rest, found = bits.ravel()[words], [np.empty(0, np.intp)]
    while rest.size:
        without_lowest = rest - np.uint64(1)
        found.append(64 * words + np.bitwise_count(rest ^ without_lowest) - 1)
        rest &= without_lowest
        words, rest = words[rest > 0], rest[rest > 0]
    return np.divmod(np.concatenate(found), 64 * bits.shape[1])
