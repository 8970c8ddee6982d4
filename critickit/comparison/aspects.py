"""Columns derived from a column: the time of day of dates, and the shape and length of texts."""

import re

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats
from critickit.data.columns import Column
from critickit.data.formatting import DAY
from critickit.data.texts import shape

#: Longer shapes, such as those of sentences, hardly ever repeat.
LONGEST_SHAPE = 10


def times_of_day(dates: Column) -> Column:
    """The seconds since midnight, on the clock of the column's own zone."""
    seconds = dates.values
    if dates.zone is not None:
        instants = pd.DatetimeIndex(np.floor(seconds).astype("datetime64[s]"), tz="UTC")
        local = instants.tz_convert(dates.zone).tz_localize(None)
        seconds = seconds + (local - instants.tz_localize(None)).total_seconds().to_numpy()
    return Column(dates.name, "time", seconds % DAY)


def text_shapes(texts: Column) -> Column:
    """Each text's `shape`, as a class. A long one keeps only its symbols and any outer space."""
    used, codes = np.flatnonzero(texts.counts), np.full(len(texts.levels), np.nan)
    shapes = [
        each if len(each) <= LONGEST_SHAPE else f"{sorted(set(each))}{each != each.strip()}"
        for each in (shape(str(texts.levels[code])) for code in used)
    ]
    codes[used], levels = pd.factorize(np.array(shapes, object))
    return Column(texts.name, "text", texts.mapped(codes), tuple(levels))


def text_lengths(texts: Column) -> Floats:
    """Each text's length. A number among letters counts as one, so "row 100" is like "row 99"."""
    lengths = np.zeros(len(texts.levels))
    for code in np.flatnonzero(texts.counts):
        text = str(texts.levels[code])
        lengths[code] = len(re.sub(r"\d+", "9", text) if text.upper() != text.lower() else text)
    return texts.mapped(lengths)
