"""The projection and the preview in use, and the others that a menu can offer."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from typing import Any

from critickit import plugins
from critickit.core import progress
from critickit.data.features import Features
from critickit.maps.tsne import tsne
from critickit.report import Doubt, warn
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.previewer import Previewer
from critickit.widgets.parts.projection import Map, project
from critickit.widgets.requests import in_background, in_words

#: Makes a change to a widget, and draws the widget again.
Apply = Callable[[Callable[[], None]], None]

TSNE = "tsne"
COMING = "PCA for now. A better map, by t-SNE, is coming."
CAVEAT = "t-SNE: distances between clusters mean little."


class Display:
    """Whatever has been shown is kept, since a map can take minutes to make.

    t-SNE is made on a thread, from a sample that holds the rows that ``picks`` gives. Meanwhile
    PCA's map stands in for it.
    """

    def __init__(
        self,
        features: Features,
        projection: Any,
        preview: Any,
        items: Any,
        picks: Callable[[], Sequence[int]],
        others: Features | None,
    ) -> None:
        self._features, self._picks, self._others = features, picks, others
        self.cards = Cards(features, Previewer(features, preview, items))
        self._cards = {self.cards.previewer.name: self.cards}
        #: How many plugins have been registered since.
        self.renewals = 0
        self._maps: dict[str, Map] = {}
        self._job: _Job | None = None
        self._lock = threading.RLock()
        self._apply: Apply = lambda change: change()
        if isinstance(projection, str):
            self.use_projection(projection)
        else:
            self.map = project(features, others, projection)
            self._maps[self.map.name] = self.map

    def attach(self, apply: Apply) -> Callable[[], None]:
        """From now on, show each late map and each new plugin. Returns a way to stop."""
        self._apply = apply
        apply(lambda: None)  # a map may have come while the widget opened
        stop = plugins._observe(lambda kind, name: apply(partial(self._renew, kind, name)))

        def close() -> None:
            stop()
            if self._job:
                self.use_projection("pca")

        return close

    def names(self, kind: str) -> list[str]:
        """The plugins, and then what the user passed in."""
        shown = self._maps if kind == "projection" else self._cards
        return list({**plugins.available()[kind], **shown})

    def map_named(self, name: str) -> Map:
        if name not in self._maps:
            self._maps[name] = project(self._features, self._others, name)
        return self._maps[name]

    def use_projection(self, name: str) -> None:
        if name == TSNE and name not in self._maps:
            self._start_tsne()
        else:
            self._show(self.map_named(name))

    def use_preview(self, name: str) -> None:
        features, items = self._features, self.cards.previewer.items
        cards = self._cards.get(name) or Cards(features, Previewer(features, name, items))
        self.cards = self._cards[name] = cards

    def finish(self) -> None:
        """Wait for the map that is coming, if one is."""
        if job := self._job:
            wait([job.result])
            self._apply(partial(self._arrive, job))

    def _show(self, shown: Map, job: "_Job | None" = None) -> None:
        with self._lock:
            if self._job:
                self._job.stopped = True
            self.map, self._job = shown, job

    def _start_tsne(self) -> None:
        if self._features.gram is None and self._features.values.shape[1] <= 2:
            self._show(replace(self.map_named("pca"), name=TSNE))  # which is exact
            return
        stand_in = replace(self.map_named("pca"), name=TSNE, note=COMING, interim=True)
        others = range(len(self._others.index) if self._others else 0)
        include = [*self._picks(), *(len(self._features.index) + row for row in others)]
        fit = partial(tsne, include=include)
        job = _Job(partial(project, self._features, self._others, fit, TSNE))
        self._show(stand_in, job)
        context = copy_context()  # ipykernel sends a message only from within a cell's context
        arrive = partial(self._arrive, job)
        job.result.add_done_callback(lambda _: job.stopped or context.run(self._apply, arrive))

    def _arrive(self, job: "_Job") -> None:
        with self._lock:
            if job is not self._job:
                return
            try:
                self._maps[TSNE] = replace(job.result.result(), note=CAVEAT)
                self._show(self._maps[TSNE])
            except Exception as error:
                failure = Doubt("projection", f"The map stays PCA's. {in_words(error)}")
                self._show(replace(self.map_named("pca"), doubts=(failure,)))

    def _renew(self, kind: str, name: str) -> None:
        """A plugin was registered, perhaps in place of one that has been shown."""
        self.renewals += 1
        if kind == "preview":
            self._cards.pop(name, None)
            if name == self.cards.previewer.name:
                self.use_preview(name)
        elif kind == "projection":
            self._maps.pop(name, None)
            try:
                if name == self.map.name:
                    self.use_projection(name)
            except Exception as error:  # the registration itself has succeeded
                warn(Doubt("projection", f"A widget keeps its earlier map. {in_words(error)}"))


class _Job:
    """A map that is being made on a thread. Once ``stopped``, it ends at its next report."""

    def __init__(self, make: Callable[[], Map]) -> None:
        self.result: Future[Map] = Future()
        self.stopped = False
        if in_background(partial(self._run, make), "critickit-map") is None:
            self.result.set_exception(RuntimeError("t-SNE needs a thread, and none can start."))

    def _run(self, make: Callable[[], Map]) -> None:
        progress.report_to(self._check)
        try:
            self.result.set_result(make())
        except BaseException as error:
            self.result.set_exception(error)

    def _check(self, _label: str, _fraction: float) -> None:
        if self.stopped:
            raise InterruptedError
