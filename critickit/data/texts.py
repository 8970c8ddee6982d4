"""Recognising text that stands for something else: a number, a quantity, a date, or nothing."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from critickit.core.arrays import Bools

#: So many of a column's different texts are enough to tell what they are.
MOST_READ_LEVELS = 200
#: With these, a column may have a few texts of another kind and still be read as one.
NEARLY_ALL = 0.9

PLAIN_NUMBER = re.compile(r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
# Digits in thousands or in one run, and decimals. A leading zero marks a code, and no number.
_DIGITS = r"(?!0\d)(?:\d{1,3}(?:[\s.,']\d{2,3})*[\s.,']\d{3}|\d+|(?=[.,]\d))(?:[.,]\d*)?"
_SIZE = rf"[$€£]?\s*{_DIGITS}(?:[eE][-+]?\d+)?\s*[%$€£]?"
#: Accounts write a negative amount as "(2.50)" or "2.50-".
_DEBIT = re.compile(rf"\(({_SIZE})\)|({_SIZE})-")
# Without a point or a comma, "(2)" and "20-" are more often classes.
_NUMBER = re.compile(rf"[-+−]?{_SIZE}|(?=.*[.,]\d)(?:{_DEBIT.pattern})")
_CURRENCY = r"[$€£¥₹₩₽]|[A-Z]{1,2}\$|EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|Rs\.?|kr\.?"
_UNIT = (
    r"(?!(?:st|nd|rd|th|s)$)[°µ]?[^\W\d_]{1,10}[²³23]?(?:/[^\W\d_]{1,4}[²³23]?)?\.?"
    r"|[°%$€£¥₹₩₽]|(?<=\s)s"
)
_QUANTITY = re.compile(
    rf"(?P<sign>[-+−]?)(?P<before>{_CURRENCY})?\s*(?P<inner>[-+−]?)(?P<digits>{_DIGITS})"
    rf"\s*(?P<after>{_UNIT})?"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d",
    rf"\d\d?[- ]{_MONTH}[- ]\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}",
)
DATE = re.compile(rf"(?:{'|'.join(_DAYS)})(?:[ T].*)?")
MONTH_OF_YEAR = re.compile(rf"\d{{4}}-(?:0[1-9]|1[0-2])|{_MONTH} \d{{4}}")
CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?i:([ap])\.?m\.?)?")
#: Chinese and Japanese put no space between words, so each of their characters counts as one.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]{2,}")
_GAP_WORDS = frozenset(("", "-", "?", "na", "n/a", "nan", "null", "none"))
_PLACEHOLDER = re.compile(
    r"(?i)[\W_]*(?:n\.?/?a|nan|nat|nil|null|none|missing|unknown|undefined|empty|tb[ad]|-?inf"
    r"(?:inity)?|not? (?:available|applicable|known|given|specified|data|value))?[\W_]*|#\S+[!?]"
)


def is_placeholder(value: object) -> bool:
    """Whether it is a word for nothing, a spreadsheet's error, or only marks and spaces."""
    return isinstance(value, str) and bool(_PLACEHOLDER.fullmatch(value.strip()))


def are_numbers(values: Sequence[Any]) -> tuple[Bools, Bools]:
    """Which values read as numbers, and which as words. The commonest gaps are neither."""
    texts = [str(value).strip() for value in values]
    numeric = np.array([bool(_NUMBER.fullmatch(text)) for text in texts], bool)
    return numeric, ~numeric & np.array([text.lower() not in _GAP_WORDS for text in texts], bool)


def mostly_numbers(levels: Sequence[Any]) -> bool:
    """Whether more of these different values are numbers than words."""
    numeric, words = are_numbers(levels[:: len(levels) // MOST_READ_LEVELS + 1])
    if 4 * numeric.sum() < words.sum():  # which spares reading all of a column of free text
        return False
    numeric, words = are_numbers(levels)
    return bool(numeric.sum() > words.sum())


def examples_of(levels: Sequence[Any]) -> list[str]:
    """Some of a column's different texts, from all over it, without its placeholders."""
    some = levels[:: len(levels) // MOST_READ_LEVELS + 1]
    return [each.strip() for each in some if isinstance(each, str) and not is_placeholder(each)]


def nearly_all(pattern: re.Pattern[str], examples: Sequence[str]) -> list[str]:
    """The examples that match, if nearly all do. One of a few may differ, and one alone is none."""
    found = list(filter(pattern.fullmatch, examples))
    return found if len(found) >= max(NEARLY_ALL * len(examples), 2) else []


def split_quantity(text: str) -> tuple[str, str] | None:
    """The signed digits and the unit, which may be empty: "-$1,200" gives "-1,200" and "$"."""
    if debit := _DEBIT.fullmatch(text):
        text = f"-{debit[1] or debit[2]}"
    if not (match := _QUANTITY.fullmatch(text)) or not match["digits"]:
        return None
    unit = ((match["before"] or "") + (match["after"] or "")).removesuffix(".")
    sign = (match["sign"] or match["inner"]).replace("−", "-")
    return sign + match["digits"], unit.removesuffix("s") if len(unit) > 2 else unit


def disguise(levels: Sequence[Any]) -> tuple[str, str, str] | None:
    """What nearly all of these texts really are, an example, and how to convert them."""
    examples = examples_of(levels)
    if dates := nearly_all(DATE, examples):
        return "dates as text", dates[0], "Convert them with pandas.to_datetime."
    numbers = list(filter(_NUMBER.fullmatch, examples))
    formatted = [text for text in numbers if not PLAIN_NUMBER.fullmatch(text)]
    if formatted and 2 * len(numbers) > len(examples):
        remedy = (
            "Read the file with thousands= or decimal= (pandas.read_csv), or strip the marks and "
            "call pandas.to_numeric."
        )
        return "numbers as text", formatted[0], remedy
    parts = {text: split_quantity(text) for text in nearly_all(_QUANTITY, examples)}
    units = {text: each[1].lower() for text, each in parts.items() if each and each[1]}
    # Seats such as 12A and 7C have many "units", and a quantity has one, or a few for many values.
    spaced = all(len(text.split()) > 1 for text in units)
    most_units = min(len(units) // 3, 3) * spaced or 1
    if len(units) > NEARLY_ALL * len(parts) and len(set(units.values())) <= most_units:
        remedy = "Strip the unit (Series.str.replace), and call pandas.to_numeric."
        return "quantities as text", next(iter(units)), remedy
    return None
