"""A selection's numbers, as labelled xarray objects. Each is the caller's own copy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from critickit.core.arrays import Floats, Ints
from critickit.core.prototypes import Coverage
from critickit.samples.features import Features
from critickit.samples.index import plain_values
from critickit.selection.engine import Ballot, Engine
from critickit.selection.history import History, Pick, State


def prototypes(engine: Engine, history: History) -> xr.Dataset:
    state = history.state
    return _picks(engine, state, state.prototypes, share=shares(engine.coverage(state)))


def criticisms(engine: Engine, history: History) -> xr.Dataset:
    state = history.state
    witness = engine.coverage(state).witness()[list(state.criticism_rows)]
    stale = np.array([history.is_stale(pick) for pick in state.criticisms], bool)
    return _picks(engine, state, state.criticisms, witness=witness, stale=stale)


def witness(engine: Engine, state: State) -> xr.DataArray:
    table = engine.features.index.dataset({"witness": engine.coverage(state).witness()})
    return table["witness"].assign_attrs(attrs(engine, state))


def steps(engine: Engine, history: History) -> xr.Dataset:
    def along(field: str, dtype: type) -> tuple[str, Any]:
        return "step", np.array([getattr(step, field) for step in history.steps], dtype)

    positions, numbers = engine.features.index.positions, np.arange(1, len(history.steps) + 1)
    where = [-1 if step.row is None else positions[step.row] for step in history.steps]
    variables = {
        "action": along("action", str),
        "position": ("step", np.array(where, np.intp)),
        **{field: along(field, float) for field in ("gain", "objective", "mmd2")},
        **{field: along(field, bool) for field in ("manual", "instead")},
        "undone": ("step", numbers > history.cursor),
    }
    return xr.Dataset(variables, {"step": numbers}, attrs(engine, history.state))


def candidates(engine: Engine, ballot: Ballot, picked: int | None = None) -> xr.Dataset:
    coverage, gains = ballot.coverage, ballot.gains()
    if picked is not None:  # a promoted criticism is eligible by hand alone
        gains[picked] = ballot.gain(picked)
    variables = {
        "gain": gains,
        "kernel_mean": coverage.gram.mean.copy(),
        "similarity": coverage.similarity.copy(),
        "witness": coverage.witness(),
    }
    if ballot.spread and ballot.rule:
        variables["witness"] = ballot.spread.witness(coverage, ballot.rule)
        variables["schur"] = ballot.spread.schur.copy()
    return engine.features.index.dataset(variables, attrs=attrs(engine, ballot.state))


def shares(coverage: Coverage) -> Floats:
    """The part of the data that is nearest to each prototype."""
    counts = np.bincount(coverage.nearest.slot, minlength=coverage.size)
    return counts[: coverage.size] / len(coverage.gram)


def label_variable(features: Features, rows: Ints) -> dict[str, Any]:
    """The rows' labels as the user gave them, if there are labels."""
    if features.labels is None:
        return {}
    codes = features.labels.take(rows).codes
    levels = plain_values(features.labels.levels)
    return {"label": pd.api.extensions.take(levels, codes, allow_fill=True)}


def attrs(engine: Engine, state: State) -> dict[str, Any]:
    return {
        "kernel": state.kernel.title,
        "noise_floor": engine.baseline(state.kernel).noise_floor,
        **engine.report(state).attrs(),
    }


def _picks(engine: Engine, state: State, picks: Sequence[Pick], **more: Any) -> xr.Dataset:
    rows = np.array([pick.row for pick in picks], np.intp)
    variables = {
        "step": np.array([pick.step for pick in picks], np.intp),
        "gain": np.array([pick.gain for pick in picks], float),
        **more,
        "manual": np.array([pick.manual for pick in picks], bool),
        **label_variable(engine.features, rows),
    }
    return engine.features.index.dataset(variables, rows, attrs(engine, state))
