"""Outlines of the features over some of the rows, however the matrix is stored."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import dense, is_lazy, row_width, seeded_rows, take
from critickit.core.parallel import slices
from critickit.samples.columns import Column
from critickit.samples.features import Features
from critickit.samples.index import SampleIndex
from critickit.samples.outlines import Outline

MOST_HELD_VALUES = 2**23
FEWEST_HELD_ROWS = 1000


def affordable_rows(features: Features) -> int:
    """How many rows may be copied at once."""
    return max(MOST_HELD_VALUES // row_width(features.values), FEWEST_HELD_ROWS)


def subset(features: Features, rows: Ints) -> Features:
    """These rows alone, in memory."""
    return replace(
        features,
        values=take(features.values, rows),
        index=SampleIndex(features.index.given, features.index.positions[rows]),
        labels=features.labels and features.labels.take(rows),
        weights=None if features.weights is None else features.weights[rows],
    )


def in_memory(features: Features, rows: Ints | None = None) -> Features:
    """These rows, or all. Of a Dask array, a seeded sample of them if they are too many."""
    lazy = is_lazy(features.values)
    if rows is None and not lazy:
        return features
    rows = np.arange(len(features.index)) if rows is None else rows
    if features.weights is not None:
        rows = rows[features.weights[rows] > 0]
    most = affordable_rows(features) if lazy else len(rows)
    return subset(features, rows[seeded_rows(len(rows), most, seed=0)])


def outlines(features: Features, which: Ints) -> list[Outline]:
    return [Outline.of(*each) for each in weighted_columns(features, which)]


def group_means(features: Features, groups: list[Ints]) -> Iterator[Floats]:
    """The mean row of each of these disjoint groups. The matrix is in memory."""
    for part in slices(len(groups), max(MOST_HELD_VALUES // features.values.shape[1], 1)):
        members, totals = _membership(features, groups[part])
        sums = np.asarray(dense(members @ features.values))
        yield from sums / np.maximum(totals, np.finfo(float).tiny)[:, None]


def _membership(features: Features, groups: list[Ints]) -> tuple[sparse.csc_array, list[float]]:
    """The rows' weights by group, stored so that a product reads the rows in order, and totals."""
    count, weights = len(features.index), features.weights
    places = np.full(count, -1, np.int32)
    for place, rows in enumerate(groups):
        places[rows] = place
    held, starts = places >= 0, np.zeros(count + 1, np.int32)
    np.cumsum(held, out=starts[1:])
    entries = np.ones(starts[-1]) if weights is None else weights[held]
    totals = [len(rows) if weights is None else weights[rows].sum() for rows in groups]
    return sparse.csc_array((entries, places[held], starts), (len(groups), count)), totals


def column_among(features: Features, rows: Ints, feature: int) -> Column:
    """One feature of these rows, read alone from a dense matrix that marks no gaps."""
    span = features.layout.span(feature)
    values, single = features.values, span.stop - span.start == 1
    # Indexing along one axis is the quicker.
    block = values[:, span.start][rows][:, None] if single else values[rows, span]
    block = features.scaling.undo(block, span) if features.scaling else block
    return features.layout.decode(feature, block)


def weighted_columns(features: Features, which: Ints) -> Iterator[tuple[Column, Floats | None]]:
    """Each of these features with its values' weights, without holding them all at once."""
    if sparse.issparse(features.values):
        yield from _sparse_columns(features, which)
        return
    for part in slices(len(which), max(MOST_HELD_VALUES // (len(features.index) or 1), 1)):
        for column in features.columns(which=which[part]):
            yield column, features.weights


def _sparse_columns(features: Features, which: Ints) -> Iterator[tuple[Column, Floats]]:
    """All of a column's zeros become one value of their total weight, and its gaps likewise."""
    layout, rows = features.layout, len(features.index)
    weights = np.ones(rows) if features.weights is None else features.weights
    total, markers = weights.sum(), features.values[:, len(layout.names) :].tocsc()
    marker_of = {feature: place for place, feature in enumerate(layout.marked)}
    matrix = features.values[:, which].tocsc()
    for place, feature in enumerate(which.tolist()):
        stored = slice(*matrix.indptr[place : place + 2])
        values, held, lacking = matrix.data[stored], matrix.indices[stored], 0.0
        if feature in marker_of:
            gaps = markers[:, [marker_of[feature]]].indices
            present = ~np.isin(held, gaps)
            values, held, lacking = values[present], held[present], weights[gaps].sum()
        if features.scaling:
            values = features.scaling.undo(values, slice(feature, feature + 1))
        zeros = total - lacking - weights[held].sum()
        column = Column(layout.names[feature], "number", np.append(values, [0, np.nan]))
        yield column, np.append(weights[held], [zeros if zeros > 1e-12 * total else 0, lacking])
