"""Several widgets in a live kernel, when the page is loaded again or a second time."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Lab, jupyter

CELLS = [
    "data = np.random.default_rng(0).normal(size=(500, 8, 8)); w = ck.SelectionWidget(data); w",
    "p = ck.KSGPanel(data[:, 0, 0], data[:, 0, 1]); p",
    "other = ck.SelectionWidget(w.selection); other",
]
# What a busy machine does by chance: JupyterLab's first look for a model is also its last.
LATE_POLLS = """
const setTimeout = window.setTimeout;
window.setTimeout = (callback, ms, ...rest) => {
  const polling = ms === 100 && new Error().stack.includes("get_model");
  if (!polling) return setTimeout(callback, ms, ...rest);
  window.latePolls = true;
  const restored = () => globalThis.critickitBundles;
  const late = () => (restored() ? callback() : setTimeout(late, 20));
  return setTimeout(late, 2000);
};
"""


@pytest.mark.slow
def test_repeated_reloads_and_a_second_tab(browser, tmp_path):
    with jupyter(tmp_path) as address:
        lab = Lab(browser, address)
        for cell in CELLS:
            lab.show(cell)
        lab.command("docmanager:save")
        restores = []

        def note(frame):
            if isinstance(frame, bytes) and b'"update_states"' in frame:
                restores.append(len(frame))

        lab.page.on("websocket", lambda socket: socket.on("framereceived", note))
        widgets = lab.page.locator(".ck-root")
        for step in (1, 2, 3):
            widgets.first.get_by_role("button", name="Add prototype").click()
            lab.settle()
            if step == 3:
                lab.page.add_init_script(LATE_POLLS)
            lab.reload()
            expect(widgets).to_have_count(3)
            expect(widgets.last).to_contain_text(f"Step {step} of {step}")
            gallery = widgets.last.get_by_role("region", name="Prototypes", exact=True)
            expect(gallery.locator("img")).to_have_count(step)
        assert lab.page.evaluate("window.latePolls")
        assert 0 < max(restores) < 400_000

        second = Lab(browser, address.replace("/doc/tree/", "/doc/workspaces/second/tree/"))
        theirs = second.page.locator(".ck-root")
        expect(theirs).to_have_count(3)
        theirs.first.get_by_role("button", name="Undo").click()
        for view in (theirs.first, widgets.first, widgets.last):
            expect(view).to_contain_text("Step 2 of 3")
        for tab in (lab, second):
            tab.page.close()
