"""A column in a few numbers and bars, and in words how two sets of rows differ in it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats
from critickit.data.columns import MISSING, Column
from critickit.data.formatting import DAY, percent, percents_apart, texts_apart

QUARTILES = np.array([0.25, 0.5, 0.75])
#: A class counts as at least this common, or a handful of rare rows would outweigh all else.
RAREST_SHARE = 0.02
#: In standard deviations: anything less is "about the same".
SLIGHT = 0.1
WIDER = 1.2
DIRECTIONS = {
    "number": (("lower", "low"), ("higher", "high")),
    "time": (("earlier", "early"), ("later", "late")),
    "date": (("earlier", "early"), ("later", "late")),
    "duration": (("shorter", "short"), ("longer", "long")),
}


@dataclass(frozen=True, eq=False)
class ColumnStats:
    """The quartiles, mean and deviation are of the values present, and NaN if there are none."""

    column: Column  # emptied of values
    missing: float  # a share of the rows
    low: float = math.nan
    median: float = math.nan
    high: float = math.nan
    mean: Any = math.nan  # a vector, for an embedding
    deviation: float = math.nan
    #: For classes, and for numbers that take at most two values: each value's share of the rows.
    shares: dict[float, float] | None = None

    @classmethod
    def of(cls, column: Column, weights: Floats | None = None) -> "ColumnStats":
        emptied = column.emptied()
        counts = np.ones(len(column.values)) if weights is None else weights
        gaps, total = column.missing, counts.sum()
        missing = float(counts[gaps].sum() / total) if total else 0.0
        present = ~gaps & (counts > 0)
        values, counts = column.values[present], counts[present]
        if not len(values):
            return cls(emptied, missing, shares={})
        if column.has_levels:
            return cls(emptied, missing, shares=_shares(values, counts / total))

        parts = counts / counts.sum()
        mean = values[0] + parts @ (values - values[0])
        deviation = math.sqrt(np.sum(parts @ (values - mean) ** 2))
        if column.kind == "embedding":
            return cls(emptied, missing, mean=mean, deviation=deviation)
        low, median, high = quantiles(values, None if weights is None else counts, QUARTILES)
        shares = None
        if column.levels:
            shares = _shares(values, counts / total)
        elif ((top := values == values.max()) | (values == values.min())).all():
            shares = {values.min(): counts[~top].sum() / total}
            shares[values.max()] = counts[top].sum() / total
        return cls(emptied, missing, low, median, high, mean, deviation, shares)

    @property
    def plain(self) -> bool:
        """Whether these are numbers of many values, with no gap."""
        return self.column.kind == "number" and self.shares is None and not self.missing

    def centre_of(self, values: Floats) -> "ColumnStats":
        """Of some of a plain column's values, only the median and the mean.

        That is all it takes to word a clear shift, and is far quicker than ``of``.
        """
        middle = len(values) // 2
        halves = np.partition(values, middle)
        above = halves.item(middle)
        below = above if len(values) % 2 else float(halves[:middle].max())
        mean = float(values.sum()) / len(values)
        return ColumnStats(self.column, 0.0, median=below + (above - below) / 2, mean=mean)


@dataclass(frozen=True)
class Contrast:
    #: In the other rows' standard deviations: of the values, or of being in a class or missing.
    difference: float
    text: str
    #: A few words, for where the text does not fit.
    brief: str


def contrast(own: ColumnStats, other: ColumnStats) -> Contrast:
    """What most sets these rows apart from the others: their values, or their gaps."""
    if own.shares == {} or other.shares == {}:
        return _of_share(MISSING, own.missing, other.missing)
    of_values = _of_values(own, other)
    if own.missing == other.missing:
        return of_values
    of_gaps = _of_share(MISSING, own.missing, other.missing)
    # The values speak only for the rows that have one.
    wins = abs(of_values.difference) * math.sqrt(1 - own.missing) >= abs(of_gaps.difference)
    return of_values if wins or abs(of_gaps.difference) < SLIGHT else of_gaps


def _of_values(own: ColumnStats, other: ColumnStats) -> Contrast:
    """Both must have values."""
    column, spread = own.column, other.deviation or own.deviation
    if column.has_levels:
        return _of_classes(own, other)
    if column.kind == "embedding":
        distance = float(np.linalg.norm(own.mean - other.mean)) / (spread or 1)
        return Contrast(distance, f"the mean vector lies {distance:.2f} deviations away", "apart")

    shift = own.mean - other.mean
    difference = float(shift / spread if spread else np.sign(shift))
    two_valued = own.shares and other.shares and len(own.shares | other.shares) == 2
    agrees = (own.median - other.median) * difference > 0
    if two_valued or (column.levels and not agrees):
        return replace(_of_classes(own, other), difference=difference)
    if abs(difference) < SLIGHT and (width := _of_widths(own, other)):
        return replace(width, difference=difference)

    measure, pair = "median", (own.median, other.median)
    if abs(difference) <= SLIGHT:
        word = brief = "about the same"
    else:
        directions = DIRECTIONS.get(column.kind, DIRECTIONS["number"])
        word, brief = directions[difference > 0]
        if not agrees:
            measure, pair = "mean", (own.mean, other.mean)
    ours, theirs = rounded_texts(column, pair, spread)
    return Contrast(difference, f"{word}: {measure} {ours}, against {theirs}", f"{brief} ({ours})")


def quantiles(values: Floats, weights: Floats | None, at: Floats) -> list[float]:
    """Whole weights give what numpy gives for rows repeated so many times."""
    if weights is None:
        ordered, ends = np.sort(values), np.arange(1, len(values) + 1)
    else:
        order = np.argsort(values)
        ordered, ends = values[order], weights[order].cumsum()
    if weights is not None and (weights % 1).any():
        below, above = (ends.searchsorted(at * ends[-1], side) for side in ("left", "right"))
        return list((ordered[below] + ordered.take(above, mode="clip")) / 2)
    fraction, place = np.modf(at * (ends[-1] - 1))
    below, above = ordered.take(ends.searchsorted([place, place + 1], "right"), mode="clip")
    return list(below + fraction * (above - below))


def share_deviation(share: Any) -> Any:
    """The standard deviation of being in a class with this share."""
    return np.sqrt(np.maximum(share * (1 - share), RAREST_SHARE * (1 - RAREST_SHARE)))


def _shares(codes: Floats, weights: Floats) -> dict[float, float]:
    sums = np.bincount(codes.astype(np.intp), weights)
    return {float(code): float(sums[code]) for code in np.flatnonzero(sums).tolist()}


def _of_widths(own: ColumnStats, other: ColumnStats) -> Contrast | None:
    """Where one's middle half is clearly the wider, and by more than a shift in the median."""
    ours, theirs = own.high - own.low, other.high - other.low
    shift = abs(own.median - other.median)
    if max(ours, theirs) <= WIDER * min(ours, theirs) or abs(ours - theirs) < shift:
        return None
    brief = "more spread out" if ours > theirs else "less spread out"
    first, second = (
        " to ".join(rounded_texts(own.column, (each.low, each.high), each.deviation))
        for each in (own, other)
    )
    return Contrast(0, f"{brief}: middle half {first}, against {second}", brief)


