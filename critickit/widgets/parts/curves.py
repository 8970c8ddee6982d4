"""A chart of a figure by step. js/src/parts/steps/curve.ts draws it."""

from collections.abc import Callable
from functools import cache
from typing import Any

from critickit.charts.theme import PALETTES, Palette
from critickit.widgets.packets import Once
from critickit.widgets.parts.protocol import Curve

Chart = Callable[[Any, Palette], Any]


def step_curve(chart: Chart, rows: list[dict[str, Any]]) -> Curve:
    """``chart(data, palette)`` gives an Altair chart. A click on a row goes to its ``step``."""
    return {"specs": _specs(chart), "rows": rows}


@cache
def _specs(chart: Chart) -> Once[Any]:
    # Fixed margins: fitting them would lay the chart out twice at every step.
    size = {
        "width": 400,
        "height": 170,
        "padding": {"left": 50, "top": 22, "right": 8, "bottom": 34},
        "autosize": {"type": "none", "contains": "padding"},
    }
    return Once(
        {
            theme: chart({"name": "curve"}, palette).properties(**size).to_dict()
            for theme, palette in PALETTES.items()
        }
    )
