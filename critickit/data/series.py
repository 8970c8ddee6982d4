"""From a series of any library to a column as it was typed. Each dtype is recognised here."""

from collections.abc import Hashable
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from critickit.core.arrays import Bools, Floats
from critickit.data.columns import COMPLEX, LARGEST, Column, Kind

CONTAINERS = (
    "lists or other containers that cannot be used",
    "Only a feature may hold lists, and only lists of numbers. Give each value its own column.",
)
_UNCONVERTIBLE = ("dense_union", "sparse_union", "string_view", "binary_view", "run_end_encoded")
_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


def read_columns(frame: pd.DataFrame) -> list[Column]:
    """Read every column. Plain numbers are converted together, as there may be thousands."""
    plain = np.array([isinstance(each, np.dtype) and each.kind in "iuf" for each in frame.dtypes])
    together = frame if plain.all() else frame.iloc[:, np.flatnonzero(plain)]
    numbers = iter(np.array(together.to_numpy(np.float64).T, order="C"))
    return [
        number_column(name, next(numbers))
        if plain[place]
        else read_column(frame.iloc[:, place], name)
        for place, name in enumerate(frame.columns)
    ]


def read_column(series: "pd.Series[Any]", name: Hashable) -> Column:
    """Read a series by its dtype. An unusable cell is a stray, and an unusable type a fault."""
    if plain := plain_numbers(series, ""):
        return number_column(name, plain[1])
    series = _from_arrow(series)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return factorised(series, name)
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    gaps = series.isna().to_numpy()
    present = series[~gaps] if gaps.any() else series
    if len(present) and isinstance(present.iloc[0], list | np.ndarray):
        return _embedding(series, gaps, name)
    content = pd.api.types.infer_dtype(present) if len(present) else "empty"
    if content.startswith("mixed") and all(isinstance(each, Real | Decimal) for each in present):
        content = "floating"

    values = np.full(len(series), np.nan)
    if content in _NUMERIC:
        try:
            values[~gaps] = present.to_numpy(np.float64)
        except OverflowError:  # Python's integers have no limit
            return factorised(series, name, "text")
        return (
            Column(name, "boolean", values) if content == "boolean" else number_column(name, values)
        )
    if content.startswith(("date", "timedelta")):
        kind: Kind = "date" if content.startswith("date") else "duration"
        values[~gaps] = _seconds(present, kind)
        return Column(name, kind, values, zone=getattr(present.iloc[0], "tzinfo", None))
    column = factorised(series, name, "text")
    return replace(column, fault=COMPLEX) if content == "complex" else column


def plain_numbers(data: Any, argument: str) -> "tuple[Hashable, Floats, pd.Index[Any]] | None":
    """The name, values and index of one plain column of numbers. None for anything else."""
    dtype = data.dtype if type(data) in (np.ndarray, pd.Series) else None
    if not (isinstance(dtype, np.dtype) and dtype.kind in "iuf" and data.size):
        return None
    if data.shape not in ((data.size,), (data.size, 1)):
        return None
    if isinstance(data, np.ndarray):
        return argument, data.astype(np.float64).ravel(), pd.RangeIndex(len(data))
    name = argument if data.name is None else data.name
    return name, data.to_numpy(np.float64, copy=True), data.index


def number_column(name: Hashable, values: Floats) -> Column:
    """A column of floats, in which an infinity, or a value whose square is one, is a stray."""
    if not (endless := np.abs(values) > LARGEST).any():
        return Column(name, "number", values)
    strays = factorised(pd.Series(values).where(endless), name, "text")
    return Column(name, "number", np.where(endless, np.nan, values), strays=strays)


def factorised(series: "pd.Series[Any]", name: Hashable, kind: Kind = "category") -> Column:
    """Any values as classes, numbered in order of first appearance."""
    series = _from_arrow(series)
    try:
        # Of a series of objects, pandas 2 would try to convert the levels.
        codes, levels = pd.factorize(series.to_numpy() if series.dtype == object else series)
    except (TypeError, NotImplementedError):  # the second is Arrow's
        return _faulty(series, name, CONTAINERS)
    ordered = isinstance(series.dtype, pd.CategoricalDtype) and series.cat.ordered
    order = tuple(series.cat.categories.tolist()) if ordered else ()
    return Column(name, kind, np.where(codes < 0, np.nan, codes), tuple(levels.tolist()), order)


def _faulty(series: "pd.Series[Any]", name: Hashable, fault: tuple[str, str]) -> Column:
    """An unusable column. Its values are factorised by their repr, so copies can be found."""
    printed = pd.Series(list(map(repr, series)), dtype=object).mask(series.isna().to_numpy())
    return replace(factorised(printed, name, "text"), fault=fault)


