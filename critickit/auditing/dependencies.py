"""Approximate functional dependencies between columns, and the cells that break them.

A *key* nearly fixes a *dependent*, as a postcode does its town, when the rows that share a value
of the first (a *group*) nearly always share the second.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from critickit.auditing.agreement import Agreement, Factor
from critickit.auditing.cells import typed_value
from critickit.auditing.spellings import is_mistyped
from critickit.auditing.thresholds import FEWEST_VALUES, MAJORITY, RARE, SEVERAL, UNLIKELY
from critickit.core.arrays import Bools, Ints
from critickit.core.progress import track
from critickit.core.spaces import cells_of

#: A strict rule's largest error rate, which is scaled down where it has fewer groups than this.
MOST_ERRORS, MANY_GROUPS = 0.06, 30
#: A rule leaves at most this share of the errors that guessing the commonest value would make.
MOST_LEFT = 0.2


class Dependency:
    """A candidate rule, key → dependent, with the majority vote in each of the key's groups.

    Its tallies have an entry for each group, and a last one for gaps.
    """

    def __init__(self, key: Factor, dependent: Factor, agreement: Agreement) -> None:
        self.key, self.dependent, self._agreement = key, dependent, agreement
        self.groups, self.values = groups, values = key.codes, dependent.codes
        rows = np.flatnonzero((groups >= 0) & (values >= 0))
        cells = groups[rows] * (values.max() + 1) + values[rows]
        _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        present, best = np.unique(groups[rows[firsts[order]]], return_index=True)
        #: Each group's rows that have a value, and those that have its commonest.
        self.sizes = np.bincount(groups[rows], minlength=groups.max() + 2)
        self.votes, self.witness = np.zeros_like(self.sizes), np.zeros_like(self.sizes)
        self.votes[present], self.witness[present] = counts[order[best]], rows[firsts[order[best]]]
        #: That value, which the witness is the first row to have, and whether it wins clearly.
        self.winner = values[self.witness]
        self.clear = (self.votes >= SEVERAL) & (self.votes >= MAJORITY * self.sizes)
        #: Each group's rows that break the rule, and those that could have. Its first cannot.
        self.errors, self.trials = self.sizes - self.votes, (self.sizes - 1).clip(min=0)
        self.group_count = int(np.count_nonzero(self.trials))
        #: Whether two rows seldom agree in the dependent by chance.
        self.distinctive = dependent.chance <= RARE

    @cached_property
    def agreeing(self) -> Bools:
        """The rows that have their group's commonest value and share it with another row."""
        return np.asarray((self.values == self.winner[self.groups]) & (self.votes > 1)[self.groups])

    @cached_property
    def winners(self) -> set[int]:
        """The values that some group agrees on."""
        return set(self.winner[self.votes > 1].tolist())

    @cached_property
    def strict(self) -> bool:
        """Whether the rule's errors are rare, far fewer than the mode's, and even over groups."""
        errors = self.errors.sum()
        allowed = MOST_ERRORS * min(self.group_count / MANY_GROUPS, 1) * self.trials.sum()
        if self.group_count <= SEVERAL or errors > allowed:
            return False
        if 2 * self.errors[self._contested].sum() > errors:
            return False
        # Between a few classes, as in a union or not, real exceptions are common.
        departs = (self.values >= 0) & (self.values != self.winner[self.groups])
        rows = np.flatnonzero(departs & (self.groups >= 0))
        swapped = np.isin(self.values[rows], list(self.winners))
        if swapped.sum() > allowed * (1 - self.dependent.chance) ** 2:
            return False
        repeated = self.sizes > 1
        right = np.bincount(self.winner[repeated], self.votes[repeated] - 1, minlength=1)
        # A typo is wrong under any guess, and so says nothing against the rule.
        errors -= sum(map(self.is_typo, rows[~swapped].tolist()))
        gain = right.sum() - right.max()  # over guessing the commonest value
        return bool(2 * gain >= MANY_GROUPS and errors <= MOST_LEFT * (gain + errors))

    @property
    def loose(self) -> bool:
        """Whether many groups agree on one of many values, as reports of one event do."""
        return self.distinctive and self.clear.sum() >= max(FEWEST_VALUES, self.group_count / 4)

    @property
    def reported(self) -> bool:
        """Whether a group's rows may be reports of one event, with departures that are errors."""
        crossing, rows = self._agreement.crossing(self.key), self._departures
        # In a panel they are of different times, between which values truly change.
        if any(each.is_time for each in crossing) or self._splits or self.drifts:
            return False
        if not all(each.is_amount for each in crossing):  # a column names each report's source
            return self.distinctive or bool(2 * self.clear.sum() > self.group_count)
        # Rows that only take other groups' values have moved, as pupils do between schools.
        has_moved = np.isin(self.values[rows], list(self.winners)).sum() > (1 - RARE) * len(rows)
        return self.distinctive and not (self.key.is_amount or has_moved)

    @cached_property
    def broken(self) -> Ints:
        """The rows that depart from their group. Among many groups, a gap does so too.

        It takes a clear majority, unless errors are common and two votes seldom agree by chance.
        """
        if self.strict:
            clear = self.clear & ~self._contested
        else:
            clear = self.votes > 1 if self.distinctive else self.clear
        judged = clear[self.groups] & ((self.values >= 0) | (self.group_count >= FEWEST_VALUES))
        return np.flatnonzero(judged & (self.values != self.winner[self.groups]))

    @cached_property
    def defaulted(self) -> Ints:
        """The rows whose key looks like a form's default: the only group with scattered values."""
        scattered = (self.sizes >= MANY_GROUPS / 2) & (self.votes <= MOST_LEFT * self.sizes)
        holds = self.errors[~scattered].sum() <= MOST_ERRORS * self.trials[~scattered].sum()
        if scattered.sum() != 1 or self.group_count < MANY_GROUPS or not holds:
            return np.empty(0, np.intp)
        inside = scattered[self.groups]
        # Some rows may truly have it: those that agree on a value that occurs nowhere else.
        genuine = self.agreeing & ~np.isin(self.values, self.values[~inside])
        return np.flatnonzero(inside & ~genuine)

    @property
    def rounds(self) -> bool:
        """Whether one number is a rounded formula of another: most departures are a step or two."""
        steps = np.abs(self.values - self.winner[self.groups])[self.broken]
        numbers = self.key.is_amount and self.dependent.is_amount and len(self.winners) > SEVERAL
        return numbers and 2 * int((steps <= 2).sum()) > len(steps)

    @cached_property
    def drifts(self) -> bool:
        """Whether the departures lie before or after their majority, as real changes in a panel do.

        A slip lies among the k rows of its majority with probability (k − 1) / (k + 1).
        """
        rows = self._departures[self.clear[self.groups[self._departures]]]
        # A block of bad rows, as from one bad import, also lies at an end of each group.
        if not rows.size or np.ptp(rows) < 2 * len(rows):
            return False
        groups, last = self.groups[rows], np.zeros_like(self.sizes)
        np.maximum.at(last, self.groups[self.agreeing], np.flatnonzero(self.agreeing))
        outside = np.count_nonzero((rows < self.witness[groups]) | (rows > last[groups]))
        chance = float(np.mean(2 / (self.votes[groups] + 1)))
        unlikely = bdtrc(outside - 1, len(rows), chance) < UNLIKELY**2
        return bool(unlikely and outside > (1 + chance) / 2 * len(rows))

    def is_typo(self, row: int) -> bool:
        """Whether the row has its group's value mistyped, and no value that any group agrees on."""
        column, witness = self.dependent.column, self.witness[self.groups[row]]
        if not column.typed.levels or self.values[row] in self.winners:
            return False
        own, meant = typed_value(column, row), typed_value(column, witness)
        return isinstance(own, str) and isinstance(meant, str) and is_mistyped(own, meant)

    def unexplained(self) -> Ints:
        """The broken rows, less those explained by drift or by a third column's exempt class."""
        rows = self.broken[:0] if self.drifts else self.broken
        if self.strict and len(rows) > SEVERAL:
            for third in (e.codes + 1 for e in self._agreement.factors if e is not self.dependent):
                broken, kept = (
                    np.bincount(third[each], minlength=third.max() + 1)
                    for each in (self.broken, self.agreeing)
                )
                rows = rows[~((broken > SEVERAL) & (kept == 0))[third[rows]] | (third[rows] == 0)]
        return rows

    def skipped(self, gaps: list[Bools]) -> set[int]:
        """The broken rows that lack their value along with another, as after a skipped question."""
        rows = self.broken[self.values[self.broken] < 0]
        shared = (gap for gap in gaps if gap[rows].sum() > SEVERAL and not gap[self.agreeing].any())
        return {row for gap in shared for row in rows[gap[rows]].tolist()}

    @property
    def _departures(self) -> Ints:
        """The broken rows that have a value."""
        return self.broken[self.values[self.broken] >= 0]

    @property
    def _splits(self) -> bool:
        """Whether most departures are second values of their groups, as after a rise in prices.

        Sources copy each other's errors, so a second value takes many rows.
        """
        counts = np.bincount(cells_of(self.groups, self.values)[self._departures])
        return bool(2 * counts[counts > MANY_GROUPS / 2].sum() > counts.sum())

    @property
    def _contested(self) -> Bools:
        """The groups too divided for slips, by a binomial test, such as two towns of one name."""
        tails = bdtrc(self.errors - 1, self.sizes, self.errors.sum() / max(self.trials.sum(), 1))
        return np.asarray(tails < UNLIKELY / max(self.group_count, 1))


