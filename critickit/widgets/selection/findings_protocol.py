"""What the Findings gallery sends."""

from typing import Literal, TypedDict

from critickit.widgets.parts.protocol import Paging
from critickit.widgets.selection.side_by_side import SideBySide


class StoryLine(TypedDict):
    """One story, which several rows may share. ``name`` is that of the first."""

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
    lines: list[StoryLine]


class ColumnLine(TypedDict):
    text: str
    rows: int
    marked: bool


class Vote(TypedDict):
    """A value that the cell was set against."""

    text: str
    rows: int
    own: bool


class Correction(TypedDict):
    """The rows of a story that hold one value, by the position of the first."""

    position: int
    text: str
    #: What was probably meant. It is empty where the line only names a row.
    meant: str
    rows: int
    chosen: bool


class Evidence(SideBySide):
    text: str
    excluded: bool
    votes_title: str
    votes: list[Vote]
    #: How many rows share the story, and what to change in the first of them.
    alike: int
    changes: list[Correction]


class Findings(TypedDict):
    state: Literal["idle", "running", "refused", "done"]
    summary: str
    dropped: str
    sections: list[Section]
    columns: list[ColumnLine]
    evidence: Evidence | None
