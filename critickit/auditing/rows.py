"""The rows under audit: as cells that are judged one by one, and as points with neighbours."""

import math
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from critickit.core.arrays import Ints, Matrix
from critickit.core.audit.cell_model import ArcsinhScaler
from critickit.core.audit.nearest_rows import NearestRows, nearest_rows
from critickit.core.blocks import is_lazy, row_keys
from critickit.data import matrices, policy
from critickit.data.columns import Column
from critickit.data.features import Features, prepare, prepare_table
from critickit.data.index import SampleIndex
from critickit.data.reading import Choices, Table, read_table
from critickit.report import Report

#: A bare array with more columns than this is taken for images or embeddings.
WIDEST_TABLE = 50
#: In distances, a number counts in full up to about this many deviations, and then ever less.
FULL_WEIGHT = 4
#: The most 0s and 1s that classes may take before they are written more briefly.
MOST_MARKS = 2**23


NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class AuditedRows:
    index: SampleIndex
    columns: list[Column]  # those that are judged: none for images and embeddings
    points: Matrix
    labels: Column | None
    #: Whether the points hold more than those columns.
    has_vectors: bool = True
    #: For each column of the points, its feature. The judged columns come first.
    owners: Ints | None = None
    #: The table's columns that are neither features nor labels, such as IDs, with every row.
    unread: pd.DataFrame | None = None


def read_rows(data: Any, features: Any, labels: Any, report: Report) -> AuditedRows:
    choices = Choices(features, labels, missing="keep", check_distances=False)
    array = matrices.numeric_array(data, "data")
    if array is None:
        table = read_table(data, choices, report)
        index = SampleIndex(table.frame.index, np.arange(len(table.frame)))
        return _of_columns(table.columns, index, table.labels, table.frame)
    prepared = prepare(data, choices, None)
    report.doubts += prepared.report.doubts
    return selected_rows(prepared)


def selected_rows(features: Features) -> AuditedRows:
    """The rows that a selection kept, in the columns that it uses."""
    if features.gram is not None:
        raise ValueError("An audit needs the rows' values, and a precomputed kernel has none.")
    index, layout, values = features.index, features.layout, features.values
    if features.table is not None:
        # From the table itself, since scaling loses the digits of a column with a huge outlier.
        columns = policy.read_features(features.table[list(layout.names)])
        columns = policy.without_counters(columns, Report(), leave_out=True)
        kept = [each.take(index.positions) for each in columns]
        return _of_columns(kept, index, features.labels, features.table)
    if is_lazy(values):
        features = replace(features, values=values.compute())
    narrow = len(layout.shape) < 2 and len(layout.names) <= WIDEST_TABLE
    if (narrow or layout.named) and not sparse.issparse(values):
        return _of_columns(features.columns(), index, features.labels, None)
    return AuditedRows(index, [], features.values, features.labels)


def _of_columns(
    columns: list[Column], index: SampleIndex, labels: Column | None, frame: pd.DataFrame | None
) -> AuditedRows:
    judged = [column for column in columns if column.kind != "embedding"]
    vectors = [column for column in columns if column.kind == "embedding"]
    crowded = len(index) * sum(len(column.levels) for column in judged) > MOST_MARKS
    parts = [_in_two_digits(each) if crowded else [each] for each in _tamed(judged) + vectors]
    table = Table(pd.DataFrame(index=range(len(index))), list(chain(*parts)), None, None)
    choices = Choices(missing="keep", check_distances=False)
    encoded = prepare_table(table, choices, "std" if judged else None, Report())
    owners = np.repeat(range(len(parts)), list(map(len, parts)))[encoded.layout.owners]
    used = [column.name for column in (*columns, labels) if column]
    unread = None if frame is None else frame.drop(columns=used, errors="ignore")
    return AuditedRows(index, judged, encoded.values, labels, bool(vectors), owners, unread)


def _tamed(columns: list[Column]) -> list[Column]:
    """So that a slip or a code cannot squash the rest of its column. Unequal values stay so."""
    numbers = [each for each in columns if each.kind == "number" and not each.missing.all()]
    if not numbers:
        return columns
    values = np.column_stack([column.values for column in numbers])
    tamed = np.arcsinh(ArcsinhScaler.fit(values).apply(values) / FULL_WEIGHT)
    new = {each: replace(each, values=own) for each, own in zip(numbers, tamed.T, strict=True)}
    return [new.get(column, column) for column in columns]


def _in_two_digits(column: Column) -> list[Column]:
    """Fifty classes as two columns of eight, which take a third of the room and still differ."""
    if len(column.levels) <= 8:
        return [column]
    base = math.isqrt(len(column.levels) - 1) + 1
    digits = np.divmod(column.values, base)
    return [Column(column.name, "category", digit, tuple(range(base))) for digit in digits]


@dataclass(frozen=True, eq=False)
class NearRows:
    """Exact copies count as one point, so that they cannot crowd out all other neighbours."""

    firsts: Ints  # for each point, its first row
    copies: Ints  # for each row, its point
    nearest: NearestRows  # among the points

    @classmethod
    def of(cls, rows: Matrix, seed: int, report: Report) -> "NearRows":
        copies = row_keys(rows)
        firsts = np.unique(copies, return_index=True)[1]
        points = rows if len(firsts) == len(copies) else rows[firsts]
        nearest = nearest_rows(points, min(NEIGHBOURS, len(firsts) - 1), seed)
        if not nearest.exact:
            report.note(
                "Searched for neighbours within seeded clusters, so a few may be missed. Exact "
                "repeats are all found."
            )
        return cls(firsts, copies, nearest)
