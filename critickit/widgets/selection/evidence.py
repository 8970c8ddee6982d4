"""A chosen finding, beside the rows to judge it by."""

import numpy as np

from critickit.auditing.auditing import Audit
from critickit.auditing.evidence import rows_beside
from critickit.auditing.finding import Finding
from critickit.data.columns import Column
from critickit.widgets.parts.cards import Cards
from critickit.widgets.selection.findings_protocol import Evidence
from critickit.widgets.selection.side_by_side import side_by_side

MOST_OTHERS = 24


def evidence(
    found: Audit, cards: Cards, row: int | None, excluded: tuple[int, ...]
) -> Evidence | None:
    if row is None or not (topic := found.topic_of(row)):
        return None
    finding, index = next(each for each in topic if each.row == row), found.audited.index
    groups = [("this row", [row]), *(each for each in rows_beside(found, finding) if each[1])]
    rows = [each for _, members in groups for each in members]
    return {
        **side_by_side(cards, groups, *_columns(found, finding, rows)),
        "text": finding.text,
        "excluded": row in excluded,
        "alike": len(topic),
        "others": [
            (int(index.positions[each.row]), index.name(each.row)) for each in topic[:MOST_OTHERS]
        ],
    }


def _columns(found: Audit, finding: Finding, rows: list[int]) -> tuple[list[Column], list[Column]]:
    """All, and the telling ones: the odd value, the label, or those in which twins differ."""
    audited = found.audited
    columns = [*filter(None, [audited.labels]), *audited.columns] if audited.columns else []
    if finding.kind == "twin":
        pairs = ((each, each.values[rows]) for each in columns)
        telling = [each for each, pair in pairs if len(np.unique(pair)) > 1]
    elif finding.kind == "label":
        telling = columns[:1]
    else:
        telling = audited.columns[found.values.column[finding.row] :][:1]
    return columns, telling
