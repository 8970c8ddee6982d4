"""The result of ``pairwise_mi`` as a heat map."""

import json
from typing import Any, Literal

import altair as alt
import xarray as xr

from critickit.arguments import one_of
from critickit.charts.theme import PALETTES, chart_config

CELL = 44
MOST_LABELLED = 16
MOST_FEATURES = 200


def mi_heatmap(
    scores: xr.DataArray, *, theme: Literal["light", "dark"] = "light"
) -> alt.LayerChart:
    """Draw the result of `critickit.pairwise_mi`: a matrix, or one column against a target.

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
    if "other" not in scores.dims:
        scores = scores.expand_dims(other=[scores.attrs.get("target", "target")])
    cells = scores.to_dataframe("mi").reset_index().astype({"feature": str, "other": str})
    largest, step = float(scores.max()), min(CELL, 720 // scores.sizes["feature"])

    def along(dim: str) -> dict[str, Any]:
        return {"scale": alt.Scale(domain=cells[dim].unique().tolist()), "title": None}

    extras = [name for name in ("std_error", "p_value") if name in cells]
    # Values, not a frame: Altair refuses frames of over 5,000 rows.
    grid = alt.Chart(alt.InlineData(json.loads(cells.to_json(orient="records")))).encode(
        alt.X("other:N", **along("other")).axis(labelAngle=-40, ticks=False, domain=False),
        alt.Y("feature:N", **along("feature")).axis(ticks=False, domain=False),
        tooltip=[
            *(alt.Tooltip(name) for name in ("feature:N", "other:N")),
            *(alt.Tooltip(f"{name}:Q", format=".3~g") for name in ("mi", *extras)),
        ],
    )
    shades = alt.Scale(domain=[0, max(largest, 0.1)], range=list(palette.sequential), clamp=True)
    layers = [
        grid.mark_rect(stroke=palette.paper).encode(
            alt.Color("mi:Q", scale=shades, title=f"MI ({scores.attrs.get('units', 'nats')})")
        )
    ]
    if scores.sizes["feature"] <= MOST_LABELLED:
        strong = f"datum.mi > {0.45 * max(largest, 0.1)}"
        ink = alt.expr(f"{strong} ? '{palette.paper}' : '{palette.ink}'")
        labels = grid.mark_text(fontSize=11, color=ink).encode(alt.Text("mi:Q", format=".2f"))
        layers.append(labels.transform_filter("isValid(datum.mi)"))
    size, config = alt.Step(step), chart_config(palette)
    return alt.LayerChart(layer=layers, width=size, height=size, config=alt.Config(**config))
