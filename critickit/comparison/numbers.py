"""What changed in a column of numbers, dates or durations.

Faults are taken out one by one to see what is left. That only chooses what to say: each figure is
of all of a set's rows, or says which value it leaves out.
"""

from dataclasses import replace

import numpy as np

from critickit.comparison import diagnosis
from critickit.comparison.aspects import times_of_day
from critickit.comparison.diagnosis import SUDDEN
from critickit.comparison.findings import Finding, by_share
from critickit.core.arrays import Floats
from critickit.data import contrast
from critickit.data.columns import MOST_LEVELS
from critickit.data.facts import Fact, Values
from critickit.data.formatting import DAY, duration_text, figure, number_text
from critickit.data.statements import Kind, Statement, direction, quoted, statement

HOUR = 3600
#: Each set is thinned to at most this many quantiles, which is enough to choose what to say.
MOST_DIAGNOSED = 100_000
#: Beside a fault, a further change is reported if its KS distance is this far above critical.
LEAST_REMAINDER = 0.03
#: A larger share of the rows is no tail.
THICKEST_TAIL = 1 / 3


def of_numbers(old: Values, new: Values) -> list[Finding]:
    """Report a factor or offset, or else any faults and the change left. Both sets need values."""
    if contrast.two_values(old, new):
        return [by_share(contrast.of_values(new, old, slight=0))]
    if not _cut_here(old, new) and (found := _conversion(old, new, old.ordered, new.ordered)):
        return [found]
    # With disjoint ranges, every common value would be mistaken for a point mass or a cap.
    way = int(new.ordered[0] > old.ordered[-1]) - int(new.ordered[-1] < old.ordered[0])
    if way and (said := contrast.shift(new, old, way)):
        return [Finding(said)]
    return _Residual(old, new).findings()


def of_clock(old: Values, new: Values) -> list[Finding]:
    """Report a change in the dates' times of day, such as another time zone gives."""
    old, new = (each.measuring("time of day", times_of_day(each.column)) for each in (old, new))
    if old.ordered.any() != new.ordered.any():
        kind = Kind.TIMES if new.ordered.any() else Kind.NO_TIMES
        return [Finding(Statement(kind, old.column), severe=True)]
    if found := _conversion(old, new, *diagnosis.unwrapped(old.ordered, new.ordered, DAY)):
        return [replace(found, severe=True, recoded=False)]
    return of_numbers(old, new)[:1]


def _cut_here(old: Values, new: Values) -> bool:
    """Whether the sets look like one table cut at a value of this column, and so not converted.

    Their ranges do not overlap, and either they adjoin or the values are a period's or a counter's.
    """
    lower, upper = sorted((old.ordered, new.ordered), key=lambda each: each[0])
    if (gap := upper[0] - lower[-1]) < 0 or old.column.kind != "number":
        return False
    distinct = np.unique(lower)
    periods = len(distinct) <= MOST_LEVELS and gap <= MOST_LEVELS and not (distinct % 1).any()
    counter = all((np.diff(each.column.values) >= 0).all() for each in (old, new))
    return bool(periods or counter or gap <= SUDDEN * np.ptp(lower) / len(distinct))


def _conversion(old: Values, new: Values, was: Floats, now: Floats) -> Finding | None:
    """The finding that ``now`` is a factor times ``was``, plus an offset, if such a map fits."""
    kind, unit = old.column.kind, 1
    if kind != "number":  # a length of time is rounded to hours or days, and not to seconds
        moved = abs(np.median(now) - np.median(was))
        unit = DAY if moved > 2 * DAY else HOUR if moved > HOUR / 2 else 1
    found = diagnosis.affine_fit(was / unit, now / unit, scalable=kind in ("number", "duration"))
    if old.column.levels or not found:
        return None
    factor, offset = found.factor, found.offset * unit
    size = number_text(abs(offset)) if kind == "number" else duration_text(abs(offset))
    if factor == 1:
        what = f"{size} {direction(old.column, offset > 0)[0]}"
    else:
        what = _times(abs(factor)) + " but of the opposite sign" * (factor < 0)
        what += f", {'plus' if offset > 0 else 'minus'} {size}" * bool(offset)
    # The first quantile that shows it. A median of 0 would not show a factor.
    pairs = [_quantiles(old, new, level) for level in (0.5, 0.9, 0.99, 0.1)]
    shown = [
        (y, x)
        for y, x in pairs
        if abs(factor * x.value + offset - y.value) < abs(y.value - x.value) / 2
    ]
    apart = now[0] > was[-1] or now[-1] < was[0]
    recoded = not 1 / SUDDEN < factor < SUDDEN or bool(apart and kind == "number")
    said = statement(Kind.CONVERTED, old.column, shown[:1] or pairs[:1], what)
    return Finding(said, severe=recoded or not 0.5 < factor < 2, recoded=recoded)


def _times(factor: float) -> str:
    if factor < 1:
        return f"{figure(1 / factor)} times smaller"
    return f"{figure(factor)} times as large".removeprefix("1 times ")


