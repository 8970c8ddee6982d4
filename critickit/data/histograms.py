"""A column as a few bars, in which two sets of rows can be compared."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats
from critickit.data.facts import Values

BINS = 20
MOST_CLASSES = 8
#: The outermost bins take in the tails, so that one outlier does not squash the rest.
SPAN = (0.005, 0.995)


@dataclass(frozen=True, eq=False)
class Histogram:
    kind: Literal["bins", "classes"]
    #: The bins' edges, or the values that are a class each.
    stops: Floats
    #: The text of the lowest and the highest bin, or of each class.
    labels: tuple[str, ...]
    shares: Floats

    def of(self, part: Values) -> Floats:
        """The share of the part's rows in each bar."""
        return _bar_shares(self.kind, self.stops, part)

    def between(self, one: Floats, other: Floats) -> tuple[tuple[str, ...], Floats, Floats]:
        """The labels and two sets of shares, with the minor classes joined in one bar."""
        if self.kind == "bins" or len(one) <= MOST_CLASSES:
            return self.labels, one, other
        claims = np.maximum(one, other) + np.abs(one - other)
        shown = np.zeros(len(one), bool)
        shown[np.argsort(-claims, kind="stable")[: MOST_CLASSES - 1]] = True
        labels = (*(self.labels[i] for i in np.flatnonzero(shown)), f"{(~shown).sum():,} others")
        first, second = (np.append(each[shown], each[~shown].sum()) for each in (one, other))
        return labels, first, second


def histogram(values: Values) -> Histogram:
    """Shares are of all rows, so with the gaps' share they sum to 1."""
    column, distinct = values.column, np.unique(values.ordered)
    if column.levels or len(distinct) <= 2:
        shares = _bar_shares("classes", distinct, values)
        order = np.argsort(-shares if column.has_levels else distinct, kind="stable")
        labels = tuple(map(column.text, distinct[order]))
        return Histogram("classes", distinct[order], labels, shares[order])

    low, high = (values.quantile(level).value for level in SPAN)
    inside = distinct[(distinct >= low) & (distinct <= high)]
    inside = inside if len(inside) > 1 else distinct
    low, high = inside[0], inside[-1]
    # Bins a whole number of steps wide, or rounded values would make a comb of them.
    step = max(float(np.diff(inside).min()), (high - low) * 1e-6)
    steps = round((high - low) / step) + 1
    width = -(-steps // BINS)
    edges = low - step / 2 + step * width * np.arange(-(-steps // width) + 1)
    ends = (column.text(low), column.text(high))
    return Histogram("bins", edges, ends, _bar_shares("bins", edges, values))


def _bar_shares(kind: str, stops: Floats, values: Values) -> Floats:
    column, weights = values.column, values.weights
    counts = np.ones(len(column.values)) if weights is None else weights
    if kind == "bins":
        bars, places = len(stops) - 1, stops[1:-1].searchsorted(column.values)
        drawn = ~column.missing
    else:
        bars, places = len(stops), pd.Index(stops).get_indexer(pd.Index(column.values))
        drawn = places >= 0
    return np.asarray(np.bincount(places[drawn], counts[drawn], bars) / counts.sum())
