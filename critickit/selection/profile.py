"""What a prototype stands for: the population's rows nearest to it, against all of them."""

from itertools import starmap
from typing import Any

import numpy as np
import xarray as xr

from critickit.core.arrays import Ints, largest_first
from critickit.core.progress import track
from critickit.data.contrast import contrast
from critickit.data.facts import Values
from critickit.data.features import Features
from critickit.data.group_stats import Population, beside, feature_values
from critickit.data.histograms import Bars, bars
from critickit.data.keywords import Keywords
from critickit.data.marks import MOST_MARKS, group_marks
from critickit.data.statements import Statement
from critickit.selection import results
from critickit.selection.snapshot import Snapshot


def profile(snapshot: Snapshot, row: int) -> xr.Dataset:
    features, prototypes = snapshot.features, snapshot.state.prototype_rows
    results.need_features(snapshot, "profile")
    if row not in prototypes:
        raise ValueError(_no_prototype(snapshot, row))
    share = float(snapshot.shares[prototypes.index(row)])
    population, every = snapshot.population, range(len(features.layout.names))
    wholes = feature_values(population, every)
    if share:
        pairs = beside(population, snapshot.group(row), every, wholes)
    else:  # its group is empty, as when it repeats an earlier prototype, so profile the row itself
        pairs = zip(feature_values(features.take(np.array([row])), every), wholes, strict=True)
    *numbers, texts = zip(*starmap(_profiled, track(pairs, "Profile", len(every))), strict=True)
    names = ("typical", "low", "high", "overall", "difference")
    variables = dict(zip(names, np.array(numbers), strict=True)) | {"text": np.array(texts, object)}
    position = int(features.index.positions[row])
    return results.by_difference(snapshot, variables, position=position, share=share)


def _profiled(own: Values, whole: Values) -> tuple[Any, ...]:
    said, quantiles = contrast(own, whole), [np.nan] * 4
    if own.column.kind in ("number", "boolean"):
        facts = [*map(own.quantile, (0.5, 0.25, 0.75)), whole.quantile(0.5)]
        quantiles = [fact.value for fact in facts]
    return *quantiles, said.difference, said.text


def shown_marks(
    snapshot: Snapshot, groups: list[Ints], by_features: bool, items: Keywords | None
) -> list[list[Statement]]:
    """Find what sets some groups apart: their features or, failing those, their items' words."""
    if by_features:
        return group_marks(snapshot.population, groups)
    if items is None or snapshot.target:  # a target's rows have no items
        return [[] for _ in groups]
    return [
        list(filter(None, [items.marking(rows, MOST_MARKS)])) if len(rows) else []
        for rows in groups
    ]


def histograms(features: Features, rows: Ints, most: int = 12) -> list[tuple[Statement, Bars]]:
    """Bin one group's values beside all rows', with the most distinctive features first."""
    rows = rows if features.weights is None else rows[features.weights[rows] > 0]
    if not features.describable or not rows.size:
        return []
    whole = Population.of(features)
    which = features.layout.owners[whole.standing_out(*whole.means([rows]))[:most]].tolist()
    pairs = beside(features, rows, which, whole.values(which))
    found = [(contrast(own, overall), bars(own, overall, overall)) for own, overall in pairs]
    return [found[place] for place in largest_first([abs(said.difference) for said, _ in found])]


def _no_prototype(snapshot: Snapshot, row: int) -> str:
    positions = snapshot.features.index.positions
    if (neighbour := snapshot.neighbour(row)) is None:
        return "profile needs a prototype. Call add_prototypes first."
    return (
        f"The row at position {positions[row]} is not a prototype. For the group that it belongs "
        f"to, pass position={positions[neighbour.prototype]}."
    )
