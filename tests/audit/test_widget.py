"""``CleaningWidget``'s Python half, and its page."""

import html
import io
import re

import pandas as pd
import pytest

import critickit as ck
from critickit.widgets.cleaning.marking import marked
from tests.audit.test_cleaning import orders, spoilt
from tests.widgets.browser import Browser, Refused


def towns():
    """Three typos in one story, and a slip in another."""
    table = orders()
    table.loc[["order 4", "order 6", "order 9"], "town"] = "Leedss", "Leeds ", "Brist<l"
    table.loc["order 7", "feet"] *= 10
    return table


def opened(table=None, position=4, **options):
    browser = Browser(ck.CleaningWidget(towns() if table is None else table, **options))
    browser.ask("focus", position=position)
    return browser


def states(browser):
    found = browser.widget.cleaning.findings
    return dict(zip(found.position.values.tolist(), found.state.values, strict=True))


def text(pieces):
    return "".join(piece for piece, _ in pieces)


def test_it_lists_each_story_and_every_cell_of_the_chosen_one():
    browser = opened()
    lines = {each["column"]: each["counts"]["open"] for each in browser["_stories"]["lines"]}
    assert lines == {"town": 3, "feet": 1}
    repairs = {each["name"]: each["repair"] for each in browser["_story"]["lines"]}
    assert {name: (text(each["old"]), text(each["new"])) for name, each in repairs.items()} == {
        "order 4": ("Leedss", "Leeds"),
        "order 6": ("Leeds␣", "Leeds"),
        "order 9": ("Brist<l", "Bristol"),
    }
    evidence = browser["_evidence"]
    assert (evidence["columns"][0], evidence["rows"][0]["cells"][0]) == ("town", "Leedss")
    assert {"text": "Leeds", "rows": 148, "own": False} in evidence["votes"]
    assert browser.agrees()


def test_keys_decide_one_finding_after_another_and_undo_turns_back():
    browser = Browser(ck.CleaningWidget(towns()))
    work = browser.widget.cleaning
    browser.ask("decide", verdict="accepted", scope="finding")
    browser.ask("decide", verdict="rejected", scope="finding")
    browser.ask("drop")
    assert work.findings.state.values.tolist() == ["accepted", "rejected", "accepted", "open"]
    assert (browser["_story"]["chosen"], browser["focused"]) == (3, work.findings.position[3])
    browser.ask("undo", count=2)
    assert (browser["_story"]["chosen"], browser["step"]) == (1, 1)
    browser.ask("move_finding", by=99)
    assert browser["_story"]["chosen"] == 3
    assert browser.agrees()


def test_a_decision_on_a_story_spares_what_was_settled_and_a_repeat_takes_no_step():
    browser = opened()
    browser.ask("decide", verdict="rejected", scope="finding", finding=browser["_story"]["chosen"])
    browser.ask("decide", verdict="accepted", scope="story")
    assert states(browser) == {4: "rejected", 6: "accepted", 9: "accepted", 7: "open"}
    assert browser["focused"] == 7
    for _ in range(2):
        browser.ask("decide", verdict="accepted", scope="finding")
        browser.ask("accept_sure")
    assert browser["step"] == 3
    assert browser["_tally"]["changed"] == "3 cells changed"


def test_an_edit_is_parsed_for_its_column_and_a_misfit_takes_no_step():
    browser = opened(position=7)
    with pytest.raises(Refused, match="'tall' does not fit column 'feet'"):
        browser.ask("edit", text="tall", scope="finding")
    assert (browser["step"], browser["focused"]) == (0, 7)
    browser.ask("edit", text="41", scope="finding")
    browser.ask("edit", text="", scope="story")
    table = browser.widget.cleaning.table
    assert (table.feet.iloc[7], table.town.isna().sum()) == (41, 3)
    assert {each["remark"] for each in browser["_story"]["lines"]} == {"edited"}


def test_the_table_and_the_log_can_be_saved_but_not_past_the_wall():
    browser = opened()
    browser.ask("accept_sure")
    work = browser.widget.cleaning
    saved = pd.read_csv(io.StringIO(browser.ask("file", name="table")), index_col="order")
    pd.testing.assert_frame_equal(saved, work.table)
    assert "4,town,Leedss,Leeds,spelling" in browser.ask("file", name="log")

    walled = opened(towns().assign(secret="private"), features=["town", "metres", "feet"])
    assert walled["_tally"]["files"] == ["log"]
    assert not re.search("secret|private", str(walled.state))
    with pytest.raises(Refused):
        walled.ask("file", name="table")


def test_no_address_is_shown_but_the_one_that_a_finding_is_about():
    table = towns().assign(email=[f"person{number}@example.org" for number in range(300)])
    table.loc["order 11", "email"] = "person11.example.org"
    browser = opened(table)
    for position in browser.widget.cleaning.findings.position.values.tolist():
        browser.ask("focus", position=position)
        assert "@example.org" not in str(browser.state).replace("person11@example.org", "")


def test_a_table_with_nothing_to_clean_says_so_whatever_is_pressed():
    browser = opened(orders())
    browser.ask("accept_sure")
    browser.ask("decide", verdict="accepted", scope="story")
    browser.ask("edit", text="x", scope="finding")
    browser.ask("move_story", by=1)
    browser.ask("drop")
    assert (browser["_story"], browser["_evidence"], browser["step"]) == (None, None, 0)


def test_options_are_refused_beside_a_model():
    with pytest.raises(TypeError, match="'seed' cannot be passed"):
        ck.CleaningWidget(ck.Cleaning(orders()), seed=1)


def test_the_page_opens_with_what_was_done_and_holds_every_finding_as_text(tmp_path):
    table = spoilt()
    table.loc["order 9", "town"] = "<ristol"
    widget = ck.CleaningWidget(table)
    work = widget.cleaning
    work.accept(work.findings.position.isin([4, 200]))
    work.edit(position=0, feature="town", value="<b>York")
    widget.save_html(tmp_path / "page.html", replay=True)
    page = re.sub(r"(?s)<(script|style).*?</\1>", "", (tmp_path / "page.html").read_text())
    assert "<b>" not in page
    page = html.unescape(page)
    assert "<h1>Cleaning report</h1>" in page
    assert "4 findings in 4 of 300 rows" in page
    assert "2 cells changed and 1 row dropped" in page
    assert all(sentence in page for sentence in work.findings.text.values)
    assert "Row order 4, accepted: “Leedss” → “Leeds”" in page
    assert "Row order 0, town: “Leeds” → “<b>York”" in page


def test_a_long_text_is_cut_to_where_it_differs():
    start, end = "patients who were given ", " within one hour before surgery, to prevent infection"
    old, new = marked(f"{start * 2}xspirin{end}", f"{start * 2}aspirin{end}")
    assert [piece for piece, differs in old + new if differs] == ["x", "a"]
    assert text(old) == "…ho were given xspirin within …"
