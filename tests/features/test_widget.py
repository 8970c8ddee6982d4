import numpy as np
import pandas as pd
import pytest

import critickit as ck
from critickit.information.limits import Correlation
from tests.features.test_selection import chosen, quietly, table
from tests.widgets.browser import Browser, Refused
from tests.widgets.interrupts import interrupted


def correlation(column):
    return Correlation(*column["correlation"])


def by_name(browser, standing="eligible"):
    return {column["name"]: column for column in browser["_columns"][standing]}


def test_the_bars_are_the_models_numbers_and_say_what_a_copy_repeats():
    fs = chosen(table(), 1)
    browser = Browser(ck.FeatureWidget(fs))
    shown, peek = by_name(browser), fs.peek().to_dataframe().drop("a")
    assert list(shown) == peek.gain.sort_values(ascending=False).index.tolist()
    for name, row in peek.astype(object).where(peek.notna(), None).iterrows():
        assert {key: shown[name][key] for key in row.index} == row.to_dict()
    direct = ck.mutual_information("b", "y", given="a", data=table(), k=5)
    assert correlation(shown["b"]).value == pytest.approx(direct.correlation.item())
    assert (correlation(shown["b"]).interval, correlation(shown["noise"]).interval[0]) == (None, 0)
    assert {name: each["remark"] for name, each in shown.items() if each["remark"]} == {
        "a again": "repeats a",
        "b": "matters given a",
    }
    assert browser["_heading"]["outlook"].endswith("a again tells more, but mostly repeats a.")


def test_play_stops_where_no_column_beats_chance():
    browser = Browser(widget := ck.FeatureWidget(table(), target="y"))
    assert [browser.ask("play", step=step) for step in range(4)] == [True, True, True, False]
    assert widget.chosen == browser["chosen"] == ["a", "b", "kind"]
    assert browser["_heading"]["outlook"].startswith("No column adds more than chance")


def test_an_open_column_shows_that_very_estimate_at_every_step():
    browser = Browser(widget := ck.FeatureWidget(chosen(table(), 2)))
    assert browser["_overview"] is None
    browser.ask("open", place=by_name(browser)["kind"]["place"])
    for step, title in [(2, "I(kind; y | a, b)"), (1, "I(kind; y | a)"), (0, "I(kind; y)")]:
        widget.step = step
        assert browser["_overview"]["title"] == title
        assert widget._view.scene().estimate.summary["mi"][0] == by_name(browser)["kind"]["gain"]
        assert browser["_point"]["position"] == widget.focused


def test_overruling_and_its_refusal():
    browser = Browser(widget := ck.FeatureWidget(table(), target="y"))
    place = by_name(browser)["b"]["place"]
    browser.ask("pick", place=place)
    with pytest.raises(Refused, match="chosen already"):
        browser.ask("pick", place=place)
    browser.ask("exclude", place=place)
    assert (widget.chosen, list(by_name(browser, "excluded"))) == ([], ["b"])
    assert browser.ask("code").endswith("fs.pick('b')\nfs.exclude('b')\n")


def test_after_an_interrupt_the_screen_shows_the_models_step_and_can_go_on():
    def make():
        return Browser(ck.FeatureWidget(table(100), target="y", features=["a", "b", "noise"]))

    for browser in interrupted(make, lambda each: each.send("add_features", count=1), every=67):
        widget = browser.widget
        assert browser["step"] == browser["_line"]["cursor"] == widget.selection.step
        assert list(by_name(browser, "chosen")) == widget.chosen
        browser.ask("estimate")
        assert browser.agrees()


def test_options_beside_a_selection_are_refused():
    with pytest.raises(TypeError, match="'target' cannot be passed beside"):
        ck.FeatureWidget(chosen(table(), 0), target="y")


