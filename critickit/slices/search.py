"""Slice discovery by sample splitting: one half of the rows finds a group, the other tests it."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse, stats

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.progress import track
from critickit.core.ranks import ranks
from critickit.core.related import renumbered, split
from critickit.slices import boxes, regions
from critickit.slices.conditions import binned
from critickit.slices.inputs import Inputs
from critickit.slices.losses import Losses, Stratum
from critickit.slices.significance import interval, z_score
from critickit.slices.trimming import Trimmer

#: With fewer judged rows, not even a group that is always wrong could be confirmed.
FEWEST_ROWS = 30
#: The m-estimate's prior, in ordinary rows: this many, plus this share of the rows searched.
PRIOR_ROWS, PRIOR_SHARE = 10, 0.01
#: The factor on that prior, to seek a larger group where errors are uneven but no group passes.
BROAD = 5
#: Each half may confirm a group at the first level, or show at the second that the errors are
#: uneven. Only then may a first group pass at the third, so noise yields one in about 5% at most.
LEVEL, UNEVEN_LEVEL, LIKELY_LEVEL = 0.02, 0.01, 1 / 3
FEWEST_HELD_OUT = 5


@dataclass(frozen=True, eq=False)
class Slice:
    members: Bools
    #: The members that played no part in finding the group.
    held_out: Bools
    stratum: Stratum
    #: The words of the conditions that define it, by the column's name. A region has none.
    conditions: dict[Hashable, str]
    #: On the held-out rows: the mean loss, its 95% interval, and the p-value of so high a loss.
    loss: float
    low: float
    high: float
    p_value: float

    @property
    def certain(self) -> bool:
        return self.low > self.stratum.overall


def find_slices(inputs: Inputs, losses: Losses, most: int, seed: int) -> list[Slice]:
    """Find disjoint groups, the worst first: by their loss, or their part in a balanced loss."""
    strata = [each for each in losses.strata if is_searchable(losses, each)]
    found = [
        group
        for stratum in strata
        for group in _Search(inputs, losses, stratum, 1 / len(strata), seed).slices(most)
    ]
    if len(losses.strata) == 1:
        return sorted(found, key=lambda each: -each.loss)

    def harm(group: Slice) -> float:
        own, every = (np.sum(rows & losses.judged) for rows in (group.members, group.stratum.rows))
        return float((group.loss - group.stratum.overall) * own / every * group.stratum.classes)

    return sorted(found, key=harm, reverse=True)


def is_searchable(losses: Losses, stratum: Stratum) -> bool:
    own = losses.values[stratum.rows & losses.judged]
    return len(own) >= FEWEST_ROWS and bool(np.ptp(own))


class _Search:
    """The search of one stratum, for boxes and regions. Its tests take ``share`` of each level."""

    def __init__(
        self, inputs: Inputs, losses: Losses, stratum: Stratum, share: float, seed: int
    ) -> None:
        self._stratum, self._share, self._bounds, self.seed = stratum, share, losses.bounds, seed
        rows = np.flatnonzero(stratum.rows)
        self._related, self._losses = inputs.related.take(rows), losses.values[rows]
        self.excess = _standardised(self._losses)
        #: Blocks with the shortest stretches of time, so that a bad spell falls in both halves.
        self.blocks = self._related.blocks(np.zeros(len(rows)))
        self.points = inputs.vectors.values if inputs.vectors else None
        if self.points is not None and not stratum.rows.all():
            self.points = self.points[rows]
        self._bins = [binned(column.take(rows)) for column in inputs.columns]
        codes, masks = [each.codes() for each in self._bins], [each.masks() for each in self._bins]
        self.conditions = boxes.Conditions(np.array(codes, np.uint8), masks)

    @cached_property
    def graph(self) -> sparse.csr_array:
        return regions.neighbour_graph(self.points, self.seed)

    def slices(self, most: int) -> list[Slice]:
        halves, found = self._halves(), list[Slice]()
        taken = np.zeros(len(self.excess), bool)
        for _ in track(range(most if halves else 0), "Seeking failures", most):
            tried = [each for half in halves if (each := self._attempt(half, taken))]
            passed = [
                each for each in tried if each.p_value <= LEVEL * self._share and each.certain
            ]
            if not (passed or found) and any(map(self._shows_uneven_errors, halves)):
                broad = (self._attempt(half, taken, BROAD) for half in halves)
                passed = [*tried, *filter(None, broad)]
            if not passed:
                break
            found.append(max(passed, key=lambda each: _quality(self.excess, each.members)))
            taken |= found[-1].members
        return list(map(self._among_all_rows, found))

    def _halves(self) -> list["_Half"]:
        """The two folds, or none if one of them would hold too few rows to learn from."""
        judged = np.flatnonzero(~np.isnan(self.excess))
        blocks = renumbered(self.blocks[judged])
        sides = np.full(len(self.excess), -1)
        sides[judged] = split(blocks, 2, np.random.default_rng(self.seed))
        halves = [_Half(self, sides == side) for side in (0, 1)]
        return halves if min(each.held_out.sum() for each in halves) >= FEWEST_ROWS / 3 else []

    def _attempt(self, half: "_Half", taken: Bools, breadth: float = 1) -> Slice | None:
        """Find a group on one half, test it on the other, and trim it on both. None if it fails."""
        (members, box), held_out = half.best(taken, breadth), half.held_out
        if not (members & held_out).any():
            return None
        blocks = self._blocks(members)
        z = z_score(members[held_out], self.excess[held_out], blocks[held_out])
        if (p_value := float(stats.norm.sf(z))) > LIKELY_LEVEL:
            return None
        if box:
            trimmer = Trimmer(self.conditions, self.excess, taken, blocks)
            if not (box := trimmer.pruned(trimmer.sharpened(trimmer.pruned(box)))):
                return None
            members = self.conditions.inside(box)
        if len(np.unique(blocks[own := members & held_out])) < FEWEST_HELD_OUT:
            return None
        if (loss := float(self._losses[own].mean())) <= self._stratum.overall:
            return None
        low, high = interval(self._losses[own], blocks[own], self._bounds)
        return Slice(members, own, self._stratum, self._words(box), loss, low, high, p_value)

    def _blocks(self, members: Bools) -> Ints:
        """Blocks for a group's test, longer than the memory of the residuals about its mean."""
        means = pd.Series(self.excess).groupby(members).transform("mean")
        return self._related.blocks(self.excess - means.to_numpy())

    def _shows_uneven_errors(self, half: "_Half") -> bool:
        """A rank correlation test of one half's guesses against the held-out losses.

        This test counts every held-out row, so it needs far fewer of them than one group's does.
        """
        guess, rows = half.gains if self.points is None else half.witness, half.held_out
        blocks = self._related.blocks(self.excess)
        z = z_score(ranks(guess[rows]), ranks(self.excess[rows]), blocks[rows])
        return bool(stats.norm.sf(z) <= UNEVEN_LEVEL * self._share)

    def _words(self, box: boxes.Box) -> dict[Hashable, str]:
        admitted: dict[int, Bools] = {}
        for column, bins in map(self.conditions.place, sorted(box)):
            admitted[column] = bins & admitted.get(column, bins)
        return {self._bins[j].column.name: self._bins[j].words(b) for j, b in admitted.items()}

    def _among_all_rows(self, group: Slice) -> Slice:
        marks = np.zeros((2, len(self._stratum.rows)), bool)
        marks[:, self._stratum.rows] = group.members, group.held_out
        return replace(group, members=marks[0], held_out=marks[1])


