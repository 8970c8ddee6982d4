"""Columns with a part of their own, such as labels and weights. A role is never a feature."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from critickit.arguments import counted
from critickit.core.arrays import Bools, Floats
from critickit.data.columns import LARGEST, Column, coded
from critickit.data.frames import is_coordinate, take_columns, to_frame
from critickit.report import Report


def is_column_name(labels: object, table: pd.DataFrame | None = None) -> bool:
    """A tuple is a name where the table's columns have levels, and otherwise holds the values."""
    if isinstance(labels, tuple) and table is not None:
        return len(labels) == table.columns.nlevels > 1
    return isinstance(labels, str | int | np.integer)


def read_labels(labels: Any, data: Any, count: int) -> Column | None:
    return None if labels is None else coded(one_a_row("labels", labels, data, count), "labels")


def read_table_labels(
    labels: Any, data: Any, frame: pd.DataFrame, report: Report
) -> tuple[Column | None, list[Hashable]]:
    """The labels, and the frame's column that holds them, if one does."""
    if labels is None:
        return None, []
    series, column = beside_table("labels", labels, data, frame, report)
    return coded(series, column[0] if column else "labels"), column


def one_a_row(argument: str, given: Any, data: Any, count: int) -> "pd.Series[Any]":
    """The values of ``labels=`` or ``weights=``, where they are no column of a table."""
    if is_coordinate(given, data):
        given = data[given]
    if is_column_name(given):
        raise ValueError(f"{argument}={given!r} names a column, but data is not a table.")
    frame = to_frame(given, argument)
    if frame.shape != (count, 1):
        raise ValueError(
            f"{argument} must hold one value for each of the {count:,} rows, "
            f"but its shape is {frame.shape if frame.shape[1] > 1 else (len(frame),)}."
        )
    return frame.iloc[:, 0]


def beside_table(
    argument: str, given: Any, data: Any, frame: pd.DataFrame, report: Report
) -> tuple["pd.Series[Any]", list[Hashable]]:
    """The values of ``labels=`` or ``weights=``, and the column that holds them, if one does."""
    if is_column_name(given, frame) and not is_coordinate(given, data):
        return take_columns(frame, [given], argument).iloc[:, 0], [given]
    if isinstance(given, pd.Series):
        if given.name in frame.columns and given.equals(frame[given.name]):
            return given, [given.name]
        own, theirs = given.index, frame.index
        if len(own) == len(theirs) and not own.equals(theirs) and own.isin(theirs).all():
            report.warn(
                "order",
                f"The rows of data and {argument} were paired by position, but their indexes are "
                "in different orders: align them first.",
            )
    return one_a_row(argument, given, data, len(frame)), []


def warn_of_tiny_classes(labels: Column, report: Report) -> None:
    """Under the class-local kernel, a row alone in its class resembles nothing."""
    classes, rows = len(labels.levels), len(labels.values)
    if classes > max(rows / 3, 10):
        report.warn(
            "tiny classes",
            f"labels has {classes:,} classes in {rows:,} rows, so with class_local=True the picks "
            "mean little. Bin the labels, or leave class_local off.",
            columns=[labels.name],
        )


_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


def read_weights(weights: Any, data: Any, count: int) -> Floats | None:
    return None if weights is None else _checked(one_a_row("weights", weights, data, count))


def read_table_weights(
    weights: Any, data: Any, frame: pd.DataFrame, report: Report
) -> tuple[Floats | None, list[Hashable]]:
    """The weights, and the frame's column that holds them, if one does."""
    if weights is None:
        return None, []
    series, column = beside_table("weights", weights, data, frame, report)
    return _checked(series), column


def kept_weights(weights: Floats | None, kept: Bools) -> Floats | None:
    if weights is None:
        return None
    if not weights[kept].any():
        raise ValueError(
            "weights are zero in every row that has no missing value. Pass missing='keep'."
        )
    return weights[kept]


def _checked(series: "pd.Series[Any]") -> Floats:
    _refuse(series.isna().to_numpy(), "missing", "Fill them in; a row of weight 0 does not count.")
    if (content := pd.api.types.infer_dtype(series)) not in _NUMERIC:
        raise ValueError(f"weights must be numbers, not {content} values like {series.iloc[0]!r}.")
    values = series.to_numpy(np.float64, copy=True)
    _refuse(values < 0, "negative", "A weight says how many times its row counts.")
    _refuse(values > LARGEST, f"infinite, or beyond {LARGEST:g},", "Use finite weights.")
    if not values.any():
        raise ValueError("weights are all zero, so no row counts. Give some a positive weight.")
    return values


def _refuse(faulty: Bools, fault: str, remedy: str) -> None:
    if faulty.any():
        raise ValueError(
            f"weights are {fault} in {counted(int(faulty.sum()), 'row')}, first at position "
            f"{faulty.argmax()}. {remedy}"
        )
