"""Whole records that repeat far beyond chance."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import row_keys
from critickit.data.columns import Column

#: Fewer repeated records than this are too few to tell from chance, or to matter.
FEWEST_REPEATED = 10
#: A record with more rows than this, and far more than most have, is a mass such as (0, 0).
CROWD = 20
#: A table of counts may hold round numbers, so only a small common factor shows stacking.
MOST_STACKED = 5
#: In a wider table, chance repeats no record that it would not repeat in so many columns.
MOST_COMPARED = 40
#: So few columns of classes are a table of frequencies, however sparse it is.
MOST_CROSSED = 3


def has_ties(values: Floats) -> bool:
    """Whether enough of a column's values repeat for its table to hold copies. Gaps are equal."""
    ordered = np.sort(values)
    return int(np.count_nonzero(~(ordered[1:] > ordered[:-1]))) >= FEWEST_REPEATED


def record_keys(columns: Sequence[Column]) -> Ints:
    """A number for each row, which equal rows share."""
    return row_keys(np.column_stack([each.values for each in columns]))


def without_batches(kept: list[Column], others: list[Column]) -> list[Column]:
    """The columns of a record: all of ``kept``, and those ``others`` that name no batch.

    A batch has few values, and differs between nearly all rows that are otherwise alike.
    """
    few = [each for each in others if len(pd.unique(each.values)) <= CROWD]
    rest = kept + [each for each in others if each not in few]
    if not few or sum(len(pd.unique(each.values)) > CROWD for each in rest) < 2:
        return kept + others
    keys = record_keys(rest)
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
    records = record_keys(columns)
    sizes = np.bincount(records)
    if np.count_nonzero(sizes > 1) < FEWEST_REPEATED:
        return None
    # A table that was stacked on itself keeps the repeats that it had before.
    factor = int(np.gcd.reduce(sizes))
    stacked = 1 < factor <= MOST_STACKED and len(sizes) >= 2 * FEWEST_REPEATED
    kept = sizes // factor if stacked else sizes
    crowded = kept > max(CROWD, 5 * np.median(kept))
    firsts = np.unique(records, return_index=True)[1]
    distinct = [each.take(firsts) for each in columns]
    if np.count_nonzero(kept[~crowded] > 1) >= FEWEST_REPEATED + _by_chance(distinct, kept):
        kept = np.where(crowded, kept, 1)
    if (kept == sizes).all():
        return None
    turn = pd.Series(records).groupby(records).cumcount().to_numpy()
    copies: Ints = pd.factorize(records * sizes.max() + turn % kept[records])[0]
    return copies


def _by_chance(records: Sequence[Column], sizes: Ints) -> float:
    """How many of these distinct records would repeat, were the rows independent.

    Chance puts two rows on one point of a grid no more often than on two neighbouring points, so
    this counts the pairs of records that are one step apart in one column. Classes have no order,
    so any other class is one step away.
    """
    columns = [c for each in records for c in each.coordinates() if len(pd.unique(c.values)) > 1]
    columns = columns[:MOST_COMPARED]
    few_records = sizes.mean() > CROWD and len(sizes) < 5 * CROWD
    cross_table = len(columns) <= MOST_CROSSED and all(each.has_levels for each in columns)
    on_grid = len(columns) == 2 and any(map(_fills_a_grid, columns))
    if few_records or cross_table or on_grid or len(columns) < 2:
        return np.inf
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
    """Whether it holds classes or rounded numbers that nearly fix the whole record."""
    gaps = np.diff(np.unique(records.values[~records.missing]))
    return bool(len(gaps) >= 0.8 * (len(records.values) - 1) and np.median(gaps) < 2.5 * gaps.min())
