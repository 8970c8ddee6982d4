"""The search for groups and a time, among a table's index levels and columns."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from itertools import chain

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.core.memory import (
    MOST_COLUMNS,
    SORTED,
    intraclass_correlation,
    is_monotone,
    memory,
    runs_like_series,
)
from critickit.core.related import MANY_GROUPS, renumbered
from critickit.core.spaces import cells_of
from critickit.data.clock import read_clock
from critickit.data.columns import Column
from critickit.data.date_parts import Parts, assembled_time, source_names
from critickit.data.schema import inferred
from critickit.data.series import factorised, read_column
from critickit.data.tables import Table

_UNITS = (
    "customer|client|user|account|household|member|patient|subject|participant|respondent|person"
    "|student|employee|session|trial"
)
#: Matched against a name in snake case: "customer_id", "Subject", "patient no".
_KEY = re.compile(rf"(.*_)?((uu|gu)?id|key)|id_.*|({_UNITS})s?_?(id|no|nr|num|number|code|name)?")
_YEAR = re.compile(r"(.*_)?(year|yr)|date")
_COUNTER = re.compile(r"t|(.*_)?(time|timestamp|date|step|period|wave|visit|week|day)s?")
_BATCH = re.compile(r"(.*_)?(batch|run|lot|site|store|group|cluster|month|hour)(_?(no|nr|number))?")
#: With the year or the date, these make one time, and not several series.
_CALENDAR = re.compile(r".*(quarter|qtr|season|month|week|period|day|hour|minute|time|date).*|mon?")
#: The first rows show which columns hold dates.
FIRST_ROWS = 50
#: A panel fills at least FILLED of its series × times grid, and UNIQUE of its rows have a cell to
#: themselves. Two series would always fill half, so they count as three.
FILLED, UNIQUE = 0.5, 0.98
#: A series is serially dependent if its lag-1 rank autocorrelation is above this.
REMEMBERS = 0.3


def names_units(name: Hashable) -> bool:
    """Whether a column's name suggests a grouping of rows: a key, a batch or a date."""
    return any(_matches(pattern, name) for pattern in (_KEY, _YEAR, _COUNTER, _BATCH))


def is_year_name(name: Hashable) -> bool:
    """Whether a column is called like one of years or dates: "year", "birth_yr", "Date"."""
    return _matches(_YEAR, name)


def discrete_columns(table: Table) -> list[Column]:
    """The columns of classes, dates or whole numbers, whether they are features or not."""
    whole = table.unwalled()
    columns = [] if whole.frame is None else whole.read(whole.all_names)
    return [each for each in columns if each.has_levels or each.kind == "date" or _is_counter(each)]


def in_order_of_time(table: Table, variables: Iterable[Sequence[Floats]]) -> bool:
    """Whether row order is time: every variable looks like a series, and the table is unsorted."""
    return all(map(runs_like_series, variables)) and not is_sorted(table)


def is_sorted(table: Table) -> bool:
    """Whether the rows are sorted by a quantity with ties, such as a price, and not by a count."""
    whole = table.unwalled()
    names = [] if whole.frame is None else [n for n in whole.all_names if not names_units(n)]
    numbers = (each.values for each in whole.typed(names[:FIRST_ROWS]) if each.kind == "number")
    return any(
        MANY_GROUPS < np.count_nonzero(np.abs(steps) > 0) < SORTED * len(steps)
        and is_monotone(steps)
        for steps in map(np.diff, numbers)
    )


