"""Why a step took the row that it did, and why not some other."""

from functools import cached_property
from itertools import islice
from operator import ne
from typing import Any

import numpy as np

from critickit.arguments import counted
from critickit.core.prototypes import best
from critickit.selection.engine import Ballot
from critickit.selection.history import ROLES, State, Step
from critickit.widgets.selection.cards import Card, Cards

RUNNERS_UP = 3
MOST_SWAPS = 20
PROTOTYPE_TERMS = ("resembles the data", "repeats earlier picks", "takes a share of the weight")
WITNESS_TERMS = {
    "both": "badly explained",
    "under": "under-represented",
    "over": "over-represented",
}
DIVERSITY_TERMS = {
    "logdet": "repeats others (diversity)",
    "iterative": "covered by earlier criticisms",
    None: "diversity (not used)",
}


class Reasons:
    """For the step at the cursor or, if that is no pick, for the next prototype."""

    def __init__(self, cards: Cards) -> None:
        self._cards, self._engine, self._history = cards, cards.engine, cards.history
        latest = self._history.latest
        self._pick = latest if latest and latest.action in ROLES else None

    def of_step(self) -> dict[str, Any]:
        step = self._history.latest
        if step is None:
            return {"kind": "start"}
        if self._pick is None or step.row is None:
            card = None if step.row is None else self._cards.card(step.row)
            return {
                "kind": "change",
                "action": step.action,
                "card": card,
                "text": self._change(step),
                "swaps": self._swaps(step),
            }
        ballot, rivals = self._ballot, list[int]()
        while len(rivals) < RUNNERS_UP and (row := ballot.winner((step.row, *rivals))) is not None:
            rivals.append(row)
        gain = ballot.gain(step.row)
        return {
            "kind": "pick",
            "role": step.action,
            "manual": step.manual,
            "card": self._cards.card(step.row),
            "terms": self._terms(step.row),
            "gain": gain,
            "verdict": self._verdict(step, step.row),
            "rivals": [self._cards.card(row) | {"lead": ballot.gain(row) - gain} for row in rivals],
        }

    def of_sample(self, row: int) -> dict[str, Any]:
        ballot, state = self._ballot, self._history.state
        winner = self._pick.row if self._pick else ballot.winner()
        earlier_role = _role(ballot.state, row)
        eligible = row == winner or (earlier_role is None and ballot.scores[row] > -np.inf)
        when = f"At step {self._history.cursor}" if self._pick else "As the next prototype"
        picks = {pick.row: pick.step for pick in state.prototypes + state.criticisms}
        if row in state.prototype_rows:
            slots = self._engine.coverage(state).nearest.slot
            members = counted(int((slots == state.prototype_rows.index(row)).sum()), "row")
            verdict = f"It stands for {members}, lit on the map."
        elif eligible:
            rank, among = self._rank(row)
            verdict = f"{when} it ranks {rank:,} of {among:,}."
        else:
            cause = f"it was already {_ROLE_WORDS[earlier_role]}" if earlier_role else _REDUNDANT
            verdict = f"{when} it was no candidate: {cause}."
        compared = [row] if winner in (row, None) else [row, winner]
        return {
            "card": self._cards.card(row),
            "role": _role(state, row),
            "verdict": verdict,
            "columns": [
                {
                    "terms": self._terms(each),
                    "gain": ballot.gain(each),
                }
                for each in (compared if eligible else [])
                if each is not None
            ],
            "beside": self._cards.beside_prototype(row),
            "step": None if picks.get(row) == self._history.cursor else picks.get(row),
            "replaceable": bool(self._pick) and eligible and row != winner,
        }

    @cached_property
    def _ballot(self) -> Ballot:
        if self._pick is None:
            return self._engine.ballot(self._history.state, None)
        return self._engine.ballot(self._history.before(self._history.cursor), self._pick.rule)

    def _terms(self, row: int) -> list[tuple[str, float]]:
        ballot = self._ballot
        if ballot.rule is None or ballot.terms is None:
            return list(zip(PROTOTYPE_TERMS, ballot.coverage.terms(row), strict=True))
        names = (
            f"{WITNESS_TERMS[ballot.rule.side]} (witness)",
            DIVERSITY_TERMS[ballot.rule.regularizer],
        )
        return [(name, float(term[row])) for name, term in zip(names, ballot.terms, strict=True)]

    def _rank(self, row: int) -> tuple[int, int]:
        """The row's place among the candidates, and their number."""
        ballot = self._ballot
        scores, own = ballot.scores.copy(), ballot.scores[row]
        scores[[taken for taken in ballot.state.taken if taken != row]] = -np.inf
        tolerance = ballot.coverage.gram.tolerance
        ahead = (scores[:row] >= own - tolerance).sum() + (scores[row:] > own + tolerance).sum()
        return int(ahead) + 1, int((scores > -np.inf).sum())

    def _verdict(self, step: Step, row: int) -> str:
        ballot, name = self._ballot, self._engine.features.index.name
        if step.manual:
            greedy = ballot.winner()
            if np.isnan(ballot.gain(row)):
                return f"Your pick. It has no gain, since {_REDUNDANT}."
            if greedy is None or ballot.gain(greedy) <= ballot.gain(row):
                return "Your pick. It cost nothing against the greedy one."
            cost = ballot.gain(greedy) - ballot.gain(row)
            return f"Your pick. It cost {cost:.3g} against the greedy one, sample {name(greedy)}."
        if ballot.terms is None:
            if not ballot.state.prototypes:
                return "It resembles the data as a whole more than any other row."
            return _mmd_change(ballot.coverage.mmd2, step.mmd2) + (
                " No row would have lowered it: that can happen." if step.gain < 0 else ""
            )
        by_witness = best(ballot.terms[0], ballot.state.taken, ballot.coverage.gram.tolerance)
        if by_witness is None or by_witness == row:
            return "The witness decided: it would have picked this row on its own."
        return f"Diversity decided: the witness alone would have picked sample {name(by_witness)}."

    def _swaps(self, step: Step) -> list[tuple[int, Card, Card]]:
        """The first few prototypes that a new kernel or a refinement replaced."""
        if step.action == "exclude":
            return []
        old, card = self._history.before(self._history.cursor).prototype_rows, self._cards.card
        pairs = enumerate(zip(old, step.state.prototype_rows, strict=True), 1)
        swaps = ((number, card(was), card(now)) for number, (was, now) in pairs if was != now)
        return list(islice(swaps, MOST_SWAPS))

    def _change(self, step: Step) -> str:
        number = self._history.cursor
        before = self._history.before(number)
        moved = sum(map(ne, step.state.prototype_rows, before.prototype_rows))
        if step.action == "kernel":
            return (
                f"Now {step.state.kernel.title}. Greedy picks were made anew, which changed "
                f"{counted(moved, 'prototype')}. MMD² does not compare across kernels."
            )
        old = self._history.steps[number - 2].mmd2 if number > 1 else step.mmd2
        if step.action == "refine":
            if not moved:
                return "No single swap lowers the MMD, so nothing changed."
            return f"Swapped {counted(moved, 'prototype')}. {_mmd_change(old, step.mmd2)}"
        effect = f" {_mmd_change(old, step.mmd2)}" if step.row in before.prototype_rows else ""
        return f"It stays part of the data, and is never picked.{effect}"


_REDUNDANT = "it adds nothing to the earlier criticisms"
_ROLE_WORDS = {"prototype": "a prototype", "criticism": "a criticism", "excluded": "excluded"}


def _role(state: State, row: int) -> str | None:
    sets = zip(
        _ROLE_WORDS, (state.prototype_rows, state.criticism_rows, state.excluded), strict=True
    )
    return next((role for role, rows in sets if row in rows), None)


def _mmd_change(old: float, new: float) -> str:
    return f"MMD² {'fell' if new <= old else 'rose'} from {old:.3g} to {new:.3g}."
