"""Prepared arrays, the estimator that suits them, and their resampled copies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from critickit.core import ksg, parallel
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.neighbours import Window
from critickit.core.progress import track
from critickit.information.options import Estimator

Method = Literal["ksg1", "ksg2", "conditional", "ross", "counts"]

MOST_PARTS = 10
#: Up to this many rows one estimate is too short to share out, so each gets a thread.
FEW_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Points:
    """x and y are each an (n, d) matrix of floats, or an (n,) array of class numbers."""

    x: NDArray[Any]
    y: NDArray[Any]
    z: Floats | None = None
    window: Window | None = None

    def __len__(self) -> int:
        return len(self.x)

    @property
    def classes(self) -> list[Ints]:
        return [side for side in (self.x, self.y) if side.ndim == 1]

    def method(self, estimator: Estimator) -> Method:
        if self.classes:
            return "counts" if len(self.classes) == 2 else "ross"
        return estimator if self.z is None else "conditional"

    def local(self, ks: Sequence[int], estimator: Estimator) -> ksg.Local:
        x, y = self.x, self.y
        if len(self.classes) == 2:
            return ksg.plain_counts(x, y, ks)
        if self.classes:
            return ksg.ross(x, y, ks) if y.ndim == 1 else ksg.ross(y, x, ks).swapped()
        if self.z is not None:
            return ksg.conditional(x, y, self.z, ks, self.window)
        return (ksg.ksg1 if estimator == "ksg1" else ksg.ksg2)(x, y, ks, self.window)

    def mi(self, ks: Sequence[int], estimator: Estimator) -> Floats:
        means: Floats = self.local(ks, estimator).mi.mean(axis=1)
        return means

    def null(self, ks: Sequence[int], estimator: Estimator, count: int, seed: int) -> Floats:
        """Estimates with y cut loose from x, shaped (number of ks, count)."""

        def estimate(number: int) -> Floats:
            random = np.random.default_rng([seed, number])
            # A circular shift keeps each series' own memory, which a shuffle would destroy.
            if self.window:
                y = np.roll(self.y, random.integers(1, len(self)), axis=0)
            else:
                y = random.permutation(self.y)
            return replace(self, y=y).mi(ks, estimator)

        return self._each(estimate, range(count), "Permutations").T

    def std_error(self, ks: Sequence[int], estimator: Estimator, seed: int) -> Floats:
        """From the spread between disjoint parts of the rows (Holmes and Nemenman, 2019).

        A bootstrap would repeat rows, and repeated rows inflate the estimate.
        """
        smallest = self.smallest_part(max(ks))
        splits = np.arange(2, min(MOST_PARTS, len(self) // smallest) + 1)
        if not splits.size:
            raise ValueError(
                f"std_error=True splits the rows, and needs at least {2 * smallest:,} of them, "
                f"not {len(self):,}. Give more rows, or lower k."
            )
        random = np.random.default_rng(seed)
        order = np.arange if self.window else random.permutation
        parts = [part for m in splits for part in np.array_split(order(len(self)), m)]
        estimates = self._each(lambda rows: self._take(rows).mi(ks, estimator), parts, "Error bars")
        variances = [each.var(axis=0, ddof=1) for each in np.split(estimates, splits.cumsum()[:-1])]
        error: Floats = np.sqrt((splits - 1) / splits @ np.array(variances) / (splits - 1).sum())
        return error

    def smallest_part(self, k: int) -> int:
        """The rows that a part needs for each to have k neighbours, and some row a classmate."""
        if len(self.classes) == 1:
            return max(k, int(self.classes[0].max()) + 1) + 1
        return k + 1 + (2 * self.window.width if self.window else 0)

    def _take(self, rows: Ints) -> "Points":
        if len(self.classes) == 1:
            rows = rows[has_classmate(self.classes[0][rows])]
        z = None if self.z is None else self.z[rows]
        return Points(self.x[rows], self.y[rows], z, self.window and self.window.take(rows))

    def _each(self, estimate: Callable[[Any], Floats], tasks: Sequence[Any], label: str) -> Floats:
        if len(self) <= FEW_ROWS:
            return np.array(list(parallel.run(estimate, tasks, label)))
        return np.array(list(track(map(estimate, tasks), label, len(tasks))))


def has_classmate(classes: Ints) -> Bools:
    return np.bincount(classes)[classes] > 1
