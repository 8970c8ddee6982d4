"""The KSG panel, while work goes on in the background."""

from playwright.sync_api import expect

from tests.browser.test_ksg import enter, press

#: The band of chance never finishes, so the test alone decides when the work ends.
ENDLESS_BAND = """
import itertools, time
from unittest import mock
from critickit.core.progress import track
from critickit.information.joint import JointSpace

def endless(*_):
    for _ in track(itertools.count(), "Permutations", 10**6):
        time.sleep(0.02)

patch = mock.patch.object(JointSpace, "null", endless)
patch.start()
x, y = np.random.default_rng(0).normal(size=(2, 300))
w = ck.KSGPanel(x, x + y)
w
"""


def test_the_panel_is_usable_while_error_bars_come_and_stop_keeps_them(lab):
    panel = lab.show(ENDLESS_BAND)
    try:
        panel.get_by_role("button", name="Error bars").dblclick()
        bars = panel.locator("g.curve_errors_marks > *")
        expect(bars).to_have_count(12)
        enter(lab, panel, "Point", 7)
        enter(lab, panel, "k", 5)
        assert lab.value("[w.focused, w.k]") == [7, 5]
        expect(panel.get_by_role("progressbar")).to_be_visible()
        press(lab, panel, "Stop")
        expect(panel.get_by_role("alert")).to_contain_text("Stopped")
        expect(panel.get_by_role("button", name="Error bars")).to_be_visible()
        expect(bars).to_have_count(12)
    finally:
        lab.python("patch.stop()")
    press(lab, panel, "Error bars")
    expect(panel).to_contain_text("band: chance")
