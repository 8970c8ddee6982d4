"""One row's neighbourhood, found by comparing every row's distance with the radius."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.ksg import NO_ROW
from critickit.core.ranks import JITTER, normal_scores
from critickit.core.spaces import Space
from critickit.data.columns import MISSING, Column
from critickit.data.formatting import visible
from critickit.information.estimate import Estimate
from critickit.information.variables import Variable

Letter = Literal["x", "y", "z"]


@dataclass(frozen=True, eq=False)
class Side:
    variable: Variable
    space: Space
    #: Each column of numbers without jitter: as normal scores, ranks, or in the user's units.
    plain: Floats
    #: For each row and column, the estimator's distance for one unit of ``plain``.
    gain: Floats

    @property
    def has_numbers(self) -> bool:
        return self.space.dimensions > 0

    @property
    def number_names(self) -> list[str]:
        return [visible(column.name) for column in self.variable.numbers]

    @property
    def class_names(self) -> list[str]:
        """The names of the class columns, which include numeric ones if x or y is constant."""
        variable = self.variable
        columns = variable.labels if self.has_numbers else variable.columns
        return [visible(column.name) for column in columns if column in own_columns(variable)]

    def apart(self, row: int, rows: Ints) -> Floats:
        """The distances from ``rows`` to ``row``, ignoring jitter and classes."""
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
        """A bound on how far jitter and rounding together can move a distance."""
        spread = np.ptp(self.space.numbers, axis=0).max(initial=0)
        return float(100 * JITTER * spread + self.rounding)

    @cached_property
    def rounding(self) -> float:
        """A bound on how far rounding alone can move a distance."""
        return float(8 * np.spacing(np.abs(self.plain * self.gain).max(initial=0)))


def gaps_in(variable: Variable, column: Column) -> Bools:
    """The rows whose value in this column was filled in."""
    marker = variable.markers.get(column)
    return marker.values > 0 if marker else np.zeros(len(column.values), bool)


def text_at(variable: Variable, column: Column, row: int) -> str:
    """A row's value as the user has it, and never what was filled in."""
    return MISSING if gaps_in(variable, column)[row] else column.text(column.values[row])


def own_columns(variable: Variable) -> list[Column]:
    """The user's columns, without the missing-value indicators."""
    return [column for column in variable.columns if column not in variable.markers.values()]


def classes_of(variable: Variable, row: int) -> list[str]:
    """The row's class in each column that has classes, such as "sex = female"."""
    labels = [column for column in variable.labels if column in own_columns(variable)]
    # The coordinates of an embedding share one marker.
    filled = {marker: column for column, marker in reversed(list(variable.markers.items()))}
    return [f"{visible(column.name)} = {text_at(variable, column, row)}" for column in labels] + [
        f"{visible(column.name)} {MISSING if marker.values[row] else 'present'}"
        for marker, column in filled.items()
        if column not in labels
    ]


def sides_of(estimate: Estimate) -> dict[Letter, Side]:
    sample = estimate.sample
    spaces = {"x": sample.joint.x, "y": sample.joint.y, "z": sample.joint.z}
    letters: tuple[Letter, ...] = ("x", "y", "z")
    return {
        letter: _side(estimate, variable, space)
        for letter, variable in zip(letters, sample.variables, strict=False)
        if (space := spaces[letter]) is not None
    }


def _side(estimate: Estimate, variable: Variable, space: Space) -> Side:
    if not space.dimensions:
        return Side(variable, space, space.numbers, space.numbers)
    stretch = estimate.sample.stretch(variable)
    scaled = space.numbers / stretch
    if estimate.options.scale == "rank":
        return Side(variable, space, scaled, stretch)
    plain = np.column_stack([column.values for column in variable.numbers])
    if estimate.options.scaling == "normal":
        return Side(variable, space, np.apply_along_axis(normal_scores, 0, plain), stretch)
    return Side(variable, space, plain, stretch * np.ptp(scaled, axis=0) / np.ptp(plain, axis=0))


Membership = Literal["neighbour", "in_x", "in_y", "in_z", "in_both"]

#: For each count of a result: the marks that show it, and the sides in which a row must be near.
COUNTS: dict[str, tuple[Membership, tuple[Letter, ...]]] = {
    "n_x": ("in_x", ("x",)),
    "n_y": ("in_y", ("y",)),
    "n_xy": ("in_both", ("x", "y")),
    "n_xz": ("in_x", ("x", "z")),
    "n_yz": ("in_y", ("y", "z")),
    "n_z": ("in_z", ("z",)),
    "n_xyz": ("in_both", ("x", "y", "z")),
}


