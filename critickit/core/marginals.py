"""One column's own test, for every deal at once.

Each test gives a score that is roughly −log p, so that columns of all kinds compare fairly, and a
distance: the least share of rows that would have to change for the two sets to agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_ndtr

from critickit.core.arrays import Floats, Ints

#: A column with more distinct numbers is cut at so many quantiles.
MOST_CELLS = 2048
#: Added to the variance of a count. A rare value's count is far from normal, and would win by luck.
DAMPING = 0.25


@dataclass(frozen=True, eq=False)
class Marginal:
    """One score and one distance for each deal."""

    scores: Floats
    distances: Floats

    @property
    def effect(self) -> float:
        """How far the true deal's distance exceeds what chance gives."""
        return max(float(self.distances[0] - self.distances[1:].mean()), 0.0)


class Tally:
    """Counts a column's values in the second set of every deal, by one sparse product."""

    def __init__(self, deals: Any) -> None:
        self._deals = deals.astype(np.float32)  # whole numbers up to 2²⁴ are exact
        self._rows, self._second = len(deals), int(deals[:, 0].sum())

    def numbers(self, values: Floats) -> Marginal:
        """Anderson and Darling's test with the KS distance, and a test of the gaps."""
        present = np.flatnonzero(~np.isnan(values))
        totals, second = self._counts(present, _cells(values[present]))
        order = _ordered(totals, second, self._rows - self._second, self._second)
        if len(present) == len(values):
            return order
        gaps = self.classes(np.isnan(values).astype(np.intp))
        return Marginal(
            np.maximum(order.scores, gaps.scores), np.maximum(order.distances, gaps.distances)
        )

    def classes(self, codes: Ints) -> Marginal:
        """A χ² test of all classes and of the most changed one, with the total variation."""
        cells = np.unique(codes, return_inverse=True)[1]
        totals, second = self._counts(np.arange(self._rows), cells)
        n, m = self._rows - self._second, self._second
        shares = totals[:, None] / self._rows
        excess = second - m * shares
        squares = excess**2 / (_variance(n, m) * shares * (1 - shares) + DAMPING)
        scores = _log_tail(squares.max(axis=0)) - np.log(max(len(totals) - 1, 1))
        if len(totals) > 2:
            scores = np.maximum(scores, _summed_score((squares * (1 - shares)).sum(axis=0)))
        return Marginal(scores, np.abs(excess).sum(axis=0) * (1 / n + 1 / m) / 2)

    def _counts(self, rows: Ints, cells: Ints) -> tuple[Ints, Floats]:
        """The rows in each cell, and how many of them each deal puts in the second set."""
        totals = np.bincount(cells)
        marks = np.ones(len(rows), np.float32)
        members = sparse.csr_array((marks, (cells, rows)), (len(totals), self._rows))
        return totals, (members @ self._deals).astype(np.float64)


def strongest(parts: Sequence[Marginal]) -> Marginal:
    """Several columns as one, corrected for their number."""
    scores = np.max([part.scores for part in parts], axis=0) - np.log(len(parts))
    return Marginal(scores, np.max([part.distances for part in parts], axis=0))


def _cells(values: Floats) -> Ints:
    """Each value's place among the distinct ones, or among the quantiles if they are many."""
    _, cells, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(counts) <= MOST_CELLS:
        return cells
    middles = counts.cumsum() - counts / 2
    merged: Ints = np.unique(middles * MOST_CELLS // len(values), return_inverse=True)[1]
    return merged[cells]


def _ordered(totals: Ints, second: Floats, n: int, m: int) -> Marginal:
    if len(totals) < 2:
        return Marginal(np.zeros(second.shape[1]), np.zeros(second.shape[1]))
    # Gaps make the number of values in each set differ from deal to deal.
    m_present = second.sum(axis=0)
    n_present = totals.sum() - m_present
    below = totals.cumsum()[:-1] / totals.sum()
    excess = second[:-1].cumsum(axis=0) - np.outer(below, m_present)
    variances = np.outer(below * (1 - below), _variance(n_present, m_present))
    weights = (totals[:-1] + totals[1:]) / (totals[:-1] + totals[1:]).sum()
    statistic = weights @ (excess**2 / (variances + DAMPING))

    # The squares at two cuts correlate as the ratio of their odds. That gives the statistic's
    # variance, by which it is stretched to that of a χ² with one degree of freedom.
    odds = below / (1 - below)
    half_variance = 2 * (weights / odds) @ (weights * odds).cumsum() - weights @ weights
    scores = _log_tail(np.maximum(1 + (statistic - 1) / np.sqrt(half_variance), 0))

    ks = np.abs(excess).max(axis=0) * totals.sum() / np.maximum(n_present * m_present, 1)
    return Marginal(scores, ks * np.minimum(n_present / n, m_present / m))


def _variance(n: Any, m: Any) -> Any:
    """Times p(1 − p), this is the variance of a count in one set, for values with share p."""
    return n * m / (n + m - 1)


def _log_tail(squares: Floats) -> Floats:
    """−log P(χ²₁ > square), which stays finite however large the square."""
    return np.asarray(-np.log(2) - log_ndtr(-np.sqrt(squares)))


def _summed_score(sums: Floats) -> Floats:
    """−log p of a sum of squares, whose cube root is close to normal (Wilson and Hilferty).

    Rare classes spoil the usual degrees of freedom, so the deals give the centre and the spread.
    """
    roots = np.cbrt(sums)
    low, centre, high = np.quantile(roots, [0.1587, 0.5, 0.8413])
    if high - low < 1e-9 * high or high == 0:
        return np.zeros(len(sums))
    return np.asarray(-log_ndtr((centre - roots) / ((high - low) / 2)))
