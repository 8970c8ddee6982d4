"""The panel's Python side. tests/browser/test_ksg.py covers what is drawn."""

import gc
import subprocess
import sys
import threading
import weakref

import numpy as np
import pandas as pd
import pytest
import traitlets

import critickit as ck
from critickit.information.explanation.neighbourhood import COUNTS
from critickit.information.joint import JointSpace
from tests.information.data import correlated, quietly
from tests.information.panel_cases import GROUP, KINDS, X, Y, Z
from tests.widgets.browser import Browser, Refused
from tests.widgets.interrupts import interrupted

TABLE = pd.DataFrame({"a": X, "b": Y, "c": Z, "group": GROUP})


def drawn(browser, packet, dataset):
    return browser[packet]["content"]["data"][dataset]


@pytest.mark.parametrize(("x", "y", "options"), KINDS.values(), ids=KINDS)
def test_the_marks_agree_with_the_result(x, y, options):
    panel = quietly(ck.KSGPanel, x, y, **options)
    result, browser = panel.result, Browser(panel)
    assert result.identical(quietly(ck.mutual_information, x, y, **options))
    for row in (0, 70, -3, -1):
        panel.focused = result["position"][row]
        marks = drawn(browser, "_point", "marks")
        marks["in_both"] = marks["in_x"] & marks["in_y"]
        for name in COUNTS.keys() & result.keys():
            assert marks[COUNTS[name][0]].sum() == result[name][row]
    assert browser.agrees()
    assert panel._page().opening


def test_the_box_is_drawn_in_the_users_units():
    x, y = 1000 * X + 5, Y / 50
    panel = ck.KSGPanel(x, y, estimator="ksg2", textbook=True)
    panel.focused = 4
    [box], neighbours = panel.chart.datasets["box"], panel.result["neighbours"][4]
    assert box["right"] - x[4] == pytest.approx(np.abs(x[neighbours] - x[4]).max())
    assert y[4] - box["bottom"] == pytest.approx(np.abs(y[neighbours] - y[4]).max())


@pytest.mark.parametrize("given", [None, GROUP])
def test_the_strips_hold_the_counted_rows_and_no_others(given):
    x = X * np.where(GROUP == "a", 50, 1)
    browser = Browser(quietly(ck.KSGPanel, x, Y, given=given))
    for position in range(9):
        browser.ask("choose_point", position=position)
        box, marks = drawn(browser, "_point", "box"), drawn(browser, "_point", "marks")
        within = (box["left"] + 1e-9 < x) & (x < box["right"] - 1e-9) & (np.arange(150) != position)
        if given is not None:
            within &= GROUP[position] == GROUP
        assert set(marks["position"][marks["in_x"] == 1]) == set(np.flatnonzero(within))


def test_the_headline_owns_up_to_a_ceiling_and_to_chance():
    def overview(y):
        return Browser(quietly(ck.KSGPanel, X, y))["_overview"]

    assert overview(X**3)["value"].startswith("at least ")
    assert overview(Z)["correlation"].endswith("which chance could give")
    assert "at least" not in overview(Y)["value"]
    assert "chance" not in overview(X + Z)["correlation"]


def test_many_columns_are_drawn_as_the_coordinate_that_was_used():
    x, noise = correlated(600, 0, columns=6)
    table = pd.DataFrame(x, columns=list("abcdef"))
    browser = Browser(ck.KSGPanel(table, 2 * table.e - table.b + noise[:, 0] / 9))
    overview = browser["_overview"]
    assert overview["views"][0].endswith("coordinate 1 (mostly e and b).")
    assert overview["content"]["signals"]["joint_x"]["title"] == "coordinate 1 (mostly e and b)"
    rows = drawn(browser, "_overview", "rows")
    assert abs(np.corrcoef(rows["x"], rows["y"])[0, 1]) > 0.98


