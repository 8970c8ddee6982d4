"""Names for the kinds of array that pass between modules, and how they are ranked."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
#: (n, d) float64 values: a numpy array, a scipy CSR array or a Dask array.
Matrix: TypeAlias = Any

#: Values closer than this share of their size differ only by rounding.
ROUNDING = 1e-9


def largest_first(values: ArrayLike) -> Ints:
    """Argsort, largest first. Values that differ only by rounding keep their order.

    >>> largest_first([0.3, 0.1 * 3, 0.5]).tolist()
    [2, 0, 1]
    """
    order = np.argsort(np.negative(values, dtype=float))
    ordered = np.asarray(values, float)[order]
    tied = np.isclose(ordered, np.roll(ordered, 1), rtol=ROUNDING, atol=ROUNDING**2, equal_nan=True)
    return order[np.lexsort((order, np.cumsum(~tied)))]
