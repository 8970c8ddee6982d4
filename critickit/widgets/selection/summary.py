"""The widget's small print: its heading, its list of steps, and its settings."""

from dataclasses import asdict
from typing import Any

import numpy as np

from critickit import plugins
from critickit.arguments import counted
from critickit.core.criticisms import Rule
from critickit.core.kernels import Radial
from critickit.selection.engine import Engine
from critickit.selection.history import History
from critickit.selection.kernel_choice import PRECOMPUTED


def overview(engine: Engine, history: History) -> dict[str, Any]:
    features, state = engine.features, history.state
    size = counted(len(features.index), "sample")
    if features.layout.names:
        size += f" × {counted(len(features.layout.names), 'feature')}"
    parts = [size, state.kernel.title]
    if floor := engine.baseline(state.kernel).noise_floor:
        parts.append(f"kernel mean estimated, noise floor {floor:.2g}")
    report = engine.report(state)
    return {
        "heading": " · ".join(parts),
        "notes": report.notes,
        "warnings": report.warnings,
        "cursor": history.cursor,
        "steps": [
            {
                "action": step.action,
                "manual": step.manual,
                "name": None if step.row is None else features.index.name(step.row),
                "mmd2": step.mmd2,
            }
            for step in history.steps
        ],
        "rows": {
            "prototypes": np.array(state.prototype_rows, np.int32),
            "criticisms": np.array(state.criticism_rows, np.int32),
            "excluded": np.array(state.excluded, np.int32),
        },
    }


def settings(engine: Engine, history: History, rule: Rule, projection: str, preview: str) -> Any:
    kernel, known = history.state.kernel, plugins.available()

    def menu(kind: str, chosen: str) -> dict[str, Any]:
        names = [] if chosen == PRECOMPUTED else list(known[kind])
        return {"chosen": chosen, "names": names if chosen in names else [*names, chosen]}

    radial = isinstance(kernel.function, Radial)
    return {
        "rule": asdict(rule),
        "kernel": menu("kernel", kernel.name or kernel.title),
        "projection": menu("projection", projection),
        "preview": menu("preview", preview),
        "gamma": kernel.parameters.get("gamma"),
        "defaultGamma": engine.default_gamma(type(kernel.function)) if radial else None,
    }
