import { latest } from "../shared/channel";
import { button, enable, fill, h } from "../shared/dom";
import { count, counted, number, percent } from "../shared/format";
import { glyph } from "./glyphs";
import { caption, cardPreview, differences, isSmall, preview, sideTag } from "./previews";
import type { Card, Criticism, SelectionHost } from "./protocol";
import { Reuse } from "./reuse";

type Part = Node | string | false | null;
const MOST_CLASSES_NAMED = 12;

export function galleries(host: SelectionHost, markAllInView: () => void): HTMLElement {
  const prototypes = new Gallery(host, "Prototypes");
  const criticisms = new Gallery(host, "Criticisms");
  const farthest = new Gallery(host, "Farthest from every prototype");
  const marked = new Gallery(host, "Marked rows");
  farthest.element.classList.add("ck-one-row");
  const all = [prototypes, criticisms, farthest, marked];

  host.watch(["_frame"], () => {
    const frame = host.read("_frame");
    const first = (shown: unknown[], { length }: Int32Array) =>
      shown.length < length ? `the first ${shown.length} of ${count(length)}, ` : "";
    prototypes.show(
      frame.prototypes.length > 0
        ? `${first(frame.prototypes, frame.rows.prototypes)}each with the share of the data nearest to it`
        : "none yet",
      frame.prototypes.map(({ share, ...card }, index) => {
        const build = () =>
          tile(host, card, "Prototype", [glyph("prototype", index + 1), h("b")], card.manual);
        return withFigure(prototypes.reuse.get([card, index], build), percent(share));
      }),
      uncovered(frame.uncovered),
    );
    criticisms.show(
      frame.criticisms.length > 0
        ? `${first(frame.criticisms, frame.rows.criticisms)}each beside its nearest prototype`
        : "none yet",
      frame.criticisms.map((card, index) =>
        criticisms.reuse.get([card, index], () => criticismTile(host, card, index + 1)),
      ),
    );
    farthest.element.hidden = frame.farthest.length === 0;
    farthest.show(
      "with the distance to the nearest",
      frame.farthest.map(({ distance, ...card }) => {
        const build = () => tile(host, card, "Far row", [h("b")]);
        return withFigure(farthest.reuse.get(card, build), number(distance));
      }),
    );
  });

  host.watch(["_marked"], () => {
    const rows = host.read("_marked");
    marked.element.hidden = rows.count === 0 && !host.live;
    marked.show(
      rows.count > 0 ? counted(rows.count, "row") : "Shift-drag on the map to lasso some",
      rows.cards.map((card) => tile(host, card, "Marked row", [])),
      host.live && h("span", { class: "ck-row ck-push" }, ...pager(host, markAllInView)),
    );
  });

  host.watch(["_frame", "_marked", "_sample"], () => {
    for (const gallery of all) gallery.outline(host.read("_sample").position);
  });
  return h("div", { class: "ck-galleries" }, ...all.map(({ element }) => element));
}

class Gallery {
  readonly element: HTMLElement;
  readonly reuse = new Reuse<HTMLElement>();
  private readonly bar = h("div", { class: "ck-row" });
  private readonly tiles = h("div", { class: "ck-tiles" });

  constructor(
    host: SelectionHost,
    private readonly title: string,
  ) {
    this.element = h("section", { "aria-label": title }, this.bar, this.tiles);
    if (!host.live) this.tiles.classList.add("ck-whole");
  }

  show(aside: string, tiles: HTMLElement[], extra: Part = null): void {
    const heading = h("h3", { class: "ck-heading" }, `${this.title} `);
    heading.append(h("span", { class: "ck-aside" }, aside));
    fill(this.bar, heading, extra);
    this.reuse.place(this.tiles, tiles);
  }

  outline(position: number | null): void {
    for (const each of this.tiles.querySelectorAll<HTMLElement>(".ck-tile")) {
      const current = String(each.dataset.key === String(position));
      if (each.ariaCurrent !== current) each.ariaCurrent = current;
    }
  }
}

