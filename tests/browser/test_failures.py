"""The Failures gallery, in a real JupyterLab."""

from playwright.sync_api import expect

TABLE = """
steps = np.arange(400)
table = pd.DataFrame({"<b>": steps % 50, "plan": np.where(steps % 7 < 2, "pro", "basic")})
error = np.where(table["<b>"] < 10, 9.5, np.where(table.plan == "pro", 5.5, 0.5))
w = ck.SelectionWidget(table, labels=steps * 0, predictions=error)
w.selection.add_prototypes(2)
w
"""


def test_choosing_a_group_marks_its_rows_and_shows_its_example(lab, browser, tmp_path):
    widget = lab.show(TABLE)
    expect(widget.get_by_role("region", name="Prototypes", exact=True)).to_contain_text("off by")
    gallery = widget.get_by_role("region", name="Failures")
    expect(gallery).to_contain_text("<b> under 10: off by 9.5")
    assert gallery.bounding_box()["y"] < widget.locator(".ck-main").bounding_box()["y"]
    evidence = gallery.get_by_role("group", name="Evidence")
    expect(evidence).to_contain_text("the model says 9.5")

    gallery.get_by_role("button", name="plan is pro").click()
    expect(evidence).to_contain_text("the model says 5.5")
    assert lab.value("w.brushed") == lab.value("np.flatnonzero(error == 5.5)")
    assert lab.serious_violations() == []

    lab.python(f"w.save_html({str(tmp_path / 'page.html')!r})")
    with browser.new_page() as saved:
        saved.goto((tmp_path / "page.html").as_uri())
        examples = saved.get_by_role("group", name="Evidence").get_by_role("heading")
        expect(examples).to_have_text([f"A typical failure in group {n}" for n in (1, 2)])
