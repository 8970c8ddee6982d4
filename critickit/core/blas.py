"""Holding BLAS to one thread during a pass.

Its own threads would fight ours, and would make the rounding depend on their number. Some
libraries keep one limit for the process (OpenBLAS), and others one for each thread (MKL).
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")


class _Keeper:
    """Limits the process from the first of overlapping passes to the last.

    It has a thread of its own, since only the thread that set a limit can be sure to lift it.
    """

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "critickit-blas")
        self._passes: set[object] = set()
        self._limit = ExitStack()

    def hold(self, holder: object) -> None:
        if not self._passes:
            self._limit.enter_context(_libraries().limit(limits=1))
        self._passes.add(holder)

    def release(self, holder: object) -> None:
        self._passes.discard(holder)
        if not self._passes:
            self._limit.close()


@contextmanager
def single_threaded(work: Callable[[Task], Result]) -> Iterator[Callable[[Task], Result]]:
    """Gives ``work`` in a form that any thread can call, until the block ends."""

    def limited(task: Task) -> Result:
        with _libraries().limit(limits=1):
            return work(task)

    keeper = _keeper(os.getpid())
    try:
        keeper.thread.submit(keeper.hold, limited).result()
        yield limited
    finally:
        keeper.thread.submit(keeper.release, limited).result()


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def _keeper(_process: int) -> _Keeper:
    """A forked process needs one of its own."""
    return _Keeper()


_keeper(os.getpid())  # now, so that two first passes cannot each make one
