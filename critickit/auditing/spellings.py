"""Texts that stand for a commoner one of their column: other spellings, aliases and typos.

Each rule looks at the column's different texts and their counts, and never at its rows.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from critickit.arguments import counted
from critickit.auditing.finding import Cause, shown
from critickit.auditing.thresholds import FEW, SEVERAL, SHARP
from critickit.core.arrays import Bools, Ints
from critickit.data.columns import MOST_LEVELS
from critickit.data.texts import spellings, tidied

#: A possible typo is compared with at most this many of the column's commonest texts.
MOST_COMPARED = 500
#: A text in c rows may be a typo of one e edits away that has COMMONER·e·c^(1 + e) rows or more.
COMMONER = 5
#: The share of the typos found that chance may account for.
FALSE_DISCOVERIES = 0.2
#: Below this length, texts are often two edits apart by chance; at half of it, one edit.
LONG_TEXT = 8

Counts = Counter[str]


class Fault(NamedTuple):
    """What is wrong with one text. ``why`` follows "city is …" in a sentence."""

    cause: Cause
    why: str
    meant: str | None = None
    sure: bool = False


def only(counts: Counts, keep: Callable[[str], object]) -> Counts:
    """The counts of the texts that pass a test."""
    return Counter({text: count for text, count in counts.items() if keep(text)})


def grouped(counts: Counts, key: Callable[[str], object]) -> list[Counts]:
    """Group the texts by their key. Groups, and the texts in each, come commonest first."""
    groups: dict[object, Counts] = defaultdict(Counter)
    for text, count in counts.most_common():
        groups[key(text)][text] = count
    return sorted(groups.values(), key=Counter.total, reverse=True)


def stray_spaces(counts: Counts) -> dict[str, Fault]:
    """Texts with a space at an end, in a column where hardly any has one."""
    padded = only(counts, lambda text: text != text.strip())
    why, is_rare = "with a stray space", padded.total() <= FEW * counts.total()
    return {text: Fault("spelling", why, text.strip()) for text in padded if is_rare}


def misspellings(counts: Counts) -> dict[str, Fault]:
    """Find variants, abbreviations and typos. Variants are merged first, to pool their counts."""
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
    why = f"where {counted(counts[meant], 'row')} {verb} {shown(meant, text)}"
    return Fault("spelling", why, meant, sure)


def _variants(counts: Counts) -> dict[str, Fault]:
    """Texts that differ from a commoner one only in capitals, spaces, marks or small words."""
    keys = dict(zip(counts, spellings(list(counts)), strict=True))
    # Among names and titles, two texts that differ only in case may well be different values.
    fewest, faults = COMMONER if 2 * len(counts) > counts.total() else 2, {}
    # Only a common text can be the standard for marks and small words.
    has_common = max(counts.values(), default=0) >= COMMONER
    loose = {text: _fingerprint(tidied(text)) for text in counts} if has_common else {}
    for group in grouped(counts, lambda text: loose.get(text) or keys[text]):
        meant = max(group, key=lambda text: (counts[text], text == tidied(text)))
        # A tidy text is right, even where most rows have a stray space.
        for text in (each for each in group if each not in (meant, tidied(meant))):
            ratio, alike = counts[meant] / counts[text], keys[text] == keys[meant]
            # Capitals that many rows share may be a convention of their own.
            sure = tidied(text) == meant or (alike and ratio >= SHARP and meant == tidied(meant))
            if sure or (counts[meant] >= fewest and (alike or ratio >= 2)):
                faults[text] = _beside(text, meant, counts, sure=sure)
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
    """Normalise a text to lower case, without accents, spaces or punctuation."""
    return _PUNCTUATION.sub("", unicodedata.normalize("NFD", text.strip().casefold()))


def _fingerprint(text: str) -> str:
    """A key that "The Miller & Stone Co." shares with "Miller and Stone". Short codes have none."""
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
    if len(pairs) < 2 or not distinct or 2 * (in_short + in_full) <= counts.total():
        return {}
    swaps = pairs.items() if in_full >= in_short else zip(pairs.values(), pairs, strict=True)
    return {text: (meant, False) for text, meant in swaps}


def _abbreviates(short: str, full: str) -> bool:
    """Whether ``short`` is a prefix of a one-word ``full``, or the initials of its words ("US")."""
    own, words = _plain(short), full.casefold().split()
    if not (own.isalpha() and len(own) < LONG_TEXT / 2 and "".join(words).isalpha()):
        return False
    if words[1:]:
        return own.startswith("".join(word[0] for word in words))
    return words[0].startswith(own) and words[0] != own and not _CODE.fullmatch(full)


def _typos(counts: Counts) -> dict[str, tuple[str, bool]]:
    """Map each rare text to a far commoner one within two edits, and say if the fix is sure.

    In a column of first names, different values are that close all the time. So each suspect gets
    the number of such pairs that chance would give, and Benjamini and Hochberg's rule decides.
    """
    texts = [text for text, _ in counts.most_common()]
    sizes = np.array([counts[text] for text in texts], float)
    if not (suspects := dict(_suspects(texts, sizes))):
        return {}
    innocent = np.ones(len(texts), bool)
    innocent[list(suspects)] = False
    # Short texts are close by chance more often, so each is set against those of about its length.
    scale, chance = np.log2([len(text) + 1 for text in texts]).astype(np.intp), {}
    rates = cache(lambda own: _closeness(list(compress(texts, innocent & (scale == own)))))
    for rare, (common, edits, _) in suspects.items():
        peers = sizes[innocent & (scale == scale[common])]
        as_common, far_rarer = peers >= sizes[common], peers * COMMONER <= sizes[common]
        chance[rare] = rates(scale[common])[edits] * as_common.sum() * far_rarer.sum()
    ranked = sorted(chance, key=chance.__getitem__)
    passing = [k for k, rare in enumerate(ranked, 1) if chance[rare] <= FALSE_DISCOVERIES * k]
    ranked = ranked[: max(passing, default=0)]

    # A text that is mistyped in three ways is mistyped often: any rare one like it is a typo too.
    tally = Counter(suspects[rare][0] for rare in ranked)
    prone = [common for common, count in tally.items() if count >= SEVERAL]
    # Where rare values are usual, as among towns, one that is a letter off may be real.
    closed = bool(np.count_nonzero(innocent & (sizes < COMMONER)) <= 2 * len(ranked))
    typos = {}
    for rare in ranked:
        common, edits, rivals = suspects[rare]
        text, meant = texts[rare], texts[common]
        # Letters that are doubled or swapped, or one in a long name, seldom make another value.
        same_letters = sorted(_DOUBLED.sub("", text)) == sorted(_DOUBLED.sub("", meant))
        ratio = SHARP if same_letters or len(meant) >= LONG_TEXT else COMMONER**2
        lone = edits <= 1 and len(meant) > LONG_TEXT / 2 and sizes[common] >= ratio * sizes[rare]
        sure = (closed and (lone or common in prone)) or (lone and same_letters)
        is_plural = text.lower().rstrip("s") == meant.lower().rstrip("s") and not same_letters
        typos[text] = meant, bool(sure and not (rivals or is_plural))
    for common in prone:
        meant = texts[common]
        for rare in np.flatnonzero(innocent & (SHARP * sizes <= sizes[common])).tolist():
            if len(meant) >= LONG_TEXT and is_mistyped(texts[rare], meant):
                typos.setdefault(texts[rare], (meant, closed and len(texts[rare]) == len(meant)))
    return typos


def is_slip(text: str, meant: str) -> bool:
    """Whether a typing error could plausibly turn ``meant`` into ``text``."""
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
    """Whether an already suspect text is a corruption of ``meant``, and not another value."""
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
    """Yield each candidate typo's index, with (target's index, edit distance, count of rivals)."""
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


def _closeness(texts: list[str]) -> list[float]:
    """The shares of the pairs of these texts within 0, 1 and 2 edits, with a weak prior."""
    some = texts[:: len(texts) // MOST_COMPARED + 1]
    edits = _distances(some, some)[np.triu_indices(len(some), 1)]
    return [0, *(((edits <= most).sum() + 0.25) / (len(some) ** 2 / 2 + 25) for most in (1, 2))]


def _distances(texts: list[str], others: list[str]) -> Ints:
    """Optimal string alignment distances, capped at 3. Texts with different numbers get 3."""
    edits = cdist(
        texts, others, scorer=OSA.distance, processor=_plain, score_cutoff=2, dtype=np.uint8
    )
    own, theirs = (
        np.array([hash("".join(_NUMBERS.findall(text))) for text in each], np.int64)
        for each in (texts, others)
    )
    renumbered: Bools = (own[:, None] != theirs) & (own[:, None] != hash("")) & (theirs != hash(""))
    return np.where(renumbered, 3, edits)
