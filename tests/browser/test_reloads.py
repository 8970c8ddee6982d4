"""Several widgets in a live kernel, when the page is loaded again or a second time."""

from playwright.sync_api import expect

from tests.browser.lab import CONNECTED
from tests.browser.test_ksg import enter, field, marks

CELLS = [
    "data = np.random.default_rng(0).normal(size=(500, 8, 8)); w = ck.SelectionWidget(data); w",
    "x, y = data[:200, 0, :2].T; p = [ck.KSGPanel(x, x + y, k=2)]; p[0]",
    "p.append(ck.KSGPanel(x, x + y, given=y > 0, k=3)); p[1]",
    "p.append(ck.KSGPanel(x, x + y, given=np.roll(x, 1), k=4)); p[2]",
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


def test_a_second_tab_and_repeated_reloads(lab):
    for cell in CELLS:
        lab.show(cell)
    lab.command("docmanager:save")
    tab, restores = lab.second_tab("test.ipynb"), []

    def note(frame):
        if isinstance(frame, bytes) and b'"update_states"' in frame:
            restores.append(len(frame))

    tab.page.on("websocket", lambda socket: socket.on("framereceived", note))
    ours, theirs = (each.page.locator(".ck-root") for each in (lab, tab))
    for step in (1, 2, 3):
        if step == 3:
            tab.page.add_init_script(LATE_POLLS)
        if step > 1:
            tab.page.reload()
        tab.page.wait_for_function(CONNECTED)
        expect(theirs).to_have_count(len(CELLS))
        expect(theirs.last).to_contain_text(f"Step {step - 1} of {step - 1}")
        gallery = theirs.last.get_by_role("region", name="Prototypes", exact=True)
        expect(gallery.locator("img")).to_have_count(step - 1)
        theirs.first.get_by_role("button", name="Add prototype").click()
        for view in (theirs.first, ours.first, ours.last):
            expect(view).to_contain_text(f"Step {step} of {step}")
        for k, panel in enumerate(theirs.all()[1:-1], 2):
            expect(marks(panel, "marks_neighbour")).to_have_count(k)
            enter(tab, panel, "Point", 10 * step + k)
            expect(field(panel, "k")).to_have_value(str(k))
        assert lab.value("[each.focused for each in p]") == [10 * step + k for k in (2, 3, 4)]
    assert tab.page.evaluate("window.latePolls")
    assert 0 < max(restores) < 400_000
    tab.page.close()
