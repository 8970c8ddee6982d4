"""A robust Gaussian over numbers and classes, which says how far off each cell of a row is.

With S the scatter matrix of the fitted rows and P its inverse, (P x)_j / P_jj is the residual of
cell j in a ridge regression on the other columns. The last column is all ones, and carries the
mean. A gap is integrated out, and a fitted row is taken out of P by the Sherman–Morrison formula.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from scipy.special import ndtri

from critickit.auditing.thresholds import RARE
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import VALUES_PER_BLOCK
from critickit.core.parallel import slices

#: Where arcsinh turns from a line into a logarithm, in typical sizes. The first is a plain line.
KNEES = np.array([1e4, 1, 0.3, 0.1, 0.03])
#: Each further bend must straighten the quantile plot by this much.
BEND_COST = 0.0005
QUANTILES = np.linspace(0.02, 0.98, 49)
RIDGES = (3e-4, 1e-2, 1e-1, 1.0)
#: With more rows per column than this, the smallest ridge is used without trying the others.
PLENTY = 30
TRIMMED_SHARE = 0.03
#: The first fit clips values here, in deviations, so that no one of them bends it.
CLIP = 4.0
#: The errors' Student-t degrees of freedom: a row that is otherwise unusual may miss by more.
FREEDOM = 10


@dataclass(frozen=True, eq=False)
class ArcsinhScaler:
    """(arcsinh(x / knee) − centre) / spread, for each column."""

    knee: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, values: Floats) -> "ArcsinhScaler":
        """Choose the knee that straightens the normal quantile plot of each column's middle 96%."""
        quantiles = column_quantile(values, QUANTILES)
        sizes = np.where(quantiles == 0, np.nan, np.abs(quantiles))
        largest = np.fmax.reduce(np.abs(values))
        typical = column_quantile(np.vstack([sizes, largest]), 0.5)
        knees = KNEES[:, None] * np.where(typical > 0, typical, 1)
        bent = np.arcsinh(quantiles / knees[:, None])
        bent -= bent.mean(axis=1, keepdims=True)
        normal = ndtri(QUANTILES)
        lengths = np.linalg.norm(bent, axis=1) * np.linalg.norm(normal)
        straightness = normal @ bent / np.maximum(lengths, 1e-300)
        best = (straightness - BEND_COST * np.arange(len(KNEES))[:, None]).argmax(axis=0)
        knee = knees[best, np.arange(values.shape[1])]

        middle = np.arcsinh(quantiles / knee)
        varies = quantiles[0] < quantiles[-1]
        spread = np.where(varies, middle.std(axis=0), np.nanstd(np.arcsinh(values / knee), axis=0))
        return cls(knee, middle.mean(axis=0), np.where(spread > 0, spread, 1))

    def apply(self, values: Floats) -> Floats:
        return np.asarray((np.arcsinh(values / self.knee) - self.centre) / self.spread)

    def undo(self, scaled: Floats) -> Floats:
        return np.asarray(np.sinh((scaled * self.spread + self.centre).clip(-300, 300)) * self.knee)


def column_quantile(values: Floats, shares: Floats | float) -> Floats:
    """Each column's quantiles, ignoring NaN. ``np.nanquantile`` would loop over them in Python."""
    middle = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0) / 2
    # Rounding towards the median keeps a small column's extremes out of its outer quantiles.
    places = middle + np.multiply.outer(2 * shares - 1, middle)
    inward = np.where(places < middle, np.ceil(places), np.floor(places)).astype(np.intp)
    return np.asarray(np.sort(values, axis=0)[inward, np.arange(values.shape[1])])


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
        """The diagonal of each P_i, which is zero at the row's gaps."""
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
    """Yield batches of rows with their conditionals. ``fitted`` rows went into P, gaps filled."""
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
            # Add the gaps' conditional covariance, or imputed columns would look exact.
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


