"""A selection's numbers, as labelled xarray objects. Each is the caller's own copy."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from critickit.arguments import counted, whole_number
from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import is_lazy, seeded_rows, take
from critickit.core.criticisms import Rule
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Rows, Target, kernel_mean
from critickit.core.kernels import Laplacian, Precomputed, Radial
from critickit.core.progress import job, track
from critickit.core.prototypes import Nearest
from critickit.core.ranks import p_values
from critickit.data.features import Features
from critickit.data.group_stats import differences
from critickit.data.index import SampleIndex, plain_values
from critickit.data.new_rows import against_gram, encode_like, match_classes
from critickit.data.related import find_related
from critickit.report import Report
from critickit.selection.assignment import nearest_rows
from critickit.selection.history import ROLES, Pick
from critickit.selection.snapshot import Snapshot

#: Coverage ranks a row among all of the data's while that takes no more than this many pairs,
#: and otherwise among a sample.
MOST_PAIRS = 10**8
SMALLEST_SAMPLE = 2000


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
    if ranking.falls:
        variables["rows"] = np.where(np.isnan(gains), np.nan, ranking.falls.sizes)
    elif ranking.criticisms:
        variables["schur"] = ranking.criticisms.schur.copy()
    return snapshot.features.index.dataset(variables, attrs=attrs(snapshot))


def trials(snapshot: Snapshot) -> xr.Dataset:
    """The bandwidths that the latest step tried."""
    table = pd.DataFrame(snapshot.steps[snapshot.cursor - 1].trials).set_index("gamma")
    return xr.Dataset.from_dataframe(table).assign_attrs(attrs(snapshot))


def _label_variable(features: Features, rows: Ints) -> dict[str, Any]:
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
        **_label_variable(snapshot.features, rows),
    }
    return snapshot.features.index.dataset(variables, rows, attrs(snapshot))


def assign(snapshot: Snapshot, new: Any, policy: str) -> xr.Dataset:
    need_prototypes(snapshot, "assign")
    features, report = snapshot.features, snapshot.report()
    if new is None:
        index, nearest, witness = features.index, snapshot.nearest, snapshot.witness.copy()
    else:
        index, nearest, witness = _place_new(snapshot, new, policy, report)
    rows = np.array(snapshot.state.prototype_rows)[nearest.slot]
    variables = {
        "prototype": features.index.positions[rows],
        "distance": nearest.distance.copy(),
        **_label_variable(features, rows),
        "witness": witness,
    }
    return index.dataset(variables, attrs=attrs(snapshot) | report.attrs())


def explain(snapshot: Snapshot, row: int) -> xr.Dataset:
    need_prototypes(snapshot, "explain")
    features, nearest = snapshot.features, snapshot.nearest
    if features.gram is not None:
        raise ValueError("explain needs features, and kernel='precomputed' has none.")
    prototype = snapshot.state.prototype_rows[nearest.slot[row]]
    table = pd.DataFrame(map(vars, differences(features, row, prototype)))
    names = plain_values(table.pop("feature").tolist())
    return xr.Dataset(
        {name: ("feature", column.to_numpy()) for name, column in table.items()},
        {"feature": names},
        {
            "position": int(features.index.positions[row]),
            "prototype": int(features.index.positions[prototype]),
            "distance": float(nearest.distance[row]),
            **attrs(snapshot),
        },
    )


def need_prototypes(snapshot: Snapshot, method: str) -> None:
    if not snapshot.state.prototypes:
        raise ValueError(f"{method} needs at least one prototype. Call add_prototypes first.")


def _place_new(
    snapshot: Snapshot, new: Any, policy: str, report: Report
) -> tuple[SampleIndex, Nearest, Floats]:
    gram, rows = snapshot.coverage.gram, snapshot.state.prototype_rows
    if snapshot.features.gram is None:
        reading = encode_like(snapshot.features, new, policy, report)
        diagonal = gram.diagonal_of(reading.values)
    else:
        gram, reading, diagonal = _against_new_rows(gram, snapshot.features, new)

    nearest = Nearest.none(len(diagonal))
    for slot, row in enumerate(track(rows, "Assigning", len(rows))):
        nearest.meet(slot, gram.compare(reading.values, diagonal, row)[1])
    points = Rows(
        reading.values, _classes(snapshot.features, gram, reading, np.array(rows)[nearest.slot])
    )
    to_data = kernel_mean(gram.kernel, points, gram.means.stand_in)
    return (
        reading.index,
        nearest,
        to_data - kernel_mean(gram.kernel, points, Target(gram.rows.take(rows))),
    )


def _classes(features: Features, gram: Gram, new: Features, nearest_rows: Ints) -> Ints | None:
    """For the class-local witness: new rows' own labels, or else their nearest prototypes'."""
    predicted = gram.rows.classes_of(nearest_rows)
    if predicted is None or features.labels is None or new.labels is None or not new.labels.levels:
        return predicted
    codes = np.nan_to_num(match_classes(features.labels.levels, new.labels.levels), nan=-1)
    own = codes.astype(np.intp)[new.labels.codes]
    return np.where(new.labels.missing, predicted, own)


def _against_new_rows(gram: Gram, features: Features, new: Any) -> tuple[Gram, Features, Floats]:
    """With a precomputed kernel, ``new`` holds each new row's values against the data."""
    matrix, index = against_gram(features, new)
    if np.ptp(gram.diagonal) > 1e-6 * gram.diagonal.max():
        raise ValueError(
            "Distances for new need each new row's k(x, x), which kernel='precomputed' knows only "
            "when the diagonal is constant. Normalise the matrix, or pass a kernel function."
        )
    crossed = copy.copy(gram)
    crossed.kernel = Precomputed(matrix)
    reading = replace(
        features, values=index.positions[:, None].astype(np.float64), index=index, labels=None
    )
    return crossed, reading, np.full(len(matrix), gram.diagonal.mean())


