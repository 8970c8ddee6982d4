import { button, h } from "../shared/dom";
import { number, signed } from "../shared/format";
import { glyph } from "./glyphs";
import { caption, cardPreview, differences, isSmall, sideTag } from "./previews";
import type { Action, Card, Details, Score, SelectionHost, Swap } from "./protocol";

type Parts = (HTMLElement | null | false)[];
const CHANGES = { exclude: "excluded a sample", kernel: "a new kernel", refine: "refined" };

/** The step at the cursor: its winner's terms, and the runners-up. */
export function whyThis(host: SelectionHost): Parts {
  const { why, cursor, steps } = host.read("_frame");
  if (why.kind === "start") {
    const next = steps.length > 0 ? "Redo, or add a prototype." : "Add a prototype to begin.";
    return [
      h(
        "div",
        { class: "ck-empty" },
        h("p", { class: "ck-heading" }, host.live ? next : "Nothing is picked."),
        h("p", {}, glyph("prototype"), "Prototypes are rows that sum the data up."),
        h("p", {}, glyph("criticism"), "Criticisms are rows that they explain badly."),
      ),
    ];
  }
  if (why.kind === "change") {
    const what = why.card ? `excluded sample ${why.card.name}` : CHANGES[why.action];
    return [
      lead(why.action, `Step ${cursor}: ${what}`, why.text, why.card),
      h("ul", { class: "ck-rivals" }, ...why.swaps.map(swap)),
    ];
  }
  const rivals = why.rivals.map((rival) =>
    h(
      "li",
      {},
      isSmall(rival) && cardPreview(rival),
      caption(rival),
      rival.preview.kind === "text" &&
        h("span", { class: "ck-clip ck-grow", title: rival.preview.text }, rival.preview.text),
      h("span", { class: "ck-muted ck-push ck-margin" }, margin(rival.lead)),
      host.live && pickInstead(host, rival),
    ),
  );
  return [
    lead(why.role, `Step ${cursor}: why sample ${why.card.name}?`, why.verdict, why.card),
    why.card.preview.kind === "text" && h("q", { class: "ck-clip" }, why.card.preview.text),
    termTable([why]),
    rivals.length > 0 &&
      h("p", { class: "ck-muted" }, why.manual ? "Greedy choices" : "Runners-up"),
    rivals.length > 0 && h("ul", { class: "ck-rivals" }, ...rivals),
  ];
}

/** The chosen sample: its rank and terms beside the winner's, and what can be done with it. */
export function whyNot(host: SelectionHost): Parts {
  const { position, details } = host.read("_sample");
  if (!details) {
    const invitation = host.live
      ? "Click a sample to see why it was not picked."
      : "None was chosen.";
    const text = position === null ? invitation : `The row at position ${position} was dropped.`;
    return [h("p", { class: "ck-empty" }, text)];
  }
  const { card, role, beside, columns } = details;
  const title = role ? `Sample ${card.name}: ${role}` : `Why not sample ${card.name}?`;
  return [
    lead(role === "excluded" ? "exclude" : role, title, details.verdict, card),
    host.live && h("div", { class: "ck-row" }, ...actions(host, details)),
    columns.length > 0 && termTable(columns, columns.length > 1 ? ["this", "winner"] : []),
    beside &&
      h(
        "p",
        {},
        sideTag(beside.witness),
        role !== "prototype" &&
          ` Nearest prototype: number ${beside.number}, at distance ${number(beside.distance)}.`,
      ),
    beside && differences(beside),
    !isSmall(card) && cardPreview(card),
  ];
}

function swap([number, ...cards]: Swap): HTMLElement {
  const [old = [], now = []] = cards.map((card) => [
    isSmall(card) && cardPreview(card),
    caption(card),
  ]);
  return h(
    "li",
    {},
    glyph("prototype", number),
    ...old,
    h("span", { class: "ck-muted" }, "became"),
    ...now,
  );
}

function actions(host: SelectionHost, { card, role, beside, replaceable, step }: Details): Parts {
  const { position } = card;
  const action = (label: string, press: () => void) =>
    button(label, press, { class: "ck-button ck-small", "data-key": label });
  const promote = () => host.python.send("pick", { position, role: "prototype" });
  return [
    step !== null && action(`Go to step ${step}`, () => host.python.send("goto", { step })),
    replaceable && pickInstead(host, card),
    role === null && action("Make prototype", promote),
    role === "criticism" && action("Promote to prototype", promote),
    role === null &&
      beside &&
      action("Make criticism", () => host.python.send("pick", { position, role: "criticism" })),
    role !== "excluded" && action("Exclude", () => host.python.send("exclude", { position })),
  ];
}

function pickInstead(host: SelectionHost, { position, name }: Card): HTMLElement {
  return button("Pick instead", () => host.python.send("pick_instead", { position }), {
    class: "ck-button ck-small",
    "aria-label": `Pick instead: sample ${name}`,
  });
}

function lead(action: Action | null, title: string, text: string, card: Card | null): HTMLElement {
  const label = card?.label && h("span", { class: "ck-aside" }, ` label ${card.label}`);
  return h(
    "div",
    { class: "ck-lead" },
    card && isSmall(card) && cardPreview(card),
    h(
      "div",
      {},
      h("h3", { class: "ck-heading" }, action && glyph(action), title, label),
      h("p", {}, text),
    ),
  );
}

/** With one score, a bar shows each term's size; with two, they stand side by side. */
function termTable(scores: Score[], titles: string[] = []): HTMLElement {
  const names = scores[0]?.terms.map(([name]) => name) ?? [];
  const table = scores.map(({ terms, gain }) => [...terms.map(([, value]) => value), gain]);
  const largest = Math.max(...table.flat().map((value) => Math.abs(value ?? 0)));
  const rows = [...names, "gain"].map((name, index) => {
    const values = table.map((column) => column[index] ?? null);
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      values.length === 1 && h("td", { class: "ck-bar" }, bar((values[0] ?? 0) / (largest || 1))),
      ...values.map((value) => h("td", {}, signed(value))),
    );
  });
  const head = h("tr", {}, h("td"), ...titles.map((title) => h("th", { scope: "col" }, title)));
  return h("table", { class: "ck-terms" }, titles.length > 0 && head, ...rows);
}

function bar(fraction: number): HTMLElement {
  const left = 50 + 50 * Math.min(fraction, 0);
  return h("span", { style: `margin-left: ${left}%; width: ${50 * Math.abs(fraction)}%` });
}

function margin(lead: number | null): string {
  if (lead === null) return "";
  return lead === 0 ? "tied" : `${number(Math.abs(lead))} ${lead > 0 ? "ahead" : "behind"}`;
}
