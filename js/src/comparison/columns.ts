import { pager } from "../parts/gallery";
import type { Parts } from "../parts/inspector";
import { spread, spreadKey } from "../parts/spreads";
import { h } from "../shared/dom";
import type { ColumnRow, ComparisonHost } from "./protocol";
import { brief } from "./shares";

const EFFECT = "The least share of rows that would have to change for the sets to match";
const ASIDE = "It would hide all else, so the map and the examples leave it out";

/** Each column's effect, what changed in it, and its distribution in either set. */
export function aboutColumns(host: ComparisonHost): Parts {
  const { paging, rows, link } = host.read("_changes");
  const { before, after } = host.read("_verdict");
  const title = h("span", { class: "ck-muted", title: EFFECT }, "effect");
  return [
    link && h("p", {}, link),
    h("div", { class: "ck-changes-key" }, title, spreadKey(after, before)),
    h("ul", { class: "ck-spreads ck-changes" }, ...rows.map(columnRow)),
    h("div", { class: "ck-row" }, ...pager(host, paging)),
  ];
}

function columnRow({ spread: shown, effect, aside }: ColumnRow): HTMLElement {
  const element = spread(shown);
  const figure =
    effect === null
      ? h("span", { class: "ck-muted" }, "–")
      : h("span", { class: "ck-strong" }, brief(effect));
  const mark = aside && h("small", { class: "ck-muted", title: ASIDE }, "aside");
  element.prepend(h("span", { class: "ck-effect" }, figure, mark));
  return element;
}
