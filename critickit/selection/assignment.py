"""Rows beside their nearest prototypes: which one, how far, and in which features."""

import copy
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from critickit.core.arrays import Floats, Ints
from critickit.core.evaluation import Precomputed
from critickit.core.gram import Gram
from critickit.core.kernel_mean import kernel_mean
from critickit.core.progress import track
from critickit.core.prototypes import Nearest
from critickit.core.targets import Rows, Target
from critickit.data.features import Features, Reading
from critickit.data.group_stats import differences
from critickit.data.index import SampleIndex, plain_values
from critickit.data.new_rows import prepare_like
from critickit.data.precomputed import read_kernel_matrix
from critickit.report import Report
from critickit.selection import results
from critickit.selection.snapshot import Snapshot


def assign(snapshot: Snapshot, new: Any, policy: str) -> xr.Dataset:
    _need_prototypes(snapshot, "assign")
    features, report = snapshot.features, snapshot.report()
    if new is None:
        index, nearest, witness = features.index, snapshot.nearest, snapshot.witness.copy()
    else:
        index, nearest, witness = _place_new(snapshot, new, policy, report)
    rows = np.array(snapshot.state.prototype_rows)[nearest.slot]
    variables = {
        "prototype": features.index.positions[rows],
        "distance": nearest.distance.copy(),
        **results.label_variable(features, rows),
        "witness": witness,
    }
    return index.dataset(variables, attrs=results.attrs(snapshot) | report.attrs())


def explain(snapshot: Snapshot, row: int) -> xr.Dataset:
    _need_prototypes(snapshot, "explain")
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
            **results.attrs(snapshot),
        },
    )


def _need_prototypes(snapshot: Snapshot, method: str) -> None:
    if not snapshot.state.prototypes:
        raise ValueError(f"{method} needs at least one prototype. Call add_prototypes first.")


def _place_new(
    snapshot: Snapshot, new: Any, policy: str, report: Report
) -> tuple[SampleIndex, Nearest, Floats]:
    gram, rows = snapshot.coverage.gram, snapshot.state.prototype_rows
    if snapshot.features.gram is None:
        reading = prepare_like(snapshot.features, new, policy, report)
        diagonal = gram.diagonal_of(reading.matrix)
    else:
        gram, reading, diagonal = _against_new_rows(gram, snapshot.features, new)

    nearest = Nearest.none(len(diagonal))
    for slot, row in enumerate(track(rows, "Assigning", len(rows))):
        nearest.meet(slot, gram.compare(reading.matrix, diagonal, row)[1])
    points = Rows(
        reading.matrix, _classes(snapshot.features, gram, reading, np.array(rows)[nearest.slot])
    )
    to_data = kernel_mean(gram.kernel, points, gram.means.stand_in)
    return (
        reading.index,
        nearest,
        to_data - kernel_mean(gram.kernel, points, Target(gram.rows.take(rows))),
    )


def _classes(features: Features, gram: Gram, new: Reading, nearest_rows: Ints) -> Ints | None:
    """For the class-local witness: new rows' own labels, or else their nearest prototypes'."""
    predicted = gram.rows.classes_of(nearest_rows)
    if predicted is None or features.labels is None or new.labels is None or not new.labels.levels:
        return predicted
    codes = pd.Index(features.labels.levels).get_indexer(pd.Index(new.labels.levels))
    own = codes[new.labels.codes]
    return np.where(new.labels.missing, predicted, own)


def _against_new_rows(gram: Gram, features: Features, new: Any) -> tuple[Gram, Reading, Floats]:
    """With a precomputed kernel, ``new`` holds each new row's values against the data."""
    names = features.index.given
    if isinstance(new, pd.DataFrame) and names.is_unique and set(new.columns) == set(names):
        new = new[names]
    matrix, given = read_kernel_matrix(new, "new")
    if matrix.shape[1] != len(features.index.given):
        raise ValueError(
            f"With kernel='precomputed', new needs one column for each of the data's "
            f"{len(features.index.given):,} rows, not {matrix.shape[1]:,}."
        )
    if np.ptp(gram.diagonal) > 1e-6 * gram.diagonal.max():
        raise ValueError(
            "Distances for new need each new row's k(x, x), which kernel='precomputed' knows only "
            "when the diagonal is constant. Normalise the matrix, or pass a kernel function."
        )
    crossed = copy.copy(gram)
    crossed.kernel = Precomputed(matrix)
    index = SampleIndex(given, np.arange(len(matrix)))
    reading = Reading(index.positions[:, None].astype(np.float64), index, features.layout)
    return crossed, reading, np.full(len(matrix), gram.diagonal.mean())
