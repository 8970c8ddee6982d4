"""What every widget shares: the linked traits, answers to the browser, and the saved page."""

import os
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, ClassVar, Protocol

import numpy as np
import traitlets

from critickit.arguments import whole_number
from critickit.charts.theme import PALETTES
from critickit.core.arrays import Ints
from critickit.files import write_text
from critickit.report import Doubt
from critickit.widgets.activity import Pulse
from critickit.widgets.background import Background
from critickit.widgets.drawn import Drawn
from critickit.widgets.page import Page, saved_page
from critickit.widgets.recording import Recording, Replay
from critickit.widgets.requests import Responder
from critickit.widgets.reuse import Reuse
from critickit.widgets.traits import mirror

_PALETTES = {name: asdict(each) for name, each in PALETTES.items()}
BEHIND = "The screen was out of date, so nothing was changed. It is up to date again."


class Observable(Protocol):
    def observe(self, callback: Callable[[Any], object]) -> Callable[[], None]: ...


class Widget(Drawn):
    """A request of type ``name`` calls the method ``_on_<name>``, and `_draw` shows the result."""

    focused = mirror(
        lambda self: self._focused,
        lambda self, position: self._focus("focused", position),
        help="The chosen row's position, or None.",
    )
    brushed = mirror(
        lambda self: self._reuse(np.ndarray.tolist, self._marked),
        lambda self, positions: self._mark(positions),
        help="The positions of the marked rows.",
        to_json=lambda _, self: self._reuse(_as_bytes, self._marked),
        from_json=lambda sent, _: sent if isinstance(sent, list) else np.frombuffer(sent, np.int32),
    )
    _palettes = traitlets.Dict(_PALETTES).tag(sync=True)

    #: What the widget says when its work is stopped or interrupted.
    _stopped: ClassVar[str] = "Stopped."

    def __init__(self, bundle: str, input_length: int, *, focused: int | None = None) -> None:
        self._input_length = input_length
        self._focused = focused
        self._marked: Ints = np.empty(0, np.intp)
        self._reuse = Reuse()
        pulse = Pulse(self._tell)
        self._responder = Responder(self._answer, self._tell, pulse, self._stopped)
        self._background = Background(self._refresh, self._tell, pulse, self._stopped)
        self._closers = [self._responder.close, self._background.cancel, pulse.close]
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
        recording = Recording(replay or Replay(lambda _: self._draw()))
        page = saved_page(self._page(), recording, self._bundle, {"_palettes": _PALETTES})
        write_text(path, page)

    def _follow(self, model: Observable) -> None:
        self._closers.append(model.observe(lambda _: self._refresh()))

    def _page(self) -> Page:
        """What the saved page says in words."""
        raise NotImplementedError

    def _show_doubt(self, doubt: Doubt) -> None:
        self.brushed = doubt.positions

    def _tell(self, message: dict[str, Any], buffers: list[bytes]) -> None:
        """By the revision, a view notices that it has missed a change."""
        self.send(message | {"revision": self._publisher.state["_revision"]}, buffers)

    def _receive(self, message: dict[str, Any]) -> None:
        if "type" in message:
            self._responder.receive(message)

    def _answer(self, request: str, args: dict[str, Any]) -> object:
        if self._catch_up():
            raise ValueError(BEHIND)
        return self._apply(partial(getattr(self, f"_on_{request}"), **args))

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
        self._marked = positions.astype(np.intp)


def _as_bytes(positions: Ints) -> bytes:
    return positions.astype(np.int32).tobytes()
