"""The public function, its labelled result, and its warnings."""

from collections.abc import Hashable
from dataclasses import fields
from typing import Any, Never

import numpy as np
import xarray as xr

from critickit.arguments import counted, known_options, listed
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import Comparison
from critickit.comparison.pairs import ComparisonOptions, Pair
from critickit.comparison.units import drift_explains
from critickit.comparison.verdict import link_text, verdict
from critickit.core.arrays import Floats
from critickit.core.progress import job
from critickit.data.contents import has_id_name
from critickit.data.formatting import percent
from critickit.data.index import plain_values
from critickit.report import Report, silenced, warn

FEW_ROWS = 10


def compare(
    before: Any,
    after: Any,
    *,
    features: Any = None,
    groups: Any = None,
    time: Any = None,
    names: tuple[str, str] = ("before", "after"),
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
        The columns to compare. By default all are, though an ID only for its gaps and repeats. A
        column that has changed as a whole is left out of the witness unless it is named here.
    groups, time
        A column that both sets have, or one value for each row of ``before`` and then of
        ``after``. A patient's rows, or rows that are close in time, are not independent, so whole
        groups or periods are permuted. None finds them, as it does a column by which the sets
        were split, and False says that there are none.
    names
        What sentences call the two sets. The coordinate ``source`` keeps "before" and "after".
    scale
        As for ``Selection``, over both sets together.
    permutations
        How many times the rows are split into two sets at random, from 19 to 9,999. The smallest
        possible p-value is 1 / (permutations + 1).
    seed
        Fixes those splits, and the sample that is tested where there are many rows.

    Returns
    -------
    xarray.Dataset
        ``p_value`` is that of "both come from one distribution", ``size`` the least share of rows
        that would have to change for the sets to match (0 if they do not differ), and ``mmd2`` the
        unbiased MMD². Along ``sample`` (the rows of ``before``, then those of ``after``),
        ``witness`` is positive where ``after`` has more rows of that kind, and ``change`` is the
        same in standard errors. Along ``feature``, largest first, ``effect`` is the column's own
        size, beside its ``feature_p_value`` and a ``text``. The attribute ``verdict`` sums it up.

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
    options = ComparisonOptions(features, groups, time, names, scale, permutations, seed)
    return result_of(run_comparison(before, after, options))


def run_comparison(before: Any, after: Any, options: ComparisonOptions) -> Comparison:
    # An array may be encoded twice, so warnings wait until it is known which ones hold.
    with silenced(), job():
        found = Comparison(Pair(before, after, options))
        for add in (_note, _note_columns, _warn_of_rows, _warn_of_drift):
            add(found, found.features.report)
    for doubt in found.features.report.doubts:
        warn(doubt)
    return found


def result_of(found: Comparison) -> xr.Dataset:
    after, values, changes = found.after, found.witness.values, found.columns
    variables = {
        "p_value": found.p_value,
        "size": found.size,
        # With each row left out of its own witness, this is the unbiased estimate.
        "mmd2": float(values[after].mean() - values[~after].mean()),
        "witness": values,
        "change": found.change.copy(),
        "effect": ("feature", [each.effect for each in changes]),
        "feature_p_value": ("feature", [each.p_value for each in changes]),
        "text": ("feature", np.array([each.text for each in changes], object)),
        "feature": ("feature", plain_values([each.name for each in changes])),
        "source": np.array(["before", "after"], object)[after.astype(np.intp)],
        "source_position": np.arange(len(after)) - after * np.count_nonzero(~after),
    }
    attrs = {"verdict": verdict(found), "gamma": found.gamma, **found.features.report.attrs()}
    result = found.features.index.dataset(variables, attrs=attrs)
    return result.set_coords(["source", "source_position"])


def _note(found: Comparison, report: Report) -> None:
    if link := link_text(found):
        report.note(link)
    for sample, what in (
        (found.pair.sample, "each column"),
        (found.reference, "the columns together, and measured every row's change,"),
    ):
        if len(sample) < found.pair.units.tested(total := len(found.after)):
            report.note(f"Tested {what} on a sample of {len(sample):,} of the {total:,} rows.")


def _note_columns(found: Comparison, report: Report) -> None:
    pair, shown = found.pair, {each.name for each in found.columns}
    ids = [name for name in pair.ids if name not in shown]
    if counters := [name for name in ids if not has_id_name(name)]:
        report.note(f"Left out {_columns(counters)}, with the rows' numbers or names.")
    for retyped, cause in (
        (False, "an ID whose gaps and repeats have not changed"),
        (True, "an ID whose type differs between the sets"),
    ):
        if names := [n for n in ids if n not in counters and (n in pair.retyped) == retyped]:
            report.note(f"Left out {_columns(names)}, {cause}: {_keep(names)}.")

    causes: dict[str, list[Hashable]] = {}
    for change in found.set_aside:
        causes.setdefault(_why_set_aside(found, change), []).append(change.name)
    for cause, names in causes.items():
        if found.features.layout.columns is None or found.pair.options.features is None:
            report.note(
                f"{cause.format(_columns(names))}, so the witness leaves {_it(names)} out to show "
                f"what else changed: {_keep(names)}."
            )


def _why_set_aside(found: Comparison, change: ColumnChange) -> str:
    if change.separates:
        return "The sets are told apart by {} alone"
    gaps, after = found.pair.whole([change.place])[0].missing, found.after
    if gaps[after].all() or gaps[~after].all():
        return "Only one set has values in {}"
    return "The sets hold other types, units or spellings in {}"


def _warn_of_rows(found: Comparison, report: Report) -> None:
    groups, sides = found.pair.groups, found.sides
    units, noun = np.arange(len(found.after)) if groups is None else groups, found.pair.units.noun
    sizes = [len(np.unique(units[rows])) for rows in (~found.after, found.after)]
    if min(sizes) < FEW_ROWS and not found.differs and (noun != "period" or not found.testable):
        report.warn(
            "few rows",
            f"The set {sides[int(np.argmin(sizes))]} has only {counted(min(sizes), noun)}, so even "
            f"a large change could go unnoticed: compare more {noun}s.",
        )
    if copies := int((found.shared & found.after).sum()):
        unseen = [*found.pair.ids, *(each.name for each in found.set_aside)]
        apart = f", apart from their {listed(unseen)}" if unseen else ""
        report.warn(
            "shared",
            f"{counted(copies, 'row')} of {sides.after} ({percent(copies / found.after.sum())}) "
            f"also occur in {sides.before}{apart}: if the sets should not overlap, remove those "
            "rows from one.",
            np.flatnonzero(found.shared),
        )


def _warn_of_drift(found: Comparison, report: Report) -> None:
    """Without a time, a sorted table looks the same as a long memory."""
    if found.pair.units.timeless and found.rest_differs and _only_drift(found):
        names = [each.name for each in found.changed]
        where = f" in {listed(names)}" if names and found.features.layout.columns else ""
        report.warn(
            "drift",
            f"Rows drift{where} within the sets. If they are in order of time, the p-value may be "
            "too small: pass their times as time=. If they are only sorted, pass time=False.",
            columns=names,
        )


def _only_drift(found: Comparison) -> bool:
    """Whether nothing is left of the evidence, once neighbouring rows count for less."""
    rows = found.pair.sample
    if found.repeats or any(each.severe for each in found.changed):
        return False
    if not found.changed:
        return drift_explains(found.change[rows], found.after[rows])
    return all(drift_explains(_series(found, each), found.after[rows]) for each in found.changed)


def _series(found: Comparison, change: ColumnChange) -> Floats:
    """A number for each sampled row, which is higher in one set if the column has changed."""
    (column,), rows = found.pair.sampled([change.place]), found.pair.sample
    if column.kind == "embedding":
        return found.change[rows]
    if not column.has_levels:
        return np.nan_to_num(column.values, nan=np.inf)
    classes = np.unique(column.codes, return_inverse=True)[1]
    return np.asarray(np.bincount(classes, found.after[rows]) / np.bincount(classes))[classes]


def _columns(names: list[Hashable]) -> str:
    return f"column{'s' * (len(names) > 1)} {listed(names)}"


def _keep(names: list[Hashable]) -> str:
    return f"name {_it(names)} in features= to keep {_it(names)}"


def _it(names: list[Hashable]) -> str:
    return "them" if len(names) > 1 else "it"
