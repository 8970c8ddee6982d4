"""What changed in a column, in the words that fit."""

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from critickit.arguments import counted, joined
from critickit.core.arrays import Floats, Ints
from critickit.core.comparison import diagnosis
from critickit.core.comparison.marginals import RARE, imbalance
from critickit.data.aspects import text_shapes, times_of_day
from critickit.data.columns import MISSING, Column
from critickit.data.formatting import (
    DAY,
    duration_text,
    figure,
    number_text,
    percents_apart,
    texts_apart,
)
from critickit.data.statements import DIRECTIONS

HOUR = 3600
MOST_NAMED = 3
LONGEST_QUOTE = 40
#: A share that has grown or shrunk so many times over is something new, and no mere drift.
SUDDEN = 5
#: Even one value is worth a word if it lies this many times the other set's range beyond it.
OUTLANDISH = 10
SPANS = {"middle half": [0.25, 0.75], "middle 90%": [0.05, 0.95], "range": [0.0, 1.0]}


class Sides(NamedTuple):
    """What the two sets are called."""

    before: str = "before"
    after: str = "after"

    @property
    def now(self) -> str:
        return "now" if self == Sides() else f"in {self.after}"

    @property
    def then(self) -> str:
        return "before" if self == Sides() else f"in {self.before}"

    def versus(self, new: str, old: str) -> str:
        return f"{new}, was {old}" if self == Sides() else f"{new}, against {old} {self.then}"

    def shares(self, new: float, old: float) -> str:
        return self.versus(*percents_apart([new, old]))


@dataclass(frozen=True)
class Finding:
    """A verdict says "'price' {verb} {what} now ({detail})", and a column's row says ``text``."""

    verb: str  # "is", "has" or "looks", or nothing if a verdict should pass over it
    what: str
    detail: str = ""
    #: Whether it looks like a fault, and so matters even in a few rows.
    severe: bool = False
    #: Whether the same values are now written in another way, such as in another unit.
    recoded: bool = False
    #: Whether ``what`` needs no "now" after it.
    complete: bool = False
    #: The text, where that is not ``what`` and ``detail``.
    label: str = ""

    @property
    def text(self) -> str:
        return self.label or ": ".join(filter(None, [self.what, self.detail]))


def named(name: Hashable) -> str:
    """A column in a sentence."""
    return f"column {name}" if isinstance(name, int | np.integer) else repr(name)


def of_values(old: Column, new: Column, sides: Sides) -> list[Finding]:
    """Both must have some values. Their gaps play no part."""
    old, new = (column.take(~column.missing) for column in (old, new))
    if old.kind == "embedding":
        spread = math.sqrt(old.values.var(axis=0).sum()) or 1
        distance = np.linalg.norm(new.values.mean(axis=0) - old.values.mean(axis=0)) / spread
        return [Finding("has", "other vectors", f"their mean lies {distance:.2f} deviations away")]
    if not (np.ptp(old.values) or np.ptp(new.values)):
        now, was = _quoted(old, [new.values[0], old.values[0]])
        return [Finding("is", f"always {now}", sides.versus(now, was).removeprefix(f"{now}, "))]
    if old.has_levels:
        return list(_of_classes(old, new, sides))
    return _Numbers(old, new, sides).findings()


def of_gaps(old: Column, new: Column, sides: Sides) -> list[Finding]:
    if old.missing.all() or new.missing.all():
        what = f"values only in {sides[bool(old.missing.all())]}"
        return [Finding("has", what, severe=True, complete=True, label=f"has {what}")]
    return [_of_share(MISSING, old.missing.mean(), new.missing.mean(), sides)]


def of_strays(old: Column, new: Column, sides: Sides) -> list[Finding]:
    was, now = (float(np.mean(~c.strays.missing)) if c.strays else 0.0 for c in (old, new))
    if not (strays := (new if now > was else old).strays):
        return []
    detail = f"{_commonest(strays, strays.counts)} in {sides.shares(now, was)}"
    return [Finding("has", f"{'more' if now > was else 'fewer'} unreadable values", detail, True)]


