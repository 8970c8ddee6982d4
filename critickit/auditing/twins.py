"""Twins: rows that repeat an earlier row, exactly or nearly."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from critickit.arguments import counted, listed
from critickit.auditing.finding import Finding, subject
from critickit.auditing.rows import AuditedRows, NearRows
from critickit.auditing.spellings import LONG_TEXT, is_slip
from critickit.auditing.texts import blanks
from critickit.auditing.thresholds import FEWEST_VALUES, SEVERAL, UNLIKELY, few
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import row_keys
from critickit.core.nearest_rows import NearestRows
from critickit.data import texts
from critickit.data.columns import Column
from critickit.data.contents import has_id_name
from critickit.data.copies import FEWEST_REPEATED, find_copies
from critickit.report import Report

#: A near repeat lies within this share of the distance to the rows that follow. Rows of a table
#: often agree in all their classes, and then differ in fewer ways than the table seems to allow.
TABLE_RATIO, VECTOR_RATIO = 0.07, 0.2
#: In a table with text, repeats are put down to chance only if at least this many are expected.
CHANCE_REPEATS = 0.1
#: The seriousness of each kind of twin. Labels that conflict add to it.
EXACT, NEAR, CONFLICTING = 0.5, 0.1, 3.0
#: A table is coarse when this share of its different rows are one cell away from another.
COARSE_SHARE = 0.1
_NUMBERING_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|key|ref|sku|uuid)$|[\W_](number|code)$")


@dataclass(frozen=True, eq=False)
class Twins:
    earlier: Ints  # for each row, the row that it repeats, or −1
    originals: Ints  # for each row, the row that it is an exact copy of, or itself
    findings: list[Finding]


def find_twins(audited: AuditedRows, near: NearRows, report: Report) -> Twins:
    """Find exact and near duplicates. Those that chance explains get a note, and no finding."""
    rows = np.arange(len(near.copies))
    names = [column for column in audited.features if column not in audited.measured]
    cells = np.column_stack([near.copies, *(column.values for column in names)])
    first = _first_copies(cells)
    exact = first != rows
    earlier = np.where(exact, first, _near_repeats(audited, near, names, cells))
    if not (earlier >= 0).any():
        return Twins(earlier, rows, [])

    # A repeat of a row's ID too is never chance.
    keys = (each.values[~exact] for each in audited.checked if each.content in ("id", "key"))
    same_id = exact & any(len(np.unique(own)) == len(own) for own in keys)
    for column in audited.ids:
        same_id &= ~_differs(column, first)
    copies = _copies(audited, first)
    chance = _by_chance(audited, earlier, first) | _are_sparse(audited.features)
    if copies is not None:
        chance |= exact & ((copies == rows) | _are_frequencies(first))
    chance &= (earlier >= 0) & ~same_id
    earlier[chance & ~exact] = -1
    telling = (earlier >= 0) & ~chance
    originals = np.where(telling & exact, first, rows) if copies is None else copies
    if repeats := int((chance & exact).sum()):
        report.note(f"Passed over {counted(repeats, 'repeated row')}, which chance explains.")

    labels = None if audited.quantity else audited.labels
    conflicting = _differs(labels, earlier) if labels else np.zeros(len(rows), bool)
    if (close := int((telling & ~exact).sum())) > few(len(rows)):
        report.note(f"Passed over {close:,} rows that are nearly another: that is usual here.")
        telling &= exact | conflicting
    findings = [
        _finding(audited, row, int(earlier[row]), exact[row], conflicting[row], same_id[row])
        for row in np.flatnonzero(telling).tolist()
    ]
    return Twins(earlier, originals, findings)


def _are_frequencies(first: Ints) -> bool:
    """Whether some records repeat often while most never do. Rows copied by mistake form pairs."""
    sizes = np.bincount(first)
    sizes = sizes[sizes > 0]
    repeats, beyond_pairs = (sizes - 1).sum(), (sizes[sizes > 2] - 1).sum()
    return bool(np.median(sizes) == 1 and SEVERAL * beyond_pairs > repeats)


def _differs(column: Column, others: Ints) -> Bools:
    """For each row: whether it and the other row have different values. A gap differs from none."""
    return np.asarray(np.abs(column.values - column.values[others]) > 0)


def _first_copies(cells: Floats) -> Ints:
    """For each row, the first row that equals it, which may be itself."""
    keys = row_keys(cells)
    return np.unique(keys, return_index=True)[1][keys]


def _near_repeats(audited: AuditedRows, near: NearRows, names: list[Column], cells: Floats) -> Ints:
    """For each row, an earlier one with nearly its point and its texts, or with one typo, or −1."""
    close = _close_pairs(near.nearest, VECTOR_RATIO if audited.has_vectors else TABLE_RATIO)
    earlier = np.where(close < 0, -1, near.firsts[close])[near.copies]
    for column in names:
        earlier[_differs(column, earlier)] = -1
    for place, column in enumerate(names, 1):
        first = _first_copies(np.delete(cells, place, axis=1))
        # Only a pair that the other columns single out, in texts too long to be alike by chance.
        pairs = (np.bincount(first)[first] == 2) & _differs(column, first)
        for row in np.flatnonzero(pairs).tolist():
            own, theirs = column.written(row), column.written(first[row])
            if len(theirs) >= LONG_TEXT and is_slip(own, theirs):
                earlier[row] = first[row]
    return earlier


def _by_chance(audited: AuditedRows, earlier: Ints, first: Ints) -> Bools:
    """For each row: whether chance alone could plausibly produce a duplicate of it."""
    if len(np.unique(first)) < FEWEST_REPEATED:
        return np.ones(len(first), bool)
    chance = np.zeros(len(first), bool)
    if not audited.has_vectors:
        # A near repeat is often one cell away from its twin, which says nothing about the columns.
        rows = np.flatnonzero(earlier < 0)
        cells = np.column_stack([column.values[rows] for column in audited.features])
        # People who share a name seldom share a street, whereas close measurements go together.
        has_text = audited.features != audited.measured
        chance[rows] = repeats_by_chance(cells, CHANCE_REPEATS if has_text else 0)
        # Columns that go together repeat a record more often than independent ones would.
        shares = (np.unique(own, return_counts=True)[1] / len(own) for own in cells.T)
        expected = np.prod([each @ each for each in shares]) * len(rows) ** 2 / 2
        chance |= not has_text and expected > 2 * UNLIKELY * (len(first) - len(rows))
    return np.where(earlier[first] < 0, chance[first], chance[earlier[first]])


def _are_sparse(columns: list[Column]) -> Bools | bool:
    """The rows with only one or two values besides gaps and zeros, which easily match by chance."""
    filled = sum(np.abs(each.values + bool(each.levels)) > 0 for each in columns)
    return filled < min(SEVERAL, np.median(filled))


def _copies(audited: AuditedRows, first: Ints) -> Ints | None:
    """Each row's original by ``find_copies``, or None if too few records repeat for its test."""
    rows = np.arange(len(first))
    if audited.has_vectors or len(np.unique(first[first != rows])) < FEWEST_REPEATED:
        return None
    records = find_copies(audited.features)
    return rows if records is None else _first_copies(records[:, None].astype(float))


