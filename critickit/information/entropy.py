"""``entropy``."""

from typing import Literal, Never

import numpy as np
import xarray as xr

from critickit.arguments import counted, known_options, one_of, whole_number
from critickit.core.arrays import Floats, Ints
from critickit.core.ksg import kozachenko_leonenko
from critickit.core.neighbours import nearest
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.data.missing import complete_rows
from critickit.information.inputs import DataArgument, read_inputs
from critickit.information.options import EstimateOptions, Missing, Units, check_k
from critickit.information.variables import (
    class_codes,
    is_constant,
    standard_deviation,
    variable_name,
)
from critickit.report import Report

NORMS = {"max": np.inf, "euclidean": 2.0}
#: Beyond this ratio of deviations the estimate is tried on standardised columns too.
UNLIKE_UNITS = 5
NOTABLE_EXCESS = 0.1
REMEDY = "if the values are rounded, add uniform noise as wide as the rounding step"


def entropy(
    x: object,
    *,
    data: object = None,
    k: int = 3,
    norm: Literal["max", "euclidean"] = "max",
    scale: Literal["std"] | None = None,
    missing: Missing = "drop",
    units: Units = "nats",
    **unknown: Never,
) -> xr.Dataset:
    """Estimate differential entropy by the method of Kozachenko and Leonenko (1987).

    The entropy is that of the data in its own units: multiplying d columns by c adds d·ln c.
    Dates and durations are measured in seconds. Nothing is jittered.

    Parameters
    ----------
    x
        Numbers shaped (n,) or (n, d); or, with ``data``, a column's name or a list of names.
    k
        Which neighbour's distance measures the density around each row.
    norm
        "max" or "euclidean". Both estimate the same quantity.
    scale
        "std" searches among standardised columns, and converts the answer back to the data's
        units. Use it for columns in unlike units.
    data, missing, units
        As for `mutual_information`.

    Returns
    -------
    xarray.Dataset
        ``entropy``, and along ``sample``: ``local_entropy``, whose mean it is, and ``radius``,
        the distance to the k-th neighbour, in scaled units.

    Raises
    ------
    ValueError
        If a row occurs more than k times, which would make the estimate minus infinity.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> x = np.random.default_rng(0).normal(size=20_000)
    >>> round(float(ck.entropy(x)["entropy"]), 1)  # the true value is 1.419
    1.4
    """
    known_options(unknown, ["data", "k", "norm", "scale", "missing", "units"])
    k, p = whole_number("k", k, 1), NORMS[one_of("norm", norm, NORMS)]
    one_of("scale", scale, (None, "std"))
    options, report = EstimateOptions(missing=missing, units=units), Report()
    inputs = read_inputs({"x": x}, None if data is None else DataArgument(data), report)
    kept = complete_rows(inputs.columns["x"], missing, report)
    columns = [column.take(kept) for column in inputs.columns["x"]]
    check_k(k, int(kept.sum()))
    for column in columns:
        _refuse_without_density(column)

    index = SampleIndex.keeping(inputs.index, kept)
    _check_repeats(class_codes(columns), index, k, report)
    points = np.column_stack([column.values for column in columns])
    spreads = np.array([standard_deviation(each - each.mean()) for each in points.T])
    radius, nats = _local_entropy(points, spreads if scale else np.ones(len(columns)), k, p)
    if scale:
        report.note("Searched among standardised columns, and added the logs of their deviations.")
    elif spreads.max() > UNLIKE_UNITS * spreads.min():
        scaled = _local_entropy(points, spreads, k, p)[1].mean()
        if nats.mean() - scaled > NOTABLE_EXCESS:
            wide, narrow = (columns[place].name for place in (spreads.argmax(), spreads.argmin()))
            text = (
                f"{wide!r} spreads {spreads.max() / spreads.min():,.0f} times as far as "
                f"{narrow!r}, which makes the estimate too high: use scale='std', which gives "
                f"{options.in_units(scaled):.2f} {units}."
            )
            report.warn("unlike units", text, columns=[wide, narrow])

    local = options.in_units(nats)
    attrs = {"x": variable_name("x", columns), "k": k, "norm": norm, "units": units}
    return index.dataset(
        {"entropy": ((), local.mean()), "local_entropy": local, "radius": radius},
        attrs=attrs | report.attrs(),
    )


def _local_entropy(points: Floats, units: Floats, k: int, p: float) -> tuple[Floats, Floats]:
    """The radii with each column in its unit, and the local entropy in the data's own."""
    radius = nearest(points / units, k, p=p)[0][:, -1]
    return radius, kozachenko_leonenko(radius, k, len(units), p) + np.log(units).sum()


def _refuse_without_density(column: Column) -> None:
    if column.has_levels or column.kind == "boolean":
        raise ValueError(
            f"Column {column.name!r} holds classes, which have no differential entropy. "
            "Pass their counts to scipy.stats.entropy."
        )
    if is_constant(column):
        raise ValueError(
            f"Column {column.name!r} is constant, so the entropy is minus infinity. Leave it "
            f"out, or {REMEDY}."
        )


def _check_repeats(cells: Ints, index: SampleIndex, k: int, report: Report) -> None:
    occurrences = np.bincount(cells)[cells]
    if occurrences.max() > k:
        raise ValueError(
            f"A row of x occurs {occurrences.max():,} times, so its radius at k={k} is zero and "
            f"the entropy is minus infinity. Drop duplicate rows, or {REMEDY}."
        )
    if (repeated := index.positions[occurrences > 1]).size:
        report.warn(
            "duplicates",
            f"x has {counted(len(repeated), 'repeated row')}, which lowers the estimate: drop "
            f"duplicate rows, or {REMEDY}.",
            repeated,
        )
