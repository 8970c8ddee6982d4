"""x, y and z as prepared spaces, the estimator that suits them, and their resampled copies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Literal, TypeVar

import numpy as np

from critickit.core import ksg, parallel
from critickit.core.arrays import Floats, Ints
from critickit.core.progress import track
from critickit.core.spaces import Space
from critickit.core.window import Window
from critickit.information import class_bias, standard_error
from critickit.information.conditional_permutation import ConditionalPermutation, Version
from critickit.information.inputs import Estimator
from critickit.information.neighbour_cache import NeighbourCache
from critickit.information.series.dependence import Dependence

Method = Literal["ksg1", "ksg2", "conditional", "ross", "mixed", "counts"]
Task = TypeVar("Task")
Result = TypeVar("Result")

#: Up to this many rows, one estimate is too quick to parallelise, so each gets its own thread.
FEW_ROWS = 4096
#: Sorting every row's neighbours costs about as much as this many estimates.
WORTH_SORTING = 15


@dataclass(frozen=True, eq=False)
class JointSpace:
    x: Space
    y: Space
    z: Space | None = None
    window: Window | None = None
    #: What the null and the error bar must keep together, if the rows are not independent.
    dependence: Dependence | None = None
    #: Whether the bias of counting classes is taken away.
    corrected: bool = False
    #: The sides that the conditional null may permute, the preferred one first.
    permutable: str = "x"
    #: Where the spaces hold normal scores: the standardised values of "x", "y" and "z".
    raw: Mapping[str, Floats] | None = None
    #: In a permuted copy: the original data's correction, where it is reused and not recomputed.
    held_correction: Floats | None = None
    #: The neighbours in y and z, sorted once for many x. `mi` is bit-identical without them.
    cache: NeighbourCache | None = None

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def whole(self) -> Space:
        """The joint space of all variables. Neighbours are sought within each of its classes."""
        return self.x & self.y if self.z is None else self.x & self.y & self.z

    @property
    def ceiling(self) -> float:
        """The most that x and y can share: the entropy of a side of classes, given those of z."""
        sides = (side for side in (self.x, self.y) if not side.dimensions)
        return min((float(ksg.plug_in(side, self.z).mean()) for side in sides), default=np.inf)

    def method(self, estimator: Estimator) -> Method:
        spaces = [self.x, self.y] if self.z is None else [self.x, self.y, self.z]
        with_numbers = sum(space.dimensions > 0 for space in spaces)
        if not with_numbers:
            return "counts"
        if self.z is not None:
            return "conditional" if all(space.classes is None for space in spaces) else "mixed"
        if with_numbers == 2:
            return estimator
        return "mixed" if self.window else "ross"

    @property
    def correction(self) -> Floats | None:
        """Each row's term for the bias of classes, which arises only where both sides have some."""
        if not self.corrected or self.x.classes is None or self.y.classes is None:
            return None
        if self.held_correction is not None:
            return self.held_correction
        return class_bias.correction(self.x, self.y, self.z, self.window)

    def local(self, ks: Sequence[int], estimator: Estimator) -> ksg.Local:
        local, correction = self._uncorrected(ks, estimator), self.correction
        return local if correction is None else local.corrected(correction)

    def _uncorrected(self, ks: Sequence[int], estimator: Estimator) -> ksg.Local:
        x, y = self.x, self.y
        match self.method(estimator):
            case "ksg1":
                return ksg.ksg1(x, y, ks, self.window)
            case "ksg2":
                return ksg.ksg2(x, y, ks, self.window)
            case "ross":
                return ksg.ross(x, y, ks) if x.dimensions else ksg.ross(y, x, ks).swapped()
        return ksg.in_cells(x, y, self.z, ks, self.window)

    def mi(self, ks: Sequence[int], estimator: Estimator) -> Floats:
        if not (self.cache and self.whole.dimensions):  # plain counts seek no neighbours
            return self.local(ks, estimator).mean
        local, correction = self.cache.local_mi(self.x, ks), self.correction
        return np.asarray((local if correction is None else local + correction).mean(axis=1))

    def null(self, ks: Sequence[int], estimator: Estimator, count: int, seed: int) -> Floats:
        """The permutation null, shaped (number of ks, count). Without z, it permutes y."""
        rows, dependence = len(self), self.dependence
        given_z = None if self.z is None else self.permutation
        common = self._for_conditional_null(count) if given_z else self

        def draw(number: int) -> Floats:
            random = np.random.default_rng([seed, number])
            order = dependence.order(number, count, random) if dependence else None
            if given_z:
                x = given_z.shuffled(random) if order is None else given_z.taken_from(order)
                return replace(common, x=x).mi(ks, estimator)
            y = self.y.take(random.permutation(rows) if order is None else order)
            return replace(common, y=y).mi(ks, estimator)

        if given_z and not dependence:
            _ = given_z.groups  # found once, before the threads ask for them
        return np.transpose(estimate_all(draw, range(count), rows, "Permutations"))

    def _for_conditional_null(self, count: int) -> "JointSpace":
        """The template for the null's permuted copies, with the unpermuted side as y.

        The correction ignores z's numbers, and so would punish each rare pair of classes that a
        permutation makes. Every copy would score too low, so they keep the data's own.
        """
        assert self.z is not None
        other, cache = (self.y, self.cache) if self.permuted == "x" else (self.x, None)
        if count >= WORTH_SORTING:
            cache = cache or NeighbourCache.if_it_pays(other, self.z, self.window)
        held = self.correction if self.z.dimensions else None
        return replace(self, y=other, held_correction=held, cache=cache)

    @cached_property
    def permutation(self) -> ConditionalPermutation:
        """The conditional permutation of the preferred side, unless only the other's trend fits."""
        first, second = self.permutable[:1], self.permutable[1:]
        preferred = self._permutation_of(first)
        if second and preferred.misses_trend(self.window):
            other = self._permutation_of(second)
            return preferred if other.misses_trend(self.window) else other
        return preferred

    @property
    def permuted(self) -> Literal["x", "y"]:
        """The side that the conditional null permutes."""
        return "x" if self.permutation.x is self.x else "y"

    def _permutation_of(self, side: str) -> ConditionalPermutation:
        assert self.z is not None, "only the conditional null has a trend to keep"
        raw = Version(self.raw[side], self.raw["z"]) if self.raw else None
        return ConditionalPermutation(getattr(self, side), self.z, raw)

    def std_error(self, ks: Sequence[int], estimator: Estimator, seed: int) -> Floats:
        """The standard error, by disjoint subsamples: a bootstrap's repeated rows inflate MI."""
        if self.method(estimator) == "counts" and not self.dependence:
            local = self.local(ks, estimator)
            return np.full(len(ks), standard_error.of_counts(local.mi[0], self.x, self.y, self.z))
        smallest = self.smallest_part(max(ks))
        random, by_split = np.random.default_rng(seed), []
        for count in range(2, min(standard_error.MOST_PARTS, len(self) // smallest) + 1):
            if not self.dependence:
                by_split.append(np.array_split(random.permutation(len(self)), count))
            elif self._can_estimate(parts := self.dependence.parts(count, random), max(ks)):
                by_split.append(parts)
        if not by_split:
            raise ValueError(
                f"std_error=True splits the rows, and needs at least {2 * smallest:,} of them, "
                f"not {len(self):,}. Give more rows, or lower k."
                if len(self) < 2 * smallest
                else "std_error=True splits the groups or the times, and there are too few of them."
            )
        splits, parts = np.array(list(map(len, by_split))), list(chain(*by_split))
        estimates = estimate_all(
            lambda rows: self._take(rows).mi(ks, estimator), parts, len(self), "Error bars"
        )
        # Each given class is an estimate of its own.
        classes = 1 if self.z is None else len(np.unique(self.z.cells))
        k_share = np.array(ks) * classes / len(self)
        return standard_error.between_parts(
            np.array(estimates), splits, k_share, self.whole.dimensions
        )

    def smallest_part(self, k: int) -> int:
        """The fewest rows in a subsample that give each k neighbours and some cell two rows."""
        cells = int(self.whole.cells.max()) + 1 if self.whole.dimensions else 1
        return max(k, cells) + 1 + (self.window.most_hidden if self.window else 0)

    def _can_estimate(self, parts: list[Ints], k: int) -> bool:
        return all(len(rows) and len(rows) >= self._take(rows).smallest_part(k) for rows in parts)

    def _take(self, rows: Ints) -> "JointSpace":
        z = None if self.z is None else self.z.take(rows)
        window = self.window and self.window.take(rows)
        return JointSpace(self.x.take(rows), self.y.take(rows), z, window, corrected=self.corrected)


def estimate_all(
    estimate: Callable[[Task], Result], tasks: Sequence[Task], rows: int, label: str
) -> list[Result]:
    """Run one estimate for each task: side by side on few rows, and otherwise in turn."""
    if rows <= FEW_ROWS:
        return parallel.run(estimate, tasks, label)
    return list(track(map(estimate, tasks), label, len(tasks)))
