"""The value of an oddly written text, in its column's usual form."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from critickit.auditing.cells import DIGITS, NumberStyle, as_column, date_like, typed_value
from critickit.auditing.spellings import LONG_TEXT, is_mistyped
from critickit.data.columns import Column
from critickit.data.dates import DATE, Dates
from critickit.data.quantities import Quantities, is_currency, split_quantity, unit_ratio

_CURRENCIES = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_RANGE = re.compile(r"(\d+)( ?[-–—]+ ?)(\d+)")
#: One part of a quantity, such as the "36 min." of "1 hr. 36 min.".
_PART = re.compile(r"(\d[\d.,]* ?[^\W\d]+)[., ]*")


class Recast(NamedTuple):
    text: str | None = None
    #: Whether it is surely the same value.
    sure: bool = False


def is_quantity(text: str) -> bool:
    """Whether a text is a number, with or without a unit. "12A" and "2021 Q2" are names."""
    return bool(split_quantity(text)) and not re.fullmatch(r"\d+(?:[A-Z]|\W*[A-Z]\d)", text)


@dataclass(frozen=True, eq=False)
class UsualForm:
    """A column's commonest form, known by examples of which the first is the commonest text."""

    examples: list[str]
    #: Whether its digits name things and have one length, as those of a phone number do.
    is_code: bool

    def recast(self, group: list[str]) -> list[Recast]:
        """Rewrite texts that share some other form in this one, as far as that can be done."""
        group = [text.strip() for text in group]
        example = self.examples[0]
        if DATE.fullmatch(example) and not self.is_code:
            found = self._dates(group)
        else:
            way = self._quantity if is_quantity(example) else self._range
            found = list(map(self._code if self.is_code else way, group))
        return [
            own if own.text else self._without_remark(t)
            for own, t in zip(found, group, strict=True)
        ]

    def _without_remark(self, text: str) -> Recast:
        """Extract the one usual value from a text such as "7:10 p.m. (estimated)" or "7.4/10"."""
        bare = re.sub(r"/10+$", "", text)
        parts = self._pattern.findall(bare)
        # In "5 ft 9in" a number is only a part of the value.
        several = is_quantity(self.examples[0]) and len(DIGITS.findall(bare)) > 1
        is_part = len(parts) == 1 and parts[0] != text and not several
        return Recast(parts[0] if is_part else None)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """A regular expression for any text in the usual form."""

        def any_like(run: re.Match[str]) -> str:
            if run[0].isdigit():
                return rf"\d{{{len(run[0])}}}" if self.is_code else r"\d+"
            return rf"[^\W\d_]{{{len(run[0])}}}" if run[0].isalpha() else re.escape(run[0])

        example = self.examples[0]
        if is_quantity(example) and not self.is_code:
            body = DIGITS.pattern.join(map(re.escape, DIGITS.split(example)))
        else:
            body = re.sub(r"(?s)\d+|[^\W\d_]+|.", any_like, example)
        return re.compile(rf"(?<![\w.<>≤≥-])(?:{body})(?![\w+-])")

    def _code(self, text: str) -> Recast:
        """Rewrite a code with the usual separators: "555.010.9999" as "555-010-9999"."""
        example = self.examples[0]
        own, wanted = ([len(run) for run in re.findall(r"\d+", each)] for each in (text, example))
        fits = own == wanted or (sum(own) == sum(wanted) and 1 in (len(own), len(wanted)))
        if not fits or any(map(str.isalpha, text + example)):
            return Recast()
        digits = iter(re.findall(r"\d", text))
        # A short run of digits may have that length by chance.
        return Recast(re.sub(r"\d", lambda _: next(digits), example), sum(own) > LONG_TEXT)

    def _range(self, text: str) -> Recast:
        """Rewrite a range with the usual dash: the pages "12--19" as "12-19"."""
        usual, own = _RANGE.fullmatch(self.examples[0]), _RANGE.fullmatch(text)
        return Recast(own[1] + usual[2] + own[3]) if usual and own else Recast()

    def _dates(self, group: list[str]) -> list[Recast]:
        """Parse dates by a format of their own, and write them in the usual one."""
        usual, own = self._date_format, Dates.fit(column := as_column(group))
        if not (usual and own):
            return [Recast()] * len(group)
        read = own.apply(column)
        values = Column("", "date", read.values, zone=read.zone)
        dates = [typed_value(values, row) for row in range(len(group))]
        # Neither order nor the century may be in doubt, and no part may be lost or made up.
        formats = "".join(own.formats + usual.formats)
        sure = not (
            usual.rival or own.rival or "%y" in formats or ":" in group[0] + self.examples[0]
        )
        sure &= all(map(DATE.fullmatch, group))
        return [
            Recast(date and date_like(date, usual.formats[0], self.examples), sure)
            for date in dates
        ]

    @cached_property
    def _date_format(self) -> Dates | None:
        return Dates.fit(as_column(self.examples))

    def _quantity(self, text: str) -> Recast:
        """Rewrite an amount in the usual style and unit, if its unit is known or convertible."""
        style = self.style
        unit = (style.before + style.after).strip(" .")
        if converted := self._converted(text):
            return converted
        if not is_quantity(text) or math.isnan(number := style.read(text)):
            return Recast()
        own, same = DIGITS.sub("", text).strip(" .-+−()"), style.write(number)
        own, unit = (_CURRENCIES.get(each, each) for each in (own, unit))
        if own.lower() == unit.lower():
            return Recast(same, True) if own == unit or self._any_case else Recast()
        own, unit = own.lower(), unit.lower()
        if len(unit) > LONG_TEXT / 2 and is_mistyped(own, unit):
            return Recast(same, True)
        if not self._is_plausible(number):
            is_share = own == "%" and not unit and self._is_plausible(number / 100)
            return Recast(style.write(number / 100)) if is_share else Recast()
        if not own or (not unit and (own == "%" or is_currency(own.upper()))):
            return Recast(same, True)
        # "12 ounces" is "12 oz", but "12 lb" is not "12 kg", nor "12 mg" "12 ml".
        spelt_out = own[0] == unit[:1] and min(len(own), len(unit)) < 4 <= max(len(own), len(unit))
        return Recast(same) if spelt_out or (len(own) > 1 and not unit) else Recast()

    def _converted(self, text: str) -> Recast | None:
        """Convert a text such as "2500 g" or "1 hr. 36 min." to the usual unit, or return None."""
        _, usual = split_quantity(self.style.write(1)) or ("", "")
        parts = _PART.findall(text)
        units = [(split_quantity(part) or ("", ""))[1] for part in parts]
        ratios = np.array([unit_ratio(unit, usual) for unit in units])
        if _PART.sub("", text) or (ratios == 1).all() or np.isnan(ratios).any():
            return None
        number = float(ratios @ list(map(self.style.read, parts)))
        if not self._is_plausible(number):
            return Recast()
        return Recast(self.style.write(number), number.is_integer())

    @cached_property
    def style(self) -> NumberStyle:
        return NumberStyle.fit(self.examples)

    @cached_property
    def _any_case(self) -> bool:
        reading = Quantities.fit(as_column(self.examples))
        return bool(reading and reading.any_case)

    @cached_property
    def _numbers(self) -> tuple[float, float]:
        numbers = np.array(list(map(self.style.read, self.examples)))
        return np.fmin.reduce(numbers), np.fmax.reduce(numbers)

    def _is_plausible(self, number: float) -> bool:
        low, high = self._numbers
        return low - abs(low) / 2 <= number <= high + abs(high)
