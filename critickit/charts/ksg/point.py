"""The chosen row's strips, neighbours and counted rows, as datasets for the charts."""

from typing import Any

import numpy as np

from critickit.charts.ksg.axes import Axis
from critickit.charts.ksg.parts import Content, framed
from critickit.charts.ksg.rulers import Ruler, blank_ruler, named_ruler, number_ruler
from critickit.charts.ksg.scene import Scene, thinned
from critickit.core.arrays import Floats, Ints
from critickit.information.explanation.neighbourhood import Neighbourhood, Strip
from critickit.information.explanation.words import Words, explanation

#: The close-up reaches this many times as far as the box.
ZOOM = 2.4
MOST_NEAR = 400
#: A longer name gives way to the variable's letter in the close-up's titles.
LONGEST_NAME = 12
#: In pixels. Fixed, so that the close-up keeps its size from one point to the next.
NEAR_LEFT = 58
#: Where the close-up puts the row's own class, the strip's edge, and the other classes.
SAME, EDGE, OTHER = 0.2, 0.4, 0.75
UNITS = {"std": " (s.d.)", "rank": " (share of rows)", None: ""}

NO_POINT = framed("distances", blank_ruler(), blank_ruler(), left=NEAR_LEFT) | Content(
    {name: {} for name in ("box", "marks", "near", "near_box", "chosen")}
)


def shown_point(scene: Scene, position: int | None, marked: Ints) -> tuple[Content, Words | None]:
    """The row at this position, drawn and in words. ``marked`` holds positions too."""
    if (row := scene.row_at(position)) is None:
        return NO_POINT, None
    around = Neighbourhood(scene.estimate, scene.sides, row)
    (content, samples), words = _content(scene, around, marked), explanation(around)
    words["remarks"] += samples
    return content, words


def _content(scene: Scene, around: Neighbourhood, marked: Ints) -> tuple[Content, list[str]]:
    """With a sentence for each chart that draws only a sample."""
    row, x, y = around.row, around.strips["x"], around.strips["y"]
    counted = {role: np.flatnonzero(rows) for role, rows in around.counted.items()}
    counted.pop("in_both", None)  # the two lozenges cross on these
    drawn = {role: thinned(rows) for role, rows in counted.items()}
    rows = np.unique(np.concatenate([*drawn.values(), around.neighbours, [row]]))
    marks = {
        "x": scene.x.places[rows],
        "y": scene.y.places[rows],
        **{role: np.isin(rows, each) for role, each in drawn.items()},
        **_roles(scene, around, rows),
    }
    box = _box(_span(scene.x, x, row), _span(scene.y, y, row))
    content = Content(
        {"box": box, "marks": marks, "chosen": scene.rows(np.array([row]))},
        {"edge_dashes": [] if around.edge_counts else [4, 3]},
    )
    whole = all(len(drawn[role]) == len(counted[role]) for role in counted)
    close_up, all_near = _close_up(scene, around, marked)
    samples = ["Only a sample of the counted rows is drawn; the counts are exact."] * (not whole)
    samples += ["The close-up draws a sample of its rows."] * (whole and not all_near)
    return content | close_up, samples


def _close_up(scene: Scene, around: Neighbourhood, marked: Ints) -> tuple[Content, bool]:
    if "distances" not in scene.parts:
        return Content({"near": {}, "near_box": {}}), True
    row, strips = around.row, [around.strips["x"], around.strips["y"]]
    visible = around.counted.get("in_z", around.others)
    reach = ZOOM * max(strip.reach for strip in strips) or _to_next_value(strips)
    for strip in strips:
        if strip.side.has_numbers:
            visible = visible & (strip.distances <= reach)
    near = np.flatnonzero(visible)
    rows = np.union1d(thinned(near, MOST_NEAR), [*around.neighbours, row]).astype(np.intp)

    marks = _roles(scene, around, rows) | {"brushed": np.isin(scene.index.positions[rows], marked)}
    marks |= {role: counted[rows] for role, counted in around.counted.items()}
    rulers: list[Ruler] = []
    for letter, axis, strip in zip("xy", (scene.x, scene.y), strips, strict=True):
        name = strip.side.variable.name
        name = name if len(name) <= LONGEST_NAME else letter
        if strip.side.has_numbers:
            marks[letter] = strip.side.apart(row, rows)
            unit = UNITS[scene.estimate.options.scale]
            rulers.append(number_ruler(0, reach, f"|Δ {name}|{unit}", brief=True))
        else:
            # Spread as in the lanes, so that they can be counted.
            spread = 0.4 * (axis.places[rows] - np.rint(axis.places[rows]))
            marks[letter] = np.where(strip.inside[rows], SAME, OTHER) + spread
            rulers.append(named_ruler((0, 1), [SAME, OTHER], ["same", "other"], f"class of {name}"))
    box = _box(*((0, strip.reach if strip.side.has_numbers else EDGE) for strip in strips))
    content = framed("distances", *rulers, left=NEAR_LEFT)
    return content | Content({"near": marks, "near_box": box}), len(near) <= MOST_NEAR


def _to_next_value(strips: list[Strip]) -> float:
    """How far the close-up reaches when the box has no size: past the nearest other value."""
    gaps = [
        apart.min()
        for strip in strips
        if (
            apart := strip.distances[
                np.isfinite(strip.distances) & (strip.distances > strip.side.blur)
            ]
        ).size
    ]
    return ZOOM * float(max(gaps, default=0.5))


def _span(axis: Axis, strip: Strip, row: int) -> tuple[float, float]:
    return axis.strip(row, strip.reach / strip.side.gain[row, 0] if strip.side.has_numbers else 0)


def _roles(scene: Scene, around: Neighbourhood, rows: Ints) -> dict[str, Any]:
    return {
        "position": scene.index.positions[rows],
        "neighbour": np.isin(rows, around.neighbours),
        "chosen": rows == around.row,
    }


def _box(across: tuple[float, float], up: tuple[float, float]) -> dict[str, Floats]:
    sides = zip(("left", "right", "bottom", "top"), (*across, *up), strict=True)
    return {name: np.array([value], float) for name, value in sides}
