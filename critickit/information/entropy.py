"""``entropy``: plug-in estimates for classes, and Kozachenko-Leonenko ones for numbers."""

from dataclasses import replace
from typing import Literal, Never

import numpy as np
import xarray as xr
from scipy.ndimage import median_filter
from scipy.stats import poisson

from critickit.arguments import counted, known_options, listed, one_of, whole_number
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.ksg import kozachenko_leonenko, plug_in
from critickit.core.spaces import Space, cells_of
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.information import class_bias
from critickit.information.inputs import (
    EstimateOptions,
    Inputs,
    Missing,
    Units,
    check_k,
    complete,
    on_rows,
)
from critickit.information.variables import (
    Variable,
    class_codes,
    is_constant,
    is_label,
    spaces_of,
    standard_deviation,
    variable_name,
    with_ratings_as_classes,
)
from critickit.report import Report

#: In nats: a bias below this is smaller than the noise of most estimates.
NOTABLE_BIAS = 0.05
NORMS = {"max": np.inf, "euclidean": 2.0}
#: A column's scale is its standard deviation, capped at this multiple of the winsorised one.
MOST_INFLATED, TAIL = 2, 0.02
#: A value's rounding step is the median of so many gaps around it.
GAPS_AROUND = 5
#: The chance that copied rows, as in a bootstrap sample, are mistaken for a point mass.
FALSE_SPIKES = 0.001
REMEDY = "if the values are rounded, add uniform noise as wide as the rounding step"


def entropy(
    x: object,
    *,
    data: object = None,
    given: object = None,
    k: int = 3,
    norm: Literal["max", "euclidean"] = "max",
    scale: Literal["auto", "std"] | None = "auto",
    missing: Missing = "drop",
    units: Units = "nats",
    textbook: bool = False,
    **unknown: Never,
) -> xr.Dataset:
    """Estimate the entropy H(x), or H(x | given), of numbers, classes or both.

    Classes are counted. Numbers get their differential entropy, by the method of Kozachenko and
    Leonenko (1987), in their own units: multiplying d columns by c adds d·ln c. Dates and durations
    are measured in seconds, rounded values are spread over their step, and copies count once.
    A mix gets the entropy of its classes, plus that of its numbers within them.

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
        "auto" and "std" search among standardised columns, and convert the answer back to the
        data's units. "auto" keeps outliers from setting a column's unit. None searches as it is.
    textbook
        The paper's estimator on the values as they stand, and plain counts.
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
        If a row of numbers that are not rounded occurs far more often than the others, which makes
        the entropy minus infinity.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> x = np.random.default_rng(0).normal(size=20_000)
    >>> round(float(ck.entropy(x)["entropy"]), 1)  # the true value is 1.419
    1.4
    >>> float(ck.entropy(["a", "b", "c", "d"] * 25, units="bits")["entropy"])
    2.0
    """
    known_options(unknown, ["data", "given", "k", "norm", "scale", "missing", "units", "textbook"])
    whole_number("k", k, 1)
    one_of("norm", norm, NORMS)
    one_of("scale", scale, ("auto", "std", None))
    options, report = EstimateOptions(k, missing=missing, units=units, textbook=textbook), Report()
    inputs = Inputs.read(
        {"x": x, "given": given, "groups": False, "time": False}, data, options, report
    )
    index = SampleIndex.keeping(inputs.index, complete(inputs.columns))
    numbers, classes, z = _sides(inputs, index, options)

    if numbers or z.dimensions:
        if numbers and not textbook and (originals := _originals(numbers, classes & z)) is not None:
            report.note(f"Counted copies once, which leaves {counted(len(originals), 'row')}.")
            index = replace(index, positions=index.positions[originals])
            numbers, classes, z = _sides(inputs, index, options)
        check_k(k, len(index))
        if (lone := (classes & z).classmates() == 0).any():
            index = _without_lone(index, lone, report)
            numbers, classes, z = _sides(inputs, index, options)
        if not textbook:
            numbers = _unrounded(numbers, report)
        if numbers:
            _check_density(numbers, classes & z, index, k, report)
        if z.dimensions:
            report.note("Searched among standardised columns in the max norm, as given= needs.")
            norm, scale = "max", scale or "std"
        elif scale == "auto" and (textbook or len(numbers) == 1):
            scale = None
        elif scale:
            report.note(
                "Searched among standardised columns, and added the logs of their deviations."
            )
        widths = _widths(numbers, "std" if textbook and scale else scale)
        points = np.column_stack([classes.numbers, *(column.values for column in numbers)])
        scaled = Space(points / widths, classes.classes)
        radius, nats = kozachenko_leonenko(scaled, z, k, NORMS[norm])
        nats += np.log(widths).sum()
    else:
        radius, nats = np.zeros(len(index)), _counted(classes, z, textbook, report)

    local = options.in_units(nats)
    names = {name: variable_name(name, columns) for name, columns in inputs.columns.items()}
    return index.dataset(
        {"entropy": ((), local.mean()), "local_entropy": local, "radius": radius},
        attrs={**names, "k": k, "norm": norm, "units": units, **report.attrs()},
    )


