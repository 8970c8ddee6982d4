"""Permutation tests: the rows are dealt into two sets again and again, and every deal is scored.

Deal 0 is the true one. Every function treats all deals alike, which makes the p-values exact.
"""

from collections.abc import Sequence

import numpy as np

from critickit.core.arrays import Bools, Floats

#: So many runners-up show how fast a statistic's tail falls.
TAIL = 20


def deal(after: Bools, permutations: int, seed: int) -> Bools:
    """(rows, 1 + permutations): whether each row is in the second set, in each deal."""
    deals = np.tile(after, (1 + permutations, 1))
    np.random.default_rng(seed).permuted(deals[1:], axis=1, out=deals[1:])
    return np.ascontiguousarray(deals.T)


def signs(deals: Bools) -> Floats:
    """s_i = −1/n in the first set and 1/m in the second."""
    m = deals.sum(axis=0)
    return np.asarray(np.where(deals, 1 / m, -1 / (len(deals) - m)))


def share_as_high(scores: Floats, observed: Floats) -> Floats:
    """The p-value of each observed score: the share of all deals that reach it."""
    lower = np.searchsorted(np.sort(scores), observed - 1e-9 * np.abs(observed))
    return np.asarray((len(scores) - lower) / len(scores))


def combined_p_value(statistics: Sequence[Floats], weights: Sequence[float]) -> float:
    """Score each deal by its smallest p / weight, and rank the true deal among them."""
    best = np.max([_surprise(each) for each in statistics] + np.log(weights)[:, None], axis=0)
    return float(share_as_high(best, best[:1])[0])


def _surprise(scores: Floats) -> Floats:
    """−log p of each deal.

    Every statistic has a winner, so ranks alone could never single one deal out. The winner's
    lead is therefore read along the exponential tail of the runners-up.
    """
    surprise = -np.log(share_as_high(scores, scores))
    first, *rest = np.sort(scores)[::-1][:TAIL]
    if (lead := first - rest[0]) > 1e-9 * abs(first):
        decay = np.mean(rest) - rest[-1]
        surprise[scores.argmax()] += lead / decay if decay > 0 else 1
    return surprise
