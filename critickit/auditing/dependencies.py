"""Approximate functional dependencies between columns of codes, and the cells that break them.

A *determinant* nearly fixes a *dependent*, as a postcode does its town, when the rows that share
a value of the first (a *group*) nearly always share the second. A gap has the code −1.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import bdtrc

from critickit.auditing.agreement import Agreement, chance_agreement
from critickit.core.arrays import Bools, Ints
from critickit.core.progress import track

#: The share of a group, and the fewest rows, that make a clear majority.
MAJORITY, FEWEST_VOTES = 0.7, 3
#: A strict rule fails in at most this share of rows, and only if it has so many groups.
MOST_ERRORS, MANY_GROUPS = 0.06, 30
#: A rule leaves at most this share of the errors that guessing the commonest value would make.
MOST_LEFT = 0.2
#: A loose rule needs a dependent in which two rows agree by chance at most this often.
RARE_AGREEMENT = 0.05
#: Sources copy each other's errors, but a departure that more rows of a group share is no error.
MOST_COPIES = 15
#: What has a smaller probability is not put down to chance.
UNLIKELY = 0.01


@dataclass(frozen=True, eq=False)
class Codes:
    """A table, with a row of ``codes`` for each of its columns."""

    codes: Ints
    #: Which columns may be determinants.
    keys: Bools
    #: The columns of numbers and dates that name nothing. Their codes rise with their values.
    amounts: Bools
    #: The columns of dates and years.
    times: Bools
    #: Whether the first row's cell in this column is the second row's, mistyped.
    is_typo: Callable[[int, int, int], bool]
    seed: int

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement(self.codes, self.seed)

    @cached_property
    def crossing(self) -> Callable[[int], Bools]:
        """For a determinant: the columns that tell the rows of its groups apart."""
        return cache(lambda determinant: self.agreement.crossing(self.codes[determinant]))


@dataclass(frozen=True, eq=False)
class Dependency:
    """The vote of each group. Arrays have an entry for each group, and a last one for gaps."""

    table: Codes
    determinant: int
    dependent: int
    groups: Ints  # of each row
    values: Ints  # of each row
    winner: Ints  # the commonest value
    witness: Ints  # the first row that has it
    votes: Ints
    sizes: Ints  # without the rows whose value is a gap

    @classmethod
    def of(cls, table: Codes, determinant: int, dependent: int) -> "Dependency":
        groups, values = table.codes[determinant], table.codes[dependent]
        rows = np.flatnonzero((groups >= 0) & (values >= 0))
        cells = groups[rows] * (values.max() + 1) + values[rows]
        _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        present, best = np.unique(groups[rows[firsts[order]]], return_index=True)
        sizes = np.bincount(groups[rows], minlength=groups.max() + 2)
        witness, votes = np.zeros_like(sizes), np.zeros_like(sizes)
        witness[present], votes[present] = rows[firsts[order[best]]], counts[order[best]]
        winner = values[witness]
        return cls(table, determinant, dependent, groups, values, winner, witness, votes, sizes)

    @property
    def errors(self) -> int:
        return int((self.sizes - self.votes).sum())

    @property
    def trials(self) -> int:
        """The rows that could have broken the rule. The first of a group cannot."""
        return int((self.sizes - 1).clip(min=0).sum())

    @cached_property
    def agreeing(self) -> Bools:
        """The rows that another row of their group bears out."""
        return np.asarray((self.values == self.winner[self.groups]) & (self.votes > 1)[self.groups])

    @property
    def group_count(self) -> int:
        return int(np.count_nonzero(self.sizes > 1))

    @cached_property
    def strict(self) -> bool:
        """Whether it fails seldom, far less often than a guess, and evenly over the groups."""
        allowed = MOST_ERRORS * min(self.group_count / MANY_GROUPS, 1) * self.trials
        if self.group_count <= FEWEST_VOTES or self.errors > allowed:
            return False
        # Between a few classes, as in a union or not, real exceptions are common.
        departs = (self.values >= 0) & (self.values != self.winner[self.groups])
        rows = np.flatnonzero(departs & (self.groups >= 0))
        swapped = np.isin(self.values[rows], list(self.winners))
        if swapped.sum() > allowed * (1 - chance_agreement(self.values)) ** 2:
            return False
        repeated = self.sizes > 1
        right = np.bincount(self.winner[repeated], self.votes[repeated] - 1, minlength=1)
        beyond_guess = right.sum() - right.max()
        misses = self.sizes - self.votes
        if beyond_guess < MANY_GROUPS / 2 or 2 * misses[self._contested].sum() > self.errors:
            return False
        # A typo is wrong under any guess, and so says nothing against the rule.
        typos = sum(map(self.is_typo, rows[~swapped].tolist()))
        return bool(beyond_guess >= (self.errors - typos) * (1 / MOST_LEFT - 1))

    def is_typo(self, row: int) -> bool:
        """Whether the row has its group's value mistyped, and no value that any group agrees on."""
        witness = int(self.witness[self.groups[row]])
        return self.values[row] not in self.winners and self.table.is_typo(
            self.dependent, row, witness
        )

    @property
    def overfilled(self) -> Ints:
        """The rows of a group that agrees on nothing, where all others agree: a form's default."""
        scattered = (self.sizes >= MANY_GROUPS / 2) & (self.votes <= MOST_LEFT * self.sizes)
        errors, trials = (
            own[~scattered].clip(min=0).sum() for own in (self.sizes - self.votes, self.sizes - 1)
        )
        if scattered.sum() != 1 or self.group_count < MANY_GROUPS or errors > MOST_ERRORS * trials:
            return np.empty(0, np.intp)
        inside = scattered[self.groups]
        # Some rows may truly have it: those that agree on a value that occurs nowhere else.
        genuine = self.agreeing & ~np.isin(self.values, self.values[~inside])
        return np.flatnonzero(inside & ~genuine)

    @cached_property
    def loose(self) -> bool:
        """Whether many groups agree on one of many values, as reports of one event do."""
        return bool(
            2 * self.errors <= self.trials
            and np.count_nonzero(self.clear) >= max(MANY_GROUPS / 3, self.group_count / 4)
            and self.distinctive
            and self.reported
        )

    @cached_property
    def distinctive(self) -> bool:
        """Whether two rows seldom agree by chance."""
        return chance_agreement(self.values) <= RARE_AGREEMENT

    @cached_property
    def reported(self) -> bool:
        """Whether a group's rows may be reports of one event, with departures that are errors."""
        table, crossing = self.table, self.table.crossing(self.determinant)
        # In a panel they are of different times, between which values truly change.
        if (crossing & table.times).any() or self._splits or self.drifts:
            return False
        if (crossing & ~table.amounts).any():  # a column names each report's source
            return self.distinctive or bool(2 * self.clear.sum() > self.group_count)
        # Rows that only take other groups' values have moved, as pupils do between schools.
        moved = np.isin(self.values[self._departures], list(self.winners))
        has_moved = moved.sum() > (1 - MOST_ERRORS) * len(moved)
        return self.distinctive and not (table.amounts[self.determinant] or has_moved)

    @cached_property
    def broken(self) -> Ints:
        """The rows that depart from their group. Among many groups, a gap does so too.

        It takes a clear majority, unless errors are common and two votes seldom agree by chance.
        """
        if self.strict:
            clear = self.clear & ~self._contested
        else:
            clear = self.votes > 1 if self.distinctive else self.clear
        judged = clear[self.groups] & ((self.values >= 0) | (self.group_count >= MANY_GROUPS / 3))
        return np.flatnonzero(judged & (self.values != self.winner[self.groups]))

    def unasked(self, gaps: list[Bools]) -> Ints:
        """The broken rows that lack their value along with another, as after a skipped question."""
        rows = self.broken[self.values[self.broken] < 0]
        shared = [
            gap[rows]
            for gap in gaps
            if gap[rows].sum() > FEWEST_VOTES and not gap[self.agreeing].any()
        ]
        return rows[np.any(shared, axis=0)] if shared else rows[:0]

    @cached_property
    def winners(self) -> set[int]:
        """The values that some group agrees on."""
        return set(self.winner[self.votes > 1].tolist())

    @property
    def rounds(self) -> bool:
        """Whether most departures are to the next value of many, as from a rounded formula."""
        steps = np.abs(self.values - self.winner[self.groups])[self.broken]
        return len(self.winners) > FEWEST_VOTES and 2 * int((steps <= 2).sum()) > len(steps)

    @cached_property
    def drifts(self) -> bool:
        """Whether the departures lie before or after their majority, as real changes in a panel do.

        A slip lies among the k rows of its majority with probability (k − 1) / (k + 1).
        """
        rows = self._departures[self.clear[self.groups[self._departures]]]
        groups, last = self.groups[rows], np.zeros_like(self.sizes)
        agreeing = np.flatnonzero(self.agreeing)
        np.maximum.at(last, self.groups[agreeing], agreeing)
        outside = np.count_nonzero((rows < self.witness[groups]) | (rows > last[groups]))
        # A block of bad rows, as from one bad import, also lies at an end of each group.
        if not rows.size or np.ptp(rows) < 2 * len(rows):
            return False
        chance = float(np.mean(2 / (self.votes[groups] + 1)))
        unlikely = bdtrc(outside - 1, len(rows), chance) < UNLIKELY**2
        return bool(unlikely and outside > (1 + chance) / 2 * len(rows))

    @property
    def clear(self) -> Bools:
        return np.asarray((self.votes >= FEWEST_VOTES) & (self.votes >= MAJORITY * self.sizes))

    @property
    def _departures(self) -> Ints:
        """The broken rows that have a value."""
        return self.broken[self.values[self.broken] >= 0]

    @property
    def _splits(self) -> bool:
        """Whether most departures are second values of their groups, as after a rise in prices."""
        rows = self._departures
        cells = self.groups[rows] * (self.values.max() + 1) + self.values[rows]
        counts = np.unique(cells, return_counts=True)[1]
        return bool(2 * counts[counts > MOST_COPIES].sum() > counts.sum())

    @property
    def _contested(self) -> Bools:
        """Groups with too many departures for slips, such as two towns of one name."""
        rate = self.errors / max(self.trials, 1)
        tails = bdtrc(self.sizes - self.votes - 1, self.sizes, rate)
        return np.asarray(tails < UNLIKELY / max(self.group_count, 1))


