"""One side of an estimate: the user's columns, and the points or classes made from them."""

import zlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from critickit.arguments import listed
from critickit.core.arrays import Floats, Ints
from critickit.information.options import Options
from critickit.report import Report
from critickit.samples.columns import Column

JITTER = 1e-10
MOST_ONE_HOT = 50


@dataclass(frozen=True, eq=False)
class Variable:
    """``columns`` holds complete rows only, and constant columns only if there is no other."""

    argument: str
    name: str
    columns: list[Column]
    discrete: bool

    @cached_property
    def classes(self) -> Ints:
        """A number for each distinct row."""
        return class_codes(self.columns)

    @cached_property
    def ordered(self) -> list[Floats]:
        """Each column's values, sorted."""
        return [np.sort(column.values) for column in self.columns]

    @cached_property
    def repeats(self) -> list[int]:
        """For each column, the values that repeat an earlier one."""
        return [int(np.count_nonzero(values[1:] == values[:-1])) for values in self.ordered]

    @property
    def constant(self) -> bool:
        return is_constant(self.columns[0])


def class_codes(columns: list[Column]) -> Ints:
    codes: Ints = pd.factorize(columns[0].values)[0]
    for column in columns[1:]:
        codes = pd.factorize(codes * len(codes) + pd.factorize(column.values)[0])[0]
    return codes


def is_constant(column: Column) -> bool:
    return bool(column.values.min() == column.values.max())


def names_rows(column: Column) -> bool:
    """Whether the column is an ID or free text, and no set of classes."""
    present = column.values[~column.missing]
    return column.has_levels and len(np.unique(present)) > max(2, len(present) / 2)


def is_discrete(argument: str, columns: list[Column], options: Options) -> bool:
    if options.discrete == "auto":
        return all(column.has_levels or _two_valued(column.values) for column in columns)
    return argument != "given" and options.discrete in (argument, "both")


def variable_name(argument: str, columns: list[Column]) -> str:
    names = [str(column.name) for column in columns]
    if len(names) > 1 and names[0] == f"{argument}[0]":
        return argument
    return ", ".join(names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} more"])


def make_variable(argument: str, columns: list[Column], discrete: bool, report: Report) -> Variable:
    name = variable_name(argument, columns)
    varying = [column for column in columns if not is_constant(column)]
    if not varying:
        return Variable(argument, name, columns[:1], discrete)
    if constant := [column.name for column in columns if column not in varying]:
        report.note(f"Left out what is constant in {argument}: {listed(constant)}.")
    if not discrete:
        varying = [part for column in varying for part in _as_numbers(column, report)]
    return Variable(argument, name, varying, discrete)


def scaled_points(variables: list[Variable], options: Options, report: Report) -> list[Floats]:
    """Each variable as a matrix, on the scale at which distances are measured."""
    seen: Counter[int] = Counter()
    jittered = []

    def noise_for(values: Floats) -> np.random.Generator:
        # Seeded by the column's ups and downs, its noise is the same in either order of x and y,
        # against any partner and in any unit. A second copy of the column gets noise of its own.
        pattern = zlib.crc32(np.packbits(values[1:] > values[:-1]).tobytes())
        seen[pattern] += 1
        return np.random.default_rng([options.seed, pattern, seen[pattern]])

    def scaled(column: Column, repeats: int) -> Floats:
        values = column.values
        if options.scale == "rank":
            return _ranks(values, noise_for(values))
        jitter = repeats > 0 and options.ties == "jitter"
        if options.scale is None and not jitter:
            return values
        centred = values - values.mean()
        spread = standard_deviation(centred)
        points: Floats = centred / spread
        if jitter:
            jittered.append(column.name)
            points += JITTER * noise_for(values).standard_normal(len(values))
        return points if options.scale else points * spread

    matrices = [
        np.column_stack([scaled(*pair) for pair in zip(each.columns, each.repeats, strict=True)])
        for each in variables
    ]
    if variables and options.scale == "std":
        report.note("Scaled each column of numbers to a standard deviation of 1.")
    if variables and options.scale == "rank":
        report.note("Replaced each column of numbers by its ranks, with ties in random order.")
    if jittered:
        report.note(
            f"Broke the ties in {listed(dict.fromkeys(jittered))} with seeded jitter of "
            f"{JITTER:g} standard deviations."
        )
    return matrices


def standard_deviation(values: Floats) -> float:
    """Safe for values whose squares would underflow or overflow."""
    size = float(np.abs(values).max())
    return size and size * float((values / size).std())


def _ranks(values: Floats, noise: np.random.Generator) -> Floats:
    """From 0 to 1. Whole ranks would tie in distance, so each moves by up to half a place."""
    shuffled = noise.permutation(len(values))
    ranks = np.empty(len(values))
    ranks[shuffled[np.argsort(values[shuffled], kind="stable")]] = np.arange(len(values))
    return (ranks + noise.random(len(values))) / len(values)


def _two_valued(values: Floats) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())


def _as_numbers(column: Column, report: Report) -> list[Column]:
    if not column.has_levels:
        return [column]
    codes = np.unique(column.values)
    if len(codes) > MOST_ONE_HOT:
        raise ValueError(
            f"Column {column.name!r} has {len(codes):,} classes, and at most {MOST_ONE_HOT} can "
            "be taken as numbers. Leave it out, or give it alone as a discrete x or y."
        )
    report.note(f"Encoded {column.name!r} as a column of 0 and 1 for each class.")
    return [
        Column(f"{column.name} = {column.text(code)}", "number", (column.values == code) * 1.0)
        for code in codes
    ]
