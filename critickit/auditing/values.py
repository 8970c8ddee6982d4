"""Odd values: each row's oddest cell, or for images and embeddings its distance from the rest."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from critickit.arguments import counted
from critickit.auditing.finding import Finding, cell, quoted, title
from critickit.auditing.odd_cells import OddCells, odd_cells
from critickit.auditing.outlying import RARE_ZEROS
from critickit.auditing.rows import AuditedRows, NearRows
from critickit.core import parallel
from critickit.core.arrays import Floats, Ints
from critickit.data.columns import MOST_LEVELS, Column
from critickit.data.formatting import DAY, figure, number_text
from critickit.data.index import SampleIndex
from critickit.data.untidy import Pile, piles
from critickit.report import Report

#: Columns are judged in groups that take about this many columns of a matrix.
WIDEST_GROUP = 200
#: A class with fewer rows is too rare to say what its rows look like.
FEWEST_IN_CLASS = 5
FEWEST_VALUES = 10
#: Each further column is another chance for a row to seem odd, so beyond so many the bar rises.
USUAL_WIDTH = 30
#: A code in a larger share of the rows is a gap. A rarer one is an odd value as well.
RARE_CODE = 0.01
#: A far row is this many times as far from its neighbours as 95% of rows are from theirs.
FAR = 2.0


@dataclass(frozen=True, eq=False)
class Values:
    """One entry a row."""

    oddness: Floats
    column: Ints  # among the columns that were judged, or −1
    expected: Floats  # as that column holds its values
    findings: list[Finding]


def judge_cells(
    columns: list[Column], audited: AuditedRows, known: list[Finding], seed: int
) -> Values:
    """A cell that is ``known`` to be bad counts as a gap, so that it casts blame on no other."""
    count = len(audited.index)
    groupings = [_grouping(column) for column in audited.features if column.has_levels]
    bad: dict[Column | None, list[int]] = {}
    for finding in known:
        bad.setdefault(finding.column, []).append(finding.row)
    oddness, place = np.zeros(count), np.full(count, -1)
    expected, bar = np.full(count, np.nan), np.ones(count)
    sound = (_with_gaps(column, bad.get(column, [])) for column in columns)
    usable = {place: column for place, column in enumerate(sound) if _varies(column)}
    groups = _groups(usable)

    def judge(group: list[int]) -> OddCells:
        return _judge_group([usable[each] for each in group], groupings, seed)

    # One group shares out its rows among the threads, and many groups share out themselves.
    parts = parallel.run(judge, groups, "Checking values") if groups[1:] else map(judge, groups)
    for group, part in zip(groups, parts, strict=True):
        odder = part.oddness > oddness
        oddness[odder], place[odder] = part.oddness[odder], np.array(group)[part.column[odder]]
        expected[odder], bar[odder] = part.expected[odder], part.bar[odder]
    bar *= np.cbrt(max(len(usable) / USUAL_WIDTH, 1))
    findings: list[Finding] = []
    for each in np.unique(place[oddness > bar]).tolist():
        column = columns[each]
        rows = np.flatnonzero((oddness > bar) & (place == each) & (column.values != expected))
        excess = oddness[rows] / bar[rows]
        findings += _findings(column, rows, expected[rows], excess, alone=len(usable) == 1)
    return Values(oddness, place, expected, findings)


def judge_distances(near: NearRows) -> Values:
    count, distances = len(near.copies), near.nearest.distances
    oddness = distances.mean(axis=1)[near.copies] if distances.size else np.zeros(count)
    usual, bar = np.quantile(oddness, [0.5, 0.95]) * [1, FAR]
    findings = [
        Finding(
            "far",
            row,
            f"It is {oddness[row] / usual:.1f} times as far from its nearest rows as is usual.",
            float(np.log2(oddness[row] / bar)),
            int(near.copies[row]),
        )
        for row in np.flatnonzero(oddness > bar).tolist()
    ]
    return Values(oddness, np.full(count, -1), np.full(count, np.nan), findings)


def without_habits(findings: list[Finding], index: SampleIndex, report: Report) -> list[Finding]:
    """One odd value in many rows concerns its column, as a code for missing does."""
    rows: dict[object, list[int]] = defaultdict(list)
    for finding in findings:
        if finding.cause == "prediction":
            rows[finding.column, finding.detail].append(finding.row)
    many = {story: own for story, own in rows.items() if len(own) > max(RARE_CODE * len(index), 4)}
    for first in findings:
        if first.column and (own := many.get((first.column, first.detail))) and own[0] == first.row:
            report.warn(
                "odd value",
                f"Column {first.column.name!r} holds {cell(first.column, first.row)} in "
                f"{len(own):,} rows where the other columns suggest otherwise: if it stands for "
                "no value, replace it with NaN.",
                index.positions[own],
                [first.column.name],
            )
    return [finding for finding in findings if (finding.column, finding.detail) not in many]


def repeated_piles(column: Column) -> list[Pile]:
    """Passing over the columns that repeat no value saves a wide table most of its time."""
    return piles(column) if len(np.unique(column.values)) < len(column.values) else []


def _with_gaps(column: Column, rows: list[int]) -> Column:
    """At these rows, and at the column's codes for missing unless those are rare."""
    codes = [pile.value for pile in repeated_piles(column) if pile.kind == "code"]
    gaps = np.isin(column.values, codes)
    gaps &= gaps.sum() > max(RARE_CODE * len(gaps), 2)
    gaps[rows] = True
    return replace(column, values=np.where(gaps, np.nan, column.values)) if gaps.any() else column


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
    commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    return np.sort(classes[commonest[counts[commonest] >= FEWEST_IN_CLASS]])


