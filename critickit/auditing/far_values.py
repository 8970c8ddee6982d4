"""One diagnosis for a column of numbers: which values lie apart, and what would explain them.

A value is *far* where the column's own tail, however long, would not reach it. Many far values
are a second kind of row, unless one factor brings them all home or they are one value.
"""

from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.outliers import UNITS, tail_cuts

FEWEST_VALUES = 10
#: A fault in a larger share of the rows is a habit of the column, and needs an explanation.
FEW = 0.01
#: A bound, such as zero, has this many values just within it for each one that lies beyond.
SHARP = 10
FACTORS = np.concatenate([10.0 ** np.r_[-9:0, 1:10], UNITS, 1 / UNITS])
IS_POWER = ~np.isin(FACTORS, [UNITS, 1 / UNITS])
QUARTILES = (0.25, 0.5, 0.75)
#: The quartiles of a narrow column, such as people's heights, lie within this factor.
NARROW = 1.2


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """One entry a row."""

    far: Bools
    factor: Floats  # that mends a group of far values, and otherwise NaN
    code: Bools  # whether it is one far value in several rows, or a zero, and so may mean "missing"


def few(count: int) -> float:
    """The most rows of so many that a fault can have and still be an exception."""
    return max(FEW * count, 3)


def diagnose(values: Floats, groupings: list[Ints], *, amount: bool) -> Diagnosis:
    """``amount`` says that zero and ratios have a meaning, which they lack for dates.

    A class of the ``groupings`` may lie apart by its nature. In each, 0 is no class.
    """
    count = len(values)
    found = Diagnosis(np.zeros(count, bool), np.full(count, np.nan), np.zeros(count, bool))
    rows = np.flatnonzero(~np.isnan(values))
    if len(rows) < FEWEST_VALUES:
        return found
    if amount:
        _below_zero(values, found)
        rows = rows[~found.far[rows]]
    sizes = amount and not (values[rows] < 0).any()
    rows = rows[values[rows] > 0] if sizes else rows
    rows = rows[np.argsort(values[rows], kind="stable")]
    ordered = values[rows]
    if len(rows) < FEWEST_VALUES or ordered[0] == ordered[-1]:
        return found

    # Sizes cannot fall far below their median, except in logarithms.
    for end, line in ((rows[::-1], -ordered[::-1]), (rows, np.log(ordered) if sizes else ordered)):
        if not (cuts := tail_cuts(line)).size:
            continue
        apart, rest = end[: cuts[-1]], values[end[cuts[-1] :]]
        own_kind = _fill_classes(apart, groupings)
        factor = shared_factor(values[apart], rest, own_kind=own_kind) if sizes else None
        if factor:
            found.factor[apart[_among(values[apart] * factor, rest)]] = factor
        elif not own_kind and _is_pile(values[apart], rest):
            found.code[apart] = True
        elif own_kind or len(apart) > few(len(rows)):
            apart = end[: cuts[cuts <= min(few(len(rows)), cuts[-1] - 1)].max(initial=0)]
        found.far[apart] = True
    return found


def shared_factor(apart: Floats, rest: Floats, *, own_kind: bool) -> float | None:
    """The power of ten, or the unit, that makes three or more values look like the rest.

    Some factor would bring any values among the others. So the more there are, the wider the
    column, or if they are of their ``own_kind``, the closer it must bring the two medians.
    """
    low, middle, high = np.quantile(rest, QUARTILES)
    own_low, own_middle, own_high = np.quantile(apart, QUARTILES)
    medians, is_narrow, is_minority = (
        own_middle * FACTORS,
        high < 2 * low,
        4 * len(apart) < len(rest),
    )
    misses, central = np.abs(np.log(medians / middle)), (low <= medians) & (medians <= high)
    if len(apart) < FEWEST_VALUES and not own_kind:
        fits = IS_POWER & (_among(medians, rest) if rest.max() < 10 * rest.min() else central)
    elif is_narrow and is_minority:
        fits = central & (IS_POWER | (high < NARROW * low))
    else:
        fits = (
            IS_POWER & (misses < np.log(NARROW) / 2) & (is_narrow or is_minority) & (not own_kind)
        )
    is_wider = len(apart) >= FEWEST_VALUES and own_high / own_low > (high / low) ** 2
    if len(np.unique(apart)) < 3 or is_wider or not fits.any():
        return None
    best = FACTORS[fits][misses[fits].argmin()]
    return float(best) if _among(apart * best, rest).mean() > 2 / 3 else None


def _among(values: Floats, rest: Floats) -> Bools:
    """Within the range of the rest, which a few more values would widen a little."""
    margin = np.subtract(*np.quantile(np.log(rest), [0.75, 0.25])) / 2
    return np.asarray(np.abs(np.log(values / values.clip(rest.min(), rest.max()))) <= margin)


