"""MMD² by step, against what a random subset would give."""

from typing import Any

import altair as alt
import numpy as np

from critickit.charts.theme import PALETTES, Palette, chart_config
from critickit.selection.engine import Engine
from critickit.selection.history import History
from critickit.selection.selection import Selection

MOST_STEPS_DRAWN = 200
CHOSEN, RANDOM, NOISE = "prototypes", "random subset", "noise floor f²"


def mmd_curve(selection: Selection) -> alt.LayerChart:
    """MMD² after each step. Where it nears the random subset's, more prototypes stop paying.

    >>> sel = Selection([0.0, 1.0, 3.0, 7.0])
    >>> sel.add_prototypes(2)
    >>> mmd_curve(sel).to_dict()["title"]
    'MMD² by step'
    """
    with selection._lock:
        rows = curve_rows(selection._engine, selection._history)
    chart = curve_chart({"values": rows}, PALETTES["light"])
    return chart.properties(width=480, height=240, title="MMD² by step")


def curve_rows(engine: Engine, history: History) -> list[dict[str, Any]]:
    """One row for each line at each step, with the steps thinned when there are many."""
    total, rows = len(history.steps), []
    spaced = np.linspace(1, total, min(total, MOST_STEPS_DRAWN)).round().astype(int).tolist()
    numbers = sorted({*spaced, history.cursor} - {0})
    kernels: dict[object, int] = {}
    for number in numbers:
        step = history.steps[number - 1]
        count, baseline = len(step.state.prototypes), engine.baseline(step.state.kernel)
        if not count:
            continue
        values = {
            CHOSEN: step.mmd2,
            RANDOM: baseline.random_mmd2(count),
            NOISE: baseline.noise_floor**2,
        }
        shared = {
            "step": number,
            "prototypes": count,
            "chosen": step.mmd2,
            "random": values[RANDOM],
            "done": number <= history.cursor,
            "current": number == history.cursor,
            "kernel": kernels.setdefault(step.state.kernel, len(kernels)),
            "reach": total / len(spaced) / 2,
        }
        # A log scale has no place for zero, nor any use for rounding error.
        drawn = {line: value for line, value in values.items() if value > 1e-12 * baseline.variance}
        rows += [{**shared, "line": line, "value": value} for line, value in drawn.items()]
    return rows


def curve_chart(data: Any, palette: Palette) -> alt.LayerChart:
    step_axis = alt.Axis(title="step", tickMinStep=1, tickCount=6, format="d", grid=False)
    value_axis = alt.Axis(title=None, tickCount=6, format="~g", minExtent=44, grid=False)
    x = alt.X("step:Q", axis=step_axis, scale=alt.Scale(zero=False, nice=False))
    y = alt.Y("value:Q", axis=value_axis, scale=alt.Scale(type="log", nice=False, padding=8))
    base = alt.Chart().encode(x, y)
    legend = alt.Legend(title=None, orient="top", offset=4, symbolType="stroke", symbolOpacity=1)
    order = [NOISE, CHOSEN, RANDOM]
    colours = {CHOSEN: palette.ink, RANDOM: palette.dot, NOISE: palette.warning}
    # Ranging over the data, and not a fixed domain, lists the noise floor only where there is one.
    colour = alt.Color("line:N", legend=legend, scale=alt.Scale(range={"field": "colour"}))
    lines = base.transform_calculate(
        colour=f"{[colours[line] for line in order]}[indexof({order}, datum.line)]"
    ).encode(colour, detail="kernel:N")  # MMD² does not compare across kernels
    chosen = base.transform_filter(alt.datum.line == CHOSEN)
    targets = (
        alt.Chart()
        .transform_filter(alt.datum.line == CHOSEN)
        .transform_calculate(start="datum.step - datum.reach", end="datum.step + datum.reach")
        .mark_rect(opacity=0, cursor="pointer")
        .encode(
            alt.X("start:Q"),
            alt.X2("end:Q"),
            tooltip=[
                alt.Tooltip("step:Q"),
                alt.Tooltip("prototypes:Q"),
                alt.Tooltip("chosen:Q", title="MMD²", format=".3g"),
                alt.Tooltip("random:Q", title=RANDOM, format=".3g"),
            ],
        )
    )
    chart = alt.layer(
        lines.mark_line(strokeWidth=1.5, opacity=0.3),
        lines.transform_filter(alt.datum.done).mark_line(strokeWidth=2),
        chosen.transform_filter(alt.datum.current).mark_circle(
            size=70, opacity=1, color=palette.accent
        ),
        targets,
        data=data,
    )
    configured: alt.LayerChart = chart.configure(**chart_config(palette), aria=False)
    return configured
