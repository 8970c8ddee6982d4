"""Texts whose form is not their column's usual one, and the same value in that form."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from critickit.arguments import counted
from critickit.auditing.cells import DIGITS, NumberStyle, date_like, typed_value
from critickit.auditing.far_values import FEWEST_VALUES, few
from critickit.auditing.finding import shown
from critickit.auditing.spellings import COMMONER, MOST_COMPARED, Counts, Fault, is_mistyped
from critickit.data import texts
from critickit.data.columns import Column
from critickit.data.dates import Dates

#: Where the usual form leaves at most this share of the rows, all the others are findings.
RARE = 0.05
#: Numbers with so many digits share their length by design.
FEWEST_DIGITS = 5

#: A text in the usual form, if it has one, and whether that is surely the same value.
Recast = Callable[[str], tuple[str | None, bool]]

_WORDS = re.compile(r"a(?:[ .'-]+a)*\.?")
#: The X that ends an ISBN or an ISSN is a digit.
_CHECK_DIGIT = re.compile(r"(?<=\d{3})X$")
_MARKED_CODE = re.compile(r"[A-Z]{1,3}-?(?=\d)|(?<=\d)-?[A-Z]{1,3}$")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)(\2\d{4}\b.*|/\d\d\b.*)")
_SPAN = re.compile(r"(\d+(?:\.\d+)?) ?(d|h|m|s)(?:ays?|(?:ou)?rs?|in(?:ute)?s?|ec(?:ond)?s?)?\b\.?")


def form(text: str) -> str:
    """A text's shape, in which words run together, a quantity keeps its unit and a date its year.

    >>> form("7:10 p.m."), form("N12-AB"), form("1,200.5 ounces"), form("3/4/2021 10:00")
    ('9:9 a', 'a9-a', '9 ounce', '9/9/Y')
    """
    text = text.strip()
    if texts.PLAIN_NUMBER.fullmatch(text):
        return "9"
    if date := texts.DATE.fullmatch(text):
        return texts.shape(re.sub(r"\d{4}", "\0", date["day"])).replace("\0", "Y")
    if _is_quantity(text):
        unsigned = re.sub(r"^[-+−(]|[-)]$", "", text)
        return re.sub(r"(?<=[a-z]{3})s\b", "", DIGITS.sub("9", unsigned).replace("-9", "9"))
    return _WORDS.sub("a", re.sub(r"9\.9(?![.9])", "9", texts.shape(_CHECK_DIGIT.sub("0", text))))


def _is_quantity(text: str) -> bool:
    """A number with a unit, or with none. "12A" and "2021 Q2" are names."""
    return bool(texts.split_quantity(text)) and not re.fullmatch(r"\d+(?:[A-Z]|\W*[A-Z]\d)", text)


def _exact_form(text: str) -> str:
    """With a mark for each digit."""
    return _WORDS.sub("a", texts.shape(re.sub(r"\d", "#", _CHECK_DIGIT.sub("0", text.strip()))))


def odd_forms(counts: Counts, *, private: bool) -> dict[str, Fault]:
    """With ``private``, a sentence shows the usual form without anybody's own value."""
    total = sum(counts.values())
    some = {text: counts[text] for text in list(counts)[:: len(counts) // MOST_COMPARED + 1]}
    numbered = {text: count for text, count in some.items() if re.search(r"\d", text)}
    # Free text has no form that a quarter of its rows share.
    if not numbered or 4 * _rows(some, _grouped(numbered, form)[0]) < sum(some.values()):
        return _among_words(counts)
    if 2 * sum("@" in text for text in some) > len(some):
        return _among_words(counts)
    usual, *others = _grouped(counts, form)
    example, rows = usual[0].strip(), _rows(counts, usual)
    is_measure = bool(
        _is_quantity(example) or texts.DATE.fullmatch(example) or texts.CLOCK.fullmatch(example)
    )
    mixed = rows < (1 - RARE) * total
    if mixed and 2 * sum(numbered.values()) < sum(some.values()):
        return {}
    # The words of a link or a file name come in any number.
    if not is_measure and form(example).count("a") > (0 if mixed else 3):
        return {}

    # Codes and phone numbers have one length too, which quantities and times have not.
    if (example.isdigit() or not is_measure) and sum(map(str.isdigit, example)) >= FEWEST_DIGITS:
        lengths = _grouped({text: counts[text] for text in usual}, _exact_form)
        if _rows(counts, lengths[0]) >= (1 - RARE) * rows:
            usual, others = lengths[0], others + lengths[1:]
            example, rows = usual[0].strip(), _rows(counts, usual)
    like = re.sub(r"\d", "9", example) if private else example
    why = f"where {counted(rows, 'other row')} look like {shown(like)}"
    faults = _swapped_dates({text: counts[text] for text in usual})
    # A few classes, such as "18-24" and "65+", may each have a form of their own.
    classes = len(counts) < FEWEST_VALUES
    for group in others:
        recast = _recaster(usual, group)
        for text in [] if is_kind_of_code(group, usual) else group:
            meant, sure = recast(text)
            regular = counts[text] > few(total) and not (meant and is_measure)
            # Where no form prevails, only the same value or another unit shows a mixture.
            unrelated = rows < (1 - 4 * RARE) * total and not (meant or _is_quantity(text.strip()))
            unrelated |= mixed and not any(map(str.isdigit, text))
            if (is_measure and meant in counts) or not (classes or regular or unrelated):
                faults[text] = Fault("format", why, meant, sure and rows >= 2 * (total - rows))
    return faults


def is_kind_of_code(group: list[str], usual: list[str]) -> bool:
    """Whether these are usual codes with a mark, as credit notes have a C before their number."""
    marks = {match[0] if (match := _MARKED_CODE.search(text)) else None for text in group}
    if len(group) < 3 or None in marks or len(marks) > len(group) / 3:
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
    numbered = list(filter(re.compile(r"\d").search, counts))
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


# The same value in the usual form


def _recaster(usual: list[str], group: list[str]) -> Recast:
    """For a group of texts of one form."""
    examples = texts.examples_of(usual)
    if texts.DATE.fullmatch(examples[0]):
        own = _date_recaster(examples, group)
    elif _is_quantity(examples[0]) and len({_exact_form(each) for each in examples[:20]}) > (
        len(examples[0]) >= FEWEST_DIGITS and examples[0].isdigit()
    ):
        own = _quantity_recaster(examples)
    else:
        own = _code_recaster(examples[0])
    within = _pattern(examples[0])

    def recast(text: str) -> tuple[str | None, bool]:
        if (found := own(text.strip()))[0]:
            return found
        # A usual value with a remark, such as "7:10 p.m. (estimated)" or "7.4/10".
        parts = within.findall(re.sub(r"/10+$", "", text))
        return (parts[0], False) if len(parts) == 1 and parts[0] != text.strip() else (None, False)

    return recast


def _pattern(example: str) -> re.Pattern[str]:
    """Finds a value of this one's form within a text."""
    if _is_quantity(example):
        body = DIGITS.pattern.join(map(re.escape, DIGITS.split(example)))
        body = rf"\d{{{len(example)}}}" if example.isdigit() and example[FEWEST_DIGITS:] else body
    else:
        runs = re.findall(r"\d+|[^\W\d_]+|.", example)
        body = "".join(
            r"\d+"
            if run.isdigit()
            else rf"[^\W\d_]{{{len(run)}}}"
            if run.isalpha()
            else re.escape(run)
            for run in runs
        )
    return re.compile(rf"(?<![\w.<>≤≥-])(?:{body})(?![\w+-])")


def _code_recaster(example: str) -> Recast:
    """The same digits with the example's marks, as for "555.010.9999" beside "555-010-0000"."""
    wanted = list(map(len, re.findall(r"\d+", example)))

    def recast(text: str) -> tuple[str | None, bool]:
        runs = re.findall(r"\d+", text)
        lengths = list(map(len, runs))
        fits = lengths == wanted or (sum(lengths) == sum(wanted) and 1 in (len(runs), len(wanted)))
        if not fits or sum(wanted) < FEWEST_DIGITS or any(map(str.isalpha, text + example)):
            return None, False
        digits = iter("".join(runs))
        return re.sub(r"\d", lambda _: next(digits), example), sum(wanted) > 2 * COMMONER - 1

    return recast


def _date_recaster(examples: list[str], group: list[str]) -> Recast:
    usual, own = (Dates.fit(_as_column(each)) for each in (examples, group))
    if not (usual and own):
        return lambda _: (None, False)
    dates = own.apply(_as_column(group))
    dates = Column("", "date", dates.values, zone=dates.zone)
    read = {text.strip(): typed_value(dates, row) for row, text in enumerate(group)}
    # Neither order may be in doubt, and no time of day may be lost or made up.
    sure = not (usual.rival or own.rival) and (":" in examples[0]) == (":" in group[0])
    sure &= all(map(texts.DATE.fullmatch, read)) and "%y" not in "".join(own.formats)
    return lambda text: (read[text] and date_like(read[text], usual.formats[0], examples), sure)


def _as_column(cells: list[str]) -> Column:
    return Column("", "text", np.arange(len(cells), dtype=float), tuple(cells))


def _quantity_recaster(examples: list[str]) -> Recast:
    style = NumberStyle.fit(examples)
    known = [number for number in map(style.read, examples) if not math.isnan(number)]
    low, high = min(known, default=0) / 2, max(known, default=0) * 2
    unit = (style.before + style.after).strip(" .").lower()

    def recast(text: str) -> tuple[str | None, bool]:
        if (usual := _seconds(f"1 {unit}")) and (seconds := _seconds(text.lower())):
            return style.write(seconds / usual), len(unit) > 1 and seconds % usual == 0
        if not _is_quantity(text) or math.isnan(number := style.read(text)):
            return None, False
        own = DIGITS.sub("", text).strip(" .-+−()").lower()
        plausible = low <= number <= high
        if own == unit and not (texts.spellings([text]) == [text] and _cased(text, style.after)):
            return style.write(number), True
        if not (own and unit):  # a mark too many, or too few
            if own == "%" and not plausible and low <= number / 100 <= high:
                return style.write(number / 100), False
            is_mark = not own or own == "%" or texts.is_currency(own.upper())
            return (
                (style.write(number), is_mark)
                if plausible and own[1:2].isalpha() | is_mark
                else (None, False)
            )
        # "12 ounces" is "12 oz", but "12 lb" is not "12 kg", nor "12 mg" "12 ml".
        is_typo = len(unit) >= COMMONER and is_mistyped(own, unit)
        is_alias = own[0] == unit[0] and min(len(own), len(unit)) < 4 <= max(len(own), len(unit))
        return (
            (style.write(number), is_typo) if is_typo or (is_alias and plausible) else (None, False)
        )

    return recast


def _cased(text: str, unit: str) -> bool:
    """Whether only a prefix's capital tells two units apart, as it does mW from MW."""
    own, unit = DIGITS.sub("", text).strip(), unit.strip()
    return own != unit and own[1:] == unit[1:] and own[:1] in "mM" and len(unit) > 1


def _seconds(text: str) -> float | None:
    """Of a length of time in words, such as "1 hr. 36 min."."""
    parts = _SPAN.findall(text)
    if parts and not _SPAN.sub("", text).strip(" ,") and not re.fullmatch(r"[\d. ]+m", text):
        with suppress(ValueError, OverflowError):
            units = {"d": "D", "m": "min"}
            spans = (pd.Timedelta(f"{size}{units.get(unit, unit)}") for size, unit in parts)
            return sum(span.total_seconds() for span in spans)
    return None
