"""Calling any kernel, ours or the user's, and checking what comes back."""

from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Floats, Matrix
from critickit.core.blocks import dense
from critickit.core.kernels import Kernel, Radial, Tiles
from critickit.core.parallel import slices

DIAGONAL_TILE = 64


@dataclass(frozen=True, eq=False)
class Precomputed:
    """A kernel on row numbers. Against new rows, ``matrix`` has one row for each of them."""

    matrix: Floats

    def __call__(self, a: Matrix, b: Matrix, /) -> Floats:
        return np.asarray(self.matrix[a.astype(np.intp), b.astype(np.intp).T])


def name_of(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def evaluate(kernel: Kernel, a: Matrix, b: Matrix) -> Floats:
    """k(a, b), which the caller must not change: the kernel may be holding on to it."""
    try:
        values = np.asarray(dense(kernel(a, b)), np.float64)
    except Exception as error:
        error.add_note(f"This happened in the kernel {name_of(kernel)!r}.")
        raise
    shape = (a.shape[0], b.shape[0])
    if values.shape != shape:
        raise ValueError(
            f"The kernel {name_of(kernel)!r} returned shape {values.shape}, not {shape}. "
            "k(a, b) must compare every row of a with every row of b."
        )
    if not np.isfinite(values).all():
        raise ValueError(f"The kernel {name_of(kernel)!r} returned NaN or infinity.")
    return values


def tiles(kernel: Kernel, a: Matrix, b: Matrix, *, float32: bool = False) -> Tiles:
    """A function from a slice of a and a slice of b to their kernel values."""
    if isinstance(kernel, Radial):
        return kernel.tiles(a, b, float32=float32)
    return lambda rows, columns: evaluate(kernel, a[rows], b[columns])


def diagonal(kernel: Kernel, a: Matrix) -> Floats:
    """k(x, x) for each row."""
    if isinstance(kernel, Radial):
        return np.ones(a.shape[0])
    parts = (a[rows] for rows in slices(a.shape[0], DIAGONAL_TILE))
    return np.concatenate([evaluate(kernel, part, part).diagonal() for part in parts])


def induced_distances(values: Floats, left: Floats, right: Floats) -> Floats:
    """√(k(x, x) + k(y, y) − 2 k(x, y)): the distance in the kernel's feature space."""
    return np.sqrt(np.maximum(left + right - 2 * values, 0))
