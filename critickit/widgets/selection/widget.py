"""Turns gestures into ``Selection`` calls, and the selection's state into traits."""

from dataclasses import asdict, replace
from functools import cache
from typing import Any

import numpy as np
import traitlets

from critickit.arguments import known_options, listed, one_of, whole_number
from critickit.charts.curve import curve_chart, curve_rows
from critickit.charts.theme import PALETTES
from critickit.core.criticisms import Rule
from critickit.selection.history import Role
from critickit.selection.kernel_choice import named_kernel
from critickit.selection.options import OPTION_NAMES
from critickit.selection.selection import Selection
from critickit.widgets.base import Widget, packet_trait
from critickit.widgets.packets import pack
from critickit.widgets.selection import colouring, summary
from critickit.widgets.selection.cards import Cards
from critickit.widgets.selection.previewer import Previewer
from critickit.widgets.selection.projection import project
from critickit.widgets.selection.reasons import Reasons

MOST_ROWS = 2_000_000


class SelectionWidget(Widget):
    """Step through MMD-critic: see why each row was picked, overrule it, and go back.

    Parameters
    ----------
    selection_or_data
        A ``Selection``, or data from which to make one with ``selection_options``.
    projection
        The map: "pca" or another plugin, two column names, or an (n, 2) array.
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

    step: Any = traitlets.Any(0, help="The selection's cursor.").tag(sync=True)
    prototypes = traitlets.List[int](read_only=True, help="Positions.").tag(sync=True)
    criticisms = traitlets.List[int](read_only=True, help="Positions.").tag(sync=True)
    _scene = packet_trait()
    _curve_specs = packet_trait()
    _frame = packet_trait()
    _colours = packet_trait()
    _settings = packet_trait()
    _sample = packet_trait()
    _marked = packet_trait()
    _lit = packet_trait()

    _page_title = "Prototypes and criticisms"
    _page_contents = "every row's place and colour on the map, and the samples shown"

    def __init__(
        self,
        selection_or_data: Any,
        *,
        projection: Any = "pca",
        preview: Any = "auto",
        items: Any = None,
        **selection_options: Any,
    ) -> None:
        self._selection = selection = _selection_of(selection_or_data, selection_options)
        self._engine = engine = selection._engine
        self._index = engine.features.index
        self._previewer = Previewer(engine.features, engine.probe, preview, items)
        self._map = project(engine.features, projection)
        self._maps = {self._map.name: self._map}
        self._previewers = {self._previewer.name: self._previewer}
        self._rule, self._colour, self._page = Rule(), "witness", 0
        super().__init__("selection", len(self._index.given))
        with selection._lock, self.hold_sync():
            self._curve_specs = pack(_curve_specs())
            self._show_map()
            self._show_state()
            self._stop_observing = selection.observe(lambda _: self._show_state())

    @property
    def selection(self) -> Selection:
        """The model. A change on either side shows on the other at once."""
        return self._selection

    def __repr__(self) -> str:
        return repr(self._selection).replace("Selection", "SelectionWidget", 1)

    def close(self) -> None:
        if hasattr(self, "_stop_observing"):
            self._stop_observing()
        super().close()

    # State, from the selection to the views.

    @property
    def _cards(self) -> Cards:
        return Cards(self._engine, self._selection._history, self._previewer)

    def _show_map(self) -> None:
        x, y = self._map.points.T.astype(np.float32)
        colourings = colouring.offered(self._engine)
        self._scene = pack({"x": x, "y": y, "axes": self._map.axes, "colourings": colourings})

    def _show_state(self) -> None:
        cards, engine, history = self._cards, self._engine, self._selection._history
        frame = summary.overview(engine, history)
        more = {"why": Reasons(cards).of_step(), "curve": curve_rows(engine, history)}
        with self.hold_sync():
            self._frame = pack(frame | cards.galleries() | more)
            self._on_colour(self._colour)
            self._show_settings()
            self._show_choice()
            for role in ("prototypes", "criticisms"):
                self.set_trait(role, self._index.positions[frame["rows"][role]].tolist())
            self.step = history.cursor

    def _show_settings(self) -> None:
        chosen = self._rule, self._map.name, self._previewer.name
        self._settings = pack(summary.settings(self._engine, self._selection._history, *chosen))

    @traitlets.observe("focused", "brushed")
    def _show_choice(self, change: Any = None) -> None:
        """The chosen sample, the marked rows, and what the two light up on the map."""
        if change and change["name"] == "brushed":
            self._page = 0
        with self._selection._lock, self.hold_sync():
            cards, marked = self._cards, self._index.rows_at(self.brushed)
            chosen = self._index.rows_at([] if self.focused is None else [self.focused]).tolist()
            sample = Reasons(cards).of_sample(chosen[0]) if chosen else None
            self._sample = pack({"position": self.focused, "details": sample})
            self._marked = pack(cards.page(marked, self._page))
            self._lit = pack(cards.lit(chosen[0] if chosen else None, marked))

    @traitlets.validate("step")
    def _check_step(self, proposal: Any) -> int:
        return whole_number("step", proposal.value, 0, len(self._selection._history.steps))

    @traitlets.observe("step")
    def _follow_step(self, change: Any) -> None:
        self._selection.goto(change["new"])

    # Gestures, from the views to the selection.

    def _answer(self, request: str, args: dict[str, Any]) -> object:
        with self._selection._lock:
            return super()._answer(request, args)

    def _on_add_prototypes(self, count: int) -> None:
        self._selection.add_prototypes(self._possible(count))

    def _on_add_criticisms(self, count: int) -> None:
        self._selection.add_criticisms(self._possible(count), **asdict(self._rule))

    def _possible(self, clicks: int) -> int:
        """Clicks that were merged into one request must not be refused as one."""
        return max(1, min(clicks, len(self._index) - len(self._selection._history.state.taken)))

    def _on_undo(self, count: int) -> None:
        self._on_goto(self._selection.step - count)

    def _on_redo(self, count: int) -> None:
        self._on_goto(self._selection.step + count)

    def _on_goto(self, step: int) -> None:
        self._selection.goto(min(max(step, 0), len(self._selection._history.steps)))

    def _on_play(self) -> bool:
        """Redo, or else go on as the latest step did. Returns whether that was possible."""
        history = self._selection._history
        if history.cursor < len(history.steps):
            self._selection.redo()
        elif history.latest and history.latest.rule:
            self._rule = history.latest.rule
            self._on_add_criticisms(1)
        else:
            self._on_add_prototypes(1)
        return self._selection.step > history.cursor

    def _on_pick(self, position: int, role: Role) -> None:
        options = asdict(self._rule) if role == "criticism" else {}
        self._selection.pick(position=position, role=role, **options)

    def _on_pick_instead(self, position: int) -> None:
        self._selection.pick(position=position, instead=True)

    def _on_exclude(self, position: int) -> None:
        self._selection.exclude(position=position)

    def _on_refine(self) -> None:
        self._selection.refine()

    def _on_kernel(self, name: str) -> None:
        self._selection.set_kernel(name)

    def _on_gamma(self, gamma: float) -> None:
        kernel = self._selection._history.state.kernel
        parameters = kernel.parameters | {"gamma": gamma}
        self._selection.set_kernel(named_kernel(str(kernel.name), parameters))

    def _on_code(self) -> str:
        return self._selection.to_code()

    # Gestures that change only what is shown.

    def _on_rule(self, **changes: Any) -> None:
        self._rule = replace(self._rule, **changes)
        self._show_settings()

    def _on_colour(self, name: str) -> None:
        self._colour = one_of("colour", name, dict(colouring.offered(self._engine)))
        self._colours = pack(
            colouring.colouring(name, self._engine, self._selection._history.state)
        )

    def _on_projection(self, name: str) -> None:
        self._map = self._maps[name] = self._maps.get(name) or project(self._engine.features, name)
        self._show_map()
        self._show_settings()

    def _on_preview(self, name: str) -> None:
        self._previewer = self._previewers[name] = self._previewers.get(name) or Previewer(
            self._engine.features, self._engine.probe, name, self._previewer.items
        )
        self._show_state()

    def _on_choose(self, row: int) -> None:
        self.focused = self._index.positions[row]

    def _on_lasso(self, polygon: list[list[float]]) -> None:
        self.brushed = self._index.positions[self._map.inside(np.array(polygon))] if polygon else []

    def _on_page(self, number: int) -> None:
        self._page = number
        self._show_choice()

    def _on_card(self, row: int) -> object:
        return self._cards.card(row)


def _selection_of(given: Any, options: dict[str, Any]) -> Selection:
    made = isinstance(given, Selection)
    if made and options:
        raise TypeError(f"{listed(options)} cannot be passed beside a Selection that exists.")
    rows = len(given._engine.features.index) if made else next(iter(getattr(given, "shape", ())), 0)
    if rows > MOST_ROWS:
        raise ValueError(
            f"SelectionWidget draws at most {MOST_ROWS:,} rows, and the data has {rows:,}. "
            "Use Selection on its own, or show a sample of the rows."
        )
    known_options(options, [*OPTION_NAMES, "projection", "preview", "items"])
    selection: Selection = given if made else Selection(given, **options)
    return selection


@cache
def _curve_specs() -> dict[str, Any]:
    # Fixed margins: fitting them would lay the chart out twice at every step.
    size = {
        "width": 400,
        "height": 170,
        "padding": {"left": 50, "top": 22, "right": 8, "bottom": 34},
        "autosize": {"type": "none", "contains": "padding"},
    }
    return {
        theme: curve_chart({"name": "curve"}, palette).properties(**size).to_dict()
        for theme, palette in PALETTES.items()
    }
