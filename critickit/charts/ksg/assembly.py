"""The parts as empty specs for the widget, or filled and side by side as one Altair chart."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import altair as alt
import numpy as np

from critickit.charts.ksg.neighbourhood import DISTANCES, JOINT
from critickit.charts.ksg.overview import COUNTS, CURVE, HISTOGRAM
from critickit.charts.theme import PALETTES, chart_config

PARTS = {
    "joint": JOINT,
    "distances": DISTANCES,
    "counts": COUNTS,
    "histogram": HISTOGRAM,
    "curve": CURVE,
}
_SMALL = {"left": 46, "top": 12, "right": 10, "bottom": 36}
#: Fixed, so that nothing moves when the labels change.
PADDING = {
    "joint": {"left": 72, "top": 42, "right": 42, "bottom": 36},
    "distances": {"left": 52, "top": 10, "right": 10, "bottom": 36},
} | dict.fromkeys(("counts", "histogram", "curve"), _SMALL)


@dataclass(frozen=True)
class Content:
    """Datasets, each as columns of numbers, and the values of signals."""

    data: dict[str, dict[str, Any]] = field(default_factory=dict)
    signals: dict[str, Any] = field(default_factory=dict)

    def __or__(self, other: "Content") -> "Content":
        return Content(self.data | other.data, self.signals | other.signals)


@cache
def empty_specs() -> dict[str, Any]:
    """For each part: its spec in each theme, what it reads, and the room around its plot."""
    return {
        name: {
            "specs": {theme: _empty_spec(name, theme) for theme in PALETTES},
            "datasets": part.datasets,
            "signals": list(part.signals),
            "padding": PADDING[name],
        }
        for name, part in PARTS.items()
    }


def standalone(
    content: Content, parts: list[str], title: str, lines: list[str]
) -> alt.HConcatChart:
    """The first part fills the left; the distances, and the rest in a column, stand beside it."""
    large = [_sized(name, "light") for name in parts if name in ("joint", "distances")]
    small = [_sized(name, "light") for name in parts if name not in ("joint", "distances")]
    defaults = {key: value for name in parts for key, value in PARTS[name].signals.items()}
    chart = alt.HConcatChart(
        hconcat=[*large, alt.VConcatChart(vconcat=small)],
        params=_params({key: content.signals.get(key, value) for key, value in defaults.items()}),
        datasets={
            dataset: _records(content.data[dataset])
            for name in parts
            for dataset in PARTS[name].datasets
        },
        title=alt.Title(title, subtitle=lines, fontSize=15, offset=14),
    )
    configured: alt.HConcatChart = chart.configure(**_config("light"))
    return configured


def _empty_spec(name: str, theme: str) -> dict[str, Any]:
    part = PARTS[name]
    return _sized(name, theme).to_dict(validate=False) | {
        "params": [param.to_dict() for param in _params(part.signals)],
        "datasets": dict.fromkeys(part.datasets, ()),
        "autosize": "none",
        "padding": PADDING[name],
        "config": _config(theme),
    }


def _sized(name: str, theme: str) -> alt.LayerChart:
    chart = PARTS[name].draw(PALETTES[theme])
    chart.width, chart.height = PARTS[name].signals[f"{name}_size"]
    return chart


def _config(theme: str) -> dict[str, Any]:
    # The widget describes each chart in words; a label on each of thousands of marks is slow.
    return chart_config(PALETTES[theme]) | {"aria": False, "mark": {"aria": False}}


def _params(signals: dict[str, Any]) -> list[Any]:
    return [alt.VariableParameter(name=name, value=value) for name, value in signals.items()]


def _records(columns: dict[str, Any]) -> list[dict[str, Any]]:
    lists = [np.asarray(values).tolist() for values in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]
