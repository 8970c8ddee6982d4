import { Gallery } from "../parts/gallery";
import { glyph } from "../parts/glyphs";
import type { Card } from "../parts/protocol";
import { pairTile } from "../parts/tiles";
import { h } from "../shared/dom";
import { percent, signed } from "../shared/format";
import type { ComparisonHost, Example, Reason } from "./protocol";

const GALLERIES = {
  _more: { title: "More common now", shape: "up", other: "before" },
  _less: { title: "Less common now", shape: "down", other: "after" },
} as const;

/** Varied rows of one set, each beside its nearest row of the other. */
export function examples(host: ComparisonHost, packet: keyof typeof GALLERIES): HTMLElement {
  const { title, shape, other } = GALLERIES[packet];
  const gallery = new Gallery(host, title);
  const tile = ({ card, change, reasons, nearest, contrast }: Example, order: number) => {
    const figure = h("b", { title: "Its change, in standard errors" }, signed(change));
    const body = reasons.length > 0 && h("span", { class: "ck-fates" }, ...reasons.flatMap(fate));
    // The gallery says which set each is from, and two large pictures say more than three small.
    return pairTile(
      host,
      { ...card, label: null },
      { kind: title, head: [glyph(shape, order), figure], body },
      {
        card: nearest,
        name: "nearest",
        caption: [h("span", { class: "ck-muted" }, "nearest")],
        contrast: { ...contrast, picture: null },
      },
    );
  };
  host.watch([packet], () => {
    const rows = host.read(packet);
    const none = host.read("_verdict").differs ? "no kind of row stands out" : "none";
    gallery.show(
      rows.length > 0 ? `each beside its nearest row from ${other}` : none,
      rows.map((each, index) => gallery.reuse.get(each, () => tile(each, index + 1))),
    );
  });
  return gallery.element;
}

/** One of the row's values, and the share of rows with a like value before and after. */
function fate({ name, value, like, before, after }: Reason): HTMLElement[] {
  const title = `${name} ${like}: ${percent(before)} of rows before, ${percent(after)} after`;
  const short = (share: number) => (share < 0.01 ? percent(share) : `${Math.round(100 * share)}%`);
  return [
    h("span", { class: "ck-clip", title }, name),
    h("b", { class: "ck-clip", title }, value),
    h("span", { class: "ck-muted", title }, `${short(before)} → ${short(after)}`),
  ];
}

export function cardsOnScreen(host: ComparisonHost): Card[] {
  const shown = [...host.read("_more"), ...host.read("_less")];
  return shown.flatMap(({ card, nearest }) => [card, nearest]);
}
