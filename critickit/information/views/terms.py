"""Functions of a variable's columns, and the test of whether two of them are correlated."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.special import ndtr

from critickit.core.arrays import Floats, Ints

#: The orders of a column's terms: powers of its score, then 1, 2, ... half waves along it.
ONE, SCORE, SQUARE, CUBE, QUARTIC, COSINE = range(6)
FACTORS = 3
#: Waves run along Φ(score / STRETCH). Along the ranks, they could not follow a curve in the tails.
STRETCH = 1.3
#: Less spread than this is only jitter or rounding.
FLAT = 1e-6

Reals = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Terms:
    """Each term is a product of factors, and a factor is a column at an order."""

    columns: Ints  # (terms, FACTORS)
    orders: Ints  # (terms, FACTORS)

    @classmethod
    def additive(cls, columns: Iterable[int], orders: Iterable[int]) -> Self:
        return cls.products([(column,) for column in columns], orders)

    @classmethod
    def products(cls, sets: Iterable[tuple[int, ...]], orders: Iterable[int]) -> Self:
        """The product terms of each set of columns, at every combination of the orders."""
        terms = [
            [(*columns, *[columns[0]] * FACTORS)[:FACTORS], (*chosen, *[ONE] * FACTORS)[:FACTORS]]
            for columns, own in product(sets, [list(orders)])
            for chosen in product(own, repeat=len(columns))
        ]
        return cls(*np.array(terms, np.intp).reshape(-1, 2, FACTORS).swapaxes(0, 1))

    def __len__(self) -> int:
        return len(self.columns)

    def __add__(self, other: "Terms") -> "Terms":
        return Terms(np.r_[self.columns, other.columns], np.r_[self.orders, other.orders])

    def at(self, scores: Floats) -> Floats:
        """Evaluate the terms on normal scores shaped (rows, columns), giving (rows, terms)."""
        stride = int(self.orders.max(initial=0)) + 1
        distinct, places = np.unique(self.columns * stride + self.orders, return_inverse=True)
        values = np.empty((len(distinct), len(scores)))
        stretched = cache(lambda column: np.pi * ndtr(scores[:, column] / STRETCH))
        for row, column, order in zip(values, *np.divmod(distinct, stride), strict=True):
            if order < COSINE:
                row[:] = scores[:, column] ** int(order)
            else:  # in single precision, which is many times as fast
                row[:] = np.cos((order - COSINE + 1) * stretched(column), dtype=np.float32)
        factors = places.reshape(self.columns.shape).T[(self.orders != ONE).any(axis=0)]
        terms: Floats = reduce(
            np.multiply, (values[each] for each in factors), np.ones((len(self), len(scores)))
        )
        return terms.T


def cosines(count: int) -> range:
    return range(COSINE, COSINE + count)


def standardised(values: Floats) -> Floats:
    """Standardise each column. A constant one becomes 0."""
    centred: Floats = values - values.mean(axis=0)
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    centred /= np.where(spread > FLAT, spread, np.inf)
    return centred


def whitening(centred: Floats, most: int) -> Floats:
    """The weights that give the leading principal components, each with a variance of 1."""
    width = centred.shape[1]
    leading = [max(width - most, 0), width - 1]
    variances, axes = eigh(centred.T @ centred / len(centred), subset_by_index=leading)
    kept = variances > FLAT
    weights: Floats = axes[:, kept] / np.sqrt(variances[kept])
    return weights


def z_scores(first: Reals, second: Reals) -> Floats:
    """For every two standardised columns, how many standard errors their correlation is from 0.

    The error is the larger of the plain and the heteroscedasticity-robust one, so that neither a
    few coinciding rows nor a shared spread passes for a correlation.
    """
    first, second = np.asarray(first, np.float32), np.asarray(second, np.float32)
    variances = np.maximum((first**2).T @ second**2, len(first))
    return np.asarray(np.abs(first.T @ second) / np.sqrt(variances), float)
