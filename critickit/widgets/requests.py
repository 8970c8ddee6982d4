"""Answering the browser, and work in the background. js/src/shared/channel.ts is the other end.

Every request gets one reply, failures too, and progress reports until then. A view that hears
nothing sends a "recall", and gets the reply again.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, partial
from typing import Any, TypeVar

from critickit import report
from critickit.core import blas, progress
from critickit.core.parallel import start_thread
from critickit.widgets.packets import Packet, pack

Result = TypeVar("Result")
Send = Callable[[dict[str, Any], list[bytes]], None]
SECONDS_BETWEEN_REPORTS = 0.25
REPLIES_KEPT = 8
LOST = "That did not reach Python, and nothing was changed. Please try again."
#: What stands for a request's id in the messages about a job, which no one view owns.
BACKGROUND = "background"


class Activity:
    """One request, or one job in the background. It is over once `running` is False."""

    def __init__(self, name: str, label: str, *, stoppable: bool) -> None:
        self.name, self.label, self.stoppable = name, label, stoppable
        self.fraction: float | None = None
        self.warnings: list[str] = []
        self.running, self.stopping = True, False
        self.started = time.monotonic()
        #: The context for sending reports, since ipykernel routes the answer, Stop, by its sender.
        self.context = copy_context()

    def listen(self) -> None:
        """Take over the progress and the warnings of the present context."""
        report.listener.set(lambda doubt: self.warnings.append(doubt.text))
        progress.report_to(self._advance)

    def report(self) -> dict[str, Any]:
        state = {"label": self.label, "fraction": self.fraction, "stoppable": self.stoppable}
        return {"id": self.name, "kind": "progress", **state}

    def _advance(self, label: str, fraction: float) -> None:
        if self.stopping:
            self.stopping = False  # the drawing that follows must be let finish
            raise KeyboardInterrupt
        self.label, self.fraction = label, fraction


class Heartbeat:
    """Sends progress reports from a thread of its own, so that a view can time out on silence."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._activities: list[Activity] = []
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def watch(self, activity: Activity) -> None:
        with self._lock:
            self._activities.append(activity)
            if self._thread is None or not self._thread.is_alive():
                self._thread = start_thread(self._beat, "critickit-heartbeat")

    def close(self) -> None:
        """Drop the reference to the widget at once, though the thread may sleep one more beat."""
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


class _Kernel:
    """Knows whether the user's code is running: a cell, or another widget's callback."""

    def __init__(self) -> None:
        self._busy = {threading.main_thread()}  # with the cell that makes the first widget
        if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
            shell.events.register("pre_execute", self.begin)
            shell.events.register("post_execute", self.end)

    def idle(self) -> bool:
        return not self._busy

    def begin(self) -> None:
        self._busy.add(threading.current_thread())
        blas.settle()

    def end(self) -> None:
        self._busy.discard(threading.current_thread())
        blas.settle()


_kernel = cache(_Kernel)


class Responder:
    """Calls ``handle(type, args)`` for each request, one at a time."""

    def __init__(
        self,
        handle: Callable[[str, dict[str, Any]], object],
        send: Send,
        heartbeat: Heartbeat,
        stopped: str,
    ) -> None:
        self._handle, self._send, self._heartbeat, self._stopped = handle, send, heartbeat, stopped
        self._worker, self._kernel = ThreadPoolExecutor(1, "critickit-widget"), _kernel()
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
        context = copy_context()
        if subshell:
            self._kernel.end()  # this message runs none of the user's code, but a cell may
            context.run(blas.may_limit.set, self._kernel.idle)
            self._unanswered[activity.name] = activity  # while it waits for the worker, too
            self._worker.submit(context.run, self._answer, request, activity)
        else:
            context.run(self._answer, request, activity)

    def _answer(self, request: dict[str, Any], activity: Activity) -> None:
        try:
            self._unanswered[activity.name] = activity
            self._heartbeat.watch(activity)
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


class Background:
    """Runs at most one job at a time, on a thread. ``refresh`` redraws the widget."""

    def __init__(
        self, refresh: Callable[[], None], send: Send, heartbeat: Heartbeat, stopped: str
    ) -> None:
        self._refresh, self._send = refresh, send
        self._heartbeat, self._stopped = heartbeat, stopped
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
        run = partial(self._run, job, results, keep)
        with self._lock:  # the job waits for this, so it counts only once it has started
            self._job, self._thread = job, in_background(run, "critickit-job")
        if self._thread is None:
            copy_context().run(run)

    def cancel(self) -> None:
        """End the job without telling the user. Its ``keep`` is not called again."""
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
        self._heartbeat.watch(job)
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


def in_background(work: Callable[[], object], name: str) -> threading.Thread | None:
    """Start work beside the user's code, which must see nothing of it. None if it cannot start."""
    context = copy_context()  # ipykernel 7.0 cannot send from a thread without a message's context
    context.run(blas.may_limit.set, lambda: False)
    return start_thread(partial(context.run, work), name)


def in_words(error: Exception) -> str:
    """An error as a message. Ours are sentences already, and others get their type in front."""
    ours = isinstance(error, ValueError | TypeError | ImportError)
    text = str(error) if ours else f"{type(error).__name__}: {error}"
    return " ".join([text, *getattr(error, "__notes__", [])])
