"""Faults that show in one column of text: placeholders, garbled text, shapes and spellings.

Each rule looks at the column's different texts and their counts, and never at its rows.
"""

import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from critickit.arguments import counted, joined
from critickit.auditing.finding import Cause, contrasted, quoted
from critickit.core.arrays import Bools, Ints
from critickit.data.columns import MISSING
from critickit.data.texts import CLOCK, DATE, is_placeholder

#: A fault in a larger share of a column is a habit of the column, and gets one warning.
RARE = 0.05
#: So many different texts show what shape a column has, and so many are enough to compare.
FEWEST_TEXTS, MOST_COMPARED = 10, 500
#: A text in c rows, e edits from another, is a slip of it if that has this times e·c^(1 + e) rows.
COMMONER = 5
#: The share of the spellings found that chance may account for.
FALSE_DISCOVERIES = 0.2
#: A shorter text is too easily two edits from another.
LONG_TEXT = 8
#: Numbers with so many digits share their length by design.
FEWEST_DIGITS = 5

Counts = dict[str, int]


class Fault(NamedTuple):
    """What is wrong with one text. ``why`` follows "city is …" in a sentence."""

    cause: Cause
    why: str
    meant: str


def placeholders(counts: Counts) -> list[str]:
    """Words for nothing, but not "-" beside "+", "NA" among such codes, or a common "none"."""
    values = {"Nan", "Nat", "Na", "-" if "+" in counts else None}  # the first three are names
    if 2 * sum(len(text) == 2 and text.isupper() for text in counts) > len(counts) + 1:
        values.add("NA")
    found = [
        text
        for text in filter(is_placeholder, counts)
        if text not in values and not re.search("[+<>=$]", text)
    ]
    common = max(sum(counts.values()) / 200, 1)
    return [text for text in found if text.lower() != "none" or counts[text] <= common]


# Garbled text

_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_SPREADSHEET_DATE = re.compile(rf"\d\d?-(?:{_MONTHS})|(?:{_MONTHS})-\d\d")
_GARBLED = re.compile(
    r"\ufffd|[ÃÂ][\x80-\xbf\u2013-\u2122\u0152-\u017e]|â€|ï¿½"  # the wrong encoding
    r"|&(?:amp|quot|apos|lt|gt|nbsp|#\d+);|(?<=[^\W\d])(?:''|\\')(?=[^\W\d])"  # escapes left in
)


def garbled(counts: Counts) -> dict[str, Fault]:
    """Texts that a program damaged: by its encoding, by escaping, or by taking them for dates."""
    faults = {
        text: Fault(
            "garbled", "which was garbled by a wrong encoding or by escaping", _mended(text)
        )
        for text in filter(_GARBLED.search, counts)
    }
    dates = list(filter(_SPREADSHEET_DATE.fullmatch, counts))
    if 2 * len(dates) < len(counts):
        why = "as if a spreadsheet had taken it for a date"
        faults |= {text: Fault("garbled", why, _as_range(text)) for text in dates}
    return faults


def _mended(text: str) -> str:
    for encoding in ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            text = text.encode(encoding).decode()
    return re.sub(r"''|\\'", "'", html.unescape(text)).replace("\ufffd", "?")


def _as_range(text: str) -> str:
    """What becomes "11-Sep" in a spreadsheet is "11-9"."""
    return re.sub(_MONTHS, lambda month: str(_MONTHS.split("|").index(month[0]) + 1), text)


# Shapes

_NUMBER = re.compile(r"[-+−]?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)")
#: A number with its currency or unit. "12A" and "2nd" are names.
_QUANTITY = re.compile(rf"[$€£¥]? ?{_NUMBER.pattern}(?![A-Z]$|st$|nd$|rd$|th$)(?:[^\d,.]\D*)?")
_WORDS = re.compile(r"[^\W\d]+(?:[ .'-]+[^\W\d]+)*\.?")
#: The X that ends an ISBN or an ISSN is a digit.
_DIGIT = re.compile(r"\d|(?<=\d{3})X$")


