"""What the cleaning view sends, whether it stands alone or inside a selection's widget."""

from typing import Literal, TypedDict

from critickit.auditing.repairs import State
from critickit.widgets.parts.protocol import Paging, Preview, StepSlider

#: How many findings are in each state.
Counts = dict[State, int]
#: What a decision is about: the chosen finding alone, or its whole story.
Scope = Literal["finding", "story"]
File = Literal["table", "log"]
#: A stretch of a cell's text, and whether it differs from the text that it is set against.
Piece = tuple[str, bool]


class Tally(TypedDict):
    #: The size of the table, and what has become of it.
    size: str
    changed: str
    counts: Counts
    #: How many of the open findings are sure.
    sure: int
    #: What can be saved as a file.
    files: list[File]


class Repair(TypedDict):
    """A cell's old and new value. A side without pieces is a gap."""

    old: list[Piece]
    new: list[Piece]
    #: Whether the finding is about a whole row, which is then dropped.
    drops: bool


class StoryLine(TypedDict):
    number: int
    column: str
    cause: str
    example: Repair
    counts: Counts


class Stories(TypedDict):
    paging: Paging
    lines: list[StoryLine]
    chosen: int | None


class FindingLine(TypedDict):
    number: int
    #: The row's index value.
    name: str
    repair: Repair
    sure: bool
    state: State
    #: "edited" or "row dropped", where that is how it was settled.
    remark: str


class Story(TypedDict):
    text: str
    counts: Counts
    paging: Paging
    lines: list[FindingLine]
    chosen: int
    #: What an edit of the chosen cell starts from. None for a whole row, which has no value.
    draft: str | None


class Vote(TypedDict):
    """A value that the cell was set against."""

    text: str
    rows: int
    own: bool


class Neighbour(TypedDict):
    name: str
    #: Why the row is shown.
    title: str
    cells: list[str]
    preview: Preview | None


class Evidence(TypedDict):
    text: str
    votes_title: str
    votes: list[Vote]
    #: The columns' titles, and how many of the first ones are at issue.
    columns: list[str]
    telling: int
    #: The finding's own row, and then those to judge it by.
    rows: list[Neighbour]


class Packets(TypedDict):
    _line: StepSlider
    _tally: Tally
    _stories: Stories
    _story: Story | None
    _evidence: Evidence | None
