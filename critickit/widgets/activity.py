"""Long work as the browser sees it: its progress, a pulse that shows it is alive, and Stop."""

import threading
import time
from collections.abc import Callable
from contextvars import copy_context
from typing import Any

from critickit import report
from critickit.core import progress

Send = Callable[[dict[str, Any], list[bytes]], None]
SECONDS_BETWEEN_REPORTS = 0.25


class Activity:
    """One request, or one job in the background. It is over once `running` is False."""

    def __init__(self, name: str, label: str, *, stoppable: bool) -> None:
        self.name, self.label, self.stoppable = name, label, stoppable
        self.fraction: float | None = None
        self.warnings: list[str] = []
        self.running, self.stopping = True, False
        self.started = time.monotonic()
        #: Reports are sent in it, since ipykernel routes an answer to them, Stop, by its sender.
        self.context = copy_context()

    def listen(self) -> None:
        """Take over the progress and the warnings of the present context."""
        report.listener.set(lambda doubt: self.warnings.append(doubt.text))
        progress.listener.set(self._advance)

    def report(self) -> dict[str, Any]:
        state = {"label": self.label, "fraction": self.fraction, "stoppable": self.stoppable}
        return {"id": self.name, "kind": "progress", **state}

    def _advance(self, label: str, fraction: float) -> None:
        if self.stopping:
            self.stopping = False  # the drawing that follows must be let finish
            raise KeyboardInterrupt
        self.label, self.fraction = label, fraction


class Pulse:
    """Reports on activities from a thread of its own, so that silence means trouble."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._activities: list[Activity] = []
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def watch(self, activity: Activity) -> None:
        with self._lock:
            self._activities.append(activity)
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._beat, name="critickit-pulse")
                self._thread.daemon = True
                self._thread.start()

    def close(self) -> None:
        """Let go of the widget at once, though the thread may sleep for one more beat."""
        self._send = lambda _message, _buffers: None

    def _beat(self) -> None:
        while True:
            time.sleep(SECONDS_BETWEEN_REPORTS)
            with self._lock:
                self._activities = running = [each for each in self._activities if each.running]
                if not running:
                    self._thread = None
                    return
            for each in running:
                if time.monotonic() - each.started > 2 * SECONDS_BETWEEN_REPORTS:
                    each.context.run(self._send, each.report(), [])
