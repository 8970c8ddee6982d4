"""``KSGPanel``: gestures become changes to a view, and the view becomes traits."""

from typing import Any

import altair as alt
import traitlets
import xarray as xr

from critickit.arguments import known_options, whole_number
from critickit.charts.ksg.assembly import empty_specs
from critickit.information.estimate import Estimate
from critickit.information.inputs import Table
from critickit.information.options import OPTION_NAMES, Options
from critickit.widgets.base import Widget, packet_trait
from critickit.widgets.ksg.view import View
from critickit.widgets.packets import pack


class KSGPanel(Widget):
    """An estimate of mutual information, point by point.

    Parameters
    ----------
    x, y, data, given, **options
        As for `critickit.mutual_information`, with a single k. With ``data``, menus change x and y.

    Attributes
    ----------
    focused : int or None
        The position of the chosen row. The panel opens on a typical one.
    brushed : list of int
        The positions of the marked rows.
    k : int
    estimator : str
        Setting either estimates anew.
    mi : float
        The estimate. Read-only.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> panel = ck.KSGPanel(x, x + noise)
    >>> panel.k, panel.focused = 10, 17
    >>> panel.result["neighbours"].sel(sample=17).size
    10
    """

    k: Any = traitlets.Any(help="Neighbours for each row.").tag(sync=True)
    estimator: Any = traitlets.Any(help="'ksg1' or 'ksg2'.").tag(sync=True)
    mi = traitlets.Float(read_only=True, help="The estimate.").tag(sync=True)
    _charts = packet_trait()
    _menus = packet_trait()
    _overview = packet_trait()
    _point = packet_trait()
    _marking = packet_trait()

    _page_title = "Mutual information, point by point"
    _page_contents = "the values of the rows that are drawn, and the names of the table's columns"

    def __init__(
        self, x: object, y: object, *, data: object = None, given: object = None, **options: Any
    ) -> None:
        known_options(options, ["data", "given", *OPTION_NAMES])
        options["k"] = whole_number("k", options.get("k", Options.k), 1)
        self._table = None if data is None else Table(data)
        self._arguments = {"x": x, "y": y, "given": given}
        self._view = View.of(Estimate.read(self._arguments, self._table, Options(**options)))
        self._brush: tuple[float, float] | None = None
        self._coloured = False
        super().__init__("ksg", len(self._view.scene.index.given))

        self._charts = pack(empty_specs())
        self.focused = self._view.scene.typical_position()
        self._show_estimate()
        self.observe(self._show_estimate, ["k", "estimator"])
        self.observe(self._show_point, "focused")
        self.observe(self._show_brushed, "brushed")

    @property
    def result(self) -> xr.Dataset:
        """What `critickit.mutual_information` gives for the variables and options on screen."""
        return self._view.estimate.dataset()

    @property
    def chart(self) -> alt.HConcatChart:
        """What is on screen, as an Altair chart that stands alone."""
        return self._view.chart(self.focused, self._current_marking())

    def __repr__(self) -> str:
        rows, method = len(self._view.scene.index), self._view.estimate.method
        return f"<KSGPanel: {self._view.title} ({method}, k = {self.k}, {rows:,} rows)>"

    @traitlets.default("k")
    def _first_k(self) -> int:
        return self._view.estimate.options.ks[0]

    @traitlets.default("estimator")
    def _first_estimator(self) -> str:
        return self._view.estimate.options.estimator

    @traitlets.validate("k", "estimator")
    def _estimate_anew(self, proposal: Any) -> Any:
        # Here, so that an error or an interrupt leaves the trait as it was.
        name = proposal.trait.name
        value = whole_number("k", proposal.value, 1) if name == "k" else proposal.value
        self._view = self._view.with_options(**{name: value})
        return value

    def _show_estimate(self, _change: object = None) -> None:
        with self.hold_sync():
            self._overview = pack(self._view.overview())
            self._menus = pack(self._current_menus())
            self._show_point()
            self._show_brushed()
            self.set_trait("mi", float(self._view.estimate.in_units()["mi"][0]))

    def _show_point(self, _change: object = None) -> None:
        self._point = pack(self._view.point(self.focused))

    def _show_brushed(self, _change: object = None) -> None:
        self._brush = None  # the range that was dragged no longer says which rows are marked
        self._show_marking()

    def _show_marking(self) -> None:
        self._marking = pack(self._current_marking())

    def _current_marking(self) -> dict[str, Any]:
        return self._view.marking(self.brushed, self._brush, self._coloured)

    def _current_menus(self) -> dict[str, Any] | None:
        if self._table is None:
            return None
        problem = self._view.estimate.problem
        columns = [str(name) for name in self._table.frame.columns]
        return {"columns": columns, "x": problem.x.name, "y": problem.y.name}

    def _on_choose(self, position: object) -> None:
        self.focused = whole_number("Point", position, 0, self._input_length - 1)

    def _on_choose_by_value(self, local_mi: float) -> None:
        self.focused = self._view.scene.position_nearest(local_mi)

    def _on_step(self, by: int, by_local_mi: bool) -> None:
        if by:
            self.focused = self._view.scene.step(self.focused, by, by_local_mi)

    def _on_set_k(self, k: object) -> None:
        self.k = k

    def _on_set_estimator(self, estimator: str) -> None:
        self.estimator = estimator

    def _on_set_variable(self, side: str, column: int) -> None:
        assert self._table, "only a panel with data= has menus"
        arguments = self._arguments | {side: [self._table.frame.columns[column]]}
        self._view = View.of(Estimate.read(arguments, self._table, self._view.estimate.options))
        self._arguments = arguments
        self._show_estimate()

    def _on_brush(self, low: float, high: float) -> None:
        self.brushed = self._view.scene.positions_between(low, high)
        self._brush = (low, high)
        self._show_marking()

    def _on_brush_beyond(self, above: bool) -> None:
        scene = self._view.scene
        if (row := scene.row_at(self.focused)) is not None:
            end = scene.local.max() if above else scene.local.min()
            self._on_brush(*sorted((float(scene.local[row]), float(end))))

    def _on_clear_brush(self) -> None:
        self.brushed = []
        self._show_brushed()

    def _on_show_doubt(self, doubt: int) -> None:
        self.brushed = self._view.estimate.doubts[doubt].positions

    def _on_colour(self, by_local_mi: bool) -> None:
        self._coloured = by_local_mi
        self._show_marking()

    def _on_complete_curve(self) -> None:
        self._view = self._view.with_complete_curve()
        self._overview = pack(self._view.overview())
