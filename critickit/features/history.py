"""A feature selection's steps. Columns go by their place among the candidates."""

from dataclasses import dataclass
from typing import Literal

from critickit.steps import Line

Action = Literal["feature", "exclude"]


@dataclass(frozen=True)
class Pick:
    column: int
    step: int
    #: What it adds to the picks before it.
    gain: float
    manual: bool


@dataclass(frozen=True)
class State:
    picks: tuple[Pick, ...] = ()
    excluded: tuple[int, ...] = ()

    @property
    def chosen(self) -> tuple[int, ...]:
        return tuple(pick.column for pick in self.picks)

    @property
    def total(self) -> float:
        return sum((pick.gain for pick in self.picks), 0.0)


@dataclass(frozen=True)
class Step:
    action: Action
    column: int
    gain: float
    manual: bool
    state: State  # after the step


class History(Line[Step]):
    @property
    def state(self) -> State:
        return self.latest.state if self.latest else State()
