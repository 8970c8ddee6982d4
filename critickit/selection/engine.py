"""From a state to its numbers. All that is kept here is a cache, and can be computed again."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from critickit.core.arrays import Floats
from critickit.core.blocks import row_width, seeded_rows, take
from critickit.core.criticisms import CriticismSums, Rule
from critickit.core.gram import Baseline, Gram
from critickit.core.prototypes import Coverage, best
from critickit.core.targets import Rows
from critickit.report import Doubt, Report
from critickit.samples.features import Features
from critickit.selection.checkpoints import Checkpoints
from critickit.selection.history import State
from critickit.selection.kernel_checks import check_kernel
from critickit.selection.kernel_choice import KernelChoice, choose_kernel

COVERAGE_BYTES = 200 * 2**20
SPREAD_BYTES = 64 * 2**20
MOST_GRAMS = 6
MOST_PROBE_ROWS = 1000
#: Pairs of rows times columns that choosing a bandwidth may cost.
PROBE_WORK = 3e8
NOISY_WITNESS = 5


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every row's claim to be the next pick: a criticism under ``rule``, or else a prototype."""

    state: State
    rule: Rule | None
    coverage: Coverage
    spread: CriticismSums | None
    scores: Floats

    @property
    def barred(self) -> tuple[int, ...]:
        return self.state.taken

    def winner(self, also_barred: tuple[int, ...] = ()) -> int | None:
        return best(self.scores, self.barred + also_barred, self.coverage.gram.tolerance)

    def leaders(self, count: int, also_barred: tuple[int, ...] = ()) -> list[int]:
        rows: list[int] = []
        while len(rows) < count and (row := self.winner((*also_barred, *rows))) is not None:
            rows.append(row)
        return rows

    def rank(self, row: int) -> tuple[int, int]:
        """The row's place among the candidates, and their number."""
        scores, own, tolerance = self.scores.copy(), self.scores[row], self.coverage.gram.tolerance
        scores[[taken for taken in self.barred if taken != row]] = -np.inf
        ahead = (scores[:row] >= own - tolerance).sum() + (scores[row:] > own + tolerance).sum()
        return int(ahead) + 1, int((scores > -np.inf).sum())

    def witness(self) -> Floats:
        if self.spread and self.rule:
            return self.spread.witness(self.coverage, self.rule)
        return self.coverage.witness()

    def terms(self, row: int) -> tuple[float, ...]:
        if self.rule is None:
            return self.coverage.terms(row)
        reward = float(self.rule.reward(self.witness()[row]))
        return reward, float(self.scores[row] - reward)

    def gain(self, row: int) -> float:
        return float(self._gains(self.scores[row : row + 1])[0])

    def gains(self) -> Floats:
        """NaN where a row is not eligible."""
        gains = self._gains(self.scores)
        gains[list(self.state.taken)] = np.nan
        return gains

    def _gains(self, scores: Floats) -> Floats:
        return (
            np.where(scores > -np.inf, scores, np.nan) if self.rule else self.coverage.gain(scores)
        )


@dataclass(frozen=True, eq=False)
class Ballot(Ranking):
    terms: Any = None


class Engine:
    def __init__(self, features: Features, class_local: bool, subsample: int | None, seed: int):
        self.features, self.seed = features, seed
        values, n = features.values, len(features.index)
        labels = features.labels if class_local else None
        self._points = Rows(values, labels.codes if labels else None)
        self._reference = None if subsample is None else seeded_rows(n, subsample, seed)
        probe_rows = int(np.clip((PROBE_WORK / row_width(values)) ** 0.5, 50, MOST_PROBE_ROWS))
        #: A few rows, from which kernels take their defaults.
        self.probe = take(values, seeded_rows(n, probe_rows, seed))
        self._grams: dict[KernelChoice, Gram] = {}
        self._baselines: dict[KernelChoice, Baseline] = {}
        self._default_gammas: dict[type, float] = {}
        self._doubts: dict[KernelChoice, Doubt | None] = {}
        self._coverages = Checkpoints(
            Coverage.empty, COVERAGE_BYTES // (Coverage.BYTES_PER_ROW * n)
        )
        self._spreads = Checkpoints(
            CriticismSums.empty, SPREAD_BYTES // (CriticismSums.BYTES_PER_ROW * n)
        )
        self._lock = threading.RLock()  # snapshots are read on any thread

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def choose(self, kernel: Any) -> KernelChoice:
        return choose_kernel(kernel, self.features, self.probe)

    def default_gamma(self, kind: Any) -> float:
        """What a kind of radial kernel would choose for this data."""
        if kind not in self._default_gammas:
            self._default_gammas[kind] = kind().resolve(self.probe).gamma
        return self._default_gammas[kind]

    def doubt(self, kernel: KernelChoice) -> Doubt | None:
        """A warning about the kernel, if it needs one."""
        if kernel not in self._doubts:
            text = check_kernel(kernel, self.probe)
            self._doubts[kernel] = Doubt("kernel", text) if text else None
        return self._doubts[kernel]

    def noise_doubt(self, state: State) -> Doubt | None:
        """A warning, if criticisms of these prototypes would mostly find sampling noise."""
        floor = self.baseline(state.kernel).noise_floor
        if self.coverage(state).mmd2 ** 0.5 >= NOISY_WITNESS * floor:
            return None
        return Doubt(
            "noise",
            f"The MMD is within {NOISY_WITNESS} times its noise floor of {floor:.2g}, so the "
            "witness behind the criticisms is mostly noise. Raise subsample=, or pass None.",
        )

    def doubts(self, state: State) -> list[Doubt]:
        """What a reader of this state's results should know, beyond the reading of the data."""
        noise = self.noise_doubt(state) if state.criticisms else None
        return [doubt for doubt in (self.doubt(state.kernel), noise) if doubt]

    def report(self, state: State) -> Report:
        report = self.features.report
        return Report(report.notes, [*report.doubts, *self.doubts(state)])

    def free(self, state: State) -> int:
        return len(self.features.index) - len(state.taken)

    def gram(self, kernel: KernelChoice) -> Gram:
        with self._lock:
            gram = self._grams.pop(kernel, None) or Gram(
                kernel.function, self._points, self._reference
            )
            self._grams[kernel], self._baselines[kernel] = gram, gram.baseline
            while len(self._grams) > MOST_GRAMS:
                del self._grams[next(iter(self._grams))]
            return gram

    def baseline(self, kernel: KernelChoice) -> Baseline:
        """Outlives the kernel's Gram, since the curve needs it for every step."""
        return self._baselines.get(kernel) or self.gram(kernel).baseline

    def coverage(self, state: State) -> Coverage:
        with self._lock:
            return self._coverages.get(self.gram(state.kernel), state.prototype_rows)

    def ranking(self, state: State, rule: Rule | None) -> Ranking:
        old = self.ballot(state, rule)
        return Ranking(state, rule, old.coverage, old.spread, old.scores)

    def ballot(self, state: State, rule: Rule | None) -> Ballot:
        coverage = self.coverage(state)
        if rule is None:
            return Ballot(state, None, coverage, None, coverage.scores())
        with self._lock:
            spread = self._spreads.get(coverage.gram, state.criticism_rows)
        witness, diversity = spread.terms(coverage, rule)
        return Ballot(state, rule, coverage, spread, witness + diversity, (witness, diversity))
