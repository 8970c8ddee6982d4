"""A variable twice over: as the estimator saw it, and in the data's own values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.spaces import Space
from critickit.data.columns import MISSING, Column
from critickit.information.estimate import Estimate
from critickit.information.variables import JITTER, Variable

Letter = Literal["x", "y", "z"]


@dataclass(frozen=True, eq=False)
class Side:
    variable: Variable
    space: Space
    #: Each column of numbers without jitter: in the user's units, or as ranks from 0 to 1.
    plain: Floats
    #: For each row and column, the estimator's distance for one unit of ``plain``.
    gain: Floats

    @property
    def has_numbers(self) -> bool:
        return self.space.dimensions > 0

    @property
    def number_names(self) -> list[str]:
        return [str(column.name) for column in self.variable.numbers]

    @property
    def class_names(self) -> list[str]:
        """Against a constant, even a column of numbers is counted as classes."""
        variable = self.variable
        columns = variable.labels if self.has_numbers else variable.columns
        return [str(column.name) for column in columns if column in own_columns(variable)]

    def apart(self, row: int, rows: Ints) -> Floats:
        """The distances to a row, free of jitter and whatever the classes."""
        distances: Floats = self._differences(row, rows).max(axis=1, initial=0)
        return distances

    def widest(self, row: int, other: int) -> str:
        """The name of the column in which two rows differ most."""
        return self.number_names[self._differences(row, other).argmax()]

    def _differences(self, row: int, rows: Ints | int) -> Floats:
        differences: Floats = np.abs(self.plain[rows] - self.plain[row]) * self.gain[row]
        return differences

    @cached_property
    def blur(self) -> float:
        """More than jitter and rounding together can move a distance."""
        spread = np.ptp(self.space.numbers, axis=0).max(initial=0)
        return float(100 * JITTER * spread + self.rounding)

    @cached_property
    def rounding(self) -> float:
        """More than rounding alone can."""
        return float(8 * np.spacing(np.abs(self.plain * self.gain).max(initial=0)))


def gaps_in(variable: Variable, column: Column) -> Bools:
    """The rows whose value in this column is only a stand-in."""
    marker = variable.markers.get(column)
    return marker.values > 0 if marker else np.zeros(len(column.values), bool)


def own_columns(variable: Variable) -> list[Column]:
    """Without those that only mark another's gaps."""
    return [column for column in variable.columns if column not in variable.markers.values()]


def classes_of(variable: Variable, row: int) -> list[str]:
    """The row's class in each column that has classes, such as "sex = female"."""
    own = own_columns(variable)
    named = [f"{c.name} = {c.text(c.values[row])}" for c in variable.labels if c in own]
    # The coordinates of an embedding share one marker.
    filled = {marker: column for column, marker in reversed(list(variable.markers.items()))}
    return named + [
        f"{column.name} {MISSING if marker.values[row] else 'present'}"
        for marker, column in filled.items()
    ]


def sides_of(estimate: Estimate) -> dict[Letter, Side]:
    problem = estimate.problem
    spaces = {"x": problem.joint.x, "y": problem.joint.y, "z": problem.joint.z}
    letters: tuple[Letter, ...] = ("x", "y", "z")
    return {
        letter: _side(estimate, variable, space)
        for letter, variable in zip(letters, problem.variables, strict=False)
        if (space := spaces[letter]) is not None
    }


def _side(estimate: Estimate, variable: Variable, space: Space) -> Side:
    if not space.dimensions:
        return Side(variable, space, space.numbers, space.numbers)
    stretch = estimate.problem.stretch(variable)
    scaled = space.numbers / stretch
    if estimate.options.scale == "rank":
        return Side(variable, space, scaled, stretch)
    plain = np.column_stack([column.values for column in variable.numbers])
    return Side(variable, space, plain, stretch * np.ptp(scaled, axis=0) / np.ptp(plain, axis=0))
