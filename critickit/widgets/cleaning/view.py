"""Working down a cleaning's findings: which one is chosen, and the gestures that decide it."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from critickit.arguments import one_of
from critickit.auditing.cleaning import Cleaning
from critickit.auditing.repairs import OPEN, STATES, Snapshot
from critickit.report import Doubt
from critickit.steps import snapshot
from critickit.widgets.cleaning import packets
from critickit.widgets.cleaning.evidence import Previews, evidence
from critickit.widgets.cleaning.protocol import File, Packets, Scope
from critickit.widgets.packets import Reuse, Screen
from critickit.widgets.parts.stepping import StepControls
from critickit.widgets.traits import Marks


class CleaningView:
    """The cleaning view, whose `screen` and `parts` a widget uses. js/src/cleaning draws it.

    The chosen finding is kept here, and a gesture that names no finding is about that one. So keys
    that are pressed faster than the screen follows still act on one finding after another.
    """

    def __init__(self, model: Cleaning, marks: Marks, previews: Previews) -> None:
        self.model, self._marks, self._previews = model, marks, previews
        self._work = snapshot(model).worklist
        steps = StepControls(model, model.to_code)
        self.parts = [steps, self]
        self._reuse = Reuse()
        self._followed = self._now
        self._chosen = self._next_open(0) if len(self._work) else None
        self.close = model.observe(lambda _: self._follow())

    @property
    def chosen(self) -> int | None:
        """A finding in the focused row if that has one, and else the one that was chosen last."""
        positions, focused = self._work.positions, self._marks.focused
        if self._chosen is None or positions[self._chosen] == focused:
            return self._chosen
        return next(iter(np.flatnonzero(positions == focused).tolist()), self._chosen)

    def screen(self, now: Snapshot) -> Screen:
        reuse, work, chosen = self._reuse, self._work, self.chosen
        story = None if chosen is None else int(work.story_numbers[chosen])
        drawn: Packets = {
            "_line": {"cursor": now.cursor, "steps": reuse(packets.steps, now.steps)},
            "_tally": reuse(packets.tally, now),
            "_stories": reuse(packets.stories, now, story),
            "_story": reuse(packets.story, now, chosen),
            "_evidence": reuse(evidence, work, chosen, self._previews),
        }
        # Without their rows, since there is no map here to show those on.
        doubts = [Doubt(each.kind, each.text) for each in work.audit.report.doubts]
        return Screen(drawn, doubts, work.audit.report.notes)

    # Choosing.

    def on_choose(self, finding: int) -> None:
        self._chosen = int(np.clip(finding, 0, len(self._work) - 1))
        self._marks.focus(self._work.positions[self._chosen])

    def on_choose_story(self, story: int) -> None:
        """Choose a story's first open finding or, if none is open, its first."""
        stories = self._work.stories
        members = stories[int(np.clip(story, 0, len(stories) - 1))]
        waiting = self._next_open(members[0])
        self.on_choose(waiting if waiting in members else members[0])

    def on_move_finding(self, by: int) -> None:
        if (chosen := self.chosen) is not None:
            self.on_choose(chosen + by)

    def on_move_story(self, by: int) -> None:
        if (chosen := self.chosen) is not None:
            self.on_choose_story(self._work.story_numbers[chosen] + by)

    # Deciding. Each goes on to the next open finding.

    def on_accept_sure(self) -> None:
        if len(self._now.sure):
            self.model.accept()
            self.on_choose(self._next_open(self.chosen or 0))

    def on_decide(
        self, verdict: Literal["accepted", "rejected"], scope: Scope, finding: int | None = None
    ) -> None:
        """Accept or reject, and move to the next open finding unless ``finding`` names one."""
        numbers = self._within(scope, finding)
        if any(STATES[state] != verdict for state in self._now.states[numbers]):
            (self.model.accept if verdict == "accepted" else self.model.reject)(numbers)
        self._go_on(numbers, stay=finding is not None)

    def on_edit(self, text: str, scope: Scope) -> None:
        numbers, work = self._within(scope), self._work
        if numbers and (name := work.features[numbers[0]]) is not None:
            self.model.edit(position=work.positions[numbers], feature=name, value=text or None)
        self._go_on(numbers)

    def on_drop(self) -> None:
        numbers = self._within("finding")
        if rows := set(self._work.positions[numbers].tolist()) - self._now.dropped:
            self.model.drop(position=rows)
        self._go_on(numbers)

    def on_file(self, name: File) -> str:
        """The text of a CSV file."""
        now = self._now
        if one_of("file", name, packets.files(self._work)) == "table":
            return self._work.table.csv(now.rewrites_in(self._work.table), sorted(now.dropped))
        return self.model.changes.to_dataframe().to_csv(index=False)

    @property
    def _now(self) -> Snapshot:
        return snapshot(self.model)

    def _within(self, scope: Scope, finding: int | None = None) -> list[int]:
        """The findings in scope: one, or its story's open ones (all of them, if none is open)."""
        number = self.chosen if finding is None else finding
        if number is None or scope == "finding":
            return [] if number is None else [number]
        members = np.array(self._work.stories[self._work.story_numbers[number]])
        waiting = members[self._now.states[members] == OPEN]
        return list((waiting if len(waiting) else members).tolist())

    def _go_on(self, decided: Sequence[int], *, stay: bool = False) -> None:
        if decided:
            self.on_choose(decided[-1] if stay else self._next_open(decided[-1]))

    def _next_open(self, start: int) -> int:
        """The first open finding from ``start`` on, wrapping round, or else ``start`` itself."""
        waiting = np.flatnonzero(self._now.states == OPEN)
        return (
            int(waiting[np.searchsorted(waiting, start) % len(waiting)]) if len(waiting) else start
        )

    def _follow(self) -> None:
        """After an Undo or a Redo, choose the finding that it affected."""
        before, now = self._followed, self._now
        self._followed = now
        if now.steps is before.steps and now.cursor != before.cursor:
            step = now.steps[now.cursor - (now.cursor > before.cursor)]
            if settled := [*step.accepted[:1], *step.rejected[:1]]:
                self.on_choose(settled[0])
