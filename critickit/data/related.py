"""Finding the rows that belong together: groups, time and copies."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from critickit.arguments import counted, joined
from critickit.core.arrays import Floats
from critickit.core.related import MANY_GROUPS, Related
from critickit.core.spaces import cells_of
from critickit.data.clock import read_clock
from critickit.data.columns import Column
from critickit.data.copies import copies_in
from critickit.data.date_parts import source_names
from critickit.data.groups_and_time import Search, group_codes
from critickit.data.tables import Table
from critickit.report import Report


@dataclass(frozen=True, eq=False)
class Relations:
    """Which rows belong together, and the columns or index levels that showed it."""

    related: Related
    #: The names of the columns that were detected, not given. They may be the ones under study.
    group_names: tuple[Hashable, ...] = ()
    time_names: tuple[Hashable, ...] = ()
    #: What to call them in a sentence. It names no column that ``features=`` has left out.
    groups_title: str = ""
    time_title: str = ""
    #: For dates, each row's time in seconds, from which its season follows.
    dates: Floats | None = None

    @property
    def names(self) -> tuple[Hashable, ...]:
        return self.group_names + self.time_names

    def notes(self) -> list[str]:
        """A note on each relation that was found, with the option that overrules it."""
        related, notes = self.related, []
        if related.copies is not None:
            copies = counted(related.count - len(related.originals), "row")
            notes.append(f"Took {copies} for copies of others; groups=False counts them all.")
        if related.groups is not None:
            noun = "groups" if related.times is None else "series"
            found = "; groups=False says that there are none" if self.group_names else ""
            count = related.series.max() + 1
            notes.append(f"Took the rows as {count:,} {noun}, by {self.groups_title}{found}.")
        if related.times is not None and self.time_names:
            notes.append(f"Took the time from {self.time_title}; time=False ignores it.")
        return notes

    def without(self, names: Collection[Hashable]) -> "Relations":
        """Drop the groups or time that come from these columns, since they are under study."""
        if not any(name in names for name in self.names):
            return self
        kept = self
        if any(name in names for name in self.time_names):
            kept = replace(
                self, related=replace(self.related, times=None), time_names=(), dates=None
            )
        # A few series without their time are mere classes.
        classes = kept.related.times is None and kept.related.series.max() < MANY_GROUPS
        if self.group_names and (classes or any(name in names for name in self.group_names)):
            kept = kept.ungrouped()
        return kept

    def ungrouped(self) -> "Relations":
        return replace(self, related=replace(self.related, groups=None), group_names=())


def find_related(
    table: Table, report: Report, *, asked: Collection[Hashable] = (), lagged: bool = False
) -> Relations:
    """Find groups, time and copies, from the roles ``groups`` and ``time`` or else from the table.

    No column in ``asked`` becomes the groups or the time. A caller that is ``lagged`` needs a
    time, and so accepts weaker signs of one.
    """
    # An asked column may still be half of a panel, whose other half then stands alone.
    search = Search(table, asked if lagged else (), lagged)
    groups, time = search.groups_and_time()
    codes = reduce(cells_of, map(group_codes, groups)) if groups else None
    related = Related(len(table), codes)
    if time is not None and time.missing.any():
        if lagged or "time" in table.roles:
            raise ValueError(
                f"The time is missing in {counted(int(time.missing.sum()), 'row')}, first at "
                f"position {table.index.positions[time.missing.argmax()]}. Drop those rows, or "
                "pass time=False to take the rows in their order."
            )
        time = replace(time, values=np.asarray(pd.Series(time.values).ffill().bfill(), np.float64))
    if time is not None:
        times, clocked = read_clock(time, related.series)
        related = replace(related, times=times, clocked=clocked)
    if table.roles.get("groups") != []:
        related = replace(related, copies=copies_in(table.unwalled(), related))
    found = Relations(
        related,
        () if "groups" in table.roles else tuple(each.name for each in groups),
        () if "time" in table.roles or time is None else source_names(time),
        joined(title_of(each, table) for each in groups),
        "" if time is None else title_of(time, table),
        time.values if time is not None and time.kind == "date" else None,
    ).without(asked)
    report.notes.extend(found.notes())
    return found


def without_relations(table: Table) -> Table:
    """The table without the roles ``groups`` and ``time``, which hold nothing to estimate from."""
    if table.roles.keys().isdisjoint(("groups", "time")):
        return table
    roles = {name: each for name, each in table.roles.items() if name not in ("groups", "time")}
    return replace(table, roles=roles)


def title_of(column: Column, table: Table) -> str:
    """What to call a column in a sentence, which may not name one that ``features=`` leaves out."""
    if column.name is None:
        return "the index"
    shown = [*table.names, *(name for names in table.role_names.values() for name in names)]
    names = source_names(column)
    if table.hand_picked and any(n in table.unwalled().all_names and n not in shown for n in names):
        return "a column that is no feature"
    return joined(map(repr, names))
