"""A comparison in plain sentences: the verdict, and why a row leans to one set."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from critickit.arguments import joined
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import STANDS_OUT, Comparison
from critickit.core.arrays import Bools
from critickit.data.columns import Column
from critickit.data.formatting import percent
from critickit.data.layouts import Layout

#: By the share of rows that would have to change.
SLIGHT, LARGE = 0.05, 0.2
MOST_NAMED = 3
MOST_UNNAMED = 40
MOST_TIMES = 20
_DIRECTIONS = {"higher", "lower", "later", "earlier", "longer", "shorter", "more spread out"}


def verdict(found: Comparison) -> str:
    """One sentence. With many rows everything is significant, so it leads with the size."""
    aside = f"Apart from {_names(found.set_aside)}, the" if found.set_aside else "The"
    if not found.differs:
        return f"{aside} two sets do not differ by more than chance would make them."
    degree = " slightly" if found.size < SLIGHT else " a lot" if found.size >= LARGE else ""
    share = f" (in at least {percent(found.size)} of their rows)" if found.size >= 0.005 else ""
    return f"{aside} two sets differ{degree}{share}{_where(found)}."


def columns_speak(found: Comparison) -> bool:
    """Which of many pixels or coordinates changed most tells the reader nothing."""
    layout = found.features.layout
    return layout.columns is not None or len(layout.names) <= MOST_UNNAMED


def p_text(found: Comparison) -> str:
    """The verdict's p-value. More permutations might lower the least that these can give."""
    least = round(found.rest_p_value * (found.options.permutations + 1)) == 1
    return f"{found.rest_p_value:.2g}{' or less' * least}"


def row_text(found: Comparison, row: int) -> str:
    """How the rows that resemble this one have fared."""
    change = float(found.change[row])
    figure = f"Its change is {change:+.1f} standard errors".replace("-", "−")
    if abs(change) < STANDS_OUT:
        return f"Rows like this one are not clearly more or less common now. {figure}."
    if not found.differs:
        return f"{figure}, but the sets do not differ as a whole, so that is probably chance."
    rarer, commoner = sorted([found.witness.before[row], found.witness.after[row]])
    if commoner > MOST_TIMES * rarer:
        fate = "hardly occurred before" if change > 0 else "hardly occur now"
    else:
        times = f"{commoner / rarer:.{1 if commoner > 1.1 * rarer else 2}f} times as common"
        fate = f"are {times} now as before" if change > 0 else f"were {times} before as now"
    return f"Rows like this one {fate}. {figure}."


def link_text(found: Comparison) -> str | None:
    if not (link := columns_speak(found) and found.link):
        return None
    one, other = (_part(found.features.layout, place) for place in link.pair)
    new, old = (f"{round(r, 2) + 0.0:.2f}".replace("-", "−") for r in (link.after, link.before))
    return f"The link between {one} and {other} changed: correlation {new}, was {old}."


def _where(found: Comparison) -> str:
    changed, layout = found.changed, found.features.layout
    if not columns_speak(found):
        return ""
    if named := changed[:MOST_NAMED]:
        ways = {each.text.partition(":")[0] for each in named}
        verb = "are" if len(named) > 1 else "is"
        way = f", which {verb} {min(ways)} now" if len(ways) == 1 and ways <= _DIRECTIONS else ""
        return f", {'most of all ' * (named != changed)}in {_names(named)}{way}"
    if link := found.link:
        one, other = (_part(layout, place) for place in link.pair)
        return f", in how {one} and {other} go together"
    return ", though no single column does" if len(layout.names) > 1 else ""


def _names(changes: Sequence[ColumnChange]) -> str:
    return joined((_name(each.name) for each in changes), MOST_NAMED)


def _name(name: object) -> str:
    return f"column {name}" if isinstance(name, int | np.integer) else repr(name)


def _part(layout: Layout, place: int) -> str:
    """A column of the kernel's matrix: a feature, one of its classes, or its gaps."""
    feature = int(layout.owners[place])
    name = _name(layout.names[feature])
    if place >= layout.starts[-1]:
        return f"the gaps in {name}"
    if layout.columns and (column := layout.columns[feature]).has_levels:
        return f"{name} = {column.text(place - layout.starts[feature])}"
    return name


MOST_SEARCHED = 12
#: The numbers like a row's own reach this share of all rows to either side.
REACH = 0.05


@dataclass(frozen=True)
class Reason:
    feature: Hashable
    #: The row's own value, and those that count as like it.
    value: str
    like: str
    #: The share of each set that has such a value.
    before: float
    after: float
    #: Their difference, in standard errors.
    change: float


def reasons(found: Comparison, row: int, most: int) -> list[Reason]:
    """From the changed columns, those that lean the way the row does, the clearest first."""
    every = [
        _reason(found.columns.of_row(change, row), *found.columns.tested(change))
        for change in found.changed[:MOST_SEARCHED]
        if change.name in found.features.layout.names
    ]
    side = np.sign(found.change[row])
    leading = sorted(filter(None, every), key=lambda each: -side * each.change)[:most]
    least = max([STANDS_OUT, *(side * each.change / 3 for each in leading)])
    return [each for each in leading if side * each.change >= least]


def _reason(own: Column, column: Column, after: Bools) -> Reason | None:
    if column.kind == "embedding":
        return None
    (value,), values = own.values, column.values
    like = own.text(value)
    if own.missing[0]:
        alike = column.missing
    elif column.has_levels or (values == value).mean() >= REACH:
        alike = values == value
    else:
        present = values[~column.missing]
        span = np.clip((present < value).mean() + np.array([-REACH, REACH]), 0, 1)
        low, high = np.quantile(np.append(present, value), span, method="nearest")
        alike, like = (values >= low) & (values <= high), f"{own.text(low)} to {own.text(high)}"
    old, new = alike[~after].mean(), alike[after].mean()
    error = alike.std() * np.sqrt(1 / after.sum() + 1 / (~after).sum())
    return Reason(own.name, own.text(value), like, old, new, (new - old) / (error or 1))
