"""The built-in previews. Each turns one item into something that the widget can draw."""

import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from critickit.core.arrays import Floats

SMALLEST_GUESSED_SIDE = 7
SHORTEST_GUESSED_SERIES = 12


def image(item: Any, side: int | None = None) -> Any:
    """Preview a path, a Pillow image, or an array: (h, w), (h, w, 3), (3, h, w) or a flat square.

    A JPEG file is decoded no finer than a picture of ``side`` pixels needs.
    """
    if isinstance(item, str | os.PathLike):
        with Image.open(item) as opened:
            opened.draft(None, (side, side) if side else None)
            opened.load()
        return opened
    if isinstance(item, Image.Image):
        return item
    pixels = _numbers(item).squeeze()
    if pixels.ndim == 3 and pixels.shape[0] in (3, 4) and pixels.shape[2] > 4:
        return np.moveaxis(pixels, 0, -1)
    if pixels.ndim > 1:
        return pixels
    side = math.isqrt(pixels.size)
    if side**2 != pixels.size:
        raise ValueError(f"{pixels.size} values make no square image. Shape the data (n, h, w).")
    return pixels.reshape(side, side)


def table(item: Any) -> Mapping[Any, Any]:
    return item if isinstance(item, Mapping) else dict(enumerate(np.ravel(item).tolist()))


def text(item: Any) -> str:
    """An item as it is, or a table row's longest text."""
    return max(map(str, item.values()), key=len) if isinstance(item, Mapping) else str(item)


def series(item: Any) -> Floats:
    return np.ravel(_numbers(item))


def is_absent(item: Any) -> bool:
    return pd.api.types.is_scalar(item) and bool(pd.isna(item))


def guess_for_item(item: Any) -> str:
    """The built-in preview that suits an entry of ``items=``."""
    if isinstance(item, Mapping):
        return "table"
    if isinstance(item, str):
        suffix = "." + item.rpartition(".")[2].lower()
        return "image" if suffix in Image.registered_extensions() and _is_file(item) else "text"
    if isinstance(item, os.PathLike | Image.Image):
        return "image"
    return ("text", "series", "image")[min(np.ndim(item), 2)]


def guess_for_rows(sample: Floats, shape: tuple[int, ...]) -> str:
    """Guess the preview for an array's rows. In images and series, adjacent values correlate."""
    if len(shape) == 2 or (len(shape) == 3 and min(shape[0], shape[2]) in (1, 3, 4)):
        return "image"
    width, centred = sample.shape[1], sample - sample.mean(axis=0)

    def agreement(lag: int) -> float:
        return float((centred[:, lag:] * centred[:, :-lag]).mean() / ((centred**2).mean() or 1))

    side = math.isqrt(width)
    square = side**2 == width and side >= SMALLEST_GUESSED_SIDE
    if square and agreement(side) > max(0.3, agreement(side // 2) + 0.1):
        return "image"
    return "series" if width >= SHORTEST_GUESSED_SERIES and agreement(1) > 0.6 else "table"


def _is_file(name: str) -> bool:
    return os.path.isfile(name)  # noqa: PTH113 (Path.is_file raises on text that is too long)


def _numbers(item: Any) -> Any:
    if isinstance(item, Mapping):
        item = [each for each in item.values() if isinstance(each, int | float | np.number | None)]
    return np.asarray(item) if getattr(item, "dtype", None) == np.uint8 else np.asarray(item, float)