class _Residual:
    """Takes rounding, a point mass and far values out of two samples, and describes the rest."""

    def __init__(self, old: Values, new: Values) -> None:
        self.old, self.new, self.column = old, new, old.column
        self.was, self.now = (
            x.ordered[:: len(x.ordered) // MOST_DIAGNOSED + 1] for x in (old, new)
        )
        #: The value of a point mass whose share differs between the sets.
        self.flood: float | None = None

    def findings(self) -> list[Finding]:
        faults = [*self._rounding(), *self._point_mass(), *self._far_values()]
        was, now = self.was, self.now
        if not faults:
            return self._shape(self.old, self.new)
        if not (len(was) and len(now)):
            return faults
        if diagnosis.ks_distance(was, now) <= diagnosis.ks_critical(was, now) + LEAST_REMAINDER:
            return faults
        if self.flood is None:
            return self._shape(self.old, self.new) + faults
        rest = self._shape(
            *(each.take(each.column.values != self.flood) for each in (self.old, self.new))
        )
        flood = quoted(self.column, self.flood)
        return faults + [Finding(replace(each.said, apart_from=flood)) for each in rest]

    def _rounding(self) -> list[Finding]:
        if self.column.kind != "number":
            return []
        if found := diagnosis.rounding(self.was, self.now):
            (step, self.was), kind = found, Kind.ROUNDED
        elif found := diagnosis.rounding(self.now, self.was):
            (step, self.now), kind = found, Kind.UNROUNDED
        else:
            return []
        steps = "whole numbers" if step == 1 else f"steps of {figure(step)}"
        return [Finding(statement(kind, self.column, [], steps), severe=True)]

    def _point_mass(self) -> list[Finding]:
        was, now = self.was, self.now
        if (value := diagnosis.point_mass(was, now)) is None:
            return []
        said = contrast.of_share(self.new, self.old, value, slight=0)
        if said.kind is not Kind.SHARE or not any(fact.value for fact in said.facts):
            return []  # it is common only among the values as they would have been rounded
        found, gain = by_share(said), np.mean(now == value) - np.mean(was == value)
        for end, beyond in ((self.new.ordered[-1], was > value), (now[0], was < value)):
            if value == end and now[0] < now[-1] and gain / 2 < beyond.mean() < 2 * gain:
                found, was = Finding(replace(said, kind=Kind.CLIPPED), severe=True), was[~beyond]
        self.flood, self.was, self.now = value, was[was != value], now[now != value]
        return [found]

    def _far_values(self) -> list[Finding]:
        if not (len(self.was) and len(self.now)):
            return []
        for longer, own, other in ((True, self.now, self.was), (False, self.was, self.now)):
            if not (far := diagnosis.far_values(own, other)).size:
                continue
            near = own[~np.isin(own, far)]
            self.was, self.now = (other, near) if longer else (near, other)
            low, high = far[far < near[0]], far[far > near[-1]]
            ends = [(True, near[-1], high[0])] if high.size else []
            ends += [(False, low[-1], near[0])] if low.size else []
            return [self._far_tail(longer, *end) for end in ends]
        return []

    def _far_tail(self, longer: bool, upper: bool, below: float, above: float) -> Finding:
        """Report the shares of outliers, beyond a round cut between ``below`` and ``above``."""
        cut = below
        if self.column.kind == "number":
            nearest = below if upper else above
            reach = min(above - below, abs(nearest) or np.inf) / 2
            cut = diagnosis.shortest(nearest + (reach if upper else -reach), 0.99 * reach)
        shares = [each.share_beyond(cut, above=upper) for each in (self.new, self.old)]
        extremes = _quantiles(self.old, self.new, upper)
        return Finding(self._tail(longer, upper, shares, extremes), severe=longer)

    def _shape(self, old: Values, new: Values) -> list[Finding]:
        shape, found = diagnosis.shape(self.was, self.now), []
        if shape.location:
            found.append(_shift(old, new, shape.location))
        if shape.spread:
            found.append(contrast.spread(new, old, shape.spread))
        if shape.tail:
            upper, pair = shape.level > 0.5, _quantiles(old, new, shape.level)
            longer = (shape.tail > 0) == upper
            shares = [each.share_beyond(shape.cut, above=upper) for each in (new, old)]
            if shape.tail * (pair[0].value - pair[1].value) > 0:
                found.append(self._tail(longer, upper, pair))
            elif (shares[0].value > shares[1].value) == longer and shares[0].value < THICKEST_TAIL:
                found.append(self._tail(longer, upper, shares))  # ties can hold a quantile still
        return [Finding(said) for said in found if said]

    def _tail(self, longer: bool, upper: bool, *pairs: list[Fact]) -> Statement:
        kind = Kind.LONGER_TAIL if longer else Kind.SHORTER_TAIL
        return statement(kind, self.column, pairs, direction(self.column, upper)[1])


def _shift(old: Values, new: Values, way: int) -> Statement | None:
    """A shift of the median, with the outer decile too where that has moved far more."""
    if not (said := contrast.shift(new, old, way)):
        return None
    outer, middle = _quantiles(old, new, 0.9 if way > 0 else 0.1), said.facts
    if way * (outer[0].value - outer[1].value) > SUDDEN * abs(middle[0].value - middle[1].value):
        return statement(said.kind, said.column, [middle, outer])
    return said


def _quantiles(old: Values, new: Values, level: float) -> list[Fact]:
    return [new.quantile(level), old.quantile(level)]
