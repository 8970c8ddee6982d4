"""Two classifiers whose vote on a fitted row, had they not seen it, has a closed form."""

from dataclasses import dataclass

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.audit.nearest_rows import rough_squared_distances
from critickit.core.blocks import seeded_rows

LANDMARKS = 500
#: Multiples of the median heuristic's γ, and ridges. The pair that predicts best is used.
GAMMAS = (0.5, 2.0)
RIDGES = (0.03, 0.3, 3.0)
#: Added to the discriminant's scatter matrix, as a share of its mean diagonal.
SHRINKAGE = 0.03
#: Of the discriminant's Student distribution.
FREEDOM = 10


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
        return np.asarray(
            np.exp(-self.gamma * rough_squared_distances(points, self.landmarks)) @ self.basis
        )

    def vote(self, features: Floats, labels: Ints, fitted: Bools) -> Floats:
        """Leave-one-out for a fitted row: (ŷ − h y) / (1 − h), where h is its leverage."""
        leverage = (features**2 @ self.inverse * fitted)[:, None]
        targets = one_hot(labels, len(self.shares)) - self.shares
        return np.asarray(
            (features @ self.weights - leverage * targets) / (1 - leverage) + self.shares
        )


def fit_ridge(points: Matrix, labels: Ints, classes: int, seed: int) -> KernelRidge:
    """With the bandwidth and the ridge of the smallest leave-one-out error."""
    landmarks = points[seeded_rows(len(labels), LANDMARKS, seed)]
    among, across = (
        rough_squared_distances(landmarks, landmarks),
        rough_squared_distances(points, landmarks),
    )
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
            model = KernelRidge(
                landmarks, gamma, basis, inverse, inverse[:, None] * moments, shares
            )
            tried.append((((model.vote(features, labels, everyone) - targets) ** 2).sum(), model))
    return min(tried, key=lambda each: each[0])[1]


@dataclass(frozen=True, eq=False)
class Discriminant:
    """A mean for each class, and one covariance. It sees thin directions that a kernel misses."""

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
        """Each class's log density, up to a factor."""
        distances = self.sizes.sum() * self.distances(points, labels, fitted)
        return np.asarray(-np.log1p(distances / (len(self.whitening) + FREEDOM)))


def one_hot(labels: Ints, classes: int) -> Floats:
    return np.asarray(labels[:, None] == np.arange(classes), np.float64)
