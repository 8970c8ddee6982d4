"""Each column's own tests, and what they found."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations
from typing import TypeVar
from zlib import crc32

import numpy as np

from critickit.comparison import findings
from critickit.comparison.aspects import text_lengths, text_shapes, times_of_day
from critickit.comparison.diagnosis import MOST_FITTED, ks_critical, look_swapped
from critickit.comparison.findings import Finding
from critickit.comparison.marginals import FEWEST_SCANNED, RARE, Marginal, MarginalTests, bonferroni
from critickit.comparison.numbers import of_clock, of_numbers
from critickit.comparison.pairs import Pair
from critickit.comparison.permutation import LEVEL, step_down, studentised
from critickit.core.arrays import Bools, Floats, Ints
from critickit.core.blocks import VALUES_PER_BLOCK
from critickit.core.parallel import run, slices
from critickit.core.ranks import p_values
from critickit.data import contrast
from critickit.data.columns import MOST_LEVELS, Column
from critickit.data.contents import is_row_id
from critickit.data.facts import Values
from critickit.data.formatting import column_name
from critickit.data.statements import Kind, Sides, Statement, quoted, statement

Result = TypeVar("Result")
#: A function that words one kind of difference between a column's values before and after.
Describe = Callable[[Values, Values], list[Finding]]
Test = tuple[Describe, Marginal]

#: A few rows on the wrong side, such as those of the day of the split, still leave a separation.
SEPARATING = 0.98
#: Taken off the score of each further test of a column, so that its main test keeps its power.
FURTHER = 1.0
#: The score of what needs no test, such as a column that one set lacks.
CERTAIN = 1e9
#: A score that chance gives once in a thousand times.
CLEAR_SCORE = 6.9
#: Distances between the sets: one small enough to be noise, and one that is plainly large.
NOISE, LARGE = 0.05, 0.25
#: Of a text column's tests, report those whose effect is at least this share of the largest.
RIVALLING = 0.7
MOST_COLUMNS_PER_TASK = 64
MOST_SWAPPED = 12
UNCHANGED = "no clear change"


@dataclass(frozen=True, eq=False)
class ColumnChange:
    place: int
    name: Hashable
    p_value: float
    #: One for each split.
    scores: Floats
    #: The largest first. An unchanged column may have oddities.
    findings: list[Finding]
    effect: float = 0.0
    #: Whether this column alone tells which set a row is from.
    separates: bool = False
    #: Whether it has changed as a whole: it separates, has gone, or has another type or unit.
    leads: bool = False

    @property
    def changed(self) -> bool:
        return self.p_value <= LEVEL

    @property
    def severe(self) -> bool:
        return any(each.severe for each in self.findings)

    @property
    def kinds(self) -> set[Kind]:
        return {each.said.kind for each in self.findings}

    @property
    def splits(self) -> bool:
        """Whether the sets seem to have been made by this column, as by a month."""
        return self.separates and not any(each.recoded for each in self.findings)

    @property
    def text(self) -> str:
        opening = ["separates the sets"] if self.separates else [] if self.changed else [UNCHANGED]
        return "; ".join([*opening, *(each.said.text for each in self.findings)])


def column_changes(pair: Pair, rows: Ints, splits: Bools, share: float = 1) -> list[ColumnChange]:
    """The tests of all columns on the same rows, largest effect first.

    Where the sets have most rows in common, these rows stand for only a ``share`` of them.
    """
    test, places = partial(_tests, pair, MarginalTests(splits)), range(len(pair.names))
    tests = _each_column(places, pair.reader(rows), len(rows), test, "Testing columns")
    scores = np.array([np.max([test.scores for _, test in each], axis=0) for each in tests])
    corrected, rivals = step_down(scores)
    changes = [
        ColumnChange(place, name, float(corrected[place]), scores[place], [])
        for place, name in enumerate(pair.names)
    ]

    def describe(place: int, column: Column) -> ColumnChange:
        clear = [
            (words, test)
            for words, test in tests[place]
            if changes[place].changed and p_values(test.scores[:1], rivals[place]) <= LEVEL
        ]
        if clear:
            return _described(changes[place], pair, column, clear, share)
        return replace(changes[place], findings=_unproven(pair, column, tests[place]))

    # Of an array that had to be sampled, only the changed columns are read whole.
    held = pair.columns or len(pair.sample) == len(pair.after)
    worth = [each.place for each in changes if held or each.changed]
    for change in _each_column(worth, pair.whole, len(pair.after), describe, "Describing columns"):
        changes[change.place] = change
    changes = [each for each in changes if each.changed or each.name not in pair.ids]
    return _with_swaps(pair, sorted(changes, key=lambda each: (-each.effect, each.p_value)))


def both_sets(column: Column, after: Bools) -> tuple[Values, Values]:
    """A column's values before and after."""
    values = Values(column, np.arange(len(after)))
    return values.take(~after), values.take(after)


