"""What changed in a column: the statements that fit, from its values before and after."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from critickit.arguments import counted, joined
from critickit.comparison.aspects import text_shapes
from critickit.comparison.diagnosis import SUDDEN
from critickit.comparison.marginals import RARE, log_likelihood_ratio
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.outliers import fences
from critickit.data import contrast
from critickit.data.columns import MOST_LEVELS, Column
from critickit.data.facts import Fact, Values
from critickit.data.statements import Kind, Sides, Statement, quoted, statement

MOST_NAMED = 3
#: Even a single value is reported if it lies this many times the other set's range beyond it.
OUTLANDISH = 10


@dataclass(frozen=True)
class Finding:
    said: Statement
    #: Whether it looks like a fault, and so matters even in a few rows.
    severe: bool = False
    #: Whether the same values are now written in another way, such as in another unit.
    recoded: bool = False
    #: The column whose values this one now has, if there is one.
    swapped_with: tuple[Hashable, ...] = ()
    #: For a difference that is large but not significant: the distance between the sets.
    distance: float = 0.0

    @property
    def share(self) -> float | None:
        """The change in the share that the finding quotes, or None if it is of the whole column."""
        shares = [fact.value for fact in self.said.facts if fact.statistic.startswith("share")]
        return abs(shares[0] - sum(shares[1:])) if shares else None


@dataclass(frozen=True)
class RowFinding:
    """A change in whole rows: in a correlation, or in the share of duplicates."""

    #: A clause, with a small first letter.
    text: str
    #: The figure after, and then the figure before.
    facts: tuple[Fact, ...]
    #: The least share of rows that would have to change.
    effect: float
    #: The columns whose changes it accounts for.
    columns: Collection[Hashable]


def by_share(said: Statement) -> Finding:
    """A finding on two shares, which is a fault if one is many times the other."""
    low, high = sorted(fact.value for fact in said.facts)
    return Finding(said, severe=high > SUDDEN * low)


def of_gaps(old: Values, new: Values) -> list[Finding]:
    return [by_share(contrast.of_gaps(new, old, slight=0))]


def one_sided_values(old: Values, new: Values, sides: Sides) -> Finding:
    """The finding that only one set has any values in the column."""
    gaps = (old if old.empty else new).share_missing()
    said = Statement(Kind.ONLY_VALUES, old.column, (gaps,), about=(sides[old.empty],))
    return Finding(said, severe=True)


def of_strays(old: Values, new: Values) -> list[Finding]:
    def share(values: Values) -> Fact:
        strays = values.column.strays
        return values.fact("share of strays", float(np.mean(~strays.missing)) if strays else 0)

    now, was = share(new), share(old)
    if not (strays := (new if now.value > was.value else old).column.strays):
        return []
    named = _commonest(strays, strays.counts, always=True)
    return [Finding(statement(Kind.STRAYS, old.column, [(now, was)], named), severe=True)]


def of_classes(old: Values, new: Values) -> list[Finding]:
    """Report the most changed class, and any that appeared or vanished. Both sets need values."""
    found = one_sided_classes(old, new, level=0.05)
    was, now = old.column.counts, new.column.counts
    said = contrast.of_values(new, old, slight=0)
    code = old.column.levels.index(said.own[0].argument[0])
    if abs(_signed_ratios(was, now)[code]) < np.log(len(was)):
        return found or [Finding(Statement(Kind.MIX, old.column))]
    if found and not (was[code] and now[code]):  # that class is among those named
        return found
    return sorted([by_share(said), *found], key=lambda each: -(each.share or 0))


def one_sided_classes(old: Values, new: Values, level: float) -> list[Finding]:
    """Report the classes that only one set has, if any is significant at the Bonferroni level."""
    was, now = old.column.counts, new.column.counts
    beyond = np.abs(_signed_ratios(was, now)) >= np.log((np.sum(was + now >= RARE) or 1) / level)
    found = []
    for kind, noun, own, other, counts in (
        (Kind.NEW_CLASSES, "new value", new, old, now * (was == 0)),
        (Kind.LOST_CLASSES, "value", old, new, was * (now == 0)),
    ):
        # Of values that hardly repeat, such as free text, every set has its own.
        if counts[beyond].any() and 2 * counts[counts < RARE].sum() < len(own.ordered):
            codes = np.flatnonzero(counts).tolist()
            facts = own.fact("distinct not in", len(codes), other.rows), own.share(*codes)
            about = counted(len(codes), noun), _commonest(own.column, counts)
            said = Statement(kind, own.column, facts, about=about)
            # Among many classes, such as customers, some always come and go.
            found.append(Finding(said, severe=bool(np.count_nonzero(was) <= MOST_LEVELS)))
    return found


def respelt(column: Column) -> Bools | None:
    """For classes whose spellings were merged: the rows that had another than the one kept."""
    if not (column.has_levels and column.original and column.original.has_levels):
        return None
    typed, kept = (
        np.array([*map(str, each.levels), ""], object) for each in (column.typed, column)
    )
    return np.asarray((typed[column.typed.codes] != kept[column.codes]) & ~column.missing)


def of_spellings(old: Values, new: Values) -> list[Finding]:
    """Report the spelling that gained most within its class, and that class's former usual one."""
    was, now = (each.measuring("spelling", each.column.typed) for each in (old, new))
    classes = np.full(len(was.column.levels), -1)
    for each in (old, new):
        present = ~each.column.missing
        classes[each.column.typed.codes[present]] = each.column.codes[present]
    within = [
        typed.column.counts / np.append(merged.column.counts, 0).clip(1)[classes]
        for typed, merged in ((was, old), (now, new))
    ]
    known = np.append(old.column.counts, 0)[classes] > 0
    code = int(((within[1] - within[0]) * np.sqrt(now.column.counts) * known).argmax())
    siblings = np.setdiff1d(np.flatnonzero(classes == classes[code]), [code])
    if not (known[code] and was.column.counts[siblings].any()):
        return []
    usual = siblings[was.column.counts[siblings].argmax()]
    names = (quoted(was.column, each, always=True) for each in (code, usual))
    said = statement(Kind.RESPELT, was.column, [(now.share(code), was.share(code))], *names)
    return [Finding(said, severe=True)]


