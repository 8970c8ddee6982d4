"""The Findings gallery, in a real JupyterLab."""

from playwright.sync_api import expect

TABLE = """
random = np.random.default_rng(0)
size = random.uniform(10, 30, 300)
table = pd.DataFrame({name: size * random.normal(1, 0.01, 300) for name in ("a", "<b>", "c")})
table["capped"] = random.normal(size=300).clip(max=1.25)
table.loc[7, "<b>"] *= 10
table.loc[20:22, "c"] = 0
table.loc[0, "a"] = np.nan
table["plan"] = ["basic", "plus"] * 150
table.loc[[40, 42], "plan"] = "basci", "b<sic"
w = ck.SelectionWidget(table)
w.selection.pick(position=7)
w
"""
DIGITS = """
from sklearn.datasets import load_digits
images, labels = load_digits().images[:500], load_digits().target[:500].copy()
labels[10] = 4
w = ck.SelectionWidget(images, labels=labels)
w
"""


def open_findings(widget):
    widget.get_by_role("button", name="Findings", exact=True).dblclick()
    gallery = widget.get_by_role("region", name="Findings")
    expect(gallery.get_by_role("status")).to_contain_text("worth a look")
    return gallery, gallery.get_by_role("group", name="Evidence")


def test_choosing_marking_and_excluding(lab, browser, tmp_path):
    widget = lab.show(TABLE)
    prototypes = widget.get_by_role("region", name="Prototypes", exact=True)
    expect(prototypes).not_to_contain_text("worth a look")
    gallery, evidence = open_findings(widget)
    expect(prototypes).to_contain_text("worth a look")
    expect(gallery).to_contain_text("The selection dropped 1 row")

    line = gallery.get_by_role("button", name="<b> is")
    line.click()
    assert lab.value("w.focused") == 7
    expect(evidence.locator(".ck-telling td").first).to_have_text(
        lab.value("f'{table.iloc[7, 1]:.4g}'")
    )
    assert lab.serious_violations() == []
    evidence.get_by_role("button", name="Exclude").dblclick()
    assert lab.value("w.selection.history.action.values") == ["prototype", "exclude"]
    expect(line).to_contain_text("excluded")

    gallery.get_by_role("button", name="plan has typos").click()
    evidence.get_by_role("button", name="b<sic → basic").click()
    assert lab.value("w.focused") == 42
    expect(evidence.get_by_role("group", name="Spellings in plan")).to_contain_text("147 rows")

    gallery.get_by_role("button", name="c is 0 here and in 2 other rows").click()
    evidence.get_by_role("button", name="Mark all 3").click()
    assert lab.value("w.brushed") == [20, 21, 22]
    gallery.get_by_role("button", name="like a cap").click()
    assert lab.value("w.brushed") == lab.value("np.flatnonzero(table.capped == 1.25)")
    expect(evidence).to_be_visible()
    expect(evidence).to_contain_text("on the map")

    lab.python(f"w.focused = 7; w.save_html({str(tmp_path / 'page.html')!r})")
    with browser.new_page() as saved:
        saved.goto((tmp_path / "page.html").as_uri())
        expect(saved.get_by_role("region", name="Findings")).to_contain_text("otherwise most alike")


def test_a_doubtful_image_is_shown_beside_both_classes(lab):
    gallery, evidence = open_findings(lab.show(DIGITS))
    gallery.get_by_role("button", name="labelled 4, but looks like 0").click()
    expect(evidence.locator("img")).to_have_count(5)
    expect(evidence).to_contain_text("nearest labelled 0")
    expect(evidence).to_contain_text("nearest labelled 4")
