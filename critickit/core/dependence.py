"""Two ways in which rows fail to be independent draws: they are shared, or they drift."""

from functools import partial

import numpy as np
from scipy import fft, sparse
from scipy.stats import rankdata

from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.blocks import map_rows

#: So many standard errors are beyond chance.
CLEAR = 3.3


def shared_rows(values: Matrix, after: Bools) -> Bools:
    """The rows with a copy in the other set, if there are more than a random split would give."""
    direction = np.random.default_rng(0).normal(size=values.shape[1])
    keys = map_rows(partial(_keys, direction), values, "Looking for copies")
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    shared = np.bincount(groups, after) % sizes > 0
    chance = 1 - after.mean() ** sizes - (1 - after.mean()) ** sizes
    beyond = shared.sum() - chance.sum() > CLEAR * np.sqrt(chance @ (1 - chance) + 1)
    return np.asarray(shared[groups] & beyond)


def drift_explains(series: Floats, after: Bools) -> bool:
    """Whether the series drifts within the sets, by enough to pass for a change between them."""
    ranks = rankdata(series)
    sides = ranks[~after], ranks[after]
    inflations = [inflation(side) for side in sides]
    variance = sum(
        ranks.var() * tau / len(side) for side, tau in zip(sides, inflations, strict=True)
    )
    return bool(
        max(inflations) > 1 and (sides[1].mean() - sides[0].mean()) ** 2 < CLEAR**2 * variance
    )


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


def _keys(direction: Floats, block: Matrix) -> Floats:
    """One number a row. BLAS may round equal rows differently, so dense rows avoid it."""
    return np.asarray(
        block @ direction if sparse.issparse(block) else (block * direction).sum(axis=1)
    )
