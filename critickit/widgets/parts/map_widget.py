"""A widget with a map of rows, which can be coloured, chosen, marked, found and opened."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from critickit import plugins
from critickit.arguments import counted, one_of
from critickit.core.arrays import Ints
from critickit.data.features import Features
from critickit.data.formatting import column_title
from critickit.widgets.base import Widget
from critickit.widgets.packets import Once
from critickit.widgets.parts import colouring
from critickit.widgets.parts.cards import Cards, paged
from critickit.widgets.parts.display import Display
from critickit.widgets.parts.finder import Finder
from critickit.widgets.parts.previewer import LARGE
from critickit.widgets.parts.projection import Map, column_named, column_names
from critickit.widgets.parts.protocol import (
    Badges,
    Card,
    Colours,
    Found,
    Lit,
    MapPackets,
    Marked,
    Preview,
)

MOST_ROWS = 2_000_000
MOST_COLUMNS_IN_MENU = 200
MARKED_PAGE = 12


class MapWidget(Widget):
    """A subclass draws ``_map_packets`` among its own. js/src/parts/map is the other end.

    ``colourings`` names the subclass's own colourings, each with its title, the default first.
    """

    def __init__(
        self,
        bundle: str,
        features: Features,
        colourings: Mapping[str, str],
        *,
        projection: Any,
        preview: Any,
        items: Any,
    ) -> None:
        self._features, self._colourings = features, colourings
        self._display = Display(features, projection, preview, items)
        previewer = self._display.cards.previewer
        self._finder = Finder(features, previewer.items)
        named = column_names(features) if previewer.features_speak else []
        self._columns = {column_title(name): name for name in named}
        #: The name of a colouring, or a column's title with its colours.
        self._colour: tuple[str, Colours | None] = (next(iter(colourings)), None)
        #: Each gallery's page, by the name given to ``paged``.
        self._pages: dict[str, int] = {}
        self._marked_last = False
        super().__init__(bundle, len(features.index.given))
        self._closers.append(plugins._observe(self._renew))

    @property
    def _cards(self) -> Cards:
        return self._display.cards.hurried() if self._hurried else self._display.cards

    @property
    def _chosen(self) -> int | None:
        """The row of ``focused``, unless it was dropped."""
        rows = self._features.index.rows_at([] if self.focused is None else [self.focused])
        return int(rows[0]) if len(rows) else None

    def _map_packets(
        self,
        colours: Callable[[str], Colours],
        badges: Sequence[Badges] = (),
        halo: int | None = None,
        group: Lit | None = None,
    ) -> MapPackets:
        """``group`` is what the chosen row lights up, until some rows are marked."""
        name, of_column = self._colour
        marked = self._reuse(_marked_rows, self._features, self._marked)
        lit = self._reuse(_light, self._features, marked)
        titles = list(self._columns)
        columns = titles[:MOST_COLUMNS_IN_MENU]
        return {
            "_scene": self._reuse(Map.scene, self._display.map),
            "_colours": of_column or colours(name),
            "_colour_menu": {
                "chosen": f"column:{name}" if of_column else name,
                "own": list(self._colourings.items()),
                "columns": [*columns, name] if of_column and name not in columns else columns,
                "more": len(titles) > len(columns),
            },
            "_marks": {"badges": list(badges), "halo": halo, "chosen": self._chosen},
            "_lit": (lit or group) if self._marked_last else (group or lit),
            "_marked_rows": _marked_page(self._cards, marked, self._pages.get("marked", 0)),
        }

    def _renew(self, kind: str, name: str) -> None:
        self._apply(lambda: self._display.renew(kind, name))

    def _focus(self, name: str, position: object) -> None:
        super()._focus(name, position)
        self._marked_last = False

    def _mark(self, given: object) -> None:
        super()._mark(given)
        self._marked_last, self._pages["marked"] = True, 0

    def _on_colour(self, name: str) -> None:
        self._colour = (one_of("colour", name, self._colourings), None)

    def _on_colour_by_column(self, name: str) -> None:
        column = column_named(self._features, self._columns[one_of("column", name, self._columns)])
        self._colour = (name, colouring.by_column(column))

    def _on_choose(self, row: int) -> None:
        self.focused = self._features.index.positions[row]

    def _on_lasso(self, polygon: list[tuple[float, float]]) -> None:
        rows = self._display.map.inside(np.array(polygon)) if polygon else np.empty(0, np.intp)
        self.brushed = self._features.index.positions[rows]

    def _on_page(self, gallery: str, page: int) -> None:
        self._pages[gallery] = page

    def _on_card(self, row: int) -> Once[Card]:
        return self._cards.card(row)

    def _on_enlarge(self, row: int) -> Preview:
        return self._cards.previewer.show(row, LARGE)

    def _on_find(self, text: str) -> Found:
        return self._finder.find(text)

    def _on_mark_found(self, text: str) -> None:
        self.brushed = self._finder.positions(text)


def refuse_too_many_rows(widget: str, rows: int, instead: str) -> None:
    if rows > MOST_ROWS:
        raise ValueError(
            f"{widget} draws at most {MOST_ROWS:,} rows, and the data has {rows:,}. "
            f"Use {instead} on its own, or show a sample of the rows."
        )


def light(features: Features, rows: Ints, text: str) -> Lit:
    lit = np.zeros(len(features.index), bool)
    lit[rows] = True
    return {"rows": lit, "text": text}


def _marked_rows(features: Features, positions: Ints) -> Ints:
    return features.index.rows_at(positions)


def _light(features: Features, marked: Ints) -> Lit | None:
    return light(features, marked, counted(len(marked), "marked row")) if len(marked) else None


def _marked_page(cards: Cards, marked: Ints, page: int) -> Marked:
    paging, shown = paged("marked", len(marked), page, MARKED_PAGE)
    return {"paging": paging, "cards": [cards.card(int(marked[each])) for each in shown]}
