"""Charts of mutual information: every pair as a heat map, and a scan over lags."""

import json
from typing import Any, Literal

import altair as alt
import numpy as np
import pandas as pd
import xarray as xr
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from critickit.arguments import one_of
from critickit.charts.offline import offline
from critickit.charts.theme import PALETTES, Palette, chart_config
from critickit.core.arrays import Floats, Ints
from critickit.information.limits import LEVEL

#: In pixels: the side of the map, and of a cell. A smaller cell has no room for its name.
SIDE, LARGEST_CELL, SMALLEST_CELL, TARGET_ROW = 720, 44, 9, 18
#: The width of a cell against a target, whose two figures stand side by side.
TARGET_CELL = 96
MOST_LABELLED = 16
MOST_FEATURES = 200
FLAGS = {"by_chance": "chance could give it", "at_least": "a lower bound"}
#: As Vega expressions. Near 0 a correlation magnifies noise, so a word takes its place.
CELL_TEXTS = {
    "mi": "(datum.at_least ? '≥' : '') + format(datum.mi, '.2f')",
    "correlation": "datum.by_chance ? 'chance' : format(datum.correlation, '.2f')",
}
FIGURES = ("mi", "std_error", "p_value", "null_low", "null_high")


def mi_heatmap(
    scores: xr.DataArray, *, theme: Literal["light", "dark"] = "light"
) -> alt.LayerChart:
    """Draw the result of `critickit.pairwise_mi`: a matrix, or one column against a target.

    In a matrix, related columns sit together. Against a target, the highest comes first.
    A cell gives the information and its correlation, with the one that colours it first.
    Hovering shows its error bar and p-value, where the result has them.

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
    normalized = scores.attrs.get("units") == "correlation"
    shown, beside = ("correlation", "mi") if normalized else ("mi", "correlation")
    cells = scores.to_dataframe(shown).reset_index().astype({"feature": str, "other": str})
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

    one_column = scores.sizes["other"] == 1
    if one_column:
        width, height = TARGET_CELL, min(height, 1.5 * TARGET_ROW)
    extras = [name for name in (beside, "std_error", "p_value") if name in cells]
    flags = [name for name in FLAGS if name in cells]
    # Values, not a frame: Altair refuses frames of over 5,000 rows.
    sent = cells[["feature", "other", shown, *extras, *flags]]
    records = json.loads(sent.to_json(orient="records"))
    angle = 0 if one_column else -40 if labelled else -90
    grid = alt.Chart().encode(
        alt.X("other:N", **along("other", width, labelAngle=angle)),
        alt.Y("feature:N", **along("feature", int(height))),
        tooltip=[
            *(alt.Tooltip(name) for name in ("feature:N", "other:N")),
            *(alt.Tooltip(f"{name}:Q", format=".3~g") for name in (shown, *extras)),
            *(alt.Tooltip(f"{name}:N", title=FLAGS[name]) for name in flags),
        ],
    )
    top, capped = (1.0, False) if normalized else _top_of_colours(scores.to_numpy())
    shades = alt.Scale(domain=[0, top], range=list(palette.sequential), clamp=True)
    information = f"MI ({scores.coords.get('mi', scores).attrs.get('units', 'nats')})"
    titles = {"mi": information, "correlation": "correlation"}
    ending = f"(datum.value < {top} ? '' : '{' or more' * capped}')"
    label = f"format(datum.value, '.2~r') + {ending}"
    legend = alt.Legend(title=titles[shown], values=[0, top / 2, top], labelExpr=label)
    layers = [
        grid.mark_rect(stroke=palette.paper, strokeWidth=1 if labelled else 0.3).encode(
            alt.Color(f"{shown}:Q", scale=shades, legend=legend)
        )
    ]
    key = []
    if labelled:
        ink = alt.expr(f"datum.{shown} > {0.45 * top} ? '{palette.paper}' : '{palette.ink}'")
        dx, dy = (22, 0) if one_column else (0, 7)
        for name, side, size in [(shown, -1, 11), (beside, 1, 9.5)][: 1 + (beside in cells)]:
            marks = grid.mark_text(fontSize=size, color=ink, dx=side * dx, dy=side * dy)
            marks = marks.transform_filter(f"isValid(datum.{name})")
            layers.append(marks.transform_calculate(text=CELL_TEXTS[name]).encode(text="text:N"))
        key += [f"In each cell: {titles[shown]}, then {titles[beside]}."] * (beside in cells)
    chart = alt.LayerChart(
        data=alt.NamedData("cells"),
        datasets={"cells": records},
        layer=layers,
        title=alt.Title(key, color=palette.muted, fontSize=11, fontWeight="normal", offset=8),
        width=alt.Step(width),
        height=alt.Step(int(height)),
        config=alt.Config(**chart_config(palette)),
    )
    return offline(chart)


def _ordered(scores: xr.DataArray) -> xr.DataArray:
    if "other" not in scores.dims:
        scores = scores.expand_dims(other=[scores.attrs.get("target", "target")])
    scores = scores.transpose("feature", "other")
    mi = np.nan_to_num(scores.to_numpy(), posinf=0).clip(min=0)
    if len(mi) > 2 and scores.indexes["feature"].equals(scores.indexes["other"]):
        order = _clustered_order(mi)
        return scores.isel(feature=order, other=order)
    return scores.isel(feature=np.argsort(-mi.max(axis=1), kind="stable"))


def _clustered_order(mi: Floats) -> Ints:
    """The leaf order of an average-linkage clustering, which joins dependent columns first."""
    # For normal columns, exp(-2 MI) is the share of variance that one leaves open in the other.
    apart = squareform(np.exp(-2 * mi), checks=False)
    order: Ints = leaves_list(linkage(apart, "average", optimal_ordering=True))
    return order


def _top_of_colours(mi: Floats) -> tuple[float, bool]:
    """The colour scale's maximum and whether it is capped, so that copies cannot pale the rest."""
    mi = np.where(np.isfinite(mi), mi, np.nan)
    largest = float(np.nanmax(mi, initial=0.1))
    if len(mi) <= MOST_LABELLED:
        return largest, False
    # The median of each row's best leaves most rows with a cell that shows.
    top = max(0.1, float(f"{2 * np.median(np.nanmax(mi, axis=1, initial=0)):.2g}"))
    return (top, True) if top < largest and mi.shape[1] > 1 else (largest, False)


