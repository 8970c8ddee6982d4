"""Putting columns on one scale: robustly, or by their standard deviations."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from critickit.core.arrays import Floats, Matrix
from critickit.core.blocks import is_lazy
from critickit.data.layouts import Layout

#: The share of the rows that is winsorised at each end, in a column of at least so many.
TAIL, FEWEST_ROWS = 0.02, 10
#: Standard scores beyond this are compressed.
REACH = 4
#: A column is strongly skewed if one side of its middle 80% is so many times as long as the other.
SKEW = 3
#: An array is rescaled if its top tenth of columns, capped at so many, has this share of variance.
MOST_DOMINANT, DOMINANT_SHARE = 3, 0.98


@dataclass(frozen=True)
class RobustScale:
    """An increasing map from one column to winsorised standard scores, finite for every number."""

    centre: float
    spread: float
    #: For a skewed column: asinh((x − origin) / width) is scaled in place of x.
    origin: float = 0.0
    width: float | None = None

    @classmethod
    def fit(cls, values: Floats, weights: Floats | None, *, skewable: bool = True) -> Self:
        sample = _Distribution.of(values, weights)
        if not len(sample.values):
            return cls(0.0, 1.0)
        low, high = sample.values[[0, -1]].tolist()
        if high - low <= 2 * np.spacing(max(-low, high)):  # it varies by rounding alone
            return cls(low, 1.0)
        if len(sample.values) == 2:  # as far apart as two classes are
            return cls(sample.mean, (high - low) / math.sqrt(2))
        origin, width = _arcsinh_parameters(sample) if skewable else (0.0, None)
        way = cls(0.0, 1.0, origin, width)
        sample = replace(sample, values=way._deskewed(sample.values))
        bulk = sample.winsorised()
        # Where nearly all rows have one value, the others would lie many deviations from it.
        offsets = sample.distances_from(sample.quantile(0.5))
        spread = max(bulk.deviation, offsets.quantile(0.5) / 2, math.ulp(0))
        return replace(way, centre=bulk.mean, spread=spread)

    def apply(self, values: Floats) -> Floats:
        scores = _saturating_divide(self._deskewed(values) - self.centre, self.spread)
        far = np.abs(scores) > REACH
        beyond = np.abs(scores[far]) - REACH
        scores[far] = np.sign(scores[far]) * (REACH + np.log1p(np.log1p(beyond)))
        return scores

    def _deskewed(self, values: Floats) -> Floats:
        if self.width is None:
            return values
        return np.arcsinh(_saturating_divide(values - self.origin, self.width))


def _saturating_divide(offsets: Floats, unit: float) -> Floats:
    """Divide, clipping to the largest float where the quotient would overflow."""
    largest = np.finfo(float).max
    with np.errstate(over="ignore"):
        return (offsets / unit).clip(-largest, largest)


@dataclass(frozen=True)
class _Distribution:
    """A weighted empirical distribution: sorted values, their weights, and the least row weight."""

    values: Floats
    weights: Floats
    row: float

    @classmethod
    def of(cls, values: Floats, weights: Floats | None) -> Self:
        if weights is None:
            distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            return cls(distinct, counts.astype(np.float64), 1.0)
        counted = ~np.isnan(values) & (weights > 0)
        distinct, places = np.unique(values[counted], return_inverse=True)
        row = float(weights[counted].min(initial=np.inf))
        return cls(distinct, np.bincount(places, weights[counted]).astype(np.float64), row)

    @property
    def mean(self) -> float:
        first = self.values[0]
        return float(first + np.average(self.values - first, weights=self.weights))

    @property
    def deviation(self) -> float:
        return math.sqrt(np.average((self.values - self.mean) ** 2, weights=self.weights))

    def quantile(self, share: float) -> float:
        totals = self.weights.cumsum()
        return float(self.values[totals.searchsorted(share * totals[-1] * (1 - 1e-12))])

    def winsorised(self) -> Self:
        """Clip at least one row at each end, so that an outlier in a small table is clipped too."""
        total = self.weights.sum()
        if total < FEWEST_ROWS * self.row:
            return self
        tail = max(TAIL, 1.5 * self.row / total)
        return replace(self, values=self.values.clip(self.quantile(tail), self.quantile(1 - tail)))

    def distances_from(self, value: float) -> Self:
        """The distribution of the absolute deviations from a value, without the zeros."""
        distances = np.abs(self.values - value)
        order = np.argsort(distances, kind="stable")[np.count_nonzero(distances == 0) :]
        return replace(self, values=distances[order], weights=self.weights[order])


def _arcsinh_parameters(sample: _Distribution) -> tuple[float, float | None]:
    """The origin and width of a logarithm-like map, for a column with one long tail."""
    low, middle, high = map(sample.quantile, (0.1, 0.5, 0.9))
    short, long = sorted((middle - low, high - middle))
    if long <= SKEW * short:
        return 0.0, None
    origin = sample.quantile(TAIL if high - middle > middle - low else 1 - TAIL)
    return origin, sample.distances_from(origin).quantile(0.25)


def is_swamped(deviation: Floats) -> bool:
    """Whether a few columns hold so much of the variance that distances ignore the others."""
    if (varying := int(np.count_nonzero(deviation))) < 2:
        return False
    variance = np.sort((deviation / deviation.max()) ** 2)[::-1]
    few = min(max(varying // 10, 1), MOST_DOMINANT)
    return bool(variance[:few].sum() > DOMINANT_SHARE * variance.sum())


@dataclass(frozen=True, eq=False)
class Standardiser:
    """A shift and a factor for each column of a matrix."""

    centre: Floats
    spread: Floats

    @classmethod
    def fit(
        cls, mean: Floats, deviation: Floats, imputed: Floats, layout: Layout, *, numbers: bool
    ) -> Self:
        """Give embeddings half of the total variance, and with ``numbers`` take z-scores.

        The moments are of the observed values. ``imputed`` holds the deviations after imputation.
        """
        mean, deviation = np.pad([mean, deviation], [(0, 0), (0, len(layout.marked))])
        scaled = layout.numeric & numbers
        centre, spread = np.where(scaled, mean, 0), np.where(scaled & (deviation > 0), deviation, 1)

        blocks = [layout.span(feature) for feature in layout.embeddings]
        variances = (imputed / spread) ** 2
        totals = [variances[block].sum() for block in blocks]
        for block in blocks:
            variances[block] = 0
        share = (variances.sum() or 1) / (np.count_nonzero(totals) or 1)
        for block, total in zip(blocks, totals, strict=True):
            centre[block], spread[block] = mean[block], np.sqrt(total / share) or 1
        return cls(centre, spread)

    def apply(self, matrix: Matrix) -> Matrix:
        """Standardise, in place if the matrix is in memory. A sparse one is not centred."""
        if is_lazy(matrix):
            return (matrix - self.centre) / self.spread
        if sparse.issparse(matrix):
            matrix.data /= self.spread[matrix.indices]
        else:
            matrix -= self.centre
            matrix /= self.spread
        return matrix
