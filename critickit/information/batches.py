"""Many estimates at once, for the pairs of columns that need no care.

Without gaps or ties, every column's normal scores are the same values in another order. So one
search serves many pairs, and gives the bits that each would get by itself.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from critickit.core import ksg, parallel, strips
from critickit.core.arrays import Floats, Ints
from critickit.core.memory import runs_like_series
from critickit.core.ranks import untied_scores
from critickit.core.related import Related
from critickit.core.spaces import Space
from critickit.data.columns import Column
from critickit.information.inputs import EstimateOptions
from critickit.information.joint import JointSpace
from critickit.information.limits import HEADROOM, IMPOSSIBLE, Noise

#: Rows times pairs in one search. On more rows, one pair keeps the cores busy.
BATCH = 20_000
#: Rows times columns whose ranks are kept.
MOST_RANKS = 10_000_000


class Plain(NamedTuple):
    """An estimate in nats that is neither saturated nor far below 0."""

    mi: float
    by_chance: bool


def plain_estimates(
    side: Callable[[int], list[Column]],
    pairs: Sequence[tuple[int, int]],
    related: Related,
    options: EstimateOptions,
) -> list[Plain | None]:
    """For each pair of sides, by their numbers. None where it needs an estimate of its own."""
    rows, k = related.count, options.ks[0]
    if not _suit(related, options):
        return [None] * len(pairs)
    ranks_of = lru_cache(MOST_RANKS // rows)(lambda number: _ranks(side(number)))
    scores = untied_scores(rows)

    def batch(part: slice) -> Floats:
        mi, plain = np.full(len(pairs[part]), np.nan), {}
        for place, (first, second) in enumerate(pairs[part]):
            # y first: a target that is not plain spares the ranking of every feature.
            if (y := ranks_of(second)) is not None and (x := ranks_of(first)) is not None:
                plain[place] = x, y
        if plain:
            x_ranks, y_ranks = np.stack(list(plain.values()), axis=1)
            mi[list(plain)] = ksg.ksg1_of_ranks(scores, x_ranks, y_ranks, k)
        return mi

    found = parallel.run(batch, parallel.slices(len(pairs), BATCH // rows), "Pairs of columns")
    noise = Noise.of(JointSpace(Space(scores[:, None]), Space(scores[:, None])), k)
    return [
        Plain(mi, noise.explains(mi)) if -IMPOSSIBLE * noise.deviation <= mi <= HEADROOM else None
        for mi in chain(*found)
    ]


def _suit(related: Related, options: EstimateOptions) -> bool:
    """Whether the rows are independent, and the options those of plain KSG1 on normal scores."""
    usual = EstimateOptions(
        options.k, missing=options.missing, units=options.units, seed=options.seed
    )
    return (
        options == usual
        and options.ks[0] <= strips.MOST_NEIGHBOURS
        and strips.FEWEST_ROWS <= related.count <= BATCH // 2
        and all(each is None for each in (related.groups, related.times, related.copies))
    )


def _ranks(columns: list[Column]) -> Ints | None:
    """From 0, for one column of numbers that has no gap, no tie and no memory."""
    if len(columns) > 1 or columns[0].kind != "number":
        return None
    values = columns[0].values
    ordered = values.take(order := values.argsort())
    if not (ordered[1:] > ordered[:-1]).all() or runs_like_series([values]):
        return None
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks
