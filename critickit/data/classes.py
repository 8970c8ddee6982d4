"""Conversions of classes: to booleans, to one spelling each, to ranks, and to fewer classes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from critickit.data import texts
from critickit.data.columns import MOST_LEVELS, Column

POOLED = "(a rare class)"


@dataclass(frozen=True)
class Booleans:
    """Parses "true" and "false", in upper or lower case. Any other text is a stray."""

    meaning = "true or false"

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        words = {text.lower() for text in texts.examples_of(column.levels)}
        return cls() if words == {"true", "false"} else None

    def apply(self, column: Column) -> Column:
        truths = {"true": 1, "false": 0}
        values = [truths.get(text.lower(), np.nan) for text in column.level_texts]
        return column.parsed(self, "boolean", values)


@dataclass(frozen=True)
class Classes:
    """Merges the spellings of each class, and turns blank cells into missing values."""

    #: The spellings of each class, of which the first is its name. None stands for an empty cell.
    spellings: tuple[tuple[Any, ...], ...] = ()
    #: Cells that count as missing.
    gaps: tuple[Any, ...] = ()

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        keys, alike = texts.spellings(column.levels), defaultdict(list)
        for code in np.argsort(-column.counts, kind="stable").tolist():
            alike[keys[code]].append(column.levels[code])
        blanks = tuple(alike.pop("", ()))
        spellings = tuple(
            tuple(cells) for cells in alike.values() if cells[1:] or _name(cells[0]) != cells[0]
        )
        return cls(spellings, blanks) if spellings or blanks else None

    def apply(self, column: Column) -> Column:
        names = {cell: _name(cells[0]) for cells in self.spellings for cell in cells}
        names |= dict.fromkeys(self.gaps)
        # An empty cell has the code -1, and so takes the last entry.
        classes = np.empty(len(column.levels) + 1, object)
        classes[:] = pd.Series([names.get(c, c) for c in (*column.levels, None)], dtype=object)
        codes, levels = pd.factorize(classes[column.codes])
        values = np.where(codes < 0, np.nan, codes)
        return column.converted(self, column.kind, values, tuple(levels.tolist()))


def _name(cell: Any) -> Any:
    return cell.strip() if isinstance(cell, str) else cell


@dataclass(frozen=True)
class Ranks:
    """Ordered classes as their ranks. A class that no row has still takes up a rank."""

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        return cls() if column.order and column.has_levels else None

    def apply(self, column: Column) -> Column:
        return column.converted(self, "ordinal", column.ranked().values, column.order)


@dataclass(frozen=True)
class Pooled:
    """The commonest classes, and one more for all the others."""

    classes: list[str]

    @classmethod
    def fit(cls, column: Column) -> Self | None:
        if len(column.levels) <= MOST_LEVELS:
            return None
        commonest = np.argsort(-column.counts, kind="stable")[: MOST_LEVELS - 1]
        return cls([str(column.levels[code]) for code in commonest])

    @property
    def meaning(self) -> str:
        return f"its {len(self.classes)} commonest classes, and one for the rest"

    def apply(self, column: Column) -> Column:
        codes = {name: float(code) for code, name in enumerate(self.classes)}
        values = column.mapped(np.array([codes.get(str(c), len(codes)) for c in column.levels]))
        return column.converted(self, "category", values, (*self.classes, POOLED), order=())
