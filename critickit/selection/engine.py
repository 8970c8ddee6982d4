"""From a state to its numbers. All that is kept here is a cache, and can be computed again."""

import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from critickit.core.arrays import ROUNDING, Floats, Ints
from critickit.core.blocks import row_width, take
from critickit.core.criticisms import CriticismSums, Rule
from critickit.core.exact_rescoring import Scores, best, settled
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Rows, Target
from critickit.core.kernels import Radial
from critickit.core.means import Method, means_by
from critickit.core.prototypes import Coverage
from critickit.data.features import Features
from critickit.selection.assignment import Assignment, nearest_rows
from critickit.selection.checkpoints import Checkpoints
from critickit.selection.far_rows import FarRows, InertiaDrops, ReferenceSample
from critickit.selection.history import State
from critickit.selection.kernel_choice import KernelChoice, choose_kernel
from critickit.selection.unmatched import Unmatched, unmatched

Answer = TypeVar("Answer")

COVERAGE_BYTES = 200 * 2**20
#: Where someone moves from step to step by hand, and waits for each replay.
JUMPING_BYTES = 512 * 2**20
CRITICISM_BYTES = 64 * 2**20
MOST_GRAMS = 6
MOST_PROBE_ROWS = 1000
#: Pairs of rows times columns that choosing a bandwidth may cost.
PROBE_WORK = 3e8


@dataclass(frozen=True, eq=False)
class Ranking:
    """For a criticism under ``rule``, or else for a prototype."""

    state: State
    rule: Rule | None
    coverage: Coverage
    criticisms: CriticismSums | None
    scores: Scores
    #: The rows that a greedy step may not take.
    barred: Ints
    #: Scores this close are a tie.
    tolerance: float
    #: What is behind the scores of far criticisms.
    falls: InertiaDrops | None = None

    def winner(self) -> int | None:
        return best(self.scores.values, self.barred, self.tolerance)

    def rivals(self, row: int, count: int) -> list[int]:
        """The best candidates other than ``row``, best first."""
        rows, tolerance = [row], self.tolerance
        for _ in range(count):
            if (rival := best(self.scores.values, np.append(self.barred, rows), tolerance)) is None:
                break
            rows.append(rival)
        return rows[1:]

    def is_candidate(self, row: int) -> bool:
        return row not in self.barred and bool(self.scores.values[row] > -np.inf)

    def rank(self, row: int) -> tuple[int, int]:
        """The row's place among the candidates, and their number."""
        scores, tolerance = self.scores.values.copy(), self.tolerance
        own, scores[self.barred[self.barred != row]] = scores[row], -np.inf
        ahead = (scores[:row] >= own - tolerance).sum() + (scores[row:] > own + tolerance).sum()
        return int(ahead) + 1, int((scores > -np.inf).sum())

    def means(self) -> Floats:
        """The kernel means behind the scores: exact for the contenders."""
        means, checked = self.coverage.gram.means.values.copy(), self.scores.checked
        means[list(checked)] = list(checked.values())
        return means

    def witness(self) -> Floats:
        """The witness that is scored."""
        if self.criticisms and self.rule:
            return self.means() - self.criticisms.density(self.coverage, self.rule)
        return self.means() - self.coverage.density

    def terms(self, row: int) -> tuple[float, ...]:
        """The parts of a row's gain, such as a criticism's witness and diversity."""
        if self.falls:
            return float(self.falls.before[row]), -float(self.falls.after[row])
        if self.rule is None:
            mean = self.scores.checked.get(row, self.coverage.gram.means.values[row])
            return self.coverage.terms(row, float(mean))
        reward = float(self.rule.reward(self.witness()[row]))
        return reward, float(self.scores.values[row] - reward)

    def gain(self, row: int) -> float:
        return float(self._gains(self.scores.values[row : row + 1])[0])

    def gains(self) -> Floats:
        """NaN where a row is not eligible."""
        gains = self._gains(self.scores.values)
        gains[self.barred] = np.nan
        return gains

    def _gains(self, scores: Floats) -> Floats:
        if self.rule:
            return np.where(scores > -np.inf, scores, np.nan)
        return self.coverage.gain(scores)


@dataclass(frozen=True)
class Baseline:
    """What to judge a kernel's MMD against."""

    variance: float  # mean(diag K) − mean(K)
    #: The error that estimating the kernel mean adds; 0 where all rows are compared.
    noise_floor: float


