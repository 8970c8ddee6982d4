"""Series as they can be compared: by their changes, within their groups, and less their seasons."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtri

from critickit.arguments import joined, listed
from critickit.core.arrays import Floats, Ints
from critickit.core.memory import CLEAR, intraclass_correlation
from critickit.core.ranks import ranks
from critickit.data.columns import Column
from critickit.information.series.course import FEWEST_STEPS, Course, residuals, waves
from critickit.information.series.timeline import Timeline
from critickit.information.variables import FEW_VALUES

YEAR = 365.25 * 86_400
#: Series differ in level or spread if that explains this share of the variance of their ranks.
OWN_SHARE = 0.03
ADJUSTED = "adjusted "

Sides = dict[str, list[Column]]


@dataclass
class Adjusting:
    """Each step replaces some columns of ``sides``, and says so in ``notes``."""

    sides: Sides
    timeline: Timeline
    seed: int
    notes: list[str] = field(default_factory=list)
    #: Whether x and y are compared by their changes.
    changed: bool = False

    def for_dependence(self, *, lagged: bool) -> None:
        """A season is real dependence and stays. Two trends or random walks are none."""
        related = self.timeline.related
        if related.few_and_long:
            unsettled = [c for c in self._amounts() if not course_of(c, self.timeline).settles]
            if all(set(self.sides[name]) & set(unsettled) for name in ("x", "y")):
                self.take_changes(unsettled)
        if lagged or related.few_and_long:
            self.take_out_levels()

    def for_forecast(self) -> None:
        """Take out all that the calendar or the group would forecast as well as a source does."""
        if not self.timeline.related.few_and_long:
            self.take_out_levels()
            self._take_out_shared_course()
            return
        courses = {column: course_of(column, self.timeline) for column in self._amounts()}
        wandering = [column for column, course in courses.items() if course.wanders]
        if set(self.sides["y"]) & set(wandering):
            self.take_changes(wandering)
        # Classes and small counts have nothing that could be taken from them.
        classes = [each for each in self.sides["y"] if not is_amount(each)]
        own = {column: course_of(column, self.timeline) for column in classes}
        periods = [period for course in (courses | own).values() for period in course.periods]
        if self.changed:  # their changes may still have a trend or a season
            courses = {column: course_of(column, self.timeline) for column in self._amounts()}
            periods += [period for course in courses.values() for period in course.periods]
        trends = any(course.bends for course in courses.values())
        if courses and (periods or trends):
            self._take_out_course(self._distinct(periods), trends=trends)
        self.take_out_levels()
        for column, course in own.items():
            if periods or course.bends or course.wanders:
                self._give_course(column, self._distinct(periods), course)

    def take_changes(self, columns: Sequence[Column]) -> None:
        self._put({column: changes(column, self.timeline) for column in columns})
        self.changed = True
        self.notes.append(
            f"Took the changes from step to step of {listed(each.name for each in columns)}, since "
            "levels that never settle resemble each other by chance; time=False keeps the levels."
        )

    def take_out_levels(self) -> None:
        """Give each series the same level and, if it is long enough to show one, spread."""
        series = self.timeline.related.series
        if not series.any():
            return
        if not (own := list(filter(self._has_own_levels, amounts := self._amounts()))):
            return
        # Levels that stayed in another column would hide its link to these.
        own = [
            c
            for c in amounts
            if c in own or intraclass_correlation(self._scores(c), series) > OWN_SHARE
        ]
        self._adjust({column: _standardised(self._scores(column), series) for column in own})
        self.notes.append(f"Took out each series' own level of {_names(own)}.")

    def _has_own_levels(self, column: Column) -> bool:
        timeline, scores = self.timeline, self._scores(column)
        if timeline.length >= FEWEST_STEPS:
            series = timeline.related.series
            shares = [intraclass_correlation(each, series) for each in (scores, np.abs(scores))]
            return max(shares) > OWN_SHARE
        # The mean of a few steps holds much of each one's own noise, so it is taken out only if
        # steps far apart are more alike than a memory of one step would make them.
        far = max(timeline.length * 2 // 3, 2)
        pairs = [scores * np.append(scores, np.nan)[timeline.before(lag)] for lag in (1, far)]
        if not (count := min(np.count_nonzero(~np.isnan(each)) for each in pairs)):
            return False
        near, distant = (np.nanmean(each) / np.nanvar(scores) for each in pairs)
        differences = (1 - distant) / max(1 - near, 1e-9)
        return bool(distant > CLEAR / np.sqrt(count) and differences < 0.7 * _fading(near, far))

    def _take_out_shared_course(self) -> None:
        """Among many series, the mean at each step is the season and the trend at once."""
        steps = self.timeline.related.steps
        shares = {c: intraclass_correlation(self._scores(c), steps) for c in self._amounts()}
        if shared := [c for c, share in shares.items() if OWN_SHARE < share < 1 - OWN_SHARE]:
            self._adjust({column: _standardised(self._scores(column), steps) for column in shared})
            self.notes.append(f"Took out the course that all series share from {_names(shared)}.")

    def _take_out_course(self, periods: Sequence[float], *, trends: bool) -> None:
        """From every column, since a season that is too faint to find can still be shared."""
        adjusted, steps = {}, self.timeline.related.steps
        for column in self._amounts():
            # A trend and a season add up in the data's own units, and not in its ranks.
            values = column.values.copy() if trends else self._scores(column)
            for series in self.timeline.series:
                if len(rows := series[~column.missing[series]]):
                    values[rows] = _less_course(values[rows], steps[rows], periods, 3 * trends)
            adjusted[column] = values
        self._adjust(adjusted)
        lengths = joined(
            f"{period:,.4g}" if period < 1000 else f"{period:,.0f}" for period in periods
        )
        taken = ["the trend"] * trends + [f"cycles of {lengths} steps"] * bool(periods)
        self.notes.append(
            f"Took out {joined(taken)} first; time=False leaves the series as they are."
        )

    def _give_course(self, column: Column, periods: Sequence[float], course: Course) -> None:
        """Condition on what the calendar leads one to expect of the column."""
        rows, expected = np.flatnonzero(~column.missing), column.values.copy()
        ranked = ranks(column.values[rows]) / len(rows)
        degree = 3 * (course.bends or course.wanders)
        terms = _terms(self.timeline.related.steps[rows], periods, degree)
        expected[rows] = (ranked - residuals(ranked, terms)).round(6)
        usual = Column(f"usual {column.name}", "number", expected)
        self.sides = self.sides | {"given": [*self.sides.get("given", []), usual]}
        self.notes.append(f"Conditioned on the season and the trend of {column.name!r}.")

    def _distinct(self, periods: Sequence[float]) -> list[float]:
        """Periods that drift apart by less than half a cycle in all the data are one."""
        span, kept = int(self.timeline.related.steps.max()), list[float]()
        for period in sorted(periods, key=lambda each: each % 1 > 0):
            if all(abs(1 / period - 1 / other) * span > 0.5 for other in kept):
                kept.append(period)
        return sorted(kept)

    def _amounts(self) -> list[Column]:
        return [column for side in self.sides.values() for column in side if is_amount(column)]

    def _scores(self, column: Column) -> Floats:
        """Normal scores. Ties are parted at random, or what is taken from them would show."""
        random = np.random.default_rng([self.seed, *str(column.name).encode()])
        present, scores = ~column.missing, column.values.copy()
        scores[present] = ndtri(ranks(scores[present], random) / (present.sum() + 1))
        return scores

    def _adjust(self, values: dict[Column, Floats]) -> None:
        names = {column: f"{ADJUSTED}{_own_name(column)}" for column in values}
        self._put({column: Column(names[column], "number", values[column]) for column in values})

    def _put(self, columns: dict[Column, Column]) -> None:
        self.sides = {name: [columns.get(c, c) for c in side] for name, side in self.sides.items()}


def is_amount(column: Column) -> bool:
    """Whether it holds numbers that can be subtracted: not classes, ratings or the date itself."""
    return column.kind in ("number", "duration") and len(pd.unique(column.values)) > FEW_VALUES + 1


def course_of(column: Column, timeline: Timeline) -> Course:
    """That of the longest series stands for all."""
    rows = max(timeline.series, key=len)
    rows = rows[~column.missing[rows]]
    if len(rows) < FEWEST_STEPS:
        return Course()
    steps, year = timeline.related.steps[rows], None
    if np.ptp(np.diff(column.values[rows]) / np.diff(steps)) <= 1e-9 * np.ptp(column.values[rows]):
        return Course()  # it is the time itself, in some unit
    if timeline.dates is not None and timeline.related.clocked:
        year = round(YEAR * np.ptp(steps) / np.ptp(timeline.dates[rows]), 1)
    return Course.of(steps, column.values[rows], year)


def changes(column: Column, timeline: Timeline) -> Column:
    """From the step before: as ratios if the changes grow with the level, as prices' do."""
    values, before = column.values, timeline.earlier(column, 1).values
    if np.nanmin(values) > 0:
        sizes = pd.DataFrame(np.abs([before, values - before, np.log(values / before)]).T)
        _, plain, relative = sizes.corr("spearman").abs().to_numpy()[0]
        if plain > max(relative, CLEAR / np.sqrt(len(values))):
            return Column(f"% change in {column.name}", "number", 100 * (values / before - 1))
    # Equal changes of rounded readings would differ in their last bits, which betray the level.
    unit = 10 ** (np.floor(np.log10(np.nanmax(np.abs(values)))) - 13)
    return Column(f"change in {column.name}", "number", np.rint((values - before) / unit) * unit)


