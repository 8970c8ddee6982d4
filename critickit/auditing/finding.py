"""One thing that is worth a look, how its values are quoted, and the order of all findings."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from critickit.arguments import joined
from critickit.data.columns import MISSING, Column
from critickit.data.formatting import value_text

Cause = Literal[
    "spelling",
    "dependency",
    "gap",
    "placeholder",
    "stray",
    "shape",
    "garbled",
    "constant",
    "factor",
    "prediction",
    "far",
    "label",
    "twin",
]
MOST_LETTERS = 48


#: The heading of each cause, for a list of findings.
HEADINGS: dict[Cause, str] = {
    "spelling": "Typos",
    "dependency": "Disagreements",
    "gap": "Gaps and placeholders",
    "placeholder": "Gaps and placeholders",
    "stray": "Odd formats",
    "shape": "Odd formats",
    "garbled": "Odd formats",
    "constant": "Odd values",
    "factor": "Odd values",
    "prediction": "Odd values",
    "far": "Odd values",
    "label": "Doubtful labels",
    "twin": "Twins",
}


@dataclass(frozen=True)
class Finding:
    """A bad cell or, without a column, a whole row."""

    cause: Cause
    row: int
    text: str
    #: On one scale for all causes: 0 is barely worth a look, and 3 is glaring.
    seriousness: float
    detail: object = None
    #: For a bad cell: its column, and what was probably meant, as text and as a number.
    column: Column | None = None
    meant: str = ""
    expected: float = math.nan
    #: For a broken dependency: the column whose value makes the group, and the one that follows.
    rule: tuple[Column, Column] | None = None
    #: For a twin: the earlier row that it repeats.
    twin: int | None = None

    @property
    def kind(self) -> str:
        return self.cause if self.cause in ("label", "twin") else "value"

    @property
    def story(self) -> object:
        return self.cause, self.column

    @property
    def value(self) -> str:
        """The cell as it was typed. A gap, like a whole row, is ""."""
        written = self.column.written(self.row) if self.column else MISSING
        return "" if written == MISSING else written

    @property
    def suggestion(self) -> Any:
        """The value to write, in the form that the user's column holds. None leaves a gap."""
        column, meant = self.column, self.meant
        if not column or meant in (MISSING, "another value") or meant.startswith("like "):
            return None
        if column.levels:
            return next((each for each in column.levels if value_text(each) == meant), meant)
        if column.kind == "number":
            return meant if column.conversion else float(meant)
        if column.kind == "boolean":
            return meant == "True"
        return pd.Timestamp(meant) if column.kind == "date" else None

    @property
    def suggestion_text(self) -> str:
        return "" if self.suggestion is None else self.meant

    @property
    def sure(self) -> bool:
        """Whether the suggestion can be accepted unseen."""
        return self.cause in ("spelling", "placeholder")


def by_story(findings: list[Finding]) -> list[list[Finding]]:
    """The most serious story first, and in each the most serious finding."""
    stories: dict[object, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (-each.seriousness, each.row)):
        stories[finding.story].append(finding)
    return list(stories.values())


def by_row(findings: list[Finding]) -> list[Finding]:
    """One finding a row, the most serious first. A story is told once before any is told twice."""
    rows: dict[int, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: -each.seriousness):
        rows[finding.row].append(finding)
    worst = [_with_others(*own) for own in rows.values()]
    heads: dict[object, Finding] = {}
    for finding in worst:
        heads.setdefault((finding.story, finding.detail), finding)
    return sorted(worst, key=lambda each: heads[each.story, each.detail] is not each)


def _with_others(worst: Finding, *rest: Finding) -> Finding:
    others = {each.column: None for each in rest if each.column and each.column is not worst.column}
    if not others:
        return worst
    return replace(worst, text=f"{worst.text} See also its {joined(map(title, others), 3)}.")


def title(column: Column) -> str:
    return column.name if isinstance(column.name, str) else f"Column {column.name}"


def cell(column: Column, row: int) -> str:
    """As ``Column.written``, with a text in quotes."""
    source = column.strays if column.strays and column.strays.values[row] >= 0 else column
    value = source.values[row]
    is_text = source.levels and value >= 0 and isinstance(source.levels[int(value)], str)
    return quoted(column.written(row)) if is_text else column.written(row)


def quoted(text: str) -> str:
    return repr(excerpt(text))


def contrasted(text: str, other: str) -> tuple[str, str]:
    """Two texts in quotes. Long ones are cut to where they first differ."""
    return repr(excerpt(text, other)), repr(excerpt(other, text))


def excerpt(text: str, other: str = "") -> str:
    """At most a line of the text, around the place where it parts from the other."""
    if len(text) <= MOST_LETTERS:
        return text
    same = next((place for place, own in enumerate(text) if own != other[place : place + 1]), 0)
    start = text.rfind(" ", 0, max(same - MOST_LETTERS // 4, 0)) + 1
    start = max(start, same - MOST_LETTERS // 2)
    end = start + MOST_LETTERS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
