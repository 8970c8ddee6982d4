"""From a gesture to its painted result, in a real JupyterLab."""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Locator, sync_playwright

from tests.browser.lab import Lab, jupyter, launch

REPEATS = 21
PAUSE_MS = 150
# The sample's size sets how long the widget takes to open, and has no bearing on a click.
SELECTION = """
data = np.random.default_rng(0).normal(size=({rows}, 64))
w = ck.SelectionWidget(data, subsample=1000)
w.selection.add_prototypes(35)
display(w)
"""
PANEL = """
data = np.random.default_rng(0).normal(size=({rows}, 2))
display(w := ck.KSGPanel(data[:, 0], data[:, 0] + data[:, 1]))
"""
TIMED = """async (control, [value, text]) => {
  const root = control.closest('.ck-root');
  const started = performance.now();
  if (value === null) control.click();
  else {
    control.value = value;
    for (const type of control.type === 'range' ? ['input'] : ['input', 'change']) {
      control.dispatchEvent(new Event(type));
    }
  }
  const shown = () =>
    !root.querySelector('.ck-chart[data-drawn=false]') && root.textContent.includes(text);
  const painted = async (done, attribute) => {
    // Polling would take a core from the kernel.
    await new Promise((resolve) => {
      const watcher = new MutationObserver(() => done() && resolve(watcher.disconnect()));
      watcher.observe(root, { subtree: true, attributeFilter: [attribute] });
    });
    // A task queued from an animation frame runs once that frame has been painted.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - started;
  };
  const first = await painted(shown, 'data-drawn');
  const whole = () => !root.querySelector('[aria-busy=true]');
  return [first, whole() ? first : await painted(whole, 'aria-busy')];
}"""
# What JupyterLab and the machine cost on their own.
BARE = """async () => {
  const { kernel } = window.jupyterapp.shell.currentWidget.sessionContext.session;
  const started = performance.now();
  await kernel.requestExecute({ code: '', silent: true }).done;
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""

Gesture = tuple[int | None, str]


def typical(lab: Lab, control: Locator, gestures: list[Gesture]) -> list[float]:
    """Median milliseconds of a bare request, and in turns with it to a first and a whole paint.

    Each gesture is a value to enter (None clicks) and the text to await.
    """
    times = []
    element = control.element_handle()  # found once: searching keeps the page busy
    for gesture in gestures:
        lab.page.wait_for_timeout(PAUSE_MS)
        bare = lab.page.evaluate(BARE)
        lab.page.wait_for_timeout(PAUSE_MS)
        times.append([bare, *element.evaluate(TIMED, list(gesture))])
    return [median(each) for each in zip(*times, strict=True)]


def row(lab: Lab, rows: int) -> str:
    random, last = np.random.default_rng(0), 35 + REPEATS
    widget = lab.show(SELECTION.format(rows=rows))
    add, undo = (widget.get_by_role("button", name=name) for name in ("Add prototype", "Undo"))
    slider, jumps = widget.get_by_role("slider", name="Step"), random.permutation(35)[:REPEATS]
    timings = [
        typical(lab, add, [(None, f"Step {step + 1} of") for step in range(35, last)]),
        typical(lab, undo, [(None, f"Step {step - 1} of") for step in range(last, 35, -1)]),
        typical(lab, slider, [(step, f"Step {step} of") for step in jumps.tolist()]),
    ]
    assert lab.value("w.selection.step") == jumps[-1]
    lab.clear()
    point = lab.show(PANEL.format(rows=rows)).get_by_role("spinbutton", name="Point")
    points = random.choice(1000, REPEATS, replace=False).tolist()
    timings.append(typical(lab, point, [(n, f"Point {n}") for n in points]))
    lab.clear()
    cells = [f"{time:.0f} ms ({time / bare:.1f}×)" for bare, time, _ in timings]
    later = [f"{time:.0f} ms ({time / bare:.1f}×)" for bare, _, time in timings[:3]]
    return (
        f"| {rows:,} | {timings[0][0]:.0f} ms | {' | '.join(cells)} |\n"
        f"| and the groups | | {' | '.join(later)} | |"
    )


def main() -> None:
    print("| Rows | Empty request and two frames | Add | Undo | Scrub | Choose a KSG point |")
    print("|--:" * 6 + "|")
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        jupyter(Path(folder)) as address,
    ):
        lab = Lab(launch(playwright), address)
        for rows in (100_000, 1_000_000):
            print(row(lab, rows), flush=True)
