"""``encode``: from a Table to the matrix that a kernel sees, by a fitted or saved schema."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.blocks import is_lazy, seeded_rows, take
from critickit.core.parallel import slices
from critickit.data import layouts, matrices, missing, reporting, usable
from critickit.data.classes import Pooled, Ranks
from critickit.data.columns import MOST_LEVELS, Column, Content, Conversion
from critickit.data.contents import is_mostly_unique, is_prose
from critickit.data.features import Features
from critickit.data.index import SampleIndex
from critickit.data.layouts import Layout, plan_filling
from critickit.data.missing_codes import MissingCodes
from critickit.data.scaling import RobustScale, Scaling, is_swamped
from critickit.data.schema import Field, Scale, Schema
from critickit.data.spreadsheets import blank_rows, totals_row
from critickit.data.tables import Table
from critickit.data.words import Words
from critickit.report import Report

SCALES = ("auto", "robust", "std", None)
#: A Dask array's robust scaling is fitted on a sample of so many values.
MOST_SAMPLED_VALUES = 2**23


@dataclass(frozen=True)
class Encoding:
    """The user's options for turning columns into distances."""

    missing: str = "keep"
    scale: str | None = "auto"
    ordinal: bool = True
    text: Literal["drop", "keep"] = "keep"
    #: Whether labels are classes that every row needs.
    labels_needed: bool = False
    seed: int = 0


class Saved(NamedTuple):
    """What a file recorded, in place of all that would be fitted."""

    schema: Schema
    #: A table's rows that were kept. An array loses only those that the options drop.
    kept: Bools


def encode(
    table: Table, encoding: Encoding, report: Report, saved: Saved | None = None
) -> Features:
    if table.array is not None:
        return _encode_array(table, encoding, report, saved)
    if saved:
        table = table.read_by(saved.schema.fields)
        names = saved.schema.features
        columns = [saved.schema.field(each.name).coded(each) for each in table.read(names)]
    else:
        columns = [_pooled(each, encoding) for each in _coded_columns(table, encoding)]
    usable.report_reading(table, columns, encoding.missing, report)
    kept = missing.kept_rows(columns, _needed_labels(table, encoding), encoding.missing, report)
    for rows, name in ((blank_rows(table), "blank row"), (totals_row(table), "row of totals")):
        if (dropped := rows & (~saved.kept if saved else True)).any():
            report.note(f"Dropped {counted(int(dropped.sum()), name)}.")
            kept &= ~dropped
    kept = saved.kept if saved else kept
    return _encode_rows(table, columns, kept, encoding, report, saved)


def feature_columns(table: Table, encoding: Encoding, report: Report) -> list[Column]:
    """The columns that ``encode`` would use, with all their classes."""
    columns = _coded_columns(table, encoding)
    usable.report_reading(table, columns, encoding.missing, report)
    usable.warn_of_totals(table, report)
    return columns


def encode_columns(
    table: Table, columns: list[Column], encoding: Encoding, report: Report
) -> Features:
    """For columns that a method has chosen itself. Every row is kept."""
    return _encode_rows(table, columns, np.ones(len(table), bool), encoding, report, None)


def encode_gram(table: Table, encoding: Encoding, report: Report) -> Features:
    """For a Gram matrix in place of the data: each row is only its own number."""
    gram = table.array
    if encoding.scale not in ("auto", None):
        raise ValueError("scale= does not apply to kernel='precomputed'.")
    if gram.shape[0] != gram.shape[1]:
        raise ValueError(f"kernel='precomputed' needs a square matrix, not {gram.shape}.")
    tolerance = 1e-6 * max(gram.max(), -gram.min())  # wide enough for float32
    for rows in slices(len(gram), 512):
        if np.abs(gram[rows] - gram[:, rows].T).max() > tolerance:
            raise ValueError("kernel='precomputed' needs a symmetric matrix, and data is not.")
    reporting.report_cells(table, [], encoding.missing, report)
    kept = np.ones(len(gram), bool)
    if labels := _needed_labels(table, encoding):
        kept = missing.complete_rows([labels], encoding.missing, report)
    numbers = np.flatnonzero(kept)[:, None].astype(np.float64)
    features = _features(table, numbers, Layout([]), kept, encoding, report)
    return replace(features, raw=numbers, gram=gram)


def robustly_scaled(matrix: Matrix, layout: Layout, schema: Schema) -> Matrix:
    """In place where the matrix is in memory. Gaps stay gaps."""
    if is_lazy(matrix):
        return matrix.map_blocks(
            lambda block: robustly_scaled(block.copy(), layout, schema), meta=np.empty((0, 0))
        )
    for name, place in zip(layout.names, layout.starts.tolist(), strict=False):
        if scaling := schema.field(name).scaling:
            matrix[:, place] = scaling.apply(matrix[:, place])
    return matrix


