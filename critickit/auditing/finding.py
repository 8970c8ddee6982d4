"""One thing that is worth a look, how its values are quoted, and the order of all findings."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from critickit.arguments import joined
from critickit.data.columns import Column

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


@dataclass(frozen=True)
class Finding:
    cause: Cause
    row: int
    text: str
    #: On one scale for all causes: 0 is barely worth a look, and 3 is glaring.
    seriousness: float
    #: Findings of one cause and column tell one story, unless this tells them apart.
    detail: object = None
    #: For a bad cell: its column, and what was probably meant, as text and as a number.
    column: Column | None = None
    meant: str = ""
    expected: float = math.nan
    #: For a broken dependency: the column whose value makes the group, and the one that follows.
    rule: tuple[Column, Column] | None = None
    #: The columns of the row's other bad cells.
    others: tuple[Column, ...] = ()

    @property
    def kind(self) -> str:
        return self.cause if self.cause in ("label", "twin") else "value"

    @property
    def story(self) -> object:
        return self.cause, self.column, self.detail


def in_order(findings: list[Finding]) -> list[Finding]:
    """One finding a row, the most serious first. A story is told once before any is told twice."""
    by_row: dict[int, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: -each.seriousness):
        by_row[finding.row].append(finding)
    worst = [_with_others(*own) for own in by_row.values()]
    heads: dict[object, Finding] = {}
    for finding in worst:
        heads.setdefault(finding.story, finding)
    return sorted(worst, key=lambda each: heads[each.story] is not each)


def _with_others(worst: Finding, *rest: Finding) -> Finding:
    others = {each.column: None for each in rest if each.column and each.column is not worst.column}
    if not others:
        return worst
    text = f"{worst.text} See also its {joined(map(title, others), 3)}."
    return replace(worst, text=text, others=tuple(others))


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
