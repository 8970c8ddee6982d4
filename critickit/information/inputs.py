"""The arguments of an estimate, read as columns whose rows line up, and what their table shows."""

import re
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from critickit.arguments import listed, whole_number
from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import row_keys
from critickit.data.columns import Column
from critickit.data.conversions import Dates
from critickit.data.index import SampleIndex
from critickit.data.missing import complete_rows
from critickit.data.policy import is_row_id, usable_roles
from critickit.data.reading import read_roles
from critickit.data.series import read_column
from critickit.data.tables import Table
from critickit.report import Report

#: Among more equal rows than this, jitter parts a row from its copy, which then does no harm.
CROWD = 20
#: Rows times lags, or times past values. Each takes about 150 bytes.
MOST_LAGGED = 200_000_000
#: So many rows show which way time runs.
FIRST_ROWS = 100
_TIME_NAME = re.compile(r"(?i)year|date|time|timestamp")


class Records:
    """The whole rows of ``data=``, which tell a copy from a row that only has the same x and y."""

    def __init__(self, table: Table) -> None:
        self._table = table

    @cached_property
    def keys(self) -> Ints:
        """The same number for rows that are equal in all but IDs and batches."""
        return self.keys_without(())

    def keys_without(self, names: Collection[Hashable]) -> Ints:
        return self._keys([values for name, values in self._columns.items() if name not in names])

    @cached_property
    def _columns(self) -> dict[Hashable, Floats]:
        columns = {
            each.name: row_keys(each.values).astype(float)
            if each.kind == "embedding"
            else each.values
            for each in self._table.read(self._table.all_names)
            if not is_row_id(each)
        }
        few = {name for name, values in columns.items() if len(pd.unique(values)) <= CROWD}
        keys = self._keys([values for name, values in columns.items() if name not in few])
        order = np.argsort(keys, kind="stable")
        alike = np.flatnonzero(np.diff(keys[order]) == 0)
        # A batch has few values, and differs between nearly all rows that are otherwise alike.
        differing = {name: np.abs(np.diff(columns[name][order])[alike]) > 0 for name in few}
        batches = {name for name in few if differing[name].sum() > 0.9 * len(alike)}
        return {name: values for name, values in columns.items() if name not in batches}

    def _keys(self, columns: list[Floats]) -> Ints:
        return row_keys(np.column_stack(columns or [np.zeros(len(self._table))]))


@dataclass(frozen=True, eq=False)
class Inputs:
    columns: dict[str, list[Column]]  # for each argument
    table: Table
    records: Records | None

    @classmethod
    def read(
        cls, arguments: Mapping[str, object], data: object, missing: str, report: Report
    ) -> "Inputs":
        """Each argument is values, or names in the data. Rows are paired by position."""
        for name in (name for name in arguments if name != "given" and arguments[name] is None):
            raise TypeError(f"{name} must be an array, a table or a column's name, not None.")
        table = read_roles(data, arguments)
        records = None if data is None else Records(table)
        return cls(usable_roles(table, missing, report), table, records)

    @property
    def index(self) -> "pd.Index[Any]":
        return self.table.index.given

    @property
    def every_column(self) -> list[Column]:
        return [column for columns in self.columns.values() for column in columns]

    def complete(self, missing: str, report: Report) -> SampleIndex:
        """The rows that have a value in every column."""
        return SampleIndex.keeping(self.index, complete_rows(self.every_column, missing, report))


def read_lags(lag: Any, past: int, rows: int) -> list[int]:
    """One lag or a list of them, unless they need more rows or memory than there is."""
    if isinstance(lag, range) and lag[rows:]:  # too long to spell out, and its ends show why
        lag = [lag[0], lag[-1]]
    lags = list(lag) if np.ndim(lag) else [lag]
    for each in lags:
        if np.asarray(each).dtype.kind == "i" and np.all(np.less(each, 0)):
            raise ValueError(
                f"lag must be at least 0, not {each}. For the other direction, swap the two series."
            )
    lags = [whole_number("lag", each) for each in lags]
    if not lags or len(set(lags)) < len(lags):
        raise ValueError(f"lag must list different whole numbers, not [{listed(lags)}].")
    if (start := max(*lags, past)) >= max(rows - 1, 1):
        name = "past" if start == past else "lag"
        raise ValueError(f"{name}={start:,} leaves too few of the {rows:,} rows. Use a lower one.")
    if (shifted := len(lags) * (past + 1)) > 2 and shifted * rows > MOST_LAGGED:
        cause = f"past={past:,}" if past > len(lags) else f"lag, with {len(lags):,} values,"
        raise ValueError(
            f"{cause} on {rows:,} rows would keep over {MOST_LAGGED:,} earlier values. Use fewer "
            "lags, a lower past, or fewer rows."
        )
    return lags


def check_time_order(table: Table, report: Report) -> None:
    """A lag counts rows, so dates must rise along them: the index's, or else some column's."""
    index = table.index.given[:FIRST_ROWS]
    levels = map(index.get_level_values, range(index.nlevels))
    in_index = _shares_backwards([read_column(pd.Series(each), each.name) for each in levels])
    shares = in_index or _shares_backwards(table.take(np.arange(len(index))).read(table.all_names))
    # Dates in a column may be anything, such as birthdays, so only a clear order counts there.
    if shares and (share := min(shares.values())) > (0.25 if in_index else 0.9):
        name = next(iter(shares))
        dates = "The dates of the index" if in_index else f"The dates in {name!r}"
        fault = "are out of order, so a lag pairs unrelated times"
        if share > 0.75:
            fault = "run from newest to oldest, so a lag looks ahead and swaps cause and effect"
        text = f"{dates} {fault}: sort the rows from oldest to newest."
        report.warn("time order", text, columns=() if in_index else [name])


def _shares_backwards(columns: list[Column]) -> dict[Hashable, float]:
    """For each column of dates, the share of its steps that go back in time."""
    shares: dict[Hashable, float] = {}
    for column in columns:
        formats = Dates.of(column) if column.kind == "text" else []
        dates = formats[0].apply(column) if formats else column
        named = dates.kind == "number" and _TIME_NAME.fullmatch(str(dates.name))
        if dates.kind == "date" or named:
            steps = np.diff(dates.values[~dates.missing])
            if steps.any():
                shares[column.name] = float(np.mean(steps[steps != 0] < 0))
    return shares
