import { latest } from "../shared/channel";
import { button, fill, h } from "../shared/dom";
import { counted } from "../shared/format";
import type { FailingGroup, FailureList, SelectionHost } from "./protocol";
import { sideBySide } from "./sideBySide";

/** How a model does, and the groups on which it does worst, beside an example of the chosen one. */
export function failures(host: SelectionHost): HTMLElement {
  const element = h("section", { class: "ck-failures", "aria-label": "Failures" });
  host.watch(["_failures"], () => {
    const found = host.read("_failures");
    if (!found) return;
    const lines = found.groups.map((group, number) => groupLine(host, found, group, number));
    const examples = found.groups.map((group, number) => example(host, group, number));
    // All lie in one place, which is as high as the highest, so that choosing moves nothing.
    examples.forEach((each, number) => {
      each.classList.toggle("ck-behind", host.live && number !== found.shown);
    });
    const parts = [h("div", {}, ...lines), h("div", { class: "ck-typical" }, ...examples)];
    // A saved page opens with the summary, and lays out every example, since no click can.
    const layout = host.live ? "ck-failing" : "ck-failing ck-laid-out";
    fill(
      element,
      host.live && h("p", { class: "ck-summary", role: "status" }, found.summary),
      lines.length > 0 && h("p", { class: "ck-muted" }, found.key),
      lines.length > 0 && h("div", { class: layout }, ...parts),
    );
  });
  return element;
}

function groupLine(host: SelectionHost, found: FailureList, group: FailingGroup, number: number) {
  const choose = () => host.python.send("choose_failures", { group: number }, latest);
  const attributes = {
    class: "ck-failure",
    "data-key": `failures ${number}`,
    "aria-current": String(number === found.marked),
  };
  const element = host.live ? button(null, choose, attributes) : h("div", attributes);
  const words = [h("b", {}, group.title), `: ${group.text}`];
  fill(
    element,
    h("span", { class: "ck-muted" }, String(number + 1)),
    h("span", { class: "ck-grow" }, ...words, interval(found, group)),
    h("span", { class: "ck-tag" }, counted(group.rows, "row")),
  );
  return element;
}

/** All groups share one scale, which starts at no loss unless a loss is negative. */
function interval({ groups }: FailureList, group: FailingGroup): HTMLElement {
  const least = Math.min(0, ...groups.flatMap(({ low, overall }) => [low, overall]));
  const span = Math.max(...groups.map(({ high }) => high)) - least;
  const width = (loss: number) => `${(100 * loss) / span}%`;
  const at = (loss: number) => `left: ${width(loss - least)}`;
  return h(
    "span",
    { class: "ck-loss" },
    h(
      "span",
      { class: "ck-loss-scale", "aria-hidden": "true" },
      h("i", { class: "ck-loss-overall", style: at(group.overall) }),
      h("i", {
        class: "ck-loss-interval",
        style: `${at(group.low)}; width: ${width(group.high - group.low)}`,
      }),
      h("i", { class: "ck-loss-mean", style: at(group.loss) }),
    ),
    h("span", { class: "ck-muted" }, group.interval),
  );
}

function example(host: SelectionHost, { example }: FailingGroup, number: number): HTMLElement {
  return h(
    "div",
    { class: "ck-evidence", role: "group", "aria-label": "Evidence" },
    h("h3", { class: "ck-heading" }, `A typical failure in group ${number + 1}`),
    h("p", {}, example?.text ?? "Its failing rows were all dropped for their gaps."),
    ...(example ? sideBySide(host, example) : []),
  );
}
