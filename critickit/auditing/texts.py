"""Faults that one column shows by itself: in its texts, its words for no value, and its codes."""

import html
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import reduce
from itertools import takewhile

import numpy as np

from critickit.arguments import counted
from critickit.auditing.cells import text_counts, typed_value
from critickit.auditing.finding import Cause, Finding, cell, shown, subject, title
from critickit.auditing.forms import is_kind_of_code, odd_forms
from critickit.auditing.spellings import Counts, Fault, misspellings, only, stray_spaces
from critickit.auditing.thresholds import FEW, SEVERAL, few
from critickit.core.arrays import Bools
from critickit.data import texts
from critickit.data.columns import Column
from critickit.data.dates import DATE
from critickit.data.missing_codes import MissingCodes

#: A fault seen in one column alone is less serious than one that other columns confirm.
SERIOUSNESS: dict[Cause, float] = {
    "stray": 2,
    "garbled": 2,
    "code": 2,
    "spelling": 1.5,
    "format": 1,
    "placeholder": 0.5,
    "constant": 0.25,
}
_WANTED = {"date": "dates", "time": "times of day"}
#: What programs write for a gap. A person's "unknown" or "not applicable" may be an answer.
_MACHINE_GAP = re.compile(r"(?i)\s*(?:n/a|#n/?a|nan|null|\(null\)|\?+|#\S+[!?]|)\s*")
#: A sign or an emoji says something, as a dash or a question mark does not.
_SYMBOL = re.compile("[+<>=$]|[^\0-\xa0\u2000-\u2027]")


def column_findings(column: Column) -> Iterator[Finding]:
    """Find the faults that a column shows by itself, at most one a cell."""
    typed, coded = column.typed, _coded_gaps(column)
    for row in (rows := np.flatnonzero(coded).tolist()):
        text = f"{subject(column, row)}, a code for no value."
        # A lone 9999 may be the top of an instrument's scale.
        sure = bool(len(rows) > 1 or column.kind == "date" or "-" in cell(column, row))
        yield Finding("code", row, text, SERIOUSNESS["code"], column, sure=sure)
    source = typed if typed.levels else typed.strays
    if source is None:
        return
    faults = _faults(column, source, coded)
    sentences = {
        level: f"{title(column)} is {shown(level, fault.meant)}, {fault.why}."
        for level, fault in faults.items()
    }
    for row in np.flatnonzero(_holding(source, faults) & ~coded).tolist():
        level = typed_value(column, row)
        cause, _, meant, sure = faults[level]
        yield Finding(cause, row, sentences[level], SERIOUSNESS[cause], column, meant, sure)


def blanks(column: Column) -> Bools:
    """The rows that hold a placeholder for a missing value, such as "N/A"."""
    return _holding(column.typed, _placeholders(text_counts(column.typed)))


def _faults(column: Column, source: Column, coded: Bools) -> dict[str, Fault]:
    """What is wrong with each faulty text of the ``source``: the column as typed, or its strays."""
    counts = text_counts(source)
    words = Counter({text: counts.pop(text) for text in _placeholders(counts)})
    damaged = _garbled(counts)
    counts = only(counts, lambda text: text not in damaged)
    faults = odd_forms(counts, column) if counts else {}
    if column.levels and column.content != "prose":
        for text, typo in misspellings(counts).items():
            faults[text] = faults[text] if text in faults and faults[text].sure else typo
    elif column.strays:
        faults = _strays(column, source, ~coded, counts) | faults
        faults = {text: own for text, own in faults.items() if text not in words}
    faults = (stray_spaces(counts) if column.levels else {}) | faults
    return faults | damaged | _odd_placeholders(words, len(column.values))


def _holding(column: Column, chosen: Collection[str]) -> Bools:
    """The rows that hold any of these texts."""
    if not chosen:
        return np.zeros(len(column.values), bool)
    wanted = set(chosen)
    return np.append([level in wanted for level in column.levels], False).astype(bool)[column.codes]


def _coded_gaps(column: Column) -> Bools:
    """The rows whose conventional code, such as −9999, the reading has turned into a gap."""
    earlier = list(takewhile(lambda step: not isinstance(step, MissingCodes), column.conversions))
    if len(earlier) == len(column.conversions):
        return np.zeros(len(column.values), bool)
    before = reduce(lambda own, step: step.apply(own), earlier, column.typed)
    return column.missing & ~before.missing


