"""Values on their way to the browser. js/src/shared/packet.ts reads them."""

import json
from typing import Any, TypedDict

import numpy as np


class Packet(TypedDict):
    """JSON, in which each array stands as ``{"$array": dtype, "buffer": number}``."""

    json: Any
    buffers: list[bytes]


def pack(value: object) -> Packet:
    """Arrays travel as binary, flattened; NaN and infinity outside them become null."""
    buffers: list[bytes] = []

    def encode(item: Any) -> Any:
        if not isinstance(item, np.ndarray):
            return item.item()
        # 64-bit integers would arrive as BigInt, and JavaScript has no boolean array.
        dtype = {"int64": "int32", "bool": "uint8"}.get(item.dtype.name, item.dtype.name)
        buffers.append(item.astype(dtype, copy=False).tobytes())
        return {"$array": dtype, "buffer": len(buffers) - 1}

    text = json.dumps(value, default=encode)
    return {"json": json.loads(text, parse_constant=lambda _: None), "buffers": buffers}


def on_the_wire(packet: Packet) -> dict[str, Any]:
    """The JSON as one string: each layer on the way would otherwise walk and copy all of it."""
    return {"text": json.dumps(packet["json"]), "buffers": packet["buffers"]}
