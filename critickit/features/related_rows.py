"""What a choice of columns does about time and groups."""

from dataclasses import replace

import numpy as np

from critickit.arguments import listed
from critickit.core.arrays import Ints
from critickit.core.memory import runs_like_series
from critickit.core.related import Related
from critickit.data.columns import Column
from critickit.data.groups_and_time import is_sorted
from critickit.data.related import Relations
from critickit.data.tables import Table
from critickit.information.inputs import EstimateOptions
from critickit.information.series.adjusting import changes, course_of, is_amount
from critickit.information.series.dependence import Dependence, dependence_of
from critickit.information.series.timeline import Timeline
from critickit.report import Report


def by_changes(
    table: Table, target: Column, relations: Relations, report: Report
) -> tuple[Table, Column]:
    """A target that never settles as its changes, and likewise each column that never does."""
    related = relations.related
    if not (related.few_and_long and related.one_at_a_time and is_amount(target)):
        return table, target
    timeline = Timeline(related, relations.dates)
    if course_of(target, timeline).settles:
        return table, target
    amounts = [each for each in table.columns if is_amount(each) and each.content == "values"]
    if not (unsettled := [each for each in amounts if not course_of(each, timeline).settles]):
        return table, target
    report.note(
        f"Took the changes from step to step of {listed(c.name for c in (target, *unsettled))}, "
        "since levels that never settle resemble each other by chance; time=False keeps the levels."
    )
    target, *changed = (replace(changes(c, timeline), name=c.name) for c in (target, *unsettled))
    return replace(table, given={**table.given, **{each.name: each for each in changed}}), target


def dependences(
    sample: Table, columns: list[Column], target: Column, relations: Relations, rows: Ints
) -> list[Dependence]:
    """For each column on these rows. All hide the same rows, so that their gains compare."""
    related = relations.related.take(rows)
    if related.groups is not None and not related.few_and_long:
        # A trend that all groups share does tell about the target, so the null does not keep it.
        related = replace(related, times=None)
    elif 2 * len(rows) < relations.related.count:  # few rows of a sample are one step apart
        related = replace(related, clocked=False)
    series = [target]
    if related.times is None:
        series = [c for c in columns if is_amount(c) and runs_like_series([c.values])][:1]
    timeless = "time" in sample.roles or not series or is_sorted(sample.whole or sample)
    order = None if timeless else np.arange(len(rows))

    def judged(rows: Related) -> Dependence:
        return dependence_of(rows, series, [target], EstimateOptions(), by_order=order)

    shared = judged(related)
    if shared.by_group or not relations.group_names:
        return [shared] * len(columns)
    # A shift within each series would leave the column that names the series as it is.
    across = replace(judged(replace(related, groups=None)), window=shared.window)
    return [across if each.name in relations.group_names else shared for each in columns]
