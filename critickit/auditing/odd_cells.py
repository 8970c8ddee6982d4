"""Odd cells: those that the rest of their row explains worst."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from critickit.auditing.cell_model import (
    ArcsinhScaler,
    CellModel,
    Cells,
    Residuals,
    column_quantiles,
    fit_cells,
)
from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import VALUES_PER_BLOCK, seeded_rows
from critickit.core.outliers import FEW_ROWS

MOST_FITTED = 20_000
#: A row is judged again without its worst cell, so many times at most.
MOST_ROUNDS = 4

SHARES = np.array([0.95, 0.99])
NORMAL = ndtri((1 + SHARES) / 2)
#: No column's errors count as smaller than this, in the model's own standard errors.
SMALLEST_SCALE = 0.3
#: How much more a value counts when it is alone in its column, or looks like a slip.
BONUS = 0.3
#: A finding passes this oddness, and more in a small column.
LOWEST_BAR = 9.0
#: It is also this many times as odd as the start of the column's tail: its oddest 0.5%, or so many.
BEYOND_TAIL, FEWEST_IN_TAIL = 3.0, 8


@dataclass(frozen=True, eq=False)
class Judged:
    """Some cells. Columns count the numbers and then the classes."""

    rows: Ints
    columns: Ints
    oddness: Floats  # in the column's usual errors; 0 if the cell could not be judged
    expected: Floats  # a scaled number, or a class

    @classmethod
    def joined(cls, parts: "tuple[Judged, ...]") -> "Judged":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True, eq=False)
class OddCells:
    oddest: Judged  # each row's
    bad: Judged  # the far cells that nothing explains, and those that pass their column's bar
    scales: "ErrorScales"


def odd_cells(
    numbers: Floats, classes: Ints, far: Bools, faulty: Bools, strictness: float, seed: int
) -> OddCells:
    """Numbers have NaN at gaps. Classes count from 1, and 0 is never judged.

    The ``far`` numbers stay out of the fit, and predict nothing. Their rows may yet explain
    them, unless they are known to be ``faulty``. ``strictness`` multiplies the bars.
    """
    count = len(numbers)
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

    def judge(part: slice) -> tuple[Judged, Judged]:
        rows, block = np.arange(count)[part], cells.take(part)
        suspects = far[part] & ~_true_extremes(model, block, far[part], faulty[part])
        oddness, expected, bad = _peel(model, scales, block, suspects, fitted[part])
        oddest = np.arange(len(rows)), oddness.argmax(axis=1)
        first, second = (
            Judged(rows[at[0]], at[1], oddness[at], expected[at]) for at in (oddest, bad.nonzero())
        )
        return first, second

    blocks = parallel.slices(count, 1 + VALUES_PER_BLOCK // len(model.precision))
    oddest, bad = zip(*parallel.run(judge, blocks, "Checking values"), strict=True)
    return OddCells(Judged.joined(oddest), Judged.joined(bad), scales)


def _true_extremes(model: CellModel, cells: Cells, far: Bools, faulty: Bools) -> Bools:
    """The far cells that their row predicts for the most part, as it does an elephant's weight."""
    rows, explained = np.flatnonzero((far & ~faulty).any(axis=1)), np.zeros_like(far)
    own = cells.take(rows).without(faulty[rows])
    expected = model.residuals(own, np.zeros(len(rows), bool)).expected[:, : far.shape[1]]
    explained[rows] = np.abs(own.numbers - expected) < np.abs(own.numbers) / 2
    return explained


