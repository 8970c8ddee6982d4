"""The public function, and its labelled result."""

from dataclasses import fields
from typing import Any, Never

import numpy as np
import xarray as xr

from critickit.arguments import known_options
from critickit.comparison.comparison import Comparison, ComparisonOptions
from critickit.comparison.doubts import add_to_report
from critickit.comparison.joining import SIDES
from critickit.comparison.words import verdict
from critickit.core.progress import job
from critickit.data.index import plain_values
from critickit.report import silenced, warn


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
