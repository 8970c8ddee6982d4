"""The panel's five charts: empty for the widget, or filled and side by side as one Altair chart."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import altair as alt
import numpy as np
from altair.utils.schemapi import debug_mode

from critickit.charts.ksg.axes import BLANK_RULER
from critickit.charts.ksg.layers import (
    Content,
    PartName,
    Spec,
    along,
    at,
    by_local_mi,
    caption,
    dates,
    framed,
    layer,
    mark,
    pixels,
    signal,
    slanting,
    span,
    titles,
)
from critickit.charts.ksg.scene import Scene, curve_content, shown_point
from critickit.charts.offline import offline
from critickit.charts.theme import PALETTES, Palette, chart_config
from critickit.core.arrays import Ints
from critickit.data.columns import MISSING
from critickit.information.explanation.curve import Curve
from critickit.information.explanation.words import Words, footnotes, headline, strength

MARGINAL_GAP, MARGINAL_DEPTH = 6, 34
#: Lozenges that lie along their strips, and cross into a star on a row that both strips count.
STANDING, LYING = "M0,-1L.5,0L0,1L-.5,0Z", "M-1,0L0,.5L1,0L0,-.5Z"
PLACE: Spec = {"x": at("x"), "y": at("y")}
ACROSS, UP = span("x", "left", "right"), span("y", "bottom", "top")


def joint(palette: Palette) -> alt.LayerChart:
    """y against x, with the chosen row's strips, and each variable's histogram in the margin."""
    dots = mark("circle", size=signal("dot_size"), opacity=1, fillOpacity=0.8)
    x, y = along("joint_x", "x", **slanting("joint_x")), along("joint_y", "y")
    layers = [
        *_lanes_of_gaps(palette),
        *_strips("box", palette),
        layer("rows", dots, x=x, y=y, color=by_local_mi(palette)),
        *_marginals(palette),
        *_counted("marks", "box", "mark_size", palette),
        layer("brushed", _marked("1.3 * dot_size", palette), **PLACE),
        *titles("joint", palette),
    ]
    plot = alt.LayerChart(layer=layers)
    apart = alt.Resolve(scale={"x": "independent", "y": "independent"})
    return alt.LayerChart(layer=[dates("joint_x", "joint_y"), plot], resolve=apart)


def distances(palette: Palette) -> alt.LayerChart:
    """The close-up: each near row's distance from the chosen one, in x and in y."""
    dots = mark("circle", size=26, color=palette.dot, opacity=1)
    uncounted = "!(datum.in_x || datum.in_y || datum.in_z || datum.chosen)"
    x, y = along("distances_x", "x", ticks=3), along("distances_y", "y", ticks=3)
    layers = [
        *_strips("near_box", palette),
        layer("near", dots, where=uncounted, x=x, y=y),
        *_counted("near", "near_box", "130", palette),
        layer("near", _marked("34", palette), "near_brushed", "datum.brushed", **PLACE),
        *titles("distances", palette),
    ]
    return alt.LayerChart(layer=layers)


def _lanes_of_gaps(palette: Palette) -> list[alt.Chart]:
    """The layers of the lane at an axis's low end, which holds the rows with a missing value."""
    lane = mark("rect", color=palette.panel)
    name = mark("text", text=MISSING, color=palette.muted, fontSize=11)
    below, beside = name | {"baseline": "top", "dy": 5}, name | {"align": "right", "dx": -5}
    return [
        *(layer(f"{axis}_gaps", lane, **span(axis, "low", "high")) for axis in "xy"),
        layer("x_gaps", below, "x_gaps_name", x=at("middle"), y=pixels("joint_size[1]")),
        layer("y_gaps", beside, "y_gaps_name", y=at("middle"), x=pixels("0")),
    ]


def _marked(size: str, palette: Palette) -> Spec:
    """The dot for a marked row: drawn last, and small enough that the marks beneath still show."""
    rim = {"stroke": palette.paper, "strokeWidth": 0.5}
    return mark("circle", size=signal(size), fill=palette.purple, opacity=1, **rim)


