"""What sets a row, or a group of rows, apart from the others, however the matrix is stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from critickit.core.arrays import Floats, Ints, largest_first
from critickit.core.blocks import dense, is_lazy, row_width, seeded_rows, take
from critickit.core.parallel import slices
from critickit.data.classes import Pooled
from critickit.data.columns import Column
from critickit.data.contrast import share_deviation
from critickit.data.facts import Values
from critickit.data.features import Features
from critickit.data.formatting import texts_apart
from critickit.data.histograms import Histogram, histogram
from critickit.data.keywords import Keywords, prose_columns
from critickit.data.matrices import moments
from critickit.data.statements import exact_text

MOST_HELD_VALUES, MOST_KEPT_VALUES = 2**23, 2**25
FEWEST_HELD_ROWS = 1000
#: Columns that correlate more than this, in a sample of so many rows, say one thing twice.
RELATED, PROBE_ROWS = 0.9, 300
#: That a group has values where others lack them says less about it than the values do.
PRESENCE = 0.3
MOST_COMPARED = 16


def affordable_rows(features: Features) -> int:
    """How many rows may be copied at once."""
    return max(MOST_HELD_VALUES // row_width(features.values), FEWEST_HELD_ROWS)


def in_memory(features: Features, rows: Ints | None = None) -> Features:
    """These rows, or all. Of a Dask array, a seeded sample of them if they are too many.

    It is for choosing what to say. Figures come from `beside`.
    """
    lazy = is_lazy(features.values)
    if rows is None and not lazy:
        return features
    rows = np.arange(len(features.index)) if rows is None else rows
    if features.weights is not None:
        rows = rows[features.weights[rows] > 0]
    most = affordable_rows(features) if lazy else len(rows)
    return features.take(rows[seeded_rows(len(rows), most, seed=0)])


def group_means(features: Features, groups: list[Ints]) -> Iterator[Floats]:
    """The mean row of each of these disjoint groups. The matrix is in memory."""
    for part in slices(len(groups), max(MOST_HELD_VALUES // features.values.shape[1], 1)):
        members, totals = _membership(features, groups[part])
        sums = np.asarray(dense(members @ features.values))
        yield from sums / np.maximum(totals, np.finfo(float).tiny)[:, None]


def _membership(features: Features, groups: list[Ints]) -> tuple[sparse.csc_array, list[float]]:
    """A (groups, rows) matrix of weights, and its row sums. CSC makes a product read in order."""
    count, weights = len(features.index), features.weights
    places = np.full(count, -1, np.int32)
    for place, rows in enumerate(groups):
        places[rows] = place
    held, starts = places >= 0, np.zeros(count + 1, np.int32)
    np.cumsum(held, out=starts[1:])
    entries = np.ones(starts[-1]) if weights is None else weights[held]
    totals = [len(rows) if weights is None else weights[rows].sum() for rows in groups]
    return sparse.csc_array((entries, places[held], starts), (len(groups), count)), totals


def feature_values(features: Features, which: Sequence[int]) -> Iterator[Values]:
    """Each of these features in all rows, without holding them all at once."""
    positions = features.index.positions
    if sparse.issparse(features.values):
        for column, weights in _sparse_columns(features, np.array(which, np.intp)):
            yield Values(column, positions, weights)
        return
    for part in slices(len(which), max(MOST_HELD_VALUES // (len(positions) or 1), 1)):
        for column in features.columns(which=which[part]):
            yield Values(_unpooled(features, column), positions, features.weights)


def _unpooled(features: Features, column: Column, rows: Any = slice(None)) -> Column:
    """The column with its rare classes, which the kernel pools, under their own names again."""
    if not isinstance(column.conversion, Pooled):
        return column
    return features.source.column(column.name).take(features.index.positions[rows])


def beside(
    features: Features, rows: Ints, which: Sequence[int], wholes: Iterable[Values]
) -> Iterator[tuple[Values, Values]]:
    """Some features in every row of a group, each with its values in all rows."""
    if sparse.issparse(features.values):
        return zip(feature_values(features.take(rows), which), wholes, strict=True)
    return ((whole.take(rows), whole) for whole in wholes)


def _sparse_columns(features: Features, which: Ints) -> Iterator[tuple[Column, Floats]]:
    """Each column's stored values with their weights, and one more value for all of its zeros."""
    weights = np.ones(len(features.index)) if features.weights is None else features.weights
    total, matrix = weights.sum(), features.raw[:, which].tocsc()
    for place, feature in enumerate(which.tolist()):
        stored = slice(*matrix.indptr[place : place + 2])
        values, held = matrix.data[stored], matrix.indices[stored]
        zeros = total - weights[held].sum()
        column = Column(features.layout.names[feature], "number", np.append(values, 0))
        yield column, np.append(weights[held], zeros if zeros > 1e-12 * total else 0)


