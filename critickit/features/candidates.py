"""The columns to choose from and the target, on the rows that every estimate uses."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from critickit.arguments import advice, counted, joined, literal
from critickit.core.arrays import Ints
from critickit.core.blocks import seeded_rows
from critickit.data.columns import Column
from critickit.data.formatting import percent
from critickit.data.index import SampleIndex
from critickit.data.reading import read
from critickit.data.related import find_related
from critickit.data.reporting import report_cells
from critickit.data.tables import Table
from critickit.data.usable import usable
from critickit.features.related_rows import by_changes, dependences
from critickit.information.inputs import EstimateOptions, few_groups
from critickit.information.series.dependence import Dependence
from critickit.information.series.thinning import thinned
from critickit.information.variables import FEW_VALUES
from critickit.report import Report

MOST_COLUMNS = 5000
#: At most this many of each doubt's rows are kept for listing.
MOST_BLAMED = 1000
#: A class is rare if a random sample would hold fewer of its rows, and under half its fair share.
RARE = 100


@dataclass(frozen=True, eq=False)
class Candidates:
    columns: list[Column]
    target: Column
    index: SampleIndex
    #: How they were asked for: the target as a column of the table, the columns by ``features=``.
    target_is_column: bool
    hand_picked: bool
    most_rows: int
    #: Whether the sample holds more than their share of the target's rare classes.
    enriched: bool
    #: The rows that the doubts name, dropped ones too, for a widget to list.
    blamed: Table
    #: For each column, how its estimates allow for related rows.
    dependences: list[Dependence | None]
    #: The column of a few groups, on which every gain is conditional.
    strata: list[Column]
    #: ``groups`` and ``time``, if given: each as Python code, or None if it held values.
    roles: Mapping[str, str | None]

    @property
    def names(self) -> list[Hashable]:
        return [column.name for column in self.columns]

    def locate(self, feature: Any) -> int:
        """A column's place, from its name or from an entry of a result's ``feature``."""
        name = feature.item() if getattr(feature, "ndim", None) == 0 else feature
        as_text: list[Hashable] = [str(each) for each in self.names]
        for names in (self.names, as_text):
            if isinstance(name, Hashable) and name in names:
                return names.index(name)
        if isinstance(name, Hashable) and name == self.target.name:
            raise ValueError(f"{name!r} is the target, so it cannot be a feature.")
        raise ValueError(f"{name!r} is not among the columns in use. {advice(name, self.names)}")


def read_candidates(
    data: Any,
    roles: Mapping[str, Any],
    features: Any,
    most_rows: int,
    options: EstimateOptions,
    report: Report,
) -> Candidates:
    """Read the target in full, and copy only the sampled rows of the other columns."""
    table = read(data, roles, features)
    if len(table.names) > MOST_COLUMNS and not table.hand_picked:
        raise ValueError(
            f"FeatureSelection takes at most {MOST_COLUMNS:,} columns, and data has "
            f"{len(table.names):,}. Rank them with pairwise_mi(data, target=...), and pass the "
            "best as features=."
        )
    goal = _read_target(table, report)
    relations = find_related(table, report, asked=[goal.name])
    if strata := few_groups(table, relations, report):
        relations = relations.ungrouped()
    if relations.related.by_group and not table.hand_picked:  # no other group has its value
        table = replace(table, names=[n for n in table.names if n not in relations.group_names])
    rows = _rows_with(goal, relations.related.originals, report)
    table, goal = by_changes(table, goal, relations, report)
    rows, enriched = _sampled(goal, rows[~goal.missing[rows]], most_rows, options.seed, report)
    _refuse_unusable_target(goal := goal.take(rows))
    sample = table.take(rows)
    columns = usable(replace(sample, roles={}), report)  # which were reported on all rows
    pairs = ([*column.coordinates(), goal] for column in columns)
    if len(kept := thinned(relations.related.take(rows), pairs, options.ks[0], report)) < len(rows):
        rows, sample, goal = rows[kept], sample.take(kept), goal.take(kept)
        columns = [column.take(kept) for column in columns]
    each = dependences(sample, columns, goal, relations, rows)
    if shared := each[0]:
        if shared.window:
            report.note(
                f"{shared.hiding} were hidden from each other, and moved together for chance."
            )
        for doubt in shared.doubts:
            report.add(doubt)
    return Candidates(
        columns,
        goal,
        sample.index,
        target_is_column=bool(table.role_names["target"]),
        hand_picked=table.hand_picked,
        most_rows=most_rows,
        enriched=enriched,
        blamed=_blamed_rows(table, columns, report),
        dependences=each,
        strata=[column.take(rows) for column in strata],
        roles={
            name: literal(given) if given is False or table.is_name(given) else None
            for name in ("groups", "time")
            if (given := roles[name]) is not None
        },
    )


def _read_target(table: Table, report: Report) -> Column:
    if (target := table.role("target")) is None or target.kind == "embedding":
        raise ValueError("target must be one column, with one number or class in each row.")
    if target.fault:
        raise ValueError("target holds {}. {}".format(*target.fault))
    if target.missing.all():
        raise ValueError("target holds only missing values.")
    report_cells(Table.of([], table.index, roles=table.roles), [], "drop", report)
    return target


def _blamed_rows(table: Table, columns: list[Column], report: Report) -> Table:
    positions = [doubt.positions[:MOST_BLAMED] for doubt in report.doubts]
    part = table.take(np.unique(np.concatenate([np.empty(0, np.intp), *positions])))
    names = [column.name for column in columns if len(part)]
    return Table.of([*part.roles["target"], *part.read(names)], part.index)


def _rows_with(target: Column, rows: Ints, report: Report) -> Ints:
    if lacking := int(target.missing.sum()):
        total = counted(len(target.values), "row")
        report.note(f"Dropped {lacking:,} of {total} with no {target.name!r}.")
    return rows[~target.missing[rows]]


def _sampled(target: Column, rows: Ints, most: int, seed: int, report: Report) -> tuple[Ints, bool]:
    """Sample rows, oversampling the target's rare classes, and say whether it has any."""
    if len(rows) <= most:
        return rows, False
    strata, names = _strata(target.take(rows))
    sizes = np.bincount(strata)
    quotas = _rare_quotas(sizes, most)
    rare = np.flatnonzero(quotas)
    parts = [(strata == each, quotas[each]) for each in rare]
    parts.append((quotas[strata] == 0, most - quotas.sum()))
    drawn = [np.flatnonzero(part)[seeded_rows(part.sum(), count, seed)] for part, count in parts]
    sample = np.sort(np.concatenate(drawn))
    how_many = f"{most:,} of the {len(rows):,} rows"
    if not rare.size:
        report.note(f"Estimated on a random sample of {how_many}.")
    else:
        kept, held = quotas.sum(), sizes[rare].sum()
        report.note(
            f"Estimated on {how_many}: {'all' if kept == held else f'{kept:,} of the'} {held:,} "
            f"where {target.name!r} is {joined((names[each] for each in rare), 3, 'or')}, and a "
            f"random sample of the rest. Those are {percent(kept / most)} of the sample and "
            f"{percent(held / len(rows))} of the table, so there is more to tell, and gains and "
            "correlations run higher than on all rows: compare them with each other and with "
            "chance."
        )
    return rows[sample], bool(rare.size)


