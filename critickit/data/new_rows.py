"""Rows that come later, read and encoded by the schema of the selection's own."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from critickit.arguments import listed
from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.blocks import dense, map_blocks
from critickit.data import matrices, missing, reporting
from critickit.data.classes import Pooled
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.data.frames import (
    find_columns,
    frame_of,
    is_table,
    match_names,
    own_column_names,
    transposed,
)
from critickit.data.index import SampleIndex
from critickit.data.layouts import Layout, to_matrix
from critickit.data.missing_codes import MissingCodes
from critickit.data.reading import as_table, read, read_roles
from critickit.data.schema import inferred
from critickit.data.tables import Table
from critickit.data.texts import spellings
from critickit.data.words import Words
from critickit.report import Report


def encode_like(
    known: Features, new: Any, policy: str, report: Report, *, target: bool = False
) -> Features:
    """Encode new rows by the known schema, matching columns by name, or else by order.

    ``policy`` is the option ``missing``. Labels and weights come from columns of the same names.
    A ``target`` is expected to differ from the data, so its new classes get only a note. It is a
    whole set too, so missing-value codes that the data lacked can be detected in it.
    """
    reader, layout = _Reader(known, policy, report, target), known.layout
    rows = (reader.table if known.cells else reader.array)(_as_rows(layout, new))
    matrix = rows.values
    if sparse.issparse(known.values) != sparse.issparse(matrix):
        matrix = dense(matrix) if sparse.issparse(matrix) else _as_sparse(matrix)
        rows = replace(rows, raw=matrix)
    matrix = known.schema.scaled(matrix.copy(), layout) if known.schema.scale else matrix
    matrix = known.imputer.apply(matrix) if known.imputer else matrix
    return replace(rows, values=known.standardiser.apply(matrix) if known.standardiser else matrix)


def missing_indicators(new: Features) -> Floats:
    """Count each new row's indicators that have no column in the data's matrix.

    An unseen class has no one-hot column, and a gap has no marker where the data had no gap.
    """
    unmarked = np.setdiff1d(range(len(new.layout.names)), new.layout.marked).astype(np.intp)
    if new.cells is None:
        return missing.gaps_by_row(new.raw[:, unmarked]).astype(np.float64)
    lacking = [column.values < 0 for column in new.cells if column.has_levels]
    lacking += [new.cells[feature].missing for feature in unmarked]
    return np.zeros(len(new.index)) + sum(lacking)


def _as_sparse(matrix: Matrix) -> Matrix:
    """Convert to CSR a block at a time, since it may be a Dask array."""
    return sparse.vstack(map_blocks(sparse.csr_array, matrix, "Reading"), format="csr")


def against_gram(known: Features, new: Any) -> tuple[Matrix, SampleIndex]:
    """Read the precomputed kernel values of the new rows against the data, and their index."""
    names = known.index.given
    if isinstance(new, pd.DataFrame) and names.is_unique and set(new.columns) == set(names):
        new = new[names]
    matrix, given = matrices.kernel_matrix(new, "new")
    if matrix.shape[1] != len(names):
        raise ValueError(
            f"With kernel='precomputed', new needs one column for each of the data's "
            f"{len(names):,} rows, not {matrix.shape[1]:,}."
        )
    return matrix, SampleIndex.whole(given)


def _as_rows(layout: Layout, new: Any) -> Any:
    """A single row as a table of one, and a DataArray with its dimensions in the data's order."""
    if isinstance(new, pd.Series) and len(layout.names) > 1 and set(layout.names) <= set(new.index):
        return pd.DataFrame([new.to_dict()], index=[new.name or 0])
    if isinstance(new, dict) and is_table(new) and _is_one_row(layout, new):
        return [new]
    return transposed(new, layout.dims)


def _is_one_row(layout: Layout, record: dict[Any, Any]) -> bool:
    embeddings = {column.name for column in layout.columns or () if column.kind == "embedding"}
    return all(
        pd.api.types.is_scalar(value)
        or (name in embeddings and isinstance(next(iter(value)), Real))
        for name, value in record.items()
    )