class Engine:
    """``features`` are the candidates. They are to resemble ``target``, or else themselves."""

    def __init__(
        self,
        features: Features,
        class_local: bool,
        method: Method,
        seed: int,
        target: Features | None = None,
    ) -> None:
        self.features, self.method, self.seed = features, method, seed
        values, weights, n = features.values, features.weights, len(features.index)
        self.population = target or features
        #: The candidates and the population, as the kernel sees them and with their weights.
        self.data = _weighted_rows(features, class_local)
        self.target = _weighted_rows(target, class_local) if target else self.data
        self.weightless: Ints = np.flatnonzero([] if weights is None else weights == 0)
        self._drawn = self.data.draw(self._probe_rows(), seed)
        #: A few rows that stand for all, from which kernels take their defaults.
        self.probe = take(values, self._drawn)
        #: They outlive a kernel's Gram, and are saved, since the curve needs them for every step.
        self.baselines: dict[KernelChoice, Baseline] = {}
        self._grams: dict[KernelChoice, Gram] = {}
        self._answers: dict[Hashable, Any] = {}
        self._latest_far: tuple[Hashable, FarRows] | None = None
        self._coverages = Checkpoints(
            Coverage.empty, COVERAGE_BYTES // (Coverage.BYTES_PER_ROW * n)
        )
        self._criticisms = Checkpoints(
            CriticismSums.empty, CRITICISM_BYTES // (CriticismSums.BYTES_PER_ROW * n)
        )
        self._assignments = Checkpoints(
            partial(Assignment.empty, target=self.target),
            COVERAGE_BYTES // (Coverage.BYTES_PER_ROW * len(self.target.rows)),
        )
        self._lock = threading.RLock()  # snapshots are read on any thread

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    @property
    def has_target(self) -> bool:
        return self.target is not self.data

    @property
    def subject(self) -> str:
        """What a sentence calls the population."""
        return "the target" if self.has_target else "the data"

    def expect_jumps(self, expected: bool) -> None:
        """A replay reads every value, so large data is worth twice its own size in checkpoints."""
        values = self.features.values
        budget = max(JUMPING_BYTES, 2 * values.nbytes if isinstance(values, np.ndarray) else 0)
        each = Coverage.BYTES_PER_ROW * len(self.data.rows)
        self._coverages.resize((budget if expected else COVERAGE_BYTES) // each)

    def choose(self, kernel: Any) -> KernelChoice:
        return choose_kernel(kernel, self.features, self.probe)

    def once(
        self, work: Callable[["Engine", KernelChoice], Answer], kernel: KernelChoice
    ) -> Answer:
        """``work(self, kernel)``, remembered."""
        if (work, kernel) not in self._answers:
            self._answers[work, kernel] = work(self, kernel)
        answer: Answer = self._answers[work, kernel]
        return answer

    def free(self, state: State) -> int:
        """How many rows are left to pick."""
        weightless = np.isin(self.weightless, state.excluded, invert=True).sum()
        return len(self.features.index) - len(state.taken) - int(weightless)

    def gram(self, kernel: KernelChoice) -> Gram:
        with self._lock:
            gram = self._grams.get(kernel) or self._new_gram(kernel)
            others = [(key, kept) for key, kept in self._grams.items() if kept is not gram]
            self._grams = dict([*others, (kernel, gram)][-MOST_GRAMS:])
            return gram

    def baseline(self, kernel: KernelChoice) -> Baseline:
        if kernel not in self.baselines:
            self.gram(kernel)
        return self.baselines[kernel]

    def coverage(self, state: State, *further: int) -> Coverage:
        rows = np.append(state.prototypes.rows, further) if further else state.prototypes.rows
        with self._lock:
            return self._coverages.get(self.gram(state.kernel), rows)

    def assignment(self, state: State) -> Assignment:
        if not self.has_target:
            return Assignment.of(self.coverage(state), self.target)
        with self._lock:
            return self._assignments.get(self.gram(state.kernel), state.prototypes.rows)

    def ranking(
        self,
        state: State,
        rule: Rule | None,
        *,
        exact: Iterable[int] = (),
        reserved: Iterable[int] = (),
    ) -> Ranking:
        """``exact`` rows get exact scores, as contenders do. ``reserved`` ones cannot win."""
        coverage, sums = self.coverage(state), self._sums(state) if rule else None
        barred = np.concatenate([state.taken, self.weightless, np.fromiter(reserved, np.intp)])
        if rule and rule.far:
            far = self._far_rows(state)
            falls = far.inertia_drops(barred, exact)
            gains = np.nan_to_num(falls.before - falls.after, nan=-np.inf)
            tolerance = ROUNDING * max(float(np.delete(gains, barred).max(initial=0)), 0)
            gains[far.distance == 0] = -np.inf  # a copy of a pick shows nothing new
            if self.has_target:
                gains[self.once(Engine._demand, state.kernel) == 0] = -np.inf
            return Ranking(state, rule, coverage, sums, Scores(gains, {}), barred, tolerance, falls)
        score = sums.score(coverage, rule) if sums and rule else coverage.score
        scores = settled(coverage.gram, score, barred, exact)
        return Ranking(state, rule, coverage, sums, scores, barred, coverage.gram.tolerance)

    def far_group(self, state: State, row: int) -> Ints:
        """The population's rows that a candidate would stand for as the next criticism."""
        key = _picks_key(state), row
        if key not in self._answers:
            rows = self._far_rows(state).group(row)
            if self.has_target:
                rows = np.flatnonzero(np.isin(self.once(Engine._matches, state.kernel), rows))
            self._answers[key] = rows
        group: Ints = self._answers[key]
        return group

    def unmatched(self, kernel: KernelChoice) -> Unmatched:
        """Radial kernels of one kind have the same distances, so tuning does not search again."""
        key = Unmatched, type(kernel.function) if isinstance(kernel.function, Radial) else kernel
        if key not in self._answers:
            probe = np.unique(self._drawn)
            self._answers[key] = unmatched(self.gram(kernel), probe, self.target, self.seed)
        found: Unmatched = self._answers[key]
        return found

    def _far_rows(self, state: State) -> FarRows:
        """The latest are kept, since a pick's group and its reasons need them next."""
        key, latest = _picks_key(state), self._latest_far
        if latest is None or latest[0] != key:
            self._latest_far = latest = key, self._new_far_rows(state)
        return latest[1]

    def _new_far_rows(self, state: State) -> FarRows:
        coverage = self.coverage(state)
        distance = np.minimum(coverage.nearest.distance, self._sums(state).distance)
        probe = self.once(Engine._far_probe, state.kernel)
        demand = self.once(Engine._demand, state.kernel)
        return FarRows(coverage.gram, probe, distance, demand)

    def _far_probe(self, kernel: KernelChoice) -> ReferenceSample:
        if not self.has_target:
            return ReferenceSample(self.gram(kernel), self._drawn, self.probe)
        drawn = self.target.draw(len(self._drawn), self.seed)
        rows = np.sort(self.once(Engine._matches, kernel)[drawn])
        return ReferenceSample(self.gram(kernel), rows, take(self.features.values, rows))

    def _matches(self, kernel: KernelChoice) -> Ints:
        """For each of the target's rows, the nearest candidate."""
        return nearest_rows(self.gram(kernel), self.target.rows.values, 1)[0][:, 0]

    def _demand(self, kernel: KernelChoice) -> Floats | None:
        """Each candidate's weight. With a target, it is that of the rows that it matches."""
        if not self.has_target:
            return self.features.weights
        matches, count = self.once(Engine._matches, kernel), len(self.data.rows)
        return np.bincount(matches, self.population.weights, count).astype(np.float64)

    def _sums(self, state: State) -> CriticismSums:
        with self._lock:
            return self._criticisms.get(self.gram(state.kernel), state.criticisms.rows)

    def _new_gram(self, kernel: KernelChoice) -> Gram:
        means = means_by(self.method, kernel.function, self.data.rows, self.target, self.seed)
        gram = Gram(kernel.function, self.data.rows, means)
        diagonal = gram.diagonal_of(self.target.rows.values) if self.has_target else gram.diagonal
        variance = max(self.target.mean(diagonal) - means.grand, 0.0)
        floor = (variance / self.method) ** 0.5 if isinstance(self.method, int) else means.fit_error
        self.baselines[kernel] = Baseline(variance, floor)
        return gram

    def _probe_rows(self) -> int:
        most = int(
            np.clip((PROBE_WORK / row_width(self.features.values)) ** 0.5, 50, MOST_PROBE_ROWS)
        )
        weights = self.features.weights
        # So many draws are the repeated rows themselves.
        return most if weights is None or (weights % 1).any() else min(most, int(weights.sum()))


def _picks_key(state: State) -> Hashable:
    return state.kernel, state.prototypes.rows.tobytes(), state.criticisms.rows.tobytes()


def _weighted_rows(features: Features, class_local: bool) -> Target:
    labels, weights = features.labels if class_local else None, features.weights
    shares = None if weights is None or not np.ptp(weights) else weights / weights.sum()
    return Target(Rows(features.values, labels.codes if labels else None), shares)