def _finding(
    audited: AuditedRows, row: int, other: int, exact: bool, conflicting: bool, same_id: bool
) -> Finding:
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
    sure = bool(same_id and not (differing or conflicting))
    return Finding("twin", row, f"{text}.", seriousness, sure=sure, twin=other)


def shared_ids(audited: AuditedRows, twins: Twins) -> Iterator[Finding]:
    """Rows that have an earlier row's ID, in a column where nearly every row has its own."""
    for column in filter(_identifies, [*audited.ids, *audited.features]):
        rows = np.flatnonzero(~column.missing & ~blanks(column) & (twins.earlier < 0))
        first = rows[_first_copies(column.values[rows, None])]
        later = rows != first
        if not 0 < later.sum() <= min(few(len(rows)), len(rows) / FEWEST_VALUES):
            continue
        alone = int(np.count_nonzero(pd.Series(column.typed.values).value_counts() == 1))
        for row, other in zip(rows[later].tolist(), first[later].tolist(), strict=True):
            text = (
                f"{subject(column, row)}, as in row {audited.index.name(other)}, "
                f"though the two rows differ and {alone:,} others each have their own."
            )
            yield Finding("id", row, text, 1.5, column, twin=other)


def _identifies(column: Column) -> bool:
    """Whether a column is meant as an ID, judged by its name or by codes such as "INV-0042"."""
    if column.content in ("id", "key") or has_id_name(column.name):
        return True
    examples = texts.examples_of(column.levels)
    if column.content == "names" and len(set(map(texts.shape, examples))) == 1:
        return bool(re.fullmatch(r"[A-Z]+\W?\d{3}[\d-]*", examples[0]))
    whole = column.kind == "number" and not (column.values % 1 > 0).any()
    return (whole or column.content == "names") and bool(_NUMBERING_NAME.search(str(column.name)))


