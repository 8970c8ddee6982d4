"""Columns that can be read, but probably do not say what their owner thinks."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np
import pandas as pd

from critickit.arguments import counted, joined
from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import VALUES_PER_BLOCK
from critickit.core.parallel import slices
from critickit.data.columns import Column
from critickit.data.conversions import Dates
from critickit.data.formatting import columns_that
from critickit.data.frames import EDGE_ROWS
from critickit.data.matrices import whole_column
from critickit.data.outliers import FEWEST_ROWS, dense_sample
from critickit.data.series import read_column
from critickit.data.tables import Role, Table
from critickit.data.texts import are_numbers, disguise, is_placeholder
from critickit.report import Doubt, Report

MOST_SHOWN = 3
MOST_SPELT_LEVELS = 10_000
#: So many rows show which way time runs.
FIRST_ROWS = 100
_TIME_NAME = re.compile(r"(?i)year|date|time|timestamp")
_WANTED = {"date": "a date", "time": "a time of day"}
#: Surveys use a few codes side by side: 97, 98 and 99.
MOST_CODES = 3
NEIGHBOURS = 5
#: Among fewer values, such as doses that double, the last one often lies far out.
FEWEST_OTHERS = 10
MOST_SCREENED_ROWS = 10_000
#: Values that people and programs choose for a code.
_USUAL_CODE = re.compile(r"-?(9+[6-9]?|99+\.9+|9{2,}0+|8{2,}|7{2,}|3276[78]|65535|214748364[78])")


@dataclass(frozen=True)
class Pile:
    """Values piled up at the end of a column: a cap, or a code that stands for "missing"."""

    kind: Literal["code", "cap"]
    value: float


def check(table: Table, features: Sequence[Column], missing: str, report: Report) -> None:
    """Raise what reading found, and what is untidy in these features and in the table's roles."""
    labels = table.roles.get("labels", [])
    measured = [c for role, own in table.roles.items() if not Role.named(role).single for c in own]
    columns = list({each.name: each for each in (*measured, *features)}.values())
    warn_of_strays(columns, table, missing, report)
    report.notes += table.report.notes
    disguises = {
        each: hidden
        for each in columns
        if each.kind == "text" and (hidden := disguise(each.levels))
    }
    classes = [each for each in (*columns, *labels) if each not in disguises]
    found = [*_code_doubts(columns), *_disguise_doubts(disguises), _spelling_doubt(classes)]
    for doubt in (*table.report.doubts, *filter(None, found)):
        report.add(replace(doubt, positions=table.index.positions[doubt.positions]))


def warn_of_strays(columns: Sequence[Column], table: Table, missing: str, report: Report) -> None:
    if missing == "raise" and (doubt := stray_doubt(columns)):
        raise ValueError(f"{doubt.text} With missing='drop', such a value counts as missing.")
    if doubt := stray_doubt(columns, " Such a value counts as missing."):
        report.add(replace(doubt, positions=table.index.positions[doubt.positions]))


def stray_doubt(columns: Sequence[Column], fate: str = "") -> Doubt | None:
    """One warning for all the words and infinities that stand among numbers or dates."""
    if not (strays := [column.strays for column in columns if column.strays]):
        return None
    rows = np.flatnonzero(np.any([~each.missing for each in strays], axis=0))
    values = [level for each in strays for level in each.levels]
    words = [each for each in values if isinstance(each, str) and not is_placeholder(each)]
    remedy = "Correct it, or replace it with NaN."
    if words and rows[-1] < EDGE_ROWS:
        remedy = (
            f"If the row at position {rows[0]} holds units or a header, skip it when you read the "
            "file (pandas.read_csv has skiprows=). If not, correct it."
        )
    elif words and rows[0] >= len(strays[0].values) - EDGE_ROWS:
        remedy = f"If the row at position {rows[0]} is a footer, drop it. If not, correct it."
    elif are_numbers(words)[0].any():
        remedy = "Correct it (pandas.read_csv has thousands= and decimal=)."
    wanted = {_WANTED.get(each.kind, "a finite number") for each in columns if each.strays}
    found, due = joined(map(_quoted_strays, strays), MOST_SHOWN), joined(sorted(wanted), word="or")
    text = f"Found {found}, where {due} belongs.{fate} {remedy}"
    return Doubt("stray", text, rows, tuple(each.name for each in strays))


def warn_of_codes_in_matrix(matrix: Matrix, names: Sequence[Hashable], report: Report) -> None:
    """Only the columns in which a sample shows a code are read whole."""
    if (sample := dense_sample(matrix)) is None:
        return
    suspects = [
        Column(names[place], "number", whole_column(matrix, place))
        for place in np.flatnonzero(_may_hold_codes(sample)).tolist()
        if _codes(Column(names[place], "number", sample[:, place]))
    ]
    for doubt in _code_doubts(suspects):
        report.add(doubt)


