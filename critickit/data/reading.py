"""``read``: from anything that a user may pass to a Table, with its roles and its features."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from critickit.arguments import listed
from critickit.data import frames
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.data.matrices import kernel_matrix, numeric_array
from critickit.data.pairing import Pairing
from critickit.data.schema import inferred, inferred_labels
from critickit.data.series import factorised, number_column, plain_numbers, read_columns
from critickit.data.spreadsheets import misreading
from critickit.data.tables import INDEXED, Table


class RoleForm(NamedTuple):
    """How a role is read. By default it is any number of columns, each of its own type."""

    #: Whether it holds one value a row, so that a list is never one of names.
    single: bool = False
    #: Whether its values are classes, whatever their type.
    classes: bool = False
    #: Whether an index with other labels is an error, instead of being paired by position.
    aligned: bool = False
    #: Whether a value such as 999 can be a missing-value code. Not so where a program wrote it.
    codes: bool = True
    #: Whether it is detected in the data when not given. Passing False for the role turns that off.
    sought: bool = False


ROLES = {
    "labels": RoleForm(single=True, classes=True),
    "groups": RoleForm(single=True, classes=True, sought=True),
    "time": RoleForm(single=True, sought=True),
    "weights": RoleForm(single=True, codes=False),
    "predictions": RoleForm(aligned=True, codes=False),
    "loss": RoleForm(single=True, aligned=True, codes=False),
}


def read(
    data: Any,
    roles: Mapping[str, Any] | None = None,
    features: Any = None,
    *,
    argument: str = "data",
) -> Table:
    """Read data into a Table. A role is a column's name or its own values, and is never a feature.

    A role that is None is passed over. ``argument`` is what errors call the data.
    """
    table = _with_roles(as_table(data, argument), roles or {})
    if features is None:
        taken = {name for names in table.role_names.values() for name in names}
        table = replace(table, names=[name for name in table.all_names if name not in taken])
    else:
        table = replace(table, names=_find(table, features, "features"), hand_picked=True)
        for role, names in table.role_names.items():
            if both := [name for name in names if name in table.names]:
                raise ValueError(f"{role} ({listed(both)}) cannot also be one of the features.")
    if not table.names:
        others = " and ".join(role for role, names in table.role_names.items() if names)
        raise ValueError(f"{argument} has no column but its {others}.")
    if cause := misreading(table):
        _refuse_misread(table.columns, cause)
        table = replace(table, misread=cause)
    return table


def read_roles(data: Any, roles: Mapping[str, Any]) -> Table:
    """As ``read``, for a method that needs no features. ``data`` may then be None."""
    table = _with_roles(None if data is None else as_table(data, "data"), roles)
    if any(table.role_names.values()) and (cause := misreading(table)):
        _refuse_misread([each for columns in table.roles.values() for each in columns], cause)
    return table


def read_gram(data: Any, roles: Mapping[str, Any], features: Any = None) -> Table:
    """As ``read``, for a matrix of kernel values."""
    if features is not None:
        raise ValueError("features= does not apply to kernel='precomputed'.")
    matrix, index = kernel_matrix(data, "data")
    table = Table(
        SampleIndex.whole(index), array=matrix, native=data, tabular=False, has_names=False
    )
    return _with_roles(table, roles)


def as_table(data: Any, argument: str) -> Table:
    """The data with no roles and no features chosen. A Table is not converted again."""
    if isinstance(data, Table):
        return data
    names, tabular = frames.own_column_names(data), frames.is_table(data)
    has_names = tabular or bool(names)
    if (array := numeric_array(data, argument)) is None:
        frame = frames.frame_of(data, argument)
        index, names = frame.index, list(frame.columns)
    else:
        frame, index = None, frames.own_index(data, array.shape[0])
    return Table(
        SampleIndex.whole(index),
        all_names=names or range(math.prod(array.shape[1:])),
        frame=frame,
        array=array,
        native=data.copy(deep=False) if isinstance(data, pd.DataFrame | xr.Dataset) else data,
        tabular=tabular,
        has_names=has_names,
    )


def _with_roles(table: Table | None, roles: Mapping[str, Any]) -> Table:
    columns: dict[str, list[Column]] = {}
    names: dict[str, list[Hashable]] = {}
    pairing = Pairing()
    if table is not None:
        pairing.order("data", table.index.given, labelled=table.indexed)
    for role, given in roles.items():
        if given is None:
            continue
        form = ROLES.get(role, RoleForm())
        if table is not None and table.is_coordinate(given):
            given = table.coordinates[given]
        if form.sought and given is False:
            names[role], columns[role] = [], []
        elif table is not None and _is_names(form, given, table):
            if isinstance(given, str) and not table.has_names:
                raise ValueError(f"{role}={given!r} names a column, but data is not a table.")
            names[role] = _find(table, given, role)
            columns[role] = _role_by_name(form, names[role], table)
        else:
            names[role], columns[role] = _role_by_value(role, form, given, table, pairing)
        if form.classes and columns[role]:
            columns[role][0].refuse_fault()
    table = Table(SampleIndex.whole(pairing.index)) if table is None else table
    return replace(table, roles=columns, role_names=names, report=pairing.report)


def _is_names(form: RoleForm, given: Any, table: Table) -> bool:
    """Whether a role names columns of the table, and does not hold values of its own."""
    if table.is_name(given):
        return True
    listing = isinstance(given, list | tuple | pd.Index) or (
        isinstance(given, np.ndarray) and given.dtype.kind in "OU"
    )
    if form.single or not listing or len(given) > max(len(table.all_names), 2):
        return False
    texts = {each for each in given if isinstance(each, str)}
    return len(given) != len(table) or (len(texts) == len(given) and texts <= set(table.all_names))


def _role_by_name(form: RoleForm, names: list[Hashable], table: Table) -> list[Column]:
    if form.classes:
        return [table.labels(*names)]
    if form.codes or table.given:
        return table.read(names)
    return [inferred(each, codes=False) for each in table.typed(names)]


def _role_by_value(
    role: str, form: RoleForm, given: Any, table: Table | None, pairing: Pairing
) -> tuple[list[Hashable], list[Column]]:
    """The names of the data's columns that the role repeats, and the role's own columns."""
    labelled = isinstance(given, INDEXED)
    # On a thousand rows, making frames would take as long as an estimate's own search.
    if table is None and not form.classes and (plain := plain_numbers(given, role)):
        name, values, index = plain
        values = values[pairing.order(role, index, labelled=labelled)]
        return [], [inferred(number_column(name, values), codes=form.codes)]
    frame = frames.to_frame(given, role)
    if (titles := frames.given_names(given)) and all(titles):  # Arrow's come without theirs
        frame = frame.set_axis(pd.Index(titles, tupleize_cols=False), axis=1)
    if form.single and table is not None and frame.shape != (len(table), 1):
        raise ValueError(
            f"{role} must hold one value for each of the {len(table):,} rows, "
            f"but its shape is {frame.shape if frame.shape[1] > 1 else (len(frame),)}."
        )
    frame = frame.iloc[pairing.order(role, frame.index, labelled=labelled, aligned=form.aligned)]
    names = [] if table is None else _repeated_columns(titles, frame, table)
    typed = read_columns(frame)
    if form.classes:
        classes = factorised(frame.iloc[:, 0], names[0] if names else role)
        return names, [inferred_labels(classes, typed[0])]
    return names, [inferred(each, codes=form.codes) for each in typed]


def _find(table: Table, names: Any, argument: str) -> list[Hashable]:
    try:
        places = frames.find_columns(table.all_names, names, argument)
    except ValueError as error:
        if cause := misreading(table):
            raise ValueError(f"{error} {cause}") from None
        raise
    return [table.all_names[place] for place in places]


def _repeated_columns(names: list[Hashable], role: pd.DataFrame, table: Table) -> list[Hashable]:
    """The data's columns that have both the name and the values of one of a role's."""
    if table.frame is None:
        return []
    return [
        name
        for name, (_, series) in zip(names, role.items(), strict=False)
        if name in table.all_names and frames.same_values(series, table.frame[name])
    ]


def _refuse_misread(columns: list[Column], cause: str) -> None:
    """Raise if a misread file has turned numbers into text, since they cannot be trusted."""
    for column in columns:
        if column.kind == "number" and column.typed.kind == "text":
            raise ValueError(f"Column {column.name!r} is text, but looks numeric. {cause}")
