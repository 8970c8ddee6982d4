"""What a column holds: values, or else IDs, contacts, names or prose. One rule for every method."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from critickit.data import texts
from critickit.data.columns import MOST_LEVELS, Column, Content
from critickit.data.dates import DATE
from critickit.data.words import split_words

#: A text of fewer words is a name or a code.
FEWEST_WORDS = 3
#: Texts of fewer words that each begin with a capital are names, which tell nothing of a topic.
LONGEST_NAME = 6
_ID_NAME = re.compile(r"(?i:(^|[\W_])id|^index|^unnamed: 0)$|[a-z]I[Dd]$")
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(uu|gu)?id([\W_]|$))|[a-z]I[Dd]$")
_POSTCODE_NAME = re.compile(r"(?i)(^|[\W_])zip([\W_]|code|$)|post(al)?[\W_]?code")
_PHONE_NAME = re.compile(r"(?i)phone|(^|[\W_])(tel|mobile|cell|fax)([\W_]?(no|number))?$")
#: What R, pandas, Arrow and SQL call the row numbers that they write out.
_ROW_NAME = re.compile(
    r"(?i)row[\W_]?(names?|numbers?|num|no|nr|id)|\.\.\.1|level_0|unnamed: 0\.\d|__index_level_0__"
)
_PHONE_DIGITS = re.compile(r"(?:[-+(). /]*\d){7,15}(?:\.0)?")


def content_of(column: Column) -> Content:
    """Classify a converted column as values, IDs, row numbers, names, prose and so on."""
    if column.fault or column.missing.all():
        return "nothing"
    values, varied = column.values, has_many_texts(column)
    if _ROW_NAME.fullmatch(str(column.name)) and 2 * len(pd.unique(values.ravel())) > len(values):
        return "row numbers"
    if (varied or column.kind == "number") and is_row_id(column, shared=True):
        return "id" if is_row_id(column) else "key"
    if not varied:
        return "values"
    if not is_mostly_unique(column):
        return "many classes"
    return "prose" if is_prose(column) else "names"


def holds_contacts(column: Column) -> bool:
    """Whether it holds e-mail addresses or phone numbers, for a column as it was typed."""
    named = _PHONE_NAME.search(str(column.name))
    if column.has_levels:
        examples = texts.examples_of(column.levels)
    elif named and column.kind == "number":
        examples = list(map(str, column.examples[~np.isnan(column.examples)]))
    else:
        return False
    phone = _PHONE_DIGITS if named else texts.PHONE
    found = sum(bool(texts.EMAIL.fullmatch(text) or phone.fullmatch(text)) for text in examples)
    return 2 * found > len(examples) and not any(map(DATE.fullmatch, examples[:5]))


def has_id_name(name: Hashable, *, or_postcode: bool = False) -> bool:
    """Whether a column's name says that its numbers name things, as "brewery_id" does."""
    return bool(_ID_NAME.search(str(name)) or (or_postcode and _POSTCODE_NAME.search(str(name))))


def is_row_id(column: Column, *, shared: bool = False) -> bool:
    """Whether it holds distinct whole numbers or codes, and is named like an ID or row numbers.

    With ``shared``, a key that several rows have, such as an order's, counts too.
    """
    name = str(column.name)
    is_key = shared and _KEY_NAME.search(name)
    if name and not (is_key or has_id_name(name) or _ROW_NAME.fullmatch(name)):
        return False
    present = column.values[~column.missing]
    whole = column.has_levels or (column.kind == "number" and not (present % 1).any())
    fewest = min(MOST_LEVELS + 1, len(present)) if is_key else len(present)
    return whole and len(pd.unique(present)) >= fewest


def is_mostly_unique(column: Column) -> bool:
    """Whether most rows have a class to themselves, as with names or free text."""
    most = max(np.count_nonzero(~column.missing) / 2, 2)
    return column.has_levels and len(column.levels) > most


def has_many_texts(column: Column) -> bool:
    """Whether it has too many levels to be classes: very many, or text that is mostly unique."""
    many = len(column.levels) > MOST_LEVELS
    return column.has_levels and (many or (column.kind == "text" and is_mostly_unique(column)))


def is_prose(column: Column) -> bool:
    """Whether its texts are phrases or sentences, and neither codes nor names."""
    examples = texts.examples_of(column.levels)
    # An address or a path has many runs of letters, but they are no words of a sentence.
    words = [split_words(text) for text in examples if " " in text or not text.isascii()]
    every = [word for each in words for word in each]
    if not examples or (length := len(every) / len(examples)) < FEWEST_WORDS:
        return False
    capitals = np.mean([word[0].isupper() for word in every])
    return length >= LONGEST_NAME or bool(capitals < texts.NEARLY_ALL)
