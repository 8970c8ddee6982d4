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

#: Causes, by their evidence: a column's texts, a rule across rows or cells, or its numbers.
OfText = Literal["spelling", "placeholder", "stray", "format", "garbled", "misplaced"]
OfRule = Literal["dependency", "default", "gap", "order", "id"]
OfValue = Literal["code", "constant", "factor", "prediction", "far", "totals"]
Cause = OfText | OfRule | OfValue | Literal["label", "twin"]
#: A sentence quotes at most so many letters of a text.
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
    #: What was probably meant, as the column's ``values`` hold it, even if too rough to suggest.
    expected: float = math.nan
    #: For a broken dependency: its key column and its dependent column.
    rule: tuple[Column, Column] | None = None
    #: For a twin or a shared ID: the earlier row.
    twin: int | None = None

    @property
    def kind(self) -> str:
        return self.cause if self.cause in ("label", "twin") else "value"

    @property
    def value(self) -> str:
        """The cell as it was typed. A gap, like a whole row, is ""."""
        return as_text(typed_value(self.column, self.row)) if self.column else ""

    @property
    def keeps_value(self) -> bool:
        """Whether only the format is wrong: the cell was already read as its sure suggestion."""
        column = self.column
        if not (column and self.sure) or np.isnan(value := column.values[self.row]):
            return False
        if column.levels:
            return bool(column.levels[int(value)] == self.suggestion)
        return self.cause == "format"

    def suggesting(self, row: int | None) -> "Finding":
        """A copy of the finding that suggests the value which ``row`` has in the same column."""
        if row is None or self.column is None:
            return self
        meant, expected = typed_value(self.column, row), self.column.values[row]
        return replace(self, suggestion=meant, expected=expected)


#: The findings so far, by their column and row.
Known = dict[tuple[Column | None, int], Finding]


def distrusted(findings: Iterable[Finding]) -> dict[Column, list[int]]:
    """Each column's rows whose values later checks should not rely on."""
    rows = defaultdict(list)
    for finding in findings:
        if finding.column and not finding.keeps_value:
            rows[finding.column].append(finding.row)
    return dict(rows)


def by_story(findings: list[Finding]) -> list[list[Finding]]:
    """Group findings by cause and column. Stories, and the findings in each, go by seriousness."""
    stories: dict[object, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (-each.seriousness, each.row)):
        stories[finding.cause, finding.column].append(finding)
    return list(stories.values())


def by_row(findings: list[Finding]) -> list[Finding]:
    """Each row's most serious finding, by priority. A story's later rows come after all others."""
    rows: dict[int, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: -each.seriousness):
        rows[finding.row].append(finding)
    heads: dict[object, Finding] = {}
    repeats = []
    for worst, *rest in rows.values():
        others = joined([title(each.column) for each in rest if each.column], 3)
        told = replace(worst, text=f"{worst.text} See also its {others}.") if others else worst
        unique = worst.cause in ("prediction", "far", "label", "twin")
        if heads.setdefault(worst.row if unique else (worst.cause, worst.column), told) is not told:
            repeats.append(told)
    return [*heads.values(), *repeats]


def title(column: Column) -> str:
    return visible(column.name) if isinstance(column.name, str) else f"Column {column.name}"


def subject(column: Column, row: int) -> str:
    """The opening of a sentence about a cell, such as "age is 230"."""
    return f"{title(column)} is {cell(column, row)}"


def cell(column: Column, row: int) -> str:
    """Format a cell for a sentence: as it was typed, with a text in quotes."""
    return shown(typed_value(column, row))


def shown(value: Any, other: Any = None) -> str:
    """Format a value for a sentence. Long text is cut to where it first differs from ``other``."""
    if isinstance(value, str):
        return repr(excerpt(value, other if isinstance(other, str) else ""))
    return as_text(value) or MISSING


def excerpt(text: str, other: str = "") -> str:
    """Shorten a long text to the part around its first difference from ``other``."""
    if len(text) <= MOST_LETTERS:
        return text
    differing = (place for place, own in enumerate(text) if own != other[place : place + 1])
    same = next(differing, len(text) if text != other else 0)
    start = text.rfind(" ", 0, max(same - MOST_LETTERS // 4, 0)) + 1
    start = max(start, same - MOST_LETTERS // 2)
    end = start + MOST_LETTERS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
