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
SLOW_KERNEL = """
import time
def kernel(a, b):
    time.sleep(pause)
    return np.exp(-((a[:, None] - b) ** 2).sum(axis=2))
pause = 0
w = ck.SelectionWidget(np.random.default_rng(0).normal(size=(100, 2)), kernel=kernel)
w.selection.add_prototypes(60)
w
"""
# These two are slow until the test makes a file.
GATED_EXCLUDE = """
import os, time
def exclude(position, exclude=w.selection.exclude):
    while not os.path.exists({gate!r}):
        time.sleep(0.02)
    excluded.append(position)
    exclude(position=position)
excluded, w.selection.exclude = [], exclude
"""
GATED_PASS = """
import os, time
def kernel(a, b):
    time.sleep(0 if os.path.exists({gate!r}) or min(len(a), len(b)) < 250 else 0.02)
    return np.exp(-((a - b.T) ** 2))
try:
    ck.Selection(np.random.default_rng(0).normal(size=15_000), kernel=kernel).add_prototypes(2)
    ending = "finished"
except KeyboardInterrupt:
    ending = "interrupted"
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


def test_stop_during_refine_keeps_the_picks(on_subshells):
    lab = on_subshells
    widget = lab.show(SLOW_KERNEL)
    button(widget, "Undo").click()
    picks = lab.value("w.prototypes")
    lab.python("pause = 0.5")
    button(widget, "Refine").click()
    expect(widget.get_by_role("status")).to_contain_text("Refining")
    button(widget, "Stop").click()
    expect(widget.get_by_role("alert")).to_contain_text("Stopped")
    assert lab.value("[w.step, w.prototypes]") == [59, picks]
    lab.python("pause = 0")
    button(widget, "Redo").click()
    expect(widget).to_contain_text("Step 60 of 60")


def test_an_exclude_is_not_lost_while_another_waits(lab, tmp_path):
    widget = lab.show(WIDGET)
    lab.python(GATED_EXCLUDE.format(gate=str(gate := tmp_path / "gate")))
    first, second = lab.value("w.prototypes[:2]")
    tiles = widget.get_by_role("region", name="Prototypes", exact=True).locator(".ck-tile")
    tiles.first.click()
    lab.settle()
    # The choice is answered first, so the second row is shown while the first's Exclude waits.
    exclude = button(widget, "Exclude")
    both = "(tile, exclude) => { tile.click(); exclude.click() }"
    tiles.nth(1).evaluate(both, exclude.element_handle())
    expect(widget.get_by_role("button", name="Go to step 2")).to_be_visible()
    exclude.click()
    gate.touch()
    expect(widget).to_contain_text("Step 5 of 5")
    assert lab.value("excluded") == [first, second]


def test_a_long_call_shows_a_bar_and_leaves_nothing_when_it_ends_or_is_interrupted(lab, tmp_path):
    for ending in ("finished", "interrupted"):
        cell = lab.start(GATED_PASS.format(gate=str(gate := tmp_path / ending)))
        expect(cell.get_by_role("progressbar")).to_be_visible()
        expect(cell.locator(".jp-OutputArea")).to_contain_text("Kernel mean")
        gate.touch() if ending == "finished" else lab.command("notebook:interrupt-kernel")
        lab.finish()
        expect(cell.get_by_role("progressbar")).to_have_count(0)
        expect(cell.locator(".jp-OutputArea")).to_have_text("")
        assert lab.value("ending") == ending
    saved = lab.page.evaluate(f"{PANEL}.context.model.toJSON()")
    left = [output["data"] for cell in saved["cells"] for output in cell["outputs"]]
    assert left == [{"text/html": "", "text/plain": ""}] * 2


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
    slider = widget.get_by_role("slider", name="Step")
    slider.fill("1")
    expect(slider).to_have_value("3")
    widget.locator(".ck-play").click()
    expect(widget.locator(".ck-play")).to_have_text("Play")
    button(widget, "Dismiss").click()
    expect(status).not_to_contain_text("busy, or gone")
