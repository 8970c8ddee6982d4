"""Odd values: cells that their column or their row speaks against, and rows far from all others."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from critickit.arguments import counted
from critickit.auditing.cells import writer
from critickit.auditing.far_values import FEWEST_VALUES, Diagnosis, diagnose, stand_for_gaps
from critickit.auditing.finding import Cause, Finding, cell, shown, subject
from critickit.auditing.odd_cells import LOWEST_BAR, ErrorScales, Judged, odd_cells
from critickit.auditing.rows import AuditedRows, NearRows
from critickit.core import parallel
from critickit.core.arrays import Floats, Ints
from critickit.data.columns import MOST_LEVELS, Column
from critickit.data.formatting import DAY, figure, number_text

#: Columns are judged in groups that take about this many columns of a matrix.
WIDEST_GROUP = 200
#: A class with fewer rows is too rare to say what its rows look like.
FEWEST_IN_CLASS = 5
#: Each further column is another chance for a row to seem odd, so beyond so many the bar rises.
USUAL_WIDTH = 30
#: Predictions are suggested if 95% of them miss by fewer deviations. The median misses by 2.
INFORMATIVE = 1.4
#: A far row is this many times as far from its neighbours as 95% of rows are from theirs.
FAR_ROW = 2.0


@dataclass(frozen=True, eq=False)
class Values:
    """Each row's oddest cell, and all that are bad."""

    oddness: Floats
    column: Ints  # among the columns that were judged, or −1
    expected: Floats  # as that column holds its values
    findings: list[Finding]


def judge_cells(
    columns: list[Column], audited: AuditedRows, gaps: dict[Column, list[int]], seed: int
) -> Values:
    """The cells that are known to be bad count as ``gaps``, so that they blame no others."""
    count = len(audited.index)
    groupings = [_grouping(column) for column in audited.features if column.has_levels]
    sound = (_with_gaps(column, gaps.get(column, [])) for column in columns)
    usable = {place: column for place, column in enumerate(sound) if _varies(column)}
    strictness, groups = np.cbrt(max(len(usable) / USUAL_WIDTH, 1)), _groups(usable)

    def judge(group: list[int]) -> Values:
        pairs = {columns[place]: usable[place] for place in group}
        return _judge_group(pairs, groupings, strictness, seed)

    # One group shares out its rows among the threads, and many groups share out themselves.
    parts = parallel.run(judge, groups, "Checking values") if groups[1:] else map(judge, groups)
    found = Values(np.zeros(count), np.full(count, -1), np.full(count, nan), [])
    for group, part in zip(groups, parts, strict=True):
        odder = part.oddness > found.oddness
        found.oddness[odder], found.expected[odder] = part.oddness[odder], part.expected[odder]
        found.column[odder] = np.array(group)[part.column[odder]]
        found.findings.extend(part.findings)
    return found


def judge_distances(near: NearRows) -> Values:
    count, distances = len(near.copies), near.nearest.distances
    oddness = distances.mean(axis=1)[near.copies] if distances.size else np.zeros(count)
    usual, bar = np.quantile(oddness, [0.5, 0.95]) * [1, FAR_ROW]
    findings = [
        Finding(
            "far",
            row,
            f"It is {oddness[row] / usual:.1f} times as far from its nearest rows as is usual.",
            float(np.log2(oddness[row] / bar)),
        )
        for row in np.flatnonzero(oddness > bar).tolist()
    ]
    return Values(oddness, np.full(count, -1), np.full(count, nan), findings)


def _with_gaps(column: Column, rows: list[int]) -> Column:
    if not rows:
        return column
    values = column.values.copy()
    values[rows] = nan
    return replace(column, values=values)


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


