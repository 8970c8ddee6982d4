"""Traits that store nothing, and so cannot disagree with a widget's model."""

from collections.abc import Callable
from typing import Any

import traitlets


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
