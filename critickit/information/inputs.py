"""The arguments of an estimate: its options, checked once, and its columns, lined up by row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from critickit.arguments import flag, listed, one_of, whole_number
from critickit.core.arrays import Bools, Ints
from critickit.core.window import Window
from critickit.data.columns import Column
from critickit.data.missing import POLICIES, complete_rows
from critickit.data.reading import read_roles
from critickit.data.related import Relations, find_related, without_relations
from critickit.data.tables import Table
from critickit.data.usable import usable_roles
from critickit.report import Report

Estimator = Literal["ksg1", "ksg2"]
Scale = Literal["auto", "std", "rank"] | None
Scaling = Literal["normal", "std", "rank"] | None
Ties = Literal["jitter", "keep"]
Argument = Literal["x", "y", "given"]
Discrete = Literal["auto", "x", "y", "given", "both"] | Sequence[Argument] | None
Missing = Literal["drop", "raise"]
Units = Literal["nats", "bits"]
Steps = int | Literal["auto"]
#: The columns of each argument.
Sides = dict[str, list[Column]]

ESTIMATORS: tuple[Estimator, ...] = ("ksg1", "ksg2")
ARGUMENTS: tuple[Argument, ...] = ("x", "y", "given")
NATS_PER_UNIT = {"nats": 1.0, "bits": float(np.log(2))}
#: With fewer groups, a row has too few others to take its neighbours from.
FEWEST_GROUPS = 10
#: Rows times k. Each neighbour takes 16 bytes during the search.
MOST_NEIGHBOURS = 200_000_000
#: Rows times lags, or times past values. Each takes about 150 bytes.
MOST_LAGGED = 200_000_000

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
    theiler: Steps = "auto"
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
        steps_or_auto("theiler", self.theiler)
        for name in ("permutations", "seed"):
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
        """``scale``, with "auto" resolved."""
        if self.scale != "auto":
            return self.scale
        return "std" if self.textbook else "normal"

    @property
    def window(self) -> int | None:
        """The Theiler window's width, or None where the data decides."""
        if self.theiler != "auto":
            return self.theiler
        return 0 if self.textbook else None

    def depth(self, past: object) -> Steps:
        """Validate ``past``. With ``textbook``, "auto" means one step."""
        depth = steps_or_auto("past", past)
        return 1 if depth == "auto" and self.textbook else depth

    def roles(self, given: Mapping[str, object]) -> dict[str, object]:
        """``groups`` and ``time`` for the reader. ``textbook`` turns off their detection."""
        roles = {name: given.get(name) for name in ("groups", "time")}
        return {name: False if self.textbook and v is None else v for name, v in roles.items()}

    def holds_classes(self, argument: str) -> bool | None:
        """What ``discrete`` says of an argument's columns, or None where their types decide."""
        named = ("x", "y") if self.discrete == "both" else self.discrete
        if named is None or (named in ("x", "y") and argument != "given"):
            return named == argument
        return argument in ((named,) if isinstance(named, str) else named) or None

    def in_units(self, nats: Any) -> Any:
        return nats / NATS_PER_UNIT[self.units]


OPTION_NAMES = [option.name for option in fields(EstimateOptions)]


def steps_or_auto(argument: str, given: object) -> Steps:
    if isinstance(given, str):
        return one_of(argument, given, ["auto"])
    return whole_number(argument, given)


def check_k(k: int, rows: int, window: Window | None = None) -> None:
    """Refuse a k for which some row would have too few neighbours, or memory would not do."""
    most = rows - 1 - (window.most_hidden if window else 0)
    if k > most:
        beyond, other_way = "", ""
        if window and window.width:
            beyond = f" outside the window of theiler={window.width}"
            other_way = ", or narrow the window"
        elif window:
            beyond, other_way = " outside a row's own group or time", ", or pass groups=False"
        way = f"Use k={most:,} or less" if most > 0 else "Give more rows"
        raise ValueError(
            f"k={k:,} needs {k:,} other rows{beyond}, but the data has {rows:,} in all. "
            f"{way}{other_way}."
        )
    if k * rows > MOST_NEIGHBOURS:
        raise ValueError(
            f"k={k:,} on {rows:,} rows would keep over {MOST_NEIGHBOURS:,} neighbours. "
            f"Use k={MOST_NEIGHBOURS // rows:,} or less, or a sample of the rows."
        )


