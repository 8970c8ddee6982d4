"""Marginal screening: which columns of x depend on which of y, in any shape, by a strict test."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from critickit.core.arrays import Floats, largest_first
from critickit.core.ranks import normal_scores
from critickit.core.spaces import Space
from critickit.core.window import Window
from critickit.information.views.terms import (
    SCORE,
    SQUARE,
    Terms,
    cosines,
    standardised,
    whitening,
    z_scores,
)

#: The chance that a screen finds any link between independent variables. It is far below the usual
#: 5%, since a test of a view that was found by chance would be wrong.
FALSE_LINKS = 0.001
#: The most cosine terms for a column: alone, as a factor in a product, and as a product's partner.
FINEST, FINEST_FACTOR, FINEST_PARTNER = 16, 4, 2
SMOOTH = [SCORE, SQUARE, *cosines(FINEST)]
#: Multiplications for each row and screen. Wider tables are screened more coarsely.
BUDGET = 1_000_000
MOST_FOR_TRIPLES = 25
#: Where all columns share a factor, so do all their products, and only the strongest are kept.
MOST_PRODUCTS = 100
#: A regression gets no more terms than one for so many rows.
ROWS_PER_TERM = 10


class Association(NamedTuple):
    """Columns of x and of y, by place. Several on one side act as a product, as in parity."""

    z_score: float
    x: tuple[int, ...]
    y: tuple[int, ...]

    def swapped(self) -> "Association":
        return Association(self.z_score, self.y, self.x)


@dataclass(frozen=True, eq=False)
class Screening:
    """Screening tests between x and y, as normal scores shaped (rows, columns), given z."""

    x: Floats
    y: Floats
    z: Space
    window: Window | None

    def associations(self) -> list[Association]:
        """The significant associations of columns and of their products, the strongest first."""
        found = self._pairs()
        for screen in self._products, self._triples:
            found += screen(self.x, self.y) + [each.swapped() for each in screen(self.y, self.x)]
        return sorted(found, reverse=True)

    def residuals_given_z(self, terms: Floats) -> Floats:
        """The residuals of a regression on the given classes, and smooth terms of its numbers."""
        centred = self._within_classes(terms)
        if not self.z.dimensions:
            return centred
        residuals: Floats = centred - self._given_basis @ (
            self._given_basis.T @ centred / len(terms)
        )
        return residuals

    def critical_value(self, tests: int) -> float:
        """The z-score that the best of so many tests must pass, by Bonferroni's bound."""
        return float(-ndtri(FALSE_LINKS / (2 * tests)) * np.sqrt(self._design_effect))

    @cached_property
    def _design_effect(self) -> float:
        """Kish's design effect, at its worst. Each given class also takes a degree of freedom."""
        related = self.window.hidden().mean() if self.window else 1
        return float(related * len(self.z) / max(len(self.z) - len(np.unique(self.z.cells)), 1))

    def _within_classes(self, terms: Floats) -> Floats:
        if self.z.classes is None:
            return np.asarray(terms - terms.mean(axis=0))
        return np.asarray(terms - pd.DataFrame(terms).groupby(self.z.classes).transform("mean"))

    @cached_property
    def _given_basis(self) -> Floats:
        """Orthonormal smooth terms of z's numbers, within its classes."""
        most, width = max(len(self.z) // ROWS_PER_TERM, 1), self.z.dimensions
        pairs = list(combinations(range(width), 2))[: most // 2]
        curves = Terms.additive(range(width), SMOOTH[: max((most - len(pairs)) // width, 1)])
        values = (curves + Terms.products(pairs, [SCORE])).at(self.z.numbers)
        terms = standardised(self._within_classes(values))
        return terms @ whitening(terms, most)

    def _cosine_terms(self, scores: Floats, count: int) -> Floats:
        """Each column's cosine terms, given z. They are bounded, so no single row decides."""
        terms = Terms.additive(range(scores.shape[1]), cosines(count))
        return standardised(self.residuals_given_z(terms.at(scores)))

    def _strongest(self, scores: Floats, tests: int) -> list[list[int]]:
        """The indices of the highest z-scores among those that pass the critical value."""
        passing = scores > self.critical_value(tests)
        strongest = largest_first(scores[passing])[:MOST_PRODUCTS]
        places: list[list[int]] = np.argwhere(passing)[strongest].tolist()
        return places

    def _pairs(self) -> list[Association]:
        """Test each column of x against each of y, by their most correlated cosine terms."""
        across, up = self.x.shape[1], self.y.shape[1]
        count = int(np.clip(np.sqrt(BUDGET / (across * up)), 2, FINEST))
        scores = z_scores(self._cosine_terms(self.x, count), self._cosine_terms(self.y, count))
        best = scores.reshape(across, count, up, count).max(axis=(1, 3))
        return [
            Association(best[first, second], (first,), (second,))
            for first, second in np.argwhere(best > self.critical_value(scores.size)).tolist()
        ]

    def _products(self, side: Floats, other: Floats) -> list[Association]:
        """Test each column's product with another, or with a given one, against the other side."""
        known = self.z.numbers
        if self.z.classes is not None:
            known = np.column_stack([known, normal_scores(self.z.classes.astype(float))])
        own, width = side.shape[1], side.shape[1] + known.shape[1]
        affordable = np.sqrt(BUDGET / (own * width * other.shape[1] * FINEST_PARTNER))
        if width == 1 or not (count := min(int(affordable), FINEST_FACTOR)):
            return []
        given = standardised(Terms.additive(range(width - own), cosines(count)).at(known))
        factors = self._cosine_terms(side, count).astype(np.float32)
        cofactors = np.hstack([factors, given], dtype=np.float32)
        partners = self._cosine_terms(other, FINEST_PARTNER).astype(np.float32)
        scores = np.array([z_scores(factors * each[:, None], cofactors) for each in partners.T])
        best = scores.reshape(-1, FINEST_PARTNER, own, count, width, count).max(axis=(1, 3, 5))
        return [
            Association(best[partner, one, two], (one, two) if two < own else (one,), (partner,))
            for partner, one, two in self._strongest(np.triu(best, 1), scores.size)
        ]

    def _triples(self, side: Floats, other: Floats) -> list[Association]:
        """Test products of three columns, by their first cosines, against the other side."""
        if not 3 <= side.shape[1] <= MOST_FOR_TRIPLES:
            return []
        triples = list(combinations(range(side.shape[1]), 3))
        factors = self._cosine_terms(side, 1).T.astype(np.float32)
        first, second, third = np.transpose(triples)
        products = factors[first] * factors[second] * factors[third]
        scores = z_scores(products.T, self._cosine_terms(other, 1))
        return [
            Association(scores[triple, partner], triples[triple], (partner,))
            for triple, partner in self._strongest(scores, scores.size)
        ]
