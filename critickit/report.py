"""What was done to the data (notes), and what makes a result doubtful (warnings)."""

import inspect
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field


class DataWarning(UserWarning):
    """Something about the data makes a result doubtful. The message gives the remedy."""


#: A widget sets this while it answers a gesture, since no cell is there to show a warning.
listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def warn(message: str) -> None:
    """Raise a DataWarning that points at the user's own line."""
    if listen := listener.get():
        listen(message)
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("critickit."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


@dataclass
class Report:
    """The sentences that travel with a result."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        self.notes.append(message)

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        warn(message)

    def attrs(self) -> dict[str, str]:
        """One sentence a line, since netCDF attributes hold only strings and numbers."""
        return {"notes": "\n".join(self.notes), "warnings": "\n".join(self.warnings)}
