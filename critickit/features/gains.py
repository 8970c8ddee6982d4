"""What a column adds to those chosen, and what chance would add. All that is kept is a cache."""

from collections import ChainMap
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any

import numpy as np
from scipy.special import stdtrit

from critickit.core.arrays import Floats
from critickit.features.candidates import Candidates
from critickit.information.estimate import Estimate
from critickit.information.options import EstimateOptions
from critickit.information.screening import GivenChosen, Screening

Chosen = tuple[int, ...]
NULL_DRAWS = 24
#: How often the best of several useless columns may beat the chance level.
FALSE_ALARMS = 0.05


class Gains:
    def __init__(self, candidates: Candidates, options: EstimateOptions) -> None:
        self.candidates, self.options = candidates, options
        self._screening = Screening(
            candidates.columns, candidates.target, candidates.index, options
        )
        self._gains: dict[tuple[Chosen, int], float] = {}
        self._asides: dict[tuple[Chosen, int], float] = {}
        self._nulls: dict[tuple[Chosen, int], Floats] = {}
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
            joint, options = self._screening.joint(column, chosen), self.options
            known[chosen, column] = float(joint.mi(options.ks, options.estimator)[0])
        return known[chosen, column]

    def chance(self, column: int, chosen: Chosen) -> float:
        """The gain that the best of so many useless columns like this one rarely beats.

        Counting so rare an event would take thousands of draws. The null is a mean over many
        rows, and so nearly normal: a few draws give Student's bound on the next one.
        """
        null, among = self._null(column, chosen), len(self.candidates.columns) - len(chosen)
        bound = stdtrit(NULL_DRAWS - 1, 1 - FALSE_ALARMS / among) * np.sqrt(1 + 1 / NULL_DRAWS)
        return max(float(null.mean() + bound * null.std(ddof=1)), 0.0)

    def bias(self, column: int, chosen: Chosen) -> float:
        """What a useless column like this one gets on average. Many classes get a lot."""
        return float(self._null(column, chosen).mean())

    def estimate(self, column: int, chosen: Chosen) -> Estimate:
        """A gain with every row's part in it: the same object until another is asked for."""
        opened = self._opened
        if opened is None or opened[0] != (chosen, column):
            self._opened = opened = (chosen, column), self._screening.estimate(column, chosen)
        return opened[1]

    def too_few_rows(self, chosen: Chosen) -> bool:
        """Whether a typical row's cell is too small for k neighbours beside one more column."""
        spaces = (self._screening.spaces[column] for column in chosen)
        known = reduce(and_, spaces, self._screening.target_space)
        return bool(np.median(known.classmates()) < self.options.k * 2 ** (known.dimensions + 1))

    def _null(self, column: int, chosen: Chosen) -> Floats:
        if (chosen, column) not in self._nulls:
            self._nulls[chosen, column] = self._given(chosen).null(column, NULL_DRAWS)
        return self._nulls[chosen, column]

    def _given(self, chosen: Chosen) -> GivenChosen:
        """Only the latest is kept, since each holds tables of distances."""
        latest = self._latest
        if latest is None or latest[0] != chosen:
            self._latest = latest = chosen, self._screening.given(chosen)
        return latest[1]