def find_rules(
    agreement: Agreement, keys: list[Factor]
) -> tuple[list[Dependency], list[Dependency]]:
    """Return the rules that hold, each dependent's best first, and those with a defaulted key."""
    candidates = agreement.best_keys(keys)
    strict, best, defaulted = [], [], []
    for dependent, own in track(candidates.items(), "Checking rules", len(candidates)):
        tried = [Dependency(key, dependent, agreement) for key in own]
        defaulted += [rule for rule in tried if rule.defaulted.size]
        tried.sort(key=lambda rule: (rule.errors - rule.trials).sum())
        tried = [rule for rule in tried if not rule.rounds]
        strict += [rule for rule in tried if rule.strict]
        best += [rule for rule in tried[:1] if not rule.strict and rule.reported]

    # Errors split a value into many. So of two columns that loosely fix each other, the key has
    # fewer values.
    pairs = {(rule.dependent, rule.key) for rule in strict + best}
    best = [r for r in best if (r.key, r.dependent) not in pairs or r.groups.max() < r.values.max()]
    # Once a key is known to name an event, weaker agreement in its other columns counts too.
    events = {rule.key for rule in best if rule.loose}
    loose = [rule for rule in best if rule.key in events]
    # Sources that copy each other's errors would bear them out.
    reports = {rule.dependent for rule in loose} - events
    rules = [rule for rule in strict if rule.key not in reports] + loose
    # That two things usually happen on one day is no rule.
    return [r for r in rules if {r.key.column.kind, r.dependent.column.kind} != {"date"}], defaulted


