"""Means and deviations of a matrix's columns, with no temporary as large as the matrix."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from critickit.core.arrays import Floats, Matrix
from critickit.core.blocks import VALUES_PER_BLOCK, is_lazy, map_blocks, split, take


def moments(matrix: Matrix, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, which is 0 if it varies by rounding alone."""
    measure = _sparse_moments if sparse.issparse(matrix) else _dense_moments
    mean, variance = measure(matrix, weights)
    deviation = np.sqrt(variance)
    return mean, np.where(deviation > 2 * np.spacing(np.abs(mean)), deviation, 0)


def column_means(of: Callable[[Matrix], Matrix], matrix: Matrix, weights: Floats | None) -> Floats:
    """The mean of ``of(values)`` down each column. For a sparse matrix, it must leave 0 as 0."""
    if sparse.issparse(matrix):
        stored = of(matrix.data) * _entry_weights(matrix, weights)
        total = matrix.shape[0] if weights is None else weights.sum()
        return np.asarray(np.bincount(matrix.indices, stored, matrix.shape[1]) / total)
    if weights is None:
        sums = map_blocks(partial(_sums, of), matrix, "Scaling")
        return np.asarray(sum(sums) / matrix.shape[0])
    shares = weights / weights.sum()
    if is_lazy(matrix):
        return np.asarray((matrix.map_blocks(of) * shares[:, None]).sum(axis=0))
    blocks = split(matrix, max(VALUES_PER_BLOCK // matrix.shape[1], 1))
    return np.asarray(sum(shares[rows] @ of(block) for rows, block in blocks))


def _dense_moments(matrix: Matrix, weights: Floats | None) -> tuple[Floats, Floats]:
    # Measuring from a row that counts leaves a constant column exactly 0.
    first = take(matrix, [0 if weights is None else int(weights.argmax())])[0]
    mean = first + column_means(partial(_powers, first, 1), matrix, weights)
    return mean, column_means(partial(_powers, mean, 2), matrix, weights)


def _sparse_moments(matrix: Matrix, weights: Floats | None) -> tuple[Floats, Floats]:
    total = matrix.shape[0] if weights is None else weights.sum()
    mean = np.asarray(matrix.mean(axis=0) if weights is None else weights @ matrix / total).ravel()
    columns, counts = matrix.indices, _entry_weights(matrix, weights)
    squares = np.bincount(columns, counts * (matrix.data - mean[columns]) ** 2, len(mean))
    zeros = (total - np.bincount(columns, counts, len(mean))).clip(0)
    return mean, (squares + zeros * mean**2) / total


def _entry_weights(matrix: Matrix, weights: Floats | None) -> Floats:
    return np.ones(matrix.nnz) if weights is None else np.repeat(weights, np.diff(matrix.indptr))


def _powers(origin: Floats, power: int, block: Floats) -> Floats:
    return (block - origin) ** power


def _sums(of: Callable[[Floats], Floats], block: Floats) -> Floats:
    return np.asarray(of(block).sum(axis=0))
