"""Smoke tests outside today's JupyterLab in Chromium."""

import os
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import critickit as ck
from tests.browser.firefox import find_firefox, firefox
from tests.browser.lab import (
    CONNECTED,
    IMPORTS,
    PATIENCE_SECONDS,
    Lab,
    Tab,
    add_kernel,
    jupyter,
    serving,
    write_notebook,
)
from tests.overlays import ROOT, overlay, require

WIDGETS = (
    "data = np.random.default_rng(0).normal(size=(200, 2)); "
    "widgets = ck.SelectionWidget(data), ck.KSGPanel(data[:, 0], data[:, 1]), "
    "ck.ComparisonWidget(data[:99], data[99:]), ck.FeatureWidget(pd.DataFrame(data), target=0)"
)
CHART = "ck.charts.mi_heatmap(ck.pairwise_mi(data))"
LOOKS = """(roots) => roots.map((root) => {
  const { display, borderRadius, backgroundColor } = getComputedStyle(root);
  return [display, borderRadius, backgroundColor];
})"""
MARIMO_NOTEBOOK = f"""\
import marimo

app = marimo.App()

@app.cell
def _():
    import marimo as mo
    {IMPORTS}
    {WIDGETS}
    rows, panel, *others = map(mo.ui.anywidget, widgets)
    mo.vstack([rows, panel, *others])
    return mo, rows, panel

@app.cell
def _(mo, rows, panel):
    mo.md(f"Python has step {{rows.step}} and point {{panel.focused}}.")

if __name__ == "__main__":
    app.run()
"""


def use_widgets(page):
    expect(page.locator(".ck-root")).to_have_count(4, timeout=1000 * PATIENCE_SECONDS)
    selection, panel = page.locator(".ck-root").first, page.locator(".ck-root").nth(1)
    add = selection.get_by_role("button", name="Add prototype")
    for step in (1, 2):
        add.click()
        expect(selection).to_contain_text(f"Step {step} of {step}")
    assert add.evaluate("(button) => button.scrollHeight <= button.clientHeight")  # on one line
    expect(selection.locator(".ck-map .ck-circle[data-row]")).to_have_count(2)
    expect(selection.locator(".ck-curve .mark-line path")).to_have_count(4)
    point = panel.get_by_role("spinbutton", name="Point")
    point.fill("17")
    point.press("Enter")
    expect(panel).to_contain_text("Point 17")


@pytest.mark.slow
def test_notebook_7(browser, tmp_path):
    with jupyter(tmp_path, app="notebook") as address:
        notebook = Lab(browser, address)
        notebook.show(f"{WIDGETS}; display(*widgets)")
        use_widgets(notebook.page)
        assert notebook.value("[widgets[0].step, widgets[1].focused]") == [2, 17]
        notebook.page.close()


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["run", "edit"])
def test_marimo_reruns_the_cells_that_read_a_widget(browser, tmp_path, mode):
    (tmp_path / "notebook.py").write_text(MARIMO_NOTEBOOK)
    (tmp_path / ".marimo.toml").write_text("[runtime]\nauto_instantiate = true")
    command = ["marimo", mode, "notebook.py", "--headless", "--no-token", "--host=127.0.0.1"]
    with serving(command, tmp_path, MARIMO_SKIP_UPDATE_CHECK="1") as address:
        page = Tab(browser, address).page
        use_widgets(page)
        expect(page.get_by_text("Python has step 2 and point 17.")).to_be_visible()
        if mode == "edit":  # where the kernel outlives the page
            looks = page.locator(".ck-root").evaluate_all(LOOKS)
            page.reload()
            expect(page.locator(".ck-root")).to_have_count(4)
            page.get_by_role("button", name="Add prototype").click()
            expect(page.get_by_text("Python has step 3 and point 17.")).to_be_visible()
            assert page.locator(".ck-root").evaluate_all(LOOKS) == looks
        page.close()


@pytest.mark.slow
def test_voila(browser, tmp_path):
    write_notebook(tmp_path / "app.ipynb", f"{IMPORTS}; {WIDGETS}; display(*widgets)", CHART)
    command = ["voila", "app.ipynb", "--no-browser", "--Voila.ip=127.0.0.1"]
    with serving(command, tmp_path, JUPYTER_CONFIG_DIR=str(tmp_path)) as address:
        tab = Tab(browser, address)
        use_widgets(tab.page)
        expect(tab.page.locator(".vega-embed .marks").last).to_be_visible()
        tab.page.close()


def test_work_on_threads_under_the_kernel_that_binder_ships(lab, lab_folder):
    overlay("binder")
    write_notebook(lab_folder / "binder.ipynb", kernel="binder")
    with lab.notebook("binder.ipynb"):
        assert lab.value("__import__('ipykernel').__version__") == "7.0.1"
        widgets = lab.show(f"{IMPORTS}; {WIDGETS}; display(*widgets)")
        use_widgets(lab.page)
        widgets.first.get_by_role("button", name="Findings", exact=True).click()
        expect(widgets.first).to_contain_text(re.compile(r"\d finding|Nothing to clean"))
        panel = lab.page.get_by_role("group", name="Mutual information, point by point")
        panel.get_by_role("button", name="Error bars").click()
        expect(panel).to_contain_text("band: chance")


@pytest.mark.slow
def test_the_versions_that_colab_ships(browser, tmp_path):
    add_kernel(tmp_path, "python3", packages := overlay("colab"), ROOT)
    paths = os.pathsep.join(map(str, (tmp_path / "data", packages / "share/jupyter")))
    with jupyter(tmp_path, JUPYTER_PATH=paths) as address:
        lab = Lab(browser, address)
        lab.python("import altair, anywidget, ipywidgets, traitlets")
        found = lab.value(
            "[each.__version__ for each in (altair, anywidget, ipywidgets, traitlets)]"
        )
        assert found == ["5.5.0", "0.9.21", "7.7.1", "5.7.1"]
        lab.show(f"{WIDGETS}; display(*widgets)")
        lab.python("ipywidgets.link(*((each, 'brushed') for each in widgets[:2]))")
        lab.python("widgets[0].brushed = [3]")
        use_widgets(lab.page)
        assert lab.value("[widgets[0].step, widgets[1].focused, widgets[1].brushed]") == [
            2,
            17,
            [3],
        ]
        expect(lab.run(CHART).locator(".vega-embed .marks")).to_be_visible()
        lab.page.close()


@pytest.mark.slow
def test_firefox(tmp_path):
    require(find_firefox(), "Install firefox-esr or firefox.")
    saved = ck.SelectionWidget(np.random.default_rng(0).normal(size=(200, 2)))
    saved.selection.add_prototypes(3)
    saved.save_html(tmp_path / "saved.html")
    (tmp_path / "profile").mkdir()
    drawn = "document.querySelectorAll('.ck-chart[data-drawn=true]').length"
    with jupyter(tmp_path) as address, firefox(tmp_path / "profile") as tab:
        tab.goto((tmp_path / "saved.html").as_uri())
        tab.wait_for_text("Step 3 of 3")
        tab.wait_for(drawn)
        assert tab.problems == []

        write_notebook(tmp_path / "test.ipynb", f"{IMPORTS}; {WIDGETS}; display(*widgets)")
        tab.goto(address)
        tab.wait_for(CONNECTED)
        tab.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0)")
        tab.press("Add prototype")
        tab.wait_for_text("Step 1 of 1")
        tab.wait_for(f"{drawn} > 2 && document.querySelectorAll('.ck-root').length === 4")
        assert tab.problems == []
