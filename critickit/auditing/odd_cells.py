"""Odd cells: those that the rest of their row explains worst."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from critickit.auditing.cell_model import (
    ArcsinhScaler,
    CellModel,
    Cells,
    Residuals,
    column_quantile,
    fit_cells,
)
from critickit.auditing.thresholds import FEW, RARE
from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import VALUES_PER_BLOCK, seeded_rows
from critickit.core.outliers import FAR, FEW_ROWS, nearest_power

MOST_FITTED = 20_000
#: The most rounds of backward elimination, each of which removes a row's worst cell.
MOST_ROUNDS = 4
#: The floor on a column's residual scale, in the model's own standard errors.
SMALLEST_SCALE = 0.3
#: How much more a value counts when it is alone in its column, or looks like a slip.
BONUS = 0.3
#: The least oddness that makes a finding. The threshold is higher in a small column.
LOWEST_BAR = 9.0
#: A finding must also far exceed the start of its column's tail: the oddest 0.5% of the cells,
#: and at least this many.
FEWEST_IN_TAIL = 8
#: Predictions are suggested if 95% of them miss by fewer deviations. The median misses by 2.
PREDICTABLE = 1.4


def odd_cells(
    numbers: Floats, classes: Ints, far: Bools, faulty: Bools, strictness: float, seed: int
) -> pd.DataFrame:
    """Score every cell against its prediction. Returns each row's oddest cell and all bad ones.

    Numbers have NaN at gaps. Classes count from 1, and 0 is never judged. The ``far`` numbers stay
    out of the fit and predict nothing. Their rows may yet explain them, unless they are known to
    be ``faulty``. ``strictness`` multiplies the bars.

    Each cell has a ``row``, a ``column`` (numbers first), its ``oddness``, the ``expected`` number
    or class, and whether it is ``bad``. A bad number may have a ``factor`` that would mend it, and
    says whether its column is ``predictable``.
    """
    count, width = numbers.shape
    sound = np.where(far, np.nan, numbers)
    # The sample has a value other than 0 of every column.
    sample = np.union1d(seeded_rows(count, MOST_FITTED, seed), (np.abs(sound) > 0).argmax(axis=0))
    scaler = ArcsinhScaler.fit(sound[sample])
    cells = Cells(scaler.apply(numbers), classes, tuple((classes.max(axis=0) + 1).tolist()))
    basis = cells.take(sample).without(far[sample])
    model, kept = fit_cells(basis)
    fitted = np.isin(np.arange(count), sample[kept])
    scales = ErrorScales.fit(basis, model.residuals(basis, kept), scaler)
    scales = replace(scales, bar=scales.bar * strictness)
    predictable = np.pad(scales.tolerance < PREDICTABLE, (0, len(cells.levels)))

    def judge(part: slice) -> pd.DataFrame:
        block = cells.take(part)
        suspects = far[part] & ~_true_extremes(model, block, far[part], faulty[part])
        oddness, expected, bad = _blame(model, scales, block, suspects, fitted[part])
        factors, flagged = np.full(bad.shape, np.nan), bad.any(axis=1)
        factors[flagged, :width] = scales.factors(numbers[part][flagged], expected[flagged, :width])
        expected[:, :width] = scaler.undo(expected[:, :width])
        at = np.nonzero(bad | (oddness.argmax(axis=1)[:, None] == range(bad.shape[1])))
        places = {"row": part.start + at[0], "column": at[1], "predictable": predictable[at[1]]}
        scores = {"oddness": oddness, "expected": expected, "bad": bad, "factor": factors}
        return pd.DataFrame(places | {name: each[at] for name, each in scores.items()})

    blocks = parallel.slices(count, 1 + VALUES_PER_BLOCK // len(model.precision))
    return pd.concat(parallel.run(judge, blocks, "Checking values"), ignore_index=True)


def _true_extremes(model: CellModel, cells: Cells, far: Bools, faulty: Bools) -> Bools:
    """The outliers that the rest of their row largely predicts, such as an elephant's weight."""
    rows, explained = np.flatnonzero((far & ~faulty).any(axis=1)), np.zeros_like(far)
    own = cells.take(rows).without(faulty[rows])
    expected = model.residuals(own, np.zeros(len(rows), bool)).expected[:, : far.shape[1]]
    explained[rows] = np.abs(own.numbers - expected) < np.abs(own.numbers) / 2
    return explained


