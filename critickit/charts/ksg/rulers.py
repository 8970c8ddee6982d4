"""How an axis is labelled. Vega makes the ticks, unless they stand for something else."""

import math
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from critickit.core.arrays import Ints

#: In pixels, at the labels' font size: a wide Latin letter, and the shortest x axis.
LETTER, SHORTEST_AXIS = 6.7, 250
#: In letters: a line of a wrapped label, and of one that is cut.
WRAPPED, CUT = 13, 20
#: An axis has room for this many lines of labels in all.
LINES = 18


class Ruler(TypedDict):
    """The value of a signal that describes an axis."""

    title: str
    domain: list[float]
    #: Where the labels begin. Below lies the lane for gaps, if there is one.
    least: float
    #: Places and their labels, each a list of lines; or None, to leave both to Vega.
    ticks: list[float] | None
    labels: list[list[str]] | None
    #: Of Vega's own labels: a d3 format, or "date" for milliseconds since 1970.
    format: str
    #: The width of the widest label in pixels, and whether along x they must slant to fit.
    room: float
    slanted: bool


def number_ruler(low: float, high: float, title: str, *, brief: bool = False) -> Ruler:
    """Brief labels turn to powers of ten sooner, and so fit a fixed margin."""
    largest, span = max(abs(low), abs(high)), high - low
    # Enough digits to tell ticks apart, where the values lie far from zero.
    digits = 2 + (math.ceil(math.log10(largest / span)) if span else 3)
    least, most = (5e-3, 1e4) if brief else (1e-3, 1e9 if digits < 6 else 1e15)
    if largest and not least <= largest < most:
        style, letters = f".{digits}~e", digits + 5
    else:
        # A year has no comma.
        style = f"{',' if largest >= 1e4 else ''}.{digits + 1}~r"
        decimals = max(0, math.ceil(-math.log10(span / 10))) if span else 2
        letters = 1 + len(f"{largest:,.{decimals}f}")
    return _ruler(title, _padded(low, high), style, LETTER * letters)


def date_ruler(low: float, high: float, title: str) -> Ruler:
    """From milliseconds since 1970."""
    return _ruler(title, _padded(low, high), "date", _width("Mar 2020"))


def named_ruler(
    domain: tuple[float, float], ticks: ArrayLike, labels: Sequence[str], title: str
) -> Ruler:
    lines = [_lines(label, min(3, LINES // len(labels))) for label in labels]
    room = max((_width(line) for each in lines for line in each), default=0.0)
    return {
        **_ruler(title, domain, "", room),
        "ticks": np.asarray(ticks, float).tolist(),
        "labels": lines,
        "slanted": (room + 6) * len(labels) > SHORTEST_AXIS,
    }


def count_ruler(counts: Ints, title: str) -> Ruler:
    """For ``log1p(counts)``: rows in the tails have counts many times the usual."""
    low, high = int(counts.min()), int(counts.max())
    steps = (1,) if high > 200 * (low + 1) else (1, 3)
    ticks = [step * 10**power for power in range(9) for step in steps]
    ticks = [tick for tick in ticks if low <= tick <= high]
    ticks = ticks if len(ticks) > 1 else sorted({low, high})
    labels = [f"{tick / 1000:.3g}k" if tick >= 1000 else str(tick) for tick in ticks]
    domain = (math.log1p(low) - 0.15, math.log1p(high) + 0.15)
    return named_ruler(domain, np.log1p(ticks), labels, title) | {"slanted": False}


def blank_ruler(title: str = "") -> Ruler:
    return named_ruler((0, 1), [], [], title)


def _ruler(title: str, domain: tuple[float, float], style: str, room: float) -> Ruler:
    return {
        "title": title,
        "domain": [float(end) for end in domain],
        "least": float(domain[0]),
        "ticks": None,
        "labels": None,
        "format": style,
        "room": round(room),
        "slanted": False,
    }


def _padded(low: float, high: float) -> tuple[float, float]:
    margin = 0.04 * (high - low or abs(high) or 1.0)
    return low - margin, high + margin


def _lines(label: str, most: int) -> list[str]:
    """Wrapped, and where that is not enough cut in the middle, since names often share a start."""
    lines = textwrap.wrap(label, WRAPPED, break_long_words=False) or [label]
    kept = max(0, most - 1)
    lines = [*lines[:kept], " ".join(lines[kept:])] if len(lines) > kept else lines
    half = CUT // 2
    return [line if len(line) <= CUT else f"{line[:half]}…{line[1 - half :]}" for line in lines]


def _width(text: str) -> float:
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return LETTER * (len(text) + 0.7 * wide + 0.2 * sum(map(str.isupper, text)))
