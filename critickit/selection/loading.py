"""Reading a saved selection, in any format. Its picks are restored, and none is chosen again."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from critickit import plugins
from critickit.arguments import counted, flag, joined, listed, one_of, positive_number, whole_number
from critickit.core.criticisms import Rule
from critickit.core.gram import Gram
from critickit.core.kernel_mean import kernel_mean
from critickit.core.kernels import Radial
from critickit.core.means import Means, target_by
from critickit.core.progress import track
from critickit.core.prototypes import Coverage
from critickit.data import fingerprints
from critickit.data.conversions import Words, from_record
from critickit.data.features import Features
from critickit.data.reading import opened
from critickit.data.tables import Table
from critickit.report import Doubt, Report, silenced, warn
from critickit.selection.engine import MOST_KEPT, Baseline, Checkpoints, Engine
from critickit.selection.history import ROLES, Action, History, Pick, Picks, State, Step, Trial
from critickit.selection.kernel_choice import PRECOMPUTED, KernelChoice, named_kernel
from critickit.selection.options import SelectionOptions
from critickit.selection.saving import FORMAT, VERSION, Record, class_names, data_record

ACTIONS: tuple[Action, ...] = (*ROLES, "exclude", "kernel", "refine")


def load(
    path: Path, data: Any, labels: Any, weights: Any, kernel: Any
) -> tuple[SelectionOptions, Engine, History]:
    document = _read(path)
    with _damage(path):
        record = dict(document["data"])
        notes = [str(note) for note in record["notes"]]
        doubts = [Doubt(str(each["kind"]), str(each["text"])) for each in record["doubts"]]
        kernels = [document["kernel"], *(s["kernel"] for s in document["steps"] if "kernel" in s)]
        conversions = {name: from_record(each) for name, each in dict(record["texts"]).items()}
        classes = record["classes"] and list(record["classes"])
        precomputed = kernels[0]["name"] == PRECOMPUTED

    options = _options(document, data, {"labels": labels, "weights": weights}, path)
    table = options.read(data, precomputed=precomputed)
    own = {name: conversions[str(name)] for name in table.names if str(name) in conversions}
    features = _as_saved(record, replace(table, conversions=own), options, precomputed, path)
    _warn_of_renamed_classes(classes, features, path)
    engine = options.engine(features)
    # A doubt that reading the data raised again knows its rows, which a file does not hold.
    raised = {doubt.text: doubt for doubt in features.report.doubts}
    report = Report(notes, [raised.get(doubt.text, doubt) for doubt in doubts])
    engine.features = replace(features, report=report)

    choices = _kernels(kernels, kernel, engine, path)
    with _damage(path):
        history = _Restorer(engine, iter(choices)).history(document)
    # Topics found in free text are only nearly the same on another machine, and so is each J.
    if not any(isinstance(each, Words) for each in conversions.values()):
        _check_objectives(engine, history, path.name)
    return options, engine, history


def _read(path: Path) -> Record:
    try:
        document: Record = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path.name} is cut off, or is not JSON: {error}.") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path.name} is not a saved critickit selection.")
    with _damage(path):
        found = whole_number("version", document["version"], 1)
    if found > VERSION:
        raise ValueError(
            f"{path.name} is in the newer format {found}, and this release reads up to format "
            f"{VERSION}. Upgrade critickit."
        )
    with _damage(path):
        for migrate in (_from_format_1, _from_format_2)[found - 1 :]:
            document = migrate(document)
    return document


def _from_format_1(document: Record) -> Record:
    """Its kernels have no baselines, so those are computed when they are needed."""
    doubts = [{"kind": "saved", "text": text} for text in document["data"]["warnings"]]
    added = {"weight_column": None, "ordinal": False, "format_1_reading": True}
    return document | {
        "data": document["data"] | {"doubts": doubts, "weights": None},
        "options": document["options"] | added,
    }


def _from_format_2(document: Record) -> Record:
    """It names no classes, and every column of text that it used is still read as classes."""
    return document | {
        "data": document["data"] | {"classes": None, "texts": {}},
        "options": document["options"] | {"text": "drop"},
    }


def _options(document: Record, data: Any, given: Record, path: Path) -> SelectionOptions:
    with _damage(path):
        saved = dict(document["options"])
        columns = saved.pop("features")
        named = {"labels": saved.pop("label_column"), "weights": saved.pop("weight_column")}
        class_local = flag("class_local", saved.pop("class_local"))  # it needs the labels
        if saved["subsample"] == "float32":  # which is what "auto" comes to for these rows
            saved["subsample"] = "auto"
        options = SelectionOptions(**saved)
        had = {name: document["data"][name] is not None for name in given}

    table = opened(options.as_read(data), "data")
    for name, column in named.items():
        if given[name] is None and column is not None:
            found = (
                [column] if table.is_coordinate(column) else _columns_named([column], table, path)
            )
            given = given | {name: found[0]}
        if given[name] is None and had[name]:
            raise ValueError(f"{path.name} was saved with {name}. Pass the same ones as {name}=.")
    if given["weights"] is not None and not had["weights"]:
        raise ValueError(f"{path.name} was saved without weights, so weights= must be left out.")
    given = {
        name: fingerprints.beside_features(role, columns or ()) for name, role in given.items()
    }
    columns = columns and _columns_named(columns, table, path)
    return replace(options, features=columns, class_local=class_local, **given)


def _columns_named(texts: list[str], table: Table, path: Path) -> list[Any]:
    """The file holds names as text, whatever their type."""
    names = defaultdict(list)
    for name in table.all_names:
        names[str(name)].append(name)
    if absent := [text for text, count in Counter(texts).items() if len(names[text]) < count]:
        raise ValueError(f"{path.name} was saved with other data, which had {listed(absent)}.")
    return [names[text].pop(0) for text in texts]


def _kernels(records: list[Record], passed: Any, engine: Engine, path: Path) -> list[KernelChoice]:
    with _damage(path):
        unnamed = {each["number"]: each["title"] for each in records if each["name"] is None}
    functions = dict(
        zip(unnamed, _passed_kernels(passed, list(unnamed.values()), path), strict=True)
    )
    choices = []
    for record in records:
        if (name := record["name"]) not in (None, PRECOMPUTED, *plugins.available()["kernel"]):
            raise ValueError(
                f"{path.name} uses a kernel whose name {name!r} is not known. Register it with "
                "critickit.plugins.register, or install its package, and then load the file."
            )
        with _damage(path):
            given = (
                named_kernel(name, record["parameters"]) if name else functions[record["number"]]
            )
        choices.append(replace(engine.choose(given), automatic=bool(record.get("automatic"))))
        with _damage(path):
            if baseline := record.get("baseline"):
                sizes = {key: positive_number(key, baseline[key], or_zero=True) for key in baseline}
                engine.baselines[choices[-1]] = Baseline(**sizes)
    return choices


def _passed_kernels(kernel: Any, titles: list[str], path: Path) -> list[Any]:
    passed = (
        [] if kernel is None else list(kernel) if isinstance(kernel, list | tuple) else [kernel]
    )
    if not titles and passed:
        raise ValueError(f"{path.name} names its own kernels, so kernel= must be left out.")
    if len(passed) != len(titles):
        how = "it as kernel=" if len(titles) == 1 else "them as kernel=[...], in that order"
        raise ValueError(
            f"{path.name} used {counted(len(titles), 'unregistered kernel')}: {listed(titles)}. "
            f"Pass {how}."
        )
    return passed


@contextmanager
def _damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path.name} is damaged: {fault}") from error


def _as_saved(
    saved: Record, table: Table, options: SelectionOptions, precomputed: bool, path: Path
) -> Features:
    features = options.encode(table, precomputed=precomputed)
    if features.fingerprint != saved.get("values"):
        with silenced():
            others = (
                options.encode(each, precomputed=False)
                for each in fingerprints.rounded_otherwise(table)
            )
            same = (each for each in others if each.fingerprint == saved.get("values"))
            features = next(same, features)
    _check_same_data(saved, features, path)
    return features


def _warn_of_renamed_classes(saved: list[str] | None, features: Features, path: Path) -> None:
    pairs = zip(saved or (), class_names(features) or (), strict=False)
    if changes := [f"{old!r} is now {new!r}" for old, new in pairs if old != new]:
        text = (
            f"The labels' classes have other names than when {path.name} was saved: "
            f"{joined(changes, 4)}. If they were not renamed on purpose, check the labels."
        )
        warn(Doubt("renamed classes", text))


def _check_same_data(saved: Record, features: Features, path: Path) -> None:
    found = data_record(features)
    faults = {
        "rows": f"it had {saved.get('rows')} rows, and data has {found['rows']}",
        "values": "the values differ, or their order does",
        "positions": "other rows were dropped",
        "labels": "the labels differ",
        "weights": "the weights differ",
    }
    for key, fault in faults.items():
        if saved.get(key) not in (found[key], None):
            raise ValueError(f"{path.name} was saved with other data: {fault}.")


@dataclass
class _Restorer:
    """A saved history, step by step."""

    engine: Engine
    kernels: Iterator[KernelChoice]

    def history(self, document: Record) -> History:
        history = History(State(next(self.kernels)))
        for record in document["steps"]:
            history = history.then(self._step(record, history))
        return history.at(whole_number("cursor", document["cursor"], 0, history.cursor))

    def _step(self, record: Record, history: History) -> Step:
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
