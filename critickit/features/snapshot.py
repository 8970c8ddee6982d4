"""A feature selection's steps, and the immutable snapshot of its results at one step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import psi
from scipy.stats import entropy

from critickit.arguments import counted, listed
from critickit.core.arrays import Floats
from critickit.features.candidates import Candidates
from critickit.features.gains import Chosen, Gains
from critickit.information.estimate import Estimate
from critickit.information.inputs import EstimateOptions
from critickit.information.limits import Correlation
from critickit.report import Doubt, Report
from critickit.steps import BaseSnapshot, Line

Action = Literal["feature", "exclude"]
LEADERS = 3
#: Why no further column is worth adding.
Halt = Literal["none left", "few rows", "chance"]
#: In nats: for normal data, a correlation of 0.997.
LEAK = 2.5
#: For a target with few values, a column that tells this share of its entropy is a leak.
LEAKED_SHARE = 0.95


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
    #: The columns that had a higher gain, but did not beat their own chance level.
    passed_over: tuple[int, ...] = ()


class History(Line[Step]):
    @property
    def state(self) -> State:
        return self.latest.state if self.latest else State()


@dataclass(frozen=True)
class Influence:
    """The chosen column that most changed what another one adds."""

    column: int
    #: Whether it revealed the other column's worth. If not, it made the other redundant.
    raised: bool


@dataclass(frozen=True, eq=False)
class Snapshot(BaseSnapshot[History, Step]):
    """The results at one step, computed lazily and never changed. Columns go by index."""

    _gains: Gains
    _report: Report

    @property
    def candidates(self) -> Candidates:
        return self._gains.candidates

    @property
    def options(self) -> EstimateOptions:
        return self._gains.options

    @cached_property
    def report(self) -> Report:
        own = [*leaks(self._gains, self.state), *self.doubts_about_picks]
        return Report(self._report.notes, [*self._report.doubts, *own])

    @cached_property
    def doubts_about_picks(self) -> list[Doubt]:
        return list(_about_picks(self._gains, self.state))

    # The steps.

    @property
    def state(self) -> State:
        return self._history.state

    # The next step.

    @cached_property
    def eligible(self) -> list[int]:
        taken = {*self.state.chosen, *self.state.excluded}
        return [each for each in range(len(self.candidates.columns)) if each not in taken]

    @property
    def estimated(self) -> bool:
        """Whether ``gains`` is already cached."""
        return self._gains.knows(self.eligible, self.state.chosen)

    @cached_property
    def alone(self) -> Floats:
        return self._gains.of(range(len(self.candidates.columns)), ())

    @cached_property
    def gains(self) -> Floats:
        """What each column would add. NaN where it is not eligible."""
        gains = np.full(len(self.candidates.columns), np.nan)
        gains[self.eligible] = self._gains.of(self.eligible, self.state.chosen)
        return gains

    @cached_property
    def ranked(self) -> list[int]:
        """The eligible columns, best first.

        Of equal ones, the shortest name wins, then the first in the alphabet, so that the table's
        order plays no part.
        """
        names = [str(name) for name in self.candidates.names]
        return sorted(self.eligible, key=lambda at: (-self.gains[at], len(names[at]), names[at]))

    @cached_property
    def leaders(self) -> list[int]:
        return self.ranked[:LEADERS]

    @cached_property
    def winner(self) -> int:
        """The first leader that beats its own chance level, or else the first of all."""
        return next(filter(self._beats_chance, self.leaders), self.leaders[0])

    @property
    def passed_over(self) -> tuple[int, ...]:
        """The columns that rank above the winner, none of which beats its own chance level."""
        return tuple(self.ranked[: self.ranked.index(self.winner)])

    def _beats_chance(self, column: int) -> bool:
        return bool(self.gains[column] > self.chance(column))

    @cached_property
    def halt(self) -> Halt | None:
        if not self.eligible:
            return "none left"
        if self._gains.too_few_rows(self.state.chosen):
            return "few rows"
        return None if self._beats_chance(self.winner) else "chance"

    # One column.

    def given(self, column: int) -> Chosen:
        """The columns that a gain is conditional on: all chosen, or those chosen before it."""
        chosen = self.state.chosen
        return chosen[: chosen.index(column)] if column in chosen else chosen

    def chance(self, column: int) -> float:
        return self._gains.chance(column, self.given(column))

    def estimate(self, column: int) -> Estimate:
        """The full `Estimate` of a column's gain, with each row's local value."""
        return self._gains.estimate(column, self.given(column))

    def correlation(self, column: int) -> Correlation:
        """A column's gain as a correlation from 0 to 1, which is partial given chosen columns."""
        given = self.given(column)
        joint = self._gains.joint(column, given)
        gain = self._gains.one(column, given)
        rough = Correlation.of(joint, self.options.k, gain)
        tested = column in self.state.chosen or column in self.leaders
        return rough._replace(by_chance=gain <= self.chance(column)) if tested else rough

    def at_least(self, column: int, *, alone: bool = False) -> bool:
        """Whether a column's gain, or its MI ``alone``, is saturated and so a lower bound."""
        return self._gains.saturated(column, () if alone else self.given(column))

    def influence(self, column: int) -> Influence | None:
        """The pick that most changed a column's gain, if that pick alone halves or doubles it."""
        if not (given := self.given(column)):
            return None
        path = [self._gains.one(column, given[:count]) for count in range(len(given) + 1)]
        raised = path[-1] > path[0]
        other = given[int(np.argmax(np.diff(path) * (1 if raised else -1)))]
        # Any gain sinks as columns are added, so the change must show beside that one alone too.
        if self._far_from(path[0], path[-1], raised) and self._far_from(
            path[0], self._gains.one(column, (other,)), raised
        ):
            return Influence(other, raised)
        return None

    def _far_from(self, alone: float, gain: float, raised: bool) -> bool:
        """Whether a gain is doubled or halved, and moves by over four standard deviations."""
        low, high = (alone, gain) if raised else (gain, alone)
        return bool(high > 2 * low and high - max(low, 0) > 4 * self._noise)

    @property
    def _noise(self) -> float:
        """Roughly the deviation of a useless column's gain, in nats."""
        return float(1 / np.sqrt(self.options.k * len(self.candidates.index)))


