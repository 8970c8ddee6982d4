"""``EstimateView``: the part of a widget that opens an estimate up, point by point."""

from collections import ChainMap
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from critickit.arguments import counted
from critickit.charts.ksg.scene import Scene, shown_point
from critickit.charts.ksg.specs import empty_specs
from critickit.core.arrays import Ints
from critickit.information.estimate import Estimate
from critickit.information.explanation.words import (
    footnotes,
    headline,
    method_name,
    strength,
    views,
)
from critickit.report import Doubt
from critickit.widgets.ksg.protocol import EstimatePackets, Marking, Overview, Point
from critickit.widgets.packets import Reuse
from critickit.widgets.traits import Marks


class Brush(NamedTuple):
    """A brushed range of local MI. It is drawn only while it still matches the marked rows."""

    span: tuple[float, float]
    estimate: Estimate
    marked: Ints


class EstimateView:
    """The view of one estimate, whose `packets` a widget sends. js/src/ksg/view.ts draws it.

    ``shown`` gives the same object for as long as the same estimate is shown.
    """

    def __init__(self, marks: Marks, shown: Callable[[], Estimate | None]) -> None:
        self.marks, self._shown = marks, shown
        self.coloured = False
        self._brush: Brush | None = None
        self._reuse = Reuse()

    def packets(self, estimate: Estimate | None) -> EstimatePackets:
        if estimate is None:
            return {"_parts": empty_specs(), "_overview": None, "_point": None, "_marking": None}
        scene, points = self._reuse(Scene, estimate), self.points(estimate)
        marked, span = len(self.marks.marked), self.span(estimate)
        return {
            "_parts": empty_specs(),
            "_overview": self._reuse(_overview, scene),
            "_point": self._reuse(_point, scene, self.marks.focused, points),
            "_marking": self._reuse(_marking, scene, marked, points, span, self.coloured),
        }

    def points(self, estimate: Estimate) -> Ints:
        """The positions of the points to draw as marked. With a lag, those that use the rows."""
        marked, doubt = self.marks.marked, self.marks.doubt
        return self._reuse(_points_using, estimate, doubt, marked) if doubt else marked

    def undrawn(self, estimate: Estimate) -> Ints:
        """The marked rows that are not drawn as points of their own."""
        index = estimate.sample.index
        drawn = index.positions[index.rows_at(self.points(estimate))]
        return np.setdiff1d(self.marks.marked, drawn)

    def span(self, estimate: Estimate) -> tuple[float, float] | None:
        brush = self._brush
        current = brush and brush.estimate is estimate and brush.marked is self.marks.marked
        return brush.span if brush and current else None

    def scene(self) -> Scene:
        if (estimate := self._shown()) is None:
            raise ValueError("No estimate is open.")
        return self._reuse(Scene, estimate)

    def contents(self) -> list[str]:
        """List the data that a saved page would hold, counted from the view's packets."""
        scene = self.scene()
        packets = self.packets(scene.estimate)
        shown = filter(None, [packets["_overview"], packets["_point"], packets["_marking"]])
        data = ChainMap(*(packet["content"].data for packet in shown))

        def rows_in(*datasets: str) -> int:
            positions = [data[name].get("position", []) for name in datasets]
            return len(np.unique(np.concatenate(positions)))

        total, drawn = len(scene.index), rows_in("rows", "marks", "brushed")
        rows = f"each of {total:,} rows" if drawn == total else f"{drawn:,} of the {total:,} rows"
        contents = [
            f"{scene.x.holds} and {scene.y.holds} for {rows}, with the row's number",
            f"the local MI and counts of {counted(rows_in('rows', 'brushed', 'chosen'), 'row')}",
            "histograms of all rows, with the number of one row in each bar",
        ]
        if near := rows_in("near"):
            contents.append(
                f"the distances from the chosen row to {counted(near - 1, 'other row')}"
            )
        if (point := packets["_point"]) and (words := point["words"]):
            names = ", ".join(each["name"] for each in words["values"] if each["text"])
            contents.append(f"the chosen row's index and classes, and its values of {names}")
        return contents

    def on_choose_point(self, position: int) -> None:
        self.marks.focus(position, "Point")

    def on_choose_by_value(self, local_mi: float) -> None:
        self.marks.focus(self.scene().position_nearest(local_mi))

    def on_step_point(self, by: int, by_local_mi: bool) -> None:
        if by:
            self.marks.focus(self.scene().step(self.marks.focused, by, by_local_mi))

    def on_mark_between(self, low: float, high: float) -> None:
        scene = self.scene()
        self.marks.mark(scene.positions_between(low, high))
        self._brush = Brush((low, high), scene.estimate, self.marks.marked)

    def on_mark_beyond(self, above: bool) -> None:
        scene = self.scene()
        if (row := scene.row_at(self.marks.focused)) is not None:
            end = scene.local.max() if above else scene.local.min()
            self.on_mark_between(*sorted((float(scene.local[row]), float(end))))

    def on_unmark(self) -> None:
        self.marks.mark([])

    def on_colour_points(self, by_local_mi: bool) -> None:
        self.coloured = by_local_mi


def _points_using(estimate: Estimate, doubt: Doubt, marked: Ints) -> Ints:
    """The points that use the marked rows' values. With a lag, those are later points."""
    sample = estimate.sample
    if sample.sources.keys().isdisjoint(doubt.columns):
        return marked
    for column in sample.inputs.every_column:
        if column.name in doubt.columns:  # no point uses a gap
            marked = marked[~column.missing[marked]]
    rows = np.arange(len(sample.index))
    using = [np.isin(sample.positions_in(name, rows), marked) for name in doubt.columns]
    return sample.index.positions[np.any(using, axis=0)]


def _overview(scene: Scene) -> Overview:
    estimate = scene.estimate
    return {
        "title": estimate.sample.title,
        "value": headline(estimate),
        "correlation": strength(estimate),
        "method": method_name(estimate),
        "views": views(estimate),
        "footnotes": footnotes(estimate),
        "parts": scene.parts,
        "rows": len(scene.index),
        "drawn": len(scene.background),
        "lastPosition": len(scene.index.given) - 1,
        "content": scene.content(),
    }


def _point(scene: Scene, position: int | None, marked: Ints) -> Point:
    content, words = shown_point(scene, position, marked)
    return {"position": position, "words": words, "content": content}


def _marking(
    scene: Scene, marked: int, points: Ints, span: tuple[float, float] | None, coloured: bool
) -> Marking:
    return {
        "marked": marked,
        "caveat": scene.marking_caveat(points),
        "coloured": coloured,
        "content": scene.marking(points, span, coloured),
    }
