"""One side of an estimate: the user's columns, each taken as numbers or as classes."""

import math
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from critickit.arguments import listed
from critickit.core.arrays import Floats, Ints
from critickit.core.ranks import JITTER, normal_scores, ranks
from critickit.core.spaces import Space, cells_of
from critickit.data.columns import Column
from critickit.data.formatting import visible
from critickit.information.inputs import EstimateOptions
from critickit.information.standard_error import degrees_of_freedom

#: A column with no more values than this follows no smooth trend.
COARSE = 30
#: A rating has no more values than this.
FEW_VALUES = 10
#: A grid may lack most of its cells, as a panel does whose members come and go.
CELLS_PER_ROW = 4


@dataclass(frozen=True, eq=False)
class Variable:
    """``columns`` holds complete rows only, and constant columns only if there is no other.

    Whatever is worked out is kept, so a variable that takes part in many estimates is cheap.
    """

    argument: str
    name: str
    columns: list[Column]
    labels: list[Column]  # those of the columns that hold classes
    options: EstimateOptions
    notes: tuple[str, ...] = ()
    #: Those of the labels that came as numbers, and are counted as ratings or the lines of a grid.
    ratings: Sequence[Column] = ()
    #: For a column of numbers whose gaps were filled, the label that says where they were.
    markers: Mapping[Column, Column] = field(default_factory=dict)
    #: Where a view of many columns was sought, the sentence that says what came of it.
    view: str = ""
    _spaces: dict[tuple[int, ...], Space] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def read(
        cls,
        argument: str,
        columns: Sequence[Column],
        labels: Collection[Column],
        options: EstimateOptions,
    ) -> "Variable":
        name, notes = variable_name(argument, columns), []
        varying = [column for column in columns if not is_constant(column)]
        if varying and (constant := [each.name for each in columns if each not in varying]):
            notes.append(f"Left out what is constant in {argument}: {listed(constant)}.")
        kept = varying or [columns[0]]
        labels = [column for column in kept if column in labels]
        return cls(argument, name, kept, labels, options, tuple(notes))

    @cached_property
    def constant(self) -> bool:
        return is_constant(self.columns[0])

    @property
    def discrete(self) -> bool:
        return len(self.labels) == len(self.columns)

    @cached_property
    def numbers(self) -> list[Column]:
        """The columns along which distances are measured."""
        return [] if self.constant else [each for each in self.columns if each not in self.labels]

    @cached_property
    def classes(self) -> Ints:
        """A number for each distinct row."""
        return class_codes(self.columns)

    @cached_property
    def orders(self) -> tuple[Ints, ...]:
        """The argsort of each column of numbers, which is done once for all uses."""
        return tuple(column.values.argsort() for column in self.numbers)

    @property
    def ordered(self) -> list[Floats]:
        return [c.values.take(order) for c, order in zip(self.numbers, self.orders, strict=True)]

    @cached_property
    def repeats(self) -> list[int]:
        """For each column of numbers, how many values repeat an earlier one."""
        return [int(np.count_nonzero(values[1:] == values[:-1])) for values in self.ordered]

    @cached_property
    def standardised(self) -> Floats:
        """The numeric columns standardised, whatever ``scale`` says, and without jitter."""
        columns = [_jittered(each.values, None, standardise=True) for each in self.numbers]
        return np.reshape(columns, (-1, len(self.columns[0].values))).T

    @property
    def coarse(self) -> bool:
        """Whether some column has classes or few values, to which no smooth trend is fitted."""
        rows = len(self.columns[0].values)
        return bool(self.labels) or any(rows - ties <= min(COARSE, ties) for ties in self.repeats)

    @cached_property
    def few_valued(self) -> bool:
        """Whether no column is a quantity: each holds classes, or a few numbers."""
        return all(
            len(column.values) - repeats <= min(FEW_VALUES, repeats / 4)
            and column.kind == "number"
            and not (self.options.textbook and (column.values % 1).any())
            for column, repeats in zip(self.numbers, self.repeats, strict=True)
        )

    @cached_property
    def as_classes(self) -> "Variable":
        return replace(self, labels=self.columns, ratings=self.numbers) if self.numbers else self

    @property
    def jittered(self) -> list[Column]:
        if self.options.ties == "keep" or self.options.scale == "rank":
            return []
        return [each for each, repeats in zip(self.numbers, self.repeats, strict=True) if repeats]

    def space(self, seen: Counter[int]) -> Space:
        """The scaled and jittered space. ``seen`` counts the column fingerprints so far.

        A column's jitter is seeded by its fingerprint, and so is the same in either order of x and
        y, against any partner and in any unit. A second copy of the column gets jitter of its own.
        """
        copies = []
        for each in self._fingerprints.values():
            seen[each] += 1
            copies.append(seen[each])
        if (key := tuple(copies)) not in self._spaces:
            self._spaces[key] = self._scaled(dict(zip(self._fingerprints, copies, strict=True)))
        return self._spaces[key]

    @cached_property
    def _fingerprints(self) -> dict[Column, int]:
        """For each column that needs jitter, its fingerprint."""
        return {
            each: fingerprint(each.values)
            for each in (self.numbers if self.options.scale == "rank" else self.jittered)
        }

    def _scaled(self, copies: dict[Column, int]) -> Space:
        scale = self.options.scaling
        numbers = np.empty((len(self.columns[0].values), len(self.numbers)))
        for place, column in enumerate(self.numbers):
            noise = None
            if column in copies:
                seed = [self.options.seed, self._fingerprints[column], copies[column]]
                noise = np.random.default_rng(seed)
            if scale == "normal":
                numbers[:, place] = normal_scores(column.values, noise, self.orders[place])
            elif noise and scale == "rank":
                numbers[:, place] = _dithered_ranks(column.values, noise)
            else:
                numbers[:, place] = _jittered(column.values, noise, standardise=scale == "std")
        if self.labels and not self.constant:
            return Space(numbers, class_codes(self.labels))
        return Space(numbers, None, () if copies else self.orders)  # noise reorders ties


