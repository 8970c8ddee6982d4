"""Frames, series, xarray objects, arrays and lists, as one kind of table."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from scipy import sparse

from critickit.arguments import advice, listed
from critickit.data.series import from_narwhals


def is_table(data: object) -> bool:
    """Whether the data comes as named columns, each of its own type."""
    if sparse.issparse(data):  # one sparse format is a dict
        return False
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if isinstance(data, list):
        return bool(data) and isinstance(data[0], Mapping)
    return isinstance(data, Mapping) or as_narwhals(data) is not data


def stated_rows(data: object) -> int:
    """The first entry of the data's shape, or 0. Enough to refuse it without reading it."""
    return next(iter(getattr(data, "shape", ())), 0)


def to_frame(data: Any, argument: str) -> pd.DataFrame:
    """The data as a frame that carries the user's index. Treat it as read-only.

    Columns without a name are called after the argument: ``x``, or ``x[0]``, ``x[1]``...
    """
    frame = _named_frame(data, argument) if is_table(data) else _array_frame(data, argument)
    if len(frame) == 0:
        raise ValueError(f"{argument} has no rows.")
    if frame.shape[1] == 0:
        raise ValueError(f"{argument} has no columns.")
    return frame


def frame_of(data: Any, argument: str) -> pd.DataFrame:
    """As ``to_frame``, but a bare array's columns go by their numbers."""
    frame = to_frame(data, argument)
    if is_table(data) or own_column_names(data):
        return frame.copy(deep=False)
    return frame.set_axis(range(frame.shape[1]), axis=1)


def to_array(data: Any, argument: str) -> NDArray[Any]:
    """Anything array-like as a numpy array, with NaN or None in place of masked values."""
    if isinstance(data, str | os.PathLike):
        raise TypeError(
            f"{argument} must be an array or a table, not {data!r}. critickit reads no files "
            "(use pandas, polars or xarray), and a column's name needs the table that has it."
        )
    if sparse.issparse(data):
        raise TypeError(f"{argument} is a sparse matrix. Pass {argument}.toarray().")
    if hasattr(data, "to_dask_array"):
        raise _lazy_error(argument)
    if isinstance(data, np.ma.MaskedArray):
        gap: Any = np.nan if data.dtype.kind in "iuf" else None
        return np.where(np.ma.getmaskarray(data), gap, data.data)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"The rows of {argument} differ in length.") from error
    if array.ndim == 0:
        raise TypeError(f"{argument} must be an array or a table, not {type(data).__name__}.")
    # numpy turns a list of numbers and text into text; keep each value's own type.
    mixed = array.dtype.kind == "U" and not isinstance(data, np.ndarray)
    return np.asarray(data, dtype=object) if mixed else array


def own_index(data: object, count: int) -> "pd.Index[Any]":
    """A DataArray's first coordinate, or else 0..count-1."""
    if isinstance(data, xr.DataArray):
        return data.get_index(data.dims[0])
    return pd.RangeIndex(count)


def own_column_names(data: object) -> list[Hashable] | None:
    """The second coordinate of a two-dimensional DataArray."""
    if isinstance(data, xr.DataArray) and data.ndim == 2 and data.dims[1] in data.coords:
        return list(data.get_index(data.dims[1]))
    return None


def sample_dims(data: object) -> tuple[Hashable, ...]:
    """The names of a DataArray's dimensions after the first."""
    return data.dims[1:] if isinstance(data, xr.DataArray) else ()


def transposed(data: Any, dims: tuple[Hashable, ...]) -> Any:
    """A DataArray with these dimensions last, if it has them. Anything else stays as it is."""
    has_them = isinstance(data, xr.DataArray) and set(dims) < set(data.dims)
    return data.transpose(..., *dims) if has_them else data


def given_names(data: Any) -> list[Hashable]:
    """The names that a series or a table's columns came with."""
    if isinstance(data, pd.Series | xr.DataArray):
        return [data.name] if data.ndim == 1 else []
    table = data if isinstance(data, pd.DataFrame) else as_narwhals(data)
    if isinstance(table, nw.Series):
        return [table.name or getattr(data, "_name", None)]  # where Arrow keeps a column's name
    return list(table.columns) if isinstance(table, pd.DataFrame | nw.DataFrame) else []


def without_index(role: Any) -> Any:
    """A series as bare values, which are paired by position and name no column of the data."""
    return to_frame(role, "role").iloc[:, 0].array if given_names(role) else role


def same_values(one: "pd.Series[Any]", other: "pd.Series[Any]") -> bool:
    """Whether two series are equal, whatever their indexes and dtypes."""
    one = one.set_axis(other.index)
    return one.equals(other) or one.astype(object).equals(other.astype(object))


