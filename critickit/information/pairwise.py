"""``pairwise_mi``, on a table or a sparse matrix."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from critickit.arguments import counted, flag, known_options, listed, one_of, whole_number
from critickit.core.progress import job
from critickit.data import matrices, policy
from critickit.data.columns import Column
from critickit.data.frames import blaming_the_file, find_columns, take_columns
from critickit.data.missing import complete_rows, without_empty
from critickit.data.untidy import warn_of_untidy
from critickit.information.estimate import Estimate
from critickit.information.inputs import DataArgument, Inputs, read_inputs
from critickit.information.joint import each
from critickit.information.options import OPTION_NAMES, EstimateOptions
from critickit.information.sample import Reader, prepare
from critickit.information.variables import Variable, variable_name
from critickit.report import Doubt, Report, silenced

MOST_NOTES = 200
#: Without a target, the work grows with the square of the columns.
MOST_COLUMNS = 2000


@dataclass(frozen=True, eq=False)
class PairedColumns:
    names: list[Hashable]
    #: The feature at a place among the names: one column, or those of an embedding.
    feature: Callable[[int], list[Column]]
    inputs: Inputs

    @property
    def target(self) -> list[Column]:
        return self.inputs.columns.get("target", [])


def pairwise_mi(
    data: object,
    target: object = None,
    *,
    features: object = None,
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
        the ``rows`` that each pair used and, when asked for, ``std_error``, ``p_value``,
        ``null_low`` and ``null_high``.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 2000))
    >>> scores = ck.pairwise_mi({"a": a, "b": b, "y": a**2 + c / 2}, target="y")
    >>> scores.idxmax().item()
    'a'
    """
    known_options(options, ["target", "features", "normalize", *OPTION_NAMES])
    settings, report = EstimateOptions(**options), Report()
    whole_number("k", settings.k, 1)
    shown = "correlation" if flag("normalize", normalize) else "mi"
    if target is None and settings.holds_classes("x") != settings.holds_classes("y"):
        one_of("discrete", settings.discrete, ("auto", "both", None))
    columns = read_paired_columns(data, target, features, settings.missing, report)

    count = len(columns.names)
    places: list[tuple[int, ...]] = [(place,) for place in range(count)]
    if target is None:
        places = list(combinations(range(count), 2))
    # Each variable is prepared once for each side that it takes. A feature meets a target once.
    read = lru_cache(2 * count if target is None else 8)(Variable.read)
    pairs = _Pairs(columns, settings, normalize, read, report)
    with job():
        outcomes = each(pairs.outcome, places, len(columns.inputs.index), "Pairs of columns")
    _report_once(outcomes, report)

    dims = ("feature", "other")[: len(places[0])]
    summaries = pd.DataFrame([outcome.summary for outcome in outcomes])
    arrays = {name: np.full([count] * len(dims), np.nan) for name in summaries.columns}
    where = tuple(np.transpose(places))
    for name, array in arrays.items():
        array[where] = array[where[::-1]] = summaries[name]
    names = pd.Index(columns.names, tupleize_cols=False).to_numpy()
    attrs = {"k": settings.ks[0], "units": shown if normalize else settings.units, **report.attrs()}
    if target is not None:
        attrs["target"] = variable_name("target", columns.target)
    values = arrays.pop(shown)
    others = {
        name: (dims, array, {"units": settings.units} if name == "mi" else {})
        for name, array in arrays.items()
    }
    return xr.DataArray(values, dict.fromkeys(dims, names) | others, dims, shown, attrs)


@dataclass(frozen=True, eq=False)
class _Outcome:
    """What is kept of an estimate, whose arrays would not all fit in memory."""

    title: str
    summary: dict[str, float]
    doubts: list[Doubt]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Pairs:
    columns: PairedColumns
    options: EstimateOptions
    normalize: bool
    read: Reader
    report: Report

    def outcome(self, places: tuple[int, ...]) -> _Outcome:
        x, y = [*map(self.columns.feature, places), self.columns.target][:2]
        names = [self.columns.names[place] for place in places] + [y[0].name]
        try:
            with silenced():  # missing values were reported once, for the whole table
                estimate = self._estimate(x, y)
        except ValueError as error:
            complete = ~np.any([column.missing for column in (*x, *y)], axis=0)
            if complete.mean() > 0.5:  # then the gaps are not the cause
                raise ValueError(f"{names[0]!r} against {names[1]!r}: {error}") from None
            text = (
                f"Only {complete.sum():,} rows have both values, too few for an estimate, so it is "
                "NaN: fill the gaps, or leave one column out."
            )
            summary = {"mi": np.nan, "correlation": np.nan, "rows": complete.sum()}
            return _Outcome(f"I({names[0]}; {names[1]})", summary, [Doubt("no rows", text)])
        figures = estimate.normalized() if self.normalize else estimate.in_units()
        summary = {name: each[0] for name, each in figures.items() if each.ndim == 1}
        sample = estimate.sample
        summary["rows"] = len(sample.index)
        return _Outcome(sample.title, summary, estimate.find_doubts(), sample.report.notes)

    def _estimate(self, x: list[Column], y: list[Column]) -> Estimate:
        whole = self.columns.inputs
        report = Report(doubts=[doubt for doubt in self.report.doubts if doubt.kind == "code"])
        pair = Inputs({"x": x, "y": y}, whole.index, whole.table)
        return Estimate.of(prepare(pair, self.options, report, self.read), self.options)


