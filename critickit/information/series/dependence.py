"""How an estimate allows for related rows: whom it hides, and what its null and error bar move."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from critickit.arguments import counted
from critickit.core.arrays import Floats, Ints
from critickit.core.memory import (
    MOST_COLUMNS,
    autocorrelation,
    intraclass_correlation,
    last_lag,
    runs_like_series,
)
from critickit.core.ranks import ranks
from critickit.core.related import MEMORIES, BlockPermutation, CircularShifts, Related, split
from critickit.core.window import Window
from critickit.data.columns import Column
from critickit.information.inputs import EstimateOptions
from critickit.report import Doubt

FADED = 0.1
#: As shares of the time: the widest window; and a memory that none can hide, with its window.
WIDEST, LONG_MEMORY, WITHIN_LONG_MEMORY = 0.05, 0.1, 0.02
#: Rows times the rows that each one hides, which is what a window costs.
MOST_HIDDEN_PAIRS = 200_000_000
#: With fewer groups, a figure says little about any other.
FEWEST_GROUPS = 10
#: A variable that time explains as far as this is one series that all groups share.
SHARED = 0.9
#: A scan fits rows / lags times around the circle, and one of those shifts meets any true link.
ENOUGH_PLACES = 100
#: Five stretches have 120 orders.
FEWEST_STRETCHES, MOST_STRETCHES = 5, 20


@dataclass(frozen=True, eq=False)
class Dependence:
    """For the rows of one estimate. It is false where they are independent."""

    related: Related | None = None
    window: Window | None = None
    #: Whether whole groups are hidden and moved. Otherwise the rows go by their time.
    by_group: bool = False
    #: Into how many stretches the null cuts time, or 0 if it shifts each series.
    stretches: int = 0
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    def __bool__(self) -> bool:
        return self.related is not None

    @cached_property
    def blocks(self) -> Ints | None:
        """For each row, a set of rows that no split may divide."""
        if (related := self.related) is None:
            return None
        return related.series if self.by_group else related.cut(self.stretches or MOST_STRETCHES)

    def order(self, number: int, count: int, random: np.random.Generator) -> Ints:
        """One of the null's ``count`` orders: for each row, the row whose value it takes."""
        moves = self._moves
        return (
            moves.order(number, count) if isinstance(moves, CircularShifts) else moves.order(random)
        )

    def parts(self, count: int, random: np.random.Generator) -> list[Ints]:
        """The rows in so many parts that are about independent, for an error bar."""
        related = self.related
        assert related is not None
        part = split(related.series, count, random) if self.by_group else related.cut(count)
        return [np.flatnonzero(part == number) for number in range(count)]

    def moving(self, what: str) -> str:
        """How the null cuts a variable loose, in words."""
        if self.by_group:
            return f"shuffling {what} between whole groups"
        if self.stretches:
            return f"shuffling {what} in {self.stretches} blocks of time"
        return f"shifting {what} in time"

    @property
    def hiding(self) -> str:
        """Whom a row cannot see, as the subject of a sentence."""
        if self.by_group:
            return "Rows of the same group"
        width = self.window.width if self.window else 0
        return f"Rows within {counted(width, 'step')}" if width else "Rows of the same time"

    @cached_property
    def _moves(self) -> CircularShifts | BlockPermutation:
        related, blocks = self.related, self.blocks
        assert related is not None
        assert blocks is not None
        if self.by_group:
            return BlockPermutation(blocks, None if related.times is None else related.steps)
        if self.stretches:
            order = related.steps * related.count + related.series
            return BlockPermutation(blocks, order, rotates=related.groups is None)
        return CircularShifts(related)


INDEPENDENT = Dependence()


def dependence_of(
    related: Related,
    x: Sequence[Column],
    y: Sequence[Column],
    options: EstimateOptions,
    *,
    lags: int = 0,
    by_order: Ints | None = None,
) -> Dependence:
    """For these rows of x and y, on which so many ``lags`` are tried.

    ``by_order`` holds their positions, if those may stand for a time that is not known.
    """
    in_groups = related.groups is not None and not related.few_and_long
    # A variable that all groups share, such as a price of oil, is one series.
    if in_groups and (related.times is None or max(_shared(v, related) for v in (x, y)) < SHARED):
        return _of_groups(related)
    if related.times is not None:
        # Many rows at each of a few times are classes, as a few groups would be.
        if not lags and len(np.unique(related.times)) < FEWEST_GROUPS:
            return INDEPENDENT if related.groups is None else _of_groups(related)
        return _of_series(related, x, y, options, lags)
    if by_order is None:
        return INDEPENDENT
    if not options.width:
        sides = ([column.values for column in side] for side in (x, y))
        if options.width == 0 or not all(map(runs_like_series, sides)):
            return INDEPENDENT
    return _of_series(replace(related, times=by_order), x, y, options, lags, guessed=True)