def _close_pairs(nearest: NearestRows, largest_ratio: float) -> Ints:
    """A distance-ratio test on rows that all differ. Returns each one's earlier near repeat, or −1.

    In m dimensions, chance puts one neighbour within r times the distance of the next with
    probability r^m. The estimate of m is Levina and Bickel's, from the farther neighbours, since
    a row may have several near repeats.
    """
    (count, k), most = nearest.rows.shape, SEVERAL
    if k <= most + 1:
        return np.full(count, -1)
    distances = np.maximum(nearest.distances, 1e-150)
    growth = np.log(distances[:, -1:] / distances[:, most:-1])
    steps = (1 / np.arange(most + 1, k))[::-1].cumsum()[::-1]
    dimension = steps.sum() / max(growth.sum(axis=1).mean(), 1e-9)
    limit = min(largest_ratio, (UNLIKELY / count) ** (1 / dimension))

    # Two rows that are far from all others are close only by comparison.
    following = np.minimum(distances[:, 1 : most + 1], np.median(distances[:, most]))
    jumps = distances[:, :most] < limit * following
    before_a_jump = np.logical_or.accumulate(jumps[:, ::-1], axis=1)[:, ::-1]
    usable = before_a_jump & (nearest.rows[:, :most] < np.arange(count)[:, None])
    chosen = np.arange(count), usable.argmax(axis=1)
    return np.where(usable.any(axis=1), nearest.rows[chosen], -1)


def repeats_by_chance(cells: Floats, fewest: float = 0) -> Bools:
    """For distinct rows: whether chance could plausibly produce an exact duplicate of each.

    Where rows agree in all cells but one, they will sometimes agree in that one too. None is
    chance if independent columns would give under ``fewest`` repeats in the whole table.
    """
    codes = [np.unique(column, return_inverse=True)[1] for column in cells.T]
    random = np.random.default_rng(0)
    keys = [random.integers(2**64, size=each.max() + 1, dtype=np.uint64)[each] for each in codes]
    whole, close = np.sum(keys, axis=0), np.zeros(len(cells), bool)
    expected = 0.0
    for own, key in zip(codes, keys, strict=True):
        _, others, sizes = np.unique(whole - key, return_inverse=True, return_counts=True)
        close |= sizes[others] > 1
        expected += _pairs(sizes) * (_pairs(np.bincount(own)) + 1) / len(cells) ** 2 * 2
    return (close | bool(close.mean() > COARSE_SHARE)) & (expected >= fewest)


def _pairs(sizes: Ints) -> float:
    """Count the pairs of rows within groups of these sizes."""
    return float(sizes @ (sizes - 1) / 2)
