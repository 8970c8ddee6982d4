"""One row's neighbourhood: which rows each strip counts, and where to draw them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from critickit.charts.ksg.assembly import Content
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.ksg import NO_ROW
from critickit.core.neighbours import max_distance
from critickit.information.variables import Variable
from critickit.widgets.ksg.axes import Ruler, number_ruler, ruler
from critickit.widgets.ksg.scene import Scene, thinned

#: The distance view reaches this many times as far as the box.
ZOOM = 2.4
MOST_NEAR = 400
#: Where the distance view puts the row's own class, the strip's edge, and the other classes.
SAME, EDGE, OTHER = 0.1, 0.4, 0.75
NOTHING = Content({name: {} for name in ("box", "marks", "near", "near_box", "chosen")})


@dataclass(frozen=True, eq=False)
class Strip:
    variable: Variable
    by_class: bool
    distances: Floats  # from the chosen row; 0 or 1 for classes
    radius: float
    inside: Bools  # in this variable alone


class Neighbourhood:
    """Found by comparing every row's distance with the radius, as the definition does."""

    def __init__(self, scene: Scene, row: int) -> None:
        self.scene, self.row = scene, row
        problem, local = scene.estimate.problem, scene.estimate.local
        points = problem.points
        self.edge_counts = scene.estimate.method not in ("ksg1", "conditional")
        self.x = self._strip(problem.x, points.x, local.radius_x[0, row])
        self.y = self._strip(problem.y, points.y, local.radius_y[0, row])
        self.neighbours: Ints = local.neighbours[row][local.neighbours[row] != NO_ROW]

        self.eligible = np.ones(len(points), bool)
        self.eligible[row] = False
        if points.window:
            self.eligible &= ~points.window.covers(row, slice(None))
        self._visible = self.eligible.copy()
        if problem.given and points.z is not None:
            self.eligible &= self._strip(problem.given, points.z, self.x.radius).inside
            self._visible = self.eligible.copy()
            self._visible[self.neighbours] = True
        self.counted = {
            "in_x": self.eligible & self.x.inside,
            "in_y": self.eligible & self.y.inside,
        }
        if points.z is not None:
            self.counted["in_z"] = self.eligible
        counted_rows = [np.flatnonzero(counted) for counted in self.counted.values()]
        self._drawn = dict(zip(self.counted, map(thinned, counted_rows), strict=True))
        self.all_drawn = sum(map(len, self._drawn.values())) == sum(map(len, counted_rows))

    def content(self) -> Content:
        scene, row = self.scene, self.row
        rows = np.unique(np.concatenate([*self._drawn.values(), self.neighbours, [row]]))
        marks = {
            "x": scene.x.places[rows],
            "y": scene.y.places[rows],
            **{role: np.isin(rows, drawn) for role, drawn in self._drawn.items()},
            **self._roles(rows),
        }
        box = _box(scene.x.strip(row, self.x.radius), scene.y.strip(row, self.y.radius))
        return self._close_up() | Content(
            {"box": box, "marks": marks, "chosen": scene.rows(np.array([row]))},
            {"edge_dashes": [] if self.edge_counts else [4, 3]},
        )

    def tied_at_edge(self, strip: Strip) -> int:
        """Rows that were not counted, though their values equal those of counted rows."""
        counted = np.flatnonzero(self.eligible & strip.inside)
        if strip.by_class or not any(strip.variable.repeats):
            return 0
        among = self.eligible & ~strip.inside
        for column in strip.variable.columns:
            values = column.values[np.append(counted, self.row)]
            among &= (column.values >= values.min()) & (column.values <= values.max())
        return int(among.sum())

    def _strip(self, variable: Variable, points: Any, radius: float) -> Strip:
        if points.ndim == 1:
            same = points == points[self.row]
            return Strip(variable, True, 1.0 - same, 0.0, same)
        distances = max_distance(points, points[self.row])
        inside = distances <= radius if self.edge_counts else distances < radius
        return Strip(variable, False, distances, radius, inside)

    def _roles(self, rows: Ints) -> dict[str, Any]:
        return {
            "position": self.scene.index.positions[rows],
            "neighbour": np.isin(rows, self.neighbours),
            "chosen": rows == self.row,
        }

    def _close_up(self) -> Content:
        reach = ZOOM * max(self.x.radius, self.y.radius) or 1.0
        near = self._visible.copy()
        for strip in (self.x, self.y):
            near &= strip.by_class or strip.distances <= reach
        rows = np.union1d(thinned(np.flatnonzero(near), MOST_NEAR), [*self.neighbours, self.row])

        marks = self._roles(rows) | {role: self.counted[role][rows] for role in ("in_x", "in_y")}
        rulers: dict[str, Ruler] = {}
        spans = []
        for side, strip in (("x", self.x), ("y", self.y)):
            if strip.by_class:
                marks[side] = np.where(strip.inside[rows], SAME, OTHER)
                rulers[f"near_{side}"] = ruler((0, 1), [SAME, OTHER], ["same", "other"], "class")
            else:
                marks[side] = strip.distances[rows]
                rulers[f"near_{side}"] = number_ruler(0, reach, f"|Δ{side}|{self._unit}", ticks=3)
            spans.append((0, EDGE if strip.by_class else strip.radius))
        return Content({"near": marks, "near_box": _box(*spans)}, rulers)

    @property
    def _unit(self) -> str:
        scale = self.scene.estimate.options.scale
        return {"std": ", in standard deviations", "rank": ", in share of rows", None: ""}[scale]


def _box(across: tuple[float, float], up: tuple[float, float]) -> dict[str, Floats]:
    sides = zip(("left", "right", "bottom", "top"), (*across, *up), strict=True)
    return {name: np.array([value], float) for name, value in sides}
