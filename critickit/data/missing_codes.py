"""Numbers that stand for a missing value, such as −9999 among temperatures."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from critickit.core.arrays import Bools, Floats
from critickit.core.outliers import fences
from critickit.data.columns import Column
from critickit.data.formatting import date_text
from critickit.data.quantities import is_currency

_NINES = [10.0**digits - 1 for digits in range(2, 11)]
_SURVEY = [97, 98, 888, 997, 998, 8888, 9997, 9998]
_INTEGER_LIMITS = [32767, 65535, 2147483647, 4294967295]
#: The last two are fill values of climate models and netCDF. Any may have been rounded to float32.
_FLOATS = [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9, 1e20, 9.96921e36]
_POSITIVE = [*_NINES, *_SURVEY, *_INTEGER_LIMITS, *_FLOATS, *map(float, map(np.float32, _FLOATS))]
#: The negative codes: the same values negated, and a few more. −999.25 is that of well logs.
_NEGATIVE = [-each for each in (*_POSITIVE, 1, 9, 999.25, 32768, 2147483648)]
_CONVENTIONAL = np.sort([*_NEGATIVE, *_POSITIVE])
#: In seconds since 1970: the end of the year 1, and the start of the year 9999.
_FIRST_DATE, _LAST_DATE = -62_104_060_800, 253_370_764_800
#: A positive code lies so many times the other values' range above them.
FAR = 5
#: Under 100, a code is implausible only on a scale that ends by here, as ratings do.
LONGEST_SCALE = 12
#: −1 and −9 are often real, so they need this many other values to stand apart from.
FEWEST_OTHERS = 5
#: Prices under this often end in nines, so such values are not taken for codes.
LARGEST_PRICE = 10_000
#: "Fee" and "fare" must be whole words, since they are also in "feet", "coffee" and "welfare".
_MONEY_NAME = re.compile(
    r"(?i:price|cost|amount|airfare)|((?<![A-Za-z])|(?<=[a-z])(?=F))(?i:fees?|fares?)(?![A-Za-z])"
)


@dataclass(frozen=True)
class MissingCodes:
    """Values that are conventional codes, and implausible for their column."""

    codes: tuple[float, ...]

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        if column.kind not in ("number", "date"):
            return None
        values = column.values
        ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
        if column.kind == "date":
            codes = np.unique(values[(values < _FIRST_DATE) | (values >= _LAST_DATE)]).tolist()
        elif may_hold_codes(ends):
            distinct = np.unique(values[~column.missing])
            codes = _implausible(distinct, money=_is_money(column))
        else:
            return None
        return cls(tuple(codes)) if codes else None

    @classmethod
    def written_in(cls, column: Column) -> list[object]:
        """A converted column's missing-value codes, written as they are in its strays."""
        codes = [code for way in column.conversions if isinstance(way, cls) for code in way.codes]
        return [_written(column, code) for code in codes]

    def apply(self, column: Column) -> Column:
        if not (lost := np.isin(column.values, self.codes)).any():
            return column.converted(self, column.kind, column.values)
        before = column.strays or Column(column.name, "text", np.full(len(lost), np.nan))
        found, places = np.unique(column.values[lost], return_inverse=True)
        marked = before.values.copy()
        marked[lost] = len(before.levels) + places
        written = [_written(column, code) for code in found.tolist()]
        strays = Column(column.name, "text", marked, (*before.levels, *written))
        values = np.where(lost, np.nan, column.values)
        return column.converted(self, column.kind, values, strays=strays)


def _written(column: Column, code: float) -> object:
    return date_text(code, column.zone) if column.kind == "date" else code


def may_hold_codes(ends: Floats) -> Bools:
    """A quick screen: whether a column's minimum or maximum is a conventional code."""
    return np.asarray(_is_conventional(ends).any(axis=0))


def _is_conventional(values: Floats) -> Bools:
    return np.asarray(_CONVENTIONAL[_CONVENTIONAL[:-1].searchsorted(values)] == values)


def _is_money(column: Column) -> bool:
    unit = getattr(column.conversion, "unit", "")
    return is_currency(unit) or bool(_MONEY_NAME.search(str(column.name)))


def _implausible(distinct: Floats, *, money: bool) -> list[float]:
    """Find the codes among a column's sorted distinct values. They can lie only at its ends."""
    if len(distinct) < 3:
        return []
    codes = np.zeros(len(distinct), bool)
    for end in (slice(None, 3), slice(None, -4, -1)):  # surveys use up to three, side by side
        codes[end] |= np.logical_and.accumulate(_is_conventional(distinct[end]))
    codes[np.isin(distinct, (-1, -9)) & (np.count_nonzero(~codes) < FEWEST_OTHERS)] = False
    real = distinct[~codes]
    if len(real) < 2:
        return []
    found = [value for value in distinct[codes].tolist() if _lies_apart(value, real, money=money)]
    # A plausible one, such as an age of 99, is one more real value, and may make others plausible.
    real = np.setdiff1d(distinct, found)
    return [value for value in found if _lies_apart(value, real, money=money)]


def _lies_apart(value: float, real: Floats, *, money: bool) -> bool:
    """Whether a conventional value is implausible beside these real ones, which are in order."""
    low, high = real[0], real[-1]
    if value < low:
        only_negative = value <= -min(_SURVEY) and low >= 0
        return bool(value < 0 and (only_negative or value <= fences(low, high, 1)[0]))
    if value < 100:
        return bool(value > 0 and high <= LONGEST_SCALE and not money and not (real % 1).any())
    return bool(value >= fences(low, high, FAR)[1] and not (money and value < LARGEST_PRICE))
