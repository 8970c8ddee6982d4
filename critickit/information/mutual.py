"""``mutual_information`` and ``transfer_entropy``."""

from collections.abc import Sequence
from typing import Any, Never

import xarray as xr

from critickit.arguments import known_options, whole_number
from critickit.information.estimate import estimate_or_scan
from critickit.information.inputs import (
    OPTION_NAMES,
    Discrete,
    EstimateOptions,
    Estimator,
    Missing,
    Scale,
    Ties,
    Units,
)


def mutual_information(
    x: object,
    y: object,
    *,
    data: object = None,
    given: object = None,
    lag: int | Sequence[int] = 0,
    k: int | Sequence[int] = 3,
    estimator: Estimator = "ksg1",
    scale: Scale = "auto",
    ties: Ties = "jitter",
    discrete: Discrete = "auto",
    theiler: int = 0,
    missing: Missing = "drop",
    permutations: int = 0,
    std_error: bool = False,
    units: Units = "nats",
    seed: int = 0,
    textbook: bool = False,
    **unknown: Never,
) -> xr.Dataset:
    """Estimate I(x; y), or I(x; y | given), from each row's nearest neighbours.

    The estimator is that of Kraskov, Stögbauer and Grassberger (2004), or of Ross (2014) when
    one variable is discrete. In any other mix of numbers and classes, a row's neighbours share
    its classes. Classes alone are counted.

    Numbers are replaced by their normal scores, many columns by the few that hold the link, and
    counts of classes are corrected for chance. The notes say what was done. The estimate is never
    clipped, so independent data can give a little less than 0.

    Parameters
    ----------
    x, y
        Values shaped (n,) or (n, d); or, with ``data``, a column's name or a list of names.
    data
        A pandas or polars frame, an xarray Dataset, or a dict of columns.
    given
        The variable to condition on, in the same forms as x.
    lag
        Pairs y with the x of that many rows earlier. A list adds a dimension ``lag``, and uses the
        rows that all its lags have.
    k
        Neighbours for each row: more lowers the noise and raises the bias. A list adds a
        dimension ``k``.
    estimator
        "ksg1" counts inside a square, and "ksg2" inside a rectangle.
    scale
        "auto" takes normal scores, so units, logarithms and outliers change nothing. "std"
        standardises each column, "rank" takes plain ranks, and None keeps the data's distances.
    ties
        "jitter" parts equal values by seeded noise of 1e-10. "keep" leaves them.
    discrete
        Which columns hold classes. "auto": bool, text, category and two-valued ones, and ratings
        (up to ten values) or the lines of a grid where no column is a quantity. A list of "x",
        "y" and "given" adds all the columns of those. "x", "y" or "both" says exactly which of x
        and y do, and None takes every column as numbers.
    theiler
        For time series: rows this close in position are never neighbours, nor counted.
    missing
        "drop" incomplete rows with a warning, or "raise".
    permutations
        Adds ``p_value``, the null distribution ``null_mi``, and its 95% band from ``null_low``
        to ``null_high``. With ``given``, the null keeps the links to the given variable. With a
        list of lags, the p-values and the band are those of the highest estimate of all lags.
    std_error
        Adds ``std_error``, at about the cost of nine more estimates.
    units
        "nats" or "bits".
    seed
        For jitter, permutations and error bars. numpy's global state is not used.
    textbook
        The papers' estimator on the rows as they stand: all columns, standardised, and plain
        counts. For teaching, and for matching other programs. Other options apply on top.

    Returns
    -------
    xarray.Dataset
        ``mi``, and ``correlation``: the same from 0 to 1, which is |ρ| for a Gaussian pair.
        Along ``sample``: ``local_mi``, whose mean is ``mi``; the counts ``n_x`` and ``n_y``
        (``n_xz``, ``n_yz`` and ``n_z`` with ``given``); the half-widths ``radius``,
        ``radius_x`` and ``radius_y``, in scaled units; and the positions of the ``neighbours``.
        With classes on both sides, ``correction`` is the part of ``local_mi`` that offsets chance.
        The attributes ``notes`` and ``warnings`` hold one sentence a line.

    Warns
    -----
    DataWarning
        For whatever makes the estimate doubtful, such as too few rows, or an estimate at its
        ceiling. Each warning names a remedy.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    >>> result = ck.mutual_information(x, x + noise)
    >>> round(float(result["mi"]), 2)  # the true value is ln(2) / 2 = 0.35
    0.35
    """
    known_options(unknown, ["data", "given", "lag", *OPTION_NAMES])
    options = EstimateOptions(
        k=k,
        estimator=estimator,
        scale=scale,
        ties=ties,
        discrete=discrete,
        theiler=theiler,
        missing=missing,
        permutations=permutations,
        std_error=std_error,
        units=units,
        seed=seed,
        textbook=textbook,
    )
    return estimate_or_scan({"x": x, "y": y, "given": given}, data, options, lag)


def transfer_entropy(
    source: object,
    target: object,
    *,
    data: object = None,
    lag: int | Sequence[int] = 1,
    past: int = 1,
    given: object = None,
    **options: Any,
) -> xr.Dataset:
    """Estimate what the source tells of the target's next value, beyond the target's own past.

    That is I(source at t − lag; target at t | the target's ``past`` values before t), the
    transfer entropy of Schreiber (2000). The rows must be evenly spaced and in order of time.

    Parameters
    ----------
    source, target, data
        As x, y and ``data`` in `mutual_information`.
    lag
        How many rows earlier the source is taken. A list adds a dimension ``lag``.
    past
        How many of the target's own earlier values are given. Too few can invent a cause.
    given
        A further variable to condition on, taken at t. Shift it yourself for an earlier time.
    **options
        Those of `mutual_information`. ``permutations`` shifts a series in time, and so keeps its
        memory. For ``discrete``, x is the source.

    Returns
    -------
    xarray.Dataset
        As from `mutual_information`, with the estimate in ``mi``. Rows are labelled by t.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> source, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> target = np.roll(source, 2) + noise
    >>> int(ck.transfer_entropy(source, target, lag=[1, 2, 3])["mi"].idxmax())
    2
    """
    known_options(options, ["data", "lag", "past", "given", *OPTION_NAMES])
    settings, past = EstimateOptions(**options), whole_number("past", past)
    return estimate_or_scan({"x": source, "y": target, "given": given}, data, settings, lag, past)