def _judge_group(
    sound: dict[Column, Column], groupings: list[Ints], strictness: float, seed: int
) -> Values:
    """``sound`` has each column without its bad cells."""
    count = len(next(iter(sound)).values)
    amounts = [column for column in sound.values() if not _is_class(column)]
    flags = list(sound.values())[len(amounts) :]
    common = list(map(_common_classes, flags))
    codes = [
        np.where(np.isin(column.values, kept), np.searchsorted(kept, column.values) + 1, 0)
        for column, kept in zip(flags, common, strict=True)
    ]
    numbers = np.array([column.values for column in amounts]).reshape(-1, count).T
    diagnoses = _diagnoses(amounts, numbers, [*groupings, *codes])
    far = np.array([each.far for each in diagnoses], bool).reshape(-1, count).T
    faulty = np.array([each.code for each in diagnoses], bool).reshape(-1, count).T
    classes = np.array(codes, np.intp).reshape(-1, count).T
    found = odd_cells(numbers, classes, far, faulty, strictness, seed)

    def in_own_units(judged: Judged) -> Floats:
        expected = judged.expected.copy()
        for place in np.unique(judged.columns[judged.oddness > 0]).tolist():
            own = (judged.columns == place) & (judged.oddness > 0)
            if place >= len(amounts):
                expected[own] = common[place - len(amounts)][expected[own].astype(np.intp) - 1]
            else:
                usual = numbers[~far[:, place], place]
                guess = found.scales.scaler.of(np.array([place])).undo(expected[own])
                guess = guess.clip(np.nanmin(usual), np.nanmax(usual))
                expected[own] = guess if (usual % 1 > 0).any() else guess.round() + 0.0
        return expected

    findings: list[Finding] = []
    bad, guesses, columns = found.bad, in_own_units(found.bad), list(sound)
    for place in np.unique(bad.columns).tolist():
        own = np.flatnonzero(bad.columns == place)
        cells = Judged(bad.rows[own], bad.columns[own], bad.oddness[own], bad.expected[own])
        if place >= len(amounts):
            findings += _odd_classes(columns[place], cells, guesses[own])
        else:
            odd = OddNumbers(
                columns[place], numbers[:, place], diagnoses[place], cells, found.scales
            )
            findings += odd.findings(guesses[own])
    return Values(found.oddest.oddness, found.oddest.columns, in_own_units(found.oddest), findings)


def _diagnoses(columns: list[Column], numbers: Floats, groupings: list[Ints]) -> list[Diagnosis]:
    """One for each column. Zeros that the other columns account for are true zeros."""
    found = [diagnose(each.values, groupings, amount=each.kind != "date") for each in columns]
    codes = np.array([each.code for each in found], bool).reshape(-1, len(numbers)).T
    zeros = codes & (numbers == 0)
    if zeros.any():
        ranks = pd.DataFrame(np.where(zeros, nan, numbers)).rank(pct=True)
        centred = (ranks - ranks.mean()).fillna(0).to_numpy()
        for place in np.flatnonzero(zeros.any(axis=0)).tolist():
            if not stand_for_gaps(numbers[:, place], centred, place, groupings):
                own = zeros[:, place]
                found[place].far[own] = found[place].code[own] = False
    return found


def _odd_classes(column: Column, cells: Judged, guesses: Floats) -> Iterator[Finding]:
    write = writer(column)
    for row, guess, oddness in zip(cells.rows.tolist(), guesses, cells.oddness, strict=True):
        meant, number = write(float(guess)), guess if column.kind == "number" else nan
        text = f"{subject(column, row)}, where the other columns suggest {shown(meant)}."
        if guess != column.values[row]:
            level = _seriousness(oddness)
            yield Finding("prediction", row, text, level, column, meant, expected=number)


