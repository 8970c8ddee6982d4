"""Each column's own test, and its result in words."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from critickit.comparison.joining import SIDES
from critickit.comparison.pairs import Pair
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import VALUES_PER_BLOCK
from critickit.core.comparison.marginals import Marginal, Tally, strongest
from critickit.core.comparison.permutation import deal, share_as_high
from critickit.core.parallel import run, slices
from critickit.data.column_stats import ColumnStats, contrast_gaps, contrast_values
from critickit.data.columns import Column

Result = TypeVar("Result")
#: A p-value at or below this counts as a difference.
LEVEL = 0.05
#: A few rows on the wrong side, such as those of the day of the split, still leave a separation.
SEPARATING = 0.99
MOST_COLUMNS_PER_TASK = 64
MOST_NAMED_CLASSES = 3
UNCHANGED = "no clear change"


@dataclass(frozen=True, eq=False)
class ColumnChange:
    place: int
    name: Hashable
    effect: float
    p_value: float
    text: str
    #: Whether this column alone tells which set a row is from.
    separates: bool
    #: Whether it does so by having no values in one set.
    one_sided: bool
    #: One for each deal.
    scores: Floats

    @property
    def changed(self) -> bool:
        return self.separates or self.p_value <= LEVEL


class ColumnTests:
    """The tests of all columns on the same ``rows``, largest effect first."""

    def __init__(self, pair: Pair, rows: Ints, permutations: int, seed: int) -> None:
        self._pair, self.rows, self._read = pair, rows, pair.reader(rows)
        self._after = pair.after[rows]
        tally = Tally(deal(self._after, permutations, seed))
        self._tests = self._map(partial(_test, tally), "Testing columns")
        # Judging each column against the best of all corrects for their number.
        self._best = np.max([each.either.scores for each in self._tests], axis=0)
        changes = self._map(self._change, "Describing columns")
        self.changes = sorted(changes, key=lambda each: (-each.effect, each.p_value))

    def tested(self, change: ColumnChange) -> tuple[Column, Bools]:
        """The column as it was tested, and which of its rows are of the second set."""
        return self._read([change.place])[0], self._after

    def whole(self, change: ColumnChange) -> tuple[Column, Bools]:
        """The same with all rows, where they are at hand."""
        return self._widened(self.tested(change)[0])

    def of_row(self, change: ColumnChange, row: int) -> Column:
        return self._pair.reader(np.array([row]))([change.place])[0]

    def _widened(self, column: Column) -> tuple[Column, Bools]:
        whole = self._pair.whole.get(column.name)
        return (whole, self._pair.after) if whole else (column, self._after)

    def _map(self, work: Callable[[int, Column], Result], label: str) -> list[Result]:
        size = int(np.clip(VALUES_PER_BLOCK // len(self.rows), 1, MOST_COLUMNS_PER_TASK))
        places = range(len(self._pair.names))
        tasks = [places[part] for part in slices(len(places), size)]
        return list(chain(*run(lambda task: list(map(work, task, self._read(task))), tasks, label)))

    def _p_value(self, test: Marginal) -> float:
        return float(share_as_high(self._best, test.scores[:1])[0])

    def _change(self, place: int, column: Column) -> ColumnChange:
        test, either = self._tests[place], self._tests[place].either
        whole, after = self._widened(column)
        old, new = whole.take(~after), whole.take(after)
        values, gaps = (each and self._p_value(each) <= LEVEL for each in (test.values, test.gaps))
        if one_sided := bool(old.missing.all() or new.missing.all()):
            separates, text = True, f"has values only in {SIDES[bool(old.missing.all())]}"
        elif separates := bool(values) and _separates(column, self._after, test.values):
            text = f"separates the sets; {_of_values(old, new)}"
        else:
            parts = [_of_values(old, new)] if values else []
            parts += [_of_gaps(old, new)] if gaps else []
            text = "; ".join([*(parts or [UNCHANGED]), *_one_sided_classes(old, new)])
        figures = either.effect, self._p_value(either)
        return ColumnChange(place, column.name, *figures, text, separates, one_sided, either.scores)


@dataclass(frozen=True, eq=False)
class _Test:
    values: Marginal
    gaps: Marginal | None

    @property
    def either(self) -> Marginal:
        if self.gaps is None:
            return self.values
        scores = np.maximum(self.values.scores, self.gaps.scores)
        return Marginal(scores, np.maximum(self.values.distances, self.gaps.distances))


def _test(tally: Tally, _place: int, column: Column) -> _Test:
    if column.has_levels:
        values = tally.classes(column.values)
    else:
        values = strongest([tally.numbers(each.values) for each in column.coordinates()])
    gaps = column.missing
    return _Test(values, tally.classes(gaps.astype(np.float64)) if gaps.any() else None)


def _separates(column: Column, after: Bools, values: Marginal) -> bool:
    present = 1 - max(column.missing[rows].mean() for rows in (~after, after))
    apart = values.distances[0] >= SEPARATING * present
    return bool(apart and present > 0.5 and column.kind != "embedding")


def _of_values(old: Column, new: Column) -> str:
    old, new = (column.take(~column.missing) for column in (old, new))
    return contrast_values(ColumnStats.of(new), ColumnStats.of(old), "was", slight=0).text


def _of_gaps(old: Column, new: Column) -> str:
    return contrast_gaps(ColumnStats.of(new), ColumnStats.of(old), "was", slight=0).text


def _one_sided_classes(old: Column, new: Column) -> Iterator[str]:
    if not old.has_levels:
        return
    counts = [np.bincount(c.codes[~c.missing], minlength=len(c.levels)) for c in (old, new)]
    for side, own, other in (("after", counts[1], counts[0]), ("before", counts[0], counts[1])):
        codes = np.flatnonzero((own > 0) & (other == 0))
        commonest = codes[np.argsort(-own[codes], kind="stable")[:MOST_NAMED_CLASSES]]
        rest = f" and {len(codes) - len(commonest):,} more" * (len(codes) > len(commonest))
        if codes.size:
            yield f"only in {side}: {', '.join(map(old.text, commonest))}{rest}"
