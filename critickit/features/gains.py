"""What a column adds to those chosen, and what chance would add. All that is kept is a cache."""

from collections import ChainMap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from critickit.core.arrays import Floats
from critickit.features.candidates import Candidates
from critickit.information.estimate import Estimate
from critickit.information.explanation.words import under_independence
from critickit.information.joint import JointSpace
from critickit.information.options import EstimateOptions
from critickit.information.screening import GivenChosen, Screening

Chosen = tuple[int, ...]
#: How often the best of several useless columns may beat the chance level.
FALSE_ALARMS = 0.05
#: Permutations for a chance level. Plain counts are cheap, and their null has a long tail.
NEIGHBOUR_DRAWS, COUNTED_DRAWS = 24, 200
#: In nats. Equal counts give estimates that differ by less, from sums in different orders.
ROUNDING = 1e-12


class Null(NamedTuple):
    """What a useless column gets: on average, and at most but for a rare accident."""

    mean: float
    level: float


class Gains:
    def __init__(self, candidates: Candidates, options: EstimateOptions) -> None:
        self.candidates, self.options = candidates, options
        self.screening = Screening(candidates.columns, candidates.target, candidates.index, options)
        self._gains: dict[tuple[Chosen, int], float] = {}
        self._asides: dict[tuple[Chosen, int], float] = {}
        self._nulls: dict[tuple[Chosen, int], Null] = {}
        self._latest: tuple[Chosen, GivenChosen] | None = None
        self._opened: tuple[tuple[Chosen, int], Estimate] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_latest": None}

    def knows(self, columns: Sequence[int], chosen: Chosen) -> bool:
        return all((chosen, column) in self._gains for column in columns)

    def of(self, columns: Sequence[int], chosen: Chosen) -> Floats:
        """I(column; target | chosen) for each column, in nats."""
        if new := [column for column in columns if (chosen, column) not in self._gains]:
            found = self._given(chosen).mi(new).tolist()
            self._gains.update(zip([(chosen, column) for column in new], found, strict=True))
        return np.array([self._gains[chosen, column] for column in columns])

    def one(self, column: int, chosen: Chosen) -> float:
        """The same for one column, without the tables that pay only when many share them."""
        known = ChainMap(self._asides, self._gains)  # so that no step's bits depend on this
        if (chosen, column) not in known:
            joint, options = self.screening.joint(column, chosen), self.options
            known[chosen, column] = float(joint.mi(options.ks, options.estimator)[0])
        return known[chosen, column]

    def net(self, column: int, chosen: Chosen) -> float:
        """Less the bias of plain counts, which grows with every class that is given."""
        bias, _ = under_independence(self.screening.joint(column, chosen), self.options.k)
        return self.one(column, chosen) - bias

    def chance(self, column: int, chosen: Chosen) -> float:
        """The gain that the best of so many useless columns like this one rarely beats."""
        return self._null(column, chosen).level

    def bias(self, column: int, chosen: Chosen) -> float:
        """What a useless column like this one gets on average. Many classes get a lot."""
        return self._null(column, chosen).mean

    def estimate(self, column: int, chosen: Chosen) -> Estimate:
        """A gain with every row's part in it: the same object until another is asked for."""
        opened = self._opened
        if opened is None or opened[0] != (chosen, column):
            self._opened = opened = (chosen, column), self.screening.estimate(column, chosen)
        return opened[1]

    def _null(self, column: int, chosen: Chosen) -> Null:
        if (chosen, column) not in self._nulls:
            joint = self.screening.joint(column, chosen)
            count = NEIGHBOUR_DRAWS if joint.whole.dimensions else COUNTED_DRAWS
            draws = self._given(chosen).null(column, count)
            # Bonferroni's correction, since any of the columns that are left could win.
            tail = FALSE_ALARMS / (len(self.candidates.columns) - len(chosen))
            level = _upper_bound(draws, _skewness(draws, joint), tail)
            self._nulls[chosen, column] = Null(float(draws.mean()), level)
        return self._nulls[chosen, column]

    def _given(self, chosen: Chosen) -> GivenChosen:
        """Only the latest is kept, since each holds tables of distances."""
        latest = self._latest
        if latest is None or latest[0] != chosen:
            self._latest = latest = chosen, self.screening.given(chosen)
        return latest[1]


def _upper_bound(draws: Floats, skewness: float, tail: float) -> float:
    """What one more draw exceeds with probability ``tail``, by a shifted gamma distribution.

    Counting so rare an event would take thousands of draws. Student's prediction bound allows
    for having few, and the gamma (Pearson's type III) bends that bound by the skewness.
    """
    count = len(draws)
    student = stats.t.isf(tail, count - 1) * np.sqrt(1 + 1 / count)
    fitted = stats.pearson3.isf(stats.norm.sf(student), skewness) * draws.std(ddof=1) + draws.mean()
    # Between rare classes the null takes a few values only, which no smooth tail follows.
    seen = np.quantile(draws, 1 - tail, method="higher")
    return float(max(fitted, seen + ROUNDING, 0.0))


def _skewness(draws: Floats, joint: JointSpace) -> float:
    """Of the null, which is like χ². A few draws could not measure it."""
    if not joint.whole.dimensions:  # plain counts: a gamma that starts at 0
        return float(2 * draws.std() / max(draws.mean(), ROUNDING))
    # Each row is a degree of freedom, but those of a variable's commonest class tell nothing new.
    rows = len(joint)
    telling = [
        rows if side.dimensions else rows - np.bincount(side.cells).max()
        for side in (joint.x, joint.y)
    ]
    return float(np.sqrt(8 / min(telling)))
