"""Each column's conditional MI with the target, and its chance level. The only state is a cache."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import and_
from typing import Any

import numpy as np
from scipy import stats

from critickit.core.arrays import Floats
from critickit.core.related import Related
from critickit.core.spaces import Space
from critickit.data.columns import MISSING, Column
from critickit.data.related import Relations
from critickit.data.tables import Table
from critickit.features.candidates import Candidates
from critickit.information.estimate import Estimate
from critickit.information.inputs import EstimateOptions, Inputs, check_k
from critickit.information.joint import JointSpace, estimate_all
from critickit.information.limits import HEADROOM, shortfall
from critickit.information.neighbour_cache import NeighbourCache
from critickit.information.sample import Sample, join
from critickit.information.standard_error import degrees_of_freedom
from critickit.information.variables import (
    Variable,
    is_constant,
    is_label,
    spaces_of,
    variable_name,
    with_ratings_as_classes,
)
from critickit.report import Report

Chosen = tuple[int, ...]
#: How often the best of several useless columns may beat the chance level.
FALSE_ALARMS = 0.05
#: Permutations for a chance level. Plain counts are cheap, and their null has a long tail.
NEIGHBOUR_DRAWS, COUNTED_DRAWS = 24, 200
#: In nats. Equal counts give estimates that differ by less, from sums in different orders.
ROUNDING = 1e-12


class Gains:
    """I(column; target | chosen columns) and its chance level, each worked out once, in nats.

    Columns go by place. Every estimate is also conditional on the candidates' strata, if any.
    """

    def __init__(self, candidates: Candidates, options: EstimateOptions) -> None:
        self.candidates, self.options = candidates, options
        self._window = first.window if (first := candidates.dependences[0]) else None
        check_k(options.k, len(candidates.index), self._window)
        # The strata follow the columns, and count as chosen before any other.
        self._columns = [*candidates.columns, *candidates.strata]
        self._strata = tuple(range(len(candidates.columns), len(self._columns)))
        self._target = _variable("y", candidates.target, options)
        self._variables = [_variable("x", column, options) for column in self._columns]
        self._given: dict[Chosen, Variable] = {}
        self._gains: dict[tuple[Chosen, int], float] = {}
        self._chances: dict[tuple[Chosen, int], float] = {}
        self._saturated: dict[tuple[Chosen, int], bool] = {}
        self._opened: tuple[tuple[Chosen, int], Estimate] | None = None
        self._sorted: tuple[Chosen, NeighbourCache | None] = (), None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sorted": ((), None)}

    def knows(self, columns: Sequence[int], chosen: Chosen) -> bool:
        return all((chosen, column) in self._gains for column in columns)

    def of(self, columns: Sequence[int], chosen: Chosen) -> Floats:
        """The gain of each column, as its `estimate` reports it."""
        new = [column for column in columns if (chosen, column) not in self._gains]
        # Sorting the neighbours pays only when several columns share them.
        cache, ks = self._cache(chosen) if len(new) > 1 else None, self.options.ks

        def gain(column: int) -> float:
            joint = replace(self.joint(column, chosen), cache=cache)
            mi = joint.mi(ks, "ksg1")
            return float((mi + shortfall(joint, ks, mi))[0])

        if new:
            found = estimate_all(gain, new, len(self.candidates.index), "Weighing columns")
            self._gains.update(zip([(chosen, column) for column in new], found, strict=True))
        return np.array([self._gains[chosen, column] for column in columns])

    def one(self, column: int, chosen: Chosen) -> float:
        return float(self.of([column], chosen)[0])

    def chance(self, column: int, chosen: Chosen) -> float:
        """The gain that the best of the remaining columns would rarely exceed if all were noise."""
        if (chosen, column) not in self._chances:
            joint, count = self.joint(column, chosen), COUNTED_DRAWS
            if joint.whole.dimensions:
                joint, count = replace(joint, cache=self._cache(chosen)), NEIGHBOUR_DRAWS
            (draws,) = joint.null(self.options.ks, "ksg1", count, self.options.seed)
            # Bonferroni's correction, since any of the columns that are left could win.
            tail = FALSE_ALARMS / (len(self.candidates.columns) - len(chosen))
            self._chances[chosen, column] = _upper_bound(draws, _skewness(draws, joint), tail)
        return self._chances[chosen, column]

    def saturated(self, column: int, chosen: Chosen) -> bool:
        if (chosen, column) not in self._saturated and self.one(column, chosen) > HEADROOM:
            self._saturated[chosen, column] = self._estimate(column, chosen).flags["at_least"][0]
        return bool(self._saturated.get((chosen, column)))

    def estimate(self, column: int, chosen: Chosen) -> Estimate:
        """The full `Estimate` of a gain, with local values. Only the latest is cached."""
        opened = self._opened
        if opened is None or opened[0] != (chosen, column):
            self._opened = opened = (chosen, column), self._estimate(column, chosen)
        return opened[1]

    def joint(self, column: int, chosen: Chosen) -> JointSpace:
        variables = self._sides(column, chosen)
        if any(each.numbers for each in variables):
            y, *given, x = self._spaces([*chosen, column])
            spaces = [x, y, reduce(and_, given)] if given else [x, y]
        else:
            spaces = spaces_of(variables)
        joint = join(variables, spaces, self.candidates.dependences[column])
        # Permuting the candidate leaves y and z to be shared.
        return joint if "x" in joint.permutable else replace(joint, permutable="x")

    def too_few_rows(self, chosen: Chosen) -> bool:
        """Whether a typical row's cell is too small for k neighbours beside one more column."""
        known = reduce(and_, self._spaces(chosen))
        return bool(np.median(known.classmates()) < self.options.k * 2 ** (known.dimensions + 1))

    def _estimate(self, column: int, chosen: Chosen) -> Estimate:
        variables, index = self._sides(column, chosen), self.candidates.index
        columns = {each.argument: each.columns for each in variables}
        inputs = Inputs(columns, Table.of(self._columns, index), Relations(Related(len(index))))
        sample = Sample(variables, self.joint(column, chosen), index, Report(), inputs)
        return Estimate.of(sample, self.options)

    def _spaces(self, places: Sequence[int]) -> list[Space]:
        """The spaces of the target, strata and these columns alone, so no other sways jitter."""
        return spaces_of([self._target, *(self._variables[at] for at in (*self._strata, *places))])

    def _cache(self, chosen: Chosen) -> NeighbourCache | None:
        """The sorted neighbours for ``chosen``. Only the latest is kept: 20 bytes a row pair."""
        latest = self._sorted
        if latest[0] != chosen:
            y, *given = self._spaces(chosen)
            z = reduce(and_, given, Space.empty(len(y)))
            cache = NeighbourCache.if_it_pays(y, z, self._window)
            self._sorted = latest = chosen, cache
        return latest[1]

    def _sides(self, column: int, chosen: Chosen) -> list[Variable]:
        """x, y and, if there are strata or chosen columns, the given variable."""
        if (chosen := self._strata + chosen) and chosen not in self._given:
            self._given[chosen] = self._merged(chosen)
        given = [self._given[chosen]] if chosen else []
        return with_ratings_as_classes([self._variables[column], self._target, *given])

    def _merged(self, chosen: Chosen) -> Variable:
        name = variable_name("given", [self._columns[place] for place in chosen])
        parts = [self._variables[place] for place in chosen]
        parts = [part for part in parts if not part.constant] or parts[:1]
        columns = [column for part in parts for column in part.columns]
        labels = [column for part in parts for column in part.labels]
        markers = {column: marker for part in parts for column, marker in part.markers.items()}
        return Variable("given", name, columns, labels, self.options, markers=markers)


