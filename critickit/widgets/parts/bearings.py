"""What the directions of a table's map mean: the columns that rise towards each edge."""

import numpy as np

from critickit.core.arrays import Floats
from critickit.core.blocks import seeded_rows, take
from critickit.data.features import Features
from critickit.data.formatting import column_title
from critickit.widgets.parts.records import shortened

MOST_ROWS = 2000
MOST_NAMED = 2
MOST_LETTERS = 24
LEAST_CORRELATION = 0.6


def bearings(features: Features, points: Floats) -> list[tuple[str, str]]:
    """Across and then up: a few words for the low end, and for the high one."""
    if features.layout.columns is None:
        return []
    placed = np.flatnonzero(~np.isnan(points[:, 0]))
    rows = placed[seeded_rows(len(placed), MOST_ROWS, seed=0)]
    correlations = _unit(points[rows]).T @ _unit(take(features.values, rows))
    return [(_rising(features, -each), _rising(features, each)) for each in correlations]


def _unit(values: Floats) -> Floats:
    """Each column centred, at length 1. One wild value is cut back, so as not to decide."""
    values = values.clip(*np.quantile(values, [0.005, 0.995], axis=0))
    centred = values - values.mean(axis=0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9))


def _rising(features: Features, correlations: Floats) -> str:
    order = np.argsort(-correlations, kind="stable")
    names = [_name(features, each) for each in order[correlations[order] >= LEAST_CORRELATION]]
    return ", ".join([name for name in names if name][:MOST_NAMED])


def _name(features: Features, place: int) -> str:
    """For a column of the matrix. An embedding's coordinate has none."""
    layout = features.layout
    feature = int(layout.owners[place])
    title = shortened(column_title(layout.names[feature]), MOST_LETTERS)
    if place >= layout.starts[-1]:
        return f"{title} missing"
    if layout.columns and (column := layout.columns[feature]).has_levels:
        return f"{title} {shortened(column.text(place - layout.starts[feature]), MOST_LETTERS)}"
    return "" if feature in layout.embeddings else f"higher {title}"
