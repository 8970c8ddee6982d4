"""The KSG panel and the charts of information, through what a notebook puts them through."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Lab, Tab, jupyter
from tests.browser.test_ksg import enter, field, marks, press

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
CHARTS = """
name = "</script><i>x</i>"
a, b, c = np.random.default_rng(0).normal(size=(3, 200))
table = pd.DataFrame({name: a, "b": np.roll(a, 2) + b, "c": c})
charts = [
    ck.KSGPanel(name, "b", data=table).chart,
    ck.charts.mi_heatmap(ck.pairwise_mi(table)),
    ck.charts.lag_scan(ck.mutual_information(name, "b", data=table, lag=range(4), permutations=19)),
]
display(*charts)
ck.KSGPanel(a, b)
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


def test_charts_show_on_their_own_in_the_notebook_and_saved(lab, browser, tmp_path):
    lab.show(CHARTS)
    shown = lab.page.locator(".jp-OutputArea .vega-embed:not(.ck-root *)")
    expect(shown.locator("canvas, svg.marks")).to_have_count(3)
    for number in range(3):
        path = tmp_path / f"{number}.html"
        lab.python(f"charts[{number}].save({str(path)!r})")
        saved = Tab(browser, path.as_uri())
        expect(saved.page.locator("svg.marks")).to_contain_text("</script><i>x</i>")
        expect(saved.page.locator("i")).to_have_count(0)
        assert saved.problems == []
        saved.page.close()


@pytest.mark.slow
def test_several_panels_come_back_after_a_reload(browser, tmp_path):
    with jupyter(tmp_path) as address:
        lab = Lab(browser, address)
        lab.python("x, y = np.random.default_rng(0).normal(size=(2, 200)); w = []")
        for given in ("None", "y > 0", "np.roll(x, 1)"):
            lab.show(f"w.append(ck.KSGPanel(x, x + y, given={given}, k=len(w) + 2)); w[-1]")
        lab.command("docmanager:save")
        for position in (11, 12):
            lab.page.reload()
            panels = lab.page.locator(".ck-root")
            expect(panels).to_have_count(3)
            for k, panel in enumerate(panels.all(), 2):
                expect(marks(panel, "marks_neighbour")).to_have_count(k)
                enter(lab, panel, "Point", position + k)
                expect(field(panel, "k")).to_have_value(str(k))
            assert lab.value("[each.focused for each in w]") == [position + k for k in (2, 3, 4)]
        lab.page.close()