class Violation(NamedTuple):
    """A cell that is blamed for a broken rule, of which it is the dependent or the key."""

    row: int
    factor: Factor
    rule: Dependency
    #: How many rules speak against the cell.
    accusers: int


def violations(rules: list[Dependency], order: list[Factor]) -> Iterator[Violation]:
    """Blame whichever of key and dependent breaks more rules, unless a strict rule confirms it."""
    borne_out: dict[Factor, Bools] = defaultdict(lambda: np.zeros(len(order[0].codes), bool))
    keeps_a_rule = copy(borne_out)
    broken: dict[int, list[Dependency]] = defaultdict(list)
    for rule in rules:
        borne_out[rule.dependent] |= rule.agreeing & rule.strict
        keeps_a_rule[rule.key] |= rule.agreeing & rule.strict
        for row in rule.unexplained().tolist():
            broken[row].append(rule)

    for row, own in sorted(broken.items()):
        # A wrong key puts its row in another group, and so breaks all of its rules at once.
        misplaced = [rule for rule in own if rule.strict and rule.values[row] >= 0]
        misplaced = [rule for rule in misplaced if not keeps_a_rule[rule.key][row]]
        against = Counter([rule.dependent for rule in own] + [rule.key for rule in misplaced])
        blamed = {r.key: r for r in misplaced if against[r.key] > against[r.dependent]}
        blamed |= {
            rule.dependent: rule
            for rule in reversed(own)
            if rule.key not in blamed and not borne_out[rule.dependent][row]
        }
        for factor, rule in blamed.items():
            mutual = rule.key in blamed and blamed[rule.key].key is factor
            # Of two cells that accuse each other alike, the first is likelier to be the key.
            own_rank, other = ((against[each], order.index(each)) for each in (factor, rule.key))
            if not (mutual and own_rank < other):
                yield Violation(row, factor, rule, against[factor])
