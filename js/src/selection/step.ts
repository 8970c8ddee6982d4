import { lead, type Parts } from "../parts/inspector";
import { caption, cardPreview, isSmall, rowName } from "../parts/previews";
import type { Card } from "../parts/protocol";
import { openable } from "../parts/viewer";
import { h } from "../shared/dom";
import { counted, number } from "../shared/format";
import type { ChangeReason, PickReason, SelectionHost, Trial, Why } from "./protocol";
import { pickInstead, termTable } from "./reasons";
import { subject, symbol } from "./symbols";

/** The step at the cursor: what it did, and why. */
export function aboutStep(host: SelectionHost): Parts {
  const why = host.read("_why");
  if (!why) return [start(host)];
  const step = `Step ${host.read("_line").cursor}`;
  const { reason } = why;
  return "claim" in reason ? pick(host, step, why, reason) : change(host, step, why, reason);
}

function cardOf({ cards }: Why, row: number): Card {
  return cards[row] as Card;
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

function pick(host: SelectionHost, step: string, why: Why, reason: PickReason): Parts {
  const { claim, beaten } = reason;
  const card = cardOf(why, claim.row);
  const rivals = reason.rivals.map(({ row, gain }, place) => {
    const rival = cardOf(why, row);
    const text = rival.preview.kind === "text" && rival.preview.text;
    return h(
      "li",
      {},
      ...glimpse(rival),
      text && h("span", { class: "ck-clip ck-grow", title: text }, text),
      h("span", { class: "ck-muted ck-push ck-margin" }, margin(gain, claim.gain)),
      host.live && reason.replaceable && pickInstead(host, rival, `rival ${place}`),
    );
  });
  return [
    lead(host, [symbol(reason.role), `${step}: why row ${rowName(card)}?`], reason.text, card),
    !isSmall(card) && h("div", { class: "ck-quote" }, openable(host, card)),
    beaten
      ? termTable([claim, beaten], ["this", `row ${cardOf(why, beaten.row).name}`])
      : termTable([claim]),
    rivals.length > 0 &&
      h("p", { class: "ck-muted" }, reason.manual ? "Automatic choices" : "Runners-up"),
    rivals.length > 0 && h("ul", { class: "ck-rivals" }, ...rivals),
  ];
}

function change(host: SelectionHost, step: string, why: Why, reason: ChangeReason): Parts {
  const card = reason.row === null ? null : cardOf(why, reason.row);
  const titles: Record<string, string> = {
    exclude: `excluded ${card ? `row ${rowName(card)}` : counted(why.count, "row")}`,
    kernel: why.trials.length > 0 ? "tuned the bandwidth" : "a new kernel",
    refine: "refined",
  };
  return [
    lead(host, [symbol(reason.action), `${step}: ${titles[reason.action]}`], reason.text, card),
    why.trials.length > 0 && trials(why.trials),
    h("ul", { class: "ck-rivals" }, ...reason.swaps.map((each) => swap(why, each))),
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

function swap(why: Why, [slot, old, now]: ChangeReason["swaps"][number]): HTMLElement {
  const [before, after] = [glimpse(cardOf(why, old)), glimpse(cardOf(why, now))];
  const became = h("span", { class: "ck-muted" }, "became");
  return h("li", {}, symbol("prototype", slot + 1), ...before, became, ...after);
}

function glimpse(card: Card): Parts {
  return [isSmall(card) && cardPreview(card), caption(card)];
}

/** A gain that is not finite arrives as null. */
function margin(gain: number | null, winning: number | null): string {
  if (gain === null || winning === null) return "";
  const lead = gain - winning;
  return lead === 0 ? "tied" : `${number(Math.abs(lead))} ${lead > 0 ? "ahead" : "behind"}`;
}
