"""Doubts that the boxes around the rows, and the estimate itself, give rise to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import psi

from critickit.arguments import counted, listed
from critickit.core.ksg import NO_ROW, Local
from critickit.core.spaces import Space
from critickit.core.spread import degrees_of_freedom
from critickit.information.doubts.data import (
    NOTABLE_BIAS,
    coded_columns,
    count_exactly,
    scale_matters,
)
from critickit.information.options import EstimateOptions
from critickit.information.problem import Problem, join
from critickit.information.variables import identical, spaces_of, two_valued
from critickit.report import Doubt

FEWEST_ROWS = 20
NOTABLE_SHARE = 0.1


def sparse_classes(problem: Problem, _options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    joint, rows = problem.joint, len(problem.index)
    if problem.numeric or local.mi.mean() < NOTABLE_BIAS / 10:
        return
    # Miller and Madow's bias.
    if degrees_of_freedom(joint.x, joint.y, joint.z) / (2 * rows) > NOTABLE_BIAS:
        classes = " × ".join(f"{each.classes.max() + 1:,}" for each in problem.variables)
        yield Doubt(
            "few rows",
            f"{rows:,} rows are too few for {classes} classes, which inflates the estimate: "
            "merge classes, or compare with the band from permutations=.",
        )


def tiny_cells(problem: Problem, options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    # Against one set of classes alone, a small class is still compared with all the rows.
    plain = problem.joint.method(options.estimator) == "ross"
    short = local.k[0] < (1 if plain else min(options.ks[0], 3))
    if problem.numeric and short.mean() > NOTABLE_SHARE:
        names = tuple(column.name for each in problem.variables for column in each.labels)
        yield Doubt(
            "tiny cells",
            f"{short.sum():,} of {len(short):,} rows share their classes of {listed(names)} with "
            "too few others to find neighbours, which pulls the estimate towards 0: merge classes, "
            "leave a column out, or pass discrete=None.",
            problem.index.positions[short],
            names,
        )


def blurred_classes(problem: Problem, options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    """Classes that were taken as numbers, and that neighbours reach across."""
    neighbours = local.neighbours[:, : options.ks[0]]
    for each in problem.numeric:
        if each is not problem.given and len(each.columns) == 1:
            continue
        # Under the default scale, a few whole numbers are as likely a rating as a set of codes.
        codes = each.stepped if options.scale != "std" else []
        for column in (c for c in each.numbers if c in codes or two_valued(c.values)):
            other = (column.values[neighbours] != column.values[:, None]) & (neighbours != NO_ROW)
            if (blurred := other.any(axis=1)).mean() > NOTABLE_SHARE / 2:
                yield Doubt(
                    "close classes",
                    f"The classes of {each.name!r} were taken as numbers, and lie too close to "
                    f"stay apart ({blurred.mean():.0%} of rows have a neighbour in another), which "
                    "can put the estimate far off: give them the category type, and leave "
                    "discrete= at 'auto'.",
                    problem.index.positions[blurred],
                    (column.name,),
                )
                break


def grid(problem: Problem, _options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    """A design that crosses x with y spreads the rows more evenly than chance would."""
    if not problem.numeric or local.mi[0].mean() > -NOTABLE_BIAS:
        return
    x, y = Space.of_classes(problem.x.classes), Space.of_classes(problem.y.classes)
    z = Space.of_classes(problem.given.classes) if problem.given else Space.empty(len(x))
    n_xz, n_yz, n_xyz, n_z = (space.classmates() for space in (x & z, y & z, x & y & z, z))
    # Pairs of rows that agree in everything: a Poisson number, if x and y are independent.
    expected = np.sum(n_xz * n_yz / n_z.clip(min=1)) / 2
    if n_xyz.sum() / 2 < expected - 3 * np.sqrt(expected):
        yield Doubt(
            "grid",
            f"The rows form a grid of {problem.x.name!r} against {problem.y.name!r}, more even "
            "than chance would make it, which pushes the estimate below 0: "
            f"{count_exactly(problem)}.",
        )


def heavy_tails(problem: Problem, options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    """A long tail often does no harm, so the estimate is tried on ranks before anything is said."""
    names = tuple(column.name for each in problem.numeric for column in each.long_tailed)
    if not names or options.scale == "rank" or not scale_matters(problem):
        return
    explained = options.scale == "std" and any(each.outliers for each in problem.numeric)
    if explained or coded_columns(problem):
        return
    ranked = [replace(each, options=replace(options, scale="rank")) for each in problem.variables]
    joint = replace(join(ranked, spaces_of(ranked)), window=problem.joint.window)
    mi, on_ranks = local.mi[0].mean(), joint.mi(options.ks[:1], options.estimator)[0]
    if on_ranks - max(mi, 0) > max(1.5 * NOTABLE_BIAS, 0.15 * mi, 2 / np.sqrt(len(joint))):
        yield Doubt(
            "tails",
            f"The long tail of {listed(dict.fromkeys(names))} crowds most rows together, which "
            f"lowers the estimate: use scale='rank', which gives {options.in_units(on_ranks):.2f} "
            f"{options.units}.",
            columns=names,
        )


def saturation(problem: Problem, options: EstimateOptions, local: Local) -> Iterator[Doubt]:
    # Classes hold no more than their own entropy, which an estimate can reach.
    if not (problem.x.numbers and problem.y.numbers):
        return
    k, mi = options.ks[0], local.mi[0]
    crowd = local.counts["n_z"][0] + 1 if problem.given else len(mi)
    ceiling = psi(crowd) - psi(k) - (1 / k if options.estimator == "ksg2" else 0)
    room = ceiling - mi
    if identical(problem.x, problem.y):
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


def too_few_rows(problem: Problem, options: EstimateOptions, _local: Local) -> Iterator[Doubt]:
    rows, k = len(problem.index), options.ks[0]
    dimensions = sum(len(each.numbers) for each in problem.numeric)
    # With fewer than k·2^d rows, a box of k neighbours spans over half of every axis.
    if dimensions and rows < max(FEWEST_ROWS, k * 2**dimensions):
        yield Doubt(
            "few rows",
            f"{rows:,} rows are too few for {counted(dimensions, 'dimension')} at k={k}, so "
            "neighbours are far apart and dependence is missed: use more rows, fewer columns or "
            "a lower k.",
        )