def test_an_outlier_stands_at_the_end_of_its_axis():
    browser = Browser(ck.KSGPanel(np.r_[1e6, X[1:]], Y))
    places = drawn(browser, "_overview", "rows")["x"]
    assert places[1:] == pytest.approx(X[1:])
    assert X.max() < places[0] < 10
    assert browser["_overview"]["content"]["signals"]["joint_x"]["title"] == "x (1 beyond the ends)"


def test_the_close_up_shows_the_datas_distances_and_never_jitter():
    browser = Browser(quietly(ck.KSGPanel, X.round(), GROUP, discrete="y", scale="std"))
    browser.ask("choose_point", position=int(np.abs(X).argmin()))
    near, step = drawn(browser, "_point", "near"), 1 / X.round().std()
    assert set((near["x"] / step).round(6)) == {0, 1, 2}
    assert browser["_point"]["content"]["signals"]["distances_x"]["domain"][1] > step
    assert "width is only jitter" in " ".join(browser["_point"]["words"]["remarks"])


def test_k_and_the_estimator_estimate_anew():
    panel = ck.KSGPanel(X, Y)
    panel.k, panel.estimator = np.int64(7), "ksg2"
    assert panel.mi == ck.mutual_information(X, Y, k=7, estimator="ksg2")["mi"]
    assert repr(panel) == f"<KSGPanel: I(x; y) = {panel.mi:.3f} nats (ksg2, k = 7, 150 rows)>"


def test_a_refused_change_loses_nothing():
    panel = ck.KSGPanel(X, Y)
    before = panel.result
    with pytest.raises(ValueError, match="k=149 or less"):
        panel.k = 150
    with pytest.raises(ValueError, match="Did you mean 'ksg1', 'ksg2'"):
        panel.estimator = "KSG2"
    with pytest.raises(traitlets.TraitError):
        panel.mi = 1
    with pytest.raises(Refused, match="leaves too few"):
        Browser(panel).ask("set_lag", rows=-150)
    assert (panel.k, panel.estimator) == (3, "ksg1")
    assert panel.result.identical(before)


ACTS = {
    "k": lambda browser: setattr(browser.widget, "k", 2),
    "menu": lambda browser: browser.send("set_variable", argument="given", column=2),
    "point": lambda browser: browser.send("step_point", by=1, by_local_mi=True),
    "marks": lambda browser: browser.send("mark_beyond", above=True),
}


@pytest.mark.parametrize("act", ACTS.values(), ids=ACTS)
def test_after_an_interrupt_traits_screen_and_result_agree(act):
    def make():
        return Browser(quietly(ck.KSGPanel, "a", "b", data=TABLE[:7]))

    for browser in interrupted(make, lambda each: quietly(act, each), every=53):
        result = browser.widget.result
        assert browser.agrees()
        assert (browser["k"], browser["mi"]) == (result.attrs["k"], result["mi"])
        assert browser["_settings"]["given"]["name"] == result.attrs.get("given", "")
        browser.widget.close()


def test_the_menus_change_what_is_given_and_the_test():
    browser = Browser(ck.KSGPanel("a", "b", data=TABLE, estimator="ksg2"))
    browser.ask("set_variable", argument="given", column=3)
    browser.ask("set_test", tested=True)
    expected = ck.mutual_information("a", "b", given="group", data=TABLE, permutations=199)
    assert browser.widget.result.identical(expected)
    assert browser["_overview"]["value"].endswith("nats, p = 0.005")
    assert browser["_settings"]["given"] == {"column": 3, "name": "group"}
    browser.ask("set_test", tested=False)
    browser.ask("set_variable", argument="given", column=None)
    assert browser.widget.result.identical(ck.mutual_information("a", "b", data=TABLE))


