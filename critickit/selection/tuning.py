"""Choosing a bandwidth by how near its prototypes lie to the rows, which needs no labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from critickit.core.arrays import Floats, Ints, largest_first
from critickit.core.blocks import row_width, seeded_rows
from critickit.core.distances import squared_distances
from critickit.core.exact_rescoring import best
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Rows, Target
from critickit.core.kernels import Kernel
from critickit.core.means import effective_target, kernel_means
from critickit.core.progress import track
from critickit.core.prototypes import Coverage
from critickit.selection.assignment import Assignment
from critickit.selection.doubts import kernel_doubt, unrepresented
from critickit.selection.engine import Engine, per_kernel
from critickit.selection.history import State, Trial
from critickit.selection.kernel_choice import KernelChoice

FACTORS = (1, 2, 4, 8, 16, 32)
#: The size of the seeded sample for the trials, and its least size per prototype.
TRIAL_ROWS, ROWS_PER_PROTOTYPE = 8000, 10
#: The range of prototype counts for which a hint is given, and the factors that it tries.
HINT_PROTOTYPES, HINT_FACTORS = (5, 50), (1, 4, 8, 16)
#: The hint's budget, in row pairs times columns, and the bounds on its sample size.
HINT_WORK, HINT_ROWS = 3e7, (150, 500)
#: The hint is given where another bandwidth scores under this share of the default's score.
CLEAR_HELP = 0.88


@per_kernel
def default_gamma(engine: Engine, kernel: KernelChoice) -> float:
    """The default gamma of this kind of kernel for the data or, if it has no default, its own."""
    if not hasattr(kernel.function, "resolve"):
        return float(kernel.gamma or 0)
    return float(kernel.with_gamma(None).resolve(engine.probe).gamma)


def trial_rows(engine: Engine, state: State) -> int:
    """The sample size for the trials. It is halved where the kernel mean is itself subsampled."""
    most = TRIAL_ROWS // 2 if isinstance(engine.method, int) else TRIAL_ROWS
    return max(most, ROWS_PER_PROTOTYPE * len(state.prototypes))


def trials(engine: Engine, state: State) -> Iterator[tuple[Trial, ...]]:
    """Yield the bandwidths' trials, once for each usable bandwidth as the chosen one, best first.

    A bandwidth is scored by the prototypes that ``set_kernel`` would pick with it. One that is
    so narrow that it would be warned of is left out.
    """
    manual = [pick.row for pick in (*state.prototypes, *state.criticisms) if pick.manual]
    barred = np.concatenate([np.array([*manual, *state.excluded], np.intp), engine.weightless])
    sample = _Sample.of(engine, trial_rows(engine, state), manual, barred)
    plan = [pick.row if pick.manual else None for pick in state.prototypes]
    gamma = default_gamma(engine, state.kernel)
    tried = {
        factor: sample.greedy(state.kernel.with_gamma(gamma * factor), plan)
        for factor in track(FACTORS, "Trying bandwidths", len(FACTORS))
    }
    scores = {factor: float(_scores(each)[-1]) for factor, each in tried.items()}
    for place in largest_first([-score for score in scores.values()]):
        chosen = FACTORS[place]
        kernel = engine.choose(state.kernel.with_gamma(gamma * chosen))
        if chosen == 1 or not (kernel_doubt(engine, kernel) or unrepresented(tried[chosen]).size):
            yield tuple(
                Trial(each, gamma * each, score, each == chosen) for each, score in scores.items()
            )
        del scores[chosen]


def hint(engine: Engine, state: State) -> str | None:
    """Suggest tuning, if a trial on a few rows finds a clearly better bandwidth."""
    if engine.has_target:  # tighter groups would worsen the balance
        return None
    kernel, (least, most) = state.kernel, HINT_PROTOTYPES
    if not (kernel.automatic and kernel.gamma and least <= len(state.prototypes) <= most):
        return None
    ratios = _ratios(engine, kernel)
    if ratios[len(state.prototypes) - 1] >= CLEAR_HELP:
        return None
    return (
        "Many rows lie far from their prototype, and tuning the bandwidth would bring them closer."
    )


@per_kernel
def _ratios(engine: Engine, kernel: KernelChoice) -> Floats:
    """For 1, 2, 3 … prototypes, the best score as a share of the present bandwidth's."""
    count = int(np.clip((HINT_WORK / row_width(engine.features.values)) ** 0.5, *HINT_ROWS))
    sample, plan = _Sample.of(engine, count, [], engine.weightless), [None] * HINT_PROTOTYPES[1]
    gammas = [default_gamma(engine, kernel) * factor for factor in HINT_FACTORS]
    scores = np.array([_scores(sample.greedy(kernel.with_gamma(each), plan)) for each in gammas])
    ratios = np.ones(len(plan))  # a small table runs out of rows before the plan ends
    np.divide(scores.min(axis=0), scores[0], out=ratios[: scores.shape[1]], where=scores[0] > 0)
    return ratios


