"""Criticisms that find a rare kind: small groups of rows that lie far from every pick.

With D_i the distance from row i to its nearest pick, a far row c gains Σ (D_i² − d_ic²) over the
far rows around it. It is left out of its own sum, so a tight group beats a lone outlier.

The fringe of a large group is far from its prototype too, and would outweigh a rare kind. Two
things tell it apart: many rows are near it, and its nearest rows are not far themselves.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import ROUNDING, Bools, Floats, Ints, Matrix, largest_first
from critickit.core.blocks import VALUES_PER_BLOCK, row_width, take
from critickit.core.kernels import Kernel, distances
from critickit.core.parallel import run, slices
from critickit.selection.assignment import nearest_by

#: The usual share of rows that count as far. Small data has FEWEST_FAR, up to MOST_FAR_SHARE.
FAR_SHARE, FEWEST_FAR, MOST_FAR_SHARE = 0.03, 10, 0.25
#: Large data has MOST_FAR, down to LEAST_FAR_SHARE, or a fringe would outweigh any group.
MOST_FAR, LEAST_FAR_SHARE = 1000, 0.01
#: Far rows are sought among those farthest from the picks: this share, capped at MOST_SOUGHT rows.
SOUGHT_SHARE, MOST_SOUGHT = 0.25, 2500
#: The k of a row's k-NN radius, a measure of its density: this share of the data, with a minimum.
RADIUS_SHARE, FEWEST_IN_RADIUS = 0.015, 6
#: A row's remoteness is that radius, but at least this part of D: a dense group may lack a pick.
LEAST_REMOTENESS = 0.6
#: Far rows lie together within this part of their distance to the nearest row that is not far,
GAP_PART = 0.9
#: or within this part of D, which counts for rows that are very far out.
DISTANCE_PART = 0.25
#: A pick may cost this many pairs of rows times columns, but tries at least so many candidates.
WORK, FEWEST_TRIED = 5e8, 200
#: A pair of rows costs as much as one of this many columns, at least.
LEAST_WIDTH = 20


@dataclass(frozen=True, eq=False)
class InertiaDrops:
    """The k-means inertia around each candidate, before and after picking it. NaN if untried."""

    #: The surrounding rows' summed squared distances to the nearest pick, before and after.
    before: Floats
    after: Floats
    #: The number of surrounding rows, the candidate included.
    sizes: Floats
    #: Whether no candidate has a row around it, so that each is scored by its own distance.
    lone: bool


class FarSearch:
    """The fixed part of the search for far rows: weights, and distances to a seeded sample.

    With a target, ``matches`` holds the nearest candidate to each of its rows, and a candidate
    weighs as much as the rows that it matches.
    """

    def __init__(
        self,
        kernel: Kernel,
        values: Matrix,
        sampled: Ints,
        weights: Floats | None,
        matches: Ints | None = None,
    ) -> None:
        self.kernel, self.values, self.weights, self.matches = kernel, values, weights, matches
        self._sampled, self._sample = sampled, take(values, sampled)
        self._radii: dict[int, float] = {}  # one pick asks for much the same rows as the last
        #: The weight of one copy of a row: weights count as frequencies, in units of the smallest.
        self.unit = 1.0 if weights is None else float(weights[weights > 0].min())
        self.unit_share = self.unit / (values.shape[0] if weights is None else weights.sum())

    def radii(self, rows: Ints, values: Matrix) -> Floats:
        """Find each row's k-NN radius in the sample."""
        share = max(RADIUS_SHARE, FEWEST_IN_RADIUS * self.unit_share)
        k = max(round(share * len(self._sampled)), 1)
        new = np.flatnonzero([row not in self._radii for row in rows.tolist()])
        radii = nearest_by(self.kernel, values[new], self._sample, k)[1][:, -1]
        self._radii.update(zip(rows[new].tolist(), radii.tolist(), strict=True))
        return np.array([self._radii[row] for row in rows.tolist()])

    def gaps(self, rows: Ints, values: Matrix) -> Floats:
        """Find each row's distance to the nearest sampled row that is not one of these."""
        others = np.flatnonzero(np.isin(self._sampled, rows, invert=True))
        if not others.size:
            return np.full(len(rows), np.inf)
        return nearest_by(self.kernel, values, self._sample[others])[1][:, 0]


