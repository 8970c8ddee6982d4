"""Many estimates I(column; target | chosen columns), on columns that are prepared once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import and_

import numpy as np

from critickit.core import neighbour_cache
from critickit.core.arrays import Floats
from critickit.core.spaces import Space
from critickit.data.columns import MISSING, Column
from critickit.data.index import SampleIndex
from critickit.information.estimate import Estimate
from critickit.information.joint import JointSpace, each
from critickit.information.options import EstimateOptions, check_k
from critickit.information.sample import Sample, join, notes_on
from critickit.information.variables import (
    Variable,
    counting_ratings,
    is_constant,
    is_label,
    spaces_of,
    variable_name,
)
from critickit.report import Report


class Screening:
    """The columns and the target hold the rows of ``index``. Only the columns may have gaps."""

    def __init__(
        self,
        columns: Sequence[Column],
        target: Column,
        index: SampleIndex,
        options: EstimateOptions,
    ) -> None:
        check_k(options.ks[0], len(index))
        self.index, self.options, self._columns = index, options, list(columns)
        self.target = _variable("y", target, options)
        self.variables = [_variable("x", column, options) for column in columns]
        self._given: dict[tuple[int, ...], Variable] = {}

    def given(self, chosen: Sequence[int]) -> "GivenChosen":
        return GivenChosen(self, chosen)

    def estimate(self, candidate: int, chosen: Sequence[int]) -> Estimate:
        """What ``given(chosen).mi([candidate])`` gives, point by point. No doubt is raised."""
        x, y, *given = variables = self._sides(candidate, chosen)
        joint, report = self.joint(candidate, chosen), Report(notes_on(variables))
        sample = Sample(x, y, given[0] if given else None, joint, self.index, report)
        return Estimate.of(sample, self.options)

    def joint(self, candidate: int, chosen: Sequence[int]) -> JointSpace:
        variables = self._sides(candidate, chosen)
        if any(each.numbers for each in variables):
            y, *given, x = self.spaces([*chosen, candidate])
            spaces = [x, y, reduce(and_, given)] if given else [x, y]
        else:
            spaces = spaces_of(variables)
        # Permuting the candidate leaves y and z to be shared.
        return replace(join(variables, spaces), permuted="x")

    def spaces(self, places: Sequence[int]) -> list[Space]:
        """Of the target and then these columns, so that no other column sways the jitter."""
        return spaces_of([self.target, *(self.variables[place] for place in places)])

    def too_few_rows(self, chosen: Sequence[int]) -> bool:
        """Whether a typical row's cell is too small for k neighbours beside one more column."""
        known = reduce(and_, self.spaces(chosen))
        return bool(np.median(known.classmates()) < self.options.k * 2 ** (known.dimensions + 1))

    def _sides(self, candidate: int, chosen: Sequence[int]) -> list[Variable]:
        """x, y and, if any column is chosen, the given variable."""
        if (key := tuple(chosen)) and key not in self._given:
            self._given[key] = self._merged(chosen)
        given = [self._given[key]] if key else []
        return counting_ratings([self.variables[candidate], self.target, *given])

    def _merged(self, chosen: Sequence[int]) -> Variable:
        name = variable_name("given", [self._columns[place] for place in chosen])
        parts = [self.variables[place] for place in chosen]
        parts = [part for part in parts if not part.constant] or parts[:1]
        columns = [column for part in parts for column in part.columns]
        labels = [column for part in parts for column in part.labels]
        markers = {column: marker for part in parts for column, marker in part.markers.items()}
        return Variable("given", name, columns, labels, self.options, markers=markers)


class GivenChosen:
    """What each column would add to the chosen ones. It may hold 20 bytes for each pair of rows."""

    def __init__(self, screening: Screening, chosen: Sequence[int]) -> None:
        self._screening, self._chosen = screening, list(chosen)
        self._shared = None
        y, *given = screening.spaces(chosen)
        if given and neighbour_cache.suits(z := reduce(and_, given)):
            self._shared = neighbour_cache.NeighbourCache(y, z)

    def mi(self, candidates: Sequence[int]) -> Floats:
        """In nats, one for each candidate."""
        rows = len(self._screening.index)
        gains: Floats = each(self._mi, list(candidates), rows, "Weighing columns")
        return gains

    def null(self, candidate: int, count: int) -> Floats:
        """What a column would get that follows the chosen ones as this does, and adds nothing."""
        options, joint = self._screening.options, self._screening.joint(candidate, self._chosen)
        if (shared := self._cache_for(joint)) is None:
            draws = joint.null(options.ks, options.estimator, count, options.seed)
        else:
            draws = joint.draws(lambda x: shared.mi(x, options.ks), count, options.seed)
        first: Floats = draws[0]
        return first

    def _mi(self, candidate: int) -> float:
        screening, options = self._screening, self._screening.options
        if screening.variables[candidate].constant or screening.target.constant:
            return 0.0
        joint = screening.joint(candidate, self._chosen)
        if shared := self._cache_for(joint):
            return float(shared.mi(joint.x, options.ks)[0])
        return float(joint.mi(options.ks, options.estimator)[0])

    def _cache_for(self, joint: JointSpace) -> neighbour_cache.NeighbourCache | None:
        """Plain counts seek no neighbours."""
        return self._shared if joint.whole.dimensions else None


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
