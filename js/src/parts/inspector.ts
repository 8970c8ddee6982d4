// The pieces of the panel beside a map, which explains what is chosen.
import { h } from "../shared/dom";
import { isSmall } from "./previews";
import type { Card, MapHost } from "./protocol";
import { openable } from "./viewer";

export type Parts = (HTMLElement | null | false | "")[];

export function lead(
  host: MapHost,
  title: (SVGElement | string | null)[],
  text: string,
  card: Card | null,
): HTMLElement {
  const label = card?.label && h("span", { class: "ck-aside" }, ` label ${card.label}`);
  return h(
    "div",
    { class: "ck-lead" },
    card && isSmall(card) && openable(host, card),
    h("div", {}, h("h3", { class: "ck-heading" }, ...title, label), h("p", {}, text)),
  );
}

export function section(...parts: Parts): HTMLElement {
  return h("div", { class: "ck-section" }, ...parts);
}
