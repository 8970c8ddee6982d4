"""A comparison in plain sentences: the verdict, and why a row leans to one set."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np

from critickit.arguments import counted, joined
from critickit.comparison.columns import ColumnChange
from critickit.comparison.comparison import STANDS_OUT, Comparison
from critickit.comparison.findings import SUDDEN, Finding, Sides, named
from critickit.core.arrays import Bools
from critickit.data.columns import Column
from critickit.data.formatting import figure, percent
from critickit.data.layouts import Layout

#: By the share of rows that would have to change.
SLIGHT, LARGE = 0.05, 0.2
#: A mild change is not named beside one whose effect is so many times its own.
DWARFING = 4
MOST_NAMED = 3
MOST_UNNAMED = 40
MOST_TIMES = 20
MOST_SEARCHED = 12
#: The numbers like a row's own reach this share of all rows to either side.
REACH = 0.05
_PLURAL = {"is": "are", "has": "have", "looks": "look"}


def verdict(found: Comparison) -> str:
    """It opens with any column that has changed as a whole, or else with the size."""
    if not found.differs:
        return _without_difference(found)
    if not found.leading:
        return f"The two sets {_difference(found)}."
    # A fault matters more than the column that the sets were split by.
    leading = sorted(found.leading, key=lambda each: not each.severe)
    claims = _claims(leading, found.sides, MOST_NAMED if columns_speak(found) else 1)
    opening = f"{claims[0].upper()}{claims[1:]}, so the two sets {_differ(found.size)}."
    if len(leading) == len(found.columns):
        return opening
    it = "them" if len(leading) > 1 else "it"
    if found.rest_differs and (
        found.changed or found.link or found.repeats or found.set_aside == found.leading
    ):
        return f"{opening} Apart from {it}, they {_difference(found)}."
    return f"{opening} No other column has clearly changed{_reservation(found)}."


def columns_speak(found: Comparison) -> bool:
    """Which of many pixels or coordinates changed most tells the reader nothing."""
    layout = found.features.layout
    return layout.columns is not None or len(layout.names) <= MOST_UNNAMED


def sizes_text(found: Comparison) -> str:
    n, m = np.bincount(found.after).tolist()
    groups, after = found.pair.groups, "after" if found.sides == Sides() else found.sides.now
    grouped = "" if groups is None else f", in {counted(len(np.unique(groups)), 'group')}"
    return f"{counted(n, 'row')} {found.sides.then}, {m:,} {after}{grouped}"


def p_text(found: Comparison) -> str:
    """More permutations might lower the least p-value that these can give."""

    def text(p_value: float) -> str:
        least = round(p_value * (found.pair.options.permutations + 1)) == 1
        return f"{figure(p_value, 2)}{' or less' * least}"

    rest = found.set_aside and len(found.set_aside) < len(found.columns)
    return text(found.p_value) + f" ({text(found.rest_p_value)} for the rest)" * bool(rest)


def link_text(found: Comparison) -> str | None:
    if not (link := columns_speak(found) and found.link):
        return None
    one, other = (_part(found.features.layout, place) for place in link.pair)
    return f"The link between {one} and {other} changed: {_correlations(found)}."


def row_text(found: Comparison, row: int) -> str:
    """How the rows that resemble this one have fared."""
    change, now, then = float(found.change[row]), found.sides.now, found.sides.then
    size = f"Its change is {figure(round(change, 1), signed=True)} standard errors"
    if abs(change) < STANDS_OUT:
        return f"Rows like this one are not clearly more or less common {now}. {size}."
    if not found.rest_differs:
        return f"{size}, but no change is clear over all rows, so that is probably chance."
    rarer, commoner = sorted([found.witness.before[row], found.witness.after[row]])
    if commoner > MOST_TIMES * rarer:
        fate = f"hardly occurred {then}" if change > 0 else f"hardly occur {now}"
    else:
        times = f"{commoner / rarer:.{1 if commoner > 1.1 * rarer else 2}f} times as common"
        fate = f"are {times} {now} as {then}" if change > 0 else f"were {times} {then} as {now}"
    return f"Rows like this one {fate}. {size}."


def _without_difference(found: Comparison) -> str:
    if not found.testable:
        units = "rows" if found.pair.groups is None else "groups"
        return (
            f"The two sets have too few {units} to tell whether they differ{_reservation(found)}."
        )
    return f"The two sets do not differ by more than chance would make them{_reservation(found)}."


def _reservation(found: Comparison) -> str:
    """What falls short of proof, and yet would make a bare "no change" too comforting."""
    rest = [each for each in found.columns if not (found.differs and each.leads)]
    if not columns_speak(found):
        return ""
    if close := [each for each in rest if each.changed]:
        return f", though there is a hint that {_claims(close, found.sides, most=1)}"
    if odd := [each for each in rest if each.findings]:
        return f", though {_claims(odd, found.sides)}"
    return _overlap(found) if found.shared.any() and not found.leading else ""


def _overlap(found: Comparison) -> str:
    old, new = (np.bincount(found.keys, rows) for rows in (~found.after, found.after))
    own = zip((old - new, new - old), found.sides, strict=True)
    parts = [f"{rows.clip(0).sum():,.0f} only in {side}" for rows, side in own if rows.max() > 0]
    shared = counted(int(np.minimum(old, new).sum()), "row")
    return f"; they have {shared} in common, with {joined(parts)}" if parts else ""


def _difference(found: Comparison) -> str:
    """With many rows everything is significant, so the size comes first."""
    size, changed = found.rest_size, found.changed
    mild = bool(changed) and not (found.repeats or found.link or any(c.severe for c in changed))
    parts = _repeats(found)
    if changed and columns_speak(found):
        # A fault in a few rows must not be lost among larger, milder changes.
        ordered = [changed[0], *sorted(changed[1:], key=lambda each: not each.severe)]
        told = [
            each for each in ordered if each.severe or DWARFING * each.effect > changed[0].effect
        ]
        parts.append(_claims(told, found.sides, untold=len(changed) - len(told)))
    if link := columns_speak(found) and found.link:
        one, other = (_part(found.features.layout, place) for place in link.pair)
        parts.append(f"{one} and {other} go together in another way ({_correlations(found)})")
    where = f": {'; '.join(parts)}" if parts else ""
    if not (parts or changed) and len(found.columns) > 1:
        where = ": some kinds of row are more common, or less, though no single column shows it"
    return _differ(size, mild=mild) + where


def _differ(size: float, *, mild: bool = False) -> str:
    """A fault is never slight, however few its rows."""
    degree = " a lot" if size >= LARGE else " slightly" * (mild and size < SLIGHT)
    share = percent(size) if size >= 0.005 else f"{figure(100 * size, 1)}%"
    return f"differ{degree} (in {'at least ' * (size < 0.995)}{share} of their rows)"


def _claims(
    changes: Sequence[ColumnChange], sides: Sides, most: int = MOST_NAMED, untold: int = 0
) -> str:
    """What happened to the first few columns. Those to which the same happened share a clause.

    The first clause gives its figures, and so does any that is about a fault or a leading column.
    """
    alike: dict[tuple[tuple[str, str], ...], list[ColumnChange]] = {}
    for change in changes:
        if headline := _headline(change):
            alike.setdefault(tuple((each.verb, each.what) for each in headline), []).append(change)
    clauses: list[str] = []
    groups = list(alike.values())
    for number, group in enumerate(groups[:most]):
        predicates: list[str] = []
        for each in _headline(group[0]):
            when = f" {sides.now}" * (not (clauses or predicates or each.complete))
            shown = (
                each.detail and len(group) == 1 and (not number or each.severe or group[0].leads)
            )
            verb = _PLURAL[each.verb] if len(group) > 1 else each.verb
            predicates.append(f"{verb} {each.what}{when}" + f" ({each.detail})" * bool(shown))
        subject = joined((named(each.name) for each in group), MOST_NAMED)
        clauses.append(f"{subject} {' and '.join(predicates)}")
    if more := untold + sum(map(len, groups[most:])):
        clauses.append(f"{counted(more, 'more column')} changed")
    return ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))


def _headline(change: ColumnChange) -> list[Finding]:
    """The column's largest change, and the first other one that looks like a fault."""
    told = [each for each in change.findings if each.verb]
    return told[:1] + [each for each in told[1:] if each.severe][:1]


