"""A map of rows, which can be coloured, chosen, marked, found and opened."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from critickit.arguments import counted, one_of
from critickit.core.arrays import Ints
from critickit.data.features import Features
from critickit.data.formatting import column_title
from critickit.widgets.packets import Once, Reuse, hurried
from critickit.widgets.parts import colouring
from critickit.widgets.parts.cards import Cards, paged
from critickit.widgets.parts.display import Display
from critickit.widgets.parts.finder import Finder
from critickit.widgets.parts.previewer import LARGE
from critickit.widgets.parts.projection import column_named, column_names, input_columns, inside
from critickit.widgets.parts.protocol import (
    Badges,
    Card,
    Colours,
    Found,
    Lit,
    MapPackets,
    Marked,
    Preview,
    Rings,
    Scene,
)
from critickit.widgets.parts.row_list import RowList
from critickit.widgets.traits import Marks

MOST_ROWS = 2_000_000
MOST_COLUMNS_IN_MENU = 200
MARKED_PAGE = 12
DROPPED = "Dropped from the data, and so not on the map"


class MapView:
    """The map of rows, whose `packets` a widget sends. js/src/parts/map draws it.

    ``colourings`` names the widget's own colourings, each with its title, the default first.
    ``picks`` gives the rows that a map fitted to a sample should not miss. ``others`` are
    a few rows of another set, which the map only draws.
    """

    def __init__(
        self,
        features: Features,
        colourings: Mapping[str, str],
        *,
        projection: Any,
        preview: Any,
        items: Any,
        picks: Callable[[], Sequence[int]] = tuple,
        others: Features | None = None,
    ) -> None:
        self.features, self._colourings = features, colourings
        self.marks = Marks(len(features.index.given))
        self.display = Display(features, projection, preview, items, picks, others)
        previewer = self.display.cards.previewer
        self._finder = Finder(features, previewer.entries)
        self._dropped = RowList(features.index.given, partial(input_columns, features))
        named = column_names(features) if previewer.features_speak else []
        self._columns = {column_title(name): name for name in named}
        #: The name of a colouring, or a column's title with its colours.
        self._colour: tuple[str, Colours | None] = (next(iter(colourings)), None)
        #: Each gallery's page, by the name given to ``paged``.
        self._pages: dict[str, int] = {}
        self._reuse = Reuse()

    @property
    def cards(self) -> Cards:
        return self.display.cards.hurried() if hurried() else self.display.cards

    @property
    def chosen(self) -> int | None:
        """The row of ``focused``, unless it was dropped."""
        focused = self.marks.focused
        rows = self.features.index.rows_at([] if focused is None else [focused])
        return int(rows[0]) if len(rows) else None

    def page(self, gallery: str) -> int:
        return self._pages.get(gallery, 0)

    def packets(
        self,
        colours: Callable[[str], Colours],
        badges: Sequence[Badges] = (),
        halo: int | None = None,
        group: Lit | None = None,
        rings: Rings | None = None,
    ) -> MapPackets:
        """The map's packets. ``group`` is lit for the chosen row, until some rows are marked."""
        name, of_column = self._colour
        marked = self._reuse(self.features.index.rows_at, self.marks.marked)
        dropped = self._reuse(_dropped_positions, self.features, self.marks.marked)
        lit = self._reuse(_light, self.features, self.display.map, marked, len(dropped))
        shown = (lit or group) if self.marks.marked_last else (group or lit)
        titles = list(self._columns)
        columns = titles[:MOST_COLUMNS_IN_MENU]
        return {
            "_scene": self.display.map,
            "_colours": of_column or colours(name),
            "_colour_menu": {
                "chosen": f"column:{name}" if of_column else name,
                "own": list(self._colourings.items()),
                "columns": [*columns, name] if of_column and name not in columns else columns,
                "more": len(titles) > len(columns),
            },
            "_map_menu": {
                "chosen": self.display.map.name,
                "names": self.display.names("projection"),
            },
            "_marks": {"badges": list(badges), "halo": halo, "chosen": self.chosen},
            "_lit": shown,
            "_rings": rings and (rings if shown is group else {**rings, "lit": None}),
            "_marked_rows": _marked_page(self.cards, marked, len(dropped), self.marks.page),
            "_row_list": self._dropped.packet(dropped, DROPPED),
        }

    def on_colour(self, name: str) -> None:
        self._colour = (one_of("colour", name, self._colourings), None)

    def on_colour_by_column(self, name: str) -> None:
        column = column_named(self.features, self._columns[one_of("column", name, self._columns)])
        self._colour = (name, colouring.by_column(column))

    def on_projection(self, name: str) -> None:
        self.display.use_projection(name)

    def on_choose(self, row: int) -> None:
        self.marks.focus(self.features.index.positions[row])

    def on_lasso(self, polygon: list[tuple[float, float]], interim: bool = False) -> None:
        """Mark the rows in a lasso, using the ``interim`` PCA map if it was drawn on that."""
        drawn_on = self.display.map_named("pca") if interim else self.display.map
        rows = inside(drawn_on, np.array(polygon)) if polygon else np.empty(0, np.intp)
        self.marks.mark(self.features.index.positions[rows])

    def on_page(self, gallery: str, page: int) -> None:
        if gallery == "marked":
            self.marks.page = page
        else:
            self._pages[gallery] = page

    def on_list_page(self, page: int) -> None:
        self._dropped.on_list_page(page)

    def on_card(self, row: int) -> Once[Card]:
        return self.cards.card(row)

    def on_enlarge(self, row: int) -> Preview:
        return self.cards.previewer.show(row, LARGE)

    def on_find(self, text: str) -> Found:
        return self._finder.find(text)

    def on_mark_found(self, text: str) -> None:
        self.marks.mark(self._finder.positions(text))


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


def _dropped_positions(features: Features, positions: Ints) -> Ints:
    return np.compress(~np.isin(positions, features.index.positions), positions)


def _light(features: Features, scene: Scene, marked: Ints, dropped: int) -> Lit | None:
    """Highlight the marked rows. None if none is on the map, since all of it would then fade."""
    placed = np.count_nonzero(~np.isnan(scene.x[marked]))
    if not placed:
        return None
    total = len(marked) + dropped
    rest = f", {total - placed:,} of them not on the map" if placed < total else ""
    return light(features, marked, counted(total, "marked row") + rest)


def _marked_page(cards: Cards, marked: Ints, dropped: int, page: int) -> Marked:
    paging, shown = paged("marked", len(marked), page, MARKED_PAGE)
    on_page = [cards.card(int(marked[each])) for each in shown]
    return {"total": len(marked) + dropped, "paging": paging, "cards": on_page}
