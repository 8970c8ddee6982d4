"""Has a link between two columns changed? A test of their correlation, for every deal at once."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.comparison.marginals import DAMPING
from critickit.core.parallel import run, slices

#: Every pair of up to 91 columns. Among more, those that correlate most are tested.
MOST_PAIRS = 4096
PAIRS_PER_TASK = 256


@dataclass(frozen=True, eq=False)
class Links:
    #: For each deal, the largest squared z of any pair.
    scores: Floats
    #: The true deal's most changed pair of columns, and their correlation in each set.
    pair: tuple[int, int]
    before: float
    after: float


def link_test(values: Floats, owners: Ints, deals: Bools) -> Links | None:
    """Columns with the same owner, such as the classes of one category, make no pair."""
    z = normal_scores(values)
    correlations = z @ z.T / len(values)
    varies = z.std(axis=1) > 0
    i, j = np.nonzero(np.triu((owners[:, None] != owners) & varies[:, None] & varies))
    if not i.size:
        return None
    tested = np.argsort(-np.abs(correlations[i, j]), kind="stable")[:MOST_PAIRS]
    i, j = i[tested], j[tested]
    tasks = [(i[part], j[part]) for part in slices(len(i), PAIRS_PER_TASK)]
    work = partial(_squares, z, correlations, deals.astype(float))
    squares = np.concatenate(list(run(work, tasks, "Testing links")))
    best, after = squares[:, 0].argmax(), deals[:, 0]
    pair = int(i[best]), int(j[best])
    within = (normal_scores(values[:, pair][rows]).prod(axis=0).mean() for rows in (~after, after))
    return Links(squares.max(axis=0), pair, *map(float, within))


def normal_scores(values: Floats) -> Floats:
    """(columns, rows): ranks as normal quantiles, standardised. A constant column gives zeros."""
    z = ndtri(rankdata(values.T, axis=1) / (len(values) + 1))
    z -= z.mean(axis=1, keepdims=True)
    deviations = z.std(axis=1, keepdims=True)
    return np.asarray(z / np.where(deviations > 0, deviations, 1))


def _squares(z: Floats, correlations: Floats, deals: Floats, pairs: tuple[Ints, Ints]) -> Floats:
    """Each pair's squared z in each deal, from every row's influence on its correlation."""
    a, b = z[pairs[0]], z[pairs[1]]
    influence = a * b - correlations[pairs][:, None] * (a**2 + b**2) / 2
    share, squares = deals[:, 0].mean(), influence**2
    variances = share * (1 - share) * squares.sum(axis=1) + DAMPING * squares.max(axis=1)
    # Two columns that hold the same ranks leave nothing but rounding.
    return np.asarray((influence @ deals) ** 2 / np.maximum(variances, 1e-12)[:, None])
