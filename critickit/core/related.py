"""Rows that are not independent evidence, and how to split and permute them.

A *block* is a set of rows that is about independent of all others: a group, a stretch of time, or
a record with its copies. ``Window(blocks, 0)`` hides a block's rows from each other, `split`
keeps them on one side, and `BlockPermutation` moves them together.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.core.memory import memory

#: More groups than this are a sample from a population. Fewer may be classes, such as species.
MANY_GROUPS = 50
#: A stretch of time is this many memories long. With shorter ones, the cuts raise false alarms.
MEMORIES = 6
#: Time is cut into so many stretches. With fewer, a test has no power; with more, a memory that is
#: too faint to measure adds up.
FEWEST_STRETCHES, MOST_STRETCHES = 12, 60
#: Blocks trade places with at least this many others, which are the nearest in size.
PEERS = 5


@dataclass(frozen=True, eq=False)
class Related:
    """Integer codes for each row's group, time and copies. Each is None if there are none."""

    count: int
    groups: Ints | None = None
    #: Steps of the clock or, if not ``clocked``, the order of events. Rows may share a time.
    times: Ints | None = None
    clocked: bool = True
    #: Equal for a record and its copies.
    copies: Ints | None = None

    def __bool__(self) -> bool:
        return any(codes is not None for codes in (self.groups, self.times, self.copies))

    def take(self, rows: Ints) -> Self:
        groups, times, copies = (
            None if codes is None else codes[rows]
            for codes in (self.groups, self.times, self.copies)
        )
        return replace(self, count=len(rows), groups=groups, times=times, copies=copies)

    @cached_property
    def originals(self) -> Ints:
        """The rows that are left when copies count once, ascending."""
        if self.copies is None:
            return np.arange(self.count)
        return np.flatnonzero(~pd.Index(self.copies).duplicated())

    @cached_property
    def series(self) -> Ints:
        """Each row's group, counted from 0. Without groups, all rows are one series."""
        return np.zeros(self.count, np.intp) if self.groups is None else renumbered(self.groups)

    @cached_property
    def steps(self) -> Ints:
        """Each row's time within its series: in steps of the clock, or else as its rank."""
        if self.times is not None and self.clocked:
            return np.asarray(self.times - self.times.min())
        times = np.arange(self.count) if self.times is None else self.times
        ranked = pd.Series(times).groupby(self.series).rank(method="dense")
        return ranked.to_numpy(np.intp) - 1

    def line(self, apart: int) -> Ints:
        """Each row's time with the series laid end to end, more than ``apart`` steps apart."""
        return self.series * (int(self.steps.max()) + apart + 1) + self.steps

    @cached_property
    def one_at_a_time(self) -> bool:
        """Whether no series has two rows at one time."""
        return pd.Index(self.line(0)).is_unique

    @cached_property
    def few_and_long(self) -> bool:
        """Whether the rows are one time series, or a few (m) with a mean length of 2m or more."""
        if self.times is None:
            return False
        count = int(self.series.max()) + 1
        return count == 1 or (count <= MANY_GROUPS and self.count >= 2 * count**2)

    @cached_property
    def by_group(self) -> bool:
        """Whether groups are the blocks. Not so for a few long series that run side by side."""
        if self.groups is None or self.times is None or not self.few_and_long:
            return self.groups is not None
        ends = pd.Series(self.times).groupby(self.series).agg(["min", "max"])
        spans = (ends["max"] - ends["min"]).sum()
        return bool(len(ends) > 1 and spans <= 1.5 * np.ptp(self.times))

    def blocks(self, values: Floats) -> Ints:
        """Each row's block, counted from 0. Independent rows are a block each.

        Stretches of time outlast the memory of ``values``, which are shaped (rows,) or (rows, d)
        and may have gaps.
        """
        if self.by_group:
            return self.series
        if self.times is None:
            return np.arange(self.count) if self.copies is None else renumbered(self.copies)
        length = MEMORIES * memory(self.steps, self.series, values)
        count = len(np.unique(self.times)) // max(length, 1)
        return self.cut(min(max(count, FEWEST_STRETCHES), MOST_STRETCHES))

    def cut(self, count: int) -> Ints:
        """Cut time into at most ``count`` stretches of about equal rows, and give each row's."""
        assert self.times is not None
        earlier = np.searchsorted(np.sort(self.times), self.times)
        return np.unique(earlier * count // self.count, return_inverse=True)[1]


def renumbered(codes: Ints) -> Ints:
    """The same codes, counted from 0 in order of first appearance."""
    numbers: Ints = pd.factorize(codes)[0]
    return numbers


def split(blocks: Ints, parts: int, random: np.random.Generator) -> Ints:
    """Assign each row to one of ``parts`` folds of about equal size, keeping blocks whole.

    >>> split(np.array([0, 0, 1, 1, 2, 2, 3, 3]), 2, np.random.default_rng(0)).tolist()
    [1, 1, 0, 0, 1, 1, 0, 0]
    """
    sizes = np.bincount(blocks)
    # Round robin, the largest first, so that no part gets all the large blocks.
    order = np.lexsort((random.random(len(sizes)), -sizes))
    part = np.empty(len(sizes), np.intp)
    part[order] = np.arange(len(sizes)) % parts
    return part[blocks]


class BlockPermutation:
    """A block permutation: whole blocks trade places with others of about their size.

    With ``times``, a block's first row goes to another's first, and so on, so that a trend which
    all share stays in place. Without them, or if it ``rotates``, each block is rotated too. Rows
    that a smaller block has no room for trade places among the larger ones.
    """

    def __init__(self, blocks: Ints, times: Ints | None = None, *, rotates: bool = False) -> None:
        self._blocks, self._rotates = renumbered(blocks), rotates or times is None
        self._sizes = sizes = np.bincount(self._blocks)
        self._rows = np.lexsort((self._blocks,) if times is None else (times, self._blocks))
        self._starts = (sizes.cumsum() - sizes)[self._blocks]
        self._offsets = np.argsort(self._rows) - self._starts
        #: Equal for rows that may trade places: at one offset, in blocks of one size class.
        self._strata = renumbered(_size_classes(sizes)[self._blocks] * sizes.max() + self._offsets)
        self._by_stratum = np.lexsort((self._blocks, -sizes[self._blocks], self._strata))

    def order(self, random: np.random.Generator) -> Ints:
        """Draw a permutation: for each row, the row whose value it takes."""
        blocks, donors = self._blocks, np.empty(len(self._blocks), np.intp)
        donors[self._by_stratum] = np.argsort(
            self._strata + random.random(len(self._sizes))[blocks]
        )
        if not self._rotates:
            return donors
        offsets = (self._offsets + random.integers(self._sizes)[blocks]) % self._sizes[blocks]
        return np.asarray(self._rows[self._starts + offsets][donors])


class CircularShifts:
    """Circular shifts: every series is rotated in time by the same share of its length.

    A permutation test is exact only if its orders form a group with the data's own. So the shifts
    are spaced evenly, and none is left out for pairing the rows nearly as the data does.
    """

    def __init__(self, related: Related) -> None:
        series, sizes = related.series, np.bincount(related.series)
        self._rows = np.lexsort((related.steps, series))
        self._sizes, self._starts = sizes[series], (sizes.cumsum() - sizes)[series]
        self._offsets = np.argsort(self._rows) - self._starts

    def order(self, number: int, count: int) -> Ints:
        """One of ``count`` evenly spaced shifts: for each row, the row whose value it takes."""
        shifts = np.rint((number + 1) * self._sizes / (count + 1)).astype(np.intp)
        return np.asarray(self._rows[self._starts + (self._offsets - shifts) % self._sizes])


def _size_classes(sizes: Ints) -> Ints:
    """Each block's size class, among which blocks trade places. Equal sizes share a class."""
    _, size_of, counts = np.unique(-sizes, return_inverse=True, return_counts=True)
    sets, number, members = np.empty(len(counts), np.intp), 0, 0
    for place, count in enumerate(counts):
        if members >= PEERS and counts[place:].sum() >= PEERS:
            number, members = number + 1, 0
        sets[place], members = number, members + count
    return sets[size_of]
