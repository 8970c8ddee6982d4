"""Turns gestures into ``FeatureSelection`` calls, and draws its snapshots."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from critickit.arguments import counted
from critickit.charts.ksg.scene import typical_position
from critickit.charts.steps import totals_chart, totals_rows, widget_specs
from critickit.core.arrays import Ints
from critickit.features.selection import FeatureSelection
from critickit.features.snapshot import Snapshot
from critickit.information.estimate import Estimate
from critickit.information.explanation.words import glossary
from critickit.widgets.features import packets
from critickit.widgets.features.protocol import Packets
from critickit.widgets.ksg.view import EstimateView
from critickit.widgets.packets import Screen, hurried
from critickit.widgets.page import Page
from critickit.widgets.parts.row_list import RowList
from critickit.widgets.parts.stepping import StepControls, SteppingWidget, model_from
from critickit.widgets.traits import Marks, mirror


class FeatureWidget(SteppingWidget[Snapshot]):
    """Step through a choice of columns: see what each would add, and open any estimate up.

    Parameters
    ----------
    selection_or_data
        A ``FeatureSelection``, or data from which to make one with ``target`` and ``options``.

    Attributes
    ----------
    step : int
        The selection's cursor.
    chosen : list
        The chosen columns' names, in pick order. Read-only.

    Examples
    --------
    >>> import numpy as np
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 300))
    >>> widget = FeatureWidget({"a": a, "b": b, "y": b + noise / 2}, target="y")
    >>> widget.selection.add_features(1)
    >>> widget.chosen
    ['b']
    """

    chosen = mirror(
        lambda self: [self._name(column) for column in self._now.state.chosen],
        help="The chosen columns' names.",
        to_json=lambda names, _widget: [str(name) for name in names],
    )

    _model: FeatureSelection

    def __init__(self, selection_or_data: Any, target: Any = None, **options: Any) -> None:
        if target is not None:
            options["target"] = target
        self._model = model_from(FeatureSelection, selection_or_data, options)
        self._open: int | None = None
        marks = Marks(len(self._now.candidates.index.given))
        self._view = EstimateView(marks, lambda: self._open_estimate(self._now))
        blamed = self._now.candidates.blamed
        self._rows = RowList(blamed.index.given[blamed.index.positions], lambda: blamed.columns)
        steps = StepControls(self._model, self._model.to_code, self._go_on)
        super().__init__("features", marks, [steps, self._view, self._rows])

    @property
    def selection(self) -> FeatureSelection:
        """The model. A change on either side shows on the other at once."""
        return self._model

    def _screen(self, now: Snapshot) -> Screen:
        reuse = self._reuse
        estimated = now.estimated or not hurried()
        rows, marked = self._listed(now), len(self._marks.marked)
        title = f"{len(rows):,} of " * (len(rows) < marked) + counted(marked, "marked row")
        shown: Packets = {
            "_heading": reuse(packets.heading, now, estimated),
            "_columns": reuse(packets.columns, now, self._open, estimated),
            "_line": reuse(packets.line, now),
            "_curve_specs": widget_specs(totals_chart),
            "_curve": reuse(totals_rows, now),
            "_row_list": self._rows.packet(rows, title),
            **self._view.packets(self._open_estimate(now)),
        }
        return Screen(shown, now.report.doubts, now.report.notes)

    def _open_estimate(self, now: Snapshot) -> Estimate | None:
        return None if self._open is None else now.estimate(self._open)

    def _gist(self) -> list[str]:
        return list(self._page().opening)

    def _page(self) -> Page:
        now, estimate = self._now, self._open_estimate(self._now)
        contents = self._view.contents() if estimate else []
        if self._listed(now).size:
            contents.append("the index and the values of the marked rows that are listed")
        return packets.features_page(now, glossary(estimate) if estimate else {}, contents)

    def _listed(self, now: Snapshot) -> Ints:
        """The rows to list after Show rows, by their places in ``candidates.blamed``."""
        rows = now.candidates.blamed.index.rows_at(self._marks.marked)
        return np.unique(rows) if self._marks.doubt else rows[:0]

    def _name(self, column: int) -> Hashable:
        return self._now.candidates.columns[column].name

    def _go_on(self) -> None:
        if self._now.halt is None:
            self._model.add_features(1)

    def _on_add_features(self, count: int) -> None:
        # Clicks that were merged into one request must not be refused as one.
        self._model.add_features(max(1, min(count, len(self._now.eligible))))

    def _on_pick(self, place: int) -> None:
        self._model.pick(self._name(place))

    def _on_exclude(self, place: int) -> None:
        self._model.exclude(self._name(place))

    def _on_open(self, place: int | None) -> None:
        if place is not None and self.focused is None:
            self.focused = typical_position(self._now.estimate(place))
        self._open = place

    def _on_estimate(self) -> None:
        """Do nothing: the redraw that follows every request estimates the missing gains."""
