"""``encode``: from a Table to the matrix that a kernel sees, by a fitted or saved schema."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, cast

import numpy as np
from scipy import sparse

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.blocks import is_lazy, seeded_rows, take
from critickit.core.parallel import slices
from critickit.data import matrices, missing, reporting, usable
from critickit.data.classes import Pooled, Ranks
from critickit.data.columns import Column, Content
from critickit.data.contents import has_many_texts, is_mostly_unique, is_prose
from critickit.data.features import Features
from critickit.data.frames import sample_dims
from critickit.data.index import SampleIndex
from critickit.data.layouts import Layout, to_matrix
from critickit.data.missing import Imputer
from critickit.data.scaling import RobustScale, Standardiser, is_swamped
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
    """The schema and kept rows from a saved file, which are used instead of fitting anew."""

    schema: Schema
    #: A table's rows that were kept. An array loses only those that the options drop.
    kept: Bools


def encode(
    table: Table, encoding: Encoding, report: Report, saved: Saved | None = None
) -> Features:
    if table.array is not None:
        return _encode_array(table, encoding, report, saved)
    if saved:
        fields = saved.schema.fields
        given = {each.name: fields[each.name].read(each) for each in table.typed(list(fields))}
        table = replace(table, given={**given, **table.given})
        columns = [fields[each.name].coded(each) for each in table.read(saved.schema.features)]
    else:
        columns = [_pooled(each, encoding) for each in _coded_columns(table, encoding)]
    usable.report_reading(table, columns, encoding.missing, report)
    kept = missing.kept_rows(columns, _needed(table, encoding), encoding.missing, report)
    for rows, name in ((blank_rows(table), "blank row"), (totals_row(table), "row of totals")):
        if (dropped := rows & (~saved.kept if saved else True)).any():
            report.note(f"Dropped {counted(int(dropped.sum()), name)}.")
            kept &= ~dropped
    return encode_columns(table, columns, encoding, report, saved.kept if saved else kept, saved)


def feature_columns(table: Table, encoding: Encoding, report: Report) -> list[Column]:
    """The columns that ``encode`` would use, with all their classes."""
    columns = _coded_columns(table, encoding)
    usable.report_reading(table, columns, encoding.missing, report)
    usable.warn_of_totals(table, report)
    return columns


def encode_columns(
    table: Table,
    columns: list[Column],
    encoding: Encoding,
    report: Report,
    kept: Bools | None = None,
    saved: Saved | None = None,
) -> Features:
    """Encode columns that are already chosen and coded. By default, every row is kept."""
    _note_coding(columns, report)
    kept = np.ones(len(table), bool) if kept is None else kept
    cells = tuple(columns if kept.all() else (each.take(kept) for each in columns))
    marked = tuple(feature for feature, column in enumerate(cells) if column.missing.any())
    layout = Layout([c.name for c in columns], tuple(c.emptied() for c in columns), marked=marked)
    # A copy with the markers would double the memory that a large table needs.
    room = to_matrix(cells, spare=len(marked))
    features = _unscaled(table, room[:, : layout.starts[-1]], layout, kept, encoding, report)
    features = replace(features, cells=cells)
    schema = saved.schema if saved else _table_schema(features, table, encoding)
    return _scaled_and_imputed(features, schema, room)


def encode_gram(table: Table, encoding: Encoding, report: Report) -> Features:
    """Encode a precomputed Gram matrix: each row's only feature is its row number."""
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
    kept = missing.kept_array_rows(gram, {}, _needed(table, encoding), encoding.missing, report)
    numbers = np.flatnonzero(kept)[:, None].astype(np.float64)
    features = _unscaled(table, numbers, Layout([]), kept, encoding, report)
    return replace(features, raw=numbers, gram=gram)


def _encode_array(
    table: Table, encoding: Encoding, report: Report, saved: Saved | None
) -> Features:
    """Encode an array without splitting it into columns, so it may be wide, sparse or Dask's."""
    names, shape = list(saved.schema.features if saved else table.names), table.array.shape[1:]
    whole = len(names) == len(table.all_names) and not table.hand_picked
    places = None if whole else table.places(names)
    # None asks for missing-value codes to be detected. Images have none.
    codes = saved.schema.codes if saved else {} if len(shape) > 1 else None
    raw, gaps, changed = matrices.with_gaps(
        matrices.float_matrix(table.array, places), names, codes
    )
    if empty := {name: gaps.pop(name) for name in list(gaps) if gaps[name] == len(table)}:
        if not (left := [place for place, name in enumerate(names) if name not in empty]):
            raise ValueError(usable.ALL_MISSING)
        usable.note_left_out([Column(name, "number", np.full(1, np.nan)) for name in empty], report)
        names = [names[place] for place in left]
        raw, places = matrices.float_matrix(raw, left), table.places(names)
    reporting.report_cells(table, changed, encoding.missing, report)

    kept = missing.kept_array_rows(raw, gaps, _needed(table, encoding), encoding.missing, report)
    raw = raw if kept.all() else raw[np.flatnonzero(kept)]
    marked = tuple(i for i, name in enumerate(names) if name in gaps and encoding.missing == "keep")
    layout = Layout(names, None, shape, sample_dims(table.native), table.has_names, places, marked)
    features = replace(_unscaled(table, raw, layout, kept, encoding, report), raw=raw)
    schema = saved.schema if saved else _array_schema(features, changed, encoding)
    if schema.scale and not is_lazy(raw):  # it is scaled in place
        features = replace(features, values=raw.copy())
    return _scaled_and_imputed(features, schema)


