"""Holding BLAS to one thread during a pass, where the user's own code cannot see it.

BLAS's threads would fight ours, and would make the rounding depend on their number. A library
that uses OpenMP (MKL) has a limit for each thread. Others (OpenBLAS) have one for the process,
and code that saves and restores it meanwhile, as scikit-learn does, would keep ours for good.
"""

import os
import threading
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar, TypeVarTuple

from threadpoolctl import ThreadpoolController

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

#: Whether this context's passes may limit the whole process just now. A call that the user's code
#: waits for may. Work that runs beside that code sets its own rule, and `settle`s as that changes.
may_limit: ContextVar[Callable[[], bool]] = ContextVar("may_limit", default=lambda: True)


def single_threaded(work: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    """Call ``work(*arguments)`` with BLAS on one thread, and lift the limit however it ends.

    It is no context manager, since a generator could then keep the limit while it is suspended,
    and an interrupt could strike as the exit is called.
    """
    limit, holder = _process_limit(os.getpid()), object()
    own_thread = _openmp().limit()  # which only notes the present counts

    def release() -> None:
        own_thread.restore_original_limits()
        limit.release(holder)

    try:
        try:
            limit.hold(holder)
            _openmp().limit(limits=1)
            return work(*arguments)
        finally:
            release()
    except KeyboardInterrupt:  # it may have struck the release itself
        release()
        raise


def settle() -> None:
    """Set or lift the process's limit, after a change in what a `may_limit` rule says."""
    _process_limit(os.getpid()).settle()


class _ProcessLimit:
    """The process-wide limit, which holds while any of the running passes may have it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._holders: dict[object, Callable[[], bool]] = {}
        self._before: Any = None

    def hold(self, holder: object) -> None:
        with self._lock:
            self._holders[holder] = may_limit.get()
            self.settle()

    def release(self, holder: object) -> None:
        with self._lock:
            self._holders.pop(holder, None)
            self.settle()

    def settle(self) -> None:
        with self._lock:
            wanted = any(allowed() for allowed in self._holders.values())
            if wanted and self._before is None:
                self._before = _process_wide().limit()
                _process_wide().limit(limits=1)
                _yield_control()
            elif self._before is not None and not wanted:
                self._before.restore_original_limits()
                _yield_control()
                self._before = None


def _yield_control() -> None:
    """Let other threads set limits, which newer threadpoolctl ignores once one has set any.

    Leaving its ``with`` would end that too, but not if an interrupt has upset its count of those.
    """
    for library in _process_wide().lib_controllers:
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread()


@cache
def _process_wide() -> Any:
    blas = ThreadpoolController().select(user_api="blas")
    openmp = blas.select(threading_layer=["openmp", "intel", "gnu"]).lib_controllers
    others = [each.filepath for each in blas.lib_controllers if each not in openmp]
    return blas.select(filepath=others)


@cache
def _openmp() -> Any:
    """The runtimes whose limit belongs to a thread, which Microsoft's does not."""
    return ThreadpoolController().select(prefix=["libgomp", "libiomp", "libomp"])


@cache
def _process_limit(_process: int) -> _ProcessLimit:
    """One limit for each process, since a forked one needs its own."""
    return _ProcessLimit()


_process_limit(os.getpid())  # now, so that two first passes cannot each make one
