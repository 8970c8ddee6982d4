"""How the user's columns map to the columns of a float matrix, for these rows and new ones."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from critickit.arguments import listed
from critickit.core.arrays import Bools, Floats, Ints
from critickit.data.columns import Column, read_column
from critickit.data.policy import check_one_hot
from critickit.report import Report

MOST_NAMED_LEVELS = 1000


@dataclass(frozen=True, eq=False)
class Layout:
    """A feature takes one column of the matrix, or one for each class or coordinate.

    After them all comes a marker, 0 or 1, for each feature whose gaps were kept.
    """

    names: Sequence[Hashable]
    #: For a table, its columns, emptied of values.
    columns: tuple[Column, ...] | None = None
    #: For an array: one sample's shape, whether its values have names, and which are features.
    shape: tuple[int, ...] = ()
    dims: tuple[Hashable, ...] = ()
    named: bool = False
    places: Sequence[int] | None = None
    #: The features that have a marker.
    marked: tuple[int, ...] = ()

    @cached_property
    def starts(self) -> Ints:
        """Where each feature begins in the matrix, and then where the markers do."""
        widths = map(_width, self.columns) if self.columns else [1] * len(self.names)
        return np.cumsum([0, *widths])

    @cached_property
    def owners(self) -> Ints:
        """For each column of the matrix, the number of its feature."""
        own = np.repeat(np.arange(len(self.names)), np.diff(self.starts))
        return np.concatenate([own, np.array(self.marked, np.intp)])

    @cached_property
    def numeric(self) -> Bools:
        """Which columns of the matrix are a quantity each: no class, coordinate or marker."""
        quantities = np.ones(len(self.names), bool)
        if self.columns:
            quantities[:] = [not c.has_levels and c.kind != "embedding" for c in self.columns]
        numeric: Bools = quantities[self.owners]
        numeric[self.starts[-1] :] = False
        return numeric

    @cached_property
    def embeddings(self) -> list[int]:
        """The features that are embeddings."""
        return [i for i, column in enumerate(self.columns or ()) if column.kind == "embedding"]

    def span(self, feature: int) -> slice:
        """A feature's columns of the matrix, without its marker."""
        return slice(int(self.starts[feature]), int(self.starts[feature + 1]))

    def decode(self, feature: int, block: Floats) -> Column:
        """A feature, from its own columns of the matrix as ``encode`` gave them."""
        if self.columns is None:
            return Column(self.names[feature], "number", block[:, 0])
        column = self.columns[feature]
        if column.has_levels:
            values = np.where(np.isnan(block[:, 0]), np.nan, block.argmax(axis=1))
        else:
            values = block if column.kind == "embedding" else block[:, 0]
        return replace(column, values=values)


def encode(columns: Sequence[Column], kept: Bools) -> Floats:
    """The kept rows as a matrix, with categories one-hot. A gap is NaN across its feature."""
    for column in columns:
        if column.has_levels:
            check_one_hot(column.name, len(column.levels), MOST_NAMED_LEVELS)
    matrix, start = np.empty((int(kept.sum()), sum(map(_width, columns)))), 0
    for column in columns:
        values, width = column.values[kept].reshape(len(matrix), -1), _width(column)
        block = matrix[:, start : start + width]
        if column.has_levels:
            block[:] = values == np.arange(width)
            block[np.isnan(values[:, 0])] = np.nan
        else:
            block[:] = values
        start += width
    return matrix


def match_columns(frame: pd.DataFrame, known: Sequence[Column], report: Report) -> list[Column]:
    """New rows' columns, coded as the known ones are. An unseen category matches no level."""
    return [
        _match_levels(series, old, report) if old.levels else _match_numbers(series, old)
        for (_, series), old in zip(frame.items(), known, strict=True)
    ]


def _match_levels(series: "pd.Series[Any]", old: Column, report: Report) -> Column:
    codes = pd.Index(old.levels, dtype=object).get_indexer(pd.Index(series, dtype=object))
    gaps = series.isna().to_numpy()
    if (unseen := (codes < 0) & ~gaps).any():
        levels = listed(series[unseen].unique().tolist())
        text = f"Column {old.name!r} has categories that the data had not: {levels}."
        if old.kind == "ordinal":
            raise ValueError(f"{text} They have no rank. Choose from {listed(old.levels)}.")
        report.warn("new classes", text, np.flatnonzero(unseen), [old.name])
    return replace(old, values=np.where(gaps, np.nan, codes))


def _match_numbers(series: "pd.Series[Any]", old: Column) -> Column:
    new = read_column(series, old.name)
    if new.missing.all():
        return replace(old, values=np.full((len(series), *old.values.shape[1:]), np.nan))
    if new.kind != old.kind and {new.kind, old.kind} != {"number", "boolean"}:
        raise ValueError(f"Column {old.name!r} holds {new.kind} values, not {old.kind} ones.")
    if _width(new) != _width(old):
        raise ValueError(
            f"Column {old.name!r} holds lists of {_width(new):,} numbers, and the data's had "
            f"{_width(old):,}."
        )
    return new


def _width(column: Column) -> int:
    if column.kind == "embedding":
        return int(column.values.shape[1])
    return len(column.levels) if column.has_levels else 1
