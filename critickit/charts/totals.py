"""The sum of the chosen columns' gains, by step."""

from typing import Any

import altair as alt

from critickit.charts.steps import step_axis, step_chart
from critickit.charts.theme import Palette
from critickit.features.snapshot import Snapshot


def total_rows(now: Snapshot) -> list[dict[str, Any]]:
    totals = [0.0, *(step.state.total for step in now.steps)] if now.steps else []
    return [
        {
            "step": number,
            "total": total,
            "done": number <= now.cursor,
            "current": number == now.cursor,
            "reach": 0.5,
        }
        for number, total in enumerate(totals)
    ]


def totals_chart(data: Any, palette: Palette) -> alt.LayerChart:
    y = alt.Y("total:Q", axis=alt.Axis(title=None, tickCount=4, format="~g", grid=False))
    base = alt.Chart().encode(step_axis(), y)
    tooltip = [alt.Tooltip("step:Q"), alt.Tooltip("total:Q", format=".3g")]
    return step_chart(data, palette, base.encode(color=alt.value(palette.ink)), base, tooltip)
