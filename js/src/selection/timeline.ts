import { latest } from "../shared/channel";
import { fill, h, svg } from "../shared/dom";
import { count, counted, number } from "../shared/format";
import { shape } from "./glyphs";
import type { SelectionHost, Step } from "./protocol";

const SPACING_PX = 20;
const THUMB_PX = 18;

/** The history as a line of glyphs, with the slider's thumb as the cursor. */
export function timeline(host: SelectionHost, buttons?: HTMLElement): HTMLElement {
  const glyphs = svg("svg", { "aria-hidden": "true" });
  const slider = h("input", { type: "range", min: 0, step: 1, "aria-label": "Step" });
  const track = h("div", { class: "ck-track" }, glyphs, host.live && slider);
  const rail = h("div", { class: "ck-rail" }, track);
  const label = h("span", { class: "ck-step-count" });

  let room = 0;
  function drawGlyphs(): void {
    const { cursor, steps } = host.read("_frame");
    const spacing = Math.min(SPACING_PX, (room - THUMB_PX) / steps.length);
    const radius = Math.min(Math.max(spacing / 3, 1.5), 4);
    // One path for each look, however long the history.
    const outlines = new Map<string, string>();
    steps.forEach(({ action }, index) => {
      const look = `ck-shape ck-${action}${index < cursor ? "" : " ck-undone"}`;
      const glyph = `M${spacing * (index + 1)} 11${shape(action, radius)}`;
      outlines.set(look, (outlines.get(look) ?? "") + glyph);
    });
    glyphs.replaceChildren(...[...outlines].map(([look, d]) => svg("path", { class: look, d })));
  }

  let unanswered = 0;
  slider.addEventListener("input", async () => {
    unanswered++;
    await host.python.send("goto", { step: slider.valueAsNumber }, latest);
    unanswered--;
  });

  host.watch(["_frame"], () => {
    const { cursor, steps } = host.read("_frame");
    label.textContent = `Step ${count(cursor)} of ${count(steps.length)}`;
    track.style.setProperty("--ck-length", `${steps.length * SPACING_PX}px`);
    slider.max = String(steps.length);
    // While scrubbing, the thumb is ahead of Python and must not be pulled back.
    if (unanswered <= 1 && !slider.matches(":active")) slider.value = String(cursor);
    slider.ariaValueText = `${cursor} of ${steps.length}: ${describe(steps[cursor - 1])}`;
    drawGlyphs();
  });
  const resized = new ResizeObserver(() => {
    room = rail.clientWidth;
    drawGlyphs();
  });
  resized.observe(rail);
  host.signal.addEventListener("abort", () => resized.disconnect());
  return h("div", { class: "ck-timeline" }, label, rail, buttons);
}

/** Every step in words. Built only while open, since a history can be long. */
export function stepList(host: SelectionHost): HTMLElement {
  const summary = h("summary");
  const list = h("ol", { tabindex: 0, "aria-label": "All steps" });
  const details = h("details", { class: "ck-notes ck-steps", open: !host.live }, summary, list);
  const draw = () => {
    const { cursor, steps } = host.read("_frame");
    summary.textContent = `List of ${counted(steps.length, "step")}`;
    const items = (details.open ? steps : []).map((step, index) => {
      const undone = index < cursor ? "" : " (undone)";
      return h("li", {}, `${describe(step)} · MMD² ${number(step.mmd2)}${undone}`);
    });
    fill(list, ...items);
  };
  details.addEventListener("toggle", draw);
  host.watch(["_frame"], draw);
  return details;
}

function describe(step: Step | undefined): string {
  if (!step) return "nothing picked";
  if (step.action === "kernel") return "new kernel";
  if (step.action === "refine") return "refined";
  if (step.action === "exclude") return `excluded ${step.name}`;
  return `${step.action} ${step.name}${step.manual ? ", by hand" : ""}`;
}
