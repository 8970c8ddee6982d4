"""The picks of one role, in order."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import overload

import numpy as np

from critickit.core.arrays import Ints
from critickit.core.criticisms import Rule


@dataclass(frozen=True)
class Pick:
    row: int
    step: int
    gain: float
    manual: bool = False
    rule: Rule | None = None  # None for a prototype


class Picks(Sequence[Pick]):
    """Immutable, and yet a step costs the same time and memory however many picks came before.

    Each is the start of lists that only ever grow, and that it shares with those it extends.
    """

    def __init__(self, picks: Iterable[Pick] = ()) -> None:
        self._picks = list(picks)
        self._rows = array("q", (pick.row for pick in self._picks))
        self._count = len(self._picks)

    def plus(self, pick: Pick) -> "Picks":
        if len(self._picks) != self._count:  # another step has gone on from here
            return Picks([*self, pick])
        longer = Picks()
        longer._picks, longer._rows, longer._count = self._picks, self._rows, self._count + 1
        self._picks.append(pick)
        self._rows.append(pick.row)
        return longer

    def without(self, row: int) -> "Picks":
        return Picks(pick for pick in self if pick.row != row) if row in self.rows else self

    @property
    def rows(self) -> Ints:
        return np.array(self._rows[: self._count], np.intp)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Pick]:
        return islice(self._picks, self._count)

    @overload
    def __getitem__(self, place: int) -> Pick: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Pick]: ...
    def __getitem__(self, place: int | slice) -> Pick | Sequence[Pick]:
        places = range(self._count)[place]
        return self._picks[places] if isinstance(places, int) else [self._picks[i] for i in places]
