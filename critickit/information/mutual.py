"""``mutual_information``."""

from collections.abc import Sequence
from typing import Never

import xarray as xr

from critickit.arguments import known_options
from critickit.information.estimate import Estimate
from critickit.information.inputs import Table
from critickit.information.options import (
    OPTION_NAMES,
    Discrete,
    Estimator,
    Missing,
    Options,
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
    k: int | Sequence[int] = 3,
    estimator: Estimator = "ksg1",
    scale: Scale = "std",
    ties: Ties = "jitter",
    discrete: Discrete = "auto",
    theiler: int = 0,
    missing: Missing = "drop",
    permutations: int = 0,
    std_error: bool = False,
    units: Units = "nats",
    seed: int = 0,
    **unknown: Never,
) -> xr.Dataset:
    """Estimate I(x; y), or I(x; y | given), from each row's nearest neighbours.

    The estimator is that of Kraskov, Stögbauer and Grassberger (2004), or of Ross (2014) when
    one variable is discrete. Two discrete variables use plain counts. The estimate is never
    clipped, so independent data can give a little less than 0.

    Parameters
    ----------
    x, y
        Values shaped (n,) or (n, d); or, with ``data``, a column's name or a list of names.
    data
        A pandas or polars frame, an xarray Dataset, or a dict of columns.
    given
        The variable to condition on, in the same forms as x.
    k
        Neighbours for each row: more lowers the noise and raises the bias. A list adds a
        dimension ``k``.
    estimator
        "ksg1" counts inside a square, and "ksg2" inside a rectangle.
    scale
        "std" standardises each column. "rank" also withstands outliers and heavy tails.
    ties
        "jitter" parts equal values by seeded noise of 1e-10. "keep" leaves them.
    discrete
        Which of x and y hold classes. "auto": bool, text, category and two-valued columns.
    theiler
        For time series: rows this close in position are never neighbours, nor counted.
    missing
        "drop" incomplete rows with a warning, or "raise".
    permutations
        Adds ``p_value``, the null distribution ``null_mi``, and its 95% band from ``null_low``
        to ``null_high``.
    std_error
        Adds ``std_error``, at about the cost of nine more estimates.
    units
        "nats" or "bits".
    seed
        For jitter, permutations and error bars. numpy's global state is not used.

    Returns
    -------
    xarray.Dataset
        ``mi``, and along ``sample``: ``local_mi``, whose mean it is; the counts ``n_x`` and
        ``n_y`` (``n_xz``, ``n_yz`` and ``n_z`` with ``given``); the half-widths ``radius``,
        ``radius_x`` and ``radius_y``, in scaled units; and the positions of the ``neighbours``.
        The attributes ``notes`` and ``warnings`` hold one sentence a line.

    Warns
    -----
    DataWarning
        For dropped or duplicate rows, ties left in, serial dependence, a constant, an outlier,
        saturation, and too few rows.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    >>> result = ck.mutual_information(x, x + noise)
    >>> round(float(result["mi"]), 2)  # the true value is ln(2) / 2 = 0.35
    0.35
    """
    known_options(unknown, ["data", "given", *OPTION_NAMES])
    options = Options(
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
    )
    table = None if data is None else Table(data)
    return Estimate.read({"x": x, "y": y, "given": given}, table, options).dataset()
