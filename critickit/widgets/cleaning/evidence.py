"""The chosen finding, beside the votes and the rows to judge it by, as the user gave them."""

from collections.abc import Callable, Hashable
from typing import Any

from critickit.auditing.evidence import rows_beside, votes
from critickit.auditing.rows import is_private
from critickit.auditing.worklist import Worklist
from critickit.data.formatting import as_typed, column_title, number_text, shortened
from critickit.data.index import SampleIndex
from critickit.widgets.cleaning.marking import spelt_out
from critickit.widgets.cleaning.protocol import Evidence
from critickit.widgets.parts.previewer import Previewer
from critickit.widgets.parts.protocol import Preview

MOST_VOTES = 3
MOST_COLUMNS = 30
MOST_LETTERS = 60
#: Gives the preview of the row at a position, where its columns say little, as with an image.
Previews = Callable[[int], Preview | None]


def previewed(previewer: Previewer, index: SampleIndex, position: int) -> Preview | None:
    rows = index.rows_at([position])
    return previewer.show(int(rows[0])) if len(rows) and not previewer.lists_features else None


def evidence(work: Worklist, chosen: int | None, previews: Previews) -> Evidence | None:
    if chosen is None:
        return None
    finding = work.findings[chosen]
    groups = [("this row", [finding.row]), *rows_beside(work.audit, finding)]
    rows = [(title, row) for title, members in groups for row in members]
    positions = work.index.positions[[row for _, row in rows]].tolist()
    cells, telling = _columns(work, chosen, positions)
    title, tallies = votes(finding)
    return {
        "text": finding.text,
        "votes_title": title,
        "votes": [
            {"text": spelt_out(text), "rows": count, "own": own}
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

    Those are the finding's own column or, for twins, the ones in which they differ. Of addresses
    and phone numbers, only the finding's own is shown.
    """
    finding, audited = work.findings[chosen], work.audit.audited
    # A key that joins two columns is no column of the table.
    ruled = [each for each in finding.rule or () if each in audited.features]
    related = filter(None, [*ruled, audited.labels, *audited.features])
    columns = [*filter(None, [finding.column]), *(each for each in related if not is_private(each))]
    names = list(dict.fromkeys(each.name for each in columns))

    def cells(name: Hashable) -> list[Any]:
        return work.owner(name).cells(name, positions)

    telling = names[:1] if finding.column else []
    if finding.cause == "twin":
        telling = [name for name in names if len(set(map(repr, cells(name)))) > 1]
    shown = {name: cells(name) for name in list(dict.fromkeys(telling + names))[:MOST_COLUMNS]}
    if finding.column and is_private(finding.column):
        known = work.values[chosen], work.suggestions[chosen]
        shown[names[0]] = [each if each in known else "…" for each in shown[names[0]]]
    return shown, len(telling)


def _brief(value: Any) -> str:
    if isinstance(value, float):
        return as_typed(value) or number_text(value)
    return shortened(spelt_out(value), MOST_LETTERS)
