"""Each gesture of the comparison widget, checked in Python's state and on screen."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Tab

TABLES = """
random = np.random.default_rng(0)
def orders(later):
    return pd.DataFrame({
        "delay": random.exponential(10, 300).round() + later,
        "size": random.normal(size=300),
        "<i>shop</i>": random.choice([f"a shop with a very long name {n}" for n in range(9)], 300),
    })
w = ck.ComparisonWidget(orders(0), orders(%d), projection=("delay", "size"))
w
"""


@pytest.fixture
def widget(lab):
    return lab.show(TABLES % 15)


def tiles(widget, gallery):
    return widget.get_by_role("region", name=gallery, exact=True).locator(".ck-tile")


def test_the_screen_says_what_changed_and_why(lab, widget):
    expect(widget.get_by_role("heading", level=2)).to_have_text(lab.value("w.result.verdict"))
    expect(widget.locator(".ck-spread b")).to_have_text(lab.value("w.result.feature.values"))
    expect(widget.locator(".ck-spread").first).to_contain_text("higher: median")
    for gallery, shape in (("More common now", "up"), ("Less common now", "down")):
        expect(tiles(widget, gallery)).to_have_count(6)
        expect(widget.locator(f".ck-map .ck-{shape}[data-row]")).to_have_count(6)

    tile = tiles(widget, "Less common now").first
    tile.dblclick()
    assert lab.value("w.focused") == int(tile.get_attribute("data-key"))
    reasons = widget.get_by_role("region", name="Reasons")
    expect(reasons).to_contain_text("from before")
    expect(reasons.get_by_role("rowheader").first).to_contain_text("delay")
    widget.get_by_role("button", name="Choose it").click()
    assert lab.value("w.result.source[w.focused].item()") == "after"
    lab.page.keyboard.press("Escape")
    assert lab.value("w.focused") is None
    expect(widget.locator(".ck-spread")).to_have_count(3)


def test_colouring_by_source_and_the_lasso(lab, widget):
    widget.get_by_label("Colour by").select_option(label="source")
    expect(widget.locator(".ck-legend .ck-swatch")).to_have_text(["before", "after"])
    box, mouse = widget.locator(".ck-map").bounding_box(), lab.page.mouse
    widget.get_by_role("button", name="Lasso").click()
    corners = [(0.005, 0.005), (0.08, 0.005), (0.08, 0.995), (0.005, 0.995)]
    path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
    mouse.move(*path[0])
    mouse.down()
    for corner in path[1:]:
        mouse.move(*corner, steps=4)
    mouse.up()
    # Only rows from before have so small a delay.
    assert set(lab.value("w.result.source[w.brushed].values")) == {"before"}
    expect(tiles(widget, "Marked rows").first).to_contain_text("before")


def test_like_sets_say_so(lab):
    widget = lab.show(TABLES % 0)
    expect(widget).to_contain_text("do not differ")
    expect(widget.locator(".ck-tile:visible")).to_have_count(0)


def test_it_is_legible_in_the_dark_and_in_a_narrow_column(lab, widget):
    assert lab.serious_violations() == []
    lab.set_theme("dark")
    lab.set_width(widget, 600)
    for part in (widget, widget.get_by_role("region", name="Reasons")):
        assert part.evaluate("(part) => part.scrollWidth <= part.clientWidth")
    lab.python("w.focused = 0")
    expect(widget).to_contain_text("Row 0, from before")
    assert lab.serious_violations() == []


def test_the_saved_page_works_offline_on_a_phone(lab, widget, browser, tmp_path):
    path = tmp_path / "page.html"
    lab.python(f"w.save_html({str(path)!r})")
    tab = Tab(browser, path.as_uri())
    tab.page.set_viewport_size({"width": 390, "height": 800})
    expect(tiles(tab.page, "More common now")).to_have_count(6)
    expect(tab.page.locator("header")).to_contain_text(lab.value("w.result.verdict"))
    expect(tab.page.locator(".ck-spread b", has_text="<i>shop</i>")).to_be_visible()
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 390
    assert tab.problems == []
    tab.page.close()
