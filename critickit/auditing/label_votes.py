"""The probability of each row's own label, from votes that have not seen that label."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, softmax

from critickit.auditing.cell_model import FREEDOM
from critickit.core import parallel
from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import seeded_rows
from critickit.core.nearest_rows import rough_squared_distances

MOST_FITTED = 10_000
MOST_CALIBRATED_VALUES = 100_000
#: Wider rows, and sparse ones, go without the discriminant's vote.
WIDEST_DISCRIMINATED = 1024
#: Added to the neighbours' shares before their logarithm.
SMOOTHING = 0.05
#: Penalties that keep the weights small, and the log odds of a flip near the usual, on few rows.
WEIGHT_PENALTY, ODDS_PENALTY, USUAL_ODDS = 0.1, 0.2, -4.0
LANDMARKS = 500
#: Multiples of the median heuristic's γ, and ridges. The pair that predicts best is used.
GAMMAS = (0.5, 2.0)
RIDGES = (0.03, 0.3, 3.0)
#: Added to the discriminant's scatter matrix, as a share of its mean diagonal.
SHRINKAGE = 0.03


class Votes(NamedTuple):
    doubt: Floats  # one minus the probability of the row's own class
    suggested: Ints  # the likeliest class
    confidence: Floats  # its probability
    flipped: Floats  # the probability that the label is a stray, given how many seem to be


def label_votes(points: Matrix, labels: Ints, copies: Ints, neighbours: Ints, seed: int) -> Votes:
    """Stack four leave-one-out classifiers.

    ``copies`` numbers the different rows, and ``neighbours`` holds the nearest of each.
    """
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
    kept, strayed = _likelihoods(own, flip_rate, classes)
    return Votes(1 - own, suggested, confidence, strayed / (kept + strayed))


def _calibrate(votes: Floats, labels: Ints) -> tuple[Floats, float]:
    """Penalised maximum likelihood for the votes' weights in a softmax, and the rate of flips."""
    _, classes, voters = votes.shape
    spreads = np.sqrt(votes.var(axis=1).mean(axis=0)).clip(min=1e-3)
    scaled = (votes / spreads).transpose(2, 1, 0).copy()  # numpy is slow along a short last axis

    def loss(guess: Floats) -> float:
        weights, odds = guess[:-1], guess[-1]
        own = softmax(np.tensordot(weights, scaled, 1), axis=0)[labels, np.arange(len(labels))]
        penalty = WEIGHT_PENALTY * weights @ weights + ODDS_PENALTY * (odds - USUAL_ODDS) ** 2
        return float(penalty - np.log(np.add(*_likelihoods(own, expit(odds), classes))).sum())

    start = np.append(np.full(voters, 0.5), USUAL_ODDS)
    best = minimize(loss, start, bounds=[(0, 50)] * voters + [(-12, -2)]).x
    return best[:-1] / spreads, float(expit(best[-1]))


def _likelihoods(own: Floats, flip_rate: float, classes: int) -> tuple[Floats, Floats]:
    """The chance of a label as the row's true class, and as a flip from another class."""
    return (1 - flip_rate) * own, flip_rate * (1 - own) / (classes - 1)


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Ridge regression of one-hot labels on Nyström features, rotated so that FᵀF is diagonal."""

    landmarks: Matrix
    gamma: float
    basis: Floats
    inverse: Floats  # the diagonal of (FᵀF + ridge)⁻¹
    weights: Floats
    shares: Floats  # of the classes: what is predicted far from all rows

    def features(self, points: Matrix) -> Floats:
        squares = rough_squared_distances(points, self.landmarks)
        return np.asarray(np.exp(-self.gamma * squares) @ self.basis)

    def vote(self, features: Floats, labels: Ints, fitted: Bools) -> Floats:
        """Predict class scores. Fitted rows are left out by (ŷ − h y) / (1 − h), h the leverage."""
        leverage = (features**2 @ self.inverse * fitted)[:, None]
        targets = one_hot(labels, len(self.shares)) - self.shares
        left_out = (features @ self.weights - leverage * targets) / (1 - leverage)
        return np.asarray(left_out + self.shares)


def fit_ridge(points: Matrix, labels: Ints, classes: int, seed: int) -> KernelRidge:
    """Fit with the bandwidth and the ridge that have the smallest leave-one-out error."""
    landmarks = points[seeded_rows(len(labels), LANDMARKS, seed)]
    among, across = (rough_squared_distances(each, landmarks) for each in (landmarks, points))
    apart = among[among > 1e-12 * among.max()]
    targets, everyone = one_hot(labels, classes), np.ones(len(labels), bool)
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
            weights = inverse[:, None] * moments
            model = KernelRidge(landmarks, gamma, basis, inverse, weights, shares)
            tried.append((((model.vote(features, labels, everyone) - targets) ** 2).sum(), model))
    return min(tried, key=lambda each: each[0])[1]


@dataclass(frozen=True, eq=False)
class Discriminant:
    """Linear discriminant analysis with shrinkage. It sees thin directions that a kernel misses."""

    whitening: Floats  # W with W Wᵀ = S⁻¹, for the scatter S within the classes
    means: Floats
    sizes: Floats

    @classmethod
    def fit(cls, points: Floats, labels: Ints, classes: int) -> "Discriminant":
        members = one_hot(labels, classes)
        sizes = members.sum(axis=0)
        means = members.T @ points / sizes.clip(min=1)[:, None]
        offsets = points - means[labels]
        scatter = offsets.T @ offsets
        scatter += np.eye(len(scatter)) * SHRINKAGE * (scatter.diagonal().mean() or 1)
        return cls(np.linalg.inv(np.linalg.cholesky(scatter)).T, means, sizes)

    def distances(self, points: Floats, labels: Ints, fitted: Bools) -> Floats:
        """(x − m)ᵀ S⁻¹ (x − m) for each class's mean m, with a fitted row taken out of both."""
        own = np.arange(len(labels)), labels
        white, means = points @ self.whitening, self.means @ self.whitening
        offsets, distances = white - means[labels], rough_squared_distances(white, means)
        products = np.vecdot(white, offsets)[:, None] - offsets @ means.T
        # Without the row, its offset e grows to a e, and the scatter loses a e eᵀ.
        growth = np.where(fitted, self.sizes[labels] / (self.sizes[labels] - 1).clip(min=1), 1)
        loss = growth * fitted / (1 - growth * fitted * distances[own]).clip(min=1e-6)
        distances[own] *= growth**2
        products[own] *= growth
        return np.asarray(distances + loss[:, None] * products**2)

    def vote(self, points: Floats, labels: Ints, fitted: Bools) -> Floats:
        """Each class's Student log density, up to a factor."""
        distances = self.sizes.sum() * self.distances(points, labels, fitted)
        return np.asarray(-np.log1p(distances / (len(self.whitening) + FREEDOM)))


def one_hot(labels: Ints, classes: int) -> Floats:
    return np.asarray(labels[:, None] == np.arange(classes), np.float64)