def _strips(box: str, palette: Palette) -> list[alt.Chart]:
    return [
        layer(box, mark("rect", color=palette.blue, opacity=0.12), f"{box}_x", **ACROSS),
        layer(box, mark("rect", color=palette.orange, opacity=0.12), f"{box}_y", **UP),
    ]


def _counted(rows: str, box: str, size: str, palette: Palette) -> list[alt.Chart]:
    """The chosen row, its box and its neighbours, and the rows that each count holds."""

    def marks(role: str, shape: str, scale: float, **style: Any) -> alt.Chart:
        points = mark("point", shape=shape, size=signal(f"{scale} * {size}"), opacity=1, **style)
        return layer(rows, points, f"{rows}_{role}", f"datum.{role}", **PLACE)

    dashes = signal("edge_dashes")  # where rows on the edge are left out
    outline = mark("rect", filled=False, color=palette.ink, strokeWidth=1.25, strokeDash=dashes)
    return [
        marks("in_z", "square", 0.25, filled=True, color=palette.green),
        marks("in_x", STANDING, 1, filled=True, color=palette.blue),
        marks("in_y", LYING, 1, filled=True, color=palette.orange),
        layer(box, outline, **ACROSS, **UP),
        marks("neighbour", "circle", 1.35, color=palette.ink, strokeWidth=1.25),
        marks("chosen", "circle", 0.8, fill=palette.ink, stroke=palette.paper, strokeWidth=1),
    ]


def _marginals(palette: Palette) -> list[alt.Chart]:
    """Histograms outside the plot, with each strip carried across its own."""

    def above(depth: str) -> Spec:
        return {"y": pixels(f"-{MARGINAL_GAP}"), "y2": pixels(f"-({_reach(depth)})")}

    def beside(depth: str) -> Spec:
        edge = "joint_size[0]"
        return {"x": pixels(f"{edge} + {MARGINAL_GAP}"), "x2": pixels(f"{edge} + {_reach(depth)}")}

    bars = mark("rect", color=palette.dot, opacity=0.6, stroke=palette.paper, strokeWidth=0.5)
    blue, orange = (mark("rect", color=c, opacity=0.33) for c in (palette.blue, palette.orange))
    return [
        layer("x_marginal", bars, **span("x", "low", "high"), **above("datum.height")),
        layer("y_marginal", bars, **span("y", "low", "high"), **beside("datum.height")),
        layer("box", blue, "x_marginal_strip", **ACROSS, **above("1")),
        layer("box", orange, "y_marginal_strip", **UP, **beside("1")),
    ]


def _reach(depth: str) -> str:
    return f"{MARGINAL_GAP} + {MARGINAL_DEPTH} * {depth}"


def counts(palette: Palette) -> alt.LayerChart:
    """Each row's two counts, against each other."""
    dots = mark("circle", size=10, opacity=1, fillOpacity=0.8)
    chosen = mark("circle", size=64, color=palette.ink, stroke=palette.paper, opacity=1)
    x, y = along("counts_x", "count_x"), along("counts_y", "count_y")
    place: Spec = {"x": at("count_x"), "y": at("count_y")}
    layers = [
        layer("counts", dots, x=x, y=y, color=by_local_mi(palette)),
        layer("brushed", dots | {"color": palette.purple}, "counts_brushed", **place),
        layer("chosen", chosen, "counts_chosen", **place),
        *titles("counts", palette),
    ]
    return alt.LayerChart(layer=layers)


