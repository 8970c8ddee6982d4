"""MMD² for every split, the witness between two sets, and the rows that show it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import seeded_rows, take
from critickit.core.criticisms import SCHUR_FLOOR, CriticismSums
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Rows, Target, kernel_mean
from critickit.core.kernels import RBF
from critickit.core.nearest_rows import brute_force

#: The floor on Σ (K_ij − K̄_i)². Anything smaller is rounding error from subtracting K_ii.
LEAST_SQUARES = 1e-10
#: Among more rows, splits hardly ever tie, so single precision ranks them as well, and faster.
MOST_PRECISE = 2000
MOST_CANDIDATES = 2000
#: The weight of the log det, beside rewards of which the largest is 1.
DIVERSITY = 0.5


@dataclass(frozen=True, eq=False)
class Witness:
    """Each row's mean kernel value against either set, with the row itself left out."""

    before: Floats
    after: Floats
    #: The standard error of their difference, if both sets come from one distribution.
    error: Floats

    @property
    def values(self) -> Floats:
        return self.after - self.before

    @property
    def change(self) -> Floats:
        return self.values / self.error


def kernel_scores(gamma: float, values: Matrix, splits: Bools) -> tuple[Floats, Floats]:
    """For each split, MMD² and the largest squared change of any row.

    MMD² is sᵀK s, with s_i = −1/n or 1/m. Both are multiplied by nm/(n + m), so that splits of
    unequal sizes compare, and the diagonal adds the same to all.
    """
    rows, m = Rows(values), splits.sum(axis=0)
    n = len(rows) - m
    s = np.where(splits, 1 / m, -1 / n) * np.sqrt(n * m / (n + m))
    sums = kernel_mean(RBF(gamma=gamma), rows, Target(rows, s), float32=len(rows) > MOST_PRECISE)
    squares = (sums - s) ** 2
    # The splits themselves give each row's standard error, which is then right for groups too.
    changes = squares / (squares.mean(axis=1, keepdims=True) + LEAST_SQUARES)
    # Where all rows are equal, rounding must not rank the splits.
    return (s * sums).sum(axis=0).round(9), changes.max(axis=0).round(9)


def held_out_witness(gamma: float, values: Matrix, after: Bools, fold: Bools) -> Floats:
    """The cross-fitted witness divided by the density, from −1 to 1. Each fold scores the other.

    A witness that was fitted on the rows that it scores would part even two random halves.
    """
    rows = Rows(values)
    parts = np.column_stack(
        [(fold == half) & (after == side) for half in (1, 0) for side in (0, 1)]
    )
    weights = parts / np.maximum(parts.sum(axis=0), 1)
    means = kernel_mean(RBF(gamma=gamma), rows, Target(rows, weights), float32=True)
    old, new = np.where(fold, means.T[2:], means.T[:2])
    return np.asarray((new - old) / (new + old + LEAST_SQUARES))


def witness(gamma: float, values: Matrix, after: Bools, reference: Ints) -> Witness:
    """Every row's witness against the reference rows, of which each set needs two."""
    sample = Rows(take(values, reference))
    sides = np.column_stack([~after[reference], after[reference]]).astype(float)
    counts = np.tile(sides.sum(axis=0), (len(after), 1))
    counts[reference] -= sides

    def sums(times: int, weights: Floats) -> Floats:
        kernel, target = RBF(gamma=times * gamma), Target(sample, weights)
        # Subtracting a row's own K_ii = 1 needs double precision. For other rows, single will do.
        own = kernel_mean(kernel, sample, target) - weights
        if len(reference) == len(after):
            return own
        every = kernel_mean(kernel, Rows(values), target, float32=True)
        every[reference] = own
        return every

    near = sums(1, sides).clip(0)
    # The square of an RBF kernel is the RBF kernel at twice the γ.
    squares = sums(2, np.ones(len(reference))) - near.sum(axis=1) ** 2 / counts.sum(axis=1)
    error = np.sqrt(np.maximum(squares, LEAST_SQUARES) / counts.prod(axis=1))
    return Witness(near[:, 0] / counts[:, 0], near[:, 1] / counts[:, 1], error)


def varied_examples(gamma: float, values: Matrix, rewards: Floats, count: int) -> Ints:
    """Greedily maximise Σ reward + λ log det K among the rows whose reward is positive."""
    eligible = np.flatnonzero(rewards > 0)
    if not eligible.size:
        return eligible
    # The best few thousand of a million rows would all be alike, so take a sample of the eligible.
    rows = np.union1d(eligible[seeded_rows(len(eligible), MOST_CANDIDATES, 0)], [rewards.argmax()])
    sums = CriticismSums.empty(Gram(RBF(gamma=gamma), Rows(take(values, rows))))
    picks: list[int] = []
    while len(picks) < count and (novel := np.flatnonzero(sums.schur > SCHUR_FLOOR)).size:
        gains = rewards[rows[novel]] / rewards.max() + DIVERSITY * np.log(sums.schur[novel])
        picks.append(int(novel[gains.argmax()]))
        sums = sums.add(picks[-1])
    return rows[picks]


def nearest_across(values: Matrix, after: Bools, row: int) -> int:
    """The nearest row of the other set."""
    others = np.flatnonzero(after != after[row])
    if sparse.issparse(values) and values[[row]].nnz:
        # An empty text is nearer to every text than most others are, and resembles none.
        written = others[np.diff(values.indptr)[others] > 0]
        others = written if written.size else others
    return int(others[brute_force(take(values, [row]), values[others], 1)[0].item()])
