"""Standardising a matrix's columns, and warning when one column or value drowns the rest."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from critickit.arguments import listed
from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.blocks import dense, is_lazy, map_blocks, seeded_rows, take
from critickit.report import Report

DOMINANT_SHARE = 0.98
MOST_DOMINANT = 3
OUTLIER_RATIO = 10
FEWEST_ROWS_FOR_OUTLIERS = 20
WIDEST_DENSIFIED = 5000
MOST_SAMPLED_VALUES = 2**17


@dataclass(frozen=True, eq=False)
class Scaling:
    centre: Floats
    spread: Floats

    @classmethod
    def standard(cls, mean: Floats, deviation: Floats, columns: Bools) -> "Scaling":
        return cls(np.where(columns, mean, 0), np.where(columns & (deviation > 0), deviation, 1))

    def apply(self, matrix: Matrix) -> Matrix:
        """In place where the matrix is in memory."""
        if is_lazy(matrix):
            return (matrix - self.centre) / self.spread
        if sparse.issparse(matrix):
            matrix.data /= self.spread[matrix.indices]
        else:
            matrix -= self.centre
            matrix /= self.spread
        return matrix

    def undo(self, rows: Floats) -> Floats:
        restored = rows * self.spread + self.centre
        # The way back is inexact, and 181 should not show as 181.00000000000003.
        whole = np.round(restored)
        return np.where(np.abs(restored - whole) < 1e-12 * self.spread, whole, restored)


def moments(matrix: Matrix) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, which is 0 if it varies by rounding alone."""
    mean, variance = _mean_and_variance(matrix)
    deviation = np.sqrt(variance)
    return mean, np.where(deviation > 2 * np.spacing(np.abs(mean)), deviation, 0)


def _mean_and_variance(matrix: Matrix) -> tuple[Floats, Floats]:
    """In two passes, with no temporary as large as a dense matrix."""
    n = matrix.shape[0]
    if sparse.issparse(matrix):
        mean = np.asarray(matrix.mean(axis=0)).ravel()
        stored = np.bincount(matrix.indices, minlength=len(mean))
        squares = np.bincount(matrix.indices, (matrix.data - mean[matrix.indices]) ** 2, len(mean))
        return mean, (squares + (n - stored) * mean**2) / n
    first = take(matrix, [0])[0]  # measuring from a real row leaves a constant column exactly 0
    mean = first + sum(map_blocks(partial(_power_sums, first, 1), matrix, "Scaling")) / n
    return mean, np.sum(map_blocks(partial(_power_sums, mean, 2), matrix, "Scaling"), axis=0) / n


def warn_of_lopsided_columns(
    matrix: Matrix, deviation: Floats, names: Sequence[Hashable], report: Report, *, scaled: bool
) -> None:
    """``names`` has one entry for each column of the matrix."""
    outlying = _outlying_column(matrix, deviation, scaled=scaled)
    if outlying is not None:
        effect = "squashes its other values together" if scaled else "dwarfs the rest of the data"
        report.warn(
            "outlier",
            f"Column {names[outlying]!r} has an outlier that {effect}. "
            "Correct or drop that value, or take the column's logarithm or ranks.",
        )
    elif not scaled and (varying := int(np.count_nonzero(deviation))) > 1:
        largest = np.argsort(-deviation)[: min(max(varying // 10, 1), MOST_DOMINANT)]
        variance = (deviation / deviation.max()) ** 2
        shares = variance[largest].cumsum() / variance.sum()
        if shares[-1] > DOMINANT_SHARE:
            last = int(np.argmax(shares > DOMINANT_SHARE))
            few = listed(names[column] for column in largest[: last + 1].tolist())
            subject = f"Columns {few} hold" if last else f"Column {few} holds"
            report.warn(
                "lopsided",
                f"{subject} {shares[last]:.1%} of the variance, so the picks all but ignore the "
                "others. Pass scale='std' to weigh them equally.",
            )


def _outlying_column(matrix: Matrix, deviation: Floats, *, scaled: bool) -> int | None:
    n, width = matrix.shape
    if n < FEWEST_ROWS_FOR_OUTLIERS or (sparse.issparse(matrix) and width > WIDEST_DENSIFIED):
        return None
    sample = dense(take(matrix, seeded_rows(n, max(MOST_SAMPLED_VALUES // width, 100), seed=0)))
    trimmed = -(-len(sample) // 100)
    low, high = np.sort(sample, axis=0)[[trimmed, -1 - trimmed]]
    robust = (sample.clip(low, high) - low).std(axis=0)
    # Unscaled, a column matters only beside the others: a rarely lit pixel is no outlier.
    yardstick = robust if scaled else np.full(width, robust.max())
    ratios = np.divide(deviation, yardstick, out=np.zeros(width), where=yardstick > 0)
    return int(ratios.argmax()) if ratios.max() > OUTLIER_RATIO else None


def _power_sums(origin: Floats, power: int, block: Floats) -> Floats:
    return np.asarray(((block - origin) ** power).sum(axis=0))
