"""Each row's oddest cell: the one that its other cells explain worst."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from critickit.auditing.cell_model import (
    CLIP,
    ArcsinhScaler,
    CellModel,
    Cells,
    Residuals,
    column_quantiles,
    fit_cells,
)
from critickit.auditing.outlying import (
    RARE_ZEROS,
    beyond_gap,
    detached_values,
    masking_values,
    placeholder_values,
    towering_values,
)
from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import VALUES_PER_BLOCK, seeded_rows
from critickit.core.nearest_rows import rough_squared_distances, smallest
from critickit.core.parallel import slices

MOST_FITTED = 20_000
#: So many of the oddest rows, if they are this odd, are compared with the rows that are like them.
SECOND_LOOKS, WORTH_A_SECOND_LOOK = 1000, 2.5
#: A value looks like a slip where a power of ten mends this share of its miss.
MENDED = 0.9
#: This oddness makes a detached value a finding, however few the rows or long the column's tail.
BLATANT_BAR = 10.0
#: A row has two slips where its worst cell misses by this much, and then the next by this much.
FIRST_OF_TWO, SECOND_OF_TWO = 3.5, 8.0

SHARES = np.array([0.95, 0.99])
NORMAL = ndtri((1 + SHARES) / 2)
#: No column's errors count as smaller than this, in the model's own standard errors.
SMALLEST_SCALE = 0.3
#: How much more a value counts when it is alone in its column, and when it looks like a slip.
LONELY, SLIP = 0.3, 0.3
#: A finding passes this oddness, which is doubled for a column with as few values as this.
LOWEST_BAR, FEW_ROWS = 9.0, 40
#: It is also this many times as odd as the start of the column's tail: its oddest 0.5%, or so many.
BEYOND_TAIL, FEWEST_IN_TAIL = 3.0, 8
#: The most oddness at which the tail of a column of classes may begin.
CLASS_TAIL = 3.0

PEERS = 15
#: The share of the scale that comes from the peers' errors.
LOCAL_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class OddCells:
    """One entry a row. Columns count the numbers and then the classes."""

    oddness: Floats  # in the column's usual errors; 0 if no cell could be judged
    column: Ints
    expected: Floats  # a number in its own units, or a class
    bar: Floats  # the oddness that the tail of that column's errors makes unsurprising


def odd_cells(numbers: Floats, classes: Ints, groupings: list[Ints], seed: int) -> OddCells:
    """Numbers have NaN at gaps. Classes count from 1, and 0 is never judged.

    ``groupings`` are further classes, which predict nothing but may set their rows apart.
    """
    count = len(numbers)
    sample = _sample(numbers, seed)
    detached = detached_values(numbers)
    apart = detached | beyond_gap(numbers)
    towering = towering_values(numbers) & apart
    masking = masking_values(numbers, detached & (numbers != 0), [*classes.T, *groupings])
    scaler = ArcsinhScaler.fit(np.where(masking, np.nan, numbers)[sample])
    levels = tuple((classes.max(axis=0) + 1).tolist())
    cells = Cells(scaler.apply(numbers), classes, levels)
    placeholders = placeholder_values(numbers, cells.numbers)
    suspects = placeholders | masking
    trusted = cells.without(suspects)

    basis = trusted.take(sample)
    model, kept = fit_cells(basis)
    fitted = np.isin(np.arange(count), sample[kept])
    known = model.residuals(basis, kept)
    scales = ErrorScales.fit(basis, known, scaler)

    tallies = placeholders.sum(axis=0)

    def judge(rows: slice) -> tuple[Floats, Ints, Floats, Floats]:
        part, own = cells.take(rows), fitted[rows]
        residuals = _residuals(model, part, suspects[rows], own)
        twice, pairs = _pairs(model, part.without(placeholders[rows]), residuals.size, scales.scale)
        again = _residuals(model, part.take(twice), pairs | suspects[rows][twice], own[twice])
        residuals.size[twice], residuals.expected[twice] = again.size, again.expected
        _excuse_unknown_classes(model, trusted.take(rows), residuals, own)
        oddness = scales.oddness(part, residuals)
        # Among sizes a minus sign is wrong, however little it moves the value.
        negative = placeholders[rows] & detached[rows] & (numbers[rows] < 0)
        oddness[:, : len(tallies)] *= 1 + (negative | towering[rows])
        worst = _one_name(oddness.argmax(axis=1), placeholders[rows] * tallies)
        bars = scales.bars(part.numbers, residuals, apart[rows])
        cell = np.arange(len(worst)), worst
        return oddness.max(axis=1), worst, residuals.expected[cell], bars[cell]

    blocks = parallel.slices(count, 1 + VALUES_PER_BLOCK // len(model.precision))
    parts = parallel.run(judge, blocks, "Checking values")
    oddness, column, expected, bar = map(np.concatenate, zip(*parts, strict=True))

    leaders = np.argsort(-oddness, kind="stable")[:SECOND_LOOKS]
    leaders = leaders[(oddness[leaders] > WORTH_A_SECOND_LOOK) & (column[leaders] < len(tallies))]
    places = column[leaders]
    oddness[leaders] *= local_factors(
        Errors(leaders, trusted.take(leaders), cells.numbers[leaders, places] - expected[leaders]),
        places,
        Errors(sample, basis, basis.numbers - known.expected[:, : len(tallies)]),
        model.precision,
    )
    rows = np.flatnonzero(column < len(tallies))
    expected[rows] = scaler.of(column[rows]).undo(expected[rows])
    return OddCells(oddness, column, expected, bar)


def _sample(numbers: Floats, seed: int) -> Ints:
    """Seeded rows, with a value other than 0 of every column among them."""
    needed = (np.abs(numbers) > 0).argmax(axis=0)
    return np.union1d(seeded_rows(len(numbers), MOST_FITTED, seed), needed)


def _excuse_unknown_classes(
    model: CellModel, cells: Cells, residuals: Residuals, fitted: Bools
) -> None:
    """A gap among classes predicts like a class. Where that makes a cell odd, it is left out."""
    odd = (residuals.size > FIRST_OF_TWO).any(axis=1)
    rows = np.flatnonzero(odd & (cells.classes == 0).any(axis=1))
    again = model.residuals(replace(cells.take(rows), unknown=True), fitted[rows])
    milder = again.size < residuals.size[rows]
    residuals.size[rows] = np.where(milder, again.size, residuals.size[rows])
    residuals.expected[rows] = np.where(milder, again.expected, residuals.expected[rows])


def _one_name(worst: Ints, tallies: Ints) -> Ints:
    """A row with several placeholders is named for the commonest, so that all are told as one."""
    tallies = np.pad(tallies, ((0, 0), (0, worst.max() + 1)))
    return np.where(tallies[np.arange(len(worst)), worst] > 0, tallies.argmax(axis=1), worst)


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


def _pairs(model: CellModel, cells: Cells, sizes: Floats, scale: Floats) -> tuple[Ints, Bools]:
    """Rows with two slips, and those cells. Each would pass for the other's excuse."""
    width = cells.numbers.shape[1]
    sizes = np.nan_to_num(sizes[:, :width])
    rows = np.flatnonzero(sizes.max(axis=1, initial=0) > FIRST_OF_TWO)
    if not rows.size:
        return rows, np.zeros((0, width), bool)
    first = sizes[rows].argmax(axis=1)[:, None] == np.arange(width)
    rest = cells.take(rows).without(first)
    sizes = np.nan_to_num(model.residuals(rest, np.zeros(len(rows), bool)).size[:, :width])
    second = sizes.argmax(axis=1)[:, None] == np.arange(width)
    # In a true extreme, the second value is odd by itself, and no odder beside the rest.
    by_itself = np.abs(rest.numbers) / model.deviations[:width]
    second &= (sizes > SECOND_OF_TWO * scale[:width]) & (sizes > 2 * by_itself)
    both = second.any(axis=1)
    return rows[both], (first | second)[both]


