"""Outliers and dominant columns, which leave distances to one value or to a few columns."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from critickit.arguments import counted
from critickit.core.arrays import Floats, Ints
from critickit.data.columns import Column
from critickit.report import Doubt

OUTLIER_RATIO = 10


@dataclass(frozen=True)
class Bulk:
    """Where values lie without their outer 1% on either side: of one column, or of each."""

    low: Any
    high: Any
    deviation: Any

    @classmethod
    def of(cls, values: Floats) -> "Bulk":
        tail = min(math.ceil(len(values) / 100), (len(values) - 1) // 2)
        low, high = np.sort(values, axis=0)[[tail, -1 - tail]]
        span = np.where(high > low, high - low, 1)  # dividing by it keeps the squares in range
        return cls(low, high, span * ((values.clip(low, high) - low) / span).std(axis=0))

    def outliers(self, values: Floats) -> Ints:
        """The rows far outside one column's bulk, the farthest first."""
        beyond = np.maximum(self.low - values, values - self.high)
        rows = np.flatnonzero(beyond > OUTLIER_RATIO * self.deviation)
        return rows[np.argsort(-beyond[rows], kind="stable")]


def outlier_doubt(column: Column, remedy: str) -> Doubt | None:
    """For a column without gaps. The doubt's positions count the rows of the column."""
    bulk = Bulk.of(column.values)
    if not bulk.deviation or not (rows := bulk.outliers(column.values)).size:
        return None
    size = np.abs(column.values).max()
    if size * (column.values / size).std() <= OUTLIER_RATIO * bulk.deviation:
        return None
    return Doubt(
        "outlier",
        f"Column {column.name!r} has {counted(len(rows), 'outlier')} (as far as "
        f"{column.text(column.values[rows[0]])}), which squashes the scale of the other rows: "
        f"{remedy}.",
        np.sort(rows),
        (column.name,),
    )