@pytest.mark.filterwarnings("ignore::critickit.DataWarning")
def test_with_a_lag_show_rows_marks_the_row_that_holds_the_gap():
    table = TABLE.astype({"a": object})
    table.iloc[40, table.columns.get_loc("a")] = ">3"
    browser = Browser(panel := ck.KSGPanel("a", "b", data=table, lag=3))
    browser.ask("show_rows", text=browser["_notices"]["doubts"][0]["text"])
    assert panel.brushed == [40]
    assert [row["name"] for row in browser["_row_list"]["rows"]] == [str(table.index[40])]
    drawn = browser["_marking"]["content"]["data"]["brushed"]["position"]
    assert list(drawn) == []


def test_the_menus_offer_no_id_or_contact_unless_it_was_named():
    rows = np.arange(len(TABLE))
    table = TABLE.assign(
        order_id=rows,
        email=[f"user{row}@example.org" for row in rows],
        phone=[f"+44 20 7946 {row % 9:04}" for row in rows],
    )
    browser = Browser(ck.KSGPanel("a", "b", data=table))
    assert browser["_settings"]["columns"] == list(TABLE.columns)
    browser = Browser(panel := ck.KSGPanel("order_id", "b", data=table))
    assert browser["_settings"]["columns"] == [*TABLE.columns, "order_id"]
    browser.ask("set_variable", argument="x", column=0)
    assert panel.result.attrs["x"] == TABLE.columns[0]
    assert browser["_settings"]["columns"] == [*TABLE.columns, "order_id"]


def test_a_rare_class_is_seen_in_its_lane():
    values = np.random.default_rng(0).normal(size=10_000)
    rare = np.arange(10_000) % 500 == 0
    drawn = Browser(ck.KSGPanel(values + rare, rare))["_overview"]["content"]["data"]["rows"]
    assert rare[np.asarray(drawn["position"], int)].sum() == 20


def test_ksg2_gives_way_when_the_past_is_given():
    browser = Browser(panel := ck.KSGPanel("a", "b", data=TABLE, lag=1, estimator="ksg2"))
    browser.ask("set_past", rows=1)
    assert (panel.estimator, browser["_settings"]["estimator"]) == ("ksg1", None)


def test_the_headline_gives_the_correlation_and_near_zero_its_interval():
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    panel = ck.KSGPanel(x, x + noise)
    value = panel.result["correlation"].item()
    assert Browser(panel)["_overview"]["correlation"] == f"correlation {value:.2f}"
    for first, second in [(x, noise), (x.round().clip(-2, 2), noise.round().clip(-2, 2))]:
        shown = Browser(ck.KSGPanel(first, second))["_overview"]["correlation"]
        assert "(0.00 to 0." in shown


def test_lag_and_past_open_a_transfer_entropy():
    browser = Browser(ck.KSGPanel("a", "b", data=TABLE, lag=1, past=1))
    browser.ask("set_lag", rows=2)
    browser.ask("set_past", rows=3)
    expected = ck.transfer_entropy("a", "b", data=TABLE, lag=2, past=3)
    assert browser.widget.result["local_mi"].equals(expected["local_mi"])
    assert browser["_settings"]["x"]["column"] == 0
    assert browser["_settings"]["given"] == {"column": None, "name": ""}


def test_another_widget_shows_a_gap_as_missing_and_never_as_its_stand_in():
    table = pd.DataFrame({"a": np.where(np.arange(150) < 30, np.nan, X), "b": Y})
    browser = Browser(quietly(ck.FeatureWidget, table, target="b"))
    assert browser["_overview"] is None
    browser.ask("open", place=0)
    browser.ask("choose_point", position=4)
    words, box = browser["_point"]["words"], drawn(browser, "_point", "box")
    assert [each["text"] for each in words["values"]] == [
        "missing",
        f"{Y[4]:.4g}".replace("-", "−"),
    ]
    assert words["remarks"][0].startswith("Its class, a missing, holds 30 rows.")
    places = drawn(browser, "_overview", "rows")["x"]
    assert np.array_equal(places[30:], X[30:])
    assert box["left"] < places[:30].min() < places[:30].max() < box["right"] < X[30:].min()


