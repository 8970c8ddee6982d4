"""The projection and the preview in use, and the others that a menu can offer."""

from typing import Any

from critickit import plugins
from critickit.data.features import Features
from critickit.report import Doubt, warn
from critickit.widgets.parts.cards import Cards
from critickit.widgets.parts.previewer import Previewer
from critickit.widgets.parts.projection import project
from critickit.widgets.requests import in_words


class Display:
    """Whatever has been shown is kept, since a map can take minutes to make."""

    def __init__(self, features: Features, projection: Any, preview: Any, items: Any) -> None:
        self._features = features
        self.cards = Cards(features, Previewer(features, preview, items))
        self.map = project(features, projection)
        self._maps = {self.map.name: self.map}
        self._cards = {self.cards.previewer.name: self.cards}
        #: How many plugins have been registered since.
        self.renewals = 0

    def names(self, kind: str) -> list[str]:
        """The plugins, and then what the user passed in."""
        shown = self._maps if kind == "projection" else self._cards
        return list({**plugins.available()[kind], **shown})

    def use_projection(self, name: str) -> None:
        self.map = self._maps[name] = self._maps.get(name) or project(self._features, name)

    def use_preview(self, name: str) -> None:
        features, items = self._features, self.cards.previewer.items
        cards = self._cards.get(name) or Cards(features, Previewer(features, name, items))
        self.cards = self._cards[name] = cards

    def renew(self, kind: str, name: str) -> None:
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
