"""The charts of information, read from the pictures that Vega draws of them."""

import html
import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import vl_convert
import xarray as xr

import critickit as ck
from critickit.charts.ksg.axes import count_ruler
from critickit.charts.ksg.specs import empty_specs
from tests.information.data import quietly
from tests.information.panel_cases import X, Y
from tests.widgets.browser import Browser


@pytest.fixture
def picture(tmp_path):
    def draw(chart):
        chart.save(tmp_path / "chart.svg")
        return (tmp_path / "chart.svg").read_text()

    return draw


def texts(svg):
    shown = re.findall(r'<text (?![^>]*opacity="0")[^>]*>(.*?)</text>', svg)
    return [
        html.unescape(re.sub("<.*?>", "", each.replace("><tspan", "> <tspan"))).strip()
        for each in shown
    ]


DAYS = pd.date_range("2019-05-17", periods=150, freq="9D")
LONG = ["Manufacture of textiles and apparel", "Manufacture of motor vehicles"]
AXES = {
    "dates": (DAYS, {"v", "2020", "2021", "2022"}),
    "times": (
        pd.date_range("2024-03-01 09:07", periods=150, freq="2min", tz="Asia/Kolkata"),
        {"v (2024-03-01, IST)", "10:00", "12:00"},
    ),
    "moments": (
        pd.date_range("2024-03-01 09:07", periods=150, freq="5ms"),
        {"v (2024-03-01 09:07)"},
    ),
    "durations": (pd.to_timedelta(np.arange(150) * 977, "s"), {"v (hours)", "10", "30"}),
    "classes": (np.resize(LONG, 150), set(LONG)),
    "far from zero": (1_700_000_000 + np.arange(150) / 3, {"1,700,000,020"}),
    "years": (np.arange(1871, 2021), {"1900", "2000"}),
}


@pytest.mark.parametrize(("across", "up"), list(pairwise([*AXES, "dates"])))
def test_axes_have_whole_labels_at_round_values(across, up):
    x, y = (pd.Series(AXES[kind][0], name="v") for kind in (across, up))
    signals = quietly(ck.KSGPanel, x, y)._view.scene().content().signals
    spec = empty_specs()["joint"]["specs"]["light"]
    params = [each | {"value": signals.get(each["name"], each["value"])} for each in spec["params"]]
    shown = texts(vl_convert.vegalite_to_svg(spec | {"params": params}))
    assert AXES[across][1] | AXES[up][1] <= set(shown)
    assert not [text for text in shown if "…" in text]


@pytest.mark.parametrize("gaps", [False, True])
def test_ordered_classes_stand_in_their_own_order(gaps):
    levels = ["low", "medium", "high"]
    size = pd.Series(pd.Categorical(np.resize(levels[::-1], 150), levels, ordered=True))
    if gaps:
        widget = ck.FeatureWidget({"size": size.mask(X > 1), "y": Y}, target="y")
        Browser(widget).ask("open", place=0)
    else:
        widget = ck.KSGPanel(size, Y)
    assert widget._view.scene().x.ruler.labels == [["missing"]] * gaps + [[e] for e in levels]


def test_ranks_are_labelled_by_round_values_at_their_own_ranks():
    x = np.exp(3 * X)
    ruler = ck.KSGPanel(x, Y, scale="rank")._view.scene().x.ruler
    for tick, [label] in zip(ruler.ticks, ruler.labels, strict=True):
        assert len(label.replace(".", "").strip("0")) <= 2
        assert tick == pytest.approx((x < float(label)).mean())


def test_marked_rows_are_drawn_over_the_strips(picture):
    panel = ck.KSGPanel(X, Y)
    panel.brushed = range(150)
    layers = re.findall(r"role-mark (\w+?)(?:_\d)?_marks", picture(panel.chart))
    for marked, under in {"brushed": "marks", "near_brushed": "near"}.items():
        assert all(layers.index(marked) > layers.index(f"{under}_in_{side}") for side in "xyz")


