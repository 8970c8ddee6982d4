"""The data of a selection: a float matrix, and what maps it back to the user's rows and units."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import dense, take
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.data.layouts import Layout, to_matrix
from critickit.data.missing import Imputer
from critickit.data.scaling import Standardiser
from critickit.data.schema import Schema
from critickit.data.tables import Table
from critickit.data.usable import label_quantity
from critickit.report import Report

Rows = Sequence[int] | Ints


@dataclass(frozen=True, eq=False)
class Features:
    values: Matrix  # what the kernel sees: kept rows, encoded, filled and scaled
    index: SampleIndex
    layout: Layout
    labels: Column | None  # of the kept rows, as classes
    source: Table  # with every row, and the columns that may be shown
    schema: Schema
    report: Report
    #: Whether the labels are classes whatever they look like, as for the class-local kernel.
    class_labels: bool = False
    weights: Floats | None = None  # of the kept rows, as given
    #: The kept rows in the user's units: a table's features, or else an array, with NaN for gaps.
    cells: tuple[Column, ...] | None = None
    raw: Matrix = None
    imputer: Imputer | None = None
    standardiser: Standardiser | None = None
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
        """Whether the features' names mean anything to a reader. A pixel's number does not."""
        return self.gram is None and len(self.layout.shape) < 2

    @property
    def table(self) -> Table:
        """The kept rows with their roles, and with an array's numbers, which ``source`` lacks."""
        kept = self.source.take(self.index.positions)
        if kept.has_records:
            return kept
        names = range(self.raw.shape[1])
        return replace(kept, array=self.raw, all_names=names, names=names, has_names=False)

    def take(self, rows: Ints) -> Self:
        """These rows alone, in memory."""
        values = take(self.values, rows)
        raw = values if self.raw is self.values else self.raw
        return replace(
            self,
            values=values,
            raw=raw if raw is None or raw is values else take(raw, rows),
            cells=self.cells and tuple(column.take(rows) for column in self.cells),
            index=SampleIndex(self.index.given, self.index.positions[rows]),
            labels=self.labels and self.labels.take(rows),
            weights=None if self.weights is None else self.weights[rows],
        )

    def unscaled(self, rows: Rows) -> Floats:
        """Encoded rows in the user's units, with NaN at their gaps and without the markers."""
        if self.cells:
            return to_matrix(self.columns(rows))
        return np.asarray(dense(take(self.raw, rows)))

    def columns(self, rows: Rows | None = None, which: Rows | None = None) -> list[Column]:
        """Features by their number, in the user's units. By default, all rows of them all."""
        names = self.layout.names
        places = range(len(names)) if which is None else np.asarray(which, np.intp).tolist()
        if self.cells:
            wanted = None if rows is None else np.asarray(rows, np.intp)
            columns = (self.cells[place] for place in places)
            return [column if wanted is None else column.take(wanted) for column in columns]
        source = self.raw if rows is None else take(self.raw, rows)
        block = np.asarray(dense(source[:, list(places)]))
        return [Column(names[p], "number", own) for p, own in zip(places, block.T, strict=True)]
