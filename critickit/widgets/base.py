"""What both widgets share: the bundle, the linked traits, requests, and the saved page."""

import os
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import numpy as np
import traitlets

from critickit.arguments import whole_number
from critickit.charts.theme import PALETTES
from critickit.widgets.page import saved_page
from critickit.widgets.requests import Responder


@cache
def asset(name: str) -> str:
    """A built file as a string: given as a Path, anywidget would keep closed widgets alive."""
    return (files("critickit.widgets") / "static" / name).read_text(encoding="utf-8")


def packet_trait() -> Any:
    """A private trait that holds a Packet for the views."""
    return traitlets.Any(None).tag(sync=True)


class Widget(anywidget.AnyWidget):
    """A request of type ``name`` from the browser calls the method ``_on_<name>``."""

    focused: Any = traitlets.Any(None, help="The chosen row's position, or None.").tag(sync=True)
    brushed: Any = traitlets.Any(help="The positions of the marked rows.").tag(sync=True)
    _palettes = traitlets.Dict({name: asdict(each) for name, each in PALETTES.items()}).tag(
        sync=True
    )

    #: The saved page's heading, and its account of the data that the file holds.
    _page_title: ClassVar[str]
    _page_contents: ClassVar[str]

    def __init__(self, bundle: str, input_length: int) -> None:
        self._esm, self._css = asset(f"{bundle}.js"), asset(f"{bundle}.css")
        self._input_length = input_length
        self._responder = Responder(self._answer, self.send)
        super().__init__()
        self.on_msg(self._receive)

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Write the present state as one file that opens offline, without Python.

        The file contains the data that the widget shows.
        """
        traits = self.get_state()
        module, css = traits.pop("_esm"), traits.pop("_css")
        page = saved_page(self._page_title, self._page_contents, module, css, traits)
        Path(path).expanduser().write_text(page, encoding="utf-8")

    def close(self) -> None:
        """Remove the widget's views and let go of its memory."""
        if hasattr(self, "_responder"):  # ipywidgets also closes one that failed to start
            self._responder.close()
        super().close()

    def set_state(self, sync_data: dict[str, Any]) -> None:
        # read_only stops writes from Python alone.
        refused = {name for name, trait in self.traits().items() if trait.read_only}
        refused &= sync_data.keys()
        super().set_state({name: sync_data[name] for name in sync_data.keys() - refused})
        if refused:
            self.send_state(refused)

    def _receive(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        self._responder.receive(request)

    def _answer(self, request: str, args: dict[str, Any]) -> object:
        with self.hold_sync():
            return getattr(self, f"_on_{request}")(**args)

    def _on_focus(self, position: int | None) -> None:
        if position is not None:  # the trait's own message would name the trait
            whole_number("A position", position, 0, self._input_length - 1)
        self.focused = position

    @traitlets.default("brushed")
    def _nothing_brushed(self) -> list[int]:
        return []

    @traitlets.validate("focused")
    def _check_focused(self, proposal: Any) -> int | None:
        if proposal.value is None:
            return None
        position = np.asarray(proposal.value).tolist()
        return whole_number("focused", position, 0, self._input_length - 1)

    @traitlets.validate("brushed")
    def _check_brushed(self, proposal: Any) -> list[int]:
        positions = np.asarray(proposal.value)
        if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iu"):
            raise TypeError("brushed must be a list of row positions, such as [0, 17].")
        for position in (positions.min(), positions.max()) if positions.size else ():
            whole_number("Each position in brushed", int(position), 0, self._input_length - 1)
        return list(positions.tolist())
