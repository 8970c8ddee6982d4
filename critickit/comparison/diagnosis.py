"""Which simple change explains how two samples of numbers differ. Both are sorted, with no gaps."""

import math
from typing import Any, NamedTuple

import numpy as np

from critickit.comparison.marginals import FEWEST_SCANNED, TAIL, log_likelihood_ratio
from critickit.core.arrays import Floats
from critickit.core.outliers import fences, slip_factor

LARGEST_FACTOR = 1e100
#: From these KS distances on, a factor or an offset is sought, and then both together.
APART, DISJOINT = 0.5, 0.9
#: A log likelihood ratio that chance gives about once in fifty times.
CLEAR = 4
#: A share that grows or shrinks by this factor is an abrupt change, and not mere drift.
SUDDEN = 5
#: A factor within this share of a power of ten, or of a unit such as 2.54, is taken for that.
SLIP = 0.03
#: A factor or an offset is fitted to at most about so many quantiles.
MOST_FITTED = 4000
#: The shares of all values at which the two distribution functions are compared.
_CUTS = np.concatenate([[0.001, 0.003, 0.01, 0.025], np.arange(1, 11) / 20])


class Affine(NamedTuple):
    """new ≈ factor × old + offset."""

    factor: float
    offset: float = 0.0


class Shape(NamedTuple):
    """Each is 1 or −1 where that part of the distribution has risen or fallen, and else 0."""

    location: int = 0
    spread: int = 0
    tail: int = 0
    #: The level of the quantile at which that tail has moved.
    level: float = 0.5
    #: The last value before the place at which the two tails part most clearly.
    cut: float = math.nan


def ks_distance(old: Floats, new: Floats, slack: float = 0) -> float:
    """The KS distance, where values that differ by at most ``slack`` count as equal."""
    return max(
        float(
            np.max(np.arange(1, len(a) + 1) / len(a) - b.searchsorted(a + slack, "right") / len(b))
        )
        for a, b in ((old, new), (new, old))
    )


def ks_critical(old: Floats, new: Floats) -> float:
    """The critical KS distance at 1%: what two samples of one distribution seldom exceed."""
    return 1.63 * math.sqrt(1 / len(old) + 1 / len(new))


