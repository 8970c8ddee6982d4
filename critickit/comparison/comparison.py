"""One comparison: its tests and its witness, which the result and the widget both read."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from critickit.comparison import mmd
from critickit.comparison.columns import CLEAR_SCORE, ColumnChange, column_changes
from critickit.comparison.correlations import changed_correlation, correlation_test
from critickit.comparison.diagnosis import SUDDEN
from critickit.comparison.findings import RowFinding
from critickit.comparison.marginals import MarginalTests
from critickit.comparison.pairs import Pair
from critickit.comparison.permutation import LEVEL, balanced_sample, combined_p_value, least_p_value
from critickit.comparison.rows import Overlap, changed_duplicates
from critickit.core.arrays import Ints
from critickit.core.blocks import row_keys, row_width, take
from critickit.core.kernels import RBF
from critickit.data.statements import Kind

#: The kernel's γ for the tests and for the witness, as multiples of the default.
BANDWIDTHS, WITNESS_BANDWIDTH = (1, 4, 16), 4
PROBE_ROWS = 300
MOST_KERNEL_ROWS, MOST_KERNEL_VALUES = 10_000, 6 * 10**9
#: How the chance of a false alarm is shared out among the kinds of test.
COLUMNS, CORRELATIONS, MMD, LOCAL, REPEATS = 0.5, 0.22, 0.12, 0.14, 0.02
#: A row whose change is at least this far from zero stands out from chance.
STANDS_OUT, BEYOND_DOUBT = 3, 5
#: Beside a clear finding, an example must reach this share of the largest change.
BESIDE_THE_LARGEST = 0.6
#: In an array with more columns than this, a column's number tells a reader nothing.
MOST_UNNAMED = 40


class Comparison:
    """Rows count those of ``before`` and then those of ``after``. None is ever dropped.

    Columns that have changed as a whole would hide all else from the kernel. They *lead* the
    verdict and are set aside, and the *rest* is then judged without them.
    """

    def __init__(self, pair: Pair) -> None:
        self.pair, self.after, self.sides = pair, pair.after, pair.sides
        tested, splits = pair.sample, pair.splits(pair.sample)
        #: Whether there are enough rows, or groups, for any change to be beyond chance.
        self.testable = least_p_value(splits) <= LEVEL
        self.columns = column_changes(pair, tested, splits)
        self.leading = [each for each in self.columns if each.leads]
        named = pair.options.features is not None
        self.features = pair.features([] if named else [each.name for each in self.leading])
        self.set_aside = [c for c in self.leading if c.name not in self.features.layout.names]

        keys = self._row_keys()
        self.overlap = Overlap(keys, self.after)
        # The rows that can show a change, and the share of all rows that they stand for.
        rows, share = np.arange(len(self.after)), 1.0
        if self.overlap.shared.any() and not self.leading:
            rows = self.overlap.informative_rows(pair.options.seed)
            tested, share = pair.column_sample(rows), self.overlap.distance or 1.0
            splits = pair.splits(tested)
            self.columns = self._with_ids(column_changes(pair, tested, splits, share))
        self.changed = [each for each in self.columns if each.changed and each not in self.leading]
        # A lone column's rows repeat whenever it is rounded.
        several = len(self.features.layout.names) > 1
        self._repeats = MarginalTests(splits).repeats(keys[tested]) if several else None

        values = self.features.values
        probe = take(values, balanced_sample(self.after, PROBE_ROWS, pair.options.seed))
        gamma, kernel_rows = RBF().resolve(probe).gamma or 1.0, self._kernel_sample(rows)
        self._test_jointly(gamma, kernel_rows)
        self.p_value = self._p_value(self.columns)
        self.differs = self.p_value <= LEVEL
        self.rest_p_value = self._p_value([c for c in self.columns if c not in self.set_aside])
        self.rest_differs = self.differs and self.rest_p_value <= LEVEL

        #: The rows against which every row's witness is taken.
        self.reference = self._kernel_sample(np.arange(len(self.after)))
        self.gamma = WITNESS_BANDWIDTH * gamma
        self.witness = mmd.witness(self.gamma, values, self.after, self.reference)
        self.change = self.witness.change

        self.rest_size = self._rest_size(kernel_rows, share) if self.rest_differs else 0.0
        self.size = max([self.rest_size, *(each.effect for each in self.leading)]) * self.differs

    @property
    def columns_speak(self) -> bool:
        """Whether to name columns: which of many pixels changed most tells a reader nothing."""
        layout = self.features.layout
        return layout.columns is not None or len(layout.names) <= MOST_UNNAMED

    @cached_property
    def correlation(self) -> RowFinding | None:
        """The most changed correlation, unless a fault or a class's own share has moved it."""
        if not (self.rest_differs and (test := self._correlations)):
            return None
        numeric = self.features.layout.numeric[list(test.pair)].all()
        unsteady = [c.name for c in self.columns if c.changed and (c.severe or not numeric)]
        return changed_correlation(test, self.pair, self.features, unsteady)

    @cached_property
    def duplicates(self) -> RowFinding | None:
        """A change in the share of duplicates. Changed columns make a few more rows repeat too."""
        if not (self.rest_differs and self._repeats and self._repeats.scores[0] > CLEAR_SCORE):
            return None
        keys, least_ratio = self._row_keys(self.set_aside), SUDDEN if self.changed else 1
        explained = [c.name for c in self.columns if c.kinds == {Kind.MORE_REPEATS}]
        return changed_duplicates(keys, self.pair, least_ratio, explained)

    def examples(self, count: int, *, after: bool) -> Ints:
        """Varied rows of one set, of kinds that are clearly rarer in the other."""
        leaning = self.change if after else -self.change
        least = np.clip(BESIDE_THE_LARGEST * np.abs(self.change).max(), STANDS_OUT, BEYOND_DOUBT)
        eligible = (self.after == after) & (leaning >= least) & self.rest_differs
        # At the witness's own bandwidth, rows of one kind would already count as varied.
        wide = self.gamma / WITNESS_BANDWIDTH
        return mmd.varied_examples(wide, self.features.values, leaning * eligible, count)

    def _row_keys(self, also: Sequence[ColumnChange] = ()) -> Ints:
        """A key that equal rows share, ignoring IDs and set-aside columns not in ``also``."""
        keys, pair = row_keys(self.features.values), self.pair
        seen = {*self.features.layout.names, *pair.ids, *(each.name for each in self.set_aside)}
        others = [column for name, column in pair.columns.items() if name not in seen]
        others += pair.whole([each.place for each in also])
        return row_keys(np.column_stack([keys, *(c.values for c in others)])) if others else keys

    def _with_ids(self, changes: list[ColumnChange]) -> list[ColumnChange]:
        """Restore the ID columns' first tests, since shared rows are matched without their IDs."""
        every = [each for each in changes if each.name not in self.pair.ids]
        every += [each for each in self.columns if each.name in self.pair.ids]
        return sorted(every, key=lambda each: (-each.effect, each.p_value))

    def _kernel_sample(self, rows: Ints) -> Ints:
        most = min(MOST_KERNEL_ROWS, MOST_KERNEL_VALUES // len(self.after))
        return self.pair.sample_of(rows, row_width(self.features.values), most)

    def _test_jointly(self, gamma: float, rows: Ints) -> None:
        """Run the tests that see several columns at once, and keep their scores and weights."""
        sample, splits = take(self.features.values, rows), self.pair.splits(rows)
        scores = [mmd.kernel_scores(times * gamma, sample, splits) for times in BANDWIDTHS]
        self._joint = [(squares, MMD / len(scores)) for squares, _ in scores]
        self._joint.append((np.max([changes for _, changes in scores[1:]], axis=0), LOCAL))
        layout = self.features.layout
        places = np.flatnonzero(~np.isin(layout.owners, layout.embeddings))
        self._correlations = correlation_test(sample, places, layout.owners, splits)
        for test, weight in ((self._correlations, CORRELATIONS), (self._repeats, REPEATS)):
            if test:
                self._joint.append((test.scores, weight))

    def _p_value(self, columns: Sequence[ColumnChange]) -> float:
        """The combined p-value of the joint tests and of the best of these columns."""
        tests = [*self._joint, (np.max([each.scores for each in columns], axis=0), COLUMNS)]
        return combined_p_value(*zip(*tests, strict=True))

    def _rest_size(self, rows: Ints, share: float) -> float:
        """The largest effect outside the leading columns: a lower bound on the total variation."""
        effects = [each.effect for each in self.changed]
        effects += [share * each.effect for each in (self.correlation, self.duplicates) if each]
        # The cross-fitted witness counts as one more column. Beside others it must be clear.
        blocks = rows if (codes := self.pair.blocks.codes) is None else codes[rows]
        fold = np.random.default_rng(self.pair.options.seed).random(blocks.max() + 1)[blocks] < 0.5
        sample = take(self.features.values, rows)
        witness = mmd.held_out_witness(self.gamma, sample, self.after[rows], fold)
        test = MarginalTests(self.pair.splits(rows)).numbers(witness)[0]
        if not effects or test.scores[0] > CLEAR_SCORE:
            effects.append(share * test.effect)
        # Some row has changed, even where chance could explain the size of every effect.
        return max(*effects, 1 / len(self.after))
