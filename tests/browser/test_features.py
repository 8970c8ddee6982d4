"""The feature widget, checked in Python's state and on screen."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Tab
from tests.features.test_selection import table

WIDGET = f"""
data = pd.DataFrame({table().to_dict("list")})
data = data.rename(columns={{"noise": "</script><i>noise</i>"}})
w = ck.FeatureWidget(data, target="y")
w
"""


def press(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def test_from_a_bar_down_to_one_points_neighbours(lab):
    widget = lab.show(WIDGET)
    press(widget, "Add column")
    expect(widget.get_by_role("row", name="a again")).to_contain_text("repeats a")
    gain = lab.value("w.selection.peek().gain.sel(feature='b').values")
    expect(widget.get_by_role("row", name="b matters")).to_contain_text(f"{gain:.3f}")

    press(widget, "b")
    expect(widget).to_contain_text(f"I(b; y | a) = {gain:.3g}")
    first = lab.value("w.focused")
    widget.locator(".ck-ksg").press("ArrowRight")
    assert lab.value("[w.focused, w.step]") == [first + 1, 1]

    widget.get_by_role("button", name="Choose", exact=True).dblclick()
    assert lab.value("[w.chosen, w.step]") == [["a", "b"], 2]
    assert lab.serious_violations() == []
    histogram = widget.locator("[data-part=histogram] .ck-chart")
    histogram.scroll_into_view_if_needed()
    box = histogram.bounding_box()
    histogram.drag_to(
        histogram, source_position={"x": 40, "y": 30}, target_position={"x": 140, "y": 30}
    )
    expect(widget.get_by_role("button", name="Unmark")).to_have_count(1)
    assert histogram.bounding_box() == box
    lab.page.keyboard.press("Escape")
    expect(widget.locator(".ck-ksg")).to_be_hidden()


def test_a_rows_bars_share_a_scale_and_an_excluded_column_says_so(lab):
    widget = lab.show(WIDGET)
    press(widget, "Add column")
    alone, gain = lab.value(
        "w.selection.peek().sel(feature='b')[['alone', 'gain']].to_array().data"
    )
    bars = widget.get_by_role("row", name="b matters").locator(".ck-gain-fill")
    first, second = bars.evaluate_all("(bars) => bars.map((bar) => parseFloat(bar.style.width))")
    assert first / second == pytest.approx(alone / gain, rel=0.02)

    press(widget, "b")
    press(widget, "Exclude")
    expect(widget.locator(".ck-opened-bar .ck-aside")).to_have_text("excluded")


def test_play_stops_at_chance_and_the_page_says_what_was_found(lab, browser, tmp_path):
    widget = lab.show(WIDGET)
    press(widget, "Play")
    expect(widget).to_contain_text("No column adds more than chance to a, b and kind")
    expect(widget.get_by_role("button", name="Play")).to_be_visible()
    assert lab.value("w.step") == 3

    press(widget, "kind")
    lab.settle()
    lab.python(f"w.save_html({str(path := tmp_path / 'columns.html')!r})")
    saved = Tab(browser, path.as_uri())
    saved.page.set_viewport_size({"width": 390, "height": 900})
    expect(saved.page.get_by_role("row", name="</script><i>noise</i>")).to_be_visible()
    expect(saved.page.locator("main")).to_contain_text("adds about y: a, b and kind.")
    saved.settle()
    assert saved.page.evaluate("document.documentElement.scrollWidth") == 390
    assert saved.problems == []


def test_the_newest_pick_and_the_dropped_rows_are_in_view(lab):
    widget = lab.show("""
values = np.random.default_rng(0).normal(size=(60, 13)).astype(object)
values[[4, 9], 0] = ">3"
w = ck.FeatureWidget(pd.DataFrame(values).add_prefix("c"), target="c0", k=1)
w
""")
    lab.set_width(widget, 1000)
    lab.python("for name in range(1, 12): w.selection.pick(f'c{name}')")
    chosen = widget.get_by_role("group", name="Chosen columns")
    expect(chosen.get_by_role("row")).to_have_count(12)
    frame, newest = chosen.bounding_box(), chosen.get_by_role("row").last.bounding_box()
    assert newest["y"] + newest["height"] <= frame["y"] + frame["height"] + 1
    assert chosen.evaluate("(list) => list.scrollWidth <= list.clientWidth")

    press(widget, "Show rows")
    listed = widget.get_by_role("group", name="Listed rows")
    expect(listed.get_by_role("rowheader")).to_have_text(["4", "9"])
    press(widget, "Unmark")
    expect(listed).to_be_hidden()
