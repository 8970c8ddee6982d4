"""The data of a selection: a float matrix, and all that is needed to speak of it again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from critickit.arguments import counted, listed
from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import dense, take
from critickit.data import matrices
from critickit.data.columns import Column
from critickit.data.fingerprints import fingerprint
from critickit.data.frames import is_table
from critickit.data.index import SampleIndex
from critickit.data.layouts import Layout
from critickit.data.matrices import moments
from critickit.data.outliers import warn_of_lopsided_columns
from critickit.data.reading import Choices, Reading, Table, encode_table, read_array, read_table
from critickit.data.scaling import (
    Filling,
    Scaling,
    observed_deviation,
    plan_filling,
    warn_of_empty_rows,
)
from critickit.report import Report

__all__ = ["Choices", "Features", "Reading", "prepare", "prepare_table"]

Rows = Sequence[int] | Ints


@dataclass(frozen=True, eq=False)
class Features:
    values: Matrix  # what the kernel sees: kept rows, encoded, filled and scaled
    index: SampleIndex
    layout: Layout
    scaling: Scaling | None
    labels: Column | None  # of the kept rows
    table: pd.DataFrame | None  # a table as given, with every row and column
    fingerprint: str
    report: Report
    #: A precomputed Gram matrix. ``values`` then holds row numbers into it.
    gram: Floats | None = None
    weights: Floats | None = None  # of the kept rows, as given
    filling: Filling | None = None

    @property
    def describable(self) -> bool:
        """Whether to name a feature tells a reader anything. A pixel's number does not."""
        return self.gram is None and len(self.layout.shape) < 2

    def unscaled(self, rows: Rows) -> Floats:
        """Encoded rows in the user's units, with NaN at their gaps and without the markers."""
        return self._restored(rows, np.arange(len(self.layout.names)))

    def columns(self, rows: Rows | None = None, which: Rows | None = None) -> list[Column]:
        """Features by their number, as the user gave them. By default, all rows of them all."""
        layout = self.layout
        features = np.arange(len(layout.names)) if which is None else np.asarray(which, np.intp)
        values, widths = self._restored(rows, features), np.diff(layout.starts)[features]
        return [
            layout.decode(feature, values[:, end - width : end])
            for feature, width, end in zip(features.tolist(), widths, widths.cumsum(), strict=True)
        ]

    def _restored(self, rows: Rows | None, features: Ints) -> Floats:
        layout = self.layout
        widths = np.diff(layout.starts)[features]
        own = np.arange(widths.sum()) + np.repeat(
            layout.starts[features] - (widths.cumsum() - widths), widths
        )
        marker_of = np.full(len(layout.names), -1)
        marker_of[list(layout.marked)] = np.arange(layout.starts[-1], len(layout.owners))
        markers = marker_of[layout.owners[own]]
        needed = np.concatenate([own, markers[markers >= 0]])

        source = self.values if rows is None else take(self.values, rows)
        values, gaps = np.hsplit(np.asarray(dense(source[:, needed])), [len(own)])
        values = self.scaling.undo(values, own) if self.scaling else values
        values[:, markers >= 0] = np.where(gaps, np.nan, values[:, markers >= 0])
        return values


def prepare(data: Any, choices: Choices, scale: str | None) -> Features:
    report = Report()
    array = matrices.numeric_array(data, "data")
    if array is None:
        reading = encode_table(read_table(data, choices, report), choices, report)
    else:
        reading = read_array(data, array, choices, report)
    scaled = scale == "std" or (scale == "auto" and is_table(data))
    return _features(reading, choices, report, scaled=scaled)


def prepare_table(table: Table, choices: Choices, scale: str | None, report: Report) -> Features:
    """The second half of ``prepare``, for a table that ``read_table`` has read."""
    return _features(encode_table(table, choices, report), choices, report, scaled=bool(scale))


def _features(reading: Reading, choices: Choices, report: Report, *, scaled: bool) -> Features:
    matrix, layout, weights = reading.matrix, reading.layout, reading.weights
    digest = fingerprint(matrix)
    filling = None
    if choices.missing == "keep":
        filling, layout = plan_filling(matrix, layout, weights)
    if filling and layout.marked:
        matrix = filling.apply(matrix)
        warn_of_empty_rows(matrix, layout, reading.index.positions, report)
        report.note(
            f"Kept the gaps in {listed(layout.names[each] for each in layout.marked)}: a missing "
            "number counts as the column's mean, and being missing counts as a class."
        )

    mean, deviation = moments(matrix, weights)
    if choices.check_distances:
        positions = reading.index.positions
        observed = observed_deviation(mean, deviation, layout)
        warn_of_lopsided_columns(matrix, observed, layout, positions, report, scaled=scaled)
    scaling = None
    if scaled and (layout.numeric.any() or layout.embeddings):
        scaling = Scaling.standard(mean, deviation, layout)
        if sparse.issparse(matrix):  # zeros must stay zeros
            scaling = replace(scaling, centre=np.zeros_like(mean))
        matrix = scaling.apply(matrix)
        _note_scaling(layout, report)
    if isinstance(matrix, np.ndarray):
        matrix.setflags(write=False)  # plugins see it
    return Features(
        matrix,
        reading.index,
        layout,
        scaling,
        reading.labels,
        reading.table,
        digest,
        report,
        weights=weights,
        filling=filling,
    )


def _note_scaling(layout: Layout, report: Report) -> None:
    if names := [layout.names[owner] for owner in layout.owners[layout.numeric].tolist()]:
        report.note(f"Standardised {counted(len(names), 'column')}: {listed(names)}.")
    if names := [layout.names[feature] for feature in layout.embeddings]:
        share = ", to hold half of the variance" if len(names) < len(layout.names) else ""
        report.note(f"Centred the vectors in {listed(names)} and scaled them as a whole{share}.")
