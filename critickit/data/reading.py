"""``read``: from anything that a user may pass to a Table, with its roles and its features."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from critickit.arguments import listed
from critickit.data import frames
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.data.matrices import kernel_matrix, numeric_array
from critickit.data.series import coded, looks_numeric, number_column, read_columns
from critickit.data.tables import Table
from critickit.report import Doubt, Report

#: Roles that hold one value a row. Any other may be several columns, or a list of their names.
SINGLE_ROLES = ("labels", "weights", "groups")
#: Roles whose values are classes, whatever their type.
CLASS_ROLES = ("labels", "groups")
#: Roles that are refused, and not paired by position, if their index is not the data's.
ALIGNED_ROLES = ("predictions",)
_LABELLED = (pd.Series, pd.DataFrame, xr.DataArray, xr.Dataset)


def read(
    data: Any,
    roles: Mapping[str, Any] | None = None,
    features: Any = None,
    *,
    argument: str = "data",
) -> Table:
    """Each role is a column's name, or a list, array or series, and is never a feature.

    A role that is None is passed over. ``argument`` is what errors call the data.
    """
    table = _with_roles(_opened(data, argument), data, roles or {})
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
    if cause := _misreading(table):
        _refuse_misread(table.columns, cause)
        table.report.doubts.append(Doubt("misread", cause, columns=tuple(table.all_names[:1])))
    return table


def read_roles(data: Any, roles: Mapping[str, Any]) -> Table:
    """As ``read``, for a method that needs no features. ``data`` may then be None."""
    table = _with_roles(None if data is None else _opened(data, "data"), data, roles)
    if any(table.role_names.values()) and (cause := _misreading(table)):
        _refuse_misread([each for columns in table.roles.values() for each in columns], cause)
    return table


def read_gram(data: Any, roles: Mapping[str, Any], features: Any = None) -> Table:
    """As ``read``, for a matrix of kernel values."""
    if features is not None:
        raise ValueError("features= does not apply to kernel='precomputed'.")
    matrix, given = kernel_matrix(data, "data")
    table = Table(SampleIndex.whole(given), array=matrix, tabular=False, has_names=False)
    return _with_roles(table, data, roles)


def is_column_name(given: object, frame: pd.DataFrame | None = None) -> bool:
    """A tuple is a name where the table's columns have levels, and otherwise holds the values."""
    if isinstance(given, tuple):
        return frame is not None and len(given) == frame.columns.nlevels > 1
    return given is not None and pd.api.types.is_scalar(given)


def _opened(data: Any, argument: str) -> Table:
    names = frames.own_column_names(data)
    if (array := numeric_array(data, argument)) is None:
        frame, tabular = frames.frame_of(data, argument), frames.is_table(data)
        index, every = SampleIndex.whole(frame.index), frame.columns.tolist()
        return Table(index, every, frame=frame, tabular=tabular, has_names=tabular or bool(names))
    return Table(
        SampleIndex.whole(frames.own_index(data, array.shape[0])),
        names or range(math.prod(array.shape[1:])),
        array=array,
        dims=getattr(data, "dims", ())[1:],
        tabular=False,
        has_names=bool(names),
    )


