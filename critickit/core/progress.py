"""Progress of long passes: a bar in the cell, or a report to the widget that asked."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
QUIET_SECONDS = 1.0

#: Called with (label, fraction done) in place of drawing a bar.
listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def track(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """Yield the items, showing progress once the pass has taken a second."""
    started, listen, bar = time.monotonic(), listener.get(), None
    with ExitStack() as stack:
        for done, item in enumerate(items, 1):
            yield item
            if time.monotonic() - started < QUIET_SECONDS:
                continue
            if listen:
                listen(label, done / total)
            elif bar is not None:
                bar.update()
            elif done < total:
                from tqdm.auto import tqdm  # in a notebook this loads the widget stack

                bar = stack.enter_context(tqdm(desc=label, total=total, initial=done, leave=False))