def _quoted_strays(strays: Column) -> str:
    counts = strays.counts
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    quoted = joined((repr(strays.levels[code]) for code in commonest), MOST_SHOWN)
    return f"{quoted} in {counted(int(counts.sum()), 'row')} of column {strays.name!r}"


def _disguise_doubts(disguises: dict[Column, tuple[str, str, str]]) -> list[Doubt]:
    by_kind: dict[str, list[Column]] = defaultdict(list)
    for column, (kind, _, _) in disguises.items():
        by_kind[kind].append(column)
    doubts = []
    for columns in by_kind.values():
        names, (kind, example, remedy) = [each.name for each in columns], disguises[columns[0]]
        unrelated = "as unrelated classes, but"
        subject = columns_that(names, f"counts {unrelated} holds", f"count {unrelated} hold")
        text = f"{subject} {kind} ({example!r}). {remedy}"
        doubts.append(Doubt("text", text, columns=tuple(names)))
    return doubts


def _spelling_doubt(columns: Sequence[Column]) -> Doubt | None:
    variants = {column: groups for column in columns if (groups := _spellings(column))}
    if not variants:
        return None
    shown = [
        _spelt_out([column.levels[code] for code in codes])
        for column, groups in variants.items()
        for codes in groups
    ]
    rarer = [
        np.isin(column.codes, [code for codes in groups for code in codes[1:]])
        for column, groups in variants.items()
    ]
    names, rest = [column.name for column in variants], len(shown) - MOST_SHOWN
    subject = columns_that(names, "has", "have")
    return Doubt(
        "spellings",
        f"{subject} classes that differ only in capitals, spaces or small marks "
        f"({'; '.join(shown[:MOST_SHOWN])}{f'; and {rest:,} more' * (rest > 0)}): if "
        "they mean the same, give them one spelling (Series.replace).",
        np.flatnonzero(np.any(rarer, axis=0)),
        tuple(names),
    )


def _spellings(column: Column) -> list[list[int]]:
    """The codes of classes that differ only in small ways, each group with its commonest first."""
    if not 1 < len(column.levels) <= MOST_SPELT_LEVELS:
        return []
    alike = defaultdict(list)
    for code, level in enumerate(column.levels):
        alike[_plainly(str(level))].append(code)
    groups = [codes for codes in alike.values() if len(codes) > 1]
    counts = column.counts
    return [sorted(codes, key=lambda code: -counts[code]) for codes in groups]