@dataclass(frozen=True, eq=False)
class _Half:
    """One fold of the search, fitted without the losses of the ``held_out`` rows."""

    search: _Search
    held_out: Bools

    @cached_property
    def excess(self) -> Floats:
        seen = np.where(self.held_out, np.nan, self.search.excess)
        return np.asarray(seen - np.nanmean(seen))

    @cached_property
    def gains(self) -> Floats:
        """The smoothed excess. It is NaN without a loss, where no group could be confirmed."""
        search, gains = self.search, self.search.excess.copy()
        judged = ~np.isnan(gains)
        codes = search.conditions.codes.compress(judged, axis=1)
        gains[judged] = boxes.denoised(codes, self.excess[judged], search.seed)
        return gains

    @cached_property
    def witness(self) -> Floats:
        return regions.witness(self.search.points, self.search.graph, self.excess)

    def best(self, taken: Bools, breadth: float) -> tuple[Bools, boxes.Box]:
        """The members and box of the best group. If that is a region, the box is empty."""
        search, excess = self.search, self.excess
        conditions, prior, found = search.conditions, breadth * _prior(excess), []
        if conditions.masks:
            # The gains cover both halves, so the prior is doubled to match.
            box = boxes.best_box(conditions, self.gains, taken, 2 * prior)
            box = Trimmer(conditions, excess, taken, search.blocks).fitted(box)
            found.append((conditions.inside(box) & bool(box), box))
        if search.points is not None:
            region = regions.best_region(search.graph, self.witness, excess, taken, prior)
            found.append((region, boxes.Box()))
        return max(found, key=lambda each: _quality(excess, each[0]))


def _standardised(losses: Floats) -> Floats:
    """z-scores, winsorised so that outliers too few to be a group cannot hide a real one."""
    ranked = np.sort(losses[~np.isnan(losses)])
    cut = min(FEWEST_HELD_OUT, len(ranked) // 100)
    if ranked[cut] < ranked[-cut - 1]:
        losses = losses.clip(ranked[cut], ranked[-cut - 1])
    centred = (losses - np.nanmean(losses)) / np.nanmax(abs(losses))  # or squares may underflow
    return np.asarray(centred / np.nanstd(centred))


def _prior(excess: Floats) -> float:
    return PRIOR_ROWS + PRIOR_SHARE * np.count_nonzero(~np.isnan(excess))


def _quality(excess: Floats, members: Bools) -> float:
    own = excess[members & ~np.isnan(excess)]
    return float(boxes.quality(own.sum(), len(own), _prior(excess)))
