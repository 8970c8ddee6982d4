"""Rows that come later, prepared exactly as the selection's own were."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from critickit.core.blocks import dense, is_lazy
from critickit.report import Report
from critickit.samples import layouts, matrices, missing
from critickit.samples.columns import coded, read_columns
from critickit.samples.features import Features, Reading, complete_part, frame_of
from critickit.samples.index import SampleIndex
from critickit.samples.tables import (
    find_columns,
    is_table,
    own_column_names,
    own_index,
    take_columns,
)


def prepare_like(known: Features, new: Any, policy: str, report: Report) -> Reading:
    """Columns are matched by name where both sides have names, and otherwise by order."""
    read = _read_table if known.layout.columns else _read_array
    reading = read(known, new, policy, report)
    matrix = reading.matrix
    if is_lazy(matrix) and sparse.issparse(known.values):
        raise TypeError("new is a Dask array, but the data is sparse. Pass a sparse matrix.")
    matrix = sparse.csr_array(matrix) if sparse.issparse(known.values) else dense(matrix)
    return replace(reading, matrix=known.scaling.apply(matrix) if known.scaling else matrix)


def _read_table(known: Features, new: Any, policy: str, report: Report) -> Reading:
    layout, frame = known.layout, frame_of(new, "new")
    if not (is_table(new) or own_column_names(new)) and frame.shape[1] == len(layout.names):
        frame = frame.set_axis(list(layout.names), axis=1)
    chosen = take_columns(frame, layout.names, "new")
    columns = layouts.match_columns(chosen, layout.columns or (), report)
    kept = missing.complete_rows(columns, policy, report)
    labels = None
    if known.labels and known.labels.name in frame.columns:
        labels = coded(frame[known.labels.name], known.labels.name).take(kept)
    return Reading(
        layouts.encode(columns, kept), SampleIndex.keeping(frame.index, kept), layout, labels
    )


def _read_array(known: Features, new: Any, policy: str, report: Report) -> Reading:
    layout, array = known.layout, matrices.numeric_array(new, "new")
    names: list[Any] | None
    if array is None:
        frame = frame_of(new, "new")
        columns = read_columns(frame)
        if text := [column.name for column in columns if column.has_levels]:
            raise ValueError(f"Column {text[0]!r} of new holds text, and the data held numbers.")
        array = np.column_stack([column.values for column in columns])
        names, given = list(frame.columns) if is_table(new) else None, frame.index
    else:
        names, given = own_column_names(new), own_index(new, array.shape[0])

    places = layout.places
    if names and isinstance(layout.names[0], str):
        places = find_columns(names, layout.names, "new")
    elif np.prod(array.shape[1:]) != np.prod(layout.shape):
        raise ValueError(
            f"new must hold rows shaped {layout.shape} like the data's, not {array.shape[1:]}. "
            "For a single row, pass [row]."
        )
    matrix = matrices.float_matrix(array, places)
    gaps = matrices.missing_counts(matrix, layout.names, "new")
    matrix, kept = complete_part(matrix, gaps, layout.names, None, policy, report)
    return Reading(matrix, SampleIndex.keeping(given, kept), layout)
