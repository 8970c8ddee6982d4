"""A cleaning at one step, and the step that each decision makes of it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from critickit.arguments import counted
from critickit.auditing.finding import shown
from critickit.auditing.worklist import Worklist
from critickit.core.arrays import Ints
from critickit.data.cells import cell_text
from critickit.data.editing import Original, Rewrites
from critickit.data.formatting import column_title
from critickit.steps import BaseSnapshot, Line

Action = Literal["accept", "reject", "edit", "drop"]
State = Literal["open", "accepted", "rejected"]
STATES: tuple[State, ...] = get_args(State)
OPEN, ACCEPTED, REJECTED = range(3)


class Change(NamedTuple):
    """A cell's new value. With no ``feature``, the row is dropped, or put back by a rejection."""

    position: int
    feature: Hashable
    old: Any
    new: Any
    #: The accepted finding's cause, or else the action.
    cause: str


@dataclass(frozen=True, eq=False)
class Step:
    """One decision. It holds only its changes, so that a long history takes little room."""

    action: Action
    text: str
    changes: Sequence[Change]
    #: The findings that it settled, by number.
    accepted: Sequence[int] = ()
    rejected: Sequence[int] = ()


@dataclass(frozen=True, eq=False)
class Snapshot(BaseSnapshot[Line[Step], Step]):
    worklist: Worklist

    @property
    def log(self) -> Iterator[tuple[int, Change]]:
        """Every change that is in effect, with the number of its step."""
        for number, step in enumerate(self._history.done, 1):
            yield from ((number, change) for change in step.changes)

    @cached_property
    def rewrites(self) -> Rewrites:
        """The cells that differ from the user's. One that was changed back is not among them."""
        columns: dict[Hashable, dict[int, tuple[Any, Any]]] = defaultdict(dict)
        for _, (position, feature, old, new, _) in self.log:
            if feature is not None:
                original, _ = columns[feature].pop(position, (old, None))
                if new != original:
                    columns[feature][position] = original, new
        return {name: cells for name, cells in columns.items() if cells}

    @cached_property
    def dropped(self) -> frozenset[int]:
        causes = {each.position: each.cause for _, each in self.log if each.feature is None}
        return frozenset(position for position, cause in causes.items() if cause != "reject")

    @cached_property
    def states(self) -> Ints:
        """Each finding's place in STATES. Dropping a row settles whatever was open in it."""
        states = np.full(len(self.worklist), OPEN)
        for step in self._history.done:
            states[list(step.accepted)], states[list(step.rejected)] = ACCEPTED, REJECTED
        states[(states == OPEN) & np.isin(self.worklist.positions, list(self.dropped))] = ACCEPTED
        return states

    @property
    def sure(self) -> Ints:
        """The open findings that can be accepted unseen."""
        return np.flatnonzero(self.worklist.sure & (self.states == OPEN))

    def counts(self, numbers: range | None = None) -> dict[State, int]:
        """How many findings are in each state, of these or of all."""
        states = self.states if numbers is None else self.states[numbers.start : numbers.stop]
        return dict(zip(STATES, np.bincount(states, minlength=len(STATES)).tolist(), strict=True))

    def rewrites_in(self, original: Original) -> Rewrites:
        owner = self.worklist.owner
        return {name: cells for name, cells in self.rewrites.items() if owner(name) is original}

    def mended(self, original: Original) -> Any:
        return original.mended(self.rewrites_in(original), sorted(self.dropped))

    def outcome(self, number: int) -> Any:
        """What a finding's cell has become or, while that is unchanged, what is suggested."""
        work = self.worklist
        cell = self.rewrites.get(work.features[number], {}).get(int(work.positions[number]))
        return cell[1] if cell else work.suggestions[number]

    def script(self) -> str:
        """Code with the changes as literals, the function that ``mended`` runs, and its call."""
        work, imports = self.worklist, set[str]()
        literals, definitions, calls = [], dict[str, str](), []
        for original, result, fixes in (
            (work.table, "cleaned", "fixes"),
            (work.labels, "cleaned_labels", "label_fixes"),
        ):
            if original:
                rewrites, mend = self.rewrites_in(original), list(original.definitions)[-1]
                literals.append(f"{fixes} = {original.fixes_code(rewrites, imports)}")
                definitions |= original.definitions
                calls.append(f"{result} = {mend}({original.variable}, {fixes}, dropped)")
        heading = "# By column, the new value at each position. None leaves a gap."
        values = "\n".join([heading, *literals, f"dropped = {sorted(self.dropped)}"])
        head = "\n\n".join(filter(None, ["\n".join(sorted(imports, reverse=True)), values]))
        return "\n\n\n".join([head, *definitions.values(), "\n".join(calls)]) + "\n"

    # Each decision, as the step that would come next.

    def accepting(self, numbers: Ints) -> Step:
        """The step that accepts findings. It skips those already accepted, to keep manual edits."""
        work, fresh = self.worklist, numbers[self.states[numbers] != ACCEPTED].tolist()
        changes = self._changes(fresh, work.suggestions, dropping=True)
        written = defaultdict(list)
        for name, new in dict.fromkeys((each.feature, each.new) for each in changes):
            written[name].append(new)
        for original in filter(None, [work.table, work.labels]):
            original.check({name: own for name, own in written.items() if original.has(name)})
        return Step("accept", f"Accepted {self._named(fresh)}", changes, accepted=fresh)

    def rejecting(self, numbers: Ints) -> Step:
        """The step that rejects findings, restoring the cell or row of any that was accepted."""
        work, fresh = self.worklist, numbers[self.states[numbers] != REJECTED].tolist()
        changes = self._changes(fresh, work.values, dropping=False)
        return Step("reject", f"Rejected {self._named(fresh)}", changes, rejected=fresh)

    def editing(self, positions: Sequence[int], name: Hashable, given: Any) -> Step:
        """The step that edits cells.

        A cell's finding is accepted, or rejected if the cell gets its original value back.
        """
        work, owner = self.worklist, self.worklist.owner(name)
        if gone := self.dropped.intersection(positions):
            raise ValueError(f"The row at position {min(gone)} was dropped. Undo that to edit it.")
        value = owner.fit(name, given)
        owner.check({name: [value]})
        olds = dict(zip(positions, owner.cells(name, positions), strict=True))
        olds |= {at: new for at, (_, new) in self.rewrites.get(name, {}).items() if at in olds}
        changes = [Change(at, name, old, value, "edit") for at, old in olds.items() if old != value]
        findings = work.about(name, positions)
        text = shown(value) if isinstance(value, str) else cell_text(value) or "a gap"
        return Step(
            "edit",
            f"Set {column_title(name)} to {text} in {self._rows(positions)}",
            changes,
            accepted=[number for number in findings if work.values[number] != value],
            rejected=[number for number in findings if work.values[number] == value],
        )

    def dropping(self, positions: Sequence[int]) -> Step:
        fresh = [position for position in positions if position not in self.dropped]
        changes = [Change(position, None, None, None, "drop") for position in fresh]
        twins = self.worklist.about(None, fresh)
        return Step("drop", f"Dropped {self._rows(fresh)}", changes, accepted=twins)

    def _changes(self, numbers: list[int], values: list[Any], *, dropping: bool) -> list[Change]:
        """The changes that give the findings' cells these values, and drop or keep their rows."""
        work, changes, dropped = self.worklist, [], set(self.dropped)
        for number, position in zip(numbers, work.positions[numbers].tolist(), strict=True):
            cause = work.findings[number].cause if dropping else "reject"
            if (name := work.features[number]) is not None:
                _, old = self.rewrites.get(name, {}).get(position, (None, work.values[number]))
                if old != values[number]:
                    changes.append(Change(position, name, old, values[number], cause))
            elif dropping != (position in dropped):
                dropped ^= {position}
                changes.append(Change(position, None, None, None, cause))
        return changes

    def _named(self, numbers: list[int]) -> str:
        where = f" about {self.worklist.subjects(numbers)}" if numbers else ""
        return counted(len(numbers), "finding") + where

    def _rows(self, positions: Sequence[int]) -> str:
        if len(positions) == 1:
            return f"row {self.worklist.index.name(positions[0])}"
        return counted(len(positions), "row")
