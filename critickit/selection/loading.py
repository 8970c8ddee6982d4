"""Reading a saved selection, in any format. Its picks are restored, and none is chosen again."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from critickit import plugins
from critickit.arguments import counted, flag, listed, one_of, positive_number, whole_number
from critickit.core.arrays import ROUNDING
from critickit.core.criticisms import Rule
from critickit.core.gram import Gram
from critickit.core.kernel_mean import kernel_mean
from critickit.core.kernels import Radial
from critickit.core.means import Means, effective_target
from critickit.core.progress import track
from critickit.core.prototypes import Coverage
from critickit.data.features import Features
from critickit.data.reading import as_table
from critickit.data.records import Record
from critickit.data.words import Words
from critickit.selection import legacy
from critickit.selection.checkpoints import MOST_KEPT, Checkpoints
from critickit.selection.engine import Baseline, Engine
from critickit.selection.history import ROLES, Action, History, Pick, Picks, State, Step, Trial
from critickit.selection.kernel_choice import PRECOMPUTED, KernelChoice, named_kernel
from critickit.selection.options import SelectionOptions
from critickit.selection.same_data import SavedData, damage
from critickit.selection.saving import FORMAT, VERSION, target_record

ACTIONS: tuple[Action, ...] = (*ROLES, "exclude", "kernel", "refine")
#: The relative tolerance on J for a non-radial kernel, whose rounding may vary by machine.
PLUGIN_ROUNDING = 1e-6
#: The tolerance on J in noise floors, since another numpy may draw another sample from one seed.
OTHER_SAMPLE = 10


def load(
    path: Path, data: Any, target: Any, roles: Record, kernel: Any
) -> tuple[SelectionOptions, Engine, History]:
    document = _read(path)
    with damage(path):
        kernels = [document["kernel"], *(s["kernel"] for s in document["steps"] if "kernel" in s)]
        precomputed = kernels[0]["name"] == PRECOMPUTED
    if (document.get("target") is None) != (target is None):
        had = "a target. Pass the same one as target=."
        how = f"with {had}" if target is None else "without a target, so target= must be left out."
        raise ValueError(f"{path.name} was saved {how}")
    table = as_table(data, "data")
    if document["version"] < VERSION:
        with damage(path):
            document = legacy.with_options_of_format_4(document, table)
    options, features = SavedData(path, document, data, table, target, precomputed).restore(roles)
    engine = options.engine(features)
    if engine.has_target and document["target"] != target_record(engine.population):
        raise ValueError(
            f"{path.name} was saved with another target: its rows differ, or their order does."
        )
    choices = _kernels(kernels, kernel, engine, path)
    with damage(path):
        history = _Restorer(engine, iter(choices)).history(document)
    # Topics found in free text are only nearly the same on another machine, and so is each J.
    if not any(isinstance(each.coding, Words) for each in features.schema.fields.values()):
        _check_objectives(engine, history, path.name)
    return options, engine, history


def _read(path: Path) -> Record:
    try:
        document: Record = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path.name} is cut off, or is not JSON: {error}.") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path.name} is not a saved critickit selection.")
    with damage(path):
        found = whole_number("version", document["version"], 1)
    if found > VERSION:
        raise ValueError(
            f"{path.name} is in the newer format {found}, and this release reads up to format "
            f"{VERSION}. Upgrade critickit."
        )
    return document


def _kernels(records: list[Record], passed: Any, engine: Engine, path: Path) -> list[KernelChoice]:
    with damage(path):
        unnamed = {each["number"]: each["title"] for each in records if each["name"] is None}
    passed = _passed_kernels(passed, list(unnamed.values()), path)
    functions = dict(zip(unnamed, passed, strict=True))
    choices = []
    for record in records:
        if (name := record["name"]) not in (None, PRECOMPUTED, *plugins.available()["kernel"]):
            raise ValueError(
                f"{path.name} uses a kernel whose name {name!r} is not known. Register it with "
                "critickit.plugins.register, or install its package, and then load the file."
            )
        with damage(path):
            given = (
                named_kernel(name, record["parameters"]) if name else functions[record["number"]]
            )
        choices.append(replace(engine.choose(given), automatic=bool(record.get("automatic"))))
        with damage(path):
            if baseline := record.get("baseline"):
                sizes = {key: positive_number(key, baseline[key], or_zero=True) for key in baseline}
                engine.baselines[choices[-1]] = Baseline(**sizes)
    return choices


def _passed_kernels(kernel: Any, titles: list[str], path: Path) -> list[Any]:
    """Check that the user passed one function for each of a file's unregistered kernels."""
    passed = [] if kernel is None else [kernel]
    if isinstance(kernel, list | tuple):
        passed = list(kernel)
    if not titles and passed:
        raise ValueError(f"{path.name} names its own kernels, so kernel= must be left out.")
    if len(passed) != len(titles):
        how = "it as kernel=" if len(titles) == 1 else "them as kernel=[...], in that order"
        raise ValueError(
            f"{path.name} used {counted(len(titles), 'unregistered kernel')}: {listed(titles)}. "
            f"Pass {how}."
        )
    return passed


