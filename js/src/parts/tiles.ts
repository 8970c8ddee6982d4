import { button, h, setText } from "../shared/dom";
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
  const name = footer(card, foot);
  return frame(
    host,
    card,
    kind,
    headOf(card, name, head),
    body,
    cardPreview(card),
    isSmall(card) && name,
  );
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
  const name = footer(card, foot);
  const { picture } = other.contrast;
  const table = differences(other.contrast, other.name);
  const parts =
    table && card.preview.kind === "table"
      ? [table]
      : [
          h(
            "span",
            { class: isSmall(card) ? "ck-pair" : "ck-stack" },
            isSmall(card) ? figure(cardPreview(card), name) : cardPreview(card),
            figure(cardPreview(other.card), ...other.caption),
            picture &&
              figure(
                preview(picture, "Their difference"),
                h("span", { class: "ck-muted" }, "difference"),
              ),
          ),
          table,
        ];
  const element = frame(host, card, kind, headOf(card, name, head), body, ...parts);
  element.classList.add("ck-wide");
  return element;
}

/** Sets the `b` in a tile's head: a figure changes from step to step, while the rest is kept. */
export function withFigure(element: HTMLElement, text: string): HTMLElement {
  setText(element.querySelector(".ck-tile-head b"), text);
  return element;
}

/** A picture's name stands under it. Other tiles are wide enough to hold it in their heads. */
function headOf(card: Card, name: HTMLElement, parts: Part[] = []): Part {
  const all = isSmall(card) ? parts : [...parts, name];
  return all.length > 0 && h("span", { class: "ck-tile-head" }, ...all);
}

function footer(card: Card, extra: Part): HTMLElement {
  const name = caption(card);
  // Among a table's values, a bare number would read as one more.
  if (!isSmall(card) && card.label === null && /^\d+$/.test(card.name)) name.prepend("row ");
  return h("span", { class: "ck-footer" }, name, extra);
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
