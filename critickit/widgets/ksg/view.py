"""The panel's state as packets for the browser (see js/src/ksg/protocol.ts), or as one chart."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import altair as alt

from critickit.charts.ksg.assembly import Content, standalone
from critickit.information.estimate import Estimate
from critickit.widgets.ksg.curve import Curve
from critickit.widgets.ksg.neighbourhood import NOTHING, Neighbourhood
from critickit.widgets.ksg.scene import Scene
from critickit.widgets.ksg.words import explanation, headline, plain_lines


@dataclass(frozen=True, eq=False)
class View:
    """All that follows from one estimate. A change makes a new view, so a failure loses nothing."""

    scene: Scene
    curve: Curve

    @classmethod
    def of(cls, estimate: Estimate) -> "View":
        return cls(Scene(estimate), Curve.if_quick(estimate))

    @property
    def estimate(self) -> Estimate:
        return self.scene.estimate

    @property
    def title(self) -> str:
        return f"{self.estimate.problem.title} = {headline(self.scene)}"

    def with_options(self, **changes: Any) -> "View":
        options = replace(self.estimate.options, **changes)
        if options == self.estimate.options:
            return self
        estimate = Estimate.of(self.estimate.problem, options)
        if options.k in self.curve.ks and options.estimator in self.curve.columns["estimator"]:
            return View(Scene(estimate), self.curve)
        return View.of(estimate)

    def with_complete_curve(self) -> "View":
        return View(self.scene, Curve.of(self.estimate, complete=True))

    def overview(self) -> dict[str, Any]:
        estimate, scene, report = self.estimate, self.scene, self.estimate.report
        with_rows = {
            doubt.text: at for at, doubt in enumerate(estimate.doubts) if doubt.positions.size
        }
        return {
            "title": estimate.problem.title,
            "value": headline(scene),
            "method": estimate.method,
            "k": estimate.options.k,
            "parts": scene.parts,
            "rows": len(scene.index),
            "drawn": len(scene.background),
            "lastPosition": len(scene.index.given) - 1,
            "curve": "complete" if self.curve.complete else "bare" if self.curve.ks else "absent",
            "warnings": [{"text": text, "doubt": with_rows.get(text)} for text in report.warnings],
            "notes": report.notes,
            "content": vars(self._content),
        }

    def point(self, position: int | None) -> dict[str, Any]:
        content, words = self._point(position)
        return {"position": position, "words": words, "content": vars(content)}

    def marking(self, brushed: list[int], span: Any, coloured: bool) -> dict[str, Any]:
        rows = self.scene.index.rows_at(brushed)
        content = self.scene.brushed(rows, span) | Content(signals={"coloured": coloured})
        return {"brushed": len(rows), "coloured": coloured, "content": vars(content)}

    def chart(self, position: int | None, marking: dict[str, Any]) -> alt.HConcatChart:
        scene = self.scene
        around, words = self._point(position)
        lines = [*(plain_lines(words) if words else []), *self.estimate.report.warnings]
        if len(scene.background) < len(scene.index):
            lines.append(
                f"The grey dots are {len(scene.background):,} of {len(scene.index):,} rows."
            )
        parts = [part for part in scene.parts if part != "curve" or self.curve.ks]
        content = self._content | around | Content(**marking["content"])
        return standalone(content, parts, self.title, lines)

    @cached_property
    def _content(self) -> Content:
        return self.scene.content() | self.curve.content(self.estimate)

    def _point(self, position: int | None) -> tuple[Content, dict[str, Any] | None]:
        row = self.scene.row_at(position)
        if row is None:
            return NOTHING, None
        around = Neighbourhood(self.scene, row)
        return around.content(), explanation(around)