def of_repeats(old: Values, new: Values) -> list[Finding]:
    distinct = [each.fact("distinct", len(each.distinct)) for each in (new, old)]
    present = [each.fact("present", len(each.ordered)) for each in (new, old)]
    more = distinct[0].value * present[1].value > distinct[1].value * present[0].value
    kind = Kind.MORE_DISTINCT if more else Kind.MORE_REPEATS
    return [Finding(statement(kind, old.column, [distinct, present]), severe=True)]


def of_shapes(old: Values, new: Values) -> list[Finding]:
    """Report a change of format, with examples of the text shapes that gained and lost most."""
    codes = [each.column.values for each in (old, new)]
    both = replace(old.column.emptied(), values=np.concatenate(codes))
    shapes = np.split(text_shapes(both).codes, [len(codes[0])])
    count = max(each.max() for each in shapes) + 1
    ratios = _signed_ratios(*(np.bincount(each[each >= 0], minlength=count) for each in shapes))
    examples = [
        quoted(both, codes[side][(shapes[side] == shape).argmax()], always=True)
        for side, shape in ((1, ratios.argmax()), (0, ratios.argmin()))
    ]
    return [Finding(statement(Kind.RESHAPED, both, [], *examples), severe=True, recoded=True)]


def of_lengths(old: Values, new: Values) -> list[Finding]:
    letters = np.array([len(str(level)) for level in old.column.levels], np.float64)
    old, new = (
        each.measuring("length", Column(each.column.name, "number", each.column.mapped(letters)))
        for each in (old, new)
    )
    longest = [each.quantile(1) for each in (new, old)]
    most = longest[0].value
    if most < longest[1].value and new.share(most).value > 2 * old.share(most).value:
        said = statement(Kind.CUT, old.column, [longest], counted(int(most), "character"))
        return [Finding(said, severe=True)]
    if np.isclose(new.centre, old.centre, rtol=0.02):
        return []
    kind = Kind.LONGER_TEXTS if new.centre > old.centre else Kind.SHORTER_TEXTS
    return [Finding(statement(kind, old.column, [(new.mean(), old.mean())]))]


def of_types(was: str, now: str, old: Values, _new: Values) -> list[Finding]:
    return [Finding(statement(Kind.RETYPED, old.column, [], now, was), severe=True, recoded=True)]


def oddities(old: Values, new: Values, sides: Sides) -> Iterator[Finding]:
    """Report values, strays or outliers that only one set has, even if not significant."""
    for side, own, other in ((sides.after, new, old), (sides.before, old, new)):
        column = own.column
        if other.empty and own.missing < 0.5:
            yield one_sided_values(old, new, sides)
        if (strays := column.strays) and not other.column.strays:
            fact = own.fact("strays", count := int(strays.counts.sum()))
            about = counted(count, "unusable value"), side, _commonest(strays, strays.counts, True)
            yield Finding(Statement(Kind.ONLY_STRAYS, column, (fact,), about=about))
        if column.levels or column.kind == "embedding" or other.empty:
            continue
        low, high = fences(other.ordered[0], other.ordered[-1], OUTLANDISH)
        if count := int(np.sum((column.values < low) | (column.values > high))):
            farthest = own.quantile(int(own.ordered[-1] - high > low - own.ordered[0]))
            facts = own.fact("outside", count, (low, high)), farthest
            about = counted(count, "far value"), side, quoted(column, farthest.value)
            yield Finding(Statement(Kind.ONLY_FAR, column, facts, about=about))


def _signed_ratios(old: Ints, new: Ints) -> Floats:
    """Each class's log likelihood ratio, with a minus sign if it has become less common."""
    share = new.sum() / (old.sum() + new.sum())
    sign = np.sign(new - share * (old + new))
    return np.asarray(sign * log_likelihood_ratio(new, old + new, share))


def _commonest(column: Column, counts: Ints, always: bool = False) -> str:
    """List in words the commonest classes with a non-zero count, and how many more there are."""
    codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    texts = [quoted(column, code, always=always) for code in codes[:MOST_NAMED].tolist()]
    return joined([*texts, *[""] * (len(codes) - len(texts))], MOST_NAMED)
