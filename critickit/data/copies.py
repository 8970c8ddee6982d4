"""Whole records that repeat far beyond chance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, compress

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import is_lazy, row_keys, seeded_rows
from critickit.core.related import Related
from critickit.core.spaces import cells_of
from critickit.data.columns import Column
from critickit.data.contents import is_row_id
from critickit.data.tables import Table

#: Fewer repeated records than this are too few to tell from chance, or to matter.
FEWEST_REPEATED = 10
#: A record with more rows than this, and far more than most have, is a point mass such as (0, 0).
MOST_COPIES = 20
#: A column with no more values than this may name a batch.
MOST_BATCHES = 20
#: The largest common factor of the repeat counts that suggests a table stacked on itself.
#: A larger one may come from round frequencies.
MOST_STACKED = 5
#: Chance repeats are estimated on at most this many columns: more could only make them rarer.
MOST_COMPARED = 40
#: With at most this many columns, all categorical, the data is a contingency table, however sparse.
MOST_CROSSED = 3
#: Copies are first sought in a sample of this many times the square root of the rows.
PROBE = 20
#: The rows of a wider array are compared whole, and not by their columns.
WIDEST_READ = 50


def copies_in(table: Table, related: Related) -> Ints | None:
    """Find the copied rows as ``find_copies`` does, in a table whose groups and time are known."""
    if table.array is not None and is_lazy(table.array):
        return None
    # Screen a long table first: by the birthday effect, a small sample will show some copies.
    if len(table) > 3 * (size := int(PROBE * np.sqrt(len(table)))):
        rows = seeded_rows(len(table), size, 0)
        probe = _record_columns(replace(table.take(rows), whole=None), related.take(rows))
        if not (probe and _has_ties(_record_keys(probe).astype(np.float64))):
            return None
    if (
        (record := _record_columns(table, related))
        and related.groups is not None
        and related.times is None
    ):
        # A group's own traits repeat in any case, so what varies within it must show the copies.
        varying = [each for each in record if _varies_within(each.values, related.series)]
        if varying and find_copies(varying) is None:
            return None
    return find_copies(record) if record else None


def _varies_within(values: Floats, groups: Ints) -> bool:
    return bool(pd.Series(values).groupby(groups).nunique(dropna=False).max() > 1)


def _record_columns(table: Table, related: Related) -> list[Column]:
    """The columns of a record, with time and group but no ID. Empty if one rules copies out."""
    roles = [column for each in table.roles.values() for column in each]
    places = [codes for codes in (related.groups, related.times) if codes is not None]
    kept = [Column(None, "number", np.asarray(reduce(cells_of, places), float))] if places else []
    if not all(_has_ties(each.values) for each in kept):
        return []
    others: list[Column] = []
    for column in chain(roles, _other_columns(table)):
        cells = column.values
        values = row_keys(cells).astype(np.float64) if cells.ndim > 1 else cells
        if column not in roles and table.has_names and is_row_id(column):
            continue
        if not _has_ties(values):
            return []
        flat = Column(None, "category" if column.has_levels else "number", values)
        (kept if column in roles else others).append(flat)
    return _without_batches(kept, others)


def _other_columns(table: Table) -> Iterator[Column]:
    """The columns with no role. Two are read first, since one without ties rules copies out."""
    if table.array is not None and len(table.all_names) > WIDEST_READ:
        yield from table.read(table.all_names[:2])
        rows = row_keys(table.array.reshape((len(table), -1)))
        # Take square roots, or the rows' consecutive keys would look like points of a grid.
        yield from (Column(None, "number", np.sqrt(rows + shift)) for shift in (0, 1))
        return
    known = {name for names in table.role_names.values() for name in names}
    rest = [name for name in table.all_names if name not in known]
    for names in (rest[:2], rest[2:]):
        yield from table.read(names)


def _has_ties(values: Floats) -> bool:
    """Whether enough of a column's values repeat for its table to hold copies. Gaps are equal."""
    ordered = np.sort(values)
    return int(np.count_nonzero(~(ordered[1:] > ordered[:-1]))) >= FEWEST_REPEATED


def _record_keys(columns: Sequence[Column]) -> Ints:
    """A number for each row, which equal rows share."""
    return row_keys(np.column_stack([each.values for each in columns]))