@dataclass(frozen=True)
class Violation:
    """A cell that is blamed for a broken rule, of which it is the dependent or the determinant."""

    row: int
    column: int
    rule: Dependency
    #: How many rules speak against the cell.
    count: int


def find_rules(table: Codes) -> tuple[list[Dependency], list[Dependency]]:
    """The rules, each dependent's best first, and those that show an overfilled determinant."""
    candidates = table.agreement.determinants(table.keys)
    strict, best, overfilled = [], [], []
    for dependent, determinants in track(candidates.items(), "Checking rules", len(candidates)):
        tried = [Dependency.of(table, determinant, dependent) for determinant in determinants]
        overfilled += [rule for rule in tried if rule.overfilled.size]
        tried.sort(key=lambda rule: rule.errors - rule.trials)
        amounts = table.amounts[dependent] & table.amounts
        tried = [rule for rule in tried if not (amounts[rule.determinant] and rule.rounds)]
        strict += [rule for rule in tried if rule.strict]
        best += [rule for rule in tried[:1] if not rule.strict and rule.reported]

    # Errors split a value into many. So of two columns that loosely fix each other, the key has
    # fewer values.
    pairs = {(rule.determinant, rule.dependent) for rule in strict + best}
    levels = table.codes.max(axis=1)
    best = [
        rule
        for rule in best
        if (rule.dependent, rule.determinant) not in pairs
        or levels[rule.determinant] < levels[rule.dependent]
    ]
    # Once a key is known to name an event, weaker agreement in its other columns counts too.
    events = {rule.determinant for rule in best if rule.loose}
    loose = [rule for rule in best if rule.determinant in events]
    # Sources that copy each other's errors would bear them out.
    reports = {rule.dependent for rule in loose} - events
    return [rule for rule in strict if rule.determinant not in reports] + loose, overfilled


