import { fill, h, svg } from "../../shared/dom";
import { count, counted } from "../../shared/format";
import { outline } from "../glyphs";
import type { StepHost } from "../protocol";

const SPACING_PX = 20;
const THUMB_PX = 18;

/** The history as a line of glyphs. Given `goto`, a slider's thumb is the cursor. */
export function timeline(
  host: StepHost,
  goto?: (step: number) => Promise<unknown>,
  buttons?: HTMLElement,
): HTMLElement {
  const glyphs = svg("svg", { "aria-hidden": "true" });
  const slider = h("input", { type: "range", min: 0, step: 1, "aria-label": "Step" });
  const track = h("div", { class: "ck-track" }, glyphs, goto && slider);
  const rail = h("div", { class: "ck-rail" }, track);
  const label = h("span", { class: "ck-step-count" });

  let room = 0;
  function drawGlyphs(): void {
    const { cursor, steps } = host.read("_line");
    const spacing = Math.min(SPACING_PX, (room - THUMB_PX) / steps.length);
    const radius = Math.min(Math.max(spacing / 3, 1.5), 4);
    // One path for each look, however long the history.
    const outlines = new Map<string, string>();
    steps.forEach(({ shape }, index) => {
      const look = `ck-shape ck-${shape}${index < cursor ? "" : " ck-undone"}`;
      const glyph = `M${spacing * (index + 1)} 11${outline(shape, radius)}`;
      outlines.set(look, (outlines.get(look) ?? "") + glyph);
    });
    glyphs.replaceChildren(...[...outlines].map(([look, d]) => svg("path", { class: look, d })));
  }

  // While scrubbing, the thumb is ahead of Python and is pulled back only if no answer comes.
  let unanswered = 0;
  function placeThumb(): void {
    if (unanswered === 0 || host.python.silent) slider.value = String(host.read("_line").cursor);
  }
  host.python.addEventListener("silence", placeThumb);
  slider.addEventListener("input", async () => {
    unanswered++;
    const answer = goto?.(slider.valueAsNumber);
    placeThumb();
    await answer;
    unanswered--;
    placeThumb();
  });

  host.watch(["_line"], () => {
    const { cursor, steps } = host.read("_line");
    label.textContent = `Step ${count(cursor)} of ${count(steps.length)}`;
    track.style.setProperty("--ck-length", `${steps.length * SPACING_PX}px`);
    slider.max = String(steps.length);
    slider.ariaValueText = `${cursor} of ${steps.length}: ${steps[cursor - 1]?.text ?? "the start"}`;
    placeThumb();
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
export function stepList(host: StepHost): HTMLElement {
  const summary = h("summary");
  const list = h("ol", { tabindex: 0, "aria-label": "All steps" });
  const details = h("details", { class: "ck-notes ck-steps", open: !host.live }, summary, list);
  const draw = () => {
    const { cursor, steps } = host.read("_line");
    summary.textContent = `List of ${counted(steps.length, "step")}`;
    const items = (details.open ? steps : []).map(({ text }, index) =>
      h("li", {}, text, index >= cursor && " (undone)"),
    );
    fill(list, ...items);
  };
  details.addEventListener("toggle", draw);
  host.watch(["_line"], draw);
  return details;
}
