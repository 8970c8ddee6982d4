"""The parts as empty specs for the widget, or filled and side by side as one Altair chart.

Both are made outside Altair's debug mode, which would check every layer, for seconds in all.
"""

from functools import cache
from typing import Any

import altair as alt
import numpy as np
from altair.utils.schemapi import debug_mode

from critickit.charts.ksg.neighbourhood import DISTANCES, JOINT
from critickit.charts.ksg.overview import COUNTS, CURVE, HISTOGRAM
from critickit.charts.ksg.parts import Content, Part, PartName
from critickit.charts.offline import offline
from critickit.charts.theme import PALETTES, chart_config

PARTS: dict[PartName, Part] = {
    "joint": JOINT,
    "distances": DISTANCES,
    "counts": COUNTS,
    "histogram": HISTOGRAM,
    "curve": CURVE,
}


@cache
def empty_specs() -> dict[PartName, Any]:
    """For each part: its spec in each theme, and what it reads."""
    return {
        name: {
            "specs": {theme: _empty_spec(name, theme) for theme in PALETTES},
            "datasets": part.datasets,
            "signals": list(part.signals),
        }
        for name, part in PARTS.items()
    }


@debug_mode(False)
def side_by_side(
    content: Content, parts: list[PartName], title: str, lines: list[str]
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
        title=alt.Title(
            title, subtitle=lines, subtitleColor=PALETTES["light"].muted, fontSize=15, offset=14
        ),
    )
    configured: alt.HConcatChart = chart.configure(**_config("light"))
    return offline(configured)


@debug_mode(False)
def _empty_spec(name: PartName, theme: str) -> dict[str, Any]:
    part = PARTS[name]
    return _sized(name, theme).to_dict(validate=False) | {
        "params": [param.to_dict() for param in _params(part.signals)],
        "datasets": dict.fromkeys(part.datasets, ()),
        "autosize": "none",
        "config": _config(theme),
    }


def _sized(name: PartName, theme: str) -> alt.LayerChart:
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
