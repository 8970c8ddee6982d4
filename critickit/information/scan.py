"""Estimates over a list of lags, with a null that allows for having tried them all."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from critickit.core.progress import job, track
from critickit.information.estimate import Arrays, Estimate, against_null
from critickit.information.inputs import DataArgument, read_inputs
from critickit.information.lags import lagged_problems, read_lags
from critickit.information.options import EstimateOptions
from critickit.report import Report


def estimate_or_scan(
    arguments: Mapping[str, object],
    table: DataArgument | None,
    options: EstimateOptions,
    lag: Any,
    past: int = 0,
) -> xr.Dataset:
    if not np.ndim(lag):
        return Estimate.read(arguments, table, options, lag, past).dataset()
    lags, report = read_lags(lag), Report()
    problems = lagged_problems(read_inputs(arguments, table, report), lags, past, options, report)
    with job():
        estimates = [Estimate.of(each, options) for each in track(problems, "Lags", len(lags))]
        # The lags share their rows, and so their faults. The highest is the one that is read.
        highest = max(estimates, key=lambda estimate: estimate.summary["mi"][0])
        highest.warn()
    return highest.dataset(_stacked(estimates)).assign_coords(lag=lags)


def _stacked(estimates: list[Estimate]) -> Arrays:
    by_lag = [estimate.arrays() for estimate in estimates]
    arrays: Arrays = {
        name: (("lag", *dims), np.array([each[name][1] for each in by_lag]))
        for name, (dims, _) in by_lag[0].items()
        if all(name in each for each in by_lag)  # a lag at which x is constant has other counts
    }
    if "null_mi" in arrays:
        # Every lag saw the same shifts, so this is what the best lag would get by chance.
        mi, null = (np.asarray(arrays[name][1], float) for name in ("mi", "null_mi"))
        for name, values in against_null(mi, null.max(axis=0)).items():
            arrays[name] = (("lag", "k")[-values.ndim :], values)
    return arrays
