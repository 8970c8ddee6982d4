"""The Findings gallery, which is the cleaning view within a selection's widget."""

import threading

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import critickit as ck
from critickit.widgets.selection import findings as gallery
from tests.audit.data import blobs
from tests.audit.test_cleaning import orders, spoilt
from tests.widgets.browser import Browser


def opened(data, **options):
    browser = Browser(ck.SelectionWidget(data, **options))
    browser.ask("audit")
    browser.widget._background.wait()
    return browser


def clean(browser, request, **args):
    return browser.ask("clean", request=request, args=args)


def evidence(browser, position):
    browser.ask("focus", position=position)
    return browser["_findings"]["view"]["_evidence"]


def test_nothing_is_audited_until_the_gallery_is_opened_and_then_only_once(monkeypatch):
    calls = []
    monkeypatch.setattr(
        gallery, "Cleaning", lambda *a, **k: calls.append(1) or ck.Cleaning(*a, **k)
    )
    browser = Browser(ck.SelectionWidget(spoilt()))
    assert (browser["_findings"]["state"], calls) == ("idle", [])
    for _ in range(3):
        browser.ask("audit")
        browser.widget._background.wait()
        browser.ask("add_prototypes", count=1)
    assert (browser["_findings"]["state"], browser.widget.cleaning.step, calls) == ("done", 0, [1])
    assert browser.agrees()


def test_it_shows_what_the_cleaning_widget_shows_and_has_steps_of_its_own():
    browser, alone = opened(spoilt()), Browser(ck.CleaningWidget(spoilt()))
    browser.ask("add_prototypes", count=2)
    clean(browser, "accept_sure")
    alone.ask("accept_sure")
    view = browser["_findings"]["view"]
    assert view == {name: alone[name] for name in view}
    assert clean(browser, "code") == alone.ask("code")
    clean(browser, "undo", count=1)
    assert (browser["step"], browser.widget.cleaning.step) == (2, 0)


def test_the_cleaning_can_be_had_unopened_and_is_in_the_users_library():
    table = pl.from_pandas(spoilt()).with_columns(secret=pl.lit("private"))
    browser = Browser(ck.SelectionWidget(ck.Selection(table, features=["town", "feet"])))
    browser.widget.cleaning.accept()
    cleaned = browser.widget.cleaning.table
    assert (cleaned.columns, cleaned["town"][4]) == (table.columns, "Leeds")
    assert browser["_findings"]["view"]["_line"]["cursor"] == 1
    assert "secret" not in str(browser.state)
    assert "metres" not in str(browser["_findings"])


@pytest.mark.filterwarnings("ignore:Dropped")
def test_rows_that_the_selection_dropped_are_audited_and_shift_no_remark():
    table = spoilt()
    table.loc[["order 0", "order 4"], "weight"] = np.nan
    browser = opened(table, missing="drop")
    assert evidence(browser, 4)["rows"][0]["name"] == "order 4"
    browser.ask("pick", position=7, role="prototype")
    assert browser["_prototypes"]["tiles"][0]["remark"].startswith("feet is")


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_doubtful_label_stands_beside_the_nearest_rows_of_both_classes(form):
    rows, labels = blobs(columns=64)
    labels[4] = 2
    order = cdist(rows[[4]], rows)[0].argsort()[1:]
    shown = evidence(opened(form(rows), labels=labels), 4)["rows"]
    assert [(each["title"], int(each["name"])) for each in shown[1:]] == [
        (f"nearest labelled {label}", row)
        for label in (1, 2)
        for row in order[labels[order] == label][:2]
    ]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (np.arange(5.0), {}, "at least 10 rows"),
        (
            np.exp(-(np.subtract.outer(*[np.linspace(0, 2, 20)] * 2) ** 2)),
            {"kernel": "precomputed"},
            "values",
        ),
    ],
)
def test_data_that_cannot_be_audited_says_why(data, options, cause):
    browser = opened(data, **options)
    assert browser["_findings"]["state"] == "refused"
    assert cause in browser["_findings"]["refusal"]
    with pytest.raises(ValueError, match=cause):
        _ = browser.widget.cleaning


def test_an_audit_that_was_stopped_can_be_started_again(monkeypatch):
    go = threading.Event()
    monkeypatch.setattr(gallery, "Cleaning", lambda *a, **k: go.wait() and ck.Cleaning(*a, **k))
    browser = Browser(ck.SelectionWidget(orders()))
    browser.ask("audit")
    assert browser["_findings"]["state"] == "running"
    browser.ask("stop_background")
    go.set()
    browser.widget._background.wait()
    assert browser["_findings"]["state"] == "idle"
    browser.ask("audit")
    browser.widget._background.wait()
    assert browser["_findings"]["state"] == "done"


def test_a_saved_page_holds_every_finding_and_owns_up_to_them(tmp_path):
    widget = opened(spoilt()).widget
    widget.save_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "with a cleaning report</h1>" in page
    assert all(f"<li>Row order {row}, open" in page for row in (4, 7, 200))
    assert "and of the rows beside it" in page
