import { Gallery } from "../parts/gallery";
import { glyph } from "../parts/glyphs";
import { rowName } from "../parts/previews";
import type { Card } from "../parts/protocol";
import { pairTile, tile } from "../parts/tiles";
import { h } from "../shared/dom";
import { percent, signed } from "../shared/format";
import type { ComparisonHost, Example, Reason, Verdict } from "./protocol";
import { brief } from "./shares";

const GALLERIES = {
  _more: { often: "More", shape: "up", other: "before" },
  _less: { often: "Less", shape: "down", other: "after" },
} as const;

/** Varied rows of one set, each beside its nearest row of the other. */
export function examples(host: ComparisonHost, packet: keyof typeof GALLERIES): HTMLElement {
  const { often, shape, other } = GALLERIES[packet];
  const verdict = host.read("_verdict");
  const title = `${often} common ${verdict.now}`;
  const gallery = new Gallery(host, title);
  host.watch([packet], () => {
    const rows = host.read(packet);
    const none = verdict.differs ? "no kind of row stands out" : "none";
    gallery.show(
      rows.length > 0 ? `each beside its nearest row from ${verdict[other]}` : none,
      rows.map((each, index) =>
        gallery.reuse.get(each, () => exampleTile(host, each, title, glyph(shape, index + 1))),
      ),
    );
  });
  return gallery.element;
}

function exampleTile(host: ComparisonHost, example: Example, kind: string, badge: SVGElement) {
  const { change, reasons, nearest, contrast, same } = example;
  const card = { ...example.card, label: null }; // the gallery says which set it is from
  const figure = h("b", { title: "Its change, in standard errors" }, signed(change));
  const body = reasons.length > 0 && fates(reasons, host.read("_verdict"));
  const dressing = { kind, head: [badge, figure], body };
  if (reasons.length > 0 && card.preview.kind === "table") {
    // The telling values stand for the row. Choosing it gives the rest.
    const [most] = contrast.differences;
    const how = same ? ", the same" : most ? `, ${most.name} ${most.theirs}` : "";
    const text = `nearest: row ${rowName(nearest)}${how}`;
    return tile(host, { ...card, preview: { kind: "absent", text } }, dressing);
  }
  return pairTile(host, card, dressing, {
    card: nearest,
    name: "nearest",
    caption: [h("span", { class: "ck-muted" }, "nearest")],
    contrast: { ...contrast, picture: null }, // two large pictures say more than three small
  });
}

/** The row's telling values, each with the share of rows that have a like one, before and after. */
function fates(reasons: Reason[], names: Verdict): HTMLElement {
  const cells = reasons.flatMap(({ name, value, like, before, after }) => {
    const shares = `${names.before} ${percent(before)}, ${names.after} ${percent(after)}`;
    const title = `Rows with ${name} ${like}: ${shares}`;
    return [
      h("span", { class: "ck-two-lines ck-name", title }, ...breakable(name)),
      h("b", { class: "ck-two-lines", title }, value),
      h("span", { title }, `${brief(before)} → ${brief(after)}`),
    ];
  });
  const titles = ["", "this", "rows like it"].map((text) => h("span", { class: "ck-muted" }, text));
  return h("span", { class: "ck-fates" }, ...titles, ...cells);
}

/** A name such as `body_mass_g` then wraps after an underscore, and not within a word. */
function breakable(name: string): (Node | string)[] {
  return name.split(/(?<=_)/).flatMap((part) => [part, h("wbr")]);
}

export function cardsOnScreen(host: ComparisonHost): Card[] {
  const shown = [...host.read("_more"), ...host.read("_less")];
  return shown.flatMap(({ card, nearest }) => [card, nearest]);
}