class Population:
    """All of some features' rows, as the reference for any group of them.

    Each statistic is worked out once. It holds no reference to the features, so that it is freed
    with them, and the methods that need them take them again.
    """

    def __init__(self, features: Features) -> None:
        held = in_memory(features)
        self._mean, self._deviation = moments(held.values, held.weights)
        self._deviation[self._deviation == 0] = np.inf
        classes = ~features.layout.numeric
        self._deviation[classes] = share_deviation(self._mean[classes])
        self._probe = take(held.values, seeded_rows(len(held.index), PROBE_ROWS, seed=0))
        self._keywords: list[Keywords] | None = None
        self._values: dict[int, Values] = {}
        self._histograms: dict[int, Histogram] = {}
        self._directions: dict[int, Floats] = {}

    @classmethod
    def of(cls, features: Features) -> "Population":
        if features not in _KNOWN:
            _KNOWN[features] = cls(features)
        return _KNOWN[features]

    def keywords(self, features: Features) -> list[Keywords]:
        if self._keywords is None:
            self._keywords = [Keywords(features, name) for name in prose_columns(features)]
        return self._keywords

    def values(self, features: Features, which: Sequence[int]) -> list[Values]:
        """These features in all rows. The latest are kept, with their statistics."""
        known = dict(self._values)
        new = [feature for feature in dict.fromkeys(which) if feature not in known]
        known.update(zip(new, feature_values(features, new), strict=True))
        room = max(MOST_KEPT_VALUES // len(features.index), 1)
        self._values = dict(list(known.items())[-room:])
        return [known[feature] for feature in which]

    def histogram(self, features: Features, feature: int) -> Histogram:
        if feature not in self._histograms:
            self._histograms[feature] = histogram(*self.values(features, [feature]))
        return self._histograms[feature]

    def shifts(self, mean: Floats) -> Floats:
        """How far a group's mean row lies out in each matrix column, in standard deviations."""
        return (mean - self._mean) / self._deviation

    def standing_out(self, features: Features, mean: Floats) -> Ints:
        """Matrix columns by how far a group's mean lies out: one a feature, and no embedding."""
        layout, shifts = features.layout, self.shifts(mean)
        distances, markers = np.abs(shifts), slice(layout.starts[-1], None)
        distances[markers] *= np.where(shifts[markers] < 0, PRESENCE, 1)
        # A class that few of the group have says little about the group, however rare it is.
        gained = ~layout.numeric & (shifts > 0)
        distances[gained] *= np.minimum(2 * mean[gained], 1)
        for feature, column in enumerate(layout.columns or ()):
            if isinstance(column.conversion, Pooled):  # to be among "the rest" says nothing
                distances[layout.span(feature).stop - 1] = 0
        distances[layout.numeric] *= 1 - 1e-6  # in a tie, "female" says more than a code of 1
        order = largest_first(distances)
        if len(order) == len(layout.names) and not layout.embeddings:  # one column each
            return order
        owners, firsts = np.unique(layout.owners[order], return_index=True)
        return order[np.sort(np.delete(firsts, owners[layout.embeddings]))]

    def unrelated(self, columns: Ints, most: int) -> list[int]:
        """The first few of these matrix columns, passing over any that repeats an earlier one."""
        chosen: list[int] = []
        for column in columns[:MOST_COMPARED].tolist():
            if len(chosen) == most:
                break
            own = self._direction(column)
            if all(abs(own.dot(self._direction(earlier))) <= RELATED for earlier in chosen):
                chosen.append(column)
        return chosen

    def _direction(self, column: int) -> Floats:
        """A probe column as a centred unit vector, so that a dot product is a correlation."""
        if column not in self._directions:
            values = dense(self._probe[:, [column]]).ravel()
            values = values - values.mean()
            self._directions[column] = values / (np.linalg.norm(values) or 1)
        return self._directions[column]


_KNOWN: WeakKeyDictionary[Features, Population] = WeakKeyDictionary()


@dataclass(frozen=True)
class Difference:
    feature: Any
    #: In the units that the kernel sees. For a class, a vector or a gap, a distance with no sign.
    difference: float
    value: float
    prototype_value: float
    text: str
    prototype_text: str

    @property
    def texts(self) -> list[str]:
        """Both texts, with more digits where two different numbers would read the same."""
        if self.text == self.prototype_text and abs(self.value - self.prototype_value) > 0:
            return texts_apart((self.value, self.prototype_value), 5)
        return [self.text, self.prototype_text]


def differences(
    features: Features, row: int, other: int, most: int | None = None
) -> list[Difference]:
    """How two rows differ in each feature, as the kernel sees them. The largest come first."""
    layout = features.layout
    own, theirs = dense(take(features.values, [row, other]))
    sizes = np.sqrt(np.bincount(layout.owners, (own - theirs) ** 2))
    largest = largest_first(sizes)[:most]
    quantities = layout.numeric[layout.starts[largest]]
    pair = [row, other]
    columns = [_unpooled(features, each, pair) for each in features.columns(pair, largest)]
    return [
        _difference(column, -size if quantity and column.values[0] < column.values[1] else size)
        for column, size, quantity in zip(columns, sizes[largest].tolist(), quantities, strict=True)
    ]


def _difference(pair: Column, size: float) -> Difference:
    own, theirs = pair.values.tolist() if pair.kind in ("number", "boolean") else (np.nan, np.nan)
    return Difference(
        pair.name, size, own, theirs, *(exact_text(pair, each) for each in pair.values)
    )
