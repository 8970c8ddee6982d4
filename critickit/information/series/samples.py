"""From the user's columns to the sample of each lag, with related rows allowed for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Ints
from critickit.core.ksg import NO_ROW
from critickit.core.related import Related
from critickit.core.spaces import cells_of
from critickit.data.columns import Column
from critickit.data.groups_and_time import is_sorted
from critickit.data.index import SampleIndex
from critickit.data.missing import complete_rows
from critickit.information.inputs import EstimateOptions, Inputs, Steps
from critickit.information.joint import JointSpace
from critickit.information.sample import Reader, Sample, prepare
from critickit.information.series.adjusting import Adjusting, Sides
from critickit.information.series.dependence import INDEPENDENT, Dependence, dependence_of
from critickit.information.series.past import Earlier, Past
from critickit.information.series.thinning import thinned
from critickit.information.series.timeline import Timeline
from critickit.information.variables import Variable, class_codes
from critickit.report import Report

#: The lags of a scan share their rows, unless that would cost some lag this share of its own.
SHARED_ROWS_COST = 0.1


def sample_of(
    inputs: Inputs, options: EstimateOptions, report: Report, read: Reader = Variable.read
) -> Sample:
    """With no lag."""
    related = inputs.relations.related
    complete = complete_rows(inputs.every_column, options.missing, report)
    if related.times is not None and not (inputs.timeless or options.textbook):
        rows = _Rows(inputs, related.originals)
        if rows.repeated is None:
            adjusting = Adjusting(rows.sides, rows.timeline, options.seed)
            adjusting.for_dependence(lagged=False)
            if adjusting.notes:
                report.notes.extend(adjusting.notes)
                sample = rows.sample(adjusting.sides, options, report)
                return replace(
                    sample, levels=rows.levels(0, options) if adjusting.changed else None
                )
    positions = related.originals[complete[related.originals]]
    if related.groups is not None and not options.textbook:
        columns = [column.take(positions) for column in inputs.every_column]
        positions = positions[thinned(related.take(positions), [columns], options.ks[0], report)]
    return _prepared(inputs, related, positions, options, report, read)


def lagged_samples(
    inputs: Inputs, lags: Sequence[int], depth: Steps, options: EstimateOptions, report: Report
) -> list[Sample]:
    """One for each lag. A row is labelled by its time in y."""
    complete_rows(inputs.every_column, options.missing, report)
    rows = _Rows.in_time(inputs)
    timeline, adjusting = rows.timeline, Adjusting(rows.sides, rows.timeline, options.seed)
    if not (inputs.timeless or options.textbook):
        if depth:
            adjusting.for_forecast()
        else:
            adjusting.for_dependence(lagged=True)
    report.notes.extend(adjusting.notes)
    x, y, given = (adjusting.sides.get(name, []) for name in ("x", "y", "given"))
    past = Past.choose(y, given, timeline) if depth == "auto" else Past.fixed(y, depth)
    if depth == "auto":
        report.note(_past_note(past, y, timeline))

    own, others = ([each for each in past.given if each.column in side] for side in (y, given))
    steady = {"y": past.target, "past": _at(own, timeline), "given": given + _at(others, timeline)}
    by_lag = [{"x": [timeline.earlier(column, lag) for column in x], **steady} for lag in lags]
    usable = np.array([_complete(sides) for sides in by_lag])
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
    # All lags hide and move the same rows, so that their nulls can be compared.
    unlagged = {"x": x, "y": past.target}
    samples = []
    for lag, sides, kept in zip(lags, by_lag, usable, strict=True):
        own_report = Report(report.notes.copy(), report.doubts)
        sample = rows.sample(sides, options, own_report, kept, unlagged, len(lags))
        delayed = [Earlier(column, lag) for column in x] + past.given
        sources = {timeline.earlier(*each).name: rows.sources(each.steps) for each in delayed}
        sources |= {column.name: rows.sources(lag) for column in rows.sides["x"]}
        deepest = max((each.steps for each in past.chosen if each.column in y), default=0)
        levels = rows.levels(lag, options) if adjusting.changed and not depth else None
        samples.append(replace(sample, lag=lag, past=deepest, sources=sources, levels=levels))
    return samples


@dataclass(frozen=True, eq=False)
class _Rows:
    """The rows that are left when copies count once, as series."""

    inputs: Inputs
    positions: Ints

    @classmethod
    def in_time(cls, inputs: Inputs) -> "_Rows":
        """Refuses a time that repeats within a series, unless the values repeat with it."""
        rows = cls(inputs, inputs.relations.related.originals)
        if rows.repeated is not None:
            cells = cells_of(rows.related.line(0), class_codes(rows.every_column) + 1)
            rows = cls(inputs, rows.positions[np.sort(np.unique(cells, return_index=True)[1])])
        if rows.repeated is not None:
            within = " within a group" * (rows.related.groups is not None)
            raise ValueError(
                f"A lag needs one row for each time, but {inputs.relations.time_title} repeats a "
                f"time{within} at positions {listed(rows.repeated.tolist())}. Pass what tells the "
                "series apart as groups=, or time=False to take the rows in their order."
            )
        return rows

    @cached_property
    def related(self) -> Related:
        """Without a time, the rows' order within each group stands for it."""
        related = self.inputs.relations.related.take(self.positions)
        return related if related.times is not None else replace(related, times=related.steps)

    @cached_property
    def timeline(self) -> Timeline:
        dates = self.inputs.relations.dates
        return Timeline(self.related, None if dates is None else dates[self.positions])

    @cached_property
    def sides(self) -> Sides:
        return {
            name: [column.take(self.positions) for column in side]
            for name, side in self.inputs.columns.items()
        }

    @property
    def every_column(self) -> list[Column]:
        return [column for side in self.sides.values() for column in side]

    @cached_property
    def repeated(self) -> Ints | None:
        """The positions of the first time that a series has more than once."""
        line = self.related.line(0)
        twice = np.flatnonzero(np.diff(ordered := np.sort(line)) == 0)
        return self.positions[line == ordered[twice[0]]] if twice.size else None

    def sources(self, steps: int) -> Ints:
        """For each position, that of the row so many steps before it."""
        sources = np.full(len(self.inputs.index), NO_ROW)
        sources[self.positions] = np.append(self.positions, NO_ROW)[self.timeline.before(steps)]
        return sources

    def sample(
        self,
        sides: Sides,
        options: EstimateOptions,
        report: Report,
        kept: Bools | None = None,
        judged: Sides | None = None,
        lags: int = 0,
    ) -> Sample:
        """On the ``kept`` rows. The memory is that of the ``judged`` x and y, if they are given."""
        rows = np.flatnonzero(_complete(sides) if kept is None else kept)
        if not rows.size:
            raise ValueError("No row follows another that has values. Pass time=False.")
        x, y = ([_filled(c.take(rows)) for c in (judged or sides)[name]] for name in ("x", "y"))
        dependence = dependence_of(self.related.take(rows), x, y, options, lags=lags)
        return self._prepared(sides, rows, options, report, dependence)

    def levels(self, lag: int, options: EstimateOptions) -> JointSpace:
        """The values as they stand, with nothing hidden."""
        sides = self.sides | {"x": [self.timeline.earlier(each, lag) for each in self.sides["x"]]}
        rows = np.flatnonzero(_complete(sides))
        return self._prepared(sides, rows, options, Report(), INDEPENDENT).joint

    def _prepared(
        self,
        sides: Sides,
        rows: Ints,
        options: EstimateOptions,
        report: Report,
        dependence: Dependence,
    ) -> Sample:
        columns = {name: list(map(self._placed, side)) for name, side in sides.items() if side}
        index = SampleIndex(self.inputs.index, self.positions[rows])
        adjusted = replace(self.inputs, columns=columns)
        sample = prepare(adjusted, index, options, report, dependence=dependence)
        return replace(sample, inputs=self.inputs)

    def _placed(self, column: Column) -> Column:
        """With a row for every position again."""
        values = np.full(len(self.inputs.index), np.nan)
        values[self.positions] = column.values
        return replace(column, values=values, strays=None)


