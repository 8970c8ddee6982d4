"""Computes a state's running sums and rankings. All that it stores is a cache."""

import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, TypeVar

import numpy as np

from critickit.core.arrays import ROUNDING, Floats, Ints
from critickit.core.blocks import row_width, take
from critickit.core.criticisms import CriticismSums, Rule
from critickit.core.exact_rescoring import Scores, rescored
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Rows, Target
from critickit.core.kernels import Radial
from critickit.core.means import Method, kernel_means
from critickit.core.prototypes import Coverage
from critickit.data.features import Features
from critickit.selection.assignment import Assignment, nearest_by
from critickit.selection.checkpoints import Checkpoints
from critickit.selection.far_rows import FarRows, FarSearch
from critickit.selection.history import State
from critickit.selection.kernel_choice import KernelChoice, choose_kernel
from critickit.selection.ranking import Ranking
from critickit.selection.unmatched import Unmatched, unmatched

Answer = TypeVar("Answer")

COVERAGE_BYTES = 200 * 2**20
#: The checkpoints' budget in a widget, where each jump between steps waits for a replay.
JUMPING_BYTES = 512 * 2**20
CRITICISM_BYTES = 64 * 2**20
MOST_GRAMS = 6
#: The budget for choosing a bandwidth, in row pairs times columns, and its sample's size limits.
PROBE_WORK, PROBE_ROWS = 3e8, (50, 1000)


@dataclass(frozen=True)
class Baseline:
    """The scales against which a kernel's MMD is judged."""

    variance: float  # mean(diag K) − mean(K)
    #: The error that estimating the kernel mean adds; 0 where all rows are compared.
    noise_floor: float


def per_kernel(
    work: Callable[["Engine", KernelChoice], Answer],
) -> Callable[["Engine", KernelChoice], Answer]:
    """Memoise a function of an engine and a kernel, in that engine."""

    @wraps(work)
    def memoised(engine: "Engine", kernel: KernelChoice) -> Answer:
        return engine.remembered((work.__qualname__, kernel), partial(work, engine, kernel))

    return memoised


class Engine:
    """Scores the candidates, ``features``, by how well they match ``target`` or else themselves."""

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
        #: A small seeded sample of the rows, from which kernels take their defaults.
        self.probe = take(values, self._drawn)
        #: Baselines outlive a kernel's Gram, and are saved, since the curve needs every step's.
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
        """Set the checkpoints' budget. A replay reads all data, so it is worth twice its size."""
        values = self.features.values
        budget = max(JUMPING_BYTES, 2 * values.nbytes if isinstance(values, np.ndarray) else 0)
        each = Coverage.BYTES_PER_ROW * len(self.data.rows)
        self._coverages.resize((budget if expected else COVERAGE_BYTES) // each)

    def choose(self, kernel: Any) -> KernelChoice:
        return choose_kernel(kernel, self.features, self.probe)

    def remembered(self, key: Hashable, work: Callable[[], Answer]) -> Answer:
        """``work()``, computed once for each key."""
        if key not in self._answers:
            self._answers[key] = work()
        answer: Answer = self._answers[key]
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
        """Score the candidates. ``exact`` rows get exact scores, and ``reserved`` cannot win."""
        coverage, sums = self.coverage(state), self._sums(state) if rule else None
        barred = np.concatenate([state.taken, self.weightless, np.fromiter(reserved, np.intp)])
        if rule and rule.far:
            far = self._far_rows(state)
            drops = far.inertia_drops(barred, exact)
            gains = far.gains(drops)
            tolerance = ROUNDING * float(np.delete(gains, barred).max(initial=0))
            return Ranking(state, rule, coverage, sums, Scores(gains, {}), barred, tolerance, drops)
        score = sums.score(coverage, rule) if sums and rule else coverage.score
        scores = rescored(coverage.gram, score, barred, exact)
        return Ranking(state, rule, coverage, sums, scores, barred, coverage.gram.tolerance)

    def distance_to_picks(self, state: State) -> Floats:
        """The distance from each candidate to its nearest prototype or criticism."""
        return np.minimum(self.coverage(state).nearest.distance, self._sums(state).distance)

    def far_group(self, state: State, row: int) -> Ints:
        """The population's rows that a candidate would stand for as the next criticism."""
        return self.remembered((_picks_key(state), row), lambda: self._far_rows(state).group(row))

    def unmatched(self, kernel: KernelChoice) -> Unmatched:
        """The target's rows that have no match. Radial kernels of one kind share the answer."""
        kind = type(kernel.function) if isinstance(kernel.function, Radial) else kernel
        given = kernel.function, self.features.values, np.unique(self._drawn), self.target
        return self.remembered((Unmatched, kind), partial(unmatched, *given, self.seed))

    def _far_rows(self, state: State) -> FarRows:
        """Find a state's far rows. The latest are cached, for the pick's group and reasons."""
        key, latest = _picks_key(state), self._latest_far
        if latest is None or latest[0] != key:
            far = FarRows(self._far_search(state.kernel), self.distance_to_picks(state))
            self._latest_far = latest = key, far
        return latest[1]

    @per_kernel
    def _far_search(self, kernel: KernelChoice) -> FarSearch:
        values, weights = self.features.values, self.population.weights
        if not self.has_target:
            return FarSearch(kernel.function, values, self._drawn, weights)
        matches = nearest_by(kernel.function, self.population.values, values)[0][:, 0]
        sampled = np.sort(matches[self.target.draw(len(self._drawn), self.seed)])
        matched = np.bincount(matches, weights, values.shape[0]).astype(np.float64)
        return FarSearch(kernel.function, values, sampled, matched, matches)

    def _sums(self, state: State) -> CriticismSums:
        with self._lock:
            return self._criticisms.get(self.gram(state.kernel), state.criticisms.rows)

    def _new_gram(self, kernel: KernelChoice) -> Gram:
        means = kernel_means(self.method, kernel.function, self.data.rows, self.target, self.seed)
        gram = Gram(kernel.function, self.data.rows, means)
        diagonal = gram.diagonal_of(self.target.rows.values) if self.has_target else gram.diagonal
        variance = max(self.target.mean(diagonal) - means.grand, 0.0)
        floor = (variance / self.method) ** 0.5 if isinstance(self.method, int) else means.fit_error
        self.baselines[kernel] = Baseline(variance, floor)
        return gram

    def _probe_rows(self) -> int:
        affordable = (PROBE_WORK / row_width(self.features.values)) ** 0.5
        most = int(np.clip(affordable, *PROBE_ROWS))
        weights = self.features.weights
        # With whole weights, as many draws as their sum give exactly the repeated rows.
        return most if weights is None or (weights % 1).any() else min(most, int(weights.sum()))


def _picks_key(state: State) -> Hashable:
    return state.kernel, state.prototypes.rows.tobytes(), state.criticisms.rows.tobytes()


def _weighted_rows(features: Features, class_local: bool) -> Target:
    labels, weights = features.labels if class_local else None, features.weights
    shares = None if weights is None or not np.ptp(weights) else weights / weights.sum()
    return Target(Rows(features.values, labels.codes if labels else None), shares)
