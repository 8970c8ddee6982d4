"""Digests that tell whether data is the same, and the readings that older files took them of.

Saved files hold the digests, so they must never change.
"""

import hashlib
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from critickit.core.arrays import Matrix
from critickit.core.blocks import map_rows
from critickit.data.columns import Column
from critickit.data.frames import given_names, to_frame, wrapped
from critickit.data.tables import Table

_TICKS = {"ns": 10**9, "us": 10**6}


def fingerprint(matrix: Matrix) -> str:
    """SHA-256 of the rows' CRC-32s, which does not depend on how the rows are chunked."""
    return hashlib.sha256(map_rows(_checksums, matrix, "Fingerprint").astype("<u4")).hexdigest()


def _checksums(block: Matrix) -> Any:
    if sparse.issparse(block):
        entries = _canonical(np.column_stack([block.indices, block.data]))
        rows: Any = [entries[start:end].ravel() for start, end in pairwise(block.indptr)]
    else:
        rows = _canonical(block)
    return np.fromiter(map(zlib.crc32, rows), np.uint32, len(rows))


def _canonical(values: Any) -> Any:
    """−0 becomes 0, and every kind of NaN the same one."""
    plain = np.ascontiguousarray(values + 0.0, "<f8")
    plain[np.isnan(plain)] = np.nan
    return plain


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


def rounded_otherwise(table: Table) -> Iterator[Table]:
    """The table with the seconds that each version of pandas gives its dates and durations.

    pandas 2 divides nanoseconds, 3.0 microseconds, and 3.1 divides only what is left of a second.
    """
    if table.frame is None:
        return
    times = [
        each
        for each in table.columns
        if each.kind in ("date", "duration") and not each.conversion and np.nansum(each.values % 1)
    ]
    for unit, whole_first in [("ns", False), ("us", False), ("ns", True)] if times else ():
        given = {}
        for column in times:
            with suppress(ValueError):  # not every time fits every unit
                ticks, second = _ticks(table.frame[column.name], column, unit), _TICKS[unit]
                seconds = (
                    ticks // second + ticks % second / second if whole_first else ticks / second
                )
                given[column.name] = replace(
                    column, values=np.where(column.missing, np.nan, seconds)
                )
        yield replace(table, given=given)


def _ticks(times: "pd.Series[Any]", column: Column, unit: Any) -> Any:
    values: Any = times.to_numpy(object)
    parsed = pd.to_datetime(values, utc=True) if column.kind == "date" else pd.to_timedelta(values)
    return parsed.as_unit(unit).asi8
