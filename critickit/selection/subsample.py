"""What ``subsample=`` comes to: the way in which the kernel mean is computed."""

from typing import Literal

import numpy as np

from critickit.core.kernels import Kernel
from critickit.core.landmarks import landmark_means
from critickit.core.means import Means, exact_means, float32_means, sampled_means
from critickit.core.targets import Target

#: Against a sample of so many rows, from landmarks, or against all rows in float32 or float64.
Method = int | Literal["landmarks", "float32"] | None

LEAST_FLOAT32_ROWS = 10_000
MOST_AUTO_EXACT_ROWS = 100_000
#: The sample that landmarks must beat costs this many kernel values, within these numbers of rows.
SAMPLE_PAIRS = 1.5e10
SAMPLE_ROWS = (10_000, 50_000)


def method_for(subsample: int | str | None, rows: int) -> Method:
    if subsample == "landmarks" or (subsample == "auto" and rows > MOST_AUTO_EXACT_ROWS):
        return "landmarks"
    if subsample == "auto":
        return "float32" if rows >= LEAST_FLOAT32_ROWS else None
    return None if subsample is None or int(subsample) >= rows else int(subsample)


def target_by(method: Method, data: Target, seed: int) -> Target:
    """What the prototypes are to resemble: a sample takes the data's place."""
    return Target(data.rows.take(data.draw(method, seed))) if isinstance(method, int) else data


def means_by(method: Method, kernel: Kernel, data: Target, seed: int) -> Means:
    if method == "landmarks":
        sample_rows = int(np.clip(SAMPLE_PAIRS / len(data.rows), *SAMPLE_ROWS))
        return landmark_means(kernel, data, sample_rows, seed)
    if method == "float32":
        return float32_means(kernel, data, seed)
    return (
        exact_means(kernel, data) if method is None else sampled_means(kernel, data, method, seed)
    )