class FarRows:
    """The rows that lie farthest from the picks, at ``distance``, and from any dense region."""

    def __init__(self, search: FarSearch, distance: Floats) -> None:
        self._search, self._distance = search, distance
        usual = np.clip(MOST_FAR / len(distance), LEAST_FAR_SHARE, FAR_SHARE)
        share = np.clip(FEWEST_FAR * search.unit_share, usual, MOST_FAR_SHARE)

        wider = np.clip(MOST_SOUGHT / len(distance), share, SOUGHT_SHARE)
        sought = _highest(distance, wider, search.weights)
        values, remoteness = take(search.values, sought), np.zeros(len(distance))
        limits = LEAST_REMOTENESS * distance[sought], distance[sought]
        remoteness[sought] = search.radii(sought, values).clip(*limits)
        self._rows = rows = _highest(remoteness, share, search.weights)
        self._values = values[sought.searchsorted(rows)]

        gaps = np.minimum(search.gaps(rows, self._values), distance[rows])
        self._reach = np.minimum(GAP_PART * gaps, remoteness[rows].min(initial=np.inf))

    def group(self, row: int) -> Ints:
        """The population's rows that a pick would stand for: itself, and the far rows around it."""
        rows, matches = np.array([row]), self._search.matches
        if row in self._rows:
            rows = np.union1d(self._rows[self._around(self._rows.searchsorted(rows))[1][0]], row)
        return rows if matches is None else np.flatnonzero(np.isin(matches, rows))

    def gains(self, drops: InertiaDrops) -> Floats:
        """The drop in inertia, or −∞ if untried, a copy of a pick, or nearest to no target row."""
        unfit = np.isnan(drops.before) | (self._distance == 0)
        if self._search.matches is not None:
            unfit |= self._search.weights == 0
        return np.where(unfit, -np.inf, drops.before - drops.after)

    def inertia_drops(self, barred: Ints, also: Iterable[int]) -> InertiaDrops:
        """Score the candidates. The ``also`` rows are tried whether or not they could win."""
        count, search = len(self._distance), self._search
        weights = (np.ones(count) if search.weights is None else search.weights)[self._rows]
        before, after, sizes = np.zeros(count), np.zeros(count), np.ones(count)
        before[self._rows] = after[self._rows] = sizes[self._rows] = np.nan
        squares, candidates = self._distance[self._rows] ** 2, self._candidates(barred)

        def sums(places: Ints) -> tuple[Floats, Floats, Floats]:
            apart, around = self._around(places)
            counts = around * weights
            counts[np.arange(len(places)), places] = weights[places] - search.unit
            return (counts * squares).sum(1), (counts * apart**2).sum(1), around.sum(1)

        tried = np.union1d(candidates, np.flatnonzero(np.isin(self._rows, list(also))))
        size = max(VALUES_PER_BLOCK // max(len(self._rows), 1), 1)
        parts = [tried[part] for part in slices(len(tried), size)]
        for places, found in zip(parts, run(sums, parts, "Far rows"), strict=True):
            rows = self._rows[places]
            before[rows], after[rows], sizes[rows] = found
        if before[self._rows[candidates]].any():
            return InertiaDrops(before, after, sizes, lone=False)
        return InertiaDrops(self._distance**2, np.zeros(count), np.ones(count), lone=True)

    def _candidates(self, barred: Ints) -> Ints:
        """Choose the far rows to try: all, or else the farthest and others at even strides."""
        free = np.flatnonzero(np.isin(self._rows, barred, invert=True))
        cost = max(len(self._rows), 1) * max(row_width(self._search.values), LEAST_WIDTH)
        most = max(int(WORK / cost), FEWEST_TRIED)
        if len(free) <= most:
            return free
        free, half = free[largest_first(self._distance[self._rows[free]])], most // 2
        return free[np.r_[:half, np.linspace(half, len(free) - 1, half).astype(np.intp)]]

    def _around(self, places: Ints) -> tuple[Floats, Bools]:
        """The distances from some far rows to all, and which pairs are close enough to group."""
        rows, values = self._rows, self._values
        apart = distances(self._search.kernel, values[places], values)
        reach, spread = self._reach, DISTANCE_PART * self._distance[rows]
        within = np.maximum(*(np.minimum.outer(each[places], each) for each in (reach, spread)))
        return apart, apart < within * (1 - ROUNDING)


def _highest(scores: Floats, share: float, weights: Floats | None) -> Ints:
    """Select the top weighted quantile of the scores, with ties, but no score or weight of 0."""
    limit = np.quantile(scores, 1 - share, weights=weights, method="inverted_cdf")
    high = (scores >= limit * (1 - ROUNDING)) & (scores > 0)
    return np.flatnonzero(high if weights is None else high & (weights > 0))
