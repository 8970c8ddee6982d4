"""Outliers and dominant columns, which leave distances to one value or to a few columns."""

from dataclasses import astuple

import numpy as np
from scipy import sparse

from critickit.arguments import listed
from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import dense, seeded_rows, take
from critickit.data.layouts import Layout
from critickit.data.policy import OUTLIER_RATIO, Bulk
from critickit.report import Report

DOMINANT_SHARE = 0.98
MOST_DOMINANT = 3
FEWEST_ROWS = 20
WIDEST_DENSIFIED = 5000
MOST_SAMPLED_VALUES = 2**17


def dense_sample(matrix: Matrix) -> Floats | None:
    """Enough rows to judge the columns by, or None if they cannot be judged cheaply."""
    n, width = matrix.shape
    if n < FEWEST_ROWS or (sparse.issparse(matrix) and width > WIDEST_DENSIFIED):
        return None
    rows = seeded_rows(n, max(MOST_SAMPLED_VALUES // width, 100), seed=0)
    return np.asarray(dense(take(matrix, rows)))


def whole_column(matrix: Matrix, column: int) -> Floats:
    return np.asarray(dense(matrix[:, [column]])).ravel()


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
    subject = f"Columns {listed(names)} hold" if len(names) > 1 else f"Column {names[0]!r} holds"
    report.warn(
        "lopsided",
        f"{subject} {shares[last]:.1%} of the variance, so distances all but ignore the "
        "others. Pass scale='std' to weigh them equally.",
        columns=names,
    )
