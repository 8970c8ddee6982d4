"""One comparison: its tests and its witness, which the result and the widget both read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from critickit.arguments import one_of, whole_number
from critickit.comparison.columns import LEVEL, ColumnChange, ColumnTests
from critickit.comparison.pairs import read_pair
from critickit.core.arrays import Bools, Floats, Ints, Matrix
from critickit.core.blocks import row_width, take
from critickit.core.comparison.correlation_test import Links, link_test
from critickit.core.comparison.marginals import Tally
from critickit.core.comparison.mmd import (
    balanced_sample,
    mmd_scores,
    nearest_across,
    varied_examples,
    witness,
)
from critickit.core.comparison.permutation import combined_p_value, deal, share_as_high
from critickit.core.kernels import RBF
from critickit.data.features import Features
from critickit.data.layouts import Layout

#: Times the default γ.
BANDWIDTHS = (1, 4, 16)
#: How the chance of a false alarm is shared out among the kinds of test.
COLUMNS, KERNELS, LINKS = 0.5, 0.2, 0.3
WIDEST_LINKED = 1024
#: On Fisher's scale, where 0 to 0.2 is as far as 0.95 to 0.97. Less is not worth a sentence.
NOTABLE_LINK = 0.2


@dataclass(frozen=True, eq=False)
class JointTests:
    """The tests that see several columns at once."""

    kernels: list[Floats]
    links: Links | None

    @classmethod
    def run(cls, gamma: float, sample: Matrix, layout: Layout, deals: Bools) -> "JointTests":
        kernels = [mmd_scores(times * gamma, sample, deals) for times in BANDWIDTHS]
        linked = np.flatnonzero(~np.isin(layout.owners, layout.embeddings))
        if sparse.issparse(sample) or not 1 < len(linked) <= WIDEST_LINKED:
            return cls(kernels, None)
        links = link_test(sample[:, linked], layout.owners[linked], deals)
        return cls(kernels, links and replace(links, pair=tuple(linked.take(links.pair).tolist())))

    def changed_link(self, layout: Layout, changed: Sequence[ColumnChange]) -> Links | None:
        """The most changed link, if that is both beyond chance and large enough to notice."""
        if (links := self.links) is None:
            return None
        places = list(links.pair)
        names = {layout.names[owner] for owner in layout.owners[places].tolist()}
        # The correlation of a class moves with the columns' own shares, and then says nothing new.
        if not layout.numeric[places].all() and any(each.name in names for each in changed):
            return None
        old, new = np.arctanh(np.clip([links.before, links.after], -0.999, 0.999))
        clear = share_as_high(links.scores, links.scores[:1])[0] <= LEVEL
        return links if clear and abs(new - old) >= NOTABLE_LINK else None

    def p_value(self, columns: Sequence[ColumnChange]) -> float:
        """Of these tests and those of the columns together."""
        tests = [(scores, KERNELS / len(self.kernels)) for scores in self.kernels]
        if self.links:
            tests.append((self.links.scores, LINKS))
        if columns:
            tests.append((np.max([each.scores for each in columns], axis=0), COLUMNS))
        return combined_p_value(*zip(*tests, strict=True))


#: Times the default γ.
WITNESS_BANDWIDTH = 4
#: A row whose change is at least this far from zero stands out from chance.
STANDS_OUT, BEYOND_DOUBT = 3, 5
BESIDE_THE_LARGEST = 0.6
PROBE_ROWS = 300

#: The tests use samples of at most so many rows, and fewer where that would cost too much.
MOST_KERNEL_ROWS, MOST_COLUMN_ROWS, FEWEST_ROWS = 10_000, 100_000, 2000
VALUES_PER_SAMPLE = 2**22
MOST_DEALT = 2**25
MOST_KERNEL_VALUES = 6 * 10**9


@dataclass(frozen=True)
class ComparisonOptions:
    features: Any = None
    scale: str | None = "auto"
    permutations: int = 199
    seed: int = 0

    def __post_init__(self) -> None:
        one_of("scale", self.scale, ("auto", "std", None))
        whole_number("permutations", self.permutations, 19, 9999)  # 19 can just reach p = 0.05
        whole_number("seed", self.seed)


class Comparison:
    """Rows count those of ``before`` and then those of ``after``. None is ever dropped."""

    def __init__(self, before: Any, after: Any, options: ComparisonOptions) -> None:
        self.options, pair = options, read_pair(before, after, options.features, options.scale)
        self.after: Bools = pair.after
        rows = self._sample(pair.width, MOST_COLUMN_ROWS)
        self.columns = ColumnTests(pair, rows, options.permutations, options.seed)

        separating = [each for each in self.columns.changes if each.separates]
        without = {each.name for each in separating if options.features is None}
        self.features: Features = pair.features(without)
        values, layout = self.features.values, self.features.layout
        #: The columns that tell the sets apart by themselves, and that the kernel does not see.
        self.set_aside = [each for each in separating if each.name not in layout.names]
        rest = [each for each in self.columns.changes if each not in self.set_aside]
        self.changed: list[ColumnChange] = [each for each in rest if each.changed]

        #: The rows of the kernel's tests, against which every row's witness is taken.
        most = min(MOST_KERNEL_ROWS, MOST_KERNEL_VALUES // len(self.after))
        self.reference = self._sample(row_width(values), most)
        probe = take(values, balanced_sample(self.after, PROBE_ROWS, options.seed))
        gamma = RBF().resolve(probe).gamma or 1.0
        sample = take(values, self.reference)
        joint = JointTests.run(gamma, sample, layout, self._deals(self.reference))
        self.p_value = joint.p_value(self.columns.changes)
        #: The same without the columns that are set aside.
        self.rest_p_value = joint.p_value(rest)
        self.link = joint.changed_link(layout, self.changed) if self.differs else None

        self.gamma = WITNESS_BANDWIDTH * gamma
        self.witness = witness(self.gamma, values, self.after, self.reference)
        self.change = self.witness.change
        #: The least share of rows that would have to change. The change counts as one more column.
        self.size = max(
            Tally(self._deals(rows)).numbers(self.change[rows]).effect,
            max((each.effect for each in self.changed), default=0),
        )

    @property
    def differs(self) -> bool:
        """Whether the sets differ in more than the columns that are set aside."""
        return self.rest_p_value <= LEVEL

    def examples(self, count: int, *, after: bool) -> Ints:
        """Varied rows of one set, of kinds that are clearly rarer in the other."""
        leaning = self.change if after else -self.change
        # Beside a clear finding, rows that only just stand out are noise, or merely made room.
        least = np.clip(BESIDE_THE_LARGEST * np.abs(self.change).max(), STANDS_OUT, BEYOND_DOUBT)
        eligible = (self.after == after) & (leaning >= least) & self.differs
        # At the witness's own bandwidth, rows of one kind would already count as varied.
        wide = self.gamma / WITNESS_BANDWIDTH
        return varied_examples(wide, self.features.values, leaning * eligible, count)

    def nearest(self, row: int) -> int:
        """The nearest row of the other set."""
        return nearest_across(self.features.values, self.after, row)

    def _sample(self, width: int, most: int) -> Ints:
        affordable = min(VALUES_PER_SAMPLE // width, MOST_DEALT // self.options.permutations, most)
        return balanced_sample(self.after, max(affordable, FEWEST_ROWS), self.options.seed)

    def _deals(self, rows: Ints) -> Bools:
        return deal(self.after[rows], self.options.permutations, self.options.seed)
