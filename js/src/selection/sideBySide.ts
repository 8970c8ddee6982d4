// A typical failure beside the nearest row that the model got right.
import { caption, isSmall } from "../parts/previews";
import type { Part } from "../parts/tiles";
import { openable } from "../parts/viewer";
import { h } from "../shared/dom";
import { count } from "../shared/format";
import type { Example, SelectionHost } from "./protocol";

const TITLES = ["a typical failure", "the nearest it got right"];

export function sideBySide(host: SelectionHost, shown: Example): Part[] {
  return [shown.previews && previews(host, shown), shown.columns.length > 0 && table(shown)];
}

function previews(host: SelectionHost, { cards }: Example): HTMLElement {
  return h(
    "div",
    { class: cards.every(isSmall) ? "ck-compared ck-side-by-side" : "ck-compared" },
    ...cards.map((card, place) =>
      h(
        "div",
        {},
        h("span", { class: "ck-muted ck-clip", title: TITLES[place] }, TITLES[place]),
        h("div", { class: "ck-figure" }, openable(host, card), caption(card)),
      ),
    ),
  );
}

function table({ cards, columns, more_columns }: Example): HTMLElement {
  const cell = (tag: "th" | "td", text: string, attributes = {}) =>
    h(tag, { title: text, ...attributes }, text);
  const titles = TITLES.slice(0, cards.length);
  return h(
    "table",
    { class: "ck-evidence-table" },
    more_columns > 0 && h("caption", {}, `and ${count(more_columns)} more columns`),
    h(
      "thead",
      {},
      h("tr", {}, h("td"), ...titles.map((title) => cell("th", title, { class: "ck-span" }))),
      h("tr", {}, h("td"), ...cards.map(({ name }) => cell("th", name))),
    ),
    h(
      "tbody",
      {},
      ...columns.map(({ name, cells, telling }) =>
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
