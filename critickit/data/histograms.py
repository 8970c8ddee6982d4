"""A column as a few bars, in which two sets of rows can be compared."""

from typing import Literal, NamedTuple

import numpy as np

from critickit.core.arrays import Floats
from critickit.data.facts import Values

BINS = 20
MOST_CLASSES = 8
#: The outermost bins take in the tails, so that one outlier does not squash the rest.
SPAN = (0.005, 0.995)


class Bars(NamedTuple):
    """Two sets' shares of their rows in the same bars. With the gaps' share, each sums to 1."""

    kind: Literal["bins", "classes"]
    #: The text of the lowest and the highest bin, or of each class.
    labels: list[str]
    own: Floats
    other: Floats


def bars(own: Values, other: Values, whole: Values) -> Bars:
    """Bin two subsets of a column on common bars, which are chosen from the ``whole`` column."""
    column, distinct = whole.column, whole.distinct
    if column.levels or len(distinct) <= 2:
        return _classes(own, other, whole)
    low, high = (whole.quantile(level).value for level in SPAN)
    inside = distinct[(distinct >= low) & (distinct <= high)]
    inside = inside if len(inside) > 1 else distinct
    low, high = inside[0], inside[-1]
    # Make each bin a whole number of rounding steps wide, or the histogram would look like a comb.
    step = max(float(np.diff(inside).min()), (high - low) * 1e-6)
    steps = round((high - low) / step) + 1
    width = -(-steps // BINS)
    edges = np.append(low - step / 2 + step * width * np.arange(1, -(-steps // width)), np.inf)
    first, second = (np.diff(each.cumulative(edges), prepend=0) for each in (own, other))
    return Bars("bins", [column.text(low), column.text(high)], first, second)


def _classes(own: Values, other: Values, whole: Values) -> Bars:
    """A bar for each class, the commonest first, and one for all the minor ones."""
    column, values = whole.column, whole.distinct
    if column.has_levels:
        values = values[np.argsort(-whole.shares(values), kind="stable")]
    first, second = own.shares(values), other.shares(values)
    if len(values) <= MOST_CLASSES:
        return Bars("classes", list(map(column.text, values)), first, second)
    claims = np.maximum(first, second) + np.abs(first - second)
    shown = np.zeros(len(values), bool)
    shown[np.argsort(-claims, kind="stable")[: MOST_CLASSES - 1]] = True
    labels = [*map(column.text, values[shown]), f"{(~shown).sum():,} others"]
    first, second = (np.append(each[shown], each[~shown].sum()) for each in (first, second))
    return Bars("classes", labels, first, second)
