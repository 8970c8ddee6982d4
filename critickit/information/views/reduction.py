"""Variables of many columns, replaced by their best view."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from critickit.arguments import counted, joined, listed
from critickit.core.arrays import Floats, Ints, largest_first
from critickit.core.blas import single_threaded
from critickit.core.blocks import seeded_rows
from critickit.core.ranks import normal_scores
from critickit.core.related import renumbered, split
from critickit.core.spaces import Space
from critickit.data.columns import Column
from critickit.information.joint import JointSpace
from critickit.information.series.dependence import Dependence
from critickit.information.variables import (
    Variable,
    fingerprint,
    spaces_of,
    with_ratings_as_classes,
)
from critickit.information.views.canonical import FOLDS, Coordinate
from critickit.information.views.screening import Screening
from critickit.information.views.search import MOSTLY, Axis, K, ViewSearch

#: Views are found on a sample of at most so many rows, and fewer than so many show no link.
MOST_ROWS, FEWEST_ROWS = 5000, 50
MOST_NAMED = 3


def reduced(variables: list[Variable], dependence: Dependence | None) -> list[Variable]:
    """Reduce x and y to their best view. Reducing the given variable could invent a link."""
    x, y, *given = variables
    options, count = x.options, len(x.columns[0].values)
    if options.textbook or options.scale is None or x.constant or y.constant:
        return variables
    if len(x.columns) + len(y.columns) == 2:
        return variables
    rows = seeded_rows(count, MOST_ROWS, options.seed)
    window = dependence.window.take(rows) if dependence and dependence.window else None
    if len(rows) - (window.most_hidden if window else 0) < FEWEST_ROWS:
        return variables

    scoring = replace(options, scale="auto", ties="jitter")
    scored = [each if options == scoring else replace(each, options=scoring) for each in variables]
    across, up, *rest = spaces_of(scored)
    scores, z = (_scores(x, across), _scores(y, up)), rest[0].take(rows) if rest else None

    def estimate(x: Space, y: Space) -> float:
        return float(JointSpace(x, y, z, window, corrected=True).mi([K], "ksg1")[0])

    screen = Screening(scores[0][rows], scores[1][rows], z or Space.empty(len(rows)), window)
    labels = (_holds_classes(x), _holds_classes(y))
    folds = _folds(scores, rows, dependence.blocks if dependence else None, options.seed)
    search = ViewSearch(screen, labels, (folds[0][rows], folds[1][rows]), estimate)
    if (view := single_threaded(search.best)) is None:
        return [_unreduced(x), _unreduced(y), *given]
    viewed = (_as_view(*each) for each in zip((x, y), view, scores, folds, strict=True))
    return with_ratings_as_classes([*viewed, *given])


def _folds(scores: Sequence[Floats], rows: Ints, blocks: Ints | None, seed: int) -> Ints:
    """Each row's cross-fitting fold, for each side. Rows outside the sample get an extra fold.

    No fold divides one of the ``blocks``. Like jitter, folds are seeded by the side's own
    fingerprint, so x and y may be swapped.
    """
    folds, patterns = np.full((2, len(scores[0])), FOLDS), [fingerprint(each) for each in scores]
    units = np.arange(len(rows)) if blocks is None else renumbered(blocks[rows])
    for side, pattern in enumerate(patterns):
        random = np.random.default_rng([seed, pattern, patterns[:side].count(pattern)])
        folds[side, rows] = split(units, FOLDS, random)
    return folds


def _unreduced(variable: Variable) -> Variable:
    if (count := len(variable.columns)) == 1:
        return variable
    view = f"Kept all {count:,} columns of {variable.argument}, since no few of them tell more."
    return replace(variable, view=view)


def _holds_classes(variable: Variable) -> list[bool]:
    return [column in variable.labels for column in variable.columns]


def _scores(variable: Variable, space: Space) -> Floats:
    """The normal scores of every column. Those of classes follow their codes."""
    scores = dict(zip(variable.numbers, space.numbers.T, strict=True))
    scores |= {column: normal_scores(column.values) for column in variable.labels}
    return np.array([scores[column] for column in variable.columns]).T


def _as_view(variable: Variable, axes: Sequence[Axis], scores: Floats, folds: Ints) -> Variable:
    """The variable as these axes alone, with a note that says what they are."""
    kept = [variable.columns[axis] for axis in axes if isinstance(axis, int)]
    if len(kept) == len(axes) == len(variable.columns):
        return _unreduced(variable)
    coordinates = [axis for axis in axes if isinstance(axis, Coordinate)]
    sources = [_made_of(variable, each.shares(scores[folds < FOLDS])) for each in coordinates]
    made = [
        Column(f"coordinate {number} ({source})", "number", each.at(scores, folds))
        for number, (each, source) in enumerate(zip(coordinates, sources, strict=True), 1)
    ]
    parts = [listed(column.name for column in kept), *(str(column.name) for column in made)]
    view = (
        f"Reduced the {counted(len(variable.columns), 'column')} of {variable.argument} to what "
        f"holds the link: {joined(filter(None, parts))}."
    )
    return replace(
        variable,
        columns=kept + made,
        labels=[column for column in kept if column in variable.labels],
        ratings=[column for column in kept if column in variable.ratings],
        view=view,
    )


def _made_of(variable: Variable, shares: Floats) -> str:
    """Describe a coordinate: "mostly age and height", "from 20 columns, led by a, b and c"."""
    order = largest_first(shares)
    most = int(np.searchsorted(shares[order].cumsum(), MOSTLY)) + 1
    names = joined(str(variable.columns[place].name) for place in order[: min(most, MOST_NAMED)])
    if most <= MOST_NAMED:
        return f"mostly {names}"
    return f"from {np.count_nonzero(shares)} columns, led by {names}"