def rounded_texts(column: Column, pair: Sequence[float], spread: float) -> list[str]:
    """As exact as it takes to tell the two apart, and no more."""
    if column.kind == "date" and abs(pair[0] - pair[1]) > 2 * DAY and spread > 2 * DAY:
        return [text.partition(" ")[0] for text in column.texts(pair)]
    if column.kind in ("duration", "time") and spread > 100:
        return [column.text(round(value)) for value in pair]
    if column.kind == "duration":
        return [column.text(float(text)) for text in texts_apart(pair, 3)]
    if column.kind != "number":
        return column.texts(pair)
    return [f"−{text[1:]}" if text[0] == "-" else text for text in texts_apart(pair, 3)]


def _of_classes(own: ColumnStats, other: ColumnStats) -> Contrast:
    ours, theirs = own.shares or {}, other.shares or {}
    codes = list(ours | theirs)
    here, there = (np.array([each.get(code, 0) for code in codes]) for each in (ours, theirs))
    scores = (here - there) / share_deviation(there)
    # What the rows are says more than what they are not.
    best = int(np.maximum(scores, -scores / 1.5).argmax())
    if abs(scores[best]) <= SLIGHT:
        best = int(here.argmax())
    return _of_share(own.column.text(codes[best]), here[best], there[best])