def _prepared(
    inputs: Inputs,
    related: Related,
    positions: Ints,
    options: EstimateOptions,
    report: Report,
    read: Reader,
) -> Sample:
    x, y = inputs.columns["x"], inputs.columns["y"]
    if len(positions) < related.count:
        x, y = ([column.take(positions) for column in side] for side in (x, y))
    # A dropped row still takes up its place in time, though a copy does not.
    order = positions if related.copies is None else np.searchsorted(related.originals, positions)
    in_order = options.width or not inputs.timeless
    dependence = dependence_of(
        related.take(positions), x, y, options, by_order=order if in_order else None
    )
    guessed = related.groups is None and related.times is None and not options.width
    if dependence and guessed and is_sorted(inputs.table):
        dependence = INDEPENDENT
    return prepare(inputs, SampleIndex(inputs.index, positions), options, report, read, dependence)


def _at(values: Sequence[Earlier], timeline: Timeline) -> list[Column]:
    return [timeline.earlier(*each) for each in values]


def _complete(sides: Sides) -> Bools:
    gaps = [column.missing for side in sides.values() for column in side]
    return np.asarray(~np.any(gaps, axis=0))


def _filled(column: Column) -> Column:
    """A gap takes the median, which adds no memory."""
    if not (gaps := column.missing).any():
        return column
    middle = 0 if gaps.all() else np.nanmedian(column.values)
    return replace(column, values=np.where(gaps, middle, column.values))


def _past_note(past: Past, target: list[Column], timeline: Timeline) -> str:
    names = listed(column.name for column in _at(past.chosen, timeline))
    error = ", and took that forecast from the target" * (past.target != target)
    return f"Chose {names} as the past that forecasts the target{error}; past= fixes it."