@dataclass
class _Restorer:
    """Rebuilds a history from its records, and checks each."""

    engine: Engine
    kernels: Iterator[KernelChoice]

    def history(self, document: Record) -> History:
        history = History(State(next(self.kernels)))
        for record in document["steps"]:
            history = history.then(self._step(record, history))
        history = replace(history, notes=tuple(map(str, document["notes"])))
        return history.at(whole_number("cursor", document["cursor"], 0, history.cursor))

    def _step(self, record: Record, history: History) -> Step:
        action = one_of("action", record["action"], ACTIONS)
        instead, row, rows = flag("instead", record.get("instead", False)), None, []
        state = history.before(history.cursor) if instead else history.state
        if action in ROLES:
            pick = self._pick(record | {"step": history.cursor + 1}, history, action)
            state, row = state.with_pick(pick), pick.row
        elif action == "exclude" and "positions" in record:
            rows = self.engine.features.index.locate_all(None, record["positions"]).tolist()
            state = state.excluding(*rows)
        elif action == "exclude":
            state = state.excluding(row := self._row(record))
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
        details = row, manual, rule, instead, trials, tuple(rows)
        return Step(action, state, _gain(record), objective, mmd2, *details)

    def _pick(self, record: Record, history: History, role: Action) -> Pick:
        step = whole_number("step", record["step"], 1, history.cursor + 1)
        manual = flag("manual", record["manual"])
        return Pick(self._row(record), step, _gain(record), manual, _rule(record, role))

    def _row(self, record: Record) -> int:
        return self.engine.features.index.locate(None, whole_number("position", record["position"]))


def _gain(record: Record) -> float:
    return math.nan if record["gain"] is None else float(record["gain"])


def _rule(record: Record, action: Action) -> Rule | None:
    return Rule(**record["rule"]) if action == "criticism" else None


def _trial(record: Record) -> Trial:
    gamma, score = positive_number("gamma", record["gamma"]), float(record["score"])
    factor = whole_number("factor", record["factor"], 1)
    return Trial(factor, gamma, score, flag("chosen", record["chosen"]))


def _check_objectives(engine: Engine, history: History, name: str) -> None:
    """Check each step's recorded J against its picks, at the cost of a kernel column each."""
    uses = defaultdict(list)
    for number, step in enumerate(history.steps, 1):
        if step.state.prototypes:
            uses[step.state.kernel].append((number, step))
    for kernel, steps in uses.items():
        _check_steps(engine, kernel, steps, name)


def _check_steps(
    engine: Engine, kernel: KernelChoice, steps: list[tuple[int, Step]], name: str
) -> None:
    """Recompute J from the Gram matrix of the rows that were ever prototypes under a kernel."""
    picked = np.zeros(len(engine.features.index), bool)
    for _, step in steps:
        picked[step.state.prototypes.rows] = True
    rows, places = engine.data.rows.take(np.flatnonzero(picked)), picked.cumsum() - 1
    target = effective_target(engine.method, engine.target, engine.seed)
    means = Means(kernel_mean(kernel.function, rows, target), math.nan, target, target)
    gram, sums = Gram(kernel.function, rows, means), Checkpoints(Coverage.empty, MOST_KEPT)
    scale = float(gram.diagonal.max())
    rounding = ROUNDING if isinstance(kernel.function, Radial) else PLUGIN_ROUNDING
    tolerance = (rounding + _rounding_of_times(engine.features)) * scale
    for number, step in track(steps, "Checking", len(steps)):
        objective = sums.get(gram, places[step.state.prototypes.rows]).objective
        first, error = number == steps[0][0], abs(objective - step.objective)
        if first and error > tolerance and isinstance(engine.method, int):
            tolerance += OTHER_SAMPLE * engine.baseline(kernel).noise_floor * scale**0.5
        if error > tolerance:
            cause = "was saved with another kernel, or edited" if first else "is damaged"
            raise ValueError(
                f"{name} {cause}: at step {number}, {kernel.title!r} gives J = {objective:.9g} "
                f"for its prototypes where the file has {step.objective:.9g}."
            )


def _rounding_of_times(features: Features) -> float:
    """The rounding error of times, in deviations: seconds since 1970 resolve a microsecond."""
    times = [each.values for each in features.cells or () if each.kind in ("date", "duration")]
    spreads = [(np.spacing(np.nanmax(np.abs(each))), np.nanstd(each)) for each in times]
    return float(sum(step / spread for step, spread in spreads if spread))
