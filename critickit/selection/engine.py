"""From a state to its numbers. All that is kept here is a cache, and can be computed again."""

import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from critickit.core.arrays import Ints
from critickit.core.blocks import row_width, take
from critickit.core.contenders import settled
from critickit.core.criticisms import CriticismSums, Rule
from critickit.core.gram import Gram
from critickit.core.prototypes import Coverage
from critickit.core.targets import Rows, Target
from critickit.data.features import Features
from critickit.selection.checkpoints import Checkpoints
from critickit.selection.history import State
from critickit.selection.kernel_choice import KernelChoice, choose_kernel
from critickit.selection.ranking import Ranking
from critickit.selection.subsample import Method, means_by

Answer = TypeVar("Answer")

COVERAGE_BYTES = 200 * 2**20
CRITICISM_BYTES = 64 * 2**20
MOST_GRAMS = 6
MOST_PROBE_ROWS = 1000
#: Pairs of rows times columns that choosing a bandwidth may cost.
PROBE_WORK = 3e8


@dataclass(frozen=True)
class Baseline:
    """What to judge a kernel's MMD against."""

    variance: float  # mean(diag K) − mean(K)
    #: The error that estimating the kernel mean adds; 0 where all rows are compared.
    noise_floor: float


class Engine:
    def __init__(self, features: Features, class_local: bool, method: Method, seed: int):
        self.features, self.method, self.seed = features, method, seed
        values, weights, n = features.values, features.weights, len(features.index)
        labels = features.labels if class_local else None
        shares = None if weights is None or not np.ptp(weights) else weights / weights.sum()
        #: All rows with their weights, which is what the prototypes are to resemble.
        self.data = Target(Rows(values, labels.codes if labels else None), shares)
        self.weightless: Ints = np.flatnonzero([] if weights is None else weights == 0)
        #: A few rows, from which kernels take their defaults.
        self.probe = take(values, self.data.draw(self._probe_rows(), seed))
        #: They outlive a kernel's Gram, and are saved, since the curve needs them for every step.
        self.baselines: dict[KernelChoice, Baseline] = {}
        self._grams: dict[KernelChoice, Gram] = {}
        self._answers: dict[Hashable, Any] = {}
        self._coverages = Checkpoints(
            Coverage.empty, COVERAGE_BYTES // (Coverage.BYTES_PER_ROW * n)
        )
        self._criticisms = Checkpoints(
            CriticismSums.empty, CRITICISM_BYTES // (CriticismSums.BYTES_PER_ROW * n)
        )
        self._lock = threading.RLock()  # snapshots are read on any thread

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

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

    def coverage(self, state: State) -> Coverage:
        with self._lock:
            return self._coverages.get(self.gram(state.kernel), state.prototypes.rows)

    def ranking(
        self,
        state: State,
        rule: Rule | None,
        *,
        exact: Iterable[int] = (),
        reserved: Iterable[int] = (),
    ) -> Ranking:
        """``exact`` rows get exact scores, as contenders do. ``reserved`` ones cannot win."""
        with self._lock:
            coverage = self.coverage(state)
            sums = self._criticisms.get(coverage.gram, state.criticisms.rows) if rule else None
        score = sums.score(coverage, rule) if sums and rule else coverage.score
        barred = np.concatenate([state.taken, self.weightless, np.fromiter(reserved, np.intp)])
        scores = settled(coverage.gram, score, barred, exact)
        return Ranking(state, rule, coverage, sums, scores, barred)

    def _new_gram(self, kernel: KernelChoice) -> Gram:
        means = means_by(self.method, kernel.function, self.data, self.seed)
        gram = Gram(kernel.function, self.data.rows, means)
        variance = max(self.data.mean(gram.diagonal) - means.grand, 0.0)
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
