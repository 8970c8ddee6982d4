"""The Findings gallery: the cleaning view on the selection's data, audited when first opened."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, TypedDict

from critickit.auditing.cleaning import Cleaning
from critickit.auditing.repairs import Snapshot
from critickit.data.editing import given_labels
from critickit.data.features import Features
from critickit.report import silenced
from critickit.steps import snapshot
from critickit.widgets.cleaning import page as report
from critickit.widgets.cleaning.evidence import previewed
from critickit.widgets.cleaning.view import CleaningView
from critickit.widgets.packets import Reuse, Screen
from critickit.widgets.page import Page
from critickit.widgets.parts.map_view import MapView
from critickit.widgets.parts.protocol import Preview
from critickit.widgets.requests import Background


class Findings(TypedDict):
    state: Literal["idle", "running", "refused", "done"]
    #: Why there can be no audit.
    refusal: str
    #: The packets of the cleaning view, by name.
    view: dict[str, object]


class FindingsGallery:
    """The gallery of an audit's findings. It depends on the data alone, so the audit runs once.

    ``refresh`` redraws the widget. js/src/selection/findings.ts is the other end.
    """

    def __init__(
        self, map_view: MapView, background: Background, seed: int, refresh: Callable[[], None]
    ) -> None:
        self._map, self._background, self._seed, self._refresh = map_view, background, seed, refresh
        self._view: CleaningView | None = None
        self._refusal = ""
        self._closers: list[Callable[[], object]] = []
        self._reuse = Reuse()

    @property
    def cleaning(self) -> Cleaning:
        self._background.wait()
        if self._view is None:
            self._keep(_cleaning_of(self._map.features, self._seed))
            self._refresh()
        assert self._view
        return self._view.model

    @property
    def remarks(self) -> Mapping[int, str]:
        """The audit's sentence for each of the selection's rows that is worth a look."""
        return self._reuse(_sentences, self._view, self._map.features)

    def packet(self) -> Findings:
        if view := self._view:
            return self._reuse(_shown, view, snapshot(view.model), view.chosen)
        waiting: Literal["running", "idle"] = "running" if self._background.running else "idle"
        return {
            "state": "refused" if self._refusal else waiting,
            "refusal": self._refusal,
            "view": {},
        }

    def added_to(self, page: Page) -> Page:
        """Add the cleaning's report to the selection's page, if the data has been audited."""
        if self._view is None:
            return page
        now, others = snapshot(self._view.model), page.contains

        def contains(screens: Sequence[Screen]) -> list[str]:
            shown: Any = screens[0].packets["_findings"]
            own = report.contents(now, [shown["view"]])
            return [*(others(screens) if callable(others) else others), *own]

        return replace(
            page,
            title=f"{page.title}, with a cleaning report",
            opening=[*report.opening(now), *page.opening],
            sections=[*page.sections, *report.sections(now)],
            contains=contains,
        )

    def close(self) -> None:
        for close in self._closers:
            close()

    def on_audit(self) -> None:
        if not (self._view or self._refusal or self._background.running):
            self._background.start(self._audit(), self._keep, label="Auditing")

    def on_clean(self, request: str, args: dict[str, Any]) -> object:
        """Pass a request on to the cleaning view."""
        parts, name = self._view.parts if self._view else [], f"on_{request}"
        return next(getattr(part, name) for part in parts if hasattr(part, name))(**args)

    def _audit(self) -> Iterator[Cleaning]:
        try:
            yield _cleaning_of(self._map.features, self._seed)
        except ValueError as refusal:
            self._refusal = str(refusal)

    def _keep(self, cleaning: Cleaning) -> None:
        self._view = CleaningView(cleaning, self._map.marks, self._preview)
        self._closers = [self._view.close, cleaning.observe(lambda _: self._refresh())]

    def _preview(self, position: int) -> Preview | None:
        return previewed(self._map.cards.previewer, self._map.features.index, position)


def _cleaning_of(features: Features, seed: int) -> Cleaning:
    """Audit every row and column that the selection was offered, not just those that it kept."""
    if features.gram is not None:
        raise ValueError("An audit needs the rows' values, and a precomputed kernel has none.")
    source = features.source
    picked = list(source.names) if source.hand_picked else None
    with silenced():  # the view lists the audit's warnings
        return Cleaning(source.native, labels=given_labels(source), features=picked, seed=seed)


def _shown(view: CleaningView, now: Snapshot, _chosen: int | None) -> Findings:
    return {"state": "done", "refusal": "", "view": view.screen(now).values()}


def _sentences(view: CleaningView | None, features: Features) -> dict[int, str]:
    if view is None:
        return {}
    worst = {each.row: each for each in snapshot(view.model).worklist.audit.worst}
    rows = features.index.rows_at(list(worst)).tolist()
    return {row: worst[int(features.index.positions[row])].text for row in rows}
