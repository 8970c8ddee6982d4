"""Notes on how columns were converted, and warnings where only the user can know."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from critickit.arguments import counted, joined, listed
from critickit.core.arrays import Ints
from critickit.data.classes import Classes
from critickit.data.columns import Column
from critickit.data.dates import Dates
from critickit.data.formatting import value_text
from critickit.data.missing_codes import MissingCodes
from critickit.data.quantities import units_of
from critickit.data.spreadsheets import EDGE_ROWS
from critickit.data.tables import Table
from critickit.data.texts import is_placeholder
from critickit.report import Report

MOST_SHOWN = 3
_WANTED = {"date": "a date", "time": "a time of day", "boolean": "true or false"}


def report_cells(table: Table, features: Sequence[Column], missing: str, report: Report) -> None:
    """Report how these features and the table's roles were read, and the cells that were not."""
    columns = _with_roles(table, features)
    report_conversions(table, features, report)
    warn_of_strays(columns, table, missing, report)
    warn_of_units(columns, report)


def report_conversions(table: Table, features: Sequence[Column], report: Report) -> None:
    """Report only the columns' conversions, for a method that reports bad cells itself."""
    report.notes += table.report.notes
    if table.misread:
        report.warn("misread", table.misread, columns=table.all_names[:1])
    converted = [column for column in _with_roles(table, features) if column.conversions]
    _note_conversions(converted, report)
    _note_spellings(converted, report)
    _warn_of_date_orders(converted, report)


def _with_roles(table: Table, features: Sequence[Column]) -> list[Column]:
    roles = [column for own in table.roles.values() for column in own]
    return list({each.name: each for each in (*roles, *features)}.values())


def _note_conversions(columns: Sequence[Column], report: Report) -> None:
    names = defaultdict(list)
    for column in columns:
        if meanings := [way.meaning for way in column.conversions if hasattr(way, "meaning")]:
            names[meanings[-1]].append(column.name)
    for meaning, own in names.items():
        report.note(f"Read {listed(own)} as {meaning}.")


def _note_spellings(columns: Sequence[Column], report: Report) -> None:
    for column in columns:
        for way in (each for each in column.conversions if isinstance(each, Classes)):
            if merged := [_spelt_out(cells) for cells in way.spellings if cells[1:]]:
                shown = "; ".join(merged[:MOST_SHOWN])
                if rest := len(merged[MOST_SHOWN:]):
                    shown += f"; and {rest:,} more"
                report.note(f"Took the spellings of a class in {column.name!r} as one: {shown}.")
            if codes := [value_text(cell) for cell in way.gaps if str(cell).strip()]:
                report.note(f"Took {joined(codes, MOST_SHOWN)} in {column.name!r} as missing.")


def _spelt_out(cells: Sequence[object]) -> str:
    """List spellings, by their escapes if some differ only in Unicode normalisation."""
    look_alike = len({unicodedata.normalize("NFC", repr(each)) for each in cells}) < len(cells)
    return joined(map(ascii if look_alike else repr, cells), 5)


def _warn_of_date_orders(columns: Sequence[Column], report: Report) -> None:
    for name, way in ((column.name, way) for column in columns for way in column.conversions):
        if isinstance(way, Dates) and way.rival:
            read, other = (
                next(form for form in one.formats if form not in two.formats)
                for one, two in ((way, way.rival), (way.rival, way))
            )
            report.warn(
                "date order",
                f"Nothing tells the order of day, month and year in {name!r}. They were "
                f"read as {read!r}: if that is wrong, convert the column with pandas.to_datetime "
                f"and format={other!r}.",
                columns=[name],
            )


def warn_of_units(columns: Sequence[Column], report: Report) -> None:
    for column in columns:
        if column.kind == "text" and (units := units_of(column)):
            report.warn(
                "units",
                f"Column {column.name!r} holds quantities in different units ({listed(units)}), "
                "so it was not read as numbers. Convert them to one unit.",
                columns=[column.name],
            )


def warn_of_strays(columns: Sequence[Column], table: Table, missing: str, report: Report) -> None:
    """Note placeholders, infinities and codes as missing, and warn of other strays as typos."""
    if table.whole is not None:  # the counts are of the user's table, and not of a sample
        table = table.whole
        columns = table.read([each.name for each in columns if each.strays or each.conversions])
    if not (columns := [column for column in columns if column.strays]):
        return
    if missing == "raise":
        raise ValueError(f"{strays_found(columns)} With missing='drop', it counts as missing.")
    gaps, typos = zip(*map(_split_strays, columns), strict=True)
    if any(gaps):
        report.note(f"Took {joined(map(_quoted, filter(None, gaps)), MOST_SHOWN)} as missing.")
    if odd := [replace(c, strays=own) for c, own in zip(columns, typos, strict=True) if own]:
        rows = np.flatnonzero(np.any([~own.missing for own in typos if own], axis=0))
        text = f"{strays_found(odd)} Such a value counts as missing. {_remedy(rows, len(table))}"
        report.warn("stray", text, table.index.positions[rows], [each.name for each in odd])


def strays_found(columns: Sequence[Column]) -> str:
    """A sentence that lists the cells that could not be parsed, or "" if there are none."""
    if not (strays := [column.strays for column in columns if column.strays]):
        return ""
    wanted = {_WANTED.get(each.kind, "a finite number") for each in columns if each.strays}
    found, due = joined(map(_quoted, strays), MOST_SHOWN), joined(sorted(wanted), word="or")
    return f"Found {found}, where {due} belongs."


def _split_strays(column: Column) -> list[Column | None]:
    """A column's strays that plainly mean a gap, and the others. Either may be None."""
    assert column.strays
    strays, codes = column.strays, MissingCodes.written_in(column)
    plain = [not isinstance(c, str) or is_placeholder(c) or c in codes for c in strays.levels]
    is_gap = strays.mapped(np.array(plain, np.float64))
    parts = (np.where(is_gap == wanted, strays.values, np.nan) for wanted in (True, False))
    return [None if np.isnan(own).all() else replace(strays, values=own) for own in parts]


def _remedy(rows: Ints, count: int) -> str:
    """Advice on strays: those at either end suggest a header or a footer, and others a typo."""
    if rows[-1] < EDGE_ROWS:
        return (
            f"If the row at position {rows[0]} holds units or a header, skip it when you read the "
            "file (pandas.read_csv has skiprows=). If not, correct it."
        )
    if rows[0] >= count - EDGE_ROWS:
        return f"If the row at position {rows[0]} is a footer, drop it. If not, correct it."
    return "If it is a typo, correct it."


def _quoted(strays: Column) -> str:
    counts = strays.counts
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    cells = (strays.levels[code] for code in commonest)
    quoted = joined((f"{c:.10g}" if isinstance(c, float) else repr(c) for c in cells), MOST_SHOWN)
    return f"{quoted} in {counted(int(counts.sum()), 'row')} of column {strays.name!r}"
