"""A notebook that has used every widget, in the hands of someone who lacks its kernel."""

import json
import warnings

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from critickit.widgets.base import WAY_BACK
from tests.browser.lab import IMPORTS, Tab, write_notebook

KEEP_WIDGETS = "@jupyter-widgets/jupyterlab-manager:saveWidgetState"
SETUP = """
import os, sys, threadpoolctl, time, warnings, altair, xarray, sklearn.cluster
from critickit.core import progress

def process_state():
    return list(map(repr, [
        threadpoolctl.threadpool_info(), warnings.filters, np.geterr(), np.random.get_state()[2],
        np.get_printoptions(), xarray.get_options(), sklearn.get_config(), dict(os.environ),
        altair.renderers.active, altair.data_transformers.options, altair.theme.active, sys.path,
    ]))

data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
before = process_state()
"""
#: Each widget's cell, and something of its result.
WIDGETS = {
    "w = ck.explore(data, prototypes=2, projection='pca'); w": "% of the rows",
    "ck.KSGPanel('a', 'b', data=data)": "I(a; b) = ",
    "ck.ComparisonWidget(data[:99], data[99:], permutations=39)": "The two sets",
    "ck.FeatureWidget(data, target='a')": "FeatureWidget for 'a'",
    "ck.CleaningWidget(data)": "200 rows",
}
CHART = "ck.charts.mmd_curve(w.selection)"
LONG_PASS = "for _ in progress.track(range(12), 'Pass', 12): time.sleep(0.1)"


@pytest.fixture(scope="module")
def shared(shared_lab, lab_folder):
    """Saves author.ipynb with its widgets. Gives the process's state before and after the work."""
    lab = shared_lab
    write_notebook(lab_folder / "author.ipynb")
    lab.problems.clear()
    with lab.notebook("author.ipynb"):
        lab.python(IMPORTS + SETUP)
        first, *_ = [lab.show(cell) for cell in WIDGETS]
        first.get_by_role("button", name="Add prototype").click()
        first.get_by_role("button", name="Findings", exact=True).click()
        lab.python("sklearn.cluster.KMeans(3, random_state=0).fit(data)")
        lab.run(CHART)
        lab.run(LONG_PASS)
        lab.settle()
        for command in (KEEP_WIDGETS, "docmanager:save", KEEP_WIDGETS):  # on, and off again
            lab.command(command)
        assert lab.problems == []
        return lab.value("[before, process_state()]")


def without_widget_state(folder):
    notebook = nbformat.read(folder / "author.ipynb", as_version=4)
    del notebook.metadata["widgets"]
    return notebook


def test_the_authors_process_is_as_it_was(shared):
    for before, now in zip(*shared, strict=True):
        assert now == before


def test_an_export_holds_every_result_and_the_chart(shared, browser, lab_folder):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Your element with mimetype")
        exported, _ = HTMLExporter().from_notebook_node(without_widget_state(lab_folder))
    (lab_folder / "export.html").write_text(exported)
    page = Tab(browser, (lab_folder / "export.html").as_uri(), offline=True).page
    expect(page.locator(".jp-OutputArea-output", has_text=WAY_BACK)).to_contain_text(
        list(WIDGETS.values())
    )
    assert page.locator(".jp-RenderedImage img").evaluate("(image) => image.naturalWidth") > 400
    page.close()


def test_a_colleague_reads_every_result(shared, lab, lab_folder):
    untrusted = without_widget_state(lab_folder)
    nbformat.write(untrusted, lab_folder / "sent.ipynb")
    with lab.notebook("sent.ipynb"):
        outputs = lab.page.locator(".jp-OutputArea-output", has_text=WAY_BACK)
        expect(outputs).to_contain_text(list(WIDGETS.values()))


def test_kept_widgets_open_as_they_were_left_under_another_kernel(shared, lab, lab_folder):
    (lab_folder / "kept.ipynb").write_bytes(saved := (lab_folder / "author.ipynb").read_bytes())
    (kept,) = json.loads(saved)["metadata"]["widgets"].values()
    # Without its own id, a widget that a busy machine restores late stays "not found".
    known = [key for key, model in kept["state"].items() if model["state"].get("_model_id") == key]
    assert len(known) == len(WIDGETS)
    page = lab.second_tab("kept.ipynb").page  # a new page, which has none of the code
    widgets = page.locator(".ck-root:not(.ck-root *)")
    expect(widgets).to_have_count(len(WIDGETS))
    expect(widgets.first.locator(".ck-map .ck-circle[data-row]")).to_have_count(3)
    page.close()
