"""One thing that is worth a look."""

from dataclasses import dataclass
from typing import Literal

from critickit.data.index import SampleIndex

Kind = Literal["value", "label", "twin"]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    row: int
    text: str
    #: On one scale for all kinds: 0 is barely worth a look, and 3 is glaring.
    seriousness: float
    #: Findings that tell the same story, such as twenty zeros in one column, share a topic.
    topic: tuple[object, ...]


def in_order(findings: list[Finding]) -> list[Finding]:
    """One finding a row, the most serious first. A topic is told once before any is told twice."""
    by_row: dict[int, Finding] = {}
    for finding in sorted(findings, key=lambda each: -each.seriousness):
        by_row.setdefault(finding.row, finding)
    heads: dict[object, Finding] = {}
    for finding in by_row.values():
        heads.setdefault(finding.topic, finding)
    return sorted(by_row.values(), key=lambda each: heads[each.topic] is not each)


def row_name(index: SampleIndex, row: int) -> str:
    return f"row {index.name(row)}"