def lag_scan(result: xr.Dataset, *, theme: Literal["light", "dark"] = "light") -> alt.LayerChart:
    """Draw a result of `critickit.mutual_information` or `critickit.transfer_entropy` by lag.

    With ``permutations``, a grey band holds 95% of the highest values that chance alone gives
    over all the lags, and the lags with a p-value of 0.05 or less are filled in.
    With ``std_error``, each lag has a bar of one standard error to either side.

    Examples
    --------
    >>> import numpy as np, critickit as ck
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> scan = ck.mutual_information(x, np.roll(x, 2) + noise, lag=range(5), permutations=19)
    >>> chart = ck.charts.lag_scan(scan)
    """
    palette = PALETTES[one_of("theme", theme, PALETTES)]
    if not isinstance(result, xr.Dataset) or "mi" not in result or "lag" not in result.dims:
        raise TypeError(
            "result must be a scan: what ck.mutual_information or ck.transfer_entropy gives for "
            "a list of lags, such as lag=[1, 2, 3]."
        )
    if "k" in result.dims:
        raise ValueError(f"The chart shows one k. Pass result.sel(k={int(result['k'][0])}).")
    figures = [name for name in FIGURES if name in result]
    lags = result[figures].reset_coords(drop=True).to_dataframe().reset_index()
    chart = alt.LayerChart(
        data=alt.InlineData(json.loads(lags.to_json(orient="records"))),
        layer=[*_background(lags, palette), *_line(lags, result.attrs, palette)],
        title=alt.Title(
            _title(result.attrs), subtitle=_key(lags), subtitleColor=palette.muted, offset=12
        ),
        width=480,
        height=240,
        config=alt.Config(**chart_config(palette)),
    )
    return offline(chart)


def _background(lags: pd.DataFrame, palette: Palette) -> list[alt.Chart]:
    once = alt.Chart().transform_sample(1)
    layers = [once.mark_rule(color=palette.dot).encode(y=alt.datum(0))]
    if "null_high" in lags:
        band = once.mark_rect(color=palette.dot, opacity=0.3).properties(name="chance")
        layers.append(band.encode(y="null_low:Q", y2="null_high:Q"))
    return layers


def _line(lags: pd.DataFrame, attrs: dict[Any, Any], palette: Palette) -> list[alt.Chart]:
    axis = alt.Axis(title="lag (rows)", tickMinStep=1, format="d", grid=False)
    across = alt.X("lag:Q", axis=axis, scale=alt.Scale(zero=False, nice=False, padding=14))
    measure = "transfer entropy" if attrs.get("past") else "MI"
    up = alt.Y("mi:Q", title=f"{measure} ({attrs.get('units', 'nats')})", axis={"tickCount": 5})
    base = alt.Chart().encode(across)
    layers = [base.mark_line(color=palette.ink, strokeWidth=1.25).encode(up)]
    if "std_error" in lags:
        ends = {"low": "datum.mi - datum.std_error", "high": "datum.mi + datum.std_error"}
        bars = base.transform_calculate(**ends).mark_rule(color=palette.ink, opacity=0.6)
        layers.append(bars.encode(y="low:Q", y2="high:Q"))
    filled = f"datum.p_value <= {LEVEL}" if "p_value" in lags else "true"
    fill = alt.expr(f"{filled} ? '{palette.ink}' : '{palette.paper}'")
    size = 50 if len(lags) <= 40 else 16
    dots = base.mark_point(size=size, stroke=palette.ink, strokeWidth=1.25, fill=fill, opacity=1)
    shown = [name for name in FIGURES[:3] if name in lags]
    tooltip = [alt.Tooltip("lag:Q"), *(alt.Tooltip(f"{name}:Q", format=".3~g") for name in shown)]
    return [*layers, dots.encode(up, tooltip=tooltip).properties(name="lags")]


def _title(attrs: dict[Any, Any]) -> str:
    x, y = attrs.get("x", "x"), attrs.get("y", "y")
    known = [f"the past of {y}"] if attrs.get("past") else []
    known += [str(attrs["given"])] if "given" in attrs else []
    return f"What earlier {x} tells about {y}" + f", beyond {' and '.join(known)}" * bool(known)


def _key(lags: pd.DataFrame) -> list[str]:
    if "p_value" not in lags:
        lines = ["Not tested against chance: permutations= adds the band."]
    else:
        lines = [
            "Grey: where the highest of these lags falls by chance alone, 95 times in 100.",
            f"Filled dots: p ≤ {LEVEL}.",
        ]
    lines[-1] += " Bars: one standard error." * ("std_error" in lags)
    return lines
