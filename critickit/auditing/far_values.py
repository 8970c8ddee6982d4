"""One diagnosis for each column of numbers: which values lie apart, and what would explain them.

A value is *far* where the column's own tail, however long, would not reach it. Many far values
are a second kind of row, unless one factor brings them all among the rest, or they are one value.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from critickit.auditing.thresholds import FEWEST_VALUES, MAJORITY, RARE, SEVERAL, SHARP, few
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.outliers import FAR, nearest_power, slip_factor, tail_cuts
from critickit.data.texts import NEARLY_ALL

#: The quartiles of a narrow column, such as people's heights, lie within this factor.
NARROW = 1.2
#: Values are clear of zero if they stay above this share of their median, and well clear at twice.
CLEARANCE = 0.25
#: A column marks out some rows if their mean percentile rank in it is off by this much.
MARKED = 1 / 3


class Diagnosis(NamedTuple):
    """Which cells are outliers, and what explains them. Each array has an entry for each cell."""

    far: Bools
    code: Bools  # whether it is one far value in several rows, or a zero, and so may mean "missing"
    factor: Floats  # that mends a group of far values, and otherwise NaN


def diagnose(numbers: Floats, amounts: list[bool], groupings: list[Ints]) -> Diagnosis:
    """Diagnose each column. In ``amounts``, zero and ratios have a meaning, which dates lack.

    A class of the ``groupings`` may lie apart by its nature. In each, 0 is no class.
    """
    shape = numbers.shape
    found = Diagnosis(np.zeros(shape, bool), np.zeros(shape, bool), np.full(shape, np.nan))
    for place, is_amount in enumerate(amounts):
        values, own = numbers[:, place], Diagnosis._make(each[:, place] for each in found)
        if is_amount:
            _mark_non_positive(values, own)
        _mark_tails(values, own, groupings, sizes=is_amount and not (values[~own.far] < 0).any())
    if (zeros := found.code & (numbers == 0)).any():
        ranks = pd.DataFrame(np.where(zeros, np.nan, numbers)).rank(pct=True)
        centred = (ranks - ranks.mean()).fillna(0).to_numpy()
        for place in np.flatnonzero(zeros.any(axis=0)).tolist():
            if not _zeros_are_gaps(numbers[:, place], centred, place, groupings):
                found.far[zeros[:, place], place] = found.code[zeros[:, place], place] = False
    return found


def _mark_tails(values: Floats, found: Diagnosis, groupings: list[Ints], *, sizes: bool) -> None:
    """Mark the far values at either end. ``sizes`` are never negative, and may slip by a factor."""
    rows = np.flatnonzero(~found.far & (values > 0 if sizes else ~np.isnan(values)))
    if len(rows) < FEWEST_VALUES:
        return
    rows = rows[np.argsort(values[rows], kind="stable")]
    ordered = values[rows]
    # Sizes cannot fall far below their median, except in logarithms.
    for end, line in ((rows[::-1], -ordered[::-1]), (rows, np.log(ordered) if sizes else ordered)):
        if not (cut := tail_cuts(line).max(initial=0)):
            continue
        apart, rest = end[:cut], values[end[cut:]]
        own_kind = _fill_classes(apart, groupings)
        if sizes and (factor := _shared_factor(values[apart], rest, own_kind=own_kind)):
            found.factor[apart[_among(values[apart] * factor, rest)]] = factor
        elif not own_kind and _is_point_mass(values[apart], rest):
            found.code[apart] = True
        elif own_kind or len(apart) > few(len(rows)):
            continue
        found.far[apart] = True


def _shared_factor(apart: Floats, rest: Floats, *, own_kind: bool) -> float | None:
    """The power of ten, or the unit, that makes several far values look like the rest.

    Some factor would bring any values among the others. So many values must get the others' median
    too: within their quartiles if the column is tight and they are a minority, and otherwise more
    closely, or not at all if they are of their ``own_kind``.
    """
    low, middle, high = np.quantile(rest, [0.25, 0.5, 0.75])
    ratio, is_minority = middle / np.median(apart), SEVERAL * len(apart) < len(rest)
    is_tight, power = high < 2 * low, float(nearest_power(ratio))
    factor: float | None = None
    if len(apart) < FEWEST_VALUES and not own_kind:
        is_central = low <= middle * power / ratio <= high
        factor = power if is_central or rest.max() < SHARP * rest.min() else None
    elif is_tight and is_minority:
        factor = slip_factor(ratio, np.log(high / low) / 2)
    elif (is_tight or is_minority) and not own_kind:
        factor = slip_factor(ratio, np.log(NARROW) / 2)
    # A unit is a small factor, so it shows only in a minority of a narrow column.
    plausible = factor == power or (is_minority and high < NARROW * low)
    if not (factor and plausible) or factor == 1 or len(np.unique(apart)) < SEVERAL:
        return None
    return factor if _among(apart * factor, rest).mean() > MAJORITY else None


def _among(values: Floats, rest: Floats) -> Bools:
    """Which values lie within the range of the rest, widened by half its quartiles' log ratio."""
    margin = np.ptp(np.quantile(np.log(rest), [0.25, 0.75])) / 2
    return np.asarray(np.abs(np.log(values / values.clip(rest.min(), rest.max()))) <= margin)


