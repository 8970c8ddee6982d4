"""Functions of a variable's columns, and the test of whether two of them are correlated."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.special import ndtr

from critickit.core.arrays import Floats, Ints

#: The orders of a column's terms: powers of its score, then 1, 2, ... half waves along its ranks.
ONE, SCORE, SQUARE, CUBE, QUARTIC, COSINE = range(6)
#: Less spread than this is only jitter or rounding.
FLAT = 1e-6

Reals = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Terms:
    """Each term is the product of two factors, and a factor is a column at an order."""

    columns: Ints  # (terms, 2)
    orders: Ints  # (terms, 2)

    @classmethod
    def additive(cls, columns: Iterable[int], orders: Iterable[int]) -> Self:
        return cls._of([(each, each, order, ONE) for each, order in product(columns, orders)])

    @classmethod
    def products(cls, pairs: Iterable[tuple[int, int]], orders: Iterable[int]) -> Self:
        both = list(product(orders, repeat=2))
        return cls._of([(*pair, *order) for pair, order in product(pairs, both)])

    @classmethod
    def _of(cls, terms: Sequence[tuple[int, ...]]) -> Self:
        return cls(*np.hsplit(np.array(terms, np.intp).reshape(-1, 4), 2))

    def __len__(self) -> int:
        return len(self.columns)

    def __add__(self, other: "Terms") -> "Terms":
        return Terms(np.r_[self.columns, other.columns], np.r_[self.orders, other.orders])

    def at(self, scores: Floats) -> Floats:
        """From normal scores shaped (rows, columns) to values shaped (rows, terms)."""
        factors = np.column_stack([self.columns.ravel(), self.orders.ravel()])
        distinct, places = np.unique(factors, axis=0, return_inverse=True)
        values = np.empty((len(distinct), len(scores)))
        for row, (column, order) in zip(values, distinct, strict=True):
            own = scores[:, column]
            row[:] = own**order if order < COSINE else _half_waves(own, order - COSINE + 1)
        first, second = places.reshape(-1, 2).T
        terms: Floats = (values[first] * values[second]).T
        return terms


def cosines(count: int) -> range:
    return range(COSINE, COSINE + count)


def _half_waves(scores: Floats, count: int) -> Reals:
    # In single precision, which is many times as fast.
    return np.asarray(np.cos(np.pi * count * ndtr(scores), dtype=np.float32))


def standardised(values: Floats) -> Floats:
    """A column that does not vary becomes 0."""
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
