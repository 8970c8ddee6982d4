"""Figures that pandas can confirm. Each is a statistic of one column, over all of some rows."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from critickit.core.arrays import Bools, Floats, Ints
from critickit.data.columns import Column

#: Which aspect of a cell is measured.
Aspect = Literal["value", "spelling", "time of day", "length"]
Statistic = Literal[
    "mean",
    "quantile",  # of a level from 0 to 1. Ordered classes take the lower of two.
    "share",  # of the rows that hold any of some values
    "share missing",
    "share above",  # a value
    "share at most",  # a value
    "share with word",  # in lower case
    "share of strays",
    "share duplicated",  # in some columns, not counting the first of each kind
    "strays",
    "present",
    "distinct",
    "distinct not in",  # some other rows
    "outside",  # a range: the number of values below or above it
    "distance",  # of the mean vector from that of some other rows, in their deviations
    "rank correlation",  # of a pair of columns, each as `comparison.rows.Part` has it
]


@dataclass(frozen=True, eq=False)
class Fact:
    """One statistic of a column. Shares count gaps in the total, and times are in seconds."""

    statistic: Statistic
    column: Hashable
    #: The rows' positions in the input as given. Each counts by its weight, if it has one.
    rows: Ints
    value: float
    #: What the statistic takes, such as a quantile's level, or the classes whose share it is.
    argument: Any = None
    aspect: Aspect = "value"


@dataclass(frozen=True, eq=False)
class Values:
    """One column in some rows. Facts are made here, from all of those rows and from no sample.

    ``column`` has a value for each of ``rows``, unless it comes from a sparse matrix: then one
    value, with their total weight, stands for all of its zeros.
    """

    column: Column
    rows: Ints
    weights: Floats | None = None
    aspect: Aspect = "value"

    def take(self, chosen: Ints | Bools) -> Self:
        weights = None if self.weights is None else self.weights[chosen]
        return type(self)(self.column.take(chosen), self.rows[chosen], weights, self.aspect)

    def measuring(self, aspect: Aspect, column: Column) -> Self:
        """The same rows, in a column that is derived from this one."""
        return replace(self, column=column, aspect=aspect)

    def fact(self, statistic: Statistic, value: float, argument: Any = None) -> Fact:
        return Fact(statistic, self.column.name, self.rows, float(value), argument, self.aspect)

    # The facts.

    def mean(self) -> Fact:
        return self.fact("mean", self.centre)

    def quantile(self, level: float) -> Fact:
        """The weighted quantile. With integer weights it equals pandas' on the repeated rows."""
        ordered, ends = self._distribution
        if not len(ordered):
            return self.fact("quantile", math.nan, level)
        if ends is None:
            fraction, place = math.modf(level * (len(ordered) - 1))
            places = [int(place), int(place) + 1]
        elif self._whole_weights:
            fraction, place = math.modf(level * (ends[-1] - 1))
            places = ends.searchsorted([place, place + 1], "right").tolist()
        else:
            at = level * ends[-1]
            fraction, places = (
                0.5,
                [int(ends.searchsorted(at)), int(ends.searchsorted(at, "right"))],
            )
        below, above = ordered.take(places, mode="clip").tolist()
        between = 0 if self.column.levels else fraction * (above - below)
        return self.fact("quantile", below + between, level)

    def share(self, *values: float) -> Fact:
        """The share of the rows that hold any of these numbers or class codes."""
        levels = self.column.levels
        named = tuple(levels[int(value)] for value in values) if levels else values
        return self.fact("share", self.shares(values).sum(), named)

    def share_missing(self) -> Fact:
        gaps = self.column.missing
        weight = np.count_nonzero(gaps) if self.weights is None else self.weights[gaps].sum()
        return self.fact("share missing", weight / self._total)

    def share_beyond(self, value: float, *, above: bool) -> Fact:
        at_most, present = self.cumulative([value, math.inf])
        if above:
            return self.fact("share above", present - at_most, value)
        return self.fact("share at most", at_most, value)

    def share_marked(self, statistic: Statistic, marked: Bools, argument: Any = None) -> Fact:
        return self.fact(statistic, np.average(marked, weights=self.weights), argument)

    # The statistics from which facts are computed and chosen.

    @property
    def ordered(self) -> Floats:
        """The values that are present and have weight, from the lowest up."""
        return self._distribution[0]

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.ordered)

    @property
    def empty(self) -> bool:
        return not len(self._present[0])

    @cached_property
    def missing(self) -> float:
        return self.share_missing().value

    @cached_property
    def centre(self) -> Any:
        """The mean, which for an embedding is a vector."""
        values, weights = self._present
        if not len(values):
            return math.nan
        # Taken about one of the values, so that a constant column gives exactly its value.
        return values[0] + np.average(values - values[0], axis=0, weights=weights)

    @cached_property
    def deviation(self) -> float:
        values, weights = self._present
        if not len(values):
            return math.nan
        return math.sqrt(np.average((values - self.centre) ** 2, axis=0, weights=weights).sum())

    def shares(self, values: ArrayLike) -> Floats:
        """The share of the rows that hold each of these numbers or codes."""
        return (self._weight_to(values, "right") - self._weight_to(values, "left")) / self._total

    def cumulative(self, values: ArrayLike) -> Floats:
        """The share of the rows that hold at most each of these numbers."""
        return self._weight_to(values, "right") / self._total

    def _weight_to(self, values: ArrayLike, side: Literal["left", "right"]) -> Floats:
        ordered, ends = self._distribution
        places = ordered.searchsorted(np.asarray(values), side)
        if ends is None or not len(ends):
            return places.astype(np.float64)
        return np.where(places > 0, ends[places - 1], 0)

    @cached_property
    def _total(self) -> float:
        return (len(self.column.values) if self.weights is None else self.weights.sum()) or 1.0

    @cached_property
    def _whole_weights(self) -> bool:
        return self.weights is None or not (self.weights % 1).any()

    @cached_property
    def _present(self) -> tuple[Floats, Floats | None]:
        present, values = ~self.column.missing, self.column.values
        if self.weights is None:
            return (values if present.all() else values[present]), None
        present &= self.weights > 0
        return values[present], self.weights[present]

    @cached_property
    def _distribution(self) -> tuple[Floats, Floats | None]:
        """The sorted values and, if they have weights, the running sum of those."""
        values, weights = self._present
        if weights is None:
            return np.sort(values), None
        order = np.argsort(values)
        return values[order], weights[order].cumsum()
