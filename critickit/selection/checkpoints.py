"""Running sums, remembered at a bounded number of points along the history."""

from collections.abc import Callable
from typing import Generic, Protocol, Self, TypeVar

from critickit.core.gram import Gram
from critickit.core.progress import track

Rows = tuple[int, ...]
RECENT = 3
MOST_KEPT = 64


class Sums(Protocol):
    def add(self, row: int) -> Self: ...


Kept = TypeVar("Kept", bound=Sums)


class Checkpoints(Generic[Kept]):
    """Sums are only ever built forwards, in pick order, so a revisit has the very same bits."""

    def __init__(self, empty: Callable[[Gram], Kept], capacity: int) -> None:
        self._empty = empty
        self._capacity = min(max(capacity, RECENT + 1), MOST_KEPT)
        self._kept: dict[tuple[Gram, Rows], Kept] = {}  # least recently used first

    def get(self, gram: Gram, rows: Rows) -> Kept:
        starts = [start for own, start in self._kept if own is gram and rows[: len(start)] == start]
        start = max(starts, key=len, default=())
        sums = self._kept[gram, start] if starts else self._empty(gram)
        self._keep(gram, start, sums)
        for size in track(range(len(start), len(rows)), "Replaying", len(rows) - len(start)):
            sums = sums.add(rows[size])
            self._keep(gram, rows[: size + 1], sums)
        return sums

    def _keep(self, gram: Gram, rows: Rows, sums: Kept) -> None:
        def worth(key: tuple[Gram, Rows]) -> tuple[bool, int]:
            own, other = key
            same_line = own is gram and other[: len(rows)] == rows[: len(other)]
            # Preferring sizes with many factors of two leaves checkpoints evenly spaced.
            return same_line, len(other) & -len(other)

        self._kept.pop((gram, rows), None)
        self._kept[gram, rows] = sums
        while len(self._kept) > self._capacity:
            del self._kept[min(list(self._kept)[:-RECENT], key=worth)]
