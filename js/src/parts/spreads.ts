import { h, svg } from "../shared/dom";
import { percent } from "../shared/format";
import type { Spread } from "./protocol";

/** A column's values among some rows, in colour, over those among others, in grey. */
export function spread(shown: Spread): HTMLElement {
  const words = h(
    "div",
    {},
    h("b", { class: "ck-clip", title: shown.name }, shown.name),
    h("span", { class: "ck-muted" }, shown.text),
  );
  return h("li", { class: "ck-spread" }, words, bars(shown));
}

/** What the two colours stand for. */
export function spreadKey(own: string, overall: string): HTMLElement {
  const swatch = (name: string, text: string) =>
    h("span", { class: "ck-swatch" }, h("i", { class: name }), text);
  return h("p", { class: "ck-spread-key" }, swatch("ck-own", own), swatch("ck-overall", overall));
}

function bars({ kind, labels, own, overall }: Spread): HTMLElement {
  const highest = Math.max(...own, ...overall) || 1;
  const outline = (shares: number[], inset: number) =>
    shares.map((share, at) => `M${at + inset} 1v${-share / highest}h${1 - 2 * inset}V1z`).join("");
  const [wide, narrow] = kind === "classes" ? [0.08, 0.3] : [0, 0.2];
  const title = (label: string, at: number) =>
    kind === "classes" &&
    `${label}: ${percent(own[at] ?? 0)}, against ${percent(overall[at] ?? 0)}`;
  return h(
    "div",
    { class: `ck-bars ck-bars-${kind}` },
    svg(
      "svg",
      { viewBox: `0 0 ${own.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("path", { class: "ck-overall", d: outline(overall, wide) }),
      svg("path", { class: "ck-own", d: outline(own, narrow) }),
    ),
    h(
      "div",
      {},
      ...labels.map((label, at) => h("span", { class: "ck-clip", title: title(label, at) }, label)),
    ),
  );
}
