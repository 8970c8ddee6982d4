"""Cells that break a rule: of their own column, or of a dependency between two columns."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from critickit.arguments import counted, joined
from critickit.auditing import texts
from critickit.auditing.dependencies import Violation, violations
from critickit.auditing.finding import Cause, Finding, cell, contrasted, quoted, title
from critickit.auditing.rows import AuditedRows, is_key
from critickit.auditing.texts import RARE, Fault
from critickit.core.arrays import Bools, Ints
from critickit.core.progress import track
from critickit.data.columns import MISSING, Column
from critickit.data.texts import DATE, examples_of, is_placeholder, nearly_all
from critickit.report import Report

#: What a column alone shows is less sure than what other columns bear out.
SERIOUSNESS: dict[Cause, float] = {
    "stray": 2,
    "garbled": 2,
    "spelling": 1.5,
    "shape": 1,
    "placeholder": 0.5,
    "constant": 0.25,
}
#: With fewer rows, one that differs from all the others is no surprise. A rare flag needs more.
FEWEST_CONSTANT, FEWEST_FLAGGED = 30, 100


def broken_rules(audited: AuditedRows, seed: int, report: Report) -> list[Finding]:
    """At most one finding a cell. What concerns a whole column goes to the report."""
    findings: list[Finding] = []
    blanks: dict[Column, Bools] = {}
    for column in track(audited.columns, "Checking texts", len(audited.columns)):
        findings += _strays(column)
        if column.has_levels:
            faults, blanks[column] = _text_faults(column, audited, report)
            findings += _findings(column, faults)
    _warn_of_placeholders(blanks, audited, report)
    findings += _lone_values(audited.features)

    # A finding from the row's group knows better what was meant.
    cells = {(each.column, each.row): each for each in reversed(findings)}
    for finding in _dependencies(audited.features, blanks, seed):
        if own := cells.get((finding.column, finding.row)):
            cause = "spelling" if finding.cause == "spelling" else own.cause
            finding = replace(
                finding, cause=cause, seriousness=finding.seriousness + own.seriousness / 2
            )
        cells[finding.column, finding.row] = finding
    return list(cells.values())


# One column


def _strays(column: Column) -> Iterator[Finding]:
    """Reading has warned of them all, which is enough where they are many."""
    rows = np.flatnonzero(~column.strays.missing).tolist() if column.strays else []
    if len(rows) <= _few(column):
        for row in rows:
            text = f"{title(column)} is {cell(column, row)}, where the other rows have numbers."
            yield Finding("stray", row, text, SERIOUSNESS["stray"], None, column, MISSING)


def _text_faults(
    column: Column, audited: AuditedRows, report: Report
) -> tuple[dict[str, Fault], Bools]:
    """The column's faults by their text, and the rows that hold a placeholder."""
    counts = {
        level: count
        for level, count in zip(column.levels, column.counts.tolist(), strict=True)
        if count and isinstance(level, str)
    }
    blank = texts.placeholders(counts)
    faults = {}
    for text in blank:
        del counts[text]
    if _are_few_blanks(column, rows := _holding(column, blank)):
        faults = dict.fromkeys(blank, Fault("placeholder", "which stands for no value", MISSING))

    faults |= (damaged := texts.garbled(counts))
    counts = {text: count for text, count in counts.items() if text not in damaged}
    shapes, formats = texts.rare_shapes(counts)
    if formats:
        others = _holding(column, [text for each in formats[1:] for text in each])
        report.warn(
            "formats",
            f"Column {column.name!r} mixes formats, such as {texts.formats_text(counts, formats)}: "
            "give it one.",
            audited.index.positions[others],
            [column.name],
        )
    return shapes | texts.misspellings(counts) | faults, rows


def _findings(column: Column, faults: dict[str, Fault]) -> Iterator[Finding]:
    for row in np.flatnonzero(_holding(column, list(faults))).tolist():
        own = column.written(row)
        cause, why, meant = faults[own]
        text = f"{title(column)} is {contrasted(own, meant)[0]}, {why}."
        yield Finding(cause, row, text, SERIOUSNESS[cause], None, column, meant)


def _warn_of_placeholders(
    blanks: dict[Column, Bools], audited: AuditedRows, report: Report
) -> None:
    many = {column: rows for column, rows in blanks.items() if not _are_few_blanks(column, rows)}
    found = [
        f"{joined((quoted(column.text(code)) for code in np.unique(column.values[rows])), 3)} in "
        f"{column.name!r} ({counted(int(rows.sum()), 'row')})"
        for column, rows in many.items()
    ]
    if found:
        report.warn(
            "placeholders",
            f"Found words that stand for no value: {joined(found, 6)}. If they are gaps, replace "
            "them with NaN.",
            audited.index.positions[np.any(list(many.values()), axis=0)],
            [column.name for column in many],
        )


def _lone_values(columns: list[Column]) -> list[Finding]:
    """Columns that are constant but for one row. Where there are many, they are rare flags."""
    found = []
    for column in columns:
        rows = np.flatnonzero(~column.missing)
        if len(rows) < FEWEST_CONSTANT:
            continue
        usual = float(np.median(column.values[rows[:3]]))
        if len(lone := rows[column.values[rows] != usual]) == 1:
            row, other = int(lone[0]), int(rows[rows != lone[0]][0])
            if len(rows) < FEWEST_FLAGGED and column.written(other).lower() in ("0", "no", "false"):
                continue
            text = (
                f"{title(column)} is {cell(column, row)}, where all {len(rows) - 1:,} other rows "
                f"have {cell(column, other)}."
            )
            found.append(_like(other, "constant", column, row, text, SERIOUSNESS["constant"]))
    return found if len(found) <= 3 else []