@dataclass(frozen=True, eq=False)
class Strip:
    """The rows that are near the chosen one in a single variable."""

    side: Side
    distances: Floats  # as the estimator saw them; infinite to another class
    radius: float
    #: The radius without jitter: 0 where the neighbours all have the chosen row's values.
    reach: float
    inside: Bools


@dataclass(frozen=True)
class Tie:
    """A count that takes some of the rows that lie exactly on its edge."""

    count: str
    inside: int
    on_edge: int
    taken: int


class Neighbourhood:
    def __init__(self, estimate: Estimate, sides: dict[Letter, Side], row: int) -> None:
        self.estimate, self.row = estimate, row
        local, joint = estimate.local, estimate.sample.joint
        self.edge_counts = estimate.method in ("ksg2", "ross", "counts")
        self.neighbours: Ints = local.neighbours[row][local.neighbours[row] != NO_ROW]
        self.counts = {name: int(values[0, row]) for name, values in local.counts.items()}
        self.strips = self._strips(sides)
        #: The other rows, but for those in the Theiler window.
        self.others: Bools = np.arange(len(joint)) != row
        if joint.window:
            self.others &= ~joint.window.covers(row, slice(None))
        self.counted: dict[Membership, Bools] = {
            COUNTS[name][0]: np.logical_and.reduce(
                [self.others, *(strip.inside for strip in self._strips_of(name))]
            )
            for name in self.counts
        }

    @cached_property
    def cell_size(self) -> int:
        """The number of rows that share all this row's classes, itself included."""
        same = [np.isfinite(strip.distances) for strip in self.strips.values()]
        return int(np.logical_and.reduce(same).sum())

    def ties(self) -> list[Tie]:
        """The counts that differ from what the data's own values would give."""
        ties = [self._tie(name) for name in self.counts if self.neighbours.size]
        return [tie for tie in ties if tie.taken != tie.on_edge * self.edge_counts]

    def split_by_rank(self, letter: Letter) -> int:
        """Count the rows that random ranking put outside a strip, despite ties with rows in it."""
        strip = self.strips[letter]
        if not strip.side.has_numbers:
            return 0
        rows = np.flatnonzero(self.others & np.isfinite(strip.distances) & ~strip.inside)
        for column in strip.side.variable.numbers:
            within, values = column.values[strip.inside], column.values[rows]
            rows = rows[(values >= within.min()) & (values <= within.max())]
        return len(rows)

    def _strips(self, sides: dict[Letter, Side]) -> dict[Letter, Strip]:
        local, row = self.estimate.local, self.row
        radii = dict.fromkeys(sides, local.radius[0, row])
        reaches = {
            letter: side.apart(row, self.neighbours).max(initial=0)
            for letter, side in sides.items()
        }
        if self.estimate.method == "ksg2":
            radii = {"x": local.radius_x[0, row], "y": local.radius_y[0, row]}
        else:
            reaches = dict.fromkeys(sides, max(reaches.values()))
        strips = {}
        for letter, side in sides.items():
            distances, radius = side.space.distances(row), float(radii[letter])
            closed = self.edge_counts or not side.has_numbers
            inside = distances <= radius if closed else distances < radius
            strips[letter] = Strip(side, distances, radius, float(reaches[letter]), inside)
        return strips

    def _strips_of(self, count: str) -> list[Strip]:
        return [self.strips[letter] for letter in COUNTS[count][1]]

    def _tie(self, count: str) -> Tie:
        strips = self._strips_of(count)
        blur = max(strip.side.blur for strip in self.strips.values())
        near = [strip.distances <= strip.radius + blur for strip in strips]
        rows = np.flatnonzero(np.logical_and.reduce([self.others, *near]))
        on_edge = np.zeros(len(rows), bool)
        beyond = np.zeros(len(rows), bool)
        for strip in strips:
            if strip.side.has_numbers:
                apart = strip.side.apart(self.row, rows)
                equal = np.isclose(apart, strip.reach, rtol=1e-8, atol=strip.side.rounding)
                on_edge |= equal
                beyond |= ~equal & (apart > strip.reach)
        edge = rows[on_edge & ~beyond]
        taken = int(self.counted[COUNTS[count][0]][edge].sum())
        return Tie(count, self.counts[count] - taken, len(edge), taken)