def _own_name(column: Column) -> str:
    return str(column.name).removeprefix(ADJUSTED)


def _names(columns: Sequence[Column]) -> str:
    return listed(map(_own_name, columns))


def _fading(keeps: float, lag: int) -> float:
    """How many times the mean squared change grows from one step to ``lag`` steps, in an AR(1)."""
    return float(np.sum(np.clip(keeps, 0, 1) ** np.arange(lag)))


def _standardised(values: Floats, groups: Ints) -> Floats:
    """Less each group's mean, and over as much of its spread as chance does not explain."""
    grouped = pd.Series(values).groupby(groups)
    logs = np.log(grouped.transform("std").where(lambda spreads: spreads > 0))
    # James and Stein's shrinkage, by the variance of the log of a normal sample's deviation.
    chance = 1 / (2 * (grouped.transform("count") - 1).clip(lower=1))
    own = (1 - chance / logs.var()).clip(lower=0) * (logs - logs.mean())
    return np.asarray((values - grouped.transform("mean")) / np.exp(own.fillna(0)), np.float64)


def _terms(steps: Ints, periods: Sequence[float], degree: int) -> Floats:
    """A polynomial trend, and the seasons."""
    time = 2 * (steps - steps.mean()) / (np.ptp(steps) or 1)
    return np.column_stack([np.vander(time, degree + 1), *waves(steps, periods)])


def _less_course(values: Floats, steps: Ints, periods: Sequence[float], degree: int) -> Floats:
    """Less the mean at each time, and over the spread, which a season changes too."""
    terms = _terms(steps, periods, degree)
    if len(values) < 3 * terms.shape[1]:
        return np.asarray(values - values.mean())
    sizes = np.abs(rest := residuals(values, terms))
    if sizes.max() <= 1e-6 * np.ptp(values):  # the calendar fixes it, and only rounding is left
        return np.zeros(len(values))
    noise = residuals(sizes, terms)
    fitted = sizes - noise - sizes.mean()
    # James and Stein's shrinkage: a spread that varies only by chance is left alone.
    chance = noise.var() * terms.shape[1] / len(values)
    spread = sizes.mean() + fitted * (1 - chance / fitted.var() if fitted.var() > chance else 0)
    return np.asarray(rest / np.maximum(spread, sizes.mean() / 4 or 1))
