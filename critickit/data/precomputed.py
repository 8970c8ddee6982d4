"""A Gram matrix given in place of the data."""

from typing import Any

import numpy as np

from critickit.core.arrays import Floats
from critickit.core.blocks import dense
from critickit.core.parallel import slices
from critickit.data import matrices, missing
from critickit.data.features import Features
from critickit.data.fingerprints import fingerprint
from critickit.data.frames import to_frame
from critickit.data.index import SampleIndex
from critickit.data.layouts import Layout
from critickit.data.reading import Choices
from critickit.data.roles import kept_weights, read_labels, read_weights
from critickit.report import Report

MOST_ROWS = 30_000


def prepare_precomputed(data: Any, choices: Choices, scale: str | None) -> Features:
    if choices.features is not None or scale == "std":
        raise ValueError("features= and scale= do not apply to kernel='precomputed'.")
    matrix, given = read_kernel_matrix(data, "data")
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"kernel='precomputed' needs a square matrix, not {matrix.shape}.")
    tolerance = 1e-6 * max(matrix.max(), -matrix.min())  # wide enough for float32
    for rows in slices(len(matrix), 512):
        if np.abs(matrix[rows] - matrix[:, rows].T).max() > tolerance:
            raise ValueError("kernel='precomputed' needs a symmetric matrix, and data is not.")

    report, labels = Report(), read_labels(choices.labels, data, len(matrix))
    kept = np.ones(len(matrix), bool)
    if labels and choices.labels_needed:
        kept = missing.complete_rows([labels], choices.missing, report)
    index = SampleIndex.keeping(given, kept)
    numbers = index.positions[:, None].astype(np.float64)
    labels, digest = labels and labels.take(kept), fingerprint(matrix)
    weights = kept_weights(read_weights(choices.weights, data, len(matrix)), kept)
    return Features(numbers, index, Layout([]), None, labels, None, digest, report, matrix, weights)


def read_kernel_matrix(data: Any, argument: str) -> tuple[Floats, Any]:
    """Our own copy of the matrix, and its rows' index."""
    if max(getattr(data, "shape", ()), default=0) > MOST_ROWS:
        raise ValueError(
            f"kernel='precomputed' takes at most {MOST_ROWS:,} rows. Pass the rows themselves "
            "and a kernel function, which needs no n × n matrix."
        )
    frame = to_frame(dense(data), argument)
    array = matrices.numeric_array(frame.to_numpy(), argument)
    if array is None or not np.isfinite(array).all():
        raise ValueError(f"kernel='precomputed' needs a finite number in every cell of {argument}.")
    return matrices.float_matrix(array, None), frame.index
