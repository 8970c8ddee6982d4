"""One column's own test, for every deal at once.

Each test gives a score that is roughly −log p, so that columns of all kinds compare fairly, and a
distance: the least share of rows that would have to change for the two sets to agree.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import log_ndtr

from critickit.core.arrays import Bools, Floats, Ints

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

    def __init__(self, deals: Bools) -> None:
        self._deals = deals.astype(np.float32)  # whole numbers up to 2²⁴ are exact
        self._m = int(deals[:, 0].sum())
        self._n = len(deals) - self._m

    def numbers(self, values: Floats) -> Marginal:
        """Anderson and Darling's test of the values that are present, with the KS distance."""
        return self._test(values, _ordered_cells, _ordered)

    def classes(self, codes: Floats) -> Marginal:
        """χ² tests of all classes and of the most changed one, with the total variation."""
        return self._test(codes, lambda some: np.unique(some, return_inverse=True)[1], _unordered)

    def _test(
        self,
        values: Floats,
        cells_of: Callable[[Floats], Ints],
        test: Callable[[Floats, Floats, Floats], tuple[Floats, Floats]],
    ) -> Marginal:
        present = ~np.isnan(values)
        cells = np.zeros(len(values), np.intp)  # the gaps have cell 0
        cells[present] = 1 + cells_of(values[present])
        totals, second = (counts[1:] for counts in self._counts(cells))
        if len(totals) < 2:
            return Marginal(*np.zeros((2, self._deals.shape[1])))
        # Gaps make the number of values in each set differ from deal to deal.
        m = second.sum(axis=0)
        n = totals.sum() - m
        shares = totals / totals.sum()
        scores, rows = test(shares, second - np.outer(shares, m), n * m / (n + m - 1))
        # The distance is a share of all rows, so it shrinks with the share that has a value.
        having = np.minimum(n / self._n, m / self._m)
        return Marginal(scores, rows * (n + m) / np.maximum(n * m, 1) * having)

    def _counts(self, cells: Ints) -> tuple[Floats, Floats]:
        """The rows in each cell, and how many of them each deal puts in the second set."""
        totals = np.bincount(cells)
        # The fullest cell is what the others leave, so a sparse column costs next to nothing.
        rows = np.flatnonzero(cells != totals.argmax())
        marks = np.ones(len(rows), np.float32)
        members = sparse.csr_array((marks, (cells[rows], rows)), (len(totals), len(cells)))
        second = (members @ self._deals).astype(np.float64)
        second[totals.argmax()] = self._m - second.sum(axis=0)
        return totals.astype(np.float64), second


def strongest(parts: Sequence[Marginal]) -> Marginal:
    """Several tests as one, corrected for their number."""
    scores = np.max([part.scores for part in parts], axis=0) - np.log(len(parts))
    return Marginal(scores, np.max([part.distances for part in parts], axis=0))


def _ordered_cells(values: Floats) -> Ints:
    """Each value's place among the distinct ones, or among the quantiles if they are many."""
    distinct, counts = np.unique(values, return_counts=True)
    cells = distinct.searchsorted(values)
    if len(counts) <= MOST_CELLS:
        return cells
    middles = counts.cumsum() - counts / 2
    merged: Ints = np.unique(middles * MOST_CELLS // len(values), return_inverse=True)[1]
    return merged[cells]


# Both tests take each cell's share p, the second set's excess of rows in each cell and deal, and
# the factor by which p (1 − p) becomes that count's variance. They give the distance in rows.


def _ordered(shares: Floats, excess: Floats, factor: Floats) -> tuple[Floats, Floats]:
    below, excess = shares.cumsum()[:-1], excess[:-1].cumsum(axis=0)
    weights = (shares[:-1] + shares[1:]) / (shares[:-1] + shares[1:]).sum()
    statistic = weights @ _squares(below, excess, factor)
    # The squares at two cuts correlate as the ratio of their odds. That gives the statistic's
    # variance, by which it is stretched to that of a χ² with one degree of freedom.
    odds = below / (1 - below)
    half_variance = 2 * (weights / odds) @ (weights * odds).cumsum() - weights @ weights
    scores = _log_tail(np.maximum(1 + (statistic - 1) / np.sqrt(half_variance), 0))
    return scores, np.abs(excess).max(axis=0)


def _unordered(shares: Floats, excess: Floats, factor: Floats) -> tuple[Floats, Floats]:
    squares = _squares(shares, excess, factor)
    scores = _log_tail(squares.max(axis=0)) - np.log(len(shares) - 1)
    if len(shares) > 2:
        scores = np.maximum(scores, _summed_score((1 - shares) @ squares))
    return scores, np.abs(excess).sum(axis=0) / 2


def _squares(shares: Floats, excess: Floats, factor: Floats) -> Floats:
    return excess**2 / (np.outer(shares * (1 - shares), factor) + DAMPING)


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
