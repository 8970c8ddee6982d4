"""From the user's columns to the sample of each lag, with related rows allowed for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Ints
from critickit.core.ksg import NO_ROW
from critickit.core.related import Related
from critickit.core.spaces import cells_of
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.information.inputs import (
    EstimateOptions,
    Inputs,
    Sides,
    Steps,
    complete,
    flattened,
    on_rows,
)
from critickit.information.joint import JointSpace
from critickit.information.sample import Reader, Sample, prepare
from critickit.information.series.adjustment import Adjustment
from critickit.information.series.dependence import dependence_by_order, dependence_of
from critickit.information.series.past import Lagged, Past
from critickit.information.series.thinning import thinned
from critickit.information.series.timeline import Timeline
from critickit.information.variables import Variable, class_codes
from critickit.report import Report

#: The lags of a scan share their rows, unless that would cost some lag this share of its own.
SHARED_ROWS_COST = 0.1


def sample_of(
    inputs: Inputs, options: EstimateOptions, report: Report, read: Reader = Variable.read
) -> Sample:
    """Build the sample for an estimate with no lag, allowing for related rows."""
    originals = inputs.relations.related.originals
    rows = _Rows(inputs, originals, inputs.relations.related.take(originals), options)
    sides, levels = rows.sides, None
    if rows.related.few_and_long and rows.related.one_at_a_time:
        adjustment = rows.adjusted(report)
        sides, levels = adjustment.sides, rows.levels(0) if adjustment.differenced else None
    if not (kept := np.flatnonzero(complete(sides))).size:
        raise ValueError("No row follows another that has values. Pass time=False.")
    if rows.related.groups is not None and not options.textbook:
        columns = flattened(on_rows(sides, kept))
        kept = kept[thinned(rows.related.take(kept), [columns], options.ks[0], report)]
    sides, related = on_rows(sides, kept), rows.related.take(kept)
    x, y = sides["x"], sides["y"]
    if related.groups is None and related.times is None and (options.window or not inputs.timeless):
        # A dropped row still takes up its place in time, though a copy does not.
        dependence = dependence_by_order(inputs.table, kept, x, y, options)
    else:
        dependence = dependence_of(related, x, y, options)
    sample = prepare(inputs, sides, rows.index(kept), options, report, dependence, read)
    return replace(sample, levels=levels) if levels else sample


def lagged_samples(
    inputs: Inputs, lags: Sequence[int], depth: Steps, options: EstimateOptions, report: Report
) -> list[Sample]:
    """Build one sample for each lag. A row is labelled by its time in y."""
    rows = _Rows.in_time(inputs, options)
    timeline, adjustment = rows.timeline, rows.adjusted(report, forecast=bool(depth))
    x, y, given = (adjustment.sides.get(name, []) for name in ("x", "y", "given"))
    past = Past.choose(y, given, timeline, report) if depth == "auto" else Past.fixed(y, depth)

    own, others = (
        [timeline.earlier(*each) for each in past.given if each.column in side]
        for side in (y, given)
    )
    steady = {"y": past.target, "past": own, "given": given + others}
    by_lag = [{"x": [timeline.earlier(column, lag) for column in x], **steady} for lag in lags]
    deepest = max((each.steps for each in past.chosen if each.column in y), default=0)
    samples = []
    for lag, sides, kept in zip(lags, by_lag, _usable_rows(by_lag, report), strict=True):
        # Use the memory of the unlagged x, so that all lags share a window and permutations.
        source, target = ([_filled(each.take(kept)) for each in side] for side in (x, past.target))
        dependence = dependence_of(rows.related.take(kept), source, target, options, len(lags))
        own_report = Report(report.notes.copy(), report.doubts)
        sample = prepare(
            inputs, on_rows(sides, kept), rows.index(kept), options, own_report, dependence
        )
        delayed = [Lagged(column, lag) for column in x] + past.given
        sources = {timeline.earlier(*each).name: rows.sources(each.steps) for each in delayed}
        sources |= {column.name: rows.sources(lag) for column in rows.sides["x"]}
        levels = rows.levels(lag) if adjustment.differenced and not depth else None
        samples.append(replace(sample, lag=lag, past=deepest, sources=sources, levels=levels))
    return samples


@dataclass(frozen=True, eq=False)
class _Rows:
    """The rows that are left when copies count once. They may still have gaps."""

    inputs: Inputs
    positions: Ints
    related: Related
    options: EstimateOptions

    @classmethod
    def in_time(cls, inputs: Inputs, options: EstimateOptions) -> "_Rows":
        """The rows as time series. A time may repeat in a series only if its values do too."""
        positions = inputs.relations.related.originals
        related = inputs.relations.related.take(positions)
        if related.times is None:  # the rows' order within each group stands for it
            related = replace(related, times=related.steps)
        if not related.one_at_a_time:
            values = class_codes(flattened(on_rows(inputs.columns, positions))) + 1
            firsts = np.sort(np.unique(cells_of(related.line(0), values), return_index=True)[1])
            positions, related = positions[firsts], related.take(firsts)
        if not related.one_at_a_time:
            times, counts = np.unique(line := related.line(0), return_counts=True)
            raise ValueError(
                f"A lag needs one row for each time, but {inputs.relations.time_title} repeats a "
                f"time{' within a group' * (related.groups is not None)} at positions "
                f"{listed(positions[line == times[counts > 1][0]].tolist())}. Pass what tells the "
                "series apart as groups=, or time=False to take the rows in their order."
            )
        return cls(inputs, positions, related, options)

    @property
    def sides(self) -> Sides:
        return on_rows(self.inputs.columns, self.positions)

    @cached_property
    def timeline(self) -> Timeline:
        dates = self.inputs.relations.dates
        return Timeline(self.related, None if dates is None else dates[self.positions])

    def index(self, rows: Ints) -> SampleIndex:
        return SampleIndex(self.inputs.index, self.positions[rows])

    def adjusted(self, report: Report, *, forecast: bool = False) -> Adjustment:
        """Adjust the series, unless ``time=False`` or ``textbook`` keeps them as they stand."""
        adjustment = Adjustment(self.sides, self.timeline, self.options.seed, report)
        if not (self.inputs.timeless or self.options.textbook):
            (adjustment.for_forecast if forecast else adjustment.for_dependence)()
        return adjustment

    def sources(self, steps: int) -> Ints:
        """For each position, that of the row so many steps before it."""
        sources = np.full(len(self.inputs.index), NO_ROW)
        sources[self.positions] = np.append(self.positions, NO_ROW)[self.timeline.before(steps)]
        return sources

    def levels(self, lag: int) -> JointSpace:
        """The joint space of the unadjusted series at this lag, with no Theiler window."""
        sides = self.sides | {"x": [self.timeline.earlier(each, lag) for each in self.sides["x"]]}
        rows = np.flatnonzero(complete(sides))
        sides, index = on_rows(sides, rows), self.index(rows)
        return prepare(self.inputs, sides, index, self.options, Report()).joint


def _usable_rows(by_lag: Sequence[Sides], report: Report) -> list[Ints]:
    """For each lag, the rows that have every value. All lags share theirs, if that costs little."""
    usable = np.array([complete(sides) for sides in by_lag])
    if (shared := usable.all(axis=0)).sum() >= (1 - SHARED_ROWS_COST) * usable.sum(axis=1).min():
        usable[:] = shared
    if not usable.any(axis=1).all():
        raise ValueError(
            "No row has all the earlier values that it needs. Use a lower lag or past, or fill the "
            "gaps."
        )
    report.note(
        f"Used the {usable.any(axis=0).sum():,} of {counted(usable.shape[1], 'row')} that have the "
        "other steps that they need."
    )
    return list(map(np.flatnonzero, usable))


def _filled(column: Column) -> Column:
    """Fill gaps with the median, which adds no autocorrelation."""
    if not (gaps := column.missing).any():
        return column
    middle = 0 if gaps.all() else np.nanmedian(column.values)
    return replace(column, values=np.where(gaps, middle, column.values))