def _blame(
    model: CellModel, scales: "ErrorScales", cells: Cells, far: Bools, fitted: Bools
) -> tuple[Floats, Floats, Bools]:
    """Backward elimination within each row. Returns the oddness, predictions and bad cells.

    One bad cell makes others of its row look odd, or masks them. So only the worst is blamed, and
    the row is then judged again without it.
    """
    width, rows = far.shape[1], np.arange(len(far))
    bad = np.pad(far, ((0, 0), (0, len(cells.levels))))
    oddness, expected = np.empty(bad.shape), np.empty(bad.shape)
    for _ in range(MOST_ROUNDS):
        own = cells.take(rows)
        residuals = _residuals(model, own, bad[rows, :width], fitted[rows])
        oddness[rows], expected[rows] = scales.oddness(own, residuals), residuals.expected
        # A missing class acts as a level, so a cell must also be odd with it integrated out.
        unsure = (oddness[rows] > scales.bar).any(axis=1) & (own.classes == 0).any(axis=1)
        if (again := rows[unsure]).size:
            blind = replace(cells.take(again), unknown=True)
            residuals = _residuals(model, blind, bad[again, :width], fitted[again])
            oddness[again] = np.minimum(oddness[again], scales.oddness(blind, residuals))
        worst = np.where(bad[rows], 0, oddness[rows]).argmax(axis=1)
        blamed = (oddness[rows, worst] > scales.bar[worst]) & ~bad[rows, worst]
        bad[rows[blamed], worst[blamed]] = True
        if not (rows := rows[blamed & (worst < width)]).size:
            break
    # A cell that was blamed first is cleared if it fits once the later ones are out.
    bad[:, :width] &= far | (oddness[:, :width] > LOWEST_BAR / FAR)
    return np.where(bad, oddness.clip(min=LOWEST_BAR), oddness), expected, bad


def _residuals(model: CellModel, cells: Cells, suspects: Bools, fitted: Bools) -> Residuals:
    """The residuals with suspect numbers left out of every prediction, though still judged."""
    residuals = model.residuals(cells.without(suspects), fitted & ~suspects.any(axis=1))
    for place in np.flatnonzero(suspects.any(axis=0)).tolist():
        rows = np.flatnonzero(suspects[:, place])
        others = suspects[rows] & (np.arange(suspects.shape[1]) != place)
        alone = model.residuals(cells.take(rows).without(others), np.zeros(len(rows), bool))
        residuals.size[rows, place] = alone.size[:, place]
        residuals.expected[rows, place] = alone.expected[:, place]
    return residuals


