"""The three names of a sample: the user's index value, its position, and its row.

A *position* counts the input as given. A *row* counts only what was kept, and is never shown.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike, NDArray
from xarray.indexes import PandasIndex

from critickit.arguments import advice, listed, whole_number
from critickit.core.arrays import Bools, Ints
from critickit.data.formatting import value_text

MOST_SEARCHED = 10_000
#: The variables of a result: each one's dimensions and values.
Arrays = dict[str, tuple[tuple[str, ...], NDArray[np.generic]]]
_CONSTRUCT: Callable[..., xr.Dataset] | None = getattr(xr.Dataset, "_construct_direct", None)


@dataclass(frozen=True, eq=False)
class SampleIndex:
    given: "pd.Index[Any]"  # the whole input's index, dropped rows included
    positions: Ints  # of each row, ascending

    @classmethod
    def whole(cls, given: "pd.Index[Any]") -> "SampleIndex":
        return cls(given, np.arange(len(given)))

    @classmethod
    def keeping(cls, given: "pd.Index[Any]", kept: Bools) -> "SampleIndex":
        return cls(given, np.flatnonzero(kept))

    def __len__(self) -> int:
        return len(self.positions)

    def name(self, row: int) -> str:
        """The row's index value, as text."""
        value = self.given[int(self.positions[row])]
        parts = value if isinstance(value, tuple) else (value,)
        return ", ".join(map(value_text, parts))

    def rows_at(self, positions: ArrayLike) -> Ints:
        """The rows at these positions, passing over those that were dropped."""
        wanted = np.asarray(positions, np.intp)
        rows: Ints = np.searchsorted(self.positions, wanted)
        inside = rows < len(self)
        return np.compress(self.positions[rows[inside]] == wanted[inside], rows[inside])

    def locate(self, sample: object, position: object) -> int:
        """The row of an index value, as with ``.loc``, or of a position, as with ``.iloc``."""
        if (sample is None) == (position is None):
            raise TypeError("Give either a sample's index value or position=, and not both.")
        if position is None:
            position = self._position_of(_scalar(sample))
        total = len(self.given)
        place = whole_number("position", _scalar(position), -total, total - 1) % total
        if not (rows := self.rows_at([place])).size:
            raise ValueError(f"The row at position {place} was dropped from the data.")
        return int(rows[0])

    def locate_all(self, samples: Any, positions: Any) -> Ints:
        """As ``locate``, for one row, several or a mask. A tuple is one value of a MultiIndex."""
        if (samples is None) == (positions is None):
            raise TypeError("Give either index values or position=, and not both.")
        given = positions if samples is None else samples
        levelled = isinstance(samples, tuple) and self.given.nlevels > 1
        wanted = [samples] if levelled else _several(given)
        if len(wanted) == len(self.given) and set(map(type, wanted)) == {bool}:
            if isinstance(given, pd.Series) and not given.index.equals(self.given):
                raise ValueError("The mask has another index than the data. Pass mask.index[mask].")
            return self.rows_at(np.flatnonzero(wanted))
        if positions is None:
            plain = set(map(type, wanted)) in ({int}, {str}) and self.given.dtype.kind in "iuO"
            quick = plain and self.given.is_unique and self.given.nlevels == 1
            if not quick or (places := self.given.get_indexer(pd.Index(wanted))).min() < 0:
                return np.array([self.locate(each, None) for each in wanted], np.intp)
            wanted = places.tolist()
        if set(map(type, wanted)) == {int} and 0 <= min(wanted) <= max(wanted) < len(self.given):
            rows = self.rows_at(wanted)  # a whole column's worth must not take seconds
            if len(rows) == len(wanted):
                return rows
        return np.array([self.locate(None, each) for each in wanted], np.intp)

    def dataset(
        self,
        variables: Mapping[str, Any],
        rows: Ints | None = None,
        attrs: Mapping[str, Any] | None = None,
    ) -> xr.Dataset:
        """Build a Dataset on the user's index. Bare arrays lie along ``sample``."""
        positions = self.positions.copy() if rows is None else self.positions[rows]
        index = (
            self.given if rows is None and len(self) == len(self.given) else self.given[positions]
        )
        along = {
            name: ("sample", values) if isinstance(values, np.ndarray) else values
            for name, values in variables.items()
        }
        place = {"position": ("sample", positions)}
        if not isinstance(index, pd.MultiIndex):
            coordinates = {"sample": ("sample", storable(index).to_numpy()), **place}
            return _writable(xr.Dataset(along, coordinates, attrs))
        labelled = xr.Dataset(along, attrs=attrs)
        taken = {"sample", "position", *labelled.variables, *labelled.dims}
        return _writable(labelled.assign_coords(_levels(index, taken)).assign_coords(place))

    def plain_dataset(self, arrays: Arrays, attrs: Mapping[str, Any]) -> xr.Dataset:
        """A fast path of `dataset` for floats, flags and counts, which need no conversion.

        xarray's checks take as long as an estimate on a thousand rows, so where the index only
        counts the rows they are skipped, for as long as xarray keeps its shortcut.
        """
        given = self.given
        if not (
            _CONSTRUCT and isinstance(given, pd.RangeIndex) and (given.start, given.step) == (0, 1)
        ):
            return self.dataset(arrays, attrs=attrs)
        index = PandasIndex(
            pd.Index(self.positions.copy(), name="sample"), "sample", self.positions.dtype
        )
        variables = {name: xr.Variable(*array, fastpath=True) for name, array in arrays.items()}
        position = xr.Variable(("sample",), self.positions.copy(), fastpath=True)
        every = {**variables, **index.create_variables(), "position": position}
        return _CONSTRUCT(every, {"sample", "position"}, None, dict(attrs), {"sample": index})

    def _position_of(self, sample: Any) -> int:
        zoned = getattr(self.given, "tz", None) is not None
        found = _matches(self.given, sample)
        if zoned and found.size and isinstance(sample, str) and pd.Timestamp(sample).tz is None:
            raise ValueError(
                f"sample {sample!r} has no time zone: the index has one, and results are in UTC. "
                "Add the zone, or use position=."
            )
        if not found.size and isinstance(sample, datetime | np.datetime64):  # taken from a result
            found = _matches(storable(self.given), sample)
        if len(found) == 1:
            return int(found[0])
        if len(found):
            raise ValueError(
                f"sample {sample!r} is ambiguous: the index has it at positions "
                f"{listed(found.tolist())}. Use position= instead."
            )
        hint = f" {advice(sample, self.given[:MOST_SEARCHED])}" if isinstance(sample, str) else ""
        raise ValueError(
            f"sample {sample!r} is not in the data's index.{hint} For a row number use position=."
        )


