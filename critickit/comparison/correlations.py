"""Has the correlation of two columns changed? A test for every split at once, and its sentence."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats

from critickit.comparison.findings import RowFinding
from critickit.comparison.marginals import DAMPING, MarginalTests
from critickit.comparison.pairs import Pair
from critickit.comparison.permutation import LEVEL, p_value, studentised
from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.parallel import run, slices
from critickit.core.ranks import normal_scores
from critickit.data.classes import Pooled
from critickit.data.facts import Fact
from critickit.data.features import Features
from critickit.data.formatting import column_name, figure
from critickit.data.statements import quoted

#: Every pair of up to 91 columns. Among more, those that correlate most are tested.
MOST_PAIRS, MOST_COLUMNS = 4096, 1024
PAIRS_PER_TASK = 256
#: The least change to report, on Fisher's z scale, where 0 to 0.2 is as far as 0.95 to 0.97.
NOTABLE = 0.2


class Part(NamedTuple):
    """A column of the kernel's matrix, in the user's terms."""

    column: Hashable
    of: Literal["values", "gaps", "class"]
    level: Any = None


@dataclass(frozen=True, eq=False)
class CorrelationTest:
    #: For each split, the largest z² of any pair.
    scores: Floats
    #: The true split's most changed pair of columns.
    pair: tuple[int, int]
    #: The least share of rows that would have to change for that pair to match.
    effect: float


def correlation_test(
    values: Matrix, places: Ints, owners: Ints, splits: Bools
) -> CorrelationTest | None:
    """Test pairs of these columns for a changed correlation, except pairs from one feature."""
    if sparse.issparse(values) or not 1 < len(places) <= MOST_COLUMNS:
        return None
    z, owners = np.array([normal_scores(values[:, place]) for place in places]), owners[places]
    varies = np.ptp(z, axis=1) > 0
    z[varies] = stats.zscore(z[varies], axis=1)
    correlations = z @ z.T / len(values)
    i, j = np.nonzero(np.triu((owners[:, None] != owners) & varies[:, None] & varies))
    if not i.size:
        return None
    tested = np.argsort(-np.abs(correlations[i, j]), kind="stable")[:MOST_PAIRS]
    i, j = i[tested], j[tested]
    tasks = [(i[part], j[part]) for part in slices(len(i), PAIRS_PER_TASK)]
    work = partial(_squares, z, correlations, splits.astype(float))
    squares = np.concatenate(list(run(work, tasks, "Testing correlations")))

    best = squares[:, 0].argmax()
    (influence,) = _influences(z, correlations, (i[[best]], j[[best]]))
    effect = MarginalTests(splits).numbers(influence)[0].effect
    return CorrelationTest(squares.max(axis=0), (places[i[best]], places[j[best]]), effect)


def changed_correlation(
    test: CorrelationTest, pair: Pair, features: Features, unsteady: Collection[Hashable]
) -> RowFinding | None:
    """Report the most changed pair, if significant and Spearman's ρ over all rows moved notably.

    A correlation moves with a change in an ``unsteady`` column, and then says nothing new.
    """
    if p_value(test.scores) > LEVEL or not all(both := [_part(features, at) for at in test.pair]):
        return None
    parts, names, values = zip(*filter(None, both), strict=True)
    columns, facts = {each.column for each in parts}, []
    for rows in map(np.flatnonzero, (pair.after, ~pair.after)):
        correlation = pd.DataFrame(np.column_stack(values)[rows]).corr("spearman").to_numpy()[0, 1]
        facts.append(Fact("rank correlation", parts[0].column, rows, correlation, parts))
    fisher = np.arctanh(np.clip([fact.value for fact in facts], -0.995, 0.995))
    if not (np.ptp(fisher) >= NOTABLE and columns.isdisjoint(unsteady)):
        return None
    figures = pair.sides.versus(*(figure(round(fact.value, 2) + 0.0) for fact in facts))
    clause = f"{' and '.join(names)} go together in another way (rank correlation {figures})"
    return RowFinding(clause, tuple(facts), test.effect, columns)


def _influences(z: Floats, correlations: Floats, pairs: tuple[Ints, Ints]) -> Floats:
    """(pairs, rows): the influence function of each pair's correlation, at every row."""
    a, b = z[pairs[0]], z[pairs[1]]
    return np.asarray(a * b - correlations[pairs][:, None] * (a**2 + b**2) / 2)


def _squares(z: Floats, correlations: Floats, splits: Floats, pairs: tuple[Ints, Ints]) -> Floats:
    """(pairs, splits): z² of the sum of the influences in the second set."""
    influences, shares = _influences(z, correlations, pairs), splits.mean(axis=0)
    squares = influences**2
    variances = np.outer(squares.sum(axis=1), shares * (1 - shares))
    variances += DAMPING * squares.max(axis=1, keepdims=True)
    # Two columns that hold the same ranks leave nothing but rounding.
    return studentised((influences @ splits) ** 2 / np.maximum(variances, 1e-12))


def _part(features: Features, place: int) -> tuple[Part, str, Floats] | None:
    """Identify a matrix column, with its name and values. None if its classes were pooled."""
    layout = features.layout
    feature = int(layout.owners[place])
    (column,) = features.columns(None, [feature])
    name = column_name(column.name)
    if isinstance(column.conversion, Pooled):
        return None
    if place >= layout.starts[-1]:
        return Part(column.name, "gaps"), f"the gaps in {name}", column.missing.astype(np.float64)
    if not column.has_levels:
        return Part(column.name, "values"), name, column.values
    code = int(place - layout.starts[feature])
    part = Part(column.name, "class", column.levels[code])
    return part, f"{name} = {quoted(column, code)}", (column.values == code).astype(np.float64)
