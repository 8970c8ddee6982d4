"""What the panel's charts are made from. The user's text reaches them only as signal values."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import altair as alt
import numpy as np

from critickit.charts.ksg.axes import LABEL_GAP, LINE_HEIGHT, SLANTED, UPRIGHT, Ruler
from critickit.charts.theme import Palette
from critickit.core.arrays import Floats

PartName = Literal["joint", "distances", "counts", "histogram", "curve"]
#: A piece of Vega-Lite.
Spec = Any

SIDES = {"x": "bottom", "y": "left"}
TITLE_ROOM = 22  # pixels
DATE_FORMATS = {
    "year": "%Y",
    "quarter": "%b %Y",
    "month": "%b %Y",
    "week": "%-d %b",
    "date": "%-d %b",
    "hours": "%H:%M",
    "minutes": "%H:%M",
    "seconds": "%H:%M:%S",
    "milliseconds": ":%S.%L",
}


@dataclass(frozen=True)
class Content:
    """Datasets, each as columns of numbers, and the values of signals."""

    data: dict[str, dict[str, Any]] = field(default_factory=dict)
    signals: dict[str, Any] = field(default_factory=dict)

    def __or__(self, other: "Content") -> "Content":
        return Content(self.data | other.data, self.signals | other.signals)


def box(across: tuple[float, float], up: tuple[float, float]) -> dict[str, Floats]:
    """The dataset of a box, and of the two strips that cross in it."""
    sides = zip(("left", "right", "bottom", "top"), (*across, *up), strict=True)
    return {name: np.array([value], float) for name, value in sides}


def layer(
    dataset: str | None, mark: Spec, name: str = "", where: str = "", **channels: Spec
) -> alt.Chart:
    """One mark for each row of a dataset that passes ``where``, or a single mark for None.

    The name becomes the class of the marks in the SVG. The channels stay plain dictionaries,
    since Altair's ``encode`` would take seconds to wrap them all.
    """
    encoding = alt.FacetedEncoding(**channels)
    if dataset is None:
        return alt.Chart(alt.sequence(0, 1), encoding, mark)
    filters: Any = [{"filter": where}] if where else alt.Undefined
    return alt.Chart(
        alt.NamedData(dataset), encoding, mark, name=name or dataset, transform=filters
    )


def mark(kind: str, **style: Any) -> Spec:
    return {"type": kind, **style}


def signal(expression: str) -> dict[str, str]:
    return {"expr": expression}


def pixels(expression: str) -> dict[str, Any]:
    return {"value": signal(expression)}


def framed(part: str, x: Ruler, y: Ruler, **sides: float) -> Content:
    """A part's two rulers, and the room around its plot for their labels and titles."""
    x = x if part == "joint" else replace(x, slant=0)  # small charts thin their labels instead
    lines, slant = max(map(len, x.labels or []), default=1), math.radians(x.slant)
    left = max(y.room + TITLE_ROOM, x.room * math.cos(slant) if slant else 0)
    bottom = TITLE_ROOM + 2 + LINE_HEIGHT * lines + x.room * math.sin(slant)
    margins = {"left": round(left), "top": 12, "right": 14, "bottom": round(bottom)} | sides
    rulers = {f"{part}_x": asdict(x), f"{part}_y": asdict(y)}
    return Content(signals=rulers | {f"{part}_margins": margins})


def along(name: str, field: str, ticks: int = 5, **style: Any) -> dict[str, Any]:
    """A position channel that follows the ruler of that name. ``dates`` labels its dates."""
    named = f"{name}.labels[indexof({name}.ticks, datum.value)]"
    axis = {
        "values": signal(f"{name}.format == 'date' ? [] : {name}.ticks"),
        # Vega would thin named ticks to this count too.
        "tickCount": signal(f"{name}.ticks ? 100 : {ticks}"),
    }
    label = f"{name}.labels ? {named} : format(datum.value, {name}.format)"
    return _channel(name, field, "quantitative", label, axis | style)