def _coded_columns(table: Table, encoding: Encoding) -> list[Column]:
    """Ordered classes as ranks, and free text by its words unless an embedding stands for it."""
    takes: set[Content] = {"values"}
    if encoding.text == "keep":
        takes |= {"many classes", "prose"}
    columns = usable.offered(table, takes)
    if encoding.text == "drop" and not table.hand_picked:  # a key's numbers are then no text
        keys = [each for each in table.columns if each.content == "key" and not each.has_levels]
        columns = [each for each in table.columns if each in columns or each in keys]
    columns = [Ranks().apply(c) if encoding.ordinal and Ranks.fit(c) else c for c in columns]
    if encoding.text == "drop":
        return columns

    prose = [each for each in columns if _has_many_texts(each) and is_prose(each)]
    vectors = not table.hand_picked and any(each.kind == "embedding" for each in columns)
    if vectors or table.misread:  # a file's unsplit lines are no prose
        return [each for each in columns if each not in prose or not is_mostly_unique(each)]
    if not columns:  # even names and titles are better than nothing
        columns = prose = usable.offered(table, {"names"})
    coded = (Words.fit(c, encoding.seed).apply(c) if c in prose else c for c in columns)
    return [each for each in coded if table.hand_picked or not _has_no_words(each)]


def _has_many_texts(column: Column) -> bool:
    many = len(column.levels) > MOST_LEVELS
    return column.has_levels and (many or (column.kind == "text" and is_mostly_unique(column)))


def _has_no_words(column: Column) -> bool:
    return isinstance(column.conversion, Words) and not np.nansum(np.abs(column.values))


def _pooled(column: Column, encoding: Encoding) -> Column:
    way = encoding.text == "keep" and column.has_levels and Pooled.fit(column)
    return way.apply(column) if way else column


def _encode_rows(
    table: Table,
    columns: list[Column],
    kept: Bools,
    encoding: Encoding,
    report: Report,
    saved: Saved | None,
) -> Features:
    _note_encoding(columns, report)
    cells = tuple(columns if kept.all() else (each.take(kept) for each in columns))
    layout = Layout([each.name for each in columns], tuple(each.emptied() for each in columns))
    # A copy with the markers would double the memory that a large table needs.
    room = layouts.to_matrix(cells, spare=sum(bool(each.missing.any()) for each in cells))
    features = _features(table, room[:, : layout.starts[-1]], layout, kept, encoding, report)
    features = replace(features, cells=cells)
    schema = saved.schema if saved else _fit(features, table, encoding)
    return _finished(features, schema, encoding, room)


def _fit(features: Features, table: Table, encoding: Encoding) -> Schema:
    scale = _scale(encoding, features)
    fields = {each.name: Field.of(each) for each in table.columns} | {
        each.name: Field.of(each, _robust(each, features.weights) if scale == "robust" else None)
        for each in features.cells or ()
    }
    return Schema(fields, features.layout.names, scale)


def _robust(column: Column, weights: Floats | None) -> RobustScale | None:
    if column.has_levels or column.kind == "embedding":
        return None
    amount = column.kind in ("number", "duration")
    return RobustScale.fit(column.values, weights, straighten=amount)


def _scale(encoding: Encoding, features: Features) -> Scale:
    """What ``scale`` comes to. An array's columns may share a unit, which scaling would spoil."""
    matrix = features.values
    if encoding.scale == "robust" and sparse.issparse(matrix):
        raise ValueError("scale='robust' would make a sparse matrix dense. Pass scale='std'.")
    if encoding.scale != "auto":
        return None if encoding.scale is None else "std" if encoding.scale == "std" else "robust"
    if features.source.tabular:
        return "robust"
    if len(features.layout.shape) > 1 or not is_swamped(_deviations(matrix, features.weights)):
        return None
    return "std" if sparse.issparse(matrix) else "robust"


def _deviations(matrix: Matrix, weights: Floats | None) -> Floats:
    """Of each column's values, passing over its gaps."""
    mean, deviation = matrices.moments(matrix, weights)
    if not np.isnan(mean).any():
        return deviation
    filling, _ = plan_filling(matrix, Layout(range(matrix.shape[1])), weights)
    return matrices.moments(filling.apply(matrix), weights)[1][: matrix.shape[1]]


def _encode_array(
    table: Table, encoding: Encoding, report: Report, saved: Saved | None
) -> Features:
    """An array stays whole, so that it may be wide, sparse or Dask's."""
    names: Sequence[Hashable] = saved.schema.features if saved else table.names
    whole = len(names) == len(table.all_names) and not table.hand_picked
    places, shape = None if whole else table.places(names), tuple(table.array.shape[1:])
    codes = None  # which leaves them to be found
    if saved or len(shape) > 1:  # a pixel has no code for a gap
        codes = array_codes(saved.schema) if saved else {}
    matrix, gaps, strays = matrices.with_gaps(
        matrices.float_matrix(table.array, places), names, codes
    )
    if (empty := gaps == len(table)).all():
        raise ValueError(usable.ALL_MISSING)
    if empty.any():
        lacking = [
            Column(names[i], "number", np.full(1, np.nan)) for i in np.flatnonzero(empty).tolist()
        ]
        usable.note_left_out(lacking, report)
        left = np.flatnonzero(~empty).tolist()
        names, gaps = [names[i] for i in left], gaps[left]
        matrix, places = matrices.float_matrix(matrix[:, left], None), table.places(names)
    reporting.report_cells(table, strays, encoding.missing, report)

    labels = _needed_labels(table, encoding)
    raw, kept = missing.kept_part(matrix, gaps, names, labels, encoding.missing, report)
    layout = Layout(list(names), shape=shape, dims=table.dims, named=table.has_names, places=places)
    features = replace(_features(table, raw, layout, kept, encoding, report), raw=raw)
    schema = saved.schema if saved else _fit_array(features, strays, encoding)
    if schema.scale and not is_lazy(raw):
        features = replace(features, values=raw.copy())
    return _finished(features, schema, encoding)


