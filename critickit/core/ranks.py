"""Ranks, and permutation p-values, which are the ranks of a statistic among its null values."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from critickit.core.arrays import Floats, Ints

#: In standard deviations: noise that parts equal values, and no others.
JITTER = 1e-10


def ranks(values: Floats, random: np.random.Generator | None = None) -> Floats:
    """Rank from 1 along the first axis. Ties get midranks, or take a ``random`` order."""
    if random is None:
        return np.asarray(rankdata(values, axis=0), float)
    shuffled = random.permutation(len(values))
    ranked = np.empty(values.shape)
    ranked[shuffled] = rankdata(values[shuffled], "ordinal", axis=0)
    return ranked


def normal_scores(
    values: Floats, random: np.random.Generator | None = None, order: Ints | None = None
) -> Floats:
    """Φ⁻¹(rank / (N + 1)), after van der Waerden. Ties share their mean rank, but for jitter.

    >>> normal_scores(np.array([1e9, 3.0, 2.0, 1.0])).round(2).tolist()
    [0.84, 0.25, -0.25, -0.84]
    """
    count, order = len(values), values.argsort() if order is None else order
    ordered, scores = values[order], np.empty(count)
    if (rises := ordered[1:] != ordered[:-1]).all():
        scores[order] = untied_scores(count)
        return scores
    edges = np.r_[0, np.flatnonzero(rises) + 1, count]
    scores[order] = _score((edges[:-1] + edges[1:] + 1) / 2, count).repeat(np.diff(edges))
    return scores if random is None else scores + JITTER * random.standard_normal(count)


@lru_cache(maxsize=2)
def untied_scores(count: int) -> Floats:
    """The normal scores of any column of so many different values, sorted."""
    return _score(np.arange(1.0, count + 1), count)


def _score(rank: Floats, count: int) -> Floats:
    """The probit of each rank, from the nearer tail, so that a change of sign is exact."""
    from_top = count + 1 - rank
    return np.asarray(np.sign(from_top - rank) * ndtri(np.minimum(rank, from_top) / (count + 1)))


def p_values(observed: Floats, scores: Floats) -> Floats:
    """For each observed statistic, the share of the permutations' scores that reach it.

    The data's own order must be among the permutations, which makes the test exact and keeps the
    p-value above 0 (Phipson and Smyth, 2010). Scores that differ only by rounding count as equal.
    """
    lower = np.searchsorted(np.sort(scores), observed - 1e-9 * np.abs(observed) - 1e-14)
    return np.asarray((len(scores) - lower) / len(scores))
