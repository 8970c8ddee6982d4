"""The tests of one column, for every split at once.

Each test gives a score that is roughly −log p, so that columns of all kinds compare fairly, and a
distance: the least share of rows that would have to change for the two sets to agree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_ndtr, ndtr, rel_entr

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.outliers import fences

#: A column with more distinct numbers is cut at so many quantiles.
MOST_CELLS = 2048
#: Added to the variance of a count. A rare value's count is far from normal, and would win by luck.
DAMPING = 0.25
#: Classes with fewer rows are counted together.
RARE = 3
#: Even if they all fall on one side, fewer rows than this may well do so by chance.
FEWEST_SCANNED = 6
#: A tail holds at most this share of the values, and a point mass at least that one.
TAIL, POINT_MASS = 0.05, 0.004
#: A tail is detached from the bulk by a gap of this share of the bulk's width.
GAP = 0.25
#: Far values and strays are seldom innocent, so their score counts twice between these bounds.
SUSPICIOUS = (2, 6)


@dataclass(frozen=True, eq=False)
class Marginal:
    """A test's result: one score and one distance for each split."""

    scores: Floats
    distances: Floats

    @property
    def effect(self) -> float:
        """The true split's distance, corrected for chance as Cohen's κ is."""
        chance = self.distances[1:].mean()
        return float(np.clip((self.distances[0] - chance) / max(1 - chance, 1e-9), 0, 1))


@dataclass(frozen=True, eq=False)
class _Counts:
    """A contingency table for each split: the values that are present, by cell and by set."""

    totals: Floats  # (cells,)
    second: Floats  # (cells, splits)
    #: Gaps and groups make the sizes of the sets differ from split to split.
    n: Floats
    m: Floats
    #: The share of rows that have a value, in the set with more gaps.
    having: Floats

    @property
    def shares(self) -> Floats:
        return np.asarray(self.totals / self.totals.sum())

    @property
    def excess(self) -> Floats:
        """Observed less expected counts, in the second set."""
        return self.second - np.outer(self.shares, self.m)

    def squares(self, shares: Floats, excess: Floats) -> Floats:
        """z² of hypergeometric counts, in cells that have these shares of all values."""
        factor = self.n * self.m / np.maximum(self.n + self.m - 1, 1)
        return np.asarray(excess**2 / (np.outer(shares * (1 - shares), factor) + DAMPING))

    def distances(self, excess: Floats) -> Floats:
        """Convert excess counts to differences between the sets, in shares of all their rows."""
        return np.asarray(excess * (self.n + self.m) / np.maximum(self.n * self.m, 1) * self.having)


