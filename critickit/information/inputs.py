"""The arguments of an estimate: its options, checked once, and its columns, lined up by row."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from critickit.arguments import flag, listed, one_of, whole_number
from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import row_keys
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.data.missing import POLICIES, complete_rows
from critickit.data.policy import is_row_id, usable_roles
from critickit.data.reading import read_roles
from critickit.data.tables import Table
from critickit.report import Report

Estimator = Literal["ksg1", "ksg2"]
Scale = Literal["auto", "std", "rank"] | None
Scaling = Literal["normal", "std", "rank"] | None
Ties = Literal["jitter", "keep"]
Argument = Literal["x", "y", "given"]
Discrete = Literal["auto", "x", "y", "given", "both"] | Sequence[Argument] | None
Missing = Literal["drop", "raise"]
Units = Literal["nats", "bits"]

ESTIMATORS: tuple[Estimator, ...] = ("ksg1", "ksg2")
ARGUMENTS: tuple[Argument, ...] = ("x", "y", "given")
NATS_PER_UNIT = {"nats": 1.0, "bits": float(np.log(2))}
#: In nats: a known bias below this is smaller than the noise of most estimates.
NOTABLE_BIAS = 0.05
#: Rows times k. Each neighbour takes 16 bytes during the search.
MOST_NEIGHBOURS = 200_000_000

_CHOICES: dict[str, tuple[str | None, ...]] = {
    "estimator": ESTIMATORS,
    "scale": ("auto", "std", "rank", None),
    "ties": ("jitter", "keep"),
    "missing": POLICIES,
    "units": tuple(NATS_PER_UNIT),
}


@dataclass(frozen=True)
class EstimateOptions:
    k: Any = 3
    estimator: Estimator = "ksg1"
    scale: Scale = "auto"
    ties: Ties = "jitter"
    discrete: Discrete = "auto"
    theiler: int = 0
    missing: Missing = "drop"
    permutations: int = 0
    std_error: bool = False
    units: Units = "nats"
    seed: int = 0
    textbook: bool = False

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            one_of(name, getattr(self, name), choices)
        if isinstance(self.discrete, list | tuple | set):
            named = {one_of("discrete", name, ARGUMENTS) for name in self.discrete}
            object.__setattr__(self, "discrete", tuple(sorted(named)))  # compares by value
        else:
            one_of("discrete", self.discrete, ("auto", *ARGUMENTS, "both", None))
        for name in ("theiler", "permutations", "seed"):
            whole_number(name, getattr(self, name))
        flag("std_error", self.std_error)
        flag("textbook", self.textbook)
        if not self.ks or len(set(self.ks)) < len(self.ks):
            raise ValueError(f"k must list different whole numbers, not [{listed(self.ks)}].")

    @cached_property
    def several_k(self) -> bool:
        return np.ndim(self.k) > 0

    @cached_property
    def ks(self) -> list[int]:
        return [whole_number("k", k, 1) for k in (self.k if self.several_k else [self.k])]

    @property
    def scaling(self) -> Scaling:
        """What ``scale`` comes to."""
        if self.scale != "auto":
            return self.scale
        return "std" if self.textbook else "normal"

    def holds_classes(self, argument: str) -> bool | None:
        """What ``discrete`` says of an argument's columns, or None where their types decide."""
        named = ("x", "y") if self.discrete == "both" else self.discrete
        if named is None or (named in ("x", "y") and argument != "given"):
            return named == argument
        return argument in ((named,) if isinstance(named, str) else named) or None

    def in_units(self, nats: Any) -> Any:
        return nats / NATS_PER_UNIT[self.units]


OPTION_NAMES = [option.name for option in fields(EstimateOptions)]


def check_k(k: int, rows: int, theiler: int = 0) -> None:
    """Refuse a k for which some row would have too few neighbours, or memory would not do."""
    most = rows - 1 - 2 * theiler
    if k > most:
        beyond = f" outside the window of theiler={theiler}" if theiler else ""
        way = f"Use k={most:,} or less" if most > 0 else "Give more rows"
        raise ValueError(
            f"k={k:,} needs {k:,} other rows{beyond}, but the data has {rows:,} in all. "
            f"{way}{', or narrow the window' if theiler else ''}."
        )
    if k * rows > MOST_NEIGHBOURS:
        raise ValueError(
            f"k={k:,} on {rows:,} rows would keep over {MOST_NEIGHBOURS:,} neighbours. "
            f"Use k={MOST_NEIGHBOURS // rows:,} or less, or a sample of the rows."
        )


