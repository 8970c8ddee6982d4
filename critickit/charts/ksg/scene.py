"""The datasets that fill the panel's charts: all the rows, the chosen one, and the effect of k."""

from dataclasses import replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from critickit.charts.ksg.axes import (
    BLANK_RULER,
    MOST_LANES_NAMED,
    Axis,
    Ruler,
    count_ruler,
    named_ruler,
    number_ruler,
)
from critickit.charts.ksg.layers import Content, PartName, box, framed
from critickit.core.arrays import Floats, Ints
from critickit.core.blocks import seeded_rows
from critickit.core.spaces import rows_by_class
from critickit.information.estimate import Estimate
from critickit.information.explanation.curve import KS, Curve, estimators
from critickit.information.explanation.neighbourhood import Neighbourhood, Strip, sides_of
from critickit.information.explanation.words import Words, explanation

#: Beyond this only a sample is drawn, since every click repaints every mark.
MOST_DRAWN = 2000
BACKGROUND_SAMPLE = 1000
MOST_LARGE_DOTS = 600
FEWEST_IN_LANE = 30
MOST_IN_SMALL_CHART = 400
LOCAL_BINS = 30
#: In pixels, for all the small charts, so that their plots line up.
SMALL_LEFT = 50


def thinned(rows: Ints, most: int = MOST_DRAWN) -> Ints:
    """All the rows, or a seeded sample of them."""
    sample: Ints = rows[seeded_rows(len(rows), most, seed=0)]
    return sample


def background(estimate: Estimate) -> Ints:
    """The rows that are drawn as grey dots. A rare class keeps enough to be seen in its lane."""
    sample = estimate.sample
    rows = np.arange(len(sample.index))
    if len(rows) <= MOST_DRAWN:
        return rows
    drawn = thinned(rows, BACKGROUND_SAMPLE)
    for side in (sample.x, sample.y):
        if side.discrete and len(lanes := rows_by_class(side.classes)) <= MOST_LANES_NAMED:
            rare = [each for each in lanes if np.isin(drawn, each).sum() < FEWEST_IN_LANE]
            drawn = reduce(np.union1d, (thinned(each, FEWEST_IN_LANE) for each in rare), drawn)
    return drawn


def typical_position(estimate: Estimate) -> int:
    """A row to open on: its box is large enough to see, and its value near the estimate."""
    rows, local = background(estimate), estimate.local.mi[0]
    radius = estimate.local.radius[0, rows]
    low, high = np.quantile(radius, [0.85, 0.97], method="nearest")
    rows = rows[(radius >= low) & (radius <= high)]
    return int(estimate.sample.index.positions[rows[np.abs(local[rows] - local.mean()).argmin()]])


class Scene:
    """An estimate as the charts draw it. Its methods give datasets, and find rows by gesture."""

    def __init__(self, estimate: Estimate) -> None:
        self.estimate, self.index, self.sides = estimate, estimate.sample.index, sides_of(estimate)
        scaling = estimate.options.scaling
        self.x = Axis.of(self.sides["x"], scaling, seed=1)
        self.y = Axis.of(self.sides["y"], scaling, seed=2)
        self.local: Floats = estimate.options.in_units(estimate.local.mi[0])
        names = ("n_xz", "n_yz") if "n_z" in estimate.local.counts else ("n_x", "n_y")
        self.counts = {name: estimate.local.counts[name][0] for name in names}
        self.background = background(estimate)
        low, high = self.local.min(), self.local.max()
        low, high = (low, high) if low < high else (low - 1, low + 1)
        self._edges = np.linspace(low, high, LOCAL_BINS + 1)

    @property
    def parts(self) -> list[PartName]:
        """The charts to show. An estimate from plain counts has no chart of distances."""
        if self.estimate.method == "counts":
            return ["joint", "counts", "histogram"]
        return ["joint", "distances", "counts", "histogram"]

    def content(self) -> Content:
        """The datasets and signals that do not depend on which rows are chosen or marked."""
        bins, few = self._bins(self.local), len(self.background) <= MOST_LARGE_DOTS
        local_title = f"local MI ({self.estimate.options.units})"
        local_ruler = number_ruler(self._edges[0], self._edges[-1], local_title)
        count_x, count_y = (count_ruler(counts, name) for name, counts in self.counts.items())
        rows_ruler = replace(number_ruler(0, bins["rows"].max(), "rows"), format="~s")
        data = {
            "rows": self.rows(self.background),
            "counts": self.rows(thinned(self.background, MOST_IN_SMALL_CHART)),
            "x_marginal": self.x.marginal(self.index.positions),
            "y_marginal": self.y.marginal(self.index.positions),
            "x_gaps": self.x.lane_of_gaps(),
            "y_gaps": self.y.lane_of_gaps(),
            "bins": bins,
        }
        signals = {
            "shades": np.quantile(self.local[self.background], [0.02, 0.98]).tolist(),
            "dot_size": 22 if few else 10,
            "mark_size": 90 if few else 50,
        }
        return (
            Content(data, signals)
            | framed("joint", self.x.ruler, self.y.ruler, top=42, right=42)
            | framed("counts", count_x, count_y, left=SMALL_LEFT)
            | framed("histogram", local_ruler, rows_ruler, left=SMALL_LEFT)
        )

    def marking(self, marked: Ints, span: tuple[float, float] | None, coloured: bool) -> Content:
        """The datasets for the marked rows, and for the range of local MI that marked them."""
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
        """The positions of the rows whose local MI is in this range."""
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