def _coded_columns(table: Table, encoding: Encoding) -> list[Column]:
    """Choose the features, with ordered classes as ranks and free text as word embeddings.

    Free text is not embedded if the table has an embedding that stands for it.
    """
    texts = encoding.text == "keep"
    takes: set[Content] = {"values", "many classes", "prose"} if texts else {"values", "key"}
    columns = usable.offered(table, takes)
    if not table.hand_picked:  # of the keys, text="drop" uses those that are numbers
        columns = [each for each in columns if each.content != "key" or not each.has_levels]
    columns = [Ranks().apply(c) if encoding.ordinal and Ranks.fit(c) else c for c in columns]
    if not texts:
        return columns

    prose = [each for each in columns if has_many_texts(each) and is_prose(each)]
    vectors = not table.hand_picked and any(each.kind == "embedding" for each in columns)
    if vectors or table.misread:  # a file's unsplit lines are no prose
        return [each for each in columns if each not in prose or not is_mostly_unique(each)]
    if not columns:  # even names and titles are better than nothing
        columns = prose = usable.offered(table, {"names"})
    coded = (Words.fit(c, encoding.seed).apply(c) if c in prose else c for c in columns)
    return [each for each in coded if table.hand_picked or not _has_no_words(each)]


def _has_no_words(column: Column) -> bool:
    return isinstance(column.conversion, Words) and not np.nansum(np.abs(column.values))


def _pooled(column: Column, encoding: Encoding) -> Column:
    way = encoding.text == "keep" and column.has_levels and Pooled.fit(column)
    return way.apply(column) if way else column


def _needed(table: Table, encoding: Encoding) -> list[Column]:
    """The roles in which no kept row may have a gap."""
    return table.roles.get("labels", []) if encoding.labels_needed else []


def _unscaled(
    table: Table, matrix: Matrix, layout: Layout, kept: Bools, encoding: Encoding, report: Report
) -> Features:
    """The kept rows with their roles, before a schema has been applied to their matrix."""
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


def _table_schema(features: Features, table: Table, encoding: Encoding) -> Schema:
    scale, fields = _scale(encoding, features), {c.name: Field.of(c) for c in table.columns}
    for column in features.cells or ():
        scaling = None
        if scale == "robust" and not column.has_levels and column.kind != "embedding":
            skewable = column.kind in ("number", "duration")
            scaling = RobustScale.fit(column.values, features.weights, skewable=skewable)
        fields[column.name] = Field.of(column, scaling)
    return Schema(fields, features.layout.names, scale)


def _array_schema(features: Features, changed: list[Column], encoding: Encoding) -> Schema:
    names, scale = features.layout.names, _scale(encoding, features)
    fields = {each.name: Field.of(each) for each in changed if each.conversions}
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


def _scale(encoding: Encoding, features: Features) -> Scale:
    """Resolve ``scale="auto"``. An array's columns may share a unit, which scaling would spoil."""
    matrix = features.values
    if encoding.scale == "robust" and sparse.issparse(matrix):
        raise ValueError("scale='robust' would make a sparse matrix dense. Pass scale='std'.")
    if encoding.scale != "auto":
        return cast(Scale, encoding.scale)
    if features.source.tabular:
        return "robust"
    is_image = len(features.layout.shape) > 1
    if is_image or not is_swamped(matrices.moments(matrix, features.weights)[1]):
        return None
    return "std" if sparse.issparse(matrix) else "robust"


def _scaled_and_imputed(features: Features, schema: Schema, room: Floats | None = None) -> Features:
    """Apply the robust scaling, and fit and apply the imputer and then the standardiser."""
    layout, weights = features.layout, features.weights
    matrix = schema.scaled(features.values, layout)
    mean, deviation = matrices.moments(matrix, weights)
    imputer = Imputer.fit(mean, layout)
    if layout.marked:
        matrix = imputer.apply(matrix, room)
    standardiser, numbers = None, schema.scale == "std" and bool(layout.numeric.any())
    if numbers or (schema.scale and layout.embeddings):
        imputed = matrices.moments(matrix, weights)[1] if layout.marked else deviation
        standardiser = Standardiser.fit(mean, deviation, imputed, layout, numbers=numbers)
        matrix = standardiser.apply(matrix)
    _note_scaling(layout, schema, features.report)
    if isinstance(matrix, np.ndarray):
        matrix.setflags(write=False)  # plugins see it
    return replace(
        features, values=matrix, schema=schema, imputer=imputer, standardiser=standardiser
    )


def _note_coding(columns: list[Column], report: Report) -> None:
    if categories := [column.name for column in columns if column.has_levels]:
        report.note(f"Encoded {listed(categories)} one-hot.")
    if ranked := [column.name for column in columns if column.kind == "ordinal"]:
        report.note(f"Counted the classes of {listed(ranked)} by their rank.")
    if dates := [each.name for each in columns if each.kind in ("date", "time", "duration")]:
        report.note(f"Measured {listed(dates)} in seconds.")


def _note_scaling(layout: Layout, schema: Schema, report: Report) -> None:
    if layout.marked:
        report.note(
            f"Kept the gaps in {listed(layout.names[each] for each in layout.marked)}: a missing "
            "number counts as the column's mean, and being missing counts as a class."
        )
    if not schema.scale:
        return
    if names := [layout.names[owner] for owner in layout.owners[layout.numeric].tolist()]:
        how = " robustly" if schema.scale == "robust" else ""
        report.note(f"Standardised {counted(len(names), 'column')}{how}: {listed(names)}.")
    if skewed := [name for name in names if (own := schema.field(name).scaling) and own.width]:
        report.note(f"Put {listed(skewed)} on a logarithmic scale first, for a long tail.")
    if names := [layout.names[feature] for feature in layout.embeddings]:
        share = ", to hold half of the variance" if len(names) < len(layout.names) else ""
        report.note(f"Centred the vectors in {listed(names)} and scaled them as a whole{share}.")
