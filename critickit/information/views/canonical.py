"""Canonical correlation analysis of two sets of terms, cross-fitted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cholesky, orthogonal_procrustes, solve_triangular

from critickit.core import parallel
from critickit.core.arrays import Floats, Ints
from critickit.core.ranks import ranks
from critickit.information.views.screening import Screening
from critickit.information.views.terms import FLAT, Terms, standardised, whitening, z_scores

FOLDS = 10
MOST_PAIRS = 6
#: Of a wider set of terms, only so many principal components are used.
MOST_COMPONENTS = 200
ROWS_PER_COMPONENT = 4
#: For terms that one fold alone holds, such as a rare class.
RIDGE = 1e-3
#: The folds' weights share rows, so a held-out z-score is this much wider, out in its tail.
OVERLAP = 1.7
BLOCK = 20_000


@dataclass(frozen=True, eq=False)
class Coordinate:
    """A weighted sum of terms. No row's value comes from weights that were fitted to it."""

    terms: Terms
    centre: Floats
    #: One row for each fold, fitted without it, and a last one for rows that took no part.
    weights: Floats
    #: Its cross-fitted values on the screened rows.
    held_out: Floats

    @classmethod
    def total(cls, terms: Terms, scores: Floats) -> Self:
        """The unweighted sum of the terms, which needs no fitting."""
        values, weights = terms.at(scores), np.ones((FOLDS + 1, len(terms)))
        return cls(terms, np.zeros(len(terms)), weights, values.sum(axis=1))

    def at(self, scores: Floats, folds: Ints) -> Floats:
        def values(rows: slice) -> Floats:
            return _weighted(self.terms.at(scores[rows]) - self.centre, self.weights, folds[rows])

        return np.concatenate([values(rows) for rows in parallel.slices(len(scores), BLOCK)])

    def shares(self, scores: Floats) -> Floats:
        """For each column, its share in the variance of the terms that it takes part in."""
        parts = (self.terms.at(scores) - self.centre) * self.weights[-1]
        takes_part = (self.terms.columns[..., None] == np.arange(scores.shape[1])).any(axis=1)
        variances: Floats = (parts @ takes_part).var(axis=0)
        return variances / float(variances.sum())


def canonical_pairs(
    screen: Screening, x_terms: Terms, y_terms: Terms, folds: tuple[Ints, Ints]
) -> list[tuple[Coordinate, Coordinate]]:
    """The canonical pairs whose correlation holds on held-out rows, the strongest first.

    x and y have folds of their own. Among tied values a coordinate shows its fold, and folds that
    both sides shared would pass for information.
    """
    x, y = _Side(screen, x_terms, screen.x), _Side(screen, y_terms, screen.y)
    width = x.components.shape[1]
    if not (count := min(width, y.components.shape[1], MOST_PAIRS)):
        return []
    both = np.hstack([x.components, y.components])
    gram = both.T @ both
    whole = _directions(gram, width, count)
    by_fold = [
        [_directions(gram - rows.T @ rows, width, count) for rows in _by_fold(both, own)]
        for own in folds
    ]

    def pairs(places: slice) -> list[tuple[Coordinate, Coordinate]]:
        across, up = (_aligned(own, whole, places) for own in by_fold)
        return [
            (x.coordinate(left[:, :width], folds[0]), y.coordinate(right[:, width:], folds[1]))
            for left, right in zip(across, up, strict=True)
        ]

    # Test each pair alone: aligning several noise pairs would leak each fold's held-out rows.
    holding = 0
    while holding < count and linked(screen, *pairs(slice(holding, holding + 1))[0]):
        holding += 1
    return pairs(slice(holding)) if holding else []


def linked(screen: Screening, x: Coordinate, y: Coordinate) -> bool:
    """Whether Spearman's ρ of the two on held-out rows passes the screening's strict test."""
    ranked = ranks(np.column_stack([x.held_out, y.held_out]))
    residuals = standardised(screen.residuals_given_z(ranked))
    return bool(z_scores(*np.hsplit(residuals, 2)) > OVERLAP * screen.critical_value(1))


class _Side:
    """One side's terms, and their whitened principal components once z is regressed out."""

    def __init__(self, screen: Screening, terms: Terms, scores: Floats) -> None:
        values = terms.at(scores)
        self._terms, self._centre = terms, values.mean(axis=0)
        self._centred, residuals = values - self._centre, screen.residuals_given_z(values)
        most = min(len(values) // ROWS_PER_COMPONENT, MOST_COMPONENTS)
        self._whitening = whitening(residuals, most)
        self.components = residuals @ self._whitening

    def coordinate(self, of_components: Floats, folds: Ints) -> Coordinate:
        weights = of_components @ self._whitening.T
        held_out = _weighted(self._centred, weights, folds)
        return Coordinate(self._terms, self._centre, weights / held_out.std().clip(FLAT), held_out)


def _directions(gram: Floats, width: int, count: int) -> Floats:
    """The first canonical weights of x, above those of y, from the Gram matrix of both."""
    ridged = gram / gram.diagonal().mean() + RIDGE * np.eye(len(gram))
    left, right = cholesky(ridged[:width, :width]), cholesky(ridged[width:, width:])
    cross = solve_triangular(left, ridged[:width, width:], trans="T")
    u, _, vt = np.linalg.svd(solve_triangular(right, cross.T, trans="T").T, full_matrices=False)
    return np.vstack([solve_triangular(left, u[:, :count]), solve_triangular(right, vt[:count].T)])


def _by_fold(values: Floats, folds: Ints) -> Iterator[Floats]:
    return (values[folds == fold] for fold in range(FOLDS))


def _aligned(by_fold: list[Floats], whole: Floats, places: slice) -> Floats:
    """The directions at these places, aligned by Procrustes rotation to those of all rows.

    They are shaped (places, folds and the whole, components). Signs are arbitrary, and pairs that
    are about as strong may turn into each other.
    """
    goal, own = whole[:, places], (each[:, places] for each in by_fold)
    turned = [each @ orthogonal_procrustes(each, goal)[0] for each in own]
    return np.array([*turned, goal]).transpose(2, 0, 1)


def _weighted(terms: Floats, weights: Floats, folds: Ints) -> Floats:
    values: Floats = np.einsum("ij,ij->i", terms, weights[folds])
    return values
