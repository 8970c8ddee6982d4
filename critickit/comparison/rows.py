"""Equal rows: those that both sets have, and the duplicates within each.

Equal rows have equal ``keys``, which count from 0.
"""

from collections.abc import Collection, Hashable

import numpy as np

from critickit.arguments import counted, joined
from critickit.comparison.findings import RowFinding
from critickit.comparison.pairs import Pair
from critickit.comparison.permutation import divided_by_chance
from critickit.core.arrays import Bools, Ints
from critickit.core.blocks import seeded_rows
from critickit.data.facts import Fact
from critickit.data.formatting import percents_apart

#: The z-score above which the sets share more rows than a random split would give.
CLEAR = 3.3


class Overlap:
    """How often each distinct row occurs in either set."""

    def __init__(self, keys: Ints, after: Bools) -> None:
        self._keys, self._after = keys, after
        self._old, self._new = (np.bincount(keys, rows) for rows in (~after, after))
        both, chance = self._old * self._new > 0, divided_by_chance(np.bincount(keys), after)
        beyond = both.sum() - chance.sum() > CLEAR * np.sqrt(chance @ (1 - chance) + 1)
        #: The rows with a copy in the other set, if there are more than a random split would give.
        self.shared: Bools = both[keys] & beyond

    @property
    def distance(self) -> float:
        """The total variation between the rows as they are, which no effect can exceed."""
        return float(np.abs(self._new / self._new.sum() - self._old / self._old.sum()).sum() / 2)

    def informative_rows(self, seed: int) -> Ints:
        """The rows that can show a difference.

        A row that both sets have equally often is no evidence, and would only hide the others. But
        a set that has fewer rows of its own is filled up from them, to stand for those that stayed.
        """
        own = (self._old != self._new)[self._keys]
        sizes = np.bincount(self._after[own], minlength=2)
        shared = np.flatnonzero(~own & (self._after == sizes.argmin()))
        wanted = int(np.ptp(sizes)) if sizes.min() > 1 else len(shared)
        own[shared[seeded_rows(len(shared), wanted, seed)]] = True
        return np.flatnonzero(own) if sizes.any() else np.arange(len(own))

    def clause(self, pair: Pair) -> str:
        """How many rows are in both sets and in each alone, unless the sets are equal."""
        common = np.minimum(self._old, self._new).sum()
        own = zip((self._old.sum() - common, self._new.sum() - common), pair.sides, strict=True)
        parts = joined(f"{rows:,.0f} only in {side}" for rows, side in own if rows)
        aside = ", IDs aside" * bool(pair.ids)
        return parts and f"; they have {counted(int(common), 'row')} in common{aside}, with {parts}"


def changed_duplicates(
    keys: Ints, pair: Pair, least_ratio: float, columns: Collection[Hashable]
) -> RowFinding | None:
    """Report the sets' shares of duplicated rows, if their ratio exceeds ``least_ratio``.

    They explain the repeats in these ``columns``.
    """
    names, facts = tuple(name for name in pair.names if name not in pair.ids), []
    for rows in map(np.flatnonzero, (pair.after, ~pair.after)):
        share = 1 - len(np.unique(keys[rows])) / len(rows)
        facts.append(Fact("share duplicated", names, rows, share))
    new, old = (fact.value for fact in facts)
    if max(old, new) <= least_ratio * min(old, new):
        return None
    what = f"{'more' if new > old else 'fewer'} rows are duplicates {pair.sides.now}"
    figures = pair.sides.versus(*percents_apart([new, old]))
    clause = f"{what}{', but for their IDs' * bool(pair.ids)} ({figures})"
    return RowFinding(clause, tuple(facts), abs(new - old), columns)
