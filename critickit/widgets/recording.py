"""The screens that a saved page holds. js/src/shared/saved.ts plays them."""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from critickit.widgets.packets import Once, Packet
from critickit.widgets.screen import Screen

#: Compressed. In base64 and with its code, a page then stays under 10 MB.
MOST_BYTES = 6_800_000
#: What further steps may add where the first screen alone takes most of that.
LEAST_ROOM = 3_000_000
MOST_STEPS = 201


@dataclass(frozen=True)
class Replay:
    """Steps 0 to ``last`` of a widget, of which the page opens on ``shown``."""

    screen_at: Callable[[int], Screen]
    last: int = 0
    shown: int = 0


class Recording:
    """As many steps as there is room for, spread evenly. Each packet is held once."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.screens: dict[int, Screen] = {}
        self._keys: dict[int, dict[str, str]] = {}
        self._shelf: dict[str, Packet] = {}
        self._bytes = 0
        self._add(replay.shown, float("inf"))
        limit = max(MOST_BYTES, self._bytes + LEAST_ROOM)
        for step in _coarse_to_fine(replay.last):
            if step not in self.screens and not self._add(step, limit):
                break

    def thinned(self) -> str:
        """What was left out, if anything was."""
        if len(self.screens) > self.replay.last:
            return ""
        kept = sum(step > 0 for step in self.screens)
        return (
            f"To keep the file small, it replays {kept:,} of the {self.replay.last:,} steps, "
            "spread over the history, and the slider skips the others. No row is left out of those."
        )

    def to_bytes(self, constants: Mapping[str, object]) -> bytes:
        """JSON, a zero byte, and the buffers, for each of which the JSON gives a range."""
        buffers = bytearray()

        def place(buffer: bytes) -> list[int]:
            buffers.extend(buffer)
            return [len(buffers) - len(buffer), len(buffers)]

        screens = {"screens": self._keys, "shown": self.replay.shown}
        whole = {"constants": constants, "shelf": self._shelf, **screens}
        return json.dumps(whole, default=place).encode() + b"\0" + buffers

    def _add(self, step: int, limit: float) -> bool:
        screen = self.replay.screen_at(step)
        values = {name: Once(value) for name, value in screen.values().items()}
        needed = {key: packet for each in values.values() for key, packet in each.packets.items()}
        fresh = {key: packet for key, packet in needed.items() if key not in self._shelf}
        total = self._bytes + sum(map(_compressed_size, fresh.values()))
        if total > limit or len(self.screens) == MOST_STEPS:
            return False
        self._shelf |= fresh
        self._keys[step] = {name: each.key for name, each in values.items()}
        self.screens[step], self._bytes = screen, total
        return True


def _compressed_size(packet: Packet) -> int:
    parts = [json.dumps(packet["text"]).encode(), *packet["buffers"]]
    return sum(len(zlib.compress(part, 1)) for part in parts)


def _coarse_to_fine(last: int) -> Iterator[int]:
    """The two ends, then the middle, then the quarters, until every step has come."""
    for halvings in range(last.bit_length() + 1):
        parts = 2**halvings
        yield from (last * part // parts for part in range(parts + 1))
