"""Checks on arguments. Each error names the argument, what came, and what would work."""

import ast
import math
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

Choice = TypeVar("Choice", bound=Hashable)
MOST_LISTED = 12


def listed(names: Iterable[object]) -> str:
    """The names as typed, in quotes, cut short when there are many."""
    shown = [repr(name) for name in names]
    rest = len(shown) - MOST_LISTED
    return ", ".join(shown[:MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def joined(names: Iterable[str], most: int | None = None, word: str = "and") -> str:
    """Join names as "x, y and z" or, past ``most`` names, as "a, b and 4 more"."""
    parts = list(names)
    if most is not None and len(parts) > most:
        parts[most:] = [f"{len(parts) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: int, noun: str) -> str:
    """``counted(1200, "row")`` is "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def advice(given: object, choices: Iterable[object]) -> str:
    """A sentence with the near matches of ``given``, or else with all the choices."""
    choices = list(choices)
    folded = [str(choice).casefold() for choice in choices]
    close = get_close_matches(str(given).casefold(), folded)
    near = [choice for choice, text in zip(choices, folded, strict=True) if text in close]
    return f"Did you mean {listed(near)}?" if near else f"Choose from {listed(choices)}."


def one_of(argument: str, given: object, choices: Iterable[Choice]) -> Choice:
    """The choice that equals ``given``."""
    choices = list(choices)
    if isinstance(given, Hashable) and given in choices:
        return choices[choices.index(given)]
    raise ValueError(f"{argument}={given!r} is not known. {advice(given, choices)}")


def known_options(given: Iterable[str], options: Iterable[str]) -> None:
    """Refuse a keyword that ``**options`` would otherwise pass on without advice."""
    options = list(options)
    for name in given:
        if name not in options:
            raise TypeError(f"There is no option {name!r}. {advice(name, options)}")


def whole_number(argument: str, given: object, least: int = 0, most: int | None = None) -> int:
    span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    message = f"{argument} must be a whole number {span}, not {given!r}."
    if isinstance(given, bool | np.timedelta64) or not isinstance(given, Integral):
        raise TypeError(message)
    number = int(given)
    if number < least or (most is not None and number > most):
        raise ValueError(message)
    return number


def positive_number(argument: str, given: object, *, or_zero: bool = False) -> float:
    span = "of at least 0" if or_zero else "above 0"
    message = f"{argument} must be a finite number {span}, not {given!r}."
    if isinstance(given, bool) or not isinstance(given, Real):
        raise TypeError(message)
    number = float(given)
    if not math.isfinite(number) or number < 0 or (number == 0 and not or_zero):
        raise ValueError(message)
    return number


def flag(argument: str, given: object) -> bool:
    if not isinstance(given, bool | np.bool_):
        raise TypeError(f"{argument} must be True or False, not {given!r}.")
    return bool(given)


def literal(value: object) -> str | None:
    """An argument as Python code, or None if it has no literal, as a date has none."""
    code = repr(_plain(value))
    try:
        ast.literal_eval(code)
    except (ValueError, SyntaxError):
        return None
    return code


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    return value.item() if isinstance(value, np.number | np.str_ | np.bool_) else value
