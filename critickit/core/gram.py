"""The Gram matrix K of a data set, as the few things that the greedy steps ask of it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import block_rows, is_lazy, map_blocks, map_rows, row_keys, take
from critickit.core.kernel_mean import Rows, Target, kernel_mean
from critickit.core.kernels import Kernel, Radial, diagonal, evaluate, induced_distances
from critickit.core.means import Means, exact_means

TIE = 1e-12


class Gram:
    """The Gram matrix of the candidate ``rows``, by default with exact means against them."""

    def __init__(self, kernel: Kernel, rows: Rows, means: Means | None = None) -> None:
        self.kernel, self.rows = kernel, rows
        self.diagonal = self.diagonal_of(rows.values)
        self.means = means or exact_means(kernel, Target(rows))
        #: Scores this close are a tie.
        self.tolerance = TIE * float(self.diagonal.max())
        #: Whether estimates are checked by a row's column, as they can be within the target.
        self._from_columns = bool(self.means.margin) and self.means.target.rows is rows
        self._own_means: dict[int, float] = {}
        self._checked_means: dict[int, float] = {}
        # The column that checks a winner is the one that adding it needs next.
        self._spare: dict[int, tuple[Floats, Floats]] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, row: int) -> tuple[Floats, Floats]:
        """The kernel column K_·row, and each row's distance to that row, ignoring classes."""
        if spare := self._spare.pop(row, None):
            return spare
        values, distances = self.compare(self.rows.values, self.diagonal, row)
        if (classes := self.rows.classes) is not None:
            values *= classes == classes[row]
        if self._from_columns:
            self._own_means[row] = self.means.target.mean(values)
        return values, distances

    def own_mean(self, row: int) -> float:
        """A row's exact kernel mean. It is computed alone, so that its bits never vary."""
        if not self.means.margin:
            return float(self.means.values[row])
        if row not in self._own_means and self._from_columns:
            self._spare = {row: self.column(row)}
        elif row not in self._own_means:
            (mean,) = kernel_mean(self.kernel, self.rows.take([row]), self.means.target)
            self._own_means[row] = float(mean)
        return self._own_means[row]

    def knows(self, rows: Ints) -> bool:
        """Whether these rows' exact means need no new kernel column, and no spare one is kept."""
        known = (row in self._own_means and row not in self._spare for row in rows.tolist())
        return not self._from_columns or all(known)

    def checked_means(self, rows: Ints, most: int | None) -> tuple[Ints, Floats]:
        """Compute exact means, in one pass, for the first ``most`` distinct rows and copies."""
        few = self.rows.take(rows)
        classes = np.zeros_like(rows) if few.classes is None else few.classes
        keys = zip(row_keys(few.values).tolist(), classes, strict=True)
        firsts: dict[object, int] = {}
        originals = np.array([firsts.setdefault(key, place) for place, key in enumerate(keys)])
        different = np.unique(originals)[:most]
        if new := [place for place in different if rows[place] not in self._checked_means]:
            found = kernel_mean(self.kernel, few.take(new), self.means.target)
            self._checked_means.update(zip(rows[new].tolist(), found.tolist(), strict=True))
        kept = originals <= different[-1]
        return rows[kept], np.array([self._checked_means[row] for row in rows[originals[kept]]])

    def compare(self, others: Matrix, their_diagonal: Floats, row: int) -> tuple[Floats, Floats]:
        """Kernel values and distances between any rows and one of ours."""
        point = take(self.rows.values, [row])
        radial = isinstance(self.kernel, Radial)
        if radial and not is_lazy(others) and others.shape[0] <= block_rows(others):
            return against(self.kernel, point, others)  # setting up a pass would take longer
        parts = map_blocks(partial(against, self.kernel, point), others, "Kernel column")
        values = np.concatenate([values for values, _ in parts])
        if radial:
            return values, np.concatenate([distances for _, distances in parts])
        return values, induced_distances(values, their_diagonal, self.diagonal[row])

    def diagonal_of(self, values: Matrix) -> Floats:
        if isinstance(self.kernel, Radial):
            return np.broadcast_to(1.0, values.shape[0])
        return np.asarray(map_rows(partial(diagonal, self.kernel), values, "Kernel diagonal"))

    def product(self, rows: Sequence[int], weights: Floats) -> Floats:
        """K_·rows @ weights, without holding those columns."""
        return kernel_mean(self.kernel, self.rows, Target(self.rows.take(rows), weights))


def against(kernel: Kernel, point: Matrix, block: Matrix) -> tuple[Floats, Floats]:
    """A block's kernel values against one point and, for a radial kernel, its distances."""
    if isinstance(kernel, Radial):
        values, distances = kernel.compare(point, block)
        return values[0], distances[0]
    return evaluate(kernel, block, point)[:, 0].copy(), np.empty(0)
