"""What stands for a row in a preview: its entry in ``items=``, or else the row itself."""

import os
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from critickit.core.blocks import seeded_rows
from critickit.data import previews
from critickit.data.features import Features
from critickit.data.frames import is_table, to_frame
from critickit.data.keywords import SAMPLED_TEXTS, prose_column


def positional(items: Any, count: int) -> Any:
    """``items=`` as something that a position indexes."""
    if items is None:
        return None
    if isinstance(items, str) or not hasattr(items, "__len__"):
        raise TypeError(f"items must be a list with one entry a row, not {type(items).__name__}.")
    if is_table(items):
        frame = to_frame(items, "items")
        items = frame if frame.shape[1] > 1 else frame.iloc[:, 0].tolist()
    if len(items) != count:
        raise ValueError(f"items has {len(items):,} entries, and the data has {count:,} rows.")
    return np.asarray(items) if hasattr(items, "dims") else items


def is_absent(item: Any) -> bool:
    return pd.api.types.is_scalar(item) and bool(pd.isna(item))


def record(frame: pd.DataFrame, position: int) -> dict[Hashable, Any]:
    # Slicing a frame keeps each column's type; taking a row would make integers floats.
    values = frame.iloc[position : position + 1].to_numpy(object)[0].tolist()
    pairs = zip(frame.columns.tolist(), values, strict=True)
    return {name: None if value is pd.NA else value for name, value in pairs}


def embeddings(features: Features) -> set[Hashable]:
    return {features.layout.names[each] for each in features.layout.embeddings}


def embedded_column(features: Features) -> Hashable | None:
    """Beside an embedding, the column that it was likely made from: image paths, or prose."""
    if features.table is None or not embeddings(features):
        return None
    some = features.table.iloc[seeded_rows(len(features.table), SAMPLED_TEXTS, seed=0)]
    paths = (name for name, column in some.items() if _holds_pictures(column))
    return next(paths, prose_column(features))


def _holds_pictures(column: "pd.Series[Any]") -> bool:
    first = next(iter(column.dropna()), None)
    return isinstance(first, str | os.PathLike) and previews.guess_for_item(first) == "image"


def array_record(features: Features, row: int) -> dict[Hashable, Any]:
    """An array's row by column name, less the zeros if it is sparse."""
    values = features.unscaled([row])[0]
    shown = np.flatnonzero((values != 0) | (not sparse.issparse(features.values))).tolist()
    return {features.layout.names[column]: values[column] for column in shown}


def array_row(features: Features, row: int) -> Any:
    """An array's row in the shape that it was given in."""
    layout, values = features.layout, features.unscaled([row])[0]
    if layout.places is None:
        return values.reshape(layout.shape or -1)
    if len(layout.shape) < 2:
        return values
    image = np.full(layout.shape, np.nan)  # masked pixels were left out
    image.flat[list(layout.places)] = values
    return image
