"""How the user's columns become those of a float matrix: laid out, and with their gaps filled."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import is_lazy, map_blocks
from critickit.data.columns import Column
from critickit.data.matrices import column_means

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
    start, width = 0, sum(each.width for each in columns)
    matrix = np.empty((len(columns[0].values), width + spare))
    for column in columns:
        values, width = (
            column.values.reshape(len(matrix), column.width if column.kind == "embedding" else 1),
            column.width,
        )
        block = matrix[:, start : start + width]
        if column.has_levels:
            block[:] = values == np.arange(width)
            block[np.isnan(values[:, 0])] = np.nan
        else:
            block[:] = values
        start += width
    return matrix


@dataclass(frozen=True, eq=False)
class Filling:
    #: For each column of the matrix. A missing category is in no class but its marker's.
    values: Floats
    #: For each marker, a column of the matrix that is NaN where its feature has a gap.
    sources: Ints

    def apply(self, matrix: Matrix, room: Floats | None = None) -> Matrix:
        """The matrix without gaps, and then the markers.

        ``room`` is a wider array that begins with a dense matrix, which is then filled in place.
        """
        if is_lazy(matrix):
            chunks = (matrix.chunks[0], (len(self.values) + len(self.sources),))
            return matrix.map_blocks(self.apply, chunks=chunks, meta=np.empty((0, 0)))
        markers = matrix[:, self.sources]
        if not sparse.issparse(matrix):
            filled = np.hstack([matrix, markers]) if room is None else room
            own, marks = np.hsplit(filled, [len(self.values)])
            np.copyto(own, self.values, where=np.isnan(own))
            marks[:] = np.isnan(markers)
            return filled
        markers.data = np.isnan(markers.data) * 1.0
        filled = sparse.hstack([matrix, markers], format="csr")
        gaps = np.isnan(filled.data)
        filled.data[gaps] = self.values[filled.indices[gaps]]
        filled.eliminate_zeros()
        return filled


def plan_filling(matrix: Matrix, layout: Layout, weights: Floats | None) -> tuple[Filling, Layout]:
    """How to fill this matrix and later ones, and the layout with its markers."""
    means, marked = column_means(np.asarray, matrix, weights), np.empty(0, np.intp)
    if np.isnan(means).any():
        lacking = column_means(np.isnan, matrix, None)
        marked = np.flatnonzero(lacking[layout.starts[:-1]])
        present = 1 - (lacking if weights is None else column_means(np.isnan, matrix, weights))
        sums = column_means(np.nan_to_num, matrix, weights)
        means = np.divide(sums, present, out=np.zeros_like(sums), where=present > 1e-12)
        # Rounding must not make the gaps of a constant column differ from its values.
        means = means.clip(*_extremes(matrix, means))
    means[~layout.numeric & ~np.isin(layout.owners, layout.embeddings)] = 0
    return Filling(means, layout.starts[marked]), replace(layout, marked=tuple(marked.tolist()))


def _extremes(matrix: Matrix, fallback: Floats) -> tuple[Floats, Floats]:
    if sparse.issparse(matrix):
        low, high = (each(axis=0).toarray().ravel() for each in (matrix.nanmin, matrix.nanmax))
    else:
        blocks = map_blocks(_block_extremes, matrix, "Filling")
        low, high = _block_extremes(np.vstack(blocks))
    return np.where(np.isnan(low), fallback, low), np.where(np.isnan(high), fallback, high)


def _block_extremes(block: Floats) -> Floats:
    return np.array([np.fmin.reduce(block), np.fmax.reduce(block)])
