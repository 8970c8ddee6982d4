"""What the feature widget sends. js/src/features/protocol.ts is the other side."""

from typing import TypedDict

from critickit.information.limits import Correlation
from critickit.widgets.ksg.protocol import EstimatePackets
from critickit.widgets.parts.protocol import CurvePackets, RowListPackets


class Column(TypedDict):
    #: Its place among the candidates, by which requests name it.
    place: int
    name: str
    alone: float
    #: What it would add now or, if it is chosen, what it added.
    gain: float | None
    #: Whether each of those two is at its ceiling, and so a lower bound.
    aloneAtLeast: bool
    gainAtLeast: bool
    correlation: Correlation | None
    chance: float | None
    remark: str


class Columns(TypedDict):
    chosen: list[Column]
    #: The best first.
    eligible: list[Column]
    excluded: list[Column]
    #: The place of the column whose estimate is shown.
    open: int | None


class Heading(TypedDict):
    text: str
    outlook: str
    #: False where Stop came before the next step's gains.
    estimated: bool


class Packets(CurvePackets, EstimatePackets, RowListPackets):
    _heading: Heading
    _columns: Columns
