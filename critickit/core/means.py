"""The kernel mean of every row: exact, in float32, or against a sample."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from critickit.core.arrays import Floats
from critickit.core.kernel_mean import kernel_mean
from critickit.core.kernels import RBF, InverseMultiquadric, Kernel
from critickit.core.targets import Target

#: The error of float32 is measured on this many rows, whose exact means are computed.
CHECKED_ROWS = 64
#: No row is taken to be off by more than this many times the worst of those.
SAFETY = 4
#: Less than this, float32 may move any row by chance; more than that, and it is not used.
FLOAT32_ERRORS = (1e-7, 1e-6)


@dataclass(frozen=True, eq=False)
class Means:
    values: Floats
    #: mean(K) within the target.
    grand: float
    #: What the prototypes are to resemble.
    target: Target
    #: What other rows' means are taken against, at no greater cost than these were.
    stand_in: Target
    #: How far a value may be from that against ``target``. Contenders within it are checked.
    margin: float = 0.0
    #: The measured error of a fit from landmarks.
    fit_error: float = 0.0


def exact_means(kernel: Kernel, data: Target) -> Means:
    target, weights = data, data.weights
    if weights is not None and 2 * len(counted := np.flatnonzero(weights)) < len(weights):
        target = Target(data.rows.take(counted), weights[counted])  # it saves more than symmetry
    values = kernel_mean(kernel, data.rows, target)
    return Means(values, data.mean(values), target, target)


def sampled_means(kernel: Kernel, data: Target, count: int, seed: int) -> Means:
    """The sample takes the data's place as the target."""
    drawn = data.draw(count, seed)
    sample = Target(data.rows.take(drawn))
    values = kernel_mean(kernel, data.rows, sample)
    return Means(values, float(values[drawn].mean()), sample, sample)


def float32_means(kernel: Kernel, data: Target, seed: int) -> Means:
    """Against all rows, from float32 tiles where the kernel has them and they prove accurate."""
    if not isinstance(kernel, RBF | InverseMultiquadric) or sparse.issparse(data.rows.values):
        return exact_means(kernel, data)
    values = kernel_mean(kernel, data.rows, data, float32=True)
    checked = data.draw(CHECKED_ROWS, seed)
    errors = kernel_mean(kernel, data.rows.take(checked), data) - values[checked]
    worst, (least, most) = float(np.abs(errors).max()), FLOAT32_ERRORS
    if worst > most:
        return exact_means(kernel, data)
    grand = data.mean(values) + float(errors.mean())
    return Means(values, grand, data, data, SAFETY * max(worst, least))
