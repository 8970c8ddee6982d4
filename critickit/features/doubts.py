"""Reasons to doubt a choice of columns: leakage, chance, and too few rows."""

from collections.abc import Iterator

import numpy as np
from scipy.special import psi
from scipy.stats import entropy

from critickit.arguments import counted, listed
from critickit.features.gains import Gains
from critickit.features.history import State
from critickit.report import Doubt

#: In nats: for normal data, a correlation of 0.997.
LEAK = 2.5
#: Of a target with few values, the part of its entropy that gives it away.
LEAKED_SHARE = 0.95


def leaks(gains: Gains, state: State) -> Iterator[Doubt]:
    """Columns that all but equal the target. Excluding one settles it."""
    names, target = gains.candidates.names, gains.candidates.target
    whole = entropy(np.unique(target.values, return_counts=True)[1])
    ceiling = psi(len(target.values)) - psi(gains.options.k)  # no estimate exceeds it
    least = min(LEAK, LEAKED_SHARE * whole, max(ceiling - 0.5, 1))
    alone = gains.of(range(len(names)), ())
    found = [names[each] for each in np.flatnonzero(alone >= least) if each not in state.excluded]
    if found:
        yield Doubt(
            "leakage",
            f"{listed(found)} all but {'gives' if len(found) == 1 else 'give'} {target.name!r} "
            "away, which may be leakage: exclude any column that is known only once the target is.",
            columns=tuple(found),
        )


def about_picks(gains: Gains, state: State) -> Iterator[Doubt]:
    names, chosen = gains.candidates.names, state.chosen
    lucky = [
        names[pick.column]
        for count, pick in enumerate(state.picks)
        if pick.gain <= gains.chance(pick.column, chosen[:count])
    ]
    if lucky:
        yield Doubt(
            "chance",
            f"{listed(lucky)} added no more than chance would: go back to fewer columns, or "
            "check on held-out rows that more of them help.",
            columns=tuple(lucky),
        )
    most = next((n for n in range(len(chosen)) if gains.too_few_rows(chosen[:n])), None)
    if most is not None:
        later = [names[column] for column in chosen[most:]]
        how_many = f"more than {counted(most, 'column')}" if most else "a column"
        yield Doubt(
            "few rows",
            f"{len(gains.candidates.index):,} rows are too few to judge "
            f"{how_many}, so the estimate "
            f"misses much of what {listed(later)} would add: trust only the earlier picks.",
            columns=tuple(later),
        )