def affine_fit(old: Floats, new: Floats, *, scalable: bool = True) -> Affine | None:
    """Fit a factor or an offset, or else both, that maps old values to new ones far from them.

    Each is the roundest number within its error, so a change of unit, sign or zone shows as such.
    """
    old, new = (each[:: len(each) // MOST_FITTED + 1] for each in (old, new))
    sizes = [each[each != 0] for each in (old, new)]  # no factor moves a zero
    if min(len(np.unique(each)) for each in sizes) < 3 or (apart := ks_distance(*sizes)) < APART:
        return None
    slack = 0.02 * float(np.ptp(np.quantile(new, [0.1, 0.9]))) + 1e-9 * abs(new[len(new) // 2])

    def misfit(each: Affine) -> float:
        return ks_distance(np.sort(each.factor * old + each.offset), new, slack)

    candidates = [Affine(1, shortest(*_shift(old, new)))]
    if scalable:
        sign = -1 if np.sign(sizes[0]).mean() * np.sign(sizes[1]).mean() < -0.1 else 1
        log, error = _shift(*(np.sort(np.log(np.abs(each))) for each in sizes))
        candidates.append(Affine(sign * _round_factor(log, error)))
    candidates = [min(candidates, key=misfit)]
    if scalable and apart >= DISJOINT and old.std() and new.std():
        error = math.sqrt(1 / len(old) + 1 / len(new))
        factor = _round_factor(math.log(new.std() / old.std()), error)
        candidates.append(Affine(factor, shortest(*_shift(factor * old, new))))
    tolerance = min(ks_critical(old, new) + 0.05 * apart, apart / 2)
    return next((each for each in candidates if misfit(each) <= tolerance), None)


def unwrapped(old: Floats, new: Floats, period: float) -> tuple[Floats, Floats]:
    """Unwrap circular values, such as times of day, about each set's circular mean."""
    first, second = (
        float(np.angle(np.exp(2j * np.pi * each / period).mean())) * period / (2 * np.pi)
        for each in (old, new)
    )

    def about(centre: float, values: Any) -> Any:
        return centre + (values - centre + period / 2) % period - period / 2

    return np.sort(about(first, old)), np.sort(about(about(first, second), new))


def rounding(old: Floats, new: Floats) -> tuple[float, Floats] | None:
    """The power of ten to which the new values are rounded, and the old ones rounded likewise."""
    width = float(np.ptp(np.quantile(old, [TAIL, 1 - TAIL])))
    if not width or new[0] == new[-1]:
        return None
    for step in 10.0 ** (math.ceil(math.log10(width)) - np.arange(3)):
        old_whole, new_whole = (
            np.mean(abs(x / step - np.rint(x / step)) < 1e-6) for x in (old, new)
        )
        if new_whole > 0.99 and old_whole < 0.9:
            ways = [(way(old / step) * step).round(12) for way in (np.rint, np.trunc)]
            left = [ks_distance(each, new, step / 2) for each in ways]
            fits = min(left) <= max(ks_critical(old, new), ks_distance(old, new) / 2)
            return (float(step), ways[int(np.argmin(left))]) if fits else None
    return None


def point_mass(old: Floats, new: Floats) -> float | None:
    """Find a single value whose share has changed sharply, and not as part of a wider shift."""
    values, rows = np.unique(np.concatenate([old, new]), return_counts=True)
    values, rows = values[rows >= FEWEST_SCANNED], rows[rows >= FEWEST_SCANNED]
    second = new.searchsorted(values, "right") - new.searchsorted(values)
    scores = log_likelihood_ratio(second, rows, len(new) / (len(old) + len(new)))
    if not values.size or scores.max() < CLEAR + np.log(len(values)) / 2:
        return None
    best, was, now = scores.argmax(), (rows - second) / len(old), second / len(new)
    value, gain, apart = float(values[best]), now[best] - was[best], ks_distance(old, new)
    rest = [each[each != value] for each in (old, new)]
    if not min(map(len, rest)):
        return value
    # Either the sets agree far better without it,
    if abs(gain) > min(was[best], now[best]) / SUDDEN and ks_distance(*rest) < apart / 2:
        return value
    # or it has appeared, at an end or ahead of all other values, and is a fair part of the change.
    rivals = np.delete(scores * (now > was), best).max(initial=0)
    at_an_end = not min(rest[0][0], rest[1][0]) < value < max(rest[0][-1], rest[1][-1])
    beyond_chance = apart - ks_critical(old, new)
    leading = scores[best] > 2 * rivals and gain > beyond_chance / 4
    capping = at_an_end and gain > beyond_chance / 2
    return value if now[best] > SUDDEN * was[best] and (leading or capping) else None


def far_values(own: Floats, other: Floats) -> Floats:
    """The values of one set beyond the fences of both, if the other set has clearly fewer."""
    low, high = fences(*np.quantile(other, [TAIL, 1 - TAIL]))
    near = own[(own >= low) & (own <= high)]
    if 2 * len(near) < len(own):
        return own[:0]
    own_low, own_high = fences(*np.quantile(near, [TAIL, 1 - TAIL]))
    far, theirs = (x[(x < min(low, own_low)) | (x > max(high, own_high))] for x in (own, other))
    share = len(own) / (len(own) + len(other))
    clear = log_likelihood_ratio(len(far), len(far) + len(theirs), share) >= CLEAR
    return far if clear and len(far) / len(own) > 2 * len(theirs) / len(other) else own[:0]


def look_swapped(a: Floats, new_a: Floats, b: Floats, new_b: Floats) -> bool:
    """Whether each of two columns' old values match the other's new values, and not its own."""
    if not min(map(len, (a, b, new_a, new_b))) or len(np.union1d(a, b)) <= 2:
        return False  # two flags trade their shares too easily
    if len(a) == len(b) and np.allclose(a + b[::-1], a[0] + b[-1]):
        return False  # so do a probability and its complement
    return all(
        ks_distance(old, new) < min(ks_critical(old, new), ks_distance(own, new) / 2)
        for old, own, new in ((b, a, new_a), (a, b, new_b))
    )


def shape(old: Floats, new: Floats) -> Shape:
    """Classify a change as location, spread or tail, by the z-scores of the gap between ECDFs."""
    pooled = np.sort(np.concatenate([old, new]))
    cuts = np.unique(np.quantile(pooled, [*_CUTS, *(1 - _CUTS)], method="lower"))
    cuts = cuts[cuts < pooled[-1]] if cuts[0] < pooled[-1] else pooled[:1]
    was, now, below = (each.searchsorted(cuts, "right") / len(each) for each in (old, new, pooled))
    error = math.sqrt(1 / len(old) + 1 / len(new))
    z = (was - now) / (error * np.sqrt(below * (1 - below)) + 1e-12)  # positive where new is higher
    best, middle = np.abs(z).argmax(), z[np.abs(below - 0.5).argmin()]
    top, way = abs(z[best]), 1 if z[best] > 0 else -1
    for spread in (1, -1):
        ends = (-spread * z[below <= 0.4]).max(initial=0), (spread * z[below >= 0.6]).max(initial=0)
        if min(ends) > min(max(2.5, 0.15 * top), 0.6 * top):
            mean = (new.mean() - old.mean()) / (pooled.std() * error)
            moved = mean * middle > 0 and min(abs(mean), abs(middle)) > max(3, top / 3)
            return Shape(location=int(np.sign(middle)) * bool(moved), spread=spread)
    other_half = (way * z[(below > 0.5) != (below[best] > 0.5)]).max(initial=0)
    if way * middle >= 0.4 * top or other_half >= max(3, 0.4 * top):
        return Shape(location=way)
    low, high = sorted([was[best], now[best]])
    level = 1 - _quoted_depth(1 - low) if below[best] > 0.5 else _quoted_depth(high)
    return Shape(tail=way, level=level, cut=float(cuts[best]))


def _quoted_depth(share: float) -> float:
    """A round level whose quantile lies well within a tail of this share."""
    return next((each for each in (0.1, 0.05, 0.01, 0.005, 0.001) if each <= 0.6 * share), 0)


def _round_factor(log: float, error: float) -> float:
    """Round exp(log) to a power of ten or unit ratio if close, or else to the fewest digits."""
    size = math.exp(min(abs(log), math.log(LARGEST_FACTOR)))
    factor = slip_factor(size, min(error, SLIP)) or shortest(size, size * error)
    return float(factor ** math.copysign(1, log))


def _shift(old: Floats, new: Floats) -> tuple[float, float]:
    """The difference between the interquartile means, and about three of its standard errors."""
    halves = [each[len(each) // 4 : len(each) - len(each) // 4] for each in (old, new)]
    error = math.hypot(*(2 * np.ptp(each) / math.sqrt(len(each)) for each in halves))
    return float(halves[1].mean() - halves[0].mean()), error


def shortest(value: float, error: float) -> float:
    """Round a value to the fewest significant digits that keep it within ``error``."""
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 12))
    return next((each for each in rounded if abs(each - value) <= error), value)
