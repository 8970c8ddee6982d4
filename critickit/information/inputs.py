"""Arrays, tables and column names, read as columns whose rows line up."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from critickit.core.arrays import Ints
from critickit.data.columns import Column, coded, read_columns
from critickit.data.frames import frame_of, take_columns, to_frame
from critickit.data.missing import without_empty
from critickit.data.policy import is_row_id
from critickit.data.untidy import warn_of_untidy
from critickit.report import Report

LABELLED = (pd.Series, pd.DataFrame, xr.DataArray, xr.Dataset)


class DataArgument:
    """The ``data=`` argument. The columns of a bare array go by number."""

    def __init__(self, data: object) -> None:
        self.frame = frame_of(data, "data")

    def is_named_by(self, value: object) -> bool:
        """Whether the value stands for columns of the table, and is not a column of its own."""
        if isinstance(value, np.ndarray) and value.dtype.kind not in "OU":
            return False
        if isinstance(value, list | tuple | pd.Index | np.ndarray):
            return len(value) != len(self.frame) or all(
                isinstance(name, Hashable) and name in self.frame.columns for name in value
            )
        return np.isscalar(value) or (isinstance(value, Hashable) and value in self.frame.columns)

    @cached_property
    def records(self) -> Ints:
        """A number for each row, the same where rows are equal in all columns but IDs."""
        return self.records_without(())

    def records_without(self, names: Sequence[Hashable]) -> Ints:
        total = np.zeros(len(self.frame), np.uint64)
        for name, hashes in self._hashes.items():
            if name not in names:
                total = total * np.uint64(1_000_003) + hashes
        return pd.factorize(total)[0]

    @cached_property
    def _hashes(self) -> dict[Hashable, NDArray[Any]]:
        return {
            name: pd.util.hash_pandas_object(
                series.map(repr) if series.dtype == object else series, index=False
            ).to_numpy(np.uint64)
            for name, series in self.frame.items()
            if not _is_row_id(series, name)
        }


@dataclass(frozen=True, eq=False)
class Inputs:
    columns: dict[str, list[Column]]  # for each argument
    index: "pd.Index[Any]"
    table: DataArgument | None


def read_numbers_and_classes(frame: pd.DataFrame) -> list[Column]:
    return [part for column in read_columns(frame) for part in column.coordinates()]


def read_inputs(
    arguments: Mapping[str, object],
    table: DataArgument | None,
    report: Report,
    read: Callable[[pd.DataFrame], list[Column]] = read_numbers_and_classes,
) -> Inputs:
    """Each argument is values, or names in the table. Rows are paired by position."""
    frames = {
        name: take_columns(table.frame, value, name)
        if table and table.is_named_by(value)
        else to_frame(value, name)
        for name, value in arguments.items()
        if not (name == "given" and value is None)
    }
    whole = {"data": table.frame} if table else {}
    if len({len(frame) for frame in (whole | frames).values()}) > 1:
        lengths = ", ".join(f"{name} has {len(each):,}" for name, each in (whole | frames).items())
        raise ValueError(f"The arguments differ in length: {lengths} rows.")
    labelled = [name for name in frames if isinstance(arguments[name], LABELLED)]
    sources = (whole | {name: frames[name] for name in labelled}) or frames
    index = _shared_index({name: frame.index for name, frame in sources.items()}, report)
    columns = {name: without_empty(read(frame), name, report) for name, frame in frames.items()}
    warn_of_untidy([column for each in columns.values() for column in each], report)
    return Inputs(columns, index, table)


def _is_row_id(series: "pd.Series[Any]", name: Hashable) -> bool:
    try:
        # The first rows settle most columns, and coding a whole one is slow.
        return all(is_row_id(coded(part, name)) for part in (series.iloc[:2], series))
    except ValueError:  # the estimate does not use the column, so it may hold anything
        return False


def _shared_index(indexes: Mapping[str, "pd.Index[Any]"], report: Report) -> "pd.Index[Any]":
    (first, index), *others = indexes.items()
    for name, other in others:
        if other.equals(index):
            continue
        paired = f"The rows of {first} and {name} were paired by position"
        if other.isin(index).all():
            report.warn(
                "order", f"{paired}, but their indexes are in different orders: align them first."
            )
        else:
            report.note(f"{paired}; their indexes differ, and the result has that of {first}.")
    return index
