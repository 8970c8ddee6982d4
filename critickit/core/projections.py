"""The default map: the two leading principal components."""

from functools import partial

import numpy as np

from critickit.core.arrays import Floats, Matrix
from critickit.core.blocks import map_rows, row_width, seeded_rows, take

MOST_FITTED_VALUES = 2**22
SEARCHED_DIRECTIONS = 12
POWER_STEPS = 8


def pca(values: Matrix) -> Floats:
    """Fitted on a seeded sample by subspace iteration, so sparse rows stay sparse."""
    most = max(200, MOST_FITTED_VALUES // row_width(values))
    sample = take(values, seeded_rows(values.shape[0], min(most, 20_000), seed=0))
    mean = np.asarray(sample.mean(axis=0)).ravel()

    axes = np.random.default_rng(0).normal(size=(len(mean), SEARCHED_DIRECTIONS))
    for _ in range(POWER_STEPS):
        scores = sample @ axes - mean @ axes
        axes = np.linalg.qr(sample.T @ scores - np.outer(mean, scores.sum(axis=0))).Q
    axes = axes @ np.linalg.svd(sample @ axes - mean @ axes, full_matrices=False).Vh[:2].T
    # A component's sign is arbitrary: fix it, so that the map is the same on every machine.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])])

    coordinates = np.zeros((values.shape[0], 2))
    coordinates[:, : axes.shape[1]] = map_rows(partial(_project, axes), values, "Map").T
    coordinates[:, : axes.shape[1]] -= mean @ axes
    return coordinates


def _project(axes: Floats, block: Matrix) -> Floats:
    return np.asarray(block @ axes).T
