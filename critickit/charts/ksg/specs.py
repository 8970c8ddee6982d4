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
    LYING,
    UPRIGHT,
    Content,
    PartName,
    along,
    at,
    by_local_mi,
    caption,
    dates,
    framed,
    layer,
    pixels,
    signal,
    slanting,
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


def joint(palette: Palette) -> alt.LayerChart:
    rows = layer("rows").mark_circle(size=signal("dot_size"), opacity=1, fillOpacity=0.8)
    plot = alt.LayerChart(
        layer=[
            *_lanes_of_gaps(palette),
            *_strips("box", palette),
            rows.encode(
                x=along("joint_x", "x", **slanting("joint_x")),
                y=along("joint_y", "y"),
                color=by_local_mi(palette),
            ),
            *_marginals(palette),
            *_marks("marks", "box", "mark_size", palette),
            _marked(layer("brushed"), "1.3 * dot_size", palette),
            *titles("joint", palette),
        ]
    )
    apart = alt.Resolve(scale={"x": "independent", "y": "independent"})
    return alt.LayerChart(layer=[dates("joint_x", "joint_y"), plot], resolve=apart)


def distances(palette: Palette) -> alt.LayerChart:
    others = layer("near", where="!(datum.in_x || datum.in_y || datum.in_z || datum.chosen)")
    return alt.LayerChart(
        layer=[
            *_strips("near_box", palette),
            others.mark_circle(size=26, color=palette.dot, opacity=1).encode(
                x=along("distances_x", "x", ticks=3), y=along("distances_y", "y", ticks=3)
            ),
            *_marks("near", "near_box", "130", palette),
            _marked(layer("near", "near_brushed", "datum.brushed"), "34", palette),
            *titles("distances", palette),
        ]
    )


def _lanes_of_gaps(palette: Palette) -> list[alt.Chart]:
    """Where an axis has rows without a value, they stand apart at its low end."""
    x_lane, y_lane = (layer(f"{side}_gaps").mark_rect(color=palette.panel) for side in "xy")
    text: dict[str, Any] = {"text": MISSING, "color": palette.muted, "fontSize": 11}
    x_name = layer("x_gaps", "x_gaps_name").mark_text(baseline="top", dy=5, **text)
    y_name = layer("y_gaps", "y_gaps_name").mark_text(align="right", dx=-5, **text)
    return [
        x_lane.encode(x=at("low"), x2="high"),
        y_lane.encode(y=at("low"), y2="high"),
        x_name.encode(x=at("middle"), y=pixels("joint_size[1]")),
        y_name.encode(y=at("middle"), x=pixels("0")),
    ]


def _marked(rows: alt.Chart, size: str, palette: Palette) -> alt.Chart:
    """Drawn last, and small enough that the marks beneath show around them."""
    style: dict[str, Any] = {"stroke": palette.paper, "strokeWidth": 0.5, "opacity": 1}
    dots: alt.Chart = rows.mark_circle(size=signal(size), fill=palette.purple, **style)
    return dots.encode(x=at("x"), y=at("y"))


def _strips(box: str, palette: Palette) -> list[alt.Chart]:
    x_strip = layer(box, f"{box}_x").mark_rect(color=palette.blue, opacity=0.12)
    y_strip = layer(box, f"{box}_y").mark_rect(color=palette.orange, opacity=0.12)
    return [x_strip.encode(x=at("left"), x2="right"), y_strip.encode(y=at("bottom"), y2="top")]


def _marks(rows: str, box: str, size: str, palette: Palette) -> list[alt.Chart]:
    def marks(role: str, shape: str, scale: float, **style: Any) -> alt.Chart:
        chosen = layer(rows, f"{rows}_{role}", f"datum.{role}")
        area = signal(f"{scale} * {size}")
        drawn: alt.Chart = chosen.mark_point(shape=shape, size=area, opacity=1, **style)
        return drawn.encode(x=at("x"), y=at("y"))

    # Dashed where rows on the edge are left out.
    outline = layer(box).mark_rect(
        filled=False, color=palette.ink, strokeWidth=1.25, strokeDash=signal("edge_dashes")
    )
    return [
        marks("in_z", "square", 0.25, filled=True, color=palette.green),
        marks("in_x", UPRIGHT, 1, filled=True, color=palette.blue),
        marks("in_y", LYING, 1, filled=True, color=palette.orange),
        outline.encode(x=at("left"), x2="right", y=at("bottom"), y2="top"),
        marks("neighbour", "circle", 1.35, color=palette.ink, strokeWidth=1.25),
        marks("chosen", "circle", 0.8, fill=palette.ink, stroke=palette.paper, strokeWidth=1),
    ]


