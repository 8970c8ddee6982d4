"""The column policy: what is an ID, what becomes one-hot, and what is an outlier."""

import math
import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from critickit.arguments import counted
from critickit.core.arrays import Floats, Ints
from critickit.data.columns import Column, read_columns
from critickit.data.texts import disguise
from critickit.report import Doubt, Report

#: More classes than this become one-hot only where the user asks for the column by name.
MOST_LEVELS = 50
OUTLIER_RATIO = 10
_KEEP = "Name it in features= to keep it."
_ID_NAME = re.compile(r"(?i:(^|[\W_])id|^index|^unnamed: 0)$|[a-z]I[Dd]$")
#: What R, pandas, Arrow and SQL call the row numbers that they write out.
_COUNTER_NAME = re.compile(
    r"(?i)row[\W_]?(names?|numbers?|num|no|nr|id)|\.\.\.1|level_0|unnamed: 0\.\d|__index_level_0__"
)


def read_features(frame: pd.DataFrame, *, ordinal: bool = False) -> list[Column]:
    """As ``read_columns``, but digits in a column named like an ID are codes, not numbers."""
    codes = {
        name: "category"
        for name in frame.columns
        if _ID_NAME.search(str(name)) and pd.api.types.infer_dtype(frame[name]) == "string"
    }
    columns = read_columns(frame.astype(codes) if codes else frame, ordinal=ordinal)
    return [
        Column(each.name, "text", each.values, each.levels) if each.name in codes else each
        for each in columns
    ]


def usable_columns(
    columns: list[Column], report: Report, most_levels: int | None = MOST_LEVELS
) -> list[Column]:
    """Without those that name rows rather than describe them.

    A method that counts classes needs no one-hot columns, and passes ``most_levels=None``.
    """
    reasons = {each: reason for each in columns if (reason := _unusable(each, most_levels))}
    if len(reasons) == len(columns):
        raise ValueError(
            f"data has no usable column. As for {columns[0].name!r}, {reasons[columns[0]]} Turn "
            "texts into numbers first (TF-IDF or embeddings), and show them in the widget with "
            "items=."
        )
    for column, reason in reasons.items():
        report.warn("left out", f"Left out column {column.name!r}: {reason}", columns=[column.name])
    return [column for column in columns if column not in reasons]


def is_row_number(column: Column) -> bool:
    """Whether it holds distinct whole numbers, under the name of an ID or of row numbers."""
    return column.kind == "number" and is_row_id(column)


def is_row_id(column: Column) -> bool:
    """As ``is_row_number``, but distinct codes in text count too."""
    name = str(column.name)
    if not (_names_an_id(name) or _COUNTER_NAME.fullmatch(name)):
        return False
    present = column.values[~column.missing]
    whole = column.has_levels or (column.kind == "number" and bool((present % 1 == 0).all()))
    return whole and len(np.unique(present)) == len(present)


def has_own_labels(column: Column) -> bool:
    """Whether most rows have a class to themselves, as with names or free text."""
    most = max(np.count_nonzero(~column.missing) / 2, 2)
    return column.has_levels and len(column.levels) > most


def without_counters(columns: list[Column], report: Report, *, leave_out: bool) -> list[Column]:
    """Row numbers under a name such as "rownames" are left out, or else only pointed out."""
    counters = [column for column in columns if is_row_number(column)]
    if len(counters) == len(columns):
        return columns
    for name in (column.name for column in counters):
        if leave_out:
            report.note(f"Left out column {name!r}: it numbers the rows. {_KEEP}")
        else:
            text = f"Column {name!r} only numbers the rows, yet counts as a feature: drop it."
            report.warn("counter", text, columns=[name])
    return [column for column in columns if column not in counters] if leave_out else columns


def check_one_hot(name: Hashable, classes: int, most: int) -> None:
    if classes > most:
        raise ValueError(
            f"Column {name!r} has {classes:,} classes, and at most {most:,} can be taken as "
            "numbers. Group the rare ones, or leave it out."
        )


def one_hot(column: Column, most: int = MOST_LEVELS) -> list[Column]:
    """A column of 0 and 1 for each class that occurs."""
    codes = np.unique(column.values[~column.missing])
    check_one_hot(column.name, len(codes), most)
    return [
        Column(f"{column.name} = {column.text(code)}", "number", (column.values == code) * 1.0)
        for code in codes
    ]


@dataclass(frozen=True)
class Bulk:
    """Where values lie without their outer 1% on either side: of one column, or of each."""

    low: Any
    high: Any
    deviation: Any

    @classmethod
    def of(cls, values: Floats) -> "Bulk":
        tail = min(math.ceil(len(values) / 100), (len(values) - 1) // 2)
        low, high = np.sort(values, axis=0)[[tail, -1 - tail]]
        span = np.where(high > low, high - low, 1)  # dividing by it keeps the squares in range
        return cls(low, high, span * ((values.clip(low, high) - low) / span).std(axis=0))

    def outliers(self, values: Floats) -> Ints:
        """The rows far outside one column's bulk, the farthest first."""
        beyond = np.maximum(self.low - values, values - self.high)
        rows = np.flatnonzero(beyond > OUTLIER_RATIO * self.deviation)
        return rows[np.argsort(-beyond[rows], kind="stable")]


def outlier_doubt(column: Column, remedy: str) -> Doubt | None:
    """For a column without gaps. The doubt's positions count the rows of the column."""
    bulk = Bulk.of(column.values)
    if not bulk.deviation or not (rows := bulk.outliers(column.values)).size:
        return None
    size = np.abs(column.values).max()
    if size * (column.values / size).std() <= OUTLIER_RATIO * bulk.deviation:
        return None
    return Doubt(
        "outlier",
        f"Column {column.name!r} has {counted(len(rows), 'outlier')} (as far as "
        f"{column.text(column.values[rows[0]])}), which squashes the scale of the other rows: "
        f"{remedy}.",
        np.sort(rows),
        (column.name,),
    )


def _unusable(column: Column, most_levels: int | None) -> str | None:
    if column.has_levels:
        classes = len(column.levels)
        # Within the limit, a column of the category type holds classes because the user says so.
        declared = column.kind == "category" and most_levels is not None
        own_labels = has_own_labels(column) and not declared
        if not own_labels and classes <= (most_levels or classes):
            return None
        if hidden := disguise(column.levels):
            return f"it holds {hidden}."
        return f"it has {counted(classes, 'different value')}, like an ID or free text. {_KEEP}"
    if _names_an_id(str(column.name)) and is_row_number(column):
        return f"it looks like an ID. {_KEEP}"
    return None


def _names_an_id(name: str) -> bool:
    return not name or bool(_ID_NAME.search(name))
