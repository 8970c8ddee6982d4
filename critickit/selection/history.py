"""A selection's steps, and the state after each. Every value here is immutable."""

from dataclasses import dataclass, replace
from typing import Literal

from critickit.core.criticisms import Rule
from critickit.selection.kernel_choice import KernelChoice
from critickit.steps import Line

Role = Literal["prototype", "criticism"]
Action = Role | Literal["exclude", "kernel", "refine"]
Place = Role | Literal["excluded"]
ROLES: tuple[Role, ...] = ("prototype", "criticism")


@dataclass(frozen=True)
class Pick:
    row: int
    step: int
    gain: float
    manual: bool = False
    rule: Rule | None = None  # None for a prototype


@dataclass(frozen=True)
class State:
    kernel: KernelChoice
    prototypes: tuple[Pick, ...] = ()
    criticisms: tuple[Pick, ...] = ()
    excluded: tuple[int, ...] = ()

    @property
    def prototype_rows(self) -> tuple[int, ...]:
        return tuple([pick.row for pick in self.prototypes])

    @property
    def criticism_rows(self) -> tuple[int, ...]:
        return tuple([pick.row for pick in self.criticisms])

    @property
    def taken(self) -> tuple[int, ...]:
        """The rows that a greedy step may not pick."""
        return self.prototype_rows + self.criticism_rows + self.excluded

    def place_of(self, row: int) -> Place | None:
        if row in self.prototype_rows:
            return "prototype"
        if row in self.criticism_rows:
            return "criticism"
        return "excluded" if row in self.excluded else None

    def with_pick(self, pick: Pick) -> "State":
        if pick.rule:
            return replace(self, criticisms=(*self.criticisms, pick))
        promoted = _without(self.criticisms, pick.row)
        return replace(self, prototypes=(*self.prototypes, pick), criticisms=promoted)

    def excluding(self, row: int) -> "State":
        prototypes, criticisms = _without(self.prototypes, row), _without(self.criticisms, row)
        return State(self.kernel, prototypes, criticisms, (*self.excluded, row))


@dataclass(frozen=True)
class Step:
    action: Action
    state: State  # after the step
    gain: float
    objective: float
    mmd2: float
    row: int | None = None
    manual: bool = False
    rule: Rule | None = None
    #: Whether this pick took the place of the one in the step before.
    instead: bool = False


@dataclass(frozen=True)
class History(Line[Step]):
    start: State

    @property
    def state(self) -> State:
        return self.after(self.cursor)

    def after(self, number: int) -> State:
        return self.steps[number - 1].state if number else self.start

    def before(self, number: int) -> State:
        """The state that a step was decided in."""
        return self.after(self.decided_after(number))

    def decided_after(self, number: int) -> int:
        """The step before, passing over picks that this one took the place of."""
        while self.steps[number - 1].instead:
            number -= 1
        return number - 1

    def is_stale(self, criticism: Pick) -> bool:
        """Whether it was chosen under other prototypes, or another kernel."""
        then, now = self.after(criticism.step), self.state
        return then.kernel is not now.kernel or set(then.prototype_rows) != set(now.prototype_rows)


def _without(picks: tuple[Pick, ...], row: int) -> tuple[Pick, ...]:
    return tuple(pick for pick in picks if pick.row != row)