#: Among more equal rows than this, jitter parts a row from its copy, which then does no harm.
CROWD = 20
#: Rows times lags, or times past values. Each takes about 150 bytes.
MOST_LAGGED = 200_000_000


class Records:
    """The whole rows of ``data=``, which tell a copy from a row that only has the same x and y."""

    def __init__(self, table: Table) -> None:
        self._table = table

    @cached_property
    def keys(self) -> Ints:
        """The same number for rows that are equal in all but IDs and batches."""
        return self.keys_without(())

    def keys_without(self, names: Collection[Hashable]) -> Ints:
        return self._keys([values for name, values in self._columns.items() if name not in names])

    @cached_property
    def _columns(self) -> dict[Hashable, Floats]:
        columns = {
            each.name: row_keys(each.values).astype(float)
            if each.kind == "embedding"
            else each.values
            for each in self._table.read(self._table.all_names)
            if not is_row_id(each)
        }
        few = {name for name, values in columns.items() if len(pd.unique(values)) <= CROWD}
        keys = self._keys([values for name, values in columns.items() if name not in few])
        order = np.argsort(keys, kind="stable")
        alike = np.flatnonzero(np.diff(keys[order]) == 0)
        # A batch has few values, and differs between nearly all rows that are otherwise alike.
        differing = {name: np.abs(np.diff(columns[name][order])[alike]) > 0 for name in few}
        batches = {name for name in few if differing[name].sum() > 0.9 * len(alike)}
        return {name: values for name, values in columns.items() if name not in batches}

    def _keys(self, columns: list[Floats]) -> Ints:
        return row_keys(np.column_stack(columns or [np.zeros(len(self._table))]))


@dataclass(frozen=True, eq=False)
class Inputs:
    columns: dict[str, list[Column]]  # for each argument
    table: Table
    records: Records | None

    @classmethod
    def read(
        cls, arguments: Mapping[str, object], data: object, missing: str, report: Report
    ) -> "Inputs":
        """Each argument is values, or names in the data. Rows are paired by position."""
        for name in (name for name in arguments if name != "given" and arguments[name] is None):
            raise TypeError(f"{name} must be an array, a table or a column's name, not None.")
        table = read_roles(data, arguments)
        records = None if data is None else Records(table)
        return cls(usable_roles(table, missing, report), table, records)

    @property
    def index(self) -> "pd.Index[Any]":
        return self.table.index.given

    @property
    def every_column(self) -> list[Column]:
        return [column for columns in self.columns.values() for column in columns]

    def complete(self, missing: str, report: Report) -> SampleIndex:
        """The rows that have a value in every column."""
        return SampleIndex.keeping(self.index, complete_rows(self.every_column, missing, report))


def read_lags(lag: Any, past: int, rows: int) -> list[int]:
    """One lag or a list of them, unless they need more rows or memory than there is."""
    if isinstance(lag, range) and lag[rows:]:  # too long to spell out, and its ends show why
        lag = [lag[0], lag[-1]]
    lags = list(lag) if np.ndim(lag) else [lag]
    for each in lags:
        if np.asarray(each).dtype.kind == "i" and np.all(np.less(each, 0)):
            raise ValueError(
                f"lag must be at least 0, not {each}. For the other direction, swap the two series."
            )
    lags = [whole_number("lag", each) for each in lags]
    if not lags or len(set(lags)) < len(lags):
        raise ValueError(f"lag must list different whole numbers, not [{listed(lags)}].")
    if (start := max(*lags, past)) >= max(rows - 1, 1):
        name = "past" if start == past else "lag"
        raise ValueError(f"{name}={start:,} leaves too few of the {rows:,} rows. Use a lower one.")
    if (shifted := len(lags) * (past + 1)) > 2 and shifted * rows > MOST_LAGGED:
        cause = f"past={past:,}" if past > len(lags) else f"lag, with {len(lags):,} values,"
        raise ValueError(
            f"{cause} on {rows:,} rows would keep over {MOST_LAGGED:,} earlier values. Use fewer "
            "lags, a lower past, or fewer rows."
        )
    return lags
