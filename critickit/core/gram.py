"""The Gram matrix K of a data set, as the few things that the greedy steps ask of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import map_rows, take
from critickit.core.evaluation import diagonal, evaluate, induced_distances, tiles
from critickit.core.kernel_mean import kernel_mean
from critickit.core.kernels import Kernel, Radial
from critickit.core.targets import Rows, Target

TIE = 1e-12


@dataclass(frozen=True)
class Baseline:
    """What to judge an MMD against."""

    rows: int
    variance: float  # mean(diag K) − mean(K)
    #: The MMD that estimating the kernel mean adds on its own; 0 where that is exact.
    noise_floor: float

    def random_mmd2(self, count: int) -> float:
        """E[MMD²] of a random subset of that many rows."""
        return self.variance * (self.rows - count) / (count * max(self.rows - 1, 1))


class Gram:
    """With ``reference``, the kernel mean is estimated against those rows alone."""

    def __init__(self, kernel: Kernel, points: Rows, reference: Ints | None = None) -> None:
        self.kernel, self.points = kernel, points
        self.reference = points if reference is None else points.take(reference)
        self.diagonal = self.diagonal_of(points.values)
        self.mean = kernel_mean(kernel, points, Target(self.reference))
        self.grand_mean = float((self.mean if reference is None else self.mean[reference]).mean())
        #: Scores this close are a tie.
        self.tolerance = TIE * float(self.diagonal.max())
        variance = max(float(self.diagonal.mean()) - self.grand_mean, 0.0)
        floor = 0.0 if reference is None else (variance / len(reference)) ** 0.5
        self.baseline = Baseline(len(points), variance, floor)

    def __len__(self) -> int:
        return len(self.points)

    def column(self, row: int) -> tuple[Floats, Floats]:
        """K_·row, and each row's distance to that one, in which classes play no part."""
        values, distances = self.compare(self.points.values, self.diagonal, row)
        if (classes := self.points.classes) is not None:
            values = values * (classes == classes[row])
        return values, distances

    def compare(self, others: Matrix, their_diagonal: Floats, row: int) -> tuple[Floats, Floats]:
        """Kernel values and distances between any rows and one of ours."""
        point = take(self.points.values, [row])
        result = map_rows(partial(_against, self.kernel, point), others, "Kernel column")
        if isinstance(self.kernel, Radial):
            return result[0], result[1]
        return result, induced_distances(result, their_diagonal, self.diagonal[row])

    def diagonal_of(self, values: Matrix) -> Floats:
        return np.asarray(map_rows(partial(diagonal, self.kernel), values, "Kernel diagonal"))

    def block(self, rows: Sequence[int]) -> Floats:
        """K among a few rows."""
        few = self.points.take(rows)
        values = evaluate(self.kernel, few.values, few.values)
        return values if few.classes is None else values * (few.classes[:, None] == few.classes)

    def product(self, rows: Sequence[int], weights: Floats) -> Floats:
        """K_·rows @ weights, without holding those columns."""
        few, classes = self.points.take(rows), self.points.classes
        if few.classes is None or classes is None:
            return self._product(few.values, weights)
        total = np.zeros(len(self))
        for label in np.unique(few.classes):
            own = np.flatnonzero(few.classes == label)
            total += self._product(few.values[own], weights[own]) * (classes == label)
        return total

    def _product(self, few: Matrix, weights: Floats) -> Floats:
        work = partial(_weighted, self.kernel, few, weights)
        values = self.points.values
        return np.asarray(map_rows(work, values, "Kernel columns", output_width=len(weights)))


def _against(kernel: Kernel, point: Matrix, block: Matrix) -> Floats:
    if isinstance(kernel, Radial):
        return np.concatenate(kernel.compare(point, block))
    return evaluate(kernel, block, point)[:, 0]


def _weighted(kernel: Kernel, few: Matrix, weights: Floats, block: Matrix) -> Floats:
    return tiles(kernel, block, few)(slice(None), slice(None)) @ weights
