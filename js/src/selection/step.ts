import { lead, type Parts } from "../parts/inspector";
import { caption, cardPreview, isSmall, rowName } from "../parts/previews";
import type { Card } from "../parts/protocol";
import { openable } from "../parts/viewer";
import { h } from "../shared/dom";
import { counted, number } from "../shared/format";
import type { Change, Pick, SelectionHost, Swap, Trial } from "./protocol";
import { pickInstead, termTable } from "./reasons";
import { subject, symbol } from "./symbols";

/** The step at the cursor: what it did, and why. */
export function aboutStep(host: SelectionHost): Parts {
  const why = host.read("_why");
  if (!why) return [start(host)];
  const step = `Step ${host.read("_line").cursor}`;
  return "claim" in why ? pick(host, step, why) : change(host, step, why);
}

function start(host: SelectionHost): HTMLElement {
  const undone = host.read("_line").steps.length > 0;
  const next = undone ? "Redo, or add a prototype." : "Add a prototype to begin.";
  return h(
    "div",
    { class: "ck-empty" },
    h("p", { class: "ck-heading" }, host.live ? next : "Nothing is picked."),
    h("p", {}, symbol("prototype"), `Prototypes are rows that sum ${subject(host)} up.`),
    h("p", {}, symbol("criticism"), "Criticisms are rows that they explain badly."),
  );
}

function pick(host: SelectionHost, step: string, why: Pick): Parts {
  const { card } = why.claim;
  const rivals = why.rivals.map((rival, place) =>
    h(
      "li",
      {},
      ...glimpse(rival.card),
      rival.card.preview.kind === "text" &&
        h(
          "span",
          { class: "ck-clip ck-grow", title: rival.card.preview.text },
          rival.card.preview.text,
        ),
      h("span", { class: "ck-muted ck-push ck-margin" }, margin(rival.lead)),
      host.live && why.replaceable && pickInstead(host, rival.card, `rival ${place}`),
    ),
  );
  return [
    lead(host, [symbol(why.kind), `${step}: why row ${rowName(card)}?`], why.text, card),
    !isSmall(card) && h("div", { class: "ck-quote" }, openable(host, card)),
    why.beaten
      ? termTable([why.claim, why.beaten], ["this", `row ${why.beaten.card.name}`])
      : termTable([why.claim]),
    rivals.length > 0 &&
      h("p", { class: "ck-muted" }, why.manual ? "Automatic choices" : "Runners-up"),
    rivals.length > 0 && h("ul", { class: "ck-rivals" }, ...rivals),
  ];
}

function change(host: SelectionHost, step: string, why: Change): Parts {
  const titles = {
    exclude: `excluded ${why.card ? `row ${rowName(why.card)}` : counted(why.count, "row")}`,
    kernel: why.trials.length > 0 ? "tuned the bandwidth" : "a new kernel",
    refine: "refined",
  };
  return [
    lead(host, [symbol(why.kind), `${step}: ${titles[why.kind]}`], why.text, why.card),
    why.trials.length > 0 && trials(why.trials),
    h("ul", { class: "ck-rivals" }, ...why.swaps.map(swap)),
  ];
}

function trials(tried: Trial[]): HTMLElement {
  const worst = Math.max(...tried.map(({ score }) => score)) || 1;
  const heading = (text: string, colspan = 1) => h("th", { scope: "col", colspan }, text);
  return h(
    "table",
    { class: "ck-trials", "aria-label": "Bandwidths tried" },
    h("tr", {}, heading("gamma", 2), heading("mean squared distance to a prototype", 2)),
    ...tried.map(({ gamma, factor, score, chosen }) =>
      h(
        "tr",
        { "aria-current": chosen && "true" },
        h("td", {}, number(gamma)),
        h(
          "td",
          { class: "ck-muted" },
          factor === 1 ? "default" : `× ${Number(factor.toPrecision(3))}`,
        ),
        h("td", { class: "ck-bar" }, h("span", { style: `width: ${(100 * score) / worst}%` })),
        h("td", {}, number(score)),
      ),
    ),
  );
}

function swap([number, old, now]: Swap): HTMLElement {
  const became = h("span", { class: "ck-muted" }, "became");
  return h("li", {}, symbol("prototype", number), ...glimpse(old), became, ...glimpse(now));
}

function glimpse(card: Card): Parts {
  return [isSmall(card) && cardPreview(card), caption(card)];
}

function margin(lead: number | null): string {
  if (lead === null) return "";
  return lead === 0 ? "tied" : `${number(Math.abs(lead))} ${lead > 0 ? "ahead" : "behind"}`;
}
