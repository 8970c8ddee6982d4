"""What a comparison permutes: rows, or whole groups, stretches of time or copies."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from critickit.arguments import counted
from critickit.comparison.permutation import kept_apart
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.memory import (
    MOST_COLUMNS,
    intraclass_correlation,
    memory,
)
from critickit.core.ranks import ranks
from critickit.core.related import (
    FEWEST_STRETCHES,
    MANY_GROUPS,
    MEMORIES,
    MOST_STRETCHES,
    Related,
    renumbered,
)
from critickit.data.aspects import times_of_day
from critickit.data.columns import Column
from critickit.data.contents import has_id_name
from critickit.data.formatting import DAY
from critickit.data.groups_and_time import discrete_columns, in_order_of_time, names_units
from critickit.data.related import Relations, find_related, title_of
from critickit.data.tables import Table
from critickit.report import Report

#: Sets that lie so many usual steps apart in a column have moved, and were not cut from one run.
MOVED = 5
#: Five periods on each side can be dealt in 126 ways.
FEWEST_PERIODS = 10
#: Blocks are alike within if some column's means vary so many standard errors beyond chance.
ALIKE = 3.5
#: A set drifts if the means of its parts have so many times the variance that chance gives them.
#: A steady trend puts the sets 5.5 of their standard errors apart, and a change must outgrow that.
DRIFTS, OUTGROWS = 3, 8


@dataclass(frozen=True, eq=False)
class Units:
    #: For each row, or None where rows are permuted one by one.
    blocks: Ints | None = None
    noun: str = "row"
    #: The columns that only say which block a row is in, and so are not compared.
    spent: tuple[Hashable, ...] = ()
    #: Whether nothing is known of time, so that a drift could pass for a change.
    timeless: bool = False
    #: The rows that tests leave out, so that one period has forgotten the last.
    between: Bools | None = None

    def tested(self, rows: int) -> int:
        """How many of all the rows may take part in a test."""
        return rows if self.between is None else int(np.count_nonzero(~self.between))


def units_of(table: Table, after: Bools, report: Report) -> Units:
    found = find_related(table, Report())
    related = found.related
    plain = _plain_columns(table, found)
    values = _ranked(plain, len(after))
    if table.roles.get("groups") and (related.by_group or "time" not in table.roles):
        return Units(related.series, "group")
    if "groups" not in table.roles and (units := _split(table, after, values, report)):
        keys = filter(names_units, found.group_names if related.times is None else ())
        return replace(units, spent=(*units.spent, *keys))
    # An ID that each set has once is no key, though both sets may count from the same number.
    if related.by_group and not pd.Index(2 * related.series + after).is_unique:
        report.notes.extend(replace(found, related=replace(related, copies=None)).notes())
        apart = not (np.bincount(related.series, after) % np.bincount(related.series)).any()
        spent = tuple(name for name in found.group_names if apart or names_units(name))
        # An ID that repeats in one set alone may have been duplicated, so it is still compared.
        once = any(pd.Index(related.series[side]).is_unique for side in (~after, after))
        return Units(
            related.series, "group", () if once and all(map(has_id_name, spent)) else spent
        )
    if related.times is not None:
        return _in_time(found, after, values, report) or _copies(related, after, report)
    if "time" in table.roles or _interleaved(table, after):
        return _copies(related, after, report)
    columns = [np.nan_to_num(each.values) for each in plain if each.kind in ("number", "category")]
    sides = ([each[side] for each in columns] for side in (~after, after))
    if related.copies is None and in_order_of_time(table, sides):
        in_order = Relations(
            replace(related, times=np.arange(len(after))), time_title="their order"
        )
        if units := _in_time(in_order, after, values, report):
            return replace(units, timeless=True)
    return replace(_copies(related, after, report), timeless=True)


def _interleaved(table: Table, after: Bools) -> bool:
    """Whether the index shows that the sets alternate in one table, and so share any drift."""
    index = table.index.given
    if not (pd.api.types.is_integer_dtype(index) and index.is_unique):
        return False
    runs = 1 + np.count_nonzero(np.diff(after[index.argsort()]))
    return bool(runs > len(after) * after.var())  # half of what a random split gives


def _plain_columns(table: Table, found: Relations) -> list[Column]:
    """Some features that show how alike the rows are, and do not merely name their groups."""
    names = [n for n in table.names[: 2 * MOST_COLUMNS] if not (names_units(n) or n in found.names)]
    columns = table.read(names[:MOST_COLUMNS])
    return [each for each in columns if each.content == "values" and each.kind != "date"]


def _split(table: Table, after: Bools, values: Floats, report: Report) -> Units | None:
    """By the coarsest column whose values each lie in one set, as the days of a split by days."""
    candidates = []
    for column in discrete_columns(table):
        codes = pd.factorize(column.values, sort=True)[0]
        if not column.missing.any() and kept_apart(codes, after):
            candidates.append((codes, column))
    for codes, column in sorted(candidates, key=lambda each: each[0].max()):
        if len(table.all_names) < 2 or not _is_unit(column, codes, after, values, report):
            continue
        title, count = title_of(column, table), int(codes.max()) + 1
        units = Units(renumbered(codes), "group")
        if column.kind == "date" and count > 2 * MOST_STRETCHES:
            dated = Relations(Related(len(after), times=codes), time_title=title)
            units = _days(column, after) or _in_time(dated, after, values, Report()) or units
        # Dates that lie far apart are a change in their own right.
        spent = () if _moved(column, after) else (column.name,)
        report.note(
            f"Each of the {count:,} values of {title} lies in one set, so whole {units.noun}s were "
            f"permuted{', and that column was not compared' * bool(spent)}; groups=False says "
            "that the rows are independent."
        )
        return replace(units, spent=spent)
    return None


def _days(moments: Column, after: Bools) -> Units | None:
    """The hours of a few months go by their days, as a column of those dates would."""
    midnights = moments.values - times_of_day(moments).values
    days = renumbered(np.rint(midnights / DAY).astype(np.intp))
    few = days.max() < 2 * MOST_STRETCHES
    return Units(days, "day") if few and kept_apart(days, after) else None


def _is_unit(column: Column, codes: Ints, after: Bools, values: Floats, report: Report) -> bool:
    """A cut by age, a new unit and a new spelling also leave no value in both sets."""
    old, new = (np.unique(column.values[side]) for side in (~after, after))
    if column.kind == "number":
        narrower, wider = sorted(np.ptp(each) / len(each) for each in (old, new))
        fewer, more = sorted(map(len, (old, new)))
        if wider > MOVED * narrower * more / fewer:  # rescaled, whatever it is called
            return False
    if column.kind == "date" or names_units(column.name):
        return True
    if not column.has_levels:
        steps = [np.median(np.diff(each)) for each in (old, new)]
        return bool(_gap(old, new) < 0 and max(steps) <= 2 * min(steps))
    if len(old) != len(new) or len(old) > MANY_GROUPS:
        return len(old) + len(new) > MANY_GROUPS or _alike(values, codes, after)
    if _alike(values, codes, after):
        report.warn(
            "groups",
            f"The sets have {len(old)} classes each in {column.name!r}, and none in common. If "
            f"they were renamed, that is the change. If the sets were split by them, the p-value "
            f"is too small: pass groups={column.name!r}.",
            columns=[column.name],
        )
    return False


def _moved(column: Column, after: Bools) -> bool:
    old, new = (np.unique(column.values[side]) for side in (~after, after))
    return column.kind == "date" and _gap(old, new) > MOVED * float(np.median(np.diff(old)))


def _gap(old: Floats | Ints, new: Floats | Ints) -> float:
    """Between the ranges of two sets. It is negative where they overlap."""
    return float(max(new.min() - old.max(), old.min() - new.max()))


def _in_time(found: Relations, after: Bools, values: Floats, report: Report) -> Units | None:
    """Stretches of time, unless the rows of one are no more alike than any."""
    related = found.related
    assert related.times is not None
    # Each set is a series of its own, so that a change between them is not taken for a memory.
    apart = replace(related, groups=2 * related.series + after)
    steps = memory(apart.steps, apart.series, values)
    fitting = len(np.unique(related.times)) // max(MEMORIES * steps, 1)
    count = min(max(fitting, FEWEST_PERIODS), MOST_STRETCHES)
    halves = related.cut(2 * count)
    if _gap(related.times[~after], related.times[after]) >= 0:
        first = max(min(round(count * np.mean(~after)), count - 3), 3)
        for side, periods, start in ((~after, first, 0), (after, count - first, 2 * first)):
            halves[side] = start + related.take(np.flatnonzero(side)).cut(2 * periods)
    if not _alike(values, blocks := renumbered(halves // 2), after):
        return None
    between = halves % 2 == 1 if fitting < count and halves.max() == 2 * count - 1 else None
    tested = "" if between is None else ", and the first half of each was tested"
    report.note(
        f"Rows that are close in time, by {found.time_title}, are alike, so {blocks.max() + 1} "
        f"whole periods were permuted{tested}; time=False says that the rows are independent."
    )
    return Units(blocks, "period", between=between)


def _copies(related: Related, after: Bools, report: Report) -> Units:
    """A copy in the other set is a row that the sets share, which is another matter."""
    if related.copies is None:
        return Units()
    blocks = renumbered(2 * related.copies + after)
    if not (copies := len(blocks) - int(blocks.max()) - 1):
        return Units()
    report.note(
        f"Permuted {counted(copies, 'copied row')} with their originals; groups=False says that "
        "the rows are independent."
    )
    return Units(blocks, "distinct row")


def drift_explains(series: Floats, after: Bools) -> bool:
    """Whether the series drifts within both sets, by enough to pass for a change between them."""
    ranked, parts = ranks(series), FEWEST_STRETCHES // 2
    sides = ranked[~after], ranked[after]
    if min(map(len, sides)) < 5 * parts:
        return False
    means = np.array([[part.mean() for part in np.array_split(each, parts)] for each in sides])
    by_chance = [each.var() * parts / len(each) for each in sides]
    drifts = (means.var(axis=1, ddof=1) > DRIFTS * np.array(by_chance)).all()
    error = np.sqrt(means.var(axis=1, ddof=1).sum() / parts)
    return bool(drifts and np.ptp(means.mean(axis=1)) < OUTGROWS * error)


def _alike(values: Floats, blocks: Ints, after: Bools) -> bool:
    """By an analysis of variance within the sets, on Wilson and Hilferty's normal scale."""
    cells = renumbered(2 * blocks + after)
    count, size = cells.max() - 1, len(cells) / (cells.max() + 1)
    for column in values.T:
        centred = column - np.where(after, column[after].mean(), column[~after].mean())
        share = min(intraclass_correlation(centred, cells), 0.999)
        ratio, spread = 1 + size * share / (1 - share), 2 / (9 * max(count, 1))
        if np.cbrt(ratio) > 1 - spread + ALIKE * np.sqrt(spread):
            return True
    return False


def _ranked(columns: Sequence[Column], rows: int) -> Floats:
    parts = [each.values.reshape(rows, -1)[:, :2] for each in columns]
    return ranks(np.nan_to_num(np.hstack([np.zeros((rows, 1)), *parts]), nan=np.inf))
