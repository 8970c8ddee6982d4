"""The Findings gallery: an audit of the selection's rows, run when the gallery is first opened."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from critickit.arguments import counted
from critickit.auditing.auditing import Audit, examine
from critickit.auditing.finding import Finding
from critickit.auditing.rows import selected_rows
from critickit.data.features import Features
from critickit.report import Doubt, Report, silenced
from critickit.selection.snapshot import Snapshot
from critickit.widgets.packets import Reuse
from critickit.widgets.parts.cards import paged
from critickit.widgets.parts.map_view import MapView
from critickit.widgets.requests import Background
from critickit.widgets.selection.evidence import evidence
from critickit.widgets.selection.findings_protocol import Findings, Line, Section

PAGE = 8
TITLES = {"value": "Odd values", "label": "Doubtful labels", "twin": "Twins"}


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
                self._section(kind, topics, excluded)
                for kind, topics in self._reuse(_by_kind, found).items()
            ],
            "columns": [
                {
                    "text": doubt.text,
                    "rows": len(doubt.positions),
                    "marked": np.array_equal(doubt.positions, self._marks.marked),
                }
                for doubt in _doubts(found, features)
            ],
            "evidence": self._reuse(
                evidence, found, self._map.cards, self._map.chosen, now.state.excluded
            ),
        }

    def _section(self, kind: str, topics: list[list[Finding]], excluded: frozenset[int]) -> Section:
        name, index = f"findings: {kind}", self._features.index
        paging, shown = paged(name, len(topics), self._map.page(name), PAGE)
        lines: list[Line] = [
            {
                "position": int(index.positions[topic[0].row]),
                "name": index.name(topic[0].row),
                "text": topic[0].text,
                "rows": len(topic),
                "excluded": all(each.row in excluded for each in topic),
                "chosen": any(each.row == self._map.chosen for each in topic),
            }
            for topic in (topics[place] for place in shown)
        ]
        rows = sum(map(len, topics))
        return {"title": TITLES[kind], "rows": rows, "paging": paging, "lines": lines}

    def on_audit(self) -> None:
        if self._audit is None and not self._background.running:
            audit = _audit(self._features, self._seed)
            self._background.start(audit, self._keep_audit, label="Auditing")

    def _keep_audit(self, found: Audit | str) -> None:
        self._audit = found

    def on_mark_column(self, number: int) -> None:
        if isinstance(self._audit, Audit):
            self._marks.focus(None)
            self._marks.mark(_doubts(self._audit, self._features)[number].positions)

    def on_mark_topic(self, position: int) -> None:
        if isinstance(self._audit, Audit):
            row = self._features.index.locate(None, position)
            rows = [each.row for each in self._audit.topic_of(row)]
            self._marks.mark(self._features.index.positions[sorted(rows)])


def contents(drawn: list[Any]) -> list[str]:
    """What the gallery puts into a saved page, given the packets of its screens."""
    found: Findings = drawn[0]["_findings"]
    lines = sum(len(section["lines"]) for section in found["sections"])
    told = [f"{counted(lines, 'finding')}, with index values and the values at issue"] * bool(lines)
    if found["evidence"] and found["evidence"]["features"]:
        told.append("the values of the chosen finding's row, and of the rows beside it")
    return told


def _audit(features: Features, seed: int) -> Iterator[Audit | str]:
    # The gallery lists the audit's warnings, so the status line need not.
    try:
        with silenced():
            found = examine(selected_rows(features), seed, Report())
    except ValueError as refusal:
        yield str(refusal)
    else:
        yield found


def _sentences(found: Audit | str | None) -> dict[int, str]:
    return {each.row: each.text for each in found.findings} if isinstance(found, Audit) else {}


def _by_kind(found: Audit) -> dict[str, list[list[Finding]]]:
    """The kind with the most serious finding comes first."""
    kinds: dict[str, list[list[Finding]]] = {}
    for topic in found.topics.values():
        kinds.setdefault(topic[0].kind, []).append(topic)
    return kinds


def _doubts(found: Audit, features: Features) -> list[Doubt]:
    codes = [doubt for doubt in features.report.doubts if doubt.kind == "code"]
    return [*codes, *found.report.doubts]


def _summary(found: Audit) -> str:
    count, rows = len(found.findings), counted(len(found.audited.index), "row")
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