@dataclass(frozen=True, eq=False)
class _Reader:
    """Reads new rows into an unscaled matrix with the columns of the known one."""

    known: Features
    policy: str
    report: Report
    target: bool

    @property
    def argument(self) -> str:
        return "target" if self.target else "new"

    def table(self, new: Any) -> Features:
        layout, source = self.known.layout, self.known.source
        frame = frame_of(new, self.argument)
        nameless = isinstance(new, pd.Series) and new.name is None
        if nameless or not (is_table(new) or own_column_names(new)):
            every = source.unwalled().all_names
            names = every if frame.shape[1] == len(every) else layout.names
            if frame.shape[1] != len(names):
                raise self._shape_error((len(names),), np.shape(new)[1:])
            frame = frame.set_axis(list(names), axis=1)
        if renamed := match_names(source.all_names, frame.columns):
            frame = frame.rename(columns=renamed)
        table = self._with_roles(as_table(frame, self.argument))
        columns = [self._column(old, table) for old in layout.columns or ()]
        reporting.warn_of_strays(columns, table, self.policy, self.report)
        kept = missing.kept_rows(columns, [], self.policy, self.report)
        cells = tuple(column.take(kept) for column in columns)
        gappy = [column.name for column in cells if column.missing.any()]
        return replace(self._features(table, to_matrix(cells), kept, gappy), cells=cells)

    def array(self, new: Any) -> Features:
        layout, table = self.known.layout, read(new, argument=self.argument)
        if (array := table.array) is None:
            columns = [part for column in table.columns for part in column.coordinates()]
            if text := [column.name for column in columns if column.has_levels]:
                raise ValueError(
                    f"Column {text[0]!r} of {self.argument} holds text, and the data held numbers."
                )
            reporting.warn_of_strays(table.columns, table, self.policy, self.report)
            array = np.column_stack([column.values for column in columns])

        places = layout.places
        if table.has_names and layout.named:
            places = find_columns(table.all_names, layout.names, self.argument)
        elif not matrices.shapes_fit(array.shape[1:], layout.shape):
            raise self._shape_error(layout.shape, array.shape[1:])
        codes = self.known.schema.codes
        sought = self.target and not codes and len(layout.shape) < 2  # images have no codes
        matrix, gaps, changed = matrices.with_gaps(
            matrices.float_matrix(array, places), layout.names, None if sought else codes
        )
        reporting.warn_of_strays(changed, table, self.policy, self.report)
        if not (kept := missing.kept_array_rows(matrix, gaps, [], self.policy, self.report)).all():
            matrix, gaps = matrix[np.flatnonzero(kept)], {}
        bare = replace(table, frame=None, all_names=layout.names, names=layout.names)
        return replace(self._features(bare, matrix, kept, gaps), raw=matrix)

    def _with_roles(self, table: Table) -> Table:
        """Give the new table the data's features and roles, so that the same columns are hidden."""
        source = self.known.source
        find_columns(table.all_names, self.known.layout.names, self.argument)
        roles = {
            role: name
            for role in ("labels", "weights")
            for name in source.role_names.get(role, [])
            if name in table.all_names
        }
        names = [name for name in source.names if name in table.all_names]
        return replace(read_roles(table, roles), names=names, hand_picked=source.hand_picked)

    def _features(
        self, table: Table, matrix: Matrix, kept: Bools, gappy: Iterable[Hashable]
    ) -> Features:
        layout = self.known.layout
        marked = {layout.names[each] for each in layout.marked}
        if new := [name for name in gappy if name not in marked]:
            self.report.note(f"Some rows lack values in {listed(new)}, where the data lacked none.")
        labels, weights = table.role("labels"), table.role("weights")
        usable = weights is not None and bool((weights.values >= 0).all() and weights.values.any())
        return replace(
            self.known,
            values=matrix,
            index=SampleIndex.keeping(table.index.given, kept),
            labels=labels and labels.take(kept),
            weights=weights.values[kept] if weights and usable else None,
            source=table.walled(),
            report=self.report,
        )

    def _column(self, old: Column, table: Table) -> Column:
        """A column of the new rows, read as the data's was."""
        field = self.known.schema.field(old.name)
        if old.levels or isinstance(field.coding, Words):
            texts = field.read(table.classes(old.name))
            if isinstance(field.coding, Words):
                return field.coded(texts)
            return self._with_levels_of(old, texts)
        new = field.read(*table.typed([old.name]))
        if new.has_levels or new.missing.all():  # in a form that the data did not have
            new = field.read(inferred(new.typed, codes=False))
        if new.missing.all():
            gaps = np.full((len(table), *old.values.shape[1:]), np.nan)
            return replace(old, values=gaps, strays=new.strays)
        new.refuse_fault(f" of {self.argument}")
        if new.kind != old.kind and {new.kind, old.kind} != {"number", "boolean"}:
            raise ValueError(f"Column {old.name!r} holds {new.kind} values, not {old.kind} ones.")
        if new.width != old.width:
            raise ValueError(
                f"Column {old.name!r} holds lists of {new.width:,} numbers, and the data's had "
                f"{old.width:,}."
            )
        return codes.apply(new) if (codes := self.target and MissingCodes.fit(new)) else new

    def _with_levels_of(self, old: Column, new: Column) -> Column:
        """Recode to the data's levels. An unseen class gets −1, or the pooled class if any."""
        rest = len(old.levels) - 1 if isinstance(old.conversion, Pooled) else -1
        places = match_classes(old.levels, new.levels, rest)
        values = new.mapped(places)
        if unseen := [level for level, place in zip(new.levels, places, strict=True) if place < 0]:
            text = f"Column {old.name!r} has categories that the data had not: {listed(unseen)}."
            if old.kind == "ordinal":
                raise ValueError(f"{text} They have no rank. Choose from {listed(old.levels)}.")
            if self.target:
                self.report.note(text)
            else:
                self.report.warn("new classes", text, np.flatnonzero(values < 0), [old.name])
        return replace(old, values=values, original=new.typed)

    def _shape_error(self, wanted: tuple[int, ...], found: tuple[int, ...]) -> ValueError:
        return ValueError(
            f"{self.argument} must hold rows shaped {wanted} like the data's, not {found}. "
            "For a single row, pass [row]."
        )


def match_classes(known: Sequence[Any], classes: Sequence[Any], unseen: int = -1) -> Floats:
    """Each class's place among the known ones, of which it may be another spelling."""
    exact = {level: place for place, level in enumerate(known)}
    if all(each in exact for each in classes):
        return np.array([exact[each] for each in classes], np.float64)
    keys = spellings([*known, *classes])
    own = keys[: len(known)]
    spelt = {key: place for place, key in enumerate(own)} | {"": np.nan}
    spelt |= {key: unseen for key, count in Counter(own).items() if count > 1}
    pairs = zip(classes, keys[len(known) :], strict=True)
    return np.array([exact.get(each, spelt.get(key, unseen)) for each, key in pairs], np.float64)
