"""Rows that a spreadsheet adds, and that are no samples: blank lines, and a last line of totals."""

import numpy as np

from critickit.core.arrays import Bools
from critickit.data.columns import Column
from critickit.data.tables import Table

#: A line of totals must be the sum of at least so many rows, which rules out chance.
FEWEST_SUMMED = 5


def blank_rows(table: Table) -> Bools:
    """The rows with no value at all, in a table with a column of text that no other row lacks.

    Among numbers alone, such a row may be a sample on which nothing could be measured.
    """
    blank: Bools = np.full(len(table), len(table.names) > 1 and not table.hand_picked)
    for column in (*table.columns, *(each for own in table.roles.values() for each in own)):
        if not (blank := blank & column.missing).any():
            return blank
    texts = (column for column in table.columns if column.typed.has_levels)
    blank &= any(np.array_equal(column.missing, blank) for column in texts)
    return blank


def totals_row(table: Table) -> Bools:
    """True for the last row, if in most of its numbers it is the sum of the rows above."""
    numbers = [each for each in table.columns if each.kind == "number" and not each.missing[-1]]
    found = np.zeros(len(table), bool)
    found[-1] = 2 * sum(map(_ends_in_its_sum, numbers)) > len(numbers) and table.whole is None
    return found


def _ends_in_its_sum(column: Column) -> bool:
    above, last = column.values[:-1], column.values[-1]
    if not (last and abs(np.nansum(above) - last) <= 1e-4 * abs(last)):
        return False
    return bool(np.count_nonzero(np.nan_to_num(above)) >= FEWEST_SUMMED)
