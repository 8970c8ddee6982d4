"""Values on their way to the browser. js/src/shared/packet.ts reads them."""

import json
from typing import Any, TypedDict

import numpy as np


class Packet(TypedDict):
    """JSON, in which each array stands as ``{"$array": dtype, "buffer": number}``.

    It is one string, since each layer on the way would otherwise walk and copy all of it.
    """

    text: str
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
    if "NaN" in text or "Infinity" in text:  # most packets are spared the second pass
        text = json.dumps(json.loads(text, parse_constant=lambda _: None))
    return {"text": text, "buffers": buffers}
