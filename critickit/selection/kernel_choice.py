"""From what the user passed as ``kernel=`` to a function that can be named and saved."""

import dataclasses
import json
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, cast

import numpy as np

from critickit import plugins
from critickit.core.arrays import Matrix
from critickit.core.kernels import (
    Cosine,
    Kernel,
    Linear,
    Precomputed,
    Radial,
    blaming,
    evaluate,
    name_of,
    set_name,
)
from critickit.data.features import Features

PRECOMPUTED = "precomputed"
COMPARED_ROWS = 200
_TITLES = {"rbf": "RBF", "laplacian": "Laplacian", "inverse_multiquadric": "inverse multiquadric"}


@dataclass(frozen=True, eq=False)
class KernelChoice:
    """A resolved kernel. Two are equal if they share a registered class and its parameters.

    A function, which may read anything, is equal only to this very choice of it.
    """

    function: Kernel
    #: Its name in the registry; None if it has to be passed in again when a file is loaded.
    name: str | None
    parameters: dict[str, Any] = field(default_factory=dict)
    #: Whether the parameters came from the data.
    automatic: bool = False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, KernelChoice) and self._value == other._value

    def __hash__(self) -> int:
        return hash(self._value)

    @property
    def _value(self) -> object:
        by_value = self.name and (self.parameters or isinstance(self.function, Linear | Cosine))
        return (type(self.function), repr(self.parameters)) if by_value else id(self)

    @property
    def gamma(self) -> float | None:
        """Its bandwidth, if it has one that ``with_gamma`` can set."""
        settable = dataclasses.is_dataclass(self.function)
        gamma = getattr(self.function, "gamma", None) if settable else None
        return float(gamma) if isinstance(gamma, Real) else None

    def is_replaced(self, sample: Matrix) -> bool:
        """Whether its name has since been registered for a kernel with other values."""
        if self.name is None or self.name == PRECOMPUTED:
            return False
        plugin, few = plugins.get("kernel", self.name), sample[:COMPARED_ROWS]
        if plugin is self.function or (plugin is type(self.function) and self.parameters):
            return False
        try:
            function = _resolved(_function(named_kernel(self.name, self.parameters)), sample)
            values = evaluate(function, few, few)
        except Exception:  # whatever the new one does, it is not the old one
            return True
        return not np.allclose(values, evaluate(self.function, few, few), rtol=1e-9, atol=0)

    @property
    def title(self) -> str:
        """The kernel's name for display, such as "RBF, gamma 0.00041 (median)"."""
        name = _TITLES.get(self.name or "", self.name) or name_of(self.function)
        parts = [
            f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}"
            for key, value in self.parameters.items()
        ]
        median = self.automatic and isinstance(self.function, Radial)
        return ", ".join([name, *parts]) + (" (median)" if median else "")

    def with_gamma(self, gamma: float | None) -> Any:
        """What to pass as ``kernel=`` for another gamma, with the other parameters kept."""
        return dataclasses.replace(cast(Any, self.function), gamma=gamma)


def is_precomputed(kernel: object) -> bool:
    return isinstance(kernel, str) and kernel == PRECOMPUTED


def finds_its_gamma(kernel: object) -> bool:
    """Whether a kernel has a bandwidth that will be taken from the data."""
    if isinstance(kernel, str) and is_precomputed(kernel.casefold()):
        return False
    return getattr(_function(kernel), "gamma", 0) is None


def choose_kernel(given: Any, features: Features, sample: Matrix) -> KernelChoice:
    """Look up a name, and let a kernel with a ``resolve`` method set its defaults from the data."""
    if (features.gram is not None) != is_precomputed(given):
        raise ValueError(
            "kernel cannot change to or from 'precomputed', which makes the data a Gram matrix. "
            "Start a new Selection."
        )
    if features.gram is not None:
        return KernelChoice(Precomputed(features.gram), PRECOMPUTED)
    if isinstance(given, str) and given.casefold() == PRECOMPUTED:
        raise ValueError(f"kernel={given!r} is not known. Did you mean {PRECOMPUTED!r}?")
    function = _function(given)
    resolved = _resolved(function, sample)
    name, parameters = _registered_as(resolved)
    name = name or (given if isinstance(given, str) and not parameters else None)
    automatic = parameters != _registered_as(function)[1]
    return KernelChoice(resolved, name, parameters, automatic)


def named_kernel(name: str, parameters: dict[str, Any]) -> Any:
    """Rebuild the ``kernel=`` argument from a ``KernelChoice``'s name and parameters."""
    if name == PRECOMPUTED:
        return name
    plugin = plugins.get("kernel", name)
    return plugin(**parameters) if isinstance(plugin, type) and parameters else name


def _function(given: Any) -> Any:
    function = plugins.get("kernel", given) if isinstance(given, str) else given
    if isinstance(function, type):
        with blaming("kernel", name_of(function)):
            function = function()
    if not callable(function):
        raise TypeError(
            f"kernel must be a name or a function k(a, b), not {type(given).__name__}. "
            "Pass a Gram matrix as the data, with kernel='precomputed'."
        )
    return function


def _resolved(function: Any, sample: Matrix) -> Any:
    if not hasattr(function, "resolve"):
        return function
    name = name_of(function)
    with blaming("kernel", name):
        resolved = function.resolve(sample)
    if type(resolved) is not type(function):
        set_name(resolved, name)
    return resolved


def _registered_as(function: object) -> tuple[str | None, dict[str, Any]]:
    """Find a kernel's registered name and, for a dataclass, its fields: all that a file needs."""
    if name := plugins._name_of("kernel", function):
        return name, {}
    name = plugins._name_of("kernel", type(function))
    if name is None or not dataclasses.is_dataclass(function):
        return None, {}
    parameters = {f.name: getattr(function, f.name) for f in dataclasses.fields(function) if f.init}
    try:
        return name, json.loads(json.dumps(parameters, allow_nan=False, default=np.generic.item))
    except (TypeError, ValueError):  # such as an array of weights, which JSON cannot hold
        return None, {}