def spaces_of(variables: Iterable[Variable]) -> list[Space]:
    seen: Counter[int] = Counter()
    return [variable.space(seen) for variable in variables]


def with_ratings_as_classes(variables: Sequence[Variable]) -> list[Variable]:
    """The variables with all their numbers as classes, if those are ratings or form a grid."""
    declared = any(
        each.numbers and each.options.holds_classes(each.argument) is False for each in variables
    )
    counted = not declared and (_are_ratings(variables) or _form_grid(variables))
    return [each.as_classes if counted else each for each in variables]


def _are_ratings(variables: Sequence[Variable]) -> bool:
    """Whether all are ratings or classes, among which only jitter would set the distances.

    Several columns can make far more cells than there are rows to count, and then stay numbers.
    """
    if not all(each.few_valued for each in variables):
        return False
    cells = math.prod(int(each.classes.max()) + 1 for each in variables)
    return cells <= max(FEW_VALUES**2, len(variables[0].classes) / 2)


def _form_grid(variables: Sequence[Variable]) -> bool:
    """Whether x and y form a balanced design: Pearson's χ² is far lower than by chance.

    KSG is biased below 0 on so even a design.
    """
    rows = len(variables[0].columns[0].values)
    repeats = [count for each in variables for count in each.repeats]
    if variables[0].options.textbook or not repeats or min(repeats) < rows / 3:
        return False
    x, y, *given = (Space.of_classes(each.classes) for each in variables)
    z = given[0] if given else Space.empty(rows)
    if (freedom := degrees_of_freedom(x, y, z)) > CELLS_PER_ROW * rows:
        return False
    n_xyz, n_xz, n_yz, n_z = (space.classmates() + 1 for space in (x & y & z, x & z, y & z, z))
    chi_square = np.sum(n_xyz * n_z / (n_xz * n_yz)) - rows
    return bool(chi_square < min(0.8 * freedom, freedom - 4 * math.sqrt(2 * freedom)))


def is_label(column: Column, argument: str, options: EstimateOptions) -> bool:
    """Whether the column holds classes, by its type, or as ``discrete`` says, or by its values."""
    declared = options.holds_classes(argument)
    return column.has_levels or (two_valued(column.values) if declared is None else declared)


def fingerprint(values: Floats) -> int:
    """A checksum of the signs of the first differences, which no rising transform changes."""
    return zlib.crc32(np.packbits(values[1:] > values[:-1]).tobytes())


def class_codes(columns: Sequence[Column]) -> Ints:
    """A number for each distinct row of the columns."""
    codes: list[Ints] = [pd.factorize(column.values)[0] for column in columns]
    return reduce(cells_of, codes)


def identical(x: Variable, y: Variable) -> bool:
    pairs = ((a.values, b.values) for a in x.numbers for b in y.numbers)
    return any(a[0] == b[0] and np.array_equal(a, b) for a, b in pairs)


def is_constant(column: Column) -> bool:
    values = column.values
    return bool(values[0] == values[-1] and values.min() == values.max())


def is_quantity(column: Column) -> bool:
    """Whether it holds numbers that can be subtracted: not classes, ratings or the date itself."""
    return column.kind in ("number", "duration") and len(pd.unique(column.values)) > FEW_VALUES + 1


def two_valued(values: Floats) -> bool:
    return len(set(values[:8].tolist())) <= 2 and bool(
        ((values == values.min()) | (values == values.max())).all()
    )


def variable_name(argument: str, columns: Sequence[Column]) -> str:
    names = [visible(column.name) for column in columns]
    if len(names) > 1 and names[0] == f"{argument}[0]":
        return argument
    return ", ".join(names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} more"])


def standard_deviation(values: Floats) -> float:
    """The standard deviation, safe for values whose squares would underflow or overflow."""
    size = float(np.abs(values).max())
    return size and size * float((values / size).std())


def _jittered(values: Floats, noise: np.random.Generator | None, *, standardise: bool) -> Floats:
    if not (noise or standardise):
        return values
    centred = values - values.mean()
    spread = standard_deviation(centred)
    points: Floats = centred / spread
    if noise:
        points += JITTER * noise.standard_normal(len(values))
    return points if standardise else points * spread


def _dithered_ranks(values: Floats, noise: np.random.Generator) -> Floats:
    """Ranks scaled to [0, 1), each moved by up to half a place so that distances do not tie."""
    return (ranks(values, noise) - 1 + noise.random(len(values))) / len(values)
