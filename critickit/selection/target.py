"""A target set: the rows that picks from another set, the pool, are to resemble."""

from dataclasses import replace
from typing import Any

import numpy as np

from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.new_rows import encode_like, places_among
from critickit.report import Doubt, Report, silenced

#: The class that stands for all those which only the target has.
UNSEEN = "not in the pool"


def read_target(pool: Features, given: Any, missing: str) -> Features:
    """Read the target by the pool's schema. Its notes and doubts join the pool's report."""
    if pool.gram is not None:
        raise ValueError(
            "target= needs the rows themselves, which kernel='precomputed' does not have. "
            "Pass the rows as data, and the kernel as a function."
        )
    with silenced():
        target = encode_like(pool, given, missing, report := Report(), "target")
    for note in report.notes:
        pool.report.note(f"In the target: {note}")
    for doubt in report.doubts:  # without their positions, which a widget would seek in the pool
        pool.report.add(Doubt(doubt.kind, f"In the target: {doubt.text}", columns=doubt.columns))
    if pool.weights is not None and target.weights is None:
        pool.report.note("The target has no column of weights, so its rows count equally.")
    cells = target.cells and tuple(map(_with_unseen_class, target.cells))
    return replace(target, cells=cells, labels=_labels(pool, target))


def _with_unseen_class(column: Column) -> Column:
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
    known, places = pool.labels.levels, places_among(pool.labels.levels, own.levels)
    unseen = np.flatnonzero(places < 0)
    places[unseen] = len(known) + np.arange(len(unseen))
    levels = (*known, *(own.levels[code] for code in unseen))
    return replace(own, values=own.mapped(places), levels=levels)
