"""Every row's kernel mean: exact, in float32, against a sample, or from landmarks (Nyström)."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve
from scipy.linalg.lapack import dpstrf

from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import seeded_rows
from critickit.core.kernel_mean import Rows, Target, kernel_mean
from critickit.core.kernels import RBF, InverseMultiquadric, Kernel
from critickit.core.parallel import run

#: How kernel means are computed: against a sample of so many rows, from landmarks, or against all
#: rows in float32 or (None) float64.
Method = int | Literal["landmarks", "float32"] | None

LEAST_FLOAT32_ROWS = 10_000
MOST_AUTO_EXACT_ROWS = 100_000
#: The sample that landmarks must beat costs this many kernel values, within these numbers of rows.
SAMPLE_PAIRS = 1.5e10
SAMPLE_ROWS = (10_000, 50_000)

#: The error of float32 is measured on this many rows, whose exact means are computed.
FLOAT32_CHECKS = 64
#: No row is taken to be off by more than this many times the worst of those.
FLOAT32_SAFETY = 4
#: The least error that is assumed for float32, and the most at which it is still used.
FLOAT32_ERRORS = (1e-7, 1e-6)


LANDMARKS = 2000
#: The fit's error is measured on this many other rows, whose exact means are computed too.
FIT_CHECKS = 256
#: No contender is taken to be off by more than this many times the worst of those.
FIT_SAFETY = 2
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
class Means:
    values: Floats
    #: mean(K) within the target.
    grand: float
    #: What the prototypes are to resemble.
    target: Target
    #: A cheaper target with nearly the same kernel mean, used to evaluate it at other rows.
    proxy: Target
    #: How far a value may be from that against ``target``. Contenders within it are checked.
    margin: float = 0.0
    #: The measured error of a fit from landmarks.
    fit_error: float = 0.0
    #: Whether float32 tiles serve against ``proxy``.
    float32: bool = False


def method_for(subsample: int | str | None, rows: int, candidates: int = 0) -> Method:
    """Choose how to compute the kernel mean, from the number of pairs of candidate and row."""
    size = max(rows, (rows * candidates) ** 0.5)
    if subsample == "landmarks" or (subsample == "auto" and size > MOST_AUTO_EXACT_ROWS):
        return "landmarks"
    if subsample == "auto":
        return "float32" if size >= LEAST_FLOAT32_ROWS else None
    return None if subsample is None or int(subsample) >= rows else int(subsample)


def effective_target(method: Method, data: Target, seed: int) -> Target:
    """The target that the prototypes match, which is a sample if the method is a number."""
    return Target(data.rows.take(data.draw(method, seed))) if isinstance(method, int) else data


def kernel_means(method: Method, kernel: Kernel, rows: Rows, target: Target, seed: int) -> Means:
    """Compute the kernel means of ``rows``, which may be the target's own, by a method."""
    target = effective_target(method, target, seed)
    if isinstance(method, int):
        method = "float32" if method * len(rows) >= LEAST_FLOAT32_ROWS**2 else None
    if method == "landmarks":
        sample_rows = np.clip(SAMPLE_PAIRS / max(len(rows), len(target.rows)), *SAMPLE_ROWS)
        own = landmark_means(kernel, target, int(sample_rows), seed)
    else:
        own = float32_means(kernel, target, seed) if method else exact_means(kernel, target)
    return own if rows is target.rows else _at_other_rows(own, kernel, rows, seed)


def _at_other_rows(own: Means, kernel: Kernel, rows: Rows, seed: int) -> Means:
    """Evaluate the target's kernel mean elsewhere, and measure an estimate's error there too."""
    values = kernel_mean(kernel, rows, own.proxy, float32=own.float32)
    if not own.margin:
        return replace(own, values=values)
    count, safety = (FIT_CHECKS, FIT_SAFETY) if own.fit_error else (FLOAT32_CHECKS, FLOAT32_SAFETY)
    checked = seeded_rows(len(rows), count, seed)
    errors = kernel_mean(kernel, rows.take(checked), own.target) - values[checked]
    return replace(own, values=values, margin=max(own.margin, safety * float(np.abs(errors).max())))


def exact_means(kernel: Kernel, data: Target) -> Means:
    target, weights = data, data.weights
    if weights is not None and 2 * len(counted := np.flatnonzero(weights)) < len(weights):
        target = Target(data.rows.take(counted), weights[counted])  # it saves more than symmetry
    values = kernel_mean(kernel, data.rows, target)
    return Means(values, data.mean(values), target, target)


def float32_means(kernel: Kernel, data: Target, seed: int) -> Means:
    """Compute the kernel mean in float32, if the kernel allows it and a check bears it out."""
    if not isinstance(kernel, RBF | InverseMultiquadric) or sparse.issparse(data.rows.values):
        return exact_means(kernel, data)
    values = kernel_mean(kernel, data.rows, data, float32=True)
    checked = data.draw(FLOAT32_CHECKS, seed)
    errors = kernel_mean(kernel, data.rows.take(checked), data) - values[checked]
    worst, (least, most) = float(np.abs(errors).max()), FLOAT32_ERRORS
    if worst > most:
        return exact_means(kernel, data)
    grand = data.mean(values) + float(errors.mean())
    return Means(values, grand, data, data, FLOAT32_SAFETY * max(worst, least), float32=True)


@dataclass(frozen=True, eq=False)
class _Basis:
    """Landmarks Z, and the Cholesky factor of K_ZZ."""

    rows: Ints
    factor: Floats
    float32: bool

    @classmethod
    def among(cls, kernel: Kernel, data: Target, drawn: Ints) -> "_Basis":
        """Choose landmarks by pivoted Cholesky, which skips repeats and stops at K's rank."""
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
        """Solve K_ZZ w = values."""
        return np.asarray(cho_solve((self.factor, True), means))


def landmark_means(kernel: Kernel, data: Target, sample_rows: int, seed: int) -> Means:
    """Fit the kernel mean by Nyström's method, or correct a sample by it where it fits badly."""
    rows, wanted = len(data.rows), LANDMARKS + FIT_CHECKS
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
    grand = data.mean(values) + float(errors.mean())
    margin = FIT_SAFETY * float(np.abs(errors).max())
    return Means(values, grand, data, fit, margin, _root_mean_square(errors), basis.float32)


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
