"""The registry of kernels, projections and previews. The built-ins come through it too.

A package offers plugins in the entry-point groups ``critickit.kernels``,
``critickit.projections`` and ``critickit.previews``. Each is imported when first used.
"""

from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal, Protocol, TypeVar, get_args

from critickit.arguments import listed, one_of
from critickit.core.kernels import Kernel, set_name

__all__ = ["Kernel", "Preview", "Projection", "available", "get", "register"]

_Kind = Literal["kernel", "projection", "preview"]
_Plugin = TypeVar("_Plugin")


class Projection(Protocol):
    """Places the rows on the map. An object with ``fit_transform`` will do as well."""

    def __call__(self, values: Any, /) -> Any:
        """(n, 2) coordinates for the (n, d) values that the kernel sees."""


class Preview(Protocol):
    """Shows one sample."""

    def __call__(self, item: Any, /) -> Any:
        """Text, a mapping (a table), a 1-D array (a sparkline), or an image (array or Pillow).

        ``item`` is the sample's entry in ``items=`` if that was given. Otherwise it is the
        sample's own row: a dict for a table, and an array for an array.
        """


_BUILT_IN = {
    "kernel": {
        "rbf": "critickit.kernels:RBF",
        "laplacian": "critickit.kernels:Laplacian",
        "inverse_multiquadric": "critickit.kernels:InverseMultiquadric",
        "cosine": "critickit.kernels:Cosine",
        "linear": "critickit.kernels:Linear",
        "polynomial": "critickit.kernels:Polynomial",
    },
    "projection": {name: f"critickit.maps.{name}:{name}" for name in ("pca", "tsne")},
    "preview": {
        name: f"critickit.data.previews:{name}" for name in ("image", "table", "text", "series")
    },
}
_RESERVED = ("auto", "precomputed")
_registered: dict[str, dict[str, Any]] = {kind: {} for kind in _BUILT_IN}
_loaded: dict[str, dict[str, Any]] = {kind: {} for kind in _BUILT_IN}
_observers: list[Callable[[_Kind, str], object]] = []


def register(kind: _Kind, name: str) -> Callable[[_Plugin], _Plugin]:
    """A decorator that makes a kernel, projection or preview available by name.

    Registering a name again replaces it, so a cell can be edited and run again.

    >>> @register("preview", "length")
    ... def length(item):
    ...     return f"{len(item)} letters"
    >>> get("preview", "length")("penguin")
    '7 letters'
    """
    one_of("kind", kind, get_args(_Kind))
    if not isinstance(name, str) or not name:
        raise TypeError(f"name must be text, not {name!r}.")
    if name in _BUILT_IN[kind] or name in _RESERVED:
        raise ValueError(f"name={name!r} belongs to critickit, and saved files rely on it.")

    def add(plugin: _Plugin) -> _Plugin:
        if not (callable(plugin) or (kind == "projection" and hasattr(plugin, "fit_transform"))):
            raise TypeError(f"A {kind} must be callable, and {plugin!r} is not.")
        _registered[kind][name] = plugin
        set_name(plugin, name)
        for callback in list(_observers):
            callback(kind, name)
        return plugin

    return add


def available() -> dict[str, dict[str, str]]:
    """For each kind, every plugin's name and the package or module that it came from.

    >>> available()["kernel"]["rbf"]
    'critickit'
    """
    return {
        kind: {
            **{name: ", ".join(map(_package, found)) for name, found in _offers(kind).items()},
            **{name: getattr(each, "__module__", "") for name, each in _registered[kind].items()},
        }
        for kind in _BUILT_IN
    }


def get(kind: _Kind, name: str) -> Any:
    """The plugin of that name, imported if need be."""
    one_of("kind", kind, get_args(_Kind))
    plugin = _registered[kind][name] if name in _registered[kind] else _load(kind, name)
    set_name(plugin, name)  # it may have several
    return plugin


def _load(kind: _Kind, name: str) -> Any:
    offers = _offers(kind)[one_of(kind, name, available()[kind])]
    if len(offers) > 1:
        raise ImportError(
            f"The packages {listed(map(_package, offers))} each offer a {kind} named {name!r}. "
            "Import the one you want, and register it under that name."
        )
    try:
        _loaded[kind][name] = offers[0].load()
    except Exception as error:
        raise ImportError(
            f"The {kind} {name!r} from the package {_package(offers[0])!r} failed to load: "
            f"{type(error).__name__}: {error}"
        ) from error
    return _loaded[kind][name]


def _observe(callback: Callable[[_Kind, str], object]) -> Callable[[], None]:
    """Call ``callback(kind, name)`` after each registration. Returns a way to stop."""
    _observers.append(callback)

    def stop() -> None:
        if callback in _observers:
            _observers.remove(callback)

    return stop


def _name_of(kind: _Kind, plugin: object) -> str | None:
    """The name under which ``get`` gives this very object."""
    for name, known in (_loaded[kind] | _registered[kind]).items():
        if known is plugin:
            return name
    module, attribute = (getattr(plugin, part, None) for part in ("__module__", "__qualname__"))
    for name, (offer, *rivals) in _offers(kind).items():
        # A package often exports what one of its inner modules defines.
        related = str(module).split(".")[0] == offer.module.split(".")[0]
        if related and offer.attr == attribute and not rivals and get(kind, name) is plugin:
            return name
    return None


@cache
def _offers(kind: str) -> dict[str, list[EntryPoint]]:
    group = f"critickit.{kind}s"
    offers = {name: [EntryPoint(name, value, group)] for name, value in _BUILT_IN[kind].items()}
    for offer in entry_points(group=group):
        if offer.name not in _BUILT_IN[kind] and offer.name not in _RESERVED:
            offers.setdefault(offer.name, []).append(offer)
    return offers


def _package(offer: EntryPoint) -> str:
    return offer.dist.name if offer.dist else "critickit"
