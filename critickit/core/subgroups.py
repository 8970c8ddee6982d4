"""Subgroup discovery: sets of rows whose loss is high, as boxes or as regions of a graph.

``excess`` is a row's loss less the mean loss, and NaN for the rows that a search must not see.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, sparse
from scipy.sparse.csgraph import connected_components

from critickit.core.arrays import Bools, Floats, Ints, Matrix

BEAM = 6
MOST_CONDITIONS = 3
#: In standard errors: how much better the rows must be that a condition keeps out. Chance alone
#: gets the best of thousands nearly this far. One that also tells elsewhere needs less.
BEYOND_CHANCE = 3.6
MOST_SUPPORT = 3
FOLDS = 5
#: The lengths of the walks that smooth the loss, and the shares of the rows above each level.
WALKS = (1, 2, 4, 8)
SHARES = np.geomspace(0.005, 0.5, 24)

#: The numbers of its conditions.
Box = frozenset[int]


def quality(total: ArrayLike, count: ArrayLike, prior: float) -> Floats:
    """A group's mean excess, as if it also held ``prior`` ordinary rows."""
    return np.asarray(np.divide(total, np.add(count, prior)))


@dataclass(frozen=True, eq=False)
class Conditions:
    """Every condition that a box may use. Each admits some of the bins of one column."""

    codes: NDArray[np.uint8]  # (columns, rows): each value's bin
    masks: list[Bools]  # for each column, (its conditions, its bins)

    @cached_property
    def starts(self) -> Ints:
        """The number of each column's first condition, and then how many there are."""
        return np.cumsum([0, *map(len, self.masks)])

    @cached_property
    def _admitted(self) -> sparse.csr_array:
        return sparse.block_diag([sparse.csr_array(m, dtype=float) for m in self.masks], "csr")

    def place(self, condition: int) -> tuple[int, Bools]:
        """Its column, and the bins that it admits."""
        column = int(np.searchsorted(self.starts, condition, "right")) - 1
        return column, self.masks[column][condition - self.starts[column]]

    def inside(self, box: Box) -> Bools:
        inside = np.ones(self.codes.shape[1], bool)
        for column, bins in map(self.place, box):
            inside &= bins.take(self.codes[column])
        return inside

    def totals(self, rows: Bools, values: Floats | None = None) -> Floats:
        """For each condition, how many of these rows meet it, or the sum of their values."""
        weights = None if values is None else values[rows]
        bins = [
            np.bincount(codes, weights, mask.shape[1])
            for codes, mask in zip(self.codes.compress(rows, axis=1), self.masks, strict=True)
        ]
        return np.asarray(self._admitted @ np.concatenate(bins))

    def best_of_each_column(self, scores: Floats) -> list[int]:
        spans = zip(self.starts, self.starts[1:], strict=False)
        return [int(start + scores[start:end].argmax()) for start, end in spans]


def best_box(conditions: Conditions, gains: Floats, barred: Bools, prior: float) -> Box:
    """A beam search for the box of highest quality that holds no barred row. It may be empty.

    Boxes that still hold some have a beam of their own, since a further condition may shed them.
    """
    beam, best = [Box()], (0.0, Box())
    for _ in range(MOST_CONDITIONS):
        # Keyed by score, so that the same rows under other conditions do not crowd the beam.
        clear: dict[float, Box] = {}
        overlapping: dict[float, Box] = {}
        for box in beam:
            inside = conditions.inside(box)
            count, overlap = conditions.totals(inside), conditions.totals(inside & barred)
            scores = quality(conditions.totals(inside & ~barred, gains), count, prior).round(12)
            scores[count == inside.sum()] = 0
            for found, own in (
                (clear, scores * (overlap == 0)),
                (overlapping, scores * (overlap > 0)),
            ):
                for each in conditions.best_of_each_column(own):
                    if own[each] > 0:
                        found.setdefault(own[each], box | {each})
        best = max([best, *clear.items()], key=lambda scored: scored[0])
        beam = [each[score] for each in (clear, overlapping) for score in sorted(each)[-BEAM:]]
    return best[1]


def widened(conditions: Conditions, box: Box, excess: Floats, barred: Bools) -> Box:
    """Drop or loosen conditions while the rows that they keep out are much like those within.

    The search favours the worst corner of a bad group, even where only chance made it the worst.
    """
    while box:
        options = [_loosened(conditions, box, each, excess, barred) for each in box]
        gain, wider = max(options, key=lambda scored: scored[0])
        if gain <= 0:
            break
        box = wider
    return box


def pruned(conditions: Conditions, box: Box, excess: Floats, barred: Bools) -> Box:
    """Drop the conditions that ``widened`` would, but move no threshold."""
    for condition in sorted(box):
        if len(box) > 1 and _loosened(conditions, box, condition, excess, barred)[0] == np.inf:
            return pruned(conditions, box - {condition}, excess, barred)
    return box


