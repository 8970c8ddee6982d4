"""Rows as series in time, in which each row can find the one so many steps before it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.core.ksg import NO_ROW
from critickit.core.related import Related
from critickit.core.spaces import rows_by_class
from critickit.data.columns import Column


@dataclass(frozen=True, eq=False)
class Timeline:
    """Rows as time series, kept in their given order. No series has two rows at one time."""

    related: Related
    #: For dates, each row's time in seconds.
    dates: Floats | None = None

    @cached_property
    def series(self) -> list[Ints]:
        """The rows of each series, oldest first."""
        order = np.argsort(self.related.steps, kind="stable")
        return [order[rows] for rows in rows_by_class(self.related.series[order])]

    @cached_property
    def length(self) -> int:
        """The length of the series that a typical row belongs to (the median over rows)."""
        series = self.related.series
        return int(np.median(np.bincount(series)[series]))

    def before(self, steps: int) -> Ints:
        """For each row, the one so many steps earlier in its own series, or NO_ROW."""
        related = self.related
        if abs(steps) > self._span:
            return np.full(related.count, NO_ROW)
        return self._line.get_indexer(self._line - steps)

    def shifted(self, values: Floats, steps: int) -> Floats:
        """At each row, the value from so many steps before. It is NaN where that row is absent."""
        return np.append(values, np.nan)[self.before(steps)]

    def earlier(self, column: Column, steps: int) -> Column:
        """The column `shifted`, under a name such as "rain[t−2]"."""
        if not steps:
            return column
        name = f"{column.name}[t{'−' if steps > 0 else '+'}{abs(steps)}]"
        return replace(column, name=name, values=self.shifted(column.values, steps), strays=None)

    @cached_property
    def _span(self) -> int:
        return int(self.related.steps.max())

    @cached_property
    def _line(self) -> "pd.Index[int]":
        return pd.Index(self.related.line(self._span))
