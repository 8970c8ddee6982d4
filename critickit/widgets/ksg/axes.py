"""Where each row falls along a chart's axis, and how the axis is labelled."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from critickit.core.arrays import Floats, Ints
from critickit.information.options import Scale
from critickit.information.variables import Variable, standard_deviation

#: ``domain``, ``ticks``, ``labels`` and ``title``: see charts.ksg.parts.ruler.
Ruler: TypeAlias = dict[str, Any]

BINS = 24
LANE = 0.42  # half the width of a class's lane; lanes are 1 apart
MOST_TICKS = 30


def ruler(domain: tuple[float, float], ticks: Any, labels: list[str], title: str) -> Ruler:
    return {
        "domain": [float(end) for end in domain],
        "ticks": np.asarray(ticks, float).tolist(),
        "labels": labels,
        "title": title,
    }


def number_ruler(
    low: float, high: float, title: str, ticks: int = 5, text: Callable[[float], str] | None = None
) -> Ruler:
    """Round ticks, and a little room at each end."""
    span = high - low or abs(high) or 1.0
    domain = (low - 0.04 * span, high + 0.04 * span)
    rough = span / ticks
    power = 10.0 ** math.floor(math.log10(rough))
    step = min((1, 2, 5, 10), key=lambda each: abs(math.log(each * power / rough))) * power
    values = step * np.arange(math.ceil(domain[0] / step), math.floor(domain[1] / step) + 1)
    return ruler(domain, values, [(text or _tick_text)(value) for value in values], title)


def count_ruler(counts: Ints, title: str) -> Ruler:
    """For ``log1p(counts)``: rows in the tails have counts many times the usual."""
    low, high = int(counts.min()), int(counts.max())
    steps = (1,) if high > 200 * (low + 1) else (1, 3)
    ticks = [step * 10**power for power in range(9) for step in steps]
    ticks = [tick for tick in ticks if low <= tick <= high]
    ticks = ticks if len(ticks) > 1 else sorted({low, high})
    labels = [f"{tick / 1000:.3g}k" if tick >= 1000 else str(tick) for tick in ticks]
    return ruler((math.log1p(low) - 0.15, math.log1p(high) + 0.15), np.log1p(ticks), labels, title)


def _tick_text(value: float) -> str:
    if 1e4 <= abs(value) < 1e6 and value % 1000 == 0:
        return f"{value / 1000:g}k".replace("-", "−")
    plain = value == 0 or 1e-3 <= abs(value) < 1e6
    text = (
        f"{value:.10g}" if plain else np.format_float_scientific(value, 9, trim="-", exp_digits=1)
    )
    return text.replace("-", "−").replace("+", "")


@dataclass(frozen=True, eq=False)
class Axis:
    """One variable in the joint scatter. Of several columns, it shows the first."""

    places: Floats
    ruler: Ruler
    #: The length on the axis of one scaled unit, or None where rows stand in lanes by class.
    unit: float | None

    @classmethod
    def of(cls, variable: Variable, points: Any, scale: Scale, seed: int) -> "Axis":
        column = variable.columns[0]
        if variable.discrete or variable.constant:
            return cls._lanes(variable, seed)
        name = str(column.name)
        if len(variable.columns) > 1:
            name += f" (first of {len(variable.columns)} columns)"
        if scale == "rank" and points.ndim == 2:
            # Drawn by rank, so that the box is the one that was measured, but labelled by value.
            ticks = np.linspace(0.1, 0.9, 5)
            labels = [column.text(value) for value in np.quantile(column.values, ticks)]
            return cls(points[:, 0], ruler((-0.03, 1.03), ticks, labels, f"{name}, by rank"), 1.0)
        values = column.values
        text = column.text if column.kind in ("date", "duration") else None
        short = text and (lambda value: text(value)[: 10 if np.ptp(values) > 5e5 else None])
        unit = standard_deviation(values - values.mean()) if scale else 1.0
        return cls(values, number_ruler(values.min(), values.max(), name, text=short), unit)

    @classmethod
    def _lanes(cls, variable: Variable, seed: int) -> "Axis":
        first_rows = np.unique(variable.classes, return_index=True)[1]
        order = np.lexsort([column.values[first_rows] for column in reversed(variable.columns)])
        ticks = np.arange(0, len(order), math.ceil(len(order) / MOST_TICKS))
        labels = [
            ", ".join(column.text(column.values[row]) for column in variable.columns)
            for row in first_rows[order[ticks]]
        ]
        spread = np.random.default_rng(seed).uniform(-0.8, 0.8, len(variable.classes)) * LANE
        places = np.argsort(order)[variable.classes] + spread
        return cls(places, ruler((-0.5, len(order) - 0.5), ticks, labels, variable.name), None)

    def strip(self, row: int, radius: float) -> tuple[float, float]:
        """Cut off where the axis ends."""
        centre = self.places[row]
        centre, reach = (round(centre), LANE) if self.unit is None else (centre, radius * self.unit)
        low, high = self.ruler["domain"]
        return max(low, centre - reach), min(high, centre + reach)

    def marginal(self, positions: Any) -> dict[str, Any]:
        """A histogram, with a row in each bar for a click to choose."""
        if self.unit is None:
            bins = np.rint(self.places).astype(np.intp)
            low = np.arange(bins.max() + 1) - LANE
            high = low + 2 * LANE
        else:
            edges = np.linspace(self.places.min(), self.places.max(), BINS + 1)
            bins, low, high = np.searchsorted(edges[1:-1], self.places), edges[:-1], edges[1:]
        sizes = np.bincount(bins, minlength=len(low))
        member = np.zeros(len(low), np.intp)
        member[bins] = positions
        bars = {"low": low, "high": high, "height": sizes / sizes.max(), "position": member}
        return {name: values[sizes > 0] for name, values in bars.items()}
