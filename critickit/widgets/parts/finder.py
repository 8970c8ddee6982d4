"""Finding rows by what the user knows of them: an index value, a position, or some of a text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from critickit.core.arrays import Bools, Ints
from critickit.data.features import Features
from critickit.data.index import SampleIndex
from critickit.widgets.parts.protocol import Found, Hit

MOST_HITS = 8
LETTERS_BEFORE, LETTERS_SHOWN = 20, 120


@dataclass(frozen=True, eq=False)
class Texts:
    """A column of texts, of which each different one is searched once."""

    codes: Ints
    levels: list[str]

    @classmethod
    def of(cls, values: Any) -> "Texts":
        codes, levels = pd.factorize(values)
        return cls(codes, [str(level) for level in levels.tolist()])

    @cached_property
    def folded(self) -> list[str]:
        return [level.casefold() for level in self.levels]

    def equal_to(self, wanted: str) -> Bools:
        return np.isin(
            self.codes, [code for code, each in enumerate(self.folded) if each == wanted]
        )

    def holding(self, wanted: str) -> Bools:
        return np.asarray(np.array([wanted in each for each in self.folded] + [False])[self.codes])

    def around(self, position: int, wanted: str) -> str | None:
        code = int(self.codes[position])
        if code < 0 or (at := self.folded[code].find(wanted)) < 0:
            return None
        start = max(at - LETTERS_BEFORE, 0)
        return "…" * bool(start) + self.levels[code][start : start + LETTERS_SHOWN]


class Finder:
    """Searches the input as given, so that a dropped row is found and can say so."""

    def __init__(self, features: Features, items: Any) -> None:
        self._given, self._table, self._items = features.index.given, features.table, items

    def positions(self, text: str) -> Ints:
        """Exact index values first, then the position, and then whatever holds the text."""
        if not (wanted := text.strip().casefold()):
            return np.empty(0, np.intp)
        number = int(wanted) if wanted.removeprefix("-").isdecimal() else np.nan
        named = self._given == number if self._numbered else self._names.equal_to(wanted)
        counted = [number] if 0 <= number < len(self._given) else []
        holding = np.zeros(len(self._given), bool)
        for texts in self._columns if self._numbered else (self._names, *self._columns):
            holding |= texts.holding(wanted)
        found = [np.flatnonzero(named), np.array(counted, np.intp), np.flatnonzero(holding)]
        return np.asarray(pd.unique(np.concatenate(found)))

    def find(self, text: str) -> Found:
        positions, wanted = self.positions(text), text.strip().casefold()
        hits = [self._hit(position, wanted) for position in positions[:MOST_HITS].tolist()]
        return {"count": len(positions), "hits": hits}

    def _hit(self, position: int, wanted: str) -> Hit:
        name = SampleIndex(self._given, np.array([position])).name(0)
        quotes = filter(None, (texts.around(position, wanted) for texts in self._columns))
        counted = wanted == str(position) != name
        text = f"position {position}" if counted else next(quotes, "")
        return {"position": position, "name": name, "text": text}

    @property
    def _numbered(self) -> bool:
        """Whole numbers match only in full: 12 is not a way to find 3,120."""
        return pd.api.types.is_integer_dtype(self._given)

    @cached_property
    def _names(self) -> Texts:
        every = SampleIndex(self._given, np.arange(len(self._given)))
        return Texts.of(np.array([every.name(row) for row in range(len(every))], object))

    @cached_property
    def _columns(self) -> list[Texts]:
        return [Texts.of(column) for column in self._worded()]

    def _worded(self) -> Iterator[Any]:
        if isinstance(self._items, list | tuple | np.ndarray):  # others may load each from disk
            yield np.array(
                [each if isinstance(each, str) else None for each in self._items], object
            )
        for frame in (
            each for each in (self._items, self._table) if isinstance(each, pd.DataFrame)
        ):
            for _, column in frame.select_dtypes(exclude="number").items():
                if pd.api.types.infer_dtype(column) in ("string", "categorical"):
                    yield column
