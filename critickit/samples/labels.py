"""Classes, given as values or as the name of a column or coordinate."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from critickit.report import Report
from critickit.samples.columns import Column, coded
from critickit.samples.tables import is_coordinate, take_columns, to_frame


def is_column_name(labels: object, table: pd.DataFrame | None = None) -> bool:
    """A tuple is a name where the table's columns have levels, and otherwise holds the values."""
    if isinstance(labels, tuple) and table is not None:
        return len(labels) == table.columns.nlevels > 1
    return isinstance(labels, str | int | np.integer)


def read_labels(labels: Any, data: Any, count: int, name: Hashable = "labels") -> Column | None:
    if labels is None:
        return None
    if is_coordinate(labels, data):
        labels = data[labels]
    if is_column_name(labels):
        raise ValueError(f"labels={labels!r} names a column, but data is not a table.")
    frame = to_frame(labels, "labels")
    if frame.shape != (count, 1):
        raise ValueError(
            f"labels must hold one value for each of the {count:,} rows, "
            f"but its shape is {frame.shape if frame.shape[1] > 1 else (len(frame),)}."
        )
    return coded(frame.iloc[:, 0], name)


def read_table_labels(
    labels: Any, data: Any, frame: pd.DataFrame, report: Report
) -> tuple[Column | None, list[Hashable]]:
    """The labels, and the frame's column that holds them, if one does."""
    if is_column_name(labels, frame) and not is_coordinate(labels, data):
        column = take_columns(frame, [labels], "labels")
        return read_labels(column, data, len(frame), labels), [labels]
    if isinstance(labels, pd.Series):
        if labels.name in frame.columns and labels.equals(frame[labels.name]):
            return read_labels(labels, data, len(frame), labels.name), [labels.name]
        own, theirs = labels.index, frame.index
        if len(own) == len(theirs) and not own.equals(theirs) and own.isin(theirs).all():
            report.warn(
                "order",
                "The rows of data and labels were paired by position, but their indexes are in "
                "different orders: align them first.",
            )
    return read_labels(labels, data, len(frame)), []


def warn_of_tiny_classes(labels: Column, report: Report) -> None:
    """Under the class-local kernel, a row alone in its class resembles nothing."""
    classes, rows = len(labels.levels), len(labels.values)
    if classes > max(rows / 3, 10):
        report.warn(
            "tiny classes",
            f"labels has {classes:,} classes in {rows:,} rows, so with class_local=True the picks "
            "mean little. Bin the labels, or leave class_local off.",
        )
