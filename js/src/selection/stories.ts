// A list of stories, such as a model's failures, beside the evidence for the chosen one.
import { caption, isSmall } from "../parts/previews";
import type { Card } from "../parts/protocol";
import type { Part } from "../parts/tiles";
import { openable } from "../parts/viewer";
import { button, fill, h } from "../shared/dom";
import { count } from "../shared/format";
import type { SelectionHost, SideBySide } from "./protocol";

/** The empty frame of such a gallery. */
export function storyFrame(host: SelectionHost, title: string) {
  const bar = h("div", { class: "ck-row ck-gallery-bar" });
  const list = h("div", { class: "ck-finding-list" });
  const side = h("div", {
    class: "ck-evidence",
    role: "group",
    "aria-label": "Evidence",
    tabindex: 0,
  });
  const body = h("div", { class: "ck-findings" }, list, side);
  const element = h("section", { "aria-label": title }, bar, body);
  if (!host.live) body.classList.add("ck-whole");
  return { element, bar, body, list, side };
}

/** One story, which is a button where there is something to `press`. */
export function line(
  host: SelectionHost,
  attributes: Record<string, string>,
  press: false | (() => void),
  ...parts: Part[]
): HTMLElement {
  const own = { class: "ck-finding", ...attributes };
  const element = host.live && press ? button(null, press, own) : h("div", own);
  fill(element, ...parts);
  return element;
}

export function sideBySide(host: SelectionHost, shown: SideBySide): Part[] {
  return [shown.previews && previews(host, shown), shown.features.length > 0 && table(shown)];
}

function previews(host: SelectionHost, { groups }: SideBySide): HTMLElement {
  const small = groups.every(({ cards }) => cards.every(isSmall));
  const figure = (card: Card) =>
    h("div", { class: "ck-figure" }, openable(host, card), caption(card));
  return h(
    "div",
    { class: small ? "ck-beside-finding ck-side-by-side" : "ck-beside-finding" },
    ...groups.map(({ title, cards }) =>
      h(
        "div",
        { style: `--ck-cards: ${cards.length}` },
        h("span", { class: "ck-muted ck-clip", title }, title),
        ...cards.map(figure),
      ),
    ),
  );
}

function table({ groups, features, more_features }: SideBySide): HTMLElement {
  const cell = (tag: "th" | "td", text: string, attributes = {}) =>
    h(tag, { title: text, ...attributes }, text);
  const names = groups.flatMap(({ cards }) => cards.map(({ name }) => name));
  return h(
    "table",
    { class: "ck-evidence-table" },
    more_features > 0 && h("caption", {}, `and ${count(more_features)} more columns`),
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        h("td"),
        ...groups.map(({ title, cards }) =>
          cell("th", title, { colspan: cards.length, class: "ck-span" }),
        ),
      ),
      h("tr", {}, h("td"), ...names.map((name) => cell("th", name))),
    ),
    h(
      "tbody",
      {},
      ...features.map(({ name, cells, telling }) =>
        h(
          "tr",
          { class: telling && "ck-telling" },
          cell("th", name, { scope: "row" }),
          ...cells.map((text) => cell("td", text)),
        ),
      ),
    ),
  );
}
