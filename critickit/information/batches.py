"""Estimates for many pairs of columns, batched into one search for neighbours.

Columns with no gap, no tie and no memory differ only in the order of their rows. So one pair is
prepared as usual, and represents all. If its estimator is KSG1 on normal scores, so is that of the
others, and each pair's result is bit-identical to its own separate estimate.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from critickit.core import ksg, parallel, strips
from critickit.core.arrays import Floats, Ints
from critickit.core.memory import runs_like_series
from critickit.core.ranks import untied_scores
from critickit.data.columns import Column
from critickit.information.inputs import EstimateOptions, Inputs
from critickit.information.sample import Sample
from critickit.information.series.samples import sample_of
from critickit.report import Report

#: Rows times pairs in one search. On more rows, one pair keeps the cores busy.
BATCH = 20_000
#: Rows times columns whose ranks are kept.
MOST_RANKS = 10_000_000

#: The indices of x and y among the sides.
Pair = tuple[int, int]


def batch_estimates(
    inputs: Inputs,
    side: Callable[[int], list[Column]],
    pairs: Sequence[Pair],
    options: EstimateOptions,
) -> tuple[Sample, Floats] | None:
    """A representative pair's sample, and each pair's estimate in nats (NaN if ineligible)."""
    rows, k = len(inputs.index), options.ks[0]
    if inputs.relations.related or options.permutations or options.std_error:
        return None
    if not (strips.FEWEST_ROWS <= rows <= BATCH // 2 and k <= strips.MOST_NEIGHBOURS):
        return None
    ranks_of = lru_cache(MOST_RANKS // rows)(lambda number: _ranks(side(number)))

    def ranked(pair: Pair) -> tuple[Ints, Ints] | None:
        # y first: a target with ties spares the ranking of every feature.
        if (y := ranks_of(pair[1])) is None or (x := ranks_of(pair[0])) is None:
            return None
        return x, y

    def batch(part: slice) -> Floats:
        found = {at: ranks for at, ranks in enumerate(map(ranked, pairs[part])) if ranks}
        mi = np.full(len(pairs[part]), np.nan)
        if found:
            x_ranks, y_ranks = np.stack(list(found.values()), axis=1)
            mi[list(found)] = ksg.ksg1_of_ranks(untied_scores(rows), x_ranks, y_ranks, k)
        return mi

    first = next(filter(ranked, pairs), None)
    if not (first and (sample := _plain_sample(inputs.of_pair(*map(side, first)), options))):
        return None
    parts = parallel.run(batch, parallel.slices(len(pairs), BATCH // rows), "Pairs of columns")
    return sample, np.concatenate(parts)


def _plain_sample(pair: Inputs, options: EstimateOptions) -> Sample | None:
    """The pair's sample, if the options make it KSG1 on the normal scores of independent rows."""
    try:
        sample = sample_of(pair, options, Report())
    except ValueError:  # which the pair's own estimate raises, with its names
        return None
    joint, scores = sample.joint, untied_scores(len(pair.index))
    on_scores = np.array_equal(np.sort(joint.whole.numbers.T), [scores, scores])
    plain = on_scores and joint.method(options.estimator) == "ksg1" and not joint.dependence
    return sample if plain else None


def _ranks(columns: list[Column]) -> Ints | None:
    """Ranks from 0 of a single numeric column, or None if it has gaps, ties or memory."""
    if len(columns) > 1 or columns[0].kind != "number":
        return None
    values = columns[0].values
    ordered = values.take(order := values.argsort())
    if not (ordered[1:] > ordered[:-1]).all() or runs_like_series([values]):
        return None
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks
