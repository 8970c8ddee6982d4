"""Subgroup discovery: boxes of up to three conditions, in which the loss is high.

``excess`` is a row's loss less the mean loss, and NaN for the rows that a search must not see.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from critickit.core.arrays import Bools, Floats, Ints

BEAM = 6
MOST_CONDITIONS = 3
TREES, MOST_ROWS_A_TREE = 24, 4000

#: A box is a conjunction of conditions, held as the set of their numbers.
Box = frozenset[int]


def quality(total: ArrayLike, count: ArrayLike, prior: float) -> Floats:
    """A group's mean excess, shrunk as if it also held ``prior`` ordinary rows (an m-estimate)."""
    return np.asarray(np.divide(total, np.add(count, prior)))


@dataclass(frozen=True, eq=False)
class Conditions:
    """Every condition that a box may use. Each admits some of the bins of one column."""

    codes: NDArray[np.uint8]  # (columns, rows): each value's bin
    masks: list[Bools]  # for each column, (its conditions, its bins)

    @cached_property
    def starts(self) -> Ints:
        """The number of each column's first condition, and then how many there are."""
        return np.cumsum([0, *map(len, self.masks)])

    @cached_property
    def _admitted(self) -> sparse.csr_array:
        return sparse.block_diag([sparse.csr_array(m, dtype=float) for m in self.masks], "csr")

    def place(self, condition: int) -> tuple[int, Bools]:
        """A condition's column, and the bins that it admits."""
        column = int(np.searchsorted(self.starts, condition, "right")) - 1
        return column, self.masks[column][condition - self.starts[column]]

    def inside(self, box: Box) -> Bools:
        inside = np.ones(self.codes.shape[1], bool)
        for column, bins in map(self.place, box):
            inside &= bins.take(self.codes[column])
        return inside

    def totals(self, rows: Bools, values: Floats | None = None) -> Floats:
        """For each condition, how many of these rows meet it, or the sum of their values."""
        weights = None if values is None else values[rows]
        bins = [
            np.bincount(codes, weights, mask.shape[1])
            for codes, mask in zip(self.codes.compress(rows, axis=1), self.masks, strict=True)
        ]
        return np.asarray(self._admitted @ np.concatenate(bins))

    def best_of_each_column(self, scores: Floats) -> list[int]:
        spans = zip(self.starts, self.starts[1:], strict=False)
        return [int(start + scores[start:end].argmax()) for start, end in spans]


def best_box(conditions: Conditions, gains: Floats, barred: Bools, prior: float) -> Box:
    """A beam search for the box of highest quality that holds no barred row. It may be empty.

    Boxes that still hold some have a beam of their own, since a further condition may shed them.
    Rows whose gain is NaN do not count.
    """
    beam, best, counted = [Box()], (0.0, Box()), ~np.isnan(gains)
    for _ in range(MOST_CONDITIONS):
        # Keyed by score, so that the same rows under other conditions do not crowd the beam.
        clear: dict[float, Box] = {}
        overlapping: dict[float, Box] = {}
        for box in beam:
            inside = conditions.inside(box)
            overlap = conditions.totals(inside & barred)
            inside &= counted
            count = conditions.totals(inside)
            scores = quality(conditions.totals(inside & ~barred, gains), count, prior).round(12)
            scores[count == inside.sum()] = 0
            for found, own in (
                (clear, scores * (overlap == 0)),
                (overlapping, scores * (overlap > 0)),
            ):
                for each in conditions.best_of_each_column(own):
                    if own[each] > 0:
                        found.setdefault(own[each], box | {each})
        best = max([best, *clear.items()], key=lambda scored: scored[0])
        beam = [each[score] for each in (clear, overlapping) for score in sorted(each)[-BEAM:]]
    return best[1]


def denoised(codes: NDArray[np.uint8], excess: Floats, seed: int) -> Floats:
    """Each row's excess, shrunk halfway to a random forest's out-of-bag estimate."""
    from sklearn.ensemble import RandomForestRegressor

    seen = ~np.isnan(excess)
    forest = RandomForestRegressor(
        TREES,
        min_samples_leaf=5,
        max_features=1 / 3,
        max_samples=min(int(seen.sum()) // 2, MOST_ROWS_A_TREE),
        oob_score=True,
        random_state=seed,
    ).fit(codes.T[seen], excess[seen])
    guess = np.empty(len(excess))
    guess[seen], guess[~seen] = forest.oob_prediction_, forest.predict(codes.T[~seen])
    return np.asarray(guess + np.nan_to_num(excess - guess) / seen.mean() / 2)