def _plainly(text: str) -> str:
    """Without capitals, invisible characters, extra spaces or a closing full stop."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    visible = spaced if spaced.isprintable() else "".join(filter(str.isprintable, spaced))
    return visible.removesuffix(".") or visible


def _spelt_out(levels: list[object]) -> str:
    """Accents that are stored in two ways look alike, so they are shown by their escapes."""
    look_alike = len({unicodedata.normalize("NFC", repr(each)) for each in levels}) < len(levels)
    return " and ".join(map(ascii if look_alike else repr, levels[:5]))


def _code_doubts(columns: Sequence[Column]) -> list[Doubt]:
    numbers = [column for column in columns if not column.levels and column.values.ndim == 1]
    holders: dict[Pile, list[Column]] = defaultdict(list)
    rows = len(numbers[0].values) if numbers else 1
    for part in slices(len(numbers), max(VALUES_PER_BLOCK // rows, 1)):
        block = np.array([column.values for column in numbers[part]]).T
        for column in compress(numbers[part], _may_hold_codes(block)):
            for pile in _codes(column):
                holders[pile].append(column)
    return [doubt_about(pile, having) for pile, having in holders.items()]


def _codes(column: Column) -> list[Pile]:
    return [pile for pile in piles(column) if pile.kind == "code"]


def piles(column: Column) -> list[Pile]:
    """The codes at either end of a column or, at an end that has none, its cap."""
    if column.kind not in ("number", "date", "duration"):
        return []
    values, counts = np.unique(column.values[~column.missing], return_counts=True)
    if counts.sum() < FEWEST_ROWS or len(values) < 4:
        return []
    return [*_at_end(values, counts), *_at_end(values[::-1], counts[::-1])]


def _may_hold_codes(block: Floats) -> Bools:
    """Rules out most columns at once: a code lies beyond a wide gap, or alone below 0."""
    low, high = np.fmin.reduce(block), np.fmax.reduce(block)
    some = block[:: max(len(block) // MOST_SCREENED_ROWS, 1)]
    ordered = np.sort(np.vstack([low, high, some]), axis=0)
    steps = np.nan_to_num(np.diff(ordered, axis=0), copy=False)
    distinct = np.count_nonzero(steps, axis=0) + 1
    wide_gap = steps.max(axis=0) > 0.2 * (high - low)
    small_counts = (distinct <= FEWEST_OTHERS) & (low >= 0) & (high < 9)
    below_zero = (low < 0) & (low % 1 == 0)
    below_zero &= np.count_nonzero(steps * (ordered[:-1] < 0), axis=0) <= MOST_CODES
    return np.asarray((wide_gap & ~small_counts) | below_zero)


def doubt_about(pile: Pile, columns: list[Column]) -> Doubt:
    """One warning for all the columns that have this pile."""
    names = [column.name for column in columns]
    rows = np.flatnonzero(np.any([column.values == pile.value for column in columns], axis=0))
    subject = columns_that(names, "holds", "hold")
    found = f"{subject} {columns[0].text(pile.value)} in {counted(len(rows), 'row')}"
    if pile.kind == "code":
        text = (
            f"{found}, far from the other values, like a code for a missing value: if it is one, "
            "replace it with NaN."
        )
    else:
        text = (
            f"{found}, far more than any value near it, and nothing beyond, like a cap: if it is "
            "one, the true values of those rows lie further out."
        )
    return Doubt(pile.kind, text, rows, tuple(names))


def _at_end(values: Floats, counts: Ints) -> Iterator[Pile]:
    """``values`` are distinct, and run from one end of the column inwards."""
    for size in range(min(MOST_CODES, len(values) - 3), 0, -1):
        end, rest = values[:size].tolist(), (values[size:], counts[size:])
        plausible = size == 1 or all(_is_usual(value) or -9 <= value < 0 for value in end)
        if plausible and all(_is_code(end[i], counts[i], *rest) for i in range(size)):
            yield from (Pile("code", value) for value in end)
            return
    if _is_cap(values, counts):
        yield Pile("cap", float(values[0]))


def _is_usual(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(f"{value:.12g}"))


def _is_code(value: float, count: int, rest: Floats, counts: Ints) -> bool:
    # The far end of the rest may hold outliers or codes of its own.
    far_end = rest[max(int(counts.cumsum().searchsorted(0.85 * counts.sum())), 2)]
    distance = abs(rest[0] - value) / abs(far_end - rest[0])
    alone_below_zero = value < 0 <= min(rest[0], rest[-1]) and value % 1 == 0
    if _is_usual(value):
        return bool(alone_below_zero or distance > (1 if count > 1 else 3))
    beside = counts[:NEIGHBOURS].mean()
    if count < 3 or count <= beside or len(rest) < FEWEST_OTHERS:
        return False
    return bool(distance > 3 or (alone_below_zero and (distance > 0.25 or count > 5 * beside)))


def _is_cap(values: Floats, counts: Ints) -> bool:
    # Counts, shares and percentages end at these by their nature.
    if abs(values[0]) in (0, 1, 100) or len(values) < 20:
        return False
    beside = counts[1 : 1 + 2 * NEIGHBOURS].max()
    return bool(counts[0] >= max(10, 0.005 * counts.sum(), 5 * beside))


def check_time_order(table: Table, report: Report) -> None:
    """A lag counts rows, so dates must rise along them: the index's, or else some column's."""
    index = table.index.given[:FIRST_ROWS]
    levels = map(index.get_level_values, range(index.nlevels))
    labels = [read_column(pd.Series(each), each.name) for each in levels]
    in_index = _shares_backwards(labels, kinds=("date", "duration"))
    shares = in_index or _shares_backwards(table.take(np.arange(len(index))).read(table.all_names))
    # Dates in a column may be anything, such as birthdays, so only a clear order counts there.
    if shares and (share := min(shares.values())) > (0.25 if in_index else 0.9):
        name = next(iter(shares))
        dates = "The dates of the index" if in_index else f"The dates in {name!r}"
        fault = "are out of order, so a lag pairs unrelated times"
        if share > 0.75:
            fault = "run from newest to oldest, so a lag looks ahead and swaps cause and effect"
        text = f"{dates} {fault}: sort the rows from oldest to newest."
        report.warn("time order", text, columns=() if in_index else [name])


def _shares_backwards(
    columns: list[Column], kinds: Sequence[str] = ("date",)
) -> dict[Hashable, float]:
    """For each column of dates, the share of its steps that go back in time."""
    shares: dict[Hashable, float] = {}
    for column in columns:
        formats = Dates.of(column) if column.kind == "text" else []
        dates = formats[0].apply(column) if formats else column
        named = dates.kind == "number" and _TIME_NAME.fullmatch(str(dates.name))
        if dates.kind in kinds or named:
            steps = np.diff(dates.values[~dates.missing])
            if steps.any():
                shares[column.name] = float(np.mean(steps[steps != 0] < 0))
    return shares
