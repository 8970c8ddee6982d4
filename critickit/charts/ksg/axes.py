"""The axes of the panel's charts: how each is labelled, and where each row falls along it."""

import math
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from critickit.core.arrays import Bools, Floats, Ints
from critickit.data.columns import MISSING, Column
from critickit.data.formatting import DAY, date_text, number_text, visible
from critickit.information.explanation.neighbourhood import Side, gaps_in, own_columns, text_at
from critickit.information.inputs import Scaling
from critickit.information.variables import Variable

#: In pixels, at the labels' font size: a wide Latin letter, and the shortest x axis.
LETTER, SHORTEST_AXIS = 6.7, 215
#: In pixels: a line of a label, and the space between two labels.
LINE_HEIGHT, LABEL_GAP = 12, 6
SLANTED, UPRIGHT = 40, 90  # degrees
#: In letters: a line of a wrapped label, and of one that is cut.
WRAPPED, CUT = 13, 20
#: An axis has room for this many lines of labels in all.
LINES = 18
SECONDS_IN = {"days": DAY, "hours": 3600, "minutes": 60, "seconds": 1}
#: What all the dates of an axis may share, which its title says and its ticks leave out.
SHARED_DATES = ("%Y-%m-%d %H:%M", "%Y-%m-%d", "%Y")
BINS = 24
LANE = 0.42  # half the width of a class's lane; lanes are 1 apart
MOST_LANES_NAMED = 20
#: The lane for rows without a value, as a share of the rest of the axis.
GAP_LANE = 0.16
#: An axis is cut where the rows between these quantiles would get less than this share of it.
BODY, LEAST_ROOM = (0.05, 0.95), 0.1


@dataclass(frozen=True)
class Ruler:
    """The value of a signal that describes an axis."""

    title: str
    domain: tuple[float, float]
    #: The width of the widest label, in pixels.
    room: float
    #: Of Vega's own labels: a d3 format, or "date" for milliseconds since 1970.
    format: str = ""
    #: Places and their labels, each a list of lines; or None, to leave both to Vega.
    ticks: list[float] | None = None
    labels: list[list[str]] | None = None
    #: In degrees: how far the labels must turn to fit along x.
    slant: int = 0
    #: Where the labels begin. Below lies the lane for gaps, if there is one.
    least: float = -math.inf

    def __post_init__(self) -> None:
        object.__setattr__(self, "least", max(self.least, self.domain[0]))


BLANK_RULER = Ruler("", (0, 1), 0, ticks=[], labels=[])


def number_ruler(low: float, high: float, title: str, *, brief: bool = False) -> Ruler:
    """A ruler for numbers. Brief labels turn to powers of ten sooner, to fit a fixed margin."""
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
    return Ruler(title, _padded(low, high), round(LETTER * letters), style)


