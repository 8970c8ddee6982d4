"""The chosen point's box, strips and neighbours: among all the rows, and close up."""

from typing import Any

import altair as alt

from critickit.charts.ksg.parts import (
    LYING,
    UPRIGHT,
    Part,
    along,
    at,
    by_local_mi,
    dates,
    frame,
    layer,
    pixels,
    signal,
    slanting,
    titles,
)
from critickit.charts.theme import Palette
from critickit.data.columns import MISSING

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
                color=by_local_mi(palette, palette.dot),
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


JOINT = Part(
    joint,
    ("rows", "brushed", "x_marginal", "y_marginal", "x_gaps", "y_gaps", "box", "marks"),
    {
        **frame("joint", [380, 380]),
        "dot_size": 20,
        "mark_size": 80,
        "edge_dashes": [],
        "coloured": False,
        "shades": [0, 1],
    },
)
DISTANCES = Part(
    distances,
    ("near", "near_box"),
    {**frame("distances", [240, 240]), "edge_dashes": []},
)
