"""Numbers in text: as Python writes them, or as people do, with marks for thousands and a unit."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from critickit.data import texts
from critickit.data.columns import MOST_LEVELS, Column

#: A word among numbers is a class of its own if it has this share of the rows, and this many.
REGULAR_SHARE, REGULAR_ROWS = 0.01, 3
#: With at most this many levels, "none" is a level, as among doses, and no missing value.
MOST_DOSES = 10

PLAIN_NUMBER = re.compile(r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
# Digits in thousands or in one run, and decimals. A leading zero marks a code, and no number.
_DIGITS = r"(?!0\d)(?:\d{1,3}(?:[\s.,'’]\d{2,3})*[\s.,'’]\d{3}|\d+|(?=[.,]\d))(?:[.,]\d*)?"
#: The digits that are well formed under each decimal mark.
_GROUPED = {
    ".": re.compile(r"[-+]?(?:\d{1,3}(?:[\s,']\d{2,3})*[\s,']\d{3}|\d*)(?:\.\d*)?"),
    ",": re.compile(r"[-+]?(?:\d{1,3}(?:[\s.']\d{3})+|\d*)(?:,\d*)?"),
}
_SIGNS = "$£¥฿₠-₿"  # the last are the whole block of Unicode's currency signs
_SIZE = rf"[{_SIGNS}]?\s*{_DIGITS}(?:[eE][-+]?\d+)?\s*[%{_SIGNS}]?"
#: Accounts write a negative amount as "(2.50)", "$(2.50)" or "2.50-".
_DEBIT = re.compile(rf"([{_SIGNS}]?)\s*\(({_SIZE})\)|({_SIZE})-")
_CURRENCY = (
    rf"[{_SIGNS}]|[A-Z]{{1,2}}\$|Rs\.?|kr\.?|EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK"
    r"|AED|BRL|CZK|HKD|HUF|IDR|ILS|KES|KRW|MXN|MYR|NGN|NZD|PHP|PKR|PLN|RUB|SAR|SGD|THB|TRY|ZAR"
    # Before bare digits, these letters are more often part of a code.
    r"|(?:R[Mp]?)(?= ?\d[\d ]*[.,]\d\d)"
)
_LETTERS = r"[^\W\d_]"
_UNIT = (
    rf"(?!(?:st|nd|rd|th|s)$)[°µ]?(?:(?:sq|cu|fl)\.? )?{_LETTERS}{{1,10}}[²³23]?"
    rf"(?:/{_LETTERS}{{1,4}}[²³23]?)?\.?|/{_LETTERS}{{1,5}}|[°%{_SIGNS}]|(?<=\s)s"
)
_QUANTITY = re.compile(
    rf"(?P<sign>[-+−]?)(?P<before>{_CURRENCY})?\s*(?P<inner>[-+−]?)(?P<digits>{_DIGITS})"
    rf"\s*(?P<after>{_UNIT})?"
)
#: Units in which a capital changes the meaning: milli and mega, bits and bytes.
_CASED_UNIT = re.compile(r"(?i:m(?:w|wh|v|a|j|pa|hz|n|bq|ev))|[kKMGT][bB](?:/s|ps)?")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")  # noqa: RUF001
#: After an amount of money, as in "$1.2M", these letters are powers of ten and no unit.
_POWERS = {"k": 3, "K": 3, "m": 6, "M": 6, "B": 9, "bn": 9}
_ROUND_SUM = re.compile(f"(.+?)({'|'.join(_POWERS)})")
_PREFIXES = {"m": 1e-3, "": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
#: For each dimension, the sizes of its units. Saved files rely on them.
_DIMENSIONS: tuple[dict[str, float], ...] = (
    {"µg": 1e-6, "mcg": 1e-6, "mg": 1e-3, "g": 1, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"ml": 1, "cl": 10, "dl": 100, "l": 1000},
    {"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60}
    | {"h": 3600, "hr": 3600, "hour": 3600, "day": 86_400, "week": 604_800}
    | {"month": 2_629_800, "yr": 31_557_600, "year": 31_557_600},
    *(
        {prefix + base: size for prefix, size in _PREFIXES.items()}
        for base in ("W", "Wh", "V", "J", "Pa", "Hz")
    ),
    {"kB": 1, "KB": 1, "MB": 2**10, "GB": 2**20, "TB": 2**30},
)


def split_quantity(text: str) -> tuple[str, str] | None:
    """The signed digits and the unit, which may be empty: "-$1,200" gives "-1,200" and "$"."""
    if debit := _DEBIT.fullmatch(text):
        text = f"-{debit[1] or ''}{debit[2] or debit[3]}"
    if not (match := _QUANTITY.fullmatch(text)) or not match["digits"]:
        return None
    unit = ((match["before"] or "") + (match["after"] or "")).removesuffix(".")
    sign = (match["sign"] or match["inner"]).replace("−", "-")
    is_rate = unit.lower().endswith(("/s", "bps"))
    return sign + match["digits"].replace("’", "'"), unit if is_rate else _singular(unit)


def _singular(unit: str) -> str:
    return unit.removesuffix("s") if unit[2:] else unit


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def unit_ratio(unit: str, to: str) -> float:
    """The conversion factor between two units, or NaN unless they are of one known dimension.

    >>> unit_ratio("KG", "g"), unit_ratio("kg", "ml")
    (1000.0, nan)
    """
    for sizes in _DIMENSIONS:
        own, other = (sizes.get(each) or sizes.get(each.lower()) for each in (unit, to))
        if own and other:
            return own / other
    return np.nan


def mostly_numbers(column: Column) -> bool:
    """Whether most of its different values, placeholders aside, are plain numbers."""
    examples = texts.examples_of(list(map(str, texts.sample_of(column.levels))))
    return 2 * sum(map(bool, map(PLAIN_NUMBER.fullmatch, examples))) > len(examples)


@dataclass(frozen=True)
class Numbers:
    """Numbers as Python writes them. Any other text is a stray."""

    meaning = "numbers"

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        return cls() if mostly_numbers(column) and not _is_categorical(column, cls.number) else None

    def apply(self, column: Column) -> Column:
        return column.parsed(self, "number", list(map(self.number, column.level_texts)))

    @staticmethod
    def number(text: str) -> float:
        """The number in one text, or NaN."""
        return float(text.replace("−", "-")) if PLAIN_NUMBER.fullmatch(text) else np.nan


@dataclass(frozen=True)
class Quantities:
    """Numbers as people write them, such as "$1,200.50" or "12 kg". A cell may lack the unit."""

    unit: str
    decimal: str = "."
    #: Whether "KG" is "kg". "MW" is not "mW".
    any_case: bool = True
    #: Whether it converts "500 g" to 0.5 kg, and full-width digits. In older files it does not.
    converts: bool = False

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        examples = [text.translate(_FULL_WIDTH) for text in texts.examples_of(column.levels)]
        parts = list(filter(None, map(split_quantity, examples)))
        if not texts.is_nearly_all(len(parts), examples):
            return None
        if all(re.fullmatch(r"\d+-|\(\d+\)", text) for text in examples):
            return None  # age bands such as "50-" and footnotes such as "(2)" are no debits
        unit = _usual_unit(parts, examples)
        way = cls(unit, _decimal_mark(parts, unit), not _CASED_UNIT.fullmatch(unit), converts=True)
        if not texts.is_nearly_all(np.isfinite(list(map(way.number, examples))).sum(), examples):
            return None
        # One cell in thousands may be all that has a mark or a unit, so none is passed over.
        marked = (text for text in column.level_texts if not PLAIN_NUMBER.fullmatch(text))
        needed = any(np.isfinite(way.number(text)) for text in marked)
        return way if needed and not _is_categorical(column, way.number) else None

    @property
    def meaning(self) -> str:
        unit = f" in {self.unit}" if self.unit else ""
        return f"numbers{unit}" + (", with decimal commas" if self.decimal == "," else "")

    def apply(self, column: Column) -> Column:
        return column.parsed(self, "number", list(map(self.number, column.level_texts)))

    def number(self, text: str) -> float:
        """The number in one text, or NaN."""
        text = text.translate(_FULL_WIDTH) if self.converts and not text.isascii() else text
        digits, unit = split_quantity(text) or ("", None)
        if unit is None or not _GROUPED[self.decimal].fullmatch(digits):
            return np.nan
        unit, power = (unit, 0) if self.has_unit(unit) else _without_power(unit)
        digits = re.sub(rf"[^-\d{self.decimal}]", "", digits).replace(",", ".")
        number = float(f"{digits}e{power}")
        if self.has_unit(unit):
            return number
        # Rounded, so that 700 g equals 0.7 kg.
        return float(f"{number * unit_ratio(unit, self.unit):.14g}") if self.converts else np.nan

    def has_unit(self, unit: str) -> bool:
        own, other = _singular(self.unit), _singular(unit)
        return other in ("", own) or (self.any_case and other.lower() == own.lower())


def units_of(column: Column) -> list[str]:
    """The units of a column of quantities that has a few of them, such as g and kg. Else none."""
    examples = texts.examples_of(column.levels)
    parts = [each for text in examples if " " in text and (each := split_quantity(text))]
    units = list(dict.fromkeys(unit for _, unit in parts if unit))
    few = 1 < len(units) <= min(len(parts) // 3, 3)
    return units if few and texts.is_nearly_all(len(parts), examples) else []


def _without_power(unit: str) -> tuple[str, int]:
    match = _ROUND_SUM.fullmatch(unit)
    return (match[1], _POWERS[match[2]]) if match and is_currency(match[1]) else (unit, 0)


def _usual_unit(parts: list[tuple[str, str]], examples: list[str]) -> str:
    """The commonest unit, or "". A rare "$" or " kg" counts, but not the B of a rare "12B"."""
    units = Counter(_without_power(unit)[0] for _, unit in parts if unit)
    if not units:
        return ""
    unit = max(units, key=units.__getitem__)
    alike = sum(
        count
        for each, count in units.items()
        if each.lower() == unit.lower() or unit_ratio(each, unit) > 0
    )
    plain = is_currency(unit) or any(f" {unit}" in text for text in examples)
    return unit if plain or 2 * alike >= len(parts) else ""


def _decimal_mark(parts: list[tuple[str, str]], unit: str) -> str:
    """Infer the decimal mark: the one under which more of these numbers are well formed.

    A mark before exactly three digits is well formed both ways. It is decimal after a lone zero.
    Otherwise a comma marks thousands, and so does a point in euros or beside whole hundreds.
    """
    numbers = [digits.lstrip("+-") for digits, _ in parts]
    points, commas = (sum(bool(_GROUPED[mark].fullmatch(n)) for n in numbers) for mark in ".,")
    if points != commas:
        return "." if points > commas else ","
    if fractions := [number for number in numbers if number.startswith(("0.", "0,"))]:
        return fractions[0][1]
    # Beside "680 g", "1.250 kg" has a decimal point: only one unit's numbers can be compared.
    if len({unit_ratio(own, unit) for _, own in parts if unit_ratio(own, unit) > 0}) > 1:
        return "."
    whole = [int(number) for number in numbers if number.isdigit()]
    if any("." in number for number in numbers) and max(whole, default=0) < 1000:
        hundreds = bool(unit and whole and np.median(whole) >= 100)
        return "," if hundreds or unit in ("€", "EUR") else "."
    return "."


def _is_categorical(column: Column, number: Callable[[str], float]) -> bool:
    """Whether its digits are codes, as in postcodes, or a word is a class, as K among grades."""
    levels = column.level_texts
    if any(re.fullmatch(r"0\d+", level) for level in levels):
        return True
    if len(levels) > MOST_LEVELS:
        return False
    counts, doses = column.counts, len(levels) <= MOST_DOSES
    regular = max(REGULAR_SHARE * counts.sum(), min(REGULAR_ROWS, counts.sum() / 10))
    return any(
        not texts.is_placeholder(level) or (doses and level.lower() == "none")
        for level, count in zip(levels, counts, strict=True)
        if count >= regular and np.isnan(number(level))
    )