@dataclass(frozen=True, eq=False)
class ErrorScales:
    scale: Floats  # of each column's misses
    bar: Floats  # the oddness that a finding in each column must pass
    class_scales: list[Floats]  # of each class, since a rare one is often unexpected
    ordered: list[Floats]  # each number column's values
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
        unbarred = cls(scale, np.zeros(len(scale)), class_scales, ordered, scaler)
        tail = np.sort(unbarred.oddness(cells, residuals), axis=0)[
            -max(FEWEST_IN_TAIL, count // 200)
        ]
        # A rule among classes that has many exceptions makes each of them look impossible.
        excess = np.maximum(tail[width:] / CLASS_TAIL, 1)
        tail[width:] /= excess
        class_scales = [scales * by for scales, by in zip(class_scales, excess, strict=True)]
        bar = np.maximum(_lowest_bar(np.isfinite(residuals.size).sum(axis=0)), BEYOND_TAIL * tail)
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
            oddness[:, place] *= 1 + LONELY * _loneliness(values, ordered)
            # A prediction beyond all that the column holds is a line drawn too far.
            within = expected[:, place].clip(ordered[0], ordered[-1])
            oddness[:, place] *= _share(values - within, values - expected[:, place])
        oddness[:, :width] *= 1 + SLIP * self.slips(cells.numbers, residuals)
        return np.nan_to_num(oddness)

    def bars(self, scaled: Floats, residuals: Residuals, apart: Bools) -> Floats:
        """The oddness that each cell must pass. A column's tail excuses no likely slip.

        Few rows predict so loosely that some power of ten will often seem to mend an honest value.
        """
        bars = np.tile(self.bar, (len(scaled), 1))
        own = bars[:, : scaled.shape[1]]
        mended = (self.slips(scaled, residuals) > MENDED) & self._uncommon(scaled)
        mended &= scaled != self.scaler.apply(np.zeros(len(self.ordered)))
        lowest = _lowest_bar(np.array([len(each) for each in self.ordered]))
        np.minimum(own, lowest.clip(min=BLATANT_BAR), out=own, where=mended)
        np.minimum(own, BLATANT_BAR, out=own, where=apart)
        return bars

    def _uncommon(self, scaled: Floats) -> Bools:
        """Whether fewer rows than make a tail have just this value."""
        counts = [
            ordered.searchsorted(values, "right") - ordered.searchsorted(values)
            for ordered, values in zip(self.ordered, scaled.T, strict=True)
        ]
        return np.asarray(np.reshape(counts, scaled.T.shape).T < FEWEST_IN_TAIL)

    def slips(self, scaled: Floats, residuals: Residuals) -> Floats:
        """The share of the miss that moving the decimal point would mend, or 1 for a rare zero."""
        expected = residuals.expected[:, : scaled.shape[1]]
        values = self.scaler.undo(scaled)
        sizes = np.log10(np.abs([self.scaler.undo(expected), values]).clip(min=1e-150))
        moved = values * 10 ** (sizes[0] - sizes[1]).round().clip(-3, 3)
        left = np.abs(self.scaler.apply(moved) - expected)
        zeros = self.scaler.apply(np.zeros(len(self.ordered)))
        rare = [
            (own == zero).mean() < RARE_ZEROS for own, zero in zip(self.ordered, zeros, strict=True)
        ]
        # Where about zero is expected, some power of ten would mend any value.
        from_zero = np.abs(zeros - expected)
        mended = 1 - _share(left, np.minimum(np.abs(scaled - expected), from_zero))
        return np.where((scaled == zeros) & np.array(rare, bool), 1, mended * from_zero.clip(max=1))


def _lowest_bar(counts: Ints) -> Floats:
    return np.asarray(LOWEST_BAR * (1 + FEW_ROWS / counts.clip(min=1)))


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


@dataclass(frozen=True, eq=False)
class Errors:
    """Some rows, and how far their numbers lie from the model's predictions."""

    rows: Ints
    cells: Cells
    errors: Floats

    def points(self) -> Floats:
        return np.asarray(np.nan_to_num(self.cells.matrix).clip(-CLIP, CLIP))


def local_factors(odd: Errors, columns: Ints, usual: Errors, precision: Floats) -> Floats:
    """What to multiply each oddness by. ``odd`` has one error a row, in the column given for it."""
    factors, own, pool = np.ones(len(columns)), odd.points(), usual.points()
    for column in np.unique(columns).tolist():
        known = np.flatnonzero(np.isfinite(usual.errors[:, column]))
        if len(known) <= 2 * PEERS:
            continue
        # Rows are alike in so far as they agree in the columns that predict this one.
        weights = np.sqrt(np.abs(precision[column])) * (np.arange(len(precision)) != column)
        weighted, errors = pool[known] * weights, usual.errors[known, column]
        asking = np.flatnonzero(columns == column)
        for part in slices(len(asking), 1 + VALUES_PER_BLOCK // len(known)):
            places = asking[part]
            tile = rough_squared_distances(own[places] * weights, weighted)
            tile[odd.rows[places, None] == usual.rows[known]] = np.inf
            factors[places] = _factor(odd.errors[places], errors[smallest(tile, PEERS)], errors)
    return factors


def _factor(own: Floats, peers: Floats, errors: Floats) -> Floats:
    """Below 1 where the peers miss in the same direction, or by more than most rows do."""
    shared = np.sort(peers)[:, PEERS // 2]
    spread = _four_fifths(peers - shared[:, None])
    usual = _four_fifths(errors).clip(min=1e-9)
    scale = np.sqrt((1 - LOCAL_SHARE) * usual**2 + LOCAL_SHARE * spread**2)
    return np.asarray(np.abs(1 - shared / own / 2).clip(max=1.5) * usual / scale)


def _four_fifths(errors: Floats) -> Floats:
    """The size that 80% of the errors stay within."""
    return np.asarray(np.sort(np.abs(errors))[..., (errors.shape[-1] - 1) * 4 // 5])
