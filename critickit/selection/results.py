"""A selection's numbers, as labelled xarray objects. Each is the caller's own copy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from critickit.core.arrays import Ints
from critickit.core.criticisms import Rule
from critickit.data.features import Features
from critickit.data.index import plain_values
from critickit.selection.history import ROLES
from critickit.selection.picks import Pick
from critickit.selection.snapshot import Snapshot


def prototypes(snapshot: Snapshot) -> xr.Dataset:
    return _picks(snapshot, snapshot.state.prototypes, share=snapshot.shares.copy())


def criticisms(snapshot: Snapshot) -> xr.Dataset:
    picks = snapshot.state.criticisms
    witness = snapshot.witness[[pick.row for pick in picks]]
    stale = np.array([snapshot.is_stale(pick) for pick in picks], bool)
    return _picks(snapshot, picks, witness=witness, stale=stale)


def witness(snapshot: Snapshot) -> xr.DataArray:
    table = snapshot.features.index.dataset({"witness": snapshot.witness.copy()})
    return table["witness"].assign_attrs(attrs(snapshot))


def steps(snapshot: Snapshot) -> xr.Dataset:
    def along(field: str, dtype: type) -> tuple[str, Any]:
        return "step", np.array([getattr(step, field) for step in snapshot.steps], dtype)

    positions, numbers = snapshot.features.index.positions, np.arange(1, len(snapshot.steps) + 1)
    where = [-1 if step.row is None else positions[step.row] for step in snapshot.steps]
    variables = {
        "action": along("action", str),
        "position": ("step", np.array(where, np.intp)),
        **{field: along(field, float) for field in ("gain", "objective", "mmd2")},
        **{field: along(field, bool) for field in ("manual", "instead")},
        "undone": ("step", numbers > snapshot.cursor),
    }
    return xr.Dataset(variables, {"step": numbers}, attrs(snapshot))


def latest_candidates(snapshot: Snapshot) -> xr.Dataset:
    """Every row's claim, just before the latest step."""
    step, before = snapshot.steps[snapshot.cursor - 1], snapshot.before()
    return candidates(before, step.rule, step.row if step.action in ROLES else None)


def candidates(snapshot: Snapshot, rule: Rule | None, picked: int | None = None) -> xr.Dataset:
    ranking = snapshot.ranking(rule, exact=[] if picked is None else [picked])
    coverage, gains = ranking.coverage, ranking.gains()
    if picked is not None:  # a promoted criticism is eligible by hand alone
        gains[picked] = ranking.gain(picked)
    variables = {
        "gain": gains,
        "kernel_mean": ranking.means(),
        "similarity": coverage.similarity.copy(),
        "witness": ranking.witness(),
    }
    if ranking.criticisms:
        variables["schur"] = ranking.criticisms.schur.copy()
    return snapshot.features.index.dataset(variables, attrs=attrs(snapshot))


def trials(snapshot: Snapshot) -> xr.Dataset:
    """The bandwidths that the latest step tried."""
    table = pd.DataFrame(snapshot.steps[snapshot.cursor - 1].trials).set_index("gamma")
    return xr.Dataset.from_dataframe(table).assign_attrs(attrs(snapshot))


def label_variable(features: Features, rows: Ints) -> dict[str, Any]:
    """The rows' labels as the user gave them, if there are labels."""
    if features.labels is None:
        return {}
    codes = features.labels.take(rows).codes
    levels = plain_values(features.labels.levels)
    return {"label": pd.api.extensions.take(levels, codes, allow_fill=True)}


def attrs(snapshot: Snapshot) -> dict[str, Any]:
    return {
        "kernel": snapshot.kernel.title,
        "noise_floor": snapshot.noise_floor,
        **snapshot.report().attrs(),
    }


def _picks(snapshot: Snapshot, picks: Sequence[Pick], **more: Any) -> xr.Dataset:
    rows = np.array([pick.row for pick in picks], np.intp)
    variables = {
        "step": np.array([pick.step for pick in picks], np.intp),
        "gain": np.array([pick.gain for pick in picks], float),
        **more,
        "manual": np.array([pick.manual for pick in picks], bool),
        **label_variable(snapshot.features, rows),
    }
    return snapshot.features.index.dataset(variables, rows, attrs(snapshot))
