"""The widget under interrupts, stale gestures, and plugins that come and go."""

import numpy as np
import pytest

import critickit as ck
from critickit.kernels import RBF
from tests.selection.helpers import normals, positions, rbf, summary
from tests.widgets.browser import Browser, Refused
from tests.widgets.interrupts import interrupted

X = normals()


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(ck.plugins, "_registered", {kind: {} for kind in ck.plugins._registered})
    monkeypatch.setattr(ck.plugins, "_observers", [])


def assert_one_step(browser):
    """The model, the traits and the screen tell of the same step, with the same picks."""
    widget, sel = browser.widget, browser.widget.selection
    assert browser["step"] == browser["_line"]["cursor"] == widget.step == sel.step
    rows = list(widget._now.state.prototype_rows)
    assert browser["prototypes"] == browser["_marks"]["badges"][0]["rows"].tolist() == rows
    assert [tile["card"]["row"] for tile in browser["_prototypes"]["tiles"]] == rows
    assert browser["_settings"]["kernel"]["chosen"] == widget._now.kernel.name


@pytest.mark.parametrize(
    ("act", "every", "ends"),
    [
        pytest.param(lambda b: b.send("play", step=2), 1, {2, 3}, marks=pytest.mark.slow),
        (lambda browser: browser.send("undo", count=1), 1, {2, 1}),
        (lambda browser: browser.widget.selection.undo(), 11, {2, 1}),
        (lambda browser: setattr(browser.widget, "step", 1), 11, {2, 1}),
    ],
    ids=["play", "undo across kernels", "in a cell", "by the trait"],
)
def test_an_interrupt_at_any_call_leaves_one_step_everywhere(act, every, ends):
    widget = ck.SelectionWidget(X[:3], preview=lambda row: f"{row[0]:.2f}", items=X[:3])
    browser, sel, seen = Browser(widget), widget.selection, set()
    sel.add_prototypes()

    def make():
        sel.goto(1)
        sel.set_kernel("laplacian")
        widget._map.display.cards._kept.clear()  # so that the preview function runs again
        browser.messages.clear()
        return browser

    for _ in interrupted(make, act, every=every):
        assert_one_step(browser)
        seen.add(sel.step)
    assert seen == ends


def test_a_preview_that_is_interrupted_is_not_waited_for_again():
    calls = []

    def hangs(row):
        calls.append(row)
        if len(calls) == 1:
            raise KeyboardInterrupt
        return "drawn"

    browser = Browser(ck.SelectionWidget(X, preview=hangs))
    with pytest.raises(Refused, match="Every finished step is kept"):
        browser.ask("add_prototypes", count=1)
    assert_one_step(browser)
    assert (browser["step"], len(calls)) == (1, 1)
    assert browser["_prototypes"]["tiles"][0]["card"]["preview"]["kind"] == "absent"
    browser.ask("add_prototypes", count=1)
    assert browser["_prototypes"]["tiles"][0]["card"]["preview"]["text"] == "drawn"


def test_play_takes_no_step_once_something_else_has_moved_the_cursor():
    browser = Browser(ck.SelectionWidget(sel := summary(X)))
    sel.goto(0)
    assert browser.ask("play", step=8) is False
    assert sel.step == 0
    assert browser.ask("play", step=0) is True
    assert (sel.step, sel.history.sizes["step"]) == (1, 8)


def test_the_controls_start_from_the_latest_rule(tmp_path):
    sel = summary(X, criticisms=0)
    sel.add_criticisms(side="under", diversity=0.02)
    sel.add_prototypes()
    sel.save(tmp_path / "saved.json")
    loaded = ck.Selection.load(tmp_path / "saved.json", X)
    browser = Browser(ck.SelectionWidget(loaded))
    rule = {"side": "under", "regularizer": "logdet", "diversity": 0.02}
    assert browser["_settings"]["rule"] == rule
    browser.ask("add_criticisms", count=1)
    assert loaded.to_code().count("side='under', diversity=0.02") == 2


