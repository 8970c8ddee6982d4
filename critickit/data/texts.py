"""Patterns in text: placeholders, words, contacts, a text's shape, and the spellings of a class."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

#: So many of a column's different texts are enough to tell what they are.
MOST_READ_LEVELS = 200
#: The share of a column's texts that must be of one kind for it to be read as that kind.
NEARLY_ALL = 0.9

#: Vowel signs and accents. They are parts of a word, but Python's \w does not match them.
MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
#: Chinese and Japanese put no space between words, so each of their characters counts as one.
_LETTER = r"[^\W\d_\u3040-\u9fff]"
WORD = re.compile(rf"[\u3040-\u9fff]|{_LETTER}(?:{_LETTER}|[{MARKS}])+")
EMAIL = re.compile(r"(?:[^<>@]*<)?[^\s@<>]+@[^\s@<>]+\.\w{2,}>?")
#: A phone number: with a country code, a bracketed area code, a trunk prefix, or US grouping.
PHONE = re.compile(
    r"(?:(?=(?:\D*\d){9})(?:\+[1-9]|\(\d{2,5}\)|0\d{1,4}[ -])[\d ()-]{6,18}"
    r"|(?:\+?1[-. ])?\d{3}[-.]\d{3}[-.]\d{4}|\d{3} \d{3} \d{4})(?: ?(?:x|ext\.?) ?\d+)?"
)
_PLACEHOLDER = re.compile(
    r"(?i)[\W_]*(?:n\.?/?a|nan|nat|nil|null|none|missing|unknown|undefined|empty|tb[ad]|-?inf"
    r"(?:inity)?|not? (?:available|applicable|known|given|specified|data|value))?[\W_]*|#\S+[!?]"
)


def is_placeholder(value: object) -> bool:
    """Whether it stands for a missing value: "N/A", a spreadsheet's error, or only punctuation."""
    return isinstance(value, str) and bool(_PLACEHOLDER.fullmatch(value.strip()))


def sample_of(levels: Sequence[Any]) -> Sequence[Any]:
    """A systematic sample of a column's different values."""
    return levels[:: len(levels) // MOST_READ_LEVELS + 1]


def examples_of(levels: Sequence[Any]) -> list[str]:
    """A sample of a column's different texts, stripped, and without its placeholders."""
    some = sample_of(levels)
    return [each.strip() for each in some if isinstance(each, str) and not is_placeholder(each)]


def is_nearly_all(count: int, examples: Sequence[str]) -> bool:
    """Whether so many of the examples are enough to decide their column's type. One is not."""
    return count >= max(NEARLY_ALL * len(examples), 2)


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
    """Normalise text to NFKC, with single spaces and without invisible characters."""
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
    stems = (text.casefold().replace("bps", "b") for text in tidy)  # Mbps is as short a code as Mb
    letters = [len(set(filter(str.isalpha, stem))) for stem in stems]
    # Beside a word such as "yes", two letters are a word too.
    fewest = 2 if max(letters, default=0) > 2 else 3
    return [
        text.casefold().removesuffix(".")
        if count >= (4 if any(map(str.isdigit, text)) else fewest)
        else text
        for text, count in zip(tidy, letters, strict=True)
    ]
