"""Twins: rows that repeat an earlier row, exactly or nearly."""

from dataclasses import dataclass

import numpy as np

from critickit.arguments import counted, listed
from critickit.auditing.finding import Finding, row_name
from critickit.auditing.rows import AuditedRows, NearRows
from critickit.core.arrays import Bools, Ints
from critickit.core.audit.nearest_rows import near_repeats, repeats_by_chance
from critickit.report import Report

#: A near repeat lies within this share of the distance to the rows that follow. Rows of a table
#: often agree in all their classes, and then differ in fewer ways than the table seems to allow.
TABLE_RATIO, VECTOR_RATIO = 0.07, 0.2
#: When a larger share of the rows are twins, that is said once, of the whole table.
COMMON = 0.1
FEW = 10
EXACT, NEAR, CONFLICTING = 0.5, 0.1, 3.0


@dataclass(frozen=True, eq=False)
class Twins:
    earlier: Ints  # for each row, the row that it repeats, or −1
    findings: list[Finding]


def find_twins(audited: AuditedRows, near: NearRows, report: Report) -> Twins:
    count = len(near.copies)
    exact = near.firsts[near.copies] != np.arange(count)
    close = near_repeats(near.nearest, VECTOR_RATIO if audited.has_vectors else TABLE_RATIO)
    earlier = np.where(exact, near.firsts[near.copies], -1)
    earlier[near.firsts[close >= 0]] = near.firsts[close[close >= 0]]

    telling = earlier >= 0
    if telling.any() and (chance := _by_chance(audited, near, close)[near.copies] & telling).any():
        earlier[chance & ~exact] = -1
        telling &= ~chance
        if repeats := int((chance & exact).sum()):
            report.note(
                f"Passed over {counted(repeats, 'repeated row')}: the columns are so coarse that "
                "chance explains them."
            )
    conflicting = np.zeros(count, bool)
    if labels := audited.labels:
        conflicting = np.abs(labels.values - labels.values[earlier]) > 0
    if telling.sum() > max(COMMON * count, FEW):
        report.warn(
            "twins",
            f"{telling.sum():,} of {count:,} rows repeat or nearly repeat an earlier row: if each "
            "should count once, keep those whose twin is −1.",
            audited.index.positions[telling],
        )
        telling &= conflicting
    rows = np.flatnonzero(telling)
    unread = _unread_differences(audited, rows, earlier[rows])
    findings = [
        _finding(audited, row, int(earlier[row]), exact[row], conflicting[row], names)
        for row, names in zip(rows.tolist(), unread, strict=True)
    ]
    return Twins(earlier, findings)


def _by_chance(audited: AuditedRows, near: NearRows, close: Ints) -> Bools:
    """For each different row. ``close`` holds the near repeats among them."""
    if len(near.firsts) < 2:
        return np.ones(1, bool)
    if audited.has_vectors:
        return np.zeros(len(near.firsts), bool)
    # A near repeat is often one cell away from its twin, which says nothing about the columns.
    rows, chance = near.firsts[close < 0], np.zeros(len(close), bool)
    chance[close < 0] = repeats_by_chance(
        np.column_stack([c.values[rows] for c in audited.columns])
    )
    return np.where(close < 0, chance, chance[close])


def _finding(
    audited: AuditedRows, row: int, other: int, exact: bool, conflicting: bool, unread: list[object]
) -> Finding:
    text = f"It {'repeats' if exact else 'nearly repeats'} {row_name(audited.index, other)}"
    seriousness = EXACT if exact else NEAR
    if conflicting and (labels := audited.labels):
        own, theirs = map(labels.text, labels.values[[row, other]])
        text += f", but is labelled {own} where that row is {theirs}"
        seriousness += CONFLICTING
    elif exact and unread:
        text += f" in all but {listed(unread)}"
    return Finding("twin", row, f"{text}.", seriousness, ("twin", other, conflicting))


def _unread_differences(audited: AuditedRows, rows: Ints, others: Ints) -> list[list[object]]:
    """For each pair, the names and free texts in which it differs. Row numbers are no news."""
    if audited.unread is None:
        return [[] for _ in rows]
    texts, positions = audited.unread.select_dtypes(exclude="number"), audited.index.positions
    own, theirs = (texts.iloc[positions[each]].map(str).to_numpy() for each in (rows, others))
    return [texts.columns[differing].tolist() for differing in own != theirs]
