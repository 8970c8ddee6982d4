"""Cells that other rows of their group contradict, and what those rows have in their place."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from critickit.arguments import counted
from critickit.auditing.agreement import Agreement, joint_codes
from critickit.auditing.cells import as_text, typed_value
from critickit.auditing.dependencies import (
    FEWEST_VOTES,
    Codes,
    Dependency,
    Violation,
    find_rules,
    violations,
)
from critickit.auditing.finding import Cause, Finding, cell, contrasted, distrusted, subject, title
from critickit.auditing.rows import is_key, is_private
from critickit.auditing.spellings import is_mistyped
from critickit.auditing.texts import blanks
from critickit.core.arrays import Ints
from critickit.data import texts
from critickit.data.columns import Column
from critickit.data.dates import CLOCK, DATE

#: A fix that is no mere spelling is sure only with so many votes.
SURE_VOTES = 8

Known = dict[tuple[Column, int], Finding]


def disagreements(columns: list[Column], known: Known, seed: int) -> Iterator[Finding]:
    """A cell that is ``known`` to be bad has no vote, and its group may tell what it should be."""
    gone = distrusted(known.values())
    coded = {column: _codes(column, gone.get(column, [])) for column in columns}
    # Many rows need others with their value, and a measurement is nobody's key.
    columns = [each for each, own in coded.items() if 0 < own.max() < 0.9 * (own >= 0).sum()]
    if len(columns) < 2:
        return

    if event := _event(columns, np.array([coded[column] for column in columns]), seed):
        columns.append(event)
        coded[event] = event.codes

    @cache
    def is_typo(own: object, meant: object) -> bool:
        return isinstance(own, str) and isinstance(meant, str) and is_mistyped(own, meant)

    table = Codes(
        np.array([coded[column] for column in columns]),
        np.array([not (column.values % 1 > 0).any() for column in columns]),
        np.array(list(map(_is_amount, columns))),
        np.array(list(map(_is_time, columns))),
        lambda place, *rows: is_typo(*(typed_value(columns[place], row) for row in rows)),
        seed,
    )
    rules, overfilled = find_rules(table)
    # No cell holds a joint key, so it can be neither at fault nor mended.
    overfilled = [rule for rule in overfilled if columns[rule.determinant] is not event]
    overfilled.sort(key=lambda rule: rule.values.max())  # the richest dependent tells it best
    if overfilled := list({rule.determinant: rule for rule in overfilled}.values()):
        codes = table.codes.copy()
        for each in overfilled:
            yield from _defaults(Rule(each, columns[each.determinant], columns[each.dependent]))
            codes[each.determinant, each.overfilled] = -1
        rules, _ = find_rules(table := replace(table, codes=codes))

    # That two things usually happen on one day is no rule.
    rules = [
        each
        for each in rules
        if not columns[each.determinant].kind == columns[each.dependent].kind == "date"
        and columns[each.dependent] is not event
    ]
    loose = Counter(rule.determinant for rule in rules if not rule.strict)
    told = {
        rule: Rule(
            rule, columns[rule.determinant], columns[rule.dependent], loose[rule.determinant] > 1
        )
        for rule in rules
    }
    # A gap that a rule would fill explains no other.
    broken = violations(table.codes, rules)
    filled = {columns[each.rule.dependent] for each in broken}
    gaps = [own < 0 for column, own in coded.items() if column not in filled]
    unasked = {rule: set(rule.unasked(gaps).tolist()) for rule in {each.rule for each in broken}}
    for found in broken:
        rule = told[found.rule]
        if found.column != found.rule.dependent:
            if rule.key is not event:
                yield _wrong_key(rule, found)
        elif (own := known.get((rule.column, found.row))) or not (
            found.row in unasked[found.rule] or _is_rounded(rule, found.row)
        ):
            yield _wrong_value(rule, found, own)


def _codes(column: Column, unsure: list[int]) -> Ints:
    values = np.where(blanks(column), np.nan, column.values)
    values[unsure] = np.nan
    codes: Ints = pd.factorize(values, sort=True)[0]
    return codes


def _event(columns: list[Column], codes: Ints, seed: int) -> Column | None:
    """A column such as "town and day", if it takes two to name what the rows report."""
    names = ~np.array(list(map(_is_amount, columns)))
    keys = names | np.array(list(map(_is_time, columns)))
    keys &= ~np.array(list(map(is_private, columns)))
    if keys.sum() < 2 or not (pair := Agreement(codes, seed).joint_key(keys, names)):
        return None
    parts, groups = [columns[place] for place in pair], joint_codes(*codes[list(pair)])
    present, firsts = np.unique(groups, return_index=True)
    levels = tuple(
        ", ".join(as_text(typed_value(part, row)) for part in parts)
        for row in firsts[present >= 0].tolist()
    )
    values = np.where(groups < 0, np.nan, groups)
    return Column(" and ".join(map(title, parts)), "text", values, levels, content="key")


def _is_time(column: Column) -> bool:
    """Whether it holds dates, or years."""
    is_year = re.search(r"(?i)year|(^|_)yr$", str(column.name)) and column.kind == "number"
    return column.kind == "date" or bool(is_year)


def _is_amount(column: Column) -> bool:
    """Whether it measures or dates its rows, and does not name them."""
    if not column.has_levels or column.content == "key":
        return not is_key(column)
    examples = texts.examples_of(column.levels)
    times = [text for text in examples if DATE.match(text) or CLOCK.match(text)]
    return 2 * len(times) > len(examples)


@dataclass(frozen=True, eq=False)
class Rule:
    """A dependency between two columns. Its sentences count cells as they were typed."""

    votes: Dependency
    key: Column
    column: Column
    #: Whether the groups are reports of one event, which disagree in other columns too.
    of_reports: bool = False

    @cached_property
    def _typed(self) -> pd.DataFrame:
        """For each row: the rows that have its key, and those that have its key and its value."""
        cells = pd.DataFrame({"key": self.key.typed.values, "value": self.column.typed.values})
        sizes = {"group": ["key"], "pair": ["key", "value"]}
        return pd.DataFrame(
            {
                name: cells.groupby(by, dropna=False).key.transform("size")
                for name, by in sizes.items()
            }
        )

    @cached_property
    def _witnesses(self) -> dict[int, tuple[int, int, int]]:
        """For each group: a row with its value in the commonest spelling, and that row's counts."""
        rows = self._typed[self.votes.agreeing].assign(code=self.votes.groups[self.votes.agreeing])
        best = rows.sort_values("pair", ascending=False, kind="stable").drop_duplicates("code")
        return {code: (row, pair, group) for row, group, pair, code in best.itertuples()}

    def majority(self, row: int) -> tuple[int, str]:
        """A row with the group's value, and words such as "5 of the 6 other rows with zip 123"."""
        witness, votes, size = self._witnesses[self.votes.groups[row]]
        others = size - int(self.key.typed.values[row] == self.key.typed.values[witness])
        who = f"the {votes:,}" if votes == others else f"{votes:,} of the {others:,}"
        if is_private(self.key):
            return witness, f"{who} other rows with the same {title(self.key)}"
        return witness, f"{who} other rows with {title(self.key)} {cell(self.key, witness)}"

    def finding(
        self,
        cause: Cause,
        row: int,
        text: str,
        level: float,
        column: Column,
        like: int | None,
        *,
        sure: bool = False,
    ) -> Finding:
        """For a cell that should be as row ``like`` has it."""
        meant = None if like is None else typed_value(column, like)
        number = column.values[like] if like is not None and column.kind == "number" else math.nan
        return Finding(
            cause, row, text, level, column, meant, sure, number, (self.key, self.column)
        )


