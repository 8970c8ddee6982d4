"""The panel's Python side. tests/browser/test_ksg.py covers what is drawn."""

import gc
import subprocess
import sys
import weakref

import numpy as np
import pandas as pd
import pytest
import traitlets
from scipy.special import psi

import critickit as ck
from critickit.information.points import Points
from critickit.widgets.ksg.neighbourhood import Neighbourhood
from critickit.widgets.ksg.words import ROLES, explanation
from tests.information.data import correlated, quietly

X, Y = correlated(150)
WIDE = np.c_[X, np.roll(X, 1)].round(1)
KINDS = {
    "ksg1": (X.round(1), Y, {}),
    "ksg2": (WIDE, Y, {"estimator": "ksg2"}),
    "ties kept": (X.round(), Y.round(), {"ties": "keep", "scale": None}),
    "ranks": (X, np.exp(Y), {"scale": "rank", "units": "bits"}),
    "window": (X, Y, {"theiler": 3}),
    "given": (X, Y, {"given": WIDE}),
    "class x": (X > 0, Y.round(1), {}),
    "class y": (WIDE, np.where(Y > 0, "up", "down"), {}),
    "classes": (X > 0, Y > 0, {}),
    "constant": (X, np.ones(150), {}),
    "dates": (pd.date_range("2020", periods=150), Y, {}),
}


@pytest.mark.parametrize(("x", "y", "options"), KINDS.values(), ids=KINDS)
def test_the_marks_and_the_formula_agree_with_the_result(x, y, options):
    panel = quietly(ck.KSGPanel, x, y, **options)
    result = panel.result
    assert result.identical(quietly(ck.mutual_information, x, y, **options))
    for row in range(0, 150, 7):
        around = Neighbourhood(panel._view.scene, row)
        marks = around.content().data["marks"]
        for name in ROLES.keys() & result.keys():
            assert marks[ROLES[name]].sum() == result[name][row]
        formula = "".join(term["sign"] + term["numbers"] for term in explanation(around)["terms"])
        nats = eval(formula.replace("−", "-"), {"ψ": psi, "ln": np.log})
        unit = np.log(2) if options.get("units") else 1
        assert nats / unit == pytest.approx(float(result["local_mi"][row]), abs=1e-12)


def test_the_box_is_drawn_in_the_users_units():
    x, y = 1000 * X + 5, Y / 50
    panel = ck.KSGPanel(x, y, estimator="ksg2")
    panel.focused = 4
    [box], neighbours = panel.chart.datasets["box"], panel.result["neighbours"][4]
    assert box["right"] - x[4] == pytest.approx(np.abs(x[neighbours] - x[4]).max())
    assert y[4] - box["bottom"] == pytest.approx(np.abs(y[neighbours] - y[4]).max())


def test_jitter_is_blamed_only_where_it_split_equal_values():
    def blamed(x):
        scene = ck.KSGPanel(x, Y)._view.scene
        remarks = [explanation(Neighbourhood(scene, row))["remarks"] for row in range(150)]
        return sum("Jitter" in " ".join(each) for each in remarks)

    assert blamed(X) == 0
    assert 0 < blamed(X.round(1)) < 150


def test_k_and_the_estimator_estimate_anew():
    panel = ck.KSGPanel(X, Y)
    panel.k, panel.estimator = np.int64(7), "ksg2"
    assert panel.mi == ck.mutual_information(X, Y, k=7, estimator="ksg2")["mi"]
    assert repr(panel) == f"<KSGPanel: I(x; y) = {panel.mi:.3f} nats (ksg2, k = 7, 150 rows)>"


def test_a_refused_or_interrupted_change_loses_nothing(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    panel = ck.KSGPanel(X, Y)
    before = panel.result
    with pytest.raises(ValueError, match="k=149 or less"):
        panel.k = 150
    with pytest.raises(ValueError, match="Did you mean 'ksg1', 'ksg2'"):
        panel.estimator = "KSG2"
    with pytest.raises(traitlets.TraitError):
        panel.mi = 1
    monkeypatch.setattr(Points, "local", interrupt)
    with pytest.raises(KeyboardInterrupt):
        panel.k = 5
    assert (panel.k, panel.estimator) == (3, "ksg1")
    assert panel.result.identical(before)


def test_dropped_rows_can_be_focused_and_brushed_and_are_stepped_over(penguins):
    panel = quietly(ck.KSGPanel, "bill_length_mm", "body_mass_g", data=penguins)
    panel.focused, panel.brushed = 3, [2, 3]
    assert [row["position"] for row in panel.chart.datasets["brushed"]] == [2]
    step = panel._view.scene.step
    assert [step(3, 1, False), step(3, -1, False), step(2, 1, False)] == [4, 2, 4]
    assert [step(None, 1, False), step(None, -1, False), step(0, -1, False)] == [0, 343, 0]


@pytest.mark.parametrize("kind", ["ksg2", "classes"])
def test_the_chart_stands_alone(kind, tmp_path):
    x, y, options = KINDS[kind]
    name = 'a.b["c"]\\ <i>'
    panel = ck.KSGPanel(x, pd.Series(y, name=name), **options)
    chart, counts = panel.chart, panel.result.sel(sample=panel.focused)
    chart.save(tmp_path / "chart.svg")
    chart.save(tmp_path / "chart.html")
    picture = (tmp_path / "chart.svg").read_text()
    drawn = picture.split("marks_in_x_")[1].split("</g>")[0]
    assert drawn.count("<path") == counts["n_x"]
    assert '>a.b["c"]\\ &lt;i&gt;</text>' in picture


def test_the_heat_map_has_a_number_for_each_pair(penguins, tmp_path):
    table = penguins.dropna()[["species", "bill_length_mm", "body_mass_g"]]
    for scores in (ck.pairwise_mi(table, std_error=True), ck.pairwise_mi(table, "species")):
        ck.charts.mi_heatmap(scores).save(tmp_path / "map.svg")
        picture = (tmp_path / "map.svg").read_text()
        assert all(f">{value:.2f}<" in picture for value in scores.to_series().dropna())


def test_a_closed_panel_is_freed():
    panel = ck.KSGPanel(X, Y)
    reference = weakref.ref(panel)
    panel.close()
    del panel
    gc.collect()
    assert reference() is None


def test_estimating_loads_no_charts_or_widgets():
    script = (
        "import sys, critickit as ck; ck.mutual_information(range(30), [1, 2] * 15);"
        "sys.exit('altair' in sys.modules or 'ipywidgets' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
