"""Reading a saved selection, in any format that a release has written."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from critickit import plugins
from critickit.arguments import counted, flag, joined, listed, positive_number, whole_number
from critickit.data import legacy
from critickit.data.conversions import Words, from_record
from critickit.data.features import Features
from critickit.data.frames import is_coordinate
from critickit.data.reading import read_roles
from critickit.data.tables import Table
from critickit.report import Doubt, Report, silenced, warn
from critickit.selection.engine import Baseline, Engine
from critickit.selection.history import History
from critickit.selection.kernel_choice import PRECOMPUTED, KernelChoice, named_kernel
from critickit.selection.options import SelectionOptions
from critickit.selection.restoring import Restorer, check_objectives
from critickit.selection.saving import FORMAT, VERSION, Record, class_names, data_record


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
        history = Restorer(engine, iter(choices)).history(document)
    # Topics found in free text are only nearly the same on another machine, and so is each J.
    if not any(isinstance(each, Words) for each in conversions.values()):
        check_objectives(engine, history, path.name)
    return options, engine, history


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

    data = options.as_read(data)
    for name, column in named.items():
        if given[name] is None and column is not None:
            found = (
                [column] if is_coordinate(column, data) else _columns_named([column], data, path)
            )
            given = given | {name: found[0]}
        if given[name] is None and had[name]:
            raise ValueError(f"{path.name} was saved with {name}. Pass the same ones as {name}=.")
    if given["weights"] is not None and not had["weights"]:
        raise ValueError(f"{path.name} was saved without weights, so weights= must be left out.")
    given = {name: legacy.beside_features(role, columns or ()) for name, role in given.items()}
    columns = columns and _columns_named(columns, data, path)
    return replace(options, features=columns, class_local=class_local, **given)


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


def _read(path: Path) -> dict[str, Any]:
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


@contextmanager
def _damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path.name} is damaged: {fault}") from error


def _columns_named(texts: list[str], data: Any, path: Path) -> list[Any]:
    """The file holds names as text, whatever their type."""
    names = {str(name): name for name in read_roles(data, {}).all_names}
    if absent := [text for text in texts if text not in names]:
        raise ValueError(f"{path.name} was saved with other data, which had {listed(absent)}.")
    return [names[text] for text in texts]


def _as_saved(
    saved: Record, table: Table, options: SelectionOptions, precomputed: bool, path: Path
) -> Features:
    features = options.encode(table, precomputed=precomputed)
    if features.fingerprint != saved.get("values"):
        with silenced():
            others = (
                options.encode(each, precomputed=False) for each in legacy.rounded_otherwise(table)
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


def _check_same_data(saved: dict[str, Any], features: Features, path: Path) -> None:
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
