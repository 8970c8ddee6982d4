"""Rows that come later, read and encoded exactly as the selection's own were."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from scipy import sparse

from critickit.arguments import listed
from critickit.core.arrays import Matrix
from critickit.core.blocks import dense, is_lazy
from critickit.data import layouts, matrices, missing, untidy
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.frames import find_columns, frame_of, is_table, own_column_names
from critickit.data.index import SampleIndex
from critickit.data.layouts import Layout
from critickit.data.reading import read
from critickit.data.tables import Table
from critickit.report import Report


@dataclass(frozen=True, eq=False)
class NewRows:
    matrix: Matrix
    index: SampleIndex
    labels: Column | None = None


def encode_like(known: Features, new: Any, policy: str, report: Report) -> NewRows:
    """Columns are matched by name where both sides have names, and otherwise by order."""
    encode = _from_table if known.layout.columns else _from_array
    rows = encode(known, _as_rows(known.layout, new), policy, report)
    matrix = rows.matrix
    if is_lazy(matrix) and sparse.issparse(known.values):
        raise TypeError("new is a Dask array, but the data is sparse. Pass a sparse matrix.")
    if known.filling:
        matrix = known.filling.apply(matrix)
    matrix = sparse.csr_array(matrix) if sparse.issparse(known.values) else dense(matrix)
    return replace(rows, matrix=known.scaling.apply(matrix) if known.scaling else matrix)


def against_gram(known: Features, new: Any) -> tuple[Matrix, SampleIndex]:
    """With a precomputed kernel, ``new`` holds each new row's values against the data."""
    names = known.index.given
    if isinstance(new, pd.DataFrame) and names.is_unique and set(new.columns) == set(names):
        new = new[names]
    matrix, given = matrices.kernel_matrix(new, "new")
    if matrix.shape[1] != len(names):
        raise ValueError(
            f"With kernel='precomputed', new needs one column for each of the data's "
            f"{len(names):,} rows, not {matrix.shape[1]:,}."
        )
    return matrix, SampleIndex.whole(given)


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


def _from_table(known: Features, new: Any, policy: str, report: Report) -> NewRows:
    layout, frame, every = known.layout, frame_of(new, "new"), known.source.all_names
    nameless = isinstance(new, pd.Series) and new.name is None
    if nameless or not (is_table(new) or own_column_names(new)):
        whole = frame.shape[1] == len(every)
        if not whole and frame.shape[1] != len(layout.names):
            raise _shape_error((len(layout.names),), np.shape(new)[1:])
        frame = frame.set_axis(list(every if whole else layout.names), axis=1)
    table = read(frame, argument="new")
    find_columns(table.all_names, layout.names, "new")
    columns = [_like(old, table, report) for old in layout.columns or ()]
    untidy.warn_of_strays(columns, table, policy, report)
    kept = missing.kept_rows(columns, None, policy, report)
    if policy == "keep":
        _warn_of_new_gaps(layout, [column.missing.any() for column in columns], report)
    labels = None
    if known.labels and known.labels.name in table.all_names:
        labels = table.classes(known.labels.name).take(kept)
    return NewRows(layouts.to_matrix(columns, kept), SampleIndex.keeping(frame.index, kept), labels)


def _like(old: Column, table: Table, report: Report) -> Column:
    """A column of the new rows, read as the data's was."""
    new = table.column(old.name) if not old.levels else table.classes(old.name)
    if old.conversion and (new.kind != old.kind or new.conversion or old.levels):
        new = old.conversion.apply(replace(table.classes(old.name), kind="text"))
    if old.levels:
        return _with_levels_of(old, new, report)
    if new.missing.all():
        gaps = np.full((len(table), *old.values.shape[1:]), np.nan)
        return replace(old, values=gaps, strays=new.strays)
    new.refuse_fault(" of new")
    if new.kind != old.kind and {new.kind, old.kind} != {"number", "boolean"}:
        raise ValueError(f"Column {old.name!r} holds {new.kind} values, not {old.kind} ones.")
    if new.width != old.width:
        raise ValueError(
            f"Column {old.name!r} holds lists of {new.width:,} numbers, and the data's had "
            f"{old.width:,}."
        )
    return new


def _with_levels_of(old: Column, new: Column, report: Report) -> Column:
    """An unseen class matches no level."""
    codes = {level: float(code) for code, level in enumerate(old.levels)}
    values = new.mapped(np.array([codes.get(level, -1) for level in new.levels]))
    if unseen := [level for level in new.levels if level not in codes]:
        text = f"Column {old.name!r} has categories that the data had not: {listed(unseen)}."
        if old.kind == "ordinal":
            raise ValueError(f"{text} They have no rank. Choose from {listed(old.levels)}.")
        report.warn("new classes", text, np.flatnonzero(values < 0), [old.name])
    return replace(old, values=values)


def _from_array(known: Features, new: Any, policy: str, report: Report) -> NewRows:
    layout, table = known.layout, read(new, argument="new")
    array, names = table.array, table.all_names
    if array is None:
        columns = [part for column in table.columns for part in column.coordinates()]
        if text := [column.name for column in columns if column.has_levels]:
            raise ValueError(f"Column {text[0]!r} of new holds text, and the data held numbers.")
        untidy.warn_of_strays(table.columns, table, policy, report)
        array = np.column_stack([column.values for column in columns])

    places = layout.places
    if table.has_names and layout.named:
        places = find_columns(names, layout.names, "new")
    elif not matrices.shapes_fit(array.shape[1:], layout.shape):
        raise _shape_error(layout.shape, array.shape[1:])
    matrix, gaps, strays = matrices.without_infinities(
        matrices.float_matrix(array, places), layout.names
    )
    untidy.warn_of_strays(strays, table, policy, report)
    matrix, kept = missing.kept_part(matrix, gaps, layout.names, None, policy, report)
    if policy == "keep":
        _warn_of_new_gaps(layout, gaps > 0, report)
    return NewRows(matrix, SampleIndex.keeping(table.index.given, kept))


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
