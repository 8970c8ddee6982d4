"""One step of a selection, as an immutable value that results, charts and widgets read."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.criticisms import Rule
from critickit.core.kernels import Radial
from critickit.core.prototypes import Coverage, Nearest
from critickit.data.features import Features
from critickit.report import Doubt, Report
from critickit.selection import tuning
from critickit.selection.doubts import doubts
from critickit.selection.engine import Engine
from critickit.selection.history import History, Pick, State, Step
from critickit.selection.kernel_choice import KernelChoice
from critickit.selection.ranking import Ranking
from critickit.selection.reasons import ChangeReason, PickReason, Reasons, Standing
from critickit.selection.unmatched import Unmatched
from critickit.steps import BaseSnapshot

MOST_POINTS = 200
_FITTED = "Estimated the kernel mean from landmarks, and checked each pick's contenders exactly."


@dataclass(frozen=True)
class CurvePoint:
    step: int
    prototypes: int
    mmd2: float
    #: The expected MMD² of a random subset of the same size.
    random_mmd2: float
    #: 0 unless the MMD is measured against a sample.
    noise_floor: float
    #: The MMD² of one random row, which sets the scale of the others.
    variance: float
    #: How often the kernel has changed. MMD² compares only within one kernel.
    kernel: int


@dataclass(frozen=True)
class Neighbour:
    """A row's nearest prototype."""

    prototype: int
    #: That prototype's place in pick order, from 0.
    slot: int
    distance: float


