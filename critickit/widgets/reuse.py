"""Sparing a widget the parts of a drawing that have not changed."""

from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple, cast

import numpy as np

Inputs = TypeVarTuple("Inputs")
Result = TypeVar("Result")


class Reuse:
    """``reuse(function, *inputs)`` calls the function, unless its last call had these inputs."""

    def __init__(self) -> None:
        self._last: dict[object, tuple[tuple[Any, ...], object]] = {}

    def __call__(self, function: Callable[[*Inputs], Result], *inputs: *Inputs) -> Result:
        # A method has one slot for all instances, and its instance counts as an input.
        slot = getattr(function, "__func__", function)
        given = (getattr(function, "__self__", None), *inputs)
        last = self._last.get(slot)
        if last is None or not _same(last[0], given):
            last = self._last[slot] = given, function(*inputs)
        return cast(Result, last[1])


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return one is other or (len(one) == len(other) and all(map(_same, one, other)))
    plain = all(isinstance(each, str | int | float | np.number) for each in (one, other))
    return bool(one == other) if plain else one is other
