import type { Part } from "../parts/tiles";
import { latest } from "../shared/channel";
import { fill, h } from "../shared/dom";
import { counted } from "../shared/format";
import type { FailingGroup, FailureList, SelectionHost } from "./protocol";
import { line, sideBySide, storyFrame } from "./stories";

/** The groups on which a model does worst, beside an example of the chosen one. */
export function failures(host: SelectionHost) {
  const title = "Failures";
  const { element, bar, body, list, side } = storyFrame(host, title);
  body.classList.add("ck-failures");
  host.watch(["_failures"], () => {
    const found = host.read("_failures");
    if (!found) return;
    body.hidden = found.groups.length === 0;
    fill(
      bar,
      h("h3", { class: "ck-heading" }, title),
      h("span", { class: "ck-aside", role: "status" }, found.summary),
    );
    const key = `Bars are 95% intervals on held-out rows, and | is the overall ${found.overall_text}.`;
    fill(
      list,
      h("p", { class: "ck-muted ck-loss-key" }, key),
      ...found.groups.map((group, number) => groupLine(host, found, group, number)),
    );
    // A saved page shows them all, since no click can bring up another there.
    const examples = found.groups.flatMap((group, number) =>
      host.live && number !== found.shown ? [] : example(host, group, number),
    );
    fill(side, ...examples);
  });
  return { title, element };
}

function groupLine(host: SelectionHost, found: FailureList, group: FailingGroup, number: number) {
  return line(
    host,
    { "data-key": `failures ${number}`, "aria-current": String(number === found.marked) },
    () => host.python.send("choose_failures", { group: number }, latest),
    h("span", { class: "ck-muted" }, String(number + 1)),
    h("span", { class: "ck-grow" }, group.text, interval(found, group)),
    h("span", { class: "ck-tag" }, counted(group.rows, "row")),
  );
}

/** All groups share one scale, which starts at no loss. */
function interval({ groups, overall }: FailureList, group: FailingGroup): HTMLElement {
  const most = Math.max(...groups.map(({ high }) => high));
  const at = (loss: number) => `${(100 * loss) / most}%`;
  return h(
    "span",
    { class: "ck-loss" },
    h(
      "span",
      { class: "ck-loss-scale", "aria-hidden": "true" },
      h("i", { class: "ck-loss-overall", style: `left: ${at(overall)}` }),
      h("i", {
        class: "ck-loss-interval",
        style: `left: ${at(group.low)}; width: ${at(group.high - group.low)}`,
      }),
      h("i", { class: "ck-loss-mean", style: `left: ${at(group.loss)}` }),
    ),
    h("span", { class: "ck-muted" }, group.interval),
  );
}

function example(host: SelectionHost, { example }: FailingGroup, number: number): Part[] {
  return [
    h("h4", { class: "ck-heading" }, `A typical failure in group ${number + 1}`),
    h("p", {}, example?.text ?? "Its failing rows were all dropped for their gaps."),
    ...(example ? sideBySide(host, example) : []),
  ];
}
