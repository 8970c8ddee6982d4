"""One row's neighbourhood, found by comparing every row's distance with the radius."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.ksg import NO_ROW
from critickit.information.estimate import Estimate
from critickit.information.explanation.sides import Letter, Side

Role = Literal["neighbour", "in_x", "in_y", "in_z", "in_both"]

#: For each count of a result: the marks that show it, and the sides in which a row must be near.
COUNTS: dict[str, tuple[Role, tuple[Letter, ...]]] = {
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
        local, joint = estimate.local, estimate.problem.joint
        self.edge_counts = estimate.method in ("ksg2", "ross", "counts")
        self.neighbours: Ints = local.neighbours[row][local.neighbours[row] != NO_ROW]
        self.counts = {name: int(values[0, row]) for name, values in local.counts.items()}
        self.strips = self._strips(sides)
        #: The other rows, but for those in the Theiler window.
        self.others: Bools = np.arange(len(joint)) != row
        if joint.window:
            self.others &= ~joint.window.covers(row, slice(None))
        self.counted: dict[Role, Bools] = {
            COUNTS[name][0]: np.logical_and.reduce(
                [self.others, *(strip.inside for strip in self._strips_of(name))]
            )
            for name in self.counts
        }

    @cached_property
    def cell_size(self) -> int:
        """The rows that have all this row's classes, itself among them."""
        same = [np.isfinite(strip.distances) for strip in self.strips.values()]
        return int(np.logical_and.reduce(same).sum())

    def ties(self) -> list[Tie]:
        """The counts that differ from what the data's own values would give."""
        ties = [self._tie(name) for name in self.counts if self.neighbours.size]
        return [tie for tie in ties if tie.taken != tie.on_edge * self.edge_counts]

    def split_by_rank(self, letter: Letter) -> int:
        """Rows outside a strip of ranks, though their values equal those of rows inside."""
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
