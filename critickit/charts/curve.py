"""MMD² by step, against what a random subset would give."""

from typing import Any

import altair as alt

from critickit.charts.offline import offline
from critickit.charts.steps import step_axis, step_chart
from critickit.charts.theme import PALETTES, Palette
from critickit.selection.curve import MOST_POINTS
from critickit.selection.selection import Selection, snapshot
from critickit.selection.snapshot import Snapshot

CHOSEN, RANDOM, NOISE = "prototypes", "random subset", "noise floor f²"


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
        shared = {
            "step": point.step,
            "prototypes": point.prototypes,
            "chosen": point.mmd2,
            "random": point.random_mmd2,
            "done": point.step <= now.cursor,
            "current": point.step == now.cursor,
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
    base = alt.Chart().encode(step_axis(), y)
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
    return step_chart(data, palette, lines, chosen, tooltip)
