"""What a widget shows, on its way to the browser. js/src/shared/packet.ts reads it."""

import hashlib
import itertools
import json
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Generic, NamedTuple, TypedDict, TypeVar, TypeVarTuple, cast

import numpy as np

from critickit.report import Doubt

Value_co = TypeVar("Value_co", covariant=True)
Inputs = TypeVarTuple("Inputs")
Result = TypeVar("Result")
ONCE_PREFIX = "_once_"


class Packet(TypedDict):
    """JSON, with ``{"$array": dtype, "buffer": n}`` for an array and ``{"$once": key}`` for a Once.

    It is one string, since each layer on the way would otherwise walk and copy all of it.
    """

    text: str
    buffers: list[bytes]


class Once(Generic[Value_co]):
    """A value that recurs, such as a card. It travels once, under a key made from its content."""

    def __init__(self, value: Value_co) -> None:
        self.value = value
        #: Its own packet, and those of any `Once` nested inside it.
        self.packets: dict[str, Packet] = {}
        packet = pack(value, self.packets)
        digest = hashlib.blake2b(packet["text"].encode(), digest_size=8)
        for buffer in packet["buffers"]:
            digest.update(buffer)
        self.key = ONCE_PREFIX + digest.hexdigest()
        self.packets[self.key] = packet


def pack(value: object, shelf: dict[str, Packet] | None = None) -> Packet:
    """Serialise a value. Arrays travel flattened, as binary; other NaNs and infinities as null.

    A dataclass travels as its fields, so a result is sent as it is, but for any field with
    ``repr=False``. Each `Once` is put on the shelf and named by its key. With no shelf, it is
    packed in place.
    """
    buffers: list[bytes] = []

    def encode(item: Any) -> Any:
        if isinstance(item, Once):
            if shelf is None:
                return item.value
            shelf.update(item.packets)
            return {"$once": item.key}
        if is_dataclass(item):
            return {each.name: getattr(item, each.name) for each in fields(item) if each.repr}
        if not isinstance(item, np.ndarray):
            return item.item()
        # 64-bit integers would arrive as BigInt, and JavaScript has no boolean array.
        dtype = {"int64": "int32", "bool": "uint8"}.get(item.dtype.name, item.dtype.name)
        buffers.append(item.astype(dtype, copy=False).tobytes())
        return {"$array": dtype, "buffer": len(buffers) - 1}

    text = json.dumps(value, default=encode, separators=(",", ":"))
    if "NaN" in text or "Infinity" in text:  # most packets are spared the second pass
        text = json.dumps(json.loads(text, parse_constant=lambda _: None))
    return {"text": text, "buffers": buffers}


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


def hurried() -> bool:
    """Whether this drawing follows an interrupt, and so should not wait for users' code."""
    return isinstance(sys.exception(), KeyboardInterrupt)


class _Packed(NamedTuple):
    value: object
    #: The value's packet under its name, and those that it needs under their keys.
    entries: dict[str, Packet]


class Publisher:
    """Keeps the browser's copy of a widget's state equal to `state`, one message for each change.

    A card is an entry of that state like any other, so it is sent when it is new, and the whole
    state is all that a first paint, a second view or a reload needs. It holds only what is on
    screen, since a notebook may be saved with it.

    Each message has its ``_revision``, and holds all that changed ``_since`` an earlier one. So a
    message that an interrupt cut short leaves no gap: the next one covers it too.
    """

    def __init__(self, send: Callable[[set[str]], None]) -> None:
        self.screen = Screen({})
        self.state: dict[str, Any] = {"_revision": 0, "_since": 0}
        self._send = send
        self._packed: dict[str, _Packed] = {}
        #: The last revision that surely went out, and the entries that have changed since.
        self._sent = 0
        self._unsent: set[str] = set()
        self._tickets, self._newest = itertools.count(), -1
        self._lock = threading.RLock()

    def publish(self, draw: Callable[[], Screen], traits: Callable[[], dict[str, Any]]) -> None:
        """Draw, and send what changed. After an interrupt, a second call finishes the job."""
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
                self._replace(state)

    def assume(self, values: Mapping[str, Any]) -> None:
        """Record values that the browser has written, so that publishing corrects them."""
        with self._lock:
            self.state = self.state | {name: values[name] for name in values.keys() & self.state}

    def resend(self) -> None:
        """Send the whole state, to a browser that has missed a part of it."""
        with self._lock:
            self._unsent |= self.state.keys()
            self._sent = 0
            self._replace(self.state)

    def _pack(self, name: str, value: object) -> _Packed:
        if (known := self._packed.get(name)) and known.value is value:
            return known
        shelf: dict[str, Packet] = {}
        return _Packed(value, {name: pack(value, shelf)} | shelf)

    def _replace(self, state: dict[str, Any]) -> None:
        old = self.state
        state = {"_revision": old["_revision"], "_since": old["_since"]} | state
        changed = {name for name in state if name not in old or old[name] != state[name]}
        self._unsent |= changed | (old.keys() - state.keys())
        if self._unsent:
            revision = old["_revision"] + 1
            self.state = state | {"_revision": revision, "_since": self._sent}
            self._send(self._unsent | {"_revision", "_since"})
            self._sent, self._unsent = revision, set()


class Reuse:
    """Memoises each function's last call: ``reuse(function, *inputs)``.

    Numbers and texts are compared by value, and all else by identity.
    """

    def __init__(self) -> None:
        self._last: dict[object, tuple[tuple[Any, ...], object]] = {}

    def __call__(self, function: Callable[[*Inputs], Result], *inputs: *Inputs) -> Result:
        # A method has one slot for all instances, and its instance counts as an input.
        slot = getattr(function, "__func__", function)
        given = (getattr(function, "__self__", None), *inputs)
        last = self._last.get(slot)
        if last is None or not _same(last[0], given):
            last = self._last[slot] = given, function(*inputs)
        return cast(Result, last[1])


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return one is other or (len(one) == len(other) and all(map(_same, one, other)))
    plain = all(isinstance(each, str | int | float | np.number) for each in (one, other))
    return bool(one == other) if plain else one is other
