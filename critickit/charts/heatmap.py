"""The result of ``pairwise_mi`` as a heat map."""

import json
from typing import Any, Literal

import altair as alt
import numpy as np
import xarray as xr
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from critickit.arguments import one_of
from critickit.charts.offline import offline
from critickit.charts.theme import PALETTES, chart_config
from critickit.core.arrays import Floats, Ints

#: In pixels: the side of the map, and of a cell. A smaller cell has no room for its name.
SIDE, LARGEST_CELL, SMALLEST_CELL, TARGET_ROW = 720, 44, 9, 18
MOST_LABELLED = 16
MOST_FEATURES = 200


def mi_heatmap(
    scores: xr.DataArray, *, theme: Literal["light", "dark"] = "light"
) -> alt.LayerChart:
    """Draw the result of `critickit.pairwise_mi`: a matrix, or one column against a target.

    In a matrix, related columns sit together. Against a target, the highest comes first.
    Hovering over a cell shows its error bar and p-value, where the result has them.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> data = np.random.default_rng(0).normal(size=(500, 3)).cumsum(axis=1)
    >>> chart = ck.charts.mi_heatmap(ck.pairwise_mi(data))
    """
    palette = PALETTES[one_of("theme", theme, PALETTES)]
    if not isinstance(scores, xr.DataArray) or "feature" not in scores.dims:
        raise TypeError("scores must be the result of ck.pairwise_mi.")
    if scores.sizes["feature"] > MOST_FEATURES:
        raise ValueError(f"A heat map holds at most {MOST_FEATURES} features. Select some first.")
    scores = _ordered(scores)
    cells = scores.to_dataframe("mi").reset_index().astype({"feature": str, "other": str})
    width = int(np.clip(SIDE // scores.sizes["other"], SMALLEST_CELL, LARGEST_CELL))
    labelled = scores.sizes["other"] <= MOST_LABELLED
    height = np.clip(
        SIDE // scores.sizes["feature"], TARGET_ROW if labelled else SMALLEST_CELL, width
    )

    def along(dim: str, step: int, **style: Any) -> dict[str, Any]:
        axis = alt.Axis(ticks=False, domain=False, labelFontSize=min(11, step), **style)
        return {
            "scale": alt.Scale(domain=cells[dim].unique().tolist()),
            "axis": axis,
            "title": None,
        }

    extras = [name for name in ("std_error", "p_value") if name in cells]
    # Values, not a frame: Altair refuses frames of over 5,000 rows.
    records = json.loads(cells[["feature", "other", "mi", *extras]].to_json(orient="records"))
    grid = alt.Chart().encode(
        alt.X("other:N", **along("other", width, labelAngle=-40 if labelled else -90)),
        alt.Y("feature:N", **along("feature", int(height))),
        tooltip=[
            *(alt.Tooltip(name) for name in ("feature:N", "other:N")),
            *(alt.Tooltip(f"{name}:Q", format=".3~g") for name in ("mi", *extras)),
        ],
    )
    top, capped = _darkest(scores.to_numpy())
    shades = alt.Scale(domain=[0, top], range=list(palette.sequential), clamp=True)
    title = [f"MI ({scores.attrs.get('units', 'nats')})", *[f"darkest: {top:.2g} or more"] * capped]
    layers = [
        grid.mark_rect(stroke=palette.paper, strokeWidth=1 if labelled else 0.3).encode(
            alt.Color("mi:Q", scale=shades, title=title)
        )
    ]
    if labelled:
        ink = alt.expr(f"datum.mi > {0.45 * top} ? '{palette.paper}' : '{palette.ink}'")
        labels = grid.mark_text(fontSize=11, color=ink).encode(alt.Text("mi:Q", format=".2f"))
        layers.append(labels.transform_filter("isValid(datum.mi)"))
    chart = alt.LayerChart(
        data=alt.NamedData("cells"),
        datasets={"cells": records},
        layer=layers,
        width=alt.Step(width),
        height=alt.Step(int(height)),
        config=alt.Config(**chart_config(palette)),
    )
    return offline(chart)


def _ordered(scores: xr.DataArray) -> xr.DataArray:
    if "other" not in scores.dims:
        scores = scores.expand_dims(other=[scores.attrs.get("target", "target")])
    scores = scores.transpose("feature", "other")
    mi = np.nan_to_num(scores.to_numpy()).clip(min=0)
    if len(mi) > 2 and scores.indexes["feature"].equals(scores.indexes["other"]):
        order = _by_kinship(mi)
        return scores.isel(feature=order, other=order)
    return scores.isel(feature=np.argsort(-mi.max(axis=1), kind="stable"))


def _by_kinship(mi: Floats) -> Ints:
    """The leaves of a tree that joins the most dependent columns first."""
    # For normal columns, exp(-2 MI) is the share of variance that one leaves open in the other.
    apart = squareform(np.exp(-2 * mi), checks=False)
    order: Ints = leaves_list(linkage(apart, "average", optimal_ordering=True))
    return order


def _darkest(mi: Floats) -> tuple[float, bool]:
    """The top of the colours, and whether cells lie above it: a few copies would pale the rest."""
    largest = float(np.nanmax(mi, initial=0.1))
    if len(mi) <= MOST_LABELLED:
        return largest, False
    # The median of each row's best leaves most rows with a cell that shows.
    top = max(0.1, float(f"{2 * np.median(np.nanmax(mi, axis=1, initial=0)):.2g}"))
    return (top, True) if top < largest and mi.shape[1] > 1 else (largest, False)
