import { h, svg } from "../shared/dom";
import { count } from "../shared/format";
import type { Card, Contrast, Entry, Preview } from "./protocol";

const MOST_UNCLIPPED = 10;
/** A value so short is a class, and gets the room of a name. */
const LONGEST_CLASS = 24;
const UNUSUAL = { high: "▲", low: "▼", rare: "◆" };

export function preview(shown: Preview, alt: string): HTMLElement {
  const box = (...children: (Node | string)[]) =>
    h("span", { class: `ck-preview ck-preview-${shown.kind}` }, ...children);
  switch (shown.kind) {
    case "image":
      return box(h("img", { src: shown.url, alt, class: shown.pixelated && "ck-pixelated" }));
    case "text":
    case "error":
    case "absent":
      return box(shown.text);
    case "series":
      return box(sparkline(shown.values, shown.limits));
    case "table":
      return box(
        ...shown.rows.map((each) =>
          h("span", { class: "ck-entry" }, cell(each.name, "ck-muted ck-name"), value(each)),
        ),
        shown.more > 0 ? h("span", { class: "ck-muted" }, `${count(shown.more)} more`) : "",
      );
  }
}

function value({ text, unusual }: Entry): HTMLElement {
  const classes = `ck-value${unusual ? " ck-strong" : ""}${text === null ? " ck-gap" : ""}`;
  const room = text && text.length <= LONGEST_CLASS ? " ck-name" : "";
  const element = cell(text ?? "missing", classes + room);
  if (unusual) {
    element.title = `${element.textContent}: unusually ${unusual}`;
    element.prepend(h("small", {}, `${UNUSUAL[unusual]} `));
  }
  return element;
}

/** Only long text may wrap, and is clipped after two lines: each clip slows every frame. */
function cell(text: string, classes: string): HTMLElement {
  const long = text.length > MOST_UNCLIPPED;
  return h(
    "span",
    { class: long ? `${classes} ck-two-lines` : classes, title: long && text },
    text,
  );
}

export function cardPreview(card: Card): HTMLElement {
  return preview(card.preview, `Row ${card.name}`);
}

/** Images and sparklines fit beside a line of text; tables and texts do not. */
export function isSmall({ preview }: Card): boolean {
  return preview.kind === "image" || preview.kind === "series";
}

export function caption(card: Card): HTMLElement {
  const label = card.label === null ? "" : ` · ${card.label}`;
  const title = `Row ${rowName(card)}${card.label === null ? "" : `, label ${card.label}`}`;
  const fitting = card.index === null ? "ck-clip" : "ck-two-lines ck-name";
  return h("span", { class: fitting, title }, card.name, h("span", { class: "ck-muted" }, label));
}

/** What follows "row" in a sentence: the index value that code takes, and then any name. */
export function rowName({ name, index }: Card): string {
  return index === null ? name : `${index} (${name})`;
}

/** The features in which a sample differs most from another, which `other` names. */
export function differences({ differences }: Contrast, other: string): HTMLElement | null {
  if (differences.length === 0) return null;
  return h(
    "span",
    { class: "ck-differences" },
    ...["differs most in", "this", other].map((title) => cell(title, "ck-muted")),
    ...differences.flatMap(({ name, own, theirs }) => [
      cell(name, "ck-name"),
      cell(own, "ck-strong"),
      cell(theirs, ""),
    ]),
  );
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
