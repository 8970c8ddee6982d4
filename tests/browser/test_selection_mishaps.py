"""The selection widget under interrupts, double clicks and changes of mind."""

from playwright.sync_api import expect

from tests.browser.lab import PANEL
from tests.browser.test_selection import DIGITS, press

LARGE = """
w = ck.SelectionWidget(np.random.default_rng(0).normal(size=({rows}, 8)), subsample=500)
sel = w.selection
sel.add_prototypes({prototypes})
w
"""
# Wherever the interrupt falls, before the work, within it or after it, the same must hold.
CLICK_AND_INTERRUPT = f"""async (button, delay) => {{
  button.click();
  await new Promise((wake) => setTimeout(wake, delay));
  await {PANEL}.sessionContext.session.kernel.interrupt();
}}"""


def button(widget, name):
    return widget.get_by_role("button", name=name).first


def assert_one_step(lab, widget):
    step, trait, total, count = lab.value(
        "[sel.step, w.step, sel.history.sizes['step'], sel.prototypes.sizes['sample']]"
    )
    assert trait == step
    expect(widget.locator(".ck-step-count")).to_have_text(f"Step {step} of {total}")
    expect(widget.get_by_role("slider", name="Step")).to_have_value(str(step))
    assert lab.value("len(w.prototypes)") == count
    return step


def test_interrupting_play_on_a_large_table(lab):
    widget = lab.show(LARGE.format(rows=200_000, prototypes=1))
    play = widget.locator(".ck-play")
    for delay in (0, 10, 25, 60):
        play.evaluate(CLICK_AND_INTERRUPT, delay)
        play.evaluate("(button) => button.textContent === 'Pause' && button.click()")
        step = assert_one_step(lab, widget)
    press(widget, "Add prototype")
    assert assert_one_step(lab, widget) == step + 1


def test_interrupting_an_undo_across_a_change_of_kernel(lab):
    widget = lab.show(LARGE.format(rows=3000, prototypes=800))
    lab.python("sel.set_kernel('laplacian')")
    for delay in (0, 40):
        lab.python("w.step = 801")
        lab.settle()
        button(widget, "Undo").evaluate(CLICK_AND_INTERRUPT, delay)
        kernel = "Laplacian" if assert_one_step(lab, widget) == 801 else "RBF"
        expect(widget.locator(".ck-header")).to_contain_text(kernel)
    assert lab.value("sel.history.sizes['step']") == 801


def test_a_double_click_on_pick_instead_takes_one_step_and_keeps_the_focus(lab):
    widget = lab.show(DIGITS.format(prototypes=4))
    button(widget, "Pick instead").dblclick(delay=100)
    assert lab.value("sel.step") == 5
    expect(button(widget, "Pick instead")).to_be_focused()


def test_play_stops_at_home_and_at_refine(lab):
    widget = lab.show(DIGITS.format(prototypes=4))
    play = widget.locator(".ck-play")

    def step_after(gesture):
        play.click()
        gesture()
        assert play.inner_text() == "Play"
        lab.outlast_play()
        return lab.value("sel.step")

    refined = step_after(lambda: press(widget, "Refine"))
    assert lab.value(f"sel.history.action.values[{refined - 1}:]") == ["refine"]
    assert step_after(lambda: widget.press("Home")) == 0


def test_the_controls_start_from_the_latest_rule(lab):
    widget = lab.show(
        "sel = ck.Selection(np.arange(30.0) ** 2); sel.add_prototypes(2)\n"
        "sel.add_criticisms(side='under', diversity=0.02); ck.SelectionWidget(sel)"
    )
    expect(widget.get_by_label("Which rows to criticise")).to_have_value("under")
    expect(widget.get_by_label("Diversity weight")).to_have_value("0.02")