def _of_share(name: str, own: float, other: float) -> Contrast:
    difference = float((own - other) / share_deviation(other))
    name = name.strip() or "blank"
    if abs(difference) <= SLIGHT:
        often = "about as often"
    elif difference > 0:
        often = "always" if own > 1 - 1e-12 else "mostly" if own > 0.5 else "more often"
    else:
        often = "never" if own < 1e-12 else "less often"
    brief, shares = f"{often} {name}", [own, other]
    ours, theirs = percents_apart(shares) if abs(difference) > SLIGHT else map(percent, shares)
    return Contrast(difference, f"{brief} ({ours}, against {theirs})", brief)


#: Longer shapes, such as those of sentences, hardly ever repeat.
LONGEST_SHAPE = 10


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
    shapes = [re.sub(r"(.)\1+", r"\1", text.translate(symbols)) for text in plain]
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


BINS = 20
MOST_CLASSES = 8
#: The outermost bins take in the tails, so that one outlier does not squash the rest.
SPAN = np.array([0.005, 0.995])


@dataclass(frozen=True, eq=False)
class Histogram:
    kind: Literal["bins", "classes"]
    #: The bins' edges, or the values that are a class each.
    stops: Floats
    #: The text of the lowest and the highest bin, or of each class.
    labels: tuple[str, ...]
    shares: Floats

    def of(self, part: Column, weights: Floats | None = None) -> Floats:
        """The share of the part's rows in each bar."""
        return _bar_shares(self.kind, self.stops, part, weights)

    def between(self, one: Floats, other: Floats) -> tuple[tuple[str, ...], Floats, Floats]:
        """The labels and two sets of shares, with the minor classes joined in one bar."""
        if self.kind == "bins" or len(one) <= MOST_CLASSES:
            return self.labels, one, other
        claims = np.maximum(one, other) + np.abs(one - other)
        shown = np.zeros(len(one), bool)
        shown[np.argsort(-claims, kind="stable")[: MOST_CLASSES - 1]] = True
        labels = (*(self.labels[i] for i in np.flatnonzero(shown)), f"{(~shown).sum():,} others")
        first, second = (np.append(each[shown], each[~shown].sum()) for each in (one, other))
        return labels, first, second


def histogram(column: Column, weights: Floats | None) -> Histogram:
    """Shares are of all rows, so with the gaps' share they sum to 1."""
    counting = ~column.missing if weights is None else ~column.missing & (weights > 0)
    values = column.values[counting]
    distinct = np.unique(values)
    if column.levels or len(distinct) <= 2:
        shares = _bar_shares("classes", distinct, column, weights)
        order = np.argsort(-shares if column.has_levels else distinct, kind="stable")
        labels = tuple(map(column.text, distinct[order]))
        return Histogram("classes", distinct[order], labels, shares[order])

    low, high = quantiles(values, None if weights is None else weights[counting], SPAN)
    inside = distinct[(distinct >= low) & (distinct <= high)]
    inside = inside if len(inside) > 1 else distinct
    low, high = inside[0], inside[-1]
    # Bins a whole number of steps wide, or rounded values would make a comb of them.
    step = max(float(np.diff(inside).min()), (high - low) * 1e-6)
    steps = round((high - low) / step) + 1
    width = -(-steps // BINS)
    edges = low - step / 2 + step * width * np.arange(-(-steps // width) + 1)
    ends = (column.text(low), column.text(high))
    return Histogram("bins", edges, ends, _bar_shares("bins", edges, column, weights))


def _bar_shares(kind: str, stops: Floats, column: Column, weights: Floats | None) -> Floats:
    counts = np.ones(len(column.values)) if weights is None else weights
    if kind == "bins":
        bars, places = len(stops) - 1, stops[1:-1].searchsorted(column.values)
        drawn = ~column.missing
    else:
        bars, places = len(stops), pd.Index(stops).get_indexer(pd.Index(column.values))
        drawn = places >= 0
    return np.asarray(np.bincount(places[drawn], counts[drawn], bars) / counts.sum())
