"""Traits that store nothing, and the chosen and marked rows that two of them show."""

from collections.abc import Callable
from typing import Any

import numpy as np
import traitlets

from critickit.arguments import whole_number
from critickit.core.arrays import Ints
from critickit.report import Doubt


class Mirror(traitlets.Any):
    """A property that is also a synced trait. Observers hear of a change once it is published."""

    def __init__(
        self, read: Callable[[Any], object], write: Callable[[Any, Any], object] | None, help: str
    ) -> None:
        super().__init__(read_only=write is None, help=help)
        self._read, self._write = read, write

    def get(self, obj: Any, cls: object = None) -> Any:
        return self._read(obj)

    def set(self, obj: Any, value: Any) -> None:
        if write := self._write:
            obj._apply(lambda: write(obj, self._validate(obj, value)))


def mirror(
    read: Callable[[Any], object],
    write: Callable[[Any, Any], object] | None = None,
    *,
    help: str,
    **metadata: object,
) -> Any:
    """A trait whose value is ``read(widget)``. Setting it calls ``write(widget, value)``."""
    return Mirror(read, write, help).tag(sync=True, mirror=True, **metadata)


class Marks:
    """The rows behind ``focused`` and ``brushed``, which all parts of a widget share.

    They are positions in the input, which has ``length`` rows.
    """

    def __init__(self, length: int, focused: int | None = None) -> None:
        self.length, self.focused = length, focused
        self.marked: Ints = np.empty(0, np.intp)
        #: The warning whose Show rows button marked these rows, if one did.
        self.doubt: Doubt | None = None
        #: Whether rows have been marked since one was chosen.
        self.marked_last = False
        #: The page of the gallery that lists the marked rows.
        self.page = 0

    def focus(self, position: object, name: str = "focused") -> None:
        given = np.asarray(position).tolist()
        self.focused = None if position is None else whole_number(name, given, 0, self.length - 1)
        self.marked_last = False

    def mark(self, given: object, doubt: Doubt | None = None) -> None:
        positions = np.asarray(given)
        if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iu"):
            raise TypeError("brushed must be a list of row positions, such as [0, 17].")
        for position in (positions.min(), positions.max()) if positions.size else ():
            whole_number("Each position in brushed", int(position), 0, self.length - 1)
        self.marked, self.doubt = positions.astype(np.intp), doubt
        self.marked_last, self.page = True, 0
