"""What the Findings gallery sends. js/src/selection/findings/protocol.ts is the other end."""

from typing import Literal, TypedDict

from critickit.widgets.parts.protocol import Paging
from critickit.widgets.selection.side_by_side import SideBySide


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


class Evidence(SideBySide):
    text: str
    excluded: bool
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
