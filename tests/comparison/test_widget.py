"""What the comparison widget sends, read as the browser reads it."""

import html

import dask.array as da
import ipywidgets
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import sparse
from sklearn.datasets import load_digits

import critickit as ck
from critickit import ComparisonWidget
from tests.comparison.helpers import two_tables
from tests.selection.helpers import normals
from tests.widgets.browser import Browser
from tests.widgets.interrupts import interrupted


@pytest.fixture(scope="module")
def sets():
    before, after = two_tables()
    return before, after.assign(tip=after.tip + 1.5)


@pytest.fixture
def widget(sets):
    return ComparisonWidget(*sets)


def test_it_shows_what_compare_gives(sets, widget):
    result, browser = ck.compare(*sets), Browser(widget)
    xr.testing.assert_identical(widget.result, result)
    assert browser["_verdict"]["sentence"] == result.verdict
    assert (
        browser["_verdict"]["basis"] == "200 rows before, 200 after · the p-value is 0.005 or less"
    )
    rows = browser["_changes"]["rows"]
    assert [row["spread"]["name"] for row in rows] == result.feature.values.tolist()
    assert [row["effect"] or 0 for row in rows] == pytest.approx(result.effect.values)


def test_each_distribution_belongs_to_its_own_set(sets, widget):
    spreads = {row["spread"]["name"]: row["spread"] for row in Browser(widget)["_changes"]["rows"]}
    for frame, side in zip(sets, ("overall", "own"), strict=True):
        shares = frame.paid.value_counts(normalize=True)[spreads["paid"]["labels"]]
        assert spreads["paid"][side] == pytest.approx(shares.tolist())
    assert spreads["tip"]["own"][0] == 0 < spreads["tip"]["overall"][0]


def test_the_galleries_hold_a_withheld_digit():
    images, digits = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(digits))
    first, second = order[:600][digits[order[:600]] != 6], order[600:1200]
    for one, other, gallery in [(first, second, "_more"), (second, first, "_less")]:
        shown = digits[np.concatenate([one, other])]
        examples = Browser(ComparisonWidget(images[one], images[other]))[gallery]
        assert [shown[each["card"]["position"]] for each in examples] == [6] * 6
        assert 6 not in [shown[each["nearest"]["position"]] for each in examples]


def test_examples_show_each_of_two_new_kinds():
    x, y = normals(400), normals(400, seed=1)
    y[:90, 0], y[90:130, 1] = y[:90, 0] + 8, y[90:130, 1] + 8
    examples = Browser(ComparisonWidget(x, np.random.default_rng(0).permutation(y)))["_more"]
    assert {each["reasons"][0]["name"] for each in examples} == {"column 0", "column 1"}


def test_like_sets_get_no_examples_and_a_pale_map():
    browser = Browser(ComparisonWidget(*two_tables()))
    assert browser["_more"] == browser["_less"] == []
    assert np.mean(np.abs(np.asarray(browser["_colours"]["codes"], int) - 127) < 30) > 0.85


def test_the_map_is_coloured_by_change_or_by_source(widget):
    browser = Browser(widget)
    codes = np.asarray(browser["_colours"]["codes"], int)
    assert (np.diff(codes[np.argsort(widget.result.change.values)]) >= 0).all()
    assert browser["_colours"]["legend"]["words"] == ["less common now", "more common now"]
    browser.ask("colour", name="source")
    assert list(browser["_colours"]["codes"]) == [0] * 200 + [1] * 200
    assert browser["_colours"]["legend"]["names"] == ["before", "after"]


def test_choosing_a_row_says_why(sets, widget):
    browser, (before, after) = Browser(widget), sets
    browser.ask("choose", row=int(widget.result.change[:200].argmin("sample")))
    chosen = browser["_sample"]
    assert "times as common before as now" in chosen["text"]
    assert (chosen["card"]["label"], chosen["nearest"]["label"]) == ("before", "after")
    (reason,) = chosen["reasons"]
    low, high = map(float, reason["like"].split(" to "))
    assert (reason["name"], reason["after"]) == ("tip", after.tip.between(low, high).mean())
    assert reason["before"] == pytest.approx(before.tip.between(low, high).mean(), abs=0.011)

    widget.focused = int(abs(widget.result.change).argmin("sample"))
    assert "not clearly more or less common" in browser["_sample"]["text"]
    widget.focused = None
    assert browser["_sample"] is None