def storable(index: "pd.Index[Any]") -> "pd.Index[Any]":
    """Dates as netCDF holds them: plain instants, in UTC if they had a time zone."""
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    if isinstance(index, pd.DatetimeIndex) and index.tz is None:
        return index
    if index.inferred_type in ("date", "datetime", "datetime64"):
        return pd.DatetimeIndex(pd.to_datetime(index, utc=True)).tz_convert(None)
    return index


def plain_values(values: Sequence[Any]) -> NDArray[Any]:
    """Names or labels as an array that netCDF holds: numbers, dates, or else text."""
    array = storable(pd.Index(values, tupleize_cols=False)).to_numpy()
    return np.array([str(each) for each in values], object) if array.dtype == object else array


def _writable(table: xr.Dataset) -> xr.Dataset:
    """Set encodings for large integers and times, since scipy's netCDF 3 has no int64."""
    for variable in table.variables.values():
        if variable.dtype.kind in "mM":
            variable.encoding.update(_time_encoding(variable.values))
        elif variable.dtype.kind in "iu" and (values := variable.values).size:
            largest = max(int(values.max()), -int(values.min()))
            if largest >= 2**31 and not any(map(find_spec, ("netCDF4", "h5netcdf"))):
                variable.encoding["dtype"] = "float64" if largest <= 2**53 else "S20"
    return table


def _time_encoding(times: NDArray[Any]) -> dict[str, str]:
    """Store times as floats if that is exact. Otherwise scipy refuses, and rounds nothing."""
    spans = times[~np.isnat(times)]
    if times.dtype.kind == "M":  # xarray counts from the first date, and decodes in nanoseconds
        spans = spans - spans[:1]
    ticks = spans.astype("timedelta64[ns]").astype(np.int64)
    return {"dtype": "float64"} if (ticks.astype(float).astype(np.int64) == ticks).all() else {}


def _matches(index: "pd.Index[Any]", sample: Any) -> Ints:
    try:
        return np.atleast_1d(np.arange(len(index))[index.get_loc(sample)])
    except (KeyError, TypeError, pd.errors.InvalidIndexError):
        return np.empty(0, np.intp)


def _scalar(value: Any) -> Any:
    """Unwrap a 0-d DataArray, so that ``result.position[0]`` can stand for its number."""
    return value.values[()] if isinstance(value, xr.DataArray) and value.ndim == 0 else value


def _several(given: Any) -> list[Any]:
    values = given.values if isinstance(given, xr.DataArray) else given
    if isinstance(values, np.ndarray):
        values = np.atleast_1d(values)
        return list(values if values.dtype.kind in "mM" else values.tolist())
    return list(values) if pd.api.types.is_list_like(values) else [values]


def _levels(index: pd.MultiIndex, taken: set[Any]) -> xr.Coordinates:
    """A MultiIndex as coordinates. A level whose name is taken gets the prefix "sample_"."""
    names = [f"sample_{name}" if name in taken else name for name in index.names]
    return xr.Coordinates.from_pandas_multiindex(index.set_names(names), "sample")