def _each_column(
    places: Sequence[int],
    read: Callable[[Sequence[int]], list[Column]],
    rows: int,
    work: Callable[[int, Column], Result],
    label: str,
) -> list[Result]:
    """Apply ``work`` to each column, in parallel tasks sized for columns of ``rows`` rows."""
    size = int(np.clip(VALUES_PER_BLOCK // rows, 1, MOST_COLUMNS_PER_TASK))
    tasks = [places[part] for part in slices(len(places), size)]
    return list(chain(*run(lambda task: list(map(work, task, read(task))), tasks, label)))


def _tests(pair: Pair, marginal: MarginalTests, _place: int, column: Column) -> list[Test]:
    """Each test that suits the column, with the function that words its result."""
    gaps = marginal.classes(column.missing.astype(np.float64))
    tests: list[Test] = [(findings.of_gaps, gaps)]
    if column.name not in pair.ids:
        main, *further = _value_tests(marginal, column)
        tests += [main, *((words, replace(t, scores=t.scores - FURTHER)) for words, t in further)]
    elif not all(is_row_id(column.take(rows)) for rows in (~marginal.after, marginal.after)):
        tests.append((findings.of_repeats, marginal.repeats(column.values)))
    if (respelt := findings.respelt(column)) is not None:
        # Mixed spellings are common, and must not change the outcome unless they have changed.
        spellings = marginal.classes(respelt.astype(np.float64))
        tests += [(findings.of_spellings, spellings)] if spellings.scores[0] > CLEAR_SCORE else []
    if column.strays:
        tests.append((findings.of_strays, marginal.suspects(~column.strays.missing)))
    tests = [(words, replace(test, scores=studentised(test.scores))) for words, test in tests]
    first = np.arange(len(gaps.scores)) == 0
    if column.name in pair.lacking:
        tests[0] = findings.of_gaps, replace(gaps, scores=CERTAIN * first)
    if types := pair.retyped.get(column.name):
        retyping = Marginal(CERTAIN * first, 1.0 * first)
        tests.insert(0, (partial(findings.of_types, *types), retyping))
    return tests


def _value_tests(marginal: MarginalTests, column: Column) -> Iterator[Test]:
    if column.has_levels:
        yield _of_values, marginal.classes(column.values)
        # Values that hardly repeat can be compared only by what they look like.
        if (counts := column.counts)[counts < RARE].sum() >= FEWEST_SCANNED:
            yield findings.of_repeats, marginal.repeats(column.values)
            yield findings.of_shapes, marginal.classes(text_shapes(column).values)
            yield findings.of_lengths, bonferroni(marginal.numbers(text_lengths(column)))
        return
    coordinates = [marginal.numbers(each.values) for each in column.coordinates()]
    for tests in zip(*coordinates, strict=True):
        yield _of_values, bonferroni(tests)
    if column.kind == "date":
        yield of_clock, bonferroni(marginal.numbers(times_of_day(column).values))


def _of_values(old: Values, new: Values) -> list[Finding]:
    """How the values that are present differ. Both sets must have some."""
    if old.column.kind == "embedding":
        return [Finding(contrast.of_values(new, old))]
    if not (np.ptp(old.ordered) or np.ptp(new.ordered)):
        values = (quoted(old.column, each.ordered[0]) for each in (new, old))
        return [Finding(statement(Kind.CONSTANT, old.column, [], *values))]
    return (findings.of_classes if old.column.has_levels else of_numbers)(old, new)


def _described(
    change: ColumnChange, pair: Pair, column: Column, clear: list[Test], share: float
) -> ColumnChange:
    """A changed column's findings and effect, from its tests that are beyond chance."""
    old, new = both_sets(column, pair.after)
    effects: dict[Describe, float] = {}
    for words, test in sorted(clear, key=lambda each: -each[1].scores[0]):
        # Beside a clearer change in a few rows, a small KS distance is mostly noise.
        if words not in effects or test.effect > effects[words] + NOISE:
            effects[words] = test.effect
    retyped, present = column.name in pair.retyped, 1 - max(old.missing, new.missing)
    if present:
        told = _told(effects, comparable=not (retyped and column.has_levels))
        found = [each for words in told for each in words(old, new)]
    else:
        found = [findings.one_sided_values(old, new, pair.sides)]
        found += findings.of_strays(old, new) if findings.of_strays in effects else []
    found = _kept(found or [Finding(Statement(Kind.MIX, column))], pair.sides)
    whole, effect = share == 1 and column.kind != "embedding", float(max(effects.values()))
    apart = present > 0.5 and effects.get(_of_values, 0) >= SEPARATING * present
    separates = bool(whole and apart and not retyped)
    recoded = whole and effect > LARGE and any(each.recoded for each in found)
    leads = separates or recoded or retyped or not present
    return replace(change, findings=found, effect=share * effect, separates=separates, leads=leads)


def _unproven(pair: Pair, column: Column, tests: list[Test]) -> list[Finding]:
    """The findings worth reporting for a column whose change is not significant."""
    old, new = both_sets(column, pair.after)
    found = list(findings.oddities(old, new, pair.sides))
    if pair.blocks.codes is None:
        # A rare class may be plain in all rows, though the tested sample has too few of it.
        if column.has_levels and len(pair.sample) < len(pair.after):
            found += findings.one_sided_classes(old, new, LEVEL / len(pair.names) / 10)
    elif not (old.empty or new.empty or column.kind == "embedding" or column.width > MOST_LEVELS):
        # A few groups or periods can prove little, even of a difference that is plain to see.
        distance = max((t.distances[0] for words, t in tests if words is _of_values), default=0)
        if distance > LARGE + ks_critical(old.ordered, new.ordered):
            found[:0] = [replace(each, distance=distance) for each in _of_values(old, new)[:1]]
    return _kept(found, pair.sides)


def _kept(found: Iterable[Finding], sides: Sides) -> list[Finding]:
    """Give findings the sets' names, and drop their column's values, which may be a large copy."""
    return [
        replace(each, said=replace(each.said, column=each.said.column.emptied(), sides=sides))
        for each in found
    ]


def _told(effects: dict[Describe, float], *, comparable: bool) -> list[Describe]:
    """The significant tests, the largest first, without those that another one explains."""
    of_text = (_of_values, findings.of_repeats, findings.of_shapes, findings.of_lengths)
    told = sorted(effects, key=lambda words: -round(effects[words], 1))
    if not comparable:
        return [words for words in told if words not in (*of_text, of_clock)]
    if effects.get(findings.of_strays, 0) > effects.get(findings.of_gaps, 1) / 2:
        told.remove(findings.of_gaps)
    largest = max(effects.get(words, 0) for words in of_text)
    return [
        words for words in told if words not in of_text or effects[words] >= RIVALLING * largest
    ]


def _with_swaps(pair: Pair, changes: list[ColumnChange]) -> list[ColumnChange]:
    """Detect pairs of swapped columns, and make the swap the only finding of each."""
    suspects = [each for each in changes[:MOST_SWAPPED] if each.changed]
    after, swapped = pair.after[pair.sample], dict[ColumnChange, Finding]()
    columns = pair.sampled([each.place for each in suspects])
    parts = {
        change: [_comparable(column, rows) for rows in (~after, after)]
        for change, column in zip(suspects, columns, strict=True)
        if column.kind != "embedding"
    }
    for one, other in combinations(parts, 2):
        if not swapped.keys() & {one, other} and look_swapped(*parts[one], *parts[other]):
            for change, twin in ((one, other), (other, one)):
                column, about = change.findings[0].said.column, (column_name(twin.name),)
                said = Statement(Kind.SWAPPED, column, about=about, sides=pair.sides)
                swapped[change] = Finding(
                    said, severe=True, recoded=True, swapped_with=(twin.name,)
                )
    return [
        replace(each, findings=[swapped[each]], leads=True) if each in swapped else each
        for each in changes
    ]


def _comparable(column: Column, rows: Bools) -> Floats:
    """A sorted sample of a column's values. Classes are hashed, to compare across columns."""
    present = column.values[rows & ~column.missing]
    some = present[:: len(present) // MOST_FITTED + 1]
    if column.has_levels:
        some = np.array([crc32(ascii(column.levels[int(code)]).encode()) for code in some], float)
    return np.sort(some)
