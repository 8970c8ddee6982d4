"""Where each row falls along an axis of the joint scatter."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from critickit.charts.ksg.rulers import Ruler, named_ruler
from critickit.charts.ksg.units import rank_ruler, value_ruler
from critickit.core.arrays import Bools, Floats, Ints
from critickit.data.columns import Column
from critickit.information.explanation.sides import Side, gaps_in, own_columns
from critickit.information.variables import Variable

BINS = 24
LANE = 0.42  # half the width of a class's lane; lanes are 1 apart
MOST_LANES_NAMED = 20
#: The lane for rows without a value, as a share of the rest of the axis.
GAP_LANE = 0.16


@dataclass(frozen=True, eq=False)
class Axis:
    places: Floats
    ruler: Ruler
    #: The length on the axis of one of the side's plain units, or None for lanes of classes.
    unit: float | None
    #: What ``places`` gives away, such as "the rank in height".
    holds: str

    @classmethod
    def of(cls, side: Side, ranked: bool, seed: int) -> "Axis":
        """Of several columns, it shows the first that holds numbers."""
        variable, random = side.variable, np.random.default_rng(seed)
        if not variable.numbers:
            return cls._by_class(variable, random)
        column, count = variable.numbers[0], len(own_columns(variable))
        title = f"{column.name} (one of {count:,} columns)" if count > 1 else str(column.name)
        if ranked and side.has_numbers:
            # Drawn by rank, so that the box is the one that was measured.
            axis = cls(side.plain[:, 0], rank_ruler(column, title), 1, f"the rank in {column.name}")
        else:
            ruler, unit = value_ruler(column, title)
            axis = cls(column.values * unit, ruler, unit, f"the value of {column.name}")
        gaps = gaps_in(variable, column)
        return axis._with_lane(gaps, random) if gaps.any() else axis

    @classmethod
    def _by_class(cls, variable: Variable, random: np.random.Generator) -> "Axis":
        columns, classes, title = variable.columns, variable.classes, variable.name
        first_rows = np.unique(classes, return_index=True)[1]
        order = np.lexsort([_sort_key(column, first_rows) for column in reversed(columns)])
        ticks = np.arange(0, len(order), math.ceil(len(order) / MOST_LANES_NAMED))
        labels = [
            ", ".join(column.text(column.values[row]) for column in columns)
            for row in first_rows[order[ticks]]
        ]
        if len(ticks) < len(order):
            title += f" ({len(order):,} classes, some named)"
        places = np.argsort(order)[classes] + random.uniform(-0.8, 0.8, len(classes)) * LANE
        ruler = named_ruler((-0.5, len(order) - 0.5), ticks, labels, title)
        return cls(places, ruler, None, f"the class of {variable.name}")

    def _with_lane(self, gaps: Bools, random: np.random.Generator) -> "Axis":
        least, high = self.ruler["domain"]
        width, ruler = GAP_LANE * (high - least), self.ruler.copy()
        ruler["domain"], ruler["room"] = [least - width, high], max(ruler["room"], 46)
        in_lane = least - width * random.uniform(0.15, 0.85, len(gaps))
        return replace(self, places=np.where(gaps, in_lane, self.places), ruler=ruler)

    def lane_of_gaps(self) -> dict[str, list[float]]:
        low, high = self.ruler["domain"][0], self.ruler["least"]
        return {"low": [low], "high": [high], "middle": [(low + high) / 2]} if low < high else {}

    def strip(self, row: int, reach: float) -> tuple[float, float]:
        """Around a row, by a reach in the side's plain units. Cut off where the axis ends."""
        centre, (low, high), least = self.places[row], self.ruler["domain"], self.ruler["least"]
        if self.unit is None:
            return round(centre) - LANE, round(centre) + LANE
        if centre < least:
            return low, least
        return max(least, centre - reach * self.unit), min(high, centre + reach * self.unit)

    def marginal(self, positions: Ints) -> dict[str, Any]:
        """A histogram, with a row in each bar for a click to choose."""
        if self.unit is None:
            low = np.arange(round(self.places.max()) + 1) - LANE
            high = low + 2 * LANE
        else:
            start, least = self.ruler["domain"][0], self.ruler["least"]
            edges = np.linspace(
                self.places[self.places >= least].min(), self.places.max(), BINS + 1
            )
            low, high = np.r_[start, edges[:-1]], np.r_[least, edges[1:]]
        bins = np.searchsorted(low, self.places, "right") - 1
        sizes = np.bincount(bins, minlength=len(low))
        member = np.zeros(len(low), np.intp)
        member[bins] = positions
        bars = {"low": low, "high": high, "height": sizes / sizes.max(), "position": member}
        return {name: values[sizes > 0] for name, values in bars.items()}


def _sort_key(column: Column, rows: Ints) -> Any:
    """Classes stand in the order of their names, or of their values where those are numbers."""
    values = column.values[rows]
    if not column.has_levels:
        return values
    names = pd.Index(column.levels, tupleize_cols=False)
    ordered = names if pd.api.types.is_numeric_dtype(names) else names.astype(str)
    return ordered.argsort().argsort()[values.astype(np.intp)]
