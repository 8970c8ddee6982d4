"""Whole records that repeat far beyond chance."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import row_keys

#: Fewer repeated records than this are too few to tell from chance, or to matter.
FEWEST_REPEATED = 10
#: A record with more rows than this, and far more than most have, is a mass such as (0, 0).
CROWD = 20
#: A table of counts may hold round numbers, so only a small common factor shows stacking.
MOST_STACKED = 5
#: In a wider table, chance repeats no record that it would not repeat in so many columns.
MOST_COMPARED = 40


def has_ties(values: Floats) -> bool:
    """Whether enough of a column's values repeat for its table to hold copies. Gaps are equal."""
    ordered = np.sort(values)
    return int(np.count_nonzero(~(ordered[1:] > ordered[:-1]))) >= FEWEST_REPEATED


def without_batches(kept: list[Floats], others: list[Floats]) -> list[Floats]:
    """The columns of a record: all of ``kept``, and those ``others`` that name no batch.

    A batch has few values, and differs between nearly all rows that are otherwise alike.
    """
    few = [values for values in others if len(pd.unique(values)) <= CROWD]
    rest = kept + [values for values in others if not any(values is each for each in few)]
    if not few or sum(len(pd.unique(values)) > CROWD for values in rest) < 2:
        return kept + others
    keys = row_keys(np.column_stack(rest))
    order = np.argsort(keys, kind="stable")
    alike = np.flatnonzero(np.diff(keys[order]) == 0)
    differing = [np.count_nonzero(np.abs(np.diff(values[order])[alike]) > 0) for values in few]
    return rest + list(compress(few, np.less_equal(differing, 0.9 * len(alike))))


def find_copies(columns: Sequence[Floats]) -> Ints | None:
    """A number for each row, which its copies share. None if chance explains the repeats.

    Repeats among few possible records, such as passengers by class and sex, are frequencies.

    >>> once = np.random.default_rng(0).normal(size=(2, 50))
    >>> find_copies(np.tile(once, 2))[48:52].tolist(), find_copies(np.sign(once))
    ([48, 49, 0, 1], None)
    """
    cells = np.column_stack(columns)
    records = row_keys(cells)
    sizes = np.bincount(records)
    if np.count_nonzero(sizes > 1) < FEWEST_REPEATED:
        return None
    # A table that was stacked on itself keeps the repeats that it had before.
    factor = int(np.gcd.reduce(sizes))
    stacked = 1 < factor <= MOST_STACKED and len(sizes) >= 2 * FEWEST_REPEATED
    kept = sizes // factor if stacked else sizes
    crowded = kept > max(CROWD, 5 * np.median(kept))
    distinct = cells[np.unique(records, return_index=True)[1]]
    if np.count_nonzero(kept[~crowded] > 1) >= FEWEST_REPEATED + _by_chance(distinct, kept):
        kept = np.where(crowded, kept, 1)
    if (kept == sizes).all():
        return None
    turn = pd.Series(records).groupby(records).cumcount().to_numpy()
    copies: Ints = pd.factorize(records * sizes.max() + turn % kept[records])[0]
    return copies


def _by_chance(records: Floats, sizes: Ints) -> float:
    """How many of these distinct records would repeat, were the rows independent.

    Chance puts two rows on one point of a grid no more often than on two neighbouring points, so
    this counts the pairs of records that are one step apart in one column.
    """
    codes = [pd.factorize(values, sort=True)[0] + 1 for values in records.T]
    codes = [each for each in codes if np.ptp(each)][:MOST_COMPARED]
    few_records = sizes.mean() > CROWD and len(sizes) < 5 * CROWD
    if few_records or len(codes) < 2 or (len(codes) == 2 and _has_full_grid(records)):
        return np.inf
    weights = np.random.default_rng(0).integers(2**62, size=len(codes), dtype=np.uint64) * 2 + 1
    hashes = [
        pd.util.hash_array(each) * weight for each, weight in zip(codes, weights, strict=True)
    ]
    whole, pairs = np.sum(hashes, axis=0), 0
    for values, own in zip(codes, hashes, strict=True):
        # A value that only one record has is no point of a grid, but an unrounded reading.
        shared = np.bincount(values) > 1
        lines = pd.factorize(whole - own)[0]
        places = (lines * (len(shared) + 1) + shared.cumsum()[values])[shared[values]]
        pairs += int(np.count_nonzero(np.diff(np.sort(places)) == 1))
    return 1.5 * pairs


def _has_full_grid(records: Floats) -> bool:
    """Whether one column of classes or rounded numbers nearly fixes the whole record."""
    for values in records.T:
        gaps = np.diff(np.unique(values[~np.isnan(values)]))
        if len(gaps) >= 0.8 * (len(values) - 1) and np.median(gaps) < 2.5 * gaps.min():
            return True
    return False
