"""The options of ``mutual_information``, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np

from critickit.arguments import flag, listed, one_of, whole_number
from critickit.data.missing import POLICIES

Estimator = Literal["ksg1", "ksg2"]
Scale = Literal["std", "rank"] | None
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
    "scale": ("std", "rank", None),
    "ties": ("jitter", "keep"),
    "missing": POLICIES,
    "units": tuple(NATS_PER_UNIT),
}


@dataclass(frozen=True)
class EstimateOptions:
    k: Any = 3
    estimator: Estimator = "ksg1"
    scale: Scale = "std"
    ties: Ties = "jitter"
    discrete: Discrete = "auto"
    theiler: int = 0
    missing: Missing = "drop"
    permutations: int = 0
    std_error: bool = False
    units: Units = "nats"
    seed: int = 0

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
        if not self.ks or len(set(self.ks)) < len(self.ks):
            raise ValueError(f"k must list different whole numbers, not [{listed(self.ks)}].")

    @cached_property
    def several_k(self) -> bool:
        return np.ndim(self.k) > 0

    @cached_property
    def ks(self) -> list[int]:
        return [whole_number("k", k, 1) for k in (self.k if self.several_k else [self.k])]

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
