"""What the comparison widget sends."""

from typing import TypedDict

from critickit.comparison.examples import Reason
from critickit.widgets.packets import Once
from critickit.widgets.parts.protocol import Card, Contrast, MapPackets, Paging, Spread


class Verdict(TypedDict):
    sentence: str
    #: The sizes of the sets, and the p-value.
    basis: str
    #: Whether the sets differ in more than the columns that are set aside.
    differs: bool
    #: What the sets are called, and how a sentence says "in the second set".
    before: str
    after: str
    now: str


class ColumnRow(TypedDict):
    #: ``own`` is after, and ``overall`` is before.
    spread: Spread
    #: None for a column that has not clearly changed.
    effect: float | None
    #: Whether the map and the examples leave it out.
    aside: bool


class Columns(TypedDict):
    paging: Paging
    rows: list[ColumnRow]
    link: str | None


class Example(TypedDict):
    """A row beside the nearest one of the other set."""

    card: Once[Card]
    change: float
    text: str
    reasons: list[Reason]
    nearest: Once[Card]
    contrast: Contrast
    #: Whether the two have the same values.
    same: bool


class Packets(MapPackets):
    _verdict: Verdict
    _changes: Columns
    _more: list[Example]
    _less: list[Example]
    _sample: Example | None
