"""Doubts that the columns alone give rise to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from critickit.arguments import counted, listed
from critickit.information.options import EstimateOptions
from critickit.information.problem import Problem
from critickit.report import Doubt

#: In nats: a known bias below this is smaller than the noise of most estimates.
NOTABLE_BIAS = 0.05
NOTABLE_TIES = 0.01


def constants(problem: Problem, _options: EstimateOptions) -> Iterator[Doubt]:
    for each in problem.variables:
        if each.constant:
            effect = "changes nothing" if each is problem.given else "makes the estimate exactly 0"
            yield Doubt(
                "constant",
                f"{each.name!r} is constant, which {effect}: check that it is the column you mean.",
            )


def lone_classes(problem: Problem, _options: EstimateOptions) -> Iterator[Doubt]:
    if len(problem.lone):
        labels = problem.x if problem.x.discrete else problem.y
        yield Doubt(
            "lone classes",
            f"Dropped {counted(len(problem.lone), 'row')} alone in a class of {labels.name!r}: "
            "merge rare classes to keep them.",
            np.asarray(problem.lone),
        )


def ties_kept(problem: Problem, options: EstimateOptions) -> Iterator[Doubt]:
    if options.ties != "keep" or options.scale == "rank":
        return
    names, tied = [], np.zeros(len(problem.index), bool)
    for each in problem.numeric:
        for column, ordered, repeats in zip(each.numbers, each.ordered, each.repeats, strict=True):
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


def few_whole_numbers(problem: Problem, options: EstimateOptions) -> Iterator[Doubt]:
    """Where every column could be counted exactly, and only jitter sets the distances."""
    numeric = problem.numeric
    if options.discrete is None or not numeric:
        return
    if all(len(each.stepped) == len(each.numbers) for each in numeric):
        names = tuple(dict.fromkeys(column.name for each in numeric for column in each.numbers))
        yield Doubt(
            "whole numbers",
            f"Only a few whole numbers occur in {listed(names)}, so jitter sets the neighbours and "
            f"the estimate moves with the seed: {count_exactly(problem)}.",
            columns=names,
        )


def outliers(problem: Problem, options: EstimateOptions) -> Iterator[Doubt]:
    if options.scale != "std" or not scale_matters(problem):
        return
    explained = coded_columns(problem)
    for each in problem.numeric:
        for doubt in each.outliers:
            if doubt.columns[0] not in explained:
                yield replace(doubt, positions=problem.index.positions[doubt.positions])


def scale_matters(problem: Problem) -> bool:
    """A single column's scale changes no neighbour."""
    return sum(len(each.numbers) for each in problem.numeric) > 1


def coded_columns(problem: Problem) -> set[object]:
    """Those that were found, when they were read, to hold a code for missing."""
    return {name for each in problem.report.doubts if each.kind == "code" for name in each.columns}


def count_exactly(problem: Problem) -> str:
    every = "['x', 'y', 'given']" if problem.given else "'both'"
    return f"to count them exactly, use the category type or discrete={every}"
