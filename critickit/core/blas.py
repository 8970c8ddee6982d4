"""Holding BLAS to one thread during a pass.

Its own threads would fight ours, and would make the rounding depend on their number. Some
libraries keep one limit for the process (OpenBLAS), and others one for each thread (MKL).
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import Any, TypeVar, TypeVarTuple

from threadpoolctl import ThreadpoolController

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


def single_threaded(work: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    """``work(*arguments)``, on any thread, with the limit lifted however it ends.

    It is no context manager, since a generator could then keep the limit while it is suspended,
    and an interrupt could strike as the exit is called.
    """
    limit, holder = _process_limit(os.getpid()), object()
    try:
        try:
            limit.hold(holder)
            with _libraries().limit(limits=1):
                return work(*arguments)
        finally:
            limit.release(holder)
    except KeyboardInterrupt:  # it may have struck the release itself
        limit.release(holder)
        raise


class _ProcessLimit:
    """In force from the first of overlapping holders to the last.

    It has a thread of its own, since only the thread that set a limit can be sure to lift it.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "critickit-blas")
        self._lock = threading.Lock()
        self._holders: set[object] = set()
        self._limiter: ExitStack | None = None

    def hold(self, holder: object) -> None:
        with self._lock:
            self._holders.add(holder)
            in_force = self._limiter is not None
        if not in_force:
            self._thread.submit(self._settle).result()

    def release(self, holder: object) -> None:
        with self._lock:
            self._holders.discard(holder)
            last = not self._holders
        if last:
            self._thread.submit(self._settle).result()

    def _settle(self) -> None:
        with self._lock:
            if self._holders and self._limiter is None:
                # Only leaving it as a context hands OpenBLAS back to the user's threads.
                self._limiter = ExitStack()
                self._limiter.enter_context(_libraries().limit(limits=1))
            elif self._limiter is not None and not self._holders:
                self._limiter.close()
                self._limiter = None


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def _process_limit(_process: int) -> _ProcessLimit:
    """A forked process needs one of its own."""
    return _ProcessLimit()


_process_limit(os.getpid())  # now, so that two first passes cannot each make one