def _marginals(palette: Palette) -> list[alt.Chart]:
    """Histograms outside the plot, with each strip carried across its own."""

    def above(depth: str) -> dict[str, Any]:
        return {"y": pixels(f"-{MARGINAL_GAP}"), "y2": pixels(f"-({_reach(depth)})")}

    def beside(depth: str) -> dict[str, Any]:
        edge = "joint_size[0]"
        return {"x": pixels(f"{edge} + {MARGINAL_GAP}"), "x2": pixels(f"{edge} + {_reach(depth)}")}

    bars: dict[str, Any] = {
        "color": palette.dot,
        "opacity": 0.6,
        "stroke": palette.paper,
        "strokeWidth": 0.5,
    }
    x_strip = layer("box", "x_marginal_strip").mark_rect(color=palette.blue, opacity=0.33)
    y_strip = layer("box", "y_marginal_strip").mark_rect(color=palette.orange, opacity=0.33)
    x_bars, y_bars = (layer(name).mark_rect(**bars) for name in ("x_marginal", "y_marginal"))
    return [
        x_bars.encode(x=at("low"), x2="high", **above("datum.height")),
        y_bars.encode(y=at("low"), y2="high", **beside("datum.height")),
        x_strip.encode(x=at("left"), x2="right", **above("1")),
        y_strip.encode(y=at("bottom"), y2="top", **beside("1")),
    ]


def _reach(depth: str) -> str:
    return f"{MARGINAL_GAP} + {MARGINAL_DEPTH} * {depth}"


def counts(palette: Palette) -> alt.LayerChart:
    dots: dict[str, Any] = {"size": 10, "opacity": 1, "fillOpacity": 0.8}
    place = {"x": at("count_x"), "y": at("count_y")}
    axes = {"x": along("counts_x", "count_x"), "y": along("counts_y", "count_y")}
    rows = layer("counts").mark_circle(**dots).encode(color=by_local_mi(palette), **axes)
    marked = layer("brushed", "counts_brushed").mark_circle(color=palette.purple, **dots)
    chosen = layer("chosen", "counts_chosen").mark_circle(
        size=64, color=palette.ink, stroke=palette.paper, opacity=1
    )
    layers = [rows, marked.encode(**place), chosen.encode(**place), *titles("counts", palette)]
    return alt.LayerChart(layer=layers)


def histogram(palette: Palette) -> alt.LayerChart:
    bars: dict[str, Any] = {"stroke": palette.paper, "strokeWidth": 0.5}
    span = {"x2": "high", "y2": alt.datum(0)}
    axes = {
        "x": along("histogram_x", "low", ticks=4),
        "y": along("histogram_y", "rows", ticks=2, tickMinStep=1),
    }
    brush = layer("brush").mark_rect(color=palette.purple, opacity=0.14)
    marked = layer("brushed_bins").mark_rect(color=palette.purple, **bars)
    chosen = layer("chosen", "histogram_chosen").mark_rule(color=palette.ink, strokeWidth=1.5)
    return alt.LayerChart(
        layer=[
            brush.encode(x=at("low"), x2="high"),
            layer("bins").mark_rect(**bars).encode(color=by_local_mi(palette), **axes, **span),
            marked.encode(x=at("low"), y=at("rows"), **span),
            chosen.encode(x=at("local")),
            *titles("histogram", palette),
        ]
    )


def curve(palette: Palette) -> alt.LayerChart:
    colours = {"domain": ["ksg1", "ksg2"], "range": [palette.ink, palette.green]}
    colour = {"field": "estimator", "type": "nominal", "scale": colours, "legend": None}
    place = {"x": at("place"), "stroke": colour}
    current = layer("curve", "curve_current", "datum.k == k && datum.estimator == estimator")
    keys = [
        caption(
            f"indexof(curve_keys, '{name}') < 0 ? '' : '{name.upper()}'",
            f"curve_size[0] - {offset}",
            "-5",
            shade,
            align="right",
        )
        for name, shade, offset in zip(colours["domain"], colours["range"], (38, 0), strict=True)
    ]
    return alt.LayerChart(
        layer=[
            layer("curve", "curve_null", "isValid(datum.null_low)")
            .mark_area(color=palette.dot, opacity=0.3)
            .encode(x=at("place"), y=at("null_low"), y2="null_high", detail="estimator:N"),
            layer("curve", "curve_errors", "isValid(datum.low)")
            .mark_rule(opacity=0.6)
            .encode(y=at("low"), y2="high", **place),
            layer("curve", where="isValid(datum.mi)")
            .mark_line(strokeWidth=1.5)
            .encode(x=along("curve_x", "place"), y=along("curve_y", "mi", ticks=2), stroke=colour),
            current.mark_point(size=40, opacity=1).encode(
                y=at("mi"), fill=pixels(f"'{palette.paper}'"), **place
            ),
            *keys,
            *titles("curve", palette),
        ]
    )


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
    """The first part fills the left; the distances, and the rest in a column, stand beside it."""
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
    """The names of those that these charts read."""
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
