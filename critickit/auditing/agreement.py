"""How often rows that share a key agree in each other column, by Cohen's κ on pairs of rows.

``codes`` has a row for each column of a table, with −1 at gaps.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from critickit.core.arrays import Bools, Floats, Ints

#: So many pairs of rows screen a determinant, and each column keeps so many determinants.
SCREENED_PAIRS, MOST_DETERMINANTS = 500, 8
#: With half of the rows wrong, each in its own way, a quarter of the pairs still agree.
LEAST_KAPPA = 0.25
#: A column crosses the groups if it agrees within them this many times less often than by chance.
CROSSING = 10


def chance_agreement(column: Ints) -> float:
    counts = np.bincount(column + 1)[1:]
    return float(counts @ counts / max(counts.sum(), 1) ** 2)


class Agreement:
    def __init__(self, codes: Ints, seed: int) -> None:
        self._codes = codes
        self._shuffled = np.random.default_rng(seed).permutation(codes.shape[1])
        self._chance = np.array(list(map(chance_agreement, codes)))

    def determinants(self, keys: Bools) -> dict[int, list[int]]:
        """For each column, the keys within whose groups it agrees most."""
        kappas = self._all_kappas(np.flatnonzero(keys).tolist())
        best = np.argsort(-kappas, axis=1, kind="stable")[:, :MOST_DETERMINANTS]
        return {at: own[kappas[at, own] > LEAST_KAPPA].tolist() for at, own in enumerate(best)}

    def crossing(self, groups: Ints) -> Bools:
        """The columns that tell a group's rows apart, as a source or a year does."""
        agreeing, compared = self._tally(self._pairs(groups))
        return np.asarray(compared * self._chance >= CROSSING * (agreeing + 1))

    def joint_key(self, keys: Bools, sources: Bools) -> tuple[int, int] | None:
        """Two keys that together name an event, such as a town and a day, which sources report.

        Several columns must agree far more within their groups than within those of any one key.
        """
        places = np.flatnonzero(keys)[:MOST_DETERMINANTS].tolist()
        alone, gains = self._all_kappas(places).max(axis=1), {}
        for pair in combinations(places, 2):
            groups = joint_codes(*self._codes[list(pair)])
            gain = np.delete(self._kappas(groups) - alone, pair)
            if (gain > LEAST_KAPPA).sum() > 1 and (self.crossing(groups) & sources).any():
                gains[pair] = gain.clip(min=0).sum()
        return max(gains, key=gains.__getitem__, default=None)

    def _all_kappas(self, keys: list[int]) -> Floats:
        """Of each column within the groups of each other, and 0 where that is no key."""
        kappas = np.zeros((len(self._codes),) * 2)
        for key in keys:
            kappas[:, key] = self._kappas(self._codes[key])
        np.fill_diagonal(kappas, 0)
        return kappas

    def _kappas(self, groups: Ints) -> Floats:
        pairs = self._pairs(groups)
        agreeing, compared = self._tally(pairs[:: len(pairs) // SCREENED_PAIRS + 1])
        beyond_chance = agreeing / (compared + 1) - self._chance
        return np.asarray(beyond_chance / (1 - self._chance).clip(min=1e-9))

    def _pairs(self, groups: Ints) -> Ints:
        """Each row with a random other of its group, along the first axis."""
        order = self._shuffled[np.argsort(groups[self._shuffled], kind="stable")]
        pairs = np.column_stack([order[:-1], order[1:]])
        first, second = groups[pairs].T
        return np.asarray(pairs[(first == second) & (first >= 0)])

    def _tally(self, pairs: Ints) -> tuple[Ints, Ints]:
        """For each column: the pairs that agree in it, and those that have both values."""
        first, second = (self._codes[:, rows] for rows in pairs.T)
        both = (first >= 0) & (second >= 0)
        return (both & (first == second)).sum(axis=1), both.sum(axis=1)


def joint_codes(first: Ints, second: Ints) -> Ints:
    """One code for each pair of codes, in order of first appearance."""
    pairs = np.where((first < 0) | (second < 0), np.nan, first * (second.max() + 1) + second)
    return np.asarray(pd.factorize(pairs)[0])
