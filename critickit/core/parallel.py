"""A thread a core, with results that do not depend on the number of threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from critickit.core.blas import single_threaded
from critickit.core.progress import track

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


def slices(count: int, size: int) -> list[slice]:
    """Consecutive slices of ``size`` that cover ``range(count)``."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def run(work: Callable[[Task], Result], tasks: Sequence[Task], label: str) -> Iterator[Result]:
    """Yield ``work(task)`` in the order of the tasks, showing progress.

    Keep each task to a fraction of a second: an interrupt waits for those that are running.
    A pass started from inside another runs on that pass's thread.
    """
    if threading.current_thread().name.startswith(THREAD_NAME):
        yield from map(work, tasks)
        return
    threads = thread_count() if len(tasks) > 1 else 1
    with single_threaded(work) as limited:
        results = _in_threads(limited, tasks, threads) if threads > 1 else map(limited, tasks)
        yield from track(results, label, len(tasks))


def finish(work: Callable[[Task], None], tasks: Sequence[Task], label: str) -> None:
    """Run tasks that store their own results."""
    deque(run(work, tasks, label), maxlen=0)


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    """Starting threads would outlast a short pass. A forked process needs a pool of its own."""
    return ThreadPoolExecutor(threads, THREAD_NAME)


def _in_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], threads: int
) -> Iterator[Result]:
    pool = _pool(threads, os.getpid())
    # Submitting only a little ahead bounds the memory of results that wait their turn.
    waiting: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(work, task))
            if len(waiting) > 4 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        wait([future for future in waiting if not future.cancel()])
