"""What is known of all rows, against which any group of them is described."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import dense, seeded_rows, take
from critickit.samples.features import Features
from critickit.samples.histograms import Histogram, histogram
from critickit.samples.keywords import Keywords
from critickit.samples.moments import moments
from critickit.samples.outlines import Outline, share_deviation
from critickit.samples.subsets import in_memory, outlines, weighted_columns

#: Columns that correlate more than this say one thing twice.
RELATED = 0.9
#: That a group has values where others lack them says less about it than the values do.
PRESENCE = 0.3
MOST_COMPARED = 16
PROBE_ROWS = 300


@dataclass
class Whole:
    """Each part is worked out once. It holds no reference to its features, and goes with them."""

    _stand_in: Features | None  # a sample of a Dask array
    _probe: Matrix
    _mean: Floats
    _deviation: Floats
    keywords: Keywords | None
    _outlines: dict[int, Outline] = field(default_factory=dict)
    _histograms: dict[int, Histogram] = field(default_factory=dict)
    _directions: dict[int, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, features: Features) -> "Whole":
        if features not in _KNOWN:
            held = in_memory(features)
            mean, deviation = moments(held.values, held.weights)
            deviation[deviation == 0] = np.inf
            classes = ~features.layout.numeric
            deviation[classes] = share_deviation(mean[classes])
            probe = take(held.values, seeded_rows(len(held.index), PROBE_ROWS, seed=0))
            stand_in = None if held is features else held
            _KNOWN[features] = cls(stand_in, probe, mean, deviation, Keywords.of(features))
        return _KNOWN[features]

    def outlines(self, features: Features, which: Ints) -> list[Outline]:
        if new := [feature for feature in which.tolist() if feature not in self._outlines]:
            found = outlines(self._stand_in or features, np.array(new))
            self._outlines.update(zip(new, found, strict=True))
        return [self._outlines[feature] for feature in which.tolist()]

    def histogram(self, features: Features, feature: int) -> Histogram:
        if feature not in self._histograms:
            (each,) = weighted_columns(self._stand_in or features, np.array([feature]))
            self._histograms[feature] = histogram(*each)
        return self._histograms[feature]

    def shifts(self, mean: Floats) -> Floats:
        """How far a group's mean row lies out in each matrix column, in standard deviations."""
        return (mean - self._mean) / self._deviation

    def standing_out(self, features: Features, shifts: Floats) -> Ints:
        """Matrix columns by the size of their shifts: one a feature, and no embedding."""
        layout = features.layout
        distances, markers = np.abs(shifts), slice(layout.starts[-1], None)
        distances[markers] *= np.where(shifts[markers] < 0, PRESENCE, 1)
        distances[layout.numeric] *= 1 - 1e-6  # in a tie, "female" says more than a code of 1
        order = np.argsort(-distances, kind="stable")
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
        """A matrix column of the probe, such that the product of two is their correlation."""
        if column not in self._directions:
            values = dense(self._probe[:, [column]]).ravel()
            values = values - values.mean()
            self._directions[column] = values / (np.linalg.norm(values) or 1)
        return self._directions[column]


_KNOWN: WeakKeyDictionary[Features, Whole] = WeakKeyDictionary()
