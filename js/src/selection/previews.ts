import { h, svg } from "../shared/dom";
import { count, number } from "../shared/format";
import type { Beside, Card, Preview } from "./protocol";

const MOST_UNCLIPPED = 10;
const UNUSUAL = { high: "▲", low: "▼", rare: "◆" };

export function preview(shown: Preview, alt: string): HTMLElement {
  const box = (...children: (Node | string)[]) =>
    h("span", { class: `ck-preview ck-preview-${shown.kind}` }, ...children);
  switch (shown.kind) {
    case "image":
      return box(h("img", { src: shown.url, alt, class: shown.pixelated && "ck-pixelated" }));
    case "text":
    case "error":
      return box(shown.text);
    case "series":
      return box(sparkline(shown.values, shown.limits));
    case "table":
      return box(
        ...shown.rows.flatMap(({ name, text, unusual }) => {
          const value = cell(text, unusual ? "ck-value ck-unusual" : "ck-value");
          if (unusual) {
            value.title = `${text}: unusually ${unusual}`;
            value.prepend(h("small", {}, `${UNUSUAL[unusual]} `));
          }
          return [cell(name, "ck-muted"), value];
        }),
        shown.more > 0 ? h("span", { class: "ck-muted" }, `${count(shown.more)} more`) : "",
      );
  }
}

/** Only long text is clipped, since each clip adds to the cost of every frame. */
function cell(text: string, classes: string): HTMLElement {
  const long = text.length > MOST_UNCLIPPED;
  return h("span", { class: long ? `${classes} ck-clip` : classes, title: long && text }, text);
}

export function cardPreview(card: Card): HTMLElement {
  return preview(card.preview, `Sample ${card.name}`);
}

/** Images and sparklines fit beside a line of text; tables and texts do not. */
export function isSmall({ preview }: Card): boolean {
  return preview.kind === "image" || preview.kind === "series";
}

export function caption(card: Card): HTMLElement {
  const label = card.label === null ? "" : ` · ${card.label}`;
  const title = `Sample ${card.name}${card.label === null ? "" : `, label ${card.label}`}`;
  return h("span", { class: "ck-clip", title }, card.name, h("span", { class: "ck-muted" }, label));
}

/** The features in which a sample differs most from its nearest prototype. */
export function differences(beside: Beside): HTMLElement | null {
  if (beside.differences.length === 0) return null;
  return h(
    "span",
    { class: "ck-differences" },
    ...["differs most in", "this", `prototype ${beside.number}`].map((title) =>
      h("span", { class: "ck-muted ck-clip" }, title),
    ),
    ...beside.differences.flatMap(({ name, own, theirs }) => [
      h("span", { class: "ck-clip", title: name }, name),
      h("b", { class: "ck-clip", title: own }, own),
      h("span", { class: "ck-clip", title: theirs }, theirs),
    ]),
  );
}

/** The witness's sign in words, in the colours of the map. */
export function sideTag(witness: number): HTMLElement {
  const side = witness >= 0 ? "under" : "over";
  const title = `Witness ${number(witness)}`;
  return h("span", { class: `ck-tag ck-${side}`, title }, `${side}-represented`);
}

function sparkline(values: (number | null)[], limits: [number, number] | null): SVGElement {
  const known = values.filter((value) => value !== null);
  const low = Math.min(...known, limits?.[0] ?? Infinity);
  const high = Math.max(...known, limits?.[1] ?? -Infinity);
  const points = values.flatMap((value, index) =>
    value === null ? [] : `${index},${(high - value) / (high - low || 1)}`,
  );
  const viewBox = `0 -0.05 ${Math.max(values.length - 1, 1)} 1.1`;
  return svg(
    "svg",
    { viewBox, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polyline", { points: points.join(" ") }),
  );
}
