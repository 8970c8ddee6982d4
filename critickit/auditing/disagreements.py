"""Findings from broken dependencies: cells that other rows of their group contradict."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from critickit.arguments import counted
from critickit.auditing.agreement import Agreement, Factor, joint_codes
from critickit.auditing.cells import as_text, typed_value
from critickit.auditing.dependencies import Dependency, Violation, find_rules, violations
from critickit.auditing.finding import (
    Cause,
    Finding,
    Known,
    cell,
    distrusted,
    shown,
    subject,
    title,
)
from critickit.auditing.rows import is_private
from critickit.auditing.texts import blanks
from critickit.auditing.thresholds import FEW, SEVERAL
from critickit.data.columns import Column
from critickit.data.texts import NEARLY_ALL

#: A fix that is no mere spelling is sure only with so many votes.
SURE_VOTES = 8


def disagreements(columns: list[Column], known: Known, seed: int) -> Iterator[Finding]:
    """Find cells that break a functional dependency.

    A cell that is ``known`` to be bad has no vote, but its group may supply its correct value.
    """
    gone = distrusted(known.values())
    every = [_factor(column, gone.get(column, [])) for column in columns]
    # Keep columns whose values repeat. A column with fractions is a measurement, and never a key.
    factors = [f for f in every if 0 < f.codes.max() < NEARLY_ALL * (f.codes >= 0).sum()]
    keys = [each for each in factors if not (each.column.values % 1 > 0).any()]
    if len(factors) < 2:
        return
    agreement = Agreement(factors, seed)
    # No cell holds a composite key, so it can be neither at fault nor mended.
    events = [_event(*pair)] if (pair := agreement.composite_key()) else []
    rules, defaulted = find_rules(agreement, keys + events)
    defaulted.sort(key=lambda rule: rule.values.max())  # the richest dependent tells it best
    if defaults := {rule.key: rule for rule in defaulted if rule.key in keys}:
        # Search again, since the rules that a default had spoilt may hold without it.
        filled_in = [each for rule in defaults.values() for each in _defaults(rule)]
        yield from filled_in
        yield from disagreements(columns, known | {(f.column, f.row): f for f in filled_in}, seed)
        return

    broken = list(violations(rules, factors + events))
    # A gap that a rule would fill explains no other.
    filled = {each.rule.dependent for each in broken}
    gaps = [each.codes < 0 for each in every if each not in filled]
    loose = Counter(rule.key for rule in rules if not rule.strict)
    told = {rule: _Majorities(rule) for rule in {each.rule for each in broken}}
    skipped = {rule: rule.skipped(gaps) for rule in told}
    for found in broken:
        row, factor, rule, _ = found
        own = known.get((factor.column, row))
        if factor is rule.key and factor in keys:
            yield _wrong_key(found, told[rule])
        elif factor is rule.dependent and (own or not (row in skipped[rule] or _is_rounded(found))):
            yield _wrong_value(found, told[rule], own, of_reports=loose[rule.key] > 1)


def _factor(column: Column, distrusted: list[int]) -> Factor:
    values = np.where(blanks(column), np.nan, column.values)
    values[distrusted] = np.nan
    return Factor(column, pd.factorize(values, sort=True)[0])


def _event(*parts: Factor) -> Factor:
    """Combine two columns into one composite key, such as "town and day"."""
    codes = joint_codes(*parts)
    present, firsts = np.unique(codes, return_index=True)
    levels = tuple(
        ", ".join(as_text(typed_value(part.column, row)) for part in parts)
        for row in firsts[present >= 0].tolist()
    )
    name, values = " and ".join(title(p.column) for p in parts), np.where(codes < 0, np.nan, codes)
    return Factor(Column(name, "text", values, levels, content="key"), codes)


class _Majorities:
    """Each group's majority in words. Sentences count the cells as they were typed."""

    def __init__(self, rule: Dependency) -> None:
        self._key, self._groups = rule.key.column, rule.groups
        typed = {"key": self._key.typed.values, "value": rule.dependent.column.typed.values}
        cells = pd.DataFrame({**typed, "group": rule.groups})
        for name, by in (("votes", ["key", "value"]), ("rows", ["key"])):
            cells[name] = cells.groupby(by, dropna=False).key.transform("size")
        best = cells[rule.agreeing].sort_values("votes", ascending=False, kind="stable")
        best = best.drop_duplicates("group")[["group", "votes", "rows"]]
        self._best = {group: (row, votes, size) for row, group, votes, size in best.itertuples()}

    def of(self, row: int) -> tuple[int, str]:
        """A row with the group's value, and words such as "5 of the 6 other rows with zip 123"."""
        key, (witness, votes, size) = self._key, self._best[self._groups[row]]
        others = size - int(key.typed.values[row] == key.typed.values[witness])
        who = f"the {votes:,}" if votes == others else f"{votes:,} of the {others:,}"
        same = f"the same {title(key)}" if is_private(key) else f"{title(key)} {cell(key, witness)}"
        return witness, f"{who} other rows with {same}"