def _grouping(column: Column) -> Ints:
    """Its classes from 1, however many. Gaps and rare classes are 0."""
    is_common = np.append(column.counts >= FEWEST_IN_CLASS, False)[column.codes]
    return np.where(is_common, column.codes + 1, 0)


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


def _judge_group(columns: list[Column], groupings: list[Ints], seed: int) -> OddCells:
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
        groupings,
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
        return number_text(expected, _digits(value, expected))
    if column.kind in ("date", "time", "duration"):
        miss = abs(value - expected)
        unit = max(each for each in (1e-6, 1e-3, 1, 60, DAY) if each <= max(miss / 5, 1e-6))
        # Counted from the value, a whole number of days keeps to the column's own time zone.
        expected = value + round((expected - value) / unit) * unit
    return column.texts([value, expected])[1] if not column.levels else column.text(expected)


def _findings(
    column: Column, rows: Ints, expected: Floats, excess: Floats, *, alone: bool
) -> Iterator[Finding]:
    """``excess`` is each row's oddness over the bar, and ``alone`` that no other column varies."""
    source = "a usual value is" if alone else "the other columns suggest"
    is_number = column.kind == "number"
    zeros = int((column.values == 0).sum()) if is_number else 0
    powers = _shared_powers(column.values[rows], expected) if is_number else [0] * len(rows)
    tally = Counter(powers)
    for row, guess, times, power in zip(rows.tolist(), expected, excess, powers, strict=True):
        value = float(column.values[row])
        shown, meant = cell(column, row), expected_text(column, value, guess)
        if is_number:
            shown = number_text(value, _digits(value, guess) + 1)
        if value == 0 and 1 < zeros <= RARE_ZEROS * len(column.values):
            shown += f" here and in {counted(zeros - 1, 'other row')}"
        is_text = column.levels and isinstance(column.levels[int(guess)], str)
        text = f"{title(column)} is {shown}, where {source} {quoted(meant) if is_text else meant}"
        if power:
            text += f": it is {factor_text(power)}, like {counted(tally[power] - 1, 'other row')}"
        yield Finding(
            *("factor" if power else "prediction", row, f"{text}.", math.log2(times)),
            detail=power or value,
            column=column,
            meant=meant,
            expected=guess if is_number else math.nan,
        )


def factor_text(power: int) -> str:
    return f"{figure(10 ** abs(power))} times too {'small' if power > 0 else 'large'}"


def _shared_powers(values: Floats, expected: Floats) -> list[int]:
    """The power of ten that would mend each value and two different ones too, or else 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.nan_to_num(np.log10(expected / values), posinf=0, neginf=0)
    powers = np.where(np.abs(logs - logs.round()) < math.log10(2), logs.round(), 0).astype(int)
    shared = [power for power in set(powers) if len(set(values[powers == power])) > 2]
    return list(np.where(np.isin(powers, shared), powers, 0).tolist())


def _digits(value: float, expected: float) -> int:
    """Three significant digits, or as many as show a tenth of the miss."""
    miss = max(abs(value - expected), 1e-150)
    return int(min(math.log10(max(abs(expected) / miss, 10)) + 2, 9))
