"""The Findings gallery: an audit of the selection's rows, run when the gallery is first opened."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from critickit.arguments import counted
from critickit.auditing.auditing import Audit
from critickit.auditing.auditing import examine_rows as examine
from critickit.auditing.evidence import changes, rows_beside, story_text, votes
from critickit.auditing.finding import HEADINGS, Finding
from critickit.auditing.rows import selected_rows
from critickit.data.columns import Column
from critickit.data.features import Features
from critickit.report import Report, silenced
from critickit.selection.snapshot import Snapshot
from critickit.widgets.packets import Reuse
from critickit.widgets.parts.cards import Cards, paged
from critickit.widgets.parts.map_view import MapView
from critickit.widgets.requests import Background
from critickit.widgets.selection.findings_protocol import Evidence, Findings, Section, StoryLine
from critickit.widgets.selection.side_by_side import side_by_side

PAGE = 12


class FindingsGallery:
    """An audit depends on the rows alone, so it runs once and outlasts every step."""

    def __init__(self, map_view: MapView, background: Background, seed: int) -> None:
        self._map, self._background, self._seed = map_view, background, seed
        self._features, self._marks = map_view.features, map_view.marks
        #: The audit, or why there can be none.
        self._audit: Audit | str | None = None
        self._reuse = Reuse()

    @property
    def remarks(self) -> Mapping[int, str]:
        """The sentence of each row that is worth a look."""
        return self._reuse(_sentences, self._audit)

    def packet(self, now: Snapshot) -> Findings:
        found, features = self._audit, self._features
        if not isinstance(found, Audit):
            idle = found is None and not self._background.running
            return {
                "state": "idle" if idle else "running" if found is None else "refused",
                "summary": found or "",
                "dropped": "",
                "sections": [],
                "columns": [],
                "evidence": None,
            }
        excluded = frozenset(now.state.excluded)
        return {
            "state": "done",
            "summary": _summary(found),
            "dropped": _dropped(features),
            "sections": [
                self._section(title, stories, excluded)
                for title, stories in self._reuse(_sections, found).items()
            ],
            "columns": [
                {
                    "text": doubt.text,
                    "rows": len(doubt.positions),
                    "marked": np.array_equal(doubt.positions, self._marks.marked),
                }
                for doubt in found.report.doubts
            ],
            "evidence": self._reuse(
                evidence, found, self._map.cards, self._map.chosen, now.state.excluded
            ),
        }

    def _section(
        self, title: str, stories: list[list[Finding]], excluded: frozenset[int]
    ) -> Section:
        name, index = f"findings: {title}", self._features.index
        paging, shown = paged(name, len(stories), self._map.page(name), PAGE)
        lines: list[StoryLine] = [
            {
                "position": int(index.positions[story[0].row]),
                "name": index.name(story[0].row),
                "text": story_text(story),
                "rows": len(story),
                "excluded": all(each.row in excluded for each in story),
                "chosen": any(each.row == self._map.chosen for each in story),
            }
            for story in (stories[place] for place in shown)
        ]
        rows = sum(map(len, stories))
        return {"title": title, "rows": rows, "paging": paging, "lines": lines}

    def on_audit(self) -> None:
        if self._audit is None and not self._background.running:
            audit = _audit(self._features, self._seed)
            self._background.start(audit, self._keep_audit, label="Auditing")

    def _keep_audit(self, found: Audit | str) -> None:
        self._audit = found

    def on_mark_column(self, number: int) -> None:
        if isinstance(self._audit, Audit):
            self._marks.focus(None)
            self._marks.mark(self._audit.report.doubts[number].positions)

    def on_mark_story(self, position: int) -> None:
        if isinstance(self._audit, Audit):
            row = self._features.index.locate(None, position)
            rows = [each.row for each in _story_of(self._audit, row)]
            self._marks.mark(self._features.index.positions[sorted(rows)])


def contents(drawn: list[Any]) -> list[str]:
    """What the gallery puts into a saved page, given the packets of its screens."""
    found: Findings = drawn[0]["_findings"]
    lines = sum(len(section["lines"]) for section in found["sections"])
    told = [f"{counted(lines, 'finding')}, with index values and the values at issue"] * bool(lines)
    if found["evidence"] and found["evidence"]["features"]:
        told.append("the values of the chosen finding's row, and of the rows beside it")
    if found["evidence"] and found["evidence"]["changes"][0]["meant"]:
        told.append("the values that it was set against, and those of the findings like it")
    return told


def _audit(features: Features, seed: int) -> Iterator[Audit | str]:
    # The gallery lists the audit's warnings, so the status line need not.
    try:
        with silenced():
            found = examine(selected_rows(features, report := Report()), seed, report)
    except ValueError as refusal:
        yield str(refusal)
    else:
        yield found


def _story_of(found: Audit, row: int) -> list[Finding]:
    return next((story for story in found.stories if any(each.row == row for each in story)), [])


def _sentences(found: Audit | str | None) -> dict[int, str]:
    return {each.row: each.text for each in found.worst} if isinstance(found, Audit) else {}


def _sections(found: Audit) -> dict[str, list[list[Finding]]]:
    """The section with the most serious finding comes first."""
    sections: dict[str, list[list[Finding]]] = {}
    for story in found.stories:
        sections.setdefault(HEADINGS[story[0].cause], []).append(story)
    return sections


def _summary(found: Audit) -> str:
    count, rows = len(found.worst), counted(len(found.audited.index), "row")
    if count == 0:
        return f"None of the {rows} stands out."
    return f"{count:,} of {rows} {'is' if count == 1 else 'are'} worth a look."


def _dropped(features: Features) -> str:
    if not (count := len(features.index.given) - len(features.index)):
        return ""
    return (
        f"The selection dropped {counted(count, 'row')} with gaps. To audit those too, pass "
        'missing="keep".'
    )


MOST_VOTES, MOST_CHANGES = 4, 12


def evidence(
    found: Audit, cards: Cards, row: int | None, excluded: tuple[int, ...]
) -> Evidence | None:
    """The chosen finding, beside the rows to judge it by."""
    if row is None or not (story := _story_of(found, row)):
        return None
    finding, index = next(each for each in story if each.row == row), found.audited.index
    groups = [("this row", [row]), *(each for each in rows_beside(found, finding) if each[1])]
    rows = [each for _, members in groups for each in members]
    title, tally = votes(finding)
    lines = changes(story) or [(f"Row {index.name(each.row)}", "", [each.row]) for each in story]
    return {
        **side_by_side(cards, groups, *_columns(found, finding, rows)),
        "text": finding.text,
        "excluded": row in excluded,
        "votes_title": title,
        "votes": [
            {"text": text, "rows": count, "own": own}
            for place, (text, count, own) in enumerate(tally)
            if own or place < MOST_VOTES
        ],
        "alike": len(story),
        "changes": [
            {
                "position": int(index.positions[own[0]]),
                "text": text,
                "meant": meant,
                "rows": len(own),
                "chosen": row in own,
            }
            for text, meant, own in lines[:MOST_CHANGES]
        ],
    }


def _columns(found: Audit, finding: Finding, rows: list[int]) -> tuple[list[Column], list[Column]]:
    """All, and the telling ones: the bad cells, the label, or those in which twins differ."""
    columns = found.audited.columns if found.audited.features else []
    if finding.kind == "twin":
        return columns, [each for each in columns if len(np.unique(each.values[rows])) > 1]
    own = finding.column or found.audited.labels
    first = [each for each in (own, *(finding.rule or ())) if each in columns]
    return list(dict.fromkeys([*filter(None, first), *columns])), [
        *filter(None, [own]),
    ]
