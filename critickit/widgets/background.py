"""Long work that shows its results as they come, while gestures are still answered."""

import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from critickit.core import progress
from critickit.widgets.activity import Activity, Pulse, Send
from critickit.widgets.requests import in_words

Result = TypeVar("Result")
#: What stands for a request's id in the messages about a job, which no one view owns.
BACKGROUND = "background"


class Background:
    """At most one job, on a thread. ``refresh`` redraws the widget."""

    def __init__(self, refresh: Callable[[], None], send: Send, pulse: Pulse, stopped: str) -> None:
        self._refresh, self._send, self._pulse, self._stopped = refresh, send, pulse, stopped
        self._job: Activity | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.RLock()

    @property
    def running(self) -> bool:
        return self._job is not None

    def start(
        self, results: Iterable[Result], keep: Callable[[Result], object], *, label: str
    ) -> None:
        """End the earlier job. Then call ``keep`` with each result, and redraw after it."""
        self.cancel()
        job = Activity(BACKGROUND, label, stoppable=True)
        thread = threading.Thread(None, self._run, "critickit-job", (job, results, keep))
        thread.daemon = True
        with self._lock:  # which the job waits for: it counts only once it has surely started
            thread.start()
            self._job, self._thread = job, thread

    def cancel(self) -> None:
        """End the job without a word. Its ``keep`` is not called again."""
        self._end(self._job)

    def stop(self) -> None:
        """End the job because the user asked to."""
        self._end(self._job, error=self._stopped, stopped=True)

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(self, job: Activity, results: Iterable[Result], keep: Callable[[Result], Any]) -> None:
        with self._lock:
            if self._job is not job:
                return
        self._pulse.watch(job)
        job.listen()
        try:
            with progress.job():
                for result in results:
                    with self._lock:
                        if self._job is not job:
                            return
                        keep(result)
                    self._refresh()
        except KeyboardInterrupt:  # how a job that was ended leaves a pass
            return
        except Exception as error:
            self._end(job, error=in_words(error))
        self._end(job)
        self._refresh()

    def _end(self, job: Activity | None, **failure: object) -> None:
        with self._lock:
            if job is None or job is not self._job:
                return
            self._job, job.running, job.stopping = None, False, True
            self._send({"id": BACKGROUND, "kind": "reply", "warnings": job.warnings, **failure}, [])
