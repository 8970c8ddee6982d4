"""``entropy``."""

from dataclasses import replace
from typing import Literal, Never

import numpy as np
import xarray as xr

from critickit.arguments import counted, known_options, one_of, whole_number
from critickit.core.arrays import Bools, Floats
from critickit.core.ksg import kozachenko_leonenko, plug_in
from critickit.core.spaces import Space, cells_of
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.information.inputs import (
    NOTABLE_BIAS,
    EstimateOptions,
    Inputs,
    Missing,
    Units,
    check_k,
)
from critickit.information.variables import (
    Variable,
    class_codes,
    counting_ratings,
    is_constant,
    is_label,
    spaces_of,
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
    given: object = None,
    k: int = 3,
    norm: Literal["max", "euclidean"] = "max",
    scale: Literal["std"] | None = None,
    missing: Missing = "drop",
    units: Units = "nats",
    **unknown: Never,
) -> xr.Dataset:
    """Estimate the entropy H(x), or H(x | given), of numbers, classes or both.

    Classes are counted. Numbers get their differential entropy, by the method of Kozachenko and
    Leonenko (1987), in their own units: multiplying d columns by c adds d·ln c. Dates and durations
    are measured in seconds, and x is never jittered. A mix gets the entropy of its classes, plus
    that of its numbers within them.

    Parameters
    ----------
    x
        Values shaped (n,) or (n, d); or, with ``data``, a column's name or a list of names. Only
        bool, text and category columns hold classes.
    given
        The variable to condition on, in the same forms. Its units do not matter.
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
        the distance to the k-th neighbour, in scaled units, which is 0 where rows are counted.

    Raises
    ------
    ValueError
        If a row of numbers occurs more than k times, which would make the estimate minus infinity.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> x = np.random.default_rng(0).normal(size=20_000)
    >>> round(float(ck.entropy(x)["entropy"]), 1)  # the true value is 1.419
    1.4
    >>> float(ck.entropy(["a", "b", "c", "d"] * 25, units="bits")["entropy"])
    2.0
    """
    known_options(unknown, ["data", "given", "k", "norm", "scale", "missing", "units"])
    whole_number("k", k, 1)
    one_of("norm", norm, NORMS)
    one_of("scale", scale, (None, "std"))
    options, report = EstimateOptions(k, missing=missing, units=units), Report()
    inputs = Inputs.read({"x": x, "given": given}, data, missing, report)
    index = inputs.complete(missing, report)
    numbers, classes, z = _sides(inputs, index)

    if numbers or z.dimensions:
        check_k(k, len(index))
        if (lone := (classes & z).classmates() == 0).any():
            index = _without_lone(index, lone, report)
            numbers, classes, z = _sides(inputs, index)
        if z.dimensions:
            report.note("Searched among standardised columns in the max norm, as given= needs.")
            norm, scale = "max", "std"
        elif scale:
            report.note(
                "Searched among standardised columns, and added the logs of their deviations."
            )
        if numbers:
            _check_density(numbers, classes & z, index, k, report)
        radius, nats = _searched(numbers, classes, z, options, NORMS[norm], bool(scale), report)
    else:
        radius, nats = np.zeros(len(index)), plug_in(classes, z)
        _check_counts(classes, z, report)

    local = options.in_units(nats)
    names = {name: variable_name(name, columns) for name, columns in inputs.columns.items()}
    return index.dataset(
        {"entropy": ((), local.mean()), "local_entropy": local, "radius": radius},
        attrs={**names, "k": k, "norm": norm, "units": units, **report.attrs()},
    )


