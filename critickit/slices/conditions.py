"""The conditions that a column offers, with round thresholds, and the words that state them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from critickit.core.arrays import Bools, Floats
from critickit.data.columns import Column
from critickit.data.formatting import DAY, MOST_DIGITS, column_title, number_text

MOST_THRESHOLDS = 80
#: Rarer classes than these share one bin, which no condition names.
MOST_CLASSES = 200
#: A condition names any single class, or up to three from among this many commonest.
COMBINED_CLASSES = 10
MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Ranges:
    """A quantity cut at thresholds. The last bin holds the gaps."""

    column: Column
    thresholds: Floats

    @classmethod
    def of(cls, column: Column) -> "Ranges":
        present = np.sort(column.values[~column.missing])
        stops = np.unique(present)
        if len(stops) > MOST_THRESHOLDS:
            stops = np.unique(present[np.linspace(0, len(present) - 1, MOST_THRESHOLDS, dtype=int)])
        cuts = [_roundest(column, present, low, high) for low, high in pairwise(stops.tolist())]
        return cls(column, np.array(cuts))

    def codes(self) -> NDArray[np.uint8]:
        bins = np.searchsorted(self.thresholds, self.column.values, "right")
        return np.where(self.column.missing, len(self.thresholds) + 1, bins).astype(np.uint8)

    def masks(self) -> Bools:
        bins, cuts = np.arange(len(self.thresholds) + 2), np.arange(len(self.thresholds))[:, None]
        gap = bins == bins[-1]
        return np.vstack([bins <= cuts, (bins > cuts) & ~gap, gap, ~gap])

    def words(self, bins: Bools) -> str:
        column, name = self.column, column_title(self.column.name)
        if bins[-1] or bins[:-1].all():
            return f"{name} is {'missing' if bins[-1] else 'not missing'}"
        values = column.values[bins[self.codes()]]
        least, most = self._written(values.min()), self._written(values.max())
        if least == most and len(least) < MOST_DIGITS // 2:
            return f"{name} is {least}"
        if column.levels:
            return f"{name} from {least} to {most}"
        first, last = np.flatnonzero(bins)[[0, -1]]
        below = "before" if column.kind in ("date", "time") else "under"
        if bins[0]:
            return f"{name} {below} {self._written(self.thresholds[last])}"
        start = self._written(self.thresholds[first - 1])
        if bins[-2]:
            return f"{name} {start} or later" if below == "before" else f"{name} at least {start}"
        return f"{name} from {start} to {below} {self._written(self.thresholds[last])}"

    def _written(self, value: float) -> str:
        exact = self.column.kind == "number"
        return number_text(value, MOST_DIGITS) if exact else self.column.text(value)


@dataclass(frozen=True, eq=False)
class Classes:
    """A bin for each class, the commonest first. A gap is a class, and the last bin is the rest."""

    column: Column
    values: Floats

    @classmethod
    def of(cls, column: Column) -> "Classes":
        values, counts = np.unique(column.values, return_counts=True)
        return cls(column, values[np.argsort(-counts, kind="stable")])

    def codes(self) -> NDArray[np.uint8]:
        places = pd.Index(self.values).get_indexer(pd.Index(self.column.values))
        return np.minimum(places, MOST_CLASSES).astype(np.uint8)

    def masks(self) -> Bools:
        bins = np.arange(min(len(self.values), MOST_CLASSES + 1))
        named: list[tuple[int, ...]] = list(combinations(bins[:MOST_CLASSES], 1))
        for count in range(2, MOST_NAMED + 1):
            named += combinations(bins[:COMBINED_CLASSES], count)
        masks = np.zeros((len(named), len(bins)), bool)
        for mask, own in zip(masks, named, strict=True):
            mask[list(own)] = True
        return np.vstack([masks, ~masks])

    def words(self, bins: Bools) -> str:
        name = column_title(self.column.name)
        direct = bins.sum() <= max((~bins).sum(), 2) and not bins[MOST_CLASSES:].any()
        texts = sorted(map(self.column.text, self.values[np.flatnonzero(bins == direct)]))
        if direct:
            return f"{name} is {' or '.join(texts)}"
        return f"{name} is {'not' if len(texts) == 1 else 'neither'} {' nor '.join(texts)}"


def binned(column: Column) -> Ranges | Classes:
    return (Classes if column.has_levels or column.kind == "boolean" else Ranges).of(column)


def _roundest(column: Column, present: Floats, low: float, high: float) -> float:
    """The roundest threshold in (low, high] with no ``present`` value a rounding error below it."""
    if column.kind == "date":
        return next((each for each in _dates(column, high) if low < each <= high), high)
    units = (DAY, 3600, 600, 60) if column.kind in ("time", "duration") else ()
    for each in (*(high // unit * unit for unit in units), *_decimals(low, high)):
        # A float32 0.7 is under 0.7 here, but not in pandas.
        near = np.searchsorted(present, [each - min(1e-7 * abs(each), (high - low) / 100), each])
        if low < each <= high and near[0] == near[1]:
            return each
    return high


def _decimals(low: float, high: float) -> Iterator[float]:
    """``high``, rounded down to ever more digits."""
    first = math.ceil(math.log10(max(abs(low), abs(high))))
    for power in range(first, first - MOST_DIGITS, -1):
        units = math.floor(high / 10.0**power + 1e-9)
        yield from (float(f"{each}e{power}") for each in (units // 5 * 5, units))


def _dates(column: Column, seconds: float) -> Iterator[float]:
    """Yield the start of the moment's year, month, day and so on, in the column's time zone."""
    moment = pd.Timestamp(np.datetime64(math.floor(seconds), "s")).tz_localize("UTC")
    local = moment.tz_convert(column.zone or "UTC").tz_localize(None).to_datetime64()
    for unit in "YMDhms":
        start = pd.Timestamp(local.astype(f"datetime64[{unit}]").astype("datetime64[s]"))
        yield start.tz_localize(column.zone or "UTC", True, "shift_forward").timestamp()