# The close-up: the rows around the chosen one, by their distances from it in x and in y.

#: The close-up reaches this many times as far as the box.
ZOOM = 2.4
MOST_NEAR = 400
#: A longer name gives way to the variable's letter in the titles.
LONGEST_NAME = 14
#: In pixels. Fixed, so that the plot keeps its size from one point to the next.
LEFT = 58
#: The places of the row's own class, the strip's edge, and the other classes.
SAME, EDGE, OTHER = 0.2, 0.4, 0.75
UNITS = {"normal": " (normal scores)", "std": " (s.d.)", "rank": " (share of rows)", None: ""}

NO_CLOSE_UP = framed("distances", BLANK_RULER, BLANK_RULER, left=LEFT) | Content(
    {"near": {}, "near_box": {}}
)


def _close_up(scene: Scene, around: Neighbourhood, marked: Ints) -> tuple[Content, bool]:
    """The close-up's content, and whether every row in its reach is drawn."""
    if "distances" not in scene.parts:
        return NO_CLOSE_UP, True
    strips = [around.strips["x"], around.strips["y"]]
    # A box without size would show nothing but jitter.
    reach = ZOOM * (max(strip.reach for strip in strips) or max(map(_to_next_value, strips)) or 1)
    within = [strip.distances <= reach for strip in strips if strip.side.has_numbers]
    near = np.flatnonzero(
        np.logical_and.reduce([around.counted.get("in_z", around.others), *within])
    )
    rows = np.union1d(thinned(near, MOST_NEAR), np.append(around.neighbours, around.row))

    marks: dict[str, Any] = {role: counted[rows] for role, counted in around.counted.items()}
    marks |= scene.roles(around, rows) | {"brushed": np.isin(scene.index.positions[rows], marked)}
    rulers: list[Ruler] = []
    for letter, axis, strip in zip("xy", (scene.x, scene.y), strips, strict=True):
        variable = strip.side.variable
        name = variable.name if len(variable.name) <= LONGEST_NAME else letter
        if strip.side.has_numbers:
            marks[letter] = strip.side.apart(around.row, rows)
            title = f"|Δ {name}|{UNITS[scene.estimate.options.scaling]}"
            rulers.append(number_ruler(0, reach, title, brief=True))
        else:
            marks[letter] = _by_class(axis, strip, rows)
            rulers.append(named_ruler((0, 1), [SAME, OTHER], ["same", "other"], f"class of {name}"))
    edges = box(*((0, strip.reach if strip.side.has_numbers else EDGE) for strip in strips))
    content = framed("distances", *rulers, left=LEFT) | Content({"near": marks, "near_box": edges})
    return content, len(near) <= MOST_NEAR


