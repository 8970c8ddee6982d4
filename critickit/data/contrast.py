"""Contrast a group of rows with a reference in one column, by standardised differences."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from critickit.core.arrays import Floats, Ints
from critickit.data.columns import MISSING
from critickit.data.facts import Values
from critickit.data.statements import Kind, Statement, quoted, statement

#: The floor on a class's share when standardising, or a few rare rows would outweigh all else.
RAREST_SHARE = 0.02
#: In standard deviations: under SLIGHT is "about the same", and NOTABLE sets a group apart.
SLIGHT, NOTABLE = 0.1, 0.3
#: One interquantile range is clearly the wider if it exceeds this multiple of the other.
WIDER = 1.2
#: The lower quantile levels of the ranges that measure spread, narrowest first.
SPANS = (0.25, 0.05, 0.0)


def contrast(rows: Values, reference: Values, slight: float = SLIGHT) -> Statement:
    """The larger standardised difference: in the rows' values, or in their share of gaps.

    A standardised difference of up to ``slight`` counts as none. Pass 0 where a test has shown one.
    """
    if rows.empty or reference.empty:
        return of_gaps(rows, reference, slight)
    values = of_values(rows, reference, slight)
    if rows.missing == reference.missing:
        return values
    gaps = of_gaps(rows, reference, slight)
    # Discount the difference in values by the share of the rows that have none.
    wins = abs(values.difference) * np.sqrt(1 - rows.missing) >= abs(gaps.difference)
    return values if wins or abs(gaps.difference) < slight else gaps


def of_gaps(rows: Values, reference: Values, slight: float = SLIGHT) -> Statement:
    return of_share(rows, reference, np.nan, slight)


def of_values(rows: Values, reference: Values, slight: float = SLIGHT) -> Statement:
    """The difference in a class's share, in location or in spread. Both must have values."""
    column = rows.column
    if column.has_levels:
        return _of_classes(rows, reference, np.arange(len(column.levels)), slight)
    scale, moved = reference.deviation or rows.deviation, rows.centre - reference.centre
    if column.kind == "embedding":
        distance = float(np.linalg.norm(moved)) / (scale or 1)
        fact = rows.fact("distance", distance, reference.rows)
        return Statement(Kind.VECTORS, column, (fact,), difference=distance)

    difference = float(moved / scale if scale else np.sign(moved))
    medians = [each.quantile(0.5) for each in (rows, reference)]
    moved, found = medians[0].value - medians[1].value, None
    if values := two_values(rows, reference):
        found = _of_classes(rows, reference, np.array(values), slight)
    elif column.levels and moved * difference <= 0:
        found = _of_classes(rows, reference, np.arange(len(column.levels)), slight)
    elif abs(difference) > slight:
        # Where both medians sit on one common value, such as 0, its share says more than a mean.
        found = None if moved else of_share(rows, reference, medians[0].value, slight)
        if not found or abs(found.difference) < NOTABLE:
            found = shift(rows, reference, int(np.sign(difference)))
    else:
        own, other = (_width(each, SPANS[0]) for each in (rows, reference))
        if max(own, other) > WIDER * min(own, other) and abs(own - other) >= abs(moved):
            found = spread(rows, reference, int(np.sign(own - other)))
    return replace(found or statement(Kind.SAME, column, [medians]), difference=difference)


def of_share(rows: Values, reference: Values, value: float, slight: float = SLIGHT) -> Statement:
    """The difference in the share of one number, of one class by its code, or of gaps as NaN."""
    gap = np.isnan(value)
    own, other = (each.share_missing() if gap else each.share(value) for each in (rows, reference))
    difference = float((own.value - other.value) / share_deviation(other.value))
    kind = Kind.SHARE if abs(difference) > slight else Kind.SAME_SHARE
    name = MISSING if gap else quoted(rows.column, value)
    return Statement(kind, rows.column, (own,), (other,), (name,), difference)


def shift(rows: Values, reference: Values, way: int) -> Statement | None:
    """State that the rows are higher (1) or lower (−1), if the median or else the mean shows it."""
    pair = [each.quantile(0.5) for each in (rows, reference)]
    if way * (pair[0].value - pair[1].value) <= 0 and not rows.column.levels:
        pair = [rows.mean(), reference.mean()]
    if way * (pair[0].value - pair[1].value) <= 0:
        return None
    return statement(Kind.HIGHER if way > 0 else Kind.LOWER, rows.column, [pair])


def spread(rows: Values, reference: Values, way: int) -> Statement | None:
    """State that the rows vary more (1) or less (−1), by the narrowest range that shows it."""
    wider, narrower = (rows, reference)[::way]
    for least, low in itertools.product((WIDER, 1), SPANS):
        if _width(wider, low) > least * _width(narrower, low):
            pairs = [[each.quantile(end) for each in (rows, reference)] for end in (low, 1 - low)]
            return statement(Kind.WIDER if way > 0 else Kind.NARROWER, rows.column, pairs)
    return None


def two_values(*parts: Values) -> list[float]:
    """The distinct values across all the parts if there are exactly two, or else an empty list."""
    ends = sorted({end for each in parts for end in each.ordered[[0, -1]].tolist()})
    if len(ends) != 2:
        return []
    low, high = ends
    others = (
        each.ordered.searchsorted(high) - each.ordered.searchsorted(low, "right") for each in parts
    )
    return [] if any(others) else ends


def share_deviation(share: Any) -> Any:
    """The Bernoulli standard deviation for this share, floored at that of ``RAREST_SHARE``."""
    return np.sqrt(np.maximum(share * (1 - share), RAREST_SHARE * (1 - RAREST_SHARE)))


def _width(values: Values, low: float) -> float:
    return values.quantile(1 - low).value - values.quantile(low).value


def _of_classes(rows: Values, reference: Values, values: Ints | Floats, slight: float) -> Statement:
    """The share of the class with the largest standardised difference."""
    own, other = rows.shares(values), reference.shares(values)
    scores = (own - other) / share_deviation(other)
    # Prefer an over-represented class to an under-represented one, and above all a majority class.
    best, commonest = np.maximum(scores, -scores / 1.5).argmax(), own.argmax()
    if abs(scores[best]) <= slight or (own[commonest] > 0.5 and scores[commonest] >= NOTABLE):
        best = commonest
    return of_share(rows, reference, float(values[best]), slight)
