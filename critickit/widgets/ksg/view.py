"""``EstimateView``: the part of a widget that opens an estimate up, point by point."""

from collections.abc import Callable
from typing import NamedTuple

from critickit.charts.ksg.scene import Scene
from critickit.charts.ksg.specs import empty_specs
from critickit.core.arrays import Ints
from critickit.information.estimate import Estimate
from critickit.widgets.ksg import packets
from critickit.widgets.ksg.protocol import EstimatePackets
from critickit.widgets.packets import Reuse
from critickit.widgets.traits import Marks


class Drag(NamedTuple):
    """A range of local MI. It is drawn while it still says which rows are marked."""

    span: tuple[float, float]
    estimate: Estimate
    marked: Ints


class EstimateView:
    """A widget draws these `packets` among its own. js/src/ksg/view.ts is the other end.

    ``shown`` gives the same object for as long as the same estimate is shown.
    """

    def __init__(self, marks: Marks, shown: Callable[[], Estimate | None]) -> None:
        self.marks, self._shown = marks, shown
        self.coloured = False
        self._drag: Drag | None = None
        self._reuse = Reuse()

    def packets(self, estimate: Estimate | None) -> EstimatePackets:
        if estimate is None:
            return {"_parts": empty_specs(), "_overview": None, "_point": None, "_marking": None}
        scene, marked = self._reuse(Scene, estimate), self.marks.marked
        span = self.span(estimate)
        return {
            "_parts": empty_specs(),
            "_overview": self._reuse(packets.overview, scene),
            "_point": self._reuse(packets.point, scene, self.marks.focused, marked),
            "_marking": self._reuse(packets.marking, scene, marked, span, self.coloured),
        }

    def span(self, estimate: Estimate) -> tuple[float, float] | None:
        drag = self._drag
        current = drag and drag.estimate is estimate and drag.marked is self.marks.marked
        return drag.span if drag and current else None

    def scene(self) -> Scene:
        if (estimate := self._shown()) is None:
            raise ValueError("No estimate is open.")
        return self._reuse(Scene, estimate)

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
        self._drag = Drag((low, high), scene.estimate, self.marks.marked)

    def on_mark_beyond(self, above: bool) -> None:
        scene = self.scene()
        if (row := scene.row_at(self.marks.focused)) is not None:
            end = scene.local.max() if above else scene.local.min()
            self.on_mark_between(*sorted((float(scene.local[row]), float(end))))

    def on_unmark(self) -> None:
        self.marks.mark([])

    def on_colour_points(self, by_local_mi: bool) -> None:
        self.coloured = by_local_mi
