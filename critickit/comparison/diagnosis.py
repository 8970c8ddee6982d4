"""Which simple change explains how two samples of numbers differ. Both are sorted, with no gaps."""

import math
from typing import Any, NamedTuple

import numpy as np

from critickit.comparison.marginals import FEWEST_TELLING, TAIL, fences, imbalance
from critickit.core.arrays import Floats

LARGEST_FACTOR = 1e100
#: From these KS distances on, a factor or an offset is sought, and then both together.
APART, DISJOINT = 0.5, 0.9
#: An imbalance that chance gives about once in fifty times.
CLEAR = 4
#: A factor or an offset is fitted to at most about so many quantiles.
MOST_FITTED = 4000
#: The shares of all values at which the two distribution functions are compared.
_CUTS = np.concatenate([[0.001, 0.003, 0.01, 0.025], np.arange(1, 11) / 20])


class Conversion(NamedTuple):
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


def by_chance(old: Floats, new: Floats) -> float:
    """The KS distance that samples of one distribution reach once in a hundred times."""
    return 1.63 * math.sqrt(1 / len(old) + 1 / len(new))


def conversion(old: Floats, new: Floats, *, scalable: bool = True) -> Conversion | None:
    """The factor or offset, or else both, by which the old values become the new, if far apart.

    Each is the roundest number within its error, so a change of unit, sign or zone shows as such.
    """
    old, new = (each[:: len(each) // MOST_FITTED + 1] for each in (old, new))
    sizes = [each[each != 0] for each in (old, new)]  # no factor moves a zero
    if min(len(np.unique(each)) for each in sizes) < 3 or (apart := ks_distance(*sizes)) < APART:
        return None
    slack = 0.02 * float(np.ptp(np.quantile(new, [0.1, 0.9]))) + 1e-9 * abs(new[len(new) // 2])

    def misfit(each: Conversion) -> float:
        return ks_distance(np.sort(each.factor * old + each.offset), new, slack)

    candidates = [Conversion(1, shortest(*_shift(old, new)))]
    if scalable:
        sign = -1 if np.sign(sizes[0]).mean() * np.sign(sizes[1]).mean() < -0.1 else 1
        log, error = _shift(*(np.sort(np.log(np.abs(each))) for each in sizes))
        candidates.append(Conversion(sign * _round_factor(log, error)))
    candidates = [min(candidates, key=misfit)]
    if scalable and apart >= DISJOINT and old.std() and new.std():
        error = math.sqrt(1 / len(old) + 1 / len(new))
        factor = _round_factor(math.log(new.std() / old.std()), error)
        candidates.append(Conversion(factor, shortest(*_shift(factor * old, new))))
    tolerance = min(by_chance(old, new) + 0.05 * apart, apart / 2)
    return next((each for each in candidates if misfit(each) <= tolerance), None)


def unwrapped(old: Floats, new: Floats, period: float) -> tuple[Floats, Floats]:
    """Values on a circle, such as times of day, each set laid out about its circular mean."""
    first, second = (
        float(np.angle(np.exp(2j * np.pi * each / period).mean())) * period / (2 * np.pi)
        for each in (old, new)
    )

    def about(centre: float, values: Any) -> Any:
        return centre + (values - centre + period / 2) % period - period / 2

    return np.sort(about(first, old)), np.sort(about(about(first, second), new))


def rounding(old: Floats, new: Floats) -> tuple[float, Floats] | None:
    """The power of ten to which the new values are rounded or cut, and the old ones so treated."""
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
            fits = min(left) <= max(by_chance(old, new), ks_distance(old, new) / 2)
            return (float(step), ways[int(np.argmin(left))]) if fits else None
    return None


def point_mass(old: Floats, new: Floats) -> float | None:
    """A value that has become far more common, or less, and not as part of a wider shift."""
    values, rows = np.unique(np.concatenate([old, new]), return_counts=True)
    values, rows = values[rows >= FEWEST_TELLING], rows[rows >= FEWEST_TELLING]
    second = new.searchsorted(values, "right") - new.searchsorted(values)
    scores = imbalance(second, rows, len(new) / (len(old) + len(new)))
    if not values.size or scores.max() < CLEAR + np.log(len(values)) / 2:
        return None
    best = scores.argmax()
    was, now = (rows - second) / len(old), second / len(new)
    rest = [each[each != values[best]] for each in (old, new)]
    if not min(map(len, rest)):
        return float(values[best])
    gain, apart = now[best] - was[best], ks_distance(old, new)
    rivals = np.delete(scores * ((now - was) * gain > 0), best).max(initial=0)
    at_an_end = not min(rest[0][0], rest[1][0]) < values[best] < max(rest[0][-1], rest[1][-1])
    stands_out = scores[best] > 2 * rivals and 4 * gain > apart - by_chance(old, new)
    arrived = now[best] > 5 * was[best] and (
        stands_out or (at_an_end and 2 * gain > apart - by_chance(old, new))
    )
    explains = abs(gain) > 0.2 * min(was[best], now[best]) and ks_distance(*rest) < apart / 2
    return float(values[best]) if arrived or explains else None


def far_values(own: Floats, other: Floats) -> Floats:
    """The values of one set that lie far from the bulk of both, if the other has clearly fewer."""
    low, high = fences(*np.quantile(other, [TAIL, 1 - TAIL]))
    near = own[(own >= low) & (own <= high)]
    if 2 * len(near) < len(own):
        return own[:0]
    own_low, own_high = fences(*np.quantile(near, [TAIL, 1 - TAIL]))
    far, theirs = (x[(x < min(low, own_low)) | (x > max(high, own_high))] for x in (own, other))
    score = imbalance(len(far), len(far) + len(theirs), len(own) / (len(own) + len(other)))
    return far if score >= CLEAR and len(far) / len(own) > 2 * len(theirs) / len(other) else own[:0]


def shape(old: Floats, new: Floats) -> Shape:
    """Whether the distribution functions part in the middle, at both ends, or at one."""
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
    level = 1 - quoted_depth(1 - low) if below[best] > 0.5 else quoted_depth(high)
    return Shape(tail=way, level=level, cut=float(cuts[best]))


def quoted_depth(share: float) -> float:
    """The round share of the values at whose quantile a tail of this share shows well."""
    return next((each for each in (0.1, 0.05, 0.01, 0.005, 0.001) if each <= 0.6 * share), 0)


def _round_factor(log: float, error: float) -> float:
    """The roundest factor, or reciprocal of one, whose logarithm is within the error of this."""
    size = math.exp(min(abs(log), math.log(LARGEST_FACTOR)))
    return float(shortest(size, size * error) ** math.copysign(1, log))


def _shift(old: Floats, new: Floats) -> tuple[float, float]:
    """The difference between the means of the middle halves, and how far chance may move it."""
    halves = [each[len(each) // 4 : len(each) - len(each) // 4] for each in (old, new)]
    error = math.hypot(*(2 * np.ptp(each) / math.sqrt(len(each)) for each in halves))
    return float(halves[1].mean() - halves[0].mean()), error


def shortest(value: float, error: float) -> float:
    """The number of fewest digits within the error."""
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 12))
    return next((each for each in rounded if abs(each - value) <= error), value)
