"""t-SNE in the widgets: PCA at once, and then a swap. The fit itself is replaced by a gate."""

import threading

import numpy as np
import pytest

import critickit as ck
from critickit.core import progress
from critickit.maps import tsne
from critickit.widgets import base
from tests.widgets.browser import Browser, wait_for_maps

X = np.random.default_rng(0).normal(size=(60, 4))
LEFT_HALF = [(-1, -1), (0.5, -1), (0.5, 2), (-1, 2)]


class Gate:
    """A fit that reports until it is opened, and then puts the rows at two late components."""

    def __init__(self):
        self.opened, self.entered, self.left = (threading.Event() for _ in range(3))

    def __call__(self, rows):
        self.rows = rows
        self.entered.set()
        try:
            while not self.opened.wait(0.005):
                progress.listener.get()("t-SNE", 0)
        finally:
            self.left.set()
        return rows[:, 2:4]


@pytest.fixture
def gate(monkeypatch):
    monkeypatch.setattr(tsne, "_fit_tsne", gate := Gate())
    yield gate
    gate.opened.set()


def selection(**options):
    return ck.SelectionWidget(X, **options)


def comparison(**options):
    return ck.ComparisonWidget(X[:30], X[30:], **options)


def let_it_come(gate):
    gate.opened.set()
    wait_for_maps()


@pytest.mark.parametrize("make", [selection, comparison])
def test_pca_comes_first_and_the_swap_keeps_the_focus_and_the_lasso(make, gate):
    pca, browser = Browser(make())["_scene"], Browser(make(projection="tsne"))
    np.testing.assert_array_equal(browser["_scene"]["x"], pca["x"])
    assert "is coming" in browser["_scene"]["note"]
    assert browser["_map_menu"]["chosen"] == "tsne"
    browser.ask("choose", row=7)
    browser.ask("lasso", polygon=LEFT_HALF, interim=True)
    marked = np.flatnonzero(pca["x"] < 0.5).tolist()

    let_it_come(gate)
    assert "distances between clusters mean little" in browser["_scene"]["note"]
    assert not np.allclose(browser["_scene"]["x"], pca["x"], atol=0.1)
    assert (browser["focused"], browser["brushed"]) == (7, marked)
    browser.ask("lasso", polygon=LEFT_HALF, interim=True)  # it was on its way during the swap
    assert browser["brushed"] == marked
    assert browser.agrees()


@pytest.mark.parametrize("make", [selection, comparison])
@pytest.mark.parametrize("replay", [False, True])
def test_a_saved_page_waits_for_it(make, replay, gate, tmp_path, monkeypatch):
    pages = []
    monkeypatch.setattr(base, "saved_page", lambda _, recording, *__: pages.append(recording) or "")
    widget = make(projection="tsne")
    threading.Timer(0.05, gate.opened.set).start()
    widget.save_html(tmp_path / "page.html", replay=replay and make is selection)
    assert pages[0].screens[0].packets["_scene"].note.startswith("t-SNE:")


@pytest.mark.parametrize("make", [selection, comparison])
def test_the_text_form_does_not_wait_for_it(make, gate):
    widget = make(projection="tsne")
    assert base.WAY_BACK in widget._repr_mimebundle_()[0]["text/plain"]
    assert Browser(widget)["_scene"]["interim"]


@pytest.mark.parametrize(
    "leave", [lambda each: each.widget.close(), lambda each: each.ask("projection", name="pca")]
)
def test_work_that_nobody_waits_for_stops(leave, gate):
    browser = Browser(selection())
    browser.ask("projection", name="tsne")
    assert gate.entered.wait(30)
    leave(browser)
    assert gate.left.wait(30)


def test_the_sample_holds_the_picks(gate, monkeypatch):
    monkeypatch.setattr(tsne, "MOST_EMBEDDED_ROWS", 5)
    sel = ck.Selection(X)
    for position in sorted(set(range(60)) - set(tsne.seeded_rows(60, 5, seed=0)))[:3]:
        sel.pick(position=position)
    ck.SelectionWidget(sel, projection="tsne")
    let_it_come(gate)
    assert len(gate.rows) == 5 + 3


def test_a_failure_leaves_pca_and_says_why(gate, monkeypatch):
    monkeypatch.setattr(tsne, "_fit_tsne", lambda rows: gate(rows) + np.ones(7))
    browser = Browser(selection(projection="tsne"))
    let_it_come(gate)
    assert (browser["_map_menu"]["chosen"], browser["_scene"]["note"]) == ("pca", "")
    assert "in the projection 'tsne'" in browser["_notices"]["doubts"][0]["text"]


def test_two_columns_need_no_better_map(gate):
    assert Browser(ck.SelectionWidget(X[:, :2], projection="tsne"))["_scene"]["note"] == ""
