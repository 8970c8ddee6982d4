"""``pairwise_mi``, on a table or a sparse matrix."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import combinations, compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from critickit.arguments import counted, flag, joined, known_options, listed, one_of, whole_number
from critickit.core.ksg import correlation
from critickit.core.progress import job
from critickit.data import reporting
from critickit.data.columns import LARGEST, Column
from critickit.data.contents import is_mostly_unique
from critickit.data.frames import find_columns
from critickit.data.missing import complete_rows
from critickit.data.reading import read
from critickit.data.related import find_related, without_relations
from critickit.data.tables import Table
from critickit.data.usable import usable, usable_roles
from critickit.information.batches import Pair, batch_estimates
from critickit.information.doubts import doubts_about
from critickit.information.estimate import RAISED, Estimate
from critickit.information.inputs import OPTION_NAMES, EstimateOptions, Inputs, complete, few_groups
from critickit.information.joint import estimate_all
from critickit.information.limits import Noise
from critickit.information.sample import Reader
from critickit.information.series.samples import sample_of
from critickit.information.treatment import Treatment
from critickit.information.variables import Variable, variable_name
from critickit.report import Doubt, Report, silenced

MOST_NOTES = 200
#: Without a target, the work grows with the square of the columns.
MOST_COLUMNS = 2000
#: The target's place among the sides.
TARGET = -1


@dataclass(frozen=True, eq=False)
class _Columns:
    names: Sequence[Hashable]
    #: The feature at a place among the names: one column, or those of an embedding.
    feature: Callable[[int], list[Column]]
    inputs: Inputs

    @property
    def target(self) -> list[Column]:
        return self.inputs.columns.get("target", [])

    def side(self, place: int) -> list[Column]:
        return self.target if place == TARGET else self.feature(place)


def pairwise_mi(
    data: object,
    target: object = None,
    *,
    features: object = None,
    groups: object = None,
    time: object = None,
    normalize: bool = False,
    **options: Any,
) -> xr.DataArray:
    """Mutual information between every two columns, or between each column and a target.

    Each value is what `mutual_information` gives for that pair, from the rows that have both.
    It is NaN where too few rows have both.

    Parameters
    ----------
    data
        A table, or an (n, d) array. A sparse matrix is read one column at a time.
    target
        A column's name, a list of names, or values. Over 2,000 columns need one.
    features
        The names of the columns to use. By default, all but the target and IDs.
    groups, time
        As for `mutual_information`.
    normalize
        Gives the ``correlation``, from 0 to 1, with its band and its error on that scale.
    **options
        Those of `mutual_information`, with a single k and no ``given`` or ``lag``. For
        ``discrete``, x is the feature.

    Returns
    -------
    xarray.DataArray
        Over (``feature``, ``other``) with NaN on the diagonal; or, with a target, along
        ``feature``. Its coordinates hold the ``correlation`` (or, with ``normalize``, the ``mi``),
        ``by_chance``, ``at_least``, the ``rows`` that each pair used and, when asked for,
        ``std_error``, ``p_value``, ``null_low`` and ``null_high``.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 2000))
    >>> scores = ck.pairwise_mi({"a": a, "b": b, "y": a**2 + c / 2}, target="y")
    >>> scores.idxmax().item()
    'a'
    """
    known_options(options, ["target", "features", "groups", "time", "normalize", *OPTION_NAMES])
    settings, report = EstimateOptions(**options), Report()
    whole_number("k", settings.k, 1)
    shown = "correlation" if flag("normalize", normalize) else "mi"
    if target is None and settings.holds_classes("x") != settings.holds_classes("y"):
        one_of("discrete", settings.discrete, ("auto", "both", None))
    roles = {"target": target, **settings.roles({"groups": groups, "time": time})}
    columns = _read(data, roles, features, settings.missing, report)

    count = len(columns.names)
    pairs = [(place, TARGET) for place in range(count)]
    if target is None:
        pairs = list(combinations(range(count), 2))
    # Each variable is prepared once for each side that it takes. A feature meets a target once.
    remembered = lru_cache(2 * count if target is None else 8)(Variable.read)
    outcome = partial(_outcome, columns, settings, normalize, remembered)
    with job():
        found = _batch_outcomes(columns, settings, pairs)
        rest = [pair for pair in pairs if pair not in found]
        others = estimate_all(outcome, rest, len(columns.inputs.index), "Pairs of columns")
    found.update(zip(rest, others, strict=True))
    outcomes = [found[pair] for pair in pairs]
    _report_once(outcomes, report)

    dims = ("feature", "other") if target is None else ("feature",)
    summaries = pd.DataFrame([outcome.summary for outcome in outcomes])
    arrays = {name: np.full([count] * len(dims), np.nan) for name in summaries.columns}
    where = tuple(np.transpose(pairs)[: len(dims)])
    for name, array in arrays.items():
        array[where] = array[where[::-1]] = summaries[name]
    arrays |= {name: arrays[name] == 1 for name in arrays.keys() & {"by_chance", "at_least"}}
    names = pd.Index(list(columns.names), tupleize_cols=False).to_numpy()
    attrs = {"k": settings.ks[0], "units": shown if normalize else settings.units, **report.attrs()}
    if target is not None:
        attrs["target"] = variable_name("target", columns.target)
    values = arrays.pop(shown)
    beside = {
        name: (dims, array, {"units": settings.units} if name == "mi" else {})
        for name, array in arrays.items()
    }
    return xr.DataArray(values, dict.fromkeys(dims, names) | beside, dims, shown, attrs)


class _Outcome(NamedTuple):
    """The summary of one pair's estimate. The arrays of all pairs would not fit in memory."""

    title: str
    summary: dict[str, float]
    doubts: list[Doubt]
    treatment: Treatment = Treatment()
    #: What was done to this pair alone, such as about time and groups.
    notes: Sequence[str] = ()


