"""A cache of running sums, from which any step is reached by replaying a few picks."""

from collections.abc import Callable
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from critickit.core.arrays import Ints
from critickit.core.gram import Gram
from critickit.core.progress import track

#: This many of the most recently used checkpoints are never evicted.
RECENT = 3
MOST_KEPT = 64
#: If fewer than FEW checkpoints fit, all but the recent ones lie LEAST_APART picks apart.
FEW, LEAST_APART = 16, 16
#: A replay stops this often at most, to leave a checkpoint and to show progress.
MOST_STOPS = 32
#: Two checkpoints count as one branch if this many bytes of their last common picks agree.
COMPARED_BYTES = 256


class Sums(Protocol):
    def extend(self, rows: Ints) -> Self: ...


Kept = TypeVar("Kept", bound=Sums)


class Checkpoints(Generic[Kept]):
    """Cached running sums. They are built only in pick order, so a revisit is bit-identical."""

    def __init__(self, empty: Callable[[Gram], Kept], capacity: int) -> None:
        self._empty = empty
        self.resize(capacity)
        # Keyed by the bytes of the picked rows, which compare quickly however many there are.
        self._kept: dict[tuple[Gram, bytes], Kept] = {}  # least recently used first

    def resize(self, capacity: int) -> None:
        self._capacity = min(max(capacity, RECENT + 1), MOST_KEPT)
        self._spacing = np.dtype(np.intp).itemsize * (1 if capacity >= FEW else LEAST_APART)

    def get(self, gram: Gram, rows: Ints) -> Kept:
        """The sums of these picks, replayed from the longest prefix that has a checkpoint."""
        line = rows.tobytes()
        known = sorted((start for own, start in self._kept if own is gram), key=len, reverse=True)
        start = next(filter(line.startswith, known), b"")
        sums = self._kept.get((gram, start)) or self._empty(gram)
        self._keep(gram, start, sums)
        size, end = len(start) // rows.itemsize, len(rows)
        stride = 1 << (end // MOST_STOPS).bit_length()
        # The last but one is what the latest pick's reasons need.
        stops = [stop for stop in range(size + 1, end + 1) if stop % stride == 0 or stop >= end - 1]
        for stop in track(stops, "Replaying", len(stops)):
            sums, size = sums.extend(rows[size:stop]), stop
            self._keep(gram, rows[:stop].tobytes(), sums)
        return sums

    def _keep(self, gram: Gram, line: bytes, sums: Kept) -> None:
        """Store a checkpoint. Eviction takes other branches first, and thins this one evenly."""

        def worth(key: tuple[Gram, bytes]) -> tuple[bool, int]:
            own, other = key
            last = slice(max((end := min(len(line), len(other))) - COMPARED_BYTES, 0), end)
            same_line = own is gram and line[last] == other[last]
            # Preferring sizes with many factors of two leaves checkpoints evenly spaced.
            return same_line, len(other) & -len(other)

        self._kept.pop((gram, line), None)
        self._kept[gram, line] = sums
        for key in list(self._kept)[:-RECENT]:
            if len(key[1]) % self._spacing:
                del self._kept[key]
        while len(self._kept) > self._capacity:
            del self._kept[min(list(self._kept)[:-RECENT], key=worth)]
