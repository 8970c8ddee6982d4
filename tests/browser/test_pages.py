"""Saved pages and charts, opened with no network."""

from functools import partial
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from sklearn.datasets import load_wine

import critickit as ck
from tests.browser.lab import Tab

MARKUP = "</script><i>x</i>"
WINE = load_wine(as_frame=True).data
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
STRICT_POLICY = (
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">"
)


def selection():
    widget = ck.SelectionWidget(WINE)
    widget.selection.add_prototypes(4)
    widget.selection.add_criticisms(2)
    widget.focused = widget.prototypes[0]
    return widget


def features():
    widget = ck.FeatureWidget(WINE.iloc[:, :5], target="alcohol")
    widget.selection.add_features(2)
    return widget


WIDGETS = {
    "selection": selection,
    "panel": lambda: ck.KSGPanel("alcohol", "proline", data=WINE),
    "comparison": lambda: ck.ComparisonWidget(WINE[:90], WINE[90:], permutations=39),
    "features": features,
}
CHARTS = """
a, b, c = data = np.random.default_rng(0).normal(size=(3, 100))
sel = ck.Selection(data.T)
sel.add_prototypes(3)
display(
    ck.charts.mmd_curve(sel),
    ck.charts.mi_heatmap(ck.pairwise_mi(data.T)),
    ck.charts.lag_scan(ck.mutual_information(a, b, lag=range(4), permutations=19)),
    (panel := ck.KSGPanel(a, b)).chart,
    panel,
)
"""


def under_a_strict_policy(save):
    """The page may then use only inline scripts and styles."""

    def save_strictly(path):
        save(path)
        path.write_text(path.read_text().replace("<head>", f"<head>{STRICT_POLICY}", 1))

    return save_strictly


@pytest.fixture
def opened(browser, tmp_path):
    """Opens what ``save(path)`` writes. A console error or a request fails the test."""
    tabs = []

    def open_(save, **context):
        save(tmp_path / "page.html")
        tabs.append(Tab(browser, (tmp_path / "page.html").as_uri(), offline=True, **context))
        return tabs[-1]

    yield open_
    for tab in tabs:
        tab.page.close()
    assert [problem for tab in tabs for problem in tab.problems] == []


@pytest.mark.parametrize("name", WIDGETS)
def test_a_page_fits_a_phone_and_reads_without_scripts(opened, name):
    widget = WIDGETS[name]()
    tab = opened(under_a_strict_policy(widget.save_html))
    tab.page.set_viewport_size({"width": 390, "height": 800})
    expect(tab.page.locator(".ck-root")).to_be_visible()
    tab.settle()
    assert tab.page.evaluate(OVERFLOW) == 0
    assert tab.page.evaluate(OVERFLOW.replace("documentElement", "querySelector('.ck-root')")) == 0
    expect(tab.page.get_by_text("The figures need scripts")).to_be_hidden()
    if name == "panel":
        expect(tab.page.locator(".marks").first).to_be_visible()

    page = opened(widget.save_html, java_script_enabled=False).page
    expect(page.get_by_text("The figures need scripts")).to_be_visible()
    expect(page.get_by_text(widget._page().opening[0])).to_be_visible()
    expect(page.get_by_role("term")).to_have_count(len(widget._page().terms))
    expect(page.get_by_role("contentinfo")).to_contain_text("This file contains data")


def test_a_replay_shows_each_step_and_passes_over_those_left_out(opened, monkeypatch):
    widget = selection()
    monkeypatch.setattr("critickit.widgets.page.MOST_STEPS", 5)  # 0, 1, 3, 4 and 6
    tab = opened(lambda path: widget.save_html(path, replay=True))
    page, pictures = tab.page, []
    expect(page.locator("body")).to_contain_text("replays 4 of the 6 steps")
    for name, step in [("Back", 4), ("Back", 3), ("Back", 1), ("Next", 3)]:
        page.get_by_role("button", name=name).click()
        expect(page.locator(".ck-root")).to_contain_text(f"Step {step} of 6")
        widget.step = step
        rows = page.locator(".ck-map .ck-circle[data-row]")
        assert (
            rows.evaluate_all("(all) => all.map((each) => +each.dataset.row)") == widget.prototypes
        )
        tab.settle()
        pictures.append(page.locator(".ck-map canvas").evaluate("(canvas) => canvas.toDataURL()"))
    assert pictures[1] == pictures[3] != pictures[2]
    page.get_by_role("slider", name="Step").fill("0")
    expect(page.locator(".ck-root")).to_contain_text("Step 0 of 6")


def test_a_saved_chart_needs_only_inline_scripts_and_draws_names_as_text(opened):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=[MARKUP, "b"])
    scan = ck.mutual_information(MARKUP, "b", data=table, lag=range(4), permutations=19)
    for chart in (
        ck.charts.mi_heatmap(ck.pairwise_mi(table)),
        ck.charts.lag_scan(scan),
        ck.KSGPanel(MARKUP, "b", data=table).chart,
    ):
        save = partial(chart.save, embed_options={"renderer": "svg"})
        page = opened(under_a_strict_policy(save)).page
        expect(page.locator("svg.marks")).to_contain_text(MARKUP)
        expect(page.locator("i")).to_have_count(0)


def test_a_saved_chart_exports_png_and_svg(opened):
    chart = ck.KSGPanel(MARKUP, "proline", data=WINE.rename(columns={"alcohol": MARKUP})).chart
    page, files = opened(chart.save).page, {}
    size = page.locator(".marks").bounding_box()
    for kind in ("PNG", "SVG"):
        page.locator(".vega-embed summary").click()
        link = page.get_by_role("link", name=f"Save as {kind}")
        link.dispatch_event("mousedown")  # which starts the drawing that the click then saves
        expect(link).not_to_have_attribute("href", "#")
        with page.expect_download() as download:
            link.click()
        files[kind] = download.value.path()
        page.locator("body").click(position={"x": 1, "y": 1})
    with Image.open(files["PNG"]) as picture:
        assert picture.size == pytest.approx((size["width"], size["height"]), abs=1)
        assert len(picture.getcolors(10**6)) > 50
    drawing = ElementTree.parse(files["SVG"]).getroot()
    assert MARKUP in "".join(drawing.itertext())
    assert len(drawing.findall(".//{*}path")) > len(WINE)


def test_the_feature_widget_replays_its_steps(opened):
    widget = features()
    page = opened(lambda path: widget.save_html(path, replay=True)).page
    expect(page.locator(".ck-root")).to_contain_text("Step 2 of 2")
    chosen = page.get_by_role("group", name="Chosen columns").get_by_role("rowheader")
    page.get_by_role("button", name="Back").click()
    expect(chosen).to_have_text([f"1{widget.chosen[0]}"])


def test_jupyterlab_draws_charts_with_no_network_beside_a_widget(lab):
    expect(lab.show(CHARTS).locator(".marks").first).to_be_visible()
    output = lab.page.locator(".jp-OutputArea").last
    expect(output.locator(".vega-embed:not(.ck-root *) .marks:visible")).to_have_count(4)
    expect(output).not_to_contain_text("Warning")
