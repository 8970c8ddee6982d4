"""A notebook that has used every widget, in the hands of someone who lacks its kernel."""

import json
import warnings

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from critickit.widgets.base import WAY_BACK
from tests.browser.lab import Lab, Tab, jupyter

KEEP_WIDGETS = "@jupyter-widgets/jupyterlab-manager/plugin.jupyterlab-settings"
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
def shared(browser, tmp_path_factory):
    """The author's JupyterLab, set to keep widgets, after saving the notebook."""
    folder = tmp_path_factory.mktemp("sharing")
    (settings := folder / "config/lab/user-settings" / KEEP_WIDGETS).parent.mkdir(parents=True)
    settings.write_text(json.dumps({"saveState": True}))
    with jupyter(folder, JUPYTER_DATA_DIR=str(folder / "data")) as address:
        lab = Lab(browser, address)
        lab.python(SETUP)
        first, *_ = [lab.show(cell) for cell in WIDGETS]
        first.get_by_role("button", name="Add prototype").click()
        first.get_by_role("button", name="Findings", exact=True).click()
        lab.python("sklearn.cluster.KMeans(3, random_state=0).fit(data)")
        lab.run(CHART)
        lab.run(LONG_PASS)
        lab.settle()
        lab.command("docmanager:save")
        yield lab, address, folder
        lab.page.close()


def without_widget_state(folder):
    notebook = nbformat.read(folder / "test.ipynb", as_version=4)
    del notebook.metadata["widgets"]
    return notebook


def test_the_authors_process_is_as_it_was(shared):
    lab, *_ = shared
    for now, before in zip(lab.value("process_state()"), lab.value("before"), strict=True):
        assert now == before
    assert lab.problems == []


def test_an_export_holds_every_result_and_the_chart(shared, browser):
    *_, folder = shared
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Your element with mimetype")
        exported, _ = HTMLExporter().from_notebook_node(without_widget_state(folder))
    (folder / "export.html").write_text(exported)
    page = Tab(browser, (folder / "export.html").as_uri(), offline=True).page
    expect(page.locator(".jp-OutputArea-output", has_text=WAY_BACK)).to_contain_text(
        list(WIDGETS.values())
    )
    assert page.locator(".jp-RenderedImage img").evaluate("(image) => image.naturalWidth") > 400
    page.close()


def test_a_colleague_reads_every_result(shared, browser):
    _, address, folder = shared
    nbformat.write(without_widget_state(folder), folder / "sent.ipynb")  # which nobody has trusted
    page = Tab(browser, address.replace("doc/tree/test", "doc/workspaces/sent/tree/sent")).page
    expect(page.locator(".jp-OutputArea-output", has_text=WAY_BACK)).to_contain_text(
        list(WIDGETS.values())
    )
    page.close()


def test_kept_widgets_open_as_they_were_left_under_another_kernel(shared, browser):
    _, address, folder = shared
    (folder / "kept.ipynb").write_bytes(saved := (folder / "test.ipynb").read_bytes())
    (kept,) = json.loads(saved)["metadata"]["widgets"].values()
    # Without its own id, a widget that a busy machine restores late stays "not found".
    known = [key for key, model in kept["state"].items() if model["state"].get("_model_id") == key]
    assert len(known) == len(WIDGETS)
    page = Tab(browser, address.replace("doc/tree/test", "doc/workspaces/kept/tree/kept")).page
    widgets = page.locator(".ck-root:not(.ck-root *)")
    expect(widgets).to_have_count(len(WIDGETS))
    expect(widgets.first.locator(".ck-map .ck-circle[data-row]")).to_have_count(3)
    page.close()
