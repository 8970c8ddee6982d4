"""Rows against a selection's picks and data: the nearest prototype, and the nearest rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import take
from critickit.core.distances import manhattan_distances
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Target
from critickit.core.kernels import Laplacian, Radial, evaluate, induced_distances
from critickit.core.nearest_rows import Metric, brute_force
from critickit.core.parallel import slices
from critickit.core.progress import track
from critickit.core.prototypes import Coverage, Nearest

#: Of the rows whose neighbours are sought.
ROWS_PER_PASS = 512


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
        """Where the candidates are the target, their running sums already hold it."""
        gram, rows = coverage.gram, coverage.rows
        if target.rows is not gram.rows:
            return cls.empty(gram, target).extend(rows)
        return cls(gram, target, gram.diagonal, rows, coverage.similarity, coverage.nearest)

    def extend(self, rows: Ints) -> "Assignment":
        """With more prototypes."""
        similarity, nearest = self.similarity.copy(), self.nearest.copy()
        for slot, row in enumerate(rows.tolist(), len(self.prototypes)):
            column, distance = self.gram.compare(self.target.rows.values, self.diagonal, row)
            similarity += column
            nearest.meet(slot, distance)
        prototypes = np.concatenate([self.prototypes, rows])
        return replace(self, prototypes=prototypes, similarity=similarity, nearest=nearest)


def nearest_rows(
    gram: Gram, new: Matrix, count: int, *, crossed: Gram | None = None, among: Ints | None = None
) -> tuple[Ints, Floats]:
    """Find each new row's nearest rows in the data and their distances, by brute force.

    Both are shaped (new rows, count). ``crossed`` holds a precomputed kernel's values between
    the new rows and the data's. Only the rows ``among`` count, if they are given.
    """
    data = gram.rows.values if among is None else take(gram.rows.values, among)
    kernel = (crossed or gram).kernel

    def induced(diagonal: Floats, own: Matrix, block: Matrix) -> Floats:
        values = evaluate(kernel, own, block)
        return induced_distances(values, diagonal[:, None], gram.diagonal_of(block))

    def metric(own: Matrix) -> Metric | None:
        if isinstance(kernel, Radial):
            return manhattan_distances if isinstance(kernel, Laplacian) else None
        diagonal = np.full(own.shape[0], gram.diagonal.mean()) if crossed else gram.diagonal_of(own)
        return partial(induced, diagonal)

    total = new.shape[0]
    rows, distances = np.empty((total, count), np.intp), np.empty((total, count))
    parts = slices(total, ROWS_PER_PASS)
    for part in track(parts, "Finding neighbours", len(parts)):
        own = take(new, np.r_[part])
        rows[part], distances[part] = brute_force(own, data, count, metric(own))
    return rows if among is None else among[rows], distances
