"""One column of any type, as floats with NaN where a value is missing."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from critickit.core.arrays import Bools, Floats, Ints

Kind = Literal["number", "date", "duration", "boolean", "category", "text"]

#: Squares of anything larger overflow.
LARGEST = 1e150
# Digits in thousands or in one run, and decimals. A leading zero marks a code, and no number.
_DIGITS = r"(?!0\d)(\d{1,3}([\s.,']\d{2,3})*[\s.,']\d{3}|\d+|(?=[.,]\d))([.,]\d*)?"
_NUMBER_TEXT = rf"[-+−]?[$€£]?\s*{_DIGITS}([eE][-+]?\d+)?\s*[%$€£]?"
_GAP_WORDS = ("", "-", "?", "na", "n/a", "nan", "null", "none")
_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


@dataclass(frozen=True, eq=False)
class Column:
    """Dates and durations are in seconds; categories and text are codes into ``levels``."""

    name: Hashable
    kind: Kind
    values: Floats
    levels: tuple[Any, ...] = ()

    @property
    def missing(self) -> Bools:
        return np.isnan(self.values)

    @property
    def codes(self) -> Ints:
        """For a column with levels: each value's place among them, or -1 if it is missing."""
        return np.nan_to_num(self.values, nan=-1).astype(np.intp)

    @property
    def has_levels(self) -> bool:
        return self.kind in ("category", "text")

    def take(self, rows: Ints | Bools) -> "Column":
        return replace(self, values=self.values[rows])

    def text(self, value: float) -> str:
        """A value as the user would write it."""
        if self.has_levels:
            level = self.levels[int(value)]
            return f"{level:.6g}" if isinstance(level, float) else str(level)
        if self.kind == "boolean":
            return str(bool(value))
        if self.kind == "date":
            return str(pd.Timestamp(round(value), unit="s")).removesuffix(" 00:00:00")
        if self.kind == "duration":
            return str(pd.Timedelta(seconds=value))
        return number_text(value)


def number_text(value: float) -> str:
    """Whole numbers in full, so that years and counts stay as they are; others in short."""
    if abs(value) < 1e15 and (value == int(value) or abs(value) >= 1e4):
        return f"{value:.0f}"
    return f"{value:.4g}"


def read_columns(frame: pd.DataFrame) -> list[Column]:
    return [read_column(series, name) for name, series in frame.items()]


def read_column(series: "pd.Series[Any]", name: Hashable) -> Column:
    """Raises ValueError for infinity, complex numbers, lists, and numbers stored as text."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return coded(series, name, "category")
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    gaps = series.isna().to_numpy()
    present = series[~gaps] if gaps.any() else series
    content = pd.api.types.infer_dtype(present) if len(present) else "empty"

    if content.startswith("mixed") and all(isinstance(each, Real | Decimal) for each in present):
        content = "floating"

    kind: Kind
    if content == "complex":
        raise complex_error(f"Column {name!r}")
    if content in _NUMERIC or content == "boolean":
        kind = "boolean" if content == "boolean" else "number"
    elif content.startswith("date"):
        since_1970 = pd.to_datetime(present, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
        kind, present = "date", since_1970.dt.total_seconds()
    elif content.startswith("timedelta"):
        kind, present = "duration", pd.to_timedelta(present).dt.total_seconds()
    else:
        column = coded(series, name, "text")
        _refuse_numbers_as_text(column)
        return column

    values = np.full(len(series), np.nan)
    values[~gaps] = present.to_numpy(np.float64)
    if (np.abs(values) > LARGEST).any():
        raise infinity_error(f"Column {name!r}")
    return Column(name, kind, values)


def coded(series: "pd.Series[Any]", name: Hashable, kind: Kind = "category") -> Column:
    """Any values as classes, numbered in order of first appearance."""
    try:
        codes, levels = pd.factorize(series)
    except TypeError as error:
        raise ValueError(
            f"Column {name!r} holds lists or other containers. Give each number its own column."
        ) from error
    return Column(name, kind, np.where(codes < 0, np.nan, codes), tuple(levels.tolist()))


def complex_error(subject: str) -> ValueError:
    return ValueError(
        f"{subject} holds complex numbers. Pass the real and imaginary parts as two columns."
    )


def infinity_error(subject: str) -> ValueError:
    return ValueError(
        f"{subject} holds infinity, or a value beyond ±{LARGEST:g}. "
        "Replace it with NaN to have the row dropped."
    )


def _refuse_numbers_as_text(column: Column) -> None:
    texts = pd.Series([str(level).strip() for level in column.levels], dtype=object)
    numeric = texts.str.fullmatch(_NUMBER_TEXT).to_numpy(bool)
    # Words for a gap are what usually turns a numeric column into text, so they have no vote.
    if numeric.sum() > (~numeric & ~texts.str.lower().isin(_GAP_WORDS)).sum():
        raise ValueError(
            f"Column {column.name!r} is text, but looks numeric ({texts[numeric].iloc[0]!r}). "
            "Convert it to numbers (pandas.read_csv has decimal= and thousands=), "
            "or to the category type if the values are codes."
        )
