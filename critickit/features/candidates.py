"""The columns to choose from and the target, on the rows that every estimate uses."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from critickit.arguments import advice, counted, listed
from critickit.core.arrays import Ints
from critickit.core.blocks import seeded_rows
from critickit.data.columns import Column
from critickit.data.frames import take_columns
from critickit.data.index import SampleIndex
from critickit.data.reading import Choices, read_table
from critickit.information.inputs import DataArgument, read_inputs
from critickit.report import Report

#: An estimate's time grows faster than its rows, and a step makes hundreds.
MOST_ROWS = 2000
MOST_COLUMNS = 5000


@dataclass(frozen=True, eq=False)
class Candidates:
    columns: list[Column]
    target: Column
    index: SampleIndex
    #: How they were asked for: the target as a column of the table, the columns by ``features=``.
    target_is_column: bool
    hand_picked: bool

    @property
    def names(self) -> list[Hashable]:
        return [column.name for column in self.columns]

    def locate(self, feature: Any) -> int:
        """A column's place, from its name or from an entry of a result's ``feature``."""
        name = feature.item() if getattr(feature, "ndim", None) == 0 else feature
        as_text: list[Hashable] = [str(each) for each in self.names]
        for names in (self.names, as_text):
            if isinstance(name, Hashable) and name in names:
                return names.index(name)
        if isinstance(name, Hashable) and name == self.target.name:
            raise ValueError(f"{name!r} is the target, so it cannot be a feature.")
        raise ValueError(f"{name!r} is not among the columns in use. {advice(name, self.names)}")


def read_candidates(data: Any, target: Any, features: Any, seed: int, report: Report) -> Candidates:
    if (width := math.prod(getattr(data, "shape", ())[1:])) > MOST_COLUMNS and features is None:
        raise ValueError(
            f"FeatureSelection takes at most {MOST_COLUMNS:,} columns, and data has {width:,}. "
            "Rank them with pairwise_mi(data, target=...), and pass the best as features=."
        )
    table = DataArgument(data)
    own = _target_columns(table, target)
    if (
        features is not None
        and take_columns(table.frame, features, "features").columns.isin(own).any()
    ):
        raise ValueError(f"target ({listed(own)}) cannot also be one of the features.")
    if len(own) == table.frame.shape[1]:
        raise ValueError("data has no column but its target.")
    goal = _read_target(table, target, report)
    others = table.frame.drop(columns=own)
    columns = read_table(
        others, Choices(features, missing="keep", most_levels=None), report
    ).columns
    rows = _rows_to_use(goal, seed, report)
    _refuse_empty_target(goal := goal.take(rows))
    columns, index = [column.take(rows) for column in columns], SampleIndex(table.frame.index, rows)
    return Candidates(columns, goal, index, bool(own), features is not None)


def _target_columns(table: DataArgument, target: Any) -> list[Hashable]:
    """The table's own column that the target is, whether it came by name or as ``data[name]``."""
    if table.is_named_by(target):
        return list(take_columns(table.frame, target, "target").columns)
    taken = isinstance(target, pd.Series) and target.name in table.frame.columns
    return [target.name] if taken and target.equals(table.frame[target.name]) else []


def _read_target(table: DataArgument, target: Any, report: Report) -> Column:
    columns = read_inputs({"target": target}, table, report).columns["target"]
    if len(columns) > 1 or columns[0].kind == "embedding":
        raise ValueError("target must be one column, with one number or class in each row.")
    return columns[0]


def _rows_to_use(target: Column, seed: int, report: Report) -> Ints:
    rows = np.flatnonzero(~target.missing)
    if lacking := len(target.values) - len(rows):
        report.warn(
            "dropped",
            f"Dropped {lacking:,} of {counted(len(target.values), 'row')} with no {target.name!r}.",
            np.flatnonzero(target.missing),
            [target.name],
        )
    if len(rows) > MOST_ROWS:
        report.note(f"Estimated on a random sample of {MOST_ROWS:,} of the {len(rows):,} rows.")
    sample: Ints = rows[seeded_rows(len(rows), MOST_ROWS, seed)]
    return sample


def _refuse_empty_target(target: Column) -> None:
    rows, distinct = len(target.values), len(np.unique(target.values))
    if distinct == 1:
        raise ValueError(
            f"target {target.name!r} is {target.text(target.values[0])} in all {rows:,} rows that "
            "are used, so no column can tell anything about it. If its other values are rare, "
            "pass those rows and a sample of the rest."
        )
    if target.has_levels and distinct > max(rows / 2, 2):
        raise ValueError(
            f"target {target.name!r} has {distinct:,} classes in {rows:,} rows, like an ID or free "
            "text. Choose a number, or classes that repeat."
        )
