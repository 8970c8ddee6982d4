"""One plugin of each kind. None of them needs to import critickit."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist, pdist


@dataclass(frozen=True)
class Cauchy:
    """A kernel with a parameter. Its fields are what a saved selection records."""

    width: float | None = None

    def resolve(self, sample: np.ndarray) -> "Cauchy":
        return Cauchy(self.width or float(np.median(pdist(sample))))

    def __call__(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return 1 / (1 + (cdist(a, b) / self.width) ** 2)


def mean_and_spread(values: np.ndarray) -> np.ndarray:
    """A projection: each row's place on the map."""
    return np.column_stack([values.mean(axis=1), values.std(axis=1)])


def sorted_values(row: np.ndarray) -> np.ndarray:
    """A preview: a one-dimensional array is drawn as a sparkline."""
    return np.sort(row, axis=None)
