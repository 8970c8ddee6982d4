"""The projection and the preview in use, and the others that a menu can offer."""

import threading
from collections.abc import Callable, Sequence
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
from critickit.widgets.parts.projection import project
from critickit.widgets.parts.protocol import Scene
from critickit.widgets.requests import in_background, in_words

TSNE = "tsne"
COMING = "PCA for now. A better map, by t-SNE, is coming."
CAVEAT = "t-SNE: distances between clusters mean little."
NO_THREAD = "t-SNE needs a thread, and none can start."


class Display:
    """The map and the previews in use. Each is cached, since a map can take minutes to make.

    t-SNE is made on a thread, from a sample that holds the rows that ``picks`` gives. Meanwhile
    PCA's map stands in for it, and the work stops if another map takes that one's place.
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
        #: How many plugins have been registered since `attach`.
        self.renewals = 0
        self._maps: dict[str, Scene] = {}
        self._fitting: threading.Thread | None = None
        self._lock = threading.RLock()
        self._refresh: Callable[[], None] = lambda: None
        if isinstance(projection, str):
            self.use_projection(projection)
        else:
            self.map = project(features, others, projection)
            self._maps[self.map.name] = self.map

    def attach(self, refresh: Callable[[], None]) -> Callable[[], None]:
        """From now on, redraw after each late map and each new plugin. Returns a way to stop."""
        self._refresh = refresh
        refresh()  # a map may have come while the widget opened
        stop = plugins._observe(self._renew)

        def close() -> None:
            stop()
            if self.map.interim:
                self.use_projection("pca")

        return close

    def names(self, kind: str) -> list[str]:
        """The names for a menu of projections or previews: the plugins, and then the user's own."""
        shown = self._maps if kind == "projection" else self._cards
        return list({**plugins.available()[kind], **shown})

    def map_named(self, name: str) -> Scene:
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
        if self._fitting and self.map.interim:
            self._fitting.join()

    def _show(self, scene: Scene) -> None:
        with self._lock:
            self.map = scene

    def _start_tsne(self) -> None:
        if self._features.gram is None and self._features.values.shape[1] <= 2:
            self._show(replace(self.map_named("pca"), name=TSNE))  # which is exact
            return
        others = range(len(self._others.index) if self._others else 0)
        include = [*self._picks(), *(len(self._features.index) + row for row in others)]
        stand_in = replace(self.map_named("pca"), name=TSNE, note=COMING, interim=True)
        work = partial(self._replace, stand_in, include)
        with self._lock:  # the thread waits for this, so a stand-in shows only if it started
            self._fitting = in_background(work, "critickit-map")
            self.map = stand_in if self._fitting else self._fallback(NO_THREAD)

    def _replace(self, stand_in: Scene, include: list[int]) -> None:
        try:  # in a context of its own, so that stopping it cannot stop the drawing
            scene = self._maps[TSNE] = copy_context().run(self._fit, stand_in, include)
        except Exception as error:
            scene = self._fallback(in_words(error))
        with self._lock:
            if self.map is not stand_in:
                return
            self.map = scene
        self._refresh()

    def _fit(self, stand_in: Scene, include: list[int]) -> Scene:
        def stop_if_unwanted(_label: str, _fraction: float) -> None:
            with self._lock:
                if self.map is not stand_in:
                    raise InterruptedError

        progress.report_to(stop_if_unwanted)
        fitted = project(self._features, self._others, partial(tsne, include=include), TSNE)
        return replace(fitted, note=CAVEAT)

    def _fallback(self, cause: str) -> Scene:
        failure = Doubt("projection", f"The map stays PCA's. {cause}")
        return replace(self.map_named("pca"), doubts=(failure,))

    def _renew(self, kind: str, name: str) -> None:
        """Handle a newly registered plugin, redoing any map or preview that it replaces."""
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
        self._refresh()