def _few(column: Column) -> float:
    return max(RARE * len(column.values), 6)


def _are_few_blanks(column: Column, rows: Bools) -> bool:
    """A placeholder that over 1% of the rows have is the column's way to write a gap."""
    commonest = np.bincount(column.codes[rows]).max(initial=0)
    return bool(rows.sum() <= _few(column) and commonest <= max(len(rows) / 100, 3))


def _holding(column: Column, chosen: list[str]) -> Bools:
    wanted = set(chosen)
    return np.append([level in wanted for level in column.levels], False).astype(bool)[column.codes]


def _like(other: int, cause: Cause, column: Column, row: int, text: str, level: float) -> Finding:
    """A finding whose cell should be as the other row has it."""
    expected = column.values[other] if column.kind == "number" else math.nan
    return Finding(cause, row, text, level, None, column, column.written(other), expected)


# Two columns


def _dependencies(
    columns: list[Column], blanks: dict[Column, Bools], seed: int
) -> Iterator[Finding]:
    coded = {column: _codes(column, blanks.get(column)) for column in columns}
    # Most rows need others with their value, and a measurement is nobody's key.
    columns = [each for each, own in coded.items() if 0 < own.max() < 0.75 * (own >= 0).sum()]
    if len(columns) < 2:
        return
    codes = np.array([coded[column] for column in columns])
    keys = np.array([not (column.values % 1 > 0).any() for column in columns])
    amounts = np.array(list(map(_is_amount, columns)))
    broken = violations(codes, keys, amounts, seed)
    # A gap that a rule would fill explains no other.
    filled = {columns[each.rule.dependent] for each in broken}
    gaps = [own < 0 for column, own in coded.items() if column not in filled]
    unasked = {rule: set(rule.unasked(gaps).tolist()) for rule in {each.rule for each in broken}}
    for found in (each for each in broken if each.row not in unasked[each.rule]):
        pair = columns[found.rule.determinant], columns[found.rule.dependent]
        if _is_rounded(found, pair[1]):
            continue
        tell = _wrong_dependent if found.column == found.rule.dependent else _wrong_determinant
        yield replace(tell(found, *pair), rule=pair)


def _is_rounded(found: Violation, column: Column) -> bool:
    """Whether the cell has its majority's number, to other decimals but within 1%."""
    both = column.values[[found.row, found.rule.witness[found.rule.groups[found.row]]]]
    rounded = ((both.round(decimals) == both[::-1]).any() for decimals in range(2, 10))
    return math.isclose(*both, rel_tol=0.01) and any(rounded)


def _is_amount(column: Column) -> bool:
    """Whether it measures or dates its rows, and does not name them."""
    if column.has_levels:
        return bool(nearly_all(DATE, examples_of(column.levels)))
    return not is_key(column)


def _codes(column: Column, blank: Bools | None) -> Ints:
    """A stray is a value of its own, and a placeholder is a gap."""
    values = column.values if blank is None else np.where(blank, np.nan, column.values)
    codes: Ints = pd.factorize(values, sort=True)[0]
    if strays := column.strays:
        words = strays.mapped(np.array(list(map(is_placeholder, strays.levels)), float)) == 0
        codes[words] = codes.max() + 1 + strays.codes[words]
    return codes


def _wrong_dependent(found: Violation, key: Column, column: Column) -> Finding:
    rule, row = found.rule, found.row
    group = rule.groups[row]
    witness, votes = int(rule.witness[group]), int(rule.votes[group])
    is_gap = rule.values[row] < 0
    others = int(rule.sizes[group]) - (not is_gap)
    own, meant = column.written(row), column.written(witness)
    cause: Cause = "gap" if is_gap else "dependency"
    shown = [cell(column, row), cell(column, witness)]
    if column.has_levels and not is_gap and shown[0] != own:
        shown = list(contrasted(own, meant))
    elif not (is_gap or column.missing[row]):
        shown = column.texts([column.values[row], column.values[witness]])
    is_text = column.has_levels or column.missing[row]
    if is_text and not is_gap and rule.values[row] not in rule.winners:
        cause = "spelling" if texts.is_mistyped(own, meant) else cause
    who = f"the {votes:,}" if votes == others else f"{votes:,} of the {others:,}"
    text = (
        f"{title(column)} is {shown[0]}, where {who} other rows with {title(key)} "
        f"{cell(key, row)} have {shown[1]}."
    )
    seriousness = _seriousness(found, votes, others) / (8 if is_gap else 1)
    return _like(witness, cause, column, row, text, seriousness)


def _wrong_determinant(found: Violation, key: Column, column: Column) -> Finding:
    rule, row = found.rule, found.row
    group = rule.groups[row]
    witness, votes = int(rule.witness[group]), int(rule.votes[group])
    text = (
        f"{title(key)} is {cell(key, row)}, but the {votes:,} other rows with that value have "
        f"{title(column)} {cell(column, witness)}, and this one has {cell(column, row)}."
    )
    seriousness = _seriousness(found, votes, votes)
    kin = np.flatnonzero((rule.values == rule.values[row]) & (rule.groups != group))
    if not (kin := kin[rule.groups[kin] >= 0]).size:
        return Finding("dependency", row, text, seriousness, None, key, "another value")
    likeliest = kin[np.bincount(rule.groups[kin])[rule.groups[kin]].argmax()]
    return _like(int(likeliest), "dependency", key, row, text, seriousness)


def _seriousness(found: Violation, votes: int, others: int) -> float:
    """From the odds of the majority, and from how many rules agree."""
    odds = votes / (others - votes + 1)
    return math.log10(odds) + math.log10(found.count) + found.rule.strict / 2
