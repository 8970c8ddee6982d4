"""How the user's columns map to the columns of a float matrix, for these rows and new ones."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.data.columns import Column, check_one_hot

MOST_NAMED_LEVELS = 1000


@dataclass(frozen=True, eq=False)
class Layout:
    """A feature takes one column of the matrix, or one for each class or coordinate.

    After them all comes a marker, 0 or 1, for each feature whose gaps were kept.
    """

    names: Sequence[Hashable]
    #: For a table, its columns, emptied of values.
    columns: tuple[Column, ...] | None = None
    #: For an array: one sample's shape, whether its values have names, and which are features.
    shape: tuple[int, ...] = ()
    dims: tuple[Hashable, ...] = ()
    named: bool = False
    places: Sequence[int] | None = None
    #: The features that have a marker.
    marked: tuple[int, ...] = ()

    @cached_property
    def starts(self) -> Ints:
        """Where each feature begins in the matrix, and then where the markers do."""
        widths = [each.width for each in self.columns] if self.columns else [1] * len(self.names)
        return np.cumsum([0, *widths])

    @cached_property
    def owners(self) -> Ints:
        """For each column of the matrix, the number of its feature."""
        own = np.repeat(np.arange(len(self.names)), np.diff(self.starts))
        return np.concatenate([own, np.array(self.marked, np.intp)])

    @cached_property
    def numeric(self) -> Bools:
        """Which columns of the matrix are a quantity each: no class, coordinate or marker."""
        quantities = np.ones(len(self.names), bool)
        if self.columns:
            quantities[:] = [not c.has_levels and c.kind != "embedding" for c in self.columns]
        numeric: Bools = quantities[self.owners]
        numeric[self.starts[-1] :] = False
        return numeric

    @cached_property
    def embeddings(self) -> list[int]:
        """The features that are embeddings."""
        return [i for i, column in enumerate(self.columns or ()) if column.kind == "embedding"]

    def span(self, feature: int) -> slice:
        """A feature's columns of the matrix, without its marker."""
        return slice(int(self.starts[feature]), int(self.starts[feature + 1]))

    def decode(self, feature: int, block: Floats) -> Column:
        """A feature, from its own columns of the matrix as ``to_matrix`` gave them."""
        if self.columns is None:
            return Column(self.names[feature], "number", block[:, 0])
        column = self.columns[feature]
        if column.has_levels:
            values = np.where(np.isnan(block[:, 0]), np.nan, block.argmax(axis=1))
        else:
            values = block if column.kind == "embedding" else block[:, 0]
        return replace(column, values=values)


def to_matrix(columns: Sequence[Column], kept: Bools) -> Floats:
    """The kept rows as a matrix, with categories one-hot. A gap is NaN across its feature."""
    for column in columns:
        if column.has_levels:
            check_one_hot(column.name, len(column.levels), MOST_NAMED_LEVELS)
    matrix, start = np.empty((int(kept.sum()), sum(each.width for each in columns))), 0
    for column in columns:
        values, width = column.values[kept].reshape(len(matrix), -1), column.width
        block = matrix[:, start : start + width]
        if column.has_levels:
            block[:] = values == np.arange(width)
            block[np.isnan(values[:, 0])] = np.nan
        else:
            block[:] = values
        start += width
    return matrix
