"""How the user's columns map to the columns of a float matrix, for these rows and new ones."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Floats
from critickit.report import Report
from critickit.samples.columns import (
    Column,
    coded,
    number_text,
    read_column,
)

MOST_LEVELS = 50
MOST_NAMED_LEVELS = 1000
_KEEP = "Name it in features= to keep it."
_ISO_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
_ID_NAME = re.compile(r"(?i:(^|[\W_])id|^index|^unnamed: 0)$|[a-z]I[Dd]$")


@dataclass(frozen=True, eq=False)
class Layout:
    """Each feature is one column of the matrix or, if it is a category, one for each level."""

    names: Sequence[Hashable]
    #: For a table, its columns, emptied of values.
    columns: tuple[Column, ...] | None = None
    #: For an array: one sample's shape, whether its values have names, and which are features.
    shape: tuple[int, ...] = ()
    dims: tuple[Hashable, ...] = ()
    named: bool = False
    places: Sequence[int] | None = None

    @property
    def owners(self) -> Any:
        """For each column of the matrix, the number of its feature."""
        widths = [_width(column) for column in self.columns] if self.columns else 1
        return np.repeat(np.arange(len(self.names)), widths)

    @property
    def numeric(self) -> Bools:
        """Which columns of the matrix hold quantities, and not the marks of a category."""
        if self.columns is None:
            return np.ones(len(self.names), bool)
        return np.asarray(np.array([not each.has_levels for each in self.columns])[self.owners])

    def describe(self, feature: int, values: Floats) -> tuple[float, str]:
        """A feature's number (NaN if it has none) and text, from its columns of one row."""
        if self.columns is None:
            return float(values[0]), number_text(values[0])
        column = self.columns[feature]
        value = float(values.argmax() if column.has_levels else values[0])
        if column.kind == "boolean":
            value = round(value)
        return (value if column.kind in ("number", "boolean") else np.nan), column.text(value)


def read_features(frame: pd.DataFrame) -> list[Column]:
    """As ``read_columns``, but digits in a column named like an ID are codes, not numbers."""
    return [
        coded(series, name, "text")
        if _ID_NAME.search(str(name)) and pd.api.types.infer_dtype(series) == "string"
        else read_column(series, name)
        for name, series in frame.items()
    ]


def usable_columns(columns: list[Column], report: Report) -> list[Column]:
    """Without those that name rows rather than describe them."""
    usable = []
    for column in columns:
        if reason := _unusable(column):
            report.warn(
                "left out", f"Left out column {column.name!r}: {reason}", columns=[column.name]
            )
        else:
            usable.append(column)
    if not usable:
        raise ValueError(
            "data has no usable column. Turn texts into numbers first (TF-IDF or embeddings), "
            "and show them in the widget with items=."
        )
    return usable


def encode(columns: Sequence[Column], kept: Bools) -> Floats:
    """The kept rows as a matrix, with categories one-hot."""
    for column in columns:
        if len(column.levels) > MOST_NAMED_LEVELS:
            raise ValueError(
                f"Column {column.name!r} has {len(column.levels):,} different values, and the "
                f"limit is {MOST_NAMED_LEVELS:,}. Group the rare ones, or leave it out."
            )
    matrix, start = np.empty((int(kept.sum()), sum(map(_width, columns)))), 0
    for column in columns:
        values, width = column.values[kept, None], _width(column)
        matrix[:, start : start + width] = (
            values == np.arange(width) if column.has_levels else values
        )
        start += width
    return matrix


def match_columns(frame: pd.DataFrame, known: Sequence[Column], report: Report) -> list[Column]:
    """New rows' columns, coded as the known ones are. An unseen category matches no level."""
    matched = []
    for (name, series), old in zip(frame.items(), known, strict=True):
        if old.has_levels:
            codes = pd.Index(old.levels, dtype=object).get_indexer(pd.Index(series, dtype=object))
            gaps = series.isna().to_numpy()
            if (unseen := (codes < 0) & ~gaps).any():
                levels = listed(series[unseen].unique().tolist())
                text = f"Column {name!r} has categories that the data had not: {levels}."
                report.warn("new classes", text, np.flatnonzero(unseen), [name])
            matched.append(Column(name, old.kind, np.where(gaps, np.nan, codes), old.levels))
            continue
        matched.append(new := read_column(series, name))
        alike = new.kind == old.kind or {new.kind, old.kind} == {"number", "boolean"}
        if not alike and not new.missing.all():
            raise ValueError(f"Column {name!r} holds {new.kind} values, not {old.kind} ones.")
    return matched


def _width(column: Column) -> int:
    return len(column.levels) if column.has_levels else 1


def _unusable(column: Column) -> str | None:
    present, levels = column.values[~column.missing], len(column.levels)
    if levels > MOST_LEVELS or (column.kind == "text" and levels > max(len(present) / 2, 2)):
        if _ISO_DATE.match(str(column.levels[0])):
            return "it holds dates as text, which pandas.to_datetime would make usable."
        return f"it has {counted(levels, 'different value')}, like an ID or free text. {_KEEP}"
    named_id = column.kind == "number" and _ID_NAME.search(str(column.name))
    if named_id and (present % 1 == 0).all() and len(np.unique(present)) == len(present):
        return f"it looks like an ID. {_KEEP}"
    return None
