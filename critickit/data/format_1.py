"""Data as it was read for files in format 1, whose fingerprints are of that reading."""

from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd

from critickit.data.frames import to_frame, wrapped


def as_released(data: Any) -> Any:
    """An unnamed column was called "data", and a null in an Arrow dictionary took a class."""
    table = wrapped(data)
    if not isinstance(table, nw.DataFrame | nw.Series):
        return data
    frame = to_frame(data, "data")
    columns = [table] if isinstance(table, nw.Series) else table.iter_columns()
    for name, column in zip(frame.columns, columns, strict=True):
        if column.dtype == nw.Categorical and column.count():
            frame[name] = pd.Categorical(column.to_numpy())
    return frame.rename(columns={"": "data"})
