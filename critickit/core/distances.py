"""Distances between the rows of two matrices, dense or sparse."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from critickit.core.arrays import Floats, Matrix

#: Beyond γ‖x‖² of this, ‖x‖² − 2x·y + ‖y‖² loses too many digits.
FAR = 1e3
#: The same for float32, which serves only while few rows are that far and none could overflow it.
FAR_IN_FLOAT32 = 32
FEW_FAR = 0.1
MOST_IN_FLOAT32 = 1e30
#: A sparse product is quicker for columns with under this share of non-zeros, if there are so many.
SPARSE_SHARE, FEWEST_SPARSE = 0.05, 48
#: That share is measured on about this many rows. With fewer, the sparse product does not pay.
SPARSE_ROWS = 256
#: Up to this many columns, numpy is slow along a row, and a matrix product saves nothing.
FEW_COLUMNS = 16


def squared_norms(a: Matrix) -> Floats:
    return np.asarray(a.multiply(a).sum(axis=1) if sparse.issparse(a) else np.vecdot(a, a)).ravel()


def squared_distances(a: Matrix, b: Matrix) -> Floats:
    """Squared Euclidean distances. Dense rows are subtracted directly, so equal ones give 0."""
    if not sparse.issparse(a):
        return np.asarray(cdist(a, b, "sqeuclidean"))
    norms = squared_norms(a)[:, None] + squared_norms(b)
    return _without_rounding(norms - 2 * (b @ a.T).toarray().T, norms)


def manhattan_distances(a: Matrix, b: Matrix) -> Floats:
    if not sparse.issparse(a):
        return np.asarray(cdist(a, b, "cityblock"))
    # Start as if no two rows shared a column, then correct the columns that each row of a uses.
    norms = np.asarray(abs(a).sum(axis=1)).reshape(-1, 1) + np.asarray(abs(b).sum(axis=1)).ravel()
    distances, by_column = norms.copy(), b.tocsc()
    for row, start, end in zip(distances, a.indptr, a.indptr[1:], strict=False):
        own, others = a.data[start:end], by_column[:, a.indices[start:end]].toarray()
        row += (abs(others - own) - abs(others) - abs(own)).sum(axis=1)
    return _without_rounding(distances, norms)


def rough_centre(rows: Floats) -> Floats:
    """The column medians of a few rows. Expanding ‖x − y‖² around them keeps its digits."""
    few = rows[:: max(1, len(rows) // 32)]
    return np.asarray(np.sort(few, axis=0)[len(few) // 2])


class Exponents:
    """Tiles of −γ‖a_i − b_j‖² for dense rows, each from one matrix product.

    The squared norms ride along as two more columns: (2x, −‖x‖², −1) · (y, 1, ‖y‖²). In float32,
    columns that are mostly zero, as one-hot classes are, get a sparse product of their own.
    """

    def __init__(self, a: Floats, b: Floats, gamma: float, float32: bool) -> None:
        self._a, self._b, self._gamma = a, b, gamma
        centre = rough_centre(b)
        self._left, a_norms = self._widened(a, centre)
        self._right, b_norms = self._widened(b, centre)
        self._left[:, :-2] *= 2
        self._left[:, -2], self._left[:, -1] = -a_norms, -1
        self._right[:, -2], self._right[:, -1] = 1, b_norms
        self._sparse: tuple[Matrix, Floats] | None = None
        far = FAR
        if float32 and _fit_float32(a_norms) and _fit_float32(b_norms):
            self._left, self._right = self._left.astype("f4"), self._right.astype("f4")
            self._split_off_sparse_columns()
            far = FAR_IN_FLOAT32
        self._a_far, self._b_far = a_norms > far, b_norms > far
        self._any_far = self._a_far.any() and self._b_far.any()

    def __call__(self, rows: slice, columns: slice) -> Floats:
        tile: Floats = self._left[rows] @ self._right[columns].T
        if self._sparse:
            tile += self._sparse[0][rows] @ self._sparse[1][:, columns]
        # One far row is harmless: next to a near one it keeps enough digits, or is far from it.
        if self._any_far:
            i, j = np.flatnonzero(self._a_far[rows]), np.flatnonzero(self._b_far[columns])
            if i.size and j.size:
                direct = squared_distances(self._a[rows][i], self._b[columns][j])
                tile[np.ix_(i, j)] = -self._gamma * direct
        # Rounding may lift near-equal rows above 0. Looking is cheaper than clipping, and in
        # float32 it is no more than any other value's error.
        if tile.dtype == np.float64 and tile.max() > 0:
            np.minimum(tile, 0, out=tile)
        return tile

    def _split_off_sparse_columns(self) -> None:
        left, right = self._left, self._right
        thin = (left[:: max(1, len(left) // SPARSE_ROWS)] != 0).mean(axis=0) < SPARSE_SHARE
        if thin.sum() >= FEWEST_SPARSE and min(len(left), len(right)) >= SPARSE_ROWS:
            rows, columns = np.divmod(np.flatnonzero((left != 0) & thin), len(thin))
            self._sparse = (
                sparse.csr_array((left[rows, columns], (rows, columns)), left.shape),
                right.T.copy(),
            )
            self._left, self._right = left[:, ~thin], right[:, ~thin]

    def _widened(self, rows: Floats, centre: Floats) -> tuple[Floats, Floats]:
        shape = len(rows), rows.shape[1] + 2
        widened = np.empty(shape, order="F" if rows.shape[1] <= FEW_COLUMNS else "C")
        centred, widened[:, -2:] = widened[:, :-2], 0
        np.subtract(rows.T, centre[:, None], out=centred.T)
        widened *= np.sqrt(self._gamma)
        return widened, np.einsum("ij,ij->i", centred, centred)


def _fit_float32(norms: Floats) -> bool:
    return bool((norms > FAR_IN_FLOAT32).mean() <= FEW_FAR and norms.max() < MOST_IN_FLOAT32)


def _without_rounding(distances: Any, norms: Floats) -> Floats:
    return np.where(distances > 1e-14 * norms, distances, 0.0)
