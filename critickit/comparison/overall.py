"""The one test of "both come from one distribution", which all the others feed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from critickit.comparison.columns import LEVEL, ColumnChange
from critickit.core.arrays import Bools, Floats, Matrix
from critickit.core.comparison.deals import combined_p_value, share_as_high
from critickit.core.comparison.links import Links, link_test
from critickit.core.comparison.two_sets import mmd_scores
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
