"""A saved cleaning as a report: what was found and changed, with every finding in plain text."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from critickit.arguments import counted, joined
from critickit.auditing.evidence import story_text
from critickit.auditing.repairs import ACCEPTED, OPEN, STATES, Snapshot
from critickit.data.formatting import column_title
from critickit.prose import Section
from critickit.widgets.cleaning.marking import spelt_out
from critickit.widgets.cleaning.packets import HEADINGS, changed, remark, subject
from critickit.widgets.cleaning.protocol import Packets
from critickit.widgets.packets import Screen
from critickit.widgets.page import Page

TERMS = {"sure": "The table itself leaves little doubt about the right value."}


def page(now: Snapshot) -> Page:
    return Page("Cleaning report", opening(now), sections(now), TERMS, partial(_contents, now))


def opening(now: Snapshot) -> list[str]:
    work = now.worklist
    rows = counted(len(work.index), "row")
    if len(work):
        names = work.subjects(range(len(work)))
        faulty = len(np.unique(work.positions))
        found = f"{counted(len(work), 'finding')} in {faulty:,} of {rows}, about {names}."
        sentences = [f"The audit made {found}", _progress(now, range(len(work)))]
    else:
        sentences = [f"The audit found nothing in {rows}."]
    made = changed(now)
    return [*sentences, f"The clean copy has {made}." if made else "Nothing has been changed."]


def sections(now: Snapshot) -> list[Section]:
    """The report's sections: one for each story, and one for changes that no finding led to."""
    work, told = now.worklist, []
    for findings, numbers in zip(work.audit.stories, work.stories, strict=True):
        heading = f"{subject(work.features[numbers[0]])}: {HEADINGS[findings[0].cause].lower()}"
        text = f"{story_text(findings)} {_progress(now, numbers)}" if len(numbers) > 1 else ""
        told.append(Section(heading, text, tuple(_item(now, number) for number in numbers)))
    if others := _other_changes(now):
        told.append(Section("Other changes", "", others))
    return told


def contents(now: Snapshot, drawn: Sequence[Packets]) -> list[str]:
    """What a cleaning puts into a page, given the packets of its screens."""
    names = dict.fromkeys([*now.worklist.features, *now.rewrites])
    listed = joined(column_title(name) for name in names if name is not None)
    told = ["the index value of each row that has a finding or a change"] * bool(names)
    if listed:
        told.append(
            f"the old and new values of such cells, and what they were set against: {listed}"
        )
    shown = [each["_evidence"] for each in drawn if each["_evidence"]]
    if beside := joined(dict.fromkeys(title for each in shown for title in each["columns"])):
        told.append(f"the values of the chosen finding's row, and of the rows beside it: {beside}")
    if any(row["preview"] for each in shown for row in each["rows"]):
        told.append("the previews of the chosen finding's row, and of the rows beside it")
    return told


def _contents(now: Snapshot, screens: Sequence[Screen]) -> list[str]:
    drawn: list[Any] = [screen.packets for screen in screens]
    return contents(now, drawn)


def _progress(now: Snapshot, numbers: range) -> str:
    every = now.counts(numbers)
    counts = {state: every[state] for state in (*STATES[1:], STATES[OPEN]) if every[state]}
    if len(counts) == 1:
        return f"{'All are' if len(numbers) > 1 else 'It is'} {next(iter(counts))}."
    parts = [f"{n:,} {'is' if n == 1 else 'are'} {state}" for state, n in counts.items()]
    return f"Of the findings, {joined(parts)}."


def _item(now: Snapshot, number: int) -> str:
    work, state = now.worklist, now.states[number]
    finding, whole = work.findings[number], work.features[number] is None
    verdict = remark(now, number) or STATES[state]
    if state == OPEN and work.sure[number]:
        verdict = "open, and sure"
    if verdict == "row dropped" or (whole and state != ACCEPTED):
        repair = ""
    else:
        repair = ": dropped" if whole else f": {_arrow(work.values[number], now.outcome(number))}"
    return f"Row {work.index.name(finding.row)}, {verdict}{repair}. {finding.text}"


def _other_changes(now: Snapshot) -> tuple[str, ...]:
    work = now.worklist
    found = set(zip(work.positions.tolist(), work.features, strict=True))
    cells = [
        f"Row {work.index.name(position)}, {column_title(name)}: {_arrow(*values)}."
        for name, own in now.rewrites.items()
        for position, values in sorted(own.items())
        if (position, name) not in found
    ]
    rows = [position for position in sorted(now.dropped) if (position, None) not in found]
    return (*cells, *(f"Row {work.index.name(position)}: dropped." for position in rows))


def _arrow(old: Any, new: Any) -> str:
    return " → ".join(
        f"“{spelt_out(each)}”" if isinstance(each, str) else spelt_out(each) or "missing"
        for each in (old, new)
    )
