"""Odd values: each row's oddest cell, or for images and embeddings its distance from the rest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from critickit.arguments import counted
from critickit.auditing.finding import Finding
from critickit.auditing.rows import NearRows
from critickit.core import parallel
from critickit.core.arrays import Floats, Ints
from critickit.core.audit.odd_cells import RARE_ZEROS, OddCells, odd_cells
from critickit.data.columns import Column
from critickit.data.sentinels import Pile, piles

#: Columns are judged in groups that take about this many columns of a matrix.
WIDEST_GROUP = 200
MOST_CLASSES = 50
#: A class with fewer rows is too rare to say what its rows look like.
FEWEST_IN_CLASS = 5
FEWEST_VALUES = 10
#: A code in a larger share of the rows is a gap. A rarer one is an odd value as well.
RARE_CODE = 0.01
#: A far row is this many times as far from its neighbours as 95% of rows are from theirs.
FAR = 2.0


@dataclass(frozen=True, eq=False)
class Values:
    """One entry a row."""

    oddness: Floats
    column: Ints  # among the audited's columns, or −1
    expected: Floats  # as that column holds its values
    findings: list[Finding]


def judge_cells(columns: list[Column], seed: int) -> Values:
    count = len(columns[0].values)
    oddness, place = np.zeros(count), np.full(count, -1)
    expected, bar = np.full(count, np.nan), np.ones(count)
    usable = {i: each for i, each in enumerate(map(_without_codes, columns)) if _varies(each)}
    groups = _groups(usable)

    def judge(group: list[int]) -> OddCells:
        return _judge_group([usable[each] for each in group], seed)

    # One group shares out its rows among the threads, and many groups share out themselves.
    parts = parallel.run(judge, groups, "Checking values") if groups[1:] else map(judge, groups)
    for group, part in zip(groups, parts, strict=True):
        odder = part.oddness > oddness
        oddness[odder], place[odder] = part.oddness[odder], np.array(group)[part.column[odder]]
        expected[odder], bar[odder] = part.expected[odder], part.bar[odder]
    findings: list[Finding] = []
    for each in np.unique(place[oddness > bar]).tolist():
        column = columns[each]
        rows = np.flatnonzero((oddness > bar) & (place == each) & (column.values != expected))
        excess = oddness[rows] / bar[rows]
        findings += value_findings(column, rows, expected[rows], excess, alone=len(usable) == 1)
    return Values(oddness, place, expected, findings)


def judge_distances(near: NearRows) -> Values:
    count, distances = len(near.copies), near.nearest.distances
    oddness = distances.mean(axis=1)[near.copies] if distances.size else np.zeros(count)
    usual, bar = np.quantile(oddness, [0.5, 0.95]) * [1, FAR]
    findings = [
        Finding(
            "value",
            row,
            f"It is {oddness[row] / usual:.1f} times as far from its nearest rows as is usual.",
            float(np.log2(oddness[row] / bar)),
            ("far", int(near.copies[row])),
        )
        for row in np.flatnonzero(oddness > bar).tolist()
    ]
    return Values(oddness, np.full(count, -1), np.full(count, np.nan), findings)


def repeated_piles(column: Column) -> list[Pile]:
    """Passing over the columns that repeat no value saves a wide table most of its time."""
    return piles(column) if len(np.unique(column.values)) < len(column.values) else []


def _without_codes(column: Column) -> Column:
    codes = [pile.value for pile in repeated_piles(column) if pile.kind == "code"]
    if not codes:
        return column
    coded = np.isin(column.values, codes)
    if coded.sum() <= max(RARE_CODE * len(coded), 2):
        return column
    return replace(column, values=np.where(coded, np.nan, column.values))


def _varies(column: Column) -> bool:
    present = column.values[~column.missing]
    if _is_class(column):
        return len(_common_classes(column)) > 1
    return len(present) >= FEWEST_VALUES and present.min() < present.max()


def _is_class(column: Column) -> bool:
    """A number that is only ever 0 or 1 is a class too."""
    values = column.values
    return bool(column.levels) or not ((values > 1) | (values < 0) | (values % 1 > 0)).any()


def _common_classes(column: Column) -> Floats:
    classes, counts = np.unique(column.values[~column.missing], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:MOST_CLASSES]
    return np.sort(classes[commonest[counts[commonest] >= FEWEST_IN_CLASS]])


def _groups(columns: dict[int, Column]) -> list[list[int]]:
    """Runs of columns of about equal width, each with its numbers before its classes."""
    widths = np.array([len(_common_classes(c)) if _is_class(c) else 1 for c in columns.values()])
    count = -(-int(widths.sum()) // WIDEST_GROUP)
    numbers = (widths.cumsum() - widths) * count // max(widths.sum(), 1)
    places = np.array(list(columns))
    return [
        sorted(places[numbers == number].tolist(), key=lambda place: _is_class(columns[place]))
        for number in np.unique(numbers)
    ]


def _judge_group(columns: list[Column], seed: int) -> OddCells:
    count = len(columns[0].values)
    numbers = [column.values for column in columns if not _is_class(column)]
    common = [_common_classes(column) for column in columns[len(numbers) :]]
    classes = [
        np.where(np.isin(column.values, kept), np.searchsorted(kept, column.values) + 1, 0)
        for column, kept in zip(columns[len(numbers) :], common, strict=True)
    ]
    found = odd_cells(
        np.array(numbers).reshape(-1, count).T,
        np.array(classes, np.intp).reshape(-1, count).T,
        seed,
    )
    for place in np.unique(found.column[found.oddness > 0]).tolist():
        rows = (found.column == place) & (found.oddness > 0)
        guess = found.expected[rows]
        if place >= len(numbers):
            found.expected[rows] = common[place - len(numbers)][guess.astype(np.intp) - 1]
        else:
            own = numbers[place]
            guess = guess.clip(np.nanmin(own), np.nanmax(own))
            found.expected[rows] = guess if (own % 1 > 0).any() else guess.round() + 0.0
    return found


def expected_text(column: Column, value: float, expected: float) -> str:
    """With no more digits than a prediction deserves, and enough to tell it from the value."""
    if column.kind == "number":
        return _short(expected, _digits(value, expected))
    if column.kind in ("date", "duration"):
        miss = abs(value - expected)
        unit = 86400 if miss > 3 * 86400 else 60 if miss > 600 else 1 if miss > 10 else 1e-3
        expected = round(expected / unit) * unit
    return column.text(expected)


def value_findings(
    column: Column, rows: Ints, expected: Floats, excess: Floats, *, alone: bool
) -> Iterator[Finding]:
    """``excess`` is each row's oddness over the bar, and ``alone`` that no other column varies."""
    name = column.name if isinstance(column.name, str) else f"Column {column.name}"
    source = "a usual value is" if alone else "the other columns suggest"
    zeros = int((column.values == 0).sum()) if column.kind == "number" else 0
    rare_zeros = 1 < zeros <= RARE_ZEROS * len(column.values)
    for row, guess, times in zip(rows.tolist(), expected.tolist(), excess.tolist(), strict=True):
        value = float(column.values[row])
        shown = column.text(value)
        if column.kind == "number":
            shown = _short(value, _digits(value, guess) + 1)
        if value == 0 and rare_zeros:
            shown += f" here and in {counted(zeros - 1, 'other row')}"
        text = f"{name} is {shown}, where {source} {expected_text(column, value, guess)}."
        yield Finding("value", row, text, math.log2(times), ("value", column.name, value))


def _digits(value: float, expected: float) -> int:
    """Three significant digits, or as many as show a tenth of the miss."""
    miss = max(abs(value - expected), 1e-150)
    return int(min(math.log10(max(abs(expected) / miss, 10)) + 2, 9))


def _short(value: float, digits: int) -> str:
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"