@dataclass(frozen=True, eq=False)
class Inputs:
    columns: Sides
    table: Table
    relations: Relations

    @classmethod
    def read(
        cls,
        arguments: Mapping[str, object],
        data: object,
        options: EstimateOptions,
        report: Report,
        *,
        lagged: bool = False,
    ) -> "Inputs":
        """Read the arguments, ``groups`` and ``time``, each as values or as names in the data."""
        for name in ("x", "y"):
            if name in arguments and arguments[name] is None:
                raise TypeError(f"{name} must be an array, a table or a column's name, not None.")
        table = read_roles(data, {**arguments, **options.roles(arguments)})
        asked = [each.name for name in ARGUMENTS for each in table.roles.get(name, [])]
        relations = find_related(table, report, asked=asked, lagged=lagged)
        columns = usable_roles(without_relations(table), options.missing, report)
        if not lagged and (strata := few_groups(table, relations, report)):
            columns["given"], relations = columns.get("given", []) + strata, relations.ungrouped()
        complete_rows(flattened(columns), options.missing, report)  # which says what gaps cost
        return cls(columns, table, relations)

    @property
    def timeless(self) -> bool:
        """Whether ``time=False`` has said to take the rows and their values as they stand."""
        return self.table.roles.get("time") == []

    @property
    def index(self) -> "pd.Index[Any]":
        return self.table.index.given

    @property
    def every_column(self) -> list[Column]:
        return flattened(self.columns)

    def of_pair(self, x: list[Column], y: list[Column]) -> "Inputs":
        """The inputs for one pair of features, which are then not used as groups or time."""
        relations = self.relations.without([column.name for column in (*x, *y)])
        return Inputs(
            {"x": x, "y": y, "given": self.columns.get("given", [])}, self.table, relations
        )


def few_groups(table: Table, relations: Relations, report: Report) -> list[Column]:
    """The column of ``groups=`` if it has a few classes, which are strata to condition on.

    Excluding a row's own class from its neighbours would bias the estimate badly. Groups that are
    time series are never strata.
    """
    groups, related = table.roles.get("groups"), relations.related
    if not (groups and 1 < len(groups[0].levels) < FEWEST_GROUPS):
        return []
    if related.times is not None and (
        related.one_at_a_time or len(np.unique(related.times)) >= FEWEST_GROUPS
    ):
        return []
    report.note("So few groups cannot be hidden, so this is the information within them.")
    return groups


def complete(sides: Sides) -> Bools:
    """True for the rows that have a value in every column."""
    return np.asarray(~np.any([column.missing for column in flattened(sides)], axis=0))


def flattened(sides: Sides) -> list[Column]:
    return [column for side in sides.values() for column in side]


def on_rows(sides: Sides, rows: Ints) -> Sides:
    """The non-empty sides on these ascending rows. If that is all rows, no column is copied."""
    return {
        name: side if len(rows) == len(side[0].values) else [each.take(rows) for each in side]
        for name, side in sides.items()
        if side
    }


def read_lags(lag: Any, depth: Steps, rows: int) -> list[int]:
    """Validate one lag or several, and refuse any that need more rows or memory than there is."""
    if isinstance(lag, range) and lag[2 * rows :]:  # too long to spell out, and its ends show why
        lag = [lag[0], lag[-1]]
    lags, past = list(lag) if np.ndim(lag) else [lag], 1 if depth == "auto" else depth
    lags = [
        int(each)
        if np.asarray(each).dtype.kind == "i" and np.ndim(each) == 0 and each < 0
        else whole_number("lag", each)
        for each in lags
    ]
    if not lags or len(set(lags)) < len(lags):
        raise ValueError(f"lag must list different whole numbers, not [{listed(lags)}].")
    if past and min(lags) < 0:
        raise ValueError(
            f"lag must be at least 0, not {min(lags)}. For the other direction, "
            "swap the two series."
        )
    if abs(start := max(*lags, past, key=abs)) >= max(rows - 1, 1):
        name = "past" if start == past else "lag"
        raise ValueError(f"{name}={start:,} leaves too few of the {rows:,} rows. Use a lower one.")
    if (shifted := len(lags) * (past + 1)) > 2 and shifted * rows > MOST_LAGGED:
        cause = f"past={past:,}" if past > len(lags) else f"lag, with {len(lags):,} values,"
        raise ValueError(
            f"{cause} on {rows:,} rows would keep over {MOST_LAGGED:,} earlier values. Use fewer "
            "lags, a lower past, or fewer rows."
        )
    return lags
