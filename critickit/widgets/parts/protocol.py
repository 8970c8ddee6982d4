"""What the parts send to the browser.

A *row* indexes the map's arrays; a *position* counts the user's input, dropped rows included.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from critickit.data.formatting import column_title
from critickit.data.histograms import Bars
from critickit.report import Doubt
from critickit.widgets.packets import Once

Shape = Literal["circle", "diamond", "cross", "square", "triangle", "up", "down"]
Unusual = Literal["high", "low", "rare"]


class ImagePreview(TypedDict):
    kind: Literal["image"]
    url: str
    pixelated: bool


class TextPreview(TypedDict):
    kind: Literal["text", "error", "absent"]
    text: str


class SeriesPreview(TypedDict):
    kind: Literal["series"]
    values: list[float | None]
    limits: tuple[float, float] | None


class Entry(TypedDict):
    name: str
    text: str | None
    unusual: Unusual | None


class TablePreview(TypedDict):
    kind: Literal["table"]
    rows: list[Entry]
    more: int


Preview = ImagePreview | TextPreview | SeriesPreview | TablePreview


class Card(TypedDict):
    row: int
    position: int
    #: Its index value or, if that only numbers it, the name that a column gives it.
    name: str
    #: The index value, where ``name`` is not that.
    index: str | None
    label: str | None
    preview: Preview


class Difference(TypedDict):
    name: str
    own: str
    theirs: str


class Contrast(TypedDict):
    """How a row differs from another: as a picture, or in a few features."""

    picture: Once[Preview] | None
    differences: list[Difference]


class Spread(TypedDict):
    """One column among some rows and among others, as shares of the same bins or classes."""

    name: str
    text: str
    kind: Literal["bins", "classes"]
    #: Each class's name, or else the two ends of the bins.
    labels: list[str]
    own: list[float]
    overall: list[float]


def spread(column: Hashable, text: str, bars: Bars) -> Spread:
    return {
        "name": column_title(column),
        "text": text,
        "kind": bars.kind,
        "labels": bars.labels,
        "own": bars.own.tolist(),
        "overall": bars.other.tolist(),
    }


class Paging(TypedDict):
    gallery: str
    count: int
    page: int
    size: int


class Marked(TypedDict):
    #: The number of marked rows, including dropped ones, which have no cards.
    total: int
    paging: Paging
    cards: list[Once[Card]]


class Cell(TypedDict):
    text: str
    gap: bool


class ListedRow(TypedDict):
    name: str
    cells: list[Cell]


class ListedRows(TypedDict):
    title: str
    paging: Paging
    columns: list[str]
    #: How many columns are left out.
    more: int
    rows: list[ListedRow]


class RowListPackets(TypedDict):
    _row_list: ListedRows | None


@dataclass(frozen=True, eq=False)
class Places:
    """Rows' coordinates within the unit square, with NaN for a row that has no place."""

    x: NDArray[np.float32]
    y: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Scene(Places):
    """A map of the rows, by one projection."""

    name: str
    #: The places of a second set of rows, such as a target's.
    others: Places | None
    #: For a map of two columns: each one's name, and its lowest and highest value.
    axes: list[tuple[str, str, str]] | None = None
    #: For any other map: what rises towards the low and the high end, across and then up.
    directions: list[tuple[str, str]] = field(default_factory=list)
    #: A caption on how to read the map.
    note: str = ""
    #: Whether it stands in for a map that is being made.
    interim: bool = False
    doubts: tuple[Doubt, ...] = field(default=(), repr=False)


class Ramp(TypedDict):
    scheme: Literal["diverging", "sequential"]
    #: Places on the scheme, from 0 to 1, each with the value that has its colour.
    ticks: list[tuple[float, str]]
    words: tuple[str, str]
    note: str


class Classes(TypedDict):
    scheme: Literal["classes"]
    names: list[str]
    note: str


Legend = Ramp | Classes


class Colours(TypedDict):
    #: One byte a row. 255 is grey.
    codes: NDArray[np.uint8]
    legend: Legend


class ColourMenu(TypedDict):
    chosen: str
    own: list[tuple[str, str]]
    columns: list[str]
    #: Whether there are more columns than a menu can hold.
    more: bool


class Menu(TypedDict):
    chosen: str
    names: list[str]


class Badges(TypedDict):
    shape: Shape
    rows: NDArray[np.int32]


class Marks(TypedDict):
    badges: list[Badges]
    halo: int | None
    chosen: int | None


class Lit(TypedDict):
    rows: NDArray[np.bool_]
    text: str


class Rings(TypedDict):
    """How the scene's second set is drawn."""

    name: str
    flagged: NDArray[np.bool_]
    #: What the flagged ones are.
    flag: str
    lit: NDArray[np.bool_] | None


class Hit(TypedDict):
    position: int
    name: str
    text: str


class Found(TypedDict):
    count: int
    hits: list[Hit]


class MapPackets(RowListPackets):
    _scene: Scene
    _colours: Colours
    _colour_menu: ColourMenu
    _map_menu: Menu
    _marks: Marks
    _lit: Lit | None
    _rings: Rings | None
    _marked_rows: Marked


class Step(TypedDict):
    shape: Shape
    text: str


class StepSlider(TypedDict):
    cursor: int
    steps: Once[list[Step]]


class StepPackets(TypedDict):
    _line: StepSlider


class CurvePackets(StepPackets):
    #: A chart of a figure by step, in each theme, and the rows that fill it.
    _curve_specs: Any
    _curve: Any