def _with_roles(table: Table | None, data: Any, roles: Mapping[str, Any]) -> Table:
    columns: dict[str, list[Column]] = {}
    names: dict[str, list[Hashable]] = {}
    indexes = {} if table is None else {"data": table.index.given}
    for role, given in roles.items():
        if given is None:
            continue
        if frames.is_coordinate(given, data):
            given = data[given]
        if table is not None and _is_names(role, given, table):
            names[role] = _find(table, given, role)
            single = role in CLASS_ROLES
            columns[role] = [table.classes(*names[role])] if single else table.read(names[role])
            continue
        # On a thousand rows, making frames would take as long as an estimate's own search.
        if table is None and (plain := frames.plain_numbers(given, role)):
            name, values, indexes[role] = plain
            names[role], columns[role] = [], [number_column(name, values)]
            continue
        frame = frames.to_frame(given, role)
        if (titles := frames.given_names(given)) and all(titles):  # Arrow's come without theirs
            frame = frame.set_axis(pd.Index(titles, tupleize_cols=False), axis=1)
        indexes[role] = frame.index
        names[role] = [] if table is None else _own_columns(given, frame, table)
        if role in SINGLE_ROLES and table is not None:
            _check_one_a_row(role, frame, len(table))
        if role in CLASS_ROLES:
            columns[role] = [coded(frame.iloc[:, 0], names[role][0] if names[role] else role)]
        else:
            columns[role] = read_columns(frame)

    if len(set(map(len, indexes.values()))) > 1:
        rows = {name: len(index) for name, index in indexes.items() if name == "data"}
        rows |= {role: len(own[0].values) for role, own in columns.items()}
        lengths = ", ".join(f"{name} has {count:,}" for name, count in rows.items())
        raise ValueError(f"The arguments differ in length: {lengths} rows.")
    arguments = {"data": data, **roles}
    labelled = {key: each for key, each in indexes.items() if isinstance(arguments[key], _LABELLED)}
    if table is None:
        table = Table(SampleIndex.whole(next(iter((labelled or indexes).values()))))
    for role, own in columns.items():
        if role in CLASS_ROLES and (fault := own[0].fault):
            raise ValueError(f"Column {own[0].name!r} holds {fault[0]}. {fault[1]}")
    return replace(table, roles=columns, role_names=names, report=_pairing(labelled))


def _is_names(role: str, given: Any, table: Table) -> bool:
    """Whether a role stands for columns of the table, and does not hold values of its own."""
    if is_column_name(given, table.frame):
        if isinstance(given, str) and not table.has_names:
            raise ValueError(f"{role}={given!r} names a column, but data is not a table.")
        return True
    listing = isinstance(given, list | tuple | pd.Index) or (
        isinstance(given, np.ndarray) and given.dtype.kind in "OU"
    )
    if role in SINGLE_ROLES or not listing or len(given) > max(len(table.all_names), 2):
        return False
    if len(given) != len(table):
        return True
    texts = {each for each in given if isinstance(each, str)}
    return len(texts) == len(given) and texts <= set(table.all_names)


def _find(table: Table, names: Any, argument: str) -> list[Hashable]:
    try:
        places = frames.find_columns(table.all_names, names, argument)
    except ValueError as error:
        if cause := _misreading(table):
            raise ValueError(f"{error} {cause}") from None
        raise
    return [table.all_names[place] for place in places]


def _own_columns(given: Any, values: pd.DataFrame, table: Table) -> list[Hashable]:
    """The data's columns whose name and values a series, or a frame of them, has too."""
    if table.frame is None or len(values) != len(table):
        return []
    return [
        name
        for name, (_, series) in zip(frames.given_names(given), values.items(), strict=False)
        if name in table.all_names and frames.same_values(series, table.frame[name])
    ]


def _check_one_a_row(role: str, values: pd.DataFrame, count: int) -> None:
    if values.shape != (count, 1):
        raise ValueError(
            f"{role} must hold one value for each of the {count:,} rows, "
            f"but its shape is {values.shape if values.shape[1] > 1 else (len(values),)}."
        )


def _pairing(indexes: Mapping[str, "pd.Index[Any]"]) -> Report:
    """Rows are paired by position, which is worth a word where their indexes say otherwise."""
    report, first = Report(), next(iter(indexes), "")
    for name, index in indexes.items():
        if name == first or index.equals(indexes[first]):
            continue
        if name in ALIGNED_ROLES:
            raise ValueError(
                f"The index of {name} does not match that of {first}. Align them "
                f"({name}.loc[data.index]), or pair them by position ({name}.set_axis(data.index))."
            )
        paired = f"The rows of {first} and {name} were paired by position"
        if index.isin(indexes[first]).all():
            text = f"{paired}, but their indexes are in different orders: align them first."
            report.doubts.append(Doubt("order", text))
        else:
            report.note(f"{paired}; their indexes differ, and the result has that of {first}.")
    return report


def _misreading(table: Table) -> str | None:
    return None if table.frame is None else frames.likely_cause(table.frame)


def _refuse_misread(columns: list[Column], cause: str) -> None:
    """Where a misread file has turned numbers into text, no reading of them can be trusted."""
    for column in filter(looks_numeric, columns):
        raise ValueError(f"Column {column.name!r} is text, but looks numeric. {cause}")
