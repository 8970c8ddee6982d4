"""The probability of each row's own label, from two votes that have not seen that label."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, softmax

from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import seeded_rows
from critickit.core.nearest_rows import squared_gaps

LANDMARKS = 500
MOST_FITTED = 10_000
MOST_CALIBRATED_VALUES = 100_000
#: Multiples of the median heuristic's γ, and ridges. The pair that predicts best is used.
GAMMAS = (0.5, 2.0)
RIDGES = (0.03, 0.3, 3.0)
#: Added to the neighbours' shares before their logarithm.
SMOOTHING = 0.05
#: The weights of the ridge's vote and the neighbours', and the log odds of a flip, before fitting.
START = np.array([6.0, 0.5, -4.0])
PULL_TO_START = np.array([0.02, 0.5, 0.2])


@dataclass(frozen=True, eq=False)
class Votes:
    doubt: Floats  # one minus the probability of the row's own class
    suggested: Ints  # the likeliest class
    confidence: Floats  # its probability
    flipped: Floats  # the probability that the label is a stray, given how many seem to be


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Ridge regression of one-hot labels on Nyström features, turned so that FᵀF is diagonal."""

    landmarks: Matrix
    gamma: float
    basis: Floats
    inverse: Floats  # the diagonal of (FᵀF + ridge)⁻¹
    weights: Floats
    shares: Floats  # of the classes: what is predicted far from all rows

    def features(self, points: Matrix) -> Floats:
        return np.asarray(np.exp(-self.gamma * squared_gaps(points, self.landmarks)) @ self.basis)

    def vote(self, features: Floats, labels: Ints, fitted: Bools) -> Floats:
        """Leave-one-out for a fitted row: (ŷ − h y) / (1 − h), where h is its leverage."""
        leverage = (features**2 @ self.inverse * fitted)[:, None]
        targets = _one_hot(labels, len(self.shares)) - self.shares
        return np.asarray(
            (features @ self.weights - leverage * targets) / (1 - leverage) + self.shares
        )


def label_votes(points: Matrix, labels: Ints, copies: Ints, neighbours: Ints, seed: int) -> Votes:
    """``copies`` numbers the different rows, and ``neighbours`` holds the nearest of each."""
    count, classes = len(labels), int(labels.max()) + 1
    sample = seeded_rows(count, MOST_FITTED, seed)
    fitted = np.isin(np.arange(count), sample)
    ridge = fit_ridge(points[sample], labels[sample], classes, seed)
    tallies = sparse.csr_array((np.ones(count), (copies, labels)), (len(neighbours), classes))
    shares = sparse.csr_array(tallies / tallies.sum(axis=1).clip(min=1)[:, None])

    def both_votes(rows: Ints) -> Floats:
        # Each other copy of the row has a vote, and so has each different row nearby.
        near = tallies[copies[rows]].toarray() - _one_hot(labels[rows], classes)
        for others in neighbours[copies[rows]].T:
            near += shares[others].toarray()
        near /= near.sum(axis=1, keepdims=True).clip(min=1)
        smooth = ridge.vote(ridge.features(points[rows]), labels[rows], fitted[rows])
        return np.stack([smooth, np.log(near + SMOOTHING)], axis=-1)

    few = seeded_rows(count, min(MOST_FITTED, MOST_CALIBRATED_VALUES // classes), seed)
    weights, flip_rate = _calibrate(both_votes(few), labels[few])

    def judge(part: slice) -> tuple[Floats, Ints, Floats]:
        rows = np.arange(part.start, part.stop)
        chances = softmax(both_votes(rows) @ weights, axis=1)
        return chances[np.arange(len(rows)), labels[rows]], chances.argmax(1), chances.max(1)

    parts = parallel.run(judge, parallel.slices(count, 1024), "Checking labels")
    own, suggested, confidence = map(np.concatenate, zip(*parts, strict=True))
    kept, strayed = _two_ways(own, flip_rate, classes)
    return Votes(1 - own, suggested, confidence, strayed / (kept + strayed))


def fit_ridge(points: Matrix, labels: Ints, classes: int, seed: int) -> KernelRidge:
    """With the bandwidth and the ridge of the smallest leave-one-out error."""
    landmarks = points[seeded_rows(len(labels), LANDMARKS, seed)]
    among, across = squared_gaps(landmarks, landmarks), squared_gaps(points, landmarks)
    apart = among[among > 1e-12 * among.max()]
    targets, everyone = _one_hot(labels, classes), np.ones(len(labels), bool)
    shares = targets.mean(axis=0)
    tried = []
    for gamma in np.divide(GAMMAS, np.median(apart) if apart.size else 1):
        sizes, axes = np.linalg.eigh(np.exp(-gamma * among))
        basis = axes[:, sizes > 1e-8] / np.sqrt(sizes[sizes > 1e-8])
        features = np.exp(-gamma * across) @ basis
        spreads, turn = np.linalg.eigh(features.T @ features)
        basis, features = basis @ turn, features @ turn
        moments = features.T @ (targets - shares)
        for inverse in 1 / np.add.outer(RIDGES, spreads):
            model = KernelRidge(
                landmarks, gamma, basis, inverse, inverse[:, None] * moments, shares
            )
            tried.append((((model.vote(features, labels, everyone) - targets) ** 2).sum(), model))
    return min(tried, key=lambda each: each[0])[1]


def _calibrate(votes: Floats, labels: Ints) -> tuple[Floats, float]:
    """The votes' weights in a softmax, and the share of flips, that make the labels likeliest."""

    def loss(guess: Floats) -> float:
        own = softmax(votes @ guess[:2], axis=1)[np.arange(len(labels)), labels]
        kept, strayed = _two_ways(own, expit(guess[2]), votes.shape[1])
        return float(PULL_TO_START @ (guess - START) ** 2 - np.log(kept + strayed).sum())

    best = minimize(loss, START, bounds=[(0, 50), (0, 10), (-12, -2)]).x
    return best[:2], float(expit(best[2]))


def _two_ways(own: Floats, flip_rate: float, classes: int) -> tuple[Floats, Floats]:
    """The chance of a label as the row's true class, and as a flip from another class."""
    return (1 - flip_rate) * own, flip_rate * (1 - own) / (classes - 1)


def _one_hot(labels: Ints, classes: int) -> Floats:
    return np.asarray(labels[:, None] == np.arange(classes), np.float64)
