"""Has the correlation of two columns changed? A test for every split at once."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtri

from critickit.comparison.marginals import DAMPING, Tally
from critickit.comparison.permutation import studentised
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.parallel import run, slices
from critickit.core.ranks import ranks

#: Every pair of up to 91 columns. Among more, those that correlate most are tested.
MOST_PAIRS = 4096
PAIRS_PER_TASK = 256


@dataclass(frozen=True, eq=False)
class CorrelationTest:
    #: For each split, the largest z² of any pair.
    scores: Floats
    #: The true split's most changed pair of columns, and their correlation in each set.
    pair: tuple[int, int]
    before: float
    after: float
    #: The least share of rows that would have to change for that pair to match.
    effect: float


def correlation_test(values: Floats, owners: Ints, splits: Bools) -> CorrelationTest | None:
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
    work = partial(_squares, z, correlations, splits.astype(float))
    squares = np.concatenate(list(run(work, tasks, "Testing correlations")))

    best, after = squares[:, 0].argmax(), splits[:, 0]
    pair = int(i[best]), int(j[best])
    old, new = (
        normal_scores(values[:, pair][rows]).prod(axis=0).mean() for rows in (~after, after)
    )
    influence = _influences(z, correlations, (i[[best]], j[[best]]))[0]
    effect = Tally(splits).numbers(influence)[0].effect
    return CorrelationTest(squares.max(axis=0), pair, float(old), float(new), effect)


def normal_scores(values: Floats) -> Floats:
    """(columns, rows): ranks as normal quantiles, standardised. A constant column gives zeros."""
    z = ndtri(ranks(values).T / (len(values) + 1))
    z -= z.mean(axis=1, keepdims=True)
    deviations = z.std(axis=1, keepdims=True)
    return np.ascontiguousarray(z / np.where(deviations > 0, deviations, 1))


def _influences(z: Floats, correlations: Floats, pairs: tuple[Ints, Ints]) -> Floats:
    """(pairs, rows): every row's influence on each pair's correlation."""
    a, b = z[pairs[0]], z[pairs[1]]
    return np.asarray(a * b - correlations[pairs][:, None] * (a**2 + b**2) / 2)


def _squares(z: Floats, correlations: Floats, splits: Floats, pairs: tuple[Ints, Ints]) -> Floats:
    """(pairs, splits): z² of the sum of the influences in the second set."""
    influences, shares = _influences(z, correlations, pairs), splits.mean(axis=0)
    squares = influences**2
    variances = np.outer(squares.sum(axis=1), shares * (1 - shares))
    variances += DAMPING * squares.max(axis=1, keepdims=True)
    # Two columns that hold the same ranks leave nothing but rounding.
    return studentised((influences @ splits) ** 2 / np.maximum(variances, 1e-12))
