"""``encode``: from a Table to the matrix that a kernel sees, and the way back to its columns."""

import zlib
from dataclasses import replace

import numpy as np
from scipy import sparse

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Matrix
from critickit.core.parallel import slices
from critickit.data import layouts, matrices, missing, untidy
from critickit.data.columns import Column
from critickit.data.conversions import Words
from critickit.data.features import Features
from critickit.data.fingerprints import fingerprint
from critickit.data.index import SampleIndex
from critickit.data.layouts import (
    Layout,
    Scaling,
    observed_deviation,
    plan_filling,
    warn_of_empty_rows,
)
from critickit.data.outliers import warn_of_lopsided_columns
from critickit.data.policy import Policy, usable, usable_in_array, weights_of
from critickit.data.tables import Table
from critickit.report import Report


def encode(table: Table, policy: Policy, report: Report) -> Features:
    if table.array is None:
        return encode_columns(table, usable(table, policy, report), policy, report)
    return _finished(_from_array(table, policy, report), policy)


def encode_columns(table: Table, columns: list[Column], policy: Policy, report: Report) -> Features:
    """The second half of ``encode``, for columns that ``usable`` has passed."""
    kept = missing.kept_rows(columns, _needed_labels(table, policy), policy.missing, report)
    _note_encoding(columns, policy, report)
    layout = Layout([each.name for each in columns], tuple(each.emptied() for each in columns))
    matrix = layouts.to_matrix(columns, kept)
    digest = fingerprint(matrix)
    if any(isinstance(each.conversion, Words) for each in columns):
        digest = fingerprint(layouts.to_matrix([_exact(each, table) for each in columns], kept))
    return _finished(_features(table, matrix, layout, kept, digest, policy, report), policy)


def encode_gram(table: Table, policy: Policy, report: Report) -> Features:
    """For a Gram matrix in place of the data: each row is only its own number."""
    gram = table.array
    if policy.scale == "std":
        raise ValueError("scale= does not apply to kernel='precomputed'.")
    if gram.shape[0] != gram.shape[1]:
        raise ValueError(f"kernel='precomputed' needs a square matrix, not {gram.shape}.")
    tolerance = 1e-6 * max(gram.max(), -gram.min())  # wide enough for float32
    for rows in slices(len(gram), 512):
        if np.abs(gram[rows] - gram[:, rows].T).max() > tolerance:
            raise ValueError("kernel='precomputed' needs a symmetric matrix, and data is not.")
    kept = np.ones(len(gram), bool)
    if labels := _needed_labels(table, policy):
        kept = missing.complete_rows([labels], policy.missing, report)
    numbers = np.flatnonzero(kept)[:, None].astype(np.float64)
    features = _features(table, numbers, Layout([]), kept, fingerprint(gram), policy, report)
    return replace(features, gram=gram)


def _from_array(table: Table, policy: Policy, report: Report) -> Features:
    """An array is never taken apart into columns, so that it may be wide, sparse or Dask's."""
    names, whole = table.names, len(table.names) == len(table.all_names) and not table.hand_picked
    places = None if whole else table.places(names)
    matrix = matrices.float_matrix(table.array, places)
    matrix, gaps, strays = matrices.without_infinities(matrix, names)
    if len(left := usable_in_array(table, gaps, report)) < len(names):
        names, gaps, matrix = [names[i] for i in left], gaps[left], matrix[:, left]
        matrix = matrices.float_matrix(matrix, None)
        places = table.places(names)
    untidy.warn_of_strays(strays, table, policy.missing, report)
    untidy.check(table, [], policy.missing, report)
    shape = tuple(table.array.shape[1:])
    if len(shape) < 2:  # in an image, a pixel is often either black or white
        untidy.warn_of_codes_in_matrix(matrix, names, report)

    labels = _needed_labels(table, policy)
    matrix, kept = missing.kept_part(matrix, gaps, names, labels, policy.missing, report)
    layout = Layout(list(names), shape=shape, dims=table.dims, named=table.has_names, places=places)
    return _features(table, matrix, layout, kept, fingerprint(matrix), policy, report)


