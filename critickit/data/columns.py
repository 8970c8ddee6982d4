"""One column of any type, as floats with NaN where a value is missing."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from critickit.core.arrays import Bools, Floats, Ints
from critickit.data.formatting import number_text
from critickit.data.texts import refuse_numbers_as_text

Kind = Literal["number", "date", "duration", "boolean", "category", "text", "ordinal", "embedding"]

#: Squares of anything larger overflow.
LARGEST = 1e150
MISSING = "missing"
_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


@dataclass(frozen=True, eq=False)
class Column:
    """Dates and durations are in seconds, and an embedding has a row of numbers for each value.

    Categories and text are codes into ``levels``. So is an ordinal, whose codes count as numbers.
    """

    name: Hashable
    kind: Kind
    values: Floats
    levels: tuple[Any, ...] = ()

    @property
    def missing(self) -> Bools:
        return np.isnan(self.values[:, 0] if self.kind == "embedding" else self.values)

    @property
    def codes(self) -> Ints:
        """For a column with levels: each value's place among them, or -1 if it is missing."""
        return np.nan_to_num(self.values, nan=-1).astype(np.intp)

    @property
    def has_levels(self) -> bool:
        return self.kind in ("category", "text")

    def take(self, rows: Ints | Bools) -> "Column":
        return replace(self, values=self.values[rows])

    def coordinates(self) -> list["Column"]:
        """An embedding as a column for each of its numbers, and any other column as it is."""
        if self.kind != "embedding":
            return [self]
        return [Column(f"{self.name}[{i}]", "number", each) for i, each in enumerate(self.values.T)]

    def text(self, value: Any) -> str:
        """A value as the user would write it."""
        if np.isnan(value).any():
            return MISSING
        if self.kind == "embedding":
            return f"{len(value):,} numbers"
        if self.levels:
            level = self.levels[int(value)]
            return f"{level:.6g}" if isinstance(level, float) else str(level)
        if self.kind == "boolean":
            return str(bool(value))
        if self.kind == "date":
            return str(pd.Timestamp(round(value), unit="s")).removesuffix(" 00:00:00")
        if self.kind == "duration":
            # Nanoseconds reach only 292 years.
            span = np.timedelta64(round(value), "s") if abs(value) > 1e9 else round(value * 1e9)
            return str(pd.Timedelta(span))
        return number_text(value)


def read_columns(frame: pd.DataFrame, *, ordinal: bool = False) -> list[Column]:
    """Columns of plain numbers are converted together, since a table may have thousands."""
    plain = np.array([isinstance(each, np.dtype) and each.kind in "iuf" for each in frame.dtypes])
    together = frame if plain.all() else frame.iloc[:, np.flatnonzero(plain)]
    numbers = np.array(together.to_numpy(np.float64).T, order="C")
    too_large = (numbers > LARGEST).any(axis=1) | (numbers < -LARGEST).any(axis=1)
    if too_large.any():
        raise infinity_error(f"Column {frame.columns[plain].tolist()[too_large.argmax()]!r}")
    rows = iter(numbers)
    return [
        Column(name, "number", next(rows))
        if plain[place]
        else read_column(frame.iloc[:, place], name, ordinal=ordinal)
        for place, name in enumerate(frame.columns)
    ]


def read_column(series: "pd.Series[Any]", name: Hashable, *, ordinal: bool = False) -> Column:
    """Raises ValueError for infinity, complex numbers, ragged lists, and numbers stored as text."""
    if ordinal and isinstance(series.dtype, pd.ArrowDtype) and _is_ordered(series.dtype):
        series = _from_arrow(series)
    if isinstance(series.dtype, pd.CategoricalDtype):
        if ordinal and series.cat.ordered:
            ranks = np.where(series.isna(), np.nan, series.cat.codes.to_numpy(np.float64))
            return Column(name, "ordinal", ranks, tuple(series.cat.categories.tolist()))
        return coded(series, name, "category")
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    gaps = series.isna().to_numpy()
    present = series[~gaps] if gaps.any() else series
    if len(present) and isinstance(present.iloc[0], list | np.ndarray):
        return _embedding(series.to_numpy(), gaps, name)
    content = pd.api.types.infer_dtype(present) if len(present) else "empty"

    if content.startswith("mixed") and all(isinstance(each, Real | Decimal) for each in present):
        content = "floating"

    kind: Kind
    if content == "complex":
        raise complex_error(f"Column {name!r}")
    if content in _NUMERIC or content == "boolean":
        kind = "boolean" if content == "boolean" else "number"
    elif content.startswith(("date", "timedelta")):
        kind = "date" if content.startswith("date") else "duration"
        present = _seconds(present, kind)
    else:
        column = coded(series, name, "text")
        refuse_numbers_as_text(name, column.levels, column.codes)
        return column

    values = np.full(len(series), np.nan)
    values[~gaps] = present.to_numpy(np.float64)
    return Column(name, kind, _finite(values, name))


