"""How an estimate allows for related rows: its Theiler window, permutations and subsamples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from critickit.arguments import counted
from critickit.core.arrays import Floats, Ints
from critickit.core.memory import MOST_COLUMNS, autocorrelation, intraclass_correlation, last_lag
from critickit.core.ranks import ranks
from critickit.core.related import MEMORIES, BlockPermutation, CircularShifts, Related, split
from critickit.core.window import Window
from critickit.data.columns import Column
from critickit.data.groups_and_time import in_order_of_time
from critickit.data.tables import Table
from critickit.information.inputs import FEWEST_GROUPS, EstimateOptions
from critickit.report import Doubt

#: The memory that x and y share ends where the product of their autocorrelations falls below this.
FADED = 0.1
#: As shares of the duration: the widest window, a memory too long for any window, and the window
#: that is used for such a memory.
WIDEST, LONG_MEMORY, WITHIN_LONG_MEMORY = 0.05, 0.1, 0.02
#: Rows times the rows that each one hides, which is what a window costs.
MOST_HIDDEN_PAIRS = 200_000_000
#: A variable is one series common to all groups if time explains this share of its variance.
SHARED = 0.9
#: Circular shifts need this many steps for each lag of a scan, since about lags / steps of the
#: shifts move a true link to another scanned lag.
ENOUGH_PLACES = 100
#: Five stretches have 120 orders.
FEWEST_STRETCHES, MOST_STRETCHES = 5, 20


@dataclass(frozen=True, eq=False)
class Dependence:
    """How the rows of one estimate depend on each other. It is None for independent rows."""

    related: Related
    window: Window | None = None
    #: Whether whole groups are hidden and moved. Otherwise the rows go by their time.
    by_group: bool = False
    #: Into how many stretches the null cuts time, or 0 if it shifts each series.
    stretches: int = 0
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    def take(self, rows: Ints) -> "Dependence":
        window = self.window and self.window.take(rows)
        return replace(self, related=self.related.take(rows), window=window)

    @cached_property
    def blocks(self) -> Ints:
        """Each row's block: a group or a stretch of time, which no split may divide."""
        related = self.related
        return related.series if self.by_group else related.cut(self.stretches or MOST_STRETCHES)

    def order(self, number: int, count: int, random: np.random.Generator) -> Ints:
        """One of the null's ``count`` permutations: for each row, the row whose value it takes."""
        if isinstance(scheme := self._scheme, CircularShifts):
            return scheme.order(number, count)
        return scheme.order(random)

    def parts(self, count: int, random: np.random.Generator) -> list[Ints]:
        """Split the rows into ``count`` roughly independent subsamples, for a standard error."""
        part = split(self.blocks, count, random) if self.by_group else self.related.cut(count)
        return [np.flatnonzero(part == number) for number in range(count)]

    def moving(self, what: str) -> str:
        """How the null permutes a variable, in words."""
        if self.by_group:
            return f"shuffling {what} between whole groups"
        if self.stretches:
            return f"shuffling {what} in {self.stretches} blocks of time"
        return f"shifting {what} in time"

    @property
    def hiding(self) -> str:
        """The rows that are excluded as neighbours, as the subject of a sentence."""
        if self.by_group:
            return "Rows of the same group"
        width = self.window.width if self.window else 0
        return f"Rows within {counted(width, 'step')}" if width else "Rows of the same time"

    @cached_property
    def _scheme(self) -> CircularShifts | BlockPermutation:
        related = self.related
        if self.by_group:
            return BlockPermutation(self.blocks, None if related.times is None else related.steps)
        if self.stretches:
            order = related.steps * related.count + related.series
            return BlockPermutation(self.blocks, order, rotates=related.groups is None)
        return CircularShifts(related)


def dependence_of(
    related: Related,
    x: Sequence[Column],
    y: Sequence[Column],
    options: EstimateOptions,
    lags: int = 0,
) -> Dependence | None:
    """Work out the dependence from known groups and times. ``lags`` counts the lags tried."""
    if related.times is None:
        return None if related.groups is None else _of_groups(related)
    # A variable that all groups share, such as a price of oil, is one series.
    many = related.groups is not None and not related.few_and_long
    if many and max(_share_of_time(side, related) for side in (x, y)) < SHARED:
        return _of_groups(related)
    # Many rows at each of a few times are classes, as a few groups would be.
    if not lags and len(np.unique(related.times)) < FEWEST_GROUPS:
        return None if related.groups is None else _of_groups(related)
    return _of_series(related, x, y, options, lags)


