"""Getting a widget's code to the browser, outside the message that restores a notebook.

After a reload, JupyterLab asks for the state of all widgets in one message and gives it four
seconds, and anywidget gives each module two more to load. Bundles of a megabyte miss both on a
busy machine. So anywidget gets only js/src/shared/loader.ts. The bundle comes with a new widget,
whose kernel may go on to other cells, and after a reload the loader asks for it.
"""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from typing import Any

import anywidget

from critickit.charts.offline import built


class Loaded(anywidget.AnyWidget):
    """A widget whose views are in ``js/src/<bundle>``."""

    def __init__(self, bundle: str) -> None:
        # As strings: given Paths, anywidget would keep closed widgets alive.
        self._esm, self._css = built("loader.js").decode(), built(f"{bundle}.css").decode()
        self._bundle = bundle
        super().__init__()
        self.on_msg(self._send_code)

    def get_state(
        self, key: str | Iterable[str] | None = None, drop_defaults: bool = False
    ) -> dict[str, Any]:
        if key == "_code":
            return {"_code": built(f"{self._bundle}.js.gz"), "_bundle": _digest(self._bundle)}
        state: dict[str, Any] = super().get_state(key, drop_defaults)
        if key is not None:
            return state
        if self.comm is None:  # the widget is new
            return state | self.get_state("_code")
        return state | {"_model_id": self.model_id}  # for js/src/shared/rescue.ts

    def _get_embed_state(self, drop_defaults: bool = False) -> dict[str, Any]:
        """For ``ipywidgets.embed``, whose pages have no kernel to ask."""
        embedded: dict[str, Any] = super()._get_embed_state(drop_defaults)
        state = self.get_state("_code")
        code = {"encoding": "base64", "data": base64.b64encode(state.pop("_code")).decode()}
        embedded["state"] |= state
        embedded.setdefault("buffers", []).append({"path": ["_code"], **code})
        return embedded

    def _send_code(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("wanted") == "_code":
            self.send_state("_code")


@cache
def _digest(bundle: str) -> str:
    """Kernels on one page may run different versions."""
    return hashlib.blake2b(built(f"{bundle}.js.gz"), digest_size=8).hexdigest()
