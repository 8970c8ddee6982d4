"""The whole estimate at a glance: every row's counts, their local values, and the effect of k."""

from typing import Any

import altair as alt

from critickit.charts.ksg.parts import (
    Part,
    along,
    at,
    by_local_mi,
    caption,
    frame,
    layer,
    pixels,
    titles,
)
from critickit.charts.theme import Palette

SIZE = [200, 90]


def counts(palette: Palette) -> alt.LayerChart:
    dots: dict[str, Any] = {"size": 10, "opacity": 1, "fillOpacity": 0.8}
    place = {"x": at("count_x"), "y": at("count_y")}
    chosen = layer("chosen", "counts_chosen")
    return alt.LayerChart(
        layer=[
            layer("counts")
            .mark_circle(**dots)
            .encode(
                x=along("counts_x", "count_x"),
                y=along("counts_y", "count_y"),
                color=by_local_mi(palette, palette.dot),
            ),
            layer("brushed", "counts_brushed")
            .mark_circle(color=palette.purple, **dots)
            .encode(**place),
            chosen.mark_circle(size=64, color=palette.ink, stroke=palette.paper, opacity=1).encode(
                **place
            ),
            *titles("counts", palette),
        ]
    )


def histogram(palette: Palette) -> alt.LayerChart:
    bars: dict[str, Any] = {"stroke": palette.paper, "strokeWidth": 0.5}
    span = {"x2": "high", "y2": alt.datum(0)}
    return alt.LayerChart(
        layer=[
            layer("brush")
            .mark_rect(color=palette.purple, opacity=0.14)
            .encode(x=at("low"), x2="high"),
            layer("bins")
            .mark_rect(**bars)
            .encode(
                x=along("histogram_x", "low", ticks=4),
                y=along("histogram_y", "rows", ticks=2, tickMinStep=1),
                color=by_local_mi(palette, palette.dot),
                **span,
            ),
            layer("brushed_bins")
            .mark_rect(color=palette.purple, **bars)
            .encode(x=at("low"), y=at("rows"), **span),
            layer("chosen", "histogram_chosen")
            .mark_rule(color=palette.ink, strokeWidth=1.5)
            .encode(x=at("local")),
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


_SHADING = {"coloured": False, "shades": [0, 1]}
COUNTS = Part(
    counts,
    ("counts", "brushed", "chosen"),
    {**frame("counts", SIZE), **_SHADING},
)
HISTOGRAM = Part(
    histogram,
    ("bins", "brushed_bins", "brush", "chosen"),
    {**frame("histogram", SIZE), **_SHADING},
)
CURVE = Part(
    curve,
    ("curve",),
    {
        **frame("curve", SIZE),
        "curve_keys": [],
        "k": 3,
        "estimator": "ksg1",
    },
)
