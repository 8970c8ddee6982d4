"""Adjustments to time series: differencing, and removing fixed effects, trends and seasons."""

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
from critickit.information.inputs import Sides
from critickit.information.series.components import (
    FEWEST_STEPS,
    Components,
    fourier_terms,
    residuals,
)
from critickit.information.series.timeline import Timeline
from critickit.information.variables import is_quantity
from critickit.report import Report

#: Series, or times, differ in level or spread if the ranks' intraclass correlation exceeds this.
NOTABLE_EFFECT = 0.03
#: Fixed effects flatten a variogram to under this share of an AR(1)'s.
FLATTENED = 0.7
ADJUSTED = "adjusted "


@dataclass
class Adjustment:
    """Each step replaces some columns of ``sides``, and says so in the report."""

    sides: Sides
    timeline: Timeline
    seed: int
    report: Report
    #: Maps each column that was differenced to the column of its changes.
    differenced: dict[Column, Column] = field(default_factory=dict)

    def for_dependence(self) -> None:
        """Adjust for mutual information. Seasons stay, since they are real dependence."""
        if self.timeline.related.few_and_long:
            self.difference_nonstationary()
        self._remove_fixed_effects()

    def for_forecast(self) -> None:
        """Adjust for transfer entropy: remove all that the calendar or the group would forecast."""
        if not self.timeline.related.few_and_long:
            self._remove_fixed_effects()
            self._remove_time_effects()
            return
        found = self._components(self._quantities())
        periods = [period for each in found.values() for period in each.periods]
        integrated = [column for column, each in found.items() if each.unit_root]
        if set(self.sides["y"]) & set(integrated):
            self._difference(integrated)
            found = self._components(self._quantities())  # changes too may have a trend or season
        # A season or trend cannot be subtracted from classes or small counts.
        classes = self._components([each for each in self.sides["y"] if not is_quantity(each)])
        periods += [period for each in (classes | found).values() for period in each.periods]
        periods, trends = self._distinct(periods), any(each.has_trend for each in found.values())
        if found and (periods or trends):
            self._deseasonalise(periods, trends=trends)
        self._remove_fixed_effects()
        for column, each in classes.items():
            if (trends := each.has_trend or each.unit_root) or periods:
                self._condition_on_calendar(column, periods, trends=trends)

    def difference_nonstationary(self) -> None:
        """Difference if x and y both have a trend or a unit root, whose link would be spurious."""
        found = self._components(self._quantities())
        beside_a_walk = any(each.unit_root for each in found.values())
        drifting = [
            column
            for column, each in found.items()
            if not each.stationary or (each.may_be_a_walk and beside_a_walk)
        ]
        if all(set(self.sides[name]) & set(drifting) for name in ("x", "y")):
            self._difference(drifting)

    def _difference(self, columns: Sequence[Column]) -> None:
        self.differenced = {column: _changes(column, self.timeline) for column in columns}
        self._replace(self.differenced)
        self.report.note(
            f"Took the changes from step to step of {listed(each.name for each in columns)}, since "
            "levels that never settle resemble each other by chance; time=False keeps the levels."
        )

    def _remove_fixed_effects(self) -> None:
        """Give each series the same level and, if it is long enough to show one, spread."""
        series, quantities = self.timeline.related.series, self._quantities()
        if not series.any() or not (clear := list(filter(self._has_fixed_effects, quantities))):
            return
        # Levels that stayed in another column would hide its link to these.
        columns = [
            each
            for each in quantities
            if each in clear or intraclass_correlation(self._scores(each), series) > NOTABLE_EFFECT
        ]
        self._adjust({each: _standardised(self._scores(each), series) for each in columns})
        self.report.note(f"Took out each series' own level of {listed(map(_own_name, columns))}.")

    def _has_fixed_effects(self, column: Column) -> bool:
        timeline, scores = self.timeline, self._scores(column)
        if timeline.length >= FEWEST_STEPS:
            return any(
                intraclass_correlation(each, timeline.related.series) > NOTABLE_EFFECT
                for each in (scores, np.abs(scores))
            )
        # The mean of a few steps holds much of each one's own noise (Nickell's bias), so it is
        # taken out only if steps far apart are more alike than an AR(1) would make them.
        far = max(timeline.length * 2 // 3, 2)
        pairs = [scores * timeline.shifted(scores, lag) for lag in (1, far)]
        if not (count := min(np.count_nonzero(~np.isnan(each)) for each in pairs)):
            return False
        near, distant = (np.nanmean(each) / np.nanvar(scores) for each in pairs)
        # By how many times the variogram grows from one step to ``far`` steps.
        growth = (1 - distant) / max(1 - near, 1e-9)
        in_ar1 = np.sum(np.clip(near, 0, 1) ** np.arange(far))
        return bool(distant > CLEAR / np.sqrt(count) and growth < FLATTENED * in_ar1)

    def _remove_time_effects(self) -> None:
        """Remove time fixed effects: the mean of many series at a step is season and trend."""
        steps = self.timeline.related.steps
        shares = {c: intraclass_correlation(self._scores(c), steps) for c in self._quantities()}
        if shared := [c for c in shares if NOTABLE_EFFECT < shares[c] < 1 - NOTABLE_EFFECT]:
            self._adjust({column: _standardised(self._scores(column), steps) for column in shared})
            names = listed(map(_own_name, shared))
            self.report.note(f"Took out the course that all series share from {names}.")

    def _deseasonalise(self, periods: Sequence[float], *, trends: bool) -> None:
        """Remove seasons and any trend from all quantities: one too faint to find may be shared."""
        adjusted, steps = {}, self.timeline.related.steps
        for column in self._quantities():
            # A trend and a season add up in the data's own units, and not in its ranks.
            values = column.values.copy() if trends else self._scores(column)
            for series in self.timeline.series:
                if len(rows := series[~column.missing[series]]):
                    terms = _calendar_terms(steps[rows], periods, trends=trends)
                    values[rows] = _standardised_residuals(values[rows], terms)
            adjusted[column] = values
        self._adjust(adjusted)
        lengths = joined(
            f"{period:,.4g}" if period < 1000 else f"{period:,.0f}" for period in periods
        )
        taken = ["the trend"] * trends + [f"cycles of {lengths} steps"] * bool(periods)
        self.report.note(
            f"Took out {joined(taken)} first; time=False leaves the series as they are."
        )

    def _condition_on_calendar(
        self, column: Column, periods: Sequence[float], *, trends: bool
    ) -> None:
        """Add the column's seasonal mean to the given variable."""
        rows, expected = np.flatnonzero(~column.missing), column.values.copy()
        ranked = ranks(column.values[rows]) / len(rows)
        terms = _calendar_terms(self.timeline.related.steps[rows], periods, trends=trends)
        expected[rows] = (ranked - residuals(ranked, terms)).round(6)
        usual = Column(f"usual {column.name}", "number", expected)
        self.sides = self.sides | {"given": [*self.sides.get("given", []), usual]}
        self.report.note(f"Conditioned on the season and the trend of {column.name!r}.")

    def _distinct(self, periods: Sequence[float]) -> list[float]:
        """Deduplicate periods that drift apart by under half a cycle over the whole series."""
        span, kept = int(self.timeline.related.steps.max()), list[float]()
        for period in sorted(periods, key=lambda each: each % 1 > 0):
            if all(abs(1 / period - 1 / other) * span > 0.5 for other in kept):
                kept.append(period)
        return sorted(kept)

    def _quantities(self) -> list[Column]:
        return [column for side in self.sides.values() for column in side if is_quantity(column)]

    def _components(self, columns: Sequence[Column]) -> dict[Column, Components]:
        return {column: Components.of(column, self.timeline) for column in columns}

    def _scores(self, column: Column) -> Floats:
        """Normal scores, with random tie-breaks: tied values would reveal what is subtracted."""
        random = np.random.default_rng([self.seed, *str(column.name).encode()])
        present, scores = ~column.missing, column.values.copy()
        scores[present] = ndtri(ranks(scores[present], random) / (present.sum() + 1))
        return scores

    def _adjust(self, values: dict[Column, Floats]) -> None:
        self._replace({c: Column(ADJUSTED + _own_name(c), "number", values[c]) for c in values})

    def _replace(self, columns: dict[Column, Column]) -> None:
        self.sides = {name: [columns.get(c, c) for c in side] for name, side in self.sides.items()}


def _changes(column: Column, timeline: Timeline) -> Column:
    """First differences, or percentage changes if they grow with the level, as prices' do."""
    values, before = column.values, timeline.shifted(column.values, 1)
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


def _standardised(values: Floats, groups: Ints) -> Floats:
    """Centre each group, and divide by its standard deviation shrunk towards the common one."""
    grouped = pd.Series(values).groupby(groups)
    logs = np.log(grouped.transform("std").where(lambda spreads: spreads > 0))
    # James and Stein's shrinkage, by the variance of the log of a normal sample's deviation.
    chance = 1 / (2 * (grouped.transform("count") - 1).clip(lower=1))
    own = (1 - chance / logs.var()).clip(lower=0) * (logs - logs.mean())
    return np.asarray((values - grouped.transform("mean")) / np.exp(own.fillna(0)), np.float64)


def _calendar_terms(steps: Ints, periods: Sequence[float], *, trends: bool) -> Floats:
    """The design matrix of an intercept or a cubic trend, and the seasons' Fourier terms."""
    time = 2 * (steps - steps.mean()) / (np.ptp(steps) or 1)
    return np.column_stack([np.vander(time, 4 if trends else 1), *fourier_terms(steps, periods)])


def _standardised_residuals(values: Floats, terms: Floats) -> Floats:
    """Regression residuals divided by their fitted spread, which may be seasonal too."""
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
