"""Images and arrays of pixels, as the small pictures that a card holds."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageOps

from critickit.charts.theme import PALETTES
from critickit.core.arrays import Floats
from critickit.widgets.parts.protocol import ImagePreview

#: In pixels. A smaller image is kept exactly, and enlarged without smoothing.
LARGEST_PIXELATED = 48


def picture(image: Image.Image, side: int) -> ImagePreview:
    if image.mode[0] in "IF":  # deeper than 8 bits, which converting would clip to white
        image = from_pixels(np.asarray(image), None)
    pixelated = max(image.size) <= LARGEST_PIXELATED
    if max(image.size) > side:
        image = ImageOps.contain(image, (side, side))
    file = io.BytesIO()
    ImageOps.exif_transpose(image).convert("RGBA").save(file, "webp", lossless=pixelated, method=0)
    url = f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"kind": "image", "url": url, "pixelated": pixelated}


def from_pixels(pixels: Any, limits: tuple[float, float] | None) -> Image.Image:
    """Make an image of pixel values. ``limits`` (by default, their range) are black and white."""
    if pixels.ndim not in (2, 3) or (pixels.ndim == 3 and pixels.shape[2] not in (3, 4)):
        raise ValueError(f"An image is (h, w), (h, w, 3) or (h, w, 4), not {pixels.shape}.")
    if pixels.dtype != np.uint8:
        pixels = np.nan_to_num(pixels.astype(float))
        low, high = limits or (pixels.min(), pixels.max())
        if pixels.ndim == 3 and 0 <= low <= high <= 255:  # stretching would falsify colours
            low, high = 0, 255 if high > 1 else 1
        pixels = np.round(255 * ((pixels - low) / ((high - low) or 1)).clip(0, 1)).astype(np.uint8)
    return Image.fromarray(pixels)


def from_difference(difference: Floats) -> Image.Image:
    """A difference image for any theme: orange where a row is brighter, and blue where darker."""
    grey = np.nan_to_num(np.atleast_3d(difference).mean(axis=2))
    darker, brighter = (ImageColor.getrgb(each) for each in PALETTES["light"].classes[:2])
    colours = np.where(grey[..., None] > 0, brighter, darker)
    opacity = 255 * np.abs(grey) / (np.abs(grey).max() or 1)
    return Image.fromarray(np.dstack([colours, opacity]).astype(np.uint8))
