"""``pairwise_mi``."""

from collections import defaultdict
from contextvars import copy_context
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from critickit import report as reporting
from critickit.arguments import counted, known_options, listed, one_of, whole_number
from critickit.core.progress import track
from critickit.information.estimate import Estimate
from critickit.information.inputs import Inputs, Table, read_inputs
from critickit.information.options import OPTION_NAMES, Options
from critickit.information.problem import prepare
from critickit.information.variables import names_rows, variable_name
from critickit.report import Doubt, Report
from critickit.samples.columns import Column
from critickit.samples.missing import complete_rows
from critickit.samples.tables import take_columns

Pair = tuple[list[Column], list[Column]]


def pairwise_mi(
    data: object, target: object = None, *, features: object = None, **options: Any
) -> xr.DataArray:
    """Mutual information between every two columns, or between each column and a target.

    Each value is what `mutual_information` gives for that pair, from the rows that have both.

    Parameters
    ----------
    data
        A table, or an (n, d) array.
    target
        A column's name, a list of names, or values.
    features
        The names of the columns to use. By default, all but the target.
    **options
        Those of `mutual_information`, with a single k. For ``discrete``, x is the feature.

    Returns
    -------
    xarray.DataArray
        Over (``feature``, ``other``) with NaN on the diagonal; or, with a target, along
        ``feature``. Its coordinates hold the ``rows`` that each pair used and, when asked for,
        ``std_error``, ``p_value``, ``null_low`` and ``null_high``.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 2000))
    >>> scores = ck.pairwise_mi({"a": a, "b": b, "y": a**2 + c / 2}, target="y")
    >>> scores.idxmax().item()
    'a'
    """
    known_options(options, ["target", "features", *OPTION_NAMES])
    settings, table, report = Options(**options), Table(data), Report()
    whole_number("k", settings.k, 1)
    if target is None:
        one_of("discrete", settings.discrete, ("auto", "both", None))
    columns, inputs = _read(table, target, features, settings, report)

    places: list[tuple[int, ...]]
    if target is None:
        places = list(combinations(range(len(columns)), 2))
        pairs = [([columns[first]], [columns[second]]) for first, second in places]
    else:
        places = [(place,) for place in range(len(columns))]
        pairs = [([column], inputs.columns["target"]) for column in columns]
    summaries = _summaries(pairs, inputs, settings, report)

    dims = ("feature", "other")[: len(places[0])]
    arrays = {name: np.full([len(columns)] * len(dims), np.nan) for name in summaries.columns}
    where = tuple(np.transpose(places))
    for name, array in arrays.items():
        array[where] = array[where[::-1]] = summaries[name]
    names = pd.Index([column.name for column in columns], tupleize_cols=False).to_numpy()
    attrs = {"k": settings.ks[0], "units": settings.units, **report.attrs()}
    if target is not None:
        attrs["target"] = variable_name("target", inputs.columns["target"])
    return xr.DataArray(
        arrays.pop("mi"),
        dict.fromkeys(dims, names) | {name: (dims, array) for name, array in arrays.items()},
        dims,
        name="mi",
        attrs=attrs,
    )


def _read(
    table: Table, target: object, features: object, options: Options, report: Report
) -> tuple[list[Column], Inputs]:
    """The usable features, and the inputs that they came from."""
    frame = table.frame if features is None else take_columns(table.frame, features, "features")
    if features is None and target is not None and table.is_named_by(target):
        frame = frame.drop(columns=take_columns(frame, target, "target").columns)
    arguments = {"features": frame} | ({} if target is None else {"target": target})
    inputs = read_inputs(arguments, table, report)

    columns = inputs.columns["features"]
    if names := [column.name for column in columns if names_rows(column)]:
        report.warn(
            "left out",
            f"Left out {listed(names)}, where most rows have a label of their own.",
            columns=names,
        )
    columns = [column for column in columns if column.name not in names]
    if len(columns) + (target is not None) < 2:
        raise ValueError("data needs two usable columns, or one and a target.")

    used = columns + inputs.columns.get("target", [])
    if options.missing == "raise":
        complete_rows(used, "raise", report)
    elif gaps := [column for column in used if column.missing.any()]:
        incomplete = int(np.any([column.missing for column in gaps], axis=0).sum())
        report.warn(
            "dropped",
            f"Dropped {counted(incomplete, 'row')} with missing values in "
            f"{listed(column.name for column in gaps)}, each only from the pairs that lack it.",
        )
    return columns, inputs


def _summaries(pairs: list[Pair], inputs: Inputs, options: Options, report: Report) -> pd.DataFrame:
    """A row for each pair. The report gets one warning for each kind of doubt."""
    rows = []
    notes: dict[str, None] = {}
    doubts: dict[str, list[tuple[str, Doubt]]] = defaultdict(list)
    for x, y in track(pairs, "Pairs of columns", len(pairs)):
        estimate = copy_context().run(_quiet_estimate, x, y, inputs, options)
        summary = {name: each[0] for name, each in estimate.in_units().items() if each.ndim == 1}
        rows.append(summary | {"rows": len(estimate.problem.index)})
        notes |= dict.fromkeys(estimate.report.notes)
        for doubt in estimate.doubts:
            doubts[doubt.kind].append((estimate.problem.title, doubt))

    report.notes.extend(notes)
    for (title, doubt), *others in doubts.values():
        likewise = f" Likewise {listed(title for title, _ in others)}." if others else ""
        report.warn(doubt.kind, f"{title}: {doubt.text}{likewise}", doubt.positions)
    return pd.DataFrame(rows)


def _quiet_estimate(x: list[Column], y: list[Column], inputs: Inputs, options: Options) -> Estimate:
    # Missing values were reported once, for the whole table.
    reporting.listener.set(lambda _doubt: None)
    pair = Inputs({"x": x, "y": y}, inputs.index, inputs.table)
    try:
        return Estimate.of(prepare(pair, options, Report()), options)
    except ValueError as error:
        raise ValueError(f"{x[0].name!r} against {y[0].name!r}: {error}") from None
