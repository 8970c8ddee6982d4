"""What the widgets of a model with steps share: the cursor, Undo, Redo, Play and the replay."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from critickit.arguments import listed
from critickit.steps import Snapshot, Stepper, held, snapshot
from critickit.widgets.base import Widget
from critickit.widgets.packets import Screen
from critickit.widgets.page import Replay
from critickit.widgets.traits import Marks, mirror

Model = TypeVar("Model")


class SteppingWidget(Widget, Generic[Snapshot]):
    """A widget that redraws when its ``_model`` changes, and locks it during each request."""

    step = mirror(
        lambda self: self._model.step, lambda self, step: self._model.goto(step), help="The cursor."
    )

    _model: Stepper[Snapshot]
    _stopped = "Stopped. Every finished step is kept."

    def __init__(self, bundle: str, marks: Marks, parts: Sequence[object]) -> None:
        super().__init__(bundle, marks, parts)
        self._closers.append(self._model.observe(lambda _: self._refresh()))

    def __repr__(self) -> str:
        return repr(self._model).replace(type(self._model).__name__, type(self).__name__, 1)

    @property
    def _now(self) -> Snapshot:
        return snapshot(self._model)

    def _screen(self, now: Snapshot) -> Screen:
        """All that the widget shows at one step. Each widget supplies it."""
        raise NotImplementedError

    def _draw(self) -> Screen:
        return self._screen(self._now)

    def _replay(self) -> Replay:
        now = self._now
        return Replay(lambda step: self._screen(now.at(step)), len(now.steps), now.cursor)

    def _answer(self, request: str, args: dict[str, Any]) -> object:
        with held(self._model):
            return super()._answer(request, args)


def model_from(kind: type[Model], given: Any, options: dict[str, Any]) -> Model:
    """A widget's first argument: a model as it is, or data from which to make one."""
    if not isinstance(given, kind):
        make: Callable[..., Model] = kind
        return make(given, **options)
    if options:
        raise TypeError(f"{listed(options)} cannot be passed beside a {kind.__name__} that exists.")
    return given


@dataclass(frozen=True)
class StepControls:
    """The gestures on a line of steps, drawn as ``_line``. js/src/parts/steps is the other end."""

    model: Stepper[Any]
    code: Callable[[], str]
    #: Takes the step that Play should take next, or none if it should stop.
    go_on: Callable[[], None] = lambda: None

    def on_goto(self, step: int) -> None:
        self.model.goto(min(max(step, 0), len(snapshot(self.model).steps)))

    def on_undo(self, count: int) -> None:
        self.on_goto(self.model.step - count)

    def on_redo(self, count: int) -> None:
        self.on_goto(self.model.step + count)

    def on_play(self, step: int) -> bool:
        """Take the step after ``step``, unless something else has moved the cursor since."""
        if step != self.model.step:
            return False
        if step < len(snapshot(self.model).steps):
            self.model.redo()
        else:
            self.go_on()
        return self.model.step > step

    def on_code(self) -> str:
        return self.code()
