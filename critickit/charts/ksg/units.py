"""Rulers in a column's own units: numbers, dates or durations, by value or by rank."""

import math

import numpy as np
import pandas as pd

from critickit.charts.ksg.rulers import Ruler, date_ruler, named_ruler, number_ruler
from critickit.data.columns import Column

DAY = 86_400
SECONDS_IN = {"days": DAY, "hours": 3600, "minutes": 60, "seconds": 1}


def value_ruler(column: Column, title: str) -> tuple[Ruler, float]:
    """With the length on that axis of one of the column's own units."""
    unit, title = _unit(column, title)
    ruler = date_ruler if column.kind == "date" else number_ruler
    return ruler(column.values.min() * unit, column.values.max() * unit, title), unit


def rank_ruler(column: Column, title: str) -> Ruler:
    """From 0 to 1, labelled with round values at their own ranks."""
    ordered, (unit, title) = np.sort(column.values), _unit(column, title)
    tenths = np.quantile(ordered, np.linspace(0, 1, 11), method="nearest")
    values, steps = tenths[1::2], np.diff(tenths[::2]) / 2
    if column.kind == "date":
        values = values // DAY * DAY if steps.min() >= DAY else values
        labels = [column.text(value) for value in values]
    else:
        rounded = list(map(_rounded, values * unit, steps * unit))
        values = np.array(rounded) / unit
        labels = [f"{each:.10g}".replace("-", "−") for each in rounded]
    below, through = np.searchsorted(ordered, values), np.searchsorted(ordered, values, "right")
    ticks, firsts = np.unique((below + through) / 2 / len(ordered), return_index=True)
    return named_ruler((-0.03, 1.03), ticks, [labels[at] for at in firsts], f"{title}, by rank")


def _unit(column: Column, title: str) -> tuple[float, str]:
    """The factor from seconds to what the axis counts, and a title that says what ticks cannot."""
    if column.kind == "duration":
        span = np.ptp(column.values)
        name = next((name for name, each in SECONDS_IN.items() if span >= 3 * each), "seconds")
        return 1 / SECONDS_IN[name], f"{title} ({name})"
    if column.kind != "date":
        return 1.0, title
    first, last = (pd.Timestamp(round(end), unit="s") for end in np.quantile(column.values, [0, 1]))
    shared = str(first.date() if first.date() == last.date() else first.year)
    said = [shared] * (first.year == last.year) + ["UTC"] * bool((column.values % DAY).any())
    return 1000.0, f"{title} ({', '.join(said)})" if said else title


def _rounded(value: float, step: float) -> float:
    """To the roundest number that lies well within a step of it."""
    return round(value, -math.floor(math.log10(step))) + 0.0 if step else value
