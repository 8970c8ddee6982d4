"""Each row's oddest cell: the one that its other cells explain worst."""

from dataclasses import dataclass

import numpy as np

from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.audit.cell_model import CellModel, Cells, Misses, fit_cells
from critickit.core.audit.peers import Errors, local_factors
from critickit.core.audit.warps import Warp
from critickit.core.audit.yardsticks import Yardsticks
from critickit.core.blocks import VALUES_PER_BLOCK, seeded_rows

MOST_FITTED = 20_000
#: So many of the oddest rows, if they are this odd, are compared with the rows that are like them.
SECOND_LOOKS, WORTH_A_SECOND_LOOK = 1000, 2.5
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

    basis = trusted.take(sample)
    model, kept = fit_cells(basis)
    fitted = np.isin(np.arange(count), sample[kept])
    known = model.misses(basis, kept)
    yardsticks = Yardsticks.fit(basis, known, warp)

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
    leaders = leaders[(oddness[leaders] > WORTH_A_SECOND_LOOK) & (column[leaders] < len(tallies))]
    places = column[leaders]
    oddness[leaders] *= local_factors(
        Errors(leaders, trusted.take(leaders), cells.numbers[leaders, places] - expected[leaders]),
        places,
        Errors(sample, basis, basis.numbers - known.expected[:, : len(tallies)]),
        model.precision,
    )
    rows = np.flatnonzero(column < len(tallies))
    expected[rows] = warp.of(column[rows]).undo(expected[rows])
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
