"""A selection as JSON. docs/saved-files.md describes the format, which later releases must read."""

import json
import math
import os
import secrets
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from critickit.core.arrays import Ints
from critickit.samples.features import Features
from critickit.samples.fingerprints import fingerprint
from critickit.samples.labels import is_column_name
from critickit.selection.history import History, Pick, State, Step
from critickit.selection.kernel_choice import KernelChoice
from critickit.selection.options import Options

FORMAT = "critickit.selection"
VERSION = 1


def save(path: Path, options: Options, features: Features, history: History) -> None:
    """Write beside the target and then rename, so that a failure leaves any old file whole."""
    text = json.dumps(_document(options, features, history), indent=1, allow_nan=False)
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"path: there is no folder {str(path.parent)!r}.")
    try:
        with draft.open("x", encoding="utf-8") as file:
            file.write(text + "\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def data_record(features: Features) -> dict[str, Any]:
    return {
        "rows": len(features.index.given),
        "values": features.fingerprint,
        "positions": fingerprint(features.index.positions[None]),
        "labels": features.labels and fingerprint(features.labels.codes[None]),
    }


def _document(options: Options, features: Features, history: History) -> dict[str, Any]:
    layout, positions = features.layout, features.index.positions
    every_column = layout.columns is None and layout.places is None
    named_labels = is_column_name(options.labels, features.table)
    states = [history.start, *(step.state for step in history.steps)]
    # What "auto" meant is written out, so that a later release need not guess the same.
    return {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"critickit {version('critickit')}",
        "data": data_record(features)
        | {"notes": features.report.notes, "warnings": features.report.warnings},
        "options": {
            "features": None if every_column else [str(name) for name in layout.names],
            "label_column": str(options.labels) if named_labels else None,
            "class_local": bool(options.class_local),
            "scale": "std" if features.scaling else None,
            "missing": options.missing,
            "subsample": options.reference_rows(len(features.index)),
            "seed": int(options.seed),
        },
        "kernel": _kernel(states[0].kernel, states),
        "cursor": history.cursor,
        "steps": [_step(step, positions, states) for step in history.steps],
    }


def _kernel(choice: KernelChoice, states: list[State]) -> dict[str, Any]:
    if choice.name is not None:
        return {"name": choice.name, "parameters": choice.parameters, "automatic": choice.automatic}
    unnamed = dict.fromkeys(id(each.kernel.function) for each in states if not each.kernel.name)
    return {"name": None, "title": choice.title, "number": list(unnamed).index(id(choice.function))}


def _step(step: Step, positions: Ints, states: list[State]) -> dict[str, Any]:
    record: dict[str, Any] = {"action": step.action}
    if step.row is None:
        record["prototypes"] = [_pick(pick, positions) for pick in step.state.prototypes]
        record["criticisms"] = [_pick(pick, positions) for pick in step.state.criticisms]
    else:
        record["position"] = int(positions[step.row])
    if step.action == "kernel":
        record["kernel"] = _kernel(step.state.kernel, states)
    if step.instead:
        record["instead"] = True
    return record | _scoring(step) | {"objective": step.objective, "mmd2": step.mmd2}


def _pick(pick: Pick, positions: Ints) -> dict[str, Any]:
    return {"position": int(positions[pick.row]), "step": pick.step, **_scoring(pick)}


def _scoring(choice: Step | Pick) -> dict[str, Any]:
    rule = {"rule": asdict(choice.rule)} if choice.rule else {}
    return {
        "manual": choice.manual,
        **rule,
        "gain": None if math.isnan(choice.gain) else choice.gain,
    }
