"""The rows under audit: as cells that are judged one by one, and as points with neighbours."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from critickit.auditing.cell_model import CLIP, ArcsinhScaler
from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import is_lazy, row_keys
from critickit.core.nearest_rows import NearestRows, nearest_rows
from critickit.data import reporting
from critickit.data.columns import MOST_LEVELS, Column
from critickit.data.contents import has_id_name, is_mostly_unique
from critickit.data.encoding import Encoding, encode, encode_columns
from critickit.data.index import SampleIndex
from critickit.data.tables import Table
from critickit.data.texts import NEARLY_ALL
from critickit.data.usable import (
    CHECKABLE,
    WIDEST_TABLE,
    label_quantity,
    note_left_out,
    nothing_usable,
    offered,
)
from critickit.report import Report, silenced

#: The most one-hot entries that classes may take before they are encoded more compactly.
MOST_MARKS = 2**23
NEIGHBOURS = 10
#: A class with fewer rows is too rare to say what its rows look like.
FEWEST_IN_CLASS = 5


@dataclass(frozen=True, eq=False)
class AuditedRows:
    index: SampleIndex
    points: Matrix
    labels: Column | None  # as classes
    #: Whether the points hold images or embeddings.
    has_vectors: bool = True
    #: The columns that describe a row, text included, and those of them that the points hold.
    features: list[Column] = field(default_factory=list)
    measured: list[Column] = field(default_factory=list)
    #: For each column of the points, its place among the measured. Vectors come after those.
    owners: Ints | None = None
    ids: list[Column] = field(default_factory=list)
    #: The labels as numbers, if they are too many to be classes.
    quantity: Column | None = None

    @property
    def checked(self) -> list[Column]:
        """All the columns whose cells are checked."""
        return [*filter(None, [self.quantity or self.labels]), *self.features, *self.ids]


def is_private(column: Column) -> bool:
    """Whether a column holds e-mail addresses or phone numbers, which no evidence may show."""
    return column.content == "contact"


def is_key(column: Column) -> bool:
    """Whether a column's numbers are identifiers, as in "brewery_id", "zip" and "phone"."""
    return column.content in ("key", "contact") or has_id_name(column.name, or_postcode=True)


def is_class(column: Column) -> bool:
    """Whether a column is categorical, which includes numbers that are only ever 0 or 1."""
    return bool(column.levels or np.isin(column.values[~column.missing], (0, 1)).all())


def common_classes(column: Column, most: int | None = MOST_LEVELS) -> Floats:
    """The values of the commonest classes that have enough rows, in ascending order."""
    classes, counts = np.unique(column.values[~column.missing], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:most]
    return np.sort(classes[commonest[counts[commonest] >= FEWEST_IN_CLASS]])


def table_rows(table: Table, report: Report) -> AuditedRows:
    return (_frame_rows if table.array is None else _array_rows)(table, report)


def _frame_rows(table: Table, report: Report) -> AuditedRows:
    if not (columns := offered(table, CHECKABLE | {"contact", "id"})):
        raise nothing_usable(table)
    reporting.report_conversions(table, columns, report)
    note_left_out([each for each in table.columns if each not in columns], report)
    ids = [] if table.hand_picked else list(filter(_is_id, columns))
    columns = [each for each in columns if each not in ids]
    # Row names such as "Rubens" say who a row is, and so tell it from its twin.
    columns += [
        each
        for each in table.columns
        if each.content == "row numbers" and each not in columns
        if each.levels and str(each.levels[0])[-1:].isalpha()
    ]
    return _of_columns(columns or ids, table.index, table.role("labels"), ids if columns else [])


def _is_id(column: Column) -> bool:
    """Whether a column identifies rows, even if a few of its values repeat."""
    if column.content != "key":
        return column.content == "id"
    values = column.values[~column.missing]
    return len(np.unique(values)) >= NEARLY_ALL * len(values)


def _array_rows(table: Table, report: Report) -> AuditedRows:
    with silenced():
        features = encode(table, Encoding(scale=None), reading := Report())
    layout, labels, values = features.layout, features.labels, features.values
    narrow = len(layout.shape) < 2 and len(layout.names) <= WIDEST_TABLE
    if (narrow or layout.named) and not sparse.issparse(values):
        reporting.report_conversions(table, columns := table.read(layout.names), report)
        return _of_columns(columns, features.index, labels, [])
    report.notes += reading.notes
    for doubt in reading.doubts:
        report.add(doubt)
    values = values.compute() if is_lazy(values) else values
    return AuditedRows(features.index, values, labels, quantity=features.quantity)


def _of_columns(
    columns: list[Column], index: SampleIndex, labels: Column | None, ids: list[Column]
) -> AuditedRows:
    features = [column for column in columns if column.kind != "embedding"]
    vectors = [column for column in columns if column.kind == "embedding"]
    measured = [
        each
        for each in features
        if len(each.levels) <= MOST_LEVELS and not (is_mostly_unique(each) or is_private(each))
    ]
    crowded = len(index) * sum(len(column.levels) for column in measured) > MOST_MARKS
    parts = [
        _in_two_digits(each) if crowded else [each] for each in _compressed(measured) + vectors
    ]
    # A table of text alone has one point, on which all its rows lie.
    parts = parts or [[Column("", "number", np.zeros(len(index)))]]
    flat = [column for part in parts for column in part]
    encoding = Encoding(scale="std" if measured else None)
    with silenced():
        encoded = encode_columns(Table.of(flat, index), flat, encoding, Report())
    owners = np.repeat(range(len(parts)), list(map(len, parts)))[encoded.layout.owners]
    quantity = labels and label_quantity(labels)
    return AuditedRows(
        index, encoded.values, labels, bool(vectors), features, measured, owners, ids, quantity
    )


def _compressed(columns: list[Column]) -> list[Column]:
    """Numbers with their tails compressed, so that an outlier cannot squash the rest."""
    numbers = [each for each in columns if each.kind == "number" and not each.missing.all()]
    if not numbers:
        return columns
    values = np.column_stack([column.values for column in numbers])
    scaled = np.arcsinh(ArcsinhScaler.fit(values).apply(values) / CLIP)
    new = {each: replace(each, values=own) for each, own in zip(numbers, scaled.T, strict=True)}
    return [new.get(column, column) for column in columns]


def _in_two_digits(column: Column) -> list[Column]:
    """Split many classes into two base-√n digits, whose one-hot columns take far less room."""
    base = math.ceil(math.sqrt(len(column.levels)))
    if 2 * base >= len(column.levels):
        return [column]
    digits = np.divmod(column.values, base)
    return [Column(column.name, "category", digit, tuple(range(base))) for digit in digits]


@dataclass(frozen=True, eq=False)
class NearRows:
    """Nearest neighbours among distinct rows, so that exact copies crowd out no others."""

    firsts: Ints  # for each point, its first row
    copies: Ints  # for each row, its point
    nearest: NearestRows  # among the points

    @classmethod
    def of(cls, rows: Matrix, seed: int, report: Report) -> "NearRows":
        copies = row_keys(rows)
        firsts = np.unique(copies, return_index=True)[1]
        points = rows if len(firsts) == len(copies) else rows[firsts]
        nearest = nearest_rows(points, min(NEIGHBOURS, len(firsts) - 1), seed)
        if not nearest.exact:
            report.note(
                "Searched for neighbours within seeded clusters, so a few may be missed. Exact "
                "repeats are all found."
            )
        return cls(firsts, copies, nearest)
