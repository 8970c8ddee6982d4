"""Permutation tests: the splits, and the p-values of one statistic or of many.

The rows are split into two sets again and again, and split 0 is the true one. Every statistic
treats all splits alike, which makes the p-values exact.
"""

from collections.abc import Sequence

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import seeded_rows
from critickit.core.ranks import p_values

#: A p-value at or below this counts as a difference.
LEVEL = 0.05
#: How many top scores are used to estimate the decay of a statistic's tail.
RUNNERS_UP = 20
#: Fewer groups that lie in both sets could be swapped in too few ways to give a small p-value.
FEWEST_SWAPPED = 10
#: Among independent rows, three in four scores stay well below this, be they χ²₁ or −log p.
USUAL_SCORE = 2


def permute(after: Bools, permutations: int, seed: int, groups: Ints | None = None) -> Bools:
    """(rows, 1 + permutations): whether each row is in the second set, in each split.

    Groups that lie in one set are permuted whole. One that lies in both has its two parts swapped
    or, where such groups are few, its rows permuted among themselves.
    """
    random, splits = np.random.default_rng(seed), np.tile(after, (1 + permutations, 1))
    if groups is None:
        random.permuted(splits[1:], axis=1, out=splits[1:])
        return np.ascontiguousarray(splits.T)

    groups = np.unique(groups, return_inverse=True)[1]
    shares = np.bincount(groups, after) / np.bincount(groups)
    whole, divided = np.flatnonzero(shares % 1 == 0), np.flatnonzero(shares % 1)
    swaps = np.zeros((permutations, len(shares)), bool)
    sides = np.tile(shares[whole] == 1, (permutations, 1))
    swaps[:, whole] = sides != random.permuted(sides, axis=1)
    if len(divided) >= FEWEST_SWAPPED:
        swaps[:, divided] = random.integers(2, size=(permutations, len(divided)), dtype=bool)
    else:
        for rows in (groups == group for group in divided):
            splits[1:, rows] = random.permuted(splits[1:, rows], axis=1)
    splits[1:] ^= swaps[:, groups]
    return np.ascontiguousarray(splits.T)


def least_p_value(splits: Bools) -> float:
    """The least p-value within reach: the share of splits that are the true one, or its mirror."""
    agreeing = np.count_nonzero(splits == splits[:, :1], axis=0)
    return float(np.mean(agreeing % len(splits) == 0))


def balanced_sample(after: Bools, most: int, seed: int) -> Ints:
    """Sample at most ``most`` rows, sorted: half from each set, or all of a set that is smaller."""
    small, large = sorted((np.flatnonzero(~after), np.flatnonzero(after)), key=len)
    small = small[seeded_rows(len(small), most // 2, seed)]
    large = large[seeded_rows(len(large), most - len(small), seed + 1)]
    return np.sort(np.concatenate([small, large]))


def studentised(scores: Floats) -> Floats:
    """Scores, with the splits along the last axis, shrunk to the size that independent rows give.

    Where rows come in groups, a column that is constant within them scores high in every split,
    and would drown the others.
    """
    usual = np.quantile(scores, 0.75, axis=-1, keepdims=True)
    return np.asarray(scores / np.maximum(usual / USUAL_SCORE, 1))


def p_value(scores: Floats) -> float:
    """The p-value of the true split."""
    return float(p_values(scores[:1], scores)[0])


def step_down(scores: Floats) -> tuple[Floats, Floats]:
    """Westfall and Young's step-down p-values for (tests, splits), and each test's null scores.

    Those are each split's best score among the tests that rank no higher in the true split, so one
    plain change cannot hide the next.
    """
    order = np.argsort(scores[:, 0], kind="stable")
    rivals, back = np.maximum.accumulate(scores[order]), np.argsort(order)
    own = np.array([p_value(each) for each in rivals])
    return np.maximum.accumulate(own[::-1])[::-1][back], rivals[back]


def combined_p_value(statistics: Sequence[Floats], weights: Sequence[float]) -> float:
    """A weighted min-p test: rank the true split by its smallest p / weight."""
    scores = np.array([_minus_log_p(each) for each in statistics])
    return p_value(np.max(scores + np.log(weights)[:, None], axis=0))


def _minus_log_p(scores: Floats) -> Floats:
    """−log p of each split.

    Every statistic has a winner, so ranks alone could never single one split out. The winner's
    lead is therefore read along the exponential tail of the runners-up.
    """
    logs = -np.log(p_values(scores, scores))
    first, *rest = np.sort(scores)[::-1][:RUNNERS_UP]
    if (lead := first - rest[0]) > 1e-9 * abs(first):
        decay = np.mean(rest) - rest[-1]
        logs[scores.argmax()] += lead / decay if decay > 0 else 1
    return logs


def divided_by_chance(sizes: Ints, after: Bools) -> Floats:
    """The chance that a random split puts a group of each size in both sets."""
    return np.asarray(1 - after.mean() ** sizes - (1 - after.mean()) ** sizes)
