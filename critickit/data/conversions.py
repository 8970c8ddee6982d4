"""Conversions of text to numbers, times, durations and classes. Dates are in ``dates``.

Each has a ``fit``, which accepts or rejects a column, and an ``apply``, which guesses nothing.
"""

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats
from critickit.data import texts
from critickit.data.columns import LARGEST, MOST_LEVELS, Column, Conversion, Kind
from critickit.data.series import seconds_of

POOLED = "(a rare class)"
#: A word among numbers is a value of its own if it has this share of the rows, and this many.
REGULAR_SHARE, REGULAR_ROWS = 0.01, 3
#: Among so few amounts, "none" is one of them, and no gap.
MOST_DOSES = 10
_GROUPED = {
    ".": re.compile(r"[-+]?(?:\d{1,3}(?:[\s,']\d{2,3})*[\s,']\d{3}|\d*)(?:\.\d*)?"),
    ",": re.compile(r"[-+]?(?:\d{1,3}(?:[\s.']\d{3})+|\d*)(?:,\d*)?"),
}
#: Units in which a capital changes the meaning: milli and mega, bits and bytes.
_CASED_UNIT = re.compile(r"(?i:m(?:w|wh|v|a|j|pa|hz|n|bq|ev))|[kKMGT][bB](?:/s|ps)?")
#: After an amount of money, as in "$1.2M", these letters are powers of ten and no unit.
_POWERS = {"k": 3, "K": 3, "m": 6, "M": 6, "B": 9, "bn": 9}
_ROUND_SUM = re.compile(f"(.+?)({'|'.join(_POWERS)})")


@dataclass(frozen=True)
class Numbers:
    """Numbers as Python writes them. Any other text is a stray."""

    meaning = "numbers"

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        step = len(column.levels) // texts.MOST_READ_LEVELS + 1
        some = [str(level).strip() for level in column.levels[::step]]
        plain = sum(bool(texts.PLAIN_NUMBER.fullmatch(text)) for text in some)
        if 2 * plain <= texts.are_numbers(some)[0].sum() or not texts.mostly_numbers(column.levels):
            return None
        return cls() if _holds_amounts(column, cls().number) else None

    def apply(self, column: Column) -> Column:
        return parsed(column, self, "number", np.array(list(map(self.number, stripped(column)))))

    def number(self, text: str) -> float:
        """The number in one text, or NaN."""
        return float(text.replace("−", "-")) if texts.PLAIN_NUMBER.fullmatch(text) else np.nan


@dataclass(frozen=True)
class Quantities:
    """Numbers as people write them, such as "$1,200.50" or "12 kg". A cell may lack the unit."""

    unit: str
    decimal: str = "."
    #: Whether "KG" is "kg". "MW" is not "mW".
    any_case: bool = True

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        examples = texts.examples_of(column.levels)
        parts = [each for text in examples if (each := texts.split_quantity(text))]
        if len(parts) < max(texts.NEARLY_ALL * len(examples), 2):
            return None
        unit = _usual_unit(parts, examples)
        way = cls(unit, _decimal_mark(parts, unit), not _CASED_UNIT.fullmatch(unit))
        if np.isfinite(list(map(way.number, examples))).mean() < texts.NEARLY_ALL:
            return None
        # One cell in thousands may be all that has a mark or a unit, so none is passed over.
        marked = (text for text in stripped(column) if not texts.PLAIN_NUMBER.fullmatch(text))
        needed = any(np.isfinite(way.number(text)) for text in marked)
        return way if needed and _holds_amounts(column, way.number) else None

    @property
    def meaning(self) -> str:
        unit = f" in {self.unit}" if self.unit else ""
        return f"numbers{unit}" + (", with decimal commas" if self.decimal == "," else "")

    def apply(self, column: Column) -> Column:
        return parsed(column, self, "number", np.array(list(map(self.number, stripped(column)))))

    def number(self, text: str) -> float:
        """The number in one text, or NaN."""
        digits, unit = texts.split_quantity(text) or ("", None)
        if unit is None or not _GROUPED[self.decimal].fullmatch(digits):
            return np.nan
        unit, power = (unit, 0) if self.has_unit(unit) else _without_power(unit)
        digits = re.sub(rf"[^-\d{self.decimal}]", "", digits).replace(",", ".")
        return float(f"{digits}e{power}") if self.has_unit(unit) else np.nan

    def has_unit(self, unit: str) -> bool:
        return unit in ("", self.unit) or (self.any_case and unit.lower() == self.unit.lower())


