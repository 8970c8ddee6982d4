"""What was done to the data (notes), and what makes a result doubtful (doubts)."""

import inspect
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray


class DataWarning(UserWarning):
    """Something about the data makes a result doubtful. The message gives the remedy."""


@dataclass(frozen=True, eq=False)
class Doubt:
    """A warning as a value: one sentence with a remedy, and what is at fault."""

    kind: str
    text: str
    #: Rows, counted in the input as given. A widget offers to show them.
    positions: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    columns: tuple[Hashable, ...] = ()


#: A widget sets this while it answers a gesture, since no cell is there to show a warning.
listener: ContextVar[Callable[[Doubt], None] | None] = ContextVar("listener", default=None)


def warn(doubt: Doubt) -> None:
    """Raise a DataWarning that points at the user's own line."""
    if listen := listener.get():
        listen(doubt)
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("critickit."):
        frame, level = frame.f_back, level + 1
    warnings.warn(doubt.text, DataWarning, stacklevel=level)


@contextmanager
def silenced() -> Iterator[None]:
    """Doubts are kept in their reports, and not raised."""
    token = listener.set(lambda _doubt: None)
    try:
        yield
    finally:
        listener.reset(token)


@dataclass
class Report:
    """The sentences that travel with a result."""

    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        return [doubt.text for doubt in self.doubts]

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def warn(
        self, kind: str, text: str, positions: ArrayLike = (), columns: Iterable[Hashable] = ()
    ) -> None:
        """Keep a doubt, and raise it."""
        self.add(Doubt(kind, text, np.asarray(positions, np.intp), tuple(columns)))

    def add(self, doubt: Doubt) -> None:
        self.doubts.append(doubt)
        warn(doubt)

    def attrs(self) -> dict[str, str]:
        """One sentence a line, since netCDF attributes hold only strings and numbers."""
        return {"notes": "\n".join(self.notes), "warnings": "\n".join(self.warnings)}
