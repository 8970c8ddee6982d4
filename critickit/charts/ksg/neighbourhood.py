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
    layer,
    pixels,
    ruler,
    signal,
    titles,
)
from critickit.charts.theme import Palette

MARGINAL_GAP, MARGINAL_DEPTH = 6, 34


def joint(palette: Palette) -> alt.LayerChart:
    rows = layer("rows").mark_circle(size=signal("dot_size"), opacity=1, fillOpacity=0.8)
    brushed = layer("brushed").mark_circle(size=signal("dot_size"), color=palette.purple, opacity=1)
    return alt.LayerChart(
        layer=[
            *_strips("box", palette),
            rows.encode(
                x=along("joint_x", "x"),
                y=along("joint_y", "y"),
                color=by_local_mi(palette, palette.dot),
            ),
            brushed.encode(x=at("x"), y=at("y")),
            *_marginals(palette),
            *_marks("marks", "box", "mark_size", palette),
            *titles("joint_x", "joint_y", "joint_size", 65, palette),
        ]
    )


def distances(palette: Palette) -> alt.LayerChart:
    others = layer("near", where="!(datum.in_x || datum.in_y || datum.chosen)")
    return alt.LayerChart(
        layer=[
            *_strips("near_box", palette),
            others.mark_circle(size=26, color=palette.dot, opacity=1).encode(
                x=along("near_x", "x"), y=along("near_y", "y")
            ),
            *_marks("near", "near_box", "130", palette),
            *titles("near_x", "near_y", "distances_size", 44, palette),
        ]
    )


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
    ("rows", "brushed", "x_marginal", "y_marginal", "box", "marks"),
    {
        **ruler("joint_x"),
        **ruler("joint_y"),
        "joint_size": [380, 380],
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
    {**ruler("near_x"), **ruler("near_y"), "distances_size": [240, 240], "edge_dashes": []},
)
