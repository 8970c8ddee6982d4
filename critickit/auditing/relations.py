"""Cells that break a rule within their row: an order, a class that means zero, or their place."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from critickit.arguments import counted
from critickit.auditing.far_values import breaches
from critickit.auditing.finding import Finding, cell, shown, subject, title
from critickit.auditing.rows import is_class, is_key
from critickit.auditing.thresholds import FEWEST_VALUES, SEVERAL, SHARP
from critickit.core.arrays import Bools, Floats
from critickit.core.blocks import seeded_rows
from critickit.data.columns import Column

#: Only columns this close are paired, as related ones usually are, so the cost is linear in width.
REACH = 40
SCREENED_ROWS = 2000
#: A column of no more different numbers than this holds grades or flags, and no amounts.
MOST_GRADES = 4
#: A rule counts only if chance alone would break it in at least this share of the rows.
BY_CHANCE = 0.15
#: A rule may fail in this share of the rows that it concerns.
MOST_EXCEPTIONS = 0.03


def _pairs(
    firsts: list[Column], seconds: list[Column], columns: list[Column]
) -> Iterator[tuple[Column, list[Column]]]:
    """Pair each of ``firsts`` with those of ``seconds`` that lie within REACH columns of it."""
    places, wanted = {column: place for place, column in enumerate(columns)}, set(seconds)
    for first in firsts:
        near = columns[max(places[first] - REACH, 0) : places[first] + REACH + 1]
        if others := [each for each in near if each in wanted and each is not first]:
            yield first, others


def _amounts(columns: list[Column], *kinds: str) -> list[Column]:
    """The columns of these kinds that measure something, and are neither keys nor flags."""
    own = [each for each in columns if each.kind in kinds and not is_key(each)]
    return [each for each in own if len(np.unique(each.values[~each.missing])) > MOST_GRADES]


def broken_orders(columns: list[Column], seed: int) -> Iterator[tuple[Finding, Finding]]:
    """Find rows that break a usual order between two columns, such as an end before its start.

    Either cell may be at fault, so each has a finding. The likelier comes first.
    """
    amounts = _amounts(columns, "number", "date", "duration")
    if not amounts:
        return
    sample = seeded_rows(len(amounts[0].values), SCREENED_ROWS, seed)
    shuffled = np.random.default_rng(seed).permutation(sample)
    some = {column: column.values[sample] for column in amounts}
    dates: list[list[tuple[Finding, Finding]]] = []
    numbers: list[list[tuple[Finding, Finding]]] = []
    for high, lows in _pairs(amounts, amounts, columns):
        block = np.array([some[low] for low in lows])
        shares = _share_above(block, some[high])
        by_chance = _share_above(block, high.values[shuffled])
        for place in np.flatnonzero((by_chance >= BY_CHANCE) & (SHARP * shares <= by_chance)):
            if lows[place].kind == high.kind and (found := list(_out_of_order(lows[place], high))):
                (dates if high.kind == "date" else numbers).append(found)
    # Where many pairs of numbers cross, they are one quantity at several times or places.
    yield from chain(*dates, *numbers if len(numbers) <= SEVERAL else ())


def _share_above(block: Floats, values: Floats) -> Floats:
    """For each row of the block: the share of its values that exceed these, among those present."""
    present = np.isfinite(block + values).sum(axis=1)
    return np.asarray((block > values).sum(axis=1) / present.clip(min=1))


def _out_of_order(low: Column, high: Column) -> Iterator[tuple[Finding, Finding]]:
    margins = high.values - low.values
    if not (kept := int(np.count_nonzero(margins >= 0))):  # as where no row has both values
        return
    if low.kind == "date":
        broken = (margins < 0) & ((margins < 0).sum() <= MOST_EXCEPTIONS * kept)
    else:
        # Two measurements that merely go together also cross now and then, by a little.
        sizes = np.abs(high.values) + np.abs(low.values)
        broken = breaches(margins / (sizes + np.nanmean(sizes)))
    if not broken.any():
        return
    words = {high: "before", low: "after"} if low.kind == "date" else {high: "below", low: "above"}

    def finding(row: int, own: Column, other: Column) -> Finding:
        text = (
            f"{subject(own, row)}, {words[own]} its {title(other)} of "
            f"{cell(other, row)}, unlike in {counted(kept, 'other row')}."
        )
        return Finding("order", row, text, 1.5, own)

    highest = np.max(low.values[margins >= 0])
    for row in np.flatnonzero(broken).tolist():
        both = finding(row, high, low), finding(row, low, high)
        yield (both[1], both[0]) if low.values[row] > highest else both


def broken_implications(columns: list[Column], gaps: dict[Column, list[int]]) -> Iterator[Finding]:
    """Flag non-zero amounts in a class that nearly always has 0, such as benefit with no child."""
    amounts = [
        each for each in _amounts(columns, "number") if (each.values == 0).mean() > BY_CHANCE
    ]
    classes = [c for c in columns if amounts and is_class(c) and len(c.levels) <= FEWEST_VALUES]
    for flag, near in _pairs(classes, amounts, columns):
        for value in np.unique(flag.values[~flag.missing]).tolist():
            inside, outside = flag.values == value, np.abs(flag.values - value) > 0
            for amount in near:
                sound = ~amount.missing
                sound[gaps.get(flag, []) + gaps.get(amount, [])] = False
                yield from _not_zero(flag, amount, inside & sound, outside & sound)


def _not_zero(flag: Column, amount: Column, inside: Bools, outside: Bools) -> Iterator[Finding]:
    """The exceptions to a rule that the amount is 0 ``inside`` a class, and common ``outside``."""
    some = amount.values != 0
    rows, usual = np.flatnonzero(inside & some), amount.values[outside & some]
    if not 0 < len(rows) <= MOST_EXCEPTIONS * inside.sum() or len(usual) < FEWEST_VALUES:
        return
    if len(usual) / outside.sum() < 2 * max(BY_CHANCE, SHARP * len(rows) / inside.sum()):
        return
    # A mere tendency would leave the exceptions small.
    if (middle := np.median(amount.values[rows])) <= 2 and middle < np.median(usual) / 2:
        return
    others = np.unique(flag.values[outside])
    witness, zero = int(np.argmax(outside & some)), int(np.argmax(inside & ~some))
    typed = flag.typed.values == flag.typed.values[zero]
    rule = (
        f"{np.count_nonzero(typed & ~some):,} of the {np.count_nonzero(typed):,} rows with "
        f"{title(flag)} {cell(flag, zero)} have 0"
    )
    # A wrong amount would hardly be one that the other class has, whereas a flag flips easily.
    flipped = np.isin(amount.values[rows], usual) & (len(others) == 1)
    for row, is_flipped in zip(rows.tolist(), flipped.tolist(), strict=True):
        own, theirs = (flag, amount) if is_flipped else (amount, flag)
        text = f"{subject(own, row)}, but {subject(theirs, row)}, and {rule}."
        finding = Finding("dependency", row, text, 1, own, rule=(flag, amount))
        yield finding.suggesting(witness if is_flipped else zero)


def misplaced_values(columns: list[Column]) -> Iterator[Finding]:
    """Flag values typed into the previous column, such as "Portland OR" beside an empty state."""
    for left, right in pairwise(columns):
        if not (left.has_levels and right.has_levels and right.missing.any()):
            continue
        values = {level for level in right.levels if isinstance(level, str)}
        splits = [_split(level, values) for level in left.typed.levels]
        ends_so = np.append([each is not None for each in splits], False)[left.typed.codes]
        rows = np.flatnonzero(ends_so & right.missing)
        elsewhere = ends_so[~right.missing].mean()
        if len(rows) < SEVERAL or ends_so[right.missing].mean() < SHARP * elsewhere:
            continue
        sure = len(rows) >= FEWEST_VALUES and not elsewhere
        for row in rows.tolist():
            head, tail = splits[int(left.typed.values[row])] or ("", "")
            text = f"{subject(left, row)}, but {shown(tail)} belongs in its empty {title(right)}."
            for column, meant in ((left, head), (right, tail)):
                yield Finding("misplaced", row, text, 1.5, column, meant, sure)


def _split(text: object, endings: set[str]) -> tuple[str, str] | None:
    """The text without its longest ending among these, and that ending."""
    if isinstance(text, str):
        for gap in re.finditer(r"[\s,;]+", text):
            if gap.start() and text[gap.end() :] in endings:
                return text[: gap.start()], text[gap.end() :]
    return None