def breaches(margins: Floats) -> Bools:
    """The few margins below zero, if zero is a sharp bound and not just the end of a tail.

    Many margins come close to such a bound, and those that pass it do so by much.
    """
    beyond, within = margins < 0, margins[margins >= 0]
    if not 0 < beyond.sum() <= few(len(within)) or len(within) < SHARP**2:
        return np.zeros(len(margins), bool)
    near, middle = np.quantile(within, [0.05, 0.5])
    mirrored = np.count_nonzero((within > 0) & (within <= -np.median(margins[beyond])))
    sharp = near <= middle / 4 and mirrored >= max(SHARP * beyond.sum(), len(within) / SHARP)
    return np.asarray(beyond & sharp)


def clear_of_zero(values: Floats, share: float) -> bool:
    """Whether 95% of the positive values pass this share of their median, and all a third of it."""
    positive = values[values > 0]
    if not _is_measure(positive):
        return False
    least, low, middle = np.quantile(positive, [0, 0.05, 0.5])
    is_count = least <= 2 * np.diff(np.unique(positive)).min()
    return bool(low > share * middle and least > share * middle / 3 and not is_count)


def _below_zero(values: Floats, found: Diagnosis) -> None:
    """Marks slips of the sign, and zeros or a lone negative value that may stand for a gap."""
    negative, zero, count = values < 0, values == 0, int(np.isfinite(values).sum())
    if not (negative.any() or zero.any()) or 3 * negative.sum() > count:
        return
    loosely, is_habit = clear_of_zero(values, 1 / 4), negative.sum() > few(count)
    rest, lows = values[values >= 0], values[negative]
    if len(lows) > 1 and np.ptp(lows) == 0 and lows[0] % 1 == 0 and _is_measure(rest):
        # A count that truly went below zero would pass through zero.
        is_apart = not zero.any() or len(lows) > 2 * len(rest) / len(np.unique(rest))
        found.code[negative] = loosely or (is_habit and is_apart)
    # A small step below zero, as in one year of deflation, is no slip of the sign.
    mirrored = negative & (loosely and (-lows >= np.quantile(rest, 0.05)).all())
    found.far[:] = found.code | breaches(values) | (mirrored & ~is_habit)
    # Many zeros can be checked against the other columns, and a few must speak for themselves.
    clear = loosely if zero.sum() >= 3 * FEWEST_VALUES else clear_of_zero(values, 1 / 2)
    if clear and found.far[negative].all() and 3 * zero.sum() < 2 * count:
        found.far[zero] = found.code[zero] = True


def _is_pile(apart: Floats, rest: Floats) -> bool:
    """Whether they are one value, all nines or commoner than any value of the measurement."""
    if len(apart) < 2 or np.ptp(apart) > 0 or not _is_measure(rest):
        return False
    repeats = np.unique(rest, return_counts=True)[1]
    return bool(set(f"{abs(apart[0]):g}") <= set("9.") or len(apart) > repeats.max())


def _is_measure(values: Floats) -> bool:
    return len(np.unique(values)) >= FEWEST_VALUES


def _fill_classes(rows: Ints, groupings: list[Ints]) -> bool:
    """Whether most of these rows are in classes that have hardly any others."""
    for codes in groupings:
        inside = np.bincount(codes[rows], minlength=codes.max() + 1)
        filled = inside >= 0.9 * np.bincount(codes)
        if 2 * inside[1:][filled[1:]].sum() > len(rows):
            return True
    return False


def stand_for_gaps(values: Floats, ranks: Floats, own: int, groupings: list[Ints]) -> bool:
    """Whether the rows with a zero in column ``own`` look like any others, as gaps often do.

    True zeros are marked out by a class or by another column, or lie where the small values do.
    ``ranks`` has those of all columns, from −½ to ½, with 0 at gaps and at suspect zeros.
    """
    zeros = values == 0
    if _fill_classes(np.flatnonzero(zeros), groupings):
        return False
    known = ranks[~zeros]
    target, others = known[:, own], np.arange(ranks.shape[1]) != own
    shifts = ranks[zeros].mean(axis=0) - known.mean(axis=0)
    if zeros.sum() >= FEWEST_VALUES and np.abs(shifts[others]).max(initial=0) > 1 / 3:
        return False
    if zeros.mean() <= 5 * FEW and clear_of_zero(values, 1 / 2):
        return True
    # How far each column moves in the rows of the smallest values.
    small = known[target <= np.quantile(target, 0.25)].mean(axis=0) - known.mean(axis=0)
    best = np.abs(small * others).argmax()
    telling = others[best] and abs(small[best]) > 0.15 + 1 / np.sqrt(len(known)) / 2
    return bool(telling and abs(shifts[best] / small[best]) < 0.5)


def cap(values: Floats) -> float | None:
    """A value at an end of a measurement that far more rows have than any value near it."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    for end in (slice(None), slice(None, None, -1)) if len(distinct) >= 2 * FEWEST_VALUES else ():
        value, own = distinct[end][0], counts[end]
        # Counts, shares and percentages end at these by their nature.
        natural = abs(value) in (0, 1, 100)
        if not natural and own[0] >= max(FEWEST_VALUES, few(len(values)) / 2, 5 * own[1:11].max()):
            return float(value)
    return None
