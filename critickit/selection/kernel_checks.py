"""Trying a kernel on a few rows, before the picks depend on it."""

import numpy as np

from critickit.core.arrays import Floats, Matrix
from critickit.core.distances import squared_distances
from critickit.core.evaluation import evaluate
from critickit.core.kernels import Radial
from critickit.selection.kernel_choice import KernelChoice

MOST_ROWS = 400


def check_kernel(choice: KernelChoice, sample: Matrix) -> str | None:
    """Refuses what is no similarity at all. Returns a warning if the picks would mean little."""
    few = sample[:: 1 + sample.shape[0] // MOST_ROWS]
    values, kernel = evaluate(choice.function, few, few), choice.function
    size, subject = np.abs(values).max(), f"The kernel {choice.title!r}"
    if np.abs(values - values.T).max() > 1e-6 * size:
        raise ValueError(f"{subject} is not symmetric: k(a, b) ≠ k(b, a).")
    if values.diagonal().max() < 1e-6 * size:
        raise ValueError(
            f"{subject} gives no row any similarity to itself, as distances would. "
            "Turn distances d into similarities, for instance by exp(-d² / median(d²))."
        )
    if not isinstance(kernel, Radial) and np.linalg.eigvalsh(values)[0] < -1e-4 * size:
        return (
            f"{subject} is not positive semi-definite, so its MMD² can reach 0 while the "
            "prototypes still miss the data. Try kernel='rbf'."
        )
    if (fault := _bandwidth_fault(values, few)) is None:
        return None
    remedy = "Try kernel='rbf', which sets its bandwidth from the data."
    if isinstance(kernel, Radial):
        remedy = f"Try gamma={type(kernel)().resolve(sample).gamma:.3g}, from the median distance."
    return f"{subject} is {fault}, so the picks mean little. {remedy}"


def _bandwidth_fault(values: Floats, rows: Matrix) -> str | None:
    different, own = squared_distances(rows, rows) > 0, values.diagonal()
    if len(values) < 3 or not different.any() or (own <= 0).any():
        return None
    likeness = np.where(different, np.abs(values) / np.sqrt(np.outer(own, own)), 0)
    if np.median(likeness.max(axis=1)) < 0.01:
        return "too narrow: every row resembles only itself"
    return "too wide: all rows look alike" if values[different].mean() > 0.99 * own.mean() else None