# Reasons to doubt a choice of columns: leakage, chance, and too few rows.


def leaks(gains: Gains, state: State) -> Iterator[Doubt]:
    """Target leakage: columns that all but equal the target, and are not excluded."""
    names, target = gains.candidates.names, gains.candidates.target
    whole = entropy(np.unique(target.values, return_counts=True)[1])
    ceiling = psi(len(target.values)) - psi(gains.options.k)  # no estimate exceeds it
    least = min(LEAK, LEAKED_SHARE * whole, max(ceiling - 0.5, 1))
    alone = gains.of(range(len(names)), ())
    found = [names[each] for each in np.flatnonzero(alone >= least) if each not in state.excluded]
    if found:
        yield Doubt(
            "leakage",
            f"{listed(found)} all but {'gives' if len(found) == 1 else 'give'} {target.name!r} "
            "away, which may be leakage: exclude any column that is known only once the target is.",
            columns=tuple(found),
        )


def _about_picks(gains: Gains, state: State) -> Iterator[Doubt]:
    names, chosen = gains.candidates.names, state.chosen
    lucky = [
        names[pick.column]
        for count, pick in enumerate(state.picks)
        if pick.gain <= gains.chance(pick.column, chosen[:count])
    ]
    if lucky:
        yield Doubt(
            "chance",
            f"{listed(lucky)} added no more than chance would: go back to fewer columns, or "
            "check on held-out rows that more of them help.",
            columns=tuple(lucky),
        )
    too_few = gains.too_few_rows
    most = next((n for n in range(len(chosen)) if too_few(chosen[:n])), None)
    if most is not None:
        later = [names[column] for column in chosen[most:]]
        how_many = f"more than {counted(most, 'column')}" if most else "a column"
        yield Doubt(
            "few rows",
            f"{len(gains.candidates.index):,} rows are too few to judge "
            f"{how_many}, so the estimate "
            f"misses much of what {listed(later)} would add: trust only the earlier picks.",
            columns=tuple(later),
        )
