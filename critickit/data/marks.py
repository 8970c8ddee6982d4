"""What most sets each of some groups of rows apart, in a few statements."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from critickit.core.arrays import Ints
from critickit.data.contrast import NOTABLE, contrast
from critickit.data.facts import Values
from critickit.data.features import Features
from critickit.data.group_stats import Population, beside
from critickit.data.statements import Kind, Statement

MOST_MARKS = 3

Slots = NDArray[np.integer[Any]]


def group_marks(
    features: Features, groups: list[Ints], *, word_shares: bool = False
) -> list[list[Statement]]:
    """What most of the rows in each of some disjoint groups share, and other rows do not.

    The words of a text come first, since they speak for an embedding that holds half the variance.
    """
    if not groups or not features.describable:
        return [[] for _ in groups]
    whole = Population.of(features)
    # Take twice as many candidates as are wanted, since some will be due to a few rows.
    chosen = (
        whole.uncorrelated(whole.standing_out(m), 2 * MOST_MARKS) for m in whole.means(groups)
    )
    candidates = [features.layout.owners[each].tolist() for each in chosen]
    needed = list(dict.fromkeys(chain(*candidates)))  # read together, for Dask's sake
    columns = dict(zip(needed, whole.values(needed), strict=True))

    def of_group(rows: Ints, which: list[int]) -> list[Statement]:
        words = (each.marking(rows, MOST_MARKS, figures=word_shares) for each in whole.keywords)
        shared = _shared(beside(features, rows, which, [columns[each] for each in which]))
        return list(islice(chain(filter(None, words), shared), MOST_MARKS)) if len(rows) else []

    return list(map(of_group, groups, candidates))


def _shared(pairs: Iterable[tuple[Values, Values]]) -> Iterator[Statement]:
    """The notable differences that hold for most of the group's rows."""
    for own, whole in pairs:
        if abs((said := contrast(own, whole)).difference) < NOTABLE:
            continue
        ours, theirs = said.own[0], said.reference[0]
        if said.kind is Kind.SHARE:
            # To lack something is a trait only if most rows have it.
            if ours.value > max(theirs.value, 0.5) or (ours.value == 0 and theirs.value > 0.5):
                yield said if len(own.rows) > 1 else _of_one_row(said)
        elif ours.statistic == "quantile" and own.missing < 0.5:
            # A few huge values move the mean, while the median stays among everyone's.
            width = whole.quantile(0.75).value - whole.quantile(0.25).value
            if abs(ours.value - theirs.value) >= NOTABLE * min(whole.deviation, width / 2):
                yield said


def _of_one_row(said: Statement) -> Statement:
    """The statement without "always" or "never", which are too much for one row."""
    return replace(said, kind=Kind.HOLDS if said.own[0].value else Kind.LACKS)


def groups_of(features: Features, slots: Slots, count: int) -> list[Ints]:
    """The rows of positive weight in each of the first groups. ``slots`` has each row's group."""
    if not count:
        return []
    counting = slots < count
    if features.weights is not None:
        counting &= features.weights > 0
    rows = np.flatnonzero(counting)
    narrow = slots[rows].astype(np.uint16)  # sorts in linear time
    ends = np.bincount(narrow, minlength=count).cumsum()
    return np.split(rows[np.argsort(narrow, kind="stable")], ends[:-1])
