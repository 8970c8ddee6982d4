"""The Theiler window, which keeps related rows from being each other's neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from critickit.core.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Window:
    """A Theiler window: rows whose times differ by ``width`` or less are never compared.

    Times may repeat, and come in any order. So groups are hidden by ``Window(groups, 0)``.
    """

    times: Ints
    width: int
    #: The share of the hidden rows that KSG takes from its N. A width of 0 takes them all.
    discount: float = 0.0

    def covers(self, rows: Ints | slice | int, others: Ints | slice) -> Bools:
        covered: Bools = np.abs(self.times[rows] - self.times[others]) <= self.width
        return covered

    def take(self, rows: Ints) -> "Window":
        return replace(self, times=self.times[rows])

    def hidden(self, classes: Ints | None = None) -> Ints:
        """For each row, how many rows of its class the window covers, the row itself included."""
        line = self.times - self.times.min()
        if classes is not None:  # end to end, and further apart than the window
            line = line + classes * (line.max() + self.width + 1)
        ordered = np.sort(line)
        last = np.searchsorted(ordered, line + self.width, "right")
        return np.asarray(last - np.searchsorted(ordered, line - self.width))

    @cached_property
    def most_hidden(self) -> int:
        """The largest number of other rows that the window hides from any one row."""
        return int(self.hidden().max()) - 1

    @cached_property
    def order(self) -> Ints:
        """The rows in order of time."""
        return np.argsort(self.times, kind="stable")

    def pairs(self) -> Iterator[tuple[slice, slice, Bools]]:
        """Along ``order``, the rows that are 1, 2, ... places apart, and which pairs are hidden."""
        times = self.times[self.order]
        for apart in range(1, len(times)):
            early, late = slice(None, -apart), slice(apart, None)
            if not (hidden := times[late] - times[early] <= self.width).any():
                return
            yield early, late, hidden
