"""Where each row sits on the map, what its directions mean, and which rows a lasso holds."""

import copy
from collections.abc import Hashable
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from critickit import plugins
from critickit.arguments import counted, joined
from critickit.core.arrays import Floats, Ints, largest_first
from critickit.core.blocks import dense, seeded_rows, stacked, take
from critickit.core.kernels import blaming, name_of
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.formatting import column_title, shortened
from critickit.data.frames import find_columns, to_array
from critickit.report import Doubt
from critickit.widgets.parts.protocol import Places, Scene

#: With a precomputed kernel, the similarities to so many rows stand in for features.
LANDMARKS = 256
MOST_ROWS_NAMED = 5
MOST_CORRELATED_ROWS = 2000
#: The most columns that an edge of the map names, and the least correlation for naming one.
MOST_NAMED, LEAST_CORRELATION = 2, 0.6
MOST_LETTERS = 24


def inside(scene: Scene, polygon: Floats) -> Ints:
    """The rows within a polygon, by the even-odd rule."""
    (left, bottom), (right, top) = polygon.min(axis=0), polygon.max(axis=0)
    boxed = (scene.x >= left) & (scene.x <= right) & (scene.y >= bottom) & (scene.y <= top)
    x, y, odd = scene.x[boxed], scene.y[boxed], np.zeros(boxed.sum(), bool)
    for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, 1, axis=0), strict=True):
        level = np.flatnonzero((y0 > y) != (y1 > y))
        odd[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / ((y1 - y0) or 1)
    return np.compress(odd, np.flatnonzero(boxed))


def project(features: Features, others: Features | None, projection: Any, name: str = "") -> Scene:
    """Map the rows by ``projection``: a plugin or its name, two column names, or an (n, 2) array.

    A plugin gets the ``others`` below the features' rows, and so places both sets on one map.
    """
    if isinstance(projection, list | tuple | pd.Index) and all(map(np.isscalar, projection)):
        return _two_columns(features, others, list(projection))
    if isinstance(projection, str):
        name, projection = projection, plugins.get("projection", projection)
    if callable(projection) or hasattr(projection, "fit_transform"):
        name = name or name_of(projection)
        points = _call(name, projection, features, others)
    else:
        name, points = "given coordinates", to_array(projection, "projection")
        others = None  # they have no coordinates
        if len(points) == len(features.index.given):
            points = points[features.index.positions]
    count = len(features.index) + (len(others.index) if others else 0)
    if points.shape != (count, 2) or points.dtype.kind not in "iuf":
        raise ValueError(
            f"projection ({name}) must give two numbers for each of the {count:,} "
            f"rows, not {points.dtype} values shaped {points.shape}."
        )
    placed = _in_unit_square(name, points.astype(np.float64), same_scale=True)
    directions = _correlated_columns(features, placed[: len(features.index)])
    cause = f"for which the projection {name!r} gives no finite place"
    return _scene(features, name, placed, cause, directions=directions)


def _call(name: str, projection: Any, features: Features, others: Features | None) -> Any:
    values = stacked(features.values, others.values) if others else features.values
    if features.gram is not None:
        rows = features.index.positions
        values = features.gram[np.ix_(rows, rows[seeded_rows(len(rows), LANDMARKS, seed=0)])]
    with blaming("projection", name):
        projection = projection() if isinstance(projection, type) else projection
        if hasattr(projection, "fit_transform"):
            projection = copy.deepcopy(projection).fit_transform  # the user's own stays unfitted
        return np.asarray(dense(projection(values)))


def _two_columns(features: Features, others: Features | None, names: list[Any]) -> Scene:
    if len(names) != 2:
        raise ValueError(f"projection must name two columns, not {len(names)}.")
    whole = features.source.unwalled()  # to name a column is to ask for it
    find_columns(
        whole.all_names if whole.has_records else column_names(features), names, "projection"
    )
    columns = [column_named(features, name).ranked() for name in names]
    name, points = f"{names[1]} against {names[0]}", np.c_[columns[0].values, columns[1].values]
    if others and set(names) <= set(column_names(others)):
        theirs = [column_named(others, name).ranked().values for name in names]
        points = np.r_[points, np.column_stack(theirs)]
    placed = _in_unit_square(name, points, same_scale=False)
    shown = ~np.isnan(placed[:, 0])  # a row that is left out must not label an axis
    axes = []
    for column, values in zip(columns, points[shown].T, strict=True):
        low, high = column.texts([values.min(), values.max()])
        axes.append((column_title(column.name), low, high))
    gaps = joined(
        dict.fromkeys(repr(each.name) for each in columns if each.missing.any()), word="or"
    )
    return _scene(features, name, placed, f"with a gap in {gaps}", axes=axes)


def _scene(features: Features, name: str, placed: Floats, cause: str, **words: Any) -> Scene:
    """Build a scene from the rows' places, then any second set's. ``cause`` explains NaNs."""
    (x, y), theirs = np.hsplit(placed.T.astype(np.float32, order="C"), [len(features.index)])
    others = Places(*theirs) if theirs.size else None
    unplaced = np.flatnonzero(np.isnan(x))
    doubts = (_not_on_the_map(features, unplaced, cause),) if unplaced.size else ()
    return Scene(x, y, name, others, doubts=doubts, **words)


def _not_on_the_map(features: Features, rows: Ints, cause: str) -> Doubt:
    names = [features.index.name(row) for row in rows[:MOST_ROWS_NAMED].tolist()]
    rest = [f"{len(rows) - len(names):,} more"] * (len(rows) > len(names))
    text = (
        f"The map leaves out {counted(len(rows), 'row')} {cause}: {joined(names + rest)}. "
        "They still count in every result."
    )
    return Doubt("not on the map", text, features.index.positions[rows])


def _in_unit_square(name: str, points: Floats, *, same_scale: bool) -> Floats:
    """Rescale to the unit square, since the browser's float32 blurs points far from the origin."""
    placed = np.isfinite(points).all(axis=1, keepdims=True)
    if not placed.any():
        raise ValueError(f"projection ({name}) gives no row a finite place on the map.")
    points = np.where(placed, points, np.nan)
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    span = np.full(2, (high - low).max()) if same_scale else high - low
    return np.asarray((points - (low + high) / 2) / np.where(span > 0, span, 1) + 0.5)


def _correlated_columns(features: Features, points: Floats) -> list[tuple[str, str]]:
    """The columns that correlate with each axis: a few words for its low end, and its high one."""
    if features.layout.columns is None:
        return []
    placed = np.flatnonzero(~np.isnan(points[:, 0]))
    rows = placed[seeded_rows(len(placed), MOST_CORRELATED_ROWS, seed=0)]
    correlations = _unit_columns(points[rows]).T @ _unit_columns(take(features.values, rows))
    return [
        (_rising_columns(features, -each), _rising_columns(features, each)) for each in correlations
    ]


def _unit_columns(values: Floats) -> Floats:
    """Centre each column at unit length. Winsorised, so that one outlier cannot decide."""
    values = values.clip(*np.quantile(values, [0.005, 0.995], axis=0))
    centred = values - values.mean(axis=0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9))


