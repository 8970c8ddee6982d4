"""Assigning rows to their nearest prototype, and finding nearest neighbours under a kernel."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Target
from critickit.core.kernels import RBF, InverseMultiquadric, Kernel, distances
from critickit.core.nearest_rows import brute_force
from critickit.core.progress import track
from critickit.core.prototypes import Coverage, Nearest


@dataclass(frozen=True, eq=False)
class Assignment:
    """The target's rows, each with its nearest prototype and its summed similarity to them all."""

    gram: Gram
    target: Target
    diagonal: Floats  # k(x, x) for the target's rows
    prototypes: Ints
    similarity: Floats
    nearest: Nearest

    @classmethod
    def empty(cls, gram: Gram, target: Target) -> "Assignment":
        diagonal, count = gram.diagonal_of(target.rows.values), len(target.rows)
        none = np.empty(0, np.intp)
        return cls(gram, target, diagonal, none, np.zeros(count), Nearest.none(count))

    @classmethod
    def of(cls, coverage: Coverage, target: Target) -> "Assignment":
        """Assign the target to a coverage's prototypes. The candidates' own sums are reused."""
        gram, rows = coverage.gram, coverage.rows
        if target.rows is not gram.rows:
            return cls.empty(gram, target).extend(rows)
        return cls(gram, target, gram.diagonal, rows, coverage.similarity, coverage.nearest)

    def extend(self, rows: Ints) -> "Assignment":
        """Add prototypes, at the cost of one kernel column each."""
        similarity, nearest = self.similarity.copy(), self.nearest.copy()
        for slot, row in enumerate(track(rows, "Assigning", len(rows)), len(self.prototypes)):
            column, distance = self.gram.compare(self.target.rows.values, self.diagonal, row)
            similarity += column
            nearest.meet(slot, distance)
        prototypes = np.concatenate([self.prototypes, rows])
        return replace(self, prototypes=prototypes, similarity=similarity, nearest=nearest)


def nearest_by(kernel: Kernel, queries: Matrix, pool: Matrix, k: int = 1) -> tuple[Ints, Floats]:
    """Find each query's k nearest rows of the pool, and their distances under a kernel."""
    euclidean = isinstance(kernel, RBF | InverseMultiquadric)
    return brute_force(queries, pool, k, None if euclidean else partial(distances, kernel))
