"""What the Findings gallery sends. js/src/selection/findings/protocol.ts is the other end."""

from typing import Literal, TypedDict

from critickit.widgets.packets import Once
from critickit.widgets.parts.protocol import Card, Paging


class Line(TypedDict):
    """One story, which several rows may share. It is told of the first."""

    position: int
    name: str
    text: str
    rows: int
    excluded: bool
    chosen: bool


class Section(TypedDict):
    title: str
    rows: int
    paging: Paging
    lines: list[Line]


class ColumnLine(TypedDict):
    text: str
    rows: int
    marked: bool


class Group(TypedDict):
    title: str
    cards: list[Once[Card]]


class Feature(TypedDict):
    name: str
    #: One for each card of the groups.
    cells: list[str]
    telling: bool


class Evidence(TypedDict):
    text: str
    excluded: bool
    #: The row itself, and then those to judge it by.
    groups: list[Group]
    features: list[Feature]
    more_features: int
    #: Whether the cards' previews show something that the features do not.
    previews: bool
    #: How many rows share the story, and the first few of them by position and name.
    alike: int
    others: list[tuple[int, str]]


class Findings(TypedDict):
    state: Literal["idle", "running", "refused", "done"]
    summary: str
    dropped: str
    sections: list[Section]
    columns: list[ColumnLine]
    evidence: Evidence | None