def _is_point_mass(apart: Floats, rest: Floats) -> bool:
    """Whether the outliers are all one value, which is commoner than any among the rest."""
    repeats = np.unique(rest, return_counts=True)[1]
    return bool(np.ptp(apart) == 0 and len(repeats) >= FEWEST_VALUES and len(apart) > repeats.max())


def _fill_classes(rows: Ints, groupings: list[Ints]) -> bool:
    """Whether most of these rows are in classes that have hardly any others."""
    for codes in groupings:
        inside = np.bincount(codes[rows], minlength=codes.max() + 1)
        filled = inside >= NEARLY_ALL * np.bincount(codes)
        if 2 * inside[1:][filled[1:]].sum() > len(rows):
            return True
    return False


# Zero as a bound


def breaches(margins: Floats) -> Bools:
    """Mark the few negative margins, if zero is a hard bound and not just the end of a tail.

    Many margins come close to such a bound, and those that pass it do so by much.
    """
    beyond, within = margins < 0, margins[margins >= 0]
    if not 0 < beyond.sum() <= few(len(within)) or len(within) < SHARP * FEWEST_VALUES:
        return np.zeros(len(margins), bool)
    lowest, middle = np.quantile(within, [RARE, 0.5])
    mirrored = np.count_nonzero((within > 0) & (within <= -np.median(margins[beyond])))
    is_crowded = mirrored >= max(SHARP * beyond.sum(), len(within) / SHARP)
    return np.asarray(beyond & (lowest <= CLEARANCE * middle and is_crowded))


def _clearance(values: Floats) -> float:
    """The positive values' distance from zero, as a share of their median. It is 0 for counts."""
    positive = values[values > 0]
    distinct = np.unique(positive)
    if len(distinct) < FEWEST_VALUES or distinct[0] <= 2 * np.diff(distinct).min():
        return 0
    return float(min(np.quantile(positive, RARE), FAR * distinct[0]) / np.median(positive))


def _mark_non_positive(values: Floats, found: Diagnosis) -> None:
    """Mark sign errors, and zeros or a repeated negative value that may be codes for missing."""
    negative, zero, rest = values < 0, values == 0, values[values >= 0]
    if not (negative.any() or zero.any()) or 2 * negative.sum() > len(rest):
        return
    lows, clearance, levels = values[negative], _clearance(values), len(np.unique(rest))
    is_habit = len(lows) > few(len(lows) + len(rest))
    if len(lows) > 1 and np.ptp(lows) == 0 and lows[0] % 1 == 0 and levels >= FEWEST_VALUES:
        # A count that truly went below zero would pass through zero, and thin out.
        is_apart = not zero.any() or len(lows) > 2 * len(rest) / levels
        found.code[negative] = clearance > CLEARANCE or (is_habit and is_apart)
    # A small step below zero, as in one year of deflation, is no slip of the sign.
    mirrored = clearance > CLEARANCE and not is_habit and (-lows >= np.quantile(rest, RARE)).all()
    found.far[:] = found.code | breaches(values) | (negative & mirrored)
    # Many zeros can be checked against the other columns, and a few must speak for themselves.
    is_clear = clearance > CLEARANCE * (1 if zero.sum() >= SEVERAL * FEWEST_VALUES else 2)
    if is_clear and found.far[negative].all() and zero.sum() < MAJORITY * len(rest):
        found.far[zero] = found.code[zero] = True


def _zeros_are_gaps(values: Floats, ranks: Floats, own: int, groupings: list[Ints]) -> bool:
    """Whether the zeros of column ``own`` are missing at random: their rows look like any others.

    True zeros are marked out by a class or by another column, or lie where the small values do.
    ``ranks`` has those of all columns, from −½ to ½, with 0 at gaps and at suspect zeros.
    """
    zeros = values == 0
    known = ranks[~zeros]
    smallest = known[known[:, own] <= np.quantile(known[:, own], 0.25)]
    # How far each other column moves in the rows of the zeros, and in those of the lowest quarter.
    shifts, expected = (each.mean(axis=0) - known.mean(axis=0) for each in (ranks[zeros], smallest))
    shifts[own] = expected[own] = 0
    is_marked = zeros.sum() >= FEWEST_VALUES and np.abs(shifts).max() > MARKED
    if is_marked or _fill_classes(np.flatnonzero(zeros), groupings):
        return False
    if zeros.mean() <= RARE and _clearance(values) > 2 * CLEARANCE:
        return True
    best = np.abs(expected).argmax()
    telling = 2 * abs(expected[best]) > MARKED + 1 / np.sqrt(len(known))
    return bool(telling and 2 * abs(shifts[best]) < abs(expected[best]))


def cap(values: Floats) -> float | None:
    """Find a censoring limit: an extreme value that is far commoner than any of the next ten."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    for way in (1, -1) if len(distinct) >= 2 * FEWEST_VALUES else ():
        value, (own, *others) = distinct[::way][0], counts[::way][: FEWEST_VALUES + 1]
        # Counts, shares and percentages end at these by their nature.
        natural = abs(value) in (0, 1, 100)
        if not natural and 2 * own >= max(2 * FEWEST_VALUES, few(len(values)), SHARP * max(others)):
            return float(value)
    return None
