"""Each cell of a row given its other cells, under a Gaussian that has not seen the row.

With S the scatter matrix of the fitted rows and P its inverse, (P x)_j / P_jj is the residual of
cell j in a ridge regression on the other columns. The last column is all ones, and carries the
mean. A gap is integrated out, and a fitted row is taken out of P by the Sherman–Morrison formula.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import VALUES_PER_BLOCK
from critickit.core.parallel import slices


@dataclass(frozen=True, eq=False)
class Conditionals:
    """Some rows, each with a precision of its own: P_i = P + Σ_k sign_k v_ik v_ikᵀ."""

    precision: Floats
    updates: Floats  # v: (rows, k, d)
    signs: Floats  # (k,)
    filled: Floats  # the rows, with each gap at its conditional mean
    pull: Floats  # P_i x

    @property
    def distance(self) -> Floats:
        """xᵀ P_i x: the row's leverage, which is its Mahalanobis distance² over the row count."""
        return np.asarray(np.vecdot(self.pull, self.filled))

    def diagonal(self, columns: slice) -> Floats:
        """Of each P_i. It is zero at the row's gaps."""
        own = self.signs @ self.updates[:, :, columns] ** 2
        return np.asarray(self.precision.diagonal()[columns] + own)

    def savings(self, columns: slice) -> Floats:
        """For the one-hot columns of a class: how far the distance falls with each other class."""
        rows, own = np.arange(len(self.filled)), self.filled[:, columns].argmax(axis=1)
        updates, pull = self.updates[:, :, columns], self.pull[:, columns]
        cross = self.precision[columns, columns][own]
        cross += np.einsum("ik,ikj->ij", self.signs * updates[rows, :, own], updates)
        diagonal = self.diagonal(columns)
        curvature = diagonal + diagonal[rows, own, None] - 2 * cross
        return np.asarray(2 * (pull[rows, own, None] - pull) - curvature)


def conditionals(
    rows: Floats, precision: Floats, fitted: Bools
) -> Iterator[tuple[Ints, Conditionals]]:
    """The rows in batches. Those that are ``fitted`` went into P, with their gaps filled."""
    for batch, gaps in _batches(rows):
        filled, root = _fill(rows[batch], gaps, precision)
        pull = filled @ precision
        rest = np.where(fitted[batch], 1 - np.vecdot(pull, filled), 1).clip(min=1e-9)[:, None]
        removal = pull * fitted[batch, None] / np.sqrt(rest)
        updates = np.concatenate([root @ precision[gaps], removal[:, None]], axis=1)
        signs = np.append(np.full(gaps.shape[1], -1.0), 1)
        yield batch, Conditionals(precision, updates, signs, filled, pull / rest)


def refit(rows: Floats, precision: Floats | None, ridge: float) -> Floats:
    """P for these rows, after one EM step from ``precision``. With None, a gap counts as 0."""
    width = rows.shape[1]
    filled = np.nan_to_num(rows)
    scatter = np.diag(np.append(np.full(width - 1, ridge * len(rows)), 0.0))
    if precision is None:
        scatter += np.diag(np.isnan(rows).sum(axis=0))
    else:
        for batch, gaps in _batches(rows):
            filled[batch], root = _fill(rows[batch], gaps, precision)
            # What is unknown about a gap is variance too, or filled columns would look exact.
            places = (gaps[:, :, None] * width + gaps[:, None]).ravel()
            unknown = np.bincount(places, (root.mT @ root).ravel(), width**2) / len(rows)
            scatter += unknown.reshape(width, width)
    return np.asarray(np.linalg.inv(scatter + filled.T @ filled))


def _batches(rows: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Rows with equally many gaps, and the columns of those gaps, so that numpy can stack them."""
    missing = np.isnan(rows)
    counts = missing.sum(axis=1)
    for count in np.unique(counts).tolist():
        alike = np.flatnonzero(counts == count)
        for part in slices(len(alike), 1 + VALUES_PER_BLOCK // ((count + 1) * rows.shape[1])):
            batch = alike[part]
            yield batch, np.nonzero(missing[batch])[1].reshape(len(batch), count)


def _fill(rows: Floats, gaps: Ints, precision: Floats) -> tuple[Floats, Floats]:
    """The rows with their gaps M at the conditional mean, and R with RᵀR = (P_MM)⁻¹."""
    root = np.linalg.inv(np.linalg.cholesky(precision[gaps[:, :, None], gaps[:, None]]))
    filled = np.nan_to_num(rows)
    if gaps.size:
        pull = np.take_along_axis(filled @ precision, gaps, axis=1)
        np.put_along_axis(filled, gaps, -(root.mT @ (root @ pull[..., None]))[..., 0], axis=1)
    return filled, root
