"""The widget's Python half: its traits, and what it sends to the views."""

import gc
import subprocess
import sys
import weakref

import numpy as np
import pandas as pd
import pytest

import critickit as ck
from tests.selection.helpers import normals, positions, summary
from tests.widgets.browser import Browser, packed

X = normals()


def sent(widget, packet):
    return Browser(widget)[packet]


def test_importing_loads_no_widget_or_chart_library():
    check = "import sys, critickit; assert not {'altair', 'ipywidgets', 'dask'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_traits_follow_the_selection_and_lead_it():
    widget = ck.SelectionWidget(sel := summary(X))
    assert (widget.step, widget.criticisms) == (8, positions(sel.criticisms))
    widget.step = np.int64(2)
    assert (sel.step, widget.prototypes, widget.criticisms) == (2, positions(sel.prototypes), [])
    widget.focused, widget.brushed = np.int64(3), np.arange(2)
    assert (type(widget.focused), widget.brushed) == (int, [0, 1])
    widget.set_state({"prototypes": [1]})
    assert widget.prototypes == positions(sel.prototypes)
    assert (
        repr(widget) == "<SelectionWidget of 60 samples: 2 prototypes, 0 criticisms, step 2 of 8>"
    )


@pytest.mark.parametrize(
    ("trait", "value"), [("step", 9), ("focused", 60), ("focused", "a"), ("brushed", [-1])]
)
def test_a_bad_trait_value_is_named(trait, value):
    with pytest.raises((TypeError, ValueError), match=trait):
        setattr(ck.SelectionWidget(summary(X)), trait, value)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"projection": "PCA"}, "mean 'pca'"),
        ({"projection": [0, 7]}, "projection: there is no column 7"),
        ({"projection": X}, "two numbers for each of the 60 rows"),
        ({"preview": "img"}, "mean 'image'"),
        ({"items": ["one"]}, "items has 1 entries"),
        ({"projecton": "pca"}, "mean 'projection'"),
    ],
)
def test_a_bad_option_is_named(options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        ck.SelectionWidget(X, **options)


def test_a_closed_widget_is_freed_while_its_selection_lives():
    sel = summary(X)
    widget = ck.SelectionWidget(sel)
    gone = weakref.ref(widget)
    widget.close()
    del widget
    gc.collect()
    assert gone() is None
    sel.undo()


def test_terms_add_up_and_ranks_follow_the_gains():
    widget = ck.SelectionWidget(sel := summary(X))
    for step in range(1, 9):
        widget.step, gains = step, sel.inspect(step).gain.values
        order, why = np.argsort(-gains), sent(widget, "_why")["reason"]
        assert sum(value for _, value in why["claim"]["terms"]) == pytest.approx(gains[order[0]])
        beaten = [why["beaten"]["row"]] if why["beaten"] else []
        listed = [rival["row"] for rival in why["rivals"]]
        assert listed == list(dict.fromkeys([*order[1:4], *beaten]))
        widget.focused = order[20]
        standing = sent(widget, "_sample")["details"]["standing"]
        assert f"ranks 21 of {61 - step}" in standing["text"]
        assert sum(value for _, value in standing["claims"][0]["terms"]) == pytest.approx(
            gains[order[20]]
        )


def test_the_verdict_names_the_term_that_decided():
    widget = ck.SelectionWidget(sel := summary(X, criticisms=1))
    assert sent(widget, "_why")["reason"]["text"].startswith("The witness decided")
    by_witness = int(sel.peek("criticism", regularizer=None).gain.argmax("sample"))
    sel.add_criticisms()
    why = sent(widget, "_why")["reason"]
    assert why["text"].startswith(f"Diversity decided: row {by_witness} ")
    assert by_witness in [rival["row"] for rival in why["rivals"]]
    own, theirs = (dict(why[each]["terms"]).values() for each in ("claim", "beaten"))
    witness, diversity = np.subtract(list(own), list(theirs))
    assert 0 < -witness < diversity


def test_a_pick_that_tuning_or_refining_made_says_why_it_won():
    widget = ck.SelectionWidget(sel := summary(X, criticisms=0))
    for change in (lambda: sel.set_kernel(ck.kernels.RBF(gamma=0.1)), sel.refine):
        change()
        remade = sel.prototypes.where(sel.prototypes.step == sel.step, drop=True)
        assert remade.sizes["sample"]
        for position in positions(remade):
            widget.focused = position
            why, cards = (sent(widget, "_why")[key] for key in ("reason", "cards"))
            card = cards[str(why["claim"]["row"])]
            assert (card["position"], why["replaceable"]) == (position, False)
            assert all(rival["gain"] <= why["claim"]["gain"] for rival in why["rivals"])
        widget.focused = None
        assert "swaps" in sent(widget, "_why")["reason"]


def test_positions_count_dropped_rows(penguins):
    with pytest.warns(ck.DataWarning):
        sel = ck.Selection(penguins, labels="species", missing="drop")
    widget = ck.SelectionWidget(sel, projection=normals(344, 2))
    widget.selection.pick(position=20)
    widget.brushed, widget.focused = [2, 3, 4], 3
    assert widget.prototypes == [20]
    assert [card["position"] for card in sent(widget, "_marked_rows")["cards"]] == [2, 4]
    assert sent(widget, "_sample") == {"position": 3, "details": None}
    assert sent(widget, "_prototypes")["uncovered"] == ["Chinstrap", "Gentoo"]


@pytest.mark.parametrize("data", [[[1.0, 2.0]], np.ones((4, 3)), [0, 0, 0, 5]])
def test_every_view_survives_degenerate_data(data):
    widget = ck.SelectionWidget(data, labels=["a"] * len(data))
    widget.focused = 0
    widget.selection.add_prototypes(len(data))
    browser = Browser(widget)
    for name, _ in browser["_colour_menu"]["own"]:
        browser.ask("colour", name=name)
        assert len(browser["_colours"]["codes"]) == len(data)
    browser.ask("colour_by_column", name="column 0")
    assert len(browser["_colours"]["codes"]) == len(data)


def test_a_saved_page_holds_no_column_but_the_features(tmp_path):
    table = pd.DataFrame(X).assign(email=[f"person{n}@example.org" for n in range(60)])
    widget = ck.SelectionWidget(summary(table, features=[0, 1]))
    widget.focused = widget.prototypes[0]
    widget.save_html(tmp_path / "page.html")
    screen = str(packed(widget))  # which the file holds compressed
    assert f"{X[widget.focused, 0]:.4g}" in screen
    assert "@example.org" not in screen + (tmp_path / "page.html").read_text("utf-8")


def test_play_goes_on_under_the_latest_rule():
    widget = ck.SelectionWidget(sel := summary(X, criticisms=0))
    sel.add_criticisms(side="under", regularizer="iterative")
    Browser(widget).ask("play", step=sel.step)
    assert "add_criticisms(2, side='under', regularizer='iterative')" in sel.to_code()


def test_an_observer_that_raises_does_not_leave_the_widget_behind():
    sel = summary(X)
    sel.observe(lambda _: 1 / 0)
    widget = ck.SelectionWidget(sel)
    with pytest.raises(ZeroDivisionError):
        sel.undo()
    assert widget.step == sel.step == 7


@pytest.mark.parametrize("regularizer", ["logdet", "iterative"])
def test_a_chosen_sample_has_the_witness_from_before_the_step(regularizer):
    widget = ck.SelectionWidget(sel := summary(X, criticisms=0))
    browser = Browser(widget)
    for step in (lambda: None, lambda: sel.add_criticisms(3, regularizer=regularizer)):
        step()
        before = sel.inspect(sel.step).witness.values
        for widget.focused in range(0, 60, 7):
            standing = browser["_sample"]["details"]["standing"]
            assert standing["witness"] == pytest.approx(before[widget.focused])
    (_, figure), *_ = browser["_why"]["reason"]["claim"]["terms"]
    assert figure == pytest.approx(abs(before[widget.criticisms[-1]]))


def test_a_saved_page_counts_the_rows_that_it_shows(tmp_path):
    table = pd.DataFrame({"size": X[:, 0], "mood": ["glad", "sad"] * 30})
    widget = ck.SelectionWidget(summary(table))
    Browser(widget).ask("colour_by_column", name="mood")
    widget.brushed = range(60)[:12]
    widget.save_html(tmp_path / "page.html")
    cards = [each for each in packed(widget).values() if '"preview"' in each["text"][:99]]
    page = (tmp_path / "page.html").read_text("utf-8")
    assert f"the index value and preview of {len(cards)} rows" in page
    assert "each of 60 rows, and its colour by mood" in page
