"""What sets a row, or a group of rows, apart from the others, however the matrix is stored."""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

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
from critickit.data.keywords import Keywords, prose_columns
from critickit.data.matrices import moments
from critickit.data.statements import exact_text

MOST_HELD_VALUES, MOST_KEPT_VALUES = 2**23, 2**25
FEWEST_HELD_ROWS = 1000
#: The cap on the rows read for all the groups' means, and the least allowance for each group.
MOST_AVERAGED_ROWS, FEWEST_AVERAGED_ROWS = 200_000, 200
#: Columns whose correlation exceeds this, in a sample of so many rows, are redundant.
RELATED, PROBE_ROWS = 0.9, 300
#: The discount on having fewer gaps than other rows, which says less than the values do.
PRESENCE = 0.3
MOST_COMPARED = 16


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
    """Pair each feature's values in a group of rows with its values in all rows."""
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
    """All rows of the data, as the reference against which any group of them is described.

    Means, perhaps of a sample, choose the columns to describe. Quoted figures come from `values`.
    """

    def __init__(self, features: Features) -> None:
        #: Weak, so that the features and all that is cached here are freed together.
        self._features: Features = weakref.proxy(features)
        self._most_rows = max(MOST_HELD_VALUES // row_width(features.values), FEWEST_HELD_ROWS)
        if is_lazy(features.values):
            rows = np.arange(len(features.index))
            rows = rows if features.weights is None else rows[features.weights > 0]
            features = features.take(rows[seeded_rows(len(rows), self._most_rows, seed=0)])
        self._mean, self._deviation = moments(features.values, features.weights)
        self._deviation[self._deviation == 0] = np.inf
        classes = ~features.layout.numeric
        self._deviation[classes] = share_deviation(self._mean[classes])
        self._probe = take(features.values, seeded_rows(len(features.index), PROBE_ROWS, seed=0))
        self._values: dict[int, Values] = {}

    @classmethod
    def of(cls, features: Features) -> "Population":
        if features not in _KNOWN:
            _KNOWN[features] = cls(features)
        return _KNOWN[features]

    @cached_property
    def keywords(self) -> list[Keywords]:
        return [Keywords(self._features, name) for name in prose_columns(self._features)]

    def values(self, which: Sequence[int]) -> list[Values]:
        """These features' values in all rows. The latest are cached, with their statistics."""
        known = dict(self._values)
        new = [feature for feature in dict.fromkeys(which) if feature not in known]
        known.update(zip(new, feature_values(self._features, new), strict=True))
        room = max(MOST_KEPT_VALUES // len(self._features.index), 1)
        self._values = dict(list(known.items())[-room:])
        return [known[feature] for feature in which]

    def means(self, groups: list[Ints]) -> Iterator[Floats]:
        """The mean row of each of these disjoint groups, or of a sample of a large one."""
        features, most = self._features, min(MOST_AVERAGED_ROWS, self._most_rows)
        share = max(most // len(groups), FEWEST_AVERAGED_ROWS)
        if sum(map(len, groups)) > share * len(groups):
            groups = [rows[seeded_rows(len(rows), share, seed=0)] for rows in groups]
        if is_lazy(features.values):  # read the chunks once, not once a group
            held = np.sort(np.concatenate(groups))
            features, groups = features.take(held), [held.searchsorted(rows) for rows in groups]
        return (mean_row(features, rows) for rows in groups)

    def standing_out(self, mean: Floats) -> Ints:
        """Rank matrix columns by a mean row's standardised shift: one a feature, no embeddings."""
        layout, shifts = self._features.layout, (mean - self._mean) / self._deviation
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

    def uncorrelated(self, columns: Ints, most: int) -> Ints:
        """The first few of these matrix columns, but none that correlates with an earlier one."""
        columns, chosen = columns[:MOST_COMPARED], list[int]()
        values = dense(self._probe[:, columns])
        values = values - values.mean(axis=0)
        squares = (values.T @ values) ** 2
        related = squares > RELATED**2 * np.sqrt(np.outer(squares.diagonal(), squares.diagonal()))
        for place in range(len(columns)):
            if not related[place, chosen].any():
                chosen.append(place)
        return columns[chosen[:most]]


def mean_row(features: Features, rows: Ints) -> Floats:
    """The weighted mean of some rows of a matrix in memory, or zeros if there are none."""
    weights = np.ones(len(rows)) if features.weights is None else features.weights[rows]
    return np.asarray(weights @ features.values[rows] / (weights.sum() or 1))


_KNOWN: weakref.WeakKeyDictionary[Features, Population] = weakref.WeakKeyDictionary()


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
