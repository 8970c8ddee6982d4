"""Why a row leans to one set: which of its values have become more common, or less."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from critickit.comparison.comparison import STANDS_OUT, Comparison
from critickit.core.arrays import Bools
from critickit.data.columns import Column

MOST_SEARCHED = 12
#: The numbers like a row's own reach this share of all rows to either side.
REACH = 0.05


@dataclass(frozen=True)
class Reason:
    feature: Hashable
    #: The row's own value, and those that count as like it.
    value: str
    like: str
    #: The share of each set that has such a value.
    before: float
    after: float
    #: Their difference, in standard errors.
    change: float


def reasons(found: Comparison, row: int, most: int) -> list[Reason]:
    """From the changed columns, those that lean the way the row does, the clearest first."""
    every = [
        _reason(found.columns.of_row(change, row), *found.columns.tested(change))
        for change in found.changed[:MOST_SEARCHED]
        if change.name in found.features.layout.names
    ]
    side = np.sign(found.change[row])
    leading = sorted(filter(None, every), key=lambda each: -side * each.change)[:most]
    least = max([STANDS_OUT, *(side * each.change / 3 for each in leading)])
    return [each for each in leading if side * each.change >= least]


def _reason(own: Column, column: Column, after: Bools) -> Reason | None:
    if column.kind == "embedding":
        return None
    (value,), values = own.values, column.values
    like = own.text(value)
    if own.missing[0]:
        alike = column.missing
    elif column.has_levels or (values == value).mean() >= REACH:
        alike = values == value
    else:
        present = values[~column.missing]
        span = np.clip((present < value).mean() + np.array([-REACH, REACH]), 0, 1)
        low, high = np.quantile(np.append(present, value), span, method="nearest")
        alike, like = (values >= low) & (values <= high), f"{own.text(low)} to {own.text(high)}"
    old, new = alike[~after].mean(), alike[after].mean()
    error = alike.std() * np.sqrt(1 / after.sum() + 1 / (~after).sum())
    return Reason(own.name, own.text(value), like, old, new, (new - old) / (error or 1))
