"""What a column adds to those chosen, and what chance would add. All that is kept is a cache."""

from collections import ChainMap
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
from critickit.data.index import SampleIndex
from critickit.data.related import Relations
from critickit.data.tables import Table
from critickit.features.candidates import Candidates
from critickit.information import neighbour_cache
from critickit.information.estimate import Estimate
from critickit.information.inputs import EstimateOptions, Inputs, check_k
from critickit.information.joint import JointSpace, each
from critickit.information.limits import HEADROOM, shortfall
from critickit.information.sample import Sample, Treatment, join
from critickit.information.series.dependence import INDEPENDENT, Dependence
from critickit.information.standard_error import degrees_of_freedom
from critickit.information.variables import (
    Variable,
    counting_steps,
    is_constant,
    is_label,
    spaces_of,
    variable_name,
)
from critickit.report import Report

Chosen = tuple[int, ...]
#: How often the best of several useless columns may beat the chance level.
FALSE_ALARMS = 0.05
#: Permutations for a chance level. Plain counts are cheap, and their null has a long tail.
NEIGHBOUR_DRAWS, COUNTED_DRAWS = 24, 200
#: In nats. Equal counts give estimates that differ by less, from sums in different orders.
ROUNDING = 1e-12


class Screening:
    """Many estimates I(column; target | chosen columns), on columns that are prepared once.

    The columns and the target hold the rows of ``index``. Only the columns may have gaps.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        target: Column,
        index: SampleIndex,
        options: EstimateOptions,
        dependences: Sequence[Dependence] = (),
    ) -> None:
        self._dependences = dependences or [INDEPENDENT] * len(columns)
        self._window = self._dependences[0].window
        check_k(options.ks[0], len(index), self._window)
        self.options, self._table = options, Table.of(columns, index)
        self.target = _variable("y", target, options)
        self.variables = [_variable("x", column, options) for column in columns]
        self._given: dict[Chosen, Variable] = {}
        self._latest: tuple[Chosen, neighbour_cache.NeighbourCache | None] = (), None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_latest": ((), None)}

    def mi(self, candidates: Sequence[int], chosen: Chosen) -> Floats:
        """In nats, one for each candidate."""
        shared, options = self._cache(chosen), self.options

        def gain(candidate: int) -> float:
            if self.variables[candidate].constant or self.target.constant:
                return 0.0
            joint = self.joint(candidate, chosen)
            if shared and joint.whole.dimensions:  # plain counts seek no neighbours
                return _gain(joint, options, joint.shared_mi(shared, options.ks))
            return _gain(joint, options, joint.mi(options.ks, options.estimator))

        gains: Floats = each(gain, list(candidates), len(self._table), "Weighing columns")
        return gains

    def null(self, joint: JointSpace, chosen: Chosen, count: int) -> Floats:
        """What a column would get that follows the chosen ones as this x does, and adds nothing."""
        options = self.options
        if joint.whole.dimensions and (shared := self._cache(chosen)):
            copied = joint.for_null
            return joint.draws(
                lambda x: replace(copied, x=x).shared_mi(shared, options.ks), count, options.seed
            ).ravel()
        return joint.null(options.ks, options.estimator, count, options.seed).ravel()

    def sample(self, candidate: int, chosen: Chosen) -> Sample:
        x, y, *given = variables = self._sides(candidate, chosen)
        joint, report = self.joint(candidate, chosen), Report(Treatment.of(variables).notes())
        columns = {each.argument: each.columns for each in variables}
        inputs = Inputs(columns, self._table, Relations(Related(len(self._table))))
        return Sample(x, y, given[0] if given else None, joint, self._table.index, report, inputs)

    def joint(self, candidate: int, chosen: Chosen) -> JointSpace:
        variables = self._sides(candidate, chosen)
        if any(each.numbers for each in variables):
            y, *given, x = self._spaces([*chosen, candidate])
            spaces = [x, y, reduce(and_, given)] if given else [x, y]
        else:
            spaces = spaces_of(variables)
        # Permuting the candidate leaves y and z to be shared.
        joint = replace(join(variables, spaces), permuted="x")
        if not (dependence := self._dependences[candidate]) or variables[0].constant:
            return joint
        return replace(joint, window=self._window, dependence=dependence)

    def too_few_rows(self, chosen: Chosen) -> bool:
        """Whether a typical row's cell is too small for k neighbours beside one more column."""
        known = reduce(and_, self._spaces(chosen))
        return bool(np.median(known.classmates()) < self.options.k * 2 ** (known.dimensions + 1))

    def _spaces(self, places: Sequence[int]) -> list[Space]:
        """Of the target and then these columns, so that no other column sways the jitter."""
        return spaces_of([self.target, *(self.variables[place] for place in places)])

    def _cache(self, chosen: Chosen) -> neighbour_cache.NeighbourCache | None:
        """Only the latest is kept, since it holds 20 bytes for each pair of rows."""
        latest = self._latest
        if latest[0] != chosen:
            y, *given = self._spaces(chosen)
            suits = given and neighbour_cache.suits(z := reduce(and_, given))
            cache = neighbour_cache.NeighbourCache(y, z, self._window) if suits else None
            self._latest = latest = chosen, cache
        return latest[1]

    def _sides(self, candidate: int, chosen: Chosen) -> list[Variable]:
        """x, y and, if any column is chosen, the given variable."""
        if chosen and chosen not in self._given:
            self._given[chosen] = self._merged(chosen)
        given = [self._given[chosen]] if chosen else []
        return counting_steps([self.variables[candidate], self.target, *given])

    def _merged(self, chosen: Chosen) -> Variable:
        name = variable_name("given", [self._table.columns[place] for place in chosen])
        parts = [self.variables[place] for place in chosen]
        parts = [part for part in parts if not part.constant] or parts[:1]
        columns = [column for part in parts for column in part.columns]
        labels = [column for part in parts for column in part.labels]
        markers = {column: marker for part in parts for column, marker in part.markers.items()}
        return Variable("given", name, columns, labels, self.options, markers=markers)


