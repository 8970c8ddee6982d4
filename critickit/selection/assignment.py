"""Rows beside their nearest prototypes: which one, how far, and in which features."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import dense, take
from critickit.core.evaluation import Precomputed
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Points, kernel_mean
from critickit.core.progress import track
from critickit.core.prototypes import Nearest
from critickit.report import Report
from critickit.samples.features import Features, Reading
from critickit.samples.index import SampleIndex, plain_values
from critickit.samples.new_rows import prepare_like
from critickit.samples.precomputed import read_kernel_matrix
from critickit.selection import results
from critickit.selection.engine import Engine
from critickit.selection.history import State


@dataclass(frozen=True)
class Difference:
    feature: Any
    #: In the units that the kernel sees. For a category, the distance between the two codes.
    difference: float
    value: float
    prototype_value: float
    text: str
    prototype_text: str


def assign(engine: Engine, state: State, new: Any, policy: str) -> xr.Dataset:
    _need_prototypes(state, "assign")
    features, report = engine.features, engine.report(state)
    if new is None:
        coverage = engine.coverage(state)
        index, nearest, witness = features.index, coverage.nearest, coverage.witness()
    else:
        index, nearest, witness = _place_new(engine, state, new, policy, report)
    rows = np.array(state.prototype_rows)[nearest.slot]
    variables = {
        "prototype": features.index.positions[rows],
        "distance": nearest.distance.copy(),
        **results.label_variable(features, rows),
        "witness": witness,
    }
    return index.dataset(variables, attrs=results.attrs(engine, state) | report.attrs())


def explain(engine: Engine, state: State, row: int) -> xr.Dataset:
    _need_prototypes(state, "explain")
    features, nearest = engine.features, engine.coverage(state).nearest
    if features.gram is not None:
        raise ValueError("explain needs features, and kernel='precomputed' has none.")
    prototype = state.prototype_rows[nearest.slot[row]]
    table = pd.DataFrame(map(vars, differences(features, row, prototype)))
    names = plain_values(table.pop("feature").tolist())
    return xr.Dataset(
        {name: ("feature", column.to_numpy()) for name, column in table.items()},
        {"feature": names},
        {
            "position": int(features.index.positions[row]),
            "prototype": int(features.index.positions[prototype]),
            "distance": float(nearest.distance[row]),
            **results.attrs(engine, state),
        },
    )


def differences(
    features: Features, row: int, other: int, most: int | None = None
) -> list[Difference]:
    """How one row differs from another, largest difference first."""
    layout, owners = features.layout, features.layout.owners
    own, theirs = dense(take(features.values, [row, other]))
    sizes = np.sqrt(np.bincount(owners, (own - theirs) ** 2))
    starts = np.searchsorted(owners, np.arange(len(sizes) + 1))
    signs = np.where(layout.numeric & (own < theirs), -1, 1)[starts[:-1]]
    unscaled = features.unscaled([row, other])

    def difference(feature: int) -> Difference:
        pair = unscaled[:, starts[feature] : starts[feature + 1]]
        (value, text), (their_value, their_text) = (layout.describe(feature, each) for each in pair)
        size = float(signs[feature] * sizes[feature])
        return Difference(layout.names[feature], size, value, their_value, text, their_text)

    return [difference(feature) for feature in np.argsort(-sizes, kind="stable")[:most]]


def _need_prototypes(state: State, method: str) -> None:
    if not state.prototypes:
        raise ValueError(f"{method} needs at least one prototype. Call add_prototypes first.")


def _place_new(
    engine: Engine, state: State, new: Any, policy: str, report: Report
) -> tuple[SampleIndex, Nearest, Floats]:
    gram, rows = engine.gram(state.kernel), state.prototype_rows
    if engine.features.gram is None:
        reading = prepare_like(engine.features, new, policy, report)
        diagonal = gram.diagonal_of(reading.matrix)
    else:
        gram, reading, diagonal = _against_new_rows(gram, engine.features, new)

    nearest = Nearest.none(len(diagonal))
    for slot, row in enumerate(track(rows, "Assigning", len(rows))):
        nearest = nearest.add(slot, gram.compare(reading.matrix, diagonal, row)[1])
    points = Points(
        reading.matrix, _classes(engine.features, gram, reading, np.array(rows)[nearest.slot])
    )
    to_data = kernel_mean(gram.kernel, points, gram.reference)
    return (
        reading.index,
        nearest,
        to_data - kernel_mean(gram.kernel, points, gram.points.take(rows)),
    )


def _classes(features: Features, gram: Gram, new: Reading, nearest_rows: Ints) -> Ints | None:
    """For the class-local witness: new rows' own labels, or else their nearest prototypes'."""
    predicted = gram.points.classes_of(nearest_rows)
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