def _rising_columns(features: Features, correlations: Floats) -> str:
    order = largest_first(correlations)
    names = [
        _encoded_name(features, each) for each in order[correlations[order] >= LEAST_CORRELATION]
    ]
    return ", ".join([name for name in names if name][:MOST_NAMED])


def _encoded_name(features: Features, place: int) -> str:
    """What a high value in a column of the matrix means. Nothing, for an embedding's."""
    layout = features.layout
    feature = int(layout.owners[place])
    title = shortened(column_title(layout.names[feature]), MOST_LETTERS)
    if place >= layout.starts[-1]:
        return f"{title} missing"
    if layout.columns and (column := layout.columns[feature]).has_levels:
        return f"{title} {shortened(column.text(place - layout.starts[feature]), MOST_LETTERS)}"
    return "" if feature in layout.embeddings else f"higher {title}"


def column_names(features: Features) -> list[Hashable]:
    """The user's columns that hold one value a row, whether they are features or not."""
    if not features.source.has_records:
        return list(features.layout.names)
    vectors = features.embeddings
    return [name for name in features.source.all_names if name not in vectors]


def column_named(features: Features, name: Hashable) -> Column:
    """The named column's values for the rows on the map."""
    if not features.source.has_records:
        return features.columns(which=[list(features.layout.names).index(name)])[0]
    column = features.source.column(name)
    if column.kind == "embedding":
        raise ValueError(f"Column {name!r} holds many numbers a row, where one is needed.")
    return column.take(features.index.positions)


def input_columns(features: Features) -> list[Column]:
    """A table's features and roles, with the rows that were dropped."""
    source = features.source
    if not source.has_records:
        return []
    used = {*features.layout.names, *chain(*source.role_names.values())}
    return source.read([name for name in source.all_names if name in used])
