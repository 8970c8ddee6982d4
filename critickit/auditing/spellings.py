"""Texts that stand for a commoner one of their column: other spellings, aliases and typos.

Each rule looks at the column's different texts and their counts, and never at its rows.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from critickit.arguments import counted
from critickit.auditing.finding import Cause, contrasted
from critickit.core.arrays import Bools, Ints
from critickit.data.columns import MOST_LEVELS
from critickit.data.texts import spellings, tidied

#: So many of a column's commonest texts are those that a typo is sought beside.
MOST_COMPARED = 500
#: A text in c rows, e edits from another, is a slip of it if that has this times e·c^(1 + e) rows.
COMMONER = 5
#: The share of the typos found that chance may account for.
FALSE_DISCOVERIES = 0.2
#: A shorter text is too easily two edits from another, and one of half this length one edit.
LONG_TEXT = 8

Counts = dict[str, int]


class Fault(NamedTuple):
    """What is wrong with one text. ``why`` follows "city is …" in a sentence."""

    cause: Cause
    why: str
    meant: str | None = None
    sure: bool = False


def misspellings(counts: Counts) -> dict[str, Fault]:
    faults = _variants(counts)
    rest = Counter(counts)
    for text, fault in faults.items():
        rest[fault.meant or text] += rest.pop(text)
    for text, (meant, sure) in (_abbreviations(+rest) | _typos(rest)).items():
        faults[text] = _beside(text, meant, counts, sure=sure)
    # A variant of a typo is that typo too.
    chained = {text: faults[own.meant] for text, own in faults.items() if own.meant in faults}
    return faults | chained


def _beside(text: str, meant: str, counts: Counts, *, sure: bool) -> Fault:
    verb = "has" if counts[meant] == 1 else "have"
    why = f"where {counted(counts[meant], 'row')} {verb} {contrasted(text, meant)[1]}"
    return Fault("spelling", why, meant, sure)


def _variants(counts: Counts) -> dict[str, Fault]:
    """Texts that differ from a commoner one only in capitals, spaces, marks or small words."""
    texts = sorted(counts, key=lambda text: (-counts[text], text != tidied(text)))
    keys = dict(zip(texts, spellings(texts), strict=True))
    # Among names and titles, two that differ in a capital may well be two.
    fewest = COMMONER if 2 * len(texts) > sum(counts.values()) else 2
    usual: dict[str, str] = {}
    faults = {}
    for text in texts:
        meant = usual.setdefault(keys[text], text)
        if meant == text and counts[texts[0]] >= COMMONER:
            meant = usual.setdefault(f"\0{_fingerprint(text) or text}", text)
            usual[keys[text]] = meant
        ratio, spaces = counts[meant] / counts[text], tidied(text) == meant
        # A tidy text is right, even where most rows have a stray space.
        if text in (meant, tidied(meant)) or not (spaces or counts[meant] >= fewest):
            continue
        if keys[text] == keys[meant]:
            # Capitals that many rows share may be a convention of their own.
            sure = spaces or (ratio >= 2 * COMMONER and meant == tidied(meant))
            faults[text] = _beside(text, meant, counts, sure=sure)
        elif ratio >= 2:
            faults[text] = _beside(text, meant, counts, sure=False)
    return faults


# Signs tell classes apart ("A-", "<5", "C#"), and other punctuation does not.
_PUNCTUATION = re.compile(r"(?!^-|-$)[-\s.,;:!?'\"`\xb4\u2018-\u201d()\[\]/_*–—\u0300-\u036f]")
_SMALL_WORDS = re.compile(r"^the\s|,\s*the$|[\s,]+(?:inc|ltd|llc|plc|gmbh|corp|co|limited)\.?$")
_NUMBERS = re.compile(r"\d+")
_DOUBLED = re.compile(r"(.)(?=\1)")
#: Beyond the alphabets of Europe, one character is often a syllable, a word or a picture.
_NO_ALPHABET = re.compile("[^\0-\u058f\u1e00-\u206f]")
#: Letters, initials and Roman numerals are one edit apart by design.
_CODE = re.compile(r".|[A-Z]{2,3}|[IVX]+[A-Ca-c]?")


def _plain(text: str) -> str:
    return _PUNCTUATION.sub("", unicodedata.normalize("NFD", text.strip().casefold()))


def _fingerprint(text: str) -> str:
    """What "The Miller & Stone Co." shares with "Miller and Stone". Short codes have none."""
    plain = _plain(_SMALL_WORDS.sub("", text.strip().casefold()).replace("&", "and"))
    is_code = sum(map(str.isalpha, plain)) < LONG_TEXT / 2
    return "" if is_code else " ".join([plain, *_NUMBERS.findall(text)])


def _abbreviations(counts: Counts) -> dict[str, tuple[str, bool]]:
    """Classes that are written both in short and in full, as Y and N are beside yes and no.

    One such pair may be two classes, so it takes several, which hold most of the rows.
    """
    pairs = {}
    for short in counts if len(counts) <= MOST_LEVELS else ():
        if len(full := [text for text in counts if _abbreviates(short, text)]) == 1:
            pairs[short] = full[0]
    in_short, in_full = (sum(counts[text] for text in side) for side in (pairs, pairs.values()))
    distinct = len({*pairs, *pairs.values()}) == 2 * len(pairs)
    if len(pairs) < 2 or not distinct or 2 * (in_short + in_full) <= sum(counts.values()):
        return {}
    swaps = pairs.items() if in_full >= in_short else zip(pairs.values(), pairs, strict=True)
    return {text: (meant, False) for text, meant in swaps}


def _abbreviates(short: str, full: str) -> bool:
    """By the start of one word, or the initials of several: "USA" stands for "United States"."""
    own, words = _plain(short), full.casefold().split()
    if not (own.isalpha() and len(own) < LONG_TEXT / 2 and "".join(words).isalpha()):
        return False
    if words[1:]:
        return own.startswith("".join(word[0] for word in words))
    return words[0].startswith(own) and words[0] != own and not _CODE.fullmatch(full)


def _typos(counts: Counts) -> dict[str, tuple[str, bool]]:
    """Rare texts that are an edit or two from a far commoner one: that one, and whether it is sure.

    In a column of first names, different values are that close all the time. So each suspect gets
    the number of such pairs that chance would give, and Benjamini and Hochberg's rule decides.
    """
    texts = sorted(counts, key=lambda text: -counts[text])
    sizes = np.array([counts[text] for text in texts], float)
    if not (suspects := dict(_suspects(texts, sizes))):
        return {}
    innocent = np.ones(len(texts), bool)
    innocent[list(suspects)] = False
    scale = np.log2([len(text) + 1 for text in texts]).astype(np.intp)
    rates: dict[tuple[int, int], float] = {}
    chance = {}
    for rare, (common, edits, _) in suspects.items():
        peers = innocent & (scale == scale[common])
        if (key := (scale[common], edits)) not in rates:
            rates[key] = _closeness([texts[each] for each in np.flatnonzero(peers)], edits)
        as_common = np.count_nonzero(peers & (sizes >= sizes[common]))
        far_rarer = np.count_nonzero(peers & (sizes * COMMONER <= sizes[common]))
        chance[rare] = rates[key] * as_common * far_rarer
    ranked = sorted(chance, key=chance.__getitem__)
    passing = [k for k, rare in enumerate(ranked, 1) if chance[rare] <= FALSE_DISCOVERIES * k]
    ranked = ranked[: max(passing, default=0)]

    # A text that is mistyped in three ways is mistyped often: any rare one like it is a typo too.
    tally = Counter(suspects[rare][0] for rare in ranked)
    prone = [common for common, count in tally.items() if count >= 3]
    # Where rare values are usual, as among towns, one that is a letter off may be real.
    closed = bool(np.count_nonzero(innocent & (sizes < COMMONER)) <= 2 * len(ranked))
    typos = {}
    for rare in ranked:
        common, edits, rivals = suspects[rare]
        text, meant = texts[rare], texts[common]
        # Letters that are doubled or swapped, or one in a long name, seldom make another value.
        same_letters = sorted(_DOUBLED.sub("", text)) == sorted(_DOUBLED.sub("", meant))
        ratio = 2 * COMMONER if same_letters or len(meant) >= LONG_TEXT else COMMONER**2
        lone = edits <= 1 and len(meant) > LONG_TEXT / 2 and sizes[common] >= ratio * sizes[rare]
        sure = (closed and (lone or common in prone)) or (lone and same_letters)
        is_plural = text.lower().rstrip("s") == meant.lower().rstrip("s") and not same_letters
        typos[text] = meant, bool(sure and not (rivals or is_plural))
    for common in prone:
        meant = texts[common]
        for rare in np.flatnonzero(innocent & (2 * COMMONER * sizes <= sizes[common])).tolist():
            if len(meant) >= LONG_TEXT and is_mistyped(texts[rare], meant):
                typos.setdefault(texts[rare], (meant, closed and len(texts[rare]) == len(meant)))
    return typos


def is_slip(text: str, meant: str) -> bool:
    """Whether a slip of the hand could turn one text into the other."""
    from rapidfuzz.distance import OSA

    numbers = [_NUMBERS.findall(each) for each in (text, meant)]
    if numbers[0] != numbers[1] and (all(numbers) or len(text) != len(meant)):
        return False  # "site 11" and "site 12"
    own, theirs = (set(re.findall(r"[^\W\d_]+", each)) for each in (text, meant))
    changed = theirs - own
    if not changed or any(map(_CODE.fullmatch, changed)) or _NO_ALPHABET.search(text + meant):
        return False
    if min(map(len, changed)) == 2 and len(text) == len(meant) and sorted(text) != sorted(meant):
        return False  # "en" and "es"
    # Two edits at the start of a word make its opposite: "unemployed", "decrease".
    starts = {word[0].lower() for word in changed} <= {word[0].lower() for word in own - theirs}
    edits = OSA.distance(_plain(text), _plain(meant), score_cutoff=2)
    return edits <= 1 or (edits == 2 and len(meant) >= LONG_TEXT and starts)


def is_mistyped(text: str, meant: str) -> bool:
    """For a text that is already suspect: whether it is this one, damaged, and no other value."""
    from rapidfuzz.distance import OSA

    if len(meant) < 2 or _NO_ALPHABET.search(text + meant):
        return False
    if _NUMBERS.sub("", text) == _NUMBERS.sub("", meant):
        return text == meant
    if len(text) == len(meant):
        # Some letters have all become one mark, as in a bad scan or a careless replacement.
        marks = [own for own, theirs in zip(text, meant, strict=True) if own != theirs]
        if len(set(marks)) == 1 and 2 * len(marks) <= len(text):
            return True
    edits = OSA.distance(_plain(text), _plain(meant))
    return bool(edits <= (2 if len(meant) >= LONG_TEXT else len(meant) > 2))


def _suspects(texts: list[str], sizes: Ints) -> Iterator[tuple[int, tuple[int, int, int]]]:
    """For each rare text's place: that of the text it is a slip of, the edits, and its rivals."""
    common = np.flatnonzero(sizes >= COMMONER)[:MOST_COMPARED]
    rare = np.flatnonzero(COMMONER * sizes**2 <= sizes.max(initial=0))
    if not rare.size:
        return
    targets = [texts[place] for place in common]
    for part in np.array_split(rare, len(rare) // 5000 + 1):
        edits = _distances([texts[place] for place in part], targets)
        near: dict[int, list[int]] = defaultdict(list)
        for row, target in np.argwhere((edits <= 2) & (sizes[common] > sizes[part, None])).tolist():
            near[row].append(target)
        for row, own in near.items():
            place = int(part[row])
            for target in sorted(own, key=edits[row].__getitem__):
                count = max(int(edits[row, target]), 1)
                far_commoner = sizes[target] >= COMMONER * count * sizes[place] ** (1 + count)
                if far_commoner and is_slip(texts[place], texts[target]):
                    as_near = (edits[row, own] <= count) & (COMMONER * sizes[own] > sizes[target])
                    yield place, (target, int(edits[row, target]), int(as_near.sum()) - 1)
                    break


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
        np.array([hash("".join(_NUMBERS.findall(text))) for text in each], np.int64)
        for each in (texts, others)
    )
    renumbered: Bools = (own[:, None] != theirs) & (own[:, None] != hash("")) & (theirs != hash(""))
    return np.where(renumbered, 3, edits)