@dataclass(frozen=True, eq=False)
class Snapshot(BaseSnapshot[History, Step]):
    """A selection at one step. Answers are computed lazily, on any thread, and never change.

    Samples go by row, not by position. The arrays are shared, so a reader must not write to them.
    """

    _engine: Engine

    def before(self) -> "Snapshot":
        """The snapshot in whose state the latest step was decided."""
        return self.at(self._history.decided_after(self.cursor))

    def expect_jumps(self, expected: bool = True) -> None:
        """Set whether to spend more memory on checkpoints, so as to reach any step quickly."""
        self._engine.expect_jumps(expected)

    def look_ahead(self) -> None:
        """Precompute what the likeliest next step needs: one more Undo, or one more prototype."""
        if not self.latest or self.latest.action != "prototype":
            return
        if self.cursor < len(self.steps):
            self._engine.coverage(self.at(max(self.cursor - 2, 0)).state)
        elif (row := self.ranking().winner()) is not None:
            self._engine.coverage(self.state, row)

    # The data and the kernel.

    @property
    def features(self) -> Features:
        return self._engine.features

    @property
    def population(self) -> Features:
        """The rows that the prototypes represent: the target if there is one, else the data."""
        return self._engine.population

    @property
    def target(self) -> Features | None:
        """The population, if it is another set than the candidates."""
        return self.population if self._engine.has_target else None

    @property
    def subject(self) -> str:
        return self._engine.subject

    @property
    def probe(self) -> Matrix:
        """A few seeded rows, as the kernel sees them."""
        return self._engine.probe

    @property
    def seed(self) -> int:
        return self._engine.seed

    @property
    def kernel(self) -> KernelChoice:
        return self.state.kernel

    @property
    def default_gamma(self) -> float | None:
        """The default gamma of this kind of kernel for the data, or None if it is not radial."""
        radial = isinstance(self.kernel.function, Radial)
        return tuning.default_gamma(self._engine, self.kernel) if radial else None

    @property
    def tunable(self) -> bool:
        return self.kernel.gamma is not None and bool(self.state.prototypes)

    @property
    def tuning_hint(self) -> str | None:
        """A suggestion to tune, where that would clearly help."""
        return tuning.hint(self._engine, self.state)

    @property
    def noise_floor(self) -> float:
        return self._engine.baseline(self.kernel).noise_floor

    @property
    def from_landmarks(self) -> bool:
        """Whether the kernel mean is fitted from landmarks, and not from all pairs or a sample."""
        return self._engine.method == "landmarks"

    @property
    def notes(self) -> tuple[str, ...]:
        fitted = self.from_landmarks and bool(self.noise_floor)
        found = [*self.features.report.notes, *[_FITTED] * fitted]
        if tuned := next((step for step in reversed(self._history.done) if step.trials), None):
            rows = tuning.trial_rows(self._engine, tuned.state)
            if rows < max(len(self.features.index), len(self.population.index)):
                found.append(f"Tried the bandwidths on a sample of {rows:,} rows.")
        return (*found, *self._history.notes)

    @cached_property
    def doubts(self) -> tuple[Doubt, ...]:
        return (*self.features.report.doubts, *doubts(self._engine, self.state))

    @property
    def unmatched(self) -> Unmatched | None:
        """The target's rows that the pool has nothing like."""
        return self._engine.unmatched(self.kernel) if self.target else None

    def report(self) -> Report:
        """The notes and doubts, as the caller's own copy."""
        return Report(list(self.notes), list(self.doubts))

    # The steps.

    @property
    def has_picks(self) -> bool:
        """Whether any step, undone or not, has a prototype."""
        return any(step.state.prototypes for step in self.steps)

    @property
    def rule(self) -> Rule:
        """The rule of the latest criticism step in effect, or else the default one.

        Against a target, that seeks what the picks lack. Its diversity is on the scale of the
        witness, or the criticisms would be far corners of the pool, where the target has nothing.
        """
        if latest := next((step.rule for step in reversed(self._history.done) if step.rule), None):
            return latest
        if not self.target:
            return Rule()
        if (peak := self.witness.max()) <= 0:  # no row of the pool is under-represented
            return Rule("far")
        return Rule("under", diversity=float(f"{peak / 4:.1g}"))

    @cached_property
    def curve(self) -> tuple[CurvePoint, ...]:
        """The steps that have prototypes, thinned if they are many. The latest is always there."""
        engine, total, rows, points = self._engine, len(self.steps), len(self.population.index), []
        spaced = np.linspace(1, total, min(total, MOST_POINTS)).round().astype(int).tolist()
        changes = np.cumsum([step.action == "kernel" for step in self.steps]).tolist()
        for number in sorted({*spaced, self.cursor} - {0}):
            step = self.steps[number - 1]
            if count := len(step.state.prototypes):
                baseline = engine.baseline(step.state.kernel)
                random = baseline.variance / count
                if engine.target.weights is None and count <= rows:  # drawn without replacement
                    random *= (rows - count) / max(rows - 1, 1)
                floor = baseline.noise_floor if isinstance(engine.method, int) else 0.0
                against = random, floor, baseline.variance
                points.append(CurvePoint(number, count, step.mmd2, *against, changes[number - 1]))
        return tuple(points)

    # The picks.

    @property
    def state(self) -> State:
        return self._history.state

    @property
    def free(self) -> int:
        """How many rows are left to pick."""
        return self._engine.free(self.state)

    def is_stale(self, criticism: Pick) -> bool:
        return self._history.is_stale(criticism)

    @cached_property
    def coverage(self) -> Coverage:
        return self._engine.coverage(self.state)

    @cached_property
    def witness(self) -> Floats:
        return self.coverage.witness()

    def ranking(self, rule: Rule | None = None, exact: Iterable[int] = ()) -> Ranking:
        """The candidates for the next step: a criticism under ``rule``, or else a prototype."""
        return self._engine.ranking(self.state, rule, exact=exact)

    # The reasons.

    @cached_property
    def reason(self) -> PickReason | ChangeReason | None:
        """Why the latest step did what it did. None at step 0."""
        return self._reasons.of_step()

    def remade_reason(self, row: int) -> PickReason | None:
        """Why a row won, if the latest step is a new kernel or a refinement that picked it."""
        return self._reasons.of_remade_pick(row)

    def standing(self, row: int) -> Standing:
        """How a row fared in the latest pick or, if there is none, would as the next prototype."""
        return self._reasons.of_row(row)

    @cached_property
    def _reasons(self) -> Reasons:
        return Reasons(self._engine, self._history)

    # The groups: each prototype with the rows that are nearest to it.

    @property
    def nearest(self) -> Nearest:
        """The nearest prototype to each row of ``features``."""
        return self.coverage.nearest

    @cached_property
    def assigned(self) -> Nearest:
        """The nearest prototype to each row of ``population``."""
        return self._engine.assignment(self.state).nearest

    @cached_property
    def shares(self) -> Floats:
        """The part of the population in each prototype's group."""
        size, weights = self.coverage.size, self._engine.target.weights
        sums = np.bincount(self.assigned.slot, weights, minlength=size)[:size]
        return sums / (len(self.population.index) if weights is None else 1.0)

    def group(self, prototype: int) -> Ints:
        return np.flatnonzero(self.assigned.slot == self.state.prototype_rows.index(prototype))

    def far_group(self, criticism: Pick) -> Ints:
        """The rows that a criticism stood for when it was picked, itself included."""
        return self._engine.far_group(self._history.faced_by(criticism), criticism.row)

    def members(self, row: int) -> Ints | None:
        """The group of a prototype or a far criticism. Other rows have none."""
        if far := self.state.far_criticism(row):
            return self.far_group(far)
        return self.group(row) if row in self.state.prototypes.rows else None

    def neighbour(self, row: int) -> Neighbour | None:
        """A row's nearest prototype, or None while there is no prototype."""
        if not self.state.prototypes:
            return None
        slot = int(self.nearest.slot[row])
        return Neighbour(self.state.prototypes[slot].row, slot, float(self.nearest.distance[row]))

    def farthest(self, count: int) -> list[int]:
        """The rows farthest from any prototype, the farthest first. Empty with a target."""
        if not self.state.prototypes or self.target:
            return []
        distance = self.nearest.distance.copy()
        distance[self._engine.weightless] = 0
        count = min(count, len(distance))
        rows = sorted(np.argpartition(distance, -count)[-count:].tolist())
        return sorted((row for row in rows if distance[row] > 0), key=lambda row: -distance[row])

    @cached_property
    def uncovered_classes(self) -> tuple[str, ...]:
        """The labels that no prototype has, once there is one."""
        labels = self.features.labels
        if labels is None or self.features.quantity or not self.state.prototypes:
            return ()
        if (wanted := self.population.labels) is None:
            return ()
        present = np.flatnonzero(np.bincount(wanted.codes + 1)[1:])
        absent = np.setdiff1d(present, labels.codes[self.state.prototypes.rows])
        return tuple(sorted(wanted.text(code) for code in absent.tolist()))
