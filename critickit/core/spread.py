"""How much an estimate would vary between samples of the same size."""

import numpy as np

from critickit.core.arrays import Floats, Ints
from critickit.core.spaces import Space

MOST_PARTS = 10


def between_parts(estimates: Floats, splits: Ints) -> Floats:
    """From disjoint parts of the rows (Holmes and Nemenman, 2019), m of them for each split m."""
    variances = [each.var(axis=0, ddof=1) for each in np.split(estimates, splits.cumsum()[:-1])]
    error: Floats = np.sqrt((splits - 1) / splits @ np.array(variances) / (splits - 1).sum())
    return error


def of_counts(local: Floats, x: Space, y: Space, z: Space | None) -> float:
    """For plain counts, where 2N times the estimate is a noncentral chi-square."""
    rows = len(local)
    by_chance = degrees_of_freedom(x, y, z) / (2 * rows**2)
    # The local values' own variance holds that of chance twice over. Since a floor can only raise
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
