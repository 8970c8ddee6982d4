"""What this widget sends beside its parts."""

from typing import TypedDict

from critickit.core.criticisms import Regularizer, Rule, Side
from critickit.selection.history import Trial
from critickit.selection.reasons import ChangeReason, PickReason, Standing
from critickit.selection.summary import Overview
from critickit.widgets.packets import Once
from critickit.widgets.parts.protocol import (
    Card,
    Contrast,
    CurvePackets,
    MapPackets,
    Menu,
    Paging,
    Spread,
)
from critickit.widgets.selection.failures import FailureList
from critickit.widgets.selection.findings import Findings

#: A number, or whatever text was typed in its place.
Typed = float | str


class Beside(TypedDict):
    """A sample's nearest prototype, and how the two differ."""

    prototype: Once[Card]
    number: int
    distance: float
    contrast: Contrast


class Why(TypedDict):
    """The explanation of the step at the cursor."""

    reason: PickReason | ChangeReason
    #: The cards of the rows that the reason names.
    cards: dict[int, Once[Card]]
    #: How many rows were excluded, if several were.
    count: int
    trials: tuple[Trial, ...]


class Details(TypedDict):
    card: Once[Card]
    standing: Standing
    #: Its place among the picks of its role, from 1.
    number: int | None
    remark: str
    beside: Beside | None
    spreads: list[Spread]


class Sample(TypedDict):
    position: int | None
    details: Details | None


class Prototype(TypedDict):
    card: Once[Card]
    manual: bool
    share: float
    marks: list[tuple[str, str]]
    remark: str


class Prototypes(TypedDict):
    paging: Paging
    tiles: list[Prototype]
    uncovered: list[str]
    #: Whether a tile's marks can stand in for its preview, which would only list the features.
    brief: bool


class Criticism(TypedDict):
    card: Once[Card]
    manual: bool
    stale: bool
    witness: float | None
    beside: Beside | None
    #: For a far criticism: how many rows it stands for, and what sets them apart.
    rows: int | None
    marks: list[tuple[str, str]]


class Criticisms(TypedDict):
    paging: Paging
    tiles: list[Criticism]


class FarRow(TypedDict):
    card: Once[Card]
    distance: float


class ColumnBalance(TypedDict):
    name: str
    difference: float
    chance: float
    text: str


class Balances(TypedDict):
    verdict: str
    columns: list[ColumnBalance]


class Heading(TypedDict):
    text: str
    #: Whether there is a target set.
    aimed: bool
    tunable: bool
    hint: str


class RuleChange(TypedDict, total=False):
    side: Side
    regularizer: Regularizer
    #: Text is passed on, so that Python says what is wrong with it.
    diversity: Typed


class Settings(TypedDict):
    kernel: Menu
    preview: Menu
    rule: Rule
    gamma: float | None
    defaultGamma: float | None


class StepPackets(MapPackets, CurvePackets):
    _heading: Heading
    _why: Why | None
    _sample: Sample
    _settings: Settings


class Packets(StepPackets):
    #: Whether the packets below, and the notices, are still those of another step.
    _waiting: bool
    _introduction: Overview | None
    _prototypes: Prototypes
    _criticisms: Criticisms
    _balance: Balances | None
    _farthest: list[FarRow]
    _findings: Findings
    _failures: FailureList | None
