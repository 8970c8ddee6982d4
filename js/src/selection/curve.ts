import { latest } from "../shared/channel";
import { Chart } from "../shared/chart";
import { h } from "../shared/dom";
import type { SelectionHost } from "./protocol";

export function curve(host: SelectionHost): HTMLElement {
  const chart = new Chart(host, {
    label: "MMD² by step, against a random subset of as many rows",
    connect: (view) =>
      view.addEventListener("click", (_event, item) => {
        const step: number | undefined = item?.datum?.step;
        if (step === undefined) return;
        if (host.replay) host.replay.goto(step);
        else host.python.send("goto", { step }, latest);
      }),
  });
  const empty = h("p", { class: "ck-empty" }, "The curve starts with the first prototype.");
  host.watch(["_curve"], () => {
    const { specs, rows } = host.read("_curve");
    empty.hidden = rows.length > 0;
    chart.element.style.visibility = rows.length > 0 ? "" : "hidden";
    chart.show(specs, { data: { curve: rows } });
  });
  const title = h("h3", { class: "ck-heading" }, "Mismatch with the data ");
  title.append(h("span", { class: "ck-aside" }, "MMD², lower is better"));
  return h("div", { class: "ck-curve" }, title, chart.element, empty);
}
