"""Recognising text that stands for something else: a number, a quantity, a date, or nothing."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from critickit.core.arrays import Bools

#: So many of a column's different texts are enough to tell what they are.
MOST_READ_LEVELS = 200
#: With these, a column may have a few texts of another kind and still be read as one.
NEARLY_ALL = 0.9

PLAIN_NUMBER = re.compile(r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
# Digits in thousands or in one run, and decimals. A leading zero marks a code, and no number.
_DIGITS = r"(?!0\d)(?:\d{1,3}(?:[\s.,'’]\d{2,3})*[\s.,'’]\d{3}|\d+|(?=[.,]\d))(?:[.,]\d*)?"
_SIGNS = "$£¥฿₠-₿"  # the last are the whole block of Unicode's currency signs
_SIZE = rf"[{_SIGNS}]?\s*{_DIGITS}(?:[eE][-+]?\d+)?\s*[%{_SIGNS}]?"
#: Accounts write a negative amount as "(2.50)", "$(2.50)" or "2.50-".
_DEBIT = re.compile(rf"([{_SIGNS}]?)\s*\(({_SIZE})\)|({_SIZE})-")
# Without a point or a comma, "(2)" and "20-" are more often classes.
_NUMBER = re.compile(rf"[-+−]?{_SIZE}|(?=.*[.,]\d)(?:{_DEBIT.pattern})")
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
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}年\d\d?月\d\d?日",
    r"\d\d?(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d",
    rf"{_DAY}(?:[-/ ]{_MONTH}(?:[-/]|,? )\d\d(?:\d\d)?|{_MONTH}\d{{4}})",
    rf"{_MONTH}[- ]{_DAY}(?:-|,? )\d{{4}}|\d{{4}}[- ]{_MONTH}[- ]\d\d?",
)
_WEEKDAY = r"(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
DATE = re.compile(rf"(?P<day>(?:{_WEEKDAY})?(?:{'|'.join(_DAYS)}))(?P<time>(?:,? |T|:).*)?")
#: As C's ctime writes it, with the year after the time.
LOG_DATE = re.compile(rf"{_WEEKDAY}{_MONTH} +\d\d? \d\d:\d\d:\d\d(?P<zone> [-+]\d{{4}})? \d{{4}}")
MONTH_OF_YEAR = re.compile(
    rf"\d{{4}}-(?:0[1-9]|1[0-2])|[12]\d{{3}}[/M](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])[-/][12]\d{{3}}"
    rf"|{_MONTH}(?:-|,? )\d{{4}}|[12]\d{{3}} {_MONTH}"
)
QUARTER = re.compile(r"[12]\d{3}[- ]?Q[1-4]|Q[1-4][- ][12]\d{3}")
CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?i:([ap])\.?m\.?)?")
#: As pandas writes a duration, or in hours, minutes and seconds.
DURATION = re.compile(r"(?:-?\d+ days?,? \+?)?\d+:[0-5]\d:[0-5]\d(?:\.\d+)?")
#: Vowel signs and accents. They are parts of a word, but Python's \w does not match them.
MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
#: Chinese and Japanese put no space between words, so each of their characters counts as one.
_LETTER = r"[^\W\d_\u3040-\u9fff]"
WORD = re.compile(rf"[\u3040-\u9fff]|{_LETTER}(?:{_LETTER}|[{MARKS}])+")
EMAIL = re.compile(r"(?:[^<>@]*<)?[^\s@<>]+@[^\s@<>]+\.\w{2,}>?")
#: With a country's code, an area's in brackets, or a trunk prefix, or grouped as in North America.
PHONE = re.compile(
    r"(?:(?=(?:\D*\d){9})(?:\+[1-9]|\(\d{2,5}\)|0\d{1,4}[ -])[\d ()-]{6,18}"
    r"|(?:\+?1[-. ])?\d{3}[-.]\d{3}[-.]\d{4}|\d{3} \d{3} \d{4})(?: ?(?:x|ext\.?) ?\d+)?"
)
_GAP_WORDS = frozenset(("", "-", "?", "na", "n/a", "nan", "null", "none", "inf", "-inf"))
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
        text = f"-{debit[1] or ''}{debit[2] or debit[3]}"
    if not (match := _QUANTITY.fullmatch(text)) or not match["digits"]:
        return None
    unit = ((match["before"] or "") + (match["after"] or "")).removesuffix(".")
    sign = (match["sign"] or match["inner"]).replace("−", "-")
    return sign + match["digits"].replace("’", "'"), unit.removesuffix("s") if unit[2:] else unit


def shape(text: str) -> str:
    """The text with each run of digits as 9, and of letters as A, a or (beyond ASCII) é.

    >>> shape("AB-120"), shape("Zürich  8")
    ('A-9', 'Aéa  9')
    """
    return re.sub(r"([Aaé9])(?=\1)", "", "".join(map(_symbol, text)))


@cache
def _symbol(letter: str) -> str:
    if letter.isalpha() or letter in MARKS:
        return ("A" if letter.isupper() else "a") if letter.isascii() else "é"
    return "9" if letter.isdigit() else letter


def tidied(text: str) -> str:
    """In Unicode's normal form, with single spaces, and without characters that cannot be seen."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    if spaced.isprintable():
        return spaced
    # A joiner is part of the spelling of an emoji, and of a word in Persian or Sinhala.
    return "".join(c for c in spaced if c.isprintable() or c in "\u200c\u200d").strip()


def spellings(values: Sequence[Any]) -> list[str]:
    """For each of a column's different values a key, which the spellings of one class share.

    Spaces never tell classes apart. Capitals and a closing full stop do so only in short codes,
    such as the genotypes AA and Aa, or 5 mW and 5 MW.
    """
    tidy = [tidied(str(value)) for value in values]
    letters = [len(set(filter(str.isalpha, text.casefold()))) for text in tidy]
    # Beside a word such as "yes", two letters are a word too.
    fewest = 2 if max(letters, default=0) > 2 else 3
    return [
        text.casefold().removesuffix(".")
        if count >= (4 if any(map(str.isdigit, text)) else fewest)
        else text
        for text, count in zip(tidy, letters, strict=True)
    ]


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))
