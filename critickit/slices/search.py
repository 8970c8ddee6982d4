"""Groups are found on one half of the rows, and count only if they hold up on the other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, stats

from critickit.core import subgroups
from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.nearest_rows import nearest_rows
from critickit.core.progress import track
from critickit.core.ranks import p_values, ranks
from critickit.data.columns import Column
from critickit.slices.conditions import binned
from critickit.slices.losses import Losses

#: A group is scored as if it also held so many ordinary rows, and this share of those searched.
PRIOR_ROWS, PRIOR_SHARE = 10, 0.01
#: Each half may confirm a group at the first level, or show at the second that the errors are
#: uneven. Only then may a first group pass at the third, so noise yields one in about 5% at most.
LEVEL, UNEVEN_LEVEL, LIKELY_LEVEL = 0.02, 0.01, 1 / 3
PERMUTATIONS = 999
NEIGHBOURS = 10
FEWEST_HELD_OUT = 5


@dataclass(frozen=True, eq=False)
class Slice:
    members: Bools
    #: The words of the conditions that define it, by column. A region has none.
    conditions: dict[Column, str]
    #: On the held-out rows: the mean loss, its 95% interval, and the p-value of so high a loss.
    loss: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True, eq=False)
class _Half:
    """What a search knows when ``held_out`` is hidden from it."""

    search: "Search"
    held_out: Bools

    @cached_property
    def excess(self) -> Floats:
        seen = np.where(self.held_out, np.nan, self.search.excess)
        return np.asarray(seen - np.nanmean(seen))

    @cached_property
    def gains(self) -> Floats:
        search = self.search
        outputs = np.where(self.held_out[:, None], np.nan, search.losses.outputs)
        return subgroups.denoised(search.conditions.codes, self.excess, outputs, search.seed)

    @cached_property
    def witness(self) -> Floats:
        return subgroups.witness(self.search.points, self.search.graph, self.excess)

    def best(self, taken: Bools) -> tuple[Bools, subgroups.Box]:
        """The best box, or the best region, whose box is empty."""
        search, excess, seen = self.search, self.excess, ~np.isnan(self.excess)
        conditions, prior, found = search.conditions, _prior(excess), []
        if conditions.masks:
            # The gains cover every row, so the prior is scaled up to match.
            box = subgroups.best_box(conditions, self.gains, taken, prior / seen.mean())
            box = subgroups.widened(conditions, box, excess, taken)
            found.append((conditions.inside(box) & bool(box), box))
        if search.points is not None:
            region = subgroups.best_region(search.graph, self.witness, excess, taken, prior)
            found.append((region, subgroups.Box()))
        return max(found, key=lambda each: _quality(excess, each[0]))

    def shows_uneven_errors(self) -> bool:
        """Whether what it learnt ranks the held-out losses better than chance.

        This test counts every held-out row, so it needs far fewer of them than one group's does.
        """
        guess = self.gains if self.search.points is None else self.witness
        z = subgroups.z_score(ranks(self.search.excess[self.held_out]), ranks(guess[self.held_out]))
        return bool(stats.norm.sf(z) <= UNEVEN_LEVEL)


class Search:
    """For boxes in the ``columns``, and for regions among the ``points`` if there are any."""

    def __init__(self, columns: list[Column], points: Matrix, losses: Losses, seed: int) -> None:
        self.points, self.losses, self.seed = points, losses, seed
        self.excess = losses.values / losses.overall - 1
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
        judged = self._random.permutation(np.flatnonzero(~np.isnan(self.excess)))
        rows, overall = np.arange(len(self.excess)), self.losses.overall
        halves = [_Half(self, np.isin(rows, judged[side::2])) for side in (0, 1)]
        found: list[Slice] = []
        taken = np.zeros(len(rows), bool)
        for _ in track(range(most), "Seeking failures", most):
            tried = [each for half in halves if (each := self._attempt(half, taken))]
            passed = [each for each in tried if each.p_value <= LEVEL and each.low > overall]
            if not (passed or found) and any(half.shows_uneven_errors() for half in halves):
                passed = [e for e in tried if e.p_value <= LIKELY_LEVEL and e.loss > overall]
            if not passed:
                break
            found.append(max(passed, key=lambda each: _quality(self.excess, each.members)))
            taken |= found[-1].members
        return sorted(found, key=lambda each: -each.loss)

    def _attempt(self, half: _Half, taken: Bools) -> Slice | None:
        """What one half finds, tested on the other, and then rid of its chance conditions."""
        (members, box), losses = half.best(taken), self.losses.values
        if len(own := losses[members & half.held_out]) < FEWEST_HELD_OUT:
            return None
        p_value = self._p_value(own, losses[half.held_out])
        if box := subgroups.pruned(self.conditions, box, self.excess, taken):
            members = self.conditions.inside(box)
            own = losses[members & half.held_out]
        return Slice(members, self._words(box), float(own.mean()), *self._interval(own), p_value)

    def _words(self, box: subgroups.Box) -> dict[Column, str]:
        admitted: dict[int, Bools] = {}
        for column, bins in map(self.conditions.place, sorted(box)):
            admitted[column] = bins & admitted.get(column, bins)
        return {self._bins[j].column: self._bins[j].words(bins) for j, bins in admitted.items()}

    def _p_value(self, own: Floats, every: Floats) -> float:
        """How often as many rows, drawn at random, have as high a loss."""
        draws = (self._random.choice(every, len(own), replace=False) for _ in range(PERMUTATIONS))
        sums = np.array([own.sum(), *(each.sum() for each in draws)])
        return float(p_values(sums[:1], sums)[0])

    def _interval(self, own: Floats) -> tuple[float, float]:
        """Wilson's for a share. For other losses, which are skewed, Student's on a log scale."""
        if self.losses.kind == "classes":
            low, high = stats.binomtest(int(own.sum()), len(own)).proportion_ci(method="wilson")
            return low, high
        mean = float(own.mean())
        factor = np.exp(stats.t.ppf(0.975, len(own) - 1) * stats.sem(own) / mean) if mean else 1
        return mean / factor, min(mean * factor, np.inf if self.losses.kind == "numbers" else 1)


def _prior(excess: Floats) -> float:
    return PRIOR_ROWS + PRIOR_SHARE * np.count_nonzero(~np.isnan(excess))


def _quality(excess: Floats, members: Bools) -> float:
    own = excess[members & ~np.isnan(excess)]
    return float(subgroups.quality(own.sum(), len(own), _prior(excess)))