def _gain(joint: JointSpace, options: EstimateOptions, mi: Floats) -> float:
    """The figure that an `Estimate` reports."""
    return float((mi + shortfall(joint, options.ks, mi))[0])


def _variable(argument: str, column: Column, options: EstimateOptions) -> Variable:
    """A gap is a class of its own, and so costs no rows."""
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


class Gains:
    def __init__(self, candidates: Candidates, options: EstimateOptions) -> None:
        self.candidates, self.options = candidates, options
        self.screening = Screening(
            candidates.columns, candidates.target, candidates.index, options, candidates.dependences
        )
        self._gains: dict[tuple[Chosen, int], float] = {}
        self._asides: dict[tuple[Chosen, int], float] = {}
        self._chances: dict[tuple[Chosen, int], float] = {}
        self._saturated: dict[tuple[Chosen, int], bool] = {}
        self._opened: tuple[tuple[Chosen, int], Estimate] | None = None

    def knows(self, columns: Sequence[int], chosen: Chosen) -> bool:
        return all((chosen, column) in self._gains for column in columns)

    def of(self, columns: Sequence[int], chosen: Chosen) -> Floats:
        """I(column; target | chosen) for each column, in nats."""
        if new := [column for column in columns if (chosen, column) not in self._gains]:
            found = self.screening.mi(new, chosen).tolist()
            self._gains.update(zip([(chosen, column) for column in new], found, strict=True))
        return np.array([self._gains[chosen, column] for column in columns])

    def one(self, column: int, chosen: Chosen) -> float:
        """The same for one column, without the tables that pay only when many share them."""
        known = ChainMap(self._asides, self._gains)  # so that no step's bits depend on this
        if (chosen, column) not in known:
            joint, options = self.screening.joint(column, chosen), self.options
            known[chosen, column] = _gain(joint, options, joint.mi(options.ks, options.estimator))
        return known[chosen, column]

    def saturated(self, column: int, chosen: Chosen) -> bool:
        if (chosen, column) not in self._saturated and self.one(column, chosen) > HEADROOM:
            estimate = Estimate.of(self.screening.sample(column, chosen), self.options)
            self._saturated[chosen, column] = bool(estimate.flags["at_least"][0])
        return self._saturated.get((chosen, column), False)

    def estimate(self, column: int, chosen: Chosen) -> Estimate:
        """A gain with every row's part in it: the same object until another is asked for."""
        opened = self._opened
        if opened is None or opened[0] != (chosen, column):
            estimate = Estimate.of(self.screening.sample(column, chosen), self.options)
            self._opened = opened = (chosen, column), estimate
        return opened[1]

    def chance(self, column: int, chosen: Chosen) -> float:
        """What useless columns like this one rarely beat, where as many compete as are left."""
        if (chosen, column) not in self._chances:
            joint = self.screening.joint(column, chosen)
            count = NEIGHBOUR_DRAWS if joint.whole.dimensions else COUNTED_DRAWS
            draws = self.screening.null(joint, chosen, count)
            # Bonferroni's correction, since any of the columns that are left could win.
            tail = FALSE_ALARMS / (len(self.candidates.columns) - len(chosen))
            self._chances[chosen, column] = _upper_bound(draws, _skewness(draws, joint), tail)
        return self._chances[chosen, column]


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
