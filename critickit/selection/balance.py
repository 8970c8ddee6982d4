"""Covariate balance: how far the prototypes are, in each column, from what they should resemble."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np
import xarray as xr

from critickit.arguments import counted
from critickit.core.arrays import Floats, largest_first
from critickit.core.progress import track
from critickit.data.columns import MISSING
from critickit.data.contrast import NOTABLE, share_deviation
from critickit.data.facts import Fact, Values
from critickit.data.features import Features
from critickit.data.group_stats import Population, feature_values, mean_row
from critickit.data.statements import quoted, written
from critickit.selection import results
from critickit.selection.snapshot import Snapshot

#: The mean absolute value of a standard normal variable.
MEAN_SIZE = math.sqrt(2 / math.pi)
#: Monte Carlo draws for the imbalance that chance gives in a column of classes.
DRAWS = 400
MOST_SHOWN = 24


@dataclass(frozen=True, eq=False)
class Balance:
    feature: Hashable
    #: The standardised difference of the mean, or of the class share that is farthest off.
    difference: float
    #: The expected absolute difference for a random sample of the same size.
    chance: float
    text: str
    #: The figures compared: the prototypes', and then the population's.
    facts: tuple[Fact, ...]


def balance(snapshot: Snapshot) -> xr.Dataset:
    results.need_features(snapshot, "balance")
    results.need_prototypes(snapshot, "balance")
    every = range(len(snapshot.features.layout.names))
    compared = _compare(_picked(snapshot), every, feature_values(snapshot.population, every))
    found = list(track(compared, "Balance", len(every)))
    variables = {
        "difference": np.array([each.difference for each in found]),
        "chance": np.array([each.chance for each in found]),
        "text": np.array([each.text for each in found], object),
    }
    return results.by_difference(snapshot, variables)


def shown_balance(snapshot: Snapshot) -> list[Balance]:
    """The balance of every column in order or, if they are many, of those that differ most."""
    population = snapshot.population
    if not (snapshot.state.prototypes and population.describable):
        return []
    picked, whole, layout = _picked(snapshot), Population.of(population), population.layout
    which = list(range(len(layout.names)))
    if len(which) > MOST_SHOWN:
        mean = mean_row(picked, np.arange(len(picked.index)))
        which = sorted(layout.owners[whole.standing_out(mean)[:MOST_SHOWN]].tolist())
    return list(_compare(picked, which, whole.values(which)))


def verdict(snapshot: Snapshot, shown: Sequence[Balance]) -> str:
    """One sentence on the columns that `shown_balance` gave."""
    count, total = len(snapshot.state.prototypes), len(snapshot.features.layout.names)
    near = sum(abs(each.difference) <= each.chance for each in shown)
    columns = counted(len(shown), "column")
    if len(shown) < total:
        columns += f" that differ most, of {total:,}"
    part = f"{near} of the" if near < len(shown) else "all" if near > 1 else "the"
    return (
        f"In {part} {columns}, the picks match {snapshot.subject} at least as well as "
        f"{counted(count, 'random row')} of it typically would."
    )


def _picked(snapshot: Snapshot) -> Features:
    """The prototypes' rows, without their weights, since prototypes count equally."""
    rows = np.sort(snapshot.state.prototypes.rows)
    return replace(snapshot.features.take(rows), weights=None)


def _compare(picked: Features, which: Sequence[int], wholes: Iterable[Values]) -> Iterator[Balance]:
    return starmap(_of_column, zip(feature_values(picked, which), wholes, strict=True))


def _of_column(own: Values, whole: Values) -> Balance:
    """The standardised difference of a column's values, or of its missing rate if that is worse."""
    gaps = _of_gaps(own, whole)
    if own.empty or whole.empty:
        return gaps
    values = _of_classes(own, whole) if whole.column.levels else _of_means(own, whole)
    return gaps if abs(gaps.difference) > max(abs(values.difference), NOTABLE) else values


def _of_means(own: Values, whole: Values) -> Balance:
    column, moved = whole.column, own.centre - whole.centre
    deviation = whole.deviation or own.deviation
    error = _standard_error(own, whole) / math.sqrt(1 - whole.missing) if whole.deviation else 0.0
    if column.kind == "embedding":
        distance = float(np.linalg.norm(moved)) / (deviation or 1)
        text = f"the mean vector lies {distance:.2f} deviations away"
        return Balance(column.name, distance, error, text, ())
    difference = float(moved / deviation if deviation else np.sign(moved))
    facts = own.mean(), whole.mean()
    text = "mean {}, against {}".format(*written(column, *facts))
    return Balance(column.name, difference, MEAN_SIZE * error, text, facts)


def _of_classes(own: Values, whole: Values) -> Balance:
    codes = np.arange(len(whole.column.levels))
    shares = whole.shares(codes)
    scores = (own.shares(codes) - shares) / share_deviation(shares)
    code = len(codes) - 1 - int(largest_first(np.abs(scores[::-1]))[0])  # True before False
    # The target may have a class that the pool has not.
    own = replace(own, column=replace(own.column, levels=whole.column.levels))
    facts, chance = (own.share(code), whole.share(code)), _chance_of_shares(shares, own, whole)
    return _of_share(quoted(whole.column, code), facts, whole, chance)


def _of_gaps(own: Values, whole: Values) -> Balance:
    chance = _chance_of_shares(np.array([whole.missing]), own, whole) if whole.missing else 0.0
    return _of_share(MISSING, (own.share_missing(), whole.share_missing()), whole, chance)


def _of_share(name: str, facts: tuple[Fact, Fact], whole: Values, chance: float) -> Balance:
    own, other = facts
    difference = float((own.value - other.value) / share_deviation(other.value))
    text = "{} in {}, against {}".format(name, *written(whole.column, *facts))
    return Balance(whole.column.name, difference, chance, text, facts)


def _chance_of_shares(shares: Floats, own: Values, whole: Values) -> float:
    """Simulate the mean of the largest standardised error among a multinomial's shares."""
    count = len(own.rows)
    chances = np.append(shares, max(1 - shares.sum(), 0))
    drawn = np.random.default_rng(0).multinomial(count, chances / chances.sum(), DRAWS) / count
    sizes = np.abs(drawn[:, :-1] - shares) / share_deviation(shares)
    return float(sizes.max(axis=1).mean()) * _standard_error(own, whole) * math.sqrt(count)


def _standard_error(own: Values, whole: Values) -> float:
    """The standard error of a mean, in deviations, with the finite population correction."""
    count, total = len(own.rows), len(whole.rows)
    # A sparse column's weights only count its zeros, so it is not really weighted.
    weighted = whole.weights is not None and whole.weights.sum() != total
    left = 1.0 if weighted or count > total else (total - count) / max(total - 1, 1)
    return math.sqrt(left / count)
