"""Criticisms that find a rare kind: small groups of rows that lie far from every pick.

With D_i the distance from row i to its nearest pick, a far row c gains Σ (D_i² − d_ic²) over the
far rows around it. It is left out of its own sum, so a tight group beats a lone outlier.

The fringe of a large group is far from its prototype too, and would outweigh a rare kind. Two
things tell it apart: many rows are near it, and its nearest rows are not far themselves.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import ROUNDING, Bools, Floats, Ints, Matrix, largest_first
from critickit.core.blocks import VALUES_PER_BLOCK, row_width, take
from critickit.core.gram import Gram
from critickit.core.kernels import Radial, evaluate, induced_distances
from critickit.core.parallel import run, slices

#: So much of the data is far. Of small data it is so many rows, up to that share.
FAR_SHARE, FEWEST_FAR, MOST_FAR_SHARE = 0.03, 10, 0.25
#: Of large data it is so many rows, down to that share, or a mere fringe would outweigh any group.
MOST_FAR, LEAST_FAR_SHARE = 1000, 0.01
#: They are sought in this share of the data, the farthest from the picks, or in so many rows.
SOUGHT_SHARE, MOST_SOUGHT = 0.25, 2500
#: A row with this share of the data near it, and at least so many rows, is no rare kind.
CROWD_SHARE, FEWEST_IN_CROWD = 0.015, 6
#: A crowd lessens a row's distance to this part at most, since no pick may stand for it either.
CROWDED = 0.6
#: Far rows lie together within this part of their distance to the nearest row that is not far.
APART = 0.9
#: Rows that are very far out lie together within this part of their distance.
SPREAD = 0.25
#: A pick may cost this many pairs of rows times columns, but tries at least so many candidates.
WORK, FEWEST_TRIED = 5e8, 200
#: With fewer columns a pair of rows costs no less.
NARROWEST = 20


@dataclass(frozen=True, eq=False)
class InertiaDrops:
    """For each row as the next pick, the k-means inertia of the rows around it. NaN if untried."""

    #: Their summed squared distances to the nearest pick, without it and with it.
    before: Floats
    after: Floats
    #: How many they are, itself included.
    sizes: Floats
    #: Whether no candidate has a row around it, so that each is scored by its own distance.
    lone: bool


class ReferenceSample:
    """A sample of equally weighted ``rows``, against which other rows' distances are taken."""

    def __init__(self, gram: Gram, rows: Ints, values: Matrix) -> None:
        self.rows, self._values = rows, values
        self._kernel, self._diagonal = gram.kernel, gram.diagonal
        # No pick changes these, and one pick asks for much the same rows as the last.
        self._to_crowd: dict[int, float] = {}

    def to_crowd(self, rows: Ints, values: Matrix, share: float) -> Floats:
        """Find each row's k-NN radius, for k this share of the sample, which must not vary."""
        rank = min(round(share * len(self.rows)), len(self.rows)) - 1
        new = np.flatnonzero([row not in self._to_crowd for row in rows.tolist()])
        radii = self._each(rows[new], values[new], lambda d: np.partition(d, rank)[:, rank])
        self._to_crowd.update(zip(rows[new].tolist(), radii.tolist(), strict=True))
        return np.array([self._to_crowd[row] for row in rows.tolist()])

    def to_others(self, rows: Ints, values: Matrix) -> Floats:
        """Find each row's distance to the nearest sampled row that is not one of these."""
        others = np.isin(self.rows, rows, invert=True)
        return self._each(rows, values, lambda d: d.min(1, where=others, initial=np.inf))

    def distances(self, rows: Ints, values: Matrix, others: Ints, theirs: Matrix) -> Floats:
        if isinstance(self._kernel, Radial):
            return self._kernel.distances(values, theirs)
        similarities = evaluate(self._kernel, values, theirs)
        return induced_distances(similarities, self._diagonal[rows, None], self._diagonal[others])

    def _each(self, rows: Ints, values: Matrix, choose: Callable[[Floats], Floats]) -> Floats:
        def chosen(part: slice) -> Floats:
            return choose(self.distances(rows[part], values[part], self.rows, self._values))

        parts = slices(len(rows), VALUES_PER_BLOCK // len(self.rows))
        return np.concatenate([np.empty(0), *run(chosen, parts, "Far rows")])


class FarRows:
    """The rows farthest from the picks and from any crowd. ``weights`` need not sum to 1."""

    def __init__(
        self, gram: Gram, probe: ReferenceSample, distance: Floats, weights: Floats | None
    ) -> None:
        self.distance, self._gram, self._probe = distance, gram, probe
        self._weights = np.ones(len(distance)) if weights is None else weights
        # A row stands for several copies of itself, of which the lightest row's weight is one.
        self._copy = float(self._weights[self._weights > 0].min())
        one_row = self._copy / self._weights.sum()
        usual = np.clip(MOST_FAR / len(distance), LEAST_FAR_SHARE, FAR_SHARE)
        share = np.clip(FEWEST_FAR * one_row, usual, MOST_FAR_SHARE)

        wider = np.clip(MOST_SOUGHT / len(distance), share, SOUGHT_SHARE)
        sought = _highest(distance, wider, weights)
        values = take(gram.rows.values, sought)
        radii = probe.to_crowd(sought, values, max(CROWD_SHARE, FEWEST_IN_CROWD * one_row))
        remoteness = np.zeros(len(distance))
        remoteness[sought] = radii.clip(CROWDED * distance[sought], distance[sought])
        self.rows = _highest(remoteness, share, weights)
        self._values = values[sought.searchsorted(self.rows)]

        gaps = np.minimum(probe.to_others(self.rows, self._values), distance[self.rows])
        self._reach = np.minimum(APART * gaps, remoteness[self.rows].min(initial=np.inf))

    def group(self, row: int) -> Ints:
        """The rows that a pick would stand for: itself, and the far rows around it."""
        if row not in self.rows:
            return np.array([row])
        return np.union1d(self.rows[self._around(self.rows.searchsorted([row]))[1][0]], row)

    def inertia_drops(self, barred: Ints, also: Iterable[int]) -> InertiaDrops:
        """Score the candidates. The ``also`` rows are tried whether or not they could win."""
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
            return InertiaDrops(before, after, sizes, lone=False)
        return InertiaDrops(self.distance**2, np.zeros(count), np.ones(count), lone=True)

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
        """Distances from some far rows to them all, and which of those pairs lie together."""
        rows, values = self.rows, self._values
        distances = self._probe.distances(rows[places], values[places], rows, values)
        reach, spread = self._reach, SPREAD * self.distance[rows]
        within = np.maximum(*(np.minimum.outer(each[places], each) for each in (reach, spread)))
        return distances, distances < within * (1 - ROUNDING)


def _highest(scores: Floats, share: float, weights: Floats | None) -> Ints:
    """Select the top weighted quantile of the scores, with ties, but no score or weight of 0."""
    limit = np.quantile(scores, 1 - share, weights=weights, method="inverted_cdf")
    high = (scores >= limit * (1 - ROUNDING)) & (scores > 0)
    return np.flatnonzero(high if weights is None else high & (weights > 0))