def _peel(
    model: CellModel, scales: "ErrorScales", cells: Cells, far: Bools, fitted: Bools
) -> tuple[Floats, Floats, Bools]:
    """Every cell's oddness and prediction, and which are bad.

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
        # A gap among classes predicts like a class, but that alone convicts no cell.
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
    bad[:, :width] &= far | (oddness[:, :width] > LOWEST_BAR / BEYOND_TAIL)
    return np.where(bad, oddness.clip(min=LOWEST_BAR), oddness), expected, bad


def _residuals(model: CellModel, cells: Cells, suspects: Bools, fitted: Bools) -> Residuals:
    """A suspect number predicts nothing, and is judged by the cells that are not suspect."""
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
        commonest = column_quantiles(cells.numbers, np.array([0.5]))
        others = np.where(cells.numbers == commonest, np.nan, residuals.size[:, :width])
        scale[:width] = np.fmax(scale[:width], _scale(others))
        class_scales = [
            np.fmax(_scale(np.where(codes[:, None] == range(levels), size[:, None], np.nan)), 1)
            for codes, levels, size in zip(
                cells.classes.T, cells.levels, residuals.size.T[width:], strict=True
            )
        ]
        ordered = [np.sort(column[~np.isnan(column)]) for column in cells.numbers.T]
        misses = np.abs(cells.numbers - residuals.expected[:, :width])
        tolerance = column_quantiles(misses, SHARES[:1])[0]
        unbarred = cls(scale, np.zeros(len(scale)), class_scales, ordered, tolerance, scaler)
        ranked = np.sort(unbarred.oddness(cells, residuals), axis=0)
        tail = ranked[-max(FEWEST_IN_TAIL, count // 200)]
        # A rule among classes that has many exceptions makes each of them look impossible.
        excess = np.maximum(BEYOND_TAIL * tail[width:] / LOWEST_BAR, 1)
        tail[width:] /= excess
        class_scales = [scales * by for scales, by in zip(class_scales, excess, strict=True)]
        lowest = LOWEST_BAR * (1 + FEW_ROWS / np.isfinite(residuals.size).sum(axis=0).clip(min=1))
        bar = np.maximum(lowest, BEYOND_TAIL * tail)
        return replace(unbarred, bar=bar, class_scales=class_scales)

    def oddness(self, cells: Cells, residuals: Residuals) -> Floats:
        """Of every cell, and 0 for one that is not judged."""
        width = cells.numbers.shape[1]
        oddness, expected = residuals.size / self.scale, residuals.expected[:, :width]
        for place, (codes, scales) in enumerate(
            zip(cells.classes.T, self.class_scales, strict=True), width
        ):
            oddness[:, place] = residuals.size[:, place] / scales[codes]
        for place, ordered in enumerate(self.ordered):
            values = cells.numbers[:, place]
            oddness[:, place] *= 1 + BONUS * _loneliness(values, ordered)
            # A prediction beyond all that the column holds is a line drawn too far.
            within = expected[:, place].clip(ordered[0], ordered[-1])
            oddness[:, place] *= _share(values - within, values - expected[:, place])
        oddness[:, :width] *= 1 + BONUS * self._mended(cells.numbers, expected)
        return np.nan_to_num(oddness)

    def factors(self, columns: Ints, values: Floats, expected: Floats) -> Floats:
        """For some cells: −1 or the power of ten that alone suits the prediction, or else NaN."""
        scaler, reach = self.scaler.of(columns), 1.5 * self.tolerance[columns]
        power = _nearest_power(values, scaler.undo(expected))
        tried = np.array([power, power * 10, power / 10, np.full(len(power), -1)])
        ends = np.array([(own[0], own[-1]) for own in self.ordered])[columns].T
        mended = scaler.apply(values * tried)
        within = np.abs(mended - mended.clip(*ends)) < SMALLEST_SCALE
        fits = (np.abs(mended - expected) < reach) & within & (tried != 1)
        return np.where(fits.sum(axis=0) == 1, (tried * fits).sum(axis=0), np.nan)

    def _mended(self, scaled: Floats, expected: Floats) -> Floats:
        """The share of the miss that moving the decimal point would mend, or 1 for a rare zero."""
        values = self.scaler.undo(scaled)
        moved = values * _nearest_power(values, self.scaler.undo(expected)).clip(1e-3, 1e3)
        left = np.abs(self.scaler.apply(moved) - expected)
        zeros = self.scaler.apply(np.zeros(len(self.ordered)))
        shares = [(own == zero).mean() for own, zero in zip(self.ordered, zeros, strict=True)]
        # Where about zero is expected, some power of ten would mend any value.
        from_zero = np.abs(zeros - expected)
        mended = 1 - _share(left, np.minimum(np.abs(scaled - expected), from_zero))
        rare_zero = (scaled == zeros) & (np.array(shares) < 1 - SHARES[0])
        return np.where(rare_zero, 1, mended * from_zero.clip(max=1))


def _nearest_power(values: Floats, expected: Floats) -> Floats:
    sizes = np.log10(np.abs([expected, values]).clip(1e-150, 1e150))
    return np.asarray(10 ** (sizes[0] - sizes[1]).round().clip(-12, 12))


def _share(part: Floats, whole: Floats) -> Floats:
    return np.asarray((np.abs(part) / np.abs(whole).clip(min=1e-12)).clip(max=1))


def _scale(sizes: Floats) -> Floats:
    """By the 95% quantile, and halfway to the 99% one where the tail is heavier than a normal's."""
    body, tail = column_quantiles(sizes, SHARES) / NORMAL[:, None]
    body = np.fmax(body, SMALLEST_SCALE)
    return np.asarray(np.sqrt(body * np.fmax(body, tail)))


def _loneliness(values: Floats, ordered: Floats) -> Floats:
    """From 0 to 1: how far it is, in deviations, to the nearest few values of the column."""
    few = min(max(2, len(ordered) // 200), len(ordered))
    lows, highs = ordered[: len(ordered) - few + 1], ordered[few - 1 :]
    after = np.searchsorted((lows + highs) / 2, values)
    runs = np.clip([after - 1, after], 0, len(lows) - 1)
    return np.asarray(np.maximum(values - lows[runs], highs[runs] - values).min(axis=0).clip(max=1))
