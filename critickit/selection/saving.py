"""A selection as JSON. docs/saved-files.md describes the format, which later releases must read."""

import json
import math
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from critickit.core.arrays import Bools, Ints
from critickit.data.classes import Ranks
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.fingerprints import column_digest, fingerprint, names_digest
from critickit.data.formatting import value_text
from critickit.data.records import Record, field_record
from critickit.data.schema import Field
from critickit.data.words import Words
from critickit.files import write_text
from critickit.report import Doubt, warn
from critickit.selection.engine import Engine
from critickit.selection.history import History, Pick, Step
from critickit.selection.kernel_choice import KernelChoice
from critickit.selection.options import SelectionOptions

FORMAT = "critickit.selection"
VERSION = 4


def save(path: Path, options: SelectionOptions, engine: Engine, history: History) -> None:
    features, kernels = engine.features, iter(_kernels(engine, history))
    document = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"critickit {version('critickit')}",
        "data": _data(features),
        "target": target_record(engine.population) if engine.has_target else None,
        "options": _options(options, engine),
        "kernel": next(kernels),
        "cursor": history.cursor,
        "notes": history.notes,
        "steps": [
            _step(step, features.index.positions)
            | ({"kernel": next(kernels)} if step.action == "kernel" else {})
            for step in history.steps
        ],
    }
    write_text(path, json.dumps(document, indent=1, allow_nan=False) + "\n")


def array_digest(features: Features) -> str:
    return fingerprint(features.raw if features.gram is None else features.gram)


def digest_of(typed: Column, field: Field, kept: Bools) -> str:
    """Digest a table's column in the kept rows: its values, or its ranks if those count."""
    column = field.read(typed)
    if isinstance(field.coding, Ranks) and Ranks.fit(column):
        column = field.coded(column)
    return column_digest(column.take(kept))


def role_digests(features: Features) -> Record:
    """Digest the weights, and the labels twice: how they divide the rows, and their names."""
    record: Record = {"labels": None, "weights": None}
    if labels := features.labels:
        names = names_digest(map(value_text, labels.levels))
        record["labels"] = {"rows": fingerprint(labels.codes[None]), "names": names}
    if features.weights is not None:
        record["weights"] = fingerprint(features.weights[None])
    return record


def target_record(target: Features) -> Record:
    """Digest a target. Free text is hashed as typed, since its topics vary a little by machine."""
    cells = (c.typed if isinstance(c.conversion, Words) else c for c in target.cells or ())
    digests = list(map(column_digest, cells)) or [array_digest(target)]
    if target.class_labels and target.labels:
        digests.append(fingerprint(target.labels.codes[None]))
    if target.weights is not None:
        digests.append(fingerprint(target.weights[None]))
    return {"rows": len(target.index.given), "digest": names_digest(digests)}


def dropped_text(kept: Bools) -> str:
    """Write the positions of the dropped rows in runs: "3,271,300-310"."""
    runs = np.flatnonzero(np.diff(~kept, prepend=False, append=False)).reshape(-1, 2).tolist()
    return ",".join(str(start) if end == start + 1 else f"{start}-{end - 1}" for start, end in runs)


def kept_rows(dropped: str | None, count: int) -> Bools:
    """Parse ``dropped_text`` back into a mask of the kept rows."""
    kept = np.ones(count, bool)
    for run in dropped.split(",") if dropped else ():
        first, _, last = run.partition("-")
        kept[int(first) : int(last or first) + 1] = False
    return kept


def _data(features: Features) -> Record:
    source, schema, rows = features.source, features.schema, len(features.index.given)
    kept = np.isin(np.arange(rows), features.index.positions)
    columns = []
    for name in schema.features if features.cells else schema.fields:
        field, typed = schema.field(name), source.column(name).typed if features.cells else None
        digest = typed and digest_of(typed, field, kept)
        columns.append({"name": str(name), "digest": digest, **field_record(field, typed)})
    roles = role_digests(features)
    if labels := source.role("labels"):
        roles["labels"]["steps"] = field_record(Field.of(labels), labels.typed)["steps"]
    used = set(schema.features)
    return {
        "rows": rows,
        "dropped": dropped_text(kept),
        "columns": columns,
        "unused": [str(name) for name in schema.fields if name not in used],
        "values": None if features.cells else array_digest(features),
        **roles,
    }


def _options(options: SelectionOptions, engine: Engine) -> Record:
    """Record the options, with what "auto" came to, so that no later release has to guess."""
    features, layout = engine.features, engine.features.layout

    def column(given: Any) -> str | None:
        return str(given) if features.source.is_name(given) else None

    chosen = features.source.hand_picked or layout.places is not None
    return {
        "features": [str(name) for name in layout.names] if chosen else None,
        "label_column": column(options.labels),
        "weight_column": column(options.weights),
        "ordinal": bool(options.ordinal),
        "class_local": bool(options.class_local),
        "scale": features.schema.scale,
        "missing": options.missing,
        "text": options.text,
        "subsample": engine.method,
        "seed": int(options.seed),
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
    if step.rows:
        record["positions"] = positions[list(step.rows)].tolist()
    elif step.row is None:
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