@dataclass(frozen=True, eq=False)
class _Sample:
    """An in-memory sample of the candidates and of the target, on which to try bandwidths."""

    #: The sampled candidates' row numbers in the full data.
    rows: Ints
    candidates: Rows
    target: Target
    #: What the picks are to match. Where the real ones match a small sample, it is that very
    #: sample, or a bandwidth could win by luck that they would not share.
    matched: Target
    #: The places of the candidates that a greedy step may not take.
    barred: Ints

    @classmethod
    def of(cls, engine: Engine, count: int, needed: Sequence[int], barred: Ints) -> "_Sample":
        """Sample about ``count`` rows of each, with the ``needed`` candidates."""
        drawn, weights = _draw(engine.target, count, engine.seed)
        free = np.delete(np.arange(len(engine.data.rows)), barred)
        rows = drawn[:0] if engine.has_target else drawn
        if len(np.setdiff1d(rows, barred)) < min(count, len(free)) / 2:  # too few to pick from
            rows = np.union1d(rows, free[seeded_rows(len(free), count, engine.seed)])
        rows = np.union1d(rows, np.array(needed, np.intp))
        candidates = engine.data.rows.take(rows)
        same = not engine.has_target and len(rows) == len(drawn)
        target = Target(candidates if same else engine.target.rows.take(drawn), weights)
        small = isinstance(engine.method, int) and engine.method <= count
        matched = effective_target(engine.method, engine.target, engine.seed) if small else target
        return cls(rows, candidates, target, matched, np.flatnonzero(np.isin(rows, barred)))

    def greedy(self, kernel: Kernel, plan: Sequence[int | None]) -> Assignment:
        """Pick prototypes by a plan, whose entries are fixed rows or None for a greedy pick."""
        means = kernel_means(None, kernel, self.candidates, self.matched, seed=0)
        coverage = Coverage.empty(gram := Gram(kernel, self.candidates, means))
        for row in plan:
            if row is None:
                claims = coverage.score(means.values, slice(None))
                place = best(claims, np.concatenate([self.barred, coverage.rows]), gram.tolerance)
            else:
                place = int(self.rows.searchsorted(row))
            if place is not None:
                coverage = coverage.extend(np.array([place]))
        return Assignment.of(coverage, self.target)


def _draw(target: Target, count: int, seed: int) -> tuple[Ints, Floats | None]:
    """Sample up to ``count`` rows by weight. Returns their numbers and their new weights."""
    if len(target.rows) <= count:
        return np.arange(len(target.rows)), target.weights
    rows, times = np.unique(target.draw(count, seed), return_counts=True)
    return rows, times / count


def _scores(tried: Assignment) -> Floats:
    """The mean squared distance from the target to the nearest prototype, after each pick."""
    values, target = tried.gram.rows.values, tried.target
    squares = (squared_distances(values[[row]], target.rows.values)[0] for row in tried.prototypes)
    return np.array([target.mean(nearest) for nearest in accumulate(squares, np.minimum)])
