"""Texts whose form is not their column's usual one."""

import math
import re
from collections import defaultdict
from collections.abc import Callable

from critickit.arguments import counted
from critickit.auditing.cells import DIGITS
from critickit.auditing.far_values import FEWEST_VALUES, few
from critickit.auditing.finding import shown
from critickit.auditing.recasting import UsualForm, is_quantity
from critickit.auditing.rows import is_private
from critickit.auditing.spellings import MOST_COMPARED, Counts, Fault
from critickit.data import texts
from critickit.data.columns import Column
from critickit.data.dates import CLOCK, DATE
from critickit.data.quantities import PLAIN_NUMBER

#: Where the usual form leaves at most this share of the rows, all the others are findings.
RARE = 0.05
#: Numbers with so many digits share their length by design.
FEWEST_DIGITS = 5

_WORDS = re.compile(r"a(?:[ .'-]+a)*\.?")
#: The X that ends an ISBN or an ISSN is a digit.
_CHECK_DIGIT = re.compile(r"(?<=\d{3})X$")
_MARKED_CODE = re.compile(
    r"^(?:[A-Z]{1,3}-?(?=[A-Z]*-?\d)|[a-z](?=\d+$))|(?<=\d)-?(?:[A-Z]{1,3}|[a-f])$"
)
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)(\2\d{4}\b.*|/\d\d\b.*)")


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
    """With all letters alike."""
    return re.sub("[Aaé]+", "a", texts.shape(text))


def _exact_form(text: str) -> str:
    """With a mark for each digit."""
    return _WORDS.sub("a", _shape(re.sub(r"\d", "#", _CHECK_DIGIT.sub("0", text.strip()))))


def odd_forms(counts: Counts, column: Column) -> dict[str, Fault]:
    total = sum(counts.values())
    some = {text: counts[text] for text in list(counts)[:: len(counts) // MOST_COMPARED + 1]}
    numbered = {text: count for text, count in some.items() if _has_digit(text)}
    # Free text has no form that a quarter of its rows share.
    is_free = not numbered or 4 * _rows(some, _grouped(numbered, form)[0]) < sum(some.values())
    if is_free or 2 * sum("@" in text for text in some) > len(some):
        return _among_words(counts)
    texts_of_form, *others = _grouped(counts, form)
    # Codes and phone numbers have one length too, which quantities and times have not.
    lengths = [] if column.kind == "number" else _by_length(texts_of_form, counts)
    usual = UsualForm(texts.examples_of((lengths or [texts_of_form])[0]), bool(lengths))
    own = {text: counts[text] for text in (lengths or [texts_of_form])[0]}
    example, rows = usual.examples[0], sum(own.values())
    mixed = rows < (1 - RARE) * total
    if mixed and 2 * sum(numbered.values()) < sum(some.values()):
        return {}
    # The words of a link, a file's name or a place's come in any number.
    words, digits = form(example).count("a"), sum(map(str.isdigit, example))
    if not _is_measure(example) and words > (usual.is_code if mixed or digits < 3 else 3):
        return {}

    like = re.sub(r"\d", "9", example) if is_private(column) else example
    why = f"where {counted(rows, 'other row')} look like {shown(like)}"
    faults = _swapped_dates(own) | _other_marks(own, usual)
    # A few classes, such as "18-24" and "65+", may each have a form of their own.
    classes, prevails = len(counts) < FEWEST_VALUES, rows >= 2 * (total - rows)
    # Among names of things, even a lone "15A" is just another. Among amounts it takes several.
    fewest = 1 if column.levels else 3
    for group in others + lengths[1:]:
        if is_kind_of_code(group, list(own), fewest):
            continue
        for text, (meant, sure) in zip(group, usual.recast(group), strict=True):
            same = meant is not None and (usual.is_code or _is_measure(example))
            regular = classes or (counts[text] > few(total) and not same)
            # In a mixture, only the same value, another unit or a rarer form of number is a fault.
            related = meant or _is_measure(text.strip()) or (prevails and _has_digit(text))
            related = related or not mixed or (prevails and usual.is_code)
            if (same and meant in counts) or (related and not regular):
                faults[text] = Fault("format", why, meant, sure and prevails)
    return faults


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _is_measure(text: str) -> bool:
    return bool(is_quantity(text) or DATE.fullmatch(text) or CLOCK.fullmatch(text))


def _by_length(group: list[str], counts: Counts) -> list[list[str]]:
    """Codes by the lengths of their parts, if nearly all have the same. Otherwise nothing."""
    example = group[0].strip()
    if sum(map(str.isdigit, example)) < FEWEST_DIGITS:
        return []
    if _is_measure(example) and not example.isdigit():
        return []
    lengths = _grouped({text: counts[text] for text in group}, _exact_form)
    return lengths if _rows(counts, lengths[0]) >= (1 - RARE) * _rows(counts, group) else []


def _other_marks(counts: Counts, usual: UsualForm) -> dict[str, Fault]:
    """Numbers with a comma, for thousands or decimals, where most have none, or the reverse."""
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


def is_kind_of_code(group: list[str], usual: list[str], fewest: int = 3) -> bool:
    """Whether these are usual codes with a mark, as credit notes have a C before their number."""
    marks = {match[0] if (match := _MARKED_CODE.search(text)) else None for text in group}
    if not group or None in marks or len(marks) > len(group) / fewest:
        return False
    known = set(map(_exact_form, texts.examples_of(usual)))
    return all(_exact_form(_MARKED_CODE.sub("", text, 1)) in known for text in group)


def _rows(counts: Counts, chosen: list[str]) -> int:
    return sum(map(counts.__getitem__, chosen))


def _grouped(counts: Counts, key: Callable[[str], object]) -> list[list[str]]:
    """The texts by their key. Groups, and the texts in each, come by their number of rows."""
    groups: dict[object, list[str]] = defaultdict(list)
    for text in sorted(counts, key=lambda text: -counts[text]):
        groups[key(text)].append(text)
    return sorted(groups.values(), key=lambda group: -_rows(counts, group))


def _among_words(counts: Counts) -> dict[str, Fault]:
    """An address without its "@", and digits in a column that otherwise has none."""
    total = sum(counts.values())
    plain = [text for text in counts if "@" not in text]
    if len(plain) < len(counts) - FEWEST_VALUES and _rows(counts, plain) <= RARE * total:
        why = f"where {counted(total - _rows(counts, plain), 'other row')} have an '@'"
        return dict.fromkeys(plain, Fault("format", why))
    numbered = list(filter(_has_digit, counts))
    wordless = [text for text in numbered if not any(map(str.isalpha, text))]
    if 2 * len(wordless) < len(numbered) or _rows(counts, numbered) > RARE * total / 2:
        return {}
    return dict.fromkeys(wordless, Fault("format", "where the other rows have words"))


def _swapped_dates(counts: Counts) -> dict[str, Fault]:
    """Dates that can only be month first, where more can only be day first, or the reverse."""
    orders: dict[str, dict[str, str]] = {"day": {}, "month": {}}
    for text in counts:
        if match := _DAY_AND_MONTH.fullmatch(text.strip()):
            first, second = int(match[1]), int(match[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                orders["day" if first > 12 else "month"][text] = match.expand(r"\3\2\1\4")
    rare, usual = sorted(orders, key=lambda order: _rows(counts, list(orders[order])))
    rows = _rows(counts, list(orders[usual]))
    why = f"with the {rare} first, where {counted(rows, 'row')} can only have the {usual} first"
    return {text: Fault("format", why, meant) for text, meant in orders[rare].items()}
