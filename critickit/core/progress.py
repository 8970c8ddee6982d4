"""Progress of long passes: a bar in the cell, or a report to the widget that asked."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
QUIET_SECONDS = 1.0

#: Called with (label, fraction done) in place of drawing a bar.
listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


class _Meter:
    """Silent for its first second. It follows one pass at a time."""

    def __init__(self) -> None:
        self.in_use = False
        self._started = time.monotonic()
        self._bar: Any = None

    def follow(self, items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
        listen, self.in_use = listener.get(), True
        try:
            for done, item in enumerate(items, 1):
                yield item
                if time.monotonic() - self._started < QUIET_SECONDS:
                    continue
                if listen:
                    listen(label, done / total)
                elif done < total:
                    self._draw(label, done, total)
        finally:
            self.in_use = False

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _draw(self, label: str, done: int, total: int) -> None:
        if os.environ.get("TQDM_DISABLE"):  # tqdm's own notebook bar ignores it
            return
        if self._bar is None:
            from tqdm.auto import tqdm  # in a notebook this loads the widget stack

            self._bar = tqdm(desc=label, total=total, initial=done, leave=False)
        elif done == 1:
            self._bar.desc = label
            self._bar.reset(total)
        self._bar.update(done - self._bar.n)


_shared: ContextVar[_Meter | None] = ContextVar("shared meter", default=None)


@contextmanager
def job() -> Iterator[None]:
    """The passes inside share one meter, so that many short ones show progress too."""
    if _shared.get():
        yield
        return
    with closing(_Meter()) as meter:
        token = _shared.set(meter)
        try:
            yield
        finally:
            _shared.reset(token)


def track(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """Yield the items, showing progress once the pass, or its job, has taken a second."""
    if (shared := _shared.get()) and not shared.in_use:
        yield from shared.follow(items, label, total)
        return
    with closing(_Meter()) as own:
        yield from own.follow(items, label, total)
