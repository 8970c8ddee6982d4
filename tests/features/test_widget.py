import pytest

import critickit as ck
from tests.features.test_selection import chosen, table
from tests.widgets.browser import Browser, Refused
from tests.widgets.interrupts import interrupted


def by_name(browser, standing="eligible"):
    return {column["name"]: column for column in browser["_columns"][standing]}


def test_the_bars_are_the_models_numbers_and_say_what_a_copy_repeats():
    fs = chosen(table(), 1)
    browser = Browser(ck.FeatureWidget(fs))
    shown, peek = by_name(browser), fs.peek().to_dataframe().drop("a")
    assert list(shown) == peek.gain.sort_values(ascending=False).index.tolist()
    for name, row in peek.astype(object).where(peek.notna(), None).iterrows():
        assert {key: shown[name][key] for key in row.index} == row.to_dict()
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
        assert widget._shown_estimate().summary["mi"][0] == by_name(browser)["kind"]["gain"]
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