class MarginalTests:
    """Two-sample tests on fixed splits. One sparse product counts a column in all of them."""

    def __init__(self, splits: Bools) -> None:
        self.after = splits[:, 0]
        self._splits = splits.astype(np.float32)  # whole numbers up to 2²⁴ are exact
        self._m = splits.sum(axis=0)
        self._n = len(splits) - self._m
        self._nothing = Marginal(*np.zeros((2, splits.shape[1])))

    def numbers(self, values: Floats) -> tuple[Marginal, Marginal]:
        """Two tests of the values that are present.

        Anderson and Darling's, with the KS distance, sees a change in many rows. A scan statistic
        sees a few rows that gather in a tail, or on a single value.
        """
        present = ~np.isnan(values)
        distinct, places, rows = np.unique(values[present], return_inverse=True, return_counts=True)
        if len(distinct) < 2:
            return self._nothing, self._nothing
        windows, suspect = _scan_windows(distinct, rows)
        cells = _cells(rows, windows)
        counts = self._counts(present, cells[places])
        return _anderson_darling(counts), _scan_statistic(counts, cells[windows], suspect)

    def classes(self, codes: Floats) -> Marginal:
        """χ² tests of all classes and of the most changed one, with the total variation."""
        present = ~np.isnan(codes)
        _, places, rows = np.unique(codes[present], return_inverse=True, return_counts=True)
        kept, cells = np.unique(np.arange(1, len(rows) + 1) * (rows >= RARE), return_inverse=True)
        if len(kept) < 2:
            return self._nothing
        counts = self._counts(present, cells[places])
        shares, excess = counts.shares, counts.excess
        squares = counts.squares(shares, excess)
        scores = _log_tail(squares.max(axis=0)) - np.log(len(kept) - 1)
        if len(kept) > 2:
            scores = np.maximum(scores, _summed_score((1 - shares) @ squares))
        return Marginal(scores, counts.distances(np.abs(excess).sum(axis=0) / 2))

    def suspects(self, marked: Bools) -> Marginal:
        """A test of whether rows that should not occur at all gather in one set."""
        counts = self._counts(np.ones(len(marked), bool), np.where(marked, 1, 0))
        return _scan_statistic(counts, np.array([[1, 2]]), np.array([True]))

    def repeats(self, codes: Floats | Ints) -> Marginal:
        """A test of whether one set has a higher share of repeated values."""
        present = ~np.isnan(codes)
        _, places, rows = np.unique(codes[present], return_inverse=True, return_counts=True)
        if not (rows > 1).any():
            return self._nothing
        # Cell 0 takes the values that occur once.
        counts = self._counts(present, np.where(rows > 1, np.cumsum(rows > 1), 0)[places])
        n, m, second = np.maximum(counts.n, 1), np.maximum(counts.m, 1), counts.second[1:]
        first = counts.totals[1:, None] - second
        gaps = (second - 1).clip(0).sum(axis=0) / m - (first - 1).clip(0).sum(axis=0) / n
        # The larger set repeats more by its size alone. But two sets that each hold every value
        # once, as IDs do, have not changed, whatever a random split would give.
        centre, spread = _robust_moments(gaps)
        beyond = np.abs(gaps - gaps.clip(min(centre, 0), max(centre, 0)))
        variance = spread**2 + DAMPING * (1 / n + 1 / m) ** 2
        return Marginal(_log_tail(beyond**2 / variance), beyond * counts.having)

    def _counts(self, present: Bools, cells: Ints) -> _Counts:
        every = np.zeros(len(present), np.intp)  # the gaps have a cell before the others
        every[present] = 1 + cells
        totals = np.bincount(every)
        # The fullest cell is what the others leave, so a sparse column costs next to nothing.
        rows = np.flatnonzero(every != totals.argmax())
        marks = np.ones(len(rows), np.float32)
        members = sparse.csr_array((marks, (every[rows], rows)), (len(totals), len(every)))
        second = (members @ self._splits).astype(np.float64)
        second[totals.argmax()] = self._m - second.sum(axis=0)
        m = self._m - second[0]
        n = len(cells) - m
        having = np.minimum(n / self._n, m / self._m)
        return _Counts(totals[1:].astype(np.float64), second[1:], n, m, having)


def bonferroni(tests: Sequence[Marginal]) -> Marginal:
    """Combine tests by Bonferroni's correction, keeping the distances of the most significant."""
    scores = np.array([test.scores for test in tests])
    return Marginal(
        scores.max(axis=0) - np.log(len(tests)), tests[int(scores[:, 0].argmax())].distances
    )


def log_likelihood_ratio(second: Any, total: Any, share: Any) -> Any:
    """The binomial G/2, for ``second`` of ``total`` rows in a set with this share of all rows.

    It is roughly −log p, and unlike z² it holds for a handful of rows.
    """
    return rel_entr(second, total * share) + rel_entr(total - second, total * (1 - share))


def _scan_windows(distinct: Floats, rows: Ints) -> tuple[Ints, Bools]:
    """The windows of a scan, as ranges of the distinct values, and which of them are suspect.

    They are the tails at either end, and each value that many rows have.
    """
    last = len(distinct)
    windows = {(0, stop): suspect for stop, suspect in _tails(distinct, rows)}
    windows |= {
        (last - stop, last): suspect for stop, suspect in _tails(-distinct[::-1], rows[::-1])
    }
    for place in np.flatnonzero(rows >= max(POINT_MASS * rows.sum(), FEWEST_SCANNED)).tolist():
        windows.setdefault((place, place + 1), False)
    filled = {ends: suspect for ends, suspect in windows.items() if ends[0] < ends[1]}
    return np.array(list(filled), np.intp).reshape(-1, 2), np.array(list(filled.values()), bool)


