"""A widget over a line of steps: Undo, Redo, the slider, Play and Copy as code."""

from typing import Any

from critickit.steps import Stepper, held
from critickit.widgets.base import Widget
from critickit.widgets.traits import mirror


class SteppingWidget(Widget):
    """A subclass sets ``_model``, and draws a ``_line``. js/src/parts/steps is the other end."""

    step = mirror(
        lambda self: self._model.step, lambda self, step: self._model.goto(step), help="The cursor."
    )

    _model: Stepper[Any]
    _stopped = "Stopped. Every finished step is kept."

    def _count_steps(self) -> int:
        """Undone ones included."""
        raise NotImplementedError

    def _go_on(self) -> None:
        """Take the step that Play should take next, or none if it should stop."""
        raise NotImplementedError

    def _code(self) -> str:
        raise NotImplementedError

    def _answer(self, request: str, args: dict[str, Any]) -> object:
        with held(self._model):
            return super()._answer(request, args)

    def _on_goto(self, step: int) -> None:
        self._model.goto(min(max(step, 0), self._count_steps()))

    def _on_undo(self, count: int) -> None:
        self._on_goto(self.step - count)

    def _on_redo(self, count: int) -> None:
        self._on_goto(self.step + count)

    def _on_play(self, step: int) -> bool:
        """Take the step after ``step``, unless something else has moved the cursor since."""
        if step != self.step:
            return False
        if step < self._count_steps():
            self._model.redo()
        else:
            self._go_on()
        return self._model.step > step

    def _on_code(self) -> str:
        return self._code()
