"""The probability of each row's own label, from votes that have not seen that label."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, softmax

from critickit.core import parallel
from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.audit.classifiers import Discriminant, fit_ridge, one_hot
from critickit.core.blocks import seeded_rows

MOST_FITTED = 10_000
MOST_CALIBRATED_VALUES = 100_000
#: Wider rows, and sparse ones, go without the discriminant's vote.
WIDEST_DISCRIMINATED = 1024
#: Added to the neighbours' shares before their logarithm.
SMOOTHING = 0.05
#: Penalties that keep the weights small, and the log odds of a flip near the usual, on few rows.
WEIGHT_PENALTY, ODDS_PENALTY, USUAL_ODDS = 0.1, 0.2, -4.0


@dataclass(frozen=True, eq=False)
class Votes:
    doubt: Floats  # one minus the probability of the row's own class
    suggested: Ints  # the likeliest class
    confidence: Floats  # its probability
    flipped: Floats  # the probability that the label is a stray, given how many seem to be


def label_votes(points: Matrix, labels: Ints, copies: Ints, neighbours: Ints, seed: int) -> Votes:
    """``copies`` numbers the different rows, and ``neighbours`` holds the nearest of each."""
    count, classes = len(labels), int(labels.max()) + 1
    sample = seeded_rows(count, MOST_FITTED, seed)
    fitted = np.isin(np.arange(count), sample)
    ridge = fit_ridge(points[sample], labels[sample], classes, seed)
    narrow = not sparse.issparse(points) and points.shape[1] <= WIDEST_DISCRIMINATED
    discriminant = Discriminant.fit(points[sample], labels[sample], classes) if narrow else None
    sizes = np.bincount(labels)
    tallies = sparse.csr_array((np.ones(count), (copies, labels)), (len(neighbours), classes))
    shares = sparse.csr_array(tallies / tallies.sum(axis=1).clip(min=1)[:, None])

    def all_votes(rows: Ints) -> Floats:
        block, own = points[rows], one_hot(labels[rows], classes)
        # Each other copy of the row has a vote, and so has each different row nearby.
        near = tallies[copies[rows]].toarray() - own
        for others in neighbours[copies[rows]].T:
            near += shares[others].toarray()
        near /= near.sum(axis=1, keepdims=True).clip(min=1)
        votes = [
            np.log(near + SMOOTHING),
            np.log(sizes - own + 0.5),
            ridge.vote(ridge.features(block), labels[rows], fitted[rows]),
        ]
        if discriminant:
            votes.append(discriminant.vote(block, labels[rows], fitted[rows]))
        return np.stack(votes, axis=-1)

    few = seeded_rows(count, min(MOST_FITTED, MOST_CALIBRATED_VALUES // classes), seed)
    weights, flip_rate = _calibrate(all_votes(few), labels[few])

    def judge(part: slice) -> tuple[Floats, Ints, Floats]:
        rows = np.arange(part.start, part.stop)
        chances = softmax(all_votes(rows) @ weights, axis=1)
        return chances[np.arange(len(rows)), labels[rows]], chances.argmax(1), chances.max(1)

    parts = parallel.run(judge, parallel.slices(count, 1024), "Checking labels")
    own, suggested, confidence = map(np.concatenate, zip(*parts, strict=True))
    kept, strayed = _two_ways(own, flip_rate, classes)
    return Votes(1 - own, suggested, confidence, strayed / (kept + strayed))


def _calibrate(votes: Floats, labels: Ints) -> tuple[Floats, float]:
    """The votes' weights in a softmax, and the share of flips, that make the labels likeliest."""
    _, classes, voters = votes.shape
    spreads = np.sqrt(votes.var(axis=1).mean(axis=0)).clip(min=1e-3)
    scaled = (votes / spreads).transpose(2, 1, 0).copy()  # numpy is slow along a short last axis

    def loss(guess: Floats) -> float:
        weights, odds = guess[:-1], guess[-1]
        own = softmax(np.tensordot(weights, scaled, 1), axis=0)[labels, np.arange(len(labels))]
        penalty = WEIGHT_PENALTY * weights @ weights + ODDS_PENALTY * (odds - USUAL_ODDS) ** 2
        return float(penalty - np.log(np.add(*_two_ways(own, expit(odds), classes))).sum())

    start = np.append(np.full(voters, 0.5), USUAL_ODDS)
    best = minimize(loss, start, bounds=[(0, 50)] * voters + [(-12, -2)]).x
    return best[:-1] / spreads, float(expit(best[-1]))


def _two_ways(own: Floats, flip_rate: float, classes: int) -> tuple[Floats, Floats]:
    """The chance of a label as the row's true class, and as a flip from another class."""
    return (1 - flip_rate) * own, flip_rate * (1 - own) / (classes - 1)
