"""The one base class of the widgets: drawing, answering the browser, and the saved page."""

import base64
import hashlib
import os
import textwrap
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import cache, cached_property, partial
from typing import Any, ClassVar, TypeVar
from weakref import WeakValueDictionary

import anywidget
import numpy as np
import traitlets

from critickit.arguments import flag
from critickit.charts.offline import built
from critickit.charts.theme import PALETTES
from critickit.core.arrays import Ints
from critickit.files import write_text
from critickit.widgets.packets import Publisher, Reuse, Screen
from critickit.widgets.page import Page, Recording, Replay, saved_page
from critickit.widgets.requests import Background, Heartbeat, Responder
from critickit.widgets.traits import Marks, mirror

Result = TypeVar("Result")
_PALETTES = {name: asdict(each) for name, each in PALETTES.items()}
#: For each bundle, the comm that last carried it. While that is open, so is its model on each page.
_carriers: WeakValueDictionary[str, Any] = WeakValueDictionary()
BEHIND = "The screen was out of date, so nothing was changed. It is up to date again."
WAY_BACK = "The widget shows here while its kernel runs. To bring it back, run the cells again."
LINE_WIDTH = 100


class Widget(anywidget.AnyWidget):
    """The base widget. It is redrawn whole after each change, so it always matches its model.

    Its views are in ``js/src/<bundle>``. A request ``name`` from one of them calls the widget's
    method ``_on_<name>``, or else ``on_<name>`` of one of its ``parts``.
    """

    focused = mirror(
        lambda self: self._marks.focused,
        lambda self, position: self._marks.focus(position),
        help="The chosen row's position, or None.",
    )
    brushed = mirror(
        lambda self: self._reuse(np.ndarray.tolist, self._marks.marked),
        lambda self, positions: self._marks.mark(positions),
        help="The positions of the marked rows.",
        to_json=lambda _, self: self._reuse(_as_bytes, self._marks.marked),
        from_json=lambda sent, _: sent if isinstance(sent, list) else np.frombuffer(sent, np.int32),
    )
    _palettes = traitlets.Dict(_PALETTES).tag(sync=True)

    #: What the widget says when its work is stopped or interrupted.
    _stopped: ClassVar[str] = "Stopped."

    _ipython_display_ = None  # ipywidgets 7 has one, which would hide _repr_mimebundle_

    def __init__(self, bundle: str, marks: Marks, parts: Sequence[object] = ()) -> None:
        self._bundle, self._marks, self._parts = bundle, marks, parts
        self._reuse = Reuse()
        self._publisher = Publisher(self.send_state)
        self._responder = Responder(self._answer, self._tell, self._heartbeat, self._stopped)
        self._closers = [self._responder.close, self._background.cancel, self._heartbeat.close]
        self._thread = threading.local()
        self._behind = False
        #: Each mirror's value as its observers know it.
        self._announced = self.trait_values(mirror=True)
        self._refresh()
        self._esm = built("loader.js").decode()  # given a Path, anywidget keeps closed widgets
        super().__init__()
        self._offer_code()
        self.send_state("_model_id")  # unknown until now, and needed if the notebook keeps us
        self.on_msg(lambda _widget, message, _buffers: self._receive(message))

    def save_html(self, path: str | os.PathLike[str], *, replay: bool = False) -> None:
        """Write one file that opens offline, without Python. It contains data, and says which.

        It shows the present state or, with ``replay=True``, every step under a slider.
        """
        steps = self._replay() if flag("replay", replay) else Replay(lambda _: self._draw())
        page = saved_page(self._page(), Recording(steps), self._bundle, {"_palettes": _PALETTES})
        write_text(path, page)

    def close(self) -> None:
        """Remove the widget's views and let go of its memory."""
        for close in getattr(self, "_closers", ()):  # ipywidgets also closes one that never opened
            close()
        super().close()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """The live view, and its result as text for a notebook that is read without its kernel."""
        if self.comm is None or (bundle := super()._repr_mimebundle_(**options)) is None:
            return None
        lines = [repr(self), *self._gist()]
        if doubts := self._publisher.screen.doubts:
            lines.append(f"Warning 1 of {len(doubts)}: {doubts[0].text}")
        wrapped = (textwrap.fill(line, LINE_WIDTH, subsequent_indent="  ") for line in lines)
        return bundle[0] | {"text/plain": "\n".join([*wrapped, WAY_BACK])}, bundle[1]

    # What each widget supplies.

    def _draw(self) -> Screen:
        """All that the widget shows, from one snapshot of its model. It changes nothing."""
        raise NotImplementedError

    def _draw_first(self) -> Screen:
        """The first screen after a gesture. It may omit slow parts, which a view then requests."""
        return self._draw()

    def _page(self) -> Page:
        """What the saved page says in words."""
        raise NotImplementedError

    def _gist(self) -> Sequence[str]:
        """Sentences on the result, beyond what ``repr`` says. The first paint waits for them."""
        return ()

    def _replay(self) -> Replay:
        """The screen at each step, for a widget that has steps."""
        raise ValueError(
            f"replay=True puts a widget's steps under a slider, and a {type(self).__name__} has "
            "no steps. Leave it out to save what is on screen."
        )

    # Changes. Each goes through `_apply`, which ends by publishing what `_draw` gives.

    def _refresh(self) -> None:
        self._apply(lambda: None)

    def _apply(self, change: Callable[[], Result], *, gesture: bool = False) -> Result:
        """Make a change, and show where it left the model, however it ended."""
        if getattr(self._thread, "changing", False):  # a part of a larger change
            return change()
        try:
            self._thread.changing = True
            result = change()
            self._thread.changing = False
            self._publish(self._draw_first if gesture else self._draw)
        except BaseException:
            self._thread.changing, self._behind = False, True
            self._publish(self._draw)
            raise
        return result

    def _catch_up(self) -> bool:
        """Redraw a screen that a failed drawing left stale. Returns whether that was done."""
        if not self._behind:
            return False
        try:
            self._refresh()
        except Exception:  # this state cannot be drawn, and a gesture may be the way out of it
            return False
        return True

    def _publish(self, draw: Callable[[], Screen]) -> None:
        self._publisher.publish(draw, partial(self._traits_as_sent, list(self._announced)))
        self._behind = False
        for name in self._announced:
            self._announce(name)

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

    # Requests from the views.

    @cached_property
    def _heartbeat(self) -> Heartbeat:
        return Heartbeat(self._tell)

    @cached_property
    def _background(self) -> Background:
        """The runner of background jobs, made lazily since a part may need it before opening."""
        return Background(self._refresh, self._tell, self._heartbeat, self._stopped)

    def _tell(self, message: dict[str, Any], buffers: list[bytes]) -> None:
        """Send a message with the state's revision, by which a view notices a missed change."""
        self.send(message | {"revision": self._publisher.state["_revision"]}, buffers)

    def _receive(self, message: dict[str, Any]) -> None:
        if message.get("wanted") == "_code":
            self.send_state("_code")
        elif "type" in message:
            self._responder.receive(message)

    def _answer(self, request: str, args: dict[str, Any]) -> object:
        if self._catch_up():
            raise ValueError(BEHIND)
        return self._apply(partial(self._handlers[request], **args), gesture=True)

    @cached_property
    def _handlers(self) -> dict[str, Callable[..., object]]:
        owners = [*((part, "on_") for part in self._parts), (self, "_on_")]
        return {
            name.removeprefix(prefix): getattr(owner, name)
            for owner, prefix in owners
            for name in dir(owner)
            if name.startswith(prefix)
        }

    def _on_resend(self) -> None:
        self._publisher.resend()

    def _on_stop_background(self) -> None:
        self._background.stop()

    def _on_show_rows(self, text: str) -> None:
        for doubt in self._publisher.screen.doubts:
            if doubt.text == text:
                self._marks.mark(doubt.positions, doubt)

    def _on_focus(self, position: int | None) -> None:
        self._marks.focus(position, "A position")

    # The state, as ipywidgets reads and writes it.

    def get_state(
        self, key: str | Iterable[str] | None = None, drop_defaults: bool = False
    ) -> dict[str, Any]:
        published = self._publisher.state
        if key is None:
            # js/src/shared/rescue.ts needs the id of a model that is restored.
            loading = {"_bundle": _digest(self._bundle), "_model_id": self.comm and self.model_id}
            return self._traits_as_sent(None, drop_defaults) | loading | published
        if key == "_code":
            return {"_code": self._code}
        if key == "_model_id":
            return {"_model_id": self.comm and self.model_id}
        if isinstance(key, str):
            return {key: published[key]} if key in published else self._traits_as_sent(key)
        # A card that was let go is sent as None.
        plain = [name for name in key if name not in published and self.has_trait(name)]
        return {name: published.get(name) for name in key} | self._traits_as_sent(plain)

    def _traits_as_sent(
        self, names: str | list[str] | None, drop_defaults: bool = False
    ) -> dict[str, Any]:
        state: dict[str, Any] = super().get_state(names, drop_defaults)
        return state

    def set_state(self, sync_data: dict[str, Any]) -> None:
        # read_only stops writes from Python alone.
        writable = {name for name, trait in self.traits().items() if not trait.read_only}
        accepted = {name: sync_data[name] for name in sync_data.keys() & writable}
        if sync_data.keys() & self.keys:
            self._publisher.assume(sync_data)
            self._apply(partial(super().set_state, accepted))

    @property
    def _code(self) -> dict[str, Any]:
        return {"js": built(f"{self._bundle}.js.gz"), "css": built(f"{self._bundle}.css").decode()}

    def _offer_code(self) -> None:
        """Send the code unasked, since the kernel may go on to other cells, unless pages have it.

        anywidget gets only js/src/shared/loader.ts, which keeps each bundle for the whole page and
        asks for one that is missing. So the message that restores a notebook holds no code: after
        a reload JupyterLab gives it four seconds, which bundles of a megabyte would miss.
        """
        if getattr(_carriers.get(self._bundle), "_closed", True):
            _carriers[self._bundle] = self.comm
            self.send_state("_code")

    def _get_embed_state(self, drop_defaults: bool = False) -> dict[str, Any]:
        """The state with the code in it, for ``ipywidgets.embed``, whose pages have no kernel."""
        embedded: dict[str, Any] = super()._get_embed_state(drop_defaults)
        js = {"encoding": "base64", "data": base64.b64encode(self._code["js"]).decode()}
        embedded["state"]["_code"] = {"css": self._code["css"]}
        embedded.setdefault("buffers", []).append({"path": ["_code", "js"], **js})
        return embedded

    def __getattr__(self, name: str) -> Any:
        # ipywidgets.embed takes every entry of a widget's state for an attribute.
        if "_publisher" in vars(self) and name in self._publisher.state:
            return self._publisher.state[name]
        return object.__getattribute__(self, name)


@cache
def _digest(bundle: str) -> str:
    """A hash of the bundle, since kernels on one page may run different versions."""
    code = built(f"{bundle}.js.gz") + built(f"{bundle}.css")
    return hashlib.blake2b(code, digest_size=8).hexdigest()


def _as_bytes(positions: Ints) -> bytes:
    return positions.astype(np.int32).tobytes()
