"""What a prototype stands for: the rows nearest to it, against all rows.

``slots`` says for each row which prototype it is nearest to, by its place in pick order.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, starmap
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from critickit.core.arrays import Floats, Ints, largest_first
from critickit.core.blocks import is_lazy, seeded_rows
from critickit.core.progress import track
from critickit.data.contrast import NOTABLE, contrast
from critickit.data.facts import Values
from critickit.data.features import Features
from critickit.data.group_stats import (
    Population,
    affordable_rows,
    beside,
    feature_values,
    group_means,
    in_memory,
    subset,
)
from critickit.data.index import plain_values
from critickit.data.statements import Kind, Statement
from critickit.selection import results
from critickit.selection.history import Pick
from critickit.selection.snapshot import Snapshot

#: So many rows choose which columns to speak of. The figures are of all rows.
MOST_MARKED_ROWS = 200_000
FEWEST_MARKED_ROWS = 200
MOST_MARKS = 3

Slots = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class GroupHistogram:
    """A feature's values in a group and in all rows, as shares of the same bars."""

    said: Statement
    kind: Literal["bins", "classes"]
    labels: tuple[str, ...]
    own: Floats
    overall: Floats


def profile(snapshot: Snapshot, row: int) -> xr.Dataset:
    features, prototypes = snapshot.features, snapshot.state.prototype_rows
    if features.gram is not None:
        raise ValueError("profile needs features, and kernel='precomputed' has none.")
    if row not in prototypes:
        raise ValueError(_no_prototype(snapshot, row))
    share = float(snapshot.shares[prototypes.index(row)])
    # A prototype that repeats an earlier one has no row nearest to it, and speaks for itself.
    members, every = (
        snapshot.group(row) if share else np.array([row]),
        range(len(features.layout.names)),
    )
    pairs = beside(features, members, every, feature_values(features, every))
    *numbers, texts = zip(*starmap(_profiled, track(pairs, "Profile", len(every))), strict=True)
    names = ("typical", "low", "high", "overall", "difference")
    variables = dict(zip(names, np.array(numbers), strict=True)) | {"text": np.array(texts, object)}
    return xr.Dataset(
        {name: ("feature", values) for name, values in variables.items()},
        {"feature": plain_values(features.layout.names)},
        {"position": int(features.index.positions[row]), "share": share, **results.attrs(snapshot)},
    ).isel(feature=largest_first(np.abs(variables["difference"])))


def _profiled(own: Values, whole: Values) -> tuple[Any, ...]:
    said, quantiles = contrast(own, whole), [np.nan] * 4
    if own.column.kind in ("number", "boolean"):
        facts = [*map(own.quantile, (0.5, 0.25, 0.75)), whole.quantile(0.5)]
        quantiles = [fact.value for fact in facts]
    return *quantiles, said.difference, said.text


def marks(features: Features, slots: Slots, count: int) -> list[list[Statement]]:
    """For each of the first ``count`` groups, what most sets it apart."""
    return group_marks(features, groups_of(features, slots, count))


def far_marks(snapshot: Snapshot, criticism: Pick) -> list[Statement]:
    """What sets apart the rows that a criticism stands for."""
    return group_marks(snapshot.features, [snapshot.far_group(criticism)])[0]


def group_marks(
    features: Features, groups: list[Ints], *, word_shares: bool = False
) -> list[list[Statement]]:
    """What most of the rows in each of some disjoint groups share, and other rows do not.

    The words of a text come first, since they speak for an embedding that holds half the variance.
    """
    if not groups or not features.describable:
        return [[] for _ in groups]
    whole = Population.of(features)
    candidates = _candidates(features, groups)
    needed = list(dict.fromkeys(chain(*candidates)))  # read together, for Dask's sake
    columns = dict(zip(needed, whole.values(features, needed), strict=True))

    def of_group(rows: Ints, which: list[int]) -> list[Statement]:
        words = (each.marking(rows, MOST_MARKS, figures=word_shares) for each in whole.keywords)
        shared = _shared(beside(features, rows, which, [columns[each] for each in which]))
        return list(islice(chain(filter(None, words), shared), MOST_MARKS)) if len(rows) else []

    return list(map(of_group, groups, candidates))


