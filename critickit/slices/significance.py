"""Whether some rows' losses are higher than chance would make them, and by how much."""

import numpy as np
from scipy import stats

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.related import renumbered


def z_score(marks: Floats | Bools, losses: Floats, blocks: Ints) -> float:
    """A permutation test of Σ marks × losses, as the normal deviate of its one-sided p-value.

    The null deals the blocks' mean losses out among the blocks, so related rows count as one piece
    of evidence. Its first three moments are exact, and a Pearson type III curve through them stands
    in for the draws. What the marks tell within blocks adds a part of its own.
    """
    if len(losses) < 3:
        return 0.0
    blocks, marks, losses = renumbered(blocks), marks - marks.mean(), losses - losses.mean()
    sizes, marked = np.bincount(blocks), np.bincount(blocks, marks).astype(np.float64)
    means, shared = np.bincount(blocks, losses) / sizes, sizes[blocks] > 1
    own_marks, residuals = marks - (marked / sizes)[blocks], losses - means[blocks]
    within = _moments_within(own_marks[shared], residuals[shared], blocks[shared])
    variance, third = np.add(_moments(marked, means), within)
    if variance <= 1e-20 * (marks @ marks) * (losses @ losses):
        return 0.0
    z = float(marks @ losses / np.sqrt(variance))
    # A null that is skewed downwards has a hard upper end, near which the curve promises too much.
    return min(z, float(stats.norm.isf(stats.pearson3.sf(z, max(third / variance**1.5, 0)))))


def _moments_within(marks: Floats, residuals: Floats, blocks: Ints) -> tuple[float, float]:
    """The within-block variance (cluster-robust, where that is larger) and third moment."""
    variance, third = _moments(marks, residuals)
    if variance:
        left = residuals - marks * (marks @ residuals) / (marks @ marks)
        scores, count = np.bincount(blocks, marks * left), len(np.unique(blocks[marks != 0]))
        variance = max(variance, float(scores @ scores) * count / max(count - 3, 1))
    return variance, third


def _moments(first: Floats, second: Floats) -> tuple[float, float]:
    """The variance and third central moment of first · second, over permutations of the second."""
    if (count := len(first)) < 3:
        return 0, 0
    (a2, a3), (b2, b3) = (
        ((each * each).sum(), (each * each * each).sum())
        for each in (first - first.mean(), second - second.mean())
    )
    return a2 * b2 / (count - 1), a3 * b3 * count / (count - 1) / (count - 2)


def interval(losses: Floats, blocks: Ints, bounds: tuple[float, float]) -> tuple[float, float]:
    """A 95% interval for the mean, with a cluster-robust error. Losses lie within ``bounds``.

    It is Wilson's for losses of 0 and 1, and otherwise Student's: on a log scale, since losses are
    skewed, unless they may be negative.
    """
    mean, blocks = float(losses.mean()), renumbered(blocks)
    totals, sizes = np.bincount(blocks, losses - mean), np.bincount(blocks)
    count, t = len(sizes), stats.t.ppf(0.975, len(sizes) - 1)
    variance = totals @ totals / len(losses) ** 2
    if bounds == (0, 1) and np.isin(losses, (0, 1)).all():
        effective = min(mean * (1 - mean) / variance, len(losses)) if variance else count
        pull = stats.norm.ppf(0.975) ** 2 / effective
        half = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4)
        low, high = (mean + pull / 2 + np.array([-half, half])) / (1 + pull)
    else:
        half = t * np.sqrt(variance * count / (count - 1))
        sides = np.array([-half, half])
        low, high = mean * np.exp(sides / mean) if bounds[0] == 0 < mean else mean + sides
    return float(np.clip(low, bounds[0], mean)), float(np.clip(high, mean, bounds[1]))