def shape(text: str) -> str:
    """Words as "a" and numbers as "9", except that a quantity keeps its unit.

    >>> shape("7:10 pm"), shape("N12-AB"), shape("1,200.5 ounces")
    ('9:9 a', 'a9-a', '# ounce')
    """
    if _QUANTITY.fullmatch(text):
        return re.sub(r"(?<=[a-z]{3})s\b", "", _NUMBER.sub("#", text))
    return re.sub(r"9+(?:\.9+(?![.9]))?", "9", _WORDS.sub("a", _DIGIT.sub("9", text)))


def exact_shape(text: str) -> str:
    """As ``shape``, with a "9" for each digit."""
    return _WORDS.sub("a", _DIGIT.sub("9", text))


def rare_shapes(counts: Counts) -> tuple[dict[str, Fault], list[list[str]]]:
    """The texts of a rare shape and, where a column mixes formats, its texts by format."""
    total = sum(counts.values())
    some = {text: counts[text] for text in list(counts)[:: len(counts) // MOST_COMPARED + 1]}
    numbered = {text: count for text, count in some.items() if re.search(r"\d", text)}
    # Free text has no shape that a quarter of its rows share.
    if not numbered or 4 * _rows(some, _grouped(numbered, shape)[0]) < sum(some.values()):
        return _among_words(counts), []
    formats = _grouped(counts, shape)
    usual, rows = formats[0][0], [_rows(counts, each) for each in formats]
    is_measure = any(form.fullmatch(usual) for form in (_QUANTITY, DATE, CLOCK))
    measured = is_measure or not _WORDS.search(usual)
    # A few classes, such as "18-24" and "65+", may each have a shape of their own.
    recast = (_recast(text, usual) for each in formats[1:] for text in each)
    if len(counts) < FEWEST_TEXTS and not (
        _QUANTITY.fullmatch(usual) and set(recast) & set(counts)
    ):
        return {}, []
    if rows[0] < (1 - RARE) * total:
        all_numbered = sum(numbered.values()) >= (1 - RARE) * sum(some.values())
        return {}, formats if measured and all_numbered else []

    # The words of a link or a file name come in any number.
    if not measured and shape(usual).count("a") > 3:
        return {}, []

    faults = _misfits(counts, formats)
    # Codes and phone numbers have one length too, which quantities and times have not.
    if (usual.isdigit() or not is_measure) and len(_DIGIT.findall(usual)) >= FEWEST_DIGITS:
        lengths = _grouped({text: counts[text] for text in formats[0]}, exact_shape)
        if _rows(counts, lengths[0]) >= (1 - RARE) * total:
            faults |= _misfits(counts, lengths)
    return faults, []


def formats_text(counts: Counts, formats: list[list[str]]) -> str:
    shown = (f"{quoted(each[0])} ({counted(_rows(counts, each), 'row')})" for each in formats)
    return joined(shown, 4)


def _rows(counts: Counts, texts: list[str]) -> int:
    return sum(map(counts.__getitem__, texts))


def _grouped(counts: Counts, key: Callable[[str], object]) -> list[list[str]]:
    """The texts by their key. Groups, and the texts in each, come by their number of rows."""
    groups: dict[object, list[str]] = {}
    for text in sorted(counts, key=lambda text: -counts[text]):
        groups.setdefault(key(text), []).append(text)
    return sorted(groups.values(), key=lambda texts: -_rows(counts, texts))


def _misfits(counts: Counts, groups: list[list[str]]) -> dict[str, Fault]:
    """The texts outside the first group, but for any that is as common as a regular value."""
    example, sizes = groups[0][0], [counts[text] for text in groups[0]]
    why = f"where {counted(sum(sizes), 'other row')} look like {quoted(example)}"
    regular = max(sizes[0] / 2, COMMONER) if len(counts) > 2 * FEWEST_TEXTS else 3
    return {
        text: Fault("shape", why, _recast(text, example))
        for texts in groups[1:]
        for text in texts
        if counts[text] < regular
    }


def _recast(text: str, example: str) -> str:
    """The text's digits in the example's form, where they fit."""
    if _QUANTITY.fullmatch(example) and _QUANTITY.fullmatch(text):
        own, theirs = (_NUMBER.sub("", each).strip(" .").lower() for each in (text, example))
        # "12 ounces" is "12 oz", but "12 lb" is not "12 kg".
        same_unit = own == theirs or (own.isalpha() and own[0] == theirs[:1])
        if same_unit or not (own or text.isdigit()):
            return _NUMBER.sub(_NUMBER.findall(text)[0], example)
    runs, wanted = (re.findall(r"\d+", each) for each in (text, example))
    lengths = list(map(len, wanted))
    if list(map(len, runs)) in (lengths, [sum(lengths)]) and not _WORDS.search(text + example):
        digits = iter("".join(runs))
        return re.sub(r"\d", lambda _: next(digits), example)
    return f"like {example}"


def _among_words(counts: Counts) -> dict[str, Fault]:
    """An address without its "@", and digits in a column that otherwise has none."""
    few = sum(counts.values()) * RARE
    plain = [text for text in counts if "@" not in text]
    if len(plain) < len(counts) - FEWEST_TEXTS and _rows(counts, plain) <= few:
        example = next(text for text in counts if "@" in text)
        fault = Fault(
            "shape", f"where the other rows look like {quoted(example)}", f"like {example}"
        )
        return dict.fromkeys(plain, fault)
    numbered = list(filter(re.compile(r"\d").search, counts))
    wordless = [text for text in numbered if not _WORDS.search(text)]
    if 2 * len(wordless) < len(numbered) or _rows(counts, numbered) > few / 2:
        return {}
    return dict.fromkeys(wordless, Fault("shape", "where the other rows have words", MISSING))


# Spellings

#: Signs tell classes apart ("A-", "<5"), and other marks do not.
_MARKS = re.compile(r"(?!^-|-$)[^\w+<>=≤≥#%$]")
#: Letters, initials and Roman numerals are one edit apart by design.
_CODE = re.compile(r".|[A-Z]{2,3}|[IVX]+[A-Ca-c]?")


def misspellings(counts: Counts) -> dict[str, Fault]:
    """Rare texts that are an edit or two from a far commoner one.

    In a column of first names, different values are that close all the time. So each suspect gets
    the number of such pairs that chance would give, and Benjamini and Hochberg's rule decides.
    """
    texts = sorted(counts, key=lambda text: -counts[text])
    sizes = np.array([counts[text] for text in texts], float)
    suspects = dict(_suspects(texts, sizes))
    if not suspects:
        return {}
    innocent = np.ones(len(texts), bool)
    innocent[list(suspects)] = False
    scale = np.log2([len(text) + 1 for text in texts]).astype(np.intp)
    rates: dict[tuple[int, int], float] = {}
    chance = {}
    for rare, (common, edits) in suspects.items():
        peers = innocent & (scale == scale[common])
        if (key := (scale[common], edits)) not in rates:
            rates[key] = _closeness([texts[each] for each in np.flatnonzero(peers)], edits)
        as_common = np.count_nonzero(peers & (sizes >= sizes[common]))
        far_rarer = np.count_nonzero(peers & (sizes * COMMONER <= sizes[common]))
        chance[rare] = rates[key] * as_common * far_rarer
    ranked = sorted(chance, key=chance.__getitem__)
    passing = [k for k, rare in enumerate(ranked, 1) if chance[rare] <= FALSE_DISCOVERIES * k]
    faults = {}
    for rare in ranked[: max(passing, default=0)]:
        meant = texts[suspects[rare][0]]
        why = f"where {counted(counts[meant], 'row')} have {contrasted(texts[rare], meant)[1]}"
        faults[texts[rare]] = Fault("spelling", why, meant)
    return faults


def is_slip(text: str, meant: str) -> bool:
    """Whether a slip of the hand could turn one text into the other."""
    from rapidfuzz.distance import OSA

    numbers = [re.findall(r"\d+", each) for each in (text, meant)]
    if numbers[0] != numbers[1] and (all(numbers) or len(text) != len(meant)):
        return False  # "site 11" and "site 12"
    edits = OSA.distance(_plain(text), _plain(meant), score_cutoff=2)
    if edits == 0:
        return True
    own, theirs = (set(re.findall(r"[^\W\d_]+", each)) for each in (text, meant))
    changed = theirs - own
    if not changed or any(map(_CODE.fullmatch, changed)):
        return False
    if min(map(len, changed)) == 2 and len(text) == len(meant) and sorted(text) != sorted(meant):
        return False  # "en" and "es"
    # Two edits at the start of a word make its opposite: "unemployed", "decrease".
    starts = {word[0].lower() for word in changed} <= {word[0].lower() for word in own - theirs}
    return edits == 1 or (edits == 2 and len(meant) >= LONG_TEXT and starts)


def is_mistyped(text: str, meant: str) -> bool:
    """For a text that is known to be wrong: whether it is a few letters off, and no other value."""
    from rapidfuzz.distance import OSA

    if exact_shape(text) == exact_shape(meant) and _NUMBER.findall(text) != _NUMBER.findall(meant):
        return False
    return bool(OSA.distance(text, meant) <= max(len(meant) / 3, 1))


def _plain(text: str) -> str:
    return _MARKS.sub("", text.strip().casefold())


def _suspects(texts: list[str], sizes: Ints) -> Iterator[tuple[int, tuple[int, int]]]:
    """Each rare text's place, with the place of the text that it is a slip of, and the edits."""
    common = np.flatnonzero(sizes >= COMMONER)[:MOST_COMPARED]
    rare = np.flatnonzero(COMMONER * sizes**2 <= sizes.max(initial=0))
    if not rare.size:
        return
    targets = [texts[place] for place in common]
    for part in np.array_split(rare, len(rare) // 5000 + 1):
        edits = _distances([texts[place] for place in part], targets)
        pairs = np.argwhere(edits <= 2)
        pairs = pairs[np.argsort(edits[tuple(pairs.T)], kind="stable")]
        done = set()
        for row, target in pairs.tolist():
            place, count = int(part[row]), max(int(edits[row, target]), 1)
            far_commoner = sizes[target] >= COMMONER * count * sizes[place] ** (1 + count)
            if place not in done and far_commoner and is_slip(texts[place], texts[target]):
                done.add(place)
                yield place, (target, int(edits[row, target]))


def _closeness(texts: list[str], edits: int) -> float:
    """The share of the pairs of these texts that lie within so many edits, with a weak prior."""
    some = texts[:: len(texts) // MOST_COMPARED + 1]
    close = np.count_nonzero(np.triu(_distances(some, some) <= edits, 1))
    return (close + 0.25) / (len(some) ** 2 / 2 + 25) if edits else 0


def _distances(texts: list[str], others: list[str]) -> Ints:
    """Edits up to 2, with a swap of two letters as one. It is 3 between different numbers."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cdist

    edits = cdist(
        texts, others, scorer=OSA.distance, processor=_plain, score_cutoff=2, dtype=np.uint8
    )
    own, theirs = (
        np.array([hash(re.sub(r"\D", "", text)) for text in each], np.int64)
        for each in (texts, others)
    )
    renumbered: Bools = (own[:, None] != theirs) & (own[:, None] != hash("")) & (theirs != hash(""))
    return np.where(renumbered, 3, edits)