function tile(host: SelectionHost, card: Card, kind: string, head: Part[], manual = false) {
  const parts = [
    head.length > 0 && h("span", { class: "ck-tile-head" }, ...head),
    cardPreview(card),
  ];
  return frame(host, card, kind, ...parts, footer(card, manual));
}

/** A tile's figure changes from step to step, while the rest of it is kept. */
function withFigure(element: HTMLElement, text: string): HTMLElement {
  const figure = element.querySelector("b");
  if (figure && figure.textContent !== text) figure.textContent = text;
  return element;
}

function criticismTile(host: SelectionHost, card: Criticism, order: number): HTMLElement {
  const { beside } = card;
  const stale = h("span", { class: "ck-tag", title: "Chosen under other prototypes" }, "stale");
  const figure = (shown: HTMLElement, ...words: Part[]) =>
    h("span", { class: "ck-figure" }, shown, h("span", { class: "ck-clip" }, ...words));
  const pictured = beside && (card.preview.kind !== "table" || beside.differences.length === 0);
  const element = frame(
    host,
    card,
    "Criticism",
    h(
      "span",
      { class: "ck-tile-head" },
      glyph("criticism", order),
      beside && sideTag(beside.witness),
      card.stale && stale,
    ),
    pictured
      ? h(
          "span",
          { class: isSmall(card) ? "ck-pair" : "ck-stack" },
          figure(cardPreview(card), footer(card, card.manual)),
          figure(
            cardPreview(beside.prototype),
            glyph("prototype"),
            `${beside.number}`,
            beside.prototype.label &&
              h("span", { class: "ck-muted" }, ` · ${beside.prototype.label}`),
          ),
          beside.picture &&
            figure(
              preview(beside.picture, "Their difference"),
              h("span", { class: "ck-muted" }, "difference"),
            ),
        )
      : footer(card, card.manual),
    !beside && cardPreview(card),
    beside && differences(beside),
  );
  element.classList.add("ck-wide");
  return element;
}

function frame(host: SelectionHost, card: Card, kind: string, ...parts: Part[]): HTMLElement {
  const attributes = { class: `ck-tile ck-holds-${card.preview.kind}`, "data-key": card.position };
  if (!host.live) return h("div", attributes, ...parts);
  const choose = async () => {
    await host.python.send("focus", { position: card.position }, latest);
    host.root.dispatchEvent(new Event("ck-choose"));
  };
  const element = button(h("span", { class: "ck-unseen" }, kind), choose, attributes);
  element.append(...parts.filter((part): part is Node | string => Boolean(part)));
  return element;
}

function footer(card: Card, manual: boolean): HTMLElement {
  const pin =
    manual && h("span", { title: "Picked by hand", role: "img", "aria-label": "by hand" }, "✎");
  return h("span", { class: "ck-footer" }, caption(card), pin);
}

function uncovered(classes: string[]): Part {
  if (classes.length === 0) return null;
  const rest = classes.length - MOST_CLASSES_NAMED;
  const names =
    classes.slice(0, MOST_CLASSES_NAMED).join(", ") + (rest > 0 ? ` and ${count(rest)} more` : "");
  return h("span", { class: "ck-push ck-uncovered" }, `No prototype for: ${names}`);
}

function pager(host: SelectionHost, markAllInView: () => void): Part[] {
  const { count: rows, page, pages } = host.read("_marked");
  const small = (label: string, press: () => void, enabled = true) => {
    const element = button(label, press, { class: "ck-button ck-small", "data-key": label });
    enable(element, enabled);
    return element;
  };
  if (rows === 0) return [small("Mark all in view", markAllInView)];
  const turn = (number: number) => () => host.python.send("page", { number }, latest);
  return [
    small("Previous", turn(page - 1), page > 0),
    h("span", { class: "ck-muted" }, `page ${count(page + 1)} of ${count(pages)}`),
    small("Next", turn(page + 1), page + 1 < pages),
    small("Clear", () => host.python.send("lasso", { polygon: [] })),
  ];
}