def test_the_rule_follows_python_and_the_user_but_not_undo():
    browser = Browser(ck.SelectionWidget(sel := summary(X)))
    sel.add_criticisms(side="over")
    assert browser["_settings"]["rule"]["side"] == "over"
    browser.ask("rule", side="under")
    browser.ask("undo", count=4)
    assert browser["_settings"]["rule"]["side"] == "under"


@pytest.mark.parametrize("kind", ["kernel", "projection", "preview"])
def test_a_plugin_joins_its_menu_as_it_is_registered(kind):
    browser = Browser(ck.SelectionWidget(X))
    ck.plugins.register(kind, "late")(lambda *given: given)
    menu = browser["_map_menu"] if kind == "projection" else browser["_settings"][kind]
    assert "late" in menu["names"]


def test_a_corrected_plugin_replaces_the_one_on_screen():
    ck.plugins.register("preview", "mine")(lambda row: 1 / 0)
    ck.plugins.register("projection", "mine")(lambda values: values[:, :2])
    browser = Browser(ck.SelectionWidget(summary(X), preview="mine", projection="mine"))
    assert browser["_prototypes"]["tiles"][0]["card"]["preview"]["kind"] == "error"

    ck.plugins.register("preview", "mine")(lambda row: "mended")
    ck.plugins.register("projection", "mine")(lambda values: values[:, 1:])
    assert browser["_prototypes"]["tiles"][0]["card"]["preview"]["text"] == "mended"
    assert np.corrcoef(browser["_scene"]["y"], X[:, 2])[0, 1] == pytest.approx(1)

    with pytest.warns(ck.DataWarning, match="keeps its earlier map.*projection 'mine'"):
        ck.plugins.register("projection", "mine")(lambda values: values[:, 7])
    browser.widget.close()


def test_a_corrected_kernel_can_be_chosen_in_place_of_the_earlier_one():
    ck.plugins.register("kernel", "mine")(lambda a, b: rbf(a, b, 0.1))
    browser = Browser(ck.SelectionWidget(sel := summary(X, kernel="mine")))
    ck.plugins.register("kernel", "mine")(lambda a, b: rbf(a, b, 2))
    menu = browser["_settings"]["kernel"]
    assert (menu["chosen"], "mine" in menu["names"]) == ("mine (earlier version)", True)
    browser.ask("kernel", name="mine")
    assert browser["_settings"]["kernel"]["chosen"] == "mine"
    assert positions(sel.prototypes) == positions(summary(X, kernel=RBF(gamma=2)).prototypes)


def test_what_the_user_passed_in_stays_in_the_menus():
    def mine(row):
        return "mine"

    browser = Browser(ck.SelectionWidget(X, projection=X[:, :2], preview=mine))
    given = browser["_scene"]["x"]
    browser.ask("projection", name="pca")
    browser.ask("preview", name="table")
    assert "given coordinates" in browser["_map_menu"]["names"]
    assert any(name.endswith("mine") for name in browser["_settings"]["preview"]["names"])
    browser.ask("projection", name="given coordinates")
    np.testing.assert_array_equal(browser["_scene"]["x"], given)


def test_a_projection_that_raises_is_named():
    ck.plugins.register("projection", "skew")(lambda values: values @ np.ones((7, 2)))
    with pytest.raises(ValueError, match="projection 'skew'"):
        ck.SelectionWidget(X, projection="skew")
    browser = Browser(ck.SelectionWidget(X))
    with pytest.raises(Refused, match="projection 'skew'"):
        browser.ask("projection", name="skew")
    assert browser["_map_menu"]["chosen"] == "pca"


def test_a_step_resends_no_card():
    images = np.random.default_rng(0).integers(0, 256, (200, 32, 32), np.uint8)
    browser = Browser(ck.SelectionWidget(sel := summary(images, prototypes=40, criticisms=0)))
    browser.ask("add_prototypes", count=1)
    sent = "".join(each["text"] for each in browser.updates[-1].values() if isinstance(each, dict))
    shown = [f'"row":{row},"position"' in sent for row in positions(sel.prototypes)]
    assert not any(shown[:40])
    assert browser.agrees()