def histograms(features: Features, rows: Ints, most: int = 12) -> list[GroupHistogram]:
    """One group beside all rows, the most distinctive features first."""
    rows = rows if features.weights is None else rows[features.weights[rows] > 0]
    if not features.describable or not rows.size:
        return []
    group, whole = in_memory(features, rows), Population.of(features)
    (mean,) = group_means(group, [np.arange(len(group.index))])
    which = features.layout.owners[whole.standing_out(features, mean)[:most]].tolist()
    pairs, found = beside(features, rows, which, whole.values(features, which)), []
    for feature, (own, overall) in zip(which, pairs, strict=True):
        bars = whole.histogram(features, feature)
        drawn = bars.between(bars.of(own), bars.shares)
        found.append(GroupHistogram(contrast(own, overall), bars.kind, *drawn))
    return [found[place] for place in largest_first([abs(each.said.difference) for each in found])]


def _candidates(features: Features, groups: list[Ints]) -> list[list[int]]:
    """For each group, the features in which its mean lies farthest out. Large ones are sampled."""
    share = max(min(MOST_MARKED_ROWS, affordable_rows(features)) // len(groups), FEWEST_MARKED_ROWS)
    if sum(map(len, groups)) > share * len(groups):
        groups = [rows[seeded_rows(len(rows), share, seed=0)] for rows in groups]
    whole, source = Population.of(features), features
    if is_lazy(features.values):  # read the chunks once, not once a group
        held = np.sort(np.concatenate(groups))
        source, groups = subset(features, held), [held.searchsorted(rows) for rows in groups]
    # Twice as many as are wanted, since some of them will be due to a few rows.
    chosen = (
        whole.unrelated(whole.standing_out(features, mean), 2 * MOST_MARKS)
        for mean in group_means(source, groups)
    )
    return [features.layout.owners[columns].tolist() for columns in chosen]


def _shared(pairs: Iterable[tuple[Values, Values]]) -> Iterator[Statement]:
    """The notable differences that hold for most of the group's rows."""
    for own, whole in pairs:
        if abs((said := contrast(own, whole)).difference) < NOTABLE:
            continue
        ours, theirs = said.own[0], said.reference[0]
        if said.kind is Kind.SHARE:
            if ours.value > max(theirs.value, 0.5) or ours.value == 0:
                yield said if len(own.rows) > 1 else _of_one_row(said)
        elif ours.statistic == "quantile" and own.missing < 0.5:
            # A few huge values move the mean, while the median stays among everyone's.
            width = whole.quantile(0.75).value - whole.quantile(0.25).value
            if abs(ours.value - theirs.value) >= NOTABLE * min(whole.deviation, width / 2):
                yield said


def _of_one_row(said: Statement) -> Statement:
    """For one row, "always" and "never" would be too much."""
    return replace(said, kind=Kind.HOLDS if said.own[0].value else Kind.LACKS)


def groups_of(features: Features, slots: Slots, count: int) -> list[Ints]:
    """The rows that count, in each of the first groups."""
    if not count:
        return []
    counting = slots < count
    if features.weights is not None:
        counting &= features.weights > 0
    rows = np.flatnonzero(counting)
    narrow = slots[rows].astype(np.uint16)  # sorts in linear time
    ends = np.bincount(narrow, minlength=count).cumsum()
    return np.split(rows[np.argsort(narrow, kind="stable")], ends[:-1])


def _no_prototype(snapshot: Snapshot, row: int) -> str:
    positions = snapshot.features.index.positions
    if (neighbour := snapshot.neighbour(row)) is None:
        return "profile needs a prototype. Call add_prototypes first."
    return (
        f"The row at position {positions[row]} is not a prototype. For the group that it belongs "
        f"to, pass position={positions[neighbour.prototype]}."
    )
