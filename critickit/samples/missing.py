"""Missing values: empty columns are left out, then incomplete rows are dropped."""

from collections.abc import Hashable, Sequence

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools
from critickit.report import Report
from critickit.samples.columns import Column

POLICIES = ("drop", "raise")


def without_empty(columns: list[Column], argument: str, report: Report) -> list[Column]:
    """The columns that hold at least one value."""
    empty = [column for column in columns if column.missing.all()]
    leave_out_empty([column.name for column in empty], len(columns), argument, report)
    return [column for column in columns if column not in empty]


def leave_out_empty(names: Sequence[Hashable], total: int, argument: str, report: Report) -> None:
    if len(names) == total:
        raise ValueError(f"{argument} holds only missing values.")
    if names:
        text = f"Left out {counted(len(names), 'column')} with no values: {listed(names)}."
        report.warn("left out", text, columns=names)


def complete_rows(columns: Sequence[Column], policy: str, report: Report) -> Bools:
    """True for the rows that have a value in every column."""
    incomplete = np.zeros(len(columns[0].values), bool)
    names: dict[Hashable, None] = {}
    for column in columns:
        if (missing := column.missing).any():
            incomplete |= missing
            names[column.name] = None
    return drop_rows(incomplete, list(names), policy, report)


def drop_rows(incomplete: Bools, names: Sequence[Hashable], policy: str, report: Report) -> Bools:
    """True for the rows to keep, given the incomplete ones and the columns at fault."""
    if count := int(incomplete.sum()):
        fault = f"{count:,} of {counted(len(incomplete), 'row')} with missing values in "
        fault += listed(names)
        if policy == "raise":
            raise ValueError(f"Found {fault}. Fill them, or pass missing='drop'.")
        if incomplete.all():
            raise ValueError(f"Found {fault}. Fill them, or leave out the emptiest columns.")
        report.warn("dropped", f"Dropped {fault}.", columns=names)
    return ~incomplete
