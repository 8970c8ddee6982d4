"""A pool of one thread for each core, with results that do not depend on the number of threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from contextvars import copy_context
from functools import cache
from typing import TypeVar

from critickit.core import progress
from critickit.core.blas import single_threaded

Task = TypeVar("Task")
Result = TypeVar("Result")
THREAD_NAME = "critickit-pass"


def thread_count() -> int:
    """The cores that this process may use, or CRITICKIT_THREADS where it is set."""
    if setting := os.environ.get("CRITICKIT_THREADS"):
        return max(1, int(setting))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def free_threads() -> int:
    """The threads that a library may start from here. Inside a pass, the cores are all taken."""
    return 1 if inside_pass() or _workers() is None else thread_count()


def start_thread(work: Callable[[], object], name: str) -> threading.Thread | None:
    """Start a daemon thread. Returns None, with the work not done, where threads cannot start."""
    thread = threading.Thread(target=work, name=name, daemon=True)
    try:
        thread.start()
    except RuntimeError:
        return None
    return thread


def slices(count: int, size: int) -> list[slice]:
    """Consecutive slices of ``size`` that cover ``range(count)``."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def run(work: Callable[[Task], Result], tasks: Sequence[Task], label: str) -> list[Result]:
    """``work(task)`` for each task, showing progress.

    Keep each task to a fraction of a second: an interrupt waits for those that are running.
    A pass started from inside another runs on that pass's thread.
    """
    results: list[Result] = []
    stream(work, tasks, label, results.append)
    return results


def share_out(
    work: Callable[[Task], None], tasks: Sequence[Task], label: str, *, small: bool = False
) -> None:
    """Run tasks that store their own results and need no BLAS. ``small`` ones skip the threads."""
    if small or len(tasks) < 2:
        for task in tasks:
            work(task)
    else:
        run(work, tasks, label)


def stream(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    label: str,
    keep: Callable[[Result], object],
) -> None:
    """`run`, for results too large to hold together: ``keep`` gets each, in the tasks' order."""
    if inside_pass():
        for task in tasks:
            keep(work(task))
        return
    pool = _workers() if len(tasks) > 1 else None

    def whole_pass() -> None:
        results = _in_threads(work, tasks, pool) if pool else (work(t) for t in tasks)
        with closing(results):
            for result in progress.track(results, label, len(tasks)):
                keep(result)

    single_threaded(whole_pass)


def inside_pass() -> bool:
    """Whether this is one of a pass's threads, which take turns at running Python."""
    return threading.current_thread().name.startswith(THREAD_NAME)


def _workers() -> ThreadPoolExecutor | None:
    """The pool. None where one thread is wanted, or no more can start, as in a browser's Python."""
    if thread_count() == 1:
        return None
    try:
        return _pool(thread_count(), os.getpid())
    except RuntimeError:
        return None


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    """Start one pool for each process, forked ones too: starting takes longer than a short pass."""
    pool, started = ThreadPoolExecutor(threads, THREAD_NAME), threading.Event()
    try:
        for _ in range(threads):  # all of them now, so that none fails to start during a pass
            pool.submit(started.wait)
    finally:
        started.set()
    return pool


def _in_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], pool: ThreadPoolExecutor
) -> Generator[Result, None, None]:
    # The caller's context silences doubts, and tells ipykernel which cell a print belongs to.
    context = copy_context()
    context.run(progress.report_to, lambda _label, _fraction: None)  # the pass reports for all
    # Submitting only a little ahead bounds the memory of results that wait their turn.
    waiting: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(context.copy().run, single_threaded, work, task))
            if len(waiting) > 4 * thread_count():
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        wait([future for future in waiting if not future.cancel()])