def histogram(palette: Palette) -> alt.LayerChart:
    """The rows' local MI, with the range that was dragged over."""
    brush = mark("rect", color=palette.purple, opacity=0.14)
    bars = mark("rect", stroke=palette.paper, strokeWidth=0.5)
    chosen = mark("rule", color=palette.ink, strokeWidth=1.5)
    x, y = along("histogram_x", "low", ticks=4), along("histogram_y", "rows", 2, tickMinStep=1)
    ends: Spec = {"x2": {"field": "high"}, "y2": {"datum": 0}}
    layers = [
        layer("brush", brush, **span("x", "low", "high")),
        layer("bins", bars, x=x, y=y, color=by_local_mi(palette), **ends),
        layer("brushed_bins", bars | {"color": palette.purple}, x=at("low"), y=at("rows"), **ends),
        layer("chosen", chosen, "histogram_chosen", x=at("local")),
        *titles("histogram", palette),
    ]
    return alt.LayerChart(layer=layers)


def curve(palette: Palette) -> alt.LayerChart:
    """The estimate against k, for each estimator, with its error bars and its band of chance."""
    shades = {"ksg1": palette.ink, "ksg2": palette.green}
    estimator = {"field": "estimator", "type": "nominal"}
    scale = {"domain": list(shades), "range": list(shades.values())}
    place: Spec = {"x": at("place"), "stroke": estimator | {"scale": scale, "legend": None}}
    band: Spec = {"x": at("place"), "detail": estimator} | span("y", "null_low", "null_high")
    bars: Spec = place | span("y", "low", "high")
    line: Spec = place | {"x": along("curve_x", "place"), "y": along("curve_y", "mi", ticks=2)}
    dot: Spec = place | {"y": at("mi"), "fill": {"value": palette.paper}}
    grey = mark("area", color=palette.dot, opacity=0.3)
    current = "datum.k == k && datum.estimator == estimator"
    layers = [
        layer("curve", grey, "curve_null", "isValid(datum.null_low)", **band),
        layer("curve", mark("rule", opacity=0.6), "curve_errors", "isValid(datum.low)", **bars),
        layer("curve", mark("line", strokeWidth=1.5), where="isValid(datum.mi)", **line),
        layer("curve", mark("point", size=40, opacity=1), "curve_current", current, **dot),
    ]
    for (name, shade), offset in zip(shades.items(), (38, 0), strict=True):
        key = f"indexof(curve_keys, '{name}') < 0 ? '' : '{name.upper()}'"
        layers.append(caption(key, f"curve_size[0] - {offset}", "-5", shade, align="right"))
    return alt.LayerChart(layer=[*layers, *titles("curve", palette)])


@dataclass(frozen=True)
class Part:
    """A chart, with its size in pixels and the first values of its own signals."""

    draw: Callable[[Palette], alt.LayerChart]
    size: list[int]
    signals: dict[str, Any]


_SHADING, _SMALL = {"coloured": False, "shades": [0, 1]}, [200, 90]
_SIZES = {"dot_size": 20, "mark_size": 80}
PARTS: dict[PartName, Part] = {
    "joint": Part(joint, [380, 380], {**_SIZES, "edge_dashes": [], **_SHADING}),
    "distances": Part(distances, [240, 240], {"edge_dashes": []}),
    "counts": Part(counts, _SMALL, _SHADING),
    "histogram": Part(histogram, _SMALL, _SHADING),
    "curve": Part(curve, _SMALL, {"curve_keys": [], "k": 3, "estimator": "ksg1"}),
}


@cache
def empty_specs() -> dict[PartName, Any]:
    """For each part: its spec in each theme, and what it reads."""
    parts = {}
    for name in PARTS:
        specs = {theme: _empty_spec(name, theme) for theme in PALETTES}
        datasets, signals = list(specs["light"]["datasets"]), list(_signals(name))
        parts[name] = {"specs": specs, "datasets": datasets, "signals": signals}
    return parts


