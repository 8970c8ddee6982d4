"""What the panel's charts are made from. The user's text reaches them only as signal values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import altair as alt

from critickit.charts.theme import Palette

#: Lozenges that lie along their strips, and cross into a star on a row that both strips count.
UPRIGHT, LYING = "M0,-1L.5,0L0,1L-.5,0Z", "M-1,0L0,.5L1,0L0,-.5Z"


@dataclass(frozen=True)
class Part:
    """A chart, with the datasets that it reads and its signals' first values."""

    draw: Callable[[Palette], alt.LayerChart]
    datasets: tuple[str, ...]
    signals: dict[str, Any]


def layer(dataset: str, name: str | None = None, where: str | None = None) -> alt.Chart:
    """The name becomes the class of the marks in the SVG."""
    chart = alt.Chart(alt.NamedData(dataset), name=name or dataset)
    return chart.transform_filter(where) if where else chart


def signal(expression: str) -> dict[str, str]:
    return {"expr": expression}


def pixels(expression: str) -> dict[str, Any]:
    return {"value": signal(expression)}


def ruler(name: str) -> dict[str, Any]:
    """The first value of a signal that describes an axis."""
    return {name: {"domain": [0, 1], "ticks": [], "labels": [], "title": ""}}


def along(name: str, field: str) -> dict[str, Any]:
    """A position channel whose domain, ticks and labels come from the ruler of that name."""
    axis = {
        "title": None,
        "values": signal(f"{name}.ticks"),
        "labelExpr": f"{name}.labels[indexof({name}.ticks, datum.value)]",
        "labelOverlap": "greedy",
        "labelSeparation": 6,
        "labelFlush": False,
        "labelLimit": 56,
    }
    scale = {"domain": signal(f"{name}.domain"), "nice": False, "zero": False}
    return {"field": field, "type": "quantitative", "scale": scale, "axis": axis}


def at(field: str) -> dict[str, str]:
    """A position on a scale that another layer describes."""
    return {"field": field, "type": "quantitative"}


def caption(text: str, x: str, y: str, colour: str, **style: Any) -> alt.Chart:
    """One line of text. The first three arguments are Vega expressions."""
    chart: alt.Chart = alt.Chart(alt.sequence(0, 1)).mark_text(color=colour, fontSize=11, **style)
    return chart.encode(text=pixels(text), x=pixels(x), y=pixels(y))


def titles(x: str, y: str, size: str, left: int, palette: Palette) -> list[alt.Chart]:
    """The titles of two rulers, for a plot whose width and height are the signal ``size``."""
    width, height = f"{size}[0]", f"{size}[1]"
    return [
        caption(f"{x}.title", f"{width} / 2", f"{height} + 28", palette.muted, limit=signal(width)),
        caption(
            f"{y}.title",
            f"-{left}",
            f"{height} / 2",
            palette.muted,
            angle=270,
            limit=signal(height),
        ),
    ]


def by_local_mi(palette: Palette, otherwise: str) -> dict[str, Any]:
    scale = {"domain": signal("shades"), "range": list(palette.sequential), "clamp": True}
    shaded = {"test": "coloured", **at("local"), "scale": scale, "legend": None}
    return {"condition": shaded, "value": otherwise}
