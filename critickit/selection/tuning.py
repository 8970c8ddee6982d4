"""Choosing a bandwidth by how near its prototypes lie to the rows, which needs no labels."""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from critickit.core.arrays import Floats, Ints, largest_first
from critickit.core.blocks import row_width
from critickit.core.distances import squared_distances
from critickit.core.exact_rescoring import best
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Target
from critickit.core.means import exact_means
from critickit.core.progress import track
from critickit.core.prototypes import Coverage
from critickit.selection.doubts import kernel_doubt, strangers
from critickit.selection.engine import Engine
from critickit.selection.history import State, Trial
from critickit.selection.kernel_choice import KernelChoice

FACTORS = (1, 2, 4, 8, 16, 32)
#: Larger data is tried on a seeded sample: of this many rows, or of so many for each prototype.
TRIAL_ROWS, ROWS_PER_PROTOTYPE = 8000, 10
#: The hint is for so many prototypes, on a sample that costs so many values at most.
HINT_PROTOTYPES, HINT_ROWS, HINT_WORK = (5, 50), 500, 3e7
#: It speaks where another bandwidth scores under this share of the default's score.
CLEAR_HELP = 0.88


def default_gamma(engine: Engine, kernel: KernelChoice) -> float:
    """What this kind of kernel would choose for the data or, if it cannot, its own gamma."""
    if not hasattr(kernel.function, "resolve"):
        return float(kernel.gamma or 0)
    return float(kernel.with_gamma(None).resolve(engine.probe).gamma)


def trials(engine: Engine, state: State) -> Iterator[tuple[Trial, ...]]:
    """For each bandwidth, the score of the prototypes that ``set_kernel`` would pick with it.

    One so narrow that it would be warned of does not win, however it scores. Whoever finds
    that of the winner, on all rows, asks again and gets the trials without it.
    """
    manual = [pick.row for pick in (*state.prototypes, *state.criticisms) if pick.manual]
    barred = np.concatenate([np.array([*manual, *state.excluded], np.intp), engine.weightless])
    count = max(TRIAL_ROWS, ROWS_PER_PROTOTYPE * (len(state.prototypes) + len(state.excluded)))
    rows, data = _sample(engine, count, manual)
    plan = [int(rows.searchsorted(pick.row)) if pick.manual else None for pick in state.prototypes]
    gamma = engine.once(default_gamma, state.kernel)
    shut = np.flatnonzero(np.isin(rows, barred))
    tried = {
        factor: _greedy(state.kernel, gamma * factor, data, plan, shut)
        for factor in track(FACTORS, "Trying bandwidths", len(FACTORS))
    }
    scores = {factor: float(_scores(each, data)[-1]) for factor, each in tried.items()}
    for place in largest_first([-score for score in scores.values()]):
        chosen = FACTORS[place]
        kernel = engine.choose(state.kernel.with_gamma(gamma * chosen))
        if chosen == 1 or not (kernel_doubt(engine, kernel) or strangers(tried[chosen], data).size):
            yield tuple(
                Trial(each, gamma * each, score, each == chosen) for each, score in scores.items()
            )
        del scores[chosen]


def hint(engine: Engine, state: State) -> str | None:
    """A sentence, if a trial on a few rows finds the default bandwidth clearly beaten."""
    kernel, (least, most) = state.kernel, HINT_PROTOTYPES
    if not (kernel.automatic and kernel.gamma and least <= len(state.prototypes) <= most):
        return None
    ratios = engine.once(_ratios, kernel)
    if ratios[len(state.prototypes) - 1] >= CLEAR_HELP:
        return None
    return (
        "Many rows lie far from their prototype, and tuning the bandwidth would bring them closer."
    )


def _ratios(engine: Engine, kernel: KernelChoice) -> Floats:
    """For 1, 2, 3 … prototypes, the best score as a share of the present bandwidth's."""
    count = int(np.clip((HINT_WORK / row_width(engine.features.values)) ** 0.5, 150, HINT_ROWS))
    rows, data = _sample(engine, count, [])
    plan, barred = [None] * HINT_PROTOTYPES[1], np.flatnonzero(np.isin(rows, engine.weightless))
    gammas = [engine.once(default_gamma, kernel) * factor for factor in (1, 4, 8, 16)]
    scores = np.array([_scores(_greedy(kernel, each, data, plan, barred), data) for each in gammas])
    ratios = np.ones(len(plan))  # a small table runs out of rows before the plan ends
    np.divide(scores.min(axis=0), scores[0], out=ratios[: scores.shape[1]], where=scores[0] > 0)
    return ratios


def _sample(engine: Engine, count: int, needed: Sequence[int]) -> tuple[Ints, Target]:
    """The numbers of some rows that stand for all, and those rows in memory with their weights."""
    data = engine.data
    if len(data.rows) <= count:
        rows = np.arange(len(data.rows))
        return rows, dataclasses.replace(data, rows=data.rows.take(rows))
    drawn = data.draw(count, engine.seed)
    rows = np.union1d(drawn, np.array(needed, np.intp))
    weights = np.bincount(rows.searchsorted(drawn), minlength=len(rows)) / len(drawn)
    return rows, Target(data.rows.take(rows), weights)


def _greedy(
    kernel: KernelChoice, gamma: float, data: Target, plan: Sequence[int | None], barred: Ints
) -> Coverage:
    """The prototypes of a plan, in which None is a greedy pick."""
    function = kernel.with_gamma(gamma)
    coverage = Coverage.empty(gram := Gram(function, data.rows, exact_means(function, data)))
    for row in plan:
        if row is None:
            claims = coverage.score(gram.means.values, slice(None))
            row = best(claims, np.concatenate([barred, coverage.rows]), gram.tolerance)
        if row is not None:
            coverage = coverage.extend(np.array([row]))
    return coverage


def _scores(coverage: Coverage, data: Target) -> Floats:
    """The mean squared distance to the nearest prototype, after each pick."""
    values = data.rows.values
    squares = (squared_distances(values[[row]], values)[0] for row in coverage.rows)
    return np.array([data.mean(nearest) for nearest in accumulate(squares, np.minimum)])
