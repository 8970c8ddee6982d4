"""Analyses of variance within the two sets, which tell whether rows are alike in some blocks.

``values`` is shaped (rows, columns).
"""

import numpy as np
import pandas as pd
from scipy import optimize, stats

from critickit.comparison.marginals import FEWEST_SCANNED
from critickit.core.arrays import Bools, Floats, Ints

#: The level of each column's F test. It is low, since some twenty columns are tried.
LEVEL = 2e-4
#: Drift is tested on the means of this many consecutive parts of a set, of five rows or more.
PARTS = 12
#: Two sets drift alike if their parts' means correlate by this much.
SAME_COURSE = 0.5
#: Classes match if their squared differences are under this many times those of chance.
MATCHING = 1.5


class _Anova:
    """A one-way ANOVA of one set by block, on columns that are standardised within that set."""

    def __init__(self, values: Floats, blocks: Ints | Bools) -> None:
        deviations = values.std(axis=0)
        scaled = (values - values.mean(axis=0)) / np.where(deviations > 0, deviations, np.inf)
        grouped = pd.DataFrame(scaled).groupby(blocks)
        #: (blocks, columns), and (blocks,).
        self.means, self.sizes = grouped.mean().to_numpy(), grouped.size().to_numpy()
        #: R²: the share of each column's variance that lies between the blocks.
        self.explained = (self.sizes @ self.means**2 / len(values)).clip(max=1)


def is_clustered(values: Floats, blocks: Ints, after: Bools) -> bool:
    """Whether the blocks' means vary beyond chance in some column."""
    sets = [_Anova(values[side], blocks[side]) for side in (~after, after)]
    return bool((_f_test(*sets) < LEVEL).any())


def look_renamed(values: Floats, classes: Ints, after: Bools) -> bool:
    """Whether the sets' classes pair off, in their shares and in the columns that they affect.

    Classes that were dealt to the sets have no such partners. One rare class may lack one.
    """
    old, new = (_Anova(values[side], classes[side]) for side in (~after, after))
    fewer, more = sorted((old.sizes, new.sizes), key=len)
    if len(more) - len(fewer) > (more.min() < FEWEST_SCANNED):
        return False
    affected, within = _f_test(old, new) < LEVEL, 1 - (old.explained + new.explained) / 2
    # Each class's mean has a sampling error, and so has each set's, about which it is taken.
    of_sets = 1 / old.sizes.sum() + 1 / new.sizes.sum()
    variances = np.multiply.outer(np.add.outer(1 / old.sizes, 1 / new.sizes), within) + of_sets
    squares = ((old.means[:, None] - new.means) ** 2 / variances)[..., affected].sum(axis=2)
    roots = [2 * np.sqrt(each.sizes / each.sizes.sum()) for each in (old, new)]  # of even variance
    squares += np.subtract.outer(*roots) ** 2 / of_sets
    matched = squares[optimize.linear_sum_assignment(squares)]
    return bool(matched.mean() <= MATCHING * (affected.sum() + 1))


def drift_explains(values: Floats, after: Bools) -> bool:
    """Whether every column that differs between the sets also wanders within both, as a series can.

    Noise can hide such a memory from one row to the next. Sets that were sorted by some absent
    column drift too, but both take the same course.
    """
    sets = [values[side] for side in (~after, after)]
    if min(map(len, sets)) < 5 * PARTS:
        return False
    old, new = (_Anova(each, np.arange(len(each)) * PARTS // len(each)) for each in sets)
    # A fault in a run of rows makes one set drift, so one column must clearly do so in both.
    weaker = np.maximum(_f_test(old), _f_test(new))
    drifts = weaker**2 < LEVEL
    if weaker.min() >= LEVEL or (_f_test(_Anova(values, after))[~drifts] < LEVEL).any():
        return False
    course = np.corrcoef([each.means[:, drifts].ravel() for each in (old, new)])[0, 1]
    return bool(course < SAME_COURSE)


def _f_test(*sets: _Anova) -> Floats:
    """Each column's p-value over these sets together, by the beta distribution of R²."""
    rows, blocks = np.sum([[each.sizes.sum(), len(each.sizes)] for each in sets], axis=0)
    explained = sum(each.explained * each.sizes.sum() for each in sets) / rows
    return np.asarray(stats.beta.sf(explained, (blocks - len(sets)) / 2, (rows - blocks) / 2))
