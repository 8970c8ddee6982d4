"""The nearest prototype and the nearest neighbours of rows, including new ones."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from critickit.arguments import counted, whole_number
from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import is_lazy, seeded_rows, take
from critickit.core.gram import Gram
from critickit.core.kernel_mean import Rows, Target, kernel_mean
from critickit.core.kernels import Kernel, Laplacian, Precomputed, Radial
from critickit.core.progress import job
from critickit.core.ranks import p_values
from critickit.data.features import Features
from critickit.data.new_rows import against_gram, encode_like, match_classes, missing_indicators
from critickit.data.related import find_related
from critickit.report import Report
from critickit.selection.assignment import Assignment, nearest_by
from critickit.selection.results import attrs, label_variable, need_prototypes
from critickit.selection.snapshot import Snapshot

#: Coverage ranks a row among all of the data's while that takes no more than this many pairs,
#: and otherwise among a sample of at least so many rows.
MOST_PAIRS, SMALLEST_SAMPLE = 10**8, 2000
#: A precomputed diagonal is constant if it varies by less than this share, as float32 does.
CONSTANT = 1e-6


def assign(snapshot: Snapshot, new: Any, missing: str) -> xr.Dataset:
    need_prototypes(snapshot, "assign")
    features, rows, report = snapshot.features, snapshot.state.prototypes.rows, snapshot.report()
    if new is None:
        given, nearest, witness = features, snapshot.nearest, snapshot.witness.copy()
        distance = nearest.distance.copy()
    else:
        given, gram = _read(snapshot, new, missing, report)
        nearest = Assignment.empty(gram, Target(Rows(given.values))).extend(rows).nearest
        distance = _with_missing_indicators(gram.kernel, nearest.distance, given)
        points = Rows(given.values, _classes(features, given, rows[nearest.slot]))
        witness = kernel_mean(gram.kernel, points, gram.means.proxy)
        witness -= kernel_mean(gram.kernel, points, Target(gram.rows.take(rows)))
    variables = {
        "prototype": features.index.positions[rows[nearest.slot]],
        "distance": distance,
        **label_variable(features, rows[nearest.slot]),
        "witness": witness,
    }
    return given.index.dataset(variables, attrs=attrs(snapshot) | report.attrs())


@job()
def neighbours(snapshot: Snapshot, new: Any, count: int, missing: str) -> xr.Dataset:
    features, report = snapshot.features, snapshot.report()
    related = find_related(features.table, Report()).related
    originals, total = related.originals, len(related.originals)
    if total < related.count:
        report.note(f"Passed over {counted(related.count - total, 'row')} that copy others.")
    if total < 2:
        raise ValueError("neighbours needs at least two rows in the data, to learn what is near.")
    if whole_number("count", count, 1) >= total:
        count = total - 1
        report.note(f"Gave {counted(count, 'neighbour')}: each of the data's rows has no more.")
    given, gram = _read(snapshot, new, missing, report)
    pool = features.values if related.copies is None else take(features.values, originals)
    matrix = given.values.compute() if is_lazy(given.values) else given.values
    places, distances = nearest_by(gram.kernel, matrix, pool, count)
    rows, distances = originals[places], _with_missing_indicators(gram.kernel, distances, given)

    sample = seeded_rows(total, max(MOST_PAIRS // total, SMALLEST_SAMPLE), snapshot.seed)
    if len(sample) < total:
        report.note(f"Measured coverage against {len(sample):,} of the {total:,} rows.")
    own = nearest_by(snapshot.kernel.function, take(pool, sample), pool, count + 1)[1]
    usual = own[:, 1:].mean(axis=1)  # the nearest to one of the data's rows is itself
    # A conformal p-value: the new row counts among those that lie at least as far.
    coverage = (p_values(distances.mean(axis=1), usual) * len(usual) + 1) / (len(usual) + 1)

    pairs = {"nearest": features.index.positions[rows], "distance": distances}
    variables: dict[str, Any] = {
        name: (("sample", "neighbour"), values.reshape(rows.shape))
        for name, values in (pairs | label_variable(features, rows.ravel())).items()
    }
    variables["coverage"] = coverage
    return given.index.dataset(variables, attrs=attrs(snapshot) | report.attrs())


def _read(snapshot: Snapshot, new: Any, missing: str, report: Report) -> tuple[Features, Gram]:
    """Encode new rows as the data was, and give the Gram whose kernel can compare the two.

    With a precomputed kernel, ``new`` holds each new row's values against the data.
    """
    features, gram = snapshot.features, snapshot.coverage.gram
    if features.gram is None:
        return encode_like(features, new, missing, report), gram
    matrix, index = against_gram(features, new)
    if np.ptp(gram.diagonal) > CONSTANT * gram.diagonal.max():
        raise ValueError(
            "Distances for new need each new row's k(x, x), which kernel='precomputed' knows only "
            "when the diagonal is constant. Normalise the matrix, or pass a kernel function."
        )
    numbers = index.positions[:, None].astype(np.float64)
    crossed = Gram(Precomputed(matrix, float(gram.diagonal.mean())), gram.rows, gram.means)
    return replace(features, values=numbers, index=index, labels=None), crossed


def _classes(features: Features, new: Features, prototypes: Ints) -> Ints | None:
    """New rows' classes for the class-local witness: their own, or their nearest prototype's."""
    if not features.class_labels or features.labels is None:
        return None
    predicted = features.labels.codes[prototypes]
    if new.labels is None or not new.labels.levels:
        return predicted
    codes = np.nan_to_num(match_classes(features.labels.levels, new.labels.levels), nan=-1)
    return np.where(new.labels.missing, predicted, codes.astype(np.intp)[new.labels.codes])


def _with_missing_indicators(kernel: Kernel, distances: Floats, new: Features) -> Floats:
    """Add to the distances an indicator column for each unseen class or new kind of gap."""
    if not isinstance(kernel, Radial):
        return distances
    ones = missing_indicators(new)
    if isinstance(kernel, Laplacian):
        return np.asarray(distances.T + ones).T
    return np.asarray(np.hypot(distances.T, np.sqrt(ones))).T