@quietly
def test_show_rows_lists_the_rows_whose_target_is_no_number():
    data = table(100).set_axis(range(500, 600)).astype({"y": object})
    data.loc[[503, 590], "y"] = ">3"
    browser = Browser(widget := ck.FeatureWidget(data, target="y"))
    assert browser["_row_list"] is None
    browser.ask("show_rows", text=browser["_notices"]["doubts"][0]["text"])
    listed = browser["_row_list"]
    assert (widget.brushed, [row["name"] for row in listed["rows"]]) == ([3, 90], ["503", "590"])
    shown = dict(zip(listed["columns"], listed["rows"][0]["cells"], strict=True))
    assert (shown["y"]["gap"], shown["kind"]["text"]) == (True, data.kind[503])


@quietly
def test_a_drag_in_the_histogram_lists_no_rows():
    data = table(100)
    data.loc[3, "y"] = None
    browser = Browser(widget := ck.FeatureWidget(data, target="y"))
    browser.ask("open", place=0)
    browser.ask("mark_between", low=-99, high=99)
    widget.brushed = [3, *widget.brushed]
    assert browser["_row_list"] is None


def test_it_says_why_a_step_passes_over_the_longest_bar():
    random = np.random.default_rng(6)
    data = pd.DataFrame({"noise": random.normal(size=600), "cause": random.random(600) < 0.5})
    browser = Browser(ck.FeatureWidget(data, data.cause.to_numpy() ^ (random.random(600) < 0.43)))
    assert by_name(browser)["noise"]["remark"] == "no more than chance"
    assert "noise has a longer bar, but chance" in browser["_heading"]["outlook"]
    browser.ask("add_features", count=1)
    assert browser["_line"]["steps"][0]["text"].endswith("no better than chance: noise")


def test_a_gain_at_its_ceiling_or_within_chance_says_so():
    data = table(200)
    data = data.assign(copy=data.y**3, idle=np.roll(data.y, 1))
    with pytest.warns(ck.DataWarning, match="leakage"):
        browser = Browser(ck.FeatureWidget(data, target="y"))
    columns = by_name(browser)
    assert [name for name, each in columns.items() if each["gainAtLeast"]] == ["copy"]
    assert [correlation(columns[name]).by_chance for name in ("idle", "a")] == [True, False]
    assert "y: at least" in browser["_heading"]["outlook"]


def test_the_page_tells_what_was_done_by_hand_and_calls_no_column_by_a_letter():
    data = table(200).rename(columns={"a": "z", "b": "x", "y": "price"})
    browser = Browser(widget := ck.FeatureWidget(data, target="price"))
    widget.selection.exclude("a again")
    widget.selection.pick("z")
    browser.ask("open", place=by_name(browser)["x"]["place"])
    page = widget._page()
    assert "Chosen by hand, whatever the gain: z." in page.opening
    assert "Excluded by hand: a again." in page.opening
    assert page.terms["n_yz"].endswith("in “price” and “z”.")


def test_ratings_with_gaps_are_counted_and_open_in_lanes():
    ratings = pd.DataFrame(np.random.default_rng(0).integers(1, 5, (400, 2)), columns=["a", "y"])
    ratings["a"] = ratings.a.mask(ratings.index < 40)
    browser = Browser(widget := ck.FeatureWidget(ratings, target="y"))
    expected = ck.mutual_information(ratings.a.fillna(0), ratings.y, discrete="both")["mi"].item()
    assert by_name(browser)["a"]["gain"] == pytest.approx(expected)
    browser.ask("open", place=0)
    widget.focused = 0
    assert widget._view.scene().x.ruler.labels == [["missing"], ["1"], ["2"], ["3"], ["4"]]
    assert "a = missing, y =" in browser["_point"]["words"]["remarks"][0]


def test_the_bias_of_counting_is_not_taken_for_a_column_that_matters():
    ratings = np.random.default_rng(0).integers(1, 8, (1000, 3))
    fs = ck.FeatureSelection(ratings[:, :2], target=ratings[:, 0] // 2 + ratings[:, 2] // 2)
    fs.pick(0)
    useless = by_name(Browser(ck.FeatureWidget(fs)))["1"]
    assert useless["gain"] > 3 * useless["alone"]
    assert (useless["remark"], correlation(useless).interval[0]) == ("", 0)
