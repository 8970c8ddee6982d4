"""Two sets that have been read together: their columns first, and then the kernel's matrix."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from critickit.arguments import counted, listed
from critickit.comparison import joining
from critickit.comparison.joining import SIDES
from critickit.core.arrays import Bools, Ints
from critickit.core.blocks import take
from critickit.data import matrices, missing, policy, untidy
from critickit.data.columns import Column
from critickit.data.features import Choices, Features, prepare, prepare_table
from critickit.data.frames import is_table, own_column_names, own_index
from critickit.data.index import SampleIndex
from critickit.data.layouts import MOST_NAMED_LEVELS
from critickit.data.reading import Table
from critickit.report import Report

#: From the places of some columns to those columns.
Reader = Callable[[Sequence[int]], list[Column]]


class Pair(ABC):
    #: For each row, whether it belongs to the second set.
    after: Bools
    names: Sequence[Hashable]
    #: How many numbers a row holds.
    width: int
    #: The columns that are held with all their rows. An array's are read only from a sample.
    whole: Mapping[Hashable, Column]

    @abstractmethod
    def reader(self, rows: Ints) -> Reader: ...

    @abstractmethod
    def features(self, without: Collection[Hashable]) -> Features:
        """What the kernel sees. It has the columns in ``without`` only if no other is left."""


def read_pair(before: Any, after: Any, features: Any, scale: str | None) -> Pair:
    sets = before, joining.in_order_of(before, after)
    arrays = [matrices.numeric_array(*each) for each in zip(sets, SIDES, strict=True)]
    if scale == "auto":
        scale = "std" if any(map(is_table, sets)) else None
    choices = Choices(features, missing="keep")
    if any(array is None for array in arrays) or any(map(own_column_names, sets)):
        return _Tables(sets, choices, scale)
    return _Arrays(sets, arrays, choices, scale)


class _Tables(Pair):
    def __init__(self, sets: tuple[Any, Any], choices: Choices, scale: str | None) -> None:
        self._choices, self._scale, self._report = choices, scale, Report()
        self._frames = first, second = joining.frames_of(*sets, self._report)
        self.after = _sources(len(first), len(second))
        columns = joining.joined_columns(self._frames, choices.features, self._report)
        columns = missing.without_empty(columns, "before", self._report)
        if choices.features is None:
            columns = policy.usable_columns(self._without_ids(columns), self._report, None)
        untidy.warn_of_untidy(columns, self._report)
        self.whole = {column.name: column for column in columns}
        self.names = list(self.whole)
        self.width = sum(column.values[0].size for column in columns)

    def reader(self, rows: Ints) -> Reader:
        return lambda places: [self.whole[self.names[place]].take(rows) for place in places]

    def features(self, without: Collection[Hashable]) -> Features:
        most = policy.MOST_LEVELS if self._choices.features is None else MOST_NAMED_LEVELS
        every = list(self.whole.values())
        wanted = [column for column in every if column.name not in without] or every
        columns = [column for column in wanted if len(column.levels) <= most]
        if wide := listed(column.name for column in wanted if column not in columns):
            fate = "leaves such columns out" if columns else "counts the rare classes as one"
            self._report.note(f"Tested the many classes of {wide} in full. The witness {fate}.")
        columns = columns or [_commonest(column, policy.MOST_LEVELS) for column in wanted]
        first, second = self._frames
        frame = pd.concat([first.reset_index(drop=True), second.reset_index(drop=True)])
        frame.index = joining.joined_index(first.index, second.index)
        table = Table(frame, columns, None, None)
        return prepare_table(table, self._choices, self._scale, self._report)

    def _without_ids(self, columns: list[Column]) -> list[Column]:
        """Each set may number its own rows, and then no ID is unique in the two together."""
        ids = [
            column.name
            for column in columns
            if all(policy.is_row_id(column.take(rows)) for rows in (~self.after, self.after))
        ]
        if not 0 < len(ids) < len(columns):
            return columns
        for name in ids:
            text = f"Left out column {name!r}: it names the rows. Name it in features= to keep it."
            self._report.warn("left out", text, columns=[name])
        return [column for column in columns if column.name not in ids]


class _Arrays(Pair):
    def __init__(
        self, sets: tuple[Any, Any], arrays: list[Any], choices: Choices, scale: str | None
    ) -> None:
        sizes = [array.shape[0] for array in arrays]
        self.after, self.whole = _sources(*sizes), {}
        self._array, self._choices, self._scale = joining.joined_arrays(*arrays), choices, scale
        given: pd.Index[Any] = pd.RangeIndex(sum(sizes))
        if all(isinstance(data, xr.DataArray) for data in sets):
            given = joining.joined_index(*map(own_index, sets, sizes))
        self._index = SampleIndex(given, np.arange(len(given)))
        self._features = self._prepared(choices)
        self.names = self._features.layout.names
        self.width = len(self.names)

    def reader(self, rows: Ints) -> Reader:
        sample = replace(self._features, values=take(self._features.values, rows))
        return partial(sample.columns, None)

    def features(self, without: Collection[Hashable]) -> Features:
        rest = [name for name in self.names if name not in without]
        # A pixel cannot be taken out of an image.
        if not 0 < len(rest) < self.width or self._array.ndim > 2:
            return self._features
        return self._prepared(replace(self._choices, features=rest))

    def _prepared(self, choices: Choices) -> Features:
        return replace(prepare(self._array, choices, self._scale), index=self._index)


def _commonest(column: Column, classes: int) -> Column:
    """The column with so many classes, of which the last takes in the rare ones."""
    kept = np.argsort(-np.bincount(column.codes[~column.missing]), kind="stable")[: classes - 1]
    codes = np.append(np.full(len(column.levels), len(kept)), np.nan)
    codes[kept] = np.arange(len(kept))
    levels = (*(column.levels[code] for code in kept), "(a rare class)")
    return replace(column, values=codes[column.codes], levels=levels)


def _sources(n: int, m: int) -> Bools:
    for side, size in zip(SIDES, (n, m), strict=True):
        if size < 2:
            raise ValueError(f"{side} has {counted(size, 'row')}, and a comparison needs two.")
    return np.arange(n + m) >= n