def _without_power(unit: str) -> tuple[str, int]:
    match = _ROUND_SUM.fullmatch(unit)
    return (match[1], _POWERS[match[2]]) if match and texts.is_currency(match[1]) else (unit, 0)


def _usual_unit(parts: list[tuple[str, str]], examples: list[str]) -> str:
    """The commonest. The B of a few house numbers is no unit, but a rare "$" or " kg" is."""
    units = Counter(_without_power(unit)[0] for _, unit in parts if unit)
    if not units:
        return ""
    unit = max(units, key=units.__getitem__)
    alike = sum(count for each, count in units.items() if each.lower() == unit.lower())
    plain = texts.is_currency(unit) or any(f" {unit}" in text for text in examples)
    return unit if plain or 2 * alike >= len(parts) else ""


def _decimal_mark(parts: list[tuple[str, str]], unit: str) -> str:
    """The mark under which more of these numbers are well formed.

    A mark before exactly three digits is well formed both ways. It is decimal after a lone zero.
    Otherwise a comma marks thousands, and so does a point in euros or beside whole hundreds.
    """
    numbers = [digits.lstrip("+-") for digits, _ in parts]
    points, commas = (sum(bool(_GROUPED[mark].fullmatch(n)) for n in numbers) for mark in ".,")
    if points != commas:
        return "." if points > commas else ","
    if fractions := [number for number in numbers if number.startswith(("0.", "0,"))]:
        return fractions[0][1]
    whole = [int(number) for number in numbers if number.isdigit()]
    if any("." in number for number in numbers) and max(whole, default=0) < 1000:
        hundreds = bool(unit and whole and np.median(whole) >= 100)
        return "," if hundreds or unit in ("€", "EUR") else "."
    return "."


def _holds_amounts(column: Column, number: Callable[[str], float]) -> bool:
    """Not if its digits are codes, as in postcodes, or its words are values, as K among grades."""
    levels = stripped(column)
    if any(re.fullmatch(r"0\d+", level) for level in levels):
        return False
    if len(levels) > MOST_LEVELS:
        return True
    counts = column.counts
    regular = max(REGULAR_SHARE * counts.sum(), min(REGULAR_ROWS, counts.sum() / 10))
    return not any(
        count >= regular and np.isnan(number(level)) and _is_value(level, len(levels))
        for level, count in zip(levels, counts, strict=True)
    )


def _is_value(text: str, levels: int) -> bool:
    return not texts.is_placeholder(text) or (text.lower() == "none" and levels <= MOST_DOSES)


