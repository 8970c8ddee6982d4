"""A robust Gaussian over numbers and classes, which says how far off each cell of a row is."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.audit.conditionals import Conditionals, conditionals, refit
from critickit.core.audit.warps import column_quantiles

RIDGES = (3e-4, 1e-2, 1e-1, 1.0)
#: With this many rows for each column, the smallest ridge is used without trying the others.
PLENTY = 30
TRIMMED_SHARE = 0.03
#: The first fit clips values here, in deviations, so that no one of them bends it.
CLIP = 4.0
#: Errors have a Student distribution: a row that is unusual in its other cells may miss by more.
FREEDOM = 10


@dataclass(frozen=True, eq=False)
class Cells:
    """Warped numbers with NaN at gaps, and classes, where 0 is one that is never judged."""

    numbers: Floats
    classes: Ints
    levels: tuple[int, ...]

    def take(self, rows: Ints | slice) -> "Cells":
        return Cells(self.numbers[rows], self.classes[rows], self.levels)

    def without(self, numbers: Bools) -> "Cells":
        """With gaps in place of these numbers."""
        return Cells(np.where(numbers, np.nan, self.numbers), self.classes, self.levels)

    @property
    def spans(self) -> list[slice]:
        """Where each class column lies in ``matrix``."""
        edges = list(accumulate(self.levels, initial=self.numbers.shape[1]))
        return list(map(slice, edges, edges[1:]))

    @cached_property
    def matrix(self) -> Floats:
        marks = [
            codes[:, None] == np.arange(count)
            for codes, count in zip(self.classes.T, self.levels, strict=True)
        ]
        return np.hstack([self.numbers, *marks, np.ones((len(self.numbers), 1))])


@dataclass(frozen=True, eq=False)
class Misses:
    """For each row, its numbers and then its classes."""

    size: Floats  # in the model's standard errors; NaN where the cell is not judged
    expected: Floats  # a warped number, or a class


@dataclass(frozen=True, eq=False)
class CellModel:
    precision: Floats
    count: int  # of the rows behind it

    def misses(self, cells: Cells, fitted: Bools) -> Misses:
        shape = len(fitted), cells.numbers.shape[1] + len(cells.levels)
        size, expected = np.empty(shape), np.empty(shape)
        for rows, given in conditionals(cells.matrix, self.precision, fitted):
            saving, expected[rows] = _best_changes(cells.take(rows), given)
            leverage = np.maximum(given.distance[:, None] - saving, 0)
            unusual = (FREEDOM + self.count * leverage / (1 + leverage)) / (FREEDOM + shape[1])
            size[rows] = np.sqrt(self.count * saving / (1 + leverage) / unusual)
        return Misses(size, expected)


def fit_cells(cells: Cells) -> tuple[CellModel, Bools]:
    """Fit, and twice more without the oddest rows. Also returns the rows of the last fit."""
    clipped = Cells(cells.numbers.clip(-CLIP, CLIP), cells.classes, cells.levels)
    count, ridge = len(cells.numbers), _best_ridge(clipped)
    precision = refit(clipped.matrix, None, ridge)
    for _ in range(3 if np.isnan(cells.numbers).any() else 0):
        precision = refit(clipped.matrix, precision, ridge)
    model, fitted, judged = CellModel(precision, count), np.ones(count, bool), clipped
    for _ in range(2):
        size = model.misses(judged, fitted).size
        size /= np.fmax(column_quantiles(size, np.array([0.95])), 1)
        worst = np.nan_to_num(size).max(axis=1)
        # A value that was clipped stays out of the fits, however many of them there are.
        fitted = worst <= np.quantile(worst, 1 - TRIMMED_SHARE, method="lower")
        fitted &= ~_wild(cells.numbers)
        precision = refit(cells.matrix[fitted], model.precision, ridge)
        model, judged = CellModel(precision, int(fitted.sum())), cells
    return model, fitted


def _wild(numbers: Floats) -> Bools:
    """Rows with a value so far out that it alone would decide a fit, unless most rows have one."""
    wild = np.asarray((np.abs(numbers) > 3 * CLIP).any(axis=1))
    return wild & bool(wild.mean() < 0.25)


def _best_ridge(cells: Cells) -> float:
    """The one with the smallest leave-one-out errors."""
    count, width = cells.matrix.shape
    if count > PLENTY * width or not cells.numbers.size:
        return RIDGES[0]
    errors = []
    for ridge in RIDGES:
        model = CellModel(refit(cells.matrix, None, ridge), count)
        expected = model.misses(cells, np.ones(count, bool)).expected[:, : cells.numbers.shape[1]]
        errors.append(np.log(np.nanmean(np.abs(expected - cells.numbers), axis=0) + 1e-3).sum())
    return RIDGES[int(np.argmin(errors))]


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
