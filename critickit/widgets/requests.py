"""Answering the browser. js/src/shared/channel.ts is the other end.

Every request gets one reply, failures too, and progress reports until then.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from critickit import report
from critickit.core import progress
from critickit.widgets.packets import pack

SECONDS_BETWEEN_REPORTS = 0.1


class Responder:
    """Calls ``handle(type, args)`` for each request, one at a time."""

    def __init__(
        self,
        handle: Callable[[str, dict[str, Any]], object],
        send: Callable[[dict[str, Any], list[bytes]], None],
    ) -> None:
        self._handle, self._send = handle, send
        self._worker = ThreadPoolExecutor(1, "critickit-widget")
        self._stop = threading.Event()
        self._reported = 0.0

    def receive(self, request: dict[str, Any]) -> None:
        if request["type"] == "stop":
            self._stop.set()
        elif threading.current_thread().name.startswith("subshell"):
            # JupyterLab delivers on a subshell, which the kernel's interrupt never reaches.
            # Working elsewhere keeps it free to hear the widget's own Stop button.
            self._worker.submit(copy_context().run, self._answer, request, stoppable=True)
        else:
            copy_context().run(self._answer, request, stoppable=False)

    def close(self) -> None:
        self._stop.set()
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _answer(self, request: dict[str, Any], *, stoppable: bool) -> None:
        warnings: list[str] = []
        reply = {"id": request["id"], "kind": "reply", "warnings": warnings}

        def show_progress(label: str, fraction: float) -> None:
            if self._stop.is_set():
                raise KeyboardInterrupt
            if time.monotonic() - self._reported > SECONDS_BETWEEN_REPORTS:
                self._reported = time.monotonic()
                state = {"label": label, "fraction": fraction, "stoppable": stoppable}
                self._send({"id": request["id"], "kind": "progress", **state}, [])

        self._stop.clear()
        report.listener.set(lambda doubt: warnings.append(doubt.text))
        progress.listener.set(show_progress)
        try:
            packet = pack(self._handle(request["type"], request["args"]))
            self._send({**reply, "text": packet["text"]}, packet["buffers"])
        except KeyboardInterrupt:
            self._send({**reply, "error": "Stopped. Every finished step is kept."}, [])
        except Exception as error:
            self._send({**reply, "error": in_words(error)}, [])


def in_words(error: Exception) -> str:
    """Our own errors are sentences already; others need their type to make sense."""
    ours = isinstance(error, ValueError | TypeError | ImportError)
    text = str(error) if ours else f"{type(error).__name__}: {error}"
    return " ".join([text, *getattr(error, "__notes__", [])])
