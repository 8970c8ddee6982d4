"""Odd values: cells that are outliers in their column or given their row, and outlying rows."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import compress
from math import nan
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from critickit.arguments import counted
from critickit.auditing.cells import witness, writer
from critickit.auditing.far_values import diagnose
from critickit.auditing.finding import Cause, Finding, cell, shown, subject
from critickit.auditing.odd_cells import LOWEST_BAR, odd_cells
from critickit.auditing.rows import AuditedRows, NearRows, common_classes, is_class, is_key
from critickit.auditing.thresholds import FEWEST_VALUES, RARE
from critickit.core import parallel
from critickit.core.arrays import Floats, Ints
from critickit.data.columns import MOST_LEVELS, Column
from critickit.data.formatting import DAY, figure, number_text

#: Columns are judged in groups that are at most about this wide once one-hot encoded.
WIDEST_GROUP = 200
#: Each further column is another chance for a row to seem odd, so beyond so many the bar rises.
USUAL_WIDTH = 30
#: A far row is this many times as far from its neighbours as 95% of rows are from theirs.
FAR_ROW = 2.0


@dataclass(frozen=True, eq=False)
class Values:
    """Each row's oddest cell, and the findings on all bad cells."""

    oddness: Floats
    column: NDArray[np.object_]  # None where no cell was judged
    expected: Floats  # as that column holds its values
    findings: list[Finding]


def judge_cells(audited: AuditedRows, gaps: dict[Column, list[int]], seed: int) -> Values:
    """Predict each cell from its row. Known bad cells count as ``gaps``, and so blame no others."""
    count, columns = len(audited.index), [c for c in audited.measured if c.levels or not is_key(c)]
    columns += filter(None, [audited.quantity])
    sound = {each: _with_gaps(each, gaps.get(each, [])) for each in columns}
    sound = {column: own for column, own in sound.items() if _varies(own)}
    groupings = [_class_codes(each) for each in audited.features if is_class(each)]
    strictness, groups = np.cbrt(max(len(sound) / USUAL_WIDTH, 1)), _groups(sound)

    def judge(group: dict[Column, Column]) -> list[tuple[Column, pd.DataFrame, list[Finding]]]:
        return list(_judge_group(group, groupings, strictness, seed))

    # A single group is run in parallel over its rows, and several are run in parallel by group.
    parts = parallel.run(judge, groups, "Checking values") if groups[1:] else map(judge, groups)
    found = Values(np.zeros(count), np.full(count, None), np.full(count, nan), [])
    for column, cells, findings in (each for part in parts for each in part):
        odder = cells[cells.oddness > found.oddness[cells.row]]
        found.oddness[odder.row], found.expected[odder.row] = odder.oddness, odder.expected
        found.column[odder.row] = column
        found.findings.extend(findings)
    return found


def judge_distances(near: NearRows) -> Values:
    """Score whole rows by their mean distance to the nearest ones."""
    count, distances = len(near.copies), near.nearest.distances
    oddness = distances.mean(axis=1)[near.copies] if distances.size else np.zeros(count)
    usual, bar = np.quantile(oddness, [0.5, 0.95]) * [1, FAR_ROW]
    findings = []
    for row in np.flatnonzero(oddness > bar).tolist():
        text = f"It is {oddness[row] / usual:.1f} times as far from its nearest rows as is usual."
        findings.append(Finding("far", row, text, math.log2(oddness[row] / bar)))
    return Values(oddness, np.full(count, None), np.full(count, nan), findings)


def _with_gaps(column: Column, rows: list[int]) -> Column:
    if not rows:
        return column
    values = column.values.copy()
    values[rows] = nan
    return replace(column, values=values)


def _varies(column: Column) -> bool:
    if is_class(column):
        return len(common_classes(column)) > 1
    present = column.values[~column.missing]
    return len(present) >= FEWEST_VALUES and present.min() < present.max()


def _class_codes(column: Column, most: int | None = None) -> Ints:
    """Each row's place among the common classes, from 1. Gaps and other classes are 0."""
    common = common_classes(column, most)
    return np.where(np.isin(column.values, common), common.searchsorted(column.values) + 1, 0)


def _groups(sound: dict[Column, Column]) -> list[dict[Column, Column]]:
    """Split the columns into runs whose one-hot matrices are about equally wide."""
    widths = np.array([len(common_classes(c)) if is_class(c) else 1 for c in sound.values()])
    count = math.ceil(widths.sum() / WIDEST_GROUP)
    numbers = (widths.cumsum() - widths) * count // max(widths.sum(), 1)
    return [dict(compress(sound.items(), numbers == number)) for number in np.unique(numbers)]