@dataclass(frozen=True, eq=False)
class OddNumbers:
    """The bad cells of one column of numbers or dates."""

    column: Column
    values: Floats  # with gaps where other checks have found fault
    diagnosis: Diagnosis
    cells: Judged
    scales: ErrorScales

    def findings(self, guesses: Floats) -> Iterator[Finding]:
        column, cells = self.column, self.cells
        cases = zip(cells.rows.tolist(), guesses, self._factors, cells.oddness, strict=True)
        for row, predicted, factor, oddness in cases:
            cause, why, guess, meant = self._explained(row, float(predicted), float(factor))
            text, number = (
                f"{subject(column, row)}{why}.",
                guess if column.kind == "number" else nan,
            )
            if guess != self.values[row]:
                yield Finding(
                    cause, row, text, _seriousness(oddness), column, meant, expected=number
                )

    def _explained(self, row: int, guess: float, factor: float) -> tuple[Cause, str, float, Any]:
        """The cause, the rest of the sentence, the likeliest value, and the suggestion."""
        value = float(self.values[row])
        if self.diagnosis.code[row]:
            others = self._repeats[value] - 1
            also = f" here and in {counted(others, 'other row')}" if others else ""
            return "code", f"{also}, where {self._range}: it may stand for no value", guess, None
        if math.isfinite(factor):
            guess, others = self._rounded(float(f"{value * factor:.15g}")), self._tally[factor] - 1
            meant, also = (
                self._write(guess),
                f", like {counted(others, 'other row')}" if others else "",
            )
            why = f", where {shown(meant)} would fit: {_factor_text(factor)}{also}"
            return "factor", why, guess, meant
        cause: Cause = "far" if self.diagnosis.far[row] else "prediction"
        informative = self.scales.tolerance[self.cells.columns[0]] < INFORMATIVE
        if cause == "far" and not informative:
            return cause, f", where {self._range}", guess, None
        guess = self._rounded(rough(self.column, value, guess))
        meant = self._write(guess)
        told = self.column.text(guess) if meant is None else shown(meant)
        why = f", where the other columns suggest {told}"
        # A prediction at an end of the column has been cut back to there.
        return cause, why, guess, meant if informative and guess not in self._ends else None

    @cached_property
    def _factors(self) -> Floats:
        """That of the column's diagnosis, or else the one that suits the cell's own prediction."""
        cells, shared = self.cells, self.diagnosis.factor[self.cells.rows]
        own = self.scales.factors(cells.columns, self.values[cells.rows], cells.expected)
        own[self.diagnosis.code[cells.rows] | (self.column.kind in ("date", "time"))] = nan
        return np.where(np.isnan(shared), own, shared)

    @cached_property
    def _tally(self) -> Counter[float]:
        return Counter(self._factors.tolist())

    @cached_property
    def _repeats(self) -> Counter[float]:
        return Counter(self.column.values.tolist())

    @cached_property
    def _usual(self) -> Floats:
        usual = np.where(self.diagnosis.far, nan, self.values)
        usual[self.cells.rows] = nan
        return usual

    @cached_property
    def _ends(self) -> tuple[float, float]:
        return np.nanmin(self._usual), np.nanmax(self._usual)

    @cached_property
    def _range(self) -> str:
        low, high = self._ends
        count = np.count_nonzero((low <= self.column.values) & (self.column.values <= high))
        first, last = (cell(self.column, int(np.argmax(self._usual == end))) for end in (low, high))
        return f"{count:,} rows have {first}" + (f" to {last}" if low < high else "")

    @cached_property
    def _write(self) -> Callable[[float], Any]:
        return writer(self.column)

    @cached_property
    def _decimals(self) -> int | None:
        """Those that the column's numbers have, even if they were stored in single precision."""
        usual = self._usual[~np.isnan(self._usual)]
        tried = range(7) if self.column.kind == "number" else ()
        slack = 1e-7 * np.abs(usual).clip(max=1e4)
        return next((n for n in tried if (np.abs(usual.round(n) - usual) <= slack).all()), None)

    def _rounded(self, value: float) -> float:
        return value if self._decimals is None else round(value, self._decimals) + 0.0


def rough(column: Column, value: float, expected: float) -> float:
    """A prediction with no more digits than it deserves, and enough to tell it from the value."""
    miss = max(abs(value - expected), 1e-150)
    if column.kind == "number":
        digits = min(math.log10(max(abs(expected) / miss, 10)) + 2, 9)
        return float(number_text(expected, int(digits)))
    if column.levels or column.kind == "boolean":
        return expected
    unit = max(each for each in (1e-6, 1e-3, 1, 60, DAY) if each <= max(miss / 5, 1e-6))
    # Counted from the value, a whole number of days keeps to the column's own time zone.
    return value + round((expected - value) / unit) * unit


def _factor_text(factor: float) -> str:
    if factor < 0:
        return "it has the wrong sign"
    return f"it is {figure(max(factor, 1 / factor))} times too {'small' if factor > 1 else 'large'}"


def _seriousness(oddness: float) -> float:
    return math.log2(oddness / LOWEST_BAR)
