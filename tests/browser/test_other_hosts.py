"""Smoke tests outside JupyterLab."""

from playwright.sync_api import expect

from tests.browser.lab import Lab, Tab, jupyter, serving

BOTH = (
    "data = np.random.default_rng(0).normal(size=(200, 2)); "
    "both = ck.SelectionWidget(data), ck.KSGPanel(data[:, 0], data[:, 1])"
)
MARIMO_NOTEBOOK = f"""\
import marimo

app = marimo.App()

@app.cell
def _():
    import marimo as mo, numpy as np, critickit as ck
    {BOTH}
    mo.vstack([mo.ui.anywidget(each) for each in both])

if __name__ == "__main__":
    app.run()
"""


def use_both(page):
    selection, panel = page.locator(".ck-root").first, page.locator(".ck-root").last
    for step in (1, 2):
        selection.get_by_role("button", name="Add prototype").click(timeout=60_000)
        expect(selection).to_contain_text(f"Step {step} of {step}")
    expect(selection.locator(".ck-map .ck-circle[data-row]")).to_have_count(2)
    expect(selection.locator(".ck-curve .mark-line path")).to_have_count(4)
    point = panel.get_by_role("spinbutton", name="Point")
    point.fill("17")
    point.press("Enter")
    expect(panel).to_contain_text("Point 17")


def test_notebook_7(browser, tmp_path):
    with jupyter(tmp_path, app="notebook") as address:
        notebook = Lab(browser, address)
        notebook.show(f"{BOTH}; display(*both)")
        use_both(notebook.page)
        assert notebook.value("[both[0].step, both[1].focused]") == [2, 17]
        notebook.page.close()


def test_marimo(browser, tmp_path):
    (tmp_path / "notebook.py").write_text(MARIMO_NOTEBOOK)
    command = ["marimo", "run", "notebook.py", "--headless", "--no-token", "--host=127.0.0.1"]
    with serving(command, tmp_path, MARIMO_SKIP_UPDATE_CHECK="1", PYTHONUNBUFFERED="1") as address:
        tab = Tab(browser, address)
        use_both(tab.page)
        tab.page.close()
