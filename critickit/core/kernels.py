"""The built-in kernels, and how any kernel, ours or the user's, is called and checked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from scipy import sparse

from critickit.arguments import positive_number, whole_number
from critickit.core.arrays import Floats, Matrix
from critickit.core.blocks import dense
from critickit.core.distances import (
    FEW_COLUMNS,
    Exponents,
    manhattan_distances,
    squared_distances,
    squared_norms,
)
from critickit.core.parallel import slices

DIAGONAL_TILE = 64
Tiles = Callable[[slice, slice], Floats]


class Kernel(Protocol):
    """A symmetric, positive semi-definite similarity between rows.

    It is called from several threads at once, on blocks that it must not change.
    """

    def __call__(self, a: Any, b: Any, /) -> Any:
        """The (len(a), len(b)) matrix of similarities."""


@dataclass(frozen=True, kw_only=True)
class Radial(ABC):
    """A kernel that falls from 1 as rows move apart: profile(−γ · separation)."""

    gamma: float | None = None

    def __post_init__(self) -> None:
        if self.gamma is not None:
            object.__setattr__(self, "gamma", positive_number("gamma", self.gamma))

    def __call__(self, a: Any, b: Any, /) -> Floats:
        return self.compare(_matrix(a), _matrix(b))[0]

    def resolve(self, sample: Matrix) -> Self:
        """This kernel with 1/γ, if unset, the median non-zero separation in the sample."""
        if self.gamma is not None:
            return self
        separations = self._separations(sample, sample)
        apart = separations[separations > 0]
        return replace(self, gamma=1 / float(np.median(apart)) if apart.size else 1.0)

    def compare(self, a: Matrix, b: Matrix) -> tuple[Floats, Floats]:
        """Kernel values and distances. Distances still order rows where values underflow."""
        separations = self._separations(a, b)
        return self._profile(-self._gamma * separations), self._distances(separations)

    def tiles(self, a: Matrix, b: Matrix, *, float32: bool = False) -> Tiles:
        """Compute tiles of kernel values, each from one matrix product where rows are dense."""
        if sparse.issparse(a):
            return self._direct_tiles(a, b)
        exponents = Exponents(a, b, self._gamma, float32)
        return lambda rows, columns: self._profile(exponents(rows, columns))

    def distances(self, a: Matrix, b: Matrix) -> Floats:
        """Compute pairwise distances, to within rounding, by a matrix product if rows are wide."""
        if sparse.issparse(a) or a.shape[1] <= FEW_COLUMNS:
            return self._distances(self._separations(a, b))
        exponents = Exponents(a, b, self._gamma, float32=False)(slice(None), slice(None))
        return np.sqrt(exponents / -self._gamma)

    def _direct_tiles(self, a: Matrix, b: Matrix) -> Tiles:
        return lambda i, j: self._profile(-self._gamma * self._separations(a[i], b[j]))

    @property
    def _gamma(self) -> float:
        if self.gamma is None:
            raise ValueError(f"Give {type(self).__name__} a gamma to call it outside a Selection.")
        return self.gamma

    def _separations(self, a: Matrix, b: Matrix) -> Floats:
        return squared_distances(a, b)

    def _distances(self, separations: Floats) -> Floats:
        return np.sqrt(separations)

    @abstractmethod
    def _profile(self, exponents: Floats) -> Floats:
        """Kernel values from −γ · separation, computed in place."""


@dataclass(frozen=True, kw_only=True)
class RBF(Radial):
    """exp(−γ‖x − y‖²). By default 1/γ is the median non-zero squared distance.

    >>> RBF(gamma=0.5)([[0.0], [2.0]], [[0.0]]).round(3)
    array([[1.   ],
           [0.135]])
    """

    def _profile(self, exponents: Floats) -> Floats:
        return np.exp(exponents, out=exponents)


@dataclass(frozen=True, kw_only=True)
class InverseMultiquadric(Radial):
    """1 / √(1 + γ‖x − y‖²): like RBF, with heavy tails that keep far rows in view."""

    def _profile(self, exponents: Floats) -> Floats:
        np.sqrt(np.subtract(1, exponents, out=exponents), out=exponents)
        return np.reciprocal(exponents, out=exponents)


@dataclass(frozen=True, kw_only=True)
class Laplacian(Radial):
    """exp(−γ‖x − y‖₁). By default 1/γ is the median non-zero Manhattan distance."""

    def tiles(self, a: Matrix, b: Matrix, *, float32: bool = False) -> Tiles:
        return self._direct_tiles(a, b)

    def distances(self, a: Matrix, b: Matrix) -> Floats:
        return manhattan_distances(a, b)

    def _separations(self, a: Matrix, b: Matrix) -> Floats:
        return manhattan_distances(a, b)

    def _distances(self, separations: Floats) -> Floats:
        return separations

    def _profile(self, exponents: Floats) -> Floats:
        return np.exp(exponents, out=exponents)


@dataclass(frozen=True)
class Linear:
    """x · y. Its prototypes match the data's mean and nothing more."""

    def __call__(self, a: Any, b: Any, /) -> Floats:
        return np.asarray(dense(_matrix(a) @ _matrix(b).T))


