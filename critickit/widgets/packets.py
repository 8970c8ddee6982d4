"""Values on their way to the browser. js/src/shared/packet.ts reads them."""

import json
import math
from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np


class Packet(TypedDict):
    """JSON, in which each array stands as ``{"$array": dtype, "buffer": number}``."""

    json: Any
    buffers: list[bytes]


class Ready(dict[str, Any]):
    """Plain JSON that is sent again and again, and that ``pack`` need not walk."""


def pack(value: object) -> Packet:
    """Arrays travel as binary, flattened; NaN and infinity outside them become null."""
    buffers: list[bytes] = []

    def encode(item: object) -> Any:
        if item is None or type(item) in (str, int, bool, Ready):  # most items, so first
            return item
        if isinstance(item, np.ndarray):
            # 64-bit integers would arrive as BigInt, and JavaScript has no boolean array.
            dtype = {"int64": "int32", "bool": "uint8"}.get(item.dtype.name, item.dtype.name)
            buffers.append(item.astype(dtype, copy=False).tobytes())
            return {"$array": dtype, "buffer": len(buffers) - 1}
        if isinstance(item, np.generic):
            return encode(item.item())
        if isinstance(item, Mapping):
            return {key: encode(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return [encode(inner) for inner in item]
        return None if isinstance(item, float) and not math.isfinite(item) else item

    return {"json": encode(value), "buffers": buffers}


def on_the_wire(packet: Packet) -> dict[str, Any]:
    """The JSON as one string: each layer on the way would otherwise walk and copy all of it."""
    return {"text": json.dumps(packet["json"]), "buffers": packet["buffers"]}
