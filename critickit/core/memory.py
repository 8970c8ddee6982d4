"""How long series remember their earlier values."""

from collections.abc import Sequence

import numpy as np
from scipy import fft
from scipy.stats import rankdata

from critickit.core.arrays import Floats, Ints

#: Memory ends where the product of two series' rank autocorrelations falls below this.
FADED = 0.1
#: A mean over many rows feels a fainter memory than a row's neighbours do.
FAINT = 0.01
#: An autocorrelation within so many standard errors of 0 may be chance.
CLEAR = 3
#: Of a wide variable, only so many columns are looked at.
MOST_COLUMNS = 20
#: Fewer rows cannot show whether they are a series.
FEWEST_ROWS = 40
#: A series' rows differ at one step by less than this share of what they do at five.
SMOOTH = 0.85
#: A column that moves one way in this share of its steps was sorted.
SORTED = 0.9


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


def share_between(values: Floats, groups: Ints) -> float:
    """The intraclass correlation: the share of variance between groups, beyond that of chance."""
    present = ~np.isnan(values)
    values, groups = values[present], np.unique(groups[present], return_inverse=True)[1]
    if not (freedom := len(values) - groups.max(initial=-1) - 1) or not values.var():
        return 0.0
    means = np.bincount(groups, values) / np.bincount(groups)
    return float(1 - np.sum((values - means[groups]) ** 2) / freedom / values.var(ddof=1))


def runs_like_series(columns: Sequence[Floats]) -> bool:
    """Whether rows grow apart with their distance, in a table that was sorted by no column."""
    smooth = False
    for values in columns[:MOST_COLUMNS]:
        if len(values) < FEWEST_ROWS or not _follows_itself(values):
            continue
        steps = np.diff(ranked := rankdata(values))
        moves = np.sign(steps[steps != 0])
        few_runs = len(moves) < min(3 * len(np.unique(ranked)), len(steps) / 20)
        if few_runs or abs(moves.mean()) > 2 * SORTED - 1:
            return False
        share = min(SMOOTH, 1 - CLEAR / np.sqrt(len(values)))
        smooth |= bool(np.abs(steps).mean() < share * np.abs(ranked[5:] - ranked[:-5]).mean())
    return smooth


def _follows_itself(values: Floats) -> bool:
    """A runs test about a rough median, which clears independent rows in a few microseconds."""
    middle = np.sort(values[:: len(values) // 31][:31])[15]
    if not (count := np.count_nonzero(high := values > middle)):
        count = np.count_nonzero(high := values < middle)
    by_chance = 2 * count * (1 - count / len(values))
    runs = np.count_nonzero(high[1:] != high[:-1])
    return bool(runs < by_chance * (1 - 2 / np.sqrt(len(values))))


def _closed_up(line: Ints, longest: int) -> Ints:
    """The same places with long silences shortened, so that the line is linear in the rows."""
    places, back = np.unique(line, return_inverse=True)
    gaps = np.diff(places, prepend=places[0]).clip(max=longest)
    if gaps.sum() > 10 * len(line):  # bursts far apart: only the pairs within a burst are exact
        gaps = gaps.clip(max=10)
    return np.asarray(gaps.cumsum()[back])
