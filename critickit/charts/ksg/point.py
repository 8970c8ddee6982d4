"""The chosen row's strips, neighbours and counted rows, as datasets for the charts."""

import numpy as np

from critickit.charts.ksg.axes import Axis
from critickit.charts.ksg.close_up import NO_CLOSE_UP, close_up
from critickit.charts.ksg.parts import Content, box
from critickit.charts.ksg.scene import Scene, thinned
from critickit.core.arrays import Ints
from critickit.information.explanation.neighbourhood import Neighbourhood, Strip
from critickit.information.explanation.words import Words, explanation

NO_POINT = NO_CLOSE_UP | Content({name: {} for name in ("box", "marks", "chosen")})


def shown_point(scene: Scene, position: int | None, marked: Ints) -> tuple[Content, Words | None]:
    """The row at this position, drawn and in words. ``marked`` holds positions too."""
    if (row := scene.row_at(position)) is None:
        return NO_POINT, None
    around = Neighbourhood(scene.estimate, scene.sides, row)
    strips, all_counted = _among_all_rows(scene, around)
    near, all_near = close_up(scene, around, marked)
    words = explanation(around)
    if not (all_counted and all_near):
        where = "the close-up’s" if all_counted else "the counted"
        words["remarks"].append(f"Only a sample of {where} rows is drawn; the counts are exact.")
    return strips | near, words


def _among_all_rows(scene: Scene, around: Neighbourhood) -> tuple[Content, bool]:
    """With whether every counted row is drawn."""
    row = around.row
    counted = {role: np.flatnonzero(rows) for role, rows in around.counted.items()}
    counted.pop("in_both", None)  # the two lozenges cross on these
    drawn = {role: thinned(rows) for role, rows in counted.items()}
    rows = np.unique(np.concatenate([*drawn.values(), around.neighbours, [row]]))
    marks = {
        "x": scene.x.places[rows],
        "y": scene.y.places[rows],
        **{role: np.isin(rows, each) for role, each in drawn.items()},
        **scene.roles(around, rows),
    }
    edges = box(_span(scene.x, around.strips["x"], row), _span(scene.y, around.strips["y"], row))
    content = Content(
        {"box": edges, "marks": marks, "chosen": scene.rows(np.array([row]))},
        {"edge_dashes": [] if around.edge_counts else [4, 3]},
    )
    return content, all(len(drawn[role]) == len(counted[role]) for role in counted)


def _span(axis: Axis, strip: Strip, row: int) -> tuple[float, float]:
    return axis.strip(row, strip.reach / strip.side.gain[row, 0] if strip.side.has_numbers else 0)
