"""Values piled up at the end of a column: a cap, or a code that stands for "missing"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from critickit.arguments import counted
from critickit.core.arrays import Bools, Floats, Ints
from critickit.data.columns import Column
from critickit.data.formatting import columns_that
from critickit.report import Doubt

FEWEST_ROWS = 20
#: Surveys use a few codes side by side: 97, 98 and 99.
MOST_CODES = 3
NEIGHBOURS = 5
#: Among fewer values, such as doses that double, the last one often lies far out.
FEWEST_OTHERS = 10
MOST_SCREENED_ROWS = 10_000
#: Values that people and programs choose for a code.
_USUAL_CODE = re.compile(r"-?(9+[6-9]?|99+\.9+|9{2,}0+|8{2,}|7{2,}|3276[78]|65535|214748364[78])")


@dataclass(frozen=True)
class Pile:
    kind: Literal["code", "cap"]
    value: float


def piles(column: Column) -> list[Pile]:
    """The codes at either end of a column or, at an end that has none, its cap."""
    if column.kind not in ("number", "date", "duration"):
        return []
    values, counts = np.unique(column.values[~column.missing], return_counts=True)
    if counts.sum() < FEWEST_ROWS or len(values) < 4:
        return []
    return [*_at_end(values, counts), *_at_end(values[::-1], counts[::-1])]


def may_hold_codes(block: Floats) -> Bools:
    """Rules out most columns at once: a code lies beyond a wide gap, or alone below 0."""
    low, high = np.fmin.reduce(block), np.fmax.reduce(block)
    some = block[:: max(len(block) // MOST_SCREENED_ROWS, 1)]
    ordered = np.sort(np.vstack([low, high, some]), axis=0)
    steps = np.nan_to_num(np.diff(ordered, axis=0), copy=False)
    distinct = np.count_nonzero(steps, axis=0) + 1
    wide_gap = steps.max(axis=0) > 0.2 * (high - low)
    small_counts = (distinct <= FEWEST_OTHERS) & (low >= 0) & (high < 9)
    below_zero = (low < 0) & (low % 1 == 0)
    below_zero &= np.count_nonzero(steps * (ordered[:-1] < 0), axis=0) <= MOST_CODES
    return np.asarray((wide_gap & ~small_counts) | below_zero)


def doubt_about(pile: Pile, columns: list[Column]) -> Doubt:
    """One warning for all the columns that have this pile."""
    names = [column.name for column in columns]
    rows = np.flatnonzero(np.any([column.values == pile.value for column in columns], axis=0))
    subject = columns_that(names, "holds", "hold")
    found = f"{subject} {columns[0].text(pile.value)} in {counted(len(rows), 'row')}"
    if pile.kind == "code":
        text = (
            f"{found}, far from the other values, like a code for a missing value: if it is one, "
            "replace it with NaN."
        )
    else:
        text = (
            f"{found}, far more than any value near it, and nothing beyond, like a cap: if it is "
            "one, the true values of those rows lie further out."
        )
    return Doubt(pile.kind, text, rows, tuple(names))


def _at_end(values: Floats, counts: Ints) -> Iterator[Pile]:
    """``values`` are distinct, and run from one end of the column inwards."""
    for size in range(min(MOST_CODES, len(values) - 3), 0, -1):
        end, rest = values[:size].tolist(), (values[size:], counts[size:])
        plausible = size == 1 or all(_is_usual(value) or -9 <= value < 0 for value in end)
        if plausible and all(_is_code(end[i], counts[i], *rest) for i in range(size)):
            yield from (Pile("code", value) for value in end)
            return
    if _is_cap(values, counts):
        yield Pile("cap", float(values[0]))


def _is_usual(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(f"{value:.12g}"))


def _is_code(value: float, count: int, rest: Floats, counts: Ints) -> bool:
    # The far end of the rest may hold outliers or codes of its own.
    far_end = rest[max(int(counts.cumsum().searchsorted(0.85 * counts.sum())), 2)]
    distance = abs(rest[0] - value) / abs(far_end - rest[0])
    alone_below_zero = value < 0 <= min(rest[0], rest[-1]) and value % 1 == 0
    if _is_usual(value):
        return bool(alone_below_zero or distance > (1 if count > 1 else 3))
    beside = counts[:NEIGHBOURS].mean()
    if count < 3 or count <= beside or len(rest) < FEWEST_OTHERS:
        return False
    return bool(distance > 3 or (alone_below_zero and (distance > 0.25 or count > 5 * beside)))


def _is_cap(values: Floats, counts: Ints) -> bool:
    # Counts, shares and percentages end at these by their nature.
    if abs(values[0]) in (0, 1, 100) or len(values) < 20:
        return False
    beside = counts[1 : 1 + 2 * NEIGHBOURS].max()
    return bool(counts[0] >= max(10, 0.005 * counts.sum(), 5 * beside))
