"""Turns gestures into ``Selection`` calls, and a snapshot of the selection into a screen."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any, Unpack

from critickit.arguments import known_options, positive_number
from critickit.auditing.cleaning import Cleaning
from critickit.charts.steps import curve_chart, curve_rows, widget_specs
from critickit.core.blocks import is_lazy
from critickit.core.criticisms import Rule
from critickit.data.frames import stated_rows
from critickit.report import Report
from critickit.selection.history import Role, Step
from critickit.selection.options import OPTION_NAMES
from critickit.selection.selection import Selection
from critickit.selection.snapshot import Snapshot
from critickit.slices.evaluation import MODEL_OPTIONS, Question
from critickit.steps import snapshot
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page
from critickit.widgets.parts.map_view import MapView, refuse_too_many_rows
from critickit.widgets.parts.protocol import Colours
from critickit.widgets.parts.stepping import StepControls, SteppingWidget, model_from
from critickit.widgets.selection import failures, packets
from critickit.widgets.selection.findings import FindingsGallery
from critickit.widgets.selection.page import gist, page
from critickit.widgets.selection.protocol import Packets, RuleChange, StepPackets
from critickit.widgets.traits import mirror

#: From this many rows a screen is drawn in two passes. With fewer, that would only flicker.
MANY_ROWS = 50_000


class SelectionWidget(SteppingWidget[Snapshot]):
    """Step through MMD-critic: see why each row was picked, overrule it, and go back.

    Parameters
    ----------
    selection_or_data
        A ``Selection``, or data from which to make one with ``selection_options``.
    predictions, loss, groups, time
        As for ``failures``, whose groups then lead the screen. ``predictions`` needs ``labels``.
    projection
        The map: "pca", "tsne" or another plugin, two column names, or an (n, 2) array.
    preview
        How a sample is shown: "auto", "image", "table", "text", "series", or another plugin.
    items
        One text, image or image path for each row, to show in place of its features.

    Examples
    --------
    >>> widget = SelectionWidget([0.0, 0.1, 0.2, 5.0, 5.1, 5.2, 9.0])
    >>> widget.selection.add_prototypes(2)
    >>> widget.step = 1
    >>> widget.prototypes
    [3]
    """

    prototypes = mirror(lambda self: self._at(self._now.state.prototype_rows), help="Positions.")
    criticisms = mirror(lambda self: self._at(self._now.state.criticism_rows), help="Positions.")

    _model: Selection

    def __init__(
        self,
        selection_or_data: Any,
        *,
        predictions: Any = None,
        loss: Any = None,
        groups: Any = None,
        time: Any = None,
        projection: Any = "pca",
        preview: Any = "auto",
        items: Any = None,
        **selection_options: Any,
    ) -> None:
        given, options = selection_or_data, selection_options
        _check(given, options)
        roles = {"predictions": predictions, "groups": groups, "time": time}
        if question := Question.of(given, options, loss, roles):
            options = question.selection_options(options)
        self._model = model_from(Selection, given, options)
        now = self._now
        now.expect_jumps()
        self._evaluation = question.answer(now) if question else None
        #: The rule in the controls, and the last criticism step at the time it was set.
        last = _last_criticism(now)
        self._set_rule: tuple[Rule | None, Step | None] = (now.rule if last else None, last)
        shown = {"projection": projection, "preview": preview, "items": items}
        colourings = ({"loss": "loss"} if self._evaluation else {}) | packets.colourings(now)
        self._ringed = packets.ringed_rows(now)
        others = None if self._ringed is None else now.population.take(self._ringed)
        self._map = MapView(
            now.features, colourings, picks=self._picked_rows, others=others, **shown
        )
        self._failures = failures.FailuresGallery(self._map, self._evaluation)
        self._open_on_groups()
        self._findings = FindingsGallery(self._map, self._background, now.seed, self._refresh)
        steps = StepControls(self._model, self._model.to_code, self._go_on)
        parts = [steps, self._map, self._findings, self._failures]
        super().__init__("selection", self._map.marks, parts)
        self._closers += [self._map.display.attach(self._refresh), self._findings.close]

    @property
    def selection(self) -> Selection:
        """The model. A change on either side shows on the other at once."""
        return self._model

    @property
    def cleaning(self) -> Cleaning:
        """The model behind "Look for mistakes". The data is audited now, if it has not been."""
        return self._findings.cleaning

    # State, from the selection to the views.

    @property
    def _rule(self) -> Rule:
        """The rule of the next criticism: that of the last one, unless the user has set another."""
        (rule, then), last = self._set_rule, _last_criticism(self._now)
        return last.rule if last and last.rule and last is not then else rule or self._now.rule

    def _picked_rows(self) -> tuple[int, ...]:
        state = self._now.state
        return state.prototype_rows + state.criticism_rows

    def _at(self, rows: tuple[int, ...]) -> list[int]:
        return list(self._map.features.index.positions[list(rows)].tolist())

    def _draw_first(self) -> Screen:
        """Draw a new step at once. In large data its groups wait for a ``describe`` request."""
        now, last = self._now, self._publisher.screen
        if len(now.features.index) >= MANY_ROWS:
            step = self._step_packets(now)
            if step["_line"] != last.packets["_line"]:
                return replace(last, packets={**last.packets, **step, "_waiting": True})
        return self._screen(now)

    def _step_packets(self, now: Snapshot) -> StepPackets:
        reuse, remarks = self._reuse, self._findings.remarks
        cards, chosen, display = self._map.cards, self._map.chosen, self._map.display
        details = reuse(packets.about_row, now, cards, chosen, remarks)
        replaced = reuse(packets.is_replaced, now.kernel, now.probe, display.renewals)
        return {
            **self._map.packets(
                partial(self._colours, now),
                packets.badges(now),
                packets.latest_pick(now),
                reuse(packets.group, now, chosen),
                reuse(packets.rings, now, self._ringed, chosen),
            ),
            "_line": {
                "cursor": now.cursor,
                "steps": reuse(packets.steps, now.features, now.steps),
            },
            "_heading": reuse(packets.heading, now),
            "_curve_specs": widget_specs(curve_chart),
            "_curve": reuse(curve_rows, now),
            "_settings": packets.settings(now, self._rule, display, replaced),
            "_why": reuse(packets.about_step, now, cards, chosen),
            "_sample": {"position": self.focused, "details": details},
        }

    def _screen(self, now: Snapshot) -> Screen:
        reuse, remarks, cards = self._reuse, self._findings.remarks, self._map.cards
        pages = [self._map.page(gallery) for gallery in ("prototypes", "criticisms")]
        drawn: Packets = {
            **self._step_packets(now),
            "_waiting": False,
            "_introduction": reuse(packets.introduction, now, cards) if now.has_picks else None,
            "_prototypes": reuse(packets.prototypes, now, cards, pages[0], remarks),
            "_criticisms": reuse(packets.criticisms, now, cards, pages[1]),
            "_balance": reuse(packets.balance, now),
            "_farthest": reuse(packets.farthest, now, cards),
            "_findings": self._findings.packet(),
            "_failures": self._failures.packet(now),
        }
        doubts = [*now.doubts, *self._map.display.map.doubts]
        model = self._evaluation.report if self._evaluation else Report()
        return Screen(drawn, [*doubts, *model.doubts], [*now.notes, *model.notes])

    def _colours(self, now: Snapshot, name: str) -> Colours:
        if name == "loss" and self._evaluation:
            return self._reuse(failures.colours, self._evaluation.losses)
        return self._reuse(packets.colours, now, name)

    def _open_on_groups(self) -> None:
        """Colour the map by label or group if the selection arrives with picks already made."""
        if self._now.has_picks and not (self._evaluation or self._now.target):
            self._map.on_colour("label" if self._map.features.labels else "prototype")

    def _gist(self) -> list[str]:
        if self._evaluation and self._evaluation.found:
            return failures.gist(self._evaluation.found)
        if not (now := self._now).has_picks:
            return []
        return gist(self._reuse(packets.introduction, now, self._map.cards))

    def _page(self) -> Page:
        self._map.display.finish()  # a page holds the map that is coming, not its stand-in
        return self._findings.added_to(
            page(self._now, self._map.cards, self._evaluation.found if self._evaluation else None)
        )

    # Gestures, from the views to the selection.

    def _go_on(self) -> None:
        latest = self._now.latest
        if latest and latest.rule:
            self._model.add_criticisms(1, **asdict(latest.rule))
        else:
            self._model.add_prototypes(1)

    def _on_add_prototypes(self, count: int) -> None:
        self._model.add_prototypes(self._possible(count))

    def _on_add_criticisms(self, count: int) -> None:
        self._model.add_criticisms(self._possible(count), **asdict(self._rule))

    def _possible(self, clicks: int) -> int:
        """The count of merged clicks, capped at the free rows so that not all are refused."""
        return max(1, min(clicks, self._now.free))

    def _on_pick(self, position: int, role: Role) -> None:
        options = asdict(self._rule) if role == "criticism" else {}
        self._model.pick(position=position, role=role, **options)

    def _on_pick_instead(self, position: int) -> None:
        self._model.pick(position=position, instead=True)

    def _on_exclude(self, position: int) -> None:
        self._model.exclude(position=position)

    def _on_exclude_marked(self) -> None:
        index = self._map.features.index
        self._model.exclude(position=index.positions[index.rows_at(self._map.marks.marked)])
        self._map.on_lasso([])

    def _on_refine(self) -> None:
        self._model.refine()

    def _on_tune(self) -> None:
        self._model.tune()

    def _on_kernel(self, name: str) -> None:
        self._model.set_kernel(name)

    def _on_gamma(self, gamma: float | str) -> None:
        self._model.set_kernel(self._now.kernel.with_gamma(positive_number("gamma", gamma)))

    # Gestures that change only what is shown.

    def _on_describe(self) -> None:
        """Draw the whole screen, and then precompute the likeliest next gesture."""
        self._publish(self._draw)
        if not is_lazy((now := self._now).features.values):  # which could keep a click waiting
            now.look_ahead()

    def _on_rule(self, **changes: Unpack[RuleChange]) -> None:
        typed: Any = changes
        self._set_rule = (replace(self._rule, **typed), _last_criticism(self._now))

    def _on_preview(self, name: str) -> None:
        self._map.display.use_preview(name)


def _last_criticism(now: Snapshot) -> Step | None:
    """The latest criticism step, even an undone one, so that Undo leaves the controls alone."""
    return next((step for step in reversed(now.steps) if step.rule), None)


def _check(given: Any, options: dict[str, Any]) -> None:
    made = isinstance(given, Selection)
    rows = len(snapshot(given).features.index) if made else stated_rows(given)
    if isinstance(rows, int):  # a Dask frame does not know its length
        refuse_too_many_rows("SelectionWidget", rows, "Selection")
    known_options(options, [*OPTION_NAMES, "projection", "preview", "items", *MODEL_OPTIONS])
