"""What a file leaves in a table: blank lines, totals, a title row, or lines that were not split."""

from dataclasses import replace

import numpy as np
import pandas as pd

from critickit.core.arrays import Bools, Floats
from critickit.data.columns import Column
from critickit.data.quantities import PLAIN_NUMBER, split_quantity
from critickit.data.tables import Table
from critickit.data.texts import is_placeholder
from critickit.report import Report

#: A line of totals must be the sum of at least so many rows, which rules out chance.
FEWEST_SUMMED = 5
#: A total may differ from the sum by this share, since cells are rounded.
SUM_TOLERANCE = 1e-4
#: A header, units or a total take up no more rows than this at either end of a file.
EDGE_ROWS = 5
SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars"}
#: What pandas and polars call a column whose header is empty.
NO_NAMES = ("Unnamed: ", "_duplicated_")
#: So much of a table's top left corner shows whether it was misread.
READ_ROWS, READ_COLUMNS = 50, 10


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
    """True for the last row, if it is a line of totals."""
    found = np.zeros(len(table), bool)
    found[-1] = _ends_in_totals(table.columns, slice(None))
    return found


def without_totals(
    columns: list[Column], report: Report, rows: slice = slice(None)
) -> list[Column]:
    """Blank the last of these rows in every column, if it is a line of totals."""
    if not _ends_in_totals(columns, rows):
        return columns
    report.note("Passed over a last row of totals.")
    blanked = [replace(column, values=column.values.copy()) for column in columns]
    for column in blanked:
        column.values[rows][-1] = np.nan
    return blanked


def _ends_in_totals(columns: list[Column], rows: slice) -> bool:
    """Whether most numbers in the last of these rows are the sums of those above them."""
    numbers = (column.values[rows] for column in columns if column.kind == "number")
    sums = [_ends_in_its_sum(values) for values in numbers if not np.isnan(values[-1])]
    return 2 * sum(sums) > len(sums)


def _ends_in_its_sum(values: Floats) -> bool:
    above, last = values[:-1], values[-1]
    if not (last and abs(np.nansum(above) - last) <= SUM_TOLERANCE * abs(last)):
        return False
    return bool(np.count_nonzero(np.nan_to_num(above)) >= FEWEST_SUMMED)


def misreading(table: Table) -> str | None:
    """A sentence with a remedy, if the file behind the table seems to have been read wrongly."""
    if (frame := table.frame) is None:
        return None
    names = "".join(map(str, frame.columns.tolist()[:READ_COLUMNS]))
    if frame.shape[1] > 1 and not any(sign in names for sign in (*SEPARATORS, *NO_NAMES)):
        return None
    top = frame.iloc[:READ_ROWS, :READ_COLUMNS]
    return _wrong_separator(top) or _title_row(top)


def _wrong_separator(top: pd.DataFrame) -> str | None:
    for separator, word in SEPARATORS.items():
        names = [name for name in top.columns if isinstance(name, str) and separator in name]
        if not names:
            continue
        # Decimal commas split each line, and pandas takes all but the last part for the index.
        lines = [
            [str(cell) for cell in (*(key if isinstance(key, tuple) else [key]), *cells)]
            for key, *cells in top.itertuples()
        ]
        if all(separator in "".join(line) for line in lines):
            commas = top.shape[1] == 1 and not isinstance(top.index, pd.RangeIndex)
            options = f"sep={separator!r}" + (", and perhaps decimal=','" if commas else "")
            return (
                f"Column {names[0][:60]!r} and its rows hold {word}, so the file was probably "
                f"read with the wrong separator: read it again with {options}."
            )
    return None


def _title_row(top: pd.DataFrame) -> str | None:
    """Detect a title taken for the header: the real header then stands above numbers."""
    unnamed = sum(str(name).startswith(NO_NAMES) for name in top.columns[1:])
    if unnamed < top.shape[1] - 2 or (top.shape[1] > 1 and not unnamed):
        return None
    for cells in (*top.to_numpy().T, *map(top.index.get_level_values, range(top.index.nlevels))):
        texts = [str(cell).strip() for cell in cells]
        numeric = np.array([bool(PLAIN_NUMBER.fullmatch(t) or split_quantity(t)) for t in texts])
        words = ~numeric & ~np.array(list(map(is_placeholder, texts)))
        if words.any() and not words[EDGE_ROWS:].any() and numeric.sum() > EDGE_ROWS:
            header = int(words.nonzero()[0][-1])
            return (
                f"The row at position {header} holds {cells[header]!r} above numbers, so it is "
                f"probably the header, and {top.columns[0]!r} a title: skip the stray row when "
                "you read the file (pandas.read_csv has skiprows=)."
            )
    return None
