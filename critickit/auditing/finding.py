"""One thing that is worth a look, how its values are quoted, and the order of all findings."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from critickit.arguments import joined
from critickit.auditing.cells import as_text, typed_value
from critickit.data.columns import MISSING, Column
from critickit.data.formatting import visible

Cause = Literal[
    "spelling",
    "dependency",
    "default",
    "order",
    "id",
    "gap",
    "placeholder",
    "code",
    "stray",
    "format",
    "garbled",
    "misplaced",
    "constant",
    "factor",
    "prediction",
    "far",
    "label",
    "twin",
]
#: The heading of each cause, for a list of findings.
HEADINGS: dict[Cause, str] = {
    "spelling": "Typos",
    "dependency": "Disagreements",
    "default": "Disagreements",
    "order": "Disagreements",
    "id": "Disagreements",
    "gap": "Gaps and placeholders",
    "placeholder": "Gaps and placeholders",
    "code": "Gaps and placeholders",
    "stray": "Odd formats",
    "format": "Odd formats",
    "garbled": "Odd formats",
    "misplaced": "Odd formats",
    "constant": "Odd values",
    "factor": "Odd values",
    "prediction": "Odd values",
    "far": "Odd values",
    "label": "Doubtful labels",
    "twin": "Twins",
}
MOST_LETTERS = 48


@dataclass(frozen=True, slots=True)
class Finding:
    """A bad cell or, without a column, a whole row."""

    cause: Cause
    row: int
    text: str
    #: On one scale for all causes: 0 is barely worth a look, and 3 is glaring.
    seriousness: float
    column: Column | None = None
    #: The value to write, in the form that the user's column holds. None leaves a gap.
    suggestion: Any = None
    #: Whether the suggestion can be accepted unseen.
    sure: bool = False
    #: In a column of numbers: the one that was probably meant, even if it is too rough to suggest.
    expected: float = math.nan
    #: For a broken dependency: the column whose value makes the group, and the one that follows.
    rule: tuple[Column, Column] | None = None
    #: For a twin or a shared ID: the earlier row.
    twin: int | None = None

    @property
    def kind(self) -> str:
        return self.cause if self.cause in ("label", "twin") else "value"

    @property
    def story(self) -> tuple[Cause, Column | None]:
        return self.cause, self.column

    @property
    def value(self) -> str:
        """The cell as it was typed. A gap, like a whole row, is ""."""
        return as_text(typed_value(self.column, self.row)) if self.column else ""

    @property
    def keeps_value(self) -> bool:
        """Whether the reading has already made of the cell what a sure fix would."""
        column = self.column
        if not (column and self.sure) or np.isnan(value := column.values[self.row]):
            return False
        if column.levels:
            return bool(column.levels[int(value)] == self.suggestion)
        return self.cause == "format"

    @property
    def suggestion_text(self) -> str:
        return as_text(self.suggestion)


def distrusted(findings: Iterable[Finding]) -> dict[Column, list[int]]:
    """Each column's rows whose values later checks should not rely on."""
    rows = defaultdict(list)
    for finding in findings:
        if finding.column and not finding.keeps_value:
            rows[finding.column].append(finding.row)
    return dict(rows)


def by_story(findings: list[Finding]) -> list[list[Finding]]:
    """The most serious story first, and in each the most serious finding."""
    stories: dict[object, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (-each.seriousness, each.row)):
        stories[finding.story].append(finding)
    return list(stories.values())


def by_row(findings: list[Finding]) -> list[Finding]:
    """One finding a row, the most serious first. A fault is told once before any is told twice."""
    rows: dict[int, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: -each.seriousness):
        rows[finding.row].append(finding)
    heads: dict[object, Finding] = {}
    repeats = []
    for finding in (_with_others(*own) for own in rows.values()):
        unique = finding.cause in ("prediction", "far", "label", "twin")
        if heads.setdefault(finding.row if unique else finding.story, finding) is not finding:
            repeats.append(finding)
    return [*heads.values(), *repeats]


def _with_others(worst: Finding, *rest: Finding) -> Finding:
    if not (others := [title(each.column) for each in rest if each.column]):
        return worst
    return replace(worst, text=f"{worst.text} See also its {joined(others, 3)}.")


def title(column: Column) -> str:
    return visible(column.name) if isinstance(column.name, str) else f"Column {column.name}"


def subject(column: Column, row: int) -> str:
    """How a sentence about a cell begins."""
    return f"{title(column)} is {cell(column, row)}"


def cell(column: Column, row: int) -> str:
    """A cell for a sentence: as it was typed, with a text in quotes."""
    return shown(typed_value(column, row))


def shown(value: Any) -> str:
    return quoted(value) if isinstance(value, str) else as_text(value) or MISSING


def quoted(text: str) -> str:
    return repr(excerpt(text))


def contrasted(value: Any, other: Any) -> tuple[str, str]:
    """Two values for a sentence. Long texts are cut to where they first differ."""
    if isinstance(value, str) and isinstance(other, str):
        return repr(excerpt(value, other)), repr(excerpt(other, value))
    return shown(value), shown(other)


def excerpt(text: str, other: str = "") -> str:
    """At most a line of the text, around the place where it parts from the other."""
    if len(text) <= MOST_LETTERS:
        return text
    differing = (place for place, own in enumerate(text) if own != other[place : place + 1])
    same = next(differing, len(text) if text != other else 0)
    start = text.rfind(" ", 0, max(same - MOST_LETTERS // 4, 0)) + 1
    start = max(start, same - MOST_LETTERS // 2)
    end = start + MOST_LETTERS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