def coded(series: "pd.Series[Any]", name: Hashable, kind: Kind = "category") -> Column:
    """Any values as classes, numbered in order of first appearance."""
    try:
        codes, levels = pd.factorize(series)
    except (TypeError, NotImplementedError) as error:  # the second is Arrow's
        raise _container_error(name) from error
    return Column(name, kind, np.where(codes < 0, np.nan, codes), tuple(levels.tolist()))


def complex_error(subject: str) -> ValueError:
    return ValueError(
        f"{subject} holds complex numbers. Pass the real and imaginary parts as two columns."
    )


def infinity_error(subject: str) -> ValueError:
    return ValueError(
        f"{subject} holds infinity, or a value beyond ±{LARGEST:g}. "
        "Replace it with NaN to have it count as missing."
    )


def _container_error(name: Hashable) -> ValueError:
    return ValueError(
        f"Column {name!r} holds lists or other containers that cannot be used. Only a feature may "
        "hold lists, and only lists of numbers. Give each value its own column, or leave it out."
    )


def _finite(values: Floats, name: Hashable) -> Floats:
    if (np.abs(values) > LARGEST).any():
        raise infinity_error(f"Column {name!r}")
    return values


def _seconds(times: "pd.Series[Any]", kind: Kind) -> "pd.Series[Any]":
    try:
        if kind == "duration":
            return pd.to_timedelta(times).dt.total_seconds()
        since_1970 = pd.to_datetime(times, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
        return since_1970.dt.total_seconds()
    except ValueError:
        # Arrow refuses to round a count of nanoseconds to a float. Where it does answer, its last
        # bit may differ from pandas', and saved files hold a fingerprint of that answer.
        if isinstance(times.dtype, pd.ArrowDtype):
            return _seconds(_from_arrow(times), kind)
    # No one unit holds both a nanosecond and the year 9999.
    if kind == "duration":
        return pd.Series([pd.Timedelta(each).total_seconds() for each in times])
    return pd.Series([pd.Timestamp(each).timestamp() for each in times])


def _is_ordered(dtype: pd.ArrowDtype) -> bool:
    return getattr(dtype.pyarrow_dtype, "ordered", False)


def _from_arrow(series: "pd.Series[Any]") -> "pd.Series[Any]":
    values: Any = series.array
    converted: pd.Series[Any] = values.__arrow_array__().to_pandas()
    return converted


def _embedding(cells: Any, gaps: Bools, name: Hashable) -> Column:
    """An empty list is a gap, and so is a list that lacks any of its numbers."""
    if not all(isinstance(cell, list | tuple | np.ndarray) for cell in cells[~gaps]):
        raise _container_error(name)
    lengths = np.array([0 if gap else len(cell) for cell, gap in zip(cells, gaps, strict=True)])
    rows = np.flatnonzero(lengths)
    if not rows.size:
        return Column(name, "number", np.full(len(cells), np.nan))
    if any(isinstance(each, str | bytes | dict | complex) for each in cells[rows[0]]):
        raise _container_error(name)
    others = rows[lengths[rows] != lengths[rows[0]]]
    if others.size:
        raise ValueError(
            f"Column {name!r} holds lists of different lengths: {lengths[rows[0]]:,} at position "
            f"{rows[0]}, and {lengths[others[0]]:,} at position {others[0]}. An embedding needs "
            "the same length in every row. Pad the lists, or leave the column out."
        )
    try:
        vectors = np.array(cells[rows].tolist(), np.float64).reshape(len(rows), -1)
    except (TypeError, ValueError) as error:
        raise _container_error(name) from error
    values = np.full((len(cells), vectors.shape[1]), np.nan)
    values[rows] = _finite(vectors, name)
    values[np.isnan(values).any(axis=1)] = np.nan
    return Column(name, "embedding", values)