def _variable(argument: str, column: Column, options: EstimateOptions) -> Variable:
    """The column with a missing-value indicator, so that a gap is a class and costs no rows."""
    gaps, parts = column.missing, column.coordinates()
    marker = Column(f"{column.name} is {MISSING}", "boolean", gaps.astype(float))
    if gaps.all() or (gaps.any() and all(is_constant(part.take(~gaps)) for part in parts)):
        return replace(Variable.read(argument, [marker], [marker], options), name=str(column.name))
    markers = {}
    if gaps.any():
        # Rows with a gap meet only each other, so any one of the values can stand in for it.
        middle = [np.nanquantile(part.values, 0.5, method="lower") for part in parts]
        parts = [
            replace(part, values=np.where(gaps, value, part.values))
            for part, value in zip(parts, middle, strict=True)
        ]
        markers = dict.fromkeys(parts, marker)
    labels = parts if len(parts) == 1 and is_label(parts[0], argument, options) else []
    extra = [marker] if markers else []
    variable = Variable.read(argument, parts + extra, labels + extra, options)
    return replace(variable, name=str(column.name), markers=markers)


def _upper_bound(draws: Floats, skewness: float, tail: float) -> float:
    """The value that a new draw exceeds with probability ``tail``, by a shifted gamma fit.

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
    """The skewness of the null, taken from a χ², since a few draws could not measure it."""
    if not joint.whole.dimensions:  # a χ² has a variance of twice its degrees of freedom
        freedom = (2 * len(joint) * draws.std()) ** 2 / 2
        cells = degrees_of_freedom(joint.x, joint.y, joint.z)
        return float(np.sqrt(8 / max(min(freedom, cells), 1)))
    # Each row is a degree of freedom, but those of a variable's commonest class tell nothing new.
    rows = len(joint)
    telling = [
        rows if side.dimensions else rows - np.bincount(side.cells).max()
        for side in (joint.x, joint.y)
    ]
    return float(np.sqrt(8 / min(telling)))
