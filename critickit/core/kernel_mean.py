"""The kernel mean a_j = mean_i K_ij, from tiles: the Gram matrix is never held."""

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import is_lazy, row_width, split, starmap, take
from critickit.core.evaluation import tiles
from critickit.core.kernels import Kernel
from critickit.core.parallel import slices

#: A tile stays in cache from the product to the sums. With smaller ones, threads queue for the GIL.
TILE = 512
PANEL_ROWS = (256, 4096)  # a pair of panels is one task
VALUES_PER_PANEL = 2**20


@dataclass(frozen=True, eq=False)
class Points:
    """Rows and, for the class-local kernel, their classes."""

    values: Matrix
    classes: Ints | None = None

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def take(self, rows: ArrayLike) -> "Points":
        return Points(take(self.values, rows), self.classes_of(np.asarray(rows, np.intp)))

    def classes_of(self, rows: slice | Ints) -> Ints | None:
        return None if self.classes is None else self.classes[rows]


def kernel_mean(kernel: Kernel, points: Points, against: Points | None = None) -> Floats:
    """Each point's mean kernel value against other points or, by default, its own set."""
    symmetric = against is None
    others = points if against is None else against
    size = int(np.clip(VALUES_PER_PANEL // row_width(points.values), *PANEL_ROWS))
    panels, other_panels = split(points.values, size), split(others.values, size)
    # Symmetry halves the work: a pair above the diagonal gives its column sums too.
    strips = [
        [(panel, other) for other in other_panels[number if symmetric else 0 :]]
        for number, panel in enumerate(panels)
    ]
    batches = [
        [
            (a, b, points.classes_of(i), others.classes_of(j), symmetric and i == j)
            for (i, a), (j, b) in strip
        ]
        for strip in strips
    ]
    lazy = is_lazy(points.values) or is_lazy(others.values)
    results = starmap(partial(_pair_sums, kernel, symmetric), batches, "Kernel mean", lazy=lazy)

    sums = np.zeros(len(points))
    for (row_sums, column_sums), ((i, _), (j, _)) in zip(results, chain(*strips), strict=True):
        sums[i] += row_sums
        if symmetric:
            sums[j] += column_sums
    return sums / len(others)


def _pair_sums(
    kernel: Kernel,
    symmetric: bool,
    a: Matrix,
    b: Matrix,
    a_classes: Ints | None,
    b_classes: Ints | None,
    on_diagonal: bool,
) -> tuple[Floats, Floats]:
    tile_at, ones = tiles(kernel, a, b), np.ones(TILE)
    row_sums, column_sums = np.zeros(a.shape[0]), np.zeros(b.shape[0])
    for number, i in enumerate(slices(a.shape[0], TILE)):
        for j in slices(b.shape[0], TILE)[number if on_diagonal else 0 :]:
            tile = tile_at(i, j)
            if a_classes is not None and b_classes is not None:
                tile = tile * (a_classes[i, None] == b_classes[j])
            row_sums[i] += tile @ ones[: tile.shape[1]]
            if symmetric and not (on_diagonal and i == j):
                column_sums[j] += ones[: tile.shape[0]] @ tile
    return row_sums, column_sums
