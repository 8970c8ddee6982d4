// A few rows set beside each other, as evidence.
import { caption, isSmall } from "../parts/previews";
import type { Card } from "../parts/protocol";
import type { Part } from "../parts/tiles";
import { openable } from "../parts/viewer";
import { h } from "../shared/dom";
import { count } from "../shared/format";
import type { SelectionHost, SideBySide } from "./protocol";

export function sideBySide(host: SelectionHost, shown: SideBySide): Part[] {
  return [shown.previews && previews(host, shown), shown.features.length > 0 && table(shown)];
}

function previews(host: SelectionHost, { groups }: SideBySide): HTMLElement {
  const small = groups.every(({ cards }) => cards.every(isSmall));
  const figure = (card: Card) =>
    h("div", { class: "ck-figure" }, openable(host, card), caption(card));
  return h(
    "div",
    { class: small ? "ck-compared ck-side-by-side" : "ck-compared" },
    ...groups.map(({ title, cards }) =>
      h("div", {}, h("span", { class: "ck-muted ck-clip", title }, title), ...cards.map(figure)),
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