def test_it_links_to_a_widget_on_the_joined_table(sets, widget):
    both = ck.SelectionWidget(pd.concat(sets), missing="keep")
    for name in ("focused", "brushed"):
        ipywidgets.link((both, name), (widget, name))
    both.focused, both.brushed = 203, [1, 399]
    browser = Browser(widget)
    assert (browser["_sample"]["card"]["name"], browser["_sample"]["card"]["label"]) == (
        "3",
        "after",
    )
    assert [card["label"] for card in browser["_marked_rows"]["cards"]] == ["before", "after"]


def test_items_cover_both_sets():
    x, y = normals(60), normals(60, seed=1) + 1
    browser = Browser(ComparisonWidget(x, y, items=[f"text {n}" for n in range(120)]))
    card = browser["_more"][0]["card"]
    assert card["preview"]["text"] == f"text {card['position']}"
    with pytest.raises(ValueError, match="items has 60 entries, and the data has 120 rows"):
        ComparisonWidget(x, y, items=["a"] * 60)


@pytest.mark.parametrize("form", [sparse.csr_array, lambda x: da.from_array(x, chunks=25)])
def test_sparse_and_lazy_sets_show_the_same_examples(form):
    x, y = normals(60), normals(60, seed=1) + np.array([0, 2, 0])
    plain, other = (Browser(ComparisonWidget(f(x), f(y)))["_more"] for f in (np.asarray, form))
    assert len(plain) == 6
    assert [(e["card"]["row"], e["reasons"]) for e in other] == [
        (e["card"]["row"], e["reasons"]) for e in plain
    ]


def test_very_many_classes_get_words_and_no_bars():
    before, after = (f.assign(shop=[f"s{n % 70}" for n in range(200)]) for f in two_tables())
    rows = Browser(ComparisonWidget(before, after))["_changes"]["rows"]
    assert [row["spread"]["name"] for row in rows if not row["spread"]["own"]] == ["shop"]


def test_many_columns_are_paged():
    browser = Browser(ComparisonWidget(normals(20, 35), normals(20, 35, seed=1)))
    browser.ask("page", gallery="columns", page=1)
    assert len(browser["_changes"]["rows"]) == 5


def test_an_interrupted_choice_leaves_the_screen_true():
    x, y = normals(30), normals(30, seed=1) + 1.5

    def choose(browser):
        browser.send("choose", row=5)

    for browser in interrupted(lambda: Browser(ComparisonWidget(x, y)), choose, every=90):
        assert browser["focused"] == browser.widget.focused
        assert (browser["_sample"] is None) == (browser["focused"] is None)
        browser.ask("colour", name="source")  # previews that were skipped in the hurry follow
        assert browser.agrees()


def test_bad_options_and_too_many_rows_are_refused(sets):
    with pytest.raises(TypeError, match="Did you mean 'permutations'"):
        ComparisonWidget(*sets, permutation=99)
    with pytest.raises(ValueError, match="draws at most 2,000,000 rows"):
        ComparisonWidget(*[np.broadcast_to(0.0, (1_500_000, 2))] * 2)


def test_the_page_says_what_was_found_and_what_it_holds(sets, tmp_path):
    name = "<b>tip</b>"
    widget = ComparisonWidget(*(frame.rename(columns={"tip": name}) for frame in sets))
    widget.save_html(tmp_path / "page.html")
    page, browser = (tmp_path / "page.html").read_text("utf-8"), Browser(widget)
    assert html.escape(widget.result.verdict) in page
    assert name not in page
    for term in ("p-value", "effect", "witness", "standard error"):
        assert f"<dt>{term}</dt>" in page
    examples = browser["_more"] + browser["_less"]
    rows = {each[card]["row"] for each in examples for card in ("card", "nearest")}
    assert f"preview of {len(rows)} rows" in page
    assert "histogram of 4 columns" in page


def test_names_and_columns_that_were_set_aside_reach_the_screen_and_the_page(sets, tmp_path):
    before, after = sets
    widget = ComparisonWidget(
        before,
        after.assign(price=100 * after.price),
        names=("train", "test"),
        groups=np.arange(400) // 2,
    )
    browser = Browser(widget)
    assert browser["_verdict"]["basis"].startswith("200 rows in train, 200 in test, in 200 groups")
    assert browser["_colours"]["legend"]["words"] == ["less common in test", "more common in test"]
    assert [row["aside"] for row in browser["_changes"]["rows"]] == [True, False, False, False]
    assert browser["_more"][0]["nearest"]["label"] == "train"
    widget.save_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.index("were set aside") < page.index("price (effect 100%): separates the sets")
    assert page.index("other columns that changed") < page.index("tip (effect")
