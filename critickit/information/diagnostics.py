"""Reasons to doubt an estimate. Each is one sentence with a remedy, and the rows at fault."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import psi

from critickit.arguments import counted, listed
from critickit.core.arrays import Floats
from critickit.core.ksg import Local
from critickit.information.duplicates import copied_rows
from critickit.information.options import Options
from critickit.information.problem import Problem
from critickit.information.variables import Variable, standard_deviation
from critickit.report import Doubt

#: In nats: a known bias below this is smaller than the noise of most estimates.
NOTABLE_BIAS = 0.05
NOTABLE_TIES = 0.01
OUTLIER_RATIO = 10
FEWEST_ROWS = 20


def doubts_about_data(problem: Problem, options: Options) -> list[Doubt]:
    """Those that hold whatever k and the estimator are."""
    checks = (
        _constants,
        _lone_classes,
        _duplicates,
        _ties_kept,
        _outliers,
        _wide_window,
        _sparse_classes,
    )
    return [doubt for check in checks for doubt in check(problem, options)]


def doubts_about_estimate(problem: Problem, options: Options, local: Local) -> list[Doubt]:
    """Those that the neighbourhoods reveal, judged at the first k."""
    if not problem.numeric:
        return []
    checks = (_serial_dependence, _saturation, _too_few_rows)
    return [doubt for check in checks for doubt in check(problem, options, local)]


def _constants(problem: Problem, _options: Options) -> Iterator[Doubt]:
    for each in problem.variables:
        if each.constant:
            effect = "changes nothing" if each is problem.given else "makes the estimate exactly 0"
            yield Doubt(
                "constant",
                f"{each.name!r} is constant, which {effect}: check that it is the column you mean.",
            )


def _lone_classes(problem: Problem, _options: Options) -> Iterator[Doubt]:
    if problem.lone_rows:
        labels = problem.x if problem.x.discrete else problem.y
        yield Doubt(
            "lone classes",
            f"Dropped {counted(problem.lone_rows, 'row')} alone in a class of {labels.name!r}: "
            "merge rare classes to keep them.",
        )


def _duplicates(problem: Problem, _options: Options) -> Iterator[Doubt]:
    if not _identical(problem.x, problem.y) and (copied := copied_rows(problem)) is not None:
        yield Doubt(
            "duplicates",
            f"{copied.sum():,} of {len(copied):,} rows have an exact duplicate, far more than "
            "rounding explains, which inflates the estimate: drop the duplicate rows.",
            problem.index.positions[copied],
        )


def _ties_kept(problem: Problem, options: Options) -> Iterator[Doubt]:
    if options.ties != "keep" or options.scale == "rank":
        return
    names, tied = [], np.zeros(len(problem.index), bool)
    for each in problem.numeric:
        for column, ordered, repeats in zip(each.columns, each.ordered, each.repeats, strict=True):
            if repeats > NOTABLE_TIES * len(tied):
                names.append(column.name)
                tied |= np.isin(column.values, ordered[1:][ordered[1:] == ordered[:-1]])
    if names:
        yield Doubt(
            "ties",
            f"{tied.sum():,} rows have tied values in {listed(dict.fromkeys(names))}, which can "
            "put the estimate far off: use ties='jitter'.",
            problem.index.positions[tied],
        )


def _outliers(problem: Problem, options: Options) -> Iterator[Doubt]:
    # A single column's scale changes no neighbour.
    if options.scale != "std" or sum(len(each.columns) for each in problem.numeric) < 2:
        return
    tail = math.ceil(0.01 * len(problem.index))
    for each in problem.numeric:
        for column, ordered in zip(each.columns, each.ordered, strict=True):
            low, high = ordered[tail], ordered[-1 - tail]
            bulk = standard_deviation(ordered.clip(low, high)) if low < high else math.inf
            if standard_deviation(ordered) > OUTLIER_RATIO * bulk:
                beyond = np.maximum(low - column.values, column.values - high)
                rows = np.flatnonzero(beyond > OUTLIER_RATIO * bulk)
                farthest = column.text(column.values[beyond.argmax()])
                yield Doubt(
                    "outlier",
                    f"Column {column.name!r} has {counted(len(rows), 'outlier')} (as far as "
                    f"{farthest}), which squashes the scale of the other rows: use scale='rank'.",
                    problem.index.positions[rows],
                    (column.name,),
                )


def _wide_window(problem: Problem, options: Options) -> Iterator[Doubt]:
    rows, hidden = len(problem.index), 2 * options.theiler
    # Given z, the window thins n_z as much as the other counts, and the effects cancel.
    if problem.points.window is None or problem.given or hidden >= rows:
        return
    if (bias := math.log(rows / (rows - hidden))) > NOTABLE_BIAS:
        yield Doubt(
            "window",
            f"theiler={options.theiler} hides {hidden / rows:.0%} of the rows from each point, "
            f"which adds about {options.in_units(bias):.2f} {options.units}: narrow the window, "
            "or compare with the band from permutations=.",
        )


def _sparse_classes(problem: Problem, _options: Options) -> Iterator[Doubt]:
    if len(problem.points.classes) < 2:
        return
    rows = len(problem.index)
    x, y = (int(classes.max()) + 1 for classes in problem.points.classes)
    if (x - 1) * (y - 1) / (2 * rows) > NOTABLE_BIAS:  # Miller and Madow's bias
        yield Doubt(
            "few rows",
            f"{rows:,} rows are too few for {x:,} × {y:,} classes, which inflates the estimate: "
            "merge classes, or compare with the band from permutations=.",
        )


def _serial_dependence(problem: Problem, options: Options, local: Local) -> Iterator[Doubt]:
    rows = len(problem.index)
    if options.theiler or problem.points.classes or rows < 2 * FEWEST_ROWS:
        return
    memory = min(max(map(_memory, side.T)) for side in (problem.points.x, problem.points.y))
    if memory == 0:
        return
    width = min(memory, max(1, rows // 50))  # any wider, and the window's own bias would matter
    close = np.abs(local.neighbours[:, : options.ks[0]] - np.arange(rows)[:, None]) <= width
    if close.mean() > 2 * width / rows + 0.03:
        yield Doubt(
            "serial",
            f"Both variables drift from row to row, so {close.mean():.0%} of neighbours are "
            f"merely close in time, and this serial dependence inflates the estimate: use "
            f"theiler={width} or more.",
            problem.index.positions[close.any(axis=1)],
        )


def _memory(series: Floats) -> int:
    """The lag at which a drifting series has mostly forgotten itself, or 0 if it does not drift.

    Its steps grow with the lag. Those of a table that is only sorted by class do not.
    """

    def step(lag: int) -> float:
        return float(np.abs(series[lag:] - series[:-lag]).mean())

    if step(1) >= 0.6 * max(step(4), step(8)):
        return 0
    lag, spread = 2, np.abs(series - series.mean()).mean()
    while lag < len(series) // 4 and step(lag) < 1.25 * spread:  # independent rows give 1.41
        lag *= 2
    return lag


def _saturation(problem: Problem, options: Options, local: Local) -> Iterator[Doubt]:
    if problem.points.classes:
        return
    k, mi = options.ks[0], local.mi[0]
    crowd = local.counts["n_z"][0] + 1 if problem.given else len(mi)
    ceiling = psi(crowd) - psi(k) - (1 / k if options.estimator == "ksg2" else 0)
    room = ceiling - mi
    if _identical(problem.x, problem.y):
        cause = f"{problem.x.name!r} and {problem.y.name!r} hold the same values"
    elif room.mean() < 1 and mi.mean() > max(2 * room.mean(), 1):
        most = f"{options.in_units(np.mean(ceiling)):.2f} {options.units}"
        cause = f"k={k} on {len(mi):,} rows cannot give more than {most}"
    else:
        return
    yield Doubt(
        "saturation",
        f"The estimate is saturated, since {cause}, and the true value may be far higher or "
        "infinite: read it as a lower bound.",
        problem.index.positions[room < 1],
    )


def _too_few_rows(problem: Problem, options: Options, _local: Local) -> Iterator[Doubt]:
    rows, k = len(problem.index), options.ks[0]
    dimensions = sum(len(each.columns) for each in problem.numeric)
    # With fewer than k·2^d rows, a box of k neighbours spans over half of every axis.
    if rows < max(FEWEST_ROWS, k * 2**dimensions):
        yield Doubt(
            "few rows",
            f"{rows:,} rows are too few for {counted(dimensions, 'dimension')} at k={k}, so "
            "neighbours are far apart and dependence is missed: use more rows, fewer columns or "
            "a lower k.",
        )


def _identical(x: Variable, y: Variable) -> bool:
    return any(np.array_equal(a.values, b.values) for a in x.columns for b in y.columns)