def neighbours(snapshot: Snapshot, new: Any, count: int, policy: str) -> xr.Dataset:
    features, gram, report = snapshot.features, snapshot.coverage.gram, snapshot.report()
    related = find_related(features.table, Report()).related
    originals = None if related.copies is None else related.originals
    if (total := len(related.originals)) < related.count:
        report.note(f"Passed over {counted(related.count - total, 'row')} that copy others.")
    if total < 2:
        raise ValueError("neighbours needs at least two rows in the data, to learn what is near.")
    if whole_number("count", count, 1) >= total:
        count = total - 1
        report.note(f"Gave {counted(count, 'neighbour')}: each of the data's rows has no more.")
    with job():
        if features.gram is None:
            crossed, given = None, encode_like(features, new, policy, report)
        else:
            crossed, given, _ = _against_new_rows(gram, features, new)
        matrix = given.values.compute() if is_lazy(given.values) else given.values
        rows, distances = nearest_rows(gram, matrix, count, crossed=crossed, among=originals)
        distances = _with_unseen_classes(gram, distances, given)

        sample = seeded_rows(total, max(MOST_PAIRS // total, SMALLEST_SAMPLE), snapshot.seed)
        own = take(features.values, related.originals[sample])
        # The nearest to one of the data's rows is itself.
        usual = nearest_rows(gram, own, count + 1, among=originals)[1][:, 1:].mean(axis=1)
    if len(sample) < total:
        report.note(f"Measured coverage against {len(sample):,} of the {total:,} rows.")
    # A conformal p-value: the new row counts among those that lie at least as far.
    coverage = (p_values(distances.mean(axis=1), usual) * len(usual) + 1) / (len(usual) + 1)
    pairs = {"nearest": features.index.positions[rows], "distance": distances}
    pairs |= _label_variable(features, rows.ravel())
    variables: dict[str, Any] = {
        name: (("sample", "neighbour"), values.reshape(rows.shape))
        for name, values in pairs.items()
    }
    said = attrs(snapshot) | report.attrs()
    return given.index.dataset(variables | {"coverage": coverage}, attrs=said)


def _with_unseen_classes(gram: Gram, distances: Floats, new: Features) -> Floats:
    """An unseen class is encoded as zeros. Give it the 1 of its own that any other class has."""
    unseen = np.zeros((len(distances), 1))
    for column in new.cells or ():
        unseen[:, 0] += column.has_levels & (column.values < 0)
    if isinstance(gram.kernel, Laplacian):
        return distances + unseen
    return np.hypot(distances, np.sqrt(unseen)) if isinstance(gram.kernel, Radial) else distances
