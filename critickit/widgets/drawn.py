"""A widget that is drawn whole after each change, so that its screen and traits are its model's."""

import sys
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import traitlets

from critickit.widgets.loading import Loaded
from critickit.widgets.screen import Publisher, Screen

Result = TypeVar("Result")


class Drawn(Loaded):
    """Every change goes through `_apply`, which ends by publishing what `_draw` gives."""

    def __init__(self, bundle: str) -> None:
        self._publisher = Publisher(self.send_state)
        self._thread = threading.local()
        self._behind = False
        #: Each mirror's value as its observers know it.
        self._announced = self.trait_values(mirror=True)
        self._refresh()
        super().__init__(bundle)

    def _draw(self) -> Screen:
        """All that the widget shows, from one snapshot of its model. It changes nothing."""
        raise NotImplementedError

    @property
    def _hurried(self) -> bool:
        """Whether this drawing follows an interrupt, and so should not wait for users' code."""
        return isinstance(sys.exception(), KeyboardInterrupt)

    def _refresh(self) -> None:
        self._apply(lambda: None)

    def _apply(self, change: Callable[[], Result]) -> Result:
        """Make a change, and show where it left the model, however it ended."""
        if getattr(self._thread, "changing", False):  # a part of a larger change
            return change()
        try:
            self._thread.changing = True
            result = change()
            self._thread.changing = False
            self._publish()
        except BaseException:
            self._thread.changing, self._behind = False, True
            self._publish()
            raise
        return result

    def _catch_up(self) -> bool:
        """Whether the screen had been left behind the model, and has been drawn again."""
        if not self._behind:
            return False
        try:
            self._refresh()
        except Exception:  # this state cannot be drawn, and a gesture may be the way out of it
            return False
        return True

    def _publish(self) -> None:
        self._publisher.publish(self._draw, self._mirrors_as_sent)
        self._behind = False
        for name in self._announced:
            self._announce(name)

    def _mirrors_as_sent(self) -> dict[str, Any]:
        return super().get_state(self.trait_names(mirror=True))

    def _announce(self, name: str) -> None:
        old, new = self._announced[name], getattr(self, name)
        if new is old or new == old:
            return
        try:
            self._announced[name] = new
            change = traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change")
            traitlets.HasTraits.notify_change(self, change)  # ipywidgets' would send it again
        except KeyboardInterrupt:
            self._announced[name] = old  # a linked widget has yet to hear
            raise

    def get_state(
        self, key: str | Iterable[str] | None = None, drop_defaults: bool = False
    ) -> dict[str, Any]:
        published = self._publisher.state
        if key is None:
            return super().get_state(None, drop_defaults) | published
        if isinstance(key, str):
            return {key: published[key]} if key in published else super().get_state(key)
        # A card that was let go is sent as None.
        plain = [name for name in key if name not in published and self.has_trait(name)]
        return {name: published.get(name) for name in key} | super().get_state(plain)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        # read_only stops writes from Python alone.
        writable = {name for name, trait in self.traits().items() if not trait.read_only}
        accepted = {name: sync_data[name] for name in sync_data.keys() & writable}
        if sync_data.keys() & self.keys:
            self._publisher.assume(sync_data)
            self._apply(partial(super().set_state, accepted))

    def __getattr__(self, name: str) -> Any:
        # ipywidgets.embed takes every entry of a widget's state for an attribute.
        if "_publisher" in vars(self) and name in self._publisher.state:
            return self._publisher.state[name]
        return object.__getattribute__(self, name)
