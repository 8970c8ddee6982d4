"""Bars that suit a whole column, and the shares that a part of its rows has in them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from critickit.core.arrays import Floats
from critickit.samples.columns import Column
from critickit.samples.outlines import quantiles

BINS = 20
MOST_CLASSES = 8
#: The outermost bins take in the tails, so that one outlier does not squash the rest.
SPAN = np.array([0.005, 0.995])


@dataclass(frozen=True, eq=False)
class Histogram:
    kind: Literal["bins", "classes"]
    #: The bins' edges, or the values that are a class each.
    stops: Floats
    #: The text of the lowest and the highest bin, or of each class.
    labels: tuple[str, ...]
    shares: Floats

    def of(self, part: Column, weights: Floats | None = None) -> Floats:
        """The share of the part's rows in each bar."""
        return _shares(self.kind, self.stops, part, weights)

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


def histogram(column: Column, weights: Floats | None) -> Histogram:
    """Shares are of all rows, so with the gaps' share they sum to 1."""
    counting = ~column.missing if weights is None else ~column.missing & (weights > 0)
    values = column.values[counting]
    distinct = np.unique(values)
    if column.levels or len(distinct) <= 2:
        shares = _shares("classes", distinct, column, weights)
        order = np.argsort(-shares if column.has_levels else distinct, kind="stable")
        labels = tuple(map(column.text, distinct[order]))
        return Histogram("classes", distinct[order], labels, shares[order])

    low, high = quantiles(values, None if weights is None else weights[counting], SPAN)
    inside = distinct[(distinct >= low) & (distinct <= high)]
    inside = inside if len(inside) > 1 else distinct
    low, high = inside[0], inside[-1]
    # Bins a whole number of steps wide, or rounded values would make a comb of them.
    step = max(float(np.diff(inside).min()), (high - low) * 1e-6)
    steps = round((high - low) / step) + 1
    width = -(-steps // BINS)
    edges = low - step / 2 + step * width * np.arange(-(-steps // width) + 1)
    ends = (column.text(low), column.text(high))
    return Histogram("bins", edges, ends, _shares("bins", edges, column, weights))


def _shares(kind: str, stops: Floats, column: Column, weights: Floats | None) -> Floats:
    counts = np.ones(len(column.values)) if weights is None else weights
    if kind == "bins":
        bars, places = len(stops) - 1, stops[1:-1].searchsorted(column.values)
        drawn = ~column.missing
    else:
        bars, places = len(stops), pd.Index(stops).get_indexer(pd.Index(column.values))
        drawn = places >= 0
    return np.asarray(np.bincount(places[drawn], counts[drawn], bars) / counts.sum())
