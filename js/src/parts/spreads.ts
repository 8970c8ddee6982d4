import { h, svg } from "../shared/dom";
import { percent } from "../shared/format";
import type { Spread } from "./protocol";

const LONGEST_LABEL = 40;

/** A column's values among some rows, in colour, over those among others, in grey. */
export function spread(shown: Spread): HTMLElement {
  const words = h("div", {}, h("b", {}, shown.name), h("span", { class: "ck-muted" }, shown.text));
  return h(
    "li",
    { class: "ck-spread" },
    words,
    shown.kind === "classes" ? classes(shown) : bins(shown),
  );
}

/** What the two colours stand for. */
export function spreadKey(own: string, overall: string): HTMLElement {
  const swatch = (name: string, text: string) =>
    h("span", { class: "ck-swatch" }, h("i", { class: name }), text);
  return h("p", { class: "ck-spread-key" }, swatch("ck-own", own), swatch("ck-overall", overall));
}

/** Classes lie one under another, so that each has room for its name. */
function classes({ labels, own, overall }: Spread): HTMLElement {
  const highest = Math.max(...own, ...overall) || 1;
  const bar = (name: string, share = 0) =>
    h("i", { class: name, style: `width: ${(100 * share) / highest}%` });
  const rows = labels.flatMap((label, at) => [
    h("span", {}, label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL)}…` : label),
    h(
      "div",
      { title: `${label}: ${percent(own[at] ?? 0)}, against ${percent(overall[at] ?? 0)}` },
      bar("ck-overall", overall[at]),
      bar("ck-own", own[at]),
    ),
  ]);
  return h("div", { class: "ck-bars ck-bars-classes" }, ...rows);
}

function bins({ labels, own, overall }: Spread): HTMLElement {
  const highest = Math.max(...own, ...overall) || 1;
  const outline = (shares: number[], inset: number) =>
    shares.map((share, at) => `M${at + inset} 1v${-share / highest}h${1 - 2 * inset}V1z`).join("");
  return h(
    "div",
    { class: "ck-bars ck-bars-bins" },
    svg(
      "svg",
      { viewBox: `0 0 ${own.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("path", { class: "ck-overall", d: outline(overall, 0) }),
      svg("path", { class: "ck-own", d: outline(own, 0.2) }),
    ),
    h("div", {}, ...labels.map((label) => h("span", {}, label))),
  );
}
