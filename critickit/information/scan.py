"""A scan over lags: an estimate for each, tested against the null of their maximum (max-T)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from critickit.core.ksg import NO_ROW
from critickit.core.progress import job, track
from critickit.data.index import Arrays, SampleIndex
from critickit.information.estimate import Estimate, against_null
from critickit.information.inputs import EstimateOptions, Inputs, Steps, read_lags
from critickit.information.limits import FEWEST_PERMUTATIONS, LEVEL
from critickit.information.series.samples import lagged_samples
from critickit.report import Report


def estimate_or_scan(
    arguments: Mapping[str, object],
    data: object,
    options: EstimateOptions,
    lag: Any,
    past: Steps = 0,
) -> xr.Dataset:
    if not (isinstance(lag, range) or np.ndim(lag)):
        return Estimate.read(arguments, data, options, lag, past).dataset()
    report, past = Report(), options.depth(past)
    inputs = Inputs.read(arguments, data, options, report, lagged=True)
    lags = read_lags(lag, past, len(inputs.index))
    with job():
        samples = lagged_samples(inputs, lags, past, options, report)
        estimates = [Estimate.of(each, options) for each in track(samples, "Lags", len(lags))]
        # The lags share their rows, and so their doubts. Warn only for the highest estimate.
        highest = max(estimates, key=lambda estimate: estimate.summary["mi"][0])
        highest.warn()
    positions = np.unique(np.concatenate([each.index.positions for each in samples]))
    index = SampleIndex(inputs.index, positions)
    return highest.dataset(_stacked(estimates, index), index).assign_coords(lag=lags)


def _stacked(estimates: list[Estimate], index: SampleIndex) -> Arrays:
    by_lag = [_padded(each.arrays(), each.sample.index, index) for each in estimates]
    arrays: Arrays = {
        name: (("lag", *dims), np.array([each[name][1] for each in by_lag]))
        for name, (dims, _) in by_lag[0].items()
        if all(name in each for each in by_lag)  # a lag at which x is constant has other counts
    }
    if "null_mi" in arrays:
        # Every lag saw the same shifts, so their maximum corrects for the scan (max-T).
        mi, null = (np.asarray(arrays[name][1], float) for name in ("mi", "null_mi"))
        mi = mi - [each.options.in_units(each.raised) for each in estimates]
        for name, values in against_null(mi, null.max(axis=0)).items():
            arrays[name] = (("lag", "k")[-values.ndim :], values)
        if estimates[0].options.permutations >= FEWEST_PERMUTATIONS:
            arrays["by_chance"] = ("lag", "k"), np.greater(arrays["p_value"][1], LEVEL)
    return arrays


def _padded(arrays: Arrays, own: SampleIndex, every: SampleIndex) -> Arrays:
    """Pad one lag's arrays to the rows of all lags, with NaN, or −1 for integers."""
    if len(own) == len(every):
        return arrays
    rows, padded = np.full(len(every), len(own)), {}
    rows[every.rows_at(own.positions)] = np.arange(len(own))
    for name, (dims, values) in arrays.items():
        if "sample" in dims:
            axis = dims.index("sample")
            gap = np.full_like(
                values.take([0], axis), NO_ROW if values.dtype.kind == "i" else np.nan
            )
            padded[name] = dims, np.concatenate([values, gap], axis).take(rows, axis)
    return arrays | padded
