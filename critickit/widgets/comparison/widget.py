"""Shows one comparison. Nothing here changes it: every gesture only changes what is shown."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import xarray as xr

from critickit.arguments import known_options
from critickit.comparison.compare import result_of, run_comparison
from critickit.comparison.pairs import ComparisonOptions
from critickit.comparison.verdict import verdict
from critickit.data.columns import Column
from critickit.data.frames import stated_rows
from critickit.widgets.base import Widget
from critickit.widgets.comparison import packets
from critickit.widgets.comparison.page import page
from critickit.widgets.comparison.protocol import Packets
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page
from critickit.widgets.parts.map_view import MapView, refuse_too_many_rows
from critickit.widgets.parts.protocol import Badges

EXAMPLES = 6
COLOURINGS = {"change": "change", "source": "source"}


class ComparisonWidget(Widget):
    """See whether two data sets differ, in which columns, and which rows show it.

    ``focused``, ``brushed``, ``items`` and an array as ``projection`` all count the rows of
    ``before`` and then those of ``after``, as ``pandas.concat([before, after])`` does.

    Parameters
    ----------
    before, after
        The two sets, as for ``compare``, which also takes the ``options``, such as ``groups``
        and ``names``.
    projection, preview, items
        As for ``SelectionWidget``.

    Examples
    --------
    >>> widget = ComparisonWidget([1.0, 2.0, 3.0] * 20, [2.0, 3.0, 7.0] * 20)
    >>> widget.focused = int(widget.result.change.argmax("sample"))
    >>> widget.result.source_position[widget.focused].item()
    2
    """

    def __init__(
        self,
        before: Any,
        after: Any,
        *,
        projection: Any = "pca",
        preview: Any = "auto",
        items: Any = None,
        **options: Any,
    ) -> None:
        shown = {"projection": projection, "preview": preview, "items": items}
        known_options(options, [*(each.name for each in fields(ComparisonOptions)), *shown])
        sizes = [stated_rows(data) for data in (before, after)]
        if all(isinstance(size, int) for size in sizes):  # a Dask frame does not know its length
            refuse_too_many_rows("ComparisonWidget", sum(sizes), "compare")
        self._found = found = run_comparison(before, after, ComparisonOptions(**options))
        self._more_rows = found.examples(EXAMPLES, after=True)
        self._less_rows = found.examples(EXAMPLES, after=False)
        # As a label, the source stands beside each row's name, which both sets may use.
        source = Column("source", "category", found.after.astype(float), tuple(found.sides))
        features = replace(found.features, labels=source)
        examples = [*self._more_rows, *self._less_rows]
        self._map = MapView(features, COLOURINGS, picks=lambda: examples, **shown)
        super().__init__("comparison", self._map.marks, [self._map])
        self._closers.append(self._map.display.attach(self._refresh))

    @property
    def result(self) -> xr.Dataset:
        """What ``compare`` gives for these sets."""
        return result_of(self._found)

    def __repr__(self) -> str:
        return f"<ComparisonWidget: {verdict(self._found)}>"

    def _draw(self) -> Screen:
        found, reuse, cards = self._found, self._reuse, self._map.cards
        badges: list[Badges] = [
            {"shape": "up", "rows": self._more_rows.astype(np.int32)},
            {"shape": "down", "rows": self._less_rows.astype(np.int32)},
        ]
        more, less = reuse(packets.galleries, found, cards, self._more_rows, self._less_rows)
        chosen = self._map.chosen
        drawn: Packets = {
            **self._map.packets(lambda name: reuse(packets.colours, found, name), badges),
            "_verdict": reuse(packets.verdict, found),
            "_changes": reuse(packets.columns, found, self._map.page("columns")),
            "_more": more,
            "_less": less,
            "_sample": None if chosen is None else reuse(packets.example, found, cards, chosen),
        }
        report = found.features.report
        return Screen(drawn, [*report.doubts, *self._map.display.map.doubts], report.notes)

    def _page(self) -> Page:
        self._map.display.finish()  # a page holds the map that is coming, not its stand-in
        return page(self._found, self._map.cards)
