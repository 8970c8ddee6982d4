"""Orders of a series that cut it loose from another, and keep its memory: the null in time.

A permutation test is exact only if its orders form a group with the data's own. So no order is
left out for pairing the rows nearly as the data does.
"""

from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Floats, Ints
from critickit.core.ranks import ranks
from critickit.core.spaces import Space

#: A scan fits rows / lags times around the circle, and one of those shifts meets any true link.
ENOUGH_PLACES = 100
#: Five blocks have 120 orders.
FEWEST_BLOCKS, MOST_BLOCKS = 5, 20
#: A block is this many memories long. With shorter ones, the cuts raise false alarms.
MEMORIES = 6
MOST_CLASSES = 10


@dataclass(frozen=True)
class SerialPermutation:
    """Circular shifts, or else the orders of so many blocks."""

    blocks: int = 0

    @classmethod
    def for_scan(cls, x: Space, y: Space, lags: int) -> "SerialPermutation":
        """Blocks where shifts are too few to give a small p-value, if the memory allows."""
        if lags == 1 or len(x) >= ENOUGH_PLACES * lags:
            return cls()
        shared = np.flatnonzero(_autocorrelation(x) * _autocorrelation(y) > np.exp(-2))
        blocks = min(len(x) // (MEMORIES * (shared.max(initial=0) + 1)), MOST_BLOCKS)
        return cls(int(blocks) if blocks >= FEWEST_BLOCKS else 0)

    def order(self, rows: int, number: int, count: int, random: np.random.Generator) -> Ints:
        """One of ``count`` orders. The shifts are spaced evenly, so that they form a group."""
        if not self.blocks:
            return np.roll(np.arange(rows), round((number + 1) * rows / (count + 1)))
        blocks = np.array_split(np.arange(rows), self.blocks)
        return np.concatenate([blocks[place] for place in random.permutation(self.blocks)])


def _autocorrelation(space: Space) -> Floats:
    """For each lag up to a quarter of the rows, the strongest of any column or class."""
    rows, common = len(space), np.argsort(-np.bincount(space.cells))[:MOST_CLASSES]
    series = (
        ranks(np.column_stack([space.numbers, space.cells[:, None] == common])) - (rows + 1) / 2
    )
    products = np.fft.irfft(np.abs(np.fft.rfft(series, 2 * rows, axis=0)) ** 2, axis=0)
    strongest: Floats = np.abs(products[: rows // 4] / products[0].clip(min=1e-9)).max(axis=1)
    return strongest
