"""The rows around the chosen one, by their distances from it in x and in y."""

from typing import Any

import numpy as np

from critickit.charts.ksg.axes import Axis
from critickit.charts.ksg.parts import Content, box, framed
from critickit.charts.ksg.rulers import Ruler, blank_ruler, named_ruler, number_ruler
from critickit.charts.ksg.scene import Scene, thinned
from critickit.core.arrays import Floats, Ints
from critickit.information.explanation.neighbourhood import Neighbourhood, Strip

#: The close-up reaches this many times as far as the box.
ZOOM = 2.4
MOST_NEAR = 400
#: A longer name gives way to the variable's letter in the titles.
LONGEST_NAME = 14
#: In pixels. Fixed, so that the plot keeps its size from one point to the next.
LEFT = 58
#: The places of the row's own class, the strip's edge, and the other classes.
SAME, EDGE, OTHER = 0.2, 0.4, 0.75
UNITS = {"std": " (s.d.)", "rank": " (share of rows)", None: ""}

NO_CLOSE_UP = framed("distances", blank_ruler(), blank_ruler(), left=LEFT) | Content(
    {"near": {}, "near_box": {}}
)


def close_up(scene: Scene, around: Neighbourhood, marked: Ints) -> tuple[Content, bool]:
    """With whether every row in its reach is drawn."""
    if "distances" not in scene.parts:
        return NO_CLOSE_UP, True
    strips = [around.strips["x"], around.strips["y"]]
    # A box without size would show nothing but jitter.
    reach = ZOOM * (max(strip.reach for strip in strips) or max(map(_to_next_value, strips)) or 1)
    within = [strip.distances <= reach for strip in strips if strip.side.has_numbers]
    near = np.flatnonzero(
        np.logical_and.reduce([around.counted.get("in_z", around.others), *within])
    )
    rows = np.union1d(thinned(near, MOST_NEAR), np.append(around.neighbours, around.row))

    marks: dict[str, Any] = {role: counted[rows] for role, counted in around.counted.items()}
    marks |= scene.roles(around, rows) | {"brushed": np.isin(scene.index.positions[rows], marked)}
    rulers: list[Ruler] = []
    for letter, axis, strip in zip("xy", (scene.x, scene.y), strips, strict=True):
        variable = strip.side.variable
        name = variable.name if len(variable.name) <= LONGEST_NAME else letter
        if strip.side.has_numbers:
            marks[letter] = strip.side.apart(around.row, rows)
            title = f"|Δ {name}|{UNITS[scene.estimate.options.scale]}"
            rulers.append(number_ruler(0, reach, title, brief=True))
        else:
            marks[letter] = _by_class(axis, strip, rows)
            rulers.append(named_ruler((0, 1), [SAME, OTHER], ["same", "other"], f"class of {name}"))
    edges = box(*((0, strip.reach if strip.side.has_numbers else EDGE) for strip in strips))
    content = framed("distances", *rulers, left=LEFT) | Content({"near": marks, "near_box": edges})
    return content, len(near) <= MOST_NEAR


def _by_class(axis: Axis, strip: Strip, rows: Ints) -> Floats:
    """Spread as in their lanes, so that they can be counted."""
    spread = axis.places[rows] - np.rint(axis.places[rows])
    places: Floats = np.where(strip.inside[rows], SAME, OTHER) + EDGE * spread
    return places


def _to_next_value(strip: Strip) -> float:
    """The distance to the nearest value that truly differs, or 0 if there is none."""
    differing = strip.distances[np.isfinite(strip.distances) & (strip.distances > strip.side.blur)]
    return float(differing.min()) if differing.size else 0.0
