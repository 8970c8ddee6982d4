"""Turns gestures into ``FeatureSelection`` calls, and draws its snapshots."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from critickit.arguments import counted, listed
from critickit.charts.ksg.scene import typical_position
from critickit.core.arrays import Ints
from critickit.features.selection import FeatureSelection
from critickit.features.snapshot import Snapshot
from critickit.information.estimate import Estimate
from critickit.information.explanation.words import glossary
from critickit.report import Doubt
from critickit.steps import snapshot
from critickit.widgets.base import Widget
from critickit.widgets.features import packets
from critickit.widgets.features.protocol import Packets
from critickit.widgets.ksg.view import EstimateView
from critickit.widgets.packets import Screen, hurried
from critickit.widgets.page import Page, Replay
from critickit.widgets.parts.cards import RowList
from critickit.widgets.parts.step_controls import STOPPED, StepControls, cursor
from critickit.widgets.traits import Marks, mirror


class FeatureWidget(Widget):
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

    step = cursor()
    chosen = mirror(
        lambda self: [self._name(column) for column in snapshot(self._model).state.chosen],
        help="The chosen columns' names.",
        to_json=lambda names, _widget: [str(name) for name in names],
    )

    _stopped = STOPPED

    def __init__(self, selection_or_data: Any, target: Any = None, **options: Any) -> None:
        if target is not None:
            options["target"] = target
        if not isinstance(selection_or_data, FeatureSelection):
            self._model = FeatureSelection(selection_or_data, **options)
        elif options:
            raise TypeError(f"{listed(options)} cannot be passed beside a FeatureSelection.")
        else:
            self._model = selection_or_data
        self._open: int | None = None
        model = self._model
        marks = Marks(len(snapshot(model).candidates.index.given))
        self._view = EstimateView(marks, self._shown_estimate)
        blamed = snapshot(model).candidates.blamed
        self._rows = RowList(blamed.index.given[blamed.index.positions], lambda: blamed.columns)
        steps = StepControls(model, lambda: len(snapshot(model).steps), self._go_on, model.to_code)
        super().__init__("features", marks, [steps, self._view, self._rows], model)

    @property
    def selection(self) -> FeatureSelection:
        """The model. A change on either side shows on the other at once."""
        return self._model

    def __repr__(self) -> str:
        return repr(self._model).replace("FeatureSelection", "FeatureWidget", 1)

    def _draw(self) -> Screen:
        return self._screen(snapshot(self._model))

    def _screen(self, now: Snapshot) -> Screen:
        reuse = self._reuse
        estimated = now.estimated or not hurried()
        rows, marked = self._listed(now), len(self._marks.marked)
        title = f"{len(rows):,} of " * (len(rows) < marked) + counted(marked, "marked row")
        shown: Packets = {
            "_heading": reuse(packets.heading, now, estimated),
            "_columns": reuse(packets.columns, now, self._open, estimated),
            "_line": reuse(packets.line, now),
            "_curve": reuse(packets.curve, now),
            "_row_list": self._rows.packet(rows, title),
            **self._view.packets(self._estimate_at(now)),
        }
        return Screen(shown, now.report.doubts, now.report.notes)

    def _shown_estimate(self) -> Estimate | None:
        return self._estimate_at(snapshot(self._model))

    def _estimate_at(self, now: Snapshot) -> Estimate | None:
        return None if self._open is None else now.estimate(self._open)

    def _replay(self) -> Replay:
        now = snapshot(self._model)
        return Replay(lambda step: self._screen(now.at(step)), len(now.steps), now.cursor)

    def _gist(self) -> list[str]:
        return list(self._page().opening)

    def _page(self) -> Page:
        now, estimate = snapshot(self._model), self._shown_estimate()
        contents = self._view.contents() if estimate else []
        if self._listed(now).size:
            contents.append("the index and the values of the marked rows that are listed")
        return packets.features_page(now, glossary(estimate) if estimate else {}, contents)

    def _listed(self, now: Snapshot) -> Ints:
        """After Show rows, those of a warning, by their places among all rows that any blames."""
        rows = now.candidates.blamed.index.rows_at(self._marks.marked)
        return np.unique(rows) if self._view.shown_doubt else rows[:0]

    def _show_doubt(self, doubt: Doubt) -> None:
        self._view.show(doubt)

    def _name(self, column: int) -> Hashable:
        return snapshot(self._model).candidates.columns[column].name

    def _go_on(self) -> None:
        if snapshot(self._model).halt is None:
            self._model.add_features(1)

    def _on_add_features(self, count: int) -> None:
        # Clicks that were merged into one request must not be refused as one.
        self._model.add_features(max(1, min(count, len(snapshot(self._model).eligible))))

    def _on_pick(self, place: int) -> None:
        self._model.pick(self._name(place))

    def _on_exclude(self, place: int) -> None:
        self._model.exclude(self._name(place))

    def _on_open(self, place: int | None) -> None:
        if place is not None and self.focused is None:
            self.focused = typical_position(snapshot(self._model).estimate(place))
        self._open = place

    def _on_estimate(self) -> None:
        """Every request ends in a drawing, which is all that this one needs."""
