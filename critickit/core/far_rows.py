"""Criticisms that find a rare kind: small groups of rows that lie far from every pick.

With D_i the distance from row i to its nearest pick, a far row c gains Σ (D_i² − d_ic²) over the
far rows around it. It is left out of its own sum, so a tight group beats a lone outlier.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import ROUNDING, Bools, Floats, Ints, largest_first
from critickit.core.blocks import VALUES_PER_BLOCK, row_width, take
from critickit.core.gram import Gram
from critickit.core.kernels import Radial, evaluate, induced_distances
from critickit.core.parallel import run, slices

#: So much of the data is far. Of small data it is so many rows, up to that share.
FAR_SHARE, FEWEST_FAR, MOST_FAR_SHARE = 0.03, 10, 0.25
#: Of large data it is so many rows, down to that share, or a mere fringe would outweigh any group.
MOST_FAR, LEAST_FAR_SHARE = 3000, 0.01
#: Rows that are very far out lie together within this part of their distance.
SPREAD = 0.25
#: A pick may cost this many pairs of rows times columns, but tries at least so many candidates.
WORK, FEWEST_TRIED = 5e8, 200
#: With fewer columns a pair of rows costs no less.
NARROWEST = 20


@dataclass(frozen=True, eq=False)
class Falls:
    """For every row as the next pick, what becomes of the rows around it. NaN if not tried."""

    #: Their summed squared distances to the nearest pick, without it and with it.
    before: Floats
    after: Floats
    #: How many they are, itself included.
    sizes: Floats
    #: Whether no candidate has a row around it, so that each is scored by its own distance.
    lone: bool


class FarRows:
    """The rows farthest from the picks. ``weights`` count the rows, and need not sum to 1."""

    def __init__(self, gram: Gram, distance: Floats, weights: Floats | None) -> None:
        self.distance, self._gram = distance, gram
        self._weights = np.ones(len(distance)) if weights is None else weights
        # A row stands for several copies of itself, of which the lightest row's weight is one.
        self._copy = float(self._weights[self._weights > 0].min())
        usual = np.clip(MOST_FAR / len(distance), LEAST_FAR_SHARE, FAR_SHARE)
        share = np.clip(FEWEST_FAR * self._copy / self._weights.sum(), usual, MOST_FAR_SHARE)
        #: The distance from which a row is far.
        self.limit = np.quantile(distance, 1 - share, weights=weights, method="inverted_cdf")
        far = (distance >= self.limit * (1 - ROUNDING)) & (distance > 0) & (self._weights > 0)
        self.rows = np.flatnonzero(far)
        self._values = take(gram.rows.values, self.rows)

    def group(self, row: int) -> Ints:
        """The rows that a pick would stand for: itself, and the far rows around it."""
        if row not in self.rows:
            return np.array([row])
        return np.union1d(self.rows[self._around(self.rows.searchsorted([row]))[1][0]], row)

    def falls(self, barred: Ints, also: Iterable[int]) -> Falls:
        """The ``also`` rows are tried whether or not they could win."""
        count, weights = len(self.distance), self._weights[self.rows]
        before, after, sizes = np.zeros(count), np.zeros(count), np.ones(count)
        before[self.rows] = after[self.rows] = sizes[self.rows] = np.nan
        squares, candidates = self.distance[self.rows] ** 2, self._candidates(barred)

        def sums(places: Ints) -> tuple[Floats, Floats, Floats]:
            distances, around = self._around(places)
            counts = around * weights
            counts[np.arange(len(places)), places] = weights[places] - self._copy
            return (counts * squares).sum(1), (counts * distances**2).sum(1), around.sum(1)

        tried = np.union1d(candidates, np.flatnonzero(np.isin(self.rows, list(also))))
        size = max(VALUES_PER_BLOCK // max(len(self.rows), 1), 1)
        parts = [tried[part] for part in slices(len(tried), size)]
        for places, found in zip(parts, run(sums, parts, "Far rows"), strict=True):
            rows = self.rows[places]
            before[rows], after[rows], sizes[rows] = found
        if before[self.rows[candidates]].any():
            return Falls(before, after, sizes, lone=False)
        return Falls(self.distance**2, np.zeros(count), np.ones(count), lone=True)

    def _candidates(self, barred: Ints) -> Ints:
        """Places among the far rows. Of too many: the farthest, and others at even strides."""
        free = np.flatnonzero(np.isin(self.rows, barred, invert=True))
        cost = max(len(self.rows), 1) * max(row_width(self._gram.rows.values), NARROWEST)
        most = max(int(WORK / cost), FEWEST_TRIED)
        if len(free) <= most:
            return free
        free, half = free[largest_first(self.distance[self.rows[free]])], most // 2
        return free[np.r_[:half, np.linspace(half, len(free) - 1, half).astype(np.intp)]]

    def _around(self, places: Ints) -> tuple[Floats, Bools]:
        """Distances from some far rows to them all, and which of those pairs lie together.

        They do if a pick of one would leave the other no longer far, or at least far nearer.
        """
        kernel, own, far = self._gram.kernel, self._values[places], self.distance[self.rows]
        if isinstance(kernel, Radial):
            distances = kernel.compare(own, self._values)[1]
        else:
            values, diagonal = evaluate(kernel, own, self._values), self._gram.diagonal[self.rows]
            distances = induced_distances(values, diagonal[places, None], diagonal)
        reach = np.maximum(self.limit, SPREAD * np.minimum.outer(far[places], far))
        return distances, distances < reach * (1 - ROUNDING)
