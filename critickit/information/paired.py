"""The features and the target of ``pairwise_mi``, from a table or from a sparse matrix."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from critickit.arguments import counted, listed
from critickit.data import matrices, policy
from critickit.data.columns import Column
from critickit.data.frames import blaming_the_file, find_columns, take_columns
from critickit.data.missing import complete_rows, without_empty
from critickit.data.untidy import warn_of_untidy
from critickit.information.inputs import DataArgument, Inputs, read_inputs
from critickit.report import Report

#: Without a target, the work grows with the square of the columns.
MOST_COLUMNS = 2000


@dataclass(frozen=True, eq=False)
class PairedColumns:
    names: list[Hashable]
    #: The feature at a place among the names: one column, or those of an embedding.
    feature: Callable[[int], list[Column]]
    inputs: Inputs

    @property
    def target(self) -> list[Column]:
        return self.inputs.columns.get("target", [])


def read_paired_columns(
    data: object, target: object, features: object, missing: str, report: Report
) -> PairedColumns:
    read = _from_sparse if sparse.issparse(data) else _from_table
    columns, gappy = read(data, target, features, report)
    gappy += [column for column in columns.target if column.missing.any()]
    if gappy and missing == "raise":
        complete_rows(gappy, "raise", report)
    if gappy:
        incomplete = np.flatnonzero(np.any([column.missing for column in gappy], axis=0))
        names = [column.name for column in gappy]
        text = (
            f"Dropped {counted(len(incomplete), 'row')} with missing values in {listed(names)}, "
            "each only from the pairs that lack it."
        )
        report.warn("dropped", text, incomplete, names)
    return columns


def _from_table(
    data: object, target: object, features: object, report: Report
) -> tuple[PairedColumns, list[Column]]:
    """The columns, and those features that have gaps."""
    table = DataArgument(data)
    frame = table.frame if features is None else take_columns(table.frame, features, "features")
    if features is None and target is not None and table.is_named_by(target):
        frame = frame.drop(columns=take_columns(frame, target, "target").columns)
    _check_width(frame.shape[1], target)
    with blaming_the_file(table.frame, report):
        columns = without_empty(policy.read_features(frame), "features", report)
        if names := [column.name for column in columns if policy.has_own_labels(column)]:
            text = f"Left out {listed(names)}, where most rows have a label of their own."
            report.warn("left out", text, columns=names)
            columns = [column for column in columns if column.name not in names]
        if features is None and columns:
            columns = policy.usable_columns(columns, report, most_levels=None)
            columns = policy.without_counters(columns, report, leave_out=False)
        _check_enough(len(columns), target)
    warn_of_untidy(columns, report)
    inputs = Inputs({}, frame.index, table)
    if target is not None:
        inputs = read_inputs({"target": target}, table, report)
    parts = [column.coordinates() for column in columns]
    paired = PairedColumns([column.name for column in columns], parts.__getitem__, inputs)
    return paired, [column for column in columns if column.missing.any()]


def _from_sparse(
    data: Any, target: object, features: object, report: Report
) -> tuple[PairedColumns, list[Column]]:
    """A column is dense only while an estimate needs it."""
    data = matrices.numeric_array(data, "data")
    every: list[Hashable] = list(range(data.shape[1]))
    places: Any = every if features is None else find_columns(every, features, "features")
    _check_width(len(places), target)
    _check_enough(len(places), target)
    matrix = matrices.float_matrix(data, None if features is None else places)
    gaps = matrices.missing_counts(matrix, places, "data")
    by_column = matrix.tocsc()

    def feature(place: int) -> list[Column]:
        stored = slice(*by_column.indptr[place : place + 2])
        values = np.zeros(data.shape[0])
        values[by_column.indices[stored]] = by_column.data[stored]
        return [Column(places[place], "number", values)]

    inputs = Inputs({}, pd.RangeIndex(data.shape[0]), None)
    if target is not None:
        inputs = read_inputs({"target": target}, None, report)
    if len(inputs.index) != data.shape[0]:
        raise ValueError(
            f"The arguments differ in length: data has {data.shape[0]:,}, target has "
            f"{len(inputs.index):,} rows."
        )
    gappy = [feature(place)[0] for place in np.flatnonzero(gaps).tolist()]
    return PairedColumns(places, feature, inputs), gappy


def _check_width(columns: int, target: object) -> None:
    if target is None and columns > MOST_COLUMNS:
        raise ValueError(
            f"{columns:,} columns make {columns * (columns - 1) // 2:,} pairs, and the limit is "
            f"{MOST_COLUMNS:,} columns. Pass target= to compare each with one, or choose features=."
        )


def _check_enough(columns: int, target: object) -> None:
    if columns + (target is not None) < 2:
        raise ValueError("data needs two usable columns, or one and a target.")
