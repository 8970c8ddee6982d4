"""The search for the view with the highest estimate.

Functions of x and of y can only lose information, and KSG runs low among idle columns. So every
view gives a lower bound, and the highest is the best. Only links that a strict test has found are
tried, so independent variables keep all their columns, and their null stays valid.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.core.ranks import normal_scores
from critickit.core.spaces import Space, cells_of
from critickit.information.views.canonical import Coordinate, canonical_pairs, linked
from critickit.information.views.screening import ROWS_PER_TERM, SMOOTH, Dependence, Screen
from critickit.information.views.terms import QUARTIC, SCORE, SQUARE, Terms

#: Views are compared at this k, whatever the user's: it is steady, and has noise of its own.
K = 8
#: A family's links are tried until so many have added nothing, or the view has so many axes.
PATIENCE, MOST_AXES = 4, 12
#: A product of two columns takes no more of the smooth orders than these.
FACTOR_ORDERS = 6
#: Of each kind, those of single columns and those of products.
MOST_TERMS = 150

#: A column's place, or a coordinate that is made of several columns.
Axis = int | Coordinate


class View(NamedTuple):
    x: tuple[Axis, ...] = ()
    y: tuple[Axis, ...] = ()

    def __or__(self, other: "View") -> "View":
        sides = zip(self, other, strict=True)
        return View(*(tuple(dict.fromkeys([*own, *more])) for own, more in sides))


@dataclass(frozen=True, eq=False)
class Search:
    screen: Screen
    #: For x and for y, which columns hold classes.
    labels: tuple[list[bool], list[bool]]
    folds: Ints
    #: The estimate at k = K between two spaces, on the screened rows.
    estimate: Callable[[Space, Space], float]

    def best(self) -> View | None:
        """None where no view beats all the columns. Of views that are as good, the plainest."""
        if not (families := [family for family in self._families() if family]):
            return None
        score = cache(self._score)
        whole = View(*(tuple(range(len(side))) for side in self.labels))
        grown = [self._grown(View(), family, score) for family in families]
        best = whole
        for view in grown:
            best = view if self._beats(view, best, score) else best
        if best is not whole:
            best = self._grown(best, grown, score)
        return None if best is whole else best

    def _families(self) -> Iterator[list[View]]:
        """Lists of links, each with the strongest first."""
        found = self.screen.dependences()
        swapped = [each.swapped() for each in found]
        yield [View(each.x, each.y) for each in found]
        x, y = (range(len(side)) for side in self.labels)
        yield self._canonical(Terms.additive(x, [SCORE]), Terms.additive(y, [SCORE]))
        yield self._sizes(_columns(found) or x, _columns(swapped) or y)
        yield self._canonical(*(Terms.additive(side, [SCORE, SQUARE]) for side in (x, y)))
        if found:
            yield self._canonical(self._smooth_terms(found), self._smooth_terms(swapped))

    def _canonical(self, x: Terms, y: Terms) -> list[View]:
        return [_link(*pair) for pair in canonical_pairs(self.screen, x, y, self.folds)]

    def _sizes(self, x: Sequence[int], y: Sequence[int]) -> list[View]:
        """The 4-norms, which hold the link where a row's columns share a scale, as returns do."""
        across = Coordinate.total(Terms.additive(x, [QUARTIC]), self.screen.x)
        up = Coordinate.total(Terms.additive(y, [QUARTIC]), self.screen.y)
        return [_link(across, up)] if linked(self.screen, across, up) else []

    def _smooth_terms(self, found: Sequence[Dependence]) -> Terms:
        """Of the linked columns of x and their products, as fine as the rows allow."""
        columns = _columns(found)
        pairs = list(dict.fromkeys((each.x[0], each.x[1]) for each in found if len(each.x) == 2))
        most = min(len(self.folds) // (2 * ROWS_PER_TERM), MOST_TERMS)
        factors = int(np.clip(np.sqrt(most / max(len(pairs), 1)), 1, FACTOR_ORDERS))
        additive = Terms.additive(columns, SMOOTH[: max(most // len(columns), 2)])
        return additive + Terms.products(pairs[:most], SMOOTH[:factors])

    def _grown(self, view: View, links: Sequence[View], score: Callable[[View], float]) -> View:
        """Forward selection: each link in turn joins the view, if it raises the estimate."""
        misses = 0
        for link in links:
            wider = view | link
            if wider == view or len(wider.x) + len(wider.y) > MOST_AXES:
                continue
            if view == View() or self._beats(wider, view, score):
                view = wider
            elif (misses := misses + 1) == PATIENCE:
                break
        return view

    def _beats(self, view: View, other: View, score: Callable[[View], float]) -> bool:
        """By more than the noise of an estimate."""
        return bool(score(view) > score(other) + 1 / np.sqrt(K * len(self.folds)))

    def _score(self, view: View) -> float:
        x, y = map(_space, view, (self.screen.x, self.screen.y), self.labels)
        return self.estimate(x, y)


def _columns(found: Sequence[Dependence]) -> list[int]:
    return sorted({column for each in found for column in each.x})


def _link(x: Coordinate, y: Coordinate) -> View:
    """A coordinate that is made of one column holds no more than the column, which replaces it."""

    def axis(coordinate: Coordinate) -> Axis:
        first, *others = np.unique(coordinate.terms.columns).tolist()
        return coordinate if others else int(first)

    return View((axis(x),), (axis(y),))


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
