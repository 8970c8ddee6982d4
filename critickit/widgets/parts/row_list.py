"""Marked rows that no map or chart can draw, as a table of their values."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from critickit.core.arrays import Ints
from critickit.data.columns import Column
from critickit.data.formatting import column_title, shortened
from critickit.data.index import SampleIndex
from critickit.widgets.parts.cards import paged
from critickit.widgets.parts.protocol import Cell, ListedRows

LIST_PAGE = 8
MOST_LISTED_COLUMNS = 12
MOST_LISTED_LETTERS = 40


class RowList:
    """A paged table of rows, sent as ``_row_list``. js/src/parts/rowList.ts draws it.

    The ``index`` and the ``columns`` hold every row of the input, the dropped ones too. The columns
    are asked for when rows are first listed.
    """

    def __init__(self, index: "pd.Index[Any]", columns: Callable[[], Sequence[Column]]) -> None:
        self._index, self._columns = index, cache(columns)
        self._positions: Ints = np.empty(0, np.intp)
        self._page = 0

    def packet(self, positions: Ints, title: str) -> ListedRows | None:
        """A page of these rows. The list returns to its first page when the rows change."""
        if not np.array_equal(positions, self._positions):
            self._positions, self._page = positions, 0
        if not len(positions):
            return None
        paging, places = paged("rows", len(positions), self._page, LIST_PAGE)
        shown = SampleIndex(self._index, positions[places.start : places.stop])
        # A gap is most often why a row is listed, so the columns that have one come first.
        columns = [column.take(shown.positions) for column in self._columns()]
        columns.sort(key=lambda column: not column.missing.any())
        del columns[MOST_LISTED_COLUMNS:]
        return {
            "title": title,
            "paging": paging,
            "columns": [column_title(column.name) for column in columns],
            "more": len(self._columns()) - len(columns),
            "rows": [
                {"name": shown.name(row), "cells": [_cell(column, row) for column in columns]}
                for row in range(len(shown))
            ],
        }

    def on_list_page(self, page: int) -> None:
        self._page = page


def _cell(column: Column, row: int) -> Cell:
    return {
        "text": shortened(column.written(row), MOST_LISTED_LETTERS),
        "gap": bool(column.missing[row]),
    }