class Search:
    """A search for groups and a time. It reads columns lazily, so finding nothing costs little."""

    def __init__(self, table: Table, asked: Collection[Hashable], lagged: bool) -> None:
        self.shown, self.table, self.asked, self.lagged = table, table.unwalled(), asked, lagged
        self._time_level: pd.Index[int] | None = None

    def groups_and_time(self) -> tuple[list[Column], Column | None]:
        """The groups and time as given, or else from a time index, a panel, a series or a key."""
        roles = self.shown.roles
        if not (self._names or self._levels or "groups" in roles or "time" in roles):
            return [], None
        time = _as_time(self.shown.role("time")) if "time" in roles else self._indexed_time()
        candidates = [] if time or "time" in roles else self._time_columns()
        if (groups := roles.get("groups")) is None:
            panels = (self._series_of(each, time) for each in ([time] if time else candidates))
            groups = next(filter(None, panels), [])
        for each in candidates if groups else ():
            if _is_panel(groups, each, filled=not self.lagged):
                return groups, each
        if self.lagged and not time:
            dates = [c for c in candidates if c.kind == "date" and not _is_assembled(c)]
            unique = [each for each in candidates if len(pd.unique(each.values)) == len(self.table)]
            time = dates[0] if len(dates) == 1 else next(iter(unique), None)
        if not (time or groups or "time" in roles):
            named = [n for n in self._names if _matches(_COUNTER, n) or _matches(_YEAR, n)]
            numbers = [each for each in self.table.read(named) if each.kind == "number"]
            whole_first = sorted(candidates + numbers, key=_is_assembled)
            time = next(filter(self._orders_a_series, whole_first), None)
        return groups if groups or "groups" in roles else self._keys(time), time

    def _orders_a_series(self, time: Column) -> bool:
        """Whether the time is unique and regular, and some numeric column is autocorrelated."""
        rows = len(self.table)
        if time.missing.any() or len(pd.unique(time.values)) < rows:
            return False
        steps, clocked = read_clock(time, series := np.zeros(rows, np.intp))
        if not clocked:
            return False
        columns = chain(
            *self.shown.roles.values(), self.shown.read(self.shown.names[:MOST_COLUMNS])
        )
        return any(
            memory(steps, series, each.values, REMEMBERS**2)
            for each in columns
            if each.kind == "number"
            and each.content == "values"
            and each.name not in source_names(time)
        )

    @cached_property
    def _levels(self) -> list["pd.Index[int]"]:
        index, table = self.table.index.given, self.table
        if isinstance(index, pd.RangeIndex) and not table.coordinates:
            return []
        levels = list(map(index.get_level_values, range(index.nlevels)))
        levels += [
            pd.Index(each.values, name=name)
            for name, each in table.coordinates.items()
            if each.shape == (len(index),) and name not in index.names and each.dtype.kind in "mM"
        ]
        positions = table.index.positions
        return [each[positions] for each in levels if each.name not in self.asked]

    def _indexed_time(self) -> Column | None:
        for level in reversed(self._levels):
            if level.dtype.kind in "iuf" and not self._counts_time(level.name):
                continue
            column = inferred(read_column(pd.Series(level), level.name))
            counts = _is_counter(column) and self._counts_time(level.name)
            if counts or column.kind in ("date", "duration"):
                self._time_level = level
                return column
        return None

    def _counts_time(self, name: Hashable) -> bool:
        return _matches(_YEAR, name) or (self.lagged and _matches(_COUNTER, name))

    @cached_property
    def _names(self) -> list[Hashable]:
        """The names of the columns that are candidates for the groups or the time."""
        table = self.table
        return (
            [name for name in table.all_names if name not in self.asked] if table.has_names else []
        )

    @cached_property
    def _first_rows(self) -> list[Column]:
        """The first rows of the columns that may be a time or a key: all but those of fractions."""
        frame = self.table.frame
        kinds = {} if frame is None else {name: each.kind for name, each in frame.dtypes.items()}
        names = [n for n in self._names if kinds.get(n, "f") != "f" or self._counts_time(n)]
        if not names:
            return []
        first = self.table.take(np.arange(min(FIRST_ROWS, len(self.table))))
        return replace(first, whole=None).read(names)

    def _time_columns(self) -> list[Column]:
        """The candidates for the time: dates, then years and counters, then a date in parts."""
        dates = [each.name for each in self._first_rows if each.kind == "date"]
        named = [each.name for each in self._first_rows if self._counts_time(each.name)]
        columns = self.table.read(list(dict.fromkeys(dates + named)))
        times = [
            c for c in columns if c.kind == "date" or _is_counter(c) or _is_shared_by_series(c)
        ]
        assembled = None if dates else assembled_time(self.table, self._names)
        return [*times, assembled] if assembled else times

    def _series_of(self, time: Column, known: Column | None) -> list[Column]:
        """The columns that identify a panel's series, by telling apart rows that share a time."""
        # Row numbers repeat wherever tables were stacked, and name nothing.
        lone = len(self._levels) == 1 and self._levels[0].name is None
        levels = [each for each in self._levels if not (lone or each is self._time_level)]
        outer = [factorised(pd.Series(each), each.name) for each in levels]
        if known and outer and _is_panel(outer, time, filled=False):
            return outer
        # There are as many series as rows at the busiest time, or more.
        if (busiest := np.bincount(pd.factorize(time.values)[0] + 1).max()) < 2:
            return []
        names = [
            each.name
            for each in self._first_rows
            if each.name not in source_names(time)
            and not _matches(_CALENDAR, each.name)
            and (each.has_levels or _is_counter(each))
        ]
        for column in [*outer, *map(self.table.classes, names)]:
            filled = not (self.lagged or known) or _is_assembled(time) or not _names_things(column)
            if 2 * len(column.levels) >= busiest and _is_panel([column], time, filled=filled):
                return [column]
        return []

    def _keys(self, time: Column | None) -> list[Column]:
        """The repeating key or outer index level with the largest design effect, if any."""
        levels = self._levels[: self.table.index.given.nlevels]
        outer = [factorised(pd.Series(each), each.name) for each in levels[:-1]]
        named = [factorised(pd.Series(e), e.name) for e in levels[-1:] if _matches(_KEY, e.name)]
        named += [self.table.classes(name) for name in self._names if _matches(_KEY, name)]
        keys = [
            each
            for each in (*outer, *named)
            if not (each.fault or (time and each.name == time.name)) and self._repeats(each, time)
        ]
        if len(keys) > 1:
            others = self.table.read([n for n in self._names if not _matches(_KEY, n)][:FIRST_ROWS])
            others += [column for each in self.shown.roles.values() for column in each]
            keys = [max(keys, key=lambda key: _design_effect(group_codes(key), others))]
        return keys

    def _repeats(self, key: Column, time: Column | None) -> bool:
        """Whether a key has many groups that repeat or, with a lag, marks a few whole series."""
        codes = group_codes(key)
        sizes = np.bincount(codes)
        if len(key.levels) > MANY_GROUPS:
            return bool(sizes[sizes > 1].sum() >= len(codes) / 10)
        if not self.lagged or time or not 1 < len(sizes) <= len(codes) / 3:
            return False
        in_runs = np.count_nonzero(np.diff(codes)) < len(sizes)
        return bool(in_runs or (codes[len(sizes) :] == codes[: -len(sizes)]).all())


