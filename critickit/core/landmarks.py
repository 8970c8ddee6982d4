"""The kernel mean in linear time: fitted to its exact values at a few landmarks (Nyström)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve
from scipy.linalg.lapack import dpstrf

from critickit.core.arrays import Floats, Ints
from critickit.core.kernel_mean import kernel_mean
from critickit.core.kernels import Kernel
from critickit.core.means import Means, exact_means, float32_means
from critickit.core.parallel import run
from critickit.core.targets import Target

LANDMARKS = 2000
#: The fit's error is measured on this many other rows, whose exact means are computed too.
CHECKED_ROWS = 256
#: No contender is taken to be off by more than this many times the worst of those.
SAFETY = 2
#: A landmark is left out once the others account for all but this share of k(x, x).
LEAST_PIVOT = 1e-10
#: Where this many landmarks have pivots above that, the rest add nothing to the fit. Without them
#: it does not magnify rounding, and float32 tiles serve.
MANY_LANDMARKS, FLOAT32_PIVOT = 500, 1e-5
#: Landmarks serve alone where their error is under this share of a sample's.
GOOD_FIT = 0.25
#: Against a sample of over a third of the rows, the symmetric pass over all is no slower.
SAMPLE_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class _Basis:
    """Landmarks Z, and the Cholesky factor of K_ZZ."""

    rows: Ints
    factor: Floats
    float32: bool

    @classmethod
    def among(cls, kernel: Kernel, data: Target, drawn: Ints) -> "_Basis":
        """Pivoting passes over repeated rows, and needs few landmarks where the data is simple."""
        block = data.rows.take(drawn).block(kernel)
        scale = float(block.diagonal().max())
        if scale <= 0:  # no weight changes anything, and the fit is 0
            return cls(drawn[:1], np.ones((1, 1)), False)
        ((factor, order, rank, _),) = run(
            lambda matrix: dpstrf(matrix, tol=LEAST_PIVOT * scale, lower=True), [block], "Landmarks"
        )
        steady = int((factor.diagonal()[:rank] ** 2 > FLOAT32_PIVOT * scale).sum())
        count = steady if steady >= MANY_LANDMARKS else rank
        return cls(drawn[order[:count] - 1], factor[:count, :count], steady >= MANY_LANDMARKS)

    def weights(self, means: Floats) -> Floats:
        """w, such that K_ZZ w has these values."""
        return np.asarray(cho_solve((self.factor, True), means))


def landmark_means(kernel: Kernel, data: Target, sample_rows: int, seed: int) -> Means:
    """Where landmarks do not clearly beat a sample of ``sample_rows``, the two work together."""
    rows, wanted = len(data.rows), LANDMARKS + CHECKED_ROWS
    if (rows if data.weights is None else np.count_nonzero(data.weights)) <= wanted:
        return exact_means(kernel, data)
    drawn = np.random.default_rng([seed, 1]).choice(rows, wanted, replace=False, p=data.weights)
    drawn, checked = np.sort(drawn[:LANDMARKS]), drawn[LANDMARKS:]
    basis = _Basis.among(kernel, data, drawn)
    landmarks, checks = data.rows.take(basis.rows), data.rows.take(checked)
    at_landmarks = kernel_mean(kernel, landmarks, data, float32=basis.float32)
    exact = kernel_mean(kernel, checks, data, float32=basis.float32)

    def error(estimate: Target) -> float:
        return _root_mean_square(exact - kernel_mean(kernel, checks, estimate))

    fit = Target(landmarks, basis.weights(at_landmarks))
    sampled = data.draw(min(sample_rows, rows // 2), seed)
    sample = Target(data.rows.take(sampled))
    if error(fit) > GOOD_FIT * error(sample):
        if sample_rows > SAMPLE_SHARE * rows:
            return float32_means(kernel, data, seed)
        # The landmarks fit what the sample misses, which takes that part out of its error.
        missed = basis.weights(at_landmarks - kernel_mean(kernel, landmarks, sample))
        weights = np.concatenate([missed, np.full(len(sampled), 1 / len(sampled))])
        both = Target(data.rows.take(np.concatenate([basis.rows, sampled])), weights)
        fit = min(fit, both, sample, key=error)

    values = kernel_mean(kernel, data.rows, fit, float32=basis.float32)
    errors = exact - values[checked]
    grand, margin = data.mean(values) + float(errors.mean()), SAFETY * float(np.abs(errors).max())
    return Means(values, grand, data, fit, margin, _root_mean_square(errors))


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