@dataclass(frozen=True)
class Cosine:
    """x · y / (‖x‖ ‖y‖), and 0 for a row of zeros."""

    def __call__(self, a: Any, b: Any, /) -> Floats:
        lengths = np.outer(*(np.sqrt(squared_norms(_matrix(rows))) for rows in (a, b)))
        return Linear()(a, b) / np.where(lengths > 0, lengths, 1)


@dataclass(frozen=True, kw_only=True)
class Polynomial:
    """(γ x · y + offset)^degree. By default 1/γ is the mean squared length of a row."""

    degree: int = 3
    gamma: float | None = None
    offset: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "degree", whole_number("degree", self.degree, 1))
        object.__setattr__(self, "offset", positive_number("offset", self.offset, or_zero=True))
        if self.gamma is not None:
            object.__setattr__(self, "gamma", positive_number("gamma", self.gamma))

    def __call__(self, a: Any, b: Any, /) -> Floats:
        if self.gamma is None:
            raise ValueError("Give Polynomial a gamma to call it outside a Selection.")
        return (self.gamma * Linear()(a, b) + self.offset) ** self.degree

    def resolve(self, sample: Matrix) -> Self:
        """This kernel with γ set from the sample, if it was unset."""
        return replace(self, gamma=self.gamma or 1 / (float(squared_norms(sample).mean()) or 1.0))


def _matrix(rows: Any) -> Matrix:
    return rows if sparse.issparse(rows) else np.asarray(rows, np.float64)


@dataclass(frozen=True, eq=False)
class Precomputed:
    """A kernel on row numbers. Against new rows, ``matrix`` has one row for each of them."""

    matrix: Floats
    #: k(x, x), which a matrix of new rows does not hold.
    diagonal: float | None = None

    def __call__(self, a: Matrix, b: Matrix, /) -> Floats:
        return np.asarray(self.matrix[a.astype(np.intp), b.astype(np.intp).T])


#: By ``id``, since a plugin need not be hashable. Holding the plugin keeps its id its own.
_plugin_names: dict[int, tuple[object, str]] = {}


def set_name(plugin: object, name: str) -> None:
    """Have messages call a plugin, or the instances of a class, by this name."""
    _plugin_names[id(plugin)] = (plugin, name)


def name_of(function: object) -> str:
    """Its name in the registry of plugins, or else Python's name for it."""
    named = _plugin_names.get(id(function)) or _plugin_names.get(id(type(function)))
    return named[1] if named else getattr(function, "__name__", type(function).__name__)


@contextmanager
def blaming(kind: str, name: str) -> Iterator[None]:
    """Add the plugin's name, as a note, to any error that is raised inside."""
    try:
        yield
    except Exception as error:
        error.add_note(f"This happened in the {kind} {name!r}.")
        raise


def evaluate(kernel: Kernel, a: Matrix, b: Matrix) -> Floats:
    """k(a, b), which the caller must not change: the kernel may be holding on to it."""
    with blaming("kernel", name_of(kernel)):
        values = np.asarray(dense(kernel(a, b)), np.float64)
    shape = (a.shape[0], b.shape[0])
    if values.shape != shape:
        raise ValueError(
            f"The kernel {name_of(kernel)!r} returned shape {values.shape}, not {shape}. "
            "k(a, b) must compare every row of a with every row of b."
        )
    if not np.isfinite(values).all():
        raise ValueError(f"The kernel {name_of(kernel)!r} returned NaN or infinity.")
    return values


def tiles(kernel: Kernel, a: Matrix, b: Matrix, *, float32: bool = False) -> Tiles:
    """A function from a slice of a and a slice of b to their kernel values."""
    if isinstance(kernel, Radial):
        return kernel.tiles(a, b, float32=float32)
    return lambda rows, columns: evaluate(kernel, a[rows], b[columns])


def diagonal(kernel: Kernel, a: Matrix) -> Floats:
    """k(x, x) for each row."""
    if isinstance(kernel, Radial):
        return np.ones(a.shape[0])
    if isinstance(kernel, Precomputed) and kernel.diagonal is not None:
        return np.full(a.shape[0], kernel.diagonal)
    parts = (a[rows] for rows in slices(a.shape[0], DIAGONAL_TILE))
    return np.concatenate([evaluate(kernel, part, part).diagonal() for part in parts])


def distances(kernel: Kernel, a: Matrix, b: Matrix) -> Floats:
    """Distances between rows: a radial kernel's own, or else those that the kernel induces."""
    if isinstance(kernel, Radial):
        return kernel.distances(a, b)
    own, others = diagonal(kernel, a), diagonal(kernel, b)
    return induced_distances(evaluate(kernel, a, b), own[:, None], others)


def induced_distances(values: Floats, left: Floats, right: Floats) -> Floats:
    """√(k(x, x) + k(y, y) − 2 k(x, y)): the distance in the kernel's feature space."""
    return np.sqrt(np.maximum(left + right - 2 * values, 0))
