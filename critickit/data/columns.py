"""One column of any type, as floats with NaN where a value is missing."""

import datetime as dt
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from critickit.core.arrays import Bools, Floats, Ints
from critickit.data import formatting

Kind = Literal[
    "number", "boolean", "date", "time", "duration", "category", "text", "ordinal", "embedding"
]

#: What a column holds, as far as that decides which methods can use it. A key is an ID that
#: several rows share, and a contact is an e-mail address or a phone number. Unshared values lie
#: apart from those of a selection's target.
Content = Literal[
    "values",
    "many classes",
    "prose",
    "names",
    "id",
    "key",
    "row numbers",
    "contact",
    "unshared",
    "nothing",
]

#: Squares of anything larger overflow.
LARGEST = 1e150
MISSING = "missing"
COMPLEX = "complex numbers", "Pass the real and imaginary parts as two columns."
#: The size of the sample that decides how many digits a column's values are written with.
EXAMPLES = 100
#: More classes than this become one-hot only where the user asks for the column by name.
MOST_LEVELS = 50


class Conversion(Protocol):
    """One fitted step in converting a raw column. Applying it infers nothing further."""

    def apply(self, column: "Column", /) -> "Column": ...


@dataclass(frozen=True, eq=False)
class Column:
    """A typed column of floats. Dates, times and durations are in seconds; an embedding is 2-D.

    Categories and text are codes into ``levels``. So is an ordinal, whose codes count as numbers.
    """

    name: Hashable
    kind: Kind
    values: Floats
    levels: tuple[Any, ...] = ()
    #: For ordered classes: all of them from the lowest up, even those that no row has.
    order: tuple[Any, ...] = ()
    zone: dt.tzinfo | None = None
    #: The unusable cells that count as missing, such as a "?" or an infinity among numbers.
    strays: "Column | None" = None
    #: What the column holds that no method can use, such as "complex numbers", and the remedy.
    fault: tuple[str, str] | None = None
    content: Content = "values"
    #: The column as it came, if it has been converted, and the steps that lead from there to here.
    original: "Column | None" = field(default=None, repr=False)
    conversions: tuple[Conversion, ...] = ()
    #: A sample of the whole column's values, so that every subset of it is formatted alike.
    examples: Floats = field(default_factory=lambda: np.empty(0), repr=False)

    def __post_init__(self) -> None:
        if not self.examples.size and self.values.ndim == 1:
            step = len(self.values) // EXAMPLES + 1
            object.__setattr__(self, "examples", self.values[::step].copy())
        if self.original and len(self.original.values) != len(self.values):
            object.__setattr__(self, "original", None)  # it belongs to a different set of rows

    @property
    def typed(self) -> "Column":
        """The column before any conversion: text with every spelling, and missing-value codes."""
        return self.original or self

    @property
    def conversion(self) -> Conversion | None:
        return self.conversions[-1] if self.conversions else None

    @property
    def missing(self) -> Bools:
        return np.isnan(self.values[:, 0] if self.kind == "embedding" else self.values)

    @property
    def codes(self) -> Ints:
        """For a column with levels: each value's place among them, or -1 if it is missing."""
        return np.nan_to_num(self.values, nan=-1).astype(np.intp)

    @property
    def counts(self) -> Ints:
        """For a column with levels: how many rows each has."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    @property
    def level_texts(self) -> list[str]:
        """Each level as text, without the spaces around it."""
        return [str(level).strip() for level in self.levels]

    @property
    def has_levels(self) -> bool:
        return self.kind in ("category", "text")

    @property
    def width(self) -> int:
        """How many columns it takes in a matrix."""
        if self.kind == "embedding":
            return int(self.values.shape[1])
        return len(self.levels) if self.has_levels else 1

    def refuse_fault(self, where: str = "") -> None:
        """Raise if it is unusable: a column that the user asked for is never left out."""
        if self.fault:
            raise ValueError(f"Column {self.name!r}{where} holds {self.fault[0]}. {self.fault[1]}")

    def take(self, rows: Ints | Bools) -> "Column":
        strays = self.strays and self.strays.take(rows)
        strays = None if strays and strays.missing.all() else strays
        original = self.original and self.original.take(rows)
        return replace(self, values=self.values[rows], strays=strays, original=original)

    def emptied(self) -> "Column":
        """A copy with no rows, which can still format a value."""
        return replace(self, values=self.values[:0].copy(), strays=None, original=None)

    def converted(
        self,
        by: Conversion,
        kind: Kind,
        values: Floats,
        levels: tuple[Any, ...] = (),
        **changes: Any,
    ) -> "Column":
        """The outcome of one more conversion, which remembers the column that it came from."""
        trail = replace(self, original=self.typed, conversions=(*self.conversions, by))
        examples = np.empty(0)  # so that __post_init__ samples the new values
        return replace(trail, kind=kind, values=values, levels=levels, examples=examples, **changes)

    def parsed(self, by: Conversion, kind: Kind, per_level: ArrayLike) -> "Column":
        """Convert text to the given value for each level. A level whose value is NaN is a stray."""
        values = self.mapped(np.where(np.abs(per_level) <= LARGEST, per_level, np.nan))
        strays = self.strays
        if (lost := np.isnan(values) & ~self.missing).any():
            own, codes = np.unique(self.codes[lost], return_inverse=True)
            marked = np.full(len(values), np.nan)
            marked[lost] = codes
            strays = Column(self.name, "text", marked, tuple(self.levels[code] for code in own))
        return self.converted(by, kind, values, order=(), strays=strays)

    def mapped(self, per_level: Floats) -> Floats:
        """Look up each row's level in an array with one entry a level. A gap stays NaN."""
        return np.concatenate([per_level, np.full((1, *per_level.shape[1:]), np.nan)])[self.codes]

    def ranked(self) -> "Column":
        """Ordered classes as their ranks, and any other column as it is."""
        if not (self.order and self.has_levels):
            return self
        ranks = {level: float(rank) for rank, level in enumerate(self.order)}
        values = self.mapped(np.array([ranks[level] for level in self.levels]))
        return replace(self, kind="ordinal", values=values, levels=self.order)

    def coordinates(self) -> list["Column"]:
        """An embedding as a column for each of its numbers, and any other column as it is."""
        if self.kind != "embedding":
            return [self]
        return [Column(f"{self.name}[{i}]", "number", each) for i, each in enumerate(self.values.T)]

    def text(self, value: Any) -> str:
        """A value as the user would write it, as exactly as the column's spread calls for."""
        return self._formatted(value, 0)

    def written(self, row: int) -> str:
        """A cell as the table has it, even where it is a stray."""
        typed = self.typed
        source = typed.strays if typed.strays and typed.strays.values[row] >= 0 else typed
        return source.text(source.values[row])

    def texts(self, values: Sequence[Any]) -> list[str]:
        """Format values for comparison, with more digits if different ones would read the same."""
        distinct = len(np.unique(np.array(values), axis=0))
        for extra in range(formatting.MOST_DIGITS):
            texts = [self._formatted(value, extra) for value in values]
            if len(set(texts)) >= distinct:
                return texts
        return list(map(self.text, values))

    def _formatted(self, value: Any, extra: int) -> str:
        """Format a value, with ``extra`` digits beyond those that the column calls for."""
        if np.isnan(value).any():
            return MISSING
        if self.kind == "embedding":
            return f"{len(value):,} numbers"
        if self.levels:
            return formatting.value_text(self.levels[int(value)])
        if self.kind == "boolean":
            return str(bool(value))
        if self.kind == "number":
            size = abs(value) / self._spread
            digits = max(4, 3 + round(math.log10(size))) if 1 < size < math.inf else 4
            return formatting.number_text(value, min(digits + extra, formatting.MOST_DIGITS))
        decimals = min(self._decimals + extra, 6)
        if self.kind == "date":
            return formatting.date_text(value, self.zone, decimals)
        write = formatting.time_text if self.kind == "time" else formatting.duration_text
        return write(value, decimals)

    @cached_property
    def _spread(self) -> float:
        """The interquartile range of the distinct values, which sets how many digits to show."""
        values = np.unique(self.examples[~np.isnan(self.examples)])
        quarter = len(values) // 4
        return float(values[-1 - quarter] - values[quarter]) if quarter else math.inf

    @cached_property
    def _decimals(self) -> int:
        """How many decimals of a second to show: 0, 3 or 6."""
        fractions = np.nan_to_num(self.examples) % 1
        return next((n for n in (0, 3) if (abs(fractions - fractions.round(n)) < 5e-7).all()), 6)