def of_clock(old: Column, new: Column, sides: Sides) -> list[Finding]:
    """Of dates: a change in their times of day, as another time zone gives."""
    clocks = [times_of_day(column.take(~column.missing)) for column in (old, new)]
    was, now = (np.sort(each.values[:: len(each.values) // 2000 + 1]) for each in clocks)
    if was.any() != now.any():
        return [Finding("has", "no times of day" if was.any() else "times of day", severe=True)]
    offsets = sorted(
        range(-DAY // 2, DAY // 2, HOUR // 2), key=lambda each: (each % HOUR, abs(each))
    )
    left = np.array([diagnosis.ks_distance(np.sort((was + each) % DAY), now) for each in offsets])
    best = int((left + 0.05 * (np.array(offsets) % HOUR > 0)).argmin())
    if left[best] < min(diagnosis.by_chance(was, now), 0.7 * left[0]):
        way = "later" if offsets[best] > 0 else "earlier"
        what = f"about {duration_text(abs(offsets[best]))} {way} in the day"
        return [Finding("is", what, "as in another time zone", severe=True)]
    first = of_values(clocks[0], clocks[1], sides)[0]
    return [Finding("has", "other times of day", first.text)]


def of_repeats(old: Column, new: Column, sides: Sides) -> list[Finding]:
    rows = [np.count_nonzero(~column.missing) for column in (old, new)]
    distinct = [len(np.unique(column.values[~column.missing])) for column in (old, new)]
    was, now = (f"{d:,} in {counted(int(n), 'row')}" for d, n in zip(distinct, rows, strict=True))
    more = distinct[1] / rows[1] > distinct[0] / rows[0]
    what = "more distinct values" if more else "more repeats"
    return [Finding("has", what, "distinct values " * (not more) + sides.versus(now, was), True)]


def of_shapes(old: Column, new: Column, sides: Sides) -> list[Finding]:
    """Of texts: a pattern of letters, digits and marks that came or went."""
    both = replace(old, values=np.concatenate([old.values, new.values]))
    shapes = np.split(text_shapes(both).codes, [len(old.values)])
    count = max(each.max() for each in shapes) + 1
    was, now = (np.bincount(each[each >= 0], minlength=count) for each in shapes)
    came, went = (int(each.argmax()) for each in (_surprises(was, now), -_surprises(was, now)))
    examples = [
        _quoted(column, [column.values[(codes == shape).argmax()]], always=True)[0]
        for column, codes, shape in ((new, shapes[1], came), (old, shapes[0], went))
    ]
    detail = f"such as {sides.versus(*examples)}"
    return [Finding("has", "texts of another shape", detail, severe=True, recoded=True)]


def of_lengths(old: Column, new: Column, sides: Sides) -> list[Finding]:
    letters = np.array([len(str(level)) for level in old.levels])
    was, now = (letters[column.codes[~column.missing]] for column in (old, new))
    if np.mean(was > now.max()) > 0 and np.mean(now == now.max()) > 2 * np.mean(was == now.max()):
        detail = f"the longest {sides.versus(f'{now.max():,}', f'{was.max():,}')}"
        return [Finding("is", f"cut at {counted(int(now.max()), 'character')}", detail, True)]
    if np.isclose(now.mean(), was.mean(), rtol=0.02):
        return []
    what = "longer texts" if now.mean() > was.mean() else "shorter texts"
    return [
        Finding("has", what, f"mean length {sides.versus(figure(now.mean()), figure(was.mean()))}")
    ]


def oddities(old: Column, new: Column, sides: Sides) -> Iterator[Finding]:
    """What only one set has, in too few rows to prove a change, but too odd to pass over."""
    for side, own, other in ((sides.after, new, old), (sides.before, old, new)):
        if other.missing.all() and own.missing.mean() < 0.5:
            yield from of_gaps(old, new, sides)
        if own.strays and not other.strays:
            what = f"{counted(int(own.strays.counts.sum()), 'unreadable value')} only in {side}"
            yield Finding("has", what, _commonest(own.strays, own.strays.counts), complete=True)
        if own.levels or own.kind == "embedding" or other.missing.all():
            continue
        low, high = np.nanmin(other.values), np.nanmax(other.values)
        beyond = np.nan_to_num(np.maximum(low - own.values, own.values - high))
        if high > low and (far := int(np.sum(beyond > OUTLANDISH * (high - low)))):
            what = f"{counted(far, 'far value')} only in {side}"
            yield Finding(
                "has", what, f"as far as {own.text(own.values[beyond.argmax()])}", complete=True
            )


def one_sided_classes(old: Column, new: Column, sides: Sides, level: float) -> list[Finding]:
    """The classes that one set lacks, where chance would do that to any less often than this."""
    was, now = old.counts, new.counts
    beyond = np.abs(_surprises(was, now)) >= np.log((np.sum(was + now >= RARE) or 1) / level)
    came, went = now * (beyond & (was == 0)), was * (beyond & (now == 0))
    lists = [
        f"only in {side}: {_commonest(old, counts, bare=True)}"
        for side, counts in ((sides.after, came), (sides.before, went))
        if counts.any()
    ]
    found = Finding("has", "", severe=True, label="; ".join(lists))
    if came.any() and went.any():
        spelt = {_plainly(old.levels[code]): code for code in np.flatnonzero(went).tolist()}
        if (same := spelt.get(_plainly(old.levels[came.argmax()]))) is not None:
            detail = sides.versus(*_quoted(old, [came.argmax(), same], always=True))
            return [replace(found, what="classes spelt another way", detail=detail, recoded=True)]
        detail = sides.versus(_commonest(old, came), _commonest(old, went))
        return [replace(found, what="other classes", detail=detail)]
    for counts, ways in (
        (came, ("a new class", "new classes")),
        (went, ("lost a class", "lost classes")),
    ):
        if counts.any():
            shares = sides.shares(came.sum() / now.sum(), went.sum() / was.sum())
            what = ways[bool(np.count_nonzero(counts) > 1)]
            return [replace(found, what=what, detail=f"{_commonest(old, counts)} in {shares}")]
    return []


def _of_classes(old: Column, new: Column, sides: Sides) -> Iterator[Finding]:
    was, now = old.counts, new.counts
    surprises = _surprises(was, now) * (was + now >= RARE)
    # What the rows have become says more than what they no longer are.
    best = int(np.maximum(surprises, -surprises / 2).argmax())
    one_sided = one_sided_classes(old, new, sides, 0.05)
    share = _of_share(_quoted(old, [best])[0], was[best] / was.sum(), now[best] / now.sum(), sides)
    if abs(surprises[best]) < np.log(len(was)):
        share = Finding("has", "another mix of values")
    yield replace(share, verb="") if one_sided and not (was[best] and now[best]) else share
    yield from one_sided


class _Numbers:
    """Explains what it can of the difference, takes that out, and looks at what is left."""

    def __init__(self, old: Column, new: Column, sides: Sides) -> None:
        self.column, self.sides = old, sides
        self.old, self.new = np.sort(old.values), np.sort(new.values)
        self.spread = float(self.old.std())
        self.ways = [long for long, _ in DIRECTIONS.get(old.kind, DIRECTIONS["number"])]

    def findings(self) -> list[Finding]:
        if len(values := np.union1d(self.old, self.new)) == 2:
            rising = np.mean(self.new == values[1]) > np.mean(self.old == values[1])
            return [self._share_of(values[int(rising)])]
        if found := self._conversion():
            return [found]
        faults = list(filter(None, [self._rounding(), self._point_mass(), self._far_values()]))
        old, new = self.old, self.new
        if not (faults and len(old) and len(new)):
            return faults or self._shape()
        left = diagnosis.ks_distance(old, new) > diagnosis.by_chance(old, new)
        return self._shape() * left + faults

    def _conversion(self) -> Finding | None:
        # A length of time is rounded to hours or days, and not to so many seconds.
        unit, moved = 1, abs(np.diff(self._quantiles(0.5))[0])
        if self.column.kind != "number":
            unit = DAY if moved > 2 * DAY else HOUR if moved > HOUR / 2 else 1
        scalable = self.column.kind in ("number", "duration")
        if not (found := diagnosis.conversion(self.old / unit, self.new / unit, scalable=scalable)):
            return None
        found = found._replace(offset=found.offset * unit)
        factor = abs(found.factor)
        # A median of 0 would not show a factor.
        levels = {level: self._quantiles(level) for level in (0.5, 0.9, 0.99, 0.1)}
        shown = (
            k
            for k, (x, y) in levels.items()
            if abs(found.factor * x + found.offset - y) < abs(y) / 3
        )
        figures = self._quantile(next(shown, 0.5))
        if found.factor == 1:
            size = abs(found.offset)
            by = number_text(size) if self.column.kind == "number" else duration_text(size)
            return Finding("is", f"{self.ways[found.offset > 0]} by about {by}", figures)
        times = (
            f"{figure(max(factor, 1 / factor), 3)} times {'as large' if factor > 1 else 'smaller'}"
        )
        what = f"about {times}"
        if found.offset:
            what = f"like {'°F in place of °C' if factor > 1 else '°C in place of °F'}"
        elif found.factor < 0:
            what = "of the opposite sign" + f", and {what}" * (factor != 1)
        recoded = found.of_units or not 1 / SUDDEN < factor < SUDDEN
        cause = "as in another unit; " * (found.of_units and factor != 1)
        return Finding("is", what, cause + figures, severe=True, recoded=recoded)

    def _rounding(self) -> Finding | None:
        if self.column.kind != "number":
            return None
        if found := diagnosis.rounding(self.old, self.new):
            (step, self.old), what = found, "rounded"
        elif found := diagnosis.rounding(self.new, self.old):
            (step, self.new), what = found, "not rounded"
        else:
            return None
        steps = "whole numbers" if step == 1 else f"steps of {figure(step)}"
        return Finding("is", f"{what} to {steps}", severe=True)

    def _point_mass(self) -> Finding | None:
        old, new = self.old, self.new
        if (value := diagnosis.point_mass(old, new)) is None:
            return None
        found = self._share_of(value)
        gain = np.mean(new == value) - np.mean(old == value)
        for end, beyond in ((new[-1], old > value), (new[0], old < value)):
            if value == end and new[0] < new[-1] and gain / 2 < beyond.mean() < 2 * gain:
                what = f"clipped at {self.column.text(value)}"
                found = Finding("is", what, f"that value in {found.detail}", severe=True)
                old = old[~beyond]
        self.old, self.new = old[old != value], new[new != value]
        return found

    def _far_values(self) -> Finding | None:
        if not (len(self.old) and len(self.new)):
            return None
        for longer, own, other in ((True, self.new, self.old), (False, self.old, self.new)):
            if not (far := diagnosis.far_values(own, other)).size:
                continue
            usual = np.median(other)
            upper = bool(np.median(far) > usual)
            depth = diagnosis.quoted_depth(np.sum((far > usual) == upper) / len(own))
            detail = self._quantile(1 - depth if upper else depth)
            if self.column.kind == "number" and (factor := diagnosis.slip(far, other)):
                times = (
                    f"{figure(max(factor, 1 / factor))} times {'below ' * (factor < 1)}the usual"
                )
                detail += f"; about {times} in {counted(len(far), 'row')}"
            near = own[~np.isin(own, far)]
            self.old, self.new = (other, near) if longer else (near, other)
            what = _tail(longer, upper)
            if 0.25 < np.mean(far > usual) < 0.75:
                what = "longer tails" if longer else "shorter tails"
            return Finding("has", what, detail, severe=True)
        return None

    def _shape(self) -> list[Finding]:
        shape, found = diagnosis.shape(self.old, self.new), []
        if shape.location:
            found.append(Finding("is", self.ways[shape.location > 0], self._moved(shape.location)))
        if shape.spread:
            what = f"{'more' if shape.spread > 0 else 'less'} spread out"
            found.append(Finding("is", what, self._widths(shape.spread)))
        if shape.tail:
            upper = shape.level > 0.5
            # Among tied values a quantile can stay where it was.
            moved = np.ptp(self._quantiles(shape.level)) > 0
            detail = self._quantile(shape.level) if moved else self._beyond(shape.cut, upper)
            found.append(Finding("has", _tail((shape.tail > 0) == upper, upper), detail))
        return found

    def _beyond(self, cut: float, upper: bool) -> str:
        was, now = (float(np.mean((each > cut) == upper)) for each in (self.old, self.new))
        where = "above" if upper else "at most"
        return f"{where} {self.column.text(cut)} in {self.sides.shares(now, was)}"

    def _moved(self, way: int) -> str:
        """The median, and the outer quantile too where that has moved far more."""
        outer = 0.5 + 0.4 * way
        middle, far = (way * np.diff(self._quantiles(level))[0] for level in (0.5, outer))
        levels = [0.5] * bool(middle > max(far / 20, 0)) + [outer] * bool(far > max(5 * middle, 0))
        means = self._versus(self.old.mean(), self.new.mean())
        return "; ".join(map(self._quantile, levels)) or f"mean {means}"

    def _widths(self, way: int) -> str:
        """The narrowest span that shows the change clearly, or else one that shows it at all."""
        for least, (name, levels) in itertools.product((0.15, 0), SPANS.items()):
            was, now = (np.quantile(each, levels).tolist() for each in (self.old, self.new))
            if way * (np.ptp(now) - np.ptp(was)) > least * np.ptp(was):
                ends = [" to ".join(rounded_texts(self.column, x, self.spread)) for x in (now, was)]
                return f"{name} {self.sides.versus(*ends)}"
        return ""

    def _quantiles(self, level: float) -> list[float]:
        return [float(np.quantile(each, level)) for each in (self.old, self.new)]

    def _quantile(self, level: float) -> str:
        names = {0: "lowest", 0.01: "1st percentile", 0.5: "median", 1: "highest"}
        name = names.get(level, f"{figure(100 * level)}th percentile")
        return f"{name} {self._versus(*self._quantiles(level))}"

    def _versus(self, old: float, new: float) -> str:
        return self.sides.versus(*rounded_texts(self.column, [new, old], self.spread))

    def _share_of(self, value: float) -> Finding:
        was, now = (float(np.mean(each == value)) for each in (self.old, self.new))
        return _of_share(self.column.text(value), was, now, self.sides)


def rounded_texts(column: Column, pair: Sequence[float], spread: float) -> list[str]:
    """As exact as it takes to tell the two apart, and no more."""
    if column.kind == "date" and abs(pair[0] - pair[1]) > 2 * DAY and spread > 2 * DAY:
        return [text.partition(" ")[0] for text in column.texts(pair)]
    if column.kind in ("duration", "time") and spread > 100:
        return [column.text(round(value)) for value in pair]
    if column.kind == "duration":
        return [column.text(float(text)) for text in texts_apart(pair, 3)]
    if column.kind != "number":
        return column.texts(pair)
    return [f"−{text[1:]}" if text[0] == "-" else text for text in texts_apart(pair, 3)]


def _tail(longer: bool, upper: bool) -> str:
    return f"a {'longer' if longer else 'shorter'} tail of {'high' if upper else 'low'} values"


def _of_share(name: str, old: float, new: float, sides: Sides) -> Finding:
    if new > old:
        often = "always" if new == 1 else "mostly" if new > 0.5 >= old else "more often"
    else:
        often = "less often" if new else "never"
    what, shares = f"{often} {name}", sides.shares(new, old)
    severe = bool(max(old, new) > SUDDEN * min(old, new))
    return Finding("is", what, shares, severe, label=f"{what} ({shares})")


def _surprises(old: Ints, new: Ints) -> Floats:
    """Each class's imbalance, which is negative if it has become less common."""
    share = new.sum() / (old.sum() + new.sum())
    return np.asarray(imbalance(new, old + new, share) * np.sign(new - share * (old + new)))


def _commonest(column: Column, counts: Ints, *, bare: bool = False) -> str:
    codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    texts = _quoted(column, codes[:MOST_NAMED].tolist(), always=not bare)
    return joined([*texts, *[""] * (len(codes) - len(texts))], MOST_NAMED)


def _quoted(column: Column, values: list[float], *, always: bool = False) -> list[str]:
    """Values to put in a sentence. Quotes show the spaces and hidden marks of a text."""
    texts = [
        text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…"
        for text in column.texts(values)
    ]
    plain = [text and text == " ".join(text.split()) and text.isprintable() for text in texts]
    return texts if not column.has_levels or (all(plain) and not always) else list(map(repr, texts))


def _plainly(level: object) -> str:
    return "".join(str(level).casefold().split())
