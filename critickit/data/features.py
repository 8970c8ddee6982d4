"""The data of a selection: a float matrix, and all that is needed to speak of it again."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import dense, take
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.data.layouts import Filling, Layout, Scaling
from critickit.data.policy import label_quantity
from critickit.data.tables import Table
from critickit.report import Report

Rows = Sequence[int] | Ints


@dataclass(frozen=True, eq=False)
class Features:
    values: Matrix  # what the kernel sees: kept rows, encoded, filled and scaled
    index: SampleIndex
    layout: Layout
    labels: Column | None  # of the kept rows, as classes
    source: Table  # with every row and column, but without an array's numbers
    fingerprint: str
    report: Report
    #: Whether the labels are classes whatever they look like, as for the class-local kernel.
    class_labels: bool = False
    weights: Floats | None = None  # of the kept rows, as given
    filling: Filling | None = None
    scaling: Scaling | None = None
    #: A precomputed Gram matrix. ``values`` then holds row numbers into it.
    gram: Floats | None = None

    @cached_property
    def quantity(self) -> Column | None:
        """The labels as numbers, if they are a quantity such as a price."""
        return None if self.class_labels or not self.labels else label_quantity(self.labels)

    @property
    def embeddings(self) -> set[Hashable]:
        """The names of the features that are vectors."""
        return {self.layout.names[each] for each in self.layout.embeddings}

    @property
    def describable(self) -> bool:
        """Whether to name a feature tells a reader anything. A pixel's number does not."""
        return self.gram is None and len(self.layout.shape) < 2

    def unscaled(self, rows: Rows) -> Floats:
        """Encoded rows in the user's units, with NaN at their gaps and without the markers."""
        return self._restored(rows, np.arange(len(self.layout.names)))

    def columns(self, rows: Rows | None = None, which: Rows | None = None) -> list[Column]:
        """Features by their number, as the user gave them. By default, all rows of them all."""
        layout = self.layout
        features = np.arange(len(layout.names)) if which is None else np.asarray(which, np.intp)
        values, widths = self._restored(rows, features), np.diff(layout.starts)[features]
        return [
            layout.decode(feature, values[:, end - width : end])
            for feature, width, end in zip(features.tolist(), widths, widths.cumsum(), strict=True)
        ]

    def _restored(self, rows: Rows | None, features: Ints) -> Floats:
        layout = self.layout
        widths = np.diff(layout.starts)[features]
        own = np.arange(widths.sum()) + np.repeat(
            layout.starts[features] - (widths.cumsum() - widths), widths
        )
        marker_of = np.full(len(layout.names), -1)
        marker_of[list(layout.marked)] = np.arange(layout.starts[-1], len(layout.owners))
        markers = marker_of[layout.owners[own]]
        needed = np.concatenate([own, markers[markers >= 0]])

        source = self.values if rows is None else take(self.values, rows)
        values, gaps = np.hsplit(np.asarray(dense(source[:, needed])), [len(own)])
        values = self.scaling.undo(values, own) if self.scaling else values
        values[:, markers >= 0] = np.where(gaps, np.nan, values[:, markers >= 0])
        return values
