"""What the panel sends. js/src/ksg/protocol.ts declares the same."""

from typing import Any, Literal, TypedDict

from critickit.charts.ksg.layers import Content, PartName
from critickit.information.explanation.words import Words
from critickit.information.inputs import Estimator
from critickit.widgets.parts.protocol import RowListPackets


class Part(TypedDict):
    specs: Any
    datasets: list[str]
    signals: list[str]


class Overview(TypedDict):
    title: str
    value: str
    correlation: str
    method: str
    #: Which columns or coordinates are drawn, where x or y has many.
    views: list[str]
    footnotes: list[str]
    parts: list[PartName]
    rows: int
    drawn: int
    lastPosition: int
    content: Content


class Point(TypedDict):
    position: int | None
    #: None where no point is chosen, or the chosen row is not in the estimate.
    words: Words | None
    content: Content


class Marking(TypedDict):
    marked: int
    #: Says so where not every marked row is drawn.
    caveat: str
    coloured: bool
    content: Content


class EstimatePackets(TypedDict):
    """The packets of an ``EstimateView``. The last three are None while it has no estimate."""

    _parts: dict[PartName, Part]
    _overview: Overview | None
    _point: Point | None
    _marking: Marking | None


class VariableMenu(TypedDict):
    #: A place in ``columns``; None for an array, several columns, or no ``given``.
    column: int | None
    name: str


class Settings(TypedDict):
    columns: list[str]
    x: VariableMenu
    y: VariableMenu
    given: VariableMenu
    #: None where the setting does not apply.
    k: int | None
    estimator: Estimator | None
    lag: int | None
    past: int | None
    tested: bool


class Effect(TypedDict):
    state: Literal["absent", "bare", "growing", "complete"]
    content: Content


class Packets(EstimatePackets, RowListPackets):
    _settings: Settings
    _effect: Effect | None
