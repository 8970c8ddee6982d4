"""Rows that were copied, as against rows that repeat by chance after rounding.

Chance puts two rows on the same values less often than it puts them one step apart in a column.
Copying does only the first.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from critickit.core.arrays import Bools, Ints
from critickit.core.spaces import cells_of
from critickit.data.columns import Column
from critickit.information.options import EstimateOptions
from critickit.information.problem import Problem
from critickit.information.variables import class_codes, identical
from critickit.report import Doubt

SMALLEST_SHARE = 0.01
CROWD = 20
OFF_GRID = -1  # steps count from 1, so this is next to none


def copies(problem: Problem, _options: EstimateOptions) -> Iterator[Doubt]:
    if (copied := _copied_rows(problem)) is None:
        return
    remedy = "drop the duplicate rows"
    if problem.table is None:
        remedy = f"if they are copies, {remedy} (with data=, whole records are compared)"
    yield Doubt(
        "duplicates",
        f"{copied.sum():,} of {len(copied):,} rows have an exact duplicate, far more than "
        f"rounding explains, which inflates the estimate: {remedy}.",
        problem.index.positions[copied],
    )


def _copied_rows(problem: Problem) -> Bools | None:
    """The rows that have an exact twin, if there are far more of them than chance explains."""
    least = SMALLEST_SHARE * len(problem.index)
    if problem.lag or problem.past:  # dropping a row would shift the pairs after it
        return None
    if not problem.numeric or any(min(each.repeats) <= least for each in problem.numeric):
        return None
    numbers = [_snapped(column) for each in problem.numeric for column in each.numbers]
    columns = numbers + [column for each in problem.variables for column in each.labels]
    cells = class_codes(columns)
    # Rows that differ in the table's other columns are no copies.
    table, positions = problem.table, problem.index.positions
    records = cells_of(cells, table.records[positions]) if table else cells
    # In a crowded cell jitter parts a row from its copy, which then does no harm.
    harmful = records[np.bincount(cells)[cells] <= CROWD]
    if _repeated(harmful) <= least or identical(problem.x, problem.y):
        return None

    grids = [_grid(column, columns) for column in numbers]
    if not _beyond_chance(cells, grids):
        if table is None:
            return None
        # Heavy rounding hides copies among chance repeats, but the other columns show them.
        rest = table.records_without([column.name for column in columns])[positions]
        if not _beyond_chance(records, [(steps, cells_of(lines, rest)) for steps, lines in grids]):
            return None
    return np.bincount(records)[records] > 1


def _snapped(column: Column) -> Column:
    """Values as steps. Differences of rounded numbers are equal only up to rounding error."""
    values, places = np.unique(column.values, return_inverse=True)
    apart = np.diff(values, prepend=values[0]) > 1e-10 * (values[-1] - values[0])
    return replace(column, values=apart.cumsum()[places].astype(float))


def _grid(column: Column, columns: list[Column]) -> tuple[Ints, Ints]:
    """Each row's step along this column, and the line that the other columns put it on."""
    values = pd.factorize(column.values, sort=True)[0]
    # A value seen once lies between the steps, as an unrounded reading among rounded ones does.
    # So does one far rarer than those beside it, as a change of unit leaves.
    counts = np.bincount(values)
    repeats = counts > np.maximum(maximum_filter1d(counts, 5) / 4, 1)
    steps = np.where(repeats[values], repeats.cumsum()[values], OFF_GRID)
    return steps, class_codes([other for other in columns if other is not column])


def _beyond_chance(cells: Ints, grids: list[tuple[Ints, Ints]]) -> bool:
    adjacent = max(
        np.count_nonzero(np.diff(np.sort(lines * (len(steps) + 3) + steps)) == 1)
        for steps, lines in grids
    )
    return bool(_repeated(cells) > 1.5 * adjacent + 10)


def _repeated(cells: Ints) -> int:
    """Cells, not rows: one crowded cell, such as (0, 0), is a true feature of the data."""
    return int(np.count_nonzero(np.bincount(cells) > 1))
