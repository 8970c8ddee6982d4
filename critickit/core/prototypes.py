"""Greedy prototypes: maximise J(S) = 2A/m − Q/m², so that MMD² = mean(K) − J(S) falls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from critickit.core.arrays import Floats, Ints, Matrix
from critickit.core.blocks import block_rows, split, take
from critickit.core.exact_rescoring import Score, best, rescored
from critickit.core.gram import Gram, against
from critickit.core.kernels import Radial
from critickit.core.parallel import run
from critickit.core.progress import track

MOST_COLUMN_BYTES = 2**27


@dataclass(frozen=True, eq=False)
class Nearest:
    """For each row, the closest prototype so far (by order of picking) and how close it is."""

    slot: NDArray[np.uint16]
    distance: Floats

    @classmethod
    def none(cls, rows: int) -> "Nearest":
        return cls(np.zeros(rows, np.uint16), np.full(rows, np.inf))

    def copy(self) -> "Nearest":
        return Nearest(self.slot.copy(), self.distance.copy())

    def meet(self, slot: int, distance: Floats, rows: slice = slice(None)) -> None:
        """Take in one more prototype, in place."""
        np.copyto(self.slot[rows], np.uint16(slot), where=distance < self.distance[rows])
        np.minimum(self.distance[rows], distance, out=self.distance[rows])


@dataclass(frozen=True, eq=False)
class Coverage:
    """The running sums of a set S of prototypes."""

    gram: Gram
    rows: Ints  # S
    mean_sum: float  # A = Σ a_j
    similarity: Floats  # r_i = Σ K_ij over j in S
    nearest: Nearest

    BYTES_PER_ROW = 18

    @classmethod
    def empty(cls, gram: Gram) -> "Coverage":
        return cls(gram, np.empty(0, np.intp), 0.0, np.zeros(len(gram)), Nearest.none(len(gram)))

    def extend(self, rows: Ints) -> "Coverage":
        """With more prototypes. The bits are the same however they are split among calls."""
        gram, mean_sum = self.gram, self.mean_sum
        similarity, nearest = self.similarity.copy(), self.nearest.copy()
        values = gram.rows.values
        in_blocks = isinstance(values, np.ndarray) and isinstance(gram.kernel, Radial)
        if in_blocks and (len(rows) > 1 or len(gram) > block_rows(values)) and gram.knows(rows):
            self._replay(rows, similarity, nearest)
        else:
            for slot, row in enumerate(rows.tolist(), self.size):
                column, distance = gram.column(row)
                similarity += column
                nearest.meet(slot, distance)
        for row in rows.tolist():
            mean_sum += gram.own_mean(row)
        return Coverage(gram, np.concatenate([self.rows, rows]), mean_sum, similarity, nearest)

    def _replay(self, rows: Ints, similarity: Floats, nearest: Nearest) -> None:
        """Each block meets all the prototypes while it is in cache."""
        values, classes = self.gram.rows.values, self.gram.rows.classes
        points = take(values, rows)

        def meet_all(task: tuple[slice, Matrix]) -> None:
            place, block = task
            for number, row in enumerate(rows):
                column, distance = against(self.gram.kernel, points[number, None], block)
                if classes is not None:
                    column *= classes[place] == classes[row]
                similarity[place] += column
                nearest.meet(self.size + number, distance, place)

        run(meet_all, split(values, block_rows(values)), "Kernel columns")

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def pair_sum(self) -> float:
        """Q = Σ K_ij within S."""
        return float(self.similarity[self.rows].sum())

    @property
    def objective(self) -> float:
        m = self.size
        return 2 * self.mean_sum / m - self.pair_sum / m**2 if m else 0.0

    @property
    def mmd2(self) -> float:
        return max(self.gram.means.grand - self.objective, 0.0)

    @property
    def density(self) -> Floats:
        """The prototypes' own kernel mean, r/m. The witness is the data's less this."""
        return self.similarity / max(self.size, 1)

    def witness(self) -> Floats:
        """Positive where the prototypes under-represent the data."""
        return self.gram.means.values - self.density

    @property
    def score(self) -> Score:
        """Ranks candidates as their gains do, without shrinking to rounding as m grows."""
        return partial(_scores, self.gram, self.similarity, self.size + 1)

    def gain(self, score: Floats | float) -> Floats:
        """J(S ∪ {c}) − J(S), from c's score."""
        m = self.size + 1
        return np.asarray(2 * (self.mean_sum + score) / m - self.pair_sum / m**2 - self.objective)

    def terms(self, row: int, mean: float) -> tuple[float, float, float]:
        """A candidate's gain in parts: its likeness to the data, its overlap with S, the rest."""
        m, own = self.size + 1, float(self.gram.diagonal[row])
        rest = 2 * self.mean_sum / m - (self.pair_sum + own) / m**2 - self.objective
        return 2 * mean / m, float(-2 * self.similarity[row] / m**2), rest


def swaps(
    coverage: Coverage, free_slots: Sequence[int], barred: Ints
) -> Iterator[tuple[int, int, float]]:
    """Yield (slot, new row, gain in J) for swaps that raise J, until no single one does."""
    gram, similarity = coverage.gram, coverage.similarity
    rows, m = coverage.rows.copy(), coverage.size
    # Each sweep needs every prototype's column again.
    room = min(2 * m, MOST_COLUMN_BYTES // similarity.nbytes)
    column = lru_cache(room)(lambda row: gram.column(row)[0])
    for sweep in count(1):
        swapped = False
        for slot in track(free_slots, f"Refining, sweep {sweep}", len(free_slots)):
            held, others = int(rows[slot]), np.concatenate([barred, np.delete(rows, slot)])
            without = similarity - column(held)
            scores = rescored(gram, partial(_scores, gram, without, m), others, [held]).values
            rival = best(scores, np.append(others, held), gram.tolerance)
            if rival is None or scores[rival] <= scores[held] + gram.tolerance:
                continue
            yield slot, rival, float(2 * (scores[rival] - scores[held]) / m)
            rows[slot], similarity, swapped = rival, without + column(rival), True
        if not swapped:
            return


def _scores(gram: Gram, similarity: Floats, size: int, means: Floats, rows: slice | Ints) -> Floats:
    scores = gram.diagonal[rows] / 2
    scores += similarity[rows]
    scores /= size
    return np.subtract(means, scores, out=scores)