def slanting(name: str) -> dict[str, Any]:
    """The style of an x axis whose labels may be too long to stand side by side."""
    slant = f"{name}.slant"
    return {
        "labelAngle": signal(f"(360 - {slant}) % 360"),
        "labelAlign": signal(f"{slant} ? 'right' : 'center'"),
        "labelBaseline": signal(f"{slant} == {UPRIGHT} ? 'middle' : 'top'"),
        # Vega thins labels by their upright bounding boxes, which for slanted ones always overlap.
        "labelOverlap": signal(f"{slant} == {SLANTED} ? false : {_overlap(name)}"),
        "labelSeparation": signal(f"{slant} ? 0 : {LABEL_GAP}"),
    }


def dates(x: str, y: str) -> alt.Chart:
    """A layer of axes for rulers that hold dates, since a scale's type cannot follow a signal."""

    def channel(name: str) -> dict[str, Any]:
        axis = {
            "values": signal(f"{name}.format == 'date' ? null : []"),
            "format": DATE_FORMATS,
            "tickCount": 4,
            "domain": False,
        }
        return _channel(name, "data", "temporal", "datum.label", axis, type="utc")

    channels: Spec = {"x": channel(x), "y": channel(y)}
    return alt.Chart(alt.sequence(0, 0), alt.FacetedEncoding(**channels), mark("point"))


def _overlap(name: str) -> str:
    """How labels that would collide are thinned. Evenly spaced ones stay evenly spaced."""
    return f"({name}.ticks ? 'greedy' : 'parity')"


def _channel(
    name: str, field: str, kind: str, label: str, axis: dict[str, Any], **scale: str
) -> dict[str, Any]:
    labels: dict[str, Any] = {
        "labelOverlap": signal(_overlap(name)),
        "labelSeparation": LABEL_GAP,
        "labelFlush": False,
        "labelLimit": 0,
        "labelExpr": f"datum.value < {name}.least ? '' : {label}",
    }
    return {
        "field": field,
        "type": kind,
        "scale": {"domain": signal(f"{name}.domain"), "nice": False, "zero": False, **scale},
        # Said outright, or a second axis would move to the far side and lose its grid.
        "axis": {"title": None, "orient": SIDES[name[-1]], "grid": True, **labels, **axis},
    }


def at(field: str) -> dict[str, str]:
    """A position on a scale that another layer describes."""
    return {"field": field, "type": "quantitative"}


def span(axis: str, low: str, high: str) -> Spec:
    """The two channels of a mark that reaches from one field to another along x or y."""
    return {axis: at(low), f"{axis}2": {"field": high}}


def caption(text: str, x: str, y: str, colour: str, **style: Any) -> alt.Chart:
    """One line of text. The first three arguments are Vega expressions."""
    words = mark("text", color=colour, fontSize=11, **style)
    return layer(None, words, text=pixels(text), x=pixels(x), y=pixels(y))


def titles(part: str, palette: Palette) -> list[alt.Chart]:
    """The titles of a part's rulers, at the outer edge of its margins."""
    width, height, margins = f"{part}_size[0]", f"{part}_size[1]", f"{part}_margins"
    below, beside = f"{height} + {margins}.bottom - 8", f"8 - {margins}.left"
    across = signal(f"{width} + 2 * min({margins}.left, {margins}.right)")
    up = signal(f"{height} + 2 * min({margins}.top, {margins}.bottom)")
    return [
        caption(f"{part}_x.title", f"{width} / 2", below, palette.muted, limit=across),
        caption(f"{part}_y.title", beside, f"{height} / 2", palette.muted, angle=270, limit=up),
    ]


def by_local_mi(palette: Palette) -> dict[str, Any]:
    """A colour channel: grey, or by local MI while the signal ``coloured`` is true."""
    scale = {"domain": signal("shades"), "range": list(palette.sequential), "clamp": True}
    shaded = {"test": "coloured", **at("local"), "scale": scale, "legend": None}
    return {"condition": shaded, "value": palette.dot}
