"""Reading a column of text as what it stands for. Each way is a value that a saved file records."""

import datetime as dt
import re
import warnings
from collections import Counter
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from critickit.core.arrays import Floats
from critickit.core.topics import Topics
from critickit.data import texts as patterns
from critickit.data.columns import LARGEST, Column, Conversion, Kind

POOLED = "(a rare class)"
#: A text of fewer words is a name or a code.
FEWEST_WORDS = 3
DIMENSIONS = 24
#: pandas guesses none of these.
_SHORT_YEARS = ("%m/%d/%y", "%d/%m/%y", "%d-%b-%y", "%d %b %y")
_GROUPED = {
    ".": re.compile(r"[-+]?(?:\d{1,3}(?:[\s,']\d{2,3})*[\s,']\d{3}|\d*)(?:\.\d*)?"),
    ",": re.compile(r"[-+]?(?:\d{1,3}(?:[\s.']\d{3})+|\d*)(?:,\d*)?"),
}


@dataclass(frozen=True)
class Classes:
    """Each different text is a class, whatever it looks like."""

    meaning = "classes"

    def apply(self, texts: Column) -> Column:
        return replace(texts, conversion=self)


@dataclass(frozen=True)
class Numbers:
    """Numbers as Python writes them. Any other text is a stray."""

    meaning = "numbers"

    def apply(self, texts: Column) -> Column:
        numbers = [
            float(text.replace("−", "-")) if patterns.PLAIN_NUMBER.fullmatch(text) else np.nan
            for text in _stripped(texts)
        ]
        return _converted(texts, "number", np.array(numbers), self)


@dataclass(frozen=True)
class Quantities:
    """Numbers as people write them, such as "$1,200.50" or "12 kg". One may lack the unit."""

    unit: str
    decimal: str = "."

    @classmethod
    def of(cls, examples: list[str]) -> Self | None:
        parts = [each for text in examples if (each := patterns.split_quantity(text))]
        if not parts:
            return None
        unit = Counter(unit for _, unit in parts if unit).most_common(1) or [("", 0)]
        if unit[0][1] < len(parts) / 2:  # the K of grades is no unit, nor the B of house numbers
            unit = [("", 0)]
        ways = [cls(unit[0][0], decimal) for decimal in _GROUPED]
        read = {way: np.isfinite(list(map(way._number, examples))).sum() for way in ways}
        best = max(ways, key=read.__getitem__)
        return best if read[best] >= max(patterns.NEARLY_ALL * len(examples), 2) else None

    @property
    def meaning(self) -> str:
        unit = f" in {self.unit}" if self.unit else ""
        return f"numbers{unit}" + (", with decimal commas" if self.decimal == "," else "")

    def apply(self, texts: Column) -> Column:
        numbers = np.array(list(map(self._number, _stripped(texts))))
        return _converted(texts, "number", numbers, self)

    def _number(self, text: str) -> float:
        digits, unit = patterns.split_quantity(text) or ("", None)
        if unit is None or unit.lower() not in ("", self.unit.lower()):
            return np.nan
        if not _GROUPED[self.decimal].fullmatch(digits):
            return np.nan
        return float(re.sub(rf"[^-\d{self.decimal}]", "", digits).replace(",", "."))


