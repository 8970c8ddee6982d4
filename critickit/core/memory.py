"""How long series remember their earlier values."""

import numpy as np
from scipy import fft
from scipy.stats import rankdata

from critickit.core.arrays import Floats, Ints

#: Memory ends where the product of two series' rank autocorrelations falls below this.
FADED = 0.1
#: An autocorrelation within so many standard errors of 0 may be chance.
CLEAR = 3
#: Of a wide variable, only so many columns are looked at.
MOST_COLUMNS = 20


def memory(steps: Ints, series: Ints, x: Floats, y: Floats, faded: float = FADED) -> int:
    """The last lag, in steps, up to which rows of one series are alike in both x and y."""
    first = autocorrelation(steps, series, x)
    shared = first * (first if y is x else autocorrelation(steps, series, y))
    return int(np.append(shared[1:] < max(faded, CLEAR**2 / len(steps)), True).argmax())


def autocorrelation(steps: Ints, series: Ints, values: Floats) -> Floats:
    """Spearman's, within series, at each lag from 0: the size of the strongest column's.

    Absent steps and gaps cost only the pairs that need them. Rows that share a step are averaged.
    """
    columns = values.reshape(len(values), -1)[:, :MOST_COLUMNS]
    span = int(steps.max()) + 1
    lags = max(min(span // 2, len(steps)), 1)
    line = _closed_up(series * (span + lags) + steps, lags)
    size = fft.next_fast_len(int(line.max()) + lags + 1, real=True)

    def products(weights: Floats) -> Floats:
        spectrum = fft.rfft(np.bincount(line, weights), size)
        return np.asarray(fft.irfft(np.abs(spectrum) ** 2, size)[:lags])

    strongest = np.zeros(lags)
    for ranked in np.nan_to_num(rankdata(columns, axis=0, nan_policy="omit").T):
        if (present := ranked > 0).any() and np.ptp(ranked[present]):
            levels = np.bincount(series, ranked) / np.bincount(series, present).clip(min=1)
            centred = present * (ranked - levels[series])
            means = products(centred) / products(present * 1.0).clip(min=1)
            strongest = np.maximum(strongest, np.abs(means / (means[0] or 1)))
    return strongest.clip(max=1)


def _closed_up(line: Ints, longest: int) -> Ints:
    """The same places with long silences shortened, so that the line is linear in the rows."""
    places, back = np.unique(line, return_inverse=True)
    gaps = np.diff(places, prepend=places[0]).clip(max=longest)
    if gaps.sum() > 10 * len(line):  # bursts far apart: only the pairs within a burst are exact
        gaps = gaps.clip(max=10)
    return np.asarray(gaps.cumsum()[back])
