"""Greedy prototypes: maximise J(S) = 2A/m − Q/m², so that MMD² = mean(K) − J(S) falls."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from critickit.core.arrays import Floats
from critickit.core.gram import Gram
from critickit.core.progress import track


@dataclass(frozen=True, eq=False)
class Nearest:
    """For each row, the closest prototype so far (by order of picking) and how close it is."""

    slot: NDArray[np.uint16]
    distance: Floats

    @classmethod
    def none(cls, rows: int) -> "Nearest":
        return cls(np.zeros(rows, np.uint16), np.full(rows, np.inf))

    def add(self, slot: int, distance: Floats) -> "Nearest":
        closer = distance < self.distance
        return Nearest(
            np.where(closer, np.uint16(slot), self.slot), np.minimum(distance, self.distance)
        )


@dataclass(frozen=True, eq=False)
class Coverage:
    """The running sums of a set S of prototypes."""

    gram: Gram
    size: int  # m
    mean_sum: float  # A = Σ a_j
    pair_sum: float  # Q = Σ K_ij within S
    similarity: Floats  # r_i = Σ K_ij over j in S
    nearest: Nearest

    BYTES_PER_ROW = 18

    @classmethod
    def empty(cls, gram: Gram) -> "Coverage":
        return cls(gram, 0, 0.0, 0.0, np.zeros(len(gram)), Nearest.none(len(gram)))

    def add(self, row: int) -> "Coverage":
        column, distance = self.gram.column(row)
        return Coverage(
            self.gram,
            self.size + 1,
            self.mean_sum + float(self.gram.mean[row]),
            self.pair_sum + float(2 * self.similarity[row] + self.gram.diagonal[row]),
            self.similarity + column,
            self.nearest.add(self.size, distance),
        )

    @property
    def objective(self) -> float:
        m = self.size
        return 2 * self.mean_sum / m - self.pair_sum / m**2 if m else 0.0

    @property
    def mmd2(self) -> float:
        return max(self.gram.grand_mean - self.objective, 0.0)

    def witness(self) -> Floats:
        """Positive where the prototypes under-represent the data."""
        return self.gram.mean - self.similarity / max(self.size, 1)

    def scores(self) -> Floats:
        """Ranks candidates as their gains do, without shrinking to rounding as m grows."""
        return _scores(self.gram, self.similarity, self.size + 1)

    def gain(self, score: Floats | float) -> Floats:
        """J(S ∪ {c}) − J(S), from c's score."""
        m = self.size + 1
        return np.asarray(2 * (self.mean_sum + score) / m - self.pair_sum / m**2 - self.objective)

    def terms(self, row: int) -> tuple[float, float, float]:
        """A candidate's gain in parts: its likeness to the data, its overlap with S, the rest."""
        m, gram = self.size + 1, self.gram
        rest = 2 * self.mean_sum / m - (self.pair_sum + gram.diagonal[row]) / m**2 - self.objective
        return float(2 * gram.mean[row] / m), float(-2 * self.similarity[row] / m**2), float(rest)


def best(scores: Floats, barred: Collection[int], tolerance: float) -> int | None:
    """The first row within ``tolerance`` of the top score; None if no row is eligible."""
    scores = scores.copy()
    scores[list(barred)] = -np.inf
    top = scores.max()
    return None if top == -np.inf else int(np.argmax(scores >= top - tolerance))


def swaps(
    coverage: Coverage, rows: Sequence[int], free_slots: Sequence[int], barred: Collection[int]
) -> Iterator[tuple[int, int, float]]:
    """Yield (slot, new row, gain in J) for swaps that raise J, until no single one does."""
    gram, similarity, rows, m = coverage.gram, coverage.similarity, list(rows), coverage.size
    for sweep in count(1):
        swapped = False
        for slot in track(free_slots, f"Refining, sweep {sweep}", len(free_slots)):
            without = similarity - gram.column(rows[slot])[0]
            scores = _scores(gram, without, m)
            rival = best(scores, [*barred, *rows], gram.tolerance)
            if rival is None or scores[rival] <= scores[rows[slot]] + gram.tolerance:
                continue
            yield slot, rival, float(2 * (scores[rival] - scores[rows[slot]]) / m)
            rows[slot], similarity, swapped = rival, without + gram.column(rival)[0], True
        if not swapped:
            return


def _scores(gram: Gram, similarity: Floats, size: int) -> Floats:
    return gram.mean - (similarity + gram.diagonal / 2) / size