def _loosened(
    conditions: Conditions, box: Box, condition: int, excess: Floats, barred: Bools
) -> tuple[float, Box]:
    """The best box with this condition loosened, and what it gains. To drop it gains most."""
    rest, (column, bins) = box - {condition}, conditions.place(condition)
    inside, seen, codes = conditions.inside(rest), ~np.isnan(excess), conditions.codes[column]
    if not (own := excess[inside & seen & bins[codes]]).size:
        return 0, box
    looser = np.flatnonzero(conditions.masks[column][:, bins].all(axis=1))
    # The bins that each looser condition would add, and last those that having none would.
    added = np.vstack([conditions.masks[column][looser] & ~bins, ~bins])
    count, total, overlap = (
        added @ np.bincount(codes[inside], values[inside], len(bins))
        for values in (seen, np.nan_to_num(excess), barred)
    )
    support = z_score(excess[seen & ~inside], bins[codes[seen & ~inside]])
    error = max(own.std(), excess[seen].std()) * np.sqrt(count + count**2 / len(own))
    alike = count * own.mean() - total <= error * (
        BEYOND_CHANCE - np.clip(support, 0, MOST_SUPPORT)
    )
    allowed = alike & (overlap == 0)
    if allowed[-1] and total[-1] >= count[-1] * own.mean() / 4:
        return np.inf, rest
    # A threshold belongs where the excess falls to half of the box's.
    gains = np.where(allowed, total - count * own.mean() / 2, 0)[:-1]
    return gains.max(), rest | {int(conditions.starts[column] + looser[gains.argmax()])}


def z_score(values: Floats, others: Floats | Bools) -> float:
    """Their correlation, in the standard errors that it has if they are independent."""
    if not (values.size and (spread := values.std() * others.std())):
        return 0.0
    return float((values - values.mean()) @ others / spread / np.sqrt(len(values)))


def denoised(codes: NDArray[np.uint8], excess: Floats, outputs: Floats, seed: int) -> Floats:
    """For every row, a steadier stand-in for its excess: half its own, and half a forest's guess.

    The forest also knows how sure of itself the model is in that part of the data, which a first
    forest learns from the model's ``outputs``. Those are NaN where they must not be seen.
    """
    sureness = _out_of_bag(codes.T, outputs, seed).max(axis=1, keepdims=True)
    # A tree weighs a third of the columns at a split, and should mostly have this one among them.
    columns = np.hstack([codes.T, sureness.repeat(len(codes) // 4 + 1, axis=1)], dtype=np.float32)
    guess = _out_of_bag(columns, excess[:, None], seed)[:, 0]
    return np.asarray(guess + np.nan_to_num(excess - guess) / np.mean(~np.isnan(excess)) / 2)


def _out_of_bag(columns: Matrix, targets: Floats, seed: int, trees: int = 24) -> Floats:
    """A random forest's prediction for each row, from the trees that did not see the row."""
    from sklearn.tree import DecisionTreeRegressor

    random, known = np.random.default_rng(seed), np.flatnonzero(~np.isnan(targets[:, 0]))
    columns = np.ascontiguousarray(columns, np.float32)
    total, votes = np.zeros(targets.shape), np.zeros((len(targets), 1))
    for number in range(trees):
        bag = random.choice(known, min(len(known) // 2, 4000), replace=False)
        tree = DecisionTreeRegressor(min_samples_leaf=5, max_features=1 / 3, random_state=number)
        tree.fit(columns[bag], targets[bag], check_input=False)
        guess = tree.predict(columns, check_input=False).reshape(targets.shape)
        guess[bag] = 0
        total += guess
        votes += 1
        votes[bag] -= 1
    return total / np.maximum(votes, 1)


def witness(points: Matrix, graph: sparse.csr_array, excess: Floats) -> Floats:
    """Σ_j excess_j K_ij over the other folds' rows, which is high where failures are dense.

    K mixes walks along the neighbour ``graph`` with the linear kernel, which weights each column
    by how much it tells about the loss. The mix is the one that predicts the loss best.
    """
    seen = np.flatnonzero(~np.isnan(excess))
    own_fold = np.zeros((len(excess), FOLDS), bool)
    own_fold[seen, np.arange(len(seen)) % FOLDS] = True
    walked = np.where(own_fold, excess[:, None], 0)
    walked -= own_fold * walked.sum(axis=0) / own_fold.sum(axis=0)
    linear = points @ (points.T @ walked)
    sums = [linear - linear.mean(axis=0)]
    for length in range(1, max(WALKS) + 1):
        walked = graph @ walked
        sums += [walked] * (length in WALKS)
    parts = np.column_stack([each.mean(axis=1, where=~own_fold) for each in sums])
    parts /= np.maximum(parts.std(axis=0), np.finfo(float).tiny)
    return np.asarray(parts @ optimize.nnls(parts[seen], excess[seen])[0])


def best_region(
    graph: sparse.csr_array, heights: Floats, excess: Floats, taken: Bools, prior: float
) -> Bools:
    """Of the connected pieces above any level of ``heights``, the one of highest quality."""
    order = np.argsort(-heights, kind="stable")
    order = order[~taken[order] & (heights[order] > 0)]
    best, most = order[:0], 0.0
    for size in np.unique(np.minimum(SHARES * len(heights), len(order)).astype(int)):
        rows = order[:size]
        pieces = connected_components(graph[rows][:, rows], directed=False)[1]
        total = np.bincount(pieces, np.nan_to_num(excess[rows]))
        scores = quality(total, np.bincount(pieces, ~np.isnan(excess[rows])), prior)
        if size and scores.max() > most:
            best, most = rows[pieces == scores.argmax()], scores.max()
    return np.isin(np.arange(len(heights)), best)
