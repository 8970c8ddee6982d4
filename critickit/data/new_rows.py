"""Rows that come later, prepared exactly as the selection's own were."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from scipy import sparse

from critickit.arguments import listed
from critickit.core.blocks import dense, is_lazy
from critickit.data import layouts, matrices, missing
from critickit.data.columns import coded, read_columns
from critickit.data.features import Features
from critickit.data.frames import (
    find_columns,
    frame_of,
    is_table,
    own_column_names,
    own_index,
    take_columns,
)
from critickit.data.index import SampleIndex
from critickit.data.layouts import Layout
from critickit.data.reading import Reading
from critickit.report import Report


def prepare_like(known: Features, new: Any, policy: str, report: Report) -> Reading:
    """Columns are matched by name where both sides have names, and otherwise by order."""
    read = _read_table if known.layout.columns else _read_array
    reading = read(known, _as_rows(known.layout, new), policy, report)
    matrix = reading.matrix
    if is_lazy(matrix) and sparse.issparse(known.values):
        raise TypeError("new is a Dask array, but the data is sparse. Pass a sparse matrix.")
    if known.filling:
        matrix = known.filling.apply(matrix)
    matrix = sparse.csr_array(matrix) if sparse.issparse(known.values) else dense(matrix)
    return replace(reading, matrix=known.scaling.apply(matrix) if known.scaling else matrix)


def _as_rows(layout: Layout, new: Any) -> Any:
    """A single row as a table of one, and a DataArray with its dimensions in the data's order."""
    if isinstance(new, pd.Series) and len(layout.names) > 1 and set(layout.names) <= set(new.index):
        return pd.DataFrame([new.to_dict()], index=[new.name or 0])
    if isinstance(new, dict) and is_table(new) and _is_one_row(layout, new):
        return [new]
    if isinstance(new, xr.DataArray) and set(layout.dims) < set(new.dims):
        return new.transpose(..., *layout.dims)
    return new


def _is_one_row(layout: Layout, record: dict[Any, Any]) -> bool:
    embeddings = {column.name for column in layout.columns or () if column.kind == "embedding"}
    return all(
        pd.api.types.is_scalar(value)
        or (name in embeddings and isinstance(next(iter(value)), Real))
        for name, value in record.items()
    )


def _read_table(known: Features, new: Any, policy: str, report: Report) -> Reading:
    layout, frame = known.layout, frame_of(new, "new")
    if known.table is not None and not (is_table(new) or own_column_names(new)):
        whole = frame.shape[1] == known.table.shape[1]
        if not whole and frame.shape[1] != len(layout.names):
            raise _shape_error((len(layout.names),), np.shape(new)[1:])
        frame = frame.set_axis(known.table.columns if whole else list(layout.names), axis=1)
    chosen = take_columns(frame, layout.names, "new")
    columns = layouts.match_columns(chosen, layout.columns or (), report)
    kept = missing.kept_rows(columns, None, policy, report)
    if policy == "keep":
        _warn_of_new_gaps(layout, [column.missing.any() for column in columns], report)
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
        columns = [part for column in read_columns(frame) for part in column.coordinates()]
        if text := [column.name for column in columns if column.has_levels]:
            raise ValueError(f"Column {text[0]!r} of new holds text, and the data held numbers.")
        array = np.column_stack([column.values for column in columns])
        names, given = list(frame.columns) if is_table(new) else None, frame.index
    else:
        names, given = own_column_names(new), own_index(new, array.shape[0])

    places = layout.places
    if names and layout.named:
        places = find_columns(names, layout.names, "new")
    elif not matrices.shapes_fit(array.shape[1:], layout.shape):
        raise _shape_error(layout.shape, array.shape[1:])
    matrix = matrices.float_matrix(array, places)
    gaps = matrices.missing_counts(matrix, layout.names, "new")
    matrix, kept = missing.kept_part(matrix, gaps, layout.names, None, policy, report)
    if policy == "keep":
        _warn_of_new_gaps(layout, gaps > 0, report)
    return Reading(matrix, SampleIndex.keeping(given, kept), layout)


def _warn_of_new_gaps(layout: Layout, has_gaps: ArrayLike, report: Report) -> None:
    unmarked = np.setdiff1d(np.flatnonzero(has_gaps), layout.marked).astype(int).tolist()
    if names := [layout.names[feature] for feature in unmarked]:
        report.warn(
            "new gaps",
            f"The new rows lack values in {listed(names)}, where the data lacked none, so a "
            "missing number counts as the mean and adds nothing to the distance: check those rows.",
            columns=names,
        )


def _shape_error(wanted: tuple[int, ...], found: tuple[int, ...]) -> ValueError:
    return ValueError(
        f"new must hold rows shaped {wanted} like the data's, not {found}. "
        "For a single row, pass [row]."
    )
