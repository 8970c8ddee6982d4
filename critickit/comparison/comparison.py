"""One comparison: its tests and its witness, which the result and the widget both read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from critickit.comparison.columns import CLEAR_SCORE, ColumnChange, column_changes
from critickit.comparison.correlation_test import CorrelationTest, correlation_test
from critickit.comparison.marginals import Marginal, Tally
from critickit.comparison.mmd import (
    held_out_witness,
    kernel_scores,
    nearest_across,
    varied_examples,
    witness,
)
from critickit.comparison.pairs import Pair
from critickit.comparison.permutation import (
    LEVEL,
    balanced_sample,
    combined_p_value,
    least_p_value,
    p_value,
    shared_rows,
    telling_rows,
    unshared_share,
)
from critickit.core.arrays import Bools, Ints, Matrix
from critickit.core.blocks import row_keys, row_width, take
from critickit.core.kernels import RBF

#: Times the default γ.
BANDWIDTHS, WITNESS_BANDWIDTH = (1, 4, 16), 4
PROBE_ROWS = 300
MOST_KERNEL_ROWS, MOST_KERNEL_VALUES = 10_000, 6 * 10**9
#: How the chance of a false alarm is shared out among the kinds of test.
COLUMNS, CORRELATIONS, MMD, LOCAL, REPEATS = 0.5, 0.22, 0.12, 0.14, 0.02

WIDEST_CORRELATED = 1024
#: On Fisher's scale, where 0 to 0.2 is as far as 0.95 to 0.97. Less is not worth a sentence.
NOTABLE_CORRELATION = 0.2

#: A row whose change is at least this far from zero stands out from chance.
STANDS_OUT, BEYOND_DOUBT = 3, 5
BESIDE_THE_LARGEST = 0.6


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

        self.keys = self._row_keys()
        self.shared: Bools = shared_rows(self.keys, self.after)
        # The rows that can show a change, and the share of all rows that they stand for.
        rows, share = np.arange(len(self.after)), 1.0
        if self.shared.any() and not self.leading:
            rows = telling_rows(self.keys, self.after, pair.options.seed)
            share = unshared_share(self.keys, self.after) or 1.0
            tested = pair.column_sample(rows)
            splits = pair.splits(tested)
            self.columns = self._with_ids(column_changes(pair, tested, splits, share))
        self.changed = [each for each in self.columns if each.changed and each not in self.leading]

        values = self.features.values
        probe = take(values, balanced_sample(self.after, PROBE_ROWS, pair.options.seed))
        gamma = RBF().resolve(probe).gamma or 1.0
        self._repeats = self._repeat_test(tested, splits)
        kernel_rows = self._kernel_sample(rows)
        self._test_jointly(gamma, kernel_rows)
        self.p_value = self._p_value(self.columns)
        self.differs = self.p_value <= LEVEL
        self.rest_p_value = self._p_value([c for c in self.columns if c not in self.set_aside])
        self.rest_differs = self.differs and self.rest_p_value <= LEVEL

        #: The rows against which every row's witness is taken.
        self.reference = self._kernel_sample(np.arange(len(self.after)))
        self.gamma = WITNESS_BANDWIDTH * gamma
        self.witness = witness(self.gamma, values, self.after, self.reference)
        self.change = self.witness.change

        self.rest_size = self._rest_size(kernel_rows, share) if self.rest_differs else 0.0
        self.size = max([self.rest_size, *(each.effect for each in self.leading)]) * self.differs

    @property
    def link(self) -> CorrelationTest | None:
        """The most changed correlation, if that is beyond chance and large enough to notice."""
        if not (self.rest_differs and (test := self._correlations)):
            return None
        layout, places = self.features.layout, list(test.pair)
        names = {layout.names[owner] for owner in layout.owners[places].tolist()}
        moved = [each for each in self.columns if each.changed and each.name in names]
        # A correlation moves with a class's own share, or with a flood of one value, and then says
        # nothing new.
        if any(each.severe or not layout.numeric[places].all() for each in moved):
            return None
        old, new = np.arctanh(np.clip([test.before, test.after], -0.999, 0.999))
        clear = p_value(test.scores) <= LEVEL and abs(new - old) >= NOTABLE_CORRELATION
        return test if clear else None

    @property
    def repeats(self) -> Marginal | None:
        """The test of repeated rows, if one set clearly has more."""
        test = self._repeats
        return test if test and self.rest_differs and test.scores[0] > CLEAR_SCORE else None

    def examples(self, count: int, *, after: bool) -> Ints:
        """Varied rows of one set, of kinds that are clearly rarer in the other."""
        leaning = self.change if after else -self.change
        # Beside a clear finding, rows that only just stand out are noise, or merely made room.
        least = np.clip(BESIDE_THE_LARGEST * np.abs(self.change).max(), STANDS_OUT, BEYOND_DOUBT)
        eligible = (self.after == after) & (leaning >= least) & self.rest_differs
        # At the witness's own bandwidth, rows of one kind would already count as varied.
        wide = self.gamma / WITNESS_BANDWIDTH
        return varied_examples(wide, self.features.values, leaning * eligible, count)

    def nearest(self, row: int) -> int:
        """The nearest row of the other set."""
        return nearest_across(self.features.values, self.after, row)

    def _row_keys(self) -> Ints:
        """Equal for rows that are equal in all but their IDs and the columns that are set aside."""
        keys, pair = row_keys(self.features.values), self.pair
        seen = {*self.features.layout.names, *pair.ids, *(each.name for each in self.set_aside)}
        texts = [column.values for name, column in pair.columns.items() if name not in seen]
        return row_keys(np.column_stack([keys, *texts])) if texts else keys

    def _with_ids(self, changes: list[ColumnChange]) -> list[ColumnChange]:
        """The IDs keep their first test, since rows are shared whatever their IDs are."""
        ids = self.pair.ids
        every = [c for c in changes if c.name not in ids] + [
            c for c in self.columns if c.name in ids
        ]
        return sorted(every, key=lambda each: (-each.effect, each.p_value))

    def _repeat_test(self, rows: Ints, splits: Bools) -> Marginal | None:
        if len(self.features.layout.names) == 1:  # its rows repeat whenever it is rounded
            return None
        return Tally(splits).repeats(self.keys[rows].astype(np.float64))

    def _kernel_sample(self, rows: Ints) -> Ints:
        most = min(MOST_KERNEL_ROWS, MOST_KERNEL_VALUES // len(self.after))
        return self.pair.sample_of(rows, row_width(self.features.values), most)

    def _test_jointly(self, gamma: float, rows: Ints) -> None:
        """The tests that see several columns at once, each with its weight."""
        sample, splits = take(self.features.values, rows), self.pair.splits(rows)
        mmds, changes = zip(
            *(kernel_scores(k * gamma, sample, splits) for k in BANDWIDTHS), strict=True
        )
        self._joint = [(scores, MMD / len(mmds)) for scores in mmds]
        self._joint.append((np.max(changes[1:], axis=0), LOCAL))
        self._correlations = self._correlation_test(sample, splits)
        for test, weight in ((self._correlations, CORRELATIONS), (self._repeats, REPEATS)):
            if test:
                self._joint.append((test.scores, weight))

    def _rest_size(self, rows: Ints, share: float) -> float:
        """Each effect is a least share of rows that would have to change, so the largest holds."""
        effects = [each.effect for each in self.changed]
        effects += [share * each.effect for each in (self.link, self.repeats) if each]
        effects.append(share * self._kernel_effect(rows, alone=not effects))
        # Some row has changed, even where chance could explain the size of every effect.
        return max(*effects, 1 / len(self.after))

    def _kernel_effect(self, rows: Ints, *, alone: bool) -> float:
        """The effect of the witness, taken as one more column. Beside others it must be clear."""
        groups = rows if self.pair.groups is None else self.pair.groups[rows]
        fold = np.random.default_rng(self.pair.options.seed).random(groups.max() + 1)[groups] < 0.5
        sample = take(self.features.values, rows)
        leaning = held_out_witness(self.gamma, sample, self.after[rows], fold)
        test = Tally(self.pair.splits(rows)).numbers(leaning)[0]
        return test.effect if alone or test.scores[0] > CLEAR_SCORE else 0

    def _correlation_test(self, sample: Matrix, splits: Bools) -> CorrelationTest | None:
        layout = self.features.layout
        places = np.flatnonzero(~np.isin(layout.owners, layout.embeddings))
        if sparse.issparse(sample) or not 1 < len(places) <= WIDEST_CORRELATED:
            return None
        test = correlation_test(sample[:, places], layout.owners[places], splits)
        return test and replace(test, pair=tuple(places.take(test.pair).tolist()))

    def _p_value(self, columns: Sequence[ColumnChange]) -> float:
        """Of the joint tests and those of these columns together."""
        scores = [each.scores for each in columns]
        tests = [*self._joint, (np.max(scores, axis=0), COLUMNS)]
        return combined_p_value(*zip(*tests, strict=True))
