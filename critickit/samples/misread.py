"""Tables that came from a file read with the wrong separator, or from the wrong first line."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from critickit.report import Report
from critickit.samples.texts import EDGE_ROWS, are_numbers

SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars"}
READ_ROWS = 50
READ_COLUMNS = 10


@contextmanager
def blaming_the_file(frame: pd.DataFrame, report: Report) -> Iterator[None]:
    """Where the table looks misread, say so: in place of an error, or else as a warning."""
    cause = likely_cause(frame)
    try:
        yield
    except ValueError as error:
        if cause and cause not in str(error) and "skiprows" not in str(error):
            raise ValueError(cause) from error
        raise
    if cause:
        report.warn("misread", cause, columns=frame.columns[:1])


def likely_cause(frame: pd.DataFrame) -> str | None:
    """A sentence with a remedy, if the table looks misread."""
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
    """Below a title, the real header turns columns of numbers into text."""
    unnamed = sum(str(name).startswith(("Unnamed: ", "_duplicated_")) for name in top.columns[1:])
    if unnamed < top.shape[1] - 2 or (top.shape[1] > 1 and not unnamed):
        return None
    for cells in (*map(top.index.get_level_values, range(top.index.nlevels)), *top.to_numpy().T):
        numeric, words = are_numbers(list(cells))
        if words.any() and not words[EDGE_ROWS:].any() and numeric.sum() > EDGE_ROWS:
            header = int(words.nonzero()[0][-1])
            return (
                f"The row at position {header} holds {cells[header]!r} above numbers, so it is "
                f"probably the header, and {top.columns[0]!r} a title: skip the stray row when "
                "you read the file (pandas.read_csv has skiprows=)."
            )
    return None
