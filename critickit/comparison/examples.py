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
#: Numbers count as like a row's own within this share of all rows on either side of it.
REACH = 0.05

#: The lowest and the highest of some values, or NaN for the gaps.
Range = tuple[float, float]


@dataclass(frozen=True)
class Reason:
    """A value of the row, those that count as like it, and the share of each set that has one."""

    name: str
    value: str
    like: str
    before: float
    after: float


def row_text(found: Comparison, row: int) -> str:
    """A sentence on how much more or less common the rows that resemble this one have become."""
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
    """The row's values in changed columns that best explain its witness's sign, clearest first.

    The sample chooses them, and their shares are of all rows.
    """
    pair, seen = found.pair, found.features.layout.names
    places = [c.place for c in found.columns if c.changed and c.name in seen][:MOST_SEARCHED]
    after, side = found.after[pair.sample], np.sign(found.change[row])
    cells, scored = pair.reader(np.array([row]))(places), []
    for place, cell, column in zip(places, cells, pair.sampled(places), strict=True):
        if column.kind != "embedding":
            value = float(cell.values[0])
            scores = {ends: _z_score(_within(column, ends), after) for ends in _near(column, value)}
            best = max(scores, key=lambda ends: abs(scores[ends]))
            scored.append((side * scores[best], place, value, best))
    scored.sort(key=lambda each: -each[0])
    return [
        _reason(pair.whole([place])[0], value, ends, found.after)
        for z, place, value, ends in scored[:most]
        if z >= max(STANDS_OUT, scored[0][0] / 3)
    ]


def _near(column: Column, value: float) -> list[Range]:
    """Candidate ranges: the value alone and, for a number that few rows have, a window about it."""
    if np.isnan(value) or column.has_levels or np.mean(column.values == value) >= REACH:
        return [(value, value)]
    present = column.values[~column.missing]
    span = np.clip((present < value).mean() + np.array([-REACH, REACH]), 0, 1)
    low, high = np.quantile(np.append(present, value), span, method="nearest").tolist()
    if column.kind == "number":  # the shares are of the range as it is written
        low, high = (float(exact_text(column, end)) for end in (low, high))
    return [(value, value), (low, high)]


def _within(column: Column, ends: Range) -> Bools:
    low, high = ends
    return column.missing if np.isnan(low) else (column.values >= low) & (column.values <= high)


def _z_score(marked: Bools, after: Bools) -> float:
    """The two-proportion z statistic, for the marked rows' share after less that before."""
    error = marked.std() * np.sqrt(1 / after.sum() + 1 / (~after).sum())
    return float((marked[after].mean() - marked[~after].mean()) / (error or 1))


def _reason(column: Column, value: float, ends: Range, after: Bools) -> Reason:
    own, *like = (exact_text(column, each) for each in (value, *ends))
    shares = (float(_within(column, ends)[rows].mean()) for rows in (~after, after))
    return Reason(column_title(column.name), own, " to ".join(dict.fromkeys(like)), *shares)
