"""The witness between two sets of rows, and MMD² for every deal of them."""

from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import seeded_rows, take
from critickit.core.deals import signs
from critickit.core.kernel_mean import kernel_mean
from critickit.core.kernels import RBF
from critickit.core.targets import Rows, Target

#: Σ (K_ij − K̄_i)² counts as at least this: below it lies the rounding of K_ii, which is taken off.
LEAST_SQUARES = 1e-10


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


def balanced_sample(after: Bools, most: int, seed: int) -> Ints:
    """At most so many rows, in order: half from each set, or all of a set that is smaller."""
    small, large = sorted((np.flatnonzero(~after), np.flatnonzero(after)), key=len)
    small = small[seeded_rows(len(small), most // 2, seed)]
    large = large[seeded_rows(len(large), most - len(small), seed + 1)]
    return np.sort(np.concatenate([small, large]))


def mmd_scores(gamma: float, values: Matrix, deals: Bools) -> Floats:
    """sᵀK s for each deal. The diagonal adds the same to all, so it can stay."""
    rows, s = Rows(values), signs(deals)
    scores = (s * kernel_mean(RBF(gamma=gamma), rows, Target(rows, s))).sum(axis=0)
    return np.asarray(
        scores.round(12)
    )  # where all rows are equal, rounding must not rank the deals


def witness(gamma: float, values: Matrix, after: Bools, reference: Ints) -> Witness:
    """Every row against the reference rows, of which each set needs two."""
    rows = Rows(values)
    others = rows if len(reference) == len(rows) else Rows(take(values, reference))
    sides = np.column_stack([~after, after]).astype(float)
    own = np.zeros_like(sides)  # K_ii, in the column of the row's own set
    own[reference] = sides[reference]

    sums = kernel_mean(RBF(gamma=gamma), rows, Target(others, sides[reference])) - own
    counts = sides[reference].sum(axis=0) - own
    # The square of an RBF kernel is the RBF kernel at twice the γ.
    squares = kernel_mean(RBF(gamma=2 * gamma), rows, Target(others)) * len(others)
    squares -= own.sum(axis=1) + sums.sum(axis=1) ** 2 / counts.sum(axis=1)
    error = np.sqrt(np.maximum(squares, LEAST_SQUARES) / counts.prod(axis=1))
    means = np.maximum(sums, 0) / counts
    return Witness(means[:, 0], means[:, 1], error)
