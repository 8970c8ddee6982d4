"""What the reader of a comparison should know: columns set aside, samples, and a doubtful p."""

import numpy as np

from critickit.arguments import counted, listed
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import Comparison
from critickit.comparison.joining import SIDES
from critickit.comparison.words import link_text
from critickit.core.arrays import Floats
from critickit.core.comparison.dependence import drift_explains, shared_rows
from critickit.report import Report

FEW_ROWS = 10


def add_to_report(found: Comparison) -> None:
    _note(found, found.features.report)
    _warn_of_columns(found, found.features.report)
    _warn_of_rows(found, found.features.report)


def _note(found: Comparison, report: Report) -> None:
    if link := link_text(found):
        report.note(link)
    for sample, what in (
        (found.columns.rows, "each column"),
        (found.reference, "the columns together, and measured every row's change,"),
    ):
        if len(sample) < (total := len(found.after)):
            report.note(f"Tested {what} on a sample of {len(sample):,} of the {total:,} rows.")


def _warn_of_columns(found: Comparison, report: Report) -> None:
    for kind, one_sided, cause in (
        ("one side", True, "Only one set has values in {} {}"),
        ("separates", False, "The sets are told apart by {} {} alone"),
    ):
        if names := [each.name for each in found.set_aside if each.one_sided == one_sided]:
            noun, it = ("columns", "them") if len(names) > 1 else ("column", "it")
            fault = cause.format(noun, listed(names))
            text = (
                f"{fault}, so the witness leaves {it} out to show what else changed: name {it} "
                f"in features= to keep {it}."
            )
            report.warn(kind, text, columns=names)


def _warn_of_rows(found: Comparison, report: Report) -> None:
    sizes = np.bincount(found.after)
    if sizes.min() < FEW_ROWS and not found.differs:
        report.warn(
            "few rows",
            f"The set {SIDES[sizes.argmin()]} has only {sizes.min()} rows, so even a large change "
            "could go unnoticed: compare more rows.",
        )
    if (shared := shared_rows(found.features.values, found.after)).any():
        copies = int((shared & found.after).sum())
        report.warn(
            "shared",
            f"{counted(copies, 'row')} of after ({copies / found.after.sum():.0%}) also occur in "
            "before, which makes the sets look more alike than they are: remove them from one set.",
            np.flatnonzero(shared),
        )
    if found.differs and _only_drift(found):
        names = [each.name for each in found.changed]
        named = f" in {listed(names)}" if names and found.features.layout.columns else ""
        report.warn(
            "drift",
            f"Rows drift{named} within the sets, so the p-value is too small: compare longer "
            "periods, or shuffle the rows if they are merely sorted.",
            columns=names,
        )


def _only_drift(found: Comparison) -> bool:
    """Whether nothing is left of the evidence, once neighbouring rows count for less."""
    rows = found.columns.rows
    after = found.after[rows]
    if not found.changed:
        return drift_explains(found.change[rows], after)
    return all(drift_explains(_series(found, each), after) for each in found.changed)


def _series(found: Comparison, change: ColumnChange) -> Floats:
    """A number for each tested row, which is higher in one set if the column has changed."""
    column, after = found.columns.tested(change)
    if column.kind == "embedding":
        return found.change[found.columns.rows]
    if not column.has_levels:
        return np.nan_to_num(column.values, nan=np.inf)
    classes = np.unique(column.codes, return_inverse=True)[1]
    return np.asarray(np.bincount(classes, after) / np.bincount(classes))[classes]
