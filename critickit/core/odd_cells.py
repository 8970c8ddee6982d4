"""Each row's oddest cell: the one that its other cells explain worst."""

from dataclasses import dataclass

import numpy as np

from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import VALUES_PER_BLOCK, seeded_rows
from critickit.core.cell_model import CLIP, CellModel, Cells, Misses, fit_cells
from critickit.core.nearest_rows import smallest, squared_gaps
from critickit.core.warps import Warp, column_quantiles
from critickit.core.yardsticks import Yardsticks

MOST_FITTED = 20_000
#: So many of the oddest rows are compared with so many rows that are like them.
SECOND_LOOKS, PEERS = 1000, 15
#: The share of the yardstick that comes from the errors of those rows.
LOCAL_SHARE = 0.3
#: A zero is a likely placeholder where at most this share are zero, this far below the rest.
RARE_ZEROS, ZERO_GAP = 0.05, 1.0
#: A row has two slips where its worst cell misses by this much, and then the next by this much.
FIRST_OF_TWO, SECOND_OF_TWO = 3.5, 8.0


@dataclass(frozen=True, eq=False)
class OddCells:
    """One entry a row. Columns count the numbers and then the classes."""

    oddness: Floats  # in the column's usual errors; 0 if no cell could be judged
    column: Ints
    expected: Floats  # a number in its own units, or a class
    bar: Floats  # the oddness that the tail of that column's errors makes unsurprising


