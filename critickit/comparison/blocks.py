"""Exchangeable blocks: whether a comparison permutes rows, or whole groups, periods or copies."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from critickit.arguments import counted
from critickit.comparison.aspects import times_of_day
from critickit.comparison.clustering import drift_explains, is_clustered, look_renamed
from critickit.comparison.diagnosis import APART, ks_distance
from critickit.comparison.permutation import divided_by_chance
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.memory import MOST_COLUMNS, memory, was_sorted
from critickit.core.ranks import ranks
from critickit.core.related import MANY_GROUPS, MEMORIES, MOST_STRETCHES, Related, renumbered
from critickit.data.columns import Column
from critickit.data.contents import has_id_name
from critickit.data.formatting import DAY
from critickit.data.groups_and_time import discrete_columns, in_order_of_time, names_units
from critickit.data.related import find_related, title_of
from critickit.data.tables import Table
from critickit.report import Report

#: Sets more than this many usual steps apart in a column have shifted, and are not one run cut.
MOVED = 5
#: Ten periods split into two sets of five in 126 ways, which is enough for a small p-value.
FEWEST_PERIODS = 10
#: The fewest groups that each set needs. Fewer are taken for classes that came or went.
FEWEST_GROUPS = 6


@dataclass(frozen=True, eq=False)
class Blocks:
    #: Each row's block, or None where rows are permuted one by one.
    codes: Ints | None = None
    noun: str = "row"
    #: The columns that only say which block a row is in, and so are not compared.
    keys: tuple[Hashable, ...] = ()
    #: The rows that tests leave out, so that one period is independent of the next.
    skipped: Bools | None = None

    @property
    def serial(self) -> bool:
        """Whether the blocks are stretches of time or of the rows' order."""
        return self.noun in ("period", "block")


def exchangeable_blocks(table: Table, after: Bools, report: Report) -> Blocks:
    """The given groups, or else the first kind of block that the data shows, with a note."""
    search = _Search(table, after, report)
    if table.roles.get("groups") and (search.related.by_group or "time" not in table.roles):
        return Blocks(search.related.series, "group")
    return search.split() or search.groups() or search.periods() or search.copies() or Blocks()


