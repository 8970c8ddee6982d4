"""Reading a saved selection. Its picks are restored as recorded, and none is chosen again."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from critickit.arguments import counted, flag, listed, one_of, whole_number
from critickit.core.criticisms import Rule
from critickit.core.kernels import Radial
from critickit.report import Doubt, Report
from critickit.samples.features import Features
from critickit.samples.tables import frame_of, is_coordinate, is_table, own_column_names
from critickit.selection.engine import Engine
from critickit.selection.history import ROLES, Action, History, Pick, State, Step
from critickit.selection.kernel_choice import PRECOMPUTED, KernelChoice, named_kernel
from critickit.selection.options import Options
from critickit.selection.saving import FORMAT, VERSION, data_record

ACTIONS: tuple[Action, ...] = (*ROLES, "exclude", "kernel", "refine")


def load(path: Path, data: Any, labels: Any, kernel: Any) -> tuple[Options, Engine, History]:
    document = _read(path)
    with _damage(path):
        saved, record = dict(document["options"]), dict(document["data"])
        columns, label_column = saved.pop("features"), saved.pop("label_column")
        class_local = flag("class_local", saved.pop("class_local"))  # it needs the labels
        options = Options(**saved)
        report = Report(
            list(record["notes"]), [Doubt("saved", text) for text in record["warnings"]]
        )
        kernels = [document["kernel"], *(s["kernel"] for s in document["steps"] if "kernel" in s)]
        recipes = [(each["name"], each.get("parameters"), each.get("number")) for each in kernels]
        unnamed = {each["number"]: each["title"] for each in kernels if each["name"] is None}

    if labels is None and label_column is not None:
        labels = label_column
        if not is_coordinate(labels, data):
            (labels,) = _columns_named([labels], data, path)
    if labels is None and record.get("labels"):
        raise ValueError(f"{path.name} was saved with labels. Pass the same ones as labels=.")
    columns = columns and _columns_named(columns, data, path)
    options = replace(options, features=columns, labels=labels, class_local=class_local)
    features = options.prepare(data, precomputed=recipes[0][0] == PRECOMPUTED)
    _check_same_data(record, features, path)
    engine = options.engine(features)
    engine.features = replace(features, report=report)

    functions = _passed_kernels(kernel, list(unnamed.values()), path)
    choices = [
        replace(
            engine.choose(functions[number] if name is None else named_kernel(name, parameters)),
            automatic=bool(each.get("automatic")),
        )
        for each, (name, parameters, number) in zip(kernels, recipes, strict=True)
    ]
    with _damage(path):
        history = _Restorer(features, iter(choices)).history(document)
    _check_same_kernels(engine, history, path)
    return options, engine, history


def _read(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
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
    return document


@contextmanager
def _damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path.name} is damaged: {fault}") from error


def _columns_named(texts: list[str], data: Any, path: Path) -> list[Any]:
    """The file holds names as text, whatever their type."""
    names: dict[str, Any]
    if is_table(data):
        names = {str(name): name for name in frame_of(data, "data").columns}
    else:
        numbers = [int(text) for text in texts if text.isdecimal()]
        names = {str(name): name for name in own_column_names(data) or numbers}
    if absent := [text for text in texts if text not in names]:
        raise ValueError(f"{path.name} was saved with other data, which had {listed(absent)}.")
    return [names[text] for text in texts]


def _check_same_data(saved: dict[str, Any], features: Features, path: Path) -> None:
    found = data_record(features)
    faults = {
        "rows": f"it had {saved.get('rows')} rows, and data has {found['rows']}",
        "values": "the values differ, or their order does",
        "positions": "other rows were dropped",
        "labels": "the labels differ",
    }
    for key, fault in faults.items():
        if saved.get(key) not in (found[key], None):
            raise ValueError(f"{path.name} was saved with other data: {fault}.")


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


def _check_same_kernels(engine: Engine, history: History, path: Path) -> None:
    """A name or a passed function may no longer be the kernel that made the picks."""
    first_uses = {step.state.kernel: step for step in history.steps[::-1] if step.state.prototypes}
    for kernel, step in first_uses.items():
        if kernel is not history.state.kernel and isinstance(kernel.function, Radial):
            continue  # ours do not change, and each check costs a pass over the data
        coverage = engine.coverage(step.state)
        scale = float(coverage.gram.diagonal.max())
        noise = 10 * coverage.gram.baseline.noise_floor * scale**0.5
        if abs(coverage.objective - step.objective) > 1e-6 * scale + noise:
            raise ValueError(
                f"{path.name} was saved with another kernel: {kernel.title!r} gives "
                f"J = {coverage.objective:.6g} where the file has {step.objective:.6g}."
            )


@dataclass
class _Restorer:
    features: Features
    kernels: Iterator[KernelChoice]

    def history(self, document: dict[str, Any]) -> History:
        history = History(State(next(self.kernels)))
        for record in document["steps"]:
            history = history.then(self._step(record, history))
        return replace(
            history, cursor=whole_number("cursor", document["cursor"], 0, history.cursor)
        )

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
                tuple(self._pick(each, history, "prototype") for each in record["prototypes"]),
                tuple(self._pick(each, history, "criticism") for each in record["criticisms"]),
                state.excluded,
            )
        if len(set(state.taken)) < len(state.taken):
            raise ValueError(f"step {history.cursor + 1} takes a row twice.")
        objective, mmd2 = float(record["objective"]), float(record["mmd2"])
        manual, rule = flag("manual", record["manual"]), _rule(record, action)
        return Step(action, state, _gain(record), objective, mmd2, row, manual, rule, instead)

    def _pick(self, record: dict[str, Any], history: History, role: Action) -> Pick:
        step = whole_number("step", record["step"], 1, history.cursor + 1)
        manual = flag("manual", record["manual"])
        return Pick(self._row(record), step, _gain(record), manual, _rule(record, role))

    def _row(self, record: dict[str, Any]) -> int:
        return self.features.index.locate(None, whole_number("position", record["position"]))


def _gain(record: dict[str, Any]) -> float:
    return math.nan if record["gain"] is None else float(record["gain"])


def _rule(record: dict[str, Any], action: Action) -> Rule | None:
    return Rule(**record["rule"]) if action == "criticism" else None
