"""The components of a time series: its seasons, its trend, and whether it has a unit root."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import fft, optimize

from critickit.core.arrays import Floats, Ints
from critickit.core.ranks import ranks
from critickit.data.columns import Column
from critickit.information.series.timeline import Timeline

YEAR = 365.25 * 86_400
#: A shorter series cannot show that it is stationary.
FEWEST_STEPS = 30
#: Of a longer series, the first so many steps are searched for seasons and a unit root.
MOST_STEPS = 50_000
MOST_SEASONS = 4
#: A season of so many whole steps or fewer may have any shape. Others have a few harmonics.
LONGEST_FREE_SHAPE, HARMONICS = 60, 3
#: The frequencies on either side of a spectral line whose median is its background.
BACKGROUND = 41
#: A trend, or the year's cycle, counts if it holds this share of the variance.
NOTABLE_SHARE = 0.1
#: The critical values of the Dickey-Fuller statistic: about a level, about a line, and about a
#: line and a slow cycle.
ABOUT_LEVEL, ABOUT_LINE, ABOUT_CYCLE = -3.43, -3.96, -4.6
#: A random walk gets below ABOUT_CYCLE one time in twenty, and below this one time in hundreds.
SURELY_A_CYCLE = -5.5
#: Chance gives a chi-square of three degrees this value once in ten thousand times.
CLEAR_CURVE = 21


@dataclass(frozen=True)
class Components:
    #: The seasons' lengths in steps, the strongest first. They need not be whole.
    periods: tuple[float, ...] = ()
    #: Whether it keeps close to a rising or falling line.
    trend_stationary: bool = False
    unit_root: bool = False
    #: Whether a cubic trend, however faint, explains more of it than its memory could.
    has_trend: bool = False
    #: Whether its slow cycle, such as a single year, may as well be the drift of a random walk.
    may_be_a_walk: bool = False

    @property
    def stationary(self) -> bool:
        """Whether the series is stationary apart from its seasons."""
        return not (self.trend_stationary or self.unit_root)

    @classmethod
    def of(cls, column: Column, timeline: Timeline) -> "Components":
        """Find the components of the longest series, by ranks so that no outlier decides."""
        rows = max(timeline.series, key=len)
        rows = rows[~column.missing[rows]]
        steps, values, year = timeline.related.steps[rows], column.values[rows], None
        if len(rows) < FEWEST_STEPS or _is_time_itself(steps, values):
            return cls()
        if timeline.dates is not None and timeline.related.clocked:
            year = round(YEAR * np.ptp(steps) / np.ptp(timeline.dates[rows]), 1)
        early = steps - steps[0] < MOST_STEPS
        if early.sum() < FEWEST_STEPS or not np.ptp(values[early]):
            return cls()
        return cls._tested(steps[early] - steps[0], values[early], year)

    @classmethod
    def _tested(cls, steps: Ints, values: Floats, year: float | None) -> "Components":
        """Test one series with no missing values, from step 0. ``year`` is a year in steps."""
        ranked, time = ((each - each.mean()) / each.std() for each in (ranks(values), steps))
        level = np.ones(len(steps))
        periods = _periods(steps, ranked, np.column_stack([level, time]), year)
        seasons = np.column_stack([level, *fourier_terms(steps, periods)])
        with_line = np.column_stack([time, seasons])
        slow = any(period > steps[-1] / 3 for period in periods)

        def reverts(series: Floats, terms: Floats, critical: float) -> bool:
            return _dickey_fuller(residuals(series, terms)) < (ABOUT_CYCLE if slow else critical)

        about_line = reverts(ranked, with_line, ABOUT_LINE)
        if not (about_line or reverts(ranked, seasons, ABOUT_LEVEL)):
            return cls(periods, unit_root=True)
        if about_line and np.linalg.lstsq(with_line, ranked)[0][0] ** 2 > NOTABLE_SHARE:
            # The ranks of anything that rises steadily are a line, so only its values can tell.
            steady = reverts(values / np.abs(values).max(), with_line, ABOUT_LINE)
            return cls(periods, trend_stationary=steady, unit_root=not steady, has_trend=steady)
        doubtful = slow and _dickey_fuller(residuals(ranked, with_line)) > SURELY_A_CYCLE
        return cls(
            periods, has_trend=_has_cubic_trend(ranked, time, seasons), may_be_a_walk=doubtful
        )


def residuals(values: Floats, terms: Floats) -> Floats:
    """The residuals of a least-squares fit on the terms."""
    weights = np.linalg.lstsq(terms.T @ terms, terms.T @ values, rcond=1e-12)[0]
    return np.asarray(values - terms @ weights)


def fourier_terms(steps: Ints, periods: Sequence[float]) -> list[Floats]:
    """Sines and cosines that can take the shape of seasons with these periods."""
    terms = []
    for period in periods:
        free = period % 1 == 0 and period <= min(LONGEST_FREE_SHAPE, len(steps) / 8)
        count = int(period // 2) if free else HARMONICS if 3 * period < np.ptp(steps) else 1
        for harmonic in range(1, count + 1):
            angles = 2 * np.pi * harmonic / period * steps
            terms += [np.cos(angles), np.sin(angles)]
    return terms


def _is_time_itself(steps: Ints, values: Floats) -> bool:
    """Whether the values are the time in another unit, and so have one slope throughout."""
    return bool(np.ptp(np.diff(values) / np.diff(steps)) <= 1e-9 * np.ptp(values))


def _periods(steps: Ints, values: Floats, line: Floats, year: float | None) -> tuple[float, ...]:
    """Find the seasonal periods, the strongest first. A calendar year needs only one cycle."""
    periods: list[float] = []
    rest = residuals(values, line)
    if year and 4 <= year < 1.15 * steps[-1]:
        without = residuals(values, np.column_stack([line, *fourier_terms(steps, [year])]))
        if rest.var() - without.var() > max(NOTABLE_SHARE, 40 / len(steps)):
            periods, rest = [year], without
    while len(periods) < MOST_SEASONS and rest.var() > 1e-6:
        if (period := _spectral_line(steps, rest)) is None:
            break
        periods.append(period)
        rest = residuals(values, np.column_stack([line, *fourier_terms(steps, periods)]))
    return tuple(periods)


def _spectral_line(steps: Ints, values: Floats) -> float | None:
    """The period of a peak in the periodogram that stands far above its background, if any does."""
    span = int(steps[-1]) + 1
    # Prewhitened by an AR(1), so that the long waves of a memory are no higher than short ones.
    innovations = values[1:] - _ar1_coefficient(values) * values[:-1]
    whitened = np.bincount(steps[1:], innovations * (np.diff(steps) == 1), span)
    power = np.abs(fft.rfft(whitened, 2 * span)) ** 2
    # Not scipy's median filter, which overruns its memory on a short series in 1.15.0.
    nearby = pd.Series(np.pad(power, BACKGROUND, "reflect")).rolling(2 * BACKGROUND + 1)
    background = nearby.median().to_numpy()[2 * BACKGROUND :] / np.log(2)
    ratios = power / background.clip(min=1e-12)
    ratios[:4] = 0  # a season passes at least twice
    if not (lines := ratios > 1.5 * np.log(span) + 5).any():
        return None
    peak = int(np.argmax(lines * np.abs(fft.rfft(np.bincount(steps, values), 2 * span))))

    def misfit(frequency: float) -> float:
        angles = 2 * np.pi * frequency * steps
        return float(residuals(values, np.column_stack([np.cos(angles), np.sin(angles)])).var())

    bounds = (peak - 1) / (2 * span), min((peak + 1) / (2 * span), 0.5)
    best = optimize.minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-3 / span}).x
    whole = round(1 / best)
    return float(whole if abs(1 / whole - best) < 0.15 / span else 1 / best)


def _has_cubic_trend(values: Floats, time: Floats, seasons: Floats) -> bool:
    """A chi-square test of a cubic in time, at the effective sample size of an AR(1)."""
    level = residuals(values, seasons)
    rest = residuals(values, np.column_stack([seasons, time, time**2, time**3]))
    phi = max(_ar1_coefficient(rest), 0)
    rows = len(values) * (1 - phi) / (1 + phi)
    return bool(rows * (level.var() - rest.var()) > CLEAR_CURVE * rest.var() > 0)


def _ar1_coefficient(centred: Floats) -> float:
    return float(centred[1:] @ centred[:-1] / (centred @ centred or 1))


def _dickey_fuller(values: Floats) -> float:
    """The augmented Dickey-Fuller statistic: far below 0 where a series reverts to its mean."""
    changes, lags = np.diff(values), int(2 * (len(values) / 100) ** 0.25)
    recent = np.lib.stride_tricks.sliding_window_view(changes, lags + 1)
    change, level = residuals(np.column_stack([recent[:, -1], values[lags:-1]]), recent[:, :-1]).T
    slope = change @ level / (level @ level or 1)
    noise = (change - slope * level).std()
    return float(slope * np.linalg.norm(level) / noise) if noise > 1e-9 else -np.inf