def _judge_group(
    sound: dict[Column, Column], groupings: list[Ints], strictness: float, seed: int
) -> Iterator[tuple[Column, pd.DataFrame, list[Finding]]]:
    """Yield each column with its ``odd_cells`` and findings. ``sound`` has it without bad cells."""
    count = len(next(iter(sound)).values)
    flags = [column for column, own in sound.items() if is_class(own)]
    amounts = [column for column in sound if column not in flags]
    numbers = np.reshape([sound[each].values for each in amounts], (-1, count)).T
    classes = np.array([_class_codes(sound[each], MOST_LEVELS) for each in flags], np.intp)
    far, code, factor = diagnose(numbers, [each.kind != "date" for each in amounts], groupings)
    judged = odd_cells(numbers, classes.reshape(-1, count).T, far, code, strictness, seed)
    for place, column in enumerate(amounts + flags):
        cells = judged[(judged.column == place) & (judged.oddness > 0)].copy()
        if column in flags:
            cells["expected"] = common_classes(sound[column])[cells.expected.astype(int) - 1]
            yield column, cells, list(_odd_classes(column, cells[cells.bad]))
            continue
        usual, own = np.where(far[:, place], nan, numbers[:, place]), (cells.row, place)
        expected = cells.expected.clip(np.nanmin(usual), np.nanmax(usual))
        cells["expected"] = expected if (usual % 1 > 0).any() else expected.round() + 0.0
        # A factor that many far values share counts for more than one that suits a single cell.
        single = cells.factor.mask(code[own] | (column.kind in ("date", "time")))
        cells["factor"] = np.where(np.isnan(factor[own]), single, factor[own])
        bad = cells.assign(far=far[own], code=code[own])[cells.bad]
        usual[bad.row] = nan
        yield column, cells, list(_odd_numbers(column, bad, usual)) if len(bad) else []


def _odd_classes(column: Column, bad: pd.DataFrame) -> Iterator[Finding]:
    """Suggest each bad cell's predicted class, in its commonest spelling."""
    witnesses = {guess: witness(column, guess) for guess in set(bad.expected)}
    for row, guess, oddness in zip(bad.row, bad.expected, bad.oddness, strict=True):
        if guess != column.values[row]:
            like = witnesses[guess]
            text = f"{subject(column, row)}, where the other columns suggest {cell(column, like)}."
            level = math.log2(oddness / LOWEST_BAR)
            yield Finding("prediction", row, text, level, column).suggesting(like)


def _odd_numbers(column: Column, bad: pd.DataFrame, usual: Floats) -> Iterator[Finding]:
    """Explain each bad number or date. ``usual`` is the column with gaps in their place."""
    write, rounded = writer(column), _rounding(column, usual)
    # A factor does not mend 7 in a column of whole numbers, for it would give 0.7.
    exact = column.values[bad.row] * bad.factor
    bad = bad.assign(mended=[rounded(float(f"{each:.15g}")) for each in exact])
    bad["factor"] = bad.factor.where(np.isclose(bad.mended, exact, rtol=RARE, atol=0))
    factors, repeats = Counter(bad.factor), Counter(column.values.tolist())
    low, high = np.nanmin(usual), np.nanmax(usual)
    first, last = (cell(column, int(np.argmax(usual == end))) for end in (low, high))
    within = np.count_nonzero((low <= column.values) & (column.values <= high))
    span = f"{within:,} rows have {first}" + (f" to {last}" if low < high else "")
    each: Any
    for each in bad.itertuples():
        value, guess, meant = float(column.values[each.row]), each.expected, None
        cause: Cause = "far" if each.far else "prediction"
        if each.code:
            others = repeats[value] - 1
            also = f" here and in {counted(others, 'other row')}" if others else ""
            cause, why = "code", f"{also}, where {span}: it may stand for no value"
        elif math.isfinite(each.factor):
            guess, others = each.mended, factors[each.factor] - 1
            also = f", like {counted(others, 'other row')}" if others else ""
            cause, meant = "factor", write(guess)
            why = f", where {shown(meant)} would fit: {_factor_text(each.factor)}{also}"
        elif each.far and not each.predictable:
            why = f", where {span}"
        else:
            meant = write(guess := rounded(rough(column, value, guess)))
            told = column.text(guess) if meant is None else shown(meant)
            why = f", where the other columns suggest {told}"
            # A prediction at an end of the column has been clipped to there.
            meant = meant if each.predictable and guess not in (low, high) else None
        if guess != value:
            text, level = f"{subject(column, each.row)}{why}.", math.log2(each.oddness / LOWEST_BAR)
            yield Finding(cause, each.row, text, level, column, meant, expected=guess)


def _rounding(column: Column, usual: Floats) -> Callable[[float], float]:
    """Round to the decimals that the usual numbers have, even if they were stored as float32."""
    usual, tried = usual[~np.isnan(usual)], range(7) if column.kind == "number" else ()
    slack = 1e-7 * np.abs(usual).clip(max=1e4)
    decimals = next((n for n in tried if (np.abs(usual.round(n) - usual) <= slack).all()), None)
    return lambda value: value if decimals is None else round(value, decimals) + 0.0


def rough(column: Column, value: float, expected: float) -> float:
    """Round a prediction to about a tenth of its distance from the value that it is set against."""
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
