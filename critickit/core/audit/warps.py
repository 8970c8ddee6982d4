"""Bringing a column near to a standard normal, by a smooth map that can be undone."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from critickit.core.arrays import Floats, Ints

#: Where arcsinh turns from a line into a logarithm, in typical sizes. The first is a plain line.
KNEES = np.array([1e4, 1, 0.3, 0.1, 0.03])
#: Each further bend must straighten the quantile plot by this much.
BEND_COST = 0.0005
QUANTILES = np.linspace(0.02, 0.98, 49)


@dataclass(frozen=True, eq=False)
class Warp:
    """(arcsinh(x / knee) − centre) / spread, for each column."""

    knee: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, values: Floats) -> "Warp":
        """By the middle 96% of each column, so that the values sought have no say."""
        quantiles = column_quantiles(values, QUANTILES)
        sizes = np.where(quantiles == 0, np.nan, np.abs(quantiles))
        largest = np.fmax.reduce(np.abs(values))
        typical = column_quantiles(np.vstack([sizes, largest]), np.array([0.5]))[0]
        knees = KNEES[:, None] * np.where(typical > 0, typical, 1)
        bent = np.arcsinh(quantiles / knees[:, None])
        bent -= bent.mean(axis=1, keepdims=True)
        normal = ndtri(QUANTILES)
        lengths = np.linalg.norm(bent, axis=1) * np.linalg.norm(normal)
        straightness = normal @ bent / np.maximum(lengths, 1e-300)
        best = (straightness - BEND_COST * np.arange(len(KNEES))[:, None]).argmax(axis=0)
        knee = knees[best, np.arange(values.shape[1])]

        middle = np.arcsinh(quantiles / knee)
        varies = quantiles[0] < quantiles[-1]
        spread = np.where(varies, middle.std(axis=0), np.nanstd(np.arcsinh(values / knee), axis=0))
        return cls(knee, middle.mean(axis=0), np.where(spread > 0, spread, 1))

    def of(self, columns: Ints) -> "Warp":
        return Warp(self.knee[columns], self.centre[columns], self.spread[columns])

    def apply(self, values: Floats) -> Floats:
        return np.asarray((np.arcsinh(values / self.knee) - self.centre) / self.spread)

    def undo(self, warped: Floats) -> Floats:
        return np.asarray(np.sinh((warped * self.spread + self.centre).clip(-300, 300)) * self.knee)


def column_quantiles(values: Floats, shares: Floats) -> Floats:
    """The lower quantiles of each column's present values. numpy's own loops over the columns."""
    last = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    # Rounding towards the median keeps a small column's extremes out of its outer quantiles.
    places = last / 2 + np.outer(shares - 0.5, last)
    inward = np.where(shares[:, None] < 0.5, np.ceil(places), np.floor(places))
    return np.take_along_axis(np.sort(values, axis=0), inward.astype(np.intp), axis=0)
