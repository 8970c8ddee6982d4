"""The map's colours: one byte a row, and the legend that explains it.

Ramps bend at quantiles, so that a long tail does not leave most rows in one colour. The legend
marks each value where its colour falls, and so stays true.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from critickit.charts.theme import PALETTES
from critickit.core.arrays import Floats
from critickit.core.blocks import map_rows
from critickit.data.columns import Column
from critickit.data.formatting import MOST_DIGITS, figure
from critickit.data.usable import label_quantity
from critickit.widgets.parts.protocol import Colours

GREY = 255
CLASS_COLOURS = len(PALETTES["light"].classes)
MOST_SORTED = 4000
#: The quantiles at which a ramp bends, and how far along it each one falls.
QUANTILES = (0.1, 0.5, 0.9)
PLACES = (0.15, 0.5, 0.85)
#: Away from zero, most rows stay pale and the tail stands out.
STRENGTHS = (0.1, 0.4, 0.75)

Knots = list[tuple[float, float]]
#: Writes values that stand side by side.
Writer = Callable[[Sequence[float]], list[str]]


def diverging(values: Floats, words: tuple[str, str]) -> Colours:
    """A diverging scale, grey at zero. Each sign is scaled apart, so that the rarer one shows."""
    values = _finite(values)
    some, reaches = _thinned(values), (-np.nanmin(values, initial=0), np.nanmax(values, initial=0))
    sides = [
        _knots(sign * some[sign * some > 0], 0, reach, STRENGTHS) if reach > 0 else [(0.0, 0.0)]
        for sign, reach in zip((-1, 1), reaches, strict=True)
    ]
    below = [(0.5 - strength / 2, -size) for strength, size in sides[0][:0:-1]]
    above = [(0.5 + strength / 2, size) for strength, size in sides[1][1:]]
    knots = [*below, (0.5, 0.0), *above]
    marked = (0, 0.5 - STRENGTHS[1] / 2, 0.5, 0.5 + STRENGTHS[1] / 2, 1)
    return ramp("diverging", values, knots, marked, words)


def sequential(
    values: Floats,
    words: tuple[str, str] = ("", ""),
    write: Writer | None = None,
    gap: str = "",
) -> Colours:
    """A sequential scale that bends at quantiles. ``gap`` names missing values in the legend."""
    values = _finite(values)
    if np.isnan(values).all():
        return plain(len(values), f"grey: {gap}" if gap else "")
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    knots = _knots(_thinned(values), low, high, PLACES) if high > low else [(0.5, low)]
    colours = ramp("sequential", values, knots, (0, *PLACES, 1), words, write)
    colours["legend"]["note"] = f"grey: {gap}" if gap and np.isnan(values).any() else ""
    return colours


def classes(codes: NDArray[np.integer], names: Sequence[str], note: str = "") -> Colours:
    """One colour for each class. ``codes`` index at most twelve ``names``, and -1 is grey."""
    return {
        "codes": codes.astype(np.uint8),
        "legend": {"scheme": "classes", "names": list(names), "note": note},
    }


def plain(rows: int, note: str) -> Colours:
    return classes(np.full(rows, -1), [], note)


def by_column(column: Column) -> Colours:
    """Colour a column by its commonest classes, or by a ramp for quantities and long ordinals."""
    column = column.ranked()
    if column.has_levels and all(isinstance(level, Real) for level in column.levels):
        column = label_quantity(column) or column  # labels are read as classes, even prices
    if column.missing.all():
        return plain(len(column.values), "grey: missing")
    values, counts = np.unique(column.values[~column.missing], return_counts=True)
    if not column.has_levels and len(values) > (CLASS_COLOURS if column.levels else 2):
        return sequential(column.values, write=column.texts, gap="missing")
    shown = np.sort(values[np.argsort(-counts, kind="stable")[:CLASS_COLOURS]]).tolist()
    if column.has_levels:
        shown.sort(key=lambda code: _natural_order(column.levels[int(code)]))
    codes = np.full(len(column.values), -1)
    for code, value in enumerate(shown):
        codes[column.values == value] = code
    greys = ["other"] * (len(values) > len(shown)) + ["missing"] * bool(column.missing.any())
    note = f"grey: {' or '.join(greys)}" if greys else ""
    return classes(codes, column.texts(shown), note)


def _natural_order(level: object) -> tuple[float, list[str]]:
    """A natural sort key: numbers by value, and then texts, with "week 2" before "week 10"."""
    if isinstance(level, Real):
        return float(level), []
    return np.inf, [
        part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", str(level))
    ]


def _figures(values: Sequence[float], *, signed: bool = False) -> list[str]:
    """Format values with as many significant digits as it takes to tell them apart."""
    for digits in range(3, MOST_DIGITS):
        texts = [figure(value, digits, signed=signed) for value in values]
        if len(set(texts)) == len(texts):
            break
    return texts


def _finite(values: Floats) -> Floats:
    """Replace infinities by NaN, so that they are drawn grey."""
    return np.where(np.isfinite(values), values, np.nan)


def _thinned(values: Floats) -> Floats:
    """An evenly spaced sample without gaps, from which to take quantiles."""
    some = values[:: len(values) // MOST_SORTED + 1]
    return np.compress(~np.isnan(some), some)


def _knots(some: Floats, low: float, high: float, places: Sequence[float]) -> Knots:
    """A ramp's knots at the sample's quantiles: (place, value) pairs, rising in both."""
    knots = [(0.0, float(low))]
    bends = np.quantile(some, QUANTILES, method="lower").tolist() if len(some) else []
    for place, value in zip(places, bends, strict=False):
        if knots[-1][1] < value < high:
            knots.append((place, value))
    return [*knots, (1.0, float(high))]


def ramp(
    scheme: Literal["diverging", "sequential"],
    values: Floats,
    knots: Knots,
    marked: Sequence[float],
    words: tuple[str, str],
    write: Writer | None = None,
) -> Colours:
    """Colour by interpolating (place, value) ``knots``. The legend shows the ``marked`` places."""
    places, bends = np.array(knots).T

    def codes(block: Floats) -> NDArray[np.uint8]:
        levels: Floats = np.interp(block[:, 0], bends, places * (GREY - 1) + 0.5)
        levels[np.isnan(block[:, 0])] = GREY
        return levels.astype(np.uint8)

    write = write or partial(_figures, signed=scheme == "diverging")
    shown = {place: value for place, value in knots if place in marked}
    ticks = list(zip(shown, write(list(shown.values())), strict=True))
    return {
        "codes": map_rows(codes, values[:, None], "Colouring"),
        "legend": {"scheme": scheme, "ticks": ticks, "words": words, "note": ""},
    }