def _sides(inputs: Inputs, index: SampleIndex) -> tuple[list[Column], Space, Space]:
    """On these rows: the numbers of x, its classes, and the given variable."""
    x, given = (
        [column.take(index.positions) for column in inputs.columns.get(name, [])]
        for name in ("x", "given")
    )
    labels = [column for column in x if column.has_levels or column.kind == "boolean"]
    numbers, nothing = [column for column in x if column not in labels], Space.empty(len(index))
    classes = Space.of_classes(class_codes(labels)) if labels else nothing
    if not given:
        return numbers, classes, nothing
    for column in numbers:
        if any(np.array_equal(column.values, each.values) for each in given):
            raise ValueError(
                f"given holds the values of {column.name!r}, so the entropy is minus infinity. "
                "Leave the column out of one of the two."
            )
    # Given classes or given their codes, the quantity is the same, so these are read as usual.
    options = EstimateOptions()
    z = Variable.read("given", given, [c for c in given if is_label(c, "given", options)], options)
    if not numbers:
        z = counting_ratings([Variable.read("x", labels, labels, options), z])[1]
    return numbers, classes, spaces_of([z])[0]


def _searched(
    numbers: list[Column],
    classes: Space,
    z: Space,
    options: EstimateOptions,
    p: float,
    standardise: bool,
    report: Report,
) -> tuple[Floats, Floats]:
    """The radii in scaled units, and the local entropy in the data's own."""
    points = np.column_stack([classes.numbers, *(column.values for column in numbers)])
    spreads = np.array([standard_deviation(each - each.mean()) for each in points.T])

    def search(units: Floats) -> tuple[Floats, Floats]:
        radius, nats = kozachenko_leonenko(Space(points / units, classes.classes), z, options.k, p)
        return radius, nats + np.log(units).sum()

    if standardise:
        return search(spreads)
    radius, nats = search(np.ones(len(numbers)))
    if spreads.max() > UNLIKE_UNITS * spreads.min():
        scaled = search(spreads)[1].mean()
        if nats.mean() - scaled > NOTABLE_EXCESS:
            wide, narrow = (numbers[place].name for place in (spreads.argmax(), spreads.argmin()))
            text = (
                f"{wide!r} spreads {spreads.max() / spreads.min():,.0f} times as far as "
                f"{narrow!r}, which makes the estimate too high: use scale='std', which gives "
                f"{options.in_units(scaled):.2f} {options.units}."
            )
            report.warn("unlike units", text, columns=[wide, narrow])
    return radius, nats


def _without_lone(index: SampleIndex, lone: Bools, report: Report) -> SampleIndex:
    if lone.all():
        raise ValueError(
            "No two rows share their classes, so none has a neighbour. Use labels that repeat."
        )
    text = (
        f"Dropped {counted(int(lone.sum()), 'row')} alone in a class, and so without a neighbour: "
        "merge rare classes to keep them."
    )
    report.warn("lone classes", text, index.positions[lone])
    return replace(index, positions=index.positions[~lone])


def _check_counts(classes: Space, z: Space, report: Report) -> None:
    cells, given_cells = (len(np.unique(each.cells)) for each in (classes & z, z))
    # Miller and Madow's bias, which is blind to classes that are nearly all alone given z.
    if max(cells - given_cells, given_cells - 1) / (2 * len(z)) > NOTABLE_BIAS:
        text = (
            f"{len(z):,} rows are too few for {cells:,} classes, so if they are a sample, the "
            "estimate is too low: merge classes."
        )
        report.warn("few rows", text)


def _check_density(
    numbers: list[Column], cells: Space, index: SampleIndex, k: int, report: Report
) -> None:
    for column in filter(is_constant, numbers):
        raise ValueError(
            f"Column {column.name!r} is constant, so the entropy is minus infinity. Leave it "
            f"out, or {REMEDY}."
        )
    rows = cells_of(class_codes(numbers), cells.cells)
    occurrences = np.bincount(rows)[rows]
    if (occurrences > cells.classmates().clip(max=k)).any():
        raise ValueError(
            f"A row of x occurs {occurrences.max():,} times, so its radius at k={k} is zero and "
            f"the entropy is minus infinity. Drop duplicate rows, or {REMEDY}. If they "
            "are classes, give them the category type."
        )
    if (repeated := index.positions[occurrences > 1]).size:
        report.warn(
            "duplicates",
            f"x has {counted(len(repeated), 'repeated row')}, which lowers the estimate: drop "
            f"duplicate rows, or {REMEDY}.",
            repeated,
        )
