"""How feature selection allows for time and groups."""

from dataclasses import replace

import numpy as np

from critickit.core.arrays import Ints
from critickit.core.memory import runs_like_series
from critickit.data.columns import Column
from critickit.data.related import Relations
from critickit.data.tables import Table
from critickit.information.inputs import EstimateOptions
from critickit.information.series.adjustment import Adjustment
from critickit.information.series.components import Components
from critickit.information.series.dependence import Dependence, dependence_by_order, dependence_of
from critickit.information.series.timeline import Timeline
from critickit.information.variables import is_quantity
from critickit.report import Report


def by_changes(
    table: Table, target: Column, relations: Relations, report: Report
) -> tuple[Table, Column]:
    """The table and the target, differenced where the target and some columns are nonstationary."""
    related = relations.related
    if not (related.few_and_long and related.one_at_a_time and is_quantity(target)):
        return table, target
    timeline = Timeline(related, relations.dates)
    if Components.of(target, timeline).stationary:  # which spares the reading of every column
        return table, target
    sides = {"y": [target], "x": [each for each in table.columns if each.content == "values"]}
    adjustment = Adjustment(sides, timeline, 0, report)
    adjustment.difference_nonstationary()
    changes = {old: replace(new, name=old.name) for old, new in adjustment.differenced.items()}
    target = changes.pop(target, target)
    return replace(table, given={**table.given, **{c.name: c for c in changes.values()}}), target


def dependences(
    sample: Table, columns: list[Column], target: Column, relations: Relations, rows: Ints
) -> list[Dependence | None]:
    """Each column's `Dependence` on these rows. All share a window, so that gains compare."""
    related = relations.related.take(rows)
    if related.groups is not None and not related.few_and_long:
        # A trend that all groups share does tell about the target, so the null does not keep it.
        related = replace(related, times=None)
    elif 2 * len(rows) < relations.related.count:  # few rows of a sample are one step apart
        related = replace(related, clocked=False)
    options = EstimateOptions()
    if related.groups is None and related.times is None:
        series = [c for c in columns if is_quantity(c) and runs_like_series([c.values])][:1]
        if "time" in sample.roles or not series:
            return [None] * len(columns)
        whole, order = sample.whole or sample, np.arange(len(rows))
        return [dependence_by_order(whole, order, series, [target], options)] * len(columns)
    shared = dependence_of(related, [target], [target], options)
    if not shared or shared.by_group or not relations.group_names:
        return [shared] * len(columns)
    # A shift within each series would leave the column that names the series as it is.
    across = dependence_of(replace(related, groups=None), [target], [target], options)
    across = across and replace(across, window=shared.window)
    return [across if each.name in relations.group_names else shared for each in columns]
