"""Why a row leans to one of the sets."""

from dataclasses import dataclass

import numpy as np

from critickit.comparison.comparison import STANDS_OUT, Comparison
from critickit.core.arrays import Bools
from critickit.data.columns import Column
from critickit.data.formatting import column_title, figure
from critickit.data.statements import exact_text

MOST_TIMES = 20
MOST_SEARCHED = 12
#: The numbers like a row's own reach this share of all rows to either side.
REACH = 0.05


@dataclass(frozen=True)
class Reason:
    """A value of the row, those that count as like it, and the share of each set that has one."""

    name: str
    value: str
    like: str
    before: float
    after: float


@dataclass(frozen=True)
class _Likeness:
    """The values from ``low`` to ``high``, or the gaps if those are NaN."""

    place: int
    value: float
    low: float
    high: float

    def among(self, column: Column) -> Bools:
        if np.isnan(self.low):
            return column.missing
        return (column.values >= self.low) & (column.values <= self.high)


def row_text(found: Comparison, row: int) -> str:
    """How the rows that resemble this one have fared."""
    change, now, then = float(found.change[row]), found.sides.now, found.sides.then
    size = f"Its change is {figure(round(change, 1), signed=True)} standard errors"
    if abs(change) < STANDS_OUT:
        return f"Rows like this one are not clearly more or less common {now}. {size}."
    if not found.rest_differs:
        return f"{size}, but no change is clear over all rows, so that is probably chance."
    rarer, commoner = sorted([found.witness.before[row], found.witness.after[row]])
    if commoner > MOST_TIMES * rarer:
        fate = f"hardly occurred {then}" if change > 0 else f"hardly occur {now}"
    else:
        times = f"{commoner / rarer:.{1 if commoner > 1.1 * rarer else 2}f} times as common"
        fate = f"are {times} {now} as {then}" if change > 0 else f"were {times} {then} as {now}"
    return f"Rows like this one {fate}. {size}."


def reasons(found: Comparison, row: int, most: int) -> list[Reason]:
    """From the changed columns, those that lean the way the row does, the clearest first.

    The sample chooses them, and their shares are of all rows.
    """
    pair, seen = found.pair, found.features.layout.names
    places = [c.place for c in found.columns if c.changed and c.name in seen][:MOST_SEARCHED]
    after, side = found.after[pair.sample], np.sign(found.change[row])
    leaning: dict[_Likeness, float] = {}
    for place, own, column in zip(
        places, pair.reader(np.array([row]))(places), pair.sampled(places), strict=True
    ):
        if column.kind != "embedding":
            ways = _likenesses(place, float(own.values[0]), column)
            changes = {each: _change(each.among(column), after) for each in ways}
            best = max(changes, key=lambda each: abs(changes[each]))
            leaning[best] = side * changes[best]
    least = max([STANDS_OUT, *(each / 3 for each in leaning.values())])
    clear = [each for each in leaning if leaning[each] >= least]
    chosen = sorted(clear, key=lambda each: -leaning[each])[:most]
    columns = pair.whole([each.place for each in chosen])
    return [
        _reason(each, column, found.after) for each, column in zip(chosen, columns, strict=True)
    ]


def _likenesses(place: int, value: float, column: Column) -> list[_Likeness]:
    """The very same value and, for a number that few rows have, those near it."""
    same = _Likeness(place, value, value, value)
    if np.isnan(value) or column.has_levels or same.among(column).mean() >= REACH:
        return [same]
    present = column.values[~column.missing]
    span = np.clip((present < value).mean() + np.array([-REACH, REACH]), 0, 1)
    low, high = np.quantile(np.append(present, value), span, method="nearest").tolist()
    if column.kind == "number":  # the shares are of the range as it is written
        low, high = (float(exact_text(column, end)) for end in (low, high))
    return [same, _Likeness(place, value, low, high)]


def _change(alike: Bools, after: Bools) -> float:
    """The difference between the sets' shares, in standard errors."""
    error = alike.std() * np.sqrt(1 / after.sum() + 1 / (~after).sum())
    return float((alike[after].mean() - alike[~after].mean()) / (error or 1))


def _reason(likeness: _Likeness, column: Column, after: Bools) -> Reason:
    alike = likeness.among(column)
    value, *ends = (exact_text(column, x) for x in (likeness.value, likeness.low, likeness.high))
    shares = (float(alike[rows].mean()) for rows in (~after, after))
    return Reason(column_title(column.name), value, " to ".join(dict.fromkeys(ends)), *shares)
