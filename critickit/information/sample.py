"""From the user's columns to the rows and spaces that an estimator takes."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from critickit.arguments import counted, listed
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.ranks import JITTER
from critickit.core.spaces import Space
from critickit.data.columns import Column
from critickit.data.index import SampleIndex
from critickit.information.inputs import EstimateOptions, Inputs
from critickit.information.joint import JointSpace
from critickit.information.series.dependence import INDEPENDENT, Dependence
from critickit.information.variables import (
    Variable,
    counting_steps,
    is_label,
    spaces_of,
)
from critickit.information.views.reduction import reduced
from critickit.report import Report

#: A smaller class of the given variable is scaled by the spread within all classes.
FEWEST_TO_SCALE = 20
SCALED = {
    "normal": "Replaced each column of numbers by the normal scores of its ranks.",
    "std": "Scaled each column of numbers to a standard deviation of 1.",
    "rank": "Replaced each column of numbers by its ranks, with ties in random order.",
}

Reader = Callable[[str, tuple[Column, ...], tuple[Column, ...], EstimateOptions], Variable]


@dataclass(frozen=True, eq=False)
class Sample:
    """All that does not depend on k or the estimator."""

    x: Variable
    y: Variable
    given: Variable | None
    joint: JointSpace
    index: SampleIndex
    report: Report
    #: The arguments as they came: with every row, and before any lag.
    inputs: Inputs
    lag: int = 0
    past: int = 0
    #: By a lagged column's name: for each position, the one at which its value stands.
    sources: Mapping[Hashable, Ints] = field(default_factory=dict)
    #: Where series are compared by their changes: their levels.
    levels: JointSpace | None = None

    def positions_in(self, name: Hashable, rows: Ints | Bools) -> Ints:
        """Where in the user's column these rows' values are."""
        positions = self.index.positions[rows]
        return self.sources[name][positions] if name in self.sources else positions

    @property
    def variables(self) -> list[Variable]:
        return [self.x, self.y, self.given] if self.given else [self.x, self.y]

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
        """By how much each row's numbers were multiplied, to scale each given class by itself."""
        space, z = spaces_of([variable])[0], self.joint.z
        if z is None or not scales_each_class(z, variable.options):
            return np.ones(space.numbers.shape)
        return _stretch(space.numbers, z.cells)


def prepare(
    inputs: Inputs,
    index: SampleIndex,
    options: EstimateOptions,
    report: Report,
    read: Reader = Variable.read,
    dependence: Dependence = INDEPENDENT,
) -> Sample:
    """On these complete rows. A caller with many pairs passes a ``read`` that remembers."""
    variables = _variables(inputs, index.positions, options, read)
    if (kept := _with_classmates(variables, report)) is not None:
        index = replace(index, positions=index.positions[kept])
        if related := dependence.related:
            window = dependence.window and dependence.window.take(kept)
            dependence = replace(dependence, related=related.take(kept), window=window)
        variables = _variables(inputs, index.positions, options, read)

    x, y, *given = variables = reduced(variables, dependence.window, dependence.blocks)
    joint = join(variables, spaces_of(variables))
    if dependence and not (x.constant or y.constant):
        joint = replace(joint, window=dependence.window, dependence=dependence)
    report.notes.extend(dependence.notes)
    report.notes.extend(Treatment.of(variables).notes())
    return Sample(x, y, given[0] if given else None, joint, index, report, inputs)


def join(variables: Sequence[Variable], spaces: Sequence[Space]) -> JointSpace:
    """x, y and perhaps the given variable, from their spaces."""
    x, y = variables[:2]
    if x.constant or y.constant:  # plain counts give exactly 0
        return JointSpace(Space.of_classes(x.classes), Space.of_classes(y.classes))
    corrected = not x.options.textbook
    if len(spaces) == 2:
        return JointSpace(spaces[0], spaces[1], corrected=corrected)
    across, up, z = spaces
    if scales_each_class(z, x.options):
        across, up = (
            Space(side.numbers * _stretch(side.numbers, z.cells), side.classes)
            for side in (across, up)
        )
    # The null is the same whichever is drawn anew, and a smooth trend is fitted better than steps.
    permuted: Literal["x", "y"] = "y" if x.coarse and not y.coarse else "x"
    raw = None
    if z.dimensions and x.options.scaling == "normal":
        raw = {letter: each.standardised for letter, each in zip("xyz", variables, strict=True)}
    return JointSpace(across, up, z, permuted=permuted, corrected=corrected, raw=raw)


def scales_each_class(z: Space, options: EstimateOptions) -> bool:
    """Given classes alone, the estimate is the mean of those that each class would get."""
    return options.scale is not None and z.classes is not None and not z.dimensions


@dataclass(frozen=True)
class Treatment:
    """What was done to the variables. Many estimates can add theirs up, and share their notes."""

    sentences: tuple[str, ...] = ()
    jittered: tuple[Hashable, ...] = ()
    counted: tuple[Hashable, ...] = ()

    @classmethod
    def of(cls, variables: Sequence[Variable]) -> "Treatment":
        notes = [note for each in variables for note in each.notes]
        if variables[0].constant or variables[1].constant:
            return cls(tuple(notes))
        notes += [each.view for each in variables if each.view]
        options = variables[0].options
        if all(each.labels for each in variables[:2]) and not options.textbook:
            notes.append("Corrected for what chance adds where both sides hold classes.")
        if any(each.numbers for each in variables) and options.scaling:
            notes.append(SCALED[options.scaling])
            if variables[2:] and variables[2].discrete and not variables[2].constant:
                notes.append(
                    f"Scaled the numbers again within each class of {variables[2].name!r}."
                )
        notes += [
            f"Took {each.name!r} as discrete, with {each.classes.max() + 1:,} classes."
            if each.discrete
            else f"Encoded {listed(column.name for column in each.labels)} as classes, so that "
            "neighbours are sought within each."
            for each in variables
            if each.labels and not (each.constant or each.ratings)
        ]
        jittered = tuple(column.name for each in variables for column in each.jittered)
        counted = tuple(column.name for each in variables for column in each.ratings)
        return cls(tuple(notes), jittered, counted)

    @classmethod
    def joined(cls, parts: Sequence["Treatment"]) -> "Treatment":
        return cls(
            tuple(note for each in parts for note in each.sentences),
            tuple(name for each in parts for name in each.jittered),
            tuple(name for each in parts for name in each.counted),
        )

    def notes(self) -> list[str]:
        notes = []
        if self.counted:
            notes.append(
                f"Counted the values of {listed(dict.fromkeys(self.counted))} as classes, where "
                "only ratings or the lines of a grid take part: discrete=None keeps them numbers."
            )
        if self.jittered:
            notes.append(
                f"Broke the ties in {listed(dict.fromkeys(self.jittered))} with seeded jitter of "
                f"{JITTER:g} standard deviations."
            )
        return [*notes, *dict.fromkeys(self.sentences)]


def _variables(
    inputs: Inputs, rows: Ints, options: EstimateOptions, read: Reader
) -> list[Variable]:
    columns: dict[str, list[Column]] = {}
    labels: dict[str, list[Column]] = {}
    for name, whole in inputs.columns.items():
        # The past of y is given, and holds classes if y does.
        argument, like = ("given", "y") if name == "past" else (name, name)
        kept = whole if len(rows) == len(inputs.index) else [each.take(rows) for each in whole]
        columns.setdefault(argument, []).extend(kept)
        labels.setdefault(argument, []).extend(c for c in kept if is_label(c, like, options))
    return counting_steps(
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
