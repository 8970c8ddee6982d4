"""From the user's columns to points that an estimator can take."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from critickit.core.arrays import Ints
from critickit.core.neighbours import Window
from critickit.information.inputs import Inputs, Table
from critickit.information.options import Options
from critickit.information.points import Points, has_classmate
from critickit.information.variables import (
    Variable,
    class_codes,
    is_constant,
    is_discrete,
    make_variable,
    scaled_points,
    variable_name,
)
from critickit.report import Report
from critickit.samples.columns import Column
from critickit.samples.index import SampleIndex
from critickit.samples.missing import complete_rows


@dataclass(frozen=True, eq=False)
class Problem:
    """All that does not depend on k or the estimator."""

    x: Variable
    y: Variable
    given: Variable | None
    points: Points
    index: SampleIndex
    lone_rows: int  # dropped for having no classmate
    table: Table | None
    report: Report

    @property
    def variables(self) -> list[Variable]:
        return [self.x, self.y, self.given] if self.given else [self.x, self.y]

    @property
    def numeric(self) -> list[Variable]:
        """The variables in which distances are measured."""
        if len(self.points.classes) == 2:
            return []
        return [each for each in self.variables if not (each.discrete or each.constant)]

    @property
    def title(self) -> str:
        condition = f" | {self.given.name}" if self.given else ""
        return f"I({self.x.name}; {self.y.name}{condition})"


def prepare(inputs: Inputs, options: Options, report: Report) -> Problem:
    every_column = [column for columns in inputs.columns.values() for column in columns]
    index = SampleIndex.keeping(inputs.index, complete_rows(every_column, options.missing, report))
    sides = _keep(inputs.columns, index.positions)

    varying = [name for name, columns in sides.items() if not all(map(is_constant, columns))]
    discrete = [name for name in sides if is_discrete(name, sides[name], options)]
    complete = len(index)
    if {"x", "y"} <= set(varying):
        labels = {name: sides[name] for name in discrete if name in varying}
        _refuse_unusable_classes(labels, "given" in sides, options)
        if len(labels) == 1:
            kept = np.flatnonzero(has_classmate(class_codes(*labels.values())))
            sides, index = _keep(sides, kept), SampleIndex(index.given, index.positions[kept])

    x, y, *given = (make_variable(name, sides[name], name in discrete, report) for name in sides)
    if x.constant or y.constant:
        points = Points(x.classes, y.classes)  # plain counts give exactly 0
    else:
        points = _points([x, y, *given], index, options, report)
    lone = complete - len(index)
    return Problem(x, y, given[0] if given else None, points, index, lone, inputs.table, report)


def _keep(sides: dict[str, list[Column]], rows: Ints) -> dict[str, list[Column]]:
    return {name: [column.take(rows) for column in columns] for name, columns in sides.items()}


def _points(
    variables: list[Variable], index: SampleIndex, options: Options, report: Report
) -> Points:
    numeric = [each for each in variables if not (each.discrete or each.constant)]
    matrices = scaled_points(numeric, options, report)
    arrays: dict[Variable, Any] = dict(zip(numeric, matrices, strict=True))
    for each in variables:
        if each.constant:
            arrays[each] = np.zeros((len(index), 1))
        elif each.discrete:
            arrays[each] = each.classes
            report.note(f"Took {each.name!r} as discrete, with {each.classes.max() + 1:,} classes.")
    x, y, *given = (arrays[each] for each in variables)
    # Positions, so that a dropped row still takes up its place in time.
    window = Window(index.positions, options.theiler) if options.theiler else None
    return Points(x, y, given[0] if given else None, window)


def _refuse_unusable_classes(
    labels: dict[str, list[Column]], conditional: bool, options: Options
) -> None:
    for argument, columns in labels.items():
        subject = f"{argument} ({variable_name(argument, columns)!r})"
        if conditional or options.theiler:
            raise ValueError(
                f"{'given' if conditional else 'theiler'}= has no formula for a discrete "
                f"variable, which {subject} is. Pass discrete=None to take its classes as numbers."
            )
        if not has_classmate(class_codes(columns)).any():
            raise ValueError(
                f"The labels in {subject} are all different, so they tell nothing. Use labels "
                "that repeat, or numbers with discrete=None."
            )
