"""Values that lie apart in their own column, whatever the rest of their row holds."""

import numpy as np

from critickit.auditing.cell_model import column_quantiles
from critickit.core.arrays import Bools, Floats, Ints

#: A zero is a likely placeholder where at most this share are zero, this far below the rest.
RARE_ZEROS, ZERO_GAP = 0.05, 1.0
#: A value is detached beyond a gap of so many times the width between these quantiles.
BULK, WIDE_GAP = np.array([0.15, 0.85]), 2.0
#: Medians within this factor are alike.
SAME_MEDIAN = 1.1
#: A value towers if it is so many times as far from the median as any other.
TOWERING = 5.0


def placeholder_values(numbers: Floats, scaled: Floats) -> Bools:
    """Rare zeros and negatives far below a positive column. Zeros often come several to a row."""
    low, positive = numbers <= 0, numbers > 0
    least = np.where(positive, scaled, np.inf).min(axis=0)
    rare = low.sum(axis=0) <= RARE_ZEROS * positive.sum(axis=0)
    apart = least - np.where(low, scaled, -np.inf).max(axis=0) > ZERO_GAP
    # A slip of the sign, or a code, is no small step below zero.
    lowest = np.where(positive, numbers, np.inf).min(axis=0)
    signed = ((numbers < 0) & (numbers > -lowest) & (numbers % 1 > 0)).any(axis=0)
    return np.asarray(low & rare & apart & ~signed)


def detached_values(numbers: Floats) -> Bools:
    """Values that a wide gap parts from the bulk of their column, in logarithms if it is positive.

    A rare zero or negative is detached where the positive values keep well clear of zero.
    """
    positive = np.where(numbers > 0, numbers, np.nan)
    of_sizes = (numbers <= 0).mean(axis=0) < RARE_ZEROS
    values = np.where(of_sizes | ~(numbers < 0).any(axis=0), np.log(positive), numbers)
    least, middle = column_quantiles(positive, np.array([0, 0.5]))
    clear = of_sizes & (least > middle / 4) & (least != 1)
    return np.asarray(beyond_gap(values) | (clear & (numbers <= 0)))


def beyond_gap(values: Floats) -> Bools:
    low, high = column_quantiles(values, BULK)
    ordered = np.sort(values, axis=0)
    wide = (np.diff(ordered, axis=0) > WIDE_GAP * (high - low)) & (high > low)
    floor = np.where(wide & (ordered[1:] <= low), ordered[1:], -np.inf).max(axis=0)
    ceiling = np.where(wide & (ordered[:-1] >= high), ordered[:-1], np.inf).min(axis=0)
    return np.asarray((values < floor) | (values > ceiling))


def towering_values(numbers: Floats) -> Bools:
    """The one value that dwarfs all others of a signed column, and that straightening draws in."""
    sizes = np.nan_to_num(np.abs(numbers - column_quantiles(numbers, np.array([0.5]))))
    signed = (numbers < 0).mean(axis=0) >= RARE_ZEROS
    return np.asarray(signed & (sizes > TOWERING * np.partition(sizes, -2, axis=0)[-2]))


def masking_values(numbers: Floats, detached: Bools, groupings: list[Ints]) -> Bools:
    """Detached values that would excuse each other in a fit, and that nothing else accounts for.

    A row that is detached in several columns may be a true extreme. So may a whole class, unless
    it differs from the rest by just a power of ten, as a site with a unit of its own does.
    """
    alone = detached & (detached.sum(axis=1) == 1)[:, None]
    masking = alone & (2 * alone.sum(axis=0) > np.maximum(detached.sum(axis=0), 2))
    places = np.flatnonzero(masking.any(axis=0))
    for place in places[~_rescaled(numbers[:, places], detached[:, places])].tolist():
        for codes in groupings:
            share = np.bincount(codes, detached[:, place]) / np.bincount(codes).clip(min=1)
            masking[:, place] &= share[codes] < 0.5
    return np.asarray(masking)


def _rescaled(numbers: Floats, detached: Bools) -> Bools:
    """The columns whose detached values have the median of the others, but for a power of ten."""
    logs = np.log10(np.where(numbers > 0, numbers, np.nan))
    own, rest = (
        column_quantiles(np.where(rows, logs, np.nan), np.array([0.5]))[0]
        for rows in (detached, ~detached)
    )
    power = (own - rest).round()
    return np.asarray((power != 0) & (np.abs(own - rest - power) < np.log10(SAME_MEDIAN)))
