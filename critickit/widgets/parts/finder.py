"""Finding rows by what is known of them: an index value, a position, an ID, a date or text."""

import os
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from critickit.core.arrays import Bools, Ints
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.formatting import column_title, value_text
from critickit.data.index import SampleIndex
from critickit.data.policy import has_id_name
from critickit.data.reading import opened
from critickit.data.series import coded, read_column
from critickit.data.tables import Table
from critickit.widgets.parts.protocol import Found, Hit

MOST_HITS = 8
#: A column with more different whole numbers than this may hold IDs, whatever its name.
MOST_CODES = 100
LETTERS_BEFORE, LETTERS_SHOWN = 20, 120


class Fit(IntEnum):
    """How well a value matches. Only the best that occurs counts, so "male" finds no "female"."""

    WHOLE = 0
    START_OF_A_WORD = 1
    PART = 2
    #: A number in a column that holds no IDs, or the year of a date.
    QUANTITY = 3


class Searchable(Protocol):
    def matches(self, wanted: str, fit: Fit) -> Bools | None:
        """For each position of the input. None where there can be no such match."""

    def quote(self, position: int, wanted: str) -> str: ...


class _Result(NamedTuple):
    positions: Ints
    matches: list[tuple[Searchable, Bools]]


class Finder:
    """Searches the input as given, so that a dropped row is found and can say so."""

    def __init__(self, features: Features, items: Any) -> None:
        self._given, self._source, self._items = features.index.given, features.source, items

    def positions(self, text: str) -> Ints:
        return self._search(text.strip().casefold()).positions

    def find(self, text: str) -> Found:
        wanted = text.strip().casefold()
        positions, matches = self._search(wanted)
        hits: list[Hit] = []
        for position in positions[:MOST_HITS].tolist():
            name = SampleIndex(self._given, np.array([position])).name(0)
            quotes = [each.quote(position, wanted) for each, found in matches if found[position]]
            quote = next((each for each in quotes if each != name), "")
            counted = wanted == str(position) != name
            shown = f"position {position}" if counted else quote
            hits.append({"position": position, "name": name, "text": shown})
        return {"count": len(positions), "hits": hits}

    def _search(self, wanted: str) -> _Result:
        """A number in the index first, then the position, and then the best matches of values."""
        if not wanted:
            return _Result(np.empty(0, np.intp), [])
        found: list[Any] = []
        if (number := _whole_number(wanted)) is not None:
            found += np.flatnonzero(self._given == number).tolist() if self._numbered else []
            found += [number] * (0 <= number < len(self._given))
        for fit in Fit:
            if fit is Fit.QUANTITY and found:
                break
            tried = ((each, each.matches(wanted, fit)) for each in self._searchables)
            if matches := [(each, rows) for each, rows in tried if rows is not None and rows.any()]:
                every = [np.array(found, np.intp), *(np.flatnonzero(rows) for _, rows in matches)]
                return _Result(pd.unique(np.concatenate(every)), matches)
        return _Result(pd.unique(np.array(found, np.intp)), [])

    @property
    def _numbered(self) -> bool:
        return pd.api.types.is_integer_dtype(self._given)

    @cached_property
    def _searchables(self) -> list[Searchable]:
        tables = [_items_table(self._items), self._source]
        columns = [each for table in tables if table for each in _searchable_columns(table)]
        if self._numbered:
            return columns
        if not isinstance(self._given, pd.MultiIndex):
            index = read_column(self._given.to_series(), None)
            if index.kind == "date":
                return [_Dates(index), *columns]
        every = SampleIndex.whole(self._given)
        names = pd.Series([every.name(row) for row in range(len(every))], dtype=object)
        return [_Texts(coded(names, None)), *columns]


def _items_table(items: Any) -> Table | None:
    if isinstance(items, list | tuple | np.ndarray):  # other kinds may load each item from disk
        texts = (os.fspath(each) if isinstance(each, os.PathLike) else each for each in items)
        scalars = [each if pd.api.types.is_scalar(each) else None for each in texts]
        return opened({"item": scalars}, "items")
    return items if isinstance(items, Table) else None


def _searchable_columns(table: Table) -> Iterator[Searchable]:
    for name in table.all_names if table.has_records else ():
        column = table.column(name)
        if column.has_levels and not column.fault:
            yield _Texts(column)
        elif column.conversion:
            yield _Texts(table.classes(name))
        elif column.kind == "date":
            yield _Dates(column)
        elif column.kind == "number" and not (column.values % 1 > 0).any():
            varied = len(pd.unique(column.values)) > min(0.9 * len(table), MOST_CODES)
            yield _WholeNumbers(table, name, is_id=varied or has_id_name(name))


@dataclass(frozen=True, eq=False)
class _Texts:
    """Each different text is searched once."""

    column: Column

    def matches(self, wanted: str, fit: Fit) -> Bools | None:
        if fit is Fit.QUANTITY:
            return None
        codes = [code for code, text in enumerate(self._folded) if wanted in text]
        if fit is Fit.WHOLE:
            codes = [code for code in codes if self._folded[code].strip() == wanted]
        elif fit is Fit.START_OF_A_WORD:
            start = re.compile(rf"(?<![^\W_]){re.escape(wanted)}")
            codes = [code for code in codes if start.search(self._folded[code])]
        return np.isin(self.column.codes, codes) if codes else None

    def quote(self, position: int, wanted: str) -> str:
        code = int(self.column.values[position])
        at = self._folded[code].find(wanted)
        start = at - LETTERS_BEFORE if at > 2 * LETTERS_BEFORE else 0
        return "…" * bool(start) + self.column.text(code)[start : start + LETTERS_SHOWN]

    @cached_property
    def _folded(self) -> list[str]:
        return [value_text(level).casefold() for level in self.column.levels]


@dataclass(frozen=True, eq=False)
class _WholeNumbers:
    """They match only in full: 12 is not a way to find 3,120."""

    table: Table
    name: Hashable
    is_id: bool

    def matches(self, wanted: str, fit: Fit) -> Bools | None:
        number = _whole_number(wanted)
        if number is None or fit is not (Fit.WHOLE if self.is_id else Fit.QUANTITY):
            return None
        column = self.table.classes(self.name)  # as floats, long IDs would lose their last digits
        return column.codes == column.levels.index(number) if number in column.levels else None

    def quote(self, position: int, wanted: str) -> str:
        return f"{column_title(self.name)} {wanted}"


@dataclass(frozen=True, eq=False)
class _Dates:
    """A month, a day or a minute finds every moment in it, by the clock of the column's zone."""

    column: Column

    def matches(self, wanted: str, fit: Fit) -> Bools | None:
        its_fit = Fit.QUANTITY if wanted.isdecimal() else Fit.WHOLE
        if fit is not its_fit or not re.search(r"\d{4}", wanted):
            return None
        try:
            period = pd.Period(wanted.upper())
            start, end = (
                each.start_time.tz_localize(self.column.zone, True, "shift_forward").timestamp()
                for each in (period, period + 1)
            )
        except (ValueError, OverflowError):
            return None
        return np.asarray((self.column.values > start - 5e-7) & (self.column.values < end - 5e-7))

    def quote(self, position: int, wanted: str) -> str:
        return self.column.text(self.column.values[position])


def _whole_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?\d{1,40}", text) else None