def _sides(
    inputs: Inputs, index: SampleIndex, options: EstimateOptions
) -> tuple[list[Column], Space, Space]:
    """The numeric columns of x, its classes, and the given variable, on the rows of ``index``."""
    sides = on_rows(inputs.columns, index.positions)
    x, given = sides["x"], sides.get("given", [])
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
    z = Variable.read("given", given, [c for c in given if is_label(c, "given", options)], options)
    if not numbers:
        z = with_ratings_as_classes([Variable.read("x", labels, labels, options), z])[1]
    return numbers, classes, spaces_of([z])[0]


def _originals(numbers: list[Column], cells: Space) -> Ints | None:
    """The first of each set of equal rows. None if none repeats, or one is a point mass.

    A point mass is a row that occurs more often than a Poisson bound allows.
    """
    rows = cells_of(class_codes(_unrounded(numbers, Report())), cells.cells)
    _, firsts, counts = np.unique(rows, return_index=True, return_counts=True)
    most = poisson.isf(FALSE_SPIKES / len(counts), counts.mean())
    return np.sort(firsts) if 1 < counts.max() <= most and len(counts) > 1 else None


def _unrounded(numbers: list[Column], report: Report) -> list[Column]:
    """Dequantise: add uniform noise, as wide as the rounding step, to each rounded column."""
    random, spread = np.random.default_rng(0), {}
    for column in numbers:
        if (steps := _rounding_steps(column.values)) is not None:
            noise = steps * random.uniform(-0.5, 0.5, len(steps))
            spread[column] = replace(column, values=column.values + noise)
    if spread:
        names = listed(column.name for column in spread)
        report.note(f"Spread the rounded values of {names} evenly over their step.")
    return [spread.get(column, column) for column in numbers]


def _rounding_steps(values: Floats) -> Floats | None:
    """Each row's rounding step, which may vary, or None if the column is not rounded.

    Rounded values repeat, and so do the gaps between them. Those of copied rows do not.
    """
    distinct, places = np.unique(values, return_inverse=True)
    # Differences of rounded numbers are equal only up to rounding error.
    apart = np.diff(distinct) > 1e-12 * np.abs(distinct).max()
    gaps, places = np.diff(distinct)[apart], np.r_[0, apart.cumsum()][places]
    if not 0 < len(gaps) < len(values) - 1:
        return None
    if len(np.unique(np.log(gaps).round(3))) > max(len(gaps) / 2, 1):
        return None
    steps: Floats = median_filter(np.r_[gaps, gaps[-1]], GAPS_AROUND)[places]
    return steps


def _widths(numbers: list[Column], scale: str | None) -> Floats:
    """The scale by which each column is divided before the search for neighbours."""

    def width(values: Floats) -> float:
        deviation = standard_deviation(values - values.mean())
        if scale == "std":
            return deviation
        winsorised = values.clip(*np.quantile(values, [TAIL, 1 - TAIL]))
        robust = standard_deviation(winsorised - winsorised.mean())
        return min(deviation, MOST_INFLATED * robust or deviation)

    return np.array([width(column.values) if scale else 1.0 for column in numbers])


def _without_lone(index: SampleIndex, lone: Bools, report: Report) -> SampleIndex:
    if lone.all():
        raise ValueError(
            "No two rows share their classes, so none has a neighbour. Use labels that repeat."
        )
    report.note(
        f"Left out {counted(int(lone.sum()), 'row')} alone in a class, and so without a neighbour."
    )
    return replace(index, positions=index.positions[~lone])


def _counted(classes: Space, z: Space, textbook: bool, report: Report) -> Floats:
    """The plug-in entropy of classes or, where its bias is notable, a corrected one."""
    plain = plug_in(classes, z)
    cells, given_cells = (len(np.unique(each.cells)) for each in (classes & z, z))
    # Miller and Madow's bias, which is blind to classes that are nearly all alone given z.
    if textbook or max(cells - given_cells, given_cells - 1) / (2 * len(z)) <= NOTABLE_BIAS:
        return plain
    if (classes.classmates() == 0).mean() > 0.5:
        text = (
            f"{len(z):,} rows are too few for {cells:,} classes, so if they are a sample, the "
            "entropy is at least this."
        )
        report.warn("few rows", text)
        return plain
    report.note(f"Corrected for the classes that {len(z):,} rows are too few to show.")
    if z.classes is None:
        return class_bias.class_entropy(classes)
    if not plain.any() and (z.classmates() > 0).mean() > 0.5:  # z fixes the classes
        return plain
    shared = plug_in(classes) - plain + class_bias.correction(classes, z, None, None)
    return class_bias.class_entropy(classes) - shared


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
