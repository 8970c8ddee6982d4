"""Data as it was read when a file was saved, since its fingerprints are of that reading."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd

from critickit.data.frames import given_names, to_frame, wrapped
from critickit.data.tables import Table


def as_in_format_1(data: Any) -> Any:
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


def beside_features(role: Any, features: Collection[str]) -> Any:
    """A series without its name, if its column was a feature too, as it could be up to format 2."""
    if not any(str(name) in features for name in given_names(role)):
        return role
    return to_frame(role, "role").iloc[:, 0].array


def in_other_units(table: Table) -> Iterator[Table]:
    """pandas 2 parses times to nanoseconds and 3 to microseconds, which round differently."""
    if table.frame is None:
        return
    times = [name for name in table.names if _holds_times(table.frame[name])]
    for unit in ("ns", "us") if times else ():
        frame = table.frame.copy(deep=False)
        for name in times:
            with suppress(ValueError):  # not every time fits every unit
                frame[name] = frame[name].dt.as_unit(unit, round_ok=False)
        yield replace(table, frame=frame)


def _holds_times(series: "pd.Series[Any]") -> bool:
    return series.dtype.kind in "mM" and not isinstance(series.dtype, pd.ArrowDtype)