class TestTheCurve:
    @pytest.fixture
    def held(self, monkeypatch):
        """A panel too large for a curve unasked, whose permutations wait to be let go."""
        reached, gate, null = threading.Event(), threading.Event(), JointSpace.null

        def waiting(joint, ks, estimator, _count, seed):
            reached.set()
            gate.wait()
            return null(joint, ks, estimator, 2, seed)

        monkeypatch.setattr(JointSpace, "null", waiting)
        x, y = correlated(3100)
        browser = Browser(ck.KSGPanel("x", "y", data={"x": x, "y": y, "z": x[::-1]}))
        assert browser["_effect"]["state"] == "absent"
        browser.ask("complete_curve")
        assert reached.wait(120)
        yield browser, gate
        gate.set()
        browser.widget._background.wait()

    @staticmethod
    def known(browser, name):
        return int(np.isfinite(drawn(browser, "_effect", "curve")[name]).sum())

    def test_shows_as_it_comes_and_outlasts_a_change_of_k(self, held):
        browser, gate = held
        assert [self.known(browser, name) for name in ("mi", "low", "null_low")] == [12, 12, 0]
        browser.ask("choose_point", position=5)
        browser.ask("set_k", k=7)
        assert (browser["focused"], browser["_effect"]["state"]) == (5, "growing")
        gate.set()
        browser.widget._background.wait()
        assert [self.known(browser, name) for name in ("mi", "low", "null_low")] == [13, 12, 12]
        browser.ask("set_k", k=5)
        assert browser["_effect"]["state"] == "complete"

    def test_keeps_what_was_finished_when_stopped(self, held):
        browser, _ = held
        browser.ask("stop_background")
        assert (browser["_effect"]["state"], self.known(browser, "low")) == ("bare", 12)

    def test_is_dropped_with_its_variables(self, held):
        browser, gate = held
        browser.ask("set_variable", argument="x", column=2)
        gate.set()
        browser.widget._background.wait()
        assert (browser["_effect"]["state"], self.known(browser, "low")) == ("absent", 0)


def test_marks_that_are_not_drawn_are_declared():
    x, y = correlated(2600)
    x[:100] = np.nan
    browser = Browser(quietly(ck.KSGPanel, x, y))
    for count, caveat in {
        2600: "100 not in this estimate, a sample of 2,000 drawn",
        2000: "",
    }.items():
        browser.widget.brushed = np.arange(2600)[-count:]
        assert (browser["_marking"]["marked"], browser["_marking"]["caveat"]) == (count, caveat)
        assert len(drawn(browser, "_marking", "brushed")["x"]) == 2000


def test_the_saved_page_says_exactly_which_rows_it_holds():
    x, y = correlated(2600)
    browser = Browser(ck.KSGPanel("x", "y", data={"x": x, "y": y, "secret": x}))
    browser.widget.brushed = range(50)
    places = {("_overview", "rows"), ("_point", "marks"), ("_marking", "brushed")}
    held = {position for place in places for position in drawn(browser, *place)["position"]}
    page = browser.widget._page()
    assert f"the value of x and the value of y for {len(held):,} of the 2,600" in page.contains[0]
    assert "the names of 3 columns of the table" in page.contains
    assert f"between x and y is {browser['mi']:.3f} nats" in page.opening[0]
    assert {"nat", "n_x", "n_y", "local MI"} <= page.terms.keys()


def test_dropped_rows_can_be_focused_and_brushed_and_are_stepped_over(penguins):
    panel = quietly(ck.KSGPanel, "bill_length_mm", "body_mass_g", data=penguins)
    panel.focused, panel.brushed = 3, [2, 3]
    assert [row["position"] for row in panel.chart.datasets["brushed"]] == [2]
    step = panel._view.scene().step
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
