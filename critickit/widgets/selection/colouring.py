"""The map's colours: one byte a row, and the legend that explains it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from critickit.charts.theme import PALETTES
from critickit.core.arrays import Floats
from critickit.selection.engine import Engine
from critickit.selection.history import State

Colouring = dict[str, Any]
GREY = 255
CLASS_COLOURS = len(PALETTES["light"].classes)


def _witness(engine: Engine, state: State) -> Colouring:
    if not state.prototypes:
        return _plain(engine)
    witness = engine.coverage(state).witness()
    limit = float(np.abs(witness).max())
    return _ramp("diverging", witness, -limit, limit, ("over-represented", "under-represented"))


def _gain(engine: Engine, state: State) -> Colouring:
    if len(state.taken) == len(engine.features.index):
        return _plain(engine, "No row is left to pick.")
    gains = engine.ballot(state, None).gains()
    words = ("worst", "best next prototype")
    return _ramp("sequential", gains, float(np.nanmin(gains)), float(np.nanmax(gains)), words)


def _label(engine: Engine, _state: State) -> Colouring:
    labels = engine.features.labels
    assert labels is not None, "offered only where there are labels"
    codes = labels.codes
    counts = np.bincount(codes[codes >= 0], minlength=len(labels.levels))
    commonest = np.argsort(-counts, kind="stable")[:CLASS_COLOURS].tolist()
    commonest.sort(key=lambda code: str(labels.levels[code]))
    colours = np.full(len(counts) + 1, GREY, np.uint8)  # the last is for a missing label
    colours[commonest] = range(len(commonest))
    names = [str(labels.levels[code]) for code in commonest]
    return _classes(colours[codes], names, "grey: other" if (colours[codes] == GREY).any() else "")


def _prototype(engine: Engine, state: State) -> Colouring:
    if not (count := len(state.prototypes)):
        return _plain(engine)
    codes = (engine.coverage(state).nearest.slot % CLASS_COLOURS).astype(np.uint8)
    names = [str(number + 1) for number in range(min(count, CLASS_COLOURS))]
    return _classes(codes, names, "then colours repeat" if count > CLASS_COLOURS else "")


def _distance(engine: Engine, state: State) -> Colouring:
    if not state.prototypes:
        return _plain(engine)
    distance = engine.coverage(state).nearest.distance
    return _ramp("sequential", distance, 0, float(distance.max()), ("near", "far"))


COLOURINGS: dict[str, tuple[str, Callable[[Engine, State], Colouring]]] = {
    "witness": ("witness", _witness),
    "gain": ("next gain", _gain),
    "label": ("label", _label),
    "prototype": ("nearest prototype", _prototype),
    "distance": ("distance to it", _distance),
}


def offered(engine: Engine) -> list[tuple[str, str]]:
    """Each colouring's name and title."""
    usable = (name for name in COLOURINGS if name != "label" or engine.features.labels)
    return [(name, COLOURINGS[name][0]) for name in usable]


def colouring(name: str, engine: Engine, state: State) -> Colouring:
    return {"name": name, **COLOURINGS[name][1](engine, state)}


def _ramp(scheme: str, values: Floats, low: float, high: float, words: Sequence[str]) -> Colouring:
    if high > low:
        levels = (values - low) * ((GREY - 1) / (high - low)) + 0.5
    else:
        levels = values * 0 + GREY // 2
    codes = np.fmin(levels, GREY).astype(np.uint8)  # fmin turns NaN grey
    return {"codes": codes, "legend": {"scheme": scheme, "ends": [low, high], "words": words}}


def _classes(codes: Any, names: list[str], note: str) -> Colouring:
    return {"codes": codes, "legend": {"scheme": "classes", "names": names, "note": note}}


def _plain(engine: Engine, note: str = "Colours appear with the first prototype.") -> Colouring:
    return _classes(np.full(len(engine.features.index), GREY, np.uint8), [], note)
