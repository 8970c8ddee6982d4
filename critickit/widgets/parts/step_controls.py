"""The controls over a line of steps: Undo, Redo, the slider, Play, Copy as code and the curve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from critickit.charts.theme import PALETTES, Palette
from critickit.steps import Stepper
from critickit.widgets.packets import Once
from critickit.widgets.parts.protocol import Curve
from critickit.widgets.traits import mirror

STOPPED = "Stopped. Every finished step is kept."
Chart = Callable[[Any, Palette], Any]


def cursor() -> Any:
    """The trait ``step`` of a widget that has a ``selection``."""
    return mirror(
        lambda self: self.selection.step,
        lambda self, step: self.selection.goto(step),
        help="The cursor.",
    )


@dataclass(frozen=True)
class StepControls:
    """A widget draws a ``_line`` for them. js/src/parts/steps is the other end."""

    model: Stepper[Any]
    #: How many steps there are, undone ones included.
    count: Callable[[], int]
    #: Takes the step that Play should take next, or none if it should stop.
    go_on: Callable[[], None]
    code: Callable[[], str]

    def on_goto(self, step: int) -> None:
        self.model.goto(min(max(step, 0), self.count()))

    def on_undo(self, count: int) -> None:
        self.on_goto(self.model.step - count)

    def on_redo(self, count: int) -> None:
        self.on_goto(self.model.step + count)

    def on_play(self, step: int) -> bool:
        """Take the step after ``step``, unless something else has moved the cursor since."""
        if step != self.model.step:
            return False
        if step < self.count():
            self.model.redo()
        else:
            self.go_on()
        return self.model.step > step

    def on_code(self) -> str:
        return self.code()


def step_curve(chart: Chart, rows: list[dict[str, Any]]) -> Curve:
    """A chart of a figure by step, which js/src/parts/steps/curve.ts draws.

    ``chart(data, palette)`` gives an Altair chart. A click on a row goes to its ``step``.
    """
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
