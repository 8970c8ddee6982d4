"""One whole state of a widget, and how the browser is brought from each to the next."""

import itertools
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from critickit.report import Doubt
from critickit.widgets.packets import ONCE_PREFIX, Packet, pack, size

#: Cards that have left the screen stay in the browser up to this size, for Undo and Redo.
SPARE_BYTES = 200_000


@dataclass(frozen=True, eq=False)
class Screen:
    """All that a widget shows, worked out from one snapshot of its model."""

    packets: Mapping[str, object]
    doubts: Sequence[Doubt] = ()
    notes: Sequence[str] = ()

    def values(self) -> dict[str, object]:
        """Its packets, and the one that every widget has. js/src/shared/notices.ts shows that."""
        doubts = [{"text": each.text, "rows": len(each.positions)} for each in self.doubts]
        return {**self.packets, "_notices": {"doubts": doubts, "notes": list(self.notes)}}

    def packed(self) -> dict[str, Packet]:
        """By name, with the values that travel once beside them."""
        shelf: dict[str, Packet] = {}
        return {name: pack(value, shelf) for name, value in self.values().items()} | shelf


class _Packed(NamedTuple):
    value: object
    #: The value's packet under its name, and those that it needs under their keys.
    entries: dict[str, Packet]


class Publisher:
    """Keeps the browser's copy of a widget's state equal to `state`, one message for each change.

    A card is an entry of that state like any other, so it is sent when it is new, and the whole
    state is all that a first paint, a second view or a reload needs.
    """

    def __init__(self, send: Callable[[set[str]], None]) -> None:
        self.screen = Screen({})
        self.state: dict[str, Any] = {"_revision": 0, "_resent": 0}
        self._send = send
        self._packed: dict[str, _Packed] = {}
        self._unsent: set[str] = set()
        self._tickets, self._newest = itertools.count(), -1
        self._lock = threading.RLock()

    def publish(self, draw: Callable[[], Screen], traits: Callable[[], dict[str, Any]]) -> None:
        """An interrupt leaves the old state or the new one, and a second call finishes the job."""
        # Drawing waits for the model's lock, so it must not hold this one.
        ticket = next(self._tickets)
        screen = draw()
        packed = {name: self._pack(name, value) for name, value in screen.values().items()}
        state = traits()
        for each in packed.values():
            state |= each.entries
        with self._lock:
            if ticket > self._newest:  # else another thread has drawn a later state meanwhile
                self._newest, self._packed, self.screen = ticket, packed, screen
                self._replace(state | self._spare(state))

    def assume(self, values: Mapping[str, Any]) -> None:
        """Take it that the browser holds these, as it wrote them. Publishing corrects them."""
        with self._lock:
            self.state = self.state | {name: values[name] for name in values.keys() & self.state}

    def resend(self) -> None:
        """Send the whole state, to a browser that has missed a part of it."""
        with self._lock:
            self._unsent |= self.state.keys()
            self._replace(self.state | {"_resent": self.state["_revision"] + 1})

    def _pack(self, name: str, value: object) -> _Packed:
        if (known := self._packed.get(name)) and known.value is value:
            return known
        shelf: dict[str, Packet] = {}
        return _Packed(value, {name: pack(value, shelf)} | shelf)

    def _spare(self, needed: Mapping[str, Any]) -> dict[str, Packet]:
        """The cards that were on screen most recently, and are not now."""
        spare, room = {}, SPARE_BYTES
        for key, packet in self.state.items():
            if (
                key.startswith(ONCE_PREFIX)
                and key not in needed
                and (room := room - size(packet)) > 0
            ):
                spare[key] = packet
        return spare

    def _replace(self, state: dict[str, Any]) -> None:
        old = self.state
        state = {"_revision": old["_revision"], "_resent": old["_resent"]} | state
        changed = {name for name in state if name not in old or old[name] != state[name]}
        self._unsent |= changed | (old.keys() - state.keys())
        self.state = state | {"_revision": old["_revision"] + bool(self._unsent)}
        if self._unsent:
            self._send(self._unsent | {"_revision"})
            self._unsent = set()