class _Search:
    """Each public method gives one kind of block, or None if the data has none of that kind."""

    def __init__(self, table: Table, after: Bools, report: Report) -> None:
        self._table, self._after, self._report = table, after, report
        self._found = find_related(table, Report())
        self.related = self._found.related

    def split(self) -> Blocks | None:
        """Block by the coarsest column whose values each lie in one set, as in a split by days."""
        table, after, found = self._table, self._after, self._found
        if "groups" in table.roles or len(table.all_names) < 2:
            return None
        columns = [each for each in discrete_columns(table) if not each.missing.any()]
        coded = [(pd.factorize(each.values, sort=True)[0], each) for each in columns]
        coded = [each for each in coded if _is_nested(each[0], after)]
        for codes, column in sorted(coded, key=lambda each: each[0].max()):
            old, new = (np.unique(column.values[side]) for side in (~after, after))
            if not self._names_groups(column, codes, old, new):
                continue
            blocks, count = Blocks(renumbered(codes), "group"), int(codes.max()) + 1
            if column.kind == "date" and count > 2 * MOST_STRETCHES:
                dated = Related(len(after), times=codes)
                blocks = _days(column, after) or self._cut(dated) or blocks
            compared = _may_have_changed(column, old, new)
            self._note(
                f"Each of the {count:,} values of {title_of(column, table)} lies in one set, so "
                f"whole {blocks.noun}s were permuted"
                + ("" if compared else ", and that column was not compared")
            )
            keys = filter(names_units, found.group_names if self.related.times is None else ())
            return replace(blocks, keys=(*[column.name] * (not compared), *keys))
        return None

    def groups(self) -> Blocks | None:
        """Block by a key or a panel's series. An ID that occurs once in each set is not a key."""
        related, after, names = self.related, self._after, self._found.group_names
        if not related.by_group or pd.Index(2 * related.series + after).is_unique:
            return None
        self._report.notes += replace(self._found, related=replace(related, copies=None)).notes()
        nested = not (np.bincount(related.series, after) % np.bincount(related.series)).any()
        keys = tuple(name for name in names if nested or names_units(name))
        # An ID that repeats in one set alone may have been duplicated, so it is still compared.
        once = any(pd.Index(related.series[side]).is_unique for side in (~after, after))
        return Blocks(related.series, "group", () if once and all(map(has_id_name, keys)) else keys)

    def periods(self) -> Blocks | None:
        """Block by time or, where none is known, by the order of rows that behave like a series."""
        related = self.related
        if related.times is not None and not _interleaved(pd.Index(related.times), self._after):
            blocks = self._cut(related)
            alike = f"Rows that are close in time, by {self._found.time_title}, are alike"
        elif related.times is None and self._run_like_series():
            blocks = self._cut(replace(related, times=np.arange(related.count)), "block")
            alike = "Neighbouring rows are alike, as in a series"
        else:
            return None
        if blocks and blocks.codes is not None:
            tested = "" if blocks.skipped is None else ", and the first half of each was tested"
            count = blocks.codes.max() + 1
            self._note(f"{alike}, so {count} whole {blocks.noun}s were permuted{tested}", "time")
        return blocks

    def copies(self) -> Blocks | None:
        """Block each record with its copies in the same set. Those in the other are shared rows."""
        if self.related.copies is None:
            return None
        codes = renumbered(2 * self.related.copies + self._after)
        if not (count := len(codes) - int(codes.max()) - 1):
            return None
        self._note(f"Permuted {counted(count, 'copied row')} with their originals")
        return Blocks(codes, "distinct row")

    def _note(self, done: str, option: str = "groups") -> None:
        self._report.note(f"{done}; {option}=False says that the rows are independent.")

    @cached_property
    def _measurements(self) -> list[Column]:
        """Some features that show how alike the rows are, and do not merely name their groups."""
        names = self._table.names[: 2 * MOST_COLUMNS]
        names = [name for name in names if not (names_units(name) or name in self._found.names)]
        columns = self._table.read(names[:MOST_COLUMNS])
        return [each for each in columns if each.content == "values" and each.kind != "date"]

    @cached_property
    def _ranks(self) -> Floats:
        return self._ranked(self._measurements)

    def _ranked(self, columns: Iterable[Column]) -> Floats:
        """Rank each column, with gaps ranked highest. Returns (rows, columns)."""
        rows = len(self._after)
        parts = [each.values.reshape(rows, -1)[:, :2] for each in columns]
        return ranks(np.nan_to_num(np.hstack([np.zeros((rows, 1)), *parts]), nan=np.inf))

    def _names_groups(self, column: Column, codes: Ints, old: Floats, new: Floats) -> bool:
        """Whether the sets were split by a column whose ``old`` and ``new`` values differ.

        A cut by age, a new unit and new names for its classes also leave no value in both sets.
        """
        fewer, more = sorted(map(len, (old, new)))
        if column.kind == "number":
            narrower, wider = sorted(np.ptp(each) / len(each) for each in (old, new))
            if wider > MOVED * narrower * more / fewer:  # rescaled, whatever it is called
                return False
        if column.kind == "date" or names_units(column.name):
            return True
        if column.has_levels:
            others = self._ranked(each for each in self._measurements if each.name != column.name)
            if renamed := more <= MANY_GROUPS and look_renamed(others, codes, self._after):
                self._report.note(
                    f"The classes of {column.name!r} pair off between the sets, so they count as "
                    f"renamed; groups={column.name!r} says that the sets were split by them."
                )
            return not renamed
        # The codes of groups are dealt to both sets from one range, and a quantity is cut.
        steps = [np.median(np.diff(each)) for each in (old, new)]
        return bool(ks_distance(old, new) < APART and max(steps) <= 2 * min(steps))

    def _run_like_series(self) -> bool:
        """Whether the rows' order is an order in time, in both sets, and no mere sorting."""
        table, after, index = self._table, self._after, self._table.index.given
        if "time" in table.roles or self.related.copies is not None:
            return False
        if pd.api.types.is_integer_dtype(index) and _interleaved(index, after):
            return False
        if any(_is_sort_key(column[side]) for column in self._ranks.T for side in (~after, after)):
            return False
        plain = [each for each in self._measurements if each.kind in ("number", "category")]
        sets = ([np.nan_to_num(each.values[side]) for each in plain] for side in (~after, after))
        if in_order_of_time(table, sets):
            return True
        # Classes that drift, such as regions, show a sorting by something finer.
        classes = (each for each in self._measurements if each.has_levels)
        drifts = drift_explains(self._ranks, after)
        return drifts and not drift_explains(self._ranked(classes), after)

    def _cut(self, related: Related, noun: str = "period") -> Blocks | None:
        """Cut time into periods longer than its memory. None if rows do not cluster by period."""
        after, times = self._after, related.times
        assert times is not None
        # Each set is a series of its own, so that a change between them is not taken for a memory.
        apart = replace(related, groups=2 * related.series + after)
        length = MEMORIES * memory(apart.steps, apart.series, self._ranks)
        fitting = len(np.unique(times)) // max(length, 1)
        count = min(max(fitting, FEWEST_PERIODS), MOST_STRETCHES)
        halves = related.cut(2 * count)
        if _gap(times[~after], times[after]) >= 0:  # one set follows the other, so cut there too
            first = max(min(round(count * np.mean(~after)), count - 3), 3)
            for side, periods, start in ((~after, first, 0), (after, count - first, 2 * first)):
                halves[side] = start + related.take(np.flatnonzero(side)).cut(2 * periods)
        if not is_clustered(self._ranks, codes := renumbered(halves // 2), after):
            return None
        too_short = fitting < count and halves.max() == 2 * count - 1
        return Blocks(codes, noun, skipped=halves % 2 == 1 if too_short else None)


def _may_have_changed(column: Column, old: Floats, new: Floats) -> bool:
    """Whether a column of groups is still compared: dates far apart, or equally many classes."""
    if column.kind == "date":
        return bool(_gap(old, new) > MOVED * np.median(np.diff(old)))
    few_classes = column.has_levels and len(old) == len(new) <= MANY_GROUPS
    return few_classes and not names_units(column.name)


def _interleaved(order: "pd.Index[int]", after: Bools) -> bool:
    """A runs test of whether the sets alternate in one sequence, and so share any drift."""
    runs = 1 + np.count_nonzero(np.diff(after[order.argsort()]))
    return order.is_unique and bool(runs > len(after) * after.var())  # half of what chance gives


def _is_sort_key(values: Floats) -> bool:
    """Whether a column looks like a sort key, with one run per value. A series' regimes recur."""
    return was_sorted(values) and len(np.flatnonzero(np.diff(values))) < len(np.unique(values))


def _days(moments: Column, after: Bools) -> Blocks | None:
    """Block timestamps by calendar day, if the days are few and mostly lie in one set each."""
    midnights = moments.values - times_of_day(moments).values
    days = renumbered(np.rint(midnights / DAY).astype(np.intp))
    few = days.max() < 2 * MOST_STRETCHES
    return Blocks(days, "day") if few and _is_nested(days, after) else None


def _is_nested(codes: Ints, after: Bools) -> bool:
    """Whether most rows are in groups that lie in one set, though chance would divide them."""
    sizes = np.bincount(codes)
    shares, sizes = np.bincount(codes, after)[sizes > 1] / sizes[sizes > 1], sizes[sizes > 1]
    several = min(np.sum(shares == 0), np.sum(shares == 1)) >= FEWEST_GROUPS
    seldom_divided = 5 * np.sum(shares % 1 > 0) < divided_by_chance(sizes, after).sum()
    return bool(several and seldom_divided and 2 * sizes.sum() > len(codes))


def _gap(old: Floats | Ints, new: Floats | Ints) -> float:
    """The distance between the ranges of two sets, which is negative where they overlap."""
    return float(max(new.min() - old.max(), old.min() - new.max()))
