"""A selection's numbers, as labelled xarray objects. Each is the caller's own copy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from critickit.core.arrays import Ints, largest_first
from critickit.core.criticisms import Rule
from critickit.data.features import Features
from critickit.data.group_stats import differences
from critickit.data.index import plain_values
from critickit.selection.history import ROLES, Pick
from critickit.selection.snapshot import Snapshot
from critickit.steps import along


def prototypes(snapshot: Snapshot) -> xr.Dataset:
    return _picks(snapshot, snapshot.state.prototypes, share=snapshot.shares.copy())


def criticisms(snapshot: Snapshot) -> xr.Dataset:
    picks = snapshot.state.criticisms
    witness = snapshot.witness[[pick.row for pick in picks]]
    stale = np.array([snapshot.is_stale(pick) for pick in picks], bool)
    more = {"witness": witness, "stale": stale}
    if any(pick.far for pick in picks):
        more["rows"] = np.array([len(snapshot.far_group(pick)) for pick in picks], np.intp)
    return _picks(snapshot, picks, **more)


def witness(snapshot: Snapshot) -> xr.DataArray:
    table = snapshot.features.index.dataset({"witness": snapshot.witness.copy()})
    return table["witness"].assign_attrs(attrs(snapshot))


def steps(snapshot: Snapshot) -> xr.Dataset:
    def each(field: str, dtype: type) -> Any:
        return np.array([getattr(step, field) for step in snapshot.steps], dtype)

    positions = snapshot.features.index.positions
    where = [-1 if step.row is None else positions[step.row] for step in snapshot.steps]
    variables = {
        "action": each("action", str),
        "position": np.array(where, np.intp),
        **{field: each(field, float) for field in ("gain", "objective", "mmd2")},
        **{field: each(field, bool) for field in ("manual", "instead")},
    }
    return snapshot.history(variables, attrs(snapshot))


def latest_candidates(snapshot: Snapshot) -> xr.Dataset:
    """Every row's gain and its terms, just before the latest step."""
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
    if ranking.drops:
        variables["rows"] = np.where(np.isnan(gains), np.nan, ranking.drops.sizes)
    elif ranking.criticisms:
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


def explain(snapshot: Snapshot, row: int) -> xr.Dataset:
    need_features(snapshot, "explain")
    need_prototypes(snapshot, "explain")
    features, nearest = snapshot.features, snapshot.nearest
    prototype = snapshot.state.prototype_rows[nearest.slot[row]]
    table = pd.DataFrame(map(vars, differences(features, row, prototype)))
    names = plain_values(table.pop("feature").tolist())
    own = {
        "position": int(features.index.positions[row]),
        "prototype": int(features.index.positions[prototype]),
        "distance": float(nearest.distance[row]),
    }
    variables = {str(name): column.to_numpy() for name, column in table.items()}
    return along("feature", names, variables, own | attrs(snapshot))


def by_difference(snapshot: Snapshot, variables: dict[str, Any], **own: Any) -> xr.Dataset:
    """Build a Dataset along ``feature``, with the largest absolute ``difference`` first."""
    names = plain_values(snapshot.features.layout.names)
    result = along("feature", names, variables, own | attrs(snapshot))
    return result.isel(feature=largest_first(np.abs(variables["difference"])))


def need_prototypes(snapshot: Snapshot, method: str) -> None:
    if not snapshot.state.prototypes:
        raise ValueError(f"{method} needs at least one prototype. Call add_prototypes first.")


def need_features(snapshot: Snapshot, method: str) -> None:
    if snapshot.features.gram is not None:
        raise ValueError(f"{method} needs features, and kernel='precomputed' has none.")