def dependence_by_order(
    table: Table, order: Ints, x: Sequence[Column], y: Sequence[Column], options: EstimateOptions
) -> Dependence | None:
    """Work out the dependence of rows with no groups or time, whose ``order`` may be time."""
    sides = ([column.values for column in side] for side in (x, y))
    if options.window or (options.window is None and in_order_of_time(table, sides)):
        return _of_series(Related(len(order), times=order), x, y, options, guessed=True)
    return None


def _of_groups(related: Related) -> Dependence:
    count, doubts = int(related.series.max()) + 1, []
    if count == 1:
        raise ValueError("All rows are in one group, so none has a neighbour. Pass groups=False.")
    if count < FEWEST_GROUPS:
        text = (
            f"There are only {count} short series, and a row's neighbours must come from the "
            "others, so the estimate may be far off: rely on its p-value, from permutations=."
        )
        doubts.append(Doubt("few groups", text))
    note = "Hid each row's own group from it, and kept groups whole in the null and the error bar."
    return Dependence(related, Window(related.series, 0), True, notes=(note,), doubts=tuple(doubts))


def _of_series(
    related: Related,
    x: Sequence[Column],
    y: Sequence[Column],
    options: EstimateOptions,
    lags: int = 0,
    *,
    guessed: bool = False,
) -> Dependence | None:
    """A Theiler window as long as the memory that x and y share, and a null that keeps it."""
    # Series that move together, as weather at nearby places does, hide each other's times too.
    grouped = related.groups is not None
    together = grouped and _share_of_time(x, related) * _share_of_time(y, related) > FADED
    line = replace(related, groups=None) if together else related
    first, second = (autocorrelation(line.steps, line.series, _ranked(side)) for side in (x, y))
    memory, duration = (
        last_lag(shared := first * second, FADED, line.count),
        len(np.unique(line.line(0))),
    )
    per_step, width, notes = related.count / duration, options.window or 0, []
    if options.window is None:
        too_long = memory > LONG_MEMORY * duration
        if guessed and too_long:
            return Dependence(related, doubts=(_long_memory(memory),))
        widest = (WITHIN_LONG_MEMORY if too_long else WIDEST) * duration
        affordable = MOST_HIDDEN_PAIRS / (2 * per_step * related.count)
        if width := int(min(memory, widest, affordable)):
            cause = "The rows run like a series" if guessed else "Both variables have a memory"
            notes.append(
                f"{cause}, so those within {counted(width, 'step')} were hidden from each other "
                f"(theiler={width})."
            )
    hides = width or (per_step > 1 and options.window is None)
    if not (hides or lags or memory or grouped):
        return None
    stretches = 0
    if per_step > 1 and not grouped:  # a shift would tear the rows of one time apart
        stretches = max(duration // (MEMORIES * memory or 1), min(FEWEST_STRETCHES, duration))
    elif lags > 1 and (steps := len(np.unique(related.steps))) < ENOUGH_PLACES * lags:
        stretches = min(steps // (MEMORIES * (memory + 1)), MOST_STRETCHES)
        stretches *= stretches >= FEWEST_STRETCHES
        if options.permutations and not stretches and lags > steps / 20:
            notes.append(
                f"The series remember too long for a scan of {lags:,} lags on {steps:,} steps to "
                "give a small p-value: scan fewer lags."
            )
    discount = 0.0 if options.textbook else _discount(shared, memory, width)
    window = Window(line.line(width), width, discount) if hides else None
    return Dependence(related, window, False, stretches, tuple(notes))


def _discount(shared: Floats, memory: int, width: int) -> float:
    """The share of a window's rows to take from N, by the product of two autocorrelations.

    Hidden rows that N still counts raise the estimate. That offsets a low bias only where the
    series are so smooth that a row's neighbours come in runs, and only as far as the memory lasts.
    """
    return 1 - float(shared[1]) ** 2 * min(memory / width, 1) if memory and width else 1.0


def _long_memory(steps: int) -> Doubt:
    return Doubt(
        "long memory",
        f"Both variables drift for {steps:,} rows or more. If the rows are in order of time, the "
        "estimate may be far too high: pass their times, or their positions, as time=. If they "
        "are only sorted, pass time=False.",
    )


def _ranked(columns: Sequence[Column]) -> Floats:
    """Ranks, and their distances from the middle, since clustered volatility is a memory too."""
    ranked = ranks(np.column_stack([each.values for each in columns[: MOST_COLUMNS // 2]]))
    return np.hstack([ranked, np.abs(ranked - ranked.mean(axis=0))])


def _share_of_time(columns: Sequence[Column], related: Related) -> float:
    """The intraclass correlation of the rows at one time, in the column where it is highest."""
    assert related.times is not None
    return max(0, *(intraclass_correlation(ranks(each.values), related.times) for each in columns))
