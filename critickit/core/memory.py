"""Serial and intraclass correlation: how alike rows are that lie close in time, or in one group.

A series' *memory* is the last lag at which its autocorrelation still matters.
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft
from scipy.stats import rankdata

from critickit.core.arrays import Floats, Ints

#: Squared autocorrelations down to this still affect a mean over many rows.
FAINT = 0.01
#: An autocorrelation within so many standard errors of 0 may be chance.
CLEAR = 3
#: Of a wide variable, only so many columns are looked at.
MOST_COLUMNS = 20
#: Fewer rows cannot show whether they are a series.
FEWEST_ROWS = 40
#: In a series, the mean difference at lag 1 is under this share of that at lag 5.
SMOOTH = 0.85
#: A column that moves one way in this share of its steps was sorted.
SORTED = 0.9


def memory(steps: Ints, series: Ints, values: Floats, faded: float = FAINT) -> int:
    """The last lag, in steps, up to which the squared autocorrelation stays above ``faded``."""
    return last_lag(autocorrelation(steps, series, values) ** 2, faded, len(steps))


def last_lag(products: Floats, faded: float, rows: int) -> int:
    """The last lag up to which a product of two autocorrelations exceeds ``faded``, and chance."""
    return int(np.append(products[1:] < max(faded, CLEAR**2 / rows), True).argmax())


def autocorrelation(steps: Ints, series: Ints, values: Floats) -> Floats:
    """Spearman's autocorrelation within series, at each lag from 0: the largest |ρ| of any column.

    Absent steps and gaps cost only the pairs that need them. Rows that share a step are averaged.
    """
    columns = values.reshape(len(values), -1)[:, :MOST_COLUMNS]
    span = int(steps.max()) + 1
    lags = max(min(span // 2, len(steps)), 1)
    line = _compressed(series * (span + lags) + steps, lags)
    size = fft.next_fast_len(int(line.max()) + lags + 1, real=True)

    def lagged_products(weights: Floats) -> Floats:
        spectrum = fft.rfft(np.bincount(line, weights), size)
        return np.asarray(fft.irfft(np.abs(spectrum) ** 2, size)[:lags])

    strongest = np.zeros(lags)
    for ranked in np.nan_to_num(rankdata(columns, axis=0, nan_policy="omit").T):
        if (present := ranked > 0).any() and np.ptp(ranked[present]):
            levels = np.bincount(series, ranked) / np.bincount(series, present).clip(min=1)
            centred = present * (ranked - levels[series])
            covariances = lagged_products(centred) / lagged_products(present * 1.0).clip(min=1)
            strongest = np.maximum(strongest, np.abs(covariances / (covariances[0] or 1)))
    return strongest.clip(max=1)


def intraclass_correlation(values: Floats, groups: Ints) -> float:
    """The share of the variance that lies between groups, beyond what chance puts there."""
    present = ~np.isnan(values)
    values, groups = values[present], np.unique(groups[present], return_inverse=True)[1]
    if not (freedom := len(values) - groups.max(initial=-1) - 1) or not values.var():
        return 0.0
    means = np.bincount(groups, values) / np.bincount(groups)
    return float(1 - np.sum((values - means[groups]) ** 2) / freedom / values.var(ddof=1))


def runs_like_series(columns: Sequence[Floats]) -> bool:
    """Whether some column's variogram rises from one row to five, and none of them was sorted."""
    smooth = False
    for values in columns[:MOST_COLUMNS]:
        if len(values) < FEWEST_ROWS or not _has_few_runs(values):
            continue
        if was_sorted(values):
            return False
        ranked = rankdata(values)
        near, far = (np.abs(ranked[lag:] - ranked[:-lag]).mean() for lag in (1, 5))
        smooth |= bool(near < far * min(SMOOTH, 1 - CLEAR / np.sqrt(len(values))))
    return smooth


def was_sorted(values: Floats) -> bool:
    """Whether a column is nearly monotone, or holds its equal values in a few long blocks."""
    if len(values) < FEWEST_ROWS or not _has_few_runs(values):
        return False
    steps = np.diff(values)
    in_blocks = np.count_nonzero(steps) < min(3 * len(np.unique(values)), len(steps) / 20)
    return bool(in_blocks or is_monotone(steps))


def is_monotone(steps: Floats) -> bool:
    """Whether nearly all of a column's changes from row to row go one way, as if it was sorted."""
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(rises, falls) > SORTED * (rises + falls))


def _has_few_runs(values: Floats) -> bool:
    """Wald and Wolfowitz's runs test about a rough median. It clears independent rows quickly."""
    middle = np.sort(values[:: len(values) // 31][:31])[15]
    if not (count := np.count_nonzero(high := values > middle)):
        count = np.count_nonzero(high := values < middle)
    by_chance = 2 * count * (1 - count / len(values))
    runs = np.count_nonzero(high[1:] != high[:-1])
    return bool(runs < by_chance * (1 - 2 / np.sqrt(len(values))))


def _compressed(line: Ints, longest: int) -> Ints:
    """The same times with long gaps shortened, so that the line's length is linear in the rows."""
    places, back = np.unique(line, return_inverse=True)
    gaps = np.diff(places, prepend=places[0]).clip(max=longest)
    if gaps.sum() > 10 * len(line):  # bursts far apart: only the pairs within a burst are exact
        gaps = gaps.clip(max=10)
    return np.asarray(gaps.cumsum()[back])
