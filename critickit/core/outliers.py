"""Outliers, and the errors of decimal point or unit that would explain them.

Beside a reference sample, a value is far beyond that sample's ``fences``. A sample that stands
alone may have a long tail by nature, so ``tail_cuts`` asks whether that tail would reach the value.
"""

import numpy as np

from critickit.core.arrays import Floats, Ints

#: A far value lies this many times as far out as the bulk does.
FAR = 3
#: A small sample says less of its tail, so at this many values the outlier threshold doubles.
FEW_ROWS = 60
#: In logs, the gap to an outlier exceeds TAIL_SCALES times the scale of the next TAIL values.
TAIL_SCALES, TAIL = 5.0, 15
#: Inches in centimetres, feet in inches, and minutes in seconds. Nearer units are never far.
UNITS = np.array([2.54, 12, 60])


def fences(low: float, high: float, widths: float = FAR) -> tuple[float, float]:
    """Tukey's fences, so many widths beyond a bulk with these ends. A constant bulk has none.

    >>> fences(10, 20)
    (-20, 50)
    """
    reach = widths * (high - low) or np.inf
    return low - reach, high + reach


def tail_cuts(ordered: Floats) -> Ints:
    """Each k for which the k lowest of these ascending values are far from the others.

    The logarithms of a tail's distances from the median fall by steps that are about exponential,
    with a scale that Hill's estimator gives. A tenth as many stragglers may lie within the jump.

    >>> tail_cuts(np.r_[-900, -800, 0:100]).tolist()
    [2]
    """
    offsets = ordered[len(ordered) // 2] - ordered
    if not offsets.any():
        return np.empty(0, np.intp)
    steps = np.diff(ordered)
    # Rounded values may lie one step further apart than they seem to.
    distances = np.abs(offsets) + steps[steps > 0].min() * (steps == 0).any()
    floor = np.median(distances[offsets != 0])
    logs = np.log(np.where(offsets > 0, distances / floor, 1).clip(min=1))
    cuts = np.arange(1, len(ordered) // 2)
    after = cuts + cuts // 10
    ends = np.minimum(after + TAIL, np.count_nonzero(logs)).clip(min=after)
    sums = np.append(0, logs.cumsum())
    scales = (sums[ends] - sums[after]) / np.maximum(ends - after, 1) - logs[ends]
    jumps, least = logs[cuts - 1] - logs[after], np.log(FAR * (1 + FEW_ROWS / len(ordered)))
    is_far = (jumps > np.maximum(least, TAIL_SCALES * scales)) & (steps[cuts - 1] > 0)
    return 1 + np.flatnonzero(is_far)


def nearest_power(ratios: Floats | float) -> Floats:
    """The power of ten that is nearest to the size of each ratio, in logarithms."""
    return np.asarray(10 ** np.log10(np.abs(ratios).clip(1e-100, 1e100)).round())


def slip_factor(ratio: float, tolerance: float) -> float | None:
    """The power of ten or the unit that is nearest to a ratio, if within this log tolerance.

    >>> slip_factor(93, 0.1), slip_factor(2.5, 0.1), slip_factor(5, 0.1)
    (100.0, 2.54, None)
    """
    factors = np.r_[nearest_power(ratio), UNITS, 1 / UNITS]
    misses = np.abs(np.log(factors / ratio))
    return float(factors[misses.argmin()]) if misses.min() <= tolerance else None
