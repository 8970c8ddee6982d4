"""Why a step took the row that it did, and why not some other."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from critickit.arguments import counted
from critickit.core.arrays import Floats
from critickit.core.criticisms import Rule
from critickit.core.exact_rescoring import best
from critickit.data.formatting import figure, texts_apart
from critickit.selection.engine import Engine
from critickit.selection.history import (
    ROLES,
    Action,
    History,
    Picks,
    Place,
    Role,
    State,
    Step,
    Trial,
)
from critickit.selection.ranking import Ranking

RUNNERS_UP = 3
_PROTOTYPE_TERMS = ("repeats earlier picks", "takes a share of the weight")
_WITNESS_TERMS = {
    "both": "badly explained",
    "under": "under-represented",
    "over": "over-represented",
}
_FAR_TERMS = ("its group's squared distance", "what would be left")
_PLACES = {"prototype": "a prototype", "criticism": "a criticism", "excluded": "excluded"}


class Term(NamedTuple):
    name: str
    value: float


class Swap(NamedTuple):
    #: The prototype's place in pick order, from 0.
    slot: int
    old: int
    new: int


@dataclass(frozen=True)
class Claim:
    """What a row would gain as the pick, and the terms that add up to it."""

    row: int
    gain: float
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class PickReason:
    role: Role
    manual: bool
    claim: Claim
    #: The best of the other candidates, best first.
    rivals: tuple[Claim, ...]
    text: str
    #: Where diversity decided: the row that the witness alone would have picked.
    beaten: Claim | None = None
    #: Whether the step is this pick alone, so that another row can take its place.
    replaceable: bool = True


@dataclass(frozen=True)
class ChangeReason:
    """Explains an exclusion, which has a row, or a new kernel or refinement, which has swaps."""

    action: Action
    row: int | None
    swaps: tuple[Swap, ...]
    text: str


@dataclass(frozen=True)
class Standing:
    """How one row fared against the winner. All but ``place`` is from just before the pick."""

    place: Place | None
    text: str
    #: Its own claim and then, if that is another row's, the winner's. Empty if it was no candidate.
    claims: tuple[Claim, ...]
    #: The row's witness, as ``inspect`` gives it. None if there was no prototype yet.
    witness: float | None
    #: The step that picked it, unless that is the latest.
    step: int | None
    #: Whether it could take the place of the latest pick.
    replaceable: bool


class Reasons:
    """Explains the step at the cursor or, if that is no pick, the next prototype."""

    def __init__(self, engine: Engine, history: History) -> None:
        self._engine, self._history = engine, history
        latest = history.latest
        self._pick = latest if latest and latest.action in ROLES else None

    def of_step(self) -> PickReason | ChangeReason | None:
        step = self._history.latest
        if step is None:
            return None
        if self._pick is None or step.row is None:
            swaps = self._swaps(step)
            return ChangeReason(step.action, step.row, swaps, self._change(step, len(swaps)))
        text = self._own_pick(step.row) if step.manual else self._greedy_pick(step)
        return self._reason(self._ranking, step.row, text, manual=step.manual)

    def of_remade_pick(self, row: int) -> PickReason | None:
        """Why a row won, if the latest step is a new kernel or a refinement that picked it."""
        history, state = self._history, self._history.state
        picks = [*state.prototypes, *state.criticisms]
        pick = next(
            (each for each in picks if (each.row, each.step) == (row, history.cursor)), None
        )
        if pick is None or self._pick or history.latest is None:
            return None
        if history.latest.action == "refine":
            old = history.before(history.cursor).prototype_rows[picks.index(pick)]
            name = self._engine.features.index.name(old)
            cause = f"Refining swapped it for row {name}"
            others = [each for each in picks if each is not pick]
        else:
            cause, others = "The new kernel made the picks anew", picks[: picks.index(pick)]
        faced = State(
            state.kernel,
            Picks(each for each in others if not each.rule),
            Picks(each for each in others if each.rule),
            state.excluded,
        )
        ranking = self._engine.ranking(faced, pick.rule, exact=[row])
        rank, among = ranking.rank(row)
        company = counted(len(faced.criticisms if pick.rule else faced.prototypes), "other")
        text = f"{cause}. Beside {company}, its gain ranks {rank:,} of {among:,}."
        return replace(self._reason(ranking, row, text, manual=False), replaceable=False)

    def _reason(self, ranking: Ranking, row: int, text: str, *, manual: bool) -> PickReason:
        beaten = None if manual else _beaten_by_diversity(ranking, row)
        rows = ranking.rivals(row, RUNNERS_UP)
        if beaten is not None and beaten not in rows and ranking.is_candidate(beaten):
            rows.append(beaten)
        claim = partial(self._claim, ranking)
        # Most rows are not far, and tie at no gain.
        rivals = tuple(each for each in map(claim, rows) if each.gain or not ranking.drops)
        role: Role = "criticism" if ranking.rule else "prototype"
        return PickReason(
            role, manual, claim(row), rivals, text, None if beaten is None else claim(beaten)
        )

    def of_row(self, row: int) -> Standing:
        ranking, state = self._ranking, self._history.state
        winner = self._pick.row if self._pick else ranking.winner()
        earlier = ranking.state.place_of(row)
        eligible = row == winner or ranking.is_candidate(row)
        when = f"At step {self._history.cursor}" if self._pick else "As the next prototype"
        if row in state.prototype_rows:
            slots = self._engine.assignment(state).nearest.slot
            members = int((slots == state.prototype_rows.index(row)).sum())
            text = f"It stands for {self._rows(members)}."
        elif far := state.far_criticism(row):
            group = self._engine.far_group(self._history.faced_by(far), row)
            text = f"It stands for {self._rows(len(group))}, far from every earlier pick."
        elif eligible and ranking.drops and not ranking.gain(row):
            text = f"{when} it gains nothing: it is not one of several far rows that lie together."
        elif eligible:
            rank, among = ranking.rank(row)
            text = f"{when} it ranks {rank:,} of {among:,}."
        else:
            cause = f"it was already {_PLACES[earlier]}" if earlier else self._unfit(row)
            text = f"{when} it was no candidate: {cause}."
        compared = [row] if winner is None or winner == row else [row, winner]
        steps = (pick.step for pick in (*state.prototypes, *state.criticisms) if pick.row == row)
        return Standing(
            state.place_of(row),
            text,
            tuple(self._claim(ranking, each) for each in compared) if eligible else (),
            float(ranking.witness()[row]) if ranking.state.prototypes else None,
            next((step for step in steps if step != self._history.cursor), None),
            replaceable=bool(self._pick) and eligible and row != winner,
        )

    @cached_property
    def _ranking(self) -> Ranking:
        if self._pick is None or self._pick.row is None:
            return self._engine.ranking(self._history.state, None)
        before = self._history.before(self._history.cursor)
        return self._engine.ranking(before, self._pick.rule, exact=[self._pick.row])

    def _claim(self, ranking: Ranking, row: int) -> Claim:
        rule = ranking.rule
        names: tuple[str, ...] = (f"resembles {self._engine.subject}", *_PROTOTYPE_TERMS)
        if rule and rule.far:
            names = _FAR_TERMS
        elif rule and rule.regularizer == "iterative":
            names = (f"{_WITNESS_TERMS[rule.side]} (witness, earlier criticisms counted)",)
        elif rule:
            diversity = "repeats others (diversity)" if rule.regularizer else "diversity (not used)"
            names = (f"{_WITNESS_TERMS[rule.side]} (witness)", diversity)
        return Claim(row, ranking.gain(row), tuple(map(Term, names, ranking.terms(row))))

    def _unfit(self, row: int) -> str:
        """Say why a row that is neither picked nor excluded has no gain."""
        if row in self._engine.weightless:
            return "its weight is 0"
        if (drops := self._ranking.drops) is None:
            return "it adds nothing to the earlier criticisms"
        if self._engine.has_target and not self._engine.far_group(self._ranking.state, row).size:
            return "no row of the target is nearest to it"
        untried = np.isnan(drops.before[row])
        return "only a sample of the far rows was tried" if untried else "it is a copy of a pick"

    def _own_pick(self, row: int) -> str:
        ranking, greedy = self._ranking, self._ranking.winner()
        if np.isnan(ranking.gain(row)):
            return f"Your pick. It has no gain, since {self._unfit(row)}."
        if greedy is None or (cost := ranking.gain(greedy) - ranking.gain(row)) <= 0:
            return "Your pick. It gains as much as the automatic one."
        name = self._engine.features.index.name(greedy)
        return f"Your pick. It gains {figure(cost)} less than the automatic one, row {name}."

    def _greedy_pick(self, step: Step) -> str:
        ranking, coverage = self._ranking, self._ranking.coverage
        if not ranking.state.prototypes:
            return f"It resembles {self._engine.subject} as a whole more than any other row."
        if ranking.drops and ranking.drops.lone:
            return "No two far rows lie together, so this is the row farthest from every pick."
        if ranking.drops and step.row is not None:
            group = self._engine.far_group(ranking.state, step.row)
            return (
                f"It stands for {self._rows(len(group))}, close "
                "together and far from every earlier pick. No other row would gain as much."
            )
        if step.rule is None:
            rose = " No other row would have done better." if step.gain < 0 else ""
            return self._mmd_change(coverage.mmd2, step.mmd2) + rose
        term = _WITNESS_TERMS[step.rule.side]
        if step.row is None or (beaten := _beaten_by_diversity(ranking, step.row)) is None:
            return f"The witness decided: no other candidate is more {term}."
        name = self._engine.features.index.name(beaten)
        theirs, own = texts_apart(_rewards(ranking, step.rule)[[beaten, step.row]].tolist())
        return (
            f"Diversity decided: row {name} is more {term} ({theirs}, against {own}), but it is "
            "so like the earlier criticisms that it would gain less."
        )

    def _swaps(self, step: Step) -> tuple[Swap, ...]:
        if step.action == "exclude":
            return ()
        before = self._history.before(self._history.cursor)
        pairs = enumerate(zip(before.prototype_rows, step.state.prototype_rows, strict=True))
        return tuple(Swap(slot, old, new) for slot, (old, new) in pairs if old != new)

    def _change(self, step: Step, swaps: int) -> str:
        number, moved = self._history.cursor, counted(swaps, "prototype")
        if self._history.kept_picks(number):
            return _tuning(step.trials) + "That is the bandwidth in use, so the picks stay."
        if step.action == "kernel":
            return _tuning(step.trials) + (
                f"Now {step.state.kernel.title}. Automatic picks were made anew, which "
                f"changed {moved}. MMD² does not compare across kernels."
            )
        old = self._history.steps[number - 2].mmd2 if number > 1 else step.mmd2
        change = self._mmd_change(old, step.mmd2)
        if step.action == "refine":
            unchanged = (
                f"No single swap would match {self._engine.subject} better, so nothing changed."
            )
            return f"Swapped {moved}. {change}" if swaps else unchanged
        lost = len(self._history.before(number).prototypes) > len(step.state.prototypes)
        whole = "pool" if self._engine.has_target else "data"
        if step.row is None:
            return f"They stay part of the {whole}, and are never picked." + f" {change}" * lost
        return f"It stays part of the {whole}, and is never picked." + f" {change}" * lost

    def _rows(self, count: int) -> str:
        """Write a count of the population's rows, such as "12 rows of the target"."""
        return counted(count, "row") + " of the target" * self._engine.has_target

    def _mmd_change(self, old: float, new: float) -> str:
        moved = f"{'fell' if new <= old else 'rose'} from {figure(old)} to {figure(new)}"
        return f"The mismatch with {self._engine.subject} (MMD²) {moved}."


def _rewards(ranking: Ranking, rule: Rule) -> Floats:
    """What each row would gain by the prototypes' witness alone."""
    return rule.reward(ranking.means() - ranking.coverage.density)


def _beaten_by_diversity(ranking: Ranking, row: int) -> int | None:
    """The row that the witness alone would have picked, if that is another."""
    if (rule := ranking.rule) is None or rule.far or rule.regularizer is None:
        return None
    alone = best(_rewards(ranking, rule), ranking.barred, ranking.coverage.gram.tolerance)
    return None if alone == row else alone


def _tuning(trials: tuple[Trial, ...]) -> str:
    if not trials:
        return ""
    (chosen,) = (trial for trial in trials if trial.chosen)
    which = (
        "the default gamma" if chosen.factor == 1 else f"{chosen.factor} times the default gamma"
    )
    return f"Of {len(trials)} bandwidths, {which} put the rows closest to their prototypes. "
