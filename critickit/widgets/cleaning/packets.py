"""A snapshot of a cleaning, as the packets of its view."""

from collections.abc import Hashable
from typing import Any

from critickit.arguments import counted, joined
from critickit.auditing.evidence import story_text
from critickit.auditing.finding import Cause
from critickit.auditing.repairs import STATES, Action, Snapshot, Step
from critickit.auditing.worklist import Worklist
from critickit.data.cells import cell_text
from critickit.data.formatting import column_title
from critickit.widgets.cleaning import protocol
from critickit.widgets.cleaning.marking import CONTEXT, marked
from critickit.widgets.packets import Once
from critickit.widgets.parts import protocol as parts
from critickit.widgets.parts.cards import paged

PAGE = 100
_CAUSES: dict[str, list[Cause]] = {
    "Typos": ["spelling"],
    "Disagreements": ["dependency", "default", "order", "id"],
    "Gaps and placeholders": ["gap", "placeholder", "code"],
    "Odd formats": ["stray", "format", "garbled", "misplaced"],
    "Odd values": ["constant", "factor", "prediction", "far", "totals"],
    "Doubtful labels": ["label"],
    "Twins": ["twin"],
}
HEADINGS = {cause: heading for heading, causes in _CAUSES.items() for cause in causes}
SHAPES: dict[Action, parts.Shape] = {
    "accept": "circle",
    "reject": "cross",
    "edit": "diamond",
    "drop": "square",
}


def steps(taken: tuple[Step, ...]) -> Once[list[parts.Step]]:
    return Once([{"shape": SHAPES[step.action], "text": step.text} for step in taken])


def tally(now: Snapshot) -> protocol.Tally:
    work = now.worklist
    rows, columns = counted(len(work.index), "row"), counted(len(work.names), "column")
    return {
        "size": f"{rows} × {columns}" if work.audit.audited.features else rows,
        "changed": changed(now),
        "counts": now.counts(),
        "sure": len(now.sure),
        "files": files(work),
    }


def files(work: Worklist) -> list[protocol.File]:
    """The files on offer: the log, and the table only if none of its columns was left out."""
    return ["table", "log"] if work.has_records and not work.walled else ["log"]


def changed(now: Snapshot) -> str:
    """Count the changes in words, such as "12 cells changed and 1 row dropped", or "" if none."""
    cells, rows = sum(map(len, now.rewrites.values())), len(now.dropped)
    return joined(
        [f"{counted(cells, 'cell')} changed"] * bool(cells)
        + [f"{counted(rows, 'row')} dropped"] * bool(rows)
    )


def stories(now: Snapshot, chosen: int | None) -> protocol.Stories:
    """The page of the list of stories that holds the chosen one."""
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
                "counts": now.counts(work.stories[number]),
            }
        )
    return {"paging": paging, "lines": lines, "chosen": chosen}


def subject(name: Hashable) -> str:
    return "Whole rows" if name is None else column_title(name)


def story(now: Snapshot, chosen: int | None) -> protocol.Story | None:
    """The chosen finding's story, at the page that holds that finding."""
    if chosen is None:
        return None
    work = now.worklist
    number = int(work.story_numbers[chosen])
    members = work.stories[number]
    paging, shown = paged("findings", len(members), members.index(chosen) // PAGE, PAGE)
    draft = now.outcome(chosen)
    return {
        "text": story_text(work.audit.stories[number]),
        "counts": now.counts(members),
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