@dataclass(frozen=True, eq=False)
class ErrorScales:
    """Turns residuals into oddness. Real ones are not normal, so each column has its own scale."""

    scale: Floats  # of each column's misses
    bar: Floats  # the oddness that a finding in each column must pass
    class_scales: list[Floats]  # of each class, since a rare one is often unexpected
    ordered: list[Floats]  # each number column's scaled values
    #: For each number column: how far 95% of its values lie from their predictions, when scaled.
    tolerance: Floats
    scaler: ArcsinhScaler

    @classmethod
    def fit(cls, cells: Cells, residuals: Residuals, scaler: ArcsinhScaler) -> "ErrorScales":
        count, width = cells.numbers.shape
        scale = _scale(residuals.size)
        # Where most rows hold one value, their small misses say nothing about the others.
        commonest = column_quantile(cells.numbers, 0.5)
        others = np.where(cells.numbers == commonest, np.nan, residuals.size[:, :width])
        scale[:width] = np.fmax(scale[:width], _scale(others))
        class_scales = []
        for place, (codes, levels) in enumerate(zip(cells.classes.T, cells.levels, strict=True)):
            own = codes[:, None] == range(levels)
            sizes = np.where(own, residuals.size[:, [width + place]], np.nan)
            class_scales.append(np.fmax(_scale(sizes), 1))
        ordered = [np.sort(column[~np.isnan(column)]) for column in cells.numbers.T]
        misses = np.abs(cells.numbers - residuals.expected[:, :width])
        tolerance = column_quantile(misses, 1 - RARE)
        unbarred = cls(scale, np.zeros(len(scale)), class_scales, ordered, tolerance, scaler)
        ranked = np.sort(unbarred.oddness(cells, residuals), axis=0)
        tail = ranked[-max(FEWEST_IN_TAIL, count // 200)]
        # A rule among classes that has many exceptions makes each of them look impossible.
        excess = np.maximum(FAR * tail[width:] / LOWEST_BAR, 1)
        tail[width:] /= excess
        class_scales = [scales * by for scales, by in zip(class_scales, excess, strict=True)]
        lowest = LOWEST_BAR * (1 + FEW_ROWS / np.isfinite(residuals.size).sum(axis=0).clip(min=1))
        bar = np.maximum(lowest, FAR * tail)
        return replace(unbarred, bar=bar, class_scales=class_scales)

    def oddness(self, cells: Cells, residuals: Residuals) -> Floats:
        """Standardise the residuals, with a bonus for likely slips. A cell not judged gets 0."""
        width = cells.numbers.shape[1]
        oddness, expected = residuals.size / self.scale, residuals.expected[:, :width]
        for place, scales in enumerate(self.class_scales):
            own = scales[cells.classes[:, place]]
            oddness[:, width + place] = residuals.size[:, width + place] / own
        for place, ordered in enumerate(self.ordered):
            values, guess = cells.numbers[:, place], expected[:, place]
            oddness[:, place] *= 1 + BONUS * _isolation(values, ordered)
            # Only the part of a miss within the column's range counts. The rest is extrapolation.
            oddness[:, place] *= _share(values - guess.clip(*ordered[[0, -1]]), values - guess)
        oddness[:, :width] *= 1 + BONUS * self._mended(cells.numbers, expected)
        return np.nan_to_num(oddness)

    def factors(self, values: Floats, expected: Floats) -> Floats:
        """For each number: −1 or the power of ten that alone suits its prediction, or else NaN."""
        power = _power_towards(values, self.scaler.undo(expected))
        tried = np.array([power, power * 10, power / 10, np.full(power.shape, -1)])
        mended = self.scaler.apply(values * tried)
        ends = np.reshape([(own[0], own[-1]) for own in self.ordered], (-1, 2)).T
        within = np.abs(mended - mended.clip(*ends)) < SMALLEST_SCALE
        fits = (np.abs(mended - expected) < 1.5 * self.tolerance) & within & (tried != 1)
        return np.where(fits.sum(axis=0) == 1, (tried * fits).sum(axis=0), np.nan)

    def _mended(self, scaled: Floats, expected: Floats) -> Floats:
        """The share of each residual that a shifted decimal point explains; 1 for a rare zero."""
        values = self.scaler.undo(scaled)
        moved = values * _power_towards(values, self.scaler.undo(expected)).clip(1e-3, 1e3)
        left = np.abs(self.scaler.apply(moved) - expected)
        zeros = self.scaler.apply(np.zeros(len(self.ordered)))
        shares = [(own == zero).mean() for own, zero in zip(self.ordered, zeros, strict=True)]
        # Where about zero is expected, some power of ten would mend any value.
        from_zero = np.abs(zeros - expected)
        mended = 1 - _share(left, np.minimum(np.abs(scaled - expected), from_zero))
        rare_zero = (scaled == zeros) & (np.array(shares) < RARE)
        return np.where(rare_zero, 1, mended * from_zero.clip(max=1))


def _power_towards(values: Floats, expected: Floats) -> Floats:
    """The power of ten that takes each value nearest to its prediction."""
    return nearest_power(expected / np.abs(values).clip(min=1e-150))


def _share(part: Floats, whole: Floats) -> Floats:
    return np.asarray((np.abs(part) / np.abs(whole).clip(min=1e-12)).clip(max=1))


def _scale(sizes: Floats) -> Floats:
    """A robust scale from the 95% quantile, raised to its geometric mean with that from the 99%."""
    body, tail = (column_quantile(sizes, 1 - each) / ndtri(1 - each / 2) for each in (RARE, FEW))
    body = np.fmax(body, SMALLEST_SCALE)
    return np.asarray(np.sqrt(body * np.fmax(body, tail)))


def _isolation(values: Floats, ordered: Floats) -> Floats:
    """Each value's distance to its k-th nearest in the column, in deviations and capped at 1."""
    few = min(max(2, len(ordered) // 200), len(ordered))
    lows, highs = ordered[: len(ordered) - few + 1], ordered[few - 1 :]
    after = np.searchsorted((lows + highs) / 2, values)
    runs = np.clip([after - 1, after], 0, len(lows) - 1)
    return np.asarray(np.maximum(values - lows[runs], highs[runs] - values).min(axis=0).clip(max=1))
