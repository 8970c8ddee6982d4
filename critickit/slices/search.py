"""Groups are found on one half of the rows, and count only if they hold up on the other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle

import numpy as np
from scipy import sparse, stats

from critickit.core import subgroups
from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.audit.nearest_rows import nearest_rows
from critickit.core.progress import track
from critickit.core.ranks import p_values
from critickit.data.columns import Column
from critickit.slices.conditions import binned
from critickit.slices.losses import Losses

#: A search first seeks a sharp group, and then a broad one, which is easier to confirm. Each has
#: a prior of so many rows, and this share of those searched.
ATTEMPTS = ((10, 0.01), (40, 0.04))
#: For each attempt. The search ends when both fail, so noise yields a group in 5% at most.
LEVEL = 0.05 / len(ATTEMPTS)
PERMUTATIONS = 999
NEIGHBOURS = 10
FEWEST_HELD_OUT = 5


@dataclass(frozen=True, eq=False)
class Slice:
    members: Bools
    #: The words of the conditions that define it, by column. A region has none.
    conditions: dict[Column, str]
    #: On the held-out rows: the mean loss, and its 95% interval.
    loss: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class _Half:
    """What a search knows when ``held_out`` is hidden from it."""

    search: "Search"
    held_out: Bools

    @cached_property
    def excess(self) -> Floats:
        seen = np.where(self.held_out, np.nan, self.search.losses.values)
        return np.asarray((seen - np.nanmean(seen)) / self.search.losses.overall)

    @cached_property
    def gains(self) -> Floats:
        search = self.search
        outputs = np.where(self.held_out[:, None], np.nan, search.losses.outputs)
        return subgroups.denoised(search.conditions.codes, self.excess, outputs, search.seed)

    @cached_property
    def witness(self) -> Floats:
        return subgroups.witness(self.search.points, self.search.graph, self.excess)


class Search:
    """For boxes in the ``columns``, and for regions among the ``points`` if there are any."""

    def __init__(self, columns: list[Column], points: Matrix, losses: Losses, seed: int) -> None:
        self.points, self.losses, self.seed = points, losses, seed
        self._bins = list(map(binned, columns))
        codes, masks = [each.codes() for each in self._bins], [each.masks() for each in self._bins]
        self.conditions = subgroups.Conditions(np.array(codes, np.uint8), masks)
        self._random = np.random.default_rng(seed)

    @cached_property
    def graph(self) -> sparse.csr_array:
        """Each row's mean over its nearest rows."""
        near = nearest_rows(self.points, NEIGHBOURS, self.seed).rows
        starts = np.arange(0, near.size + 1, NEIGHBOURS)
        entries = (np.full(near.size, 1 / NEIGHBOURS), near.ravel(), starts)
        return sparse.csr_array(entries, (len(near), len(near)))

    def slices(self, most: int) -> list[Slice]:
        """Groups that share no row, the worst first."""
        judged = self._random.permutation(np.flatnonzero(~np.isnan(self.losses.values)))
        rows = np.arange(len(self.losses.values))
        halves = cycle([_Half(self, np.isin(rows, judged[side::2])) for side in (0, 1)])
        found: list[Slice] = []
        for _ in track(range(most), "Seeking failures", most):
            attempts = (self._attempt(next(halves), *prior, found) for prior in ATTEMPTS)
            if (confirmed := next(filter(None, attempts), None)) is None:
                break
            found.append(confirmed)
        return sorted(found, key=lambda each: -each.loss)

    def _attempt(self, half: _Half, rows: int, share: float, found: list[Slice]) -> Slice | None:
        seen = ~np.isnan(half.excess)
        prior = rows + share * seen.sum()

        def quality(candidate: tuple[Bools, dict[Column, str]]) -> float:
            own = half.excess[candidate[0] & seen]
            return float(subgroups.quality(own.sum(), len(own), prior))

        members, conditions = max(self._candidates(half, prior, found), key=quality)
        own, every = self.losses.values[members & half.held_out], self.losses.values[half.held_out]
        if len(own) < FEWEST_HELD_OUT:
            return None
        low, high = self._interval(own)
        if low <= self.losses.overall or self._p_value(own, every) > LEVEL:
            return None
        return Slice(members, conditions, float(own.mean()), low, high)

    def _candidates(
        self, half: _Half, prior: float, found: list[Slice]
    ) -> Iterator[tuple[Bools, dict[Column, str]]]:
        taken = np.zeros(len(half.excess), bool)
        for each in found:
            taken |= each.members
        if self._bins:
            scale = np.mean(~np.isnan(half.excess))  # the gains cover every row
            box = subgroups.best_box(self.conditions, half.gains, taken, prior / scale)
            box = subgroups.widened(self.conditions, box, half.excess, taken)
            yield self.conditions.inside(box) & bool(box), self._words(box)
        if self.points is not None:
            yield subgroups.best_region(self.graph, half.witness, half.excess, taken, prior), {}

    def _words(self, box: subgroups.Box) -> dict[Column, str]:
        admitted: dict[int, Bools] = {}
        for column, bins in map(self.conditions.place, sorted(box)):
            admitted[column] = bins & admitted.get(column, bins)
        return {self._bins[j].column: self._bins[j].words(bins) for j, bins in admitted.items()}

    def _p_value(self, own: Floats, every: Floats) -> float:
        """How often as many rows, drawn at random, have as high a loss."""
        draws = (self._random.choice(every, len(own), replace=False) for _ in range(PERMUTATIONS))
        sums = np.array([own.sum(), *map(np.sum, draws)])
        return float(p_values(sums[:1], sums)[0])

    def _interval(self, own: Floats) -> tuple[float, float]:
        """Wilson's for a share. For other losses, which are skewed, Student's on a log scale."""
        if self.losses.kind == "classes":
            low, high = stats.binomtest(int(own.sum()), len(own)).proportion_ci(method="wilson")
            return low, high
        mean = float(own.mean())
        factor = np.exp(stats.t.ppf(0.975, len(own) - 1) * stats.sem(own) / mean) if mean else 1
        return mean / factor, min(mean * factor, np.inf if self.losses.kind == "numbers" else 1)