def _strata(target: Column) -> tuple[Ints, list[str]]:
    """Each row's stratum, and their names. A mostly constant number has two: usual and not."""
    values, strata, sizes = np.unique(target.values, return_inverse=True, return_counts=True)
    if target.has_levels or len(values) <= FEW_VALUES:
        return strata, [target.text(value) for value in values]
    usual = target.text(values[sizes.argmax()])
    unusual = (strata != sizes.argmax()) & (2 * sizes.max() > len(strata))
    return unusual.astype(np.intp), [usual, f"not {usual}"]


def _rare_quotas(sizes: Ints, most: int) -> Ints:
    """Each rare class's quota: all its rows, up to an equal share of the sample. Others get 0."""
    fair, quotas = most // len(sizes), np.zeros_like(sizes)
    while True:  # the room that rare classes take may leave another one rare
        expected = sizes * (most - quotas.sum()) / sizes[quotas == 0].sum()
        rare = (quotas == 0) & (expected < min(RARE, fair / 2))
        if not rare.any():
            return quotas
        quotas[rare] = sizes[rare].clip(max=fair)


def _refuse_unusable_target(target: Column) -> None:
    rows, distinct = len(target.values), len(np.unique(target.values))
    if distinct == 1:
        raise ValueError(
            f"target {target.name!r} is {target.text(target.values[0])} in all {rows:,} rows that "
            "are used, so no column can tell anything about it."
        )
    if target.has_levels and distinct > max(rows / 2, 2):
        raise ValueError(
            f"target {target.name!r} has {distinct:,} classes in {rows:,} rows, like an ID or free "
            "text. Choose a number, or classes that repeat."
        )
