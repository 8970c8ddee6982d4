"""Rows as galleries, lists and saved pages show them."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import is_dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from critickit.arguments import counted, joined
from critickit.core.arrays import Ints
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.formatting import column_title
from critickit.data.group_stats import differences
from critickit.data.index import SampleIndex
from critickit.data.keywords import name_column, prose_columns
from critickit.data.statements import exact_text
from critickit.widgets.packets import Once, Screen
from critickit.widgets.parts.previewer import Previewer, shortened
from critickit.widgets.parts.protocol import Card, Cell, Contrast, ListedRows, Paging, Preview

Kept = TypeVar("Kept")
MOST_KEPT = 4096
DIFFERENCES = 3
LIST_PAGE = 8
MOST_LISTED_COLUMNS = 12
MOST_LISTED_LETTERS = 40
NOT_DRAWN: Preview = {"kind": "absent", "text": "preview interrupted"}


class Cards:
    """Makes each row's card once."""

    def __init__(self, features: Features, previewer: Previewer) -> None:
        self.features, self.previewer = features, previewer
        self._kept: dict[object, Any] = {}
        self._hurried = False
        #: A row goes by its name, where the index only numbers it.
        self._names = (
            name_column(features) if pd.api.types.is_integer_dtype(features.index.given) else None
        )

    def hurried(self) -> Self:
        """The same cards, for after an interrupt: no preview is made that is not there yet."""
        twin = copy.copy(self)
        twin._hurried = True
        return twin

    def card(self, row: int) -> Once[Card]:
        if self._hurried and row not in self._kept:
            return self._card(row, NOT_DRAWN)
        return self._keep(row, lambda: self._card(row, self.previewer.show(row)))

    def contrast(self, row: int, other: int) -> Contrast:
        if self._hurried and (row, other) not in self._kept:
            return {"picture": None, "differences": []}
        return self._keep((row, other), lambda: self._contrast(row, other))

    def _keep(self, key: object, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            if len(self._kept) >= MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept

    def _card(self, row: int, preview: Preview) -> Once[Card]:
        index, label = self.features.index, None
        labels = self.features.quantity or self.features.labels
        if labels and not np.isnan(labels.values[row]):
            label = exact_text(labels, labels.values[row])
        position, names = int(index.positions[row]), self._names
        named = names is not None and not names.missing[position]
        card: Card = {
            "row": row,
            "position": position,
            "name": names.written(position) if names and named else index.name(row),
            "index": index.name(row) if named else None,
            "label": label,
            "preview": preview,
        }
        return Once(card)

    def _contrast(self, row: int, other: int) -> Contrast:
        features, picture = self.features, self.previewer.difference(row, other)
        vectors = features.embeddings  # that two texts differ in theirs says nothing
        most = DIFFERENCES + len(vectors)
        found = differences(features, row, other, most) if self.previewer.features_speak else []
        told = [each for each in found if each.difference and each.feature not in vectors]
        return {
            "picture": Once(picture) if picture else None,
            "differences": [
                {
                    "name": column_title(each.feature),
                    "own": each.texts[0],
                    "theirs": each.texts[1],
                }
                for each in told[:DIFFERENCES]
            ],
        }


def paged(gallery: str, count: int, page: int, size: int) -> tuple[Paging, range]:
    """The page nearest to the one asked for, and the places of what is on it."""
    page = max(min(page, (count - 1) // size), 0)
    paging: Paging = {"gallery": gallery, "count": count, "page": page, "size": size}
    return paging, range(count)[page * size : (page + 1) * size]


def map_contents(cards: Cards, screens: Sequence[Screen]) -> list[str]:
    features = cards.features
    drawn: list[Any] = [screen.packets for screen in screens]
    menu, rows = drawn[0]["_colour_menu"], counted(len(features.index), "row")
    colour = dict(menu["own"]).get(menu["chosen"]) or menu["chosen"].removeprefix("column:")
    contents = [f"the place on the map of each of {rows}, and its colour by {colour}"]
    if held := _held_columns(cards, drawn):
        contents.append(f"values of the column{'s' * (len(held) > 1)} {joined(held)}")
    if any(each["_lit"] for each in drawn):
        contents.append("which rows are lit on the map")
    if menu["columns"]:
        contents.append(f"the names of {counted(len(menu['columns']), 'column')}")
    if shown := {each["row"] for each in _records(drawn) if {"preview", "row"} <= each.keys()}:
        labelled = ", label" if features.labels else ""
        contents.append(f"the index value{labelled} and preview of {counted(len(shown), 'row')}")
    if any(each["_row_list"] for each in drawn):
        contents.append("the index values and features of the marked rows that were dropped")
    return contents


def _held_columns(cards: Cards, drawn: list[Any]) -> list[str]:
    """The table's columns that reach a page: by the map, the sentences, the cards or by name."""
    features, source = cards.features, cards.features.source.unwalled()
    if not source.has_records:
        return [] if not features.layout.named else list(map(column_title, features.layout.names))
    names = name_column(features)
    held = {*features.layout.names, *cards.previewer.columns, *source.role_names.get("labels", ())}
    held |= {*prose_columns(features), *([names.name] if names else ())}
    named = {each["_colour_menu"]["chosen"].removeprefix("column:") for each in drawn}
    for record in _records([{**each, "_colour_menu": None} for each in drawn]):
        axes = [name for name, *_ in record.get("axes") or ()]
        given = [record.get("name"), record.get("feature"), *axes, *(record.get("columns") or ())]
        named.update(each for each in given if isinstance(each, str))
    titles = {name: column_title(name) for name in source.all_names}
    return [title for name, title in titles.items() if name in held or title in named]


def _records(value: object) -> Iterator[dict[str, Any]]:
    """Every record in some packets, however deep."""
    if isinstance(value, Once):
        value = value.value
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for each in value if isinstance(value, list | tuple) else ():
        yield from _records(each)


class RowList:
    """Rows that no map or chart can draw, as a table of their values.

    A widget draws its `packet` as ``_row_list``. js/src/parts/rowList.ts is the other end.
    The ``index`` and the ``columns`` hold every row of the input, the dropped ones too. The columns
    are asked for when rows are first listed.
    """

    def __init__(self, index: "pd.Index[Any]", columns: Callable[[], Sequence[Column]]) -> None:
        self._index, self._read_columns = index, columns
        self._positions: Ints = np.empty(0, np.intp)
        self._page = 0

    def packet(self, positions: Ints, title: str) -> ListedRows | None:
        """A page of these rows. Other rows than last time begin at their first page."""
        if not np.array_equal(positions, self._positions):
            self._positions, self._page = positions, 0
        if not len(positions):
            return None
        paging, places = paged("rows", len(positions), self._page, LIST_PAGE)
        shown = SampleIndex(self._index, positions[places.start : places.stop])
        # A gap is most often why a row is listed, so the columns that have one come first.
        columns = [column.take(shown.positions) for column in self._columns]
        columns.sort(key=lambda column: not column.missing.any())
        del columns[MOST_LISTED_COLUMNS:]
        return {
            "title": title,
            "paging": paging,
            "columns": [column_title(column.name) for column in columns],
            "more": len(self._columns) - len(columns),
            "rows": [
                {"name": shown.name(row), "cells": [_cell(column, row) for column in columns]}
                for row in range(len(shown))
            ],
        }

    def on_list_page(self, page: int) -> None:
        self._page = page

    @cached_property
    def _columns(self) -> Sequence[Column]:
        return self._read_columns()


def _cell(column: Column, row: int) -> Cell:
    return {
        "text": shortened(column.written(row), MOST_LISTED_LETTERS),
        "gap": bool(column.missing[row]),
    }
