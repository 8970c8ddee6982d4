"""Texts whose form is not their column's usual one."""

import math
import re
from collections import Counter
from collections.abc import Collection

from critickit.arguments import counted
from critickit.auditing.cells import DIGITS
from critickit.auditing.finding import shown
from critickit.auditing.recasting import UsualForm, is_quantity
from critickit.auditing.rows import is_private
from critickit.auditing.spellings import Counts, Fault, grouped, only
from critickit.auditing.thresholds import FEWEST_VALUES, RARE, SEVERAL, few
from critickit.data import texts
from critickit.data.columns import Column
from critickit.data.dates import CLOCK, DATE
from critickit.data.quantities import PLAIN_NUMBER

#: A column with no form in this share of its rows is free text.
LEAST_SHARE = 0.25
#: Texts with at least this many digits may be codes, whose length is fixed by design.
FEWEST_DIGITS = 5

_WORDS = re.compile(r"a(?:[ .'-]+a)*\.?")
#: The X that ends an ISBN or an ISSN is a digit.
_CHECK_DIGIT = re.compile(r"(?<=\d{3})X$")
_MARKED_CODE = re.compile(
    r"^(?:[A-Z]{1,3}-?(?=[A-Z]*-?\d)|[a-z](?=\d+$))|(?<=\d)-?(?:[A-Z]{1,3}|[a-f])$"
)
_MONTH, _DAY, _YEAR = r"(0?\d|1[0-2])", r"(1[3-9]|2\d|3[01])", r"(\2\d{4}\b.*|/\d\d\b.*)"
#: Dates that can only have the day first, and those that can only have the month first.
_ORDERS = {
    "day": re.compile(rf"\s*{_DAY}([-/.]){_MONTH}{_YEAR}"),
    "month": re.compile(rf"\s*{_MONTH}([-/.]){_DAY}{_YEAR}"),
}


def form(text: str) -> str:
    """A text's shape, in which words run together, a quantity keeps its unit and a date its year.

    >>> form("7:10 p.m."), form("N12-AB"), form("1,200.5 ounces"), form("3/4/2021 10:00")
    ('9:9 a', 'a9-a', '9 ounce', '9/9/Y')
    """
    text = text.strip()
    if PLAIN_NUMBER.fullmatch(text):
        return "9"
    if date := DATE.fullmatch(text):
        return _shape(re.sub(r"\d{4}", "\0", date["day"])).replace("\0", "Y")
    if is_quantity(text):
        unsigned = re.sub(r"^[-+−(]|[-)]$", "", text)
        return re.sub(r"(?<=[a-z]{3})s\b", "", DIGITS.sub("9", unsigned).replace("-9", "9"))
    return _WORDS.sub("a", re.sub(r"9\.9(?![.9])", "9", _shape(_CHECK_DIGIT.sub("0", text))))


def _shape(text: str) -> str:
    """A text's shape, whatever the case or script of its letters."""
    return re.sub("[Aaé]+", "a", texts.shape(text))


def _exact_form(text: str) -> str:
    """A form that keeps the number of digits: "AB-120" gives "a-###"."""
    return _WORDS.sub("a", _shape(re.sub(r"\d", "#", _CHECK_DIGIT.sub("0", text.strip()))))


