"""The part of a target that the pool has nothing like, so that no pick can stand for it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from critickit.core.arrays import Bools, Ints
from critickit.core.blocks import take
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Target
from critickit.selection.assignment import nearest_rows

#: A larger target is checked on a sample, which costs so many pairs or has so many rows.
MOST_PAIRS, FEWEST_CHECKED = 5e7, 1000
#: A match is poor beyond this quantile of the distances from the pool's rows to their nearest,
USUAL = 0.99
#: beyond this share of the median distance, since copies would make the first limit 0,
LEAST_APART = 0.15
#: and beyond the radius that holds so many neighbours of the match, which is wide in a thin tail.
NEIGHBOURS = 5
#: Rows like the pool's own pass these multiples of the limit at up to these rates.
CHANCE_RATES = {1: 0.02, 3: 0.002}
LEVEL = 0.01


@dataclass(frozen=True, eq=False)
class Unmatched:
    #: The target's rows that were checked: all, or a sample that is drawn by weight.
    checked: Ints
    #: Which of them have no match. None do, unless they are more than chance explains.
    lacking: Bools

    @property
    def share(self) -> float:
        return float(self.lacking.mean())

    @property
    def rows(self) -> Ints:
        return np.unique(self.checked[self.lacking])


def unmatched(gram: Gram, probe: Ints, target: Target, seed: int) -> Unmatched:
    """``probe`` is a sample of the pool's rows, from which its usual distances are taken."""
    count = max(int(MOST_PAIRS / len(gram)), FEWEST_CHECKED)
    checked = target.draw(min(count, len(target.rows)), seed)
    if len(gram) <= NEIGHBOURS:
        return Unmatched(checked, np.zeros(len(checked), bool))
    pool, wanted = gram.rows.values, take(target.rows.values, checked)
    matches, distances = (each[:, 0] for each in nearest_rows(gram, wanted, 1))

    own = take(pool, probe)
    spacing = np.quantile(nearest_rows(gram, own, 2)[1][:, 1], USUAL)  # the first is the row itself
    apart = np.median(gram.compare(own, gram.diagonal[probe], int(probe[0]))[1])
    limits = np.full(len(checked), max(spacing, LEAST_APART * apart))
    poor = distances > limits
    rows, places = np.unique(matches[poor], return_inverse=True)
    radii = nearest_rows(gram, take(pool, rows), NEIGHBOURS + 1)[1][:, -1]
    limits[poor] = np.maximum(limits[poor], radii[places])

    for multiple, rate in CHANCE_RATES.items():
        lacking = distances > multiple * limits
        # In a small pool, any new row has a fair chance of being the farthest.
        if bdtrc(lacking.sum() - 1, len(checked), rate + 1 / len(gram) / multiple) < LEVEL:
            return Unmatched(checked, lacking)
    return Unmatched(checked, np.zeros(len(checked), bool))
