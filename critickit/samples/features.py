"""The data of a selection: a float matrix, and all that is needed to speak of it again."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import dense, take
from critickit.report import Report
from critickit.samples import layouts, matrices, missing
from critickit.samples.columns import Column
from critickit.samples.fingerprints import fingerprint
from critickit.samples.index import SampleIndex
from critickit.samples.labels import read_labels, read_table_labels
from critickit.samples.layouts import Layout
from critickit.samples.scaling import Scaling, moments, warn_of_lopsided_columns
from critickit.samples.tables import (
    find_columns,
    frame_of,
    is_table,
    own_column_names,
    own_index,
    take_columns,
)


@dataclass(frozen=True, eq=False)
class Features:
    values: Matrix  # what the kernel sees: kept rows, encoded and scaled
    index: SampleIndex
    layout: Layout
    scaling: Scaling | None
    labels: Column | None  # of the kept rows
    table: pd.DataFrame | None  # a table as given, with every row and column
    fingerprint: str
    report: Report
    #: A precomputed Gram matrix. ``values`` then holds row numbers into it.
    gram: Floats | None = None

    def unscaled(self, rows: Sequence[int] | Ints) -> Floats:
        values = np.asarray(dense(take(self.values, rows)))
        return values if self.scaling is None else self.scaling.undo(values)


@dataclass(frozen=True, eq=False)
class Reading:
    """Rows that are encoded, and not yet scaled."""

    matrix: Matrix
    index: SampleIndex
    layout: Layout
    labels: Column | None = None
    table: pd.DataFrame | None = None


@dataclass(frozen=True)
class Choices:
    """How to read the data."""

    features: Any
    labels: Any
    missing: str
    #: Whether a row without a label counts as incomplete.
    labels_needed: bool = False


def prepare(data: Any, choices: Choices, scale: str | None) -> Features:
    report = Report()
    array = matrices.numeric_array(data, "data")
    if array is None:
        reading = _read_table(data, choices, report)
    else:
        reading = _read_array(data, array, choices, report)
    matrix, layout = reading.matrix, reading.layout
    digest = fingerprint(matrix)

    scaled = scale == "std" or (scale == "auto" and is_table(data))
    mean, deviation = moments(matrix)
    names = [layout.names[owner] for owner in layout.owners]
    warn_of_lopsided_columns(matrix, deviation, names, report, scaled=scaled)
    scaling = None
    if scaled and layout.numeric.any():
        centre = np.zeros_like(mean) if sparse.issparse(matrix) else mean  # zeros must stay zeros
        scaling = Scaling.standard(centre, deviation, layout.numeric)
        matrix = scaling.apply(matrix)
        standardised = [
            name for name, numeric in zip(names, layout.numeric, strict=True) if numeric
        ]
        report.note(f"Standardised {counted(len(standardised), 'column')}: {listed(standardised)}.")
    if isinstance(matrix, np.ndarray):
        matrix.setflags(write=False)  # plugins see it
    return Features(
        matrix, reading.index, layout, scaling, reading.labels, reading.table, digest, report
    )


def _read_table(data: Any, choices: Choices, report: Report) -> Reading:
    frame = frame_of(data, "data")
    labels, label_column = read_table_labels(choices.labels, data, frame, report)
    if choices.features is None:
        chosen = frame.drop(columns=label_column)
        if chosen.columns.empty:
            raise ValueError("data has no column but its labels.")
    else:
        chosen = take_columns(frame, choices.features, "features")
        if chosen.columns.isin(label_column).any():
            raise ValueError(f"labels ({listed(label_column)}) cannot also be one of the features.")

    columns = missing.without_empty(layouts.read_features(chosen), "data", report)
    if choices.features is None:
        columns = layouts.usable_columns(columns, report)
    needed = [*columns, labels] if labels and choices.labels_needed else columns
    kept = missing.complete_rows(needed, choices.missing, report)
    if categories := [column.name for column in columns if column.has_levels]:
        report.note(f"Encoded {listed(categories)} one-hot.")
    if dates := [column.name for column in columns if column.kind in ("date", "duration")]:
        report.note(f"Measured {listed(dates)} in seconds.")

    emptied = tuple(replace(column, values=np.empty(0)) for column in columns)
    layout = Layout([column.name for column in columns], columns=emptied)
    index = SampleIndex.keeping(frame.index, kept)
    return Reading(
        layouts.encode(columns, kept), index, layout, labels and labels.take(kept), frame
    )


def _read_array(data: Any, array: Any, choices: Choices, report: Report) -> Reading:
    count, shape = array.shape[0], tuple(array.shape[1:])
    labels = read_labels(choices.labels, data, count)
    every_name = own_column_names(data) or list(range(int(np.prod(shape))))
    places = None
    if choices.features is not None:
        places = find_columns(every_name, choices.features, "features")
    names = every_name if places is None else [every_name[place] for place in places]
    matrix = matrices.float_matrix(array, places)

    gaps = matrices.missing_counts(matrix, names, "data")
    if (empty := gaps == count).any():
        gone, left = np.flatnonzero(empty).tolist(), np.flatnonzero(~empty).tolist()
        missing.leave_out_empty([names[i] for i in gone], len(names), "data", report)
        places = left if places is None else [places[i] for i in left]
        names, gaps = [names[i] for i in left], gaps[left]
        matrix = matrices.float_matrix(array, places)

    needed = labels if choices.labels_needed else None
    matrix, kept = complete_part(matrix, gaps, names, needed, choices.missing, report)
    index = SampleIndex.keeping(own_index(data, count), kept)
    dims, named = getattr(data, "dims", ())[1:], own_column_names(data) is not None
    layout = Layout(names, shape=shape, dims=dims, named=named, places=places)
    return Reading(matrix, index, layout, labels and labels.take(kept))


def complete_part(
    matrix: Matrix,
    gaps: Ints,
    names: Sequence[Hashable],
    labels: Column | None,
    policy: str,
    report: Report,
) -> tuple[Matrix, Bools]:
    """The rows that lack neither a value nor a label, and which they are."""
    at_fault = [names[column] for column in np.flatnonzero(gaps).tolist()]
    incomplete = matrices.incomplete_rows(matrix) if at_fault else np.zeros(matrix.shape[0], bool)
    if labels and labels.missing.any():
        incomplete, at_fault = incomplete | labels.missing, [*at_fault, labels.name]
    kept = missing.drop_rows(incomplete, at_fault, policy, report)
    return (matrix if kept.all() else matrix[np.flatnonzero(kept)]), kept
