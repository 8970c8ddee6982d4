"""The user's data once it is read: typed columns, with nothing dropped and nothing refused."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from critickit.core.arrays import Ints
from critickit.core.blocks import dense
from critickit.data.columns import Column, Conversion
from critickit.data.index import SampleIndex
from critickit.data.series import coded, number_column, read_column, read_columns
from critickit.report import Report


@dataclass(frozen=True, eq=False)
class Table:
    """A column is typed when it is first asked for, so a few rows or columns cost little."""

    index: SampleIndex
    #: Every column of the data, and those of them that may be features.
    all_names: Sequence[Hashable] = ()
    names: Sequence[Hashable] = ()
    #: The data as it came: a frame, or else an array of numbers, which may be sparse or Dask's.
    frame: pd.DataFrame | None = None
    array: Any = None
    #: The names of an array's dimensions after the first, if it had any.
    dims: tuple[Hashable, ...] = ()
    #: Whether the data came as columns of their own types, and whether its columns had names.
    tabular: bool = True
    has_names: bool = True
    #: Whether ``features=`` chose the features, so that none is left out for what it looks like.
    hand_picked: bool = False
    #: Each role's columns, and the names of those that are the data's own.
    roles: Mapping[str, list[Column]] = field(default_factory=dict)
    role_names: Mapping[str, list[Hashable]] = field(default_factory=dict)
    #: What reading found. Nothing has been raised yet: ``policy.usable`` does that.
    report: Report = field(default_factory=Report)
    #: How some columns must be read, as a saved file recorded it.
    conversions: Mapping[Hashable, Conversion] = field(default_factory=dict)
    #: Columns that were read elsewhere, such as those of two tables that have been joined.
    given: Mapping[Hashable, Column] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Sequence[Column], index: SampleIndex, **fields: Any) -> Self:
        given = {column.name: column for column in columns}
        return cls(index, list(given), list(given), given=given, **fields)

    def __len__(self) -> int:
        return len(self.index)

    @cached_property
    def columns(self) -> list[Column]:
        """Every candidate feature: text, IDs and empty columns too."""
        return self.read(self.names)

    def role(self, name: str) -> Column | None:
        """A role of one column, if it was given."""
        if len(columns := self.roles.get(name, [])) > 1:
            raise ValueError(f"{name} must be one column, with one number or class in each row.")
        return columns[0] if columns else None

    def column(self, name: Hashable) -> Column:
        """Any one column, a feature or not."""
        return self.read([name])[0]

    def classes(self, name: Hashable) -> Column:
        """A column with each different value as a class, whatever its type."""
        if self.frame is None:
            return coded(pd.Series(self._block([name])[0]), name)
        return coded(self.frame.iloc[:, self._places[name]], name)

    def read(self, names: Sequence[Hashable]) -> list[Column]:
        known = dict(self.given) | {
            name: way.apply(replace(self.classes(name), kind="text"))
            for name, way in self.conversions.items()
            if name in names
        }
        fresh = iter(self._typed([name for name in names if name not in known]))
        return [known.get(name) or next(fresh) for name in names]

    def take(self, rows: Ints) -> Self:
        """These rows alone, in ascending order. Nothing is copied but them."""
        return replace(
            self,
            index=SampleIndex(self.index.given, self.index.positions[rows]),
            frame=None if self.frame is None else self.frame.iloc[rows],
            array=None if self.array is None else self.array[rows],
            roles={name: [c.take(rows) for c in columns] for name, columns in self.roles.items()},
            given={name: column.take(rows) for name, column in self.given.items()},
        )

    def places(self, names: Sequence[Hashable]) -> list[int]:
        return [self._places[name] for name in names]

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        every = self.all_names if self.frame is None else self.frame.columns.tolist()
        return {name: place for place, name in enumerate(every)}

    @cached_property
    def _by_column(self) -> Any:
        flat = self.array.reshape((len(self), -1))
        return sparse.csc_array(flat) if sparse.issparse(flat) else flat

    def _block(self, names: Sequence[Hashable]) -> Any:
        """Some columns of the array, one a row."""
        return np.asarray(dense(self._by_column[:, self.places(names)])).T

    def _typed(self, names: list[Hashable]) -> list[Column]:
        if not names:
            return []
        if self.frame is None:
            block = zip(names, np.ascontiguousarray(self._block(names), np.float64), strict=True)
            if self.array.dtype == bool:
                return [Column(name, "boolean", values) for name, values in block]
            return [number_column(name, values) for name, values in block]
        if len(names) == 1:
            return [read_column(self.frame.iloc[:, self._places[names[0]]], names[0])]
        whole = names == list(self._places)
        return read_columns(self.frame if whole else self.frame.iloc[:, self.places(names)])