@dataclass(frozen=True)
class Dates:
    format: str

    @classmethod
    def of(cls, texts: Column) -> list[Self]:
        """The formats that read the most texts: two if days and months could be swapped."""
        examples = patterns.examples_of(texts.levels)
        shapes = patterns.DATE, patterns.MONTH_OF_YEAR
        if not (
            dates := next(filter(None, (patterns.nearly_all(s, examples) for s in shapes)), [])
        ):
            return []
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of dayfirst=
            guesses = [
                guess_datetime_format(date, dayfirst=dayfirst and not date[:4].isdigit())
                for dayfirst in (False, True)
                for date in dates[:5]
            ]
        formats = dict.fromkeys(filter(None, ["ISO8601", *guesses, *_SHORT_YEARS]))
        ways = [cls(each) for each in formats]
        ways = [
            way for way in ways if np.isfinite(way._seconds(dates)).mean() >= patterns.NEARLY_ALL
        ]
        # All the texts are read, since one 13th of a month settles the order.
        read = {way: way._seconds(_stripped(texts)) for way in ways}
        ways.sort(key=lambda way: np.isnan(read[way]).sum())
        rivals = [
            way
            for way in ways[1:]
            if np.isnan(read[way]).sum() == np.isnan(read[ways[0]]).sum()
            and not np.array_equal(read[way], read[ways[0]], equal_nan=True)
        ]
        return ways[:1] + rivals[:1]

    @property
    def meaning(self) -> str:
        return "dates" if self.format == "ISO8601" else f"dates ({self.format})"

    def apply(self, texts: Column) -> Column:
        dates = _converted(texts, "date", self._seconds(_stripped(texts)), self)
        # One offset throughout is the column's zone. Several are shown in UTC.
        some = patterns.examples_of(texts.levels)[::10]
        zones = {pd.to_datetime([text], format=self.format, errors="coerce").tz for text in some}
        zones.discard(None)
        return replace(dates, zone=dt.UTC if len(zones) > 1 else next(iter(zones), None))

    def _seconds(self, texts: list[str]) -> Floats:
        dates = pd.to_datetime(texts, format=self.format, errors="coerce", utc=True)
        return np.asarray((dates - pd.Timestamp(0, unit="s", tz="UTC")).total_seconds())


@dataclass(frozen=True)
class Times:
    meaning = "times of day"

    def apply(self, texts: Column) -> Column:
        return _converted(texts, "time", np.array(list(map(_clock, _stripped(texts)))), self)


@dataclass(frozen=True)
class Pooled:
    """The commonest classes, and one more for all the others."""

    classes: list[str]

    @classmethod
    def of(cls, texts: Column, most: int) -> Self:
        commonest = np.argsort(-texts.counts, kind="stable")[: most - 1]
        return cls([str(texts.levels[code]) for code in commonest])

    @property
    def meaning(self) -> str:
        return f"its {len(self.classes)} commonest classes, and one for the rest"

    def apply(self, texts: Column) -> Column:
        codes = {name: float(code) for code, name in enumerate(self.classes)}
        values = texts.mapped(np.array([codes.get(str(each), len(codes)) for each in texts.levels]))
        return Column(texts.name, "category", values, (*self.classes, POOLED), conversion=self)


@dataclass(frozen=True, eq=False)
class Words:
    """Free text as an embedding of its words. The first texts that it meets fix the topics."""

    dimensions: int
    seed: int
    topics: Topics | None = field(default=None, compare=False)

    meaning = "free text, by its words"

    def apply(self, texts: Column) -> Column:
        strings = _stripped(texts)
        topics = self.topics or Topics.fit(strings, patterns.WORD, self.dimensions, self.seed)
        vectors = texts.mapped(topics.embed(strings))
        return Column(texts.name, "embedding", vectors, conversion=replace(self, topics=topics))


_BY_NAME: dict[str, Any] = {
    each.__name__.lower(): each
    for each in (Classes, Numbers, Quantities, Dates, Times, Pooled, Words)
}


def to_record(conversion: Any) -> dict[str, Any]:
    settings = {
        each.name: getattr(conversion, each.name) for each in fields(conversion) if each.compare
    }
    return {"as": type(conversion).__name__.lower(), **settings}


def from_record(record: dict[str, Any]) -> Conversion:
    settings = dict(record)
    conversion: Conversion = _BY_NAME[settings.pop("as")](**settings)
    return conversion


def _stripped(texts: Column) -> list[str]:
    return [str(level).strip() for level in texts.levels]


def _converted(texts: Column, kind: Kind, per_level: Floats, conversion: Conversion) -> Column:
    """A level that has no value becomes a stray."""
    values = texts.mapped(np.where(np.abs(per_level) <= LARGEST, per_level, np.nan))
    strays = None
    if (lost := np.isnan(values) & ~texts.missing).any():
        own, codes = np.unique(texts.codes[lost], return_inverse=True)
        marked = np.full(len(values), np.nan)
        marked[lost] = codes
        strays = Column(texts.name, "text", marked, tuple(texts.levels[code] for code in own))
    return Column(texts.name, kind, values, strays=strays, conversion=conversion)


def _clock(text: str) -> float:
    if not (match := patterns.CLOCK.match(text)):
        return np.nan
    hours, minutes, seconds = (float(part or 0) for part in match.groups()[:3])
    if half := match[4]:
        hours = hours % 12 + 12 * (half in "pP")
    return hours * 3600 + minutes * 60 + seconds