@lru_cache(maxsize=4096)
def _matches(pattern: re.Pattern[str], name: Hashable) -> bool:
    if not isinstance(name, str):
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name.strip()).lower()
    return bool(pattern.fullmatch(words))


def _is_assembled(time: Column) -> bool:
    return isinstance(time.name, Parts)


def _names_things(column: Column) -> bool:
    return isinstance(column.levels[0], str) or _matches(_KEY, column.name)


def _is_counter(column: Column) -> bool:
    """Whether it holds whole numbers, as years, steps and codes do."""
    return column.kind == "number" and not np.nansum(column.values % 1)


def _is_shared_by_series(column: Column) -> bool:
    """Whether its numbers repeat, as a panel's decimal years do."""
    return column.kind == "number" and 2 * len(pd.unique(column.values)) <= len(column.values)


def _as_time(column: Column | None) -> Column | None:
    if column is None or (column := column.ranked()).kind not in ("category", "text", "embedding"):
        return column
    raise ValueError(
        f"time must hold dates, durations or numbers, and {column.name!r} holds {column.kind} "
        f"values like {column.written(0)!r}. Convert them, as pandas.to_datetime does."
    )


def group_codes(groups: Column) -> Ints:
    """A number for each row's group. A row that lacks one is a group by itself."""
    alone = len(groups.levels) + np.arange(len(groups.values))
    return renumbered(np.where(groups.missing, alone, groups.codes))


def _is_panel(groups: Sequence[Column], time: Column, *, filled: bool) -> bool:
    """Whether the time is unique within groups of several rows, and not so without them."""
    series, moments = reduce(cells_of, map(group_codes, groups)), pd.factorize(time.values)[0] + 1
    rows, cells = len(series), cells_of(series, moments)
    count, times, sizes = series.max() + 1, len(np.unique(moments)), np.bincount(cells)
    unique = len(sizes) >= UNIQUE * rows / np.gcd.reduce(sizes).clip(max=3)
    dense = len(sizes) >= FILLED * max(count, 3) * times and times >= 3
    return bool(unique and 1 < count <= len(sizes) / 2 and (dense or not filled))


def _design_effect(groups: Ints, columns: list[Column]) -> float:
    """Kish's design effect, summed over the columns' ranks."""
    size = np.bincount(groups)[groups].mean()
    ranked = (np.asarray(pd.Series(c.values).rank(), float) for c in columns if c.values.ndim == 1)
    return float(sum(1 + (size - 1) * intraclass_correlation(each, groups) for each in ranked))