def _strays(column: Column, source: Column, rows: Bools, counts: Counts) -> dict[str, Fault]:
    """Flag unparsed texts among numbers or dates. A frequent one, such as "trace", is valid."""
    unread = source.take(rows & column.missing)
    strays = {level: size for level, size in zip(unread.levels, unread.counts, strict=True) if size}
    words = [text for text in counts if text in strays]
    if is_kind_of_code(words, [text for text in counts if text not in strays]):
        return {}
    others = counted(int(np.count_nonzero(~column.missing)), "other row")
    fault = Fault("stray", f"where {others} have {_WANTED.get(column.kind, 'numbers')}")
    return {
        level: Fault("stray", "which is no date") if is_date else fault
        for level, size in strays.items()
        if (is_date := column.kind == "date" and DATE.fullmatch(str(level)))
        or size <= few(len(rows))
    }


# Words for no value


def _placeholders(counts: Counts) -> list[str]:
    """The words for a missing value: not "-" beside "+", "NA" among codes, or a common "none"."""
    values = {"Nan", "Nat", "Na", "-" if "+" in counts else None}  # the first three are names
    if 2 * sum(len(text) == 2 and text.isupper() for text in counts) > len(counts) + 1:
        values.add("NA")
    found = [
        text
        for text in filter(texts.is_placeholder, counts)
        if text not in values and not _SYMBOL.search(text)
    ]
    common = max(FEW / 2 * counts.total(), 1)
    return [text for text in found if text.lower() != "none" or counts[text] <= common]


def _odd_placeholders(words: Counts, rows: int) -> dict[str, Fault]:
    """Flag placeholders, except the column's usual one and frequent long ones (real answers)."""
    # A person's word, such as "unknown", is regular as soon as it is repeated.
    machine = set(filter(_MACHINE_GAP.fullmatch, words))
    fewest = {True: few(rows), False: max(FEW * rows, 2)}
    regular = [text for text, count in words.most_common() if count >= fewest[text in machine]]
    why = "which stands for no value"
    return {
        text: Fault("placeholder", why, None, text in machine)
        for text in words
        if text not in regular[:1]
        and (text not in regular or sum(map(str.isalpha, text)) <= len("null"))
    }


# Garbled text

_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_SPREADSHEET_DATE = re.compile(rf"\d\d?-(?:{_MONTHS})|(?:{_MONTHS})-\d\d")
_ESCAPED_QUOTE = r"(?<=[^\W\d])(?:''|\\+')(?=[^\W\d])"
_GARBLED = re.compile(
    r"\ufffd|[ÃÂ][\x80-\xbf\u2013-\u2122\u0152-\u017e]|â€|â\x80|ï¿½"  # the wrong encoding
    rf"|&(?:amp|quot|apos|lt|gt|nbsp|#\d+);|{_ESCAPED_QUOTE}"  # escapes left in
)


def _garbled(counts: Counts) -> dict[str, Fault]:
    """Texts that a program damaged: by its encoding, by escaping, or by taking them for dates."""
    faults = {}
    for text in filter(_GARBLED.search, counts):
        whole = not _GARBLED.search(meant := _decoded(text))
        why = "which was garbled by a wrong encoding or by escaping"
        # Lost characters cannot be brought back, but the rest of the text is worth keeping.
        faults[text] = Fault("garbled", why, re.sub("\ufffd+", "?", meant), whole)
    dates = list(filter(_SPREADSHEET_DATE.fullmatch, counts))
    if 2 * len(dates) < len(counts):
        why = "as if a spreadsheet had taken it for a date"
        faults |= {text: Fault("garbled", why, _as_range(text)) for text in dates}
    return faults


def _decoded(text: str) -> str:
    """Undo mojibake (UTF-8 that was read as Latin-1), HTML entities and escaped quotes."""
    for encoding in ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            text = text.encode(encoding).decode()
    return re.sub(_ESCAPED_QUOTE, "'", html.unescape(text))


def _as_range(text: str) -> str:
    """Undo a spreadsheet's conversion to a date: "11-Sep" was "11-9"."""
    return re.sub(_MONTHS, lambda month: str(_MONTHS.split("|").index(month[0]) + 1), text)


def lone_values(columns: list[Column]) -> list[Finding]:
    """Flag the one exception in a constant column, unless many have one, as rare indicators do."""
    found = []
    for column in columns:
        rows = np.flatnonzero(~column.missing)
        if FEW * len(rows) < 1:
            continue
        usual = float(np.median(column.values[rows[:3]]))
        if len(lone := rows[column.values[rows] != usual]) != 1:
            continue
        row, other = int(lone[0]), int(rows[rows != lone[0]][0])
        alike = int(np.count_nonzero(column.typed.values == column.typed.values[other]))
        text = f"{subject(column, row)}, where {alike:,} other rows have {cell(column, other)}."
        finding = Finding("constant", row, text, SERIOUSNESS["constant"], column)
        found.append(finding.suggesting(other))
    return found if len(found) <= SEVERAL else []
