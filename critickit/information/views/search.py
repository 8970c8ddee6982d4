"""The search for the view with the highest estimate.

Functions of x and of y can only lose information, and KSG runs low among idle columns. So every
view gives a lower bound, and the highest is the best. Only links that a strict test has found are
tried, so independent variables keep all their columns, and their null stays valid.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.core.ranks import normal_scores
from critickit.core.spaces import Space, cells_of
from critickit.information.views.canonical import Coordinate, canonical_pairs, linked
from critickit.information.views.screening import ROWS_PER_TERM, SMOOTH, Association, Screening
from critickit.information.views.terms import QUARTIC, SCORE, SQUARE, Terms

#: Views are compared at this k, whatever the user's. Its noise is low, and differs from theirs.
K = 8
#: A family's links are tried until so many have added nothing, or the view has so many axes.
PATIENCE, MOST_AXES = 4, 12
#: A product of two columns takes no more of the smooth orders than these.
FACTOR_ORDERS = 6
#: Curves are fitted twice: finely, and with so many times fewer terms, which adds less noise.
MOST_TERMS, COARSER = 150, 8
#: A coordinate is replaced by its main column if the others explain under this share of the
#: residual variance, beyond what fitting so many terms to noise does.
NEGLIGIBLE = 0.05
#: A coordinate is mostly made of the columns that hold this share of it.
MOSTLY = 0.9

#: A column's place, or a coordinate that is made of several columns.
Axis = int | Coordinate


class View(NamedTuple):
    x: tuple[Axis, ...] = ()
    y: tuple[Axis, ...] = ()

    def __or__(self, other: "View") -> "View":
        sides = zip(self, other, strict=True)
        return View(*(tuple(dict.fromkeys([*own, *more])) for own, more in sides))


@dataclass(frozen=True, eq=False)
class ViewSearch:
    screen: Screening
    #: For x and for y, which columns hold classes.
    labels: tuple[list[bool], list[bool]]
    folds: tuple[Ints, Ints]
    #: The estimate at k = K between two spaces, on the screened rows.
    estimate: Callable[[Space, Space], float]
    _scores: dict[View, float] = field(default_factory=dict, init=False)

    def best(self) -> View | None:
        """Find the best view, the simplest among equals. None if none beats all the columns."""
        views = [self._grown(View(), links) for links in self._families() if links]
        if not views:
            return None
        best = reduce(self._better, views)
        # One side may need coordinates, and the other only its columns.
        best = reduce(self._plainer, [View(views[0].x, best.y), View(best.x, views[0].y)], best)
        best = self._pruned(self._grown(best, views))
        whole = View(*(tuple(range(len(side))) for side in self.labels))
        return best if self._beats(best, whole) else None

    def _families(self) -> Iterator[list[View]]:
        """Yield each method's list of candidate links, the strongest link first."""
        found = self.screen.associations()
        swapped = [each.swapped() for each in found]
        yield [View(each.x, each.y) for each in found]
        x, y = (range(len(side)) for side in self.labels)
        yield self._canonical(Terms.additive(x, [SCORE]), Terms.additive(y, [SCORE]))
        yield self._four_norms(_columns(found) or x, _columns(swapped) or y)
        yield self._canonical(self._quadratic_terms(x), self._quadratic_terms(y))
        for most in (self._most_terms // COARSER, self._most_terms) if found else ():
            yield self._canonical(_smooth_terms(found, most), _smooth_terms(swapped, most))

    def _canonical(self, x: Terms, y: Terms) -> list[View]:
        return [self._link(*pair) for pair in canonical_pairs(self.screen, x, y, self.folds)]

    def _four_norms(self, x: Sequence[int], y: Sequence[int]) -> list[View]:
        """The 4-norms, which hold the link where a row's columns share a scale, as returns do."""
        across = Coordinate.total(Terms.additive(x, [QUARTIC]), self.screen.x)
        up = Coordinate.total(Terms.additive(y, [QUARTIC]), self.screen.y)
        return [self._link(across, up)] if linked(self.screen, across, up) else []

    def _link(self, x: Coordinate, y: Coordinate) -> View:
        """The view of a pair. A coordinate that is nearly one column gives way to that column."""
        explained = np.corrcoef(x.held_out, y.held_out)[0, 1] ** 2

        def axis(coordinate: Coordinate, scores: Floats) -> Axis:
            shares = coordinate.shares(scores)
            noise = NEGLIGIBLE + len(coordinate.terms) / len(scores)
            one_column = 1 - shares.max() <= min(noise * (1 / explained - 1), 1 - MOSTLY)
            return int(shares.argmax()) if one_column else coordinate

        return View((axis(x, self.screen.x),), (axis(y, self.screen.y),))

    @property
    def _most_terms(self) -> int:
        return min(len(self.screen.x) // (2 * ROWS_PER_TERM), MOST_TERMS)

    def _quadratic_terms(self, columns: Sequence[int]) -> Terms:
        """Linear and squared terms, with all pairwise products if there are enough rows."""
        affordable = math.comb(len(columns), 2) <= min(
            len(self.screen.x) / ROWS_PER_TERM, MOST_TERMS
        )
        pairs = combinations(columns, 2) if affordable else []
        return Terms.additive(columns, [SCORE, SQUARE]) + Terms.products(pairs, [SCORE])

    def _grown(self, view: View, links: Sequence[View]) -> View:
        """Forward selection: each link in turn joins the view, if it raises the estimate."""
        misses = 0
        for link in links:
            wider = view | link
            if wider == view or len(wider.x) + len(wider.y) > MOST_AXES:
                continue
            if view == View() or self._beats(wider, view):
                view = wider
            elif (misses := misses + 1) == PATIENCE:
                break
        return view

    def _pruned(self, view: View) -> View:
        """Backward elimination: drop each axis that adds nothing, the latest first."""
        for axis in view.x[::-1]:
            view = self._plainer(
                view, View(tuple(a for a in view.x if a != axis) or view.x, view.y)
            )
        for axis in view.y[::-1]:
            view = self._plainer(
                view, View(view.x, tuple(a for a in view.y if a != axis) or view.y)
            )
        return view

    def _better(self, view: View, other: View) -> View:
        return other if self._beats(other, view) else view

    def _plainer(self, view: View, plainer: View) -> View:
        return view if self._beats(view, plainer) else plainer

    def _beats(self, view: View, other: View) -> bool:
        """Whether one view's estimate exceeds another's by more than their sampling noise."""
        return self._score(view) > self._score(other) + 1 / math.sqrt(K * len(self.screen.x))

    def _score(self, view: View) -> float:
        if view not in self._scores:
            x, y = map(_space, view, (self.screen.x, self.screen.y), self.labels)
            self._scores[view] = self.estimate(x, y)
        return self._scores[view]


def _columns(found: Sequence[Association]) -> list[int]:
    return sorted({column for each in found for column in each.x})


def _smooth_terms(found: Sequence[Association], most: int) -> Terms:
    """Smooth terms of the linked columns of x and of their products, about ``most`` of each."""
    columns = _columns(found)
    terms = Terms.additive(columns, SMOOTH[: max(most // len(columns), 2)])
    sets = list(dict.fromkeys(each.x for each in found if len(each.x) > 1))[:most]
    for factors in sets:
        orders = min(int((most / len(sets)) ** (1 / len(factors))), FACTOR_ORDERS)
        terms += Terms.products([factors], SMOOTH[:orders])
    return terms


def _space(axes: Sequence[Axis], scores: Floats, labels: list[bool]) -> Space:
    numbers, classes = [np.empty((len(scores), 0))], []
    for axis in axes:
        if isinstance(axis, Coordinate):
            numbers.append(normal_scores(axis.held_out, np.random.default_rng(len(numbers))))
        elif labels[axis]:
            classes.append(pd.factorize(scores[:, axis])[0])
        else:
            numbers.append(scores[:, axis])
    return Space(np.column_stack(numbers), reduce(cells_of, classes) if classes else None)
