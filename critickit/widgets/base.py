"""What every widget shares: a change of its model, then one whole drawing of the result."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np
import traitlets

from critickit.arguments import whole_number
from critickit.charts.theme import PALETTES
from critickit.core.arrays import Ints
from critickit.files import write_text
from critickit.report import Doubt
from critickit.widgets.activity import Pulse
from critickit.widgets.background import Background
from critickit.widgets.loading import Loaded
from critickit.widgets.page import Page, saved_page
from critickit.widgets.recording import Recording, Replay
from critickit.widgets.requests import Responder
from critickit.widgets.reuse import Reuse
from critickit.widgets.screen import Publisher, Screen
from critickit.widgets.traits import mirror

Result = TypeVar("Result")
_PALETTES = {name: asdict(each) for name, each in PALETTES.items()}
BEHIND = "The screen was out of date, so nothing was changed. It is up to date again."


class Observable(Protocol):
    def observe(self, callback: Callable[[Any], object]) -> Callable[[], None]: ...


def packet_trait() -> Any:
    """A private trait that holds a Packet for the views."""
    return traitlets.Any(None).tag(sync=True)


class Widget(Loaded):
    """A request of type ``name`` calls the method ``_on_<name>``, and `_draw` shows the result."""

    focused = mirror(
        lambda self: self._focused,
        lambda self, position: self._focus("focused", position),
        help="The chosen row's position, or None.",
    )
    brushed = mirror(
        lambda self: self._reuse(np.ndarray.tolist, self.__dict__["_marked"]),
        lambda self, positions: self._mark(positions),
        help="The positions of the marked rows.",
        to_json=lambda _, self: self._reuse(_as_bytes, self.__dict__["_marked"]),
        from_json=lambda sent, _: sent if isinstance(sent, list) else np.frombuffer(sent, np.int32),
    )
    _palettes = traitlets.Dict(_PALETTES).tag(sync=True)

    #: What the widget says when its work is stopped or interrupted.
    _stopped: ClassVar[str] = "Stopped."

    def __init__(self, bundle: str, input_length: int, *, focused: int | None = None) -> None:
        self._input_length = input_length
        self._focused = focused
        self.__dict__["_marked"] = np.empty(0, np.intp)
        self._reuse = Reuse()
        self._publisher = Publisher(self.send_state)
        self._thread = threading.local()
        self._behind = False
        self._announced = self.trait_values(mirror=True)
        pulse = Pulse(self._tell)
        self._responder = Responder(self._answer, self._tell, pulse, self._stopped)
        self._background = Background(self._refresh, self._tell, pulse, self._stopped)
        self._closers = [self._responder.close, self._background.cancel]
        self._refresh()
        super().__init__(bundle)
        self.on_msg(lambda _widget, message, _buffers: self._receive(message))

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Write the present state as one file that opens offline, without Python.

        The file contains the data that the widget shows, and says which.
        """
        self._save(path)

    def close(self) -> None:
        """Remove the widget's views and let go of its memory."""
        for close in getattr(self, "_closers", ()):  # ipywidgets also closes one that never opened
            close()
        super().close()

    def _save(self, path: str | os.PathLike[str], replay: Replay | None = None) -> None:
        old = hasattr(self, "_page_title")
        recording = Recording(replay or Replay(lambda _: self._draw()))
        constants: dict[str, object] = {"_palettes": _PALETTES}
        if old:
            for name, value in self.get_state().items():
                if name != "_notices" and isinstance(value, dict) and "buffers" in value:
                    recording._shelf[name] = value  # type: ignore[assignment]
        page = Widget._page(self) if old else self._page()
        write_text(path, saved_page(page, recording, self._bundle, constants))

    # What each widget supplies.

    def _draw(self) -> Screen:
        """All that the widget shows, from one snapshot of its model. It changes nothing."""
        return Screen({})

    _page: Any = lambda self: Page(self._page_title, contains=[self._page_contents])

    def _show_doubt(self, doubt: Doubt) -> None:
        self.brushed = doubt.positions

    # From the model to the views.

    @property
    def _hurried(self) -> bool:
        """Whether this drawing follows an interrupt, and so should not wait for users' code."""
        return isinstance(sys.exception(), KeyboardInterrupt)

    def _follow(self, model: Observable) -> None:
        self._closers.append(model.observe(lambda _: self._refresh()))

    def _refresh(self) -> None:
        self._apply(lambda: None)

    def _apply(self, change: Callable[[], Result]) -> Result:
        """Make a change, and show where it left the model, however it ended."""
        if getattr(self._thread, "changing", False):  # a part of a larger change
            return change()
        try:
            self._thread.changing = type(self)._draw is not Widget._draw
            result = change()
            self._thread.changing = False
            self._publish()
        except BaseException:
            self._thread.changing, self._behind = False, True
            self._publish()
            raise
        return result

    def _publish(self) -> None:
        self._publisher.publish(self._draw, self._mirrors_as_sent)
        self._behind = False
        for name in self._announced:
            self._announce(name)

    def _mirrors_as_sent(self) -> dict[str, Any]:
        return super().get_state(self.trait_names(mirror=True))

    def _announce(self, name: str) -> None:
        old, new = self._announced[name], getattr(self, name)
        if new is old or new == old:
            return
        try:
            self._announced[name] = new
            change = traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change")
            traitlets.HasTraits.notify_change(self, change)  # ipywidgets' would send it again
        except KeyboardInterrupt:
            self._announced[name] = old  # a linked widget has yet to hear
            raise

    def get_state(
        self, key: str | Iterable[str] | None = None, drop_defaults: bool = False
    ) -> dict[str, Any]:
        published = self._publisher.state
        if key is None:
            return super().get_state(None, drop_defaults) | published
        if isinstance(key, str):
            return {key: published[key]} if key in published else super().get_state(key)
        # A card that was let go is sent as None.
        plain = [name for name in key if name not in published and self.has_trait(name)]
        return {name: published.get(name) for name in key} | super().get_state(plain)

    def __getattr__(self, name: str) -> Any:
        # ipywidgets.embed takes every entry of a widget's state for an attribute.
        if "_publisher" in vars(self) and name in self._publisher.state:
            return self._publisher.state[name]
        return object.__getattribute__(self, name)

    def _tell(self, message: dict[str, Any], buffers: list[bytes]) -> None:
        """By the revision, a view notices that it has missed a change."""
        self.send(message | {"revision": self._publisher.state["_revision"]}, buffers)

    # From the views to the model.

    def set_state(self, sync_data: dict[str, Any]) -> None:
        # read_only stops writes from Python alone.
        writable = {name for name, trait in self.traits().items() if not trait.read_only}
        accepted = {name: sync_data[name] for name in sync_data.keys() & writable}
        if sync_data.keys() & self.keys:
            self._publisher.assume(sync_data)
            self._apply(partial(super().set_state, accepted))

    def _receive(self, message: dict[str, Any]) -> None:
        if "type" in message:
            self._responder.receive(message)

    def _answer(self, request: str, args: dict[str, Any]) -> object:
        if self._behind and self._catch_up():
            raise ValueError(BEHIND)
        with self.hold_sync():
            return self._apply(partial(getattr(self, f"_on_{request}"), **args))

    def _catch_up(self) -> bool:
        """False if this state cannot be drawn at all. A gesture may then be the way out of it."""
        try:
            self._refresh()
        except Exception:
            return False
        return True

    def _on_resend(self) -> None:
        self._publisher.resend()

    def _on_stop_background(self) -> None:
        self._background.stop()

    def _on_show_rows(self, text: str) -> None:
        for doubt in self._publisher.screen.doubts:
            if doubt.text == text:
                self._show_doubt(doubt)

    def _on_focus(self, position: int | None) -> None:
        self._focus("A position", position)

    def _focus(self, name: str, position: object) -> None:
        last, given = self._input_length - 1, np.asarray(position).tolist()
        self._focused = None if position is None else whole_number(name, given, 0, last)

    def _mark(self, given: object) -> None:
        positions = np.asarray(given)
        if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iu"):
            raise TypeError("brushed must be a list of row positions, such as [0, 17].")
        for position in (positions.min(), positions.max()) if positions.size else ():
            whole_number("Each position in brushed", int(position), 0, self._input_length - 1)
        self.__dict__["_marked"] = positions.astype(np.intp)


def _as_bytes(positions: Ints) -> bytes:
    return positions.astype(np.int32).tobytes()
