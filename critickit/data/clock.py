"""Detect a regular sampling interval, and express times as whole steps of it."""

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.data.columns import Column
from critickit.data.formatting import DAY

#: A reading may miss its tick by this share of a step, as a logger's does.
SLACK = 0.1
#: The share of the gaps that must be within that slack. Any other gap counts as at least a step.
PUNCTUAL = 0.98
#: From this many days on, a weekday that never occurs is taken for a non-working day.
FEWEST_DAYS = 15


def read_clock(time: Column, series: Ints) -> tuple[Ints, bool]:
    """Return each row's time step and True or, for irregular times, its dense rank and False.

    Times have a step where half of the gaps within series are one length, and the rest are its
    multiples. The column must have no missing value.
    """
    moments, moment_of = np.unique(time.values, return_inverse=True)
    order = np.lexsort((moment_of, series))
    follows = np.diff(series[order]) == 0
    for scale in _scales(time, moments):
        values = scale[moment_of[order]]
        gaps = np.diff(values)[follows]
        if not (gaps := gaps[gaps > 0]).size:
            break
        step = np.quantile(gaps, 0.25, method="lower")
        multiples = np.rint(gaps / step)
        on_tick = (multiples > 0) & (np.abs(gaps / step - multiples) <= SLACK * multiples**0.5)
        if on_tick.mean() >= PUNCTUAL and np.mean(multiples == 1) >= 0.5:
            # Gap by gap, so that small errors in the step do not add up.
            moves, ticks = np.diff(values) / step, np.empty(len(order), np.intp)
            moves = np.where(follows & (moves > 0), moves.clip(min=1), moves)
            ticks[order] = np.r_[0, np.rint(moves).cumsum()]
            return ticks - ticks.min(), True
    return moment_of, False


def _scales(time: Column, moments: Floats) -> list[Floats]:
    """The distinct times in each unit worth trying: months, working days, then their own unit."""
    if time.kind != "date":
        return [moments]
    if time.zone is not None and (np.diff(moments) > DAY / 2).all():
        # Days follow the wall clock, whatever summer time does to their length.
        instants = pd.DatetimeIndex(moments.astype("datetime64[s]"), tz="UTC")
        moments = instants.tz_convert(time.zone).tz_localize(None).to_numpy().astype(np.float64)
    days = (moments // DAY).astype("datetime64[D]")
    months = days.astype("datetime64[M]").astype(np.float64)
    scales = [months] if (np.diff(moments) > 25 * DAY).all() else []
    weekdays = np.bincount((days.astype(np.int64) + 3) % 7, minlength=7) > 0
    if len(np.unique(days)) == len(days) >= FEWEST_DAYS and not weekdays.all():
        scales.append(np.busday_count(days[0], days, weekdays.tolist()).astype(np.float64))
    return [*scales, moments]
