"""The user's data once it is read: typed columns, with nothing dropped and nothing refused."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from critickit.core.arrays import Ints
from critickit.core.blocks import dense
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.data.schema import Field, inferred, inferred_labels
from critickit.data.series import factorised, number_column, read_column, read_columns
from critickit.report import Report

#: The types whose rows have an index of their own.
INDEXED = (pd.Series, pd.DataFrame, xr.DataArray, xr.Dataset)


@dataclass(frozen=True, eq=False)
class Table:
    """The user's data, read lazily: a column's type is inferred when it is first asked for."""

    index: SampleIndex
    #: Every column of the data, or all that ``walled`` lets pass, and those that may be features.
    all_names: Sequence[Hashable] = ()
    names: Sequence[Hashable] = ()
    #: The data as it came: a frame, or else an array of numbers, which may be sparse or Dask's.
    frame: pd.DataFrame | None = None
    array: Any = None
    #: The user's own object, of which a cleaning gives back a corrected copy.
    native: Any = None
    #: Whether the data came as columns of their own types, and whether its columns had names.
    tabular: bool = True
    has_names: bool = True
    #: Whether ``features=`` chose the features, so that none is left out for what it looks like.
    hand_picked: bool = False
    #: Each role's columns, and the names of those that are the data's own.
    roles: Mapping[str, list[Column]] = field(default_factory=dict)
    role_names: Mapping[str, list[Hashable]] = field(default_factory=dict)
    #: What reading found. Nothing has been raised yet: ``usable`` does that.
    report: Report = field(default_factory=Report)
    #: A sentence with a remedy, if the file behind the table seems to have been read wrongly.
    misread: str | None = None
    #: For a subset of rows, the full table, which decides how each column is read.
    whole: "Table | None" = None
    #: Columns that were read elsewhere: by a saved schema, or from two tables that were joined.
    given: Mapping[Hashable, Column] = field(default_factory=dict)
    _known: dict[Hashable, Column] = field(default_factory=dict, repr=False)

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

    @property
    def indexed(self) -> bool:
        """Whether the index is the data's own, and not just a count of its rows."""
        return isinstance(self.native, INDEXED)

    @property
    def coordinates(self) -> Mapping[Hashable, Any]:
        """xarray's coordinates, which a role may name."""
        return self.native.coords if isinstance(self.native, xr.DataArray | xr.Dataset) else {}

    @property
    def has_records(self) -> bool:
        """Whether ``record`` and ``cells`` can give values as they came. Not so for an array."""
        return self.frame is not None

    def record(self, row: int) -> dict[Hashable, Any]:
        """A row's values as they came, by column."""
        assert self.frame is not None
        # Slicing a frame keeps each column's type; taking a row would make integers floats.
        values = self.frame.iloc[row : row + 1].to_numpy(object)[0].tolist()
        cells = (values[place] for place in self.places(self.all_names))
        pairs = zip(self.all_names, cells, strict=True)
        return {name: None if value is pd.NA else value for name, value in pairs}

    def cells(self, name: Hashable) -> list[Any]:
        """A column's values as they came."""
        return self._series(name).tolist()

    def is_name(self, given: object) -> bool:
        """Whether this is a column's name. A tuple is one only if the columns are a MultiIndex."""
        if isinstance(given, tuple):
            return self.frame is not None and len(given) == self.frame.columns.nlevels > 1
        return given is not None and pd.api.types.is_scalar(given)

    def is_coordinate(self, given: object) -> bool:
        return isinstance(given, str) and given in self.coordinates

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
        return factorised(self._series(name), name)

    def labels(self, name: Hashable) -> Column:
        """A column as classes, with spellings merged and missing-value codes as gaps."""
        return inferred_labels(self.classes(name), self.typed([name])[0])

    def read(self, names: Sequence[Hashable]) -> list[Column]:
        """These columns, converted to their inferred types."""
        fresh = [name for name in names if name not in self.given and name not in self._known]
        columns = {each.name: self._inferred(each) for each in self.typed(fresh)}
        if self.frame is not None:  # an array may be too large to hold a second time
            self._known.update(columns)
        return [self.given.get(name) or columns.get(name) or self._known[name] for name in names]

    def typed(self, names: list[Hashable]) -> list[Column]:
        """Columns as they were typed, before any conversion."""
        if not names:
            return []
        if self.frame is None:
            block = zip(names, np.ascontiguousarray(self._block(names), np.float64), strict=True)
            if self.array.dtype == bool:
                return [Column(name, "boolean", values) for name, values in block]
            return [number_column(name, values) for name, values in block]
        if len(names) == 1:
            return [read_column(self._series(names[0]), names[0])]
        whole = names == list(self._places)
        return read_columns(self.frame if whole else self.frame.iloc[:, self.places(names)])

    def walled(self) -> Self:
        """A copy with only the columns that may be shown, and without an array's numbers.

        Those are the roles and the candidate features. Contacts must be named in ``features=``.
        """
        if self.frame is None:
            return replace(self, array=None)
        named = {name for names in self.role_names.values() for name in names}
        shown = {
            column.name
            for column in self.read([*named.difference(self.names), *self.names])
            if column.content != "contact" or (self.hand_picked and column.name not in named)
        }
        every, names = ([n for n in own if n in shown] for own in (self.all_names, self.names))
        return replace(self, all_names=every, names=names)

    def unwalled(self) -> Self:
        """Undo ``walled`` for a frame, to find related rows or a column that the user names."""
        return self if self.frame is None else replace(self, all_names=list(self._places))

    def take(self, rows: Ints) -> Self:
        """These rows alone, in ascending order. Nothing is copied but them."""
        return replace(
            self,
            index=SampleIndex(self.index.given, self.index.positions[rows]),
            frame=None if self.frame is None else self.frame.iloc[rows],
            array=None if self.array is None else self.array[rows],
            roles={name: [c.take(rows) for c in columns] for name, columns in self.roles.items()},
            given={name: column.take(rows) for name, column in self.given.items()},
            whole=None if self.frame is None else self.whole or self,
            _known={},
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

    def _series(self, name: Hashable) -> "pd.Series[Any]":
        if self.frame is None:
            return pd.Series(self._block([name])[0])
        return self.frame.iloc[:, self._places[name]]

    def _block(self, names: Sequence[Hashable]) -> Any:
        """Some columns of the array, one a row."""
        if self.array is None:
            raise ValueError(f"A Selection keeps no array's column {names[0]!r}. Pass its values.")
        return np.asarray(dense(self._by_column[:, self.places(names)])).T

    def _inferred(self, typed: Column) -> Column:
        if self.whole is None:
            return inferred(typed)
        # The whole column is not kept, so that a sample of a large table stays small.
        name, whole = typed.name, self.whole
        return Field.of(whole._known.get(name) or inferred(*whole.typed([name]))).read(typed)
