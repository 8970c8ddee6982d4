"""Rows that show a change: varied examples, and the nearest row on the other side."""

from functools import partial

import numpy as np
from scipy import sparse

from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import map_rows, seeded_rows, take
from critickit.core.criticisms import SCHUR_FLOOR, CriticismSums
from critickit.core.distances import squared_distances
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Rows
from critickit.core.kernels import RBF

MOST_CANDIDATES = 2000
#: The weight of the log det, beside rewards of which the largest is 1.
DIVERSITY = 0.5


def varied_examples(gamma: float, values: Matrix, rewards: Floats, count: int) -> Ints:
    """Greedily maximise Σ reward + λ log det K among the rows whose reward is positive."""
    eligible = np.flatnonzero(rewards > 0)
    if not eligible.size:
        return eligible
    # The best few thousand of a million rows would all be alike, so take a sample of the eligible.
    rows = np.union1d(eligible[seeded_rows(len(eligible), MOST_CANDIDATES, 0)], [rewards.argmax()])
    sums = CriticismSums.empty(Gram(RBF(gamma=gamma), Rows(take(values, rows))))
    picks: list[int] = []
    while len(picks) < count and (novel := np.flatnonzero(sums.schur > SCHUR_FLOOR)).size:
        gains = rewards[rows[novel]] / rewards.max() + DIVERSITY * np.log(sums.schur[novel])
        picks.append(int(novel[gains.argmax()]))
        sums = sums.add(picks[-1])
    return rows[picks]


def nearest_across(values: Matrix, after: Bools, row: int) -> int:
    """The nearest row of the other set."""
    distances = map_rows(partial(squared_distances, take(values, [row])), values, "Nearest row")[0]
    if sparse.issparse(values) and values[[row]].nnz:
        # An empty text is nearer to every text than most others are, and resembles none.
        distances += distances.max() * (np.diff(values.indptr) == 0)
    return int(np.where(after != after[row], distances, np.inf).argmin())