def _batch_outcomes(
    columns: _Columns, options: EstimateOptions, pairs: Sequence[Pair]
) -> dict[Pair, _Outcome]:
    """The outcomes of the pairs that can be batched, bar any too far below 0 or maybe saturated."""
    if not (batch := batch_estimates(columns.inputs, columns.side, pairs, options)):
        return {}
    sample, estimates = batch
    noise, treatment = Noise.of(sample.joint, options.ks[0]), Treatment.of(sample.variables)

    def outcome(mi: float) -> _Outcome:
        figures = {"mi": options.in_units(mi), "correlation": float(correlation(mi))}
        flags = {"by_chance": noise.explains(mi), "at_least": False}
        return _Outcome("", {**figures, **flags, "rows": len(sample.index)}, [], treatment)

    found = zip(pairs, estimates, strict=True)
    return {pair: outcome(mi) for pair, mi in found if noise.within_limits(mi)}


def _outcome(
    columns: _Columns, options: EstimateOptions, normalize: bool, read: Reader, pair: Pair
) -> _Outcome:
    inputs = columns.inputs.of_pair(*map(columns.side, pair))
    try:
        estimate = Estimate.of(sample_of(inputs, options, Report(), read), options)
    except ValueError as error:
        x, y = (columns.target[0].name if at == TARGET else columns.names[at] for at in pair)
        if (both := complete(inputs.columns)).mean() > 0.5:  # then the gaps are not the cause
            raise ValueError(f"{x!r} against {y!r}: {error}") from None
        text = (
            f"Only {both.sum():,} rows have both values, too few for an estimate, so it is "
            "NaN: fill the gaps, or leave one column out."
        )
        summary = {"mi": np.nan, "correlation": np.nan, "rows": both.sum()}
        return _Outcome(f"I({x}; {y})", summary, [Doubt("no rows", text)])
    figures, sample = estimate.normalized() if normalize else estimate.in_units(), estimate.sample
    summary = {name: each[0] for name, each in (figures | estimate.flags).items() if each.ndim == 1}
    summary["rows"] = len(sample.index)
    # Not ``estimate.doubts``, whose lock all the threads would share in Python 3.11.
    doubts = doubts_about(sample, options, estimate.local, estimate.summary.get("null_mi"))
    notes = [*sample.report.notes, *[RAISED] * bool(estimate.raised[0])]
    if sample.x.constant or (sample.y.constant and not columns.target):
        doubts = []  # 0 is right for a column that the user did not ask about
        constant = (each.name for each in sample.variables if each.constant)
        notes += [f"{name!r} is constant, so the estimate is 0." for name in constant]
    return _Outcome(sample.title, summary, doubts, Treatment.of(sample.variables), notes)


