"""Principal components of dense, sparse or Dask rows, by randomised subspace iteration.

scikit-learn's PCA would delay the first paint by its import, and reads no Dask array in blocks.
"""

from functools import partial

import numpy as np

from critickit.core.arrays import Floats, Matrix
from critickit.core.blocks import map_rows, row_width, seeded_rows, take

#: The axes are fitted on a sample of so many values, within these numbers of rows.
FITTED_VALUES, FITTED_ROWS = 2**22, (200, 20_000)
#: Subspace iteration converges faster when it follows more directions than are wanted.
SPARE_DIRECTIONS = 10
POWER_STEPS = 8


def pca(values: Matrix) -> Floats:
    """The two leading principal components."""
    mean, axes = principal_axes(values, 2)
    coordinates = np.zeros((values.shape[0], 2))
    coordinates[:, : axes.shape[1]] = projected(values, axes) - mean @ axes
    return coordinates


def principal_axes(values: Matrix, count: int) -> tuple[Floats, Floats]:
    """Find the mean and the leading axes of a seeded sample. Sparse rows are never centred."""
    most = int(np.clip(FITTED_VALUES // row_width(values), *FITTED_ROWS))
    sample = take(values, seeded_rows(values.shape[0], most, seed=0))
    mean = np.asarray(sample.mean(axis=0)).ravel()

    axes = np.random.default_rng(0).normal(size=(len(mean), count + SPARE_DIRECTIONS))
    for _ in range(POWER_STEPS):
        scores = sample @ axes - mean @ axes
        axes = np.linalg.qr(sample.T @ scores - np.outer(mean, scores.sum(axis=0))).Q
    axes = axes @ np.linalg.svd(sample @ axes - mean @ axes, full_matrices=False).Vh[:count].T
    # A component's sign is arbitrary: fix it, so that the map is the same on every machine.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])])
    return mean, axes


def projected(values: Matrix, axes: Floats) -> Floats:
    """``values @ axes``, a block at a time."""
    return np.asarray(map_rows(partial(_project, axes), values, "Map").T)


def _project(axes: Floats, block: Matrix) -> Floats:
    return np.asarray(block @ axes).T
