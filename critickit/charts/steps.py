"""Charts of a figure by step: a selection's MMD², and the total of a feature selection's gains."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import altair as alt

from critickit.charts.offline import offline
from critickit.charts.theme import PALETTES, Palette, chart_config
from critickit.features.snapshot import Snapshot as FeatureSnapshot
from critickit.selection.selection import Selection
from critickit.selection.snapshot import MOST_POINTS, Snapshot
from critickit.steps import snapshot

CHOSEN, RANDOM, NOISE = "prototypes", "random subset", "noise floor f²"


@cache
def widget_specs(chart: Callable[[Any, Palette], alt.LayerChart]) -> dict[str, Any]:
    """A chart's spec in each theme, with an empty dataset "curve" for a widget to fill."""
    # Fixed margins: fitting them would lay the chart out twice at every step.
    size = {
        "width": 400,
        "height": 170,
        "padding": {"left": 50, "top": 22, "right": 8, "bottom": 34},
        "autosize": {"type": "none", "contains": "padding"},
    }
    return {
        theme: chart({"name": "curve"}, palette).properties(**size).to_dict()
        for theme, palette in PALETTES.items()
    }


def _at_step(step: int, cursor: int) -> dict[str, Any]:
    return {"step": step, "done": step <= cursor, "current": step == cursor}


def _step_axis() -> alt.X:
    axis = alt.Axis(title="step", tickMinStep=1, tickCount=6, format="d", grid=False)
    return alt.X("step:Q", axis=axis, scale=alt.Scale(zero=False, nice=False))


def _step_chart(
    data: Any, palette: Palette, lines: alt.Chart, own: alt.Chart, tooltip: Sequence[alt.Tooltip]
) -> alt.LayerChart:
    """A clickable chart by step. ``lines`` encodes every line, and ``own`` that with the cursor.

    A row has its ``step``, whether that is ``done`` and ``current``, and the ``reach`` of a click.
    """
    targets = (
        alt.Chart(transform=own.transform)  # with no y, so that each is as tall as the chart
        .transform_calculate(start="datum.step - datum.reach", end="datum.step + datum.reach")
        .mark_rect(opacity=0, cursor="pointer")
        .encode(alt.X("start:Q"), alt.X2("end:Q"), tooltip=list(tooltip))
    )
    chart = alt.layer(
        lines.mark_line(strokeWidth=1.5, opacity=0.3),
        lines.transform_filter(alt.datum.done).mark_line(strokeWidth=2),
        own.transform_filter(alt.datum.current).mark_circle(
            size=70, opacity=1, color=palette.accent
        ),
        targets,
        data=data,
    )
    configured: alt.LayerChart = chart.configure(**chart_config(palette), aria=False)
    return configured


def mmd_curve(selection: Selection) -> alt.LayerChart:
    """MMD² after each step. Where it nears the random subset's, more prototypes stop paying.

    >>> sel = Selection([0.0, 1.0, 3.0, 7.0])
    >>> sel.add_prototypes(2)
    >>> mmd_curve(sel).to_dict()["title"]
    'MMD² by step'
    """
    chart = curve_chart({"values": curve_rows(snapshot(selection))}, PALETTES["light"])
    return offline(chart.properties(width=480, height=240, title="MMD² by step"))


def curve_rows(now: Snapshot) -> list[dict[str, Any]]:
    """One row for each line at each point of the curve."""
    rows = []
    for point in now.curve:
        values = {CHOSEN: point.mmd2, RANDOM: point.random_mmd2, NOISE: point.noise_floor**2}
        shared = _at_step(point.step, now.cursor) | {
            "prototypes": point.prototypes,
            "chosen": point.mmd2,
            "random": point.random_mmd2,
            "kernel": point.kernel,
            "reach": max(len(now.steps) / MOST_POINTS, 1) / 2,
        }
        # A log scale has no place for zero, nor any use for rounding error.
        drawn = {line: value for line, value in values.items() if value > 1e-12 * point.variance}
        rows += [{**shared, "line": line, "value": value} for line, value in drawn.items()]
    return rows


def curve_chart(data: Any, palette: Palette) -> alt.LayerChart:
    value_axis = alt.Axis(title=None, tickCount=6, format="~g", minExtent=44, grid=False)
    y = alt.Y("value:Q", axis=value_axis, scale=alt.Scale(type="log", nice=False, padding=8))
    base = alt.Chart().encode(_step_axis(), y)
    legend = alt.Legend(title=None, orient="top", offset=4, symbolType="stroke", symbolOpacity=1)
    order = [NOISE, CHOSEN, RANDOM]
    colours = {CHOSEN: palette.ink, RANDOM: palette.dot, NOISE: palette.warning}
    # Ranging over the data, and not a fixed domain, lists the noise floor only where there is one.
    colour = alt.Color("line:N", legend=legend, scale=alt.Scale(range={"field": "colour"}))
    lines = base.transform_calculate(
        colour=f"{[colours[line] for line in order]}[indexof({order}, datum.line)]"
    ).encode(colour, detail="kernel:N")  # MMD² does not compare across kernels
    chosen = base.transform_filter(alt.datum.line == CHOSEN)
    tooltip = [
        alt.Tooltip("step:Q"),
        alt.Tooltip("prototypes:Q"),
        alt.Tooltip("chosen:Q", title="MMD²", format=".3g"),
        alt.Tooltip("random:Q", title=RANDOM, format=".3g"),
    ]
    return _step_chart(data, palette, lines, chosen, tooltip)


def totals_rows(now: FeatureSnapshot) -> list[dict[str, Any]]:
    """The sum of the chosen columns' gains, before the first step and after each."""
    totals = [0.0, *(step.state.total for step in now.steps)] if now.steps else []
    return [
        {"total": total, "reach": 0.5} | _at_step(step, now.cursor)
        for step, total in enumerate(totals)
    ]


def totals_chart(data: Any, palette: Palette) -> alt.LayerChart:
    y = alt.Y("total:Q", axis=alt.Axis(title=None, tickCount=4, format="~g", grid=False))
    base = alt.Chart().encode(_step_axis(), y)
    tooltip = [alt.Tooltip("step:Q"), alt.Tooltip("total:Q", format=".3g")]
    return _step_chart(data, palette, base.encode(color=alt.value(palette.ink)), base, tooltip)
