"""From the user's columns to the rows and spaces that an estimator takes."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from critickit.arguments import counted
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.ranks import JITTER
from critickit.core.spaces import Space
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.information.inputs import EstimateOptions, Inputs, Sides, on_rows
from critickit.information.joint import JointSpace
from critickit.information.series.dependence import Dependence
from critickit.information.variables import (
    Variable,
    is_label,
    spaces_of,
    with_ratings_as_classes,
)
from critickit.information.views.reduction import reduced
from critickit.report import Report

#: A smaller class of the given variable is scaled by the spread within all classes.
FEWEST_TO_SCALE = 20

Reader = Callable[[str, tuple[Column, ...], tuple[Column, ...], EstimateOptions], Variable]


@dataclass(frozen=True, eq=False)
class Sample:
    """The prepared data of an estimate: all that does not depend on k or the estimator."""

    #: x, y and perhaps the given variable.
    variables: Sequence[Variable]
    joint: JointSpace
    index: SampleIndex
    #: How the rows were read and chosen. `Treatment` says what was done to the variables.
    report: Report
    #: The arguments as they came: with every row, and before any lag.
    inputs: Inputs
    lag: int = 0
    past: int = 0
    #: For each lagged column, by name: the original position of each row's value.
    sources: Mapping[Hashable, Ints] = field(default_factory=dict)
    #: Where the series were differenced: the joint space of their original levels.
    levels: JointSpace | None = None

    def positions_in(self, name: Hashable, rows: Ints | Bools) -> Ints:
        """Where in the user's column these rows' values are."""
        positions = self.index.positions[rows]
        return self.sources[name][positions] if name in self.sources else positions

    @property
    def x(self) -> Variable:
        return self.variables[0]

    @property
    def y(self) -> Variable:
        return self.variables[1]

    @property
    def given(self) -> Variable | None:
        return self.variables[2] if self.variables[2:] else None

    @property
    def numeric(self) -> list[Variable]:
        """The variables in which distances are measured."""
        if self.x.constant or self.y.constant:
            return []
        return [each for each in self.variables if each.numbers]

    @property
    def title(self) -> str:
        condition = f" | {self.given.name}" if self.given else ""
        return f"I({self.x.name}; {self.y.name}{condition})"

    def stretch(self, variable: Variable) -> Floats:
        """The factors by which each row's numbers were rescaled within its given class."""
        space, z = spaces_of([variable])[0], self.joint.z
        if z is None or not scales_each_class(z, variable.options):
            return np.ones(space.numbers.shape)
        return _stretch(space.numbers, z.cells)


def prepare(
    inputs: Inputs,
    sides: Sides,
    index: SampleIndex,
    options: EstimateOptions,
    report: Report,
    dependence: Dependence | None = None,
    read: Reader = Variable.read,
) -> Sample:
    """Build a sample from the complete rows of ``index``. ``read`` may be a cached reader."""
    variables = _variables(sides, options, read)
    if (kept := _with_classmates(variables, report)) is not None:
        index = replace(index, positions=index.positions[kept])
        dependence = dependence and dependence.take(kept)
        variables = _variables(on_rows(sides, kept), options, read)
    variables = reduced(variables, dependence)
    report.notes.extend(dependence.notes if dependence else ())
    return Sample(
        variables, join(variables, spaces_of(variables), dependence), index, report, inputs
    )


def join(
    variables: Sequence[Variable], spaces: Sequence[Space], dependence: Dependence | None
) -> JointSpace:
    """Combine the spaces of x, y and any given variable into a `JointSpace`."""
    x, y = variables[:2]
    if x.constant or y.constant:  # plain counts give exactly 0
        return JointSpace(Space.of_classes(x.classes), Space.of_classes(y.classes))
    window, corrected = dependence.window if dependence else None, not x.options.textbook
    if len(spaces) == 2:
        return JointSpace(spaces[0], spaces[1], None, window, dependence, corrected)
    across, up, z = spaces
    if scales_each_class(z, x.options):
        across, up = (
            Space(side.numbers * _stretch(side.numbers, z.cells), side.classes)
            for side in (across, up)
        )
    # Either side may be permuted for the null, but a smooth trend is fitted better than steps.
    permutable = "x" * (not x.coarse) + "y" * (not y.coarse) or "x"
    raw = None
    if z.dimensions and x.options.scaling == "normal":
        raw = {letter: each.standardised for letter, each in zip("xyz", variables, strict=True)}
    return JointSpace(across, up, z, window, dependence, corrected, permutable, raw)


def scales_each_class(z: Space, options: EstimateOptions) -> bool:
    """Whether z has only classes, and each is scaled apart as if it were estimated alone."""
    return options.scale is not None and z.classes is not None and not z.dimensions


def _variables(sides: Sides, options: EstimateOptions, read: Reader) -> list[Variable]:
    columns: Sides = {}
    labels: Sides = {}
    for name, side in sides.items():
        # The past of y is given, and holds classes if y does.
        argument, like = ("given", "y") if name == "past" else (name, name)
        columns.setdefault(argument, []).extend(side)
        labels.setdefault(argument, []).extend(c for c in side if is_label(c, like, options))
    return with_ratings_as_classes(
        [read(name, tuple(columns[name]), tuple(labels[name]), options) for name in columns]
    )


def _with_classmates(variables: Sequence[Variable], report: Report) -> Ints | None:
    """The rows that Ross's estimator can use, if not all. One with no classmate has no radius."""
    x, y, *given = variables
    if x.constant or y.constant:
        return None
    _refuse_unusable_classes(variables)
    if given or x.discrete == y.discrete:
        return None
    labels = x if x.discrete else y
    if not (lone := np.bincount(labels.classes)[labels.classes] == 1).any():
        return None
    report.note(
        f"Left out {counted(int(lone.sum()), 'row')} alone in a class of {labels.name!r}, and so "
        "without a neighbour."
    )
    return np.flatnonzero(~lone)


def _stretch(numbers: Floats, classes: Ints) -> Floats:
    """For each row and column, the whole standard deviation over that within the row's class."""
    sizes = np.bincount(classes)
    stretch = np.ones(numbers.shape)
    for place, values in enumerate(numbers.T):
        means = np.bincount(classes, values) / sizes.clip(min=1)
        squares = np.bincount(classes, (values - means[classes]) ** 2)
        pooled = squares.sum() / len(values)
        variance = np.where(sizes >= FEWEST_TO_SCALE, squares / sizes.clip(min=1), pooled)
        relative = np.sqrt(variance / values.var())
        # Within a class the column may be constant, but for its jitter.
        stretch[:, place] = 1 / np.where(relative > 100 * JITTER, relative, 1)[classes]
    return stretch


def _refuse_unusable_classes(variables: Sequence[Variable]) -> None:
    for each in variables:
        if each.labels and np.bincount(spaces_of([each])[0].cells).max() == 1:
            names = ", ".join(str(column.name) for column in each.labels)
            raise ValueError(
                f"The labels in {each.argument} ({each.name if each.discrete else names!r}) are "
                "all different, so they tell nothing. Use labels that repeat."
            )
