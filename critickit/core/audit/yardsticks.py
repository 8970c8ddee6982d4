"""Turning a model's misses into oddness, by what is usual in each column of real data."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from critickit.core.arrays import Floats
from critickit.core.audit.cell_model import Cells, Misses
from critickit.core.audit.warps import Warp, column_quantiles

SHARES = np.array([0.95, 0.99])
NORMAL = ndtri((1 + SHARES) / 2)
#: No column's errors count as smaller than this, in the model's own standard errors.
SMALLEST_SCALE = 0.3
#: How much more a value counts when it is alone in its column, and when it looks like a slip.
LONELY, SLIP = 0.3, 0.3
#: A zero looks like a slip in a column where a smaller share of the values are zero.
RARE = 0.02
#: A finding passes this oddness, which is doubled for a column with as few values as this.
LOWEST_BAR, FEW_ROWS = 9.0, 20
#: It is also this many times as odd as the start of the column's tail: its oddest 0.5%, or so many.
BEYOND_TAIL, FEWEST_IN_TAIL = 3.0, 8
#: The most oddness at which the tail of a column of classes may begin.
CLASS_TAIL = 3.0


@dataclass(frozen=True, eq=False)
class Yardsticks:
    scale: Floats  # of each column's misses
    bar: Floats  # the oddness that a finding in each column must pass
    class_scales: list[Floats]  # of each class, since a rare one is often unexpected
    ordered: list[Floats]  # each number column's values
    warp: Warp

    @classmethod
    def fit(cls, cells: Cells, misses: Misses, warp: Warp) -> "Yardsticks":
        count, width = cells.numbers.shape
        scale = _scale(misses.size)
        # Where most rows hold one value, their small misses say nothing about the others.
        commonest = column_quantiles(cells.numbers, np.array([0.5]))
        others = np.where(cells.numbers == commonest, np.nan, misses.size[:, :width])
        scale[:width] = np.fmax(scale[:width], _scale(others))
        class_scales = [
            np.fmax(_scale(np.where(codes[:, None] == range(levels), size[:, None], np.nan)), 1)
            for codes, levels, size in zip(
                cells.classes.T, cells.levels, misses.size.T[width:], strict=True
            )
        ]
        ordered = [np.sort(column[~np.isnan(column)]) for column in cells.numbers.T]
        unbarred = cls(scale, np.zeros(len(scale)), class_scales, ordered, warp)
        tail = np.sort(unbarred.oddness(cells, misses), axis=0)[-max(FEWEST_IN_TAIL, count // 200)]
        # A rule among classes that has many exceptions makes each of them look impossible.
        excess = np.maximum(tail[width:] / CLASS_TAIL, 1)
        tail[width:] /= excess
        class_scales = [scales * by for scales, by in zip(class_scales, excess, strict=True)]
        present = np.isfinite(misses.size).sum(axis=0).clip(min=1)
        bar = np.maximum(LOWEST_BAR * (1 + FEW_ROWS / present), BEYOND_TAIL * tail)
        return replace(unbarred, bar=bar, class_scales=class_scales)

    def oddness(self, cells: Cells, misses: Misses) -> Floats:
        """Of every cell, and 0 for one that is not judged."""
        width = cells.numbers.shape[1]
        oddness, expected = misses.size / self.scale, misses.expected[:, :width]
        for place, (codes, scales) in enumerate(
            zip(cells.classes.T, self.class_scales, strict=True), width
        ):
            oddness[:, place] = misses.size[:, place] / scales[codes]
        for place, ordered in enumerate(self.ordered):
            values = cells.numbers[:, place]
            oddness[:, place] *= 1 + LONELY * _loneliness(values, ordered)
            # A prediction beyond all that the column holds is a line drawn too far.
            within = expected[:, place].clip(ordered[0], ordered[-1])
            oddness[:, place] *= _share(values - within, values - expected[:, place])
        oddness[:, :width] *= 1 + SLIP * self._slips(cells.numbers, expected)
        return np.nan_to_num(oddness)

    def _slips(self, warped: Floats, expected: Floats) -> Floats:
        """The share of the miss that moving the decimal point would mend, or 1 for a rare zero."""
        values = self.warp.undo(warped)
        left = np.minimum(*(np.abs(self.warp.apply(values * by) - expected) for by in (10, 0.1)))
        zeros = self.warp.apply(np.zeros(len(self.ordered)))
        rare = [(own == zero).mean() < RARE for own, zero in zip(self.ordered, zeros, strict=True)]
        # Where zero is what is expected, a tenth of any value would pass for a mend.
        miss = np.minimum(np.abs(warped - expected), np.abs(zeros - expected))
        return np.where((warped == zeros) & np.array(rare, bool), 1, 1 - _share(left, miss))


def _share(part: Floats, whole: Floats) -> Floats:
    return np.asarray((np.abs(part) / np.abs(whole).clip(min=1e-12)).clip(max=1))


def _scale(sizes: Floats) -> Floats:
    """By the 95% quantile, and halfway to the 99% one where the tail is heavier than a normal's."""
    body, tail = column_quantiles(sizes, SHARES) / NORMAL[:, None]
    body = np.fmax(body, SMALLEST_SCALE)
    return np.asarray(np.sqrt(body * np.fmax(body, tail)))


def _loneliness(values: Floats, ordered: Floats) -> Floats:
    """From 0 to 1: how far it is, in deviations, to the nearest few values of the column."""
    few = min(max(2, len(ordered) // 200), len(ordered))
    lows, highs = ordered[: len(ordered) - few + 1], ordered[few - 1 :]
    after = np.searchsorted((lows + highs) / 2, values)
    runs = np.clip([after - 1, after], 0, len(lows) - 1)
    return np.asarray(np.maximum(values - lows[runs], highs[runs] - values).min(axis=0).clip(max=1))