def array_codes(schema: Schema) -> dict[Hashable, Conversion]:
    """For each column of an array that has codes for a gap, the conversion that removes them."""
    return {name: way for name, field in schema.fields.items() for way in field.conversions}


def _fit_array(features: Features, strays: list[Column], encoding: Encoding) -> Schema:
    names, scale = features.layout.names, _scale(encoding, features)
    fields = {c.name: Field.of(c) for c in strays if isinstance(c.conversion, MissingCodes)}
    if scale == "robust":
        raw, weights = features.raw, features.weights
        if is_lazy(raw):
            rows = seeded_rows(raw.shape[0], MOST_SAMPLED_VALUES // raw.shape[1] + 1, encoding.seed)
            raw, weights = take(raw, rows), None if weights is None else weights[rows]
        fields = {
            name: replace(fields.get(name, Field()), scaling=RobustScale.fit(values, weights))
            for name, values in zip(names, raw.T, strict=True)
        }
    return Schema(fields, names, scale)


def _needed_labels(table: Table, encoding: Encoding) -> Column | None:
    return table.role("labels") if encoding.labels_needed else None


def _features(
    table: Table, matrix: Matrix, layout: Layout, kept: Bools, encoding: Encoding, report: Report
) -> Features:
    labels, weights = table.role("labels"), usable.weights_of(table)
    if weights is not None and not (weights := weights[kept]).any():
        raise ValueError(
            "weights are zero in every row that has no missing value. Pass missing='keep'."
        )
    return Features(
        values=matrix,
        index=SampleIndex(table.index.given, table.index.positions[kept]),
        layout=layout,
        labels=labels and labels.take(kept),
        source=table.walled(),
        schema=Schema({}, layout.names, None),
        report=report,
        class_labels=encoding.labels_needed,
        weights=weights,
    )


def _note_encoding(columns: list[Column], report: Report) -> None:
    if categories := [column.name for column in columns if column.has_levels]:
        report.note(f"Encoded {listed(categories)} one-hot.")
    if ranked := [column.name for column in columns if column.kind == "ordinal"]:
        report.note(f"Counted the classes of {listed(ranked)} by their rank.")
    if dates := [each.name for each in columns if each.kind in ("date", "time", "duration")]:
        report.note(f"Measured {listed(dates)} in seconds.")


def _finished(
    features: Features, schema: Schema, encoding: Encoding, room: Floats | None = None
) -> Features:
    """With its columns scaled and its gaps filled."""
    matrix, layout, weights = features.values, features.layout, features.weights
    if schema.scale == "robust":
        matrix = robustly_scaled(matrix, layout, schema)
    filling = None
    if encoding.missing == "keep":
        filling, layout = plan_filling(matrix, layout, weights)
    if filling and layout.marked:
        matrix = filling.apply(matrix, room)
        features.report.note(
            f"Kept the gaps in {listed(layout.names[each] for each in layout.marked)}: a missing "
            "number counts as the column's mean, and being missing counts as a class."
        )
    scaling, standardise = None, schema.scale == "std" and bool(layout.numeric.any())
    if standardise or (schema.scale and layout.embeddings):
        scaling = Scaling.fit(*matrices.moments(matrix, weights), layout, standardise=standardise)
        matrix = scaling.apply(matrix)
    if schema.scale:
        _note_scaling(layout, schema, features)
    if isinstance(matrix, np.ndarray):
        matrix.setflags(write=False)  # plugins see it
    return replace(
        features, values=matrix, layout=layout, schema=schema, scaling=scaling, filling=filling
    )


def _note_scaling(layout: Layout, schema: Schema, features: Features) -> None:
    report = features.report
    if names := [layout.names[owner] for owner in layout.owners[layout.numeric].tolist()]:
        how = " robustly" if schema.scale == "robust" else ""
        report.note(f"Standardised {counted(len(names), 'column')}{how}: {listed(names)}.")
    scalings = {name: schema.field(name).scaling for name in names}
    if skewed := [name for name, scaling in scalings.items() if scaling and scaling.width]:
        report.note(f"Put {listed(skewed)} on a logarithmic scale first, for a long tail.")
    if names := [layout.names[feature] for feature in layout.embeddings]:
        share = ", to hold half of the variance" if len(names) < len(layout.names) else ""
        report.note(f"Centred the vectors in {listed(names)} and scaled them as a whole{share}.")
