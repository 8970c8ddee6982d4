"""The map's late arrival, and what is different among many rows."""

from playwright.sync_api import expect

from tests.browser.test_selection import picture, press, tiles

LATE_MAP = """
import threading
ready = threading.Event()
from critickit.maps import tsne
fit, tsne._fit_tsne = tsne._fit_tsne, lambda rows: ready.wait(170) and -rows[:, :2]
data = np.random.default_rng(0).normal(size=(100, 3)) + np.repeat([[0, 0, 0], [20, 0, 0]], 50, 0)
w = ck.SelectionWidget(data, projection="tsne", scale=None)
w.focused = 7
w
"""
MANY_ROWS = """
import warnings
data = pd.DataFrame(np.random.default_rng(0).normal(size=(200_000, 2)), columns=["a", "b"])
data.loc[[3, 5], "b"] = np.nan
with warnings.catch_warnings(action="ignore"):
    w = ck.SelectionWidget(data, subsample=500, missing="drop")
w.brushed = [10, 20, 30]
w
"""
DARK_PIXELS = """(canvas) => {
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 === 0 && red < 130 && data[at + 3] === 255).length;
}"""

#: Notes each state of the page: the step, the number of prototypes' tiles, and if they are faded.
RECORD = """(root) => {
  window.states = new Set();
  const note = () => states.add([
    root.querySelector('.ck-step-count').textContent,
    root.querySelectorAll('[aria-label=Prototypes] .ck-tile').length,
    getComputedStyle(root.querySelector('.ck-galleries')).opacity < 1,
  ].join());
  new MutationObserver(note).observe(root, { subtree: true, childList: true, attributes: true });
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
    lab.python("tsne._fit_tsne = fit")


def test_a_few_marked_rows_are_seen_and_dropped_ones_are_listed(lab):
    widget = lab.show(MANY_ROWS)
    picture(lab, widget)
    assert widget.locator(".ck-map canvas").evaluate(DARK_PIXELS) > 3 * 40
    press(widget, "Show rows")
    listed = widget.get_by_role("group", name="Listed rows")
    expect(listed.get_by_role("rowheader")).to_have_text(["3", "5"])
    expect(listed).to_be_in_viewport()


def test_among_many_rows_the_groups_are_faded_until_they_follow_the_step(lab):
    widget = lab.show(MANY_ROWS.replace("200_000", "51_000").replace("[10, 20, 30]", "[]"))
    empty = picture(lab, widget)
    widget.evaluate(RECORD)
    press(widget, "Add prototype")
    expect(tiles(widget, "Prototypes")).to_have_count(1)
    assert picture(lab, widget) != empty
    states = set(lab.page.evaluate("[...states]")) - {"Step 0 of 0,0,false"}
    assert states == {"Step 1 of 1,0,true", "Step 1 of 1,1,false"}
    press(widget, "Undo")
    assert picture(lab, widget) == empty
    assert tiles(widget, "Prototypes").count() == 0
