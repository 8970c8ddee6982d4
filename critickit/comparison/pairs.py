"""Two sets that have been read together: their columns first, and then the kernel's matrix."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from critickit.arguments import listed, one_of, whole_number
from critickit.comparison.blocks import exchangeable_blocks
from critickit.comparison.marginals import RARE
from critickit.comparison.permutation import balanced_sample, permute
from critickit.core.arrays import Bools, Ints
from critickit.data.classes import Pooled
from critickit.data.columns import MOST_LEVELS, Column
from critickit.data.contents import is_mostly_unique
from critickit.data.encoding import SCALES, Encoding, encode, encode_columns
from critickit.data.features import Features
from critickit.data.formatting import visible
from critickit.data.joining import at_common_precision, join
from critickit.data.layouts import MOST_NAMED_LEVELS
from critickit.data.statements import Sides
from critickit.data.usable import CHECKABLE, usable
from critickit.report import Report

#: The tests use samples of at most so many rows, and fewer where that would cost too much.
MOST_COLUMN_ROWS, FEWEST_ROWS = 100_000, 2000
VALUES_PER_SAMPLE = 2**22
MOST_PERMUTED = 2**25


@dataclass(frozen=True)
class ComparisonOptions:
    features: Any = None
    groups: Any = None
    time: Any = None
    names: Any = ("before", "after")
    scale: str | None = "auto"
    permutations: int = 199
    seed: int = 0

    def __post_init__(self) -> None:
        advice = (
            f"names must be two different texts, such as ('train', 'test'), not {self.names!r}."
        )
        listing = isinstance(self.names, tuple | list | np.ndarray)
        if not (listing and all(isinstance(name, str) for name in self.names)):
            raise TypeError(advice)
        if not len(self.names) == len(set(filter(str.strip, self.names))) == 2:
            raise ValueError(advice)
        one_of("scale", self.scale, SCALES)
        whole_number("permutations", self.permutations, 19, 9999)  # 19 can just reach p = 0.05
        whole_number("seed", self.seed)


class Pair:
    """Both sets as one table. A frame's columns are held whole, and an array's read on demand."""

    def __init__(self, before: Any, after: Any, options: ComparisonOptions) -> None:
        self.options, self.sides = options, Sides(*map(visible, options.names))
        roles = {"groups": options.groups, "time": options.time}
        joined = join(before, after, self.sides, options.features, roles)
        self.after, self.lacking, self.retyped = joined.after, joined.lacking, joined.retyped
        self._table, self._report = joined.table, Report()
        self._encoding = Encoding(scale=options.scale)
        self.blocks = exchangeable_blocks(self._table, self.after, self._report)
        names = [name for name in self._table.names if name not in self.blocks.keys]
        if names and not self._table.hand_picked:
            self._table = replace(self._table, names=names)
        #: Only the gaps and the repeats of an ID are compared.
        ids = [name for name in joined.ids if name in self._table.names]
        self.ids = ids if len(ids) < len(self._table.names) else []
        self.columns: dict[Hashable, Column] = {}
        if joined.table.array is None:
            self.columns = self._usable()
            self.names: Sequence[Hashable] = list(self.columns)
            self._width = sum(column.values[0].size for column in self.columns.values())
        else:
            self.names = self._encoded.layout.names
            self._width = len(self.names)
        #: The rows on which each column is tested, unless the sets share rows.
        self.sample = self.column_sample(np.arange(len(self.after)))

    def sample_of(self, rows: Ints, width: int, most: int) -> Ints:
        """A balanced sample of these rows: as many as tests of this width can afford."""
        if (skipped := self.blocks.skipped) is not None:
            rows = rows[~skipped[rows]]
        affordable = min(
            VALUES_PER_SAMPLE // width, MOST_PERMUTED // self.options.permutations, most
        )
        size = max(affordable, FEWEST_ROWS)
        return rows[balanced_sample(self.after[rows], size, self.options.seed)]

    def column_sample(self, rows: Ints) -> Ints:
        return self.sample_of(rows, self._width, MOST_COLUMN_ROWS)

    def splits(self, rows: Ints) -> Bools:
        groups = None if self.blocks.codes is None else self.blocks.codes[rows]
        return permute(self.after[rows], self.options.permutations, self.options.seed, groups)

    def reader(self, rows: Ints) -> Callable[[Sequence[int]], list[Column]]:
        """A function that reads these rows of the columns at some places."""
        if self.columns:
            return lambda places: [self.columns[self.names[place]].take(rows) for place in places]
        return partial(_array_columns, self._encoded.take(rows), self.after[rows])

    @cached_property
    def sampled(self) -> Callable[[Sequence[int]], list[Column]]:
        return self.reader(self.sample)

    def whole(self, places: Sequence[int]) -> list[Column]:
        """Some columns with all rows, from which every quoted figure is taken."""
        if self.columns:
            return [self.columns[self.names[place]] for place in places]
        return _array_columns(self._encoded, self.after, places)

    def features(self, without: Collection[Hashable]) -> Features:
        """Encode the kernel's features, omitting those in ``without`` unless none would remain."""
        every = [name for name in self.names if name not in self.ids]
        names = [name for name in every if name not in without] or every
        if self.columns:
            return encode_columns(
                self._table, self._for_kernel(names), self._encoding, self._report
            )
        # A pixel cannot be taken out of an image.
        if names == every or self._table.array.ndim > 2:
            return self._encoded
        return encode(replace(self._table, names=names), self._encoding, self._own_report())

    @cached_property
    def _encoded(self) -> Features:
        return encode(self._table, self._encoding, self._own_report())

    def _own_report(self) -> Report:
        """A copy of the report: an array may be encoded twice, and only one set of notes kept."""
        return Report(self._report.notes.copy(), self._report.doubts.copy())

    def _usable(self) -> dict[Hashable, Column]:
        table = self._table
        described = replace(table, names=[name for name in table.names if name not in self.ids])
        columns = {each.name: each for each in usable(described, self._report, takes=CHECKABLE)}
        alike = [name for name in table.names if name in self.ids and name not in self.retyped]
        return columns | {name: table.given[name] for name in alike}

    def _for_kernel(self, names: list[Hashable]) -> list[Column]:
        named, wanted = self._table.hand_picked, [self.columns[name] for name in names]
        columns = [
            each
            for each in wanted
            if len(each.levels) <= (MOST_NAMED_LEVELS if named else MOST_LEVELS)
            and (named or each.kind == "category" or not is_mostly_unique(each))
        ]
        if wide := listed(column.name for column in wanted if column not in columns):
            fate = "leaves such columns out" if columns else "counts the rare classes as one"
            self._report.note(f"Tested the many classes of {wide} in full. The witness {fate}.")
        return columns or list(map(_commonest, wanted))


def _array_columns(features: Features, after: Bools, places: Sequence[int]) -> list[Column]:
    columns = features.columns(None, places) if places else []
    return [replace(each, values=at_common_precision(each.values, after)) for each in columns]


def _commonest(column: Column) -> Column:
    """Pool a column's rare classes. Ties are treated alike, so as not to favour the first set."""
    least = max([RARE - 1, *np.sort(column.counts)[::-1][MOST_LEVELS - 1 :][:1]])
    kept = [str(column.levels[code]) for code in np.flatnonzero(column.counts > least)]
    return Pooled(kept).apply(column)
