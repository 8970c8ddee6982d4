"""The cleaning view, on its own and within a selection's widget, in a real JupyterLab."""

import pandas as pd
from playwright.sync_api import expect

TABLE = """
random = np.random.default_rng(0)
size = random.uniform(10, 30, 300)
clean = pd.DataFrame({name: (size * random.normal(1, 0.01, 300)).round(2) for name in "abc"})
clean["<b>"] = ["basic", "premium"] * 150
table = clean.copy()
table.loc[7, "a"] *= 10
table.loc[[40, 42, 43], "<b>"] = "basci", "b<sic", "premum"
"""
DIGITS = """
from sklearn.datasets import load_digits
images, labels = load_digits().images[:500], load_digits().target[:500].copy()
labels[10] = 4
w = ck.CleaningWidget(images, labels=labels)
w.focused = 10
w
"""


def press(lab, *keys):
    for key in keys:
        lab.page.keyboard.press(key)


def test_the_mouse_alone_gives_a_clean_copy_and_its_log(lab):
    widget = lab.show(f"{TABLE}w = ck.CleaningWidget(table); w")
    height = widget.bounding_box()["height"]
    widget.get_by_role("list", name="Stories").get_by_text("<b>").click()
    typo = widget.get_by_role("list", name="Cells").get_by_role("listitem").filter(has_text="b<sic")
    typo.get_by_role("button", name="Reject").dblclick()
    expect(typo).to_contain_text("rejected")
    expect(widget.get_by_role("group", name="Evidence")).to_contain_text("148 rows")
    assert lab.serious_violations() == []
    widget.get_by_role("button", name="Undo").click()
    widget.get_by_role("button", name="Accept all 3", exact=True).dblclick()
    assert lab.value("w.cleaning.history.action.values") == ["accept"]

    widget.get_by_role("button", name="Edit").first.click()
    field = widget.get_by_label("New value for")
    field.fill("tall")
    widget.get_by_role("button", name="Save", exact=True).click()
    expect(widget.get_by_role("alert")).to_contain_text("does not fit column 'a'")
    field.fill(str(lab.value("clean.a[7]")))
    widget.get_by_role("button", name="Save", exact=True).click()
    expect(widget).to_contain_text("4 findings, all settled")
    assert lab.value("w.cleaning.table.equals(clean)")
    assert widget.bounding_box()["height"] == height

    with lab.page.expect_download() as saving:
        widget.get_by_role("button", name="Save log").click()
    assert sorted(pd.read_csv(saving.value.path()).position) == [7, 40, 42, 43]
    widget.get_by_role("button", name="Copy as code").click()
    expect(widget.locator("pre")).to_contain_text("42: 'basic',  # was 'b<sic'")


def test_keys_that_outrun_the_screen_act_on_one_finding_after_another(lab):
    widget = lab.show(f"{TABLE}w = ck.CleaningWidget(table); w")
    widget.focus()
    press(lab, "a", "r", "ArrowDown", "ArrowUp", "d", "e", "7", "Enter")
    history = lab.value("w.cleaning.history.action.values")
    assert history == ["accept", "reject", "drop", "edit"]
    edited = lab.value("w.cleaning.changes.to_dataframe().iloc[-1].tolist()")
    assert (edited[1], edited[4]) == (lab.value("w.cleaning.findings.position.values[3]"), "7")
    press(lab, "Control+z", "e", "a", "r", "Escape")
    assert lab.value("w.step") == 3
    expect(widget).to_contain_text("1 open of 4 findings")


def test_look_for_mistakes_opens_it_with_keys_and_steps_of_its_own(lab, browser, tmp_path):
    widget = lab.show(f"{TABLE}w = ck.explore(table, projection='pca'); w").first
    step = lab.value("w.step")
    widget.get_by_role("button", name="Look for mistakes").click()
    cleaning = widget.get_by_role("group", name="Cleaning")
    expect(cleaning).to_be_focused()
    press(lab, "a", "a", "ArrowLeft")
    assert lab.value("[w.step, w.cleaning.step]") == [step, 1]
    assert lab.value("w.focused") == lab.value("w.cleaning.findings.position.values[1]")
    lab.python("w.cleaning.accept(w.cleaning.findings.finding)")
    expect(cleaning).to_contain_text("all settled")
    assert lab.serious_violations() == []

    lab.python(f"w.save_html({str(tmp_path / 'page.html')!r})")
    with browser.new_page() as saved:
        saved.goto((tmp_path / "page.html").as_uri())
        expect(saved.get_by_role("group", name="Cleaning")).to_contain_text("all settled")


def test_a_doubtful_image_is_shown_beside_both_classes(lab):
    evidence = lab.show(DIGITS).get_by_role("group", name="Evidence")
    expect(evidence.locator("img")).to_have_count(5)
    expect(evidence).to_contain_text("nearest labelled 0")
    expect(evidence).to_contain_text("nearest labelled 4")
