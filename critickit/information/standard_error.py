"""Standard errors of an estimate, by subsampling or from the chi-square of counts."""

import numpy as np

from critickit.core.arrays import Floats, Ints
from critickit.core.spaces import Space

MOST_PARTS = 10


def between_parts(estimates: Floats, splits: Ints, k_share: Floats, dimensions: int) -> Floats:
    """The standard error by subsampling (Holmes and Nemenman, 2019): m parts for each split m.

    ``k_share`` is each k over the number of rows. Variance falls more slowly than 1/N, because a
    small part's boxes span much of each axis, and only the rows outside a box vary its counts.
    """
    parts = np.split(estimates, splits.cumsum()[:-1])
    variances = np.array([each.var(axis=0, ddof=1) for each in parts])

    def variance_factor(m: Ints) -> Floats:
        if dimensions < 2:  # along one axis the strip is the box, and the rule of 1/N holds
            return np.ones((len(m), 1))
        span = np.outer(m, k_share) ** (1 / dimensions)
        return np.asarray((1 - span.clip(max=0.9)) ** 2)

    scale = ((splits - 1) / splits @ variances) / ((splits - 1) @ variance_factor(splits))
    error: Floats = np.sqrt(scale * variance_factor(np.ones(1, np.intp))[0])
    return error


def of_counts(local: Floats, x: Space, y: Space, z: Space | None) -> float:
    """The standard error of counts, where 2N times the estimate is a noncentral chi-square."""
    rows = len(local)
    by_chance = degrees_of_freedom(x, y, z) / (2 * rows**2)
    # The variance of the local values counts the null variance twice. Since a floor can only raise
    # the error bar, it lies a little under the variance of independent classes.
    return float(np.sqrt(max(local.var() / rows - by_chance, 0.75 * by_chance)))


def degrees_of_freedom(x: Space, y: Space, z: Space | None) -> int:
    """(Classes of x − 1)(classes of y − 1), summed over the classes of z."""
    given = Space.empty(len(x)) if z is None else z
    in_x, in_y = (
        np.bincount(given.cells[np.unique((side & given).cells, return_index=True)[1]])
        for side in (x, y)
    )
    return int((in_x - 1).clip(min=0) @ (in_y - 1).clip(min=0))
