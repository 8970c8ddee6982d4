"""The user's data as typed columns, and as rows of numbers that are not yet filled or scaled."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from critickit.arguments import listed
from critickit.core.arrays import Floats, Matrix
from critickit.data import layouts, matrices, missing, policy, untidy
from critickit.data.columns import Column
from critickit.data.frames import (
    blaming_the_file,
    find_columns,
    frame_of,
    own_column_names,
    own_index,
    take_columns,
)
from critickit.data.index import SampleIndex
from critickit.data.layouts import Layout
from critickit.data.roles import (
    kept_weights,
    read_labels,
    read_table_labels,
    read_table_weights,
    read_weights,
)
from critickit.report import Report


@dataclass(frozen=True)
class Choices:
    """How to read the data."""

    features: Any = None
    labels: Any = None
    missing: str = "drop"
    #: Whether a row without a label counts as incomplete.
    labels_needed: bool = False
    weights: Any = None
    ordinal: bool = False
    #: Columns with more classes are left out. None suits a method that needs no one-hot columns.
    most_levels: int | None = policy.MOST_LEVELS
    #: Whether to warn of outliers and columns that would dominate the distances.
    check_distances: bool = True


@dataclass(frozen=True, eq=False)
class Table:
    """Every row, gaps included, of the columns that describe the rows."""

    frame: pd.DataFrame  # as given, with every column
    columns: list[Column]
    labels: Column | None
    weights: Floats | None


@dataclass(frozen=True, eq=False)
class Reading:
    """The kept rows, encoded, with NaN at their gaps."""

    matrix: Matrix
    index: SampleIndex
    layout: Layout
    labels: Column | None = None
    table: pd.DataFrame | None = None
    weights: Floats | None = None


def read_table(data: Any, choices: Choices, report: Report) -> Table:
    frame = frame_of(data, "data")
    with blaming_the_file(frame, report):
        labels, label_column = read_table_labels(choices.labels, data, frame, report)
        weights, weight_column = read_table_weights(choices.weights, data, frame, report)
        chosen = _chosen(
            frame, choices.features, {"labels": label_column, "weights": weight_column}
        )
        columns = policy.read_features(chosen, ordinal=choices.ordinal)
        columns = missing.without_empty(columns, "data", report)
        if choices.features is None:
            columns = policy.usable_columns(columns, report, choices.most_levels)
            # Under the other policies, row numbers stay a feature.
            columns = policy.without_counters(columns, report, leave_out=choices.missing == "keep")
    untidy.warn_of_untidy(columns, report)
    untidy.warn_of_spellings(labels, report)
    return Table(frame, columns, labels, weights)


def encode_table(table: Table, choices: Choices, report: Report) -> Reading:
    columns, labels = table.columns, table.labels
    needed = labels if choices.labels_needed else None
    kept = missing.kept_rows(columns, needed, choices.missing, report)
    if categories := [column.name for column in columns if column.has_levels]:
        report.note(f"Encoded {listed(categories)} one-hot.")
    if ranked := [column.name for column in columns if column.kind == "ordinal"]:
        report.note(f"Counted the classes of {listed(ranked)} by their rank.")
    elif choices.ordinal and categories:
        report.warn(
            "no order",
            f"ordinal=True changes nothing, since the classes of {listed(categories)} have no "
            "order: give them one with pandas.Categorical(values, categories, ordered=True).",
            columns=categories,
        )
    if dates := [column.name for column in columns if column.kind in ("date", "duration")]:
        report.note(f"Measured {listed(dates)} in seconds.")

    emptied = tuple(replace(column, values=column.values[:0].copy()) for column in columns)
    return Reading(
        layouts.encode(columns, kept),
        SampleIndex.keeping(table.frame.index, kept),
        Layout([column.name for column in columns], columns=emptied),
        labels and labels.take(kept),
        table.frame,
        kept_weights(table.weights, kept),
    )


def read_array(data: Any, array: Any, choices: Choices, report: Report) -> Reading:
    """``array`` holds the numbers of ``data``, as ``matrices.numeric_array`` gives them."""
    count, shape = array.shape[0], tuple(array.shape[1:])
    labels = read_labels(choices.labels, data, count)
    weights = read_weights(choices.weights, data, count)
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
    if len(shape) < 2:  # in an image, a pixel is often either black or white
        untidy.warn_of_codes_in_matrix(matrix, names, report)
    untidy.warn_of_spellings(labels, report)

    needed = labels if choices.labels_needed else None
    matrix, kept = missing.kept_part(matrix, gaps, names, needed, choices.missing, report)
    index = SampleIndex.keeping(own_index(data, count), kept)
    dims, named = getattr(data, "dims", ())[1:], own_column_names(data) is not None
    layout = Layout(names, shape=shape, dims=dims, named=named, places=places)
    labels = labels and labels.take(kept)
    return Reading(matrix, index, layout, labels, weights=kept_weights(weights, kept))


def _chosen(frame: pd.DataFrame, features: Any, taken: dict[str, list[Hashable]]) -> pd.DataFrame:
    """The features. ``taken`` holds the columns that other arguments name."""
    if features is None:
        chosen = frame.drop(columns=[name for names in taken.values() for name in names])
        if chosen.columns.empty:
            others = " and ".join(argument for argument, names in taken.items() if names)
            raise ValueError(f"data has no column but its {others}.")
        return chosen
    chosen = take_columns(frame, features, "features")
    for argument, names in taken.items():
        if chosen.columns.isin(names).any():
            raise ValueError(f"{argument} ({listed(names)}) cannot also be one of the features.")
    return chosen
