"""Turning a model's misses into oddness, by what is usual in each column of real data."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from critickit.core.arrays import Floats
from critickit.core.cell_model import Cells, Misses
from critickit.core.warps import Warp, column_quantiles

SHARES = np.array([0.95, 0.99])
NORMAL = ndtri((1 + SHARES) / 2)
#: No column's errors count as smaller than this, in the model's own standard errors.
SMALLEST_SCALE = 0.3
#: How much more a value counts when it is alone in its column, and when it looks like a slip.
LONELY, SLIP = 0.3, 0.3
LOWEST_BAR = 8.0


@dataclass(frozen=True, eq=False)
class Yardsticks:
    scale: Floats  # of each column's misses
    bar: Floats
    class_scales: list[Floats]  # of each class, since a rare one is often unexpected
    ordered: list[Floats]  # each number column's values
    warp: Warp

    @classmethod
    def fit(cls, cells: Cells, misses: Misses, warp: Warp, count: int) -> "Yardsticks":
        width = cells.numbers.shape[1]
        ordered = [np.sort(column[~np.isnan(column)]) for column in cells.numbers.T]
        scale = _scale(misses.size)
        # Where most rows hold one value, their small misses say nothing about the others.
        commonest = column_quantiles(cells.numbers, np.array([0.5]))
        others = np.where(cells.numbers == commonest, np.nan, misses.size[:, :width])
        scale[:width] = np.fmax(scale[:width], _scale(others))
        class_scales = []
        for codes, levels, size in zip(
            cells.classes.T, cells.levels, misses.size.T[width:], strict=True
        ):
            own = np.where(codes[:, None] == np.arange(levels), size[:, None], np.nan)
            class_scales.append(np.fmax(_scale(own), 1))
        return cls(scale, np.full(len(scale), LOWEST_BAR), class_scales, ordered, warp)

    def oddness(self, cells: Cells, misses: Misses) -> Floats:
        width = cells.numbers.shape[1]
        oddness = misses.size / self.scale
        for place, scales in enumerate(self.class_scales):
            oddness[:, width + place] = (
                misses.size[:, width + place] / scales[cells.classes[:, place]]
            )
        for place, ordered in enumerate(self.ordered):
            oddness[:, place] *= 1 + LONELY * _loneliness(cells.numbers[:, place], ordered)
        oddness[:, :width] *= 1 + SLIP * self._slips(cells.numbers, misses.expected[:, :width])
        return np.nan_to_num(oddness)

    def _slips(self, warped: Floats, expected: Floats) -> Floats:
        """From 0 to 1: the share of the miss that moving the decimal point would mend."""
        values, miss = self.warp.undo(warped), np.abs(warped - expected).clip(min=1e-12)
        left = np.minimum(*(np.abs(self.warp.apply(values * by) - expected) for by in (10, 0.1)))
        return np.asarray((1 - left / miss).clip(0, 1))


def _scale(sizes: Floats) -> Floats:
    """By the 95% quantile, and halfway to the 99% one where the tail is heavier than a normal's."""
    body, tail = column_quantiles(sizes, SHARES) / NORMAL[:, None]
    body = np.fmax(body, SMALLEST_SCALE)
    return np.asarray(np.sqrt(body * np.fmax(body, tail)))


def _loneliness(values: Floats, ordered: Floats) -> Floats:
    """From 0 to 1: how far it is, in deviations, to the nearest few values of the column."""
    few = max(2, len(ordered) // 200)
    if len(ordered) < few:
        return np.zeros(len(values))
    lows, highs = ordered[: len(ordered) - few + 1], ordered[few - 1 :]
    after = np.searchsorted((lows + highs) / 2, values)
    runs = np.clip([after - 1, after], 0, len(lows) - 1)
    return np.asarray(np.maximum(values - lows[runs], highs[runs] - values).min(axis=0).clip(max=1))
