import { latest } from "../shared/channel";
import { button, field, fill, h } from "../shared/dom";
import type { SelectionHost } from "./protocol";
import { whyNot, whyThis } from "./reasons";

/** One panel of fixed height, showing either the step at the cursor or the chosen sample. */
export function inspector(host: SelectionHost): HTMLElement {
  const body = h("div", {
    class: "ck-reasons",
    role: "region",
    "aria-label": "Reasons",
    tabindex: 0,
  });
  const tabs = {
    step: button("This step", () => show("step")),
    sample: button("Chosen sample", () => show("sample")),
  };
  const position = h("input", { type: "number", class: "ck-input", min: 0, step: 1 });
  position.addEventListener("change", () => {
    const wanted = position.value === "" ? null : position.valueAsNumber;
    host.python.send("focus", { position: wanted }, latest);
  });

  let tab: keyof typeof tabs = "step";
  function show(wanted: typeof tab): void {
    if (wanted !== tab) body.scrollTop = 0;
    tab = wanted;
    for (const [name, each] of Object.entries(tabs)) each.ariaPressed = String(name === tab);
    fill(body, ...(tab === "step" ? whyThis(host) : whyNot(host)));
  }

  let seen = { position: null as number | null, steps: -1 };
  host.watch(["_frame", "_sample"], () => {
    const now = {
      position: host.read("_sample").position,
      steps: host.read("_frame").steps.length,
    };
    position.value = String(now.position ?? "");
    // Choosing a sample or taking a step turns to it. Scrubbing stays put, to follow one sample.
    if (now.position !== seen.position) show(now.position === null ? "step" : "sample");
    else show(now.steps === seen.steps ? tab : "step");
    seen = now;
  });
  host.root.addEventListener("ck-choose", () => show("sample"));

  const chooser = host.live && field("Position", position);
  if (chooser) chooser.classList.add("ck-push");
  const bar = h("span", { class: "ck-joined" }, tabs.step, tabs.sample);
  return h("div", { class: "ck-inspector" }, h("div", { class: "ck-row" }, bar, chooser), body);
}
