"""The kernel mean a_j = Σ_i p_i K_ij of a target, from tiles: the Gram matrix is never held."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import block_rows, is_lazy, row_width, seeded_rows, split, starmap, take
from critickit.core.kernels import Kernel, tiles
from critickit.core.parallel import slices

#: A tile stays in cache from the product to the sums. With smaller ones, threads queue for the GIL.
TILE = 512
PANEL_ROWS = (256, 4096)  # a pair of panels is one task
VALUES_PER_PANEL = 2**20
FEW_ROWS = 64


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows as the kernel sees them and, for the class-local kernel, their classes."""

    values: Matrix
    classes: Ints | None = None

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def take(self, rows: ArrayLike) -> "Rows":
        return Rows(take(self.values, rows), self.classes_of(np.asarray(rows, np.intp)))

    def block(self, kernel: Kernel) -> Floats:
        """K among these rows, which must be few."""
        values = tiles(kernel, self.values, self.values)(slice(None), slice(None))
        return values if self.classes is None else values * (self.classes[:, None] == self.classes)

    def classes_of(self, rows: slice | Ints) -> Ints | None:
        return None if self.classes is None else self.classes[rows]


@dataclass(frozen=True, eq=False)
class Target:
    """All rows, weighted rows, a sample, landmarks, or one data set minus another."""

    rows: Rows
    #: Used as given, signs included; a column for each of several targets. None is 1/n each.
    weights: Floats | None = None

    def mean(self, values: Floats) -> float:
        """Of one value for each row."""
        return float(values.mean() if self.weights is None else (values * self.weights).sum())

    def draw(self, count: int, seed: int) -> Ints:
        """The sorted numbers of ``count`` rows that stand for all, each with an equal weight."""
        if self.weights is None:
            return np.asarray(seeded_rows(len(self.rows), count, seed))
        # Even strides through a shuffled order give each row its due number of draws, within one.
        random = np.random.default_rng(seed)
        order = random.permutation(np.flatnonzero(self.weights))
        reached = np.cumsum(self.weights[order])
        strides = (np.arange(count) + 0.5) / count * reached[-1]
        return np.sort(order[np.searchsorted(reached, strides)])


def kernel_mean(kernel: Kernel, rows: Rows, target: Target, *, float32: bool = False) -> Floats:
    """Each row's kernel values against the target, weighted and summed.

    The result has a column for each column of the weights. Where the target's rows are ``rows``
    itself, symmetry halves the work. ``float32`` allows tiles of that type where they are safe.
    """
    symmetric, weights = target.rows is rows, target.weights
    size = int(np.clip(VALUES_PER_PANEL // row_width(rows.values), *PANEL_ROWS))
    if symmetric:  # a single panel would keep only one core busy
        size = min(size, TILE * max(math.ceil(len(rows) / TILE / 2), 2))
    panels = split(rows.values, size)
    # A few rows get longer panels and tiles, or the calls would cost more than the arithmetic.
    size = size if len(rows) > FEW_ROWS else block_rows(target.rows.values)
    others = panels if symmetric else split(target.rows.values, size)
    # A pair of panels above the diagonal gives its column sums too.
    strips = [
        [(panel, other) for other in others[number if symmetric else 0 :]]
        for number, panel in enumerate(panels)
    ]

    def marks(of: Rows, place: slice, weighted: bool) -> _Marks:
        own = weights[place] if weighted and weights is not None else None
        return _Marks(of.classes_of(place), own)

    batches = [
        [
            (a, b, marks(rows, i, symmetric), marks(target.rows, j, True), symmetric and i == j)
            for (i, a), (j, b) in strip
        ]
        for strip in strips
    ]
    sums = np.zeros(len(rows) if weights is None else (len(rows), *weights.shape[1:]))
    pairs = chain(*strips)

    def add(result: tuple[Floats, Floats | None]) -> None:
        (row_sums, column_sums), ((i, _), (j, _)) = result, next(pairs)
        sums[i] += row_sums
        if column_sums is not None:
            sums[j] += column_sums

    lazy = is_lazy(rows.values) or is_lazy(target.rows.values)
    starmap(partial(_pair_sums, kernel, float32, symmetric), batches, "Kernel mean", add, lazy=lazy)
    return sums / len(target.rows) if weights is None else sums


@dataclass(frozen=True, eq=False)
class _Marks:
    """What goes with a panel's values, which may be a Dask chunk and so travel on their own."""

    classes: Ints | None
    weights: Floats | None

    def weights_for(self, panel: Matrix) -> Floats:
        return np.ones(panel.shape[0]) if self.weights is None else self.weights


def _pair_sums(
    kernel: Kernel,
    float32: bool,
    symmetric: bool,
    a: Matrix,
    b: Matrix,
    of_a: _Marks,
    of_b: _Marks,
    on_diagonal: bool,
) -> tuple[Floats, Floats | None]:
    tile_at = tiles(kernel, a, b, float32=float32)
    a_weights, b_weights = of_a.weights_for(a), of_b.weights_for(b)
    row_sums = np.zeros((a.shape[0], *b_weights.shape[1:]))
    column_sums = np.zeros(b_weights.shape) if symmetric else None
    width = TILE if on_diagonal else TILE * max(TILE // a.shape[0], 1)
    for number, i in enumerate(slices(a.shape[0], TILE)):
        for j in slices(b.shape[0], width)[number if on_diagonal else 0 :]:
            tile = tile_at(i, j)
            if of_a.classes is not None and of_b.classes is not None:
                tile = tile * (of_a.classes[i, None] == of_b.classes[j])
            row_sums[i] += tile @ b_weights[j].astype(tile.dtype, copy=False)
            if column_sums is not None and not (on_diagonal and i == j):
                column_sums[j] += tile.T @ a_weights[i].astype(tile.dtype, copy=False)
    return row_sums, column_sums
