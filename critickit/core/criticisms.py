"""Greedy criticisms: maximise Σ |w_l| + λ log det K_CC, by growing a Cholesky factor."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal, get_args

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from critickit.arguments import one_of, positive_number
from critickit.core.arrays import Floats, Ints
from critickit.core.exact_rescoring import Score
from critickit.core.gram import Gram
from critickit.core.prototypes import Coverage

Side = Literal["both", "under", "over", "far"]
Regularizer = Literal["logdet", "iterative"] | None

#: A Schur complement below this share of K_ll is rounding: the row adds nothing new.
SCHUR_FLOOR = 1e-9
MOST_FACTOR_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Rule:
    """How a criticism is scored."""

    side: Side = "both"
    regularizer: Regularizer = "logdet"
    diversity: float = 1.0

    def __post_init__(self) -> None:
        one_of("side", self.side, get_args(Side))
        one_of("regularizer", self.regularizer, ("logdet", "iterative", None))
        weight = positive_number("diversity", self.diversity, or_zero=True)
        object.__setattr__(self, "diversity", weight)

    @property
    def far(self) -> bool:
        """Whether it goes by distances to the picks, and not by the witness."""
        return self.side == "far"

    def reward(self, witness: Floats) -> Floats:
        return np.abs(witness) if self.side == "both" else witness * _SIGNS[self.side]


_SIGNS = {"under": 1, "over": -1}


@dataclass(frozen=True, eq=False)
class CriticismSums:
    """The running sums of a set C of criticisms."""

    gram: Gram
    size: int
    similarity: Floats  # Σ K_lj over j in C
    distance: Floats  # to the nearest of C
    schur: Floats  # s_l = K_ll − vᵀv
    basis: tuple[int, ...]  # the criticisms that added a row to the Cholesky factor L
    factor: tuple[Floats, ...] | None  # the rows of L⁻¹ K_C·; None once too large to keep

    BYTES_PER_ROW = 24

    @classmethod
    def empty(cls, gram: Gram) -> "CriticismSums":
        return cls(gram, 0, np.zeros(len(gram)), np.full(len(gram), np.inf), gram.diagonal, (), ())

    def add(self, row: int) -> "CriticismSums":
        column, distance = self.gram.column(row)
        schur, basis, factor = self.schur, self.basis, self.factor
        if schur[row] > SCHUR_FLOOR * self.gram.diagonal[row]:
            v = (column - self._projection(row)) / np.sqrt(schur[row])
            schur, basis = np.maximum(schur - v**2, 0), (*basis, row)
            fits = len(basis) * v.nbytes <= MOST_FACTOR_BYTES
            factor = (*factor, v) if factor is not None and fits else None
        similarity, distance = self.similarity + column, np.minimum(self.distance, distance)
        return CriticismSums(self.gram, self.size + 1, similarity, distance, schur, basis, factor)

    def extend(self, rows: Ints) -> "CriticismSums":
        return reduce(CriticismSums.add, rows.tolist(), self)

    def density(self, coverage: Coverage, rule: Rule) -> Floats:
        """What the rule takes from the kernel mean to get its witness."""
        if rule.far or rule.regularizer != "iterative":
            return coverage.density
        return (coverage.similarity + self.similarity) / max(coverage.size + self.size, 1)

    def score(self, coverage: Coverage, rule: Rule) -> Score:
        """A candidate's gain: its witness's reward, and diversity (−∞ if it adds none)."""
        density, diversity = self.density(coverage, rule), np.zeros(len(self.gram))
        if rule.regularizer == "logdet" and rule.diversity > 0:
            novel = self.schur > SCHUR_FLOOR * self.gram.diagonal
            logs = np.log(self.schur, out=np.full(len(novel), -np.inf), where=novel)
            diversity = rule.diversity * logs
        return lambda means, rows: rule.reward(means - density[rows]) + diversity[rows]

    def _projection(self, row: int) -> Floats:
        """K_·C K_CC⁻¹ K_C,row: the part of a column that the criticisms so far account for."""
        if self.factor is not None:
            total = np.zeros(len(self.gram))
            for v in self.factor:
                total += v[row] * v
            return total
        # Memory stays bounded, at the price of computing the basis's columns again.
        block = self.gram.rows.take((*self.basis, row)).block(self.gram.kernel)
        lower = cholesky(block[:-1, :-1], lower=True)
        weights = solve_triangular(lower.T, solve_triangular(lower, block[:-1, -1], lower=True))
        return self.gram.product(self.basis, weights)
