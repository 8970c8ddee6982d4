"""The map's late arrival, and marked rows that are few or have no place."""

from playwright.sync_api import expect

from tests.browser.test_selection import picture, press

LATE_MAP = """
import threading
ready = threading.Event()
ck.plugins.register("projection", "tsne")(lambda values: ready.wait(170) and -values[:, :2])
data = np.random.default_rng(0).normal(size=(100, 3)) + np.repeat([[0, 0, 0], [20, 0, 0]], 50, 0)
w = ck.SelectionWidget(data, projection="tsne")
w.focused = 7
w
"""
MANY_ROWS = """
import warnings
data = pd.DataFrame(np.random.default_rng(0).normal(size=(200_000, 2)), columns=["a", "b"])
data.loc[[3, 5], "b"] = np.nan
with warnings.catch_warnings(action="ignore"):
    w = ck.SelectionWidget(data, subsample=500)
w.brushed = [10, 20, 30]
w
"""
DARK_PIXELS = """(canvas) => {
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 === 0 && red < 130 && data[at + 3] === 255).length;
}"""


def test_a_lasso_under_way_holds_the_rows_that_it_was_drawn_around(lab):
    widget = lab.show(LATE_MAP)
    expect(widget).to_contain_text("A better map, by t-SNE, is coming")
    box, mouse = widget.locator(".ck-map").bounding_box(), lab.page.mouse
    corners = [(0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99)]
    path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
    press(widget, "Lasso")
    mouse.move(*path[0])
    mouse.down()
    mouse.move(*path[1])
    before = picture(lab, widget)
    lab.python("ready.set(); w._map.display.finish()")
    assert picture(lab, widget) == before
    for corner in path[2:]:
        mouse.move(*corner)
    mouse.up()
    expect(widget).to_contain_text("distances between clusters mean little")
    assert lab.value("[w.focused, w.brushed]") == [7, list(range(50))]
    lab.python("del ck.plugins._registered['projection']['tsne']")


def test_a_few_marked_rows_are_seen_and_dropped_ones_are_listed(lab):
    widget = lab.show(MANY_ROWS)
    picture(lab, widget)
    assert widget.locator(".ck-map canvas").evaluate(DARK_PIXELS) > 3 * 40
    press(widget, "Show rows")
    listed = widget.get_by_role("group", name="Listed rows")
    expect(listed.get_by_role("rowheader")).to_have_text(["3", "5"])
    expect(listed).to_be_in_viewport()
