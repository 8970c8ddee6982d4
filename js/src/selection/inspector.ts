import { answerChoices } from "../parts/choosing";
import { finder } from "../parts/finder";
import { stepCurve } from "../parts/steps/curve";
import { Tabs } from "../parts/tabs";
import { fill, h } from "../shared/dom";
import type { SelectionHost } from "./protocol";
import { aboutSample, SHOW_STEP } from "./sample";
import { aboutStep } from "./step";
import { subject } from "./symbols";

const [STEP, SAMPLE] = ["This step", "Chosen row"];

/** One panel of fixed height: the step at the cursor above the curve, or the chosen sample. */
export function inspector(host: SelectionHost): HTMLElement {
  const body = h("div", {
    class: "ck-reasons",
    role: "region",
    "aria-label": "Reasons",
    tabindex: 0,
  });
  const chart = stepCurve(host, {
    title: `Mismatch with ${subject(host)}`,
    aside: "MMD², lower is better",
    label: "MMD² by step, against a random subset of as many rows",
    empty: "The curve starts with the first prototype.",
  });
  let shown = "";
  const tabs = new Tabs([STEP, SAMPLE], STEP, (tab) => {
    const topic = tab === STEP ? tab : String(host.read("_sample").position);
    if (topic !== shown) body.scrollTop = 0;
    shown = topic;
    chart.hidden = tab === SAMPLE;
    fill(body, ...(tab === STEP ? aboutStep(host) : aboutSample(host)));
  });

  let seen = { position: null as number | null, steps: undefined as unknown };
  host.watch(["_line", "_why", "_sample"], () => {
    const now = { position: host.read("_sample").position, steps: host.read("_line").steps };
    // Choosing a sample or taking a step turns to it. Scrubbing stays put, to follow one sample.
    if (now.position !== seen.position) tabs.show(now.position === null ? STEP : SAMPLE);
    else tabs.show(now.steps === seen.steps ? tabs.current : STEP);
    seen = now;
  });

  const bar = h("div", { class: "ck-row" }, tabs.element, host.live && finder(host));
  const element = h("div", { class: "ck-inspector" }, bar, body, chart);
  answerChoices(host, element, () => tabs.show(SAMPLE));
  host.root.addEventListener(SHOW_STEP, () => tabs.show(STEP));
  return element;
}