def _of_groups(related: Related) -> Dependence:
    count, doubts = int(related.series.max()) + 1, []
    if count == 1:
        raise ValueError("All rows are in one group, so none has a neighbour. Pass groups=False.")
    if count < FEWEST_GROUPS:
        text = (
            f"A row's neighbours must come from other groups, and there are only {count}, so the "
            "estimate may be far off: for the link within groups, pass them as given= instead."
        )
        doubts.append(Doubt("few groups", text))
    note = "Hid each row's own group from it, and kept groups whole in the null and the error bar."
    return Dependence(related, Window(related.series, 0), True, notes=(note,), doubts=tuple(doubts))


def _of_series(
    related: Related,
    x: Sequence[Column],
    y: Sequence[Column],
    options: EstimateOptions,
    lags: int,
    *,
    guessed: bool = False,
) -> Dependence:
    assert related.times is not None
    sides = _ranked(x), _ranked(y)
    together = related.groups is not None and _shared(x, related) * _shared(y, related) > FADED
    # Series that move together, as weather at nearby places does, hide each other's times too.
    line = replace(related, groups=None) if together else related
    first, second = (autocorrelation(line.steps, line.series, side) for side in sides)
    long = last_lag(first * second, FADED, related.count)
    duration = len(np.unique(line.line(0)))
    per_step, width, notes = related.count / duration, options.width or 0, []
    if options.width is None:
        too_long = long > LONG_MEMORY * duration
        if guessed and too_long:
            return Dependence(related, doubts=(_long_memory(long),))
        widest = min(
            (WITHIN_LONG_MEMORY if too_long else WIDEST) * duration,
            MOST_HIDDEN_PAIRS / (2 * per_step * related.count),
        )
        if width := min(long, int(widest)):
            cause = "The rows run like a series" if guessed else "Both variables have a memory"
            notes.append(
                f"{cause}, so those within {counted(width, 'step')} were hidden from each other "
                f"(theiler={width})."
            )
    hides = width or (per_step > 1 and options.width is None)
    if not (hides or lags or long or related.groups is not None):
        return INDEPENDENT
    stretches = 0
    if per_step > 1 and related.groups is None:  # a shift would tear the rows of one time apart
        stretches = max(duration // (MEMORIES * long or 1), min(FEWEST_STRETCHES, duration))
    elif lags > 1 and (steps := len(np.unique(related.steps))) < ENOUGH_PLACES * lags:
        stretches = min(steps // (MEMORIES * (long + 1)), MOST_STRETCHES)
        stretches *= stretches >= FEWEST_STRETCHES
        if options.permutations and not stretches and lags > steps / 20:
            notes.append(
                f"The series remember too long for a scan of {lags:,} lags on {steps:,} steps to "
                "give a small p-value: scan fewer lags."
            )
    window = Window(line.line(width), width) if hides else None
    return Dependence(related, window, False, stretches, tuple(notes))


def _long_memory(steps: int) -> Doubt:
    return Doubt(
        "long memory",
        f"Both variables drift for {steps:,} rows or more. If the rows are in order of time, the "
        "estimate may be far too high: pass their times, or their positions, as time=. If they "
        "are only sorted, pass time=False.",
    )


def _ranked(columns: Sequence[Column]) -> Floats:
    """With each one's distance from the middle, since calm and wild spells are a memory too."""
    ranked = ranks(np.column_stack([each.values for each in columns[: MOST_COLUMNS // 2]]))
    return np.hstack([ranked, np.abs(ranked - ranked.mean(axis=0))])


def _shared(columns: Sequence[Column], related: Related) -> float:
    """How alike the series are at one time."""
    assert related.times is not None
    return max(0, *(intraclass_correlation(ranks(each.values), related.times) for each in columns))
