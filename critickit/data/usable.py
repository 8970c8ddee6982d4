"""Which columns a method can use, and a word on those that it leaves out."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

import numpy as np

from critickit.arguments import counted, joined, listed
from critickit.core.arrays import Floats
from critickit.data import reporting
from critickit.data.columns import MOST_LEVELS, Column, Content
from critickit.data.quantities import Numbers, Quantities, mostly_numbers
from critickit.data.spreadsheets import totals_row, without_totals
from critickit.data.tables import Table
from critickit.report import Report

#: Numeric labels with more different values than this, or than a third of the rows, are a quantity.
MOST_LABEL_CLASSES = 1000
#: Rows of more numbers than this, without names, are taken for images or embeddings.
WIDEST_TABLE = 50
#: The contents that suit a method that counts classes, and one that checks each cell.
COUNTABLE: frozenset[Content] = frozenset({"values", "many classes"})
CHECKABLE: frozenset[Content] = COUNTABLE | {"prose", "names", "key"}
#: These contents name rows, and do not describe them.
IDENTIFYING: frozenset[Content] = frozenset({"id", "row numbers", "contact"})
ALL_MISSING = "data holds only missing values."
_HOLDS: dict[Content, str] = {
    "values": "values that were not used",
    "many classes": f"over {MOST_LEVELS} classes",
    "prose": "free text",
    "names": "a different value in most rows, like names or codes",
    "id": "IDs",
    "key": "IDs",
    "row numbers": "the rows' numbers or names",
    "contact": "e-mail addresses or phone numbers, which are kept off the screen",
    "unshared": "values that the target does not share, so that no pick could match it",
    "nothing": "no values",
}


def usable(
    table: Table, report: Report, *, takes: Collection[Content] = COUNTABLE, missing: str = "keep"
) -> list[Column]:
    """The features that a method can use, with every row. Reports how they were read."""
    columns = offered(table, takes)
    report_reading(table, columns, missing, report)
    return without_totals(columns, report)


def warn_of_totals(table: Table, report: Report) -> None:
    """Warn of a row of totals, for a method that gives a value for every row and so drops none."""
    if (rows := totals_row(table)).any():
        text = "The last row holds the sums of the others, so it is no sample: drop it."
        report.warn("totals", text, table.index.positions[rows])


def offered(table: Table, takes: Collection[Content]) -> list[Column]:
    """The columns with these contents or, if ``features=`` was given, all its non-empty ones."""
    if not table.hand_picked:
        return [column for column in table.columns if column.content in takes]
    for column in table.columns:
        column.refuse_fault()
    return [column for column in table.columns if column.content != "nothing"]


def report_reading(table: Table, used: Sequence[Column], missing: str, report: Report) -> None:
    if not used:
        raise nothing_usable(table)
    reporting.report_cells(table, used, missing, report)
    names = {column.name for column in used}
    left_out = [column for column in table.columns if column.name not in names]
    reporting.warn_of_units(left_out, report)
    note_left_out(left_out, report)


def usable_roles(table: Table, missing: str, report: Report) -> dict[str, list[Column]]:
    """The usable columns of each role, for a table with no features. Embeddings are split up."""
    roles: dict[str, list[Column]] = {}
    empty: list[Column] = []
    for role, columns in table.roles.items():
        for column in columns:
            column.refuse_fault()
        lacking = [each for each in columns if each.missing.all()]
        if columns and len(lacking) == len(columns):
            raise ValueError(f"{role} holds only missing values.")
        roles[role] = [
            part for each in columns if each not in lacking for part in each.coordinates()
        ]
        empty += lacking
    reporting.report_cells(table, [], missing, report)
    note_left_out(empty, report)
    return roles


def note_left_out(columns: Sequence[Column], report: Report) -> None:
    """Report unused columns, in one sentence for each cause. Only a fault is a warning."""
    by_cause: dict[tuple[str, str | None], list[Hashable]] = defaultdict(list)
    for column in columns:
        by_cause[column.fault or (_holds(column), None)].append(column.name)
    for (what, remedy), names in by_cause.items():
        text = f"Left out columns {listed(names)}: they hold {what}."
        if len(names) == 1:
            text = f"Left out column {names[0]!r}: it holds {what}."
        if remedy is None:
            report.note(text)
        else:
            report.warn("left out", f"{text} {remedy}", columns=names)


def label_quantity(labels: Column) -> Column | None:
    """The labels as numbers, if they are a quantity such as a price, and too many to be classes."""
    most = min(np.count_nonzero(~labels.missing) / 3, MOST_LABEL_CLASSES)
    return as_numbers(labels) if len(labels.levels) > max(most, 2) else None


def as_numbers(labels: Column) -> Column | None:
    """Parse the labels as numbers, or return None unless most of them are numbers."""
    if quantities := Quantities.fit(labels):
        return quantities.apply(labels)
    return Numbers().apply(labels) if mostly_numbers(labels) else None


def weights_of(table: Table) -> Floats | None:
    """How many times each row counts."""
    if (column := table.role("weights")) is None:
        return None
    if column.kind not in ("number", "boolean"):
        example = column.text(column.values[0])
        raise ValueError(f"weights must be numbers, not {column.kind} values like {example!r}.")
    strays = ~column.strays.missing if column.strays else np.zeros(0, bool)
    faults = {
        "infinite, or no numbers,": (strays, "Correct them."),
        "missing": (column.missing, "Fill them in; a row of weight 0 does not count."),
        "negative": (column.values < 0, "A weight says how many times its row counts."),
    }
    for fault, (rows, remedy) in faults.items():
        if rows.any():
            raise ValueError(
                f"weights are {fault} in {counted(int(rows.sum()), 'row')}, first at position "
                f"{rows.argmax()}. {remedy}"
            )
    if not column.values.any():
        raise ValueError("weights are all zero, so no row counts. Give some a positive weight.")
    return column.values


def _holds(column: Column) -> str:
    return _HOLDS["nothing" if column.missing.all() else column.content]


def nothing_usable(table: Table) -> ValueError:
    if table.misread:
        return ValueError(table.misread)
    filled = [column for column in table.columns if not column.missing.all()]
    if not filled:
        return ValueError(f"{ALL_MISSING} {reporting.strays_found(table.columns)}".strip())
    named = [role for role, names in table.role_names.items() if names]
    opening = "data has no usable column" + (f" beside its {joined(named)}" if named else "")
    column = min(filled, key=lambda each: each.content in IDENTIFYING)
    what, remedy = column.fault or (_holds(column), "Name it in features= to keep it.")
    if column.content in IDENTIFYING:
        remedy = "Add columns that describe the rows. Only a measurement belongs in features=."
    return ValueError(f"{opening}: {column.name!r} holds {what}. {remedy}")
