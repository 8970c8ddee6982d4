"""The Findings gallery's Python half."""

import threading

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import critickit as ck
from critickit.auditing.auditing import audit
from critickit.auditing.auditing import examine_rows as examine
from critickit.widgets.selection import findings as gallery
from tests.audit.data import addresses, blobs, findings, parcels, people
from tests.widgets.browser import Browser


def opened(data, **options):
    browser = Browser(ck.SelectionWidget(data, **options))
    browser.ask("audit")
    browser.widget._background.wait()
    return browser


def lines(browser):
    sections = browser["_findings"]["sections"]
    return {each["title"]: [line["position"] for line in each["lines"]] for each in sections}


def evidence(browser, position):
    browser.ask("focus", position=position)
    return browser["_findings"]["evidence"]


def shown_rows(shown):
    return {each["title"]: [card["position"] for card in each["cards"]] for each in shown["groups"]}


def untidy():
    table = parcels()
    table.loc[7, "width"] *= 10
    table.loc[20:22, "height"] = 0
    table.iloc[300] = table.iloc[30]
    table.loc[99, "box"] = {"crate": "carton", "carton": "crate"}[table.box[99]]
    return table


def test_nothing_is_audited_until_the_gallery_is_opened_and_then_only_once(monkeypatch):
    calls = []
    monkeypatch.setattr(gallery, "examine", lambda *given: calls.append(1) or examine(*given))
    browser = Browser(ck.SelectionWidget(untidy()))
    assert (browser["_findings"]["state"], calls) == ("idle", [])
    for _ in range(3):
        browser.ask("audit")
        browser.widget._background.wait()
        browser.ask("add_prototypes", count=1)
    assert (browser["_findings"]["state"], calls) == ("done", [1])
    assert browser.agrees()


def test_it_lists_what_audit_finds_by_kind_and_tells_each_story_once():
    browser, found = opened(untidy(), labels="box"), findings(audit(untidy(), labels="box"))
    values = found.index[found.kind == "value"][:2].tolist()
    assert lines(browser) == {"Odd values": values, "Doubtful labels": [99], "Twins": [300]}
    assert browser["_findings"]["summary"] == "6 of 400 rows are worth a look."
    zero = next(row for row in values if row != 7)
    assert evidence(browser, zero)["alike"] == 3
    browser.ask("mark_story", position=zero)
    assert browser.widget.brushed == [20, 21, 22]


def test_dropped_rows_are_counted_and_shift_no_position():
    table = untidy()
    table.loc[:2, "noise"] = np.nan
    table["noise"] = table.noise.clip(upper=1.25)
    with pytest.warns(ck.DataWarning, match="Dropped 3"):
        browser = opened(table)
    assert "dropped 3 rows" in browser["_findings"]["dropped"]
    assert shown_rows(evidence(browser, 300)) == {"this row": [300], "its twin": [30]}
    assert evidence(browser, 0) is None
    browser.ask("mark_column", number=0)
    assert browser.widget.brushed == np.flatnonzero(table.noise == 1.25).tolist()
    assert browser["_findings"]["columns"][0]["marked"]


def test_an_odd_value_stands_beside_rows_that_are_otherwise_alike():
    table = untidy()
    shown = evidence(opened(table), 7)
    alike = shown_rows(shown)["otherwise most alike"]
    np.testing.assert_allclose(table.length[alike], table.length[7], rtol=0.3)
    assert shown["features"][0] == {
        "name": "width",
        "cells": [f"{value:.4g}" for value in table.width[[7, *alike]]],
        "telling": True,
    }


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_doubtful_label_stands_beside_the_nearest_rows_of_both_classes(form):
    rows, labels = blobs(columns=64)
    labels[4] = 2
    order = cdist(rows[[4]], rows)[0].argsort()[1:]
    assert shown_rows(evidence(opened(form(rows), labels=labels), 4)) == {
        "this row": [4],
        "nearest labelled 1": order[labels[order] == 1][:2].tolist(),
        "nearest labelled 2": order[labels[order] == 2][:2].tolist(),
    }


def test_a_prototype_says_that_it_is_a_finding_and_exclusion_follows_undo():
    browser = opened(untidy())
    browser.ask("pick", position=7, role="prototype")
    assert browser["_prototypes"]["tiles"][0]["remark"].startswith("width is")
    browser.ask("exclude", position=7)
    assert evidence(browser, 7)["excluded"]
    browser.ask("undo", count=1)
    assert not browser["_findings"]["evidence"]["excluded"]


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
    shown = opened(data, **options)["_findings"]
    assert shown["state"] == "refused"
    assert cause in shown["summary"]


def test_an_audit_that_was_stopped_can_be_started_again(monkeypatch):
    go = threading.Event()
    monkeypatch.setattr(gallery, "examine", lambda *given: go.wait() and examine(*given))
    browser = Browser(ck.SelectionWidget(untidy()))
    browser.ask("audit")
    assert browser["_findings"]["state"] == "running"
    browser.ask("stop_background")
    go.set()
    browser.widget._background.wait()
    assert browser["_findings"]["state"] == "idle"
    browser.ask("audit")
    browser.widget._background.wait()
    assert lines(browser)["Twins"] == [300]


def test_a_saved_page_owns_up_to_the_findings_in_it(tmp_path):
    browser = opened(untidy())
    evidence(browser, 7)
    browser.widget.save_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "findings, with index values and the values at issue" in page
    assert "and of the rows beside it" in page


def test_a_loaded_selection_with_row_numbers_is_audited_without_them(tmp_path):
    table = untidy().assign(rownames=lambda each: range(1, len(each) + 1))
    with pytest.warns(ck.DataWarning):
        ck.Selection(table).save(tmp_path / "work.json")
    loaded = ck.Selection.load(tmp_path / "work.json", table)
    assert 7 in lines(opened(loaded))["Odd values"]


@pytest.mark.filterwarnings("ignore:Left out")
def test_typos_in_a_column_that_the_selection_left_out_are_one_story_with_its_votes():
    table = addresses(1000).assign(street=lambda each: "Road " + each.zip.astype(str) + " East")
    true = table.street.copy()
    table.loc[:2, "street"] = true[:3].str.replace("East", "Eats")
    browser = opened(table)
    (section,) = browser["_findings"]["sections"]
    (line,) = section["lines"]
    assert (section["title"], line["rows"]) == ("Typos", 3)
    assert line["text"].startswith("street has typos, such as 'Road ")
    shown = evidence(browser, 0)
    assert shown["votes"] == [
        {"text": true[0], "rows": sum(table.street == true[0]), "own": False},
        {"text": table.street[0], "rows": 1, "own": True},
    ]
    assert {(each["text"], each["meant"]) for each in shown["changes"]} == set(
        zip(table.street[:3], true[:3], strict=True)
    )
    assert (table.street[shown_rows(shown)["same zip"]] == true[0]).all()
    assert lines(opened(table, features=["zip", "town", "bill"])) == {}


def test_a_typo_stands_beside_the_spellings_and_their_counts():
    table = people()
    table.loc[3, "plan"] = "basci"
    votes = evidence(opened(table), 3)["votes"]
    assert [(each["text"], each["rows"]) for each in votes] == [
        ("basic", sum(table.plan == "basic")),
        ("basci", 1),
    ]