def seconds_of(times: "pd.DatetimeIndex | pd.TimedeltaIndex") -> Floats:
    """Durations, or dates since 1970, in seconds, rounded alike in every version of pandas."""
    second = np.timedelta64(1, "s") // np.timedelta64(1, times.unit)
    whole, fraction = np.divmod(times.view(np.int64), second)
    return np.where(times.isna(), np.nan, whole + fraction / second)


def _seconds(times: "pd.Series[Any]", kind: Kind) -> Floats:
    if isinstance(times.dtype, pd.ArrowDtype):
        stored: Any = times.array
        times = stored.__arrow_array__().to_pandas()
    try:
        if kind == "duration":
            return seconds_of(pd.TimedeltaIndex(pd.to_timedelta(times)))
        return seconds_of(pd.DatetimeIndex(pd.to_datetime(times, utc=True, cache=False)))
    except ValueError:  # no one unit holds both a nanosecond and the year 9999
        if kind == "duration":
            return np.array([pd.Timedelta(each).total_seconds() for each in times])
        return np.array([pd.Timestamp(each).timestamp() for each in times])


def _embedding(series: "pd.Series[Any]", gaps: Bools, name: Hashable) -> Column:
    """Read lists of numbers as vectors. One that is empty, or lacks a number, is a gap."""
    cells = series.to_numpy()
    if not all(isinstance(cell, list | tuple | np.ndarray) for cell in cells[~gaps]):
        return _faulty(series, name, CONTAINERS)
    lengths = np.array([0 if gap else len(cell) for cell, gap in zip(cells, gaps, strict=True)])
    rows = np.flatnonzero(lengths)
    if not rows.size:
        return Column(name, "number", np.full(len(cells), np.nan))
    if any(isinstance(each, str | bytes | dict | complex) for each in cells[rows[0]]):
        return _faulty(series, name, CONTAINERS)
    if (others := rows[lengths[rows] != lengths[rows[0]]]).size:
        ragged = (
            f"lists of different lengths: {lengths[rows[0]]:,} at position {rows[0]}, and "
            f"{lengths[others[0]]:,} at position {others[0]}"
        )
        return _faulty(series, name, (ragged, "An embedding needs one length: pad the lists."))
    try:
        vectors = np.array(cells[rows].tolist(), np.float64).reshape(len(rows), -1)
    except (TypeError, ValueError, OverflowError):
        return _faulty(series, name, CONTAINERS)
    values = np.full((len(cells), vectors.shape[1]), np.nan)
    values[rows] = vectors
    largest = number_column(name, np.maximum(values.max(axis=1), -values.min(axis=1)))
    values[largest.missing] = np.nan
    return Column(name, "embedding", values, strays=largest.strays)


def from_narwhals(column: Any) -> Any:
    """A column of polars or Arrow, as values that pandas holds."""
    dtype = column.dtype
    if (cells := _from_rare_arrow_type(column.to_native())) is not None:
        return cells
    if dtype.is_nested():
        return pd.Series(list(column.to_numpy()), dtype=object)
    if dtype in (nw.Int128, nw.UInt128):  # which numpy lacks
        return pd.Series(column.to_list(), dtype=object)
    if zone := getattr(dtype, "time_zone", None):
        return pd.DatetimeIndex(column.to_numpy(), tz="UTC").tz_convert(zone)
    if dtype not in (nw.Categorical, nw.Enum):
        return column.to_numpy()
    # Arrow gives numpy one of the classes in place of a null.
    gaps = column.is_null().to_numpy()
    values = np.full(len(column), None)
    values[~gaps] = column.drop_nulls().to_numpy()
    if nw.is_ordered_categorical(column):
        return pd.Categorical(values, column.cat.get_categories().to_list(), ordered=True)
    return pd.Categorical(values)


def _from_arrow(series: "pd.Series[Any]") -> "pd.Series[Any]":
    """Convert an Arrow-backed series to pandas' own types, if pandas cannot work on it as it is."""
    if not isinstance(series.dtype, pd.ArrowDtype):
        return series
    values = series.array.__arrow_array__()
    if (cells := _from_rare_arrow_type(values)) is not None:
        return cells
    return values.to_pandas() if getattr(values.type, "ordered", False) else series


def _from_rare_arrow_type(values: Any) -> "pd.Series[Any] | None":
    """Convert an Arrow array of a type that neither numpy nor pandas takes. None for any other."""
    stored: Any = getattr(values, "type", "")
    inner = getattr(stored, "value_type", stored)
    if getattr(inner, "extension_name", None) == "pandas.interval":  # each comes as a dict
        cells = [cell and pd.Interval(**cell, closed=inner.closed) for cell in values.to_pylist()]
        order = sorted(set(filter(None, cells)))
        return pd.Series(pd.Categorical(cells, order, ordered=getattr(stored, "ordered", False)))
    if str(stored) == "time64[ns]":  # Python's times end at microseconds
        values = values.cast("time64[us]", safe=False)
    elif not str(stored).startswith(_UNCONVERTIBLE):
        return None
    return pd.Series(values.to_pylist(), dtype=object)
