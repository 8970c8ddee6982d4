"""The trend of some values on z: a ridge regression whose shape leave-one-out error chooses."""

from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from critickit.core import parallel
from critickit.core.arrays import Floats, Ints

#: Fewer rows say too little about a curve, and get their mean.
FEWEST_ROWS = 8
MOST_FITTED = 2000
#: The widths of the Gaussian bumps, where z has a spread of 1.
WIDTHS = (1.5, 0.6)
#: The first axes, which matter most, get a linear spline with knots at these quantiles.
MOST_LINES = 8
KNOTS = np.linspace(0, 1, 18)[1:-1]
RIDGES = 10.0 ** np.arange(3, -7, -1)
#: The ridge is this much weaker than predicts best. For a test, a trend that follows some noise
#: only costs a little power, but one that misses some of the curve raises false alarms.
UNDERSMOOTHING = 100


@dataclass(frozen=True, eq=False)
class Basis:
    """An intercept, z itself, a linear spline along each axis, and Gaussian bumps at some rows."""

    axes: Floats  # (d, d), as columns
    reach: Floats  # how much each axis counts in a bump
    knots: Floats
    centres: Floats

    @classmethod
    def along(cls, axes: Floats, importance: Floats, z: Floats, width: float) -> "Basis":
        turned = z @ axes
        reach = importance / (width * np.linalg.norm(importance * turned.std(axis=0)) or 1)
        bumps = int(6 * np.sqrt(len(z)))
        knots = np.quantile(turned[:, :MOST_LINES], KNOTS, axis=0)
        return cls(axes, reach, knots, turned[:bumps] * reach)

    def at(self, z: Floats) -> Floats:
        turned = z @ self.axes
        corners = np.abs(turned[:, None, :MOST_LINES] - self.knots).reshape(len(z), -1)
        bumps = np.exp(-cdist(turned * self.reach, self.centres, "sqeuclidean") / 2)
        # A ridge holds large columns back less, so the level and the slopes shrink last.
        return np.column_stack([np.full(len(z), 100.0), 10 * z, 0.3 * corners, bumps])


@dataclass(frozen=True, eq=False)
class Fit:
    basis: Basis
    error: float  # the mean absolute one, leaving each row out in turn
    weights: Floats
    closer_weights: Floats  # undersmoothed

    @classmethod
    def of(cls, basis: Basis, z: Floats, values: Floats) -> "Fit":
        """Fit ridge regression, choosing the penalty by leave-one-out from one decomposition."""
        terms = basis.at(z)
        strengths, directions = np.linalg.eigh(terms.T @ terms)
        strengths, turned = strengths.clip(min=0)[:, None], terms @ directions
        projections, leverages = turned.T @ values, turned**2 @ (1 / (strengths + RIDGES))
        errors = [
            np.mean(np.abs(values - turned @ (projections / (strengths + ridge))).T / free)
            for ridge, free in zip(RIDGES, (1 - leverages.T).clip(min=1e-9), strict=True)
        ]
        best = RIDGES[np.argmin(errors)]
        weights, closer = (
            directions @ (projections / (strengths + ridge))
            for ridge in (best, best / UNDERSMOOTHING)
        )
        return cls(basis, float(min(errors)), weights, closer)

    def steepest_axes(self, z: Floats) -> tuple[Floats, Floats]:
        """The axes along which the trend changes most, and how much it changes along each."""
        level, steps = self.basis.at(z), 1e-4 * np.eye(z.shape[1])
        slopes = [((self.basis.at(z + step) - level) @ self.weights).ravel() for step in steps]
        squares, axes = np.linalg.eigh(np.inner(slopes, slopes))
        return axes[:, ::-1], np.sqrt(squares[::-1].clip(min=0))


class Trend(NamedTuple):
    expected: Floats
    #: The mean absolute error on rows that were left out, as a share of that without z.
    error: float


def trend(z: Floats, values: Floats, known: Ints, *, undersmoothed: bool = True) -> Trend:
    """Regress the values, shaped (rows, columns), on z in the ``known`` rows, and predict all.

    Values often follow one combination of z's columns, so each fit turns the axes for the next.
    """
    dimensions = z.shape[1]
    if len(known) < FEWEST_ROWS or not dimensions:
        return Trend(np.tile(values[known].mean(axis=0), (len(z), 1)), 1.0)
    fitted = np.random.default_rng(0).permutation(known)[:MOST_FITTED]
    z = _standardised(z, fitted)
    seen, values = z[fitted], values[fitted]

    def best_along(axes: Floats, importance: Floats) -> Fit:
        bases = [Basis.along(axes, importance, seen, width) for width in WIDTHS]
        fits = parallel.run(lambda basis: Fit.of(basis, seen, values), bases, "Fitting the trend")
        return min(fits, key=attrgetter("error"))

    fits = [best_along(np.eye(dimensions), np.ones(dimensions))]
    for _ in range(min(dimensions - 1, 2)):
        fits.append(best_along(*fits[-1].steepest_axes(seen[:500])))
    best = min(fits, key=attrgetter("error"))
    blocks = parallel.slices(len(z), MOST_FITTED)
    weights = best.closer_weights if undersmoothed else best.weights
    expected = np.vstack([best.basis.at(z[block]) @ weights for block in blocks])
    return Trend(expected, best.error / (float(np.abs(values - values.mean(axis=0)).mean()) or 1))


def _standardised(z: Floats, fitted: Ints) -> Floats:
    centred = z - z[fitted].mean(axis=0)
    centred /= np.abs(centred).max(axis=0).clip(min=np.finfo(float).tiny)  # squares stay in range
    standardised: Floats = centred / centred[fitted].std(axis=0).clip(min=1e-6)
    return standardised
