"""How the user's columns become those of a float matrix."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.data.columns import Column

MOST_NAMED_LEVELS = 1000


@dataclass(frozen=True, eq=False)
class Layout:
    """Maps features to matrix columns: each takes one, or one for each class or coordinate.

    After them all comes a marker (a missingness indicator) for each feature whose gaps were kept.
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


def to_matrix(columns: Sequence[Column], spare: int = 0) -> Floats:
    """The columns as a matrix, with categories one-hot. A gap is NaN across its feature.

    The last ``spare`` columns are left unset, as room for the markers of gaps.
    """
    for column in columns:
        if column.has_levels and column.width > MOST_NAMED_LEVELS:
            raise ValueError(
                f"Column {column.name!r} has {column.width:,} classes, and at most "
                f"{MOST_NAMED_LEVELS:,} can be taken as numbers. Group the rare ones, or leave it "
                "out."
            )
    starts = np.cumsum([0, *(column.width for column in columns)])
    matrix = np.empty((len(columns[0].values), starts[-1] + spare))
    for column, block in zip(columns, np.hsplit(matrix, starts[1:]), strict=False):
        if column.has_levels:
            block[:] = column.values[:, None] == np.arange(column.width)
            block[column.missing] = np.nan
        else:
            block[:] = column.values.reshape(block.shape)
    return matrix