def _report_once(outcomes: Sequence[_Outcome], report: Report) -> None:
    """Each note once, and one warning for each kind of doubt."""
    notes = list(dict.fromkeys(note for outcome in outcomes for note in outcome.notes))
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


def read_paired_columns(
    data: object, target: object, features: object, missing: str, report: Report
) -> PairedColumns:
    read = _from_sparse if sparse.issparse(data) else _from_table
    columns, gappy = read(data, target, features, report)
    gappy += [column for column in columns.target if column.missing.any()]
    if gappy and missing == "raise":
        complete_rows(gappy, "raise", report)
    if gappy:
        incomplete = np.flatnonzero(np.any([column.missing for column in gappy], axis=0))
        names = [column.name for column in gappy]
        text = (
            f"Dropped {counted(len(incomplete), 'row')} with missing values in {listed(names)}, "
            "each only from the pairs that lack it."
        )
        report.warn("dropped", text, incomplete, names)
    return columns


def _from_table(
    data: object, target: object, features: object, report: Report
) -> tuple[PairedColumns, list[Column]]:
    """The columns, and those features that have gaps."""
    table = DataArgument(data)
    frame = table.frame if features is None else take_columns(table.frame, features, "features")
    if features is None and target is not None and table.is_named_by(target):
        frame = frame.drop(columns=take_columns(frame, target, "target").columns)
    _check_width(frame.shape[1], target)
    with blaming_the_file(table.frame, report):
        columns = without_empty(policy.read_features(frame), "features", report)
        if names := [column.name for column in columns if policy.has_own_labels(column)]:
            text = f"Left out {listed(names)}, where most rows have a label of their own."
            report.warn("left out", text, columns=names)
            columns = [column for column in columns if column.name not in names]
        if features is None and columns:
            columns = policy.usable_columns(columns, report, most_levels=None)
            columns = policy.without_counters(columns, report, leave_out=False)
        _check_enough(len(columns), target)
    warn_of_untidy(columns, report)
    inputs = Inputs({}, frame.index, table)
    if target is not None:
        inputs = read_inputs({"target": target}, table, report)
    parts = [column.coordinates() for column in columns]
    paired = PairedColumns([column.name for column in columns], parts.__getitem__, inputs)
    return paired, [column for column in columns if column.missing.any()]


def _from_sparse(
    data: Any, target: object, features: object, report: Report
) -> tuple[PairedColumns, list[Column]]:
    """A column is dense only while an estimate needs it."""
    data = matrices.numeric_array(data, "data")
    every: list[Hashable] = list(range(data.shape[1]))
    places: Any = every if features is None else find_columns(every, features, "features")
    _check_width(len(places), target)
    _check_enough(len(places), target)
    matrix = matrices.float_matrix(data, None if features is None else places)
    gaps = matrices.missing_counts(matrix, places, "data")
    by_column = matrix.tocsc()

    def feature(place: int) -> list[Column]:
        stored = slice(*by_column.indptr[place : place + 2])
        values = np.zeros(data.shape[0])
        values[by_column.indices[stored]] = by_column.data[stored]
        return [Column(places[place], "number", values)]

    inputs = Inputs({}, pd.RangeIndex(data.shape[0]), None)
    if target is not None:
        inputs = read_inputs({"target": target}, None, report)
    if len(inputs.index) != data.shape[0]:
        raise ValueError(
            f"The arguments differ in length: data has {data.shape[0]:,}, target has "
            f"{len(inputs.index):,} rows."
        )
    gappy = [feature(place)[0] for place in np.flatnonzero(gaps).tolist()]
    return PairedColumns(places, feature, inputs), gappy


def _check_width(columns: int, target: object) -> None:
    if target is None and columns > MOST_COLUMNS:
        raise ValueError(
            f"{columns:,} columns make {columns * (columns - 1) // 2:,} pairs, and the limit is "
            f"{MOST_COLUMNS:,} columns. Pass target= to compare each with one, or choose features=."
        )


def _check_enough(columns: int, target: object) -> None:
    if columns + (target is not None) < 2:
        raise ValueError("data needs two usable columns, or one and a target.")
