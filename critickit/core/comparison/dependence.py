"""How rows fail to be independent draws: they are shared, they come in groups, or they drift."""

import numpy as np
from scipy import fft

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import seeded_rows
from critickit.core.ranks import ranks

#: So many standard errors are beyond chance: once, and where both sets must show them.
CLEAR, CLEAR_TWICE = 3.3, 2.5
#: A steady trend moves half as far within each of two equal sets as it does between them.
TREND_SHARE = 0.4
#: A set of so many rows would show its drift.
LONG = 100
#: In each set. Fewer are classes that came or went.
FEWEST_GROUPS = 6


def shared_rows(keys: Ints, after: Bools) -> Bools:
    """The rows with a copy in the other set, if there are more than a random split would give.

    Equal rows have equal ``keys``, which count from 0.
    """
    sizes = np.bincount(keys)
    shared = np.bincount(keys, after) % sizes > 0
    chance = 1 - after.mean() ** sizes - (1 - after.mean()) ** sizes
    beyond = shared.sum() - chance.sum() > CLEAR * np.sqrt(chance @ (1 - chance) + 1)
    return np.asarray(shared[keys] & beyond)


def unshared_share(keys: Ints, after: Bools) -> float:
    """The total variation between the rows as they are, which no measure of change can exceed."""
    old, new = (np.bincount(keys, rows) / rows.sum() for rows in (~after, after))
    return float(np.abs(new - old).sum() / 2)


def telling_rows(keys: Ints, after: Bools, seed: int) -> Ints:
    """Where the sets share rows, those that can show a difference.

    A row that both sets have equally often is no evidence, and would only hide the others. But a
    set that has fewer rows of its own is filled up from them, to stand for the rows that stayed.
    """
    old, new = (np.bincount(keys, rows) for rows in (~after, after))
    own = (old != new)[keys]
    sizes = np.bincount(after[own], minlength=2)
    shared = np.flatnonzero(~own & (after == sizes.argmin()))
    wanted = int(np.ptp(sizes)) if sizes.min() > 1 else len(shared)
    own[shared[seeded_rows(len(shared), wanted, seed)]] = True
    return np.flatnonzero(own) if sizes.any() else np.arange(len(keys))


def kept_apart(keys: Ints, after: Bools) -> bool:
    """Whether each set has groups of rows with equal keys, which chance would have divided."""
    sizes = np.bincount(keys)
    shares = np.bincount(keys, after)[sizes > 1] / sizes[sizes > 1]
    sizes = sizes[sizes > 1]
    chance = 1 - after.mean() ** sizes - (1 - after.mean()) ** sizes
    several = min(np.sum(shares == 0), np.sum(shares == 1)) >= FEWEST_GROUPS
    return bool(
        several and 2 * sizes.sum() > len(keys) and 5 * np.sum(shares % 1 > 0) < chance.sum()
    )


def drift_explains(series: Floats, after: Bools) -> bool:
    """Whether the series drifts within the sets, by enough to pass for a change between them.

    One steady set speaks against that: what moves in the other is then the change itself.
    """
    ranked = ranks(series)
    sides = ranked[~after], ranked[after]
    clear = CLEAR_TWICE if min(map(len, sides)) >= LONG else CLEAR
    taus, trends = [inflation(each) for each in sides], [_trend(each, clear) for each in sides]
    drifts = [tau > 1 or trend > 0 for tau, trend in zip(taus, trends, strict=True)]
    steady = [len(each) >= LONG and not moves for each, moves in zip(sides, drifts, strict=True)]
    if any(steady) or not any(drifts):
        return False
    step = abs(sides[1].mean() - sides[0].mean())
    error = ranked.std() * np.sqrt(taus[0] / len(sides[0]) + taus[1] / len(sides[1]))
    return bool(step < CLEAR * error or max(trends) > TREND_SHARE * step)


def _trend(series: Floats, clear: float) -> float:
    """How far the mean moves from the first half to the second; 0 unless that is beyond chance."""
    first, second = np.array_split(series, 2)
    step = abs(float(second.mean() - first.mean()))
    return step if step > clear * series.std() * np.sqrt(4 / len(series)) else 0


def inflation(series: Floats) -> float:
    """How many consecutive rows are worth one independent row; 1 unless that is beyond chance.

    This is 1 + 2 Σ ρ_k, summed while pairs of autocorrelations stay positive (Geyer, 1992).
    """
    n, centred = len(series), series - series.mean()
    if not centred.any():
        return 1.0
    covariances = fft.irfft(np.abs(fft.rfft(centred, 2 * n)) ** 2)[: n - n % 2]
    pairs = (covariances / covariances[0]).reshape(-1, 2).sum(axis=1)
    used = int(np.append(pairs <= 0, True).argmax())
    tau = 2 * float(pairs[:used].sum()) - 1
    return tau if tau - 1 > CLEAR * 2 * np.sqrt(2 * used / n) else 1.0
