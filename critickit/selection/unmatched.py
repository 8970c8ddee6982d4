"""The part of a target that the pool has nothing like, so that no pick can stand for it."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from critickit.core.arrays import Bools, Ints, Matrix, largest_first
from critickit.core.blocks import seeded_rows, take
from critickit.core.distances import squared_norms
from critickit.core.kernel_mean import Target
from critickit.core.kernels import Kernel, distances
from critickit.data.features import Features
from critickit.selection.assignment import nearest_by

#: The budget in row pairs for checking the target, and the least sample size if it is sampled.
MOST_PAIRS, FEWEST_CHECKED = 5e7, 1000
#: A match is poor beyond this quantile of the distances from the pool's rows to their nearest,
USUAL = 0.99
#: beyond this share of the median distance, since copies would make the first limit 0,
LEAST_APART = 0.15
#: and beyond the radius that holds so many neighbours of the match, which is wide in a thin tail.
NEIGHBOURS = 5
#: For each multiple of the limit, the highest rate at which rows like the pool's exceed it.
CHANCE_RATES = {1: 0.02, 3: 0.002}
LEVEL = 0.01
#: At most MOST_CAUSES features are blamed, if they hold MAIN_SHARE of the squared distance.
MOST_CAUSES, MAIN_SHARE = 2, 0.6


@dataclass(frozen=True, eq=False)
class Unmatched:
    #: The target's rows that were checked: all, or a sample that is drawn by weight.
    checked: Ints
    #: For each of those, the nearest row of the pool.
    nearest: Ints
    #: Which of them have no match. None do, unless they are more than chance explains.
    lacking: Bools

    @property
    def share(self) -> float:
        return float(self.lacking.mean())

    @property
    def rows(self) -> Ints:
        return np.unique(self.checked[self.lacking])


def unmatched(kernel: Kernel, pool: Matrix, probe: Ints, target: Target, seed: int) -> Unmatched:
    """Test the target's nearest-neighbour distances against those of the pool's ``probe`` rows."""
    size = pool.shape[0]
    checked = target.draw(min(max(int(MOST_PAIRS / size), FEWEST_CHECKED), len(target.rows)), seed)
    wanted = take(target.rows.values, checked)
    found = nearest_by(kernel, wanted, pool)
    matches, apart = found[0][:, 0], found[1][:, 0]
    all_matched = Unmatched(checked, matches, np.zeros(len(checked), bool))
    if size <= NEIGHBOURS:
        return all_matched

    own = take(pool, probe)
    spacing = np.quantile(nearest_by(kernel, own, pool, 2)[1][:, 1], USUAL)  # the first is itself
    typical = np.median(distances(kernel, own[:1], own))
    limits = np.full(len(checked), max(spacing, LEAST_APART * typical))
    poor = apart > limits
    rows, places = np.unique(matches[poor], return_inverse=True)
    radii = nearest_by(kernel, take(pool, rows), pool, NEIGHBOURS + 1)[1][:, -1]
    limits[poor] = np.maximum(limits[poor], radii[places])

    for multiple, rate in CHANCE_RATES.items():
        lacking = apart > multiple * limits
        # A binomial test. In a small pool, any new row has a fair chance of being the farthest.
        if bdtrc(lacking.sum() - 1, len(checked), rate + 1 / size / multiple) < LEVEL:
            return Unmatched(checked, matches, lacking)
    return all_matched


def causes(found: Unmatched, pool: Features, target: Features) -> list[Hashable]:
    """The one or two features that make up most of the distance to the pool, if any do."""
    if not pool.describable or len(pool.layout.names) <= MOST_CAUSES:
        return []
    rows, nearest = (each[found.lacking] for each in (found.checked, found.nearest))
    some = seeded_rows(len(rows), FEWEST_CHECKED, seed=0)
    gaps = take(target.values, rows[some]) - take(pool.values, nearest[some])
    squares = np.bincount(pool.layout.owners, squared_norms(gaps.T))
    order = largest_first(squares)
    count = int(np.searchsorted(np.cumsum(squares[order]), MAIN_SHARE * squares.sum())) + 1
    return [pool.layout.names[each] for each in order[:count]] if count <= MOST_CAUSES else []