def _tails(distinct: Floats, rows: Ints) -> Iterator[tuple[int, bool]]:
    """Yield (end, is suspect) for lower tails: set depths, then the far and the detached tail."""
    ends, total = rows.cumsum(), rows.sum()
    depths = FEWEST_SCANNED * 1.6 ** np.arange(20)
    for stop in ends.searchsorted(depths[depths <= TAIL * total], "right").tolist():
        yield stop, False
    low, high = distinct[ends.searchsorted([TAIL * total, (1 - TAIL) * total])]
    yield int(distinct.searchsorted(fences(low, high)[0])), True
    stops = 1 + np.flatnonzero((ends >= FEWEST_SCANNED) & (ends <= TAIL * total))
    stops = stops[distinct[stops] < high]
    gaps = (distinct[stops] - distinct[stops - 1]) / (high - distinct[stops])
    if gaps.max(initial=0) > GAP:
        yield int(stops[gaps.argmax()]), True


def _cells(rows: Ints, windows: Ints) -> Ints:
    """Bin the distinct values, and append the number of bins. No bin crosses a window's end."""
    if len(rows) <= MOST_CELLS:
        return np.arange(len(rows) + 1)
    quantiles = (rows.cumsum() - rows / 2) * MOST_CELLS // rows.sum()
    opens = np.diff(quantiles, prepend=-1, append=np.inf) > 0
    opens[windows] = True
    return np.asarray(opens.cumsum() - 1)


def _anderson_darling(counts: _Counts) -> Marginal:
    shares = counts.shares
    below, excess = shares.cumsum()[:-1], counts.excess[:-1].cumsum(axis=0)
    weights = (shares[:-1] + shares[1:]) / (shares[:-1] + shares[1:]).sum()
    statistic = weights @ counts.squares(below, excess)
    # The squares at two cuts correlate as the ratio of their odds. That gives the statistic's
    # variance, by which it is stretched to that of a χ² with one degree of freedom.
    odds = below / (1 - below)
    half_variance = 2 * (weights / odds) @ (weights * odds).cumsum() - weights @ weights
    scores = _log_tail(np.maximum(1 + (statistic - 1) / np.sqrt(half_variance), 0))
    return Marginal(scores, counts.distances(np.abs(excess).max(axis=0)))


def _scan_statistic(counts: _Counts, windows: Ints, suspect: Bools) -> Marginal:
    """The best window's likelihood ratio. The distance is that of the true split's best."""
    if not windows.size:
        return Marginal(*np.zeros((2, len(counts.m))))
    totals = np.array([[counts.totals[start:stop].sum()] for start, stop in windows])
    second = np.array([counts.second[start:stop].sum(axis=0) for start, stop in windows])
    share = counts.m / (counts.n + counts.m)
    scores = log_likelihood_ratio(second, totals, share)
    scores[suspect] += scores[suspect].clip(*SUSPICIOUS) - SUSPICIOUS[0]
    scores[~suspect] -= np.log(len(windows))
    best = scores[:, 0].argmax()
    excess = np.abs(second[best] - totals[best] * share)
    return Marginal(scores.max(axis=0), counts.distances(excess))


def _log_tail(squares: Floats) -> Floats:
    """−log P(χ²₁ > square), which stays finite however large the square."""
    return np.asarray(-np.log(2) - log_ndtr(-np.sqrt(squares)))


def _summed_score(sums: Floats) -> Floats:
    """−log p of a sum of squares, whose cube root is close to normal (Wilson and Hilferty).

    Rare classes spoil the usual degrees of freedom, so the splits give the centre and the spread.
    """
    roots = np.cbrt(sums)
    centre, spread = _robust_moments(roots)
    if spread <= 1e-9 * centre:
        return np.zeros(len(sums))
    return np.asarray(-log_ndtr((centre - roots) / spread))


def _robust_moments(values: Floats) -> tuple[float, float]:
    """The median, and a standard deviation from the quantiles one deviation to either side."""
    low, centre, high = np.quantile(values, ndtr([-1, 0, 1]))
    return centre, (high - low) / 2
