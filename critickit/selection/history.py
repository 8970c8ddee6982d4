"""A selection's picks and steps, and the state after each. Every value here is immutable."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice
from typing import Literal, overload

import numpy as np

from critickit.core.arrays import Ints
from critickit.core.criticisms import Rule
from critickit.selection.kernel_choice import KernelChoice
from critickit.steps import Line


@dataclass(frozen=True)
class Pick:
    row: int
    step: int
    gain: float
    manual: bool = False
    rule: Rule | None = None  # None for a prototype

    @property
    def far(self) -> bool:
        return self.rule is not None and self.rule.far


class Picks(Sequence[Pick]):
    """A persistent list: appending costs the same time and memory however long it is.

    Each is a prefix of append-only storage, which it shares with the lists that it extends.
    """

    def __init__(self, picks: Iterable[Pick] = ()) -> None:
        self._picks = list(picks)
        self._rows = array("q", (pick.row for pick in self._picks))
        self._count = len(self._picks)

    def plus(self, pick: Pick) -> "Picks":
        if len(self._picks) != self._count:  # the storage has been extended by another branch
            return Picks([*self, pick])
        longer = Picks()
        longer._picks, longer._rows, longer._count = self._picks, self._rows, self._count + 1
        self._picks.append(pick)
        self._rows.append(pick.row)
        return longer

    def without(self, *rows: int) -> "Picks":
        kept = np.isin(self.rows, rows, invert=True)
        return self if kept.all() else Picks(compress(self, kept))

    @property
    def rows(self) -> Ints:
        return np.array(self._rows[: self._count], np.intp)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Pick]:
        return islice(self._picks, self._count)

    @overload
    def __getitem__(self, place: int) -> Pick: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Pick]: ...
    def __getitem__(self, place: int | slice) -> Pick | Sequence[Pick]:
        places = range(self._count)[place]
        return self._picks[places] if isinstance(places, int) else [self._picks[i] for i in places]


#: The two kinds of pick.
Role = Literal["prototype", "criticism"]
Action = Role | Literal["exclude", "kernel", "refine"]
Place = Role | Literal["excluded"]
ROLES: tuple[Role, ...] = ("prototype", "criticism")


@dataclass(frozen=True)
class State:
    """The kernel, the picks and the excluded rows after a step."""

    kernel: KernelChoice
    prototypes: Picks = field(default_factory=Picks)
    criticisms: Picks = field(default_factory=Picks)
    excluded: tuple[int, ...] = ()

    @property
    def prototype_rows(self) -> tuple[int, ...]:
        return tuple(self.prototypes.rows.tolist())

    @property
    def criticism_rows(self) -> tuple[int, ...]:
        return tuple(self.criticisms.rows.tolist())

    @property
    def taken(self) -> Ints:
        """The rows that are picked or excluded."""
        excluded = np.array(self.excluded, np.intp)
        return np.concatenate([self.prototypes.rows, self.criticisms.rows, excluded])

    def place_of(self, row: int) -> Place | None:
        if row in self.prototypes.rows:
            return "prototype"
        if row in self.criticisms.rows:
            return "criticism"
        return "excluded" if row in self.excluded else None

    def far_criticism(self, row: int) -> Pick | None:
        return next((pick for pick in self.criticisms if pick.far and pick.row == row), None)

    def with_pick(self, pick: Pick) -> "State":
        if pick.rule:
            return replace(self, criticisms=self.criticisms.plus(pick))
        promoted = self.criticisms.without(pick.row)
        return replace(self, prototypes=self.prototypes.plus(pick), criticisms=promoted)

    def excluding(self, *rows: int) -> "State":
        prototypes, criticisms = self.prototypes.without(*rows), self.criticisms.without(*rows)
        return State(self.kernel, prototypes, criticisms, self.excluded + rows)


@dataclass(frozen=True)
class Trial:
    """A bandwidth that tuning tried: ``factor`` times the default."""

    factor: int
    gamma: float
    #: The mean squared distance from a row to its nearest prototype. The lowest is chosen.
    score: float
    chosen: bool


@dataclass(frozen=True)
class Step:
    action: Action
    state: State  # after the step
    gain: float
    objective: float
    mmd2: float
    #: The row that it picked, or that it excluded alone.
    row: int | None = None
    manual: bool = False
    rule: Rule | None = None
    #: Whether this pick took the place of the one in the step before.
    instead: bool = False
    #: For a change of kernel that came from tuning.
    trials: tuple[Trial, ...] = ()
    #: For an exclusion of several rows at once.
    rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class History(Line[Step]):
    start: State
    #: What ``explore`` skipped or shortened while it took the steps.
    notes: tuple[str, ...] = ()

    @property
    def state(self) -> State:
        return self.after(self.cursor)

    def after(self, number: int) -> State:
        return self.steps[number - 1].state if number else self.start

    def before(self, number: int) -> State:
        """The state that a step was decided in."""
        return self.after(self.decided_after(number))

    def decided_after(self, number: int) -> int:
        """The step in whose state this one was decided, passing over picks that it replaced."""
        while self.steps[number - 1].instead:
            number -= 1
        return number - 1

    def kept_picks(self, number: int) -> bool:
        """Whether a step is a tuning that found the bandwidth best as it was."""
        step, before = self.steps[number - 1], self.after(number - 1)
        same = list(step.state.prototypes) == list(before.prototypes)
        return bool(step.trials) and same and step.state.kernel.gamma == before.kernel.gamma

    def faced_by(self, criticism: Pick) -> State:
        """The state just before a criticism was chosen, but under the present kernel."""
        then = self.after(criticism.step)
        earlier = then.criticisms[: then.criticism_rows.index(criticism.row)]
        return State(self.state.kernel, then.prototypes, Picks(earlier))

    def is_stale(self, criticism: Pick) -> bool:
        """Whether a criticism was chosen under other prototypes, or another kernel."""
        then, now = self.after(criticism.step), self.state
        same = np.array_equal(np.sort(then.prototypes.rows), np.sort(now.prototypes.rows))
        return then.kernel != now.kernel or not same
