"""From a gesture to its painted result, in a real JupyterLab."""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Locator, sync_playwright

from tests.browser.lab import Lab, jupyter, launch

REPEATS = 21
PAUSE_MS = 250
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
  // With no text to await there is nothing to draw, and the reply ends the wait.
  const pending = text ? ':has(.ck-chart[data-drawn=false])' : '[data-busy=true]';
  const done = () => !root.matches(pending) && root.textContent.includes(text);
  // Polling would take a core from the kernel.
  await new Promise((resolve) => {
    const watcher = new MutationObserver(() => done() && resolve(watcher.disconnect()));
    watcher.observe(root, { subtree: true, attributeFilter: [text ? 'data-drawn' : 'data-busy'] });
  });
  // A task queued from an animation frame runs once that frame has been painted.
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - started;
}"""


def typical(lab: Lab, control: Locator, gestures: list[tuple[int | str | None, str]]) -> float:
    """Median milliseconds. Each gesture is a value to enter (None clicks) and the text to await."""
    times, element = [], control.element_handle()  # found once: searching keeps the page busy
    for gesture in gestures:
        lab.page.wait_for_timeout(PAUSE_MS)
        times.append(element.evaluate(TIMED, list(gesture)))
    return median(times)


def row(lab: Lab, rows: int) -> str:
    random, last = np.random.default_rng(0), 35 + REPEATS
    widget = lab.show(SELECTION.format(rows=rows))
    add, undo = (widget.get_by_role("button", name=name) for name in ("Add prototype", "Undo"))
    jumps = random.permutation(35)[:REPEATS].tolist()
    side = widget.get_by_role("combobox", name="Which rows to criticise")
    times = [
        # A request that changes nothing: what JupyterLab and the machine cost on their own.
        typical(lab, side, [("both", "")] * REPEATS),
        typical(lab, add, [(None, f"Step {step + 1} of") for step in range(35, last)]),
        typical(lab, undo, [(None, f"Step {step - 1} of") for step in range(last, 35, -1)]),
        typical(
            lab, widget.get_by_role("slider", name="Step"), [(n, f"Step {n} of") for n in jumps]
        ),
    ]
    lab.clear()
    point = lab.show(PANEL.format(rows=rows)).get_by_role("spinbutton", name="Point")
    times.append(
        typical(lab, point, [(n, f"Point {n}") for n in random.choice(1000, REPEATS).tolist()])
    )
    lab.clear()
    return f"| {rows:,} | " + " | ".join(f"{time:.0f} ms" for time in times) + " |"


def main() -> None:
    print("| Rows | No change | Add | Undo | Scrub | Choose a KSG point |\n" + "|--:" * 6 + "|")
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        jupyter(Path(folder)) as address,
    ):
        lab = Lab(launch(playwright), address)
        for rows in (100_000, 1_000_000):
            print(row(lab, rows), flush=True)
