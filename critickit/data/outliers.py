"""Outliers and dominant columns, which leave distances to one value or to a few columns."""

import math
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from scipy import sparse

from critickit.arguments import counted
from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import dense, seeded_rows, take
from critickit.data.columns import Column
from critickit.data.formatting import columns_that
from critickit.data.layouts import Layout
from critickit.data.matrices import whole_column
from critickit.report import Doubt, Report

OUTLIER_RATIO = 10
DOMINANT_SHARE = 0.98
MOST_DOMINANT = 3
FEWEST_ROWS = 20
WIDEST_DENSIFIED = 5000
MOST_SAMPLED_VALUES = 2**17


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


def dense_sample(matrix: Matrix) -> Floats | None:
    """Enough rows to judge the columns by, or None if they cannot be judged cheaply."""
    n, width = matrix.shape
    if n < FEWEST_ROWS or (sparse.issparse(matrix) and width > WIDEST_DENSIFIED):
        return None
    rows = seeded_rows(n, max(MOST_SAMPLED_VALUES // width, 100), seed=0)
    return np.asarray(dense(take(matrix, rows)))


def warn_of_lopsided_columns(
    matrix: Matrix,
    deviation: Floats,
    layout: Layout,
    positions: Ints,
    report: Report,
    *,
    scaled: bool,
) -> None:
    if (found := _outlying_column(matrix, deviation, layout, scaled=scaled)) is None:
        if not scaled:
            _warn_of_dominant_columns(deviation, layout, report)
        return
    column, bulk = found
    feature, values = int(layout.owners[column]), whole_column(matrix, column)
    name, rows = layout.names[feature], bulk.outliers(values)
    if any(doubt.kind == "code" and name in doubt.columns for doubt in report.doubts):
        return
    farthest = ""
    if layout.numeric[column] and rows.size:
        farthest = f" ({layout.decode(feature, values[:, None]).text(values[rows[0]])})"
    effect = "squashes its other values together" if scaled else "dwarfs the rest of the data"
    report.warn(
        "outlier",
        f"Column {name!r} has an outlier{farthest} that {effect}. "
        "Correct or drop that value, or take the column's logarithm or ranks.",
        positions[np.sort(rows)],
        [name],
    )


def _outlying_column(
    matrix: Matrix, deviation: Floats, layout: Layout, *, scaled: bool
) -> tuple[int, Bulk] | None:
    if (sample := dense_sample(matrix)) is None:
        return None
    bulk, width = Bulk.of(sample), matrix.shape[1]
    judged = layout.numeric.copy()
    for marker, feature in enumerate(layout.marked, layout.starts[-1]):
        span, present = layout.span(feature), sample[:, marker] == 0
        if present.sum() < FEWEST_ROWS:
            judged[span] = False
        else:
            bulk.low[span], bulk.high[span], bulk.deviation[span] = astuple(
                Bulk.of(sample[present, span])
            )
    # Unscaled, a column matters only beside the others: a rarely lit pixel is no outlier.
    yardstick = bulk.deviation * judged if scaled else np.full(width, bulk.deviation.max())
    ratios = np.divide(deviation, yardstick, out=np.zeros(width), where=yardstick > 0)
    worst = int(ratios.argmax())
    if ratios[worst] <= OUTLIER_RATIO:
        return None
    return worst, Bulk(bulk.low[worst], bulk.high[worst], yardstick[worst])


def _warn_of_dominant_columns(deviation: Floats, layout: Layout, report: Report) -> None:
    if (varying := int(np.count_nonzero(deviation))) < 2:
        return
    largest = np.argsort(-deviation)[: min(max(varying // 10, 1), MOST_DOMINANT)]
    variance = (deviation / deviation.max()) ** 2
    shares = variance[largest].cumsum() / variance.sum()
    if shares[-1] <= DOMINANT_SHARE:
        return
    last = int(np.argmax(shares > DOMINANT_SHARE))
    names = [layout.names[each] for each in dict.fromkeys(layout.owners[largest[: last + 1]])]
    subject = columns_that(names, "holds", "hold")
    report.warn(
        "lopsided",
        f"{subject} {shares[last]:.1%} of the variance, so distances all but ignore the "
        "others. Pass scale='std' to weigh them equally.",
        columns=names,
    )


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
