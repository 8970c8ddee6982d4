"""The Find box: search for rows by a whole value as shown on screen, or else by part of one."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from critickit.core.arrays import Bools, Ints
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.formatting import column_title
from critickit.data.index import SampleIndex
from critickit.data.reading import as_table
from critickit.data.series import factorised, read_column
from critickit.data.statements import exact_text
from critickit.data.tables import Table
from critickit.widgets.parts.protocol import Found, Hit

MOST_HITS = 8
LETTERS_BEFORE, LETTERS_SHOWN = 20, 120
#: The numbers of a wider array are never all on a card.
WIDEST_SEARCHED = 300
_NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d*)(\.\d*)?(e[-+]?\d+)?", re.ASCII)


@dataclass(frozen=True, eq=False)
class _Texts:
    """Searches classes, booleans, times and durations as text, formatting each value once."""

    column: Column

    def matches(self, wanted: str, *, whole: bool) -> Bools | None:
        if not (whole or self.column.levels):  # "1" should not find "10:15" or "1 h"
            return None
        found = [text == wanted if whole else wanted in text for text in self._texts]
        return np.isin(self.column.values, self._values[found]) if any(found) else None

    def quote(self, position: int, wanted: str) -> str:
        text = self.column.text(self.column.values[position])
        if not self.column.levels:
            return f"{column_title(self.column.name)} {text}"
        at = text.casefold().find(wanted)
        start = at - LETTERS_BEFORE if at > 2 * LETTERS_BEFORE else 0
        return "…" * bool(start) + text[start : start + LETTERS_SHOWN]

    @cached_property
    def _values(self) -> Any:
        return np.unique(self.column.values[~self.column.missing])

    @cached_property
    def _texts(self) -> list[str]:
        return [_folded(self.column.text(value)) for value in self._values.tolist()]


@dataclass(frozen=True, eq=False)
class _Numbers:
    """Searches numbers, which match only in full, as typed or as rounded: 12 finds no 3,120."""

    column: Column
    table: Table | None = None

    def matches(self, wanted: str, *, whole: bool) -> Bools | None:
        text = wanted.replace("−", "-")
        if not (whole and _NUMBER.fullmatch(text) and re.match(r"[-+.]*\d", text)):
            return None
        text, values = text.replace(",", ""), self.column.values
        if self.table and text.isdecimal() and float(text) > 2**53:  # a float would lose digits
            typed = self.table.classes(self.column.name)
            return np.isin(
                typed.codes, [i for i, each in enumerate(typed.levels) if each == int(text)]
            )
        near = np.unique(values[np.isclose(values, float(text), rtol=1e-3, atol=0)]).tolist()
        shown = [v for v in near if float(text) in (v, float(exact_text(self.column, v)))]
        return np.isin(values, shown)

    def quote(self, position: int, wanted: str) -> str:
        return f"{column_title(self.column.name)} {wanted}"


@dataclass(frozen=True, eq=False)
class _Dates:
    """Searches dates. A month, day or minute finds every moment in it, in the column's zone.

    A year alone counts as a partial match.
    """

    column: Column

    def matches(self, wanted: str, *, whole: bool) -> Bools | None:
        if whole == wanted.isdecimal() or not re.search(r"\d{4}", wanted):
            return None
        if "." in wanted and _NUMBER.fullmatch(wanted):  # pandas would read 2011.5 as May 2011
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


#: ``matches`` marks the positions that hold a text, whole or as a part, or gives None where none
#: can. ``quote`` is what a hit shows.
Searchable = _Texts | _Numbers | _Dates
Matches = list[tuple[Searchable, Bools]]


class Finder:
    """Searches the input as given, so that a dropped row is found and can say so."""

    def __init__(self, features: Features, items: Any) -> None:
        self._features, self._given, self._items = features, features.index.given, items

    def positions(self, text: str) -> Ints:
        return np.sort(self._search(_folded(text))[0])

    def find(self, text: str) -> Found:
        wanted = _folded(text)
        positions, matches = self._search(wanted)
        hits: list[Hit] = []
        for position in positions[:MOST_HITS].tolist():
            name = SampleIndex(self._given, np.array([position])).name(0)
            quotes = [each.quote(position, wanted) for each, found in matches if found[position]]
            quote = next((each for each in quotes if each != name), "")
            counted = wanted == str(position) != name
            shown = quote or f"position {position}" * counted
            hits.append({"position": position, "name": name, "text": shown})
        return {"count": len(positions), "hits": hits}

    def _search(self, wanted: str) -> tuple[Ints, Matches]:
        """Find the matching positions: by index number first, then by position, then by value."""
        if not wanted:
            return np.empty(0, np.intp), []
        named: list[int] = []
        if re.fullmatch(r"-?\d{1,40}", wanted, re.ASCII):
            named += np.flatnonzero(self._given == int(wanted)).tolist() if self._numbered else []
            named += [int(wanted)] * (0 <= int(wanted) < len(self._given))
        matches = self._matches(wanted, whole=True) or self._matches(wanted, whole=False)
        every = [np.array(named, np.intp), *(np.flatnonzero(rows) for _, rows in matches)]
        return pd.unique(np.concatenate(every)), matches

    def _matches(self, wanted: str, *, whole: bool) -> Matches:
        tried = ((each, each.matches(wanted, whole=whole)) for each in self._searchables)
        return [(each, rows) for each, rows in tried if rows is not None and rows.any()]

    @property
    def _numbered(self) -> bool:
        return pd.api.types.is_integer_dtype(self._given)

    @cached_property
    def _searchables(self) -> list[Searchable]:
        tables = [_items_table(self._items), self._features.source]
        columns = [each for table in tables if table for each in _searchable_columns(table)]
        if self._items is None:
            columns += _array_columns(self._features)
        if self._numbered:
            return columns
        if not isinstance(self._given, pd.MultiIndex):
            index = read_column(self._given.to_series(), None)
            if index.kind == "date":
                return [_Dates(index), *columns]
        every = SampleIndex.whole(self._given)
        names = pd.Series([every.name(row) for row in range(len(every))], dtype=object)
        return [_Texts(factorised(names, None)), *columns]


def _folded(text: str) -> str:
    """Case-fold a text, and strip the bidirectional isolates that copied text may hold."""
    return re.sub("[\u2068\u2069]", "", text).strip().casefold()


def _items_table(items: Any) -> Table | None:
    if isinstance(items, list | tuple | np.ndarray):  # other kinds may load each item from disk
        texts = (os.fspath(each) if isinstance(each, os.PathLike) else each for each in items)
        scalars = [each if pd.api.types.is_scalar(each) else None for each in texts]
        return as_table({"item": scalars}, "items")
    return items if isinstance(items, Table) else None


def _searchable_columns(table: Table) -> Iterator[Searchable]:
    """Yield a searcher for each column as it was typed, and as it was parsed."""
    for column in table.read(table.all_names) if table.has_records else ():
        if column.fault:
            continue
        for form in dict.fromkeys([column.typed, column]):
            if form.kind == "date":
                yield _Dates(form)
            elif form.kind == "number":
                yield _Numbers(form, table)
            elif form.kind != "embedding":
                yield _Texts(form)
        if column.typed.strays:
            yield _Texts(column.typed.strays)


def _array_columns(features: Features) -> list[Searchable]:
    dense = isinstance(features.raw, np.ndarray) and not features.source.has_records
    if not (dense and features.describable and len(features.layout.names) <= WIDEST_SEARCHED):
        return []
    if len(features.index) == len(features.index.given):
        return list(map(_Numbers, features.columns()))
    rows = np.full(len(features.index.given), -1)
    rows[features.index.positions] = np.arange(len(features.index))
    padded = (Column(c.name, c.kind, np.append(c.values, np.nan)[rows]) for c in features.columns())
    return list(map(_Numbers, padded))
