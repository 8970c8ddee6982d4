"""What a prototype stands for: the rows nearest to it, against all rows.

``slots`` says for each row which prototype it is nearest to, by its place in pick order.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import sparse

from critickit.core.arrays import Floats, Ints, largest_first
from critickit.core.blocks import is_lazy, seeded_rows
from critickit.core.progress import track
from critickit.data.column_stats import ColumnStats, contrast
from critickit.data.features import Features
from critickit.data.group_stats import (
    Population,
    affordable_rows,
    column_among,
    group_means,
    in_memory,
    outlines,
    subset,
    weighted_columns,
)
from critickit.data.index import plain_values
from critickit.selection import results
from critickit.selection.history import Pick
from critickit.selection.snapshot import Snapshot

#: In standard deviations: a smaller difference does not set a group apart.
NOTABLE = 0.3
MOST_MARKED_ROWS = 200_000
FEWEST_MARKED_ROWS = 200

Slots = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Mark:
    """Something that sets a group apart."""

    feature: Hashable
    text: str
    brief: str


@dataclass(frozen=True, eq=False)
class GroupHistogram:
    """A feature's values in a group and in all rows, as shares of the same bars."""

    feature: Hashable
    text: str
    difference: float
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
    members, every = snapshot.group(row), np.arange(len(features.layout.names))
    share = float(snapshot.shares[prototypes.index(row)])
    # A prototype that repeats an earlier one has no row nearest to it, and speaks for itself.
    group = in_memory(features, members if share else np.array([row]))
    own = [
        ColumnStats.of(*each)
        for each in track(weighted_columns(group, every), "Profile", len(every))
    ]
    whole = Population.of(features).outlines(features, every)
    contrasts = list(map(contrast, own, whole))

    numeric = np.array([each.column.kind in ("number", "boolean") for each in own])
    variables = {
        "typical": np.where(numeric, [each.median for each in own], np.nan),
        "low": np.where(numeric, [each.low for each in own], np.nan),
        "high": np.where(numeric, [each.high for each in own], np.nan),
        "overall": np.where(numeric, [each.median for each in whole], np.nan),
        "difference": np.array([each.difference for each in contrasts]),
        "text": np.array([each.text for each in contrasts], object),
    }
    attrs = results.attrs(snapshot)
    if is_lazy(features.values) and len(features.index) > (most := affordable_rows(features)):
        note = f"Took the profile from at most {most:,} seeded rows of the group and of the data."
        attrs["notes"] = "\n".join([*snapshot.notes, note])
    return xr.Dataset(
        {name: ("feature", values) for name, values in variables.items()},
        {"feature": plain_values(features.layout.names)},
        {"position": int(features.index.positions[row]), "share": share, **attrs},
    ).isel(feature=largest_first(np.abs(variables["difference"])))


def marks(features: Features, slots: Slots, count: int, most: int = 3) -> list[list[Mark]]:
    """For each of the first ``count`` groups, what most sets it apart."""
    return _marks(features, _groups(features, slots, count) if count else [], most)


def far_marks(snapshot: Snapshot, criticism: Pick) -> list[Mark]:
    """What sets apart the rows that a criticism stands for."""
    return _marks(snapshot.features, [snapshot.far_group(criticism)])[0]


def _marks(features: Features, members: list[Ints], most: int = 3) -> list[list[Mark]]:
    """What most sets each of some disjoint groups apart. Large groups are sampled."""
    if not (count := len(members)) or not features.describable:
        return [[] for _ in members]
    share = max(min(MOST_MARKED_ROWS, affordable_rows(features)) // count, FEWEST_MARKED_ROWS)
    groups = members
    if sum(map(len, groups)) > share * count:
        groups = [rows[seeded_rows(len(rows), share, seed=0)] for rows in groups]
    source = features
    if is_lazy(features.values):  # read the chunks once, not once a group
        held = np.sort(np.concatenate(groups))
        source, groups = subset(features, held), [held.searchsorted(rows) for rows in groups]
    whole = Population.of(features)
    found: list[list[Mark]] = []
    for rows, every, mean in zip(groups, members, group_means(source, groups), strict=True):
        if not len(rows):
            found.append([])
            continue
        shifts = whole.shifts(mean)
        columns = whole.unrelated(whole.standing_out(features, mean), most)
        which = features.layout.owners[columns]
        pairs = _beside(source, rows, which, whole.outlines(features, which), shifts[columns])
        found.append([*_keywords(whole, every, most), *_notable(pairs, len(every))][:most])
    return found


def histograms(features: Features, rows: Ints, most: int = 12) -> list[GroupHistogram]:
    """One group beside all rows, the most distinctive features first."""
    rows = rows if features.weights is None else rows[features.weights[rows] > 0]
    if not features.describable or not rows.size:
        return []
    group, whole = in_memory(features, rows), Population.of(features)
    (mean,) = group_means(group, [np.arange(len(group.index))])
    which = features.layout.owners[whole.standing_out(features, mean)[:most]]
    found = []
    for feature, (column, weights), overall in zip(
        which.tolist(), weighted_columns(group, which), whole.outlines(features, which), strict=True
    ):
        own, bars = ColumnStats.of(column, weights), whole.histogram(features, feature)
        words = contrast(own, overall)
        drawn = bars.between(bars.of(column, weights), bars.shares)
        found.append(GroupHistogram(column.name, words.text, words.difference, bars.kind, *drawn))
    return [found[place] for place in largest_first([abs(each.difference) for each in found])]


def _beside(
    features: Features, rows: Ints, which: Ints, wholes: list[ColumnStats], shifts: Floats
) -> Iterator[tuple[ColumnStats, ColumnStats]]:
    """A group's outlines beside those of all rows. It reads no more than a mark needs."""
    if sparse.issparse(features.values) or features.layout.marked:
        yield from zip(outlines(subset(features, rows), which), wholes, strict=True)
        return
    weights = None if features.weights is None else features.weights[rows]
    for feature, overall, shift in zip(which.tolist(), wholes, shifts.tolist(), strict=True):
        if weights is not None or not overall.plain:
            yield ColumnStats.of(column_among(features, rows, feature), weights), overall
        elif abs(shift) >= NOTABLE:
            yield overall.centre_of(column_among(features, rows, feature).values), overall


def _notable(pairs: Iterable[tuple[ColumnStats, ColumnStats]], rows: int) -> Iterator[Mark]:
    for own, overall in pairs:
        if abs((words := contrast(own, overall)).difference) < NOTABLE:
            continue
        brief = words.brief
        if rows == 1 and (own.missing or overall.shares):  # "always" is too much for one row
            brief = own.column.text(next(iter(own.shares or ()), np.nan))
        yield Mark(own.column.name, words.text, brief)


def _keywords(whole: Population, members: Ints, most: int) -> Iterator[Mark]:
    """The text speaks for its embedding, which holds half of the variance, so it comes first."""
    for keywords in whole.keywords:
        if said := keywords.marking(members, most):
            yield Mark(keywords.column, said.text, said.brief)


def _groups(features: Features, slots: Slots, count: int) -> list[Ints]:
    """The rows that count, in each of the first groups."""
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
