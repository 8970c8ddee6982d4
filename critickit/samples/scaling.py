"""Putting columns on one scale."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import is_lazy
from critickit.samples.filling import observed_deviation
from critickit.samples.layouts import Layout


@dataclass(frozen=True, eq=False)
class Scaling:
    centre: Floats
    spread: Floats

    @classmethod
    def standard(cls, mean: Floats, deviation: Floats, layout: Layout) -> "Scaling":
        """Each quantity gets a deviation of 1, and embeddings hold half of the total variance.

        ``mean`` and ``deviation`` are those of the matrix with its gaps filled.
        """
        observed = observed_deviation(mean, deviation, layout)
        centre = np.where(layout.numeric, mean, 0)
        spread = np.where(layout.numeric & (deviation > 0), observed, 1)

        blocks = [layout.span(feature) for feature in layout.embeddings]
        variances = (deviation / spread) ** 2
        totals = [variances[block].sum() for block in blocks]
        for block in blocks:
            variances[block] = 0
        share = (variances.sum() or 1) / (np.count_nonzero(totals) or 1)
        for block, total in zip(blocks, totals, strict=True):
            centre[block], spread[block] = mean[block], np.sqrt(total / share) or 1
        return cls(centre, spread)

    def apply(self, matrix: Matrix) -> Matrix:
        """In place where the matrix is in memory."""
        if is_lazy(matrix):
            return (matrix - self.centre) / self.spread
        if sparse.issparse(matrix):
            matrix.data /= self.spread[matrix.indices]
        else:
            matrix -= self.centre
            matrix /= self.spread
        return matrix

    def undo(self, rows: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """``rows`` holds only these ``columns`` of the matrix."""
        spread = self.spread[columns]
        restored = rows * spread + self.centre[columns]
        # The way back is inexact, and 181 should not show as 181.00000000000003.
        whole = np.round(restored)
        return np.where(np.abs(restored - whole) < 1e-12 * spread, whole, restored)
