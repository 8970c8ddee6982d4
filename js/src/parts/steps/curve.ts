import { latest } from "../../shared/channel";
import { Chart } from "../../shared/chart";
import { h } from "../../shared/dom";
import type { Host } from "../../shared/host";
import type { CurvePackets, StepRequests } from "../protocol";

/** `label` describes the chart to a screen reader, and `empty` stands in while it has no rows. */
type Words = Record<"title" | "aside" | "label" | "empty", string>;

/** A figure by step. A click on it goes to that step. */
export function stepCurve(host: Host<CurvePackets, StepRequests>, words: Words): HTMLElement {
  const chart = new Chart(host, {
    label: words.label,
    connect: (view) =>
      view.addEventListener("click", (_event, item) => {
        const step: number | undefined = item?.datum?.step;
        if (step === undefined) return;
        if (host.replay) host.replay.goto(step);
        else host.python.send("goto", { step }, latest);
      }),
  });
  const empty = h("p", { class: "ck-empty" }, words.empty);
  host.watch(["_curve"], () => {
    const rows = host.read("_curve");
    empty.hidden = rows.length > 0;
    chart.element.style.visibility = rows.length > 0 ? "" : "hidden";
    chart.show(host.read("_curve_specs"), { data: { curve: rows } });
  });
  const title = h("h3", { class: "ck-heading" }, `${words.title} `);
  title.append(h("span", { class: "ck-aside" }, words.aside));
  return h("div", { class: "ck-curve" }, title, chart.element, empty);
}
