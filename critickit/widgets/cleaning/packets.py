"""A snapshot of a cleaning, as the packets of its view."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from critickit.arguments import counted, joined
from critickit.auditing.evidence import rows_beside, story_text, votes
from critickit.auditing.finding import HEADINGS
from critickit.auditing.repairs import STATES, Action, Snapshot, Step
from critickit.auditing.worklist import Worklist
from critickit.data.cells import cell_text
from critickit.data.columns import Column
from critickit.data.formatting import column_title, number_text
from critickit.data.index import SampleIndex
from critickit.widgets.cleaning import protocol
from critickit.widgets.cleaning.marking import CONTEXT, marked, visible
from critickit.widgets.packets import Once
from critickit.widgets.parts import protocol as parts
from critickit.widgets.parts.cards import paged
from critickit.widgets.parts.previewer import Previewer, shortened

PAGE = 100
MOST_VOTES = 4
MOST_COLUMNS = 30
MOST_LETTERS = 60
SHAPES: dict[Action, parts.Shape] = {
    "accept": "circle",
    "reject": "cross",
    "edit": "diamond",
    "drop": "square",
}
#: How the row at a position looks, where its columns do not tell, as with an image.
Previews = Callable[[int], parts.Preview | None]


def previewed(previewer: Previewer, index: SampleIndex, position: int) -> parts.Preview | None:
    rows = index.rows_at([position])
    return previewer.show(int(rows[0])) if len(rows) and not previewer.lists_features else None


def steps(taken: tuple[Step, ...]) -> Once[list[parts.Step]]:
    return Once([{"shape": SHAPES[step.action], "text": step.text} for step in taken])


def tally(now: Snapshot) -> protocol.Tally:
    work = now.worklist
    rows, columns = counted(len(work.index), "row"), counted(len(work.names), "column")
    return {
        "size": f"{rows} × {columns}" if work.audit.audited.features else rows,
        "changed": changed(now),
        "counts": _counts(now, range(len(work))),
        "sure": len(now.sure),
        "files": files(work),
    }


def files(work: Worklist) -> list[protocol.File]:
    """A table goes to the browser only if none of its columns was left out."""
    return ["table", "log"] if work.has_records and not work.walled else ["log"]


def changed(now: Snapshot) -> str:
    """Such as "12 cells changed and 1 row dropped", or "" before any change."""
    cells, rows = sum(map(len, now.rewrites.values())), len(now.dropped)
    return joined(
        [f"{counted(cells, 'cell')} changed"] * bool(cells)
        + [f"{counted(rows, 'row')} dropped"] * bool(rows)
    )


def stories(now: Snapshot, chosen: int | None) -> protocol.Stories:
    """The page that has the chosen story."""
    work = now.worklist
    paging, shown = paged("stories", len(work.stories), (chosen or 0) // PAGE, PAGE)
    lines: list[protocol.StoryLine] = []
    for number in shown:
        first = work.stories[number][0]
        lines.append(
            {
                "number": number,
                "column": subject(work.features[first]),
                "cause": HEADINGS[work.findings[first].cause],
                "example": _repair(work, first, work.suggestions[first], CONTEXT // 3),
                "counts": _counts(now, work.stories[number]),
            }
        )
    return {"paging": paging, "lines": lines, "chosen": chosen}


def subject(name: Hashable) -> str:
    return "Whole rows" if name is None else column_title(name)


def story(now: Snapshot, chosen: int | None) -> protocol.Story | None:
    """The page of its story that has the chosen finding."""
    if chosen is None:
        return None
    work = now.worklist
    number = int(work.story_numbers[chosen])
    members = work.stories[number]
    paging, shown = paged("findings", len(members), members.index(chosen) // PAGE, PAGE)
    draft = now.outcome(chosen)
    return {
        "text": story_text(work.audit.stories[number]),
        "counts": _counts(now, members),
        "paging": paging,
        "lines": [_line(now, members[place]) for place in shown],
        "chosen": chosen,
        "draft": None
        if work.features[chosen] is None
        else cell_text(work.values[chosen] if draft is None else draft),
    }


def remark(now: Snapshot, number: int) -> str:
    """How a finding was settled, where its suggestion was not simply taken."""
    work = now.worklist
    if work.features[number] is None:
        return ""
    if work.positions[number] in now.dropped:
        return "row dropped"
    return "edited" if now.outcome(number) != work.suggestions[number] else ""


def evidence(work: Worklist, chosen: int | None, previews: Previews) -> protocol.Evidence | None:
    """The chosen finding, beside the rows to judge it by. All are as the user gave them."""
    if chosen is None:
        return None
    finding = work.findings[chosen]
    groups = [("this row", [finding.row]), *rows_beside(work.audit, finding)]
    rows = [(title, row) for title, members in groups for row in members]
    positions = work.index.positions[[row for _, row in rows]].tolist()
    cells, telling = _columns(work, chosen, positions)
    title, tallies = votes(finding)
    if finding.column and _is_private(finding.column, work):
        known, name = (work.values[chosen], work.suggestions[chosen]), finding.column.name
        cells[name] = [each if each in known else "…" for each in cells[name]]
        tallies = [each for each in tallies if each[2] or each[0] == cell_text(known[1])]
    return {
        "text": finding.text,
        "votes_title": title,
        "votes": [
            {"text": visible(text), "rows": count, "own": own}
            for place, (text, count, own) in enumerate(tallies)
            if own or place < MOST_VOTES
        ],
        "columns": list(map(column_title, cells)),
        "telling": telling,
        "rows": [
            {
                "name": work.index.name(row),
                "title": title,
                "cells": [_brief(own[place]) for own in cells.values()],
                "preview": previews(positions[place]),
            }
            for place, (title, row) in enumerate(rows)
        ],
    }


def _columns(
    work: Worklist, chosen: int, positions: list[int]
) -> tuple[dict[Hashable, list[Any]], int]:
    """The cells of these rows by column, and how many of the first columns are at issue.

    Those are the finding's own column or, for twins, the ones in which they differ.
    """
    finding, audited = work.findings[chosen], work.audit.audited
    related = [finding.column, *(finding.rule or ()), audited.labels, *audited.features]
    shown = (
        each for each in related if each and (each is finding.column or not _is_private(each, work))
    )
    names = list(dict.fromkeys(each.name for each in shown))
    if finding.twin is None:
        del names[MOST_COLUMNS:]
    cells = {name: work.owner(name).cells(name, positions) for name in names}
    if finding.twin is None:
        return cells, int(finding.column is not None)
    differing = [name for name, (own, other) in cells.items() if own != other]
    names = list(dict.fromkeys([*differing, *names]))[:MOST_COLUMNS]
    return {name: cells[name] for name in names}, len(differing)


def _is_private(column: Column, work: Worklist) -> bool:
    """Of addresses and phone numbers that were not asked for, only a finding's own are shown."""
    return column.content == "contact" and not work.walled


def _brief(value: Any) -> str:
    text = number_text(value, 6) if isinstance(value, float) else visible(value)
    return shortened(text, MOST_LETTERS)


def _counts(now: Snapshot, numbers: range) -> protocol.Counts:
    left, accepted, rejected = np.bincount(now.states[numbers.start : numbers.stop], minlength=3)
    return {"open": left, "accepted": accepted, "rejected": rejected}


def _line(now: Snapshot, number: int) -> protocol.FindingLine:
    work = now.worklist
    return {
        "number": number,
        "name": work.index.name(work.findings[number].row),
        "repair": _repair(work, number, now.outcome(number)),
        "sure": bool(work.sure[number]),
        "state": STATES[int(now.states[number])],
        "remark": remark(now, number),
    }


def _repair(work: Worklist, number: int, new: Any, context: int = CONTEXT) -> protocol.Repair:
    if work.features[number] is not None:
        before, after = marked(work.values[number], new, context)
        return {"old": before, "new": after, "drops": False}
    twin = work.findings[number].twin
    what = "unlike any other" if twin is None else f"repeats row {work.index.name(twin)}"
    return {"old": [(what, False)], "new": [], "drops": True}
