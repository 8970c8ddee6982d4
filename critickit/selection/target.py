"""A target set: the rows that picks from another set, the pool, are to resemble."""

from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from critickit.arguments import joined, listed
from critickit.core.arrays import Bools
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.formatting import percent
from critickit.data.frames import as_narwhals, frame_of, is_table, match_names
from critickit.data.new_rows import encode_like, match_classes
from critickit.data.reading import as_table
from critickit.data.tables import Table
from critickit.report import Doubt, Report, silenced

#: The class that stands for all those which only the target has.
UNSEEN = "not in the pool"
#: A column is unshared if at least so much of the target lies outside the pool's values.
UNSHARED = 0.9
#: Warn of classes that the pool lacks if their share exceeds twice the chance share by this much.
NOTABLY_UNSEEN = 0.05


def converted(given: Any) -> Any:
    """Convert a target from another library of tables to pandas, once for all that reads it."""
    foreign = as_narwhals(given)
    return given if foreign is None or foreign is given else frame_of(given, "target")


def without_unshared(pool: Table, given: Any, kept: Collection[Hashable]) -> Table:
    """Set aside dates and constants that only tell the sets apart, such as the month or the shop.

    They would put every candidate far from the whole target. The kernel means then vanish, and
    the picks only repel each other. A measurement that differs so much is kept, and warned of.
    So are the ``kept`` columns, which a saved selection has used.
    """
    if pool.hand_picked or not (pool.has_records and is_table(given)):
        return pool
    usable = [column for column in pool.columns if column.content == "values"]
    suspects = [each for each in usable if each.name not in kept and _is_date_or_constant(each)]
    if not suspects:
        return pool
    frame = frame_of(given, "target")
    target = as_table(frame.rename(columns=match_names(pool.all_names, frame.columns)), "target")
    unshared = {
        own.name: replace(own, content="unshared")
        for own in suspects
        if own.name in target.all_names and _share_outside(own, target.column(own.name)) >= UNSHARED
    }
    return replace(pool, given={**pool.given, **unshared}) if len(unshared) < len(usable) else pool


def _is_date_or_constant(column: Column) -> bool:
    present = column.values[~column.missing]
    return column.kind == "date" or (column.kind != "embedding" and not np.ptp(present))


def _share_outside(own: Column, other: Column) -> float:
    """The share of the other column's values that lie outside this one's range or classes."""
    if (own.has_levels, own.kind == "date") != (other.has_levels, other.kind == "date"):
        return 0.0
    if other.kind == "embedding" or other.missing.all():
        return 0.0
    values = (
        other.mapped(match_classes(own.levels, other.levels)) if own.has_levels else other.values
    )
    outside = (values < np.nanmin(own.values)) | (values > np.nanmax(own.values))
    return float(outside[~other.missing].mean())


def read_target(pool: Features, given: Any, missing: str) -> Features:
    """Read the target by the pool's schema. Its notes and doubts join the pool's report."""
    if pool.gram is not None:
        raise ValueError(
            "target= needs the rows themselves, which kernel='precomputed' does not have. "
            "Pass the rows as data, and the kernel as a function."
        )
    with silenced():
        target = encode_like(pool, given, missing, report := Report(), target=True)
    for note in report.notes:
        pool.report.note(f"In the target: {note}")
    for doubt in report.doubts:  # without their positions, which a widget would seek in the pool
        pool.report.add(Doubt(doubt.kind, f"In the target: {doubt.text}", columns=doubt.columns))
    if pool.weights is not None and target.weights is None:
        pool.report.note("The target has no column of weights, so its rows count equally.")
    _warn_of_unseen_classes(pool, target)
    cells = target.cells and tuple(map(_with_unseen_class, target.cells))
    return replace(target, cells=cells, labels=_labels(pool, target))


def _warn_of_unseen_classes(pool: Features, target: Features) -> None:
    """Warn where unseen classes far exceed the Good–Turing estimate: the share of singletons."""
    lacking: Bools = np.zeros(len(target.index), bool)
    names, classes = [], []
    for own, other in zip(pool.cells or (), target.cells or (), strict=True):
        if not own.has_levels:
            continue
        unseen, chance = other.values < 0, np.count_nonzero(own.counts == 1) / len(own.values)
        if np.average(unseen, weights=target.weights) > 2 * chance + NOTABLY_UNSEEN:
            typed = other.typed.take(unseen)
            commonest = np.argsort(-typed.counts, kind="stable")[: np.count_nonzero(typed.counts)]
            classes.append(f"{own.name!r} is {listed(typed.text(code) for code in commonest)}")
            names.append(own.name)
            lacking |= unseen
    if names:
        share = percent(float(np.average(lacking, weights=target.weights)))
        text = f"The pool has no row of the classes that {share} of the target have: "
        remedy = "Add such rows to the pool, or leave out of features= what need not match."
        pool.report.warn("new classes", f"{text}{joined(classes)}. {remedy}", columns=names)


def _with_unseen_class(column: Column) -> Column:
    """Gather the classes that the pool lacks into one, so that descriptions can count them."""
    if not column.has_levels or not (unseen := column.values < 0).any():
        return column
    values = np.where(unseen, len(column.levels), column.values)
    return replace(column, values=values, levels=(*column.levels, UNSEEN))


def _labels(pool: Features, target: Features) -> Column | None:
    """The target's labels in the pool's codes. Classes that the pool lacks come last."""
    own = target.labels
    if pool.class_labels and (own is None or own.missing.any()):
        raise ValueError(
            "class_local=True needs a label for each of the target's rows. Pass labels= as the "
            "name of a column that both tables have, with no gaps in the target."
        )
    if own is None or pool.labels is None:
        return None
    known, places = pool.labels.levels, match_classes(pool.labels.levels, own.levels)
    unseen = np.flatnonzero(places < 0)
    places[unseen] = len(known) + np.arange(len(unseen))
    levels = (*known, *(own.levels[code] for code in unseen))
    return replace(own, values=own.mapped(places), levels=levels)
