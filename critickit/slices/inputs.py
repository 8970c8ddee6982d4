"""The rows that a model was given, in the forms that groups are sought in."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import is_lazy, map_rows
from critickit.core.distances import squared_distances
from critickit.core.related import Related
from critickit.data.columns import Column
from critickit.data.encoding import Encoding, encode, encode_columns, feature_columns
from critickit.data.features import Features
from critickit.data.index import SampleIndex
from critickit.data.tables import Table
from critickit.data.usable import WIDEST_TABLE
from critickit.report import Report, silenced


@dataclass(frozen=True, eq=False)
class Inputs:
    """The rows, as columns that conditions can name, and as vectors that have only neighbours."""

    index: SampleIndex
    columns: list[Column]
    vectors: Features | None
    related: Related

    @classmethod
    def of(cls, table: Table, related: Related, seed: int, report: Report) -> "Inputs":
        encoding = Encoding(seed=seed)
        if table.array is not None:
            return cls.of_array(encode(table, encoding, report), related)
        columns = feature_columns(table, encoding, report)
        blocks = [each for each in columns if each.kind == "embedding"]
        numbers = [each for each in columns if each.kind in ("number", "boolean")]
        if len(numbers) > WIDEST_TABLE:  # such as pixels, with a column each
            blocks += numbers
        with silenced():
            vectors = encode_columns(table, blocks, encoding, Report()) if blocks else None
        columns = [each for each in columns if each.kind != "embedding"]
        if table.role_names.get("time") and not table.hand_picked:  # a model may fail from a day on
            columns += table.roles["time"]
        return cls(table.index, columns, vectors, related)

    @classmethod
    def of_array(cls, features: Features, related: Related) -> "Inputs":
        if is_lazy(features.values):
            features = features.take(np.arange(len(features.index)))
        flat = features.describable and not sparse.issparse(features.values)
        narrow = flat and len(features.layout.names) <= WIDEST_TABLE
        columns = features.columns() if narrow or (flat and features.layout.named) else []
        return cls(features.index, columns, None if narrow else features, related)

    def squared_distances(self, rows: Ints, others: Ints) -> Floats:
        """Squared Gower distances. A column adds at most 1, so no outlier or rare class decides."""
        total = np.zeros((len(rows), len(others)))
        if self.vectors:
            points = self.vectors.values
            total += map_rows(
                lambda block: squared_distances(points[rows], block), points[others], "Comparing"
            )
            total *= max(len(self.columns), 1) / (total.mean() or 1)
        for column in self.columns:
            total += gower_distances(column, rows, others) ** 2
        return total


def gower_distances(column: Column, rows: Ints, others: Ints) -> Floats:
    """Gower's distance in one column, which reaches 1 at two deviations, or at another class."""
    own, theirs = column.values[rows, None], column.values[others]
    scale = 0 if column.has_levels or column.missing.all() else 2 * np.nanstd(column.values)
    gaps = np.abs(own - theirs) / scale if scale else own != theirs
    return np.asarray(np.fmin(gaps, 1) * ~(np.isnan(own) & np.isnan(theirs)))
