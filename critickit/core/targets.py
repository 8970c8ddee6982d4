"""What prototypes are meant to resemble: points with weights, apart from the candidates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import seeded_rows, take
from critickit.core.evaluation import tiles
from critickit.core.kernels import Kernel


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows as the kernel sees them and, for the class-local kernel, their classes."""

    values: Matrix
    classes: Ints | None = None

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def take(self, rows: ArrayLike) -> "Rows":
        return Rows(take(self.values, rows), self.classes_of(np.asarray(rows, np.intp)))

    def block(self, kernel: Kernel) -> Floats:
        """K among these rows, which must be few."""
        values = tiles(kernel, self.values, self.values)(slice(None), slice(None))
        return values if self.classes is None else values * (self.classes[:, None] == self.classes)

    def classes_of(self, rows: slice | Ints) -> Ints | None:
        return None if self.classes is None else self.classes[rows]


@dataclass(frozen=True, eq=False)
class Target:
    """All rows, weighted rows, a sample, landmarks, or one data set minus another."""

    rows: Rows
    #: Used as given, signs included; a column for each of several targets. None is 1/n each.
    weights: Floats | None = None

    def mean(self, values: Floats) -> float:
        """Of one value for each row."""
        return float(values.mean() if self.weights is None else (values * self.weights).sum())

    def draw(self, count: int, seed: int) -> Ints:
        """The sorted numbers of ``count`` rows that stand for all, each with an equal weight."""
        if self.weights is None:
            return np.asarray(seeded_rows(len(self.rows), count, seed))
        # Even strides through a shuffled order give each row its due number of draws, within one.
        random = np.random.default_rng(seed)
        order = random.permutation(np.flatnonzero(self.weights))
        reached = np.cumsum(self.weights[order])
        strides = (np.arange(count) + 0.5) / count * reached[-1]
        return np.sort(order[np.searchsorted(reached, strides)])
