import { button, h } from "../shared/dom";
import { choose } from "./choosing";
import { caption, cardPreview, differences, isSmall, preview } from "./previews";
import type { Card, Contrast, MapHost } from "./protocol";

export type Part = Node | string | false | null | undefined;

/** What a tile is made of, beside its card. `kind` names it for screen readers. */
export interface Dressing {
  kind: string;
  head?: Part[];
  /** Between the head and the preview. */
  body?: Part;
  /** After the caption. */
  foot?: Part;
}

/** A sample, which a click chooses. */
export function tile(host: MapHost, card: Card, { kind, head, body, foot }: Dressing) {
  return frame(host, card, kind, headOf(head), body, cardPreview(card), footer(card, foot));
}

/** A sample beside another: as pictures or texts, or by the features in which they differ. */
export function pairTile(
  host: MapHost,
  card: Card,
  { kind, head, body, foot }: Dressing,
  other: { card: Card; name: string; caption: Part[]; contrast: Contrast },
): HTMLElement {
  const figure = (shown: HTMLElement, ...words: Part[]) =>
    h("span", { class: "ck-figure" }, shown, h("span", { class: "ck-clip" }, ...words));
  const { picture } = other.contrast;
  const table = differences(other.contrast, other.name);
  const parts =
    table && card.preview.kind === "table"
      ? [table, footer(card, foot)]
      : [
          h(
            "span",
            { class: isSmall(card) ? "ck-pair" : "ck-stack" },
            figure(cardPreview(card), footer(card, foot)),
            figure(cardPreview(other.card), ...other.caption),
            picture &&
              figure(
                preview(picture, "Their difference"),
                h("span", { class: "ck-muted" }, "difference"),
              ),
          ),
          table,
        ];
  const element = frame(host, card, kind, headOf(head), body, ...parts);
  element.classList.add("ck-wide");
  return element;
}

/** Sets the `b` in a tile's head: a figure changes from step to step, while the rest is kept. */
export function withFigure(element: HTMLElement, text: string): HTMLElement {
  const figure = element.querySelector(".ck-tile-head b");
  if (figure && figure.textContent !== text) figure.textContent = text;
  return element;
}

function headOf(parts: Part[] | undefined): Part {
  return parts && h("span", { class: "ck-tile-head" }, ...parts);
}

function footer(card: Card, extra: Part): HTMLElement {
  return h("span", { class: "ck-footer" }, caption(card), extra);
}

function frame(host: MapHost, card: Card, kind: string, ...parts: Part[]): HTMLElement {
  const { row, position } = card;
  const attributes = {
    class: `ck-tile ck-holds-${card.preview.kind}`,
    "data-key": position,
    "data-row": row,
  };
  if (!host.live) return h("div", attributes, ...parts);
  const element = button(
    h("span", { class: "ck-unseen" }, kind),
    () => choose(host, { row }),
    attributes,
  );
  element.append(...parts.filter((part): part is Node | string => Boolean(part)));
  return element;
}