def _unexplained(rule: Dependency, codes: Ints) -> Ints:
    """The broken rows, but for those that a third column explains: under its value, all break."""
    rows = rule.broken
    if rule.strict and len(rows) > FEWEST_VOTES:
        for third in np.delete(codes, rule.dependent, axis=0):
            broken = np.bincount(third[rule.broken] + 1, minlength=third.max() + 2)[1:]
            kept = np.bincount(third[rule.agreeing] + 1, minlength=third.max() + 2)[1:]
            rows = rows[~np.append((broken > FEWEST_VOTES) & (kept == 0), False)[third[rows]]]
    return rows


def violations(codes: Ints, rules: list[Dependency]) -> list[Violation]:
    """Of a rule's two cells the worse is blamed, unless a strict rule bears it out."""
    borne_out, keeps_a_rule = np.zeros((2, *codes.shape), bool)
    broken: dict[int, list[Dependency]] = defaultdict(list)
    for rule in rules:
        if rule.strict:
            borne_out[rule.dependent] |= rule.agreeing
            keeps_a_rule[rule.determinant] |= rule.agreeing
        for row in [] if rule.drifts else _unexplained(rule, codes).tolist():
            broken[row].append(rule)

    found = []
    for row, own in sorted(broken.items()):
        # A wrong determinant puts its row in another group, and so breaks all of its rules at once.
        misplaced = [
            rule
            for rule in own
            if rule.strict and rule.values[row] >= 0 and not keeps_a_rule[rule.determinant, row]
        ]
        against = Counter([rule.dependent for rule in own] + [r.determinant for r in misplaced])
        blamed = {
            rule.determinant: rule
            for rule in misplaced
            if against[rule.determinant] > against[rule.dependent]
        }
        blamed |= {
            rule.dependent: rule
            for rule in reversed(own)
            if rule.determinant not in blamed and not borne_out[rule.dependent, row]
        }
        for column, rule in blamed.items():
            other = blamed.get(rule.determinant)
            mutual = other and other.determinant == column
            # Of two cells that accuse each other alike, the first is likelier to be the key.
            own_rank, other_rank = ((against[each], each) for each in (column, rule.determinant))
            if not (mutual and own_rank < other_rank):
                found.append(Violation(row, column, rule, against[column]))
    return found
