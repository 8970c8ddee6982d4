"""Values on their way to the browser. js/src/shared/packet.ts reads them."""

import hashlib
import json
from typing import Any, Generic, TypedDict, TypeVar

import numpy as np

Value_co = TypeVar("Value_co", covariant=True)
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
        #: Its own packet, and those of the values of this kind inside it.
        self.packets: dict[str, Packet] = {}
        packet = pack(value, self.packets)
        digest = hashlib.blake2b(packet["text"].encode(), digest_size=8)
        for buffer in packet["buffers"]:
            digest.update(buffer)
        self.key = ONCE_PREFIX + digest.hexdigest()
        self.packets[self.key] = packet


def pack(value: object, shelf: dict[str, Packet] | None = None) -> Packet:
    """Arrays travel as binary, flattened; NaN and infinity outside them become null.

    Each `Once` is put on the shelf and named by its key. With no shelf, it is packed in place.
    """
    buffers: list[bytes] = []

    def encode(item: Any) -> Any:
        if isinstance(item, Once):
            if shelf is None:
                return item.value
            shelf.update(item.packets)
            return {"$once": item.key}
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


def size(packet: Packet) -> int:
    return len(packet["text"]) + sum(map(len, packet["buffers"]))
