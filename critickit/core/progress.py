"""Progress of long passes: a bar in the cell or terminal, or a report to the widget that asked."""

import os
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from html import escape
from typing import Any, TypeVar

Item = TypeVar("Item")
QUIET_SECONDS = 1.0
SECONDS_BETWEEN_DRAWINGS = 0.1

#: Called with (label, fraction done) in place of drawing a bar.
listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)
_job: ContextVar["_Job | None"] = ContextVar("job", default=None)


def track(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """Yield the items, showing progress once the pass, or its job, has taken a second."""
    if shared := _job.get():
        yield from shared.follow(items, label, total)
        return
    with closing(_Job()) as own:
        yield from own.follow(items, label, total)


@contextmanager
def job() -> Iterator[None]:
    """Give the passes inside one clock and one bar, so that many short ones show progress."""
    if _job.get():
        yield
        return
    with closing(_Job()) as shared:
        token = _job.set(shared)
        try:
            yield
        finally:
            _job.reset(token)


def report_to(listen: Callable[[str, float], None]) -> None:
    """In a copied context, detach from the parent's job and send progress to ``listen``."""
    _job.set(None)
    listener.set(listen)


class _Job:
    """A timer and a progress bar, silent for the first second and for that of each nested pass."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._in_pass = False
        self._drawn = -float("inf")
        self._bar: _CellBar | _TerminalBar | None = None

    def follow(self, items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
        listen, nested, began = listener.get(), self._in_pass, time.monotonic()
        quiet_until = (began if nested else self._started) + QUIET_SECONDS
        try:
            self._in_pass = True
            for done, item in enumerate(items, 1):
                yield item
                if (now := time.monotonic()) < quiet_until:
                    continue
                if listen:
                    listen(label, done / total)
                elif done < total and now - self._drawn >= SECONDS_BETWEEN_DRAWINGS:
                    self._drawn = now
                    self._draw(label, done / total, (now - began) * (total - done) / done)
        finally:
            self._in_pass = nested

    def close(self) -> None:
        if self._bar:
            self._bar.close()

    def _draw(self, label: str, fraction: float, seconds_left: float) -> None:
        if os.environ.get("TQDM_DISABLE"):
            return
        self._bar = self._bar or (_CellBar() if _in_notebook() else _TerminalBar())
        minutes, seconds = divmod(round(seconds_left), 60)
        self._bar.draw(fraction, f"{label}: {fraction:.0%}, {minutes}:{seconds:02} left")


def _in_notebook() -> bool:
    """Whether HTML can be shown. Spyder's console has a kernel too, but shows only text."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    return hasattr(shell, "kernel") and "spyder_kernels" not in sys.modules


class _CellBar:
    """A plain HTML bar, emptied at the end. tqdm's widget would stay in the saved notebook."""

    def __init__(self) -> None:
        self._display_id, self._shown = uuid.uuid4().hex, False

    def draw(self, fraction: float, text: str) -> None:
        bar = f'<progress value="{fraction:.3f}" style="vertical-align: middle"></progress>'
        self._publish({"text/html": f"{bar} <span>{escape(text)}</span>", "text/plain": text})

    def close(self) -> None:
        self._publish({"text/html": "", "text/plain": ""})  # nbconvert warns of one with no data

    def _publish(self, data: dict[str, str]) -> None:
        publisher = sys.modules["IPython"].get_ipython().display_pub
        publisher.publish(data, transient={"display_id": self._display_id}, update=self._shown)
        self._shown = True


class _TerminalBar:
    def __init__(self) -> None:
        from tqdm import tqdm

        self._bar: Any = tqdm(total=1, bar_format="|{bar:20}| {desc}", leave=False)

    def draw(self, fraction: float, text: str) -> None:
        self._bar.n = fraction
        self._bar.set_description_str(text)

    def close(self) -> None:
        self._bar.close()
