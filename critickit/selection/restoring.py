"""A saved history, step by step. Its picks are restored as recorded, and none is chosen again."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from critickit.arguments import flag, one_of, positive_number, whole_number
from critickit.core.criticisms import Rule
from critickit.core.gram import Gram
from critickit.core.kernel_mean import kernel_mean
from critickit.core.kernels import Radial
from critickit.core.means import Means, target_by
from critickit.core.progress import track
from critickit.core.prototypes import Coverage
from critickit.selection.engine import MOST_KEPT, Checkpoints, Engine
from critickit.selection.history import ROLES, Action, History, Pick, Picks, State, Step, Trial
from critickit.selection.kernel_choice import KernelChoice

ACTIONS: tuple[Action, ...] = (*ROLES, "exclude", "kernel", "refine")


@dataclass
class Restorer:
    engine: Engine
    kernels: Iterator[KernelChoice]

    def history(self, document: dict[str, Any]) -> History:
        history = History(State(next(self.kernels)))
        for record in document["steps"]:
            history = history.then(self._step(record, history))
        return history.at(whole_number("cursor", document["cursor"], 0, history.cursor))

    def _step(self, record: dict[str, Any], history: History) -> Step:
        action = one_of("action", record["action"], ACTIONS)
        instead, row = flag("instead", record.get("instead", False)), None
        state = history.before(history.cursor) if instead else history.state
        if action in ROLES:
            pick = self._pick(record | {"step": history.cursor + 1}, history, action)
            state, row = state.with_pick(pick), pick.row
        elif action == "exclude":
            row = self._row(record)
            state = state.excluding(row)
        else:
            state = State(
                next(self.kernels) if "kernel" in record else state.kernel,
                Picks(self._pick(each, history, "prototype") for each in record["prototypes"]),
                Picks(self._pick(each, history, "criticism") for each in record["criticisms"]),
                state.excluded,
            )
        if len(np.unique(state.taken)) < len(state.taken):
            raise ValueError(f"step {history.cursor + 1} takes a row twice.")
        objective, mmd2 = float(record["objective"]), float(record["mmd2"])
        manual, rule = flag("manual", record["manual"]), _rule(record, action)
        trials = tuple(map(_trial, record.get("trials", ())))
        if trials and sum(trial.chosen for trial in trials) != 1:
            raise ValueError(f"step {history.cursor + 1} does not choose one of its trials.")
        return Step(
            action, state, _gain(record), objective, mmd2, row, manual, rule, instead, trials
        )

    def _pick(self, record: dict[str, Any], history: History, role: Action) -> Pick:
        step = whole_number("step", record["step"], 1, history.cursor + 1)
        manual = flag("manual", record["manual"])
        return Pick(self._row(record), step, _gain(record), manual, _rule(record, role))

    def _row(self, record: dict[str, Any]) -> int:
        return self.engine.features.index.locate(None, whole_number("position", record["position"]))


def _gain(record: dict[str, Any]) -> float:
    return math.nan if record["gain"] is None else float(record["gain"])


def _rule(record: dict[str, Any], action: Action) -> Rule | None:
    return Rule(**record["rule"]) if action == "criticism" else None


def _trial(record: dict[str, Any]) -> Trial:
    gamma, score = positive_number("gamma", record["gamma"]), float(record["score"])
    factor = whole_number("factor", record["factor"], 1)
    return Trial(factor, gamma, score, flag("chosen", record["chosen"]))


def check_objectives(engine: Engine, history: History, name: str) -> None:
    """The recorded J must be that of the recorded picks. This costs a column for each of them."""
    uses: dict[KernelChoice, list[tuple[int, Step]]] = {}
    for number, step in enumerate(history.steps, 1):
        uses.setdefault(step.state.kernel, []).append((number, step))
    for kernel, numbered in uses.items():
        if steps := [(number, step) for number, step in numbered if step.state.prototypes]:
            _check_steps(engine, kernel, steps, name)


def _check_steps(
    engine: Engine, kernel: KernelChoice, steps: list[tuple[int, Step]], name: str
) -> None:
    picked = np.zeros(len(engine.features.index), bool)
    for _, step in steps:
        picked[step.state.prototypes.rows] = True
    rows, places = engine.data.rows.take(np.flatnonzero(picked)), picked.cumsum() - 1
    target = target_by(engine.method, engine.data, engine.seed)
    means = Means(kernel_mean(kernel.function, rows, target), math.nan, target, target)
    gram, sums = Gram(kernel.function, rows, means), Checkpoints(Coverage.empty, MOST_KEPT)
    # Another's kernel may round differently on another machine.
    scale = float(gram.diagonal.max())
    tolerance = (1e-9 if isinstance(kernel.function, Radial) else 1e-6) * scale
    for number, step in track(steps, "Checking", len(steps)):
        objective = sums.get(gram, places[step.state.prototypes.rows]).objective
        first, error = number == steps[0][0], abs(objective - step.objective)
        if first and error > tolerance and isinstance(engine.method, int):
            # Another numpy may draw another sample from the same seed.
            tolerance += 10 * engine.baseline(kernel).noise_floor * scale**0.5
        if error > tolerance:
            cause = "was saved with another kernel, or edited" if first else "is damaged"
            raise ValueError(
                f"{name} {cause}: at step {number}, {kernel.title!r} gives J = {objective:.9g} "
                f"for its prototypes where the file has {step.objective:.9g}."
            )