def _needed_labels(table: Table, policy: Policy) -> Column | None:
    return table.role("labels") if policy.labels_needed else None


def _features(
    table: Table,
    matrix: Matrix,
    layout: Layout,
    kept: Bools,
    digest: str,
    policy: Policy,
    report: Report,
) -> Features:
    labels, weights = table.role("labels"), weights_of(table)
    if weights is not None and not (weights := weights[kept]).any():
        raise ValueError(
            "weights are zero in every row that has no missing value. Pass missing='keep'."
        )
    index = SampleIndex(table.index.given, table.index.positions[kept])
    # The copy forgets the typed columns, and the array, which the matrix would only repeat.
    source = replace(table, array=None)
    labels = labels and labels.take(kept)
    return Features(
        matrix, index, layout, labels, source, digest, report, policy.labels_needed, weights
    )


def _exact(column: Column, table: Table) -> Column:
    """Free text as its checksums, since an SVD's last bits move with the number of threads."""
    if not isinstance(column.conversion, Words):
        return column
    texts = table.classes(column.name)
    sums = [zlib.crc32(str(text).encode(errors="replace")) for text in texts.levels]
    return Column(column.name, "number", texts.mapped(np.array(sums, np.float64)))


def _note_encoding(columns: list[Column], policy: Policy, report: Report) -> None:
    if categories := [column.name for column in columns if column.has_levels]:
        report.note(f"Encoded {listed(categories)} one-hot.")
    if ranked := [column.name for column in columns if column.kind == "ordinal"]:
        report.note(f"Counted the classes of {listed(ranked)} by their rank.")
    elif policy.ordinal and categories and policy.text != "keep":
        report.warn(
            "no order",
            f"ordinal=True changes nothing, since the classes of {listed(categories)} have no "
            "order: give them one with pandas.Categorical(values, categories, ordered=True).",
            columns=categories,
        )
    if dates := [each.name for each in columns if each.kind in ("date", "time", "duration")]:
        report.note(f"Measured {listed(dates)} in seconds.")


def _finished(features: Features, policy: Policy) -> Features:
    """With its gaps filled and its columns scaled."""
    matrix, layout, weights = features.values, features.layout, features.weights
    positions, report = features.index.positions, features.report
    scaled = policy.scale == "std" or (policy.scale == "auto" and features.source.tabular)
    filling = None
    if policy.missing == "keep":
        filling, layout = plan_filling(matrix, layout, weights)
    if filling and layout.marked:
        matrix = filling.apply(matrix)
        warn_of_empty_rows(matrix, layout, positions, report)
        report.note(
            f"Kept the gaps in {listed(layout.names[each] for each in layout.marked)}: a missing "
            "number counts as the column's mean, and being missing counts as a class."
        )

    mean, deviation = matrices.moments(matrix, weights)
    if policy.check_distances:
        observed = observed_deviation(mean, deviation, layout)
        warn_of_lopsided_columns(matrix, observed, layout, positions, report, scaled=scaled)
    scaling = None
    if scaled and (layout.numeric.any() or layout.embeddings):
        scaling = Scaling.standard(mean, deviation, layout)
        if sparse.issparse(matrix):  # zeros must stay zeros
            scaling = replace(scaling, centre=np.zeros_like(mean))
        matrix = scaling.apply(matrix)
        _note_scaling(layout, report)
    if isinstance(matrix, np.ndarray):
        matrix.setflags(write=False)  # plugins see it
    return replace(features, values=matrix, layout=layout, scaling=scaling, filling=filling)


def _note_scaling(layout: Layout, report: Report) -> None:
    if names := [layout.names[owner] for owner in layout.owners[layout.numeric].tolist()]:
        report.note(f"Standardised {counted(len(names), 'column')}: {listed(names)}.")
    if names := [layout.names[feature] for feature in layout.embeddings]:
        share = ", to hold half of the variance" if len(names) < len(layout.names) else ""
        report.note(f"Centred the vectors in {listed(names)} and scaled them as a whole{share}.")