def _by_class(axis: Axis, strip: Strip, rows: Ints) -> Floats:
    """Place rows at "same" or "other", jittered as in their lanes so that they can be counted."""
    spread = axis.places[rows] - np.rint(axis.places[rows])
    places: Floats = np.where(strip.inside[rows], SAME, OTHER) + EDGE * spread
    return places


def _to_next_value(strip: Strip) -> float:
    """The distance to the nearest value that truly differs, or 0 if there is none."""
    differing = strip.distances[np.isfinite(strip.distances) & (strip.distances > strip.side.blur)]
    return float(differing.min()) if differing.size else 0.0


# The chosen row's strips, neighbours and counted rows.

NO_POINT = NO_CLOSE_UP | Content({name: {} for name in ("box", "marks", "chosen")})


def shown_point(scene: Scene, position: int | None, marked: Ints) -> tuple[Content, Words | None]:
    """The row at this position, drawn and in words. ``marked`` holds positions too."""
    if (row := scene.row_at(position)) is None:
        return NO_POINT, None
    around = Neighbourhood(scene.estimate, scene.sides, row)
    strips, all_counted = _among_all_rows(scene, around)
    near, all_near = _close_up(scene, around, marked)
    words = explanation(around)
    if not (all_counted and all_near):
        where = "the close-up’s" if all_counted else "the counted"
        words["remarks"].append(f"Only a sample of {where} rows is drawn; the counts are exact.")
    return strips | near, words


def _among_all_rows(scene: Scene, around: Neighbourhood) -> tuple[Content, bool]:
    """The strips and marks in the joint scatter, and whether every counted row is drawn."""
    row = around.row
    counted = {role: np.flatnonzero(rows) for role, rows in around.counted.items()}
    counted.pop("in_both", None)  # the two lozenges cross on these
    drawn = {role: thinned(rows) for role, rows in counted.items()}
    rows = np.unique(np.concatenate([*drawn.values(), around.neighbours, [row]]))
    marks = {
        "x": scene.x.places[rows],
        "y": scene.y.places[rows],
        **{role: np.isin(rows, each) for role, each in drawn.items()},
        **scene.roles(around, rows),
    }
    edges = box(_span(scene.x, around.strips["x"], row), _span(scene.y, around.strips["y"], row))
    content = Content(
        {"box": edges, "marks": marks, "chosen": scene.rows(np.array([row]))},
        {"edge_dashes": [] if around.edge_counts else [4, 3]},
    )
    return content, all(len(drawn[role]) == len(counted[role]) for role in counted)


def _span(axis: Axis, strip: Strip, row: int) -> tuple[float, float]:
    return axis.strip(row, strip.reach / strip.side.gain[row, 0] if strip.side.has_numbers else 0)


def curve_content(curve: Curve, estimate: Estimate) -> Content:
    """The data for the chart of MI against k. With no line yet, it offers the usual ks to click."""
    options, points = estimate.options, sorted(curve.points.items())

    def column(name: str) -> np.ndarray:
        return np.array([options.in_units(found.get(name, np.nan)) for _, found in points])

    mi, error = column("mi"), column("std_error")
    heights = {"mi": mi, "low": mi - error, "high": mi + error}
    heights |= {name: column(name) for name in ("null_low", "null_high")}
    ks = [k for (_, k), _ in points]
    line = {"k": ks, "place": np.log(ks), "estimator": [name for (name, _), _ in points]}

    offered = sorted({*ks, *(() if curve.has_line else KS)})
    domain = (np.log(offered[0]) - 0.15, np.log(offered[-1]) + 0.15)
    across = named_ruler(domain, np.log(offered), [str(k) for k in offered], "k")
    everything = np.concatenate(list(heights.values()))
    low, high = np.nanmin(everything, initial=0), np.nanmax(everything, initial=0.05)
    up = number_ruler(low, 1.1 * high, f"MI ({options.units})")
    compared = estimators(estimate) if curve.has_line else []
    return framed("curve", across, up, left=SMALL_LEFT, top=16) | Content(
        {"curve": line | heights},
        {
            "curve_keys": compared if len(compared) > 1 else [],
            "k": options.ks[0],
            "estimator": options.estimator,
        },
    )
