"""Text that stands for something else: a number, a quantity with its unit, or a date."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from critickit.core.arrays import Bools, Ints

#: A header, units or a total take up no more rows than this at either end of a file.
EDGE_ROWS = 5
MOST_READ_LEVELS = 200
# Digits in thousands or in one run, and decimals. A leading zero marks a code, and no number.
_DIGITS = r"(?!0\d)(?:\d{1,3}(?:[\s.,']\d{2,3})*[\s.,']\d{3}|\d+|(?=[.,]\d))(?:[.,]\d*)?"
_NUMBER = rf"[-+−]?[$€£]?\s*{_DIGITS}(?:[eE][-+]?\d+)?\s*[%$€£]?"
_CURRENCY = r"[¥₹₩₽]|[A-Z]{1,2}\$|EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|Rs\.?|kr\.?"
_UNIT = r"(?!(?:st|nd|rd|th|s)$)[°µ]?[^\W\d_]{1,10}[²³23]?(?:/[^\W\d_]{1,4}[²³23]?)?\.?|°|[¥₹₩₽]"
_QUANTITY = re.compile(rf"({_CURRENCY})\s*[-+−]?{_DIGITS}|[-+−]?{_DIGITS}\s*({_UNIT}|(?<=\s)s)")
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d",
    rf"\d\d?[- ]{_MONTH}[- ]\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}",
)
_DATE = re.compile(rf"(?:{'|'.join(_DAYS)})(?:[ T].*)?")
_GAP_WORDS = ("", "-", "?", "na", "n/a", "nan", "null", "none")


def are_numbers(values: Sequence[Any]) -> tuple[Bools, Bools]:
    """Which values read as numbers, and which as words. A word for a gap is neither."""
    texts = pd.Series([str(value).strip() for value in values], dtype=object)
    numeric = texts.str.fullmatch(_NUMBER).to_numpy(bool)
    return numeric, ~numeric & ~texts.str.lower().isin(_GAP_WORDS).to_numpy(bool)


def refuse_numbers_as_text(name: Hashable, levels: Sequence[Any], codes: Ints) -> None:
    numeric, words = are_numbers(levels)
    # Words for a gap are what usually turns a numeric column into text, so they have no vote.
    if numeric.sum() <= words.sum():
        return
    remedy = (
        "Convert it to numbers (pandas.read_csv has decimal= and thousands=), "
        "or to the category type if the values are codes."
    )
    if (strays := np.flatnonzero(words[codes] & (codes >= 0))).size:
        first = int(strays[0])
        stray = f"The row at position {first} holds {levels[codes[first]]!r}"
        if strays[-1] < EDGE_ROWS:
            remedy = (
                f"{stray}. If that is a row of units, or the header below a title, skip the stray "
                "row when you read the file (pandas.read_csv has skiprows=). If not, correct it."
            )
        elif first >= len(codes) - EDGE_ROWS:
            remedy = f"{stray}, like a footer. Drop that row, and convert the column to numbers."
        else:
            remedy = f"{stray}. {remedy}"
    example = str(levels[int(numeric.argmax())]).strip()
    raise ValueError(f"Column {name!r} is text, but looks numeric ({example!r}). {remedy}")


def disguise(levels: Sequence[Any]) -> str | None:
    """What nearly all of these texts really are, with an example and how to convert them."""
    texts = [level.strip() for level in levels[:MOST_READ_LEVELS] if isinstance(level, str)]
    texts = [text for text in texts if text.lower() not in _GAP_WORDS]
    enough = max(0.9 * len(texts), 2)
    if len(dates := list(filter(_DATE.fullmatch, texts))) >= enough:
        return f"dates as text ({dates[0]!r}), which pandas.to_datetime would make usable"
    matches = [match for text in texts if (match := _QUANTITY.fullmatch(text))]
    units = {(match[1] or match[2]).lower().removesuffix("s") for match in matches}
    # Seats such as 12A and 7C have many "units", and a quantity has one, or a few for many values.
    spaced = all(len(match[0].split()) > 1 for match in matches)
    if len(matches) >= enough and len(units) <= (min(len(matches) // 3, 3) * spaced or 1):
        return (
            f"quantities as text ({matches[0][0]!r}), which become usable once you strip the unit "
            "(Series.str.replace) and call pandas.to_numeric"
        )
    return None
