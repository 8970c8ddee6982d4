"""Copies of x that depend on z as x does, and on nothing else: the conditional null.

Shuffling x among rows that are near in z blurs the link wherever z fixes x closely. So x's trend
on z stays in place, and only what the trend leaves unexplained moves between rows.
"""

from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from critickit.core import parallel
from critickit.core.arrays import Floats, Ints
from critickit.core.ksg import Boxes
from critickit.core.ranks import ranks
from critickit.core.spaces import Space, cells_of, rows_by_class
from critickit.core.window import Window
from critickit.information.trend import trend

#: Rows trade places in groups of at most this many. Classes have no trend to hold them in
#: place, so their groups are smaller.
NUMBERS_GROUP, CLASSES_GROUP = 10, 3
#: Odds are fitted for the commonest classes alone.
MOST_ODDS = 50
#: A trend was missed if residuals are correlated by this much, and by so many standard errors.
NOTABLE_CORRELATION, CLEAR = 0.1, 3.5


class Version(NamedTuple):
    """The numbers of x and of z, each column under some rising transform."""

    x: Floats
    z: Floats


class _Trends(NamedTuple):
    #: For each class of x, what its numbers would be at every row.
    expected: Floats
    residuals: Floats
    error: float


class ConditionalPermutation:
    """Each copy holds x's own values in another order, so its ties and tails are those of x.

    Only that order matters, so the trend is fitted to whichever version it fits best. Ranks tame
    outliers, but they bend a sum of several columns, which is straight in the ``raw`` values.
    """

    def __init__(self, x: Space, z: Space, raw: Version | None = None) -> None:
        self.x, self.z = x, z
        self._versions = [Version(x.numbers, z.numbers), *([raw] if raw else [])]
        self._cells = rows_by_class(z.cells)
        self._class = np.unique(x.cells, return_inverse=True)[1]
        self._ordered = [np.sort(x.numbers[rows], axis=0) for rows in rows_by_class(self._class)]
        best = min(map(self._fitted, self._versions), key=attrgetter("error"))
        self._trends, self.residuals = best.expected, best.residuals

    def shuffled(self, random: np.random.Generator) -> Space:
        """Each row's donor is a row of its own group."""
        donors = np.empty(len(self.x), np.intp)
        donors[self._by_group] = np.argsort(self.groups + random.random(len(donors)))
        return self.taken_from(donors)

    @cached_property
    def groups(self) -> Ints:
        """A number for each set of rows that are alike in z, and so may trade places."""
        groups = np.zeros(len(self.x), np.intp)
        size = NUMBERS_GROUP if self.x.classes is None else CLASSES_GROUP

        def divide(rows: Ints) -> None:
            tree = cKDTree(self._likeness(rows), size)
            for number, leaf in enumerate(_leaves(tree.tree, len(rows))):
                groups[rows[tree.indices[leaf]]] = number

        if self.z.dimensions:
            parallel.run(divide, self._cells, "Grouping rows")
        return cells_of(self.z.cells, groups)

    def mixing(self, classes: Ints) -> float:
        """How often two rows of a group differ in class, over how often any two rows do."""
        grouped, apart = Space.of_classes(self.groups), Space.of_classes(classes)
        within = 1 - (grouped & apart).classmates().sum() / max(grouped.classmates().sum(), 1)
        return float(within / (1 - apart.classmates().mean() / (len(classes) - 1)))

    def misses_trend(self, window: Window | None) -> bool:
        """Whether the residuals of nearest neighbours in z are correlated, by Spearman's ρ."""
        if not (self.x.dimensions and self.z.dimensions):
            return False
        boxes = Boxes.around(self.z, [1], window)
        if len(rows := np.flatnonzero(boxes.k[0])) < 3:
            return False
        own, beside = (
            ranks(self.residuals[each]) - (len(rows) + 1) / 2
            for each in (rows, boxes.neighbours[rows, 0])
        )
        norms = np.linalg.norm(own, axis=0) * np.linalg.norm(beside, axis=0)
        limit = max(NOTABLE_CORRELATION, CLEAR / np.sqrt(len(rows)))
        return bool(((own * beside).sum(axis=0) > limit * norms).any())

    @cached_property
    def _by_group(self) -> Ints:
        return np.argsort(self.groups, kind="stable")

    def _fitted(self, version: Version) -> _Trends:
        expected, errors = np.zeros((len(self._ordered), *version.x.shape)), np.zeros(len(self.x))

        def fit(rows: Ints) -> None:
            z, classes = version.z[rows], self._class[rows]
            for known in rows_by_class(classes):
                for column, values in enumerate(version.x[rows].T):
                    fitted = trend(z, values[:, None], known)
                    expected[classes[known[0]], rows, column] = fitted.expected[:, 0]
                    errors[rows[known]] += fitted.error

        if self.x.dimensions:
            parallel.run(fit, self._cells, "Fitting the trend")
        residuals = version.x - expected[self._class, np.arange(len(self.x))]
        return _Trends(expected, residuals, float(errors.sum()))

    def _likeness(self, rows: Ints) -> Floats:
        """z itself; or, where x has classes, the two that z makes likeliest and their odds."""
        z, classes = self.z.numbers[rows], self._class[rows]
        sizes = np.bincount(classes)
        common = np.argsort(-sizes, kind="stable")[: min(MOST_ODDS, np.count_nonzero(sizes))]
        if len(common) == 1:
            return z
        members, known = (classes[:, None] == common) * 1.0, np.arange(len(rows))
        # Odds that followed the noise would give rows of one class the same group.
        fits = (trend(each.z[rows], members, known, undersmoothed=False) for each in self._versions)
        odds = min(fits, key=attrgetter("error")).expected
        likeliest = np.sort(odds.argsort(axis=1)[:, -2:])
        margin = np.diff(np.take_along_axis(odds, likeliest, axis=1))
        return Space(margin, cells_of(*likeliest.T)).points

    def taken_from(self, donors: Ints) -> Space:
        """Each row takes the class and the residual of its donor, and keeps its own trend."""
        classes = self._class[donors]
        drawn = self._trends[classes, np.arange(len(donors))] + self.residuals[donors]
        numbers, columns = np.empty(drawn.shape), np.arange(self.x.dimensions)
        if columns.size:
            for rows, ordered in zip(rows_by_class(classes), self._ordered, strict=True):
                numbers[rows[drawn[rows].argsort(axis=0)], columns] = ordered
        return Space(numbers, None if self.x.classes is None else classes)


def _leaves(node: Any, most: int) -> Iterator[slice]:
    """The leaves under a k-d tree's node, as slices of its ``indices`` no longer than ``most``."""
    if node.lesser is not None:
        yield from _leaves(node.lesser, most)
        yield from _leaves(node.greater, most)
    else:  # equal rows cannot be split, and may make one large leaf
        for start in range(node.start_idx, node.end_idx, most):
            yield slice(start, min(start + most, node.end_idx))
