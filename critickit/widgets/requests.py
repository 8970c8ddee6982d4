"""Answering the browser. js/src/shared/channel.ts is the other end.

Every request gets one reply, failures too, and progress reports until then. A view that hears
nothing sends a "recall", and gets the reply again.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from critickit.core import progress
from critickit.widgets.activity import Activity, Pulse, Send
from critickit.widgets.packets import Packet, pack

REPLIES_KEPT = 8
LOST = "That did not reach Python, and nothing was changed. Please try again."


class Responder:
    """Calls ``handle(type, args)`` for each request, one at a time."""

    def __init__(
        self,
        handle: Callable[[str, dict[str, Any]], object],
        send: Send,
        pulse: Pulse,
        stopped: str,
    ) -> None:
        self._handle, self._send, self._pulse, self._stopped = handle, send, pulse, stopped
        self._worker = ThreadPoolExecutor(1, "critickit-widget")
        self._unanswered: dict[str, Activity] = {}
        self._replies: dict[str, tuple[dict[str, Any], list[bytes]]] = {}

    def receive(self, request: dict[str, Any]) -> None:
        name, activity = request["id"], self._unanswered.get(request["id"])
        if activity and activity.running:
            activity.stopping |= request["type"] == "stop"
        elif name in self._replies:  # also a request that comes after it was given up for lost
            self._send(*self._replies[name])
        elif request["type"] == "recall":
            self._reply(Activity(name, "", stoppable=False), error=LOST)
        elif request["type"] != "stop":
            self._begin(request)

    def close(self) -> None:
        for activity in list(self._unanswered.values()):
            activity.running, activity.stopping = False, True
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _begin(self, request: dict[str, Any]) -> None:
        # JupyterLab may deliver on a subshell, which the kernel's interrupt never reaches.
        # Working elsewhere keeps it free to hear the widget's own Stop button.
        subshell = threading.current_thread().name.startswith("subshell")
        activity = Activity(request["id"], "Working", stoppable=subshell)
        if subshell:
            self._unanswered[activity.name] = activity  # while it waits for the worker, too
            self._worker.submit(copy_context().run, self._answer, request, activity)
        else:
            copy_context().run(self._answer, request, activity)

    def _answer(self, request: dict[str, Any], activity: Activity) -> None:
        try:
            self._unanswered[activity.name] = activity
            self._pulse.watch(activity)
            activity.listen()
            try:
                with progress.job():
                    self._reply(activity, pack(self._handle(request["type"], request["args"])))
            except Exception as error:
                self._reply(activity, error=in_words(error))
        except KeyboardInterrupt:
            self._reply(activity, error=self._stopped, stopped=True)
        finally:
            activity.running = False
            self._unanswered.pop(activity.name, None)

    def _reply(self, activity: Activity, packet: Packet | None = None, **failure: object) -> None:
        message = {"id": activity.name, "kind": "reply", "warnings": activity.warnings, **failure}
        reply = (message | {"text": packet["text"]}, packet["buffers"]) if packet else (message, [])
        self._replies = dict([*self._replies.items(), (activity.name, reply)][-REPLIES_KEPT:])
        self._send(*reply)


def in_words(error: Exception) -> str:
    """Our own errors are sentences already; others need their type to make sense."""
    ours = isinstance(error, ValueError | TypeError | ImportError)
    text = str(error) if ours else f"{type(error).__name__}: {error}"
    return " ".join([text, *getattr(error, "__notes__", [])])
