"""What charts of a figure by step share: faint undone steps, the cursor, and targets to click."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from critickit.charts.theme import Palette, chart_config


def step_axis() -> alt.X:
    axis = alt.Axis(title="step", tickMinStep=1, tickCount=6, format="d", grid=False)
    return alt.X("step:Q", axis=axis, scale=alt.Scale(zero=False, nice=False))


def step_chart(
    data: Any, palette: Palette, lines: alt.Chart, own: alt.Chart, tooltip: Sequence[alt.Tooltip]
) -> alt.LayerChart:
    """``lines`` encodes every line, and ``own`` the one that holds the cursor.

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
