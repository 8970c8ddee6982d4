"""How often rows that share a key agree in each other column, by Cohen's κ on pairs of rows."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, compress

import numpy as np

from critickit.auditing.rows import is_key, is_private
from critickit.auditing.thresholds import SHARP
from critickit.core.arrays import Floats, Ints
from critickit.core.spaces import cells_of
from critickit.data.columns import Column
from critickit.data.dates import CLOCK, DATE
from critickit.data.groups_and_time import is_year_name
from critickit.data.texts import examples_of

#: The pairs of rows on which a key is screened, and the most keys that each column keeps.
SCREENED_PAIRS, MOST_KEYS = 500, 8
#: With half of the rows wrong, each in its own way, a quarter of the pairs still agree.
LEAST_KAPPA = 0.25


@dataclass(frozen=True, eq=False)
class Factor:
    """A column as a categorical variable. The codes of numbers rise with them, and a gap is −1."""

    column: Column
    codes: Ints

    @cached_property
    def chance(self) -> float:
        """The probability that two random rows agree."""
        counts = np.bincount(self.codes + 1)[1:]
        return float(counts @ counts / max(counts.sum(), 1) ** 2)

    @cached_property
    def is_amount(self) -> bool:
        """Whether the column holds measurements, dates or times, and not names or codes."""
        if not self.column.has_levels or self.column.content == "key":
            return not is_key(self.column)
        examples = examples_of(self.column.levels)
        return 2 * sum(bool(DATE.match(t) or CLOCK.match(t)) for t in examples) > len(examples)

    @property
    def is_time(self) -> bool:
        kind = self.column.kind
        return kind == "date" or (kind == "number" and is_year_name(self.column.name))


class Agreement:
    """Compares each row with a random other row that has its key."""

    def __init__(self, factors: list[Factor], seed: int) -> None:
        self.factors = factors
        self._codes = np.array([each.codes for each in factors])
        self._chance = np.array([each.chance for each in factors])
        self._shuffled = np.random.default_rng(seed).permutation(self._codes.shape[1])
        self._kappas, self.crossing = cache(self._find_kappas), cache(self._find_crossing)

    def best_keys(self, keys: list[Factor]) -> dict[Factor, list[Factor]]:
        """For each column, the keys within whose groups it agrees most."""
        kappas = np.reshape(list(map(self._kappas, keys)), (-1, len(self.factors))).T
        return {
            factor: [keys[at] for at in best if own[at] > LEAST_KAPPA]
            for factor, own in zip(self.factors, kappas, strict=True)
            for best in [np.argsort(-own, kind="stable")[:MOST_KEYS]]
        }

    def composite_key(self) -> tuple[Factor, Factor] | None:
        """Find two columns, such as town and day, that identify an event with several reports.

        Several columns must agree far more within their groups than within those of any one key.
        """
        names = [each for each in self.factors if each.is_time or not each.is_amount]
        names = [each for each in names if not is_private(each.column)][:MOST_KEYS]
        alone, gains = np.max([0 * self._chance, *map(self._kappas, names)], axis=0), {}
        for pair in combinations(names, 2):
            key = Factor(pair[0].column, joint_codes(*pair))
            gain = (self._find_kappas(key) - alone) * [each not in pair for each in self.factors]
            several = (gain > LEAST_KAPPA).sum() > 1
            if several and not all(each.is_amount for each in self._find_crossing(key)):
                gains[pair] = gain.clip(min=0).sum()
        return max(gains, key=gains.__getitem__, default=None)

    def _find_crossing(self, key: Factor) -> list[Factor]:
        """The columns that tell a group's rows apart, as a source or a year does."""
        agreeing, compared = self._tally(self._pairs(key))
        return list(compress(self.factors, compared * self._chance >= SHARP * (agreeing + 1)))

    def _find_kappas(self, key: Factor) -> Floats:
        """Cohen's κ of each column within the key's groups, and 0 for the key itself."""
        pairs = self._pairs(key)
        agreeing, compared = self._tally(pairs[:: len(pairs) // SCREENED_PAIRS + 1])
        kappas = (agreeing / (compared + 1) - self._chance) / (1 - self._chance).clip(min=1e-9)
        return np.where([each is key for each in self.factors], 0, kappas)

    def _pairs(self, key: Factor) -> Ints:
        order = self._shuffled[np.argsort(key.codes[self._shuffled], kind="stable")]
        pairs = np.column_stack([order[:-1], order[1:]])
        first, second = key.codes[pairs].T
        return np.asarray(pairs[(first == second) & (first >= 0)])

    def _tally(self, pairs: Ints) -> tuple[Ints, Ints]:
        """For each column: the pairs that agree in it, and those that have both values."""
        first, second = (self._codes[:, rows] for rows in pairs.T)
        both = (first >= 0) & (second >= 0)
        return (both & (first == second)).sum(axis=1), both.sum(axis=1)


def joint_codes(first: Factor, second: Factor) -> Ints:
    """``cells_of`` two columns, with −1 where either has a gap."""
    codes, both = np.full(len(first.codes), -1), (first.codes >= 0) & (second.codes >= 0)
    if both.any():
        codes[both] = cells_of(first.codes[both], second.codes[both])
    return codes