@debug_mode(False)  # which would check every layer, for seconds in all
def _side_by_side(
    content: Content, parts: list[PartName], title: str, lines: list[str]
) -> alt.HConcatChart:
    """Lay out the joint scatter, the close-up and a column of small charts, from left to right."""
    large = [_sized(name, "light") for name in parts if name in ("joint", "distances")]
    small = [_sized(name, "light") for name in parts if name not in ("joint", "distances")]
    defaults = {key: value for name in parts for key, value in _signals(name).items()}
    chart = alt.HConcatChart(
        hconcat=[*large, alt.VConcatChart(vconcat=small)],
        params=_params({key: content.signals.get(key, value) for key, value in defaults.items()}),
        datasets={name: _records(content.data[name]) for name in _datasets([*large, *small])},
        title=alt.Title(
            title, subtitle=lines, subtitleColor=PALETTES["light"].muted, fontSize=15, offset=14
        ),
    )
    configured: alt.HConcatChart = chart.configure(**_config("light"))
    return offline(configured)


@debug_mode(False)
def _empty_spec(name: PartName, theme: str) -> dict[str, Any]:
    chart = _sized(name, theme)
    return chart.to_dict(validate=False) | {
        "params": [param.to_dict() for param in _params(_signals(name))],
        "datasets": dict.fromkeys(_datasets([chart]), ()),
        "autosize": "none",
        "config": _config(theme),
    }


def _sized(name: PartName, theme: str) -> alt.LayerChart:
    chart = PARTS[name].draw(PALETTES[theme])
    chart.width, chart.height = PARTS[name].size
    return chart


def _signals(name: PartName) -> dict[str, Any]:
    """Each signal of a part, with its first value."""
    blank, part = framed(name, BLANK_RULER, BLANK_RULER), PARTS[name]
    return blank.signals | {f"{name}_size": part.size} | part.signals


def _datasets(charts: list[Any]) -> Iterator[str]:
    """Yield the names of the datasets that these charts and their layers read."""
    for chart in charts:
        if isinstance(chart.data, alt.NamedData):
            yield chart.data["name"]
        yield from _datasets(getattr(chart, "layer", []))


def _config(theme: str) -> dict[str, Any]:
    # The widget describes each chart in words; a label on each of thousands of marks is slow.
    return chart_config(PALETTES[theme]) | {"aria": False, "mark": {"aria": False}}


def _params(signals: dict[str, Any]) -> list[Any]:
    return [alt.VariableParameter(name=name, value=value) for name, value in signals.items()]


def _records(columns: dict[str, Any]) -> list[dict[str, Any]]:
    lists = [np.asarray(values).tolist() for values in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


LINE = 170  # letters that fit above the charts
MARKS = {
    "neighbour": "Rings",
    "in_x": "Blue",
    "in_y": "Orange",
    "in_z": "Green",
    "in_both": "Stars",
}


def standalone(
    scene: Scene, position: int | None, marked: Ints, marking: Content, curve: Curve
) -> alt.HConcatChart:
    estimate = scene.estimate
    point, words = shown_point(scene, position, marked)
    lines = [*footnotes(estimate), *(_lines(words) if words else []), *estimate.report.warnings]
    if len(scene.background) < len(scene.index):
        lines.append(f"The grey dots are {len(scene.background):,} of {len(scene.index):,} rows.")
    if marked.size:
        caveat = scene.marking_caveat(marked)
        lines.append(f"Purple: {len(marked):,} marked{caveat and f', {caveat}'}.")
    content, parts = scene.content() | point | marking, scene.parts
    if curve.has_line:
        content, parts = content | curve_content(curve, estimate), [*parts, "curve"]
    wrapped = [part for line in lines for part in textwrap.wrap(line, LINE)]
    title = f"{estimate.sample.title} = {headline(estimate)}; {strength(estimate)}"
    return _side_by_side(content, parts, title, wrapped)


def _lines(words: Words) -> list[str]:
    values = ", ".join(f"{each['name']} {each['text']}".strip() for each in words["values"])
    formula = " ".join(f"{term['sign']} {term['numbers']}" for term in words["terms"]).strip()
    return [
        f"{words['heading']} ({values}): {formula or 'local MI'} = {words['value']}",
        " ".join(f"{MARKS[key['role']]}: {key['count']} {key['text']}." for key in words["legend"]),
        " ".join(words["remarks"]),
    ]