def odd_forms(counts: Counts, column: Column) -> dict[str, Fault]:
    """Find the texts outside the commonest form, and recast them in it where that can be done."""
    total, sample = counts.total(), Counter(dict(texts.sample_of(list(counts.items()))))
    commonest = grouped(only(sample, _has_digit), form)[:1]
    is_free = not commonest or commonest[0].total() < LEAST_SHARE * sample.total()
    if is_free or 2 * sum("@" in text for text in sample) > len(sample):
        return _among_words(counts)
    own, *others = grouped(counts, form)
    # Codes and phone numbers have one length too, which quantities and times have not.
    lengths = [] if column.kind == "number" else _by_length(own)
    own, others = (lengths[0], others + lengths[1:]) if lengths else (own, others)
    usual = UsualForm(texts.examples_of(list(own)), is_code=bool(lengths))
    example, rows = usual.examples[0], own.total()
    is_measure, mixed = _is_measure(example), rows < (1 - RARE) * total
    # The words of a link, a file's name or a place's come in any number.
    if not is_measure and form(example).count("a") > usual.is_code:
        return {}

    like = re.sub(r"\d", "9", example) if is_private(column) else example
    why = f"where {counted(rows, 'other row')} look like {shown(like)}"
    faults = _swapped_dates(own) | _other_marks(own, usual)
    # A few classes, such as "18-24" and "65+", may each have a form of their own.
    classes, prevails = len(counts) < FEWEST_VALUES, rows >= 2 * (total - rows)
    for group in others:
        # In a text column even a lone "15A" is a valid code. Among amounts it takes several.
        if is_kind_of_code(group, list(own), 1 if column.levels else SEVERAL):
            continue
        for text, (meant, sure) in zip(group, usual.recast(list(group)), strict=True):
            same = meant is not None and (usual.is_code or is_measure)
            regular = classes or (counts[text] > few(total) and not same)
            # In a mixture, only the same value, another unit or a rarer form of number is a fault.
            rarer = prevails and (usual.is_code or _has_digit(text))
            related = not mixed or meant or _is_measure(text.strip()) or rarer
            if (same and meant in counts) or (related and not regular):
                faults[text] = Fault("format", why, meant, sure and prevails)
    return faults


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _is_measure(text: str) -> bool:
    return bool(is_quantity(text) or DATE.fullmatch(text) or CLOCK.fullmatch(text))


def _by_length(group: Counts) -> list[Counts]:
    """Group codes by the lengths of their parts, if nearly all have the same. Otherwise nothing."""
    example = next(iter(group)).strip()
    if sum(map(str.isdigit, example)) < FEWEST_DIGITS:
        return []
    if _is_measure(example) and not example.isdigit():
        return []
    lengths = grouped(group, _exact_form)
    return lengths if lengths[0].total() >= (1 - RARE) * group.total() else []


def _other_marks(counts: Counts, usual: UsualForm) -> dict[str, Fault]:
    """Flag numbers with a thousands or decimal comma where most have none, or the reverse."""
    if usual.is_code or not is_quantity(usual.examples[0]) or not any("," in t for t in counts):
        return {}
    numbers = {text: usual.style.read(text) for text in counts}
    meant = {text: usual.style.write(own) for text, own in numbers.items() if math.isfinite(own)}
    why = "with other marks than most numbers of its column"
    agreed = sum("," in text and "," in own for text, own in meant.items())
    return {
        text: Fault("format", why, own)
        for text, own in meant.items()
        if ("," in text) != ("," in own) and ("," in text or agreed >= FEWEST_VALUES)
    }


def is_kind_of_code(group: Collection[str], usual: list[str], fewest: int = SEVERAL) -> bool:
    """Whether the texts are usual codes plus a prefix or suffix, such as a credit note's C."""
    marks = {match[0] if (match := _MARKED_CODE.search(text)) else None for text in group}
    if not group or None in marks or len(marks) > len(group) / fewest:
        return False
    known = set(map(_exact_form, texts.examples_of(usual)))
    return all(_exact_form(_MARKED_CODE.sub("", text, 1)) in known for text in group)


def _among_words(counts: Counts) -> dict[str, Fault]:
    """Flag e-mail addresses without an "@", and bare numbers in a column of words."""
    total, plain = counts.total(), only(counts, lambda text: "@" not in text)
    if len(plain) < len(counts) - FEWEST_VALUES and plain.total() <= RARE * total:
        why = f"where {counted(total - plain.total(), 'other row')} have an '@'"
        return dict.fromkeys(plain, Fault("format", why))
    numbered = only(counts, _has_digit)
    wordless = [text for text in numbered if not any(map(str.isalpha, text))]
    if 2 * len(wordless) < len(numbered) or numbered.total() > RARE * total / 2:
        return {}
    return dict.fromkeys(wordless, Fault("format", "where the other rows have words"))


def _swapped_dates(counts: Counts) -> dict[str, Fault]:
    """Flag dates that must be month first where more must be day first, or the reverse."""
    orders = {order: only(counts, pattern.fullmatch) for order, pattern in _ORDERS.items()}
    rare, usual = sorted(orders, key=lambda order: orders[order].total())
    rows = counted(orders[usual].total(), "row")
    why = f"with the {rare} first, where {rows} can only have the {usual} first"
    return {
        text: Fault("format", why, _ORDERS[rare].sub(r"\3\2\1\4", text)) for text in orders[rare]
    }
