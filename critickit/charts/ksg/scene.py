"""What the panel shows of a whole estimate, whichever point is chosen."""

from functools import cached_property
from typing import Any

import numpy as np

from critickit.charts.ksg.axes import Axis
from critickit.charts.ksg.parts import Content, PartName, framed
from critickit.charts.ksg.rulers import count_ruler, number_ruler
from critickit.core.arrays import Floats, Ints
from critickit.information.estimate import Estimate
from critickit.information.explanation.neighbourhood import Neighbourhood
from critickit.information.explanation.sides import sides_of

#: Beyond this only a sample is drawn, since every click repaints every mark.
MOST_DRAWN = 2000
BACKGROUND_SAMPLE = 1000
MOST_IN_SMALL_CHART = 400
LOCAL_BINS = 30
#: In pixels, for all the small charts, so that their plots line up.
SMALL_LEFT = 50


def thinned(rows: Ints, most: int = MOST_DRAWN) -> Ints:
    """All the rows, or a seeded sample of them."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def background(estimate: Estimate) -> Ints:
    """The rows that are drawn as grey dots."""
    rows = np.arange(len(estimate.problem.index))
    return rows if len(rows) <= MOST_DRAWN else thinned(rows, BACKGROUND_SAMPLE)


def typical_position(estimate: Estimate) -> int:
    """A row to open on: its box is large enough to see, and its value near the estimate."""
    rows, local = background(estimate), estimate.local.mi[0]
    radius = estimate.local.radius[0, rows]
    low, high = np.quantile(radius, [0.85, 0.97], method="nearest")
    rows = rows[(radius >= low) & (radius <= high)]
    return int(estimate.problem.index.positions[rows[np.abs(local[rows] - local.mean()).argmin()]])


class Scene:
    def __init__(self, estimate: Estimate) -> None:
        self.estimate, self.index, self.sides = estimate, estimate.problem.index, sides_of(estimate)
        ranked = estimate.options.scale == "rank"
        self.x = Axis.of(self.sides["x"], ranked, seed=1)
        self.y = Axis.of(self.sides["y"], ranked, seed=2)
        self.local: Floats = estimate.options.in_units(estimate.local.mi[0])
        names = ("n_xz", "n_yz") if "n_z" in estimate.local.counts else ("n_x", "n_y")
        self.counts = {name: estimate.local.counts[name][0] for name in names}
        self.background = background(estimate)
        low, high = self.local.min(), self.local.max()
        self._edges = np.linspace(
            *((low, high) if low < high else (low - 1, low + 1)), LOCAL_BINS + 1
        )

    @property
    def parts(self) -> list[PartName]:
        """Plain counts have no distances."""
        if self.estimate.method == "counts":
            return ["joint", "counts", "histogram"]
        return ["joint", "distances", "counts", "histogram"]

    def content(self) -> Content:
        bins, few = self._bins(self.local), len(self.background) <= 600
        local_title = f"local MI ({self.estimate.options.units})"
        local_ruler = number_ruler(self._edges[0], self._edges[-1], local_title)
        count_x, count_y = (count_ruler(counts, name) for name, counts in self.counts.items())
        return (
            framed("joint", self.x.ruler, self.y.ruler, top=42, right=42)
            | framed("counts", count_x, count_y, left=SMALL_LEFT)
            | framed(
                "histogram",
                local_ruler,
                number_ruler(0, bins["rows"].max(), "rows") | {"format": "~s"},
                left=SMALL_LEFT,
            )
            | Content(
                {
                    "rows": self.rows(self.background),
                    "counts": self.rows(thinned(self.background, MOST_IN_SMALL_CHART)),
                    "x_marginal": self.x.marginal(self.index.positions),
                    "y_marginal": self.y.marginal(self.index.positions),
                    "x_gaps": self.x.lane_of_gaps(),
                    "y_gaps": self.y.lane_of_gaps(),
                    "bins": bins,
                },
                {
                    "shades": np.quantile(self.local[self.background], [0.02, 0.98]).tolist(),
                    "dot_size": 22 if few else 10,
                    "mark_size": 90 if few else 50,
                },
            )
        )

    def marking(self, marked: Ints, span: tuple[float, float] | None, coloured: bool) -> Content:
        """The rows at these positions, and the range of local MI that marked them."""
        rows = self.index.rows_at(marked)
        data = {
            "brushed": self.rows(thinned(rows)),
            "brushed_bins": self._bins(self.local[rows]),
            "brush": {"low": [span[0]], "high": [span[1]]} if span else {},
        }
        return Content(data, {"coloured": coloured})

    def marking_caveat(self, marked: Ints) -> str:
        """Why fewer rows are drawn than are marked, or nothing."""
        kept = len(self.index.rows_at(marked))
        reasons = [f"{len(marked) - kept:,} not in this estimate"] * (kept < len(marked))
        return ", ".join(reasons + [f"a sample of {MOST_DRAWN:,} drawn"] * (kept > MOST_DRAWN))

    def rows(self, rows: Ints) -> dict[str, Any]:
        count_x, count_y = self.counts.values()
        return {
            "position": self.index.positions[rows],
            "x": self.x.places[rows],
            "y": self.y.places[rows],
            "local": self.local[rows],
            "count_x": np.log1p(count_x[rows]),
            "count_y": np.log1p(count_y[rows]),
        }

    def roles(self, around: Neighbourhood, rows: Ints) -> dict[str, Any]:
        return {
            "position": self.index.positions[rows],
            "neighbour": np.isin(rows, around.neighbours),
            "chosen": rows == around.row,
        }

    def positions_between(self, low: float, high: float) -> Ints:
        """Of the rows whose local MI is in this range."""
        return self.index.positions[(self.local >= low) & (self.local <= high)]

    def position_nearest(self, local_mi: float) -> int:
        return int(self.index.positions[np.abs(self.local - local_mi).argmin()])

    def row_at(self, position: int | None) -> int | None:
        rows = self.index.rows_at([] if position is None else [position])
        return int(rows[0]) if rows.size else None

    def step(self, position: int | None, by: int, by_local_mi: bool) -> int:
        """The position ``by`` places further on, stopping at either end."""
        row = self.row_at(position)
        order = self._by_local_mi if by_local_mi else np.arange(len(self.index))
        if row is not None:
            place = int(np.argmax(order == row)) + by
        elif position is None or by_local_mi:
            place = by - 1 if by > 0 else len(order) + by
        else:  # from a dropped row, to the kept rows on either side of it
            place = int(np.searchsorted(self.index.positions, position)) + by - (by > 0)
        return int(self.index.positions[order[np.clip(place, 0, len(order) - 1)]])

    @cached_property
    def _by_local_mi(self) -> Ints:
        return np.argsort(self.local, kind="stable")

    def _bins(self, local: Floats) -> dict[str, Any]:
        low, high = self._edges[:-1], self._edges[1:]
        sizes = np.histogram(local, LOCAL_BINS, (low[0], high[-1]))[0]
        bins = {"low": low, "high": high, "local": (low + high) / 2, "rows": sizes}
        return {name: values[sizes > 0] for name, values in bins.items()}
