"""``EstimateView``: the part of a widget that opens an estimate up, point by point."""

from typing import NamedTuple

from critickit.arguments import whole_number
from critickit.charts.ksg.scene import Scene
from critickit.charts.ksg.specs import empty_specs
from critickit.core.arrays import Ints
from critickit.information.estimate import Estimate
from critickit.widgets.base import Widget
from critickit.widgets.ksg import packets
from critickit.widgets.ksg.protocol import EstimatePackets


class Drag(NamedTuple):
    """A range of local MI. It is drawn while it still says which rows are marked."""

    span: tuple[float, float]
    estimate: Estimate
    marked: Ints


class EstimateView(Widget):
    """A widget says which estimate it shows, and adds `_estimate_packets` to its screen.

    js/src/ksg/view.ts draws those. The chosen point is ``focused``, and marks are ``brushed``.
    """

    _drag: Drag | None = None
    _coloured = False

    def _shown_estimate(self) -> Estimate | None:
        """The same object, for as long as the same estimate is shown."""
        raise NotImplementedError

    def _estimate_packets(self, estimate: Estimate | None) -> EstimatePackets:
        if estimate is None:
            return {"_parts": empty_specs(), "_overview": None, "_point": None, "_marking": None}
        scene, marked = self._reuse(Scene, estimate), self._marked
        span = self._span(estimate)
        return {
            "_parts": empty_specs(),
            "_overview": self._reuse(packets.overview, scene),
            "_point": self._reuse(packets.point, scene, self.focused, marked),
            "_marking": self._reuse(packets.marking, scene, marked, span, self._coloured),
        }

    def _span(self, estimate: Estimate) -> tuple[float, float] | None:
        drag = self._drag
        current = drag and drag.estimate is estimate and drag.marked is self._marked
        return drag.span if drag and current else None

    def _estimate_scene(self) -> Scene:
        if (estimate := self._shown_estimate()) is None:
            raise ValueError("No estimate is open.")
        return self._reuse(Scene, estimate)

    def _on_choose_point(self, position: int) -> None:
        self.focused = whole_number("Point", position, 0, self._input_length - 1)

    def _on_choose_by_value(self, local_mi: float) -> None:
        self.focused = self._estimate_scene().position_nearest(local_mi)

    def _on_step_point(self, by: int, by_local_mi: bool) -> None:
        if by:
            self.focused = self._estimate_scene().step(self.focused, by, by_local_mi)

    def _on_mark_between(self, low: float, high: float) -> None:
        scene = self._estimate_scene()
        self.brushed = scene.positions_between(low, high)
        self._drag = Drag((low, high), scene.estimate, self._marked)

    def _on_mark_beyond(self, above: bool) -> None:
        scene = self._estimate_scene()
        if (row := scene.row_at(self.focused)) is not None:
            end = scene.local.max() if above else scene.local.min()
            self._on_mark_between(*sorted((float(scene.local[row]), float(end))))

    def _on_unmark(self) -> None:
        self.brushed = []

    def _on_colour_points(self, by_local_mi: bool) -> None:
        self._coloured = by_local_mi
