"""Cells as the user's table holds them: reading one, and writing a value in a column's own form."""

import datetime as dt
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from critickit.data import texts
from critickit.data.columns import Column
from critickit.data.dates import ISO, Dates
from critickit.data.formatting import as_typed, time_text, value_text
from critickit.data.quantities import Quantities, split_quantity

#: A number within a text, with any marks for thousands and decimals.
DIGITS = re.compile(r"[.,]?\d(?:[.,]?\d|[\s']\d{3}\b)*")


def typed_value(column: Column, row: int) -> Any:
    """The cell as it was typed, or None for an empty one."""
    typed = column.typed
    source = typed.strays if typed.strays and typed.strays.values[row] >= 0 else typed
    return _native(source, source.values.item(row))


def witness(column: Column, value: float) -> int:
    """The first row that has a value in its commonest spelling."""
    rows = np.flatnonzero(column.values == value)
    _, firsts, counts = np.unique(column.typed.values[rows], return_index=True, return_counts=True)
    return int(rows[firsts[counts.argmax()]])


def text_counts(column: Column) -> Counter[str]:
    """How many rows have each of a column's texts."""
    levels = zip(column.levels, column.counts.tolist(), strict=True) if column.levels else ()
    return Counter({level: count for level, count in levels if count and isinstance(level, str)})


def _native(column: Column, value: float) -> Any:
    """Decode one of a column's values to a Python object: a class, a number, a date or a span."""
    if math.isnan(value):
        return None
    if column.levels:
        return column.levels[int(value)]
    if column.kind == "boolean":
        return bool(value)
    if column.kind == "number":
        return value
    span = dt.timedelta(seconds=value)
    if column.kind == "duration":
        return pd.Timedelta(span)
    moment = pd.Timestamp(np.datetime64(span // span.resolution, "us"))
    return moment.tz_localize("UTC").tz_convert(column.zone) if column.zone else moment


def as_column(cells: Sequence[str]) -> Column:
    """A column with each of these texts once, for the reader's conversions to fit."""
    return Column("", "text", np.arange(len(cells), dtype=float), tuple(cells))


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return (as_typed(value) if isinstance(value, float) else None) or value_text(value)


def writer(column: Column) -> Callable[[float], Any]:
    """A formatter of numbers or dates, as the column's cells hold them: "$1,200.00" for 1200."""
    examples = texts.examples_of(column.typed.levels)
    if column.kind == "date" and column.typed.kind == "number":
        return lambda value: float(f"{_native(column, value):%Y%m%d}")
    if not column.typed.levels:
        return lambda value: _native(column, value)
    if 2 * len(examples) < min(len(column.typed.levels), texts.MOST_READ_LEVELS / 2):
        return lambda value: _native(column, value) if column.kind != "time" else None
    if column.kind == "number":
        return NumberStyle.fit(examples).write
    if column.kind == "duration":
        return lambda value: str(pd.Timedelta(seconds=value)) if "day" in examples[0] else None
    if column.kind == "time":
        return lambda value: time_text(value) if not any(map(str.isalpha, examples[0])) else None
    dates = next(each for each in column.conversions if isinstance(each, Dates))
    return lambda value: date_like(_native(column, value), dates.formats[0], examples)


def date_like(date: pd.Timestamp, form: str, examples: Sequence[str]) -> str:
    """Format a date, padding days and months with zeros only if the examples do."""
    if form == ISO:
        return _iso_like(date, examples[0])
    text = date.strftime(form)
    padded = not any(re.search(r"(?<![\d:])\d(?![\d:])", each) for each in examples)
    return text if padded else re.sub(r"(?<![\d:])0(?=\d\D)", "", text)


def _iso_like(date: pd.Timestamp, example: str) -> str:
    """Format a date in ISO 8601, to the example's precision and in its zone."""
    time = example[11:]
    zone = time.lstrip("0123456789:.")
    parsed = pd.to_datetime(example, format=ISO, errors="coerce")
    if date.tz and isinstance(parsed, pd.Timestamp) and parsed.tz:
        date = date.tz_convert(parsed.tz)
    whole = date.tz_localize(None).isoformat(example[10:11] or "T", "nanoseconds")
    return whole[: max(len(example) - len(zone), 10)] + zone


@dataclass(frozen=True)
class NumberStyle:
    """How a column of text writes its numbers."""

    before: str
    after: str
    decimal: str
    thousands: str
    decimals: int | None  # if all have equally many

    @classmethod
    def fit(cls, examples: Sequence[str]) -> Self:
        matches = [
            match
            for text in examples
            if split_quantity(text) and (match := DIGITS.search(text.lstrip("-+−")))
        ]
        affixes = Counter((m.string[: m.start()], m.string[m.end() :]) for m in matches)
        numbers = [match[0] for match in matches]
        decimal = reading.decimal if (reading := Quantities.fit(as_column(examples))) else "."
        parts = [each.partition(decimal) for each in numbers]
        marks = Counter(whole[-4].strip("0123456789") for whole, _, _ in parts if whole[3:])
        lengths = {len(fraction) for _, _, fraction in parts}
        return cls(
            *max(affixes, key=affixes.__getitem__, default=("", "")),
            decimal,
            max(marks, key=marks.__getitem__, default=""),
            lengths.pop() if len(lengths) == 1 else None,
        )

    def read(self, text: str) -> float:
        """Parse a quantity's number, in any unit. Try this style's decimal mark, then the other."""
        _, unit = split_quantity(text := text.strip()) or ("", "")
        marks = self.decimal + ".,".replace(self.decimal, "")
        numbers = (Quantities(unit, mark).number(text) for mark in marks)
        return next(filter(math.isfinite, numbers), math.nan)

    def write(self, value: float) -> str:
        size = np.format_float_positional(abs(value), 12, fractional=False, trim="-")
        whole, _, fraction = size.partition(".")
        fraction = fraction.ljust(self.decimals or 0, "0")
        digits = f"{int(whole):,}".replace(",", self.thousands) + self.decimal * bool(fraction)
        return f"{'-' * bool(value < 0)}{self.before}{digits}{fraction}{self.after}"