def odd_cells(numbers: Floats, classes: Ints, seed: int) -> OddCells:
    """Numbers have NaN at gaps. Classes count from 1, and 0 is never judged."""
    count = len(numbers)
    sample = _sample(numbers, seed)
    warp = Warp.fit(numbers[sample])
    levels = tuple((classes.max(axis=0) + 1).tolist())
    cells = Cells(warp.apply(numbers), classes, levels)
    placeholders = _placeholders(numbers, cells.numbers)
    trusted = cells.without(placeholders)

    model, kept = fit_cells(trusted.take(sample))
    fitted = np.isin(np.arange(count), sample[kept])
    known = model.misses(trusted.take(sample), kept)
    yardsticks = Yardsticks.fit(trusted.take(sample), known, warp)

    tallies = placeholders.sum(axis=0)

    def judge(rows: slice) -> tuple[Floats, Ints, Floats]:
        part = cells.take(rows)
        misses = _misses(model, part, placeholders[rows], fitted[rows])
        twice, pairs = _pairs(model, trusted.take(rows), misses.size, yardsticks.scale)
        again = _misses(
            model, part.take(twice), pairs | placeholders[rows][twice], fitted[rows][twice]
        )
        misses.size[twice], misses.expected[twice] = again.size, again.expected
        oddness = yardsticks.oddness(part, misses)
        worst = _one_name(oddness.argmax(axis=1), placeholders[rows] * tallies)
        return oddness.max(axis=1), worst, misses.expected[np.arange(len(worst)), worst]

    blocks = parallel.slices(count, 1 + VALUES_PER_BLOCK // len(model.precision))
    parts = parallel.run(judge, blocks, "Checking values")
    oddness, column, expected = map(np.concatenate, zip(*parts, strict=True))

    leaders = np.argsort(-oddness, kind="stable")[:SECOND_LOOKS]
    for place in np.unique(column[column < numbers.shape[1]]).tolist():
        rows = leaders[(column[leaders] == place) & (oddness[leaders] > 0)]
        errors = trusted.numbers[sample, place] - known.expected[:, place]
        if rows.size and np.isfinite(errors).sum() > 2 * PEERS:
            peers = _peers(trusted, model, place, rows, sample)
            own = cells.numbers[rows, place] - expected[rows]
            oddness[rows] *= _local_factor(own, errors[peers], errors)
        rows = np.flatnonzero(column == place)
        expected[rows] = warp.of(place).undo(expected[rows])
    return OddCells(oddness, column, expected, yardsticks.bar[column])


def _sample(numbers: Floats, seed: int) -> Ints:
    """Seeded rows, with a value other than 0 of every column among them."""
    needed = (np.abs(numbers) > 0).argmax(axis=0)
    return np.union1d(seeded_rows(len(numbers), MOST_FITTED, seed), needed)


def _placeholders(numbers: Floats, warped: Floats) -> Bools:
    """Rare zeros far below a positive column. They often come several to a row, and agree."""
    zero = numbers == 0
    least = np.where(numbers > 0, warped, np.inf).min(axis=0)
    rare = zero.sum(axis=0) <= RARE_ZEROS * (numbers > 0).sum(axis=0)
    return np.asarray(zero & rare & ~(numbers < 0).any(axis=0) & (least - warped > ZERO_GAP))


def _one_name(worst: Ints, tallies: Ints) -> Ints:
    """A row with several placeholders is named for the commonest, so that all are told as one."""
    tallies = np.pad(tallies, ((0, 0), (0, worst.max() + 1)))
    return np.where(tallies[np.arange(len(worst)), worst] > 0, tallies.argmax(axis=1), worst)


def _misses(model: CellModel, cells: Cells, suspects: Bools, fitted: Bools) -> Misses:
    """A suspect number predicts nothing, and is judged by the cells that are not suspect."""
    misses = model.misses(cells.without(suspects), fitted & ~suspects.any(axis=1))
    for place in np.flatnonzero(suspects.any(axis=0)).tolist():
        rows = np.flatnonzero(suspects[:, place])
        others = suspects[rows] & (np.arange(suspects.shape[1]) != place)
        alone = model.misses(cells.take(rows).without(others), np.zeros(len(rows), bool))
        misses.size[rows, place] = alone.size[:, place]
        misses.expected[rows, place] = alone.expected[:, place]
    return misses


def _pairs(model: CellModel, cells: Cells, sizes: Floats, scale: Floats) -> tuple[Ints, Bools]:
    """Rows with two slips, and those cells. Each would pass for the other's excuse."""
    width = cells.numbers.shape[1]
    sizes = np.nan_to_num(sizes[:, :width])
    rows = np.flatnonzero(sizes.max(axis=1, initial=0) > FIRST_OF_TWO)
    if not rows.size:
        return rows, np.zeros((0, width), bool)
    first = sizes[rows].argmax(axis=1)[:, None] == np.arange(width)
    rest = cells.take(rows).without(first)
    sizes = np.nan_to_num(model.misses(rest, np.zeros(len(rows), bool)).size[:, :width])
    second = sizes.argmax(axis=1)[:, None] == np.arange(width)
    # In a true extreme, the second value is odd by itself, and no odder beside the rest.
    second &= (sizes > SECOND_OF_TWO * scale[:width]) & (sizes > 2 * np.abs(rest.numbers))
    both = second.any(axis=1)
    return rows[both], (first | second)[both]


def _peers(cells: Cells, model: CellModel, place: int, rows: Ints, sample: Ints) -> Ints:
    """The places in the sample of the rows nearest to these, in the columns that predict one."""
    weights = np.sqrt(np.abs(model.precision[place]))
    weights[place] = 0
    usable = np.flatnonzero(~np.isnan(cells.numbers[sample, place]))
    own, pool = (
        np.nan_to_num(cells.take(each).matrix).clip(-CLIP, CLIP) * weights
        for each in (rows, sample[usable])
    )
    found = []
    for part in parallel.slices(len(rows), 1 + VALUES_PER_BLOCK // len(pool)):
        tile = squared_gaps(own[part], pool)
        tile[rows[part, None] == sample[usable]] = np.inf
        found.append(usable[smallest(tile, PEERS)])
    return np.concatenate(found)


def _local_factor(own: Floats, peers: Floats, errors: Floats) -> Floats:
    """Below 1 where similar rows miss in the same direction, or by more than most rows do."""
    usual = max(column_quantiles(np.abs(errors)[:, None], np.array([0.8])).item(), 1e-9)
    shared = np.median(peers, axis=1)
    spread = np.quantile(np.abs(peers - shared[:, None]), 0.8, axis=1)
    yardstick = np.sqrt((1 - LOCAL_SHARE) * usual**2 + LOCAL_SHARE * spread**2)
    return np.asarray(np.abs(1 - shared / own / 2).clip(max=1.5) * usual / yardstick)