def units_of(column: Column) -> list[str]:
    """The units of a column of quantities that has a few of them, such as g and kg. Else none."""
    examples = texts.examples_of(column.levels)
    parts = [each for text in examples if " " in text and (each := texts.split_quantity(text))]
    units = list(dict.fromkeys(unit for _, unit in parts if unit))
    measured = len(parts) >= texts.NEARLY_ALL * len(examples)
    return units if measured and 1 < len(units) <= min(len(parts) // 3, 3) else []


@dataclass(frozen=True)
class Times:
    """Times of day, in seconds since midnight."""

    meaning = "times of day"

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        objects = all(isinstance(each, dt.time) for each in column.levels)
        clocks = objects or texts.nearly_all(texts.CLOCK, texts.examples_of(column.levels))
        return cls() if clocks else None

    def apply(self, column: Column) -> Column:
        return parsed(column, self, "time", np.array(list(map(_clock, stripped(column)))))


def _clock(text: str) -> float:
    if not (match := texts.CLOCK.match(text)):
        return np.nan
    hours, minutes, seconds = (float(part or 0) for part in match.groups()[:3])
    if half := match[4]:
        hours = hours % 12 + 12 * (half in "pP")
    return hours * 3600 + minutes * 60 + seconds


@dataclass(frozen=True)
class Durations:
    """Lengths of time, in seconds. If all are under a day, they are read as times of day."""

    meaning = "durations"

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        spans = texts.nearly_all(texts.DURATION, texts.examples_of(column.levels))
        return None if all(map(texts.CLOCK.fullmatch, spans)) else cls()

    def apply(self, column: Column) -> Column:
        cells = [each if texts.DURATION.fullmatch(each) else "" for each in stripped(column)]
        return parsed(column, self, "duration", seconds_of(pd.to_timedelta(cells, errors="coerce")))


@dataclass(frozen=True)
class Booleans:
    """True and false, in any case. Any other text is a stray."""

    meaning = "true or false"

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        words = {text.lower() for text in texts.examples_of(column.levels)}
        return cls() if words == {"true", "false"} else None

    def apply(self, column: Column) -> Column:
        truths = [{"true": 1, "false": 0}.get(text.lower(), np.nan) for text in stripped(column)]
        return parsed(column, self, "boolean", np.array(truths, np.float64))


@dataclass(frozen=True)
class Classes:
    """Each different value is a class, but for the spellings of one class, and blanks."""

    #: Cells that are one class, which the first names. None stands for an empty cell.
    spellings: tuple[tuple[Any, ...], ...] = ()
    #: Cells that count as missing.
    gaps: tuple[Any, ...] = ()

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        keys, counts = texts.spellings(column.levels), column.counts
        alike = defaultdict(list)
        for code in np.argsort(-counts, kind="stable").tolist():
            alike[keys[code]].append(column.levels[code])
        blanks = tuple(alike.pop("", ()))
        spellings = tuple(
            tuple(cells) for cells in alike.values() if cells[1:] or _name(cells[0]) != cells[0]
        )
        return cls(spellings, blanks) if spellings or blanks else None

    def apply(self, column: Column) -> Column:
        names = {cell: _name(cells[0]) for cells in self.spellings for cell in cells}
        names |= dict.fromkeys(self.gaps)
        # An empty cell has the code -1, and so takes the last entry.
        classes = np.empty(len(column.levels) + 1, object)
        classes[:] = pd.Series([names.get(c, c) for c in (*column.levels, None)], dtype=object)
        codes, levels = pd.factorize(classes[column.codes])
        values = np.where(codes < 0, np.nan, codes)
        return column.converted(self, column.kind, values, tuple(levels.tolist()))


def _name(cell: Any) -> Any:
    return cell.strip() if isinstance(cell, str) else cell


@dataclass(frozen=True)
class Ranks:
    """Ordered classes as their places in the order. A class that no row has takes up its place."""

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        return cls() if column.order and column.has_levels else None

    def apply(self, column: Column) -> Column:
        return column.converted(self, "ordinal", column.ranked().values, column.order)


@dataclass(frozen=True)
class Pooled:
    """The commonest classes, and one more for all the others."""

    classes: list[str]

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        if len(column.levels) <= MOST_LEVELS:
            return None
        commonest = np.argsort(-column.counts, kind="stable")[: MOST_LEVELS - 1]
        return cls([str(column.levels[code]) for code in commonest])

    @property
    def meaning(self) -> str:
        return f"its {len(self.classes)} commonest classes, and one for the rest"

    def apply(self, column: Column) -> Column:
        codes = {name: float(code) for code, name in enumerate(self.classes)}
        values = column.mapped(np.array([codes.get(str(c), len(codes)) for c in column.levels]))
        return column.converted(self, "category", values, (*self.classes, POOLED), order=())


def stripped(column: Column) -> list[str]:
    return [str(level).strip() for level in column.levels]


def parsed(column: Column, by: Conversion, kind: Kind, per_level: Floats) -> Column:
    """A column of text with these values for its levels. A level that has none is a stray."""
    values = column.mapped(np.where(np.abs(per_level) <= LARGEST, per_level, np.nan))
    strays = None
    if (lost := np.isnan(values) & ~column.missing).any():
        own, codes = np.unique(column.codes[lost], return_inverse=True)
        marked = np.full(len(values), np.nan)
        marked[lost] = codes
        strays = Column(column.name, "text", marked, tuple(column.levels[code] for code in own))
    return column.converted(by, kind, values, order=(), strays=strays)
