"""What the reader of a comparison should know: columns set aside, samples, and a doubtful p."""

import numpy as np

from critickit.arguments import counted, listed
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import Comparison
from critickit.comparison.words import link_text
from critickit.core.arrays import Floats
from critickit.core.dependence import drift_explains, shared_rows


def add_to_report(found: Comparison) -> None:
    report, total = found.features.report, len(found.after)
    if link := link_text(found):
        report.note(link)
    for sample, what in (
        (found.columns.rows, "each column"),
        (found.reference, "the columns together, and measured every row's change,"),
    ):
        if len(sample) < total:
            report.note(f"Tested {what} on a sample of {len(sample):,} of the {total:,} rows.")

    if names := [each.name for each in found.set_aside]:
        which, it = ("Columns", "them") if len(names) > 1 else ("Column", "it")
        report.warn(
            "separates",
            f"{which} {listed(names)} alone would tell the sets apart, so the witness leaves {it} "
            f"out to show what else changed: name {it} in features= to keep {it}.",
            columns=names,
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
        report.warn(
            "drift",
            f"Neighbouring rows are alike within a set{f' (in {listed(names)})' * bool(names)}, "
            "and such drift could explain the whole difference, so the p-value is too small: "
            "compare longer periods or thin the rows, unless they are merely sorted.",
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
