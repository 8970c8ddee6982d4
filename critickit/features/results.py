"""A feature selection's numbers, as labelled xarray objects. Each is the caller's own copy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from critickit.data.index import plain_values
from critickit.features.snapshot import Snapshot


def chosen(snapshot: Snapshot) -> xr.Dataset:
    picks, columns = snapshot.state.picks, list(snapshot.state.chosen)
    gains = np.array([pick.gain for pick in picks], float)
    return _along_features(
        snapshot,
        columns,
        step=np.array([pick.step for pick in picks], np.intp),
        gain=gains,
        total=gains.cumsum(),
        alone=snapshot.alone[columns],
        manual=np.array([pick.manual for pick in picks], bool),
    )


def steps(snapshot: Snapshot) -> xr.Dataset:
    taken, numbers = snapshot.steps, np.arange(1, len(snapshot.steps) + 1)
    variables = {
        "action": np.array([step.action for step in taken], str),
        "feature": _names(snapshot, [step.column for step in taken]),
        "gain": np.array([step.gain for step in taken], float),
        "total": np.array([step.state.total for step in taken], float),
        "manual": np.array([step.manual for step in taken], bool),
        "undone": numbers > snapshot.cursor,
    }
    along = {name: ("step", values) for name, values in variables.items()}
    return xr.Dataset(along, {"step": numbers}, _attrs(snapshot))


def next_step(snapshot: Snapshot) -> xr.Dataset:
    chance = np.full(len(snapshot.gains), np.nan)
    chance[snapshot.leaders] = [snapshot.chance(column) for column in snapshot.leaders]
    gain, alone = snapshot.gains.copy(), snapshot.alone.copy()
    return _along_features(snapshot, range(len(gain)), gain=gain, alone=alone, chance=chance)


def _along_features(snapshot: Snapshot, columns: Sequence[int], **variables: Any) -> xr.Dataset:
    along = {name: ("feature", values) for name, values in variables.items()}
    return xr.Dataset(along, {"feature": _names(snapshot, columns)}, _attrs(snapshot))


def _names(snapshot: Snapshot, columns: Sequence[int]) -> Any:
    return plain_values(snapshot.candidates.names)[np.array(columns, np.intp)]


def _attrs(snapshot: Snapshot) -> dict[str, Any]:
    return {
        "target": str(snapshot.candidates.target.name),
        "k": int(snapshot.options.k),
        "rows": len(snapshot.candidates.index),
        "units": "nats",
        **snapshot.report.attrs(),
    }
