"""Columns derived from a column: the time of day of dates, and the shape and length of texts."""

import re

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats
from critickit.data.columns import Column
from critickit.data.formatting import DAY

#: Longer shapes, such as those of sentences, hardly ever repeat.
LONGEST_SHAPE = 10
_REPEATED = re.compile(r"(?<=(.))\1+")


def times_of_day(dates: Column) -> Column:
    """On the clock of the column's own zone."""
    seconds = dates.values
    if dates.zone is not None:
        instants = pd.DatetimeIndex(np.floor(seconds).astype("datetime64[s]"), tz="UTC")
        local = instants.tz_convert(dates.zone).tz_localize(None)
        seconds = seconds + (local - instants.tz_localize(None)).total_seconds().to_numpy()
    return Column(dates.name, "time", seconds % DAY)


def text_shapes(texts: Column) -> Column:
    """Each text as its runs of capitals, small letters, digits and marks: "AB-12" is "A-9".

    A long text has only which of these occur in it, and any space at its ends.
    """
    used = np.flatnonzero(texts.counts)
    plain = [str(texts.levels[code]) for code in used]
    symbols = {ord(letter): _symbol(letter) for letter in set("".join(plain))}
    shapes = [_REPEATED.sub("", text.translate(symbols)) for text in plain]
    shapes = [
        shape if len(shape) <= LONGEST_SHAPE else f"{sorted(set(shape))}{shape != shape.strip()}"
        for shape in shapes
    ]
    per_level = np.full(len(texts.levels), np.nan)
    per_level[used], levels = pd.factorize(np.array(shapes, object))
    return Column(texts.name, "text", texts.mapped(per_level), tuple(levels))


def text_lengths(texts: Column) -> Floats:
    """A number beside letters counts as one character, since "row 100" is much like "row 99"."""
    per_level = np.zeros(len(texts.levels))
    for code in np.flatnonzero(texts.counts):
        text = str(texts.levels[code])
        per_level[code] = len(re.sub(r"\d+", "9", text) if text.upper() != text.lower() else text)
    return texts.mapped(per_level)


def _symbol(letter: str) -> str:
    if letter.isalpha():
        return ("A" if letter.isupper() else "a") if letter.isascii() else "é"
    return "9" if letter.isdigit() else letter
