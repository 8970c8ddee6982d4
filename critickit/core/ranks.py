"""Ranks, and permutation p-values, which are the ranks of a statistic among its null values."""

import numpy as np
from scipy.stats import rankdata

from critickit.core.arrays import Floats


def ranks(values: Floats, random: np.random.Generator | None = None) -> Floats:
    """From 1 up, along the first axis. Ties share their mean rank, or take a ``random`` order."""
    if random is None:
        return np.asarray(rankdata(values, axis=0), float)
    shuffled = random.permutation(len(values))
    ranked = np.empty(values.shape)
    ranked[shuffled] = rankdata(values[shuffled], "ordinal", axis=0)
    return ranked


def correlated(values: Floats, others: Floats, least: float) -> bool:
    """Whether Spearman's ρ of some column with its counterpart exceeds ``least``, and chance."""
    if len(values) < 3:
        return False
    first, second = (ranks(each) - (len(each) + 1) / 2 for each in (values, others))
    norms = np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0)
    limit = max(least, 3.5 / np.sqrt(len(values)))
    return bool(((first * second).sum(axis=0) > limit * norms).any())


def p_values(observed: Floats, scores: Floats) -> Floats:
    """For each observed statistic, the share of the permutations' scores that reach it.

    The data's own order must be among the permutations, which makes the test exact and keeps the
    p-value above 0 (Phipson and Smyth, 2010). Scores that differ only by rounding count as equal.
    """
    lower = np.searchsorted(np.sort(scores), observed - 1e-9 * np.abs(observed) - 1e-14)
    return np.asarray((len(scores) - lower) / len(scores))
