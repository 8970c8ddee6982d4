"""Twins: rows that repeat an earlier row, exactly or nearly."""

from dataclasses import dataclass

import numpy as np

from critickit.arguments import counted, listed
from critickit.auditing.finding import Finding
from critickit.auditing.rows import AuditedRows, NearRows
from critickit.auditing.texts import LONG_TEXT, is_slip
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import row_keys
from critickit.core.nearest_rows import near_repeats, repeats_by_chance
from critickit.data.columns import Column
from critickit.report import Report

#: A near repeat lies within this share of the distance to the rows that follow. Rows of a table
#: often agree in all their classes, and then differ in fewer ways than the table seems to allow.
TABLE_RATIO, VECTOR_RATIO = 0.07, 0.2
#: Twins in a larger share of the rows, and more rows than this, are said once, of the whole data.
COMMON, COMMON_IN_TABLE = (0.1, 10), (0.02, 20)
#: In a table with text, chance explains no repeat unless it would give this many.
CHANCE_REPEATS = 0.1
EXACT, NEAR, CONFLICTING = 0.5, 0.1, 3.0


@dataclass(frozen=True, eq=False)
class Twins:
    earlier: Ints  # for each row, the row that it repeats, or −1
    findings: list[Finding]


def find_twins(audited: AuditedRows, near: NearRows, report: Report) -> Twins:
    count = len(near.copies)
    texts = [column for column in audited.features if column not in audited.measured]
    cells = np.column_stack([near.copies, *(column.values for column in texts)])
    first = _first_copies(cells)
    exact = first != np.arange(count)
    earlier = np.where(exact, first, _near_repeats(audited, near, texts, cells))

    telling = earlier >= 0
    if telling.any() and (chance := _by_chance(audited, earlier, first) & telling).any():
        earlier[chance & ~exact] = -1
        telling &= ~chance
        if repeats := int((chance & exact).sum()):
            report.note(
                f"Passed over {counted(repeats, 'repeated row')}: the columns are so coarse that "
                "chance explains them."
            )
    conflicting = np.zeros(count, bool)
    if (labels := audited.labels) and not audited.quantity:
        conflicting = np.abs(labels.values - labels.values[earlier]) > 0
    limits = [COMMON] if audited.has_vectors else [COMMON, COMMON_IN_TABLE]
    if any(telling.sum() > max(share * count, fewest) for share, fewest in limits):
        report.warn(
            "twins",
            f"{telling.sum():,} of {count:,} rows repeat or nearly repeat an earlier row: if each "
            "should count once, keep those whose twin is −1.",
            audited.index.positions[telling],
        )
        telling &= conflicting
    rows = np.flatnonzero(telling)
    findings = [
        _finding(audited, row, int(earlier[row]), exact[row], conflicting[row])
        for row in rows.tolist()
    ]
    return Twins(earlier, findings)


def _first_copies(cells: Floats) -> Ints:
    """For each row, the first row that equals it, which may be itself."""
    keys = row_keys(cells)
    return np.unique(keys, return_index=True)[1][keys]


def _near_repeats(audited: AuditedRows, near: NearRows, texts: list[Column], cells: Floats) -> Ints:
    """For each row, an earlier one with nearly its point and its texts, or with one typo, or −1."""
    close = near_repeats(near.nearest, VECTOR_RATIO if audited.has_vectors else TABLE_RATIO)
    earlier = np.where(close < 0, -1, near.firsts[close])[near.copies]
    for column in texts:
        earlier[np.abs(column.values - column.values[earlier]) > 0] = -1
    for place, column in enumerate(texts, 1):
        first = _first_copies(np.delete(cells, place, axis=1))
        # Only a pair that the other columns single out, in texts too long to be alike by chance.
        pairs = (np.bincount(first)[first] == 2) & (
            np.abs(column.values - column.values[first]) > 0
        )
        for row in np.flatnonzero(pairs).tolist():
            own, theirs = column.written(row), column.written(first[row])
            if len(theirs) >= LONG_TEXT and is_slip(own, theirs):
                earlier[row] = first[row]
    return earlier


def _by_chance(audited: AuditedRows, earlier: Ints, first: Ints) -> Bools:
    """For each row: whether a repeat of it would be no surprise."""
    if not first.any():
        return np.ones(len(first), bool)
    chance = np.zeros(len(first), bool)
    if not audited.has_vectors:
        # A near repeat is often one cell away from its twin, which says nothing about the columns.
        rows = np.flatnonzero(earlier < 0)
        cells = np.column_stack([column.values[rows] for column in audited.features])
        # People who share a name seldom share a street, whereas close measurements go together.
        listing = audited.features != audited.measured and (earlier >= 0).mean() <= COMMON[0]
        chance[rows] = repeats_by_chance(cells, CHANCE_REPEATS if listing else 0)
    return np.where(earlier[first] < 0, chance[first], chance[earlier[first]])


def _finding(audited: AuditedRows, row: int, other: int, exact: bool, conflicting: bool) -> Finding:
    text = f"It {'repeats' if exact else 'nearly repeats'} row {audited.index.name(other)}"
    seriousness = EXACT if exact else NEAR
    named = [*audited.ids, *filter(None, [audited.quantity])]
    differing = [each.name for each in named if abs(each.values[row] - each.values[other]) > 0]
    if conflicting and (labels := audited.labels):
        own, theirs = map(labels.text, labels.values[[row, other]])
        text += f", but is labelled {own} where that row is {theirs}"
        seriousness += CONFLICTING
    elif exact and differing:
        text += f" in all but {listed(differing)}"
    return Finding("twin", row, f"{text}.", seriousness, (other, conflicting), twin=other)