def _report_once(outcomes: Sequence[_Outcome], report: Report) -> None:
    """Report each distinct note once, and one warning for each kind of doubt."""
    notes = Treatment.joined([outcome.treatment for outcome in outcomes]).notes()
    pairs: dict[str, list[str]] = defaultdict(list)
    for outcome in outcomes:
        for note in outcome.notes:
            pairs[note].append(outcome.title)
    notes += [f"{joined(titles, 2)}: {note}" for note, titles in pairs.items()]
    report.notes.extend(notes[:MOST_NOTES])
    if len(notes) > MOST_NOTES:
        report.note(f"Did the like for other columns, in {len(notes) - MOST_NOTES:,} more notes.")
    doubts: dict[str, list[tuple[str, Doubt]]] = defaultdict(list)
    for outcome in outcomes:
        for doubt in outcome.doubts:
            doubts[doubt.kind].append((outcome.title, doubt))
    for (title, doubt), *others in doubts.values():
        likewise = f" Likewise {listed(title for title, _ in others)}." if others else ""
        report.warn(doubt.kind, f"{title}: {doubt.text}{likewise}", doubt.positions, doubt.columns)


def _read(
    data: object, given: Mapping[str, object], features: object, missing: str, report: Report
) -> _Columns:
    table, target = read(data, given), given["target"]
    if features is not None:  # unlike other methods' features, these may include the target
        places = find_columns(table.all_names, features, "features")
        table = replace(table, names=[table.all_names[each] for each in places], hand_picked=True)
    if target is None and (count := len(table.names)) > MOST_COLUMNS:
        raise ValueError(
            f"{count:,} columns make {count * (count - 1) // 2:,} pairs, and the limit is "
            f"{MOST_COLUMNS:,} columns. Pass target= to compare each with one, or choose features=."
        )
    with silenced():  # the target's doubts are raised with those of the features
        roles = usable_roles(without_relations(table), missing, Report())
    asked = [column.name for column in roles.get("target", [])]
    relations = find_related(table, report, asked=asked)
    if strata := few_groups(table, relations, report):
        roles["given"], relations = strata, relations.ungrouped()
    inputs = Inputs(roles, table, relations)

    if sparse.issparse(table.array):  # a column is dense only while an estimate needs it
        sizes = np.ravel(abs(table.array).sum(axis=0))[table.places(table.names)]
        suspects = table.read(list(compress(table.names, ~(sizes <= LARGEST))))
        reporting.report_cells(table, suspects, missing, report)
        columns = _Columns(
            table.names,
            lambda place: table.read(table.names[place : place + 1]),
            inputs,
        )
    else:
        suspects = _usable(table, missing, report)
        parts = [column.coordinates() for column in suspects]
        names = [column.name for column in suspects]
        columns = _Columns(names, parts.__getitem__, inputs)
    if len(columns.names) + (target is not None) < 2:
        raise ValueError("data needs two usable columns, or one and a target.")
    _report_gaps([*suspects, *inputs.every_column], missing, report)
    return columns


def _usable(table: Table, missing: str, report: Report) -> list[Column]:
    columns = usable(table, report, missing=missing)
    if names := [column.name for column in columns if is_mostly_unique(column)]:
        report.note(f"Left out {listed(names)}, where most rows have a label of their own.")
    return [column for column in columns if column.name not in names]


def _report_gaps(columns: list[Column], missing: str, report: Report) -> None:
    if not (gappy := [column for column in columns if column.missing.any()]):
        return
    if missing == "raise":
        complete_rows(gappy, "raise", report)
    incomplete = np.count_nonzero(np.any([column.missing for column in gappy], axis=0))
    report.note(
        f"Dropped {counted(int(incomplete), 'row')} with missing values in "
        f"{listed(column.name for column in gappy)}, each only from the pairs that lack it."
    )