def _repeats(found: Comparison) -> list[str]:
    """Gaps and floods make a few more rows repeat too, which says nothing new."""
    if not found.repeats:
        return []
    keys, after = found.keys, found.after
    old, new = (1 - len(np.unique(keys[rows])) / rows.sum() for rows in (~after, after))
    if found.changed and max(old, new) < SUDDEN * min(old, new):
        return []
    more = "more" if new > old else "fewer"
    return [f"{more} rows are duplicates {found.sides.now} ({found.sides.shares(new, old)})"]


def _correlations(found: Comparison) -> str:
    assert found.link
    new, old = (figure(round(r, 2) + 0.0) for r in (found.link.after, found.link.before))
    return f"correlation {found.sides.versus(new, old)}"


def _part(layout: Layout, place: int) -> str:
    """A column of the kernel's matrix: a feature, one of its classes, or its gaps."""
    feature = int(layout.owners[place])
    name = named(layout.names[feature])
    if place >= layout.starts[-1]:
        return f"the gaps in {name}"
    if layout.columns and (column := layout.columns[feature]).has_levels:
        return f"{name} = {column.text(place - layout.starts[feature])}"
    return name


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
    pair, seen = found.pair, found.features.layout.names
    places = [c.place for c in found.columns if c.changed and c.name in seen][:MOST_SEARCHED]
    columns = zip(pair.reader(np.array([row]))(places), pair.sampled(places), strict=True)
    every = [_reason(own, column, found.after[pair.sample]) for own, column in columns]
    side = np.sign(found.change[row])
    leading = sorted(filter(None, every), key=lambda each: -side * each.change)[:most]
    least = max([STANDS_OUT, *(side * each.change / 3 for each in leading)])
    return [each for each in leading if side * each.change >= least]


def _reason(own: Column, column: Column, after: Bools) -> Reason | None:
    """From the rows with the very same value or, if those tell more, with a number near it."""
    if column.kind == "embedding":
        return None
    (value,), values = own.values, column.values
    text = own.text(value)
    likenesses = {text: column.missing if own.missing[0] else values == value}
    if not (own.missing[0] or column.has_levels or likenesses[text].mean() >= REACH):
        present = values[~column.missing]
        span = np.clip((present < value).mean() + np.array([-REACH, REACH]), 0, 1)
        low, high = np.quantile(np.append(present, value), span, method="nearest")
        likenesses[f"{own.text(low)} to {own.text(high)}"] = (values >= low) & (values <= high)

    def reason(like: str, alike: Bools) -> Reason:
        old, new = alike[~after].mean(), alike[after].mean()
        error = alike.std() * np.sqrt(1 / after.sum() + 1 / (~after).sum())
        return Reason(own.name, text, like, old, new, (new - old) / (error or 1))

    return max(starmap(reason, likenesses.items()), key=lambda each: abs(each.change))
