"""What every widget owes its user when messages are lost, work is stopped or the kernel goes."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import KERNEL, PANEL

WIDGET = """
w = ck.SelectionWidget(np.random.default_rng(0).normal(size=(100, 2)))
w.selection.add_prototypes(3)
w
"""
# Many passes, each too short for a bar of its own, for longer than any test waits.
ENDLESS_REFINE = """
import time
from critickit.core.progress import track
def refine():
    refines.append(1)
    for _ in range(5000):
        for _ in track(range(2), "Sweeping", 2):
            time.sleep(0.02)
refines, w.selection.refine = [], refine
"""
COVERED = """(root) => [...root.querySelectorAll('button, select, input')].filter((control) => {
  const { x, y, width, height } = control.getBoundingClientRect();
  const top = width && document.elementFromPoint(x + width / 2, y + height / 2);
  return top && top.closest('[role=status]') && !control.closest('[role=status]');
}).length"""


@pytest.fixture
def on_subshells(lab):
    """New widgets' messages go to a subshell, so that they have a Stop button."""
    switch = f"(way) => {{ {KERNEL}.commsOverSubshells = way }}"
    before = lab.page.evaluate(f"{KERNEL}.commsOverSubshells")
    lab.page.evaluate(switch, "perCommTarget")
    yield lab
    lab.page.evaluate(switch, before)


def button(widget, name):
    return widget.get_by_role("button", name=name).first


def test_a_lost_reply_is_asked_for_again(lab):
    widget = lab.show(WIDGET)
    with lab.deaf() as wait_for:
        button(widget, "Add prototype").click()
        wait_for('"reply"')
    expect(widget).to_contain_text("Step 4 of 4")
    expect(widget.get_by_role("status")).not_to_contain_text("busy, or gone")
    button(widget, "Undo").click()
    expect(widget).to_contain_text("Step 3 of 4")
    assert lab.value("w.step") == 3


def test_a_view_that_missed_a_change_catches_up_at_the_next(lab):
    widget = lab.show(WIDGET)
    with lab.deaf() as wait_for:
        code = "w.selection.add_prototypes(2)"
        lab.page.evaluate(f"(code) => {{ {KERNEL}.requestExecute({{ code }}) }}", code)
        wait_for("_revision")
    lab.python("w.focused = 0")
    expect(widget).to_contain_text("Step 5 of 5")
    expect(widget.get_by_role("region", name="Prototypes").locator(".ck-tile")).to_have_count(5)


def test_an_interrupt_while_a_step_is_drawn_leaves_that_step_on_screen(lab):
    widget = lab.show(
        "import time\n"
        "stuck = False\n"
        "def preview(sample):\n"
        "    if stuck: w.send({'id': 'stuck'}); time.sleep(600)\n"
        "    return 'a row'\n" + WIDGET.replace("size=(100, 2))", "size=(100, 2)), preview=preview")
    )
    lab.python("stuck = True")
    heard = f"""() => {{ {KERNEL}.iopubMessage.connect((_, {{ content }}) => {{
      window.stuck ||= content.data?.content?.id === 'stuck' }}) }}"""
    lab.page.evaluate(heard)
    button(widget, "Play").click()
    lab.page.wait_for_function("window.stuck")
    lab.command("notebook:interrupt-kernel")
    expect(widget.get_by_role("alert")).to_contain_text("Stopped")
    step, traited = lab.value("[w.selection.step, w.step]")
    assert step == traited > 3
    expect(widget).to_contain_text(f"Step {step} of {step}")


def test_a_double_click_sends_one_refine(lab):
    widget = lab.show(WIDGET)
    lab.python("refines = []; w.selection.refine = lambda: refines.append(1)")
    button(widget, "Refine").hover()
    for clicks in (1, 2):  # the first is answered before the second comes
        lab.page.mouse.down(click_count=clicks)
        lab.page.mouse.up(click_count=clicks)
        assert lab.value("len(refines)") == 1


def test_save_and_run_reach_jupyterlab_and_no_other_key_does(lab):
    widget = lab.show(WIDGET)
    button(widget, "Undo").click()
    for key in "ddx":
        lab.page.keyboard.press(key)
    assert lab.page.evaluate(f"{PANEL}.context.model.dirty")
    lab.page.keyboard.press("Control+s")
    lab.page.wait_for_function(f"!{PANEL}.context.model.dirty")
    expect(widget).to_contain_text("Step 2 of 3")
    lab.page.keyboard.press("Shift+Enter")
    expect(lab.page.locator(".ck-root").first).to_contain_text("Step 3 of 3")


def test_the_focus_stays_near_a_control_that_goes(lab):
    widget = lab.show(WIDGET)
    lab.python("w.selection.refine = lambda: 1 / 0")
    for name in ("Pick instead", "Refine", "Dismiss"):
        button(widget, name).press("Enter")
        lab.settle()
        assert widget.evaluate("(root) => root.matches(':focus-within:not(:focus)')"), name


def test_short_passes_show_progress_and_stop_drops_what_waits(on_subshells):
    lab = on_subshells
    widget = lab.show(WIDGET)
    lab.python(ENDLESS_REFINE)
    button(widget, "Undo").click()  # ipykernel gives the first message to the shell of the cell
    lab.settle()
    button(widget, "Refine").dblclick()
    button(widget, "Add prototype").click()
    side = widget.get_by_label("Which rows to criticise")
    side.select_option("under")
    expect(widget.get_by_role("status")).to_contain_text("Sweeping")
    expect(side).to_have_value("under")
    assert widget.evaluate(COVERED) == 0
    button(widget, "Stop").click()
    expect(widget.get_by_role("alert")).to_contain_text("Stopped")
    assert lab.value("[len(refines), w.step]") == [1, 2]
    expect(side).to_have_value("both")


def test_a_restart_during_a_progress_bar(lab):
    widget = lab.show(WIDGET)
    lab.python(ENDLESS_REFINE)
    button(widget, "Refine").click()
    expect(widget.get_by_role("progressbar")).to_be_visible()
    lab.restart()
    status = widget.get_by_role("status")
    expect(status).to_contain_text("busy, or gone")
    expect(widget.get_by_role("progressbar")).to_have_count(0)
    assert widget.evaluate(COVERED) == 0

    side = widget.get_by_label("Which rows to criticise")
    side.select_option("under")
    expect(side).to_have_value("both")
    button(widget, "Dismiss").click()
    expect(status).not_to_contain_text("busy, or gone")