def test_the_heat_map_has_a_number_for_each_pair(penguins, picture):
    table = penguins.dropna()[["species", "bill_length_mm", "body_mass_g"]]
    for options in ({"std_error": True}, {"target": "species"}, {"normalize": True}):
        scores = ck.pairwise_mi(table, **options)
        shown = texts(picture(ck.charts.mi_heatmap(scores)))
        figures = scores.to_dataframe()[["mi", "correlation"]].dropna()
        assert all(f"{value:.2f}" in shown for value in figures.to_numpy().ravel())
        assert ("correlation" if "normalize" in options else "MI (nats)") in shown


def test_the_heat_maps_legend_is_true_in_the_dark_theme(picture):
    mi = np.full((20, 20), 0.1)
    mi[0, 1] = mi[1, 0] = 3
    scores = xr.DataArray(mi, {"feature": range(20), "other": range(20)}, name="mi")
    shown = texts(picture(ck.charts.mi_heatmap(scores, theme="dark")))
    assert "0.2 or more" in shown
    assert not [text for text in shown if "darkest" in text]  # there the highest is the brightest


def test_a_large_heat_map_names_every_column_and_keeps_families_together(picture):
    random = np.random.default_rng(0)
    family = random.integers(0, 7, 100)
    mi = random.normal(0, 0.02, (100, 100)) + 0.2 * (family[:, None] == family)
    mi[3, 4] = mi[4, 3] = np.nan
    names = [f"f{each}-{place}" for place, each in enumerate(family)]
    scores = xr.DataArray(mi + mi.T, {"feature": names, "other": names}, name="mi")
    shown = [text for text in texts(picture(ck.charts.mi_heatmap(scores))) if text in names]
    assert sorted(shown[:100]) == sorted(names)
    assert shown[:100] == shown[100:]
    assert np.count_nonzero(np.diff([int(name[1]) for name in shown[:100]])) == 6


def test_a_lag_scan_draws_its_band_and_fills_the_lags_above_chance(picture):
    scan = ck.mutual_information(X, np.roll(Y, 2), lag=range(5), permutations=19, std_error=True)
    svg = picture(ck.charts.lag_scan(scan))
    dots, band = (svg.split(f"{name}_marks")[1].split("</g>")[0] for name in ("lags", "chance"))
    assert [fill != "#ffffff" for fill in re.findall(r'fill="(#\w+)"', dots)] == [0, 0, 1, 0, 0]
    assert band.count("<path") == 1
    assert f"null_high: {float(scan['null_high']):.4f}"[:-1] in band


def test_a_lag_scan_says_what_it_lacks(picture):
    scan = quietly(ck.transfer_entropy, X, Y, lag=[1, 2], k=[3, 5])
    with pytest.raises(ValueError, match=r"result.sel\(k=3\)"):
        ck.charts.lag_scan(scan)
    with pytest.raises(TypeError, match="a list of lags"):
        ck.charts.lag_scan(ck.mutual_information(X, Y))
    shown = texts(picture(ck.charts.lag_scan(scan.sel(k=3))))
    assert "transfer entropy (nats)" in shown
    assert any("Not tested against chance" in text for text in shown)


@pytest.mark.parametrize(("classes", "slant"), [(2, 0), (6, 40), (51, 90)])
def test_class_labels_turn_as_far_as_their_number_needs(classes, slant):
    x = np.resize([f"state {number}" for number in range(classes)], 510)
    panel = quietly(ck.KSGPanel, pd.Categorical(x), np.random.default_rng(0).normal(size=510))
    assert panel._view.scene().x.ruler.slant == slant


def test_counts_are_shortened_only_where_they_are_whole_thousands():
    assert count_ruler(np.array([1200, 1800]), "n_x").labels == [["1,200"], ["1,800"]]
    assert count_ruler(np.array([200, 1800]), "n_x").labels == [["300"], ["1k"]]
