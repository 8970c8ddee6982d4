"""The course that a series takes over time: its seasons, its trend, and whether it settles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import fft, optimize

from critickit.core.arrays import Floats, Ints
from critickit.core.ranks import ranks

#: A shorter series cannot show that it settles.
FEWEST_STEPS = 30
#: Of a longer series, the first so many steps are searched for seasons and a unit root.
MOST_STEPS = 50_000
MOST_SEASONS = 4
#: A season of so many whole steps or fewer may have any shape. Others have a few harmonics.
LONGEST_FREE_SHAPE, HARMONICS = 60, 3
#: The frequencies whose median is the background of a spectral line.
BACKGROUND = 41
#: A trend, or the year's cycle, counts if it holds this share of the variance.
NOTABLE_SHARE = 0.1
#: The 1% points of the Dickey-Fuller statistic: about a level, about a line, and about a line and
#: a slow cycle.
ABOUT_LEVEL, ABOUT_LINE, ABOUT_CYCLE = -3.43, -3.96, -4.6
#: Chance gives a chi-square of three degrees this value once in ten thousand times.
CLEAR_CURVE = 21


@dataclass(frozen=True)
class Course:
    #: In steps. They need not be whole.
    periods: tuple[float, ...] = ()
    #: Whether it keeps close to a rising or falling line; and whether it has a unit root.
    trends: bool = False
    wanders: bool = False
    #: Whether a smooth curve, however faint, explains more of it than its memory could.
    bends: bool = False

    @property
    def settles(self) -> bool:
        return not (self.trends or self.wanders)

    @classmethod
    def of(cls, steps: Ints, values: Floats, year: float | None = None) -> "Course":
        """Of one series without gaps, oldest first. ``year`` is the number of steps in one.

        It is judged by its ranks, so that no outlier or unit decides.
        """
        early = steps - steps[0] < MOST_STEPS
        steps, values = steps[early] - steps[0], values[early]
        ranked = ranks(values)
        if len(steps) < FEWEST_STEPS or not np.ptp(ranked):
            return cls()
        ranked = (ranked - ranked.mean()) / ranked.std()
        line = np.column_stack([np.ones(len(steps)), (steps - steps.mean()) / steps.std()])
        periods = _periods(steps, ranked, line, year)
        cycles = np.column_stack([line[:, 0], *waves(steps, periods)])
        terms = np.column_stack([line[:, 1], cycles])
        slope = np.linalg.lstsq(terms, ranked)[0][0]
        slow = any(period > steps[-1] / 3 for period in periods)

        def returns(series: Floats, course: Floats, critical: float) -> bool:
            return _dickey_fuller(residuals(series, course)) < (ABOUT_CYCLE if slow else critical)

        if not returns(ranked, terms, ABOUT_LINE):
            if not returns(ranked, cycles, ABOUT_LEVEL):
                return cls(periods, wanders=True)
            return cls(periods, bends=_bends(ranked, line[:, 1], cycles))
        if slope**2 <= NOTABLE_SHARE:
            return cls(periods, bends=_bends(ranked, line[:, 1], cycles))
        # The ranks of anything that rises steadily are a line, so only its values can tell.
        trends = returns(values / np.abs(values).max(), terms, ABOUT_LINE)
        return cls(periods, trends, wanders=not trends, bends=trends)


def residuals(values: Floats, terms: Floats) -> Floats:
    """What least squares on the terms leaves unexplained."""
    weights = np.linalg.lstsq(terms.T @ terms, terms.T @ values, rcond=1e-12)[0]
    return np.asarray(values - terms @ weights)


def waves(steps: Ints, periods: Sequence[float]) -> list[Floats]:
    """Sines and cosines that can take the shape of seasons with these periods."""
    terms = []
    for period in periods:
        free = period % 1 == 0 and period <= min(LONGEST_FREE_SHAPE, len(steps) / 8)
        count = int(period // 2) if free else HARMONICS if 3 * period < np.ptp(steps) else 1
        for harmonic in range(1, count + 1):
            angles = 2 * np.pi * harmonic / period * steps
            terms += [np.cos(angles), np.sin(angles)]
    return terms


def _periods(steps: Ints, values: Floats, line: Floats, year: float | None) -> tuple[float, ...]:
    """The strongest first. The calendar's year counts even where it passes only once."""
    periods: list[float] = []
    rest = residuals(values, line)
    if year and 4 <= year < 1.15 * steps[-1]:
        without = residuals(values, np.column_stack([line, *waves(steps, [year])]))
        if rest.var() - without.var() > max(NOTABLE_SHARE, 40 / len(steps)):
            periods, rest = [year], without
    while len(periods) < MOST_SEASONS and rest.var() > 1e-6:
        if (period := _spectral_line(steps, rest)) is None:
            break
        periods.append(period)
        rest = residuals(values, np.column_stack([line, *waves(steps, periods)]))
    return tuple(periods)


def _spectral_line(steps: Ints, values: Floats) -> float | None:
    """The period whose power stands far above that of the frequencies around it, if any does."""
    span = int(steps[-1]) + 1
    # Prewhitened, so that the long waves of a mere memory are no higher than the short ones.
    keeps = values[1:] @ values[:-1] / (values @ values)
    whitened = np.bincount(
        steps[1:], (values[1:] - keeps * values[:-1]) * (np.diff(steps) == 1), span
    )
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


def _bends(values: Floats, time: Floats, cycles: Floats) -> bool:
    """A chi-square test of a cubic, on as many independent rows as an AR(1) would leave."""
    level = residuals(values, cycles)
    rest = residuals(values, np.column_stack([cycles, time, time**2, time**3]))
    keeps = max(float(rest[1:] @ rest[:-1] / (rest @ rest or 1)), 0)
    rows = len(values) * (1 - keeps) / (1 + keeps)
    return bool(rows * (level.var() - rest.var()) > CLEAR_CURVE * rest.var() > 0)


def _dickey_fuller(values: Floats) -> float:
    """The augmented statistic: far below 0 where a series is pulled back to its mean."""
    changes, lags = np.diff(values), int(2 * (len(values) / 100) ** 0.25)
    recent = np.lib.stride_tricks.sliding_window_view(changes, lags + 1)
    change, level = residuals(np.column_stack([recent[:, -1], values[lags:-1]]), recent[:, :-1]).T
    pull = change @ level / (level @ level or 1)
    noise = (change - pull * level).std()
    return float(pull * np.linalg.norm(level) / noise) if noise > 1e-9 else -np.inf
