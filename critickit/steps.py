"""A line of steps with a cursor: undo, redo and observers, for any model that works in steps."""

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Generic, Self, TypeVar, cast

import numpy as np
import xarray as xr

from critickit.arguments import joined, whole_number
from critickit.core.progress import job

Step = TypeVar("Step")
Attributes = Mapping[str, Any] | None
Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True, kw_only=True)
class Line(Generic[Step]):
    """Every step taken, of which the first ``cursor`` are in effect."""

    steps: tuple[Step, ...] = ()
    cursor: int = 0

    @property
    def done(self) -> tuple[Step, ...]:
        return self.steps[: self.cursor]

    @property
    def latest(self) -> Step | None:
        return self.steps[self.cursor - 1] if self.cursor else None

    def at(self, step: int) -> Self:
        """The same steps, with the cursor after ``step``."""
        cursor = whole_number("step", step, 0, len(self.steps))
        return self if cursor == self.cursor else replace(self, cursor=cursor)

    def then(self, step: Step) -> Self:
        """A new step drops the undone ones."""
        return replace(self, steps=(*self.done, step), cursor=self.cursor + 1)


History = TypeVar("History", bound=Line[Any])


@dataclass(frozen=True, eq=False)
class BaseSnapshot(Generic[History, Step]):
    """A model at one step, as an immutable value that its results and its widget read."""

    _history: History

    def at(self, step: int) -> Self:
        """Another step of the same history."""
        history = self._history.at(step)
        return self if history is self._history else replace(self, _history=history)

    @property
    def cursor(self) -> int:
        return self._history.cursor

    @property
    def steps(self) -> tuple[Step, ...]:
        """Undone ones included."""
        return self._history.steps

    @property
    def latest(self) -> Step | None:
        return self._history.latest

    def history(self, variables: Mapping[str, Any], attrs: Attributes = None) -> xr.Dataset:
        """Label one value for each step along ``step``, and say which steps are ``undone``."""
        numbers = np.arange(1, len(self.steps) + 1)
        return along("step", numbers, {**variables, "undone": numbers > self.cursor}, attrs)

    def inspected(self, step: int) -> Self:
        """The snapshot after a step that a user asks about, which must have been taken."""
        if not self.steps:
            raise ValueError(f"step={step!r} has not been taken. peek() shows the next one.")
        return self.at(whole_number("step", step, 1, len(self.steps)))


Snapshot = TypeVar("Snapshot", bound=BaseSnapshot[Any, Any])


def changes(method: Method) -> Method:
    """Marks a method that may replace a model's snapshot.

    It runs under the model's lock, and observers hear of whatever it changed even if it fails.
    A context manager could not promise that: an interrupt may strike as its exit is called.
    """

    @wraps(method)
    def changing(model: "Stepper[Any]", /, *args: Any, **kwargs: Any) -> Any:
        with model._lock:
            if model._changing:  # the outermost call does the telling
                return method(model, *args, **kwargs)
            try:
                model._changing = True
                try:
                    with job():
                        return method(model, *args, **kwargs)
                finally:
                    model._tell_observers()
            except KeyboardInterrupt:  # it may have struck the telling itself
                model._tell_observers()
                raise
            finally:
                model._changing = False

    return cast(Method, changing)


@dataclass(eq=False)
class _Observer:
    callback: Callable[[Any], object]
    #: The snapshot at its last call that was not interrupted.
    heard: object


class Stepper(Generic[Snapshot]):
    """A model whose only changing value is its snapshot. Replacing it whole is an atomic step."""

    def __init__(self, start: Snapshot) -> None:
        self._now = start
        self._observers: dict[_Observer, None] = {}
        self._lock = threading.RLock()  # a widget's gestures may arrive on another thread
        self._changing = False

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle leaves the lock and the observers behind."""
        own = ("_observers", "_lock", "_changing")
        return {name: value for name, value in vars(self).items() if name not in own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Stepper.__init__(self, self._now)

    @property
    def step(self) -> int:
        """The cursor: how many steps are in effect."""
        return self._now.cursor

    @changes
    def goto(self, step: int) -> None:
        """Move to the state after ``step``. Step 0 is empty."""
        self._now = self._now.at(step)

    @changes
    def undo(self) -> None:
        """Go back one step, if there is one."""
        self.goto(max(self.step - 1, 0))

    @changes
    def redo(self) -> None:
        """Go forward one undone step, if there is one."""
        self.goto(min(self.step + 1, len(self._now.steps)))

    def observe(self, callback: Callable[[Self], object]) -> Callable[[], None]:
        """Call ``callback(self)`` after each call that makes a change. Returns a way to stop.

        A callback that is interrupted is called again, so it always ends on the true state.
        """
        if not callable(callback):
            raise TypeError(f"callback must be a function, not {callback!r}.")
        observer = _Observer(callback, self._now)
        self._observers[observer] = None
        return lambda: self._observers.pop(observer, None)

    def _take(self, step: Any) -> None:
        self._now = replace(self._now, _history=self._now._history.then(step))

    def _tell_observers(self) -> None:
        failure = None
        while behind := [each for each in list(self._observers) if each.heard is not self._now]:
            observer, now = behind[0], self._now
            try:
                observer.callback(self)
            except Exception as error:  # one that fails keeps no other from hearing
                failure = failure or error
            observer.heard = now
        if failure:
            raise failure


def snapshot(model: Stepper[Snapshot]) -> Snapshot:
    """The model as it is now. It is the same object until the model changes."""
    return model._now


def held(model: Stepper[Any]) -> AbstractContextManager[object]:
    """Within ``with held(model):`` no other thread changes it, so one can read and then act."""
    return model._lock


def along(
    dim: str, labels: Any, variables: Mapping[str, Any], attrs: Attributes = None
) -> xr.Dataset:
    """A model's result, whose variables all lie along one dimension."""
    return xr.Dataset({name: (dim, each) for name, each in variables.items()}, {dim: labels}, attrs)


def script(needed: Iterable[str], calls: Iterable[str]) -> str:
    """The code that takes a selection's steps again, from the ``needed`` variables."""
    remark = f"# First define {joined(dict.fromkeys(needed))}, as given to the selection."
    return "\n".join(["import critickit as ck", "", remark, *calls, ""])