def find_columns(columns: Sequence[Hashable], names: Any, argument: str) -> list[int]:
    """Where one name, or each of a list of names, stands among the columns."""
    places = {name: place for place, name in enumerate(columns)}
    several = isinstance(names, Iterable) and not isinstance(names, str)
    wanted = list(names) if several and not _is_among(names, places) else [names]
    if not wanted:
        raise ValueError(f"{argument} names no column.")
    for name in wanted:
        if not _is_among(name, places):
            raise ValueError(f"{argument}: there is no column {name!r}. {advice(name, columns)}")
    if len(set(wanted)) < len(wanted):
        raise ValueError(f"{argument} names a column twice: {listed(wanted)}.")
    return [places[name] for name in wanted]


def match_names(
    first: Collection[Hashable], second: Collection[Hashable]
) -> dict[Hashable, Hashable]:
    """The second set's names that differ from one of the first's only in capitals and spaces."""
    unmatched = []
    for own, other in ((first, second), (second, first)):
        by_key = defaultdict(list)
        for name in own:
            if isinstance(name, str) and name not in other:
                by_key[re.sub(r"[\s_\ufeff]+", "", name).casefold()].append(name)
        unmatched.append({key: names[0] for key, names in by_key.items() if len(names) == 1})
    return {name: unmatched[0][key] for key, name in unmatched[1].items() if key in unmatched[0]}


def _is_among(name: object, places: Mapping[Hashable, int]) -> bool:
    return isinstance(name, Hashable) and name in places


def as_narwhals(data: Any) -> Any:
    """Wrap another library's table in narwhals. pandas gives None, and the rest passes through."""
    if isinstance(data, pd.DataFrame | pd.Series):  # narwhals would refuse repeated names first
        return None
    if hasattr(data, "to_dask_array"):  # narwhals is giving up Dask's frames; to_array refuses them
        return data
    return nw.from_native(data, pass_through=True, allow_series=True)


def _named_frame(data: Any, argument: str) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        frame = data
    elif isinstance(data, pd.Series):
        frame = data.to_frame(argument if data.name is None else data.name)
    elif isinstance(data, xr.Dataset):
        frame = _dataset_frame(data, argument)
    elif isinstance(data, Mapping | list | np.ndarray):
        try:
            frame = pd.DataFrame(data)
        except ValueError as error:
            raise ValueError(f"The columns of {argument} differ in length or shape.") from error
    else:
        frame = _foreign_frame(as_narwhals(data), argument)
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise ValueError(f"{argument} has several columns named {listed(repeated)}. Rename them.")
    return frame


def _foreign_frame(table: Any, argument: str) -> pd.DataFrame:
    """Convert a polars or Arrow table column by column, since polars' own way needs pyarrow."""
    if isinstance(table, nw.LazyFrame):
        raise _lazy_error(argument)
    if isinstance(table, nw.Series):
        return pd.DataFrame({table.name or argument: from_narwhals(table)})
    return pd.DataFrame({column.name: from_narwhals(column) for column in table.iter_columns()})


def _lazy_error(argument: str) -> TypeError:
    return TypeError(
        f"{argument} is a lazy frame or series. Collect or compute it first: {argument}.collect() "
        f"in polars, {argument}.compute() in Dask. A Selection also takes Dask's numbers as they "
        f"are, from {argument}.to_dask_array(lengths=True)."
    )


def _dataset_frame(data: xr.Dataset, argument: str) -> pd.DataFrame:
    """Flatten a Dataset to a frame, along the first dimension that its variables share."""
    variables = {name: values for name, values in data.data_vars.items() if values.ndim}
    dims = [dim for values in variables.values() for dim in values.dims]
    shared = [dim for dim in dims if dims.count(dim) == len(variables)]
    if not shared:
        raise ValueError(f"The variables of {argument} share no dimension to take rows along.")
    columns: dict[Hashable, Any] = {}
    for name, values in variables.items():
        flat = values.transpose(shared[0], ...).values.reshape(data.sizes[shared[0]], -1)
        for number, column in enumerate(flat.T):
            columns[name if values.ndim == 1 else f"{name}[{number}]"] = column
    return pd.DataFrame(columns, index=data.get_index(shared[0]))


def _array_frame(data: Any, argument: str) -> pd.DataFrame:
    if isinstance(data, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.DataFrame({argument: data})
    array = to_array(data, argument)
    flat = array.reshape(len(array), int(np.prod(array.shape[1:])))
    name = data.name if isinstance(data, xr.DataArray) and data.name is not None else argument
    names = own_column_names(data) or (
        [name] if flat.shape[1] == 1 else [f"{name}[{number}]" for number in range(flat.shape[1])]
    )
    return pd.DataFrame(flat, index=own_index(data, len(flat)), columns=names, copy=False)
