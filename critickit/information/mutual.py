"""``mutual_information`` and ``transfer_entropy``."""

from collections.abc import Sequence
from typing import Any, Never

import xarray as xr

from critickit.arguments import known_options
from critickit.information.inputs import (
    OPTION_NAMES,
    Discrete,
    EstimateOptions,
    Estimator,
    Missing,
    Scale,
    Steps,
    Ties,
    Units,
)
from critickit.information.scan import estimate_or_scan


def mutual_information(
    x: object,
    y: object,
    *,
    data: object = None,
    given: object = None,
    groups: object = None,
    time: object = None,
    lag: int | Sequence[int] = 0,
    k: int | Sequence[int] = 3,
    estimator: Estimator = "ksg1",
    scale: Scale = "auto",
    ties: Ties = "jitter",
    discrete: Discrete = "auto",
    theiler: Steps = "auto",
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
    counts of classes are corrected for chance. The notes say what was done. Independent data can
    give a little less than 0.

    Parameters
    ----------
    x, y
        Values shaped (n,) or (n, d); or, with ``data``, a column's name or a list of names.
    data
        A pandas or polars frame, an xarray Dataset, or a dict of columns.
    given
        The variable to condition on, in the same forms as x.
    groups
        What tells apart rows that belong together, such as a customer's: a name, or values. None
        finds a key, an outer index level or a panel's series, and counts copies once. False says
        that there are no groups, and keeps copies.
    time
        Each row's time: a name, or values. None finds an index of dates or a panel's dates.
        False takes the rows in their order, and their values as they stand.
    lag
        Pairs y with the x of that many steps earlier, or later if it is negative. A list adds a
        dimension ``lag``.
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
        and y do, and None that none does. Text and categories are always classes.
    theiler
        Rows this many steps apart or closer are never neighbours, nor counted. "auto" ends the
        window where the memory that x and y share has faded.
    missing
        "drop" incomplete rows with a note, or "raise".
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
        ``by_chance`` says that chance could give as much, and ``at_least`` that it is a bound.
        Along ``sample``: ``local_mi``, whose mean is ``mi``; the counts ``n_x`` and ``n_y``
        (``n_xz``, ``n_yz`` and ``n_z`` with ``given``); the half-widths ``radius``,
        ``radius_x`` and ``radius_y``, in scaled units; and the positions of the ``neighbours``.
        ``correction``, if there is one, is the part of ``local_mi`` that offsets a known bias.
        Series that never settle are compared by their changes, and ``levels_mi`` is that of their
        levels. The attributes ``notes`` and ``warnings`` hold one sentence a line.

    Warns
    -----
    DataWarning
        For whatever makes the estimate doubtful, such as too few rows, or an estimate at its
        ceiling.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    >>> result = ck.mutual_information(x, x + noise)
    >>> round(float(result["mi"]), 2)  # the true value is ln(2) / 2 = 0.347
    0.34
    """
    known_options(unknown, ["data", "given", "groups", "time", "lag", *OPTION_NAMES])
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
    arguments = {"x": x, "y": y, "given": given, "groups": groups, "time": time}
    return estimate_or_scan(arguments, data, options, lag)


def transfer_entropy(
    source: object,
    target: object,
    *,
    data: object = None,
    lag: int | Sequence[int] = 1,
    past: Steps = "auto",
    given: object = None,
    groups: object = None,
    time: object = None,
    **options: Any,
) -> xr.Dataset:
    """Estimate what the source adds to the best forecast of the target without it.

    That is I(source at t − lag; target at t | what else forecasts the target), the transfer
    entropy of Schreiber (2000). Rows are put in order of time, and no lag crosses from one group
    to another. Seasons, trends and each group's own level are taken out first.

    Parameters
    ----------
    source, target, data, groups, time
        As x, y and the rest in `mutual_information`.
    lag
        How many steps earlier the source is taken. A list adds a dimension ``lag``.
    past
        "auto" conditions on the earlier values that forecast the target, its own and those of
        ``given``, and the notes name them. A number takes so many of the target's last values.
    given
        A further variable to condition on, such as a common driver.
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
    known_options(options, ["data", "lag", "past", "given", "groups", "time", *OPTION_NAMES])
    arguments = {"x": source, "y": target, "given": given, "groups": groups, "time": time}
    return estimate_or_scan(arguments, data, EstimateOptions(**options), lag, past)
