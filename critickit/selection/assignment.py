"""Rows against a selection's picks and data: the nearest prototype, and the nearest rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import map_blocks, take
from critickit.core.distances import manhattan_distances, squared_norms
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Target
from critickit.core.kernels import Laplacian, Radial, evaluate, induced_distances
from critickit.core.nearest_rows import rough_squared_distances, smallest
from critickit.core.parallel import slices
from critickit.core.progress import track
from critickit.core.prototypes import Coverage, Nearest

#: Of the rows whose neighbours are sought.
ROWS_PER_PASS = 512


@dataclass(frozen=True, eq=False)
class Assignment:
    """The target's rows, each with its nearest prototype and its summed similarity to them all."""

    gram: Gram
    target: Target
    diagonal: Floats  # k(x, x) for the target's rows
    prototypes: Ints
    similarity: Floats
    nearest: Nearest

    @classmethod
    def empty(cls, gram: Gram, target: Target) -> "Assignment":
        diagonal, count = gram.diagonal_of(target.rows.values), len(target.rows)
        none = np.empty(0, np.intp)
        return cls(gram, target, diagonal, none, np.zeros(count), Nearest.none(count))

    @classmethod
    def of(cls, coverage: Coverage, target: Target) -> "Assignment":
        """Where the candidates are the target, their running sums already hold it."""
        gram, rows = coverage.gram, coverage.rows
        if target.rows is not gram.rows:
            return cls.empty(gram, target).extend(rows)
        return cls(gram, target, gram.diagonal, rows, coverage.similarity, coverage.nearest)

    def extend(self, rows: Ints) -> "Assignment":
        """With more prototypes."""
        similarity, nearest = self.similarity.copy(), self.nearest.copy()
        for slot, row in enumerate(rows.tolist(), len(self.prototypes)):
            column, distance = self.gram.compare(self.target.rows.values, self.diagonal, row)
            similarity += column
            nearest.meet(slot, distance)
        prototypes = np.concatenate([self.prototypes, rows])
        return replace(self, prototypes=prototypes, similarity=similarity, nearest=nearest)


def nearest_rows(
    gram: Gram, new: Matrix, count: int, *, crossed: Gram | None = None
) -> tuple[Ints, Floats]:
    """Find each new row's nearest rows in the data and their distances, by brute force.

    Both are shaped (new rows, count). ``crossed`` holds a precomputed kernel's values between
    the new rows and the data's.
    """
    kernel = (crossed or gram).kernel

    def within(own: Matrix, diagonal: Floats, block: Matrix) -> tuple[Ints, Floats, int]:
        most = min(count, block.shape[0])
        if isinstance(kernel, Laplacian):
            tile = manhattan_distances(own, block)
        elif not isinstance(kernel, Radial):
            values = evaluate(kernel, own, block)
            tile = induced_distances(values, diagonal[:, None], gram.diagonal_of(block))
        else:
            places = smallest(rough_squared_distances(own, block), most)
            exact = np.column_stack([squared_norms(own - block[each]) for each in places.T])
            return places, np.sqrt(exact), block.shape[0]
        places = smallest(tile, most)
        return places, np.take_along_axis(tile, places, axis=1), block.shape[0]

    total = new.shape[0]
    rows, distances = np.empty((total, count), np.intp), np.empty((total, count))
    parts, label = slices(total, ROWS_PER_PASS), "Finding neighbours"
    for part in track(parts, label, len(parts)):
        own = take(new, np.r_[part])
        diagonal = np.full(own.shape[0], gram.diagonal.mean()) if crossed else gram.diagonal_of(own)
        found = map_blocks(
            partial(within, own, diagonal), gram.rows.values, label, output_width=256
        )
        places, tiles, heights = zip(*found, strict=True)
        starts = np.cumsum([0, *heights[:-1]])
        candidates = np.hstack([each + start for each, start in zip(places, starts, strict=True)])
        order = np.lexsort((candidates, np.hstack(tiles)))[:, :count]
        rows[part] = np.take_along_axis(candidates, order, axis=1)
        distances[part] = np.take_along_axis(np.hstack(tiles), order, axis=1)
    return rows, distances