@dataclass(frozen=True, eq=False)
class Cells:
    """Scaled numbers with NaN at gaps, and classes, where 0 is one that is never judged."""

    numbers: Floats
    classes: Ints
    levels: tuple[int, ...]
    #: Whether class 0 is a gap to be integrated out, and no class of its own.
    unknown: bool = False

    def take(self, rows: Ints | slice) -> "Cells":
        return replace(self, numbers=self.numbers[rows], classes=self.classes[rows])

    def without(self, numbers: Bools) -> "Cells":
        """A copy in which the marked numbers are missing."""
        return replace(self, numbers=np.where(numbers, np.nan, self.numbers))

    @property
    def spans(self) -> list[slice]:
        """Where each class column lies in ``matrix``."""
        edges = list(accumulate(self.levels, initial=self.numbers.shape[1]))
        return list(map(slice, edges, edges[1:]))

    @cached_property
    def matrix(self) -> Floats:
        marks = [
            np.where(self.unknown & (codes[:, None] == 0), np.nan, codes[:, None] == range(count))
            for codes, count in zip(self.classes.T, self.levels, strict=True)
        ]
        return np.hstack([self.numbers, *marks, np.ones((len(self.numbers), 1))])


@dataclass(frozen=True, eq=False)
class Residuals:
    """For each row, its numbers and then its classes."""

    size: Floats  # in the model's standard errors; NaN where the cell is not judged
    expected: Floats  # a scaled number, or a class


@dataclass(frozen=True, eq=False)
class CellModel:
    precision: Floats
    count: int  # of the rows behind it

    def residuals(self, cells: Cells, fitted: Bools) -> Residuals:
        """Studentised residuals of every cell, leave-one-out for the ``fitted`` rows."""
        shape = len(fitted), cells.numbers.shape[1] + len(cells.levels)
        size, expected = np.empty(shape), np.empty(shape)
        for rows, given in conditionals(cells.matrix, self.precision, fitted):
            saving, expected[rows] = _best_changes(cells.take(rows), given)
            leverage = np.maximum(given.distance[:, None] - saving, 0)
            unusual = (FREEDOM + self.count * leverage / (1 + leverage)) / (FREEDOM + shape[1])
            size[rows] = np.sqrt(self.count * saving / (1 + leverage) / unusual)
        return Residuals(size, expected)


def fit_cells(cells: Cells) -> tuple[CellModel, Bools]:
    """Fit by EM, then refit twice without the oddest rows. Returns the model and the rows kept."""
    clipped = Cells(cells.numbers.clip(-CLIP, CLIP), cells.classes, cells.levels)
    count, ridge = len(cells.numbers), _best_ridge(clipped)
    precision = refit(clipped.matrix, None, ridge)
    for _ in range(3 if np.isnan(cells.numbers).any() else 0):
        precision = refit(clipped.matrix, precision, ridge)
    model, fitted, judged = CellModel(precision, count), np.ones(count, bool), clipped
    for _ in range(2):
        size = model.residuals(judged, fitted).size
        size /= np.fmax(column_quantile(size, 1 - RARE), 1)
        worst = np.nan_to_num(size).max(axis=1)
        fitted = worst <= np.quantile(worst, 1 - TRIMMED_SHARE, method="lower")
        precision = refit(cells.matrix[fitted], model.precision, ridge)
        model, judged = CellModel(precision, int(fitted.sum())), cells
    return model, fitted


def _best_ridge(cells: Cells) -> float:
    """Choose the ridge by the leave-one-out errors of the numbers."""
    count, width = cells.numbers.shape
    if count > PLENTY * cells.matrix.shape[1] or not width:
        return RIDGES[0]

    def error(ridge: float) -> float:
        model = CellModel(refit(cells.matrix, None, ridge), count)
        expected = model.residuals(cells, np.ones(count, bool)).expected[:, :width]
        return float(np.log(np.nanmean(np.abs(expected - cells.numbers), axis=0) + 1e-3).sum())

    return min(RIDGES, key=error)


def _best_changes(cells: Cells, given: Conditionals) -> tuple[Floats, Floats]:
    """For each cell: how far its best value would lower the row's distance, and that value."""
    numbers = slice(cells.numbers.shape[1])
    curvature = np.where(np.isnan(cells.numbers), np.nan, given.diagonal(numbers).clip(min=1e-300))
    residual = given.pull[:, numbers] / curvature
    savings, values = [residual * given.pull[:, numbers]], [cells.numbers - residual]
    for span, codes in zip(cells.spans, cells.classes.T, strict=True):
        each = given.savings(span)[:, 1:]
        savings.append(np.where(codes > 0, each.max(axis=1).clip(min=0), np.nan))
        values.append(each.argmax(axis=1) + 1.0)
    return np.column_stack(savings), np.column_stack(values)