def _is_rounded(found: Violation) -> bool:
    """Whether the cell and its group's majority differ only by rounding, and by at most 1%."""
    row, rule, column = found.row, found.rule, found.factor.column
    both = column.values[[row, rule.witness[rule.groups[row]]]]
    if column.kind != "number" or not math.isclose(*both, rel_tol=FEW):
        return False
    return any((both.round(decimals) == both[::-1]).any() for decimals in range(2, 10))


def _wrong_value(
    found: Violation, majorities: _Majorities, known: Finding | None, *, of_reports: bool
) -> Finding:
    """Blame the dependent. ``of_reports`` says that its groups disagree in other columns too."""
    row, rule, column = found.row, found.rule, found.factor.column
    group, (witness, who) = rule.groups[row], majorities.of(row)
    own, meant, both = typed_value(column, row), typed_value(column, witness), _columns(rule)
    if known and known.sure and known.suggestion == meant:
        return replace(known, rule=both)
    is_typo, votes = rule.is_typo(row), rule.votes[group]
    cause: Cause = "gap" if rule.values[row] < 0 else "dependency"
    cause = "spelling" if is_typo else known.cause if known else cause
    # A well-formed value against a rule may be a true exception, but an event has one truth.
    is_wrong = (of_reports and rule.distinctive) or cause in ("format", "stray", "garbled")
    sure = rule.clear[group] and (is_typo or (is_wrong and votes >= SURE_VOTES))
    # Filling a cell that is surely missing loses nothing, so a few unanimous votes suffice.
    is_empty = known and known.sure and known.suggestion is None
    sure = bool(sure or (is_empty and votes == rule.sizes[group] >= SEVERAL))
    level = _seriousness(found) / (8 if cause == "gap" else 1)
    level += known.seriousness / 2 if known else 0
    text = f"{title(column)} is {shown(own, meant)}, where {who} have {shown(meant, own)}."
    return Finding(cause, row, text, level, column, sure=sure, rule=both).suggesting(witness)


def _wrong_key(found: Violation, majorities: _Majorities) -> Finding:
    row, (key, column) = found.row, _columns(found.rule)
    witness, who = majorities.of(row)
    theirs = f"{title(column)} {cell(column, witness)}, and this one has {cell(column, row)}"
    theirs = f"another {title(column)}" if is_private(column) else theirs
    text = f"{subject(key, row)}, but {who} have {theirs}."
    finding = Finding("dependency", row, text, _seriousness(found), key, rule=(key, column))
    return finding.suggesting(_true_group(found.rule, row))


def _defaults(rule: Dependency) -> Iterator[Finding]:
    rows, (key, column) = rule.defaulted.tolist(), _columns(rule)
    values = pd.Series(column.typed.values[rule.groups == rule.groups[rows[0]]])
    text = (
        f"{subject(key, rows[0])} here and in {counted(len(values) - 1, 'other row')}, which have "
        f"{values.nunique():,} values of {title(column)}, where one is usual."
    )
    for row in rows:
        finding = Finding("default", row, text, 1, key, rule=(key, column))
        yield finding.suggesting(_true_group(rule, row))


def _columns(rule: Dependency) -> tuple[Column, Column]:
    return rule.key.column, rule.dependent.column


def _true_group(rule: Dependency, row: int) -> int | None:
    """A row of the one other group whose majority has this row's value, or None if not unique."""
    groups = np.flatnonzero((rule.winner == rule.values[row]) & (rule.votes > 1))
    groups = groups[groups != rule.groups[row]]
    return int(rule.witness[groups[0]]) if len(groups) == 1 else None


def _seriousness(found: Violation) -> float:
    """The log odds of the majority, raised by each further rule and by a strict one."""
    rule, group = found.rule, found.rule.groups[found.row]
    odds = rule.votes[group] / max(rule.errors[group], 1)
    return math.log10(odds * found.accusers) + rule.strict / 2