def named_ruler(
    domain: tuple[float, float], ticks: ArrayLike, labels: Sequence[str], title: str
) -> Ruler:
    """A ruler with the given label at each tick, wrapped and slanted to fit."""
    lines = [_lines(label, min(3, LINES // len(labels))) for label in labels]
    widths = [max(map(_width, each)) for each in lines]
    room, places = round(max(widths, default=0)), np.asarray(ticks, float).tolist()
    return Ruler(title, domain, room, "", places, lines, _slant(lines, widths))


def _slant(lines: list[list[str]], widths: list[float]) -> int:
    """The angle at which evenly spaced labels clear each other on the shortest axis."""
    spacing = SHORTEST_AXIS / max(len(lines), 1)
    # A long label may borrow room from a short one beside it.
    if all(sum(pair) / 2 + LABEL_GAP <= spacing for pair in pairwise(widths)):
        return 0
    fit = spacing * math.sin(math.radians(SLANTED)) >= LINE_HEIGHT * max(map(len, lines))
    return SLANTED if fit else UPRIGHT


def count_ruler(counts: Ints, title: str) -> Ruler:
    """A ruler for ``log1p(counts)``, since rows in the tails have far larger counts than most."""
    low, high = int(counts.min()), int(counts.max())
    steps = (1,) if high > 200 * (low + 1) else (1, 3)
    ticks = [step * 10**power for power in range(9) for step in steps]
    ticks = [tick for tick in ticks if low <= tick <= high]
    ticks = ticks if len(ticks) > 1 else sorted({low, high})
    labels = [f"{tick // 1000}k" if tick and not tick % 1000 else f"{tick:,}" for tick in ticks]
    domain = (math.log1p(low) - 0.15, math.log1p(high) + 0.15)
    return named_ruler(domain, np.log1p(ticks), labels, title)


def _padded(low: float, high: float) -> tuple[float, float]:
    margin = 0.04 * (high - low or abs(high) or 1.0)
    return float(low - margin), float(high + margin)


def _lines(label: str, most: int) -> list[str]:
    """Wrap a label, and cut long lines in the middle, since names often share a start."""
    lines = textwrap.wrap(label, WRAPPED, break_long_words=False) or [label]
    kept = max(0, most - 1)
    lines = [*lines[:kept], " ".join(lines[kept:])] if len(lines) > kept else lines
    half = CUT // 2
    return [line if len(line) <= CUT else f"{line[:half]}…{line[1 - half :]}" for line in lines]


def _width(text: str) -> float:
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return LETTER * (len(text) + 0.7 * wide + 0.2 * sum(map(str.isupper, text)))


# Rulers in a column's own units: numbers, dates or durations, by value or by rank.


def value_ruler(column: Column, title: str, *, cut: bool) -> tuple[Ruler, Floats, float]:
    """A ruler, each row's place on it, and the length there of one of the column's units.

    With ``cut``, outliers that would squash the other rows stand at the ends.
    """
    unit, title = _unit(column, title)
    places = (column.values + _utc_offset(column)) * unit
    low, high = np.quantile(places, BODY)
    if cut and 0 < high - low < LEAST_ROOM * np.ptp(places):
        within = places.clip(2 * low - high, 2 * high - low)
        title += f" ({np.count_nonzero(within != places):,} beyond the ends)"
        places = within
    ruler = number_ruler(places.min(), places.max(), title)
    if column.kind == "date":
        ruler = replace(ruler, format="date", room=round(_width("Mar 2020")))
    return ruler, places, unit


def rank_ruler(column: Column, title: str) -> Ruler:
    """A ruler of ranks from 0 to 1, labelled with round values at their own ranks."""
    ordered, (unit, title) = np.sort(column.values), _unit(column, title)
    tenths = np.quantile(ordered, np.linspace(0, 1, 11), method="nearest")
    values, steps = tenths[1::2], np.diff(tenths[::2]) / 2
    if column.kind == "date":
        labels = [column.text(value) for value in values]
        if steps.min() >= DAY:
            days = (values + _utc_offset(column)) // DAY * DAY
            values, labels = days - _utc_offset(column), [date_text(day) for day in days]
    else:
        rounded = list(map(_rounded, values * unit, steps * unit))
        values = np.array(rounded) / unit
        labels = [number_text(each, 10).replace("-", "−") for each in rounded]
    below, through = np.searchsorted(ordered, values), np.searchsorted(ordered, values, "right")
    ticks, firsts = np.unique((below + through) / 2 / len(ordered), return_index=True)
    return named_ruler((-0.03, 1.03), ticks, [labels[at] for at in firsts], f"{title}, by rank")


def _unit(column: Column, title: str) -> tuple[float, str]:
    """The factor from seconds to what the axis counts, and a title that says what ticks cannot."""
    if column.kind == "duration":
        span = np.ptp(column.values)
        name = next((name for name, each in SECONDS_IN.items() if span >= 3 * each), "seconds")
        return 1 / SECONDS_IN[name], f"{title} ({name})"
    if column.kind != "date":
        return 1.0, title
    ends = np.quantile(column.values, [0, 1]) + _utc_offset(column)
    first, last = (pd.Timestamp(math.floor(end), unit="s") for end in ends)
    shared = (style for style in SHARED_DATES if first.strftime(style) == last.strftime(style))
    said = [first.strftime(style) for style in shared][:1]
    if column.zone:
        said.append(_middle(column).strftime("%Z"))
    return 1000.0, f"{title} ({', '.join(said)})" if said else title


def _middle(column: Column) -> pd.Timestamp:
    return pd.Timestamp(round(np.median(column.values)), unit="s", tz=column.zone)


def _utc_offset(column: Column) -> float:
    """The UTC offset in seconds. One serves the whole axis, or summer time would stretch it."""
    offset = column.zone and _middle(column).utcoffset()
    return offset.total_seconds() if offset else 0.0


def _rounded(value: float, step: float) -> float:
    """Round a value to the decimal place of the step's leading digit."""
    return round(value, -math.floor(math.log10(step))) + 0.0 if step else value


@dataclass(frozen=True, eq=False)
class Axis:
    """One variable in the joint scatter: its ruler, and each row's place along it."""

    places: Floats
    ruler: Ruler
    #: The length on the axis of one of the side's plain units, or None for lanes of classes.
    unit: float | None
    #: What ``places`` discloses of the data, such as "the rank in height".
    holds: str
    #: Each row's normal score, where distances are those and a strip is no longer symmetric.
    scores: Floats | None = None

    @classmethod
    def of(cls, side: Side, scaling: Scaling, seed: int) -> "Axis":
        """The axis of a variable: its first numeric column or, if it has none, its classes."""
        variable, random = side.variable, np.random.default_rng(seed)
        if not variable.numbers:
            return cls._by_class(variable, random)
        column, count = variable.numbers[0], len(own_columns(variable))
        name = visible(column.name)
        title = f"{name}, one of {count:,}" if count > 1 else name
        if scaling == "rank" and side.has_numbers:
            # Drawn by rank, so that the box is the one that was measured.
            ruler = rank_ruler(column, title)
            axis = cls(side.plain[:, 0], ruler, 1, f"the rank in {name}")
        else:
            scores = side.plain[:, 0] if scaling == "normal" and side.has_numbers else None
            ruler, places, unit = value_ruler(column, title, cut=scores is not None)
            axis = cls(places, ruler, unit, f"the value of {name}", scores)
        gaps = gaps_in(variable, column)
        return axis._with_lane(gaps, random) if gaps.any() else axis

    @classmethod
    def _by_class(cls, variable: Variable, random: np.random.Generator) -> "Axis":
        columns, classes, title = own_columns(variable), variable.classes, variable.name
        first_rows = np.unique(classes, return_index=True)[1]
        keys = [np.where(gaps_in(variable, each), -np.inf, _ranks(each)) for each in columns]
        order = np.lexsort([key[first_rows] for key in reversed(keys)])
        ticks = np.arange(0, len(order), math.ceil(len(order) / MOST_LANES_NAMED))
        labels = [
            ", ".join(text_at(variable, column, row) for column in columns)
            for row in first_rows[order[ticks]]
        ]
        if len(ticks) < len(order):
            title += f" ({len(order):,} classes, some named)"
        places = np.argsort(order)[classes] + random.uniform(-0.8, 0.8, len(classes)) * LANE
        ruler = named_ruler((-0.5, len(order) - 0.5), ticks, labels, title)
        return cls(places, ruler, None, f"the class of {variable.name}")

    def _with_lane(self, gaps: Bools, random: np.random.Generator) -> "Axis":
        least, high = self.ruler.domain
        width, room = GAP_LANE * (high - least), max(self.ruler.room, round(_width(MISSING)))
        ruler = replace(self.ruler, domain=(least - width, high), room=room, least=least)
        in_lane = least - width * random.uniform(0.15, 0.85, len(gaps))
        return replace(self, places=np.where(gaps, in_lane, self.places), ruler=ruler)

    def lane_of_gaps(self) -> dict[str, list[float]]:
        low, high = self.ruler.domain[0], self.ruler.least
        return {"low": [low], "high": [high], "middle": [(low + high) / 2]} if low < high else {}

    def strip(self, row: int, reach: float) -> tuple[float, float]:
        """The ends of the strip within ``reach`` (in plain units) of a row, clipped to the axis."""
        centre, (low, high), least = self.places[row], self.ruler.domain, self.ruler.least
        if self.unit is None:
            return round(centre) - LANE, round(centre) + LANE
        if centre < least:
            return low, least
        if self.scores is not None:
            ends = self.scores[row] - reach, self.scores[row] + reach
            start, end = np.interp(ends, *self._score_to_place, left=least, right=high)
            return float(start), float(end)
        return max(least, centre - reach * self.unit), min(high, centre + reach * self.unit)

    @cached_property
    def _score_to_place(self) -> tuple[Floats, Floats]:
        """The knots of a monotone interpolation, which keeps each row on its side of any edge."""
        assert self.scores is not None
        drawn = self.places >= self.ruler.least
        scores, rows = np.unique(self.scores[drawn], return_index=True)
        return scores, self.places[drawn][rows]

    def marginal(self, positions: Ints) -> dict[str, Any]:
        """A histogram, with a row in each bar for a click to choose."""
        if self.unit is None:
            low = np.arange(round(self.places.max()) + 1) - LANE
            high = low + 2 * LANE
        else:
            start, least = self.ruler.domain[0], self.ruler.least
            edges = np.linspace(
                self.places[self.places >= least].min(), self.places.max(), BINS + 1
            )
            low, high = np.r_[start, edges[:-1]], np.r_[least, edges[1:]]
        bins = np.searchsorted(low, self.places, "right") - 1
        sizes = np.bincount(bins, minlength=len(low))
        member = np.zeros(len(low), np.intp)
        member[bins] = positions
        bars = {"low": low, "high": high, "height": sizes / sizes.max(), "position": member}
        return {name: values[sizes > 0] for name, values in bars.items()}


def _ranks(column: Column) -> Floats:
    """Sort keys for a column's rows: its own order if it has one, and else its class names'."""
    if not column.has_levels or column.order:
        return column.ranked().values
    names = pd.Index(column.levels, tupleize_cols=False)
    ordered = names if pd.api.types.is_numeric_dtype(names) else names.astype(str)
    return column.mapped(ordered.argsort().argsort().astype(float))