def _without_batches(kept: list[Column], others: list[Column]) -> list[Column]:
    """The columns of a record: all of ``kept``, and those ``others`` that name no batch.

    A batch has few values, and differs between nearly all rows that are otherwise alike.
    """
    few = [each for each in others if len(pd.unique(each.values)) <= MOST_BATCHES]
    rest = kept + [each for each in others if each not in few]
    if not few or sum(len(pd.unique(each.values)) > MOST_BATCHES for each in rest) < 2:
        return kept + others
    keys = _record_keys(rest)
    order = np.argsort(keys, kind="stable")
    alike = np.flatnonzero(np.diff(keys[order]) == 0)
    differing = [np.count_nonzero(np.abs(np.diff(each.values[order])[alike]) > 0) for each in few]
    return rest + list(compress(few, np.less_equal(differing, 0.9 * len(alike))))


def find_copies(columns: Sequence[Column]) -> Ints | None:
    """A number for each row, which its copies share. None if chance explains the repeats.

    Repeats among few possible records, such as passengers by class and sex, are frequencies.

    >>> once = np.random.default_rng(0).normal(size=(2, 50))
    >>> find_copies([Column(None, "number", np.tile(each, 2)) for each in once])[48:52].tolist()
    [48, 49, 0, 1]
    """
    records = _record_keys(columns)
    sizes = np.bincount(records)
    if np.count_nonzero(sizes > 1) < FEWEST_REPEATED:
        return None
    # A table that was stacked on itself keeps the repeats that it had before.
    factor = int(np.gcd.reduce(sizes))
    stacked = 1 < factor <= MOST_STACKED and len(sizes) >= 2 * FEWEST_REPEATED
    kept = sizes // factor if stacked else sizes
    masses = kept > max(MOST_COPIES, 5 * np.median(kept))
    firsts = np.unique(records, return_index=True)[1]
    distinct = [each.take(firsts) for each in columns]
    if np.count_nonzero(kept[~masses] > 1) >= FEWEST_REPEATED + _chance_repeats(distinct, kept):
        kept = np.where(masses, kept, 1)
    if (kept == sizes).all():
        return None
    repeat = pd.Series(records).groupby(records).cumcount().to_numpy()
    copies: Ints = pd.factorize(records * sizes.max() + repeat % kept[records])[0]
    return copies


def _chance_repeats(records: Sequence[Column], sizes: Ints) -> float:
    """How many of these distinct records would repeat, were the rows independent.

    Chance puts two rows on one point of a grid no more often than on two neighbouring points, so
    this counts the pairs of records that are one step apart in one column. Classes have no order,
    so any other class is one step away.
    """
    columns = [c for each in records for c in each.coordinates() if len(pd.unique(c.values)) > 1]
    columns = columns[:MOST_COMPARED]
    few_records = sizes.mean() > MOST_COPIES and len(sizes) < 5 * MOST_COPIES
    cross_table = len(columns) <= MOST_CROSSED and all(each.has_levels for each in columns)
    on_grid = len(columns) == 2 and any(map(_fills_a_grid, columns))
    if few_records or cross_table or on_grid or len(columns) < 2:
        return np.inf
    # A record's hash is a sum over its cells, so a subtraction leaves out one column.
    codes = [pd.factorize(each.values, sort=True)[0] + 1 for each in columns]
    weights = np.random.default_rng(0).integers(2**62, size=len(codes), dtype=np.uint64) * 2 + 1
    hashes = [
        pd.util.hash_array(each) * weight for each, weight in zip(codes, weights, strict=True)
    ]
    whole, pairs = np.sum(hashes, axis=0), 0
    for column, values, own in zip(columns, codes, hashes, strict=True):
        # A value that only one record has is no point of a grid, but an unrounded reading.
        shared = np.bincount(values) > 1
        lines = pd.factorize(whole - own)[0]
        if column.has_levels:
            pairs += int(pd.Index(lines[shared[values]]).duplicated().sum())
            continue
        places = (lines * (len(shared) + 1) + shared.cumsum()[values])[shared[values]]
        pairs += int(np.count_nonzero(np.diff(np.sort(places)) == 1))
    return 1.5 * pairs


def _fills_a_grid(records: Column) -> bool:
    """Whether a column is nearly unique among the records, and about evenly spaced."""
    gaps = np.diff(np.unique(records.values[~records.missing]))
    return bool(len(gaps) >= 0.8 * (len(records.values) - 1) and np.median(gaps) < 2.5 * gaps.min())
