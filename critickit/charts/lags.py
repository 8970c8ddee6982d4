"""Mutual information or transfer entropy against the lag, with what chance alone would give."""

import json
from typing import Any, Literal

import altair as alt
import pandas as pd
import xarray as xr

from critickit.arguments import one_of
from critickit.charts.offline import offline
from critickit.charts.theme import PALETTES, Palette, chart_config

LEVEL = 0.05
FIGURES = ("mi", "std_error", "p_value", "null_low", "null_high")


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
    known = [f"the past of {y}"] * bool(attrs.get("past")) + [str(attrs.get("given"))] * (
        "given" in attrs
    )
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
