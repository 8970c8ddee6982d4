"""Thinning: fewer rows from each group, where a group's rows are nearly the same.

With its own group hidden, a row's k neighbours would all be one clump from another group, and the
estimate would run low by about the logarithm of a clump's size.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from critickit.core.arrays import Ints
from critickit.core.memory import intraclass_correlation
from critickit.core.related import Related
from critickit.data.columns import Column
from critickit.information.variables import FEW_VALUES
from critickit.report import Report

#: A box of 2k rows around a row may hold this many others of its group with little bias.
MOST_MATES = 0.9


def thinned(
    related: Related, estimates: Iterable[Sequence[Column]], k: int, report: Report
) -> Ints:
    """The rows to keep for estimates on each set of columns: evenly spaced within each group."""
    rows, groups = np.arange(related.count), related.series
    if related.groups is None or related.few_and_long:
        return rows
    sizes = np.bincount(groups)[groups]
    if (most := min(_most_rows(groups, columns, k) for columns in estimates)) == sizes.max():
        return rows
    turns = pd.Series(related.steps).groupby(groups).rank(method="first").to_numpy()
    kept: Ints = rows[(turns * most + sizes // 2) % sizes < most]
    report.note(
        f"Used {len(kept):,} of the {len(rows):,} rows, at most {most:,} from each group, since a "
        "group's rows are nearly the same."
    )
    return kept


def _most_rows(groups: Ints, columns: Sequence[Column], k: int) -> int:
    """How many rows a group may keep, judged by each column's intraclass correlation."""
    sizes, correlations, spreads, cells = np.bincount(groups), [], [], 1.0
    for column in columns:
        values = pd.Series(column.values)
        correlations.append(intraclass_correlation(np.asarray(values.rank(), float), groups))
        if column.has_levels or values.nunique() <= FEW_VALUES:
            cells /= (values.value_counts(normalize=True) ** 2).sum() or 1
        else:  # within groups, as a share of the whole spread of the ranks
            spreads.append(np.sqrt(max(1 - correlations[-1], 1e-12)))
    if not spreads:  # classes are counted, and have no neighbours
        return int(sizes.max())
    # Clumps in one column alone do no harm, since its marginal count has them too.
    second_highest = sorted(correlations)[-2]
    for most in np.unique(np.geomspace(1, sizes.max()).round())[::-1]:
        kept = np.minimum(sizes, most)
        width = (2 * k * cells / kept.sum()) ** (1 / len(spreads))
        in_box = np.minimum(width / np.array(spreads), 1).prod()
        if second_highest * in_box * np.average(kept - 1, weights=kept) < MOST_MATES:
            break
    return int(most)
