"""Two sets as one: the rows of ``before``, and then those of ``after``."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from critickit.arguments import counted, listed
from critickit.core.blocks import is_lazy
from critickit.data.columns import Column
from critickit.data.frames import (
    blaming_the_file,
    find_columns,
    frame_of,
    is_table,
    own_column_names,
)
from critickit.data.matrices import shapes_fit
from critickit.data.policy import read_features
from critickit.report import Report

SIDES = ("before", "after")
_HOLDS = {
    "number": "numbers",
    "boolean": "numbers",
    "date": "dates",
    "duration": "durations",
    "category": "classes",
    "text": "classes",
}


def joined_index(before: "pd.Index[Any]", after: "pd.Index[Any]") -> "pd.Index[Any]":
    """Indexes of unlike types fall back to positions."""

    def types(index: "pd.Index[Any]") -> list[tuple[str, object]]:
        levels = map(index.get_level_values, range(index.nlevels))
        return [(np.asarray(each[:1]).dtype.kind, each.inferred_type) for each in levels]

    joined = before.append(after)
    return joined if types(before) == types(after) == types(joined) else pd.RangeIndex(len(joined))


def in_order_of(before: Any, after: Any) -> Any:
    """A DataArray with its dimensions in the other's order, if they are the same ones."""
    labelled = isinstance(before, xr.DataArray) and isinstance(after, xr.DataArray)
    if labelled and set(before.dims[1:]) < set(after.dims):
        return after.transpose(..., *before.dims[1:])
    return after


def joined_arrays(before: Any, after: Any) -> Any:
    """Dask if either is, else sparse if either is."""
    shapes = before.shape[1:], after.shape[1:]
    if not shapes_fit(*shapes):
        raise ValueError(
            f"The rows of before are shaped {shapes[0]}, and those of after {shapes[1]}, so they "
            "have nothing in common. Prepare both in the same way, with one vectoriser or model."
        )
    arrays = before, after
    if any(map(sparse.issparse, arrays)):
        if any(map(is_lazy, arrays)):
            raise TypeError("One set is sparse and the other a Dask array. Pass both as one kind.")
        return sparse.vstack([sparse.csr_array(a.reshape((a.shape[0], -1))) for a in arrays], "csr")
    return np.concatenate([a.reshape((a.shape[0], *max(shapes, key=len))) for a in arrays])


def frames_of(before: Any, after: Any, report: Report) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A set without column names takes those of the other."""
    first, second = frame_of(before, "before"), frame_of(after, "after")
    named = [is_table(data) or bool(own_column_names(data)) for data in (before, after)]
    # A lone Series is one column, whatever it is called.
    if all(named) and not (isinstance(before, pd.Series) and isinstance(after, pd.Series)):
        return first, second
    if first.shape[1] != second.shape[1]:
        raise ValueError(
            f"before has {counted(first.shape[1], 'column')} and after has {second.shape[1]:,}, "
            "and without names on both sides they cannot be matched. Pass two tables."
        )
    if named[0] != named[1]:
        report.note(f"Matched the columns by their order, as {SIDES[named[0]]} has no names.")
    names = (second if named[1] and not named[0] else first).columns
    return first.set_axis(names, axis=1), second.set_axis(names, axis=1)


def joined_columns(
    frames: tuple[pd.DataFrame, pd.DataFrame], features: Any, report: Report
) -> list[Column]:
    """Matched by name. A column that one set lacks is missing in all of its rows."""
    names = list(dict.fromkeys([*frames[0].columns, *frames[1].columns]))
    if features is not None:
        names = [names[place] for place in find_columns(names, features, "features")]
    first, second = (_read(*each, names, report) for each in zip(frames, SIDES, strict=True))
    if not first.keys() & second.keys():
        raise ValueError(
            f"The sets have no column in common: before has values in {listed(first) or 'none'}, "
            f"and after in {listed(second) or 'none'}. Columns are matched by name."
        )
    sizes = len(frames[0]), len(frames[1])
    # Popping lets each side's copy go as soon as it is joined.
    return [_joined(name, first.pop(name, None), second.pop(name, None), sizes) for name in names]


def _read(frame: pd.DataFrame, side: str, names: list[Any], report: Report) -> dict[Any, Column]:
    """The named columns that hold any value."""
    try:
        with blaming_the_file(frame, report):
            columns = read_features(frame.loc[:, frame.columns.isin(names)])
    except ValueError as error:
        raise ValueError(f"In {side}: {error}") from error
    return {column.name: column for column in columns if not column.missing.all()}


def _joined(name: Any, old: Column | None, new: Column | None, sizes: tuple[int, int]) -> Column:
    model = old or new or Column(name, "number", np.empty(0))
    old, new = (
        column or replace(model, values=np.full((size, *model.values.shape[1:]), np.nan))
        for column, size in zip((old, new), sizes, strict=True)
    )
    if _holds(old) != _holds(new):
        raise ValueError(
            f"Column {name!r} holds {_holds(old)} in before, but {_holds(new)} in after. "
            "Convert one of them, or leave the column out."
        )
    if not old.has_levels:
        kind = old.kind if old.kind == new.kind else "number"
        return Column(name, kind, np.concatenate([old.values, new.values]))
    codes = {level: code for code, level in enumerate(dict.fromkeys(old.levels + new.levels))}
    recoded = np.array([*(codes[level] for level in new.levels), np.nan])[new.codes]
    return Column(name, old.kind, np.concatenate([old.values, recoded]), tuple(codes))


def _holds(column: Column) -> str:
    if column.kind == "embedding":
        return f"lists of {column.values.shape[1]:,} numbers"
    # As classes, 1 and "1" would differ in every row, and look alike in every message.
    numbered = column.levels and all(isinstance(each, int | float) for each in column.levels)
    return "numbered classes" if numbered else _HOLDS[column.kind]
