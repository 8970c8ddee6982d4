"""What this widget sends beside its parts."""

from typing import Literal, TypedDict

from critickit.core.criticisms import Regularizer, Side
from critickit.selection.history import Place, Role
from critickit.selection.summary import Overview
from critickit.widgets.packets import Once
from critickit.widgets.parts.protocol import (
    Card,
    Contrast,
    CurvePackets,
    MapPackets,
    Paging,
    Spread,
)
from critickit.widgets.selection.failures import FailureList
from critickit.widgets.selection.findings import Findings

#: A number, or whatever text was typed in its place.
Typed = float | str
#: A prototype's number, what it was and what it is now.
Swap = tuple[int, Once[Card], Once[Card]]


class Beside(TypedDict):
    """A sample's nearest prototype, and how the two differ."""

    prototype: Once[Card]
    number: int
    distance: float
    contrast: Contrast


class Claim(TypedDict):
    card: Once[Card]
    terms: list[tuple[str, float | None]]
    gain: float | None


class Trial(TypedDict):
    gamma: float
    factor: float
    score: float
    chosen: bool


class Change(TypedDict):
    kind: Literal["exclude", "kernel", "refine"]
    card: Once[Card] | None
    #: How many rows were excluded, if several were.
    count: int
    text: str
    swaps: list[Swap]
    trials: list[Trial]


class Rival(TypedDict):
    card: Once[Card]
    lead: float | None


class Pick(TypedDict):
    kind: Role
    manual: bool
    text: str
    claim: Claim
    beaten: Claim | None
    replaceable: bool
    rivals: list[Rival]


class Details(TypedDict):
    card: Once[Card]
    place: Place | None
    number: int | None
    text: str
    remark: str
    claims: list[Claim]
    witness: float | None
    beside: Beside | None
    spreads: list[Spread]
    replaceable: bool
    step: int | None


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


class Rule(TypedDict):
    side: Side
    regularizer: Regularizer
    diversity: Typed


class Menu(TypedDict):
    chosen: str
    names: list[str]


class Settings(TypedDict):
    kernel: Menu
    preview: Menu
    rule: Rule
    gamma: float | None
    defaultGamma: float | None


class StepPackets(MapPackets, CurvePackets):
    _heading: Heading
    _why: Pick | Change | None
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
