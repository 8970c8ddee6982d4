"""A variable as the estimators see it: numbers, classes, or both."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.core.counts import count_within
from critickit.core.neighbours import max_distance
from critickit.core.window import Window

#: The distance between classes. It exceeds any between numbers, and its multiples are exact.
FAR = 2.0**600


@dataclass(frozen=True, eq=False)
class Space:
    """A metric space: the max norm within a class, and infinite distance between classes."""

    numbers: Floats  # (rows, d), where d may be 0
    classes: Ints | None = None
    #: The argsort of each column of ``points``, if that is known for all.
    orders: tuple[Ints, ...] = ()

    @classmethod
    def of_classes(cls, classes: Ints) -> "Space":
        return cls(np.empty((len(classes), 0)), classes)

    @classmethod
    def empty(cls, rows: int) -> "Space":
        """No variable at all: every row is near every other."""
        return cls(np.empty((rows, 0)))

    def __len__(self) -> int:
        return len(self.numbers)

    def __and__(self, other: "Space") -> "Space":
        """The joint space, whose classes are the cells that the two sets of classes make."""
        numbers = np.hstack([self.numbers, other.numbers])
        if self.orders and other.orders:
            return Space(numbers, None, self.orders + other.orders)
        if self.classes is None or other.classes is None:
            return Space(numbers, other.classes if self.classes is None else self.classes)
        return Space(numbers, cells_of(self.classes, other.classes))

    @property
    def dimensions(self) -> int:
        return int(self.numbers.shape[1])

    @property
    def cells(self) -> Ints:
        """The classes, or one cell for all rows where there are none."""
        return np.zeros(len(self), np.intp) if self.classes is None else self.classes

    @cached_property
    def points(self) -> Floats:
        """The numbers, with the classes as one more axis, so that one search serves all cells."""
        if self.classes is None and self.dimensions:
            return self.numbers
        return np.column_stack([self.numbers, FAR * self.cells])

    def take(self, rows: Ints) -> "Space":
        return Space(self.numbers[rows], None if self.classes is None else self.classes[rows])

    def distances(self, row: int) -> Floats:
        """The distances from one row to every row, which are infinite to other classes."""
        distances = max_distance(self.points, self.points[row])
        return np.where(distances < FAR, distances, np.inf)

    def classmates(self, window: Window | None = None) -> Ints:
        """For each row, the number of other rows of its class that lie outside its window."""
        sizes: Ints = np.bincount(self.cells)[self.cells]
        return sizes - (1 if window is None else window.hidden(self.classes))

    def count_within(self, radii: Floats, window: Window | None = None) -> Ints:
        """Count the other rows within each radius, inclusive. Without numbers, the whole class."""
        if self.dimensions:
            return count_within(self.points, radii, window, self.orders)
        return np.tile(self.classmates(window), (len(radii), 1))


def cells_of(classes: Ints, others: Ints) -> Ints:
    """A number for each pair of classes that occurs."""
    cells: Ints = pd.factorize(classes * (others.max() + 1) + others)[0]
    return cells


def rows_by_class(classes: Ints) -> list[Ints]:
    """The rows of each class that occurs."""
    sizes = np.bincount(classes)
    return np.split(np.argsort(classes, kind="stable"), sizes[sizes > 0].cumsum()[:-1])
