"""Missing values: incomplete rows are dropped, or else their gaps are imputed and marked."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import is_lazy, map_rows
from critickit.data.columns import Column
from critickit.data.layouts import Layout
from critickit.report import Doubt, Report

POLICIES = ("drop", "raise")
#: The number of gaps in each column that has any.
Counts = dict[Hashable, int]


def complete_rows(columns: Sequence[Column], policy: str, report: Report) -> Bools:
    """True for the rows that have a value in every column, for a method that needs them all."""
    incomplete, counts = _gaps(columns, len(columns[0].values))
    if counts:  # dropping is unavoidable here, so it gets a note and no warning
        report.note(_dropping(incomplete, counts, policy, can_keep=False).text)
    return ~incomplete


def kept_rows(
    features: Sequence[Column], needed: Sequence[Column], policy: str, report: Report
) -> Bools:
    """True for the rows to use. One with a gap in a ``needed`` column goes under any policy."""
    gaps = _gaps([] if policy == "keep" else features, len(features[0].values))
    return _kept(*gaps, needed, policy, report)


def kept_array_rows(
    matrix: Matrix, counts: Counts, needed: Sequence[Column], policy: str, report: Report
) -> Bools:
    """As ``kept_rows``, for a matrix whose gaps have been counted."""
    if policy == "keep" or not counts:
        return _kept(np.zeros(matrix.shape[0], bool), {}, needed, policy, report)
    return _kept(gaps_by_row(matrix) > 0, counts, needed, policy, report)


def gaps_by_row(matrix: Matrix) -> Ints:
    # Only NaN differs from itself. Unlike isnan, that works on a sparse block too.
    counts = map_rows(lambda block: np.ravel((block != block).sum(axis=1)), matrix, "Checking")
    return np.asarray(counts)


def _gaps(columns: Sequence[Column], rows: int) -> tuple[Bools, Counts]:
    incomplete, counts = np.zeros(rows, bool), {}
    for column in columns:
        if count := int(np.count_nonzero(missing := column.missing)):
            incomplete |= missing
            counts[column.name] = count
    return incomplete, counts


def _kept(
    incomplete: Bools, counts: Counts, needed: Sequence[Column], policy: str, report: Report
) -> Bools:
    lacking, more = _gaps(needed, len(incomplete))
    if (dropped := incomplete | lacking).any():
        report.add(_dropping(dropped, counts | more, policy, can_keep=bool(counts)))
    return ~dropped


def _dropping(incomplete: Bools, counts: Counts, policy: str, *, can_keep: bool) -> Doubt:
    """The warning for dropping these rows. Raises if the policy forbids it, or none is left."""
    names = sorted(counts, key=lambda name: -counts[name])
    fault = f"{incomplete.sum():,} of {counted(len(incomplete), 'row')} with missing values in "
    fault += listed(names)
    if counts[names[0]] > counts[names[-1]]:
        fault += f" ({names[0]!r} alone lacks {counts[names[0]]:,})"
    if policy == "raise":
        keep = " or missing='keep'" if can_keep else ""
        raise ValueError(f"Found {fault}. Fill them, or pass missing='drop'{keep}.")
    if incomplete.all():
        keep = "Pass missing='keep', fill" if can_keep else "Fill"
        raise ValueError(f"Found {fault}. {keep} them, or leave out the emptiest columns.")
    remedy = ": pass missing='keep' to keep them" if can_keep else ""
    return Doubt("dropped", f"Dropped {fault}{remedy}.", np.flatnonzero(incomplete), tuple(names))


@dataclass(frozen=True, eq=False)
class Imputer:
    """Mean imputation, with a marker of 0 and 1 appended for each feature that has gaps."""

    #: The fill value of each matrix column. One-hot columns get 0, which leaves only the marker.
    values: Floats
    #: For each marker, a column of the matrix that is NaN where its feature has a gap.
    sources: Ints

    @classmethod
    def fit(cls, means: Floats, layout: Layout) -> Self:
        numbers = layout.numeric | np.isin(layout.owners, layout.embeddings)
        return cls(np.where(numbers[: len(means)], means, 0), layout.starts[list(layout.marked)])

    def apply(self, matrix: Matrix, room: Floats | None = None) -> Matrix:
        """The matrix without gaps, and then the markers.

        ``room`` is a wider array that begins with a dense matrix, which is then filled in place.
        """
        if is_lazy(matrix):
            chunks = (matrix.chunks[0], (len(self.values) + len(self.sources),))
            return matrix.map_blocks(self.apply, chunks=chunks, meta=np.empty((0, 0)))
        markers = matrix[:, self.sources]
        if not sparse.issparse(matrix):
            filled = np.hstack([matrix, markers]) if room is None else room
            own, marks = np.hsplit(filled, [len(self.values)])
            np.copyto(own, self.values, where=np.isnan(own))
            marks[:] = np.isnan(markers)
            return filled
        markers.data = np.isnan(markers.data) * 1.0
        filled = sparse.hstack([matrix, markers], format="csr")
        gaps = np.isnan(filled.data)
        filled.data[gaps] = self.values[filled.indices[gaps]]
        filled.eliminate_zeros()
        return filled
