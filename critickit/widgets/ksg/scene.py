"""What the panel shows of a whole estimate, whichever point is chosen."""

from functools import cached_property
from typing import Any

import numpy as np

from critickit.charts.ksg.assembly import Content
from critickit.core.arrays import Floats, Ints
from critickit.information.estimate import Estimate
from critickit.widgets.ksg.axes import Axis, count_ruler, number_ruler

#: Beyond this only a sample is drawn, since every click repaints every mark.
MOST_DRAWN = 2000
BACKGROUND_SAMPLE = 1000
MOST_IN_SMALL_CHART = 400
LOCAL_BINS = 30


def thinned(rows: Ints, most: int = MOST_DRAWN) -> Ints:
    """All the rows, or a seeded sample of them."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


class Scene:
    def __init__(self, estimate: Estimate) -> None:
        problem, options = estimate.problem, estimate.options
        self.estimate, self.index = estimate, problem.index
        self.x = Axis.of(problem.x, problem.points.x, options.scale, seed=1)
        self.y = Axis.of(problem.y, problem.points.y, options.scale, seed=2)
        self.local: Floats = options.in_units(estimate.local.mi[0])
        self.counts = {name: counts[0] for name, counts in estimate.local.counts.items()}
        rows = np.arange(len(self.index))
        self.background = rows if len(rows) <= MOST_DRAWN else thinned(rows, BACKGROUND_SAMPLE)
        low, high = self.local.min(), self.local.max()
        self._edges = np.linspace(
            *((low, high) if low < high else (low - 1, low + 1)), LOCAL_BINS + 1
        )

    @property
    def parts(self) -> list[str]:
        """Plain counts have no distances and no k."""
        if self.estimate.method == "counts":
            return ["joint", "counts", "histogram"]
        return ["joint", "distances", "counts", "histogram", "curve"]

    def content(self) -> Content:
        bins, rulers = self._bins(self.local), {}
        for side, (name, counts) in zip("xy", self.counts.items(), strict=False):
            rulers[f"counts_{side}"] = count_ruler(counts, name)
        local_title = f"local MI ({self.estimate.options.units})"
        few = len(self.background) <= 600
        return Content(
            {
                "rows": self.rows(self.background),
                "counts": self.rows(thinned(self.background, MOST_IN_SMALL_CHART)),
                "x_marginal": self.x.marginal(self.index.positions),
                "y_marginal": self.y.marginal(self.index.positions),
                "bins": bins,
            },
            {
                **rulers,
                "joint_x": self.x.ruler,
                "joint_y": self.y.ruler,
                "local_x": number_ruler(self._edges[0], self._edges[-1], local_title, ticks=4),
                "local_y": number_ruler(0, bins["rows"].max(), "rows", ticks=2),
                "shades": np.quantile(self.local[self.background], [0.02, 0.98]).tolist(),
                "dot_size": 22 if few else 10,
                "mark_size": 90 if few else 50,
            },
        )

    def brushed(self, rows: Ints, span: tuple[float, float] | None) -> Content:
        brush = {"low": [span[0]], "high": [span[1]]} if span else {}
        bins = self._bins(self.local[rows])
        return Content({"brushed": self.rows(thinned(rows)), "brushed_bins": bins, "brush": brush})

    def rows(self, rows: Ints) -> dict[str, Any]:
        count_x, count_y, *_ = self.counts.values()
        return {
            "position": self.index.positions[rows],
            "x": self.x.places[rows],
            "y": self.y.places[rows],
            "local": self.local[rows],
            "count_x": np.log1p(count_x[rows]),
            "count_y": np.log1p(count_y[rows]),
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

    def typical_position(self) -> int:
        """A row to open on: its box is large enough to see, and its value near the estimate."""
        local, rows = self.estimate.local, self.background
        radius = np.maximum(local.radius_x[0, rows], local.radius_y[0, rows])
        low, high = np.quantile(radius, [0.85, 0.97], method="nearest")
        rows = rows[(radius >= low) & (radius <= high)]
        return int(
            self.index.positions[rows[np.abs(self.local[rows] - self.local.mean()).argmin()]]
        )

    @cached_property
    def _by_local_mi(self) -> Ints:
        return np.argsort(self.local, kind="stable")

    def _bins(self, local: Floats) -> dict[str, Any]:
        low, high = self._edges[:-1], self._edges[1:]
        sizes = np.histogram(local, LOCAL_BINS, (low[0], high[-1]))[0]
        bins = {"low": low, "high": high, "local": (low + high) / 2, "rows": sizes}
        return {name: values[sizes > 0] for name, values in bins.items()}
