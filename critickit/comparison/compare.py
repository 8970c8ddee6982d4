"""The public function, its warnings, and its labelled result."""

from dataclasses import fields
from typing import Any, Never

import numpy as np
import xarray as xr

from critickit.arguments import counted, known_options, listed
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import Comparison, ComparisonOptions
from critickit.comparison.joining import SIDES
from critickit.comparison.verdict import link_text, verdict
from critickit.core.arrays import Floats
from critickit.core.comparison.dependence import drift_explains, shared_rows
from critickit.core.progress import job
from critickit.data.index import plain_values
from critickit.report import Report, silenced, warn


def compare(
    before: Any,
    after: Any,
    *,
    features: Any = None,
    scale: str | None = "auto",
    permutations: int = 199,
    seed: int = 0,
    **unknown: Never,
) -> xr.Dataset:
    """Test whether two data sets differ, and find the columns and the rows that show it.

    Parameters
    ----------
    before, after
        Two tables, arrays, sparse matrices or Dask arrays, with one row for each sample. Columns
        are matched by name, and rows with gaps are kept.
    features
        The columns to compare. By default all are, but for IDs and free text. A column that tells
        the sets apart by itself is left out of the witness unless it is named here.
    scale
        "std" standardises the numbers of both sets together, and None leaves them as they are.
        "auto" standardises tables and leaves arrays alone.
    permutations
        How many times the rows are dealt into two sets at random, from 19 to 9,999. The smallest
        possible p-value is 1 / (permutations + 1).
    seed
        Fixes those deals, and the sample that is tested where there are many rows.

    Returns
    -------
    xarray.Dataset
        ``p_value`` is that of "both come from one distribution", and ``mmd2`` the unbiased MMD².
        Along ``sample`` (the rows of ``before``, then those of ``after``), ``witness`` is positive
        where ``after`` has more rows of that kind, and ``change`` is the same in standard errors.
        Along ``feature``, largest first, ``effect`` is the least share of rows that would have to
        change for that column to match, beside its ``feature_p_value`` and a ``text``. The
        attribute ``verdict`` says it all in one sentence.

    Examples
    --------
    >>> before = {"delay": [-4, -3, -2, 0, 1] * 20, "gate": ["A", "B"] * 50}
    >>> after = {"delay": [-3, 2, 4, 9, 30] * 20, "gate": ["A", "B"] * 50}
    >>> result = compare(before, after)
    >>> float(result.p_value)
    0.005
    >>> result.text.values.tolist()
    ['higher: median 4, was −2', 'no clear change']
    """
    known_options(unknown, [option.name for option in fields(ComparisonOptions)])
    return result_of(
        run_comparison(before, after, ComparisonOptions(features, scale, permutations, seed))
    )


def run_comparison(before: Any, after: Any, options: ComparisonOptions) -> Comparison:
    # An array may be prepared twice, so warnings wait until it is known which ones hold.
    with silenced(), job():
        found = Comparison(before, after, options)
        add_to_report(found)
    for doubt in found.features.report.doubts:
        warn(doubt)
    return found


def result_of(found: Comparison) -> xr.Dataset:
    after, values, changes = found.after, found.witness.values, found.columns.changes
    variables = {
        "p_value": found.p_value,
        # With each row left out of its own witness, this is the unbiased estimate.
        "mmd2": float(values[after].mean() - values[~after].mean()),
        "witness": values,
        "change": found.change.copy(),
        "effect": ("feature", [each.effect for each in changes]),
        "feature_p_value": ("feature", [each.p_value for each in changes]),
        "text": ("feature", np.array([each.text for each in changes], object)),
        "feature": ("feature", plain_values([each.name for each in changes])),
        "source": np.array(SIDES, object)[after.astype(np.intp)],
        "source_position": np.arange(len(after)) - after * np.count_nonzero(~after),
    }
    attrs = {"verdict": verdict(found), "gamma": found.gamma, **found.features.report.attrs()}
    result = found.features.index.dataset(variables, attrs=attrs)
    return result.set_coords(["source", "source_position"])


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