def _is_rounded(rule: Rule, row: int) -> bool:
    """Whether the cell has its majority's number, to other decimals but within 1%."""
    both = rule.column.values[[row, rule.votes.witness[rule.votes.groups[row]]]]
    if rule.column.kind != "number" or not math.isclose(*both, rel_tol=0.01):
        return False
    return any((both.round(decimals) == both[::-1]).any() for decimals in range(2, 10))


def _wrong_value(rule: Rule, found: Violation, known: Finding | None) -> Finding:
    votes, column, row = rule.votes, rule.column, found.row
    group = votes.groups[row]
    witness, who = rule.majority(row)
    own, meant = typed_value(column, row), typed_value(column, witness)
    shown = contrasted(own, meant)
    text = f"{title(column)} is {shown[0]}, where {who} have {shown[1]}."

    if known and known.sure and known.suggestion == meant:
        return replace(known, rule=(rule.key, column))
    is_typo = votes.is_typo(row)
    cause: Cause = "gap" if votes.values[row] < 0 else "dependency"
    cause = "spelling" if is_typo else known.cause if known else cause
    # A well-formed value against a rule may be a true exception, but an event has one truth.
    is_wrong = (rule.of_reports and votes.distinctive) or cause in ("format", "stray", "garbled")
    sure = bool(votes.clear[group] and (is_typo or (is_wrong and votes.votes[group] >= SURE_VOTES)))
    # A cell that surely holds no value can only gain.
    sure |= bool(
        known
        and known.sure
        and known.suggestion is None
        and votes.votes[group] == votes.sizes[group] >= FEWEST_VOTES
    )
    level = _seriousness(found) / (8 if cause == "gap" else 1)
    level += known.seriousness / 2 if known else 0
    return rule.finding(cause, row, text, level, column, witness, sure=sure)


def _wrong_key(rule: Rule, found: Violation) -> Finding:
    votes, key, row = rule.votes, rule.key, found.row
    witness, who = rule.majority(row)
    text = f"{subject(key, row)}, but {who} have "
    column = rule.column
    if is_private(column):
        text += f"another {title(column)}."
    else:
        text += f"{title(column)} {cell(column, witness)}, and this one has {cell(column, row)}."
    return rule.finding("dependency", row, text, _seriousness(found), key, _home(votes, row))


def _home(votes: Dependency, row: int) -> int | None:
    """A row of the only other group that agrees on this row's value."""
    homes = np.flatnonzero((votes.winner == votes.values[row]) & (votes.votes > 1))
    homes = homes[homes != votes.groups[row]]
    return int(votes.witness[homes[0]]) if len(homes) == 1 else None


def _defaults(rule: Rule) -> Iterator[Finding]:
    votes, key = rule.votes, rule.key
    rows = votes.overfilled
    group = votes.groups == votes.groups[rows[0]]
    values = pd.Series(rule.column.typed.values[group])
    text = (
        f"{subject(key, rows[0])} here and in {counted(len(values) - 1, 'other row')}, which have "
        f"{values.nunique():,} values of {title(rule.column)}, where one is usual."
    )
    for row in rows.tolist():
        yield rule.finding("default", row, text, 1, key, _home(votes, row))


def _seriousness(found: Violation) -> float:
    """From the odds of the majority, and from how many rules agree."""
    rule = found.rule
    group = rule.groups[found.row]
    odds = rule.votes[group] / max(rule.sizes[group] - rule.votes[group], 1)
    return math.log10(odds) + math.log10(found.count) + rule.strict / 2
