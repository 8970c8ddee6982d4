"""The public function, its labelled result, and its warnings."""

from collections.abc import Hashable, Iterator
from dataclasses import fields
from typing import Any, Never

import numpy as np
import xarray as xr

from critickit.arguments import counted, known_options, listed
from critickit.comparison.comparison import Comparison
from critickit.comparison.pairs import ComparisonOptions, Pair
from critickit.comparison.verdict import correlation_text, verdict
from critickit.core.progress import job
from critickit.data.contents import has_id_name
from critickit.data.formatting import percent
from critickit.data.index import plain_values
from critickit.data.statements import Kind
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
        found.features.report.notes += _notes(found)
        _warn(found, found.features.report)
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


def _notes(found: Comparison) -> Iterator[str]:
    if correlation := correlation_text(found):
        yield correlation
    total, skipped = len(found.after), found.pair.blocks.skipped
    for sample, what in (
        (found.pair.sample, "each column"),
        (found.reference, "the columns together, and measured every row's change,"),
    ):
        if len(sample) < total - (0 if skipped is None else skipped.sum()):
            yield f"Tested {what} on a sample of {len(sample):,} of the {total:,} rows."
    alike: dict[str, list[Hashable]] = {}
    for name, template in _left_out(found):
        alike.setdefault(template, []).append(name)
    for template, names in alike.items():
        columns, it = ("columns", "them") if names[1:] else ("column", "it")
        yield template.format(f"{columns} {listed(names)}", it)


def _left_out(found: Comparison) -> Iterator[tuple[Hashable, str]]:
    """Each column that the result or the witness lacks, with the template of its note."""
    pair, keep = found.pair, ": name {1} in features= to keep {1}."
    for name in pair.ids:
        if any(name == each.name for each in found.columns):
            continue
        if not has_id_name(name):
            yield name, "Left out {0}, with the rows' numbers or names."
        elif name in pair.retyped:
            yield name, "Left out {0}, an ID whose type differs between the sets" + keep
        else:
            yield name, "Left out {0}, an ID whose gaps and repeats have not changed" + keep
    for change in () if pair.columns and pair.options.features is not None else found.set_aside:
        cause = "The sets hold other types, units or spellings in {0}"
        if change.separates:
            cause = "The sets are told apart by {0} alone"
        elif Kind.ONLY_VALUES in change.kinds:
            cause = "Only one set has values in {0}"
        yield (
            change.name,
            cause + ", so the witness leaves {1} out to show what else changed" + keep,
        )


def _warn(found: Comparison, report: Report) -> None:
    """Warn of what only other data can fix: too few rows, and rows that are in both sets."""
    blocks, sides, after = found.pair.blocks, found.sides, found.after
    codes, noun = np.arange(len(after)) if blocks.codes is None else blocks.codes, blocks.noun
    sizes = [len(np.unique(codes[rows])) for rows in (~after, after)]
    # The number of periods is our own choice, and the verdict speaks of them.
    if min(sizes) < FEW_ROWS and not found.differs and not (blocks.serial and found.testable):
        report.warn(
            "few rows",
            f"The set {sides[int(np.argmin(sizes))]} has only {counted(min(sizes), noun)}, so even "
            f"a large change could go unnoticed: compare more {noun}s.",
        )
    if copies := int((found.overlap.shared & after).sum()):
        unseen = [*found.pair.ids, *(each.name for each in found.set_aside)]
        apart = f", apart from their {listed(unseen)}" if unseen else ""
        report.warn(
            "shared",
            f"{counted(copies, 'row')} of {sides.after} ({percent(copies / after.sum())}) also "
            f"occur in {sides.before}{apart}: if the sets should not overlap, remove those rows "
            "from one.",
            np.flatnonzero(found.overlap.shared),
        )
