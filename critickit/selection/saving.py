"""A selection as JSON. docs/saved-files.md describes the format, which later releases must read."""

import json
import math
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from critickit.core.arrays import Ints
from critickit.data.conversions import Classes, to_record
from critickit.data.features import Features
from critickit.data.fingerprints import fingerprint
from critickit.files import write_text
from critickit.report import Doubt, warn
from critickit.selection.engine import Engine
from critickit.selection.history import History, Pick, Step
from critickit.selection.kernel_choice import KernelChoice
from critickit.selection.options import SelectionOptions

FORMAT = "critickit.selection"
VERSION = 3
#: The names of more classes than this would be the data itself.
MOST_NAMED_CLASSES = 1000
Record = dict[str, Any]


def save(path: Path, options: SelectionOptions, engine: Engine, history: History) -> None:
    features, kernels = engine.features, iter(_kernels(engine, history))
    document = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"critickit {version('critickit')}",
        "data": data_record(features) | _reading(features),
        "options": _options(options, engine),
        "kernel": next(kernels),
        "cursor": history.cursor,
        "steps": [
            _step(step, features.index.positions)
            | ({"kernel": next(kernels)} if step.action == "kernel" else {})
            for step in history.steps
        ],
    }
    write_text(path, json.dumps(document, indent=1, allow_nan=False) + "\n")


def data_record(features: Features) -> Record:
    return {
        "rows": len(features.index.given),
        "values": features.fingerprint,
        "positions": fingerprint(features.index.positions[None]),
        "labels": features.labels and fingerprint(features.labels.codes[None]),
        "weights": None if features.weights is None else fingerprint(features.weights[None]),
    }


def class_names(features: Features) -> list[str] | None:
    """The labels' classes, in the order in which their fingerprint numbers them."""
    if (labels := features.labels) is None:
        return None
    return [labels.text(code) for code in range(min(len(labels.levels), MOST_NAMED_CLASSES))]


def _reading(features: Features) -> Record:
    """How each column of text was read, so that a later release need not guess the same."""
    conversions = {
        str(column.name): to_record(column.conversion or Classes())
        for column in features.layout.columns or ()
        if column.conversion or column.kind == "text"
    }
    return {
        "classes": class_names(features),
        "texts": conversions,
        "notes": features.report.notes,
        "doubts": [{"kind": doubt.kind, "text": doubt.text} for doubt in features.report.doubts],
    }


def _options(options: SelectionOptions, engine: Engine) -> Record:
    """What "auto" meant is written out, so that a later release need not guess the same."""
    features, layout = engine.features, engine.features.layout

    def column(given: Any) -> str | None:
        return str(given) if features.source.is_name(given) else None

    every_column = layout.columns is None and layout.places is None
    return {
        "features": None if every_column else [str(name) for name in layout.names],
        "label_column": column(options.labels),
        "weight_column": column(options.weights),
        "ordinal": bool(options.ordinal),
        "class_local": bool(options.class_local),
        "scale": "std" if features.scaling else None,
        "missing": options.missing,
        "text": options.text,
        "subsample": engine.method,
        "seed": int(options.seed),
        "format_1_reading": options.format_1_reading,
    }


def _kernels(engine: Engine, history: History) -> list[Record]:
    """The kernel at the start, and that of each change."""
    changes = (step.state for step in history.steps if step.action == "kernel")
    unnamed: dict[int, int] = {}
    records = []
    for choice in (state.kernel for state in (history.start, *changes)):
        baseline = asdict(engine.baseline(choice))
        if choice.is_replaced(engine.probe):
            _warn_of_replaced(choice)
            choice = replace(choice, name=None)
        if choice.name is None:
            number = unnamed.setdefault(id(choice.function), len(unnamed))
            record = {"title": choice.title, "number": number}
        else:
            record = {"parameters": choice.parameters, "automatic": choice.automatic}
        records.append({"name": choice.name, **record, "baseline": baseline})
    return records


def _warn_of_replaced(choice: KernelChoice) -> None:
    text = (
        f"Some steps used an earlier version of the kernel {choice.name!r}, so this file will load "
        "only with that version passed as kernel=. For a file that needs just the present "
        "version, take the steps again in a new Selection."
    )
    warn(Doubt("replaced kernel", text))


def _step(step: Step, positions: Ints) -> Record:
    record: Record = {"action": step.action}
    if step.row is None:
        record["prototypes"] = [_pick(pick, positions) for pick in step.state.prototypes]
        record["criticisms"] = [_pick(pick, positions) for pick in step.state.criticisms]
    else:
        record["position"] = int(positions[step.row])
    if step.instead:
        record["instead"] = True
    if step.trials:
        record["trials"] = [asdict(trial) for trial in step.trials]
    return record | _scoring(step) | {"objective": step.objective, "mmd2": step.mmd2}


def _pick(pick: Pick, positions: Ints) -> Record:
    return {"position": int(positions[pick.row]), "step": pick.step, **_scoring(pick)}


def _scoring(choice: Step | Pick) -> Record:
    rule = {"rule": asdict(choice.rule)} if choice.rule else {}
    return {
        "manual": choice.manual,
        **rule,
        "gain": None if math.isnan(choice.gain) else choice.gain,
    }
