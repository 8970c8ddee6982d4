import { latest } from "../shared/channel";
import { button, enable, fill, h } from "../shared/dom";
import { count, counted } from "../shared/format";
import type { MapHost, Paging } from "./protocol";
import { Reuse } from "./reuse";
import { type Part, tile } from "./tiles";

/** A titled grid of tiles, in which the chosen sample's is outlined. */
export class Gallery {
  readonly element: HTMLElement;
  /** `reuse.get(content, build)` keeps a tile for as long as its content stays the same. */
  readonly reuse = new Reuse<HTMLElement>();
  private readonly bar = h("div", { class: "ck-row ck-gallery-bar" });
  private readonly tiles = h("div", { class: "ck-tiles" });
  private page = 0;

  constructor(
    private readonly host: MapHost,
    readonly title: string,
  ) {
    this.element = h("section", { "aria-label": title }, this.bar, this.tiles);
    if (!host.live) this.tiles.classList.add("ck-whole");
    host.watch(["_marks"], () => this.outline());
  }

  /** `aside` follows the title. `extras` stand on the right, with the pager if one is needed. */
  show(aside: string, tiles: HTMLElement[], paging?: Paging, ...extras: Part[]): void {
    fill(
      this.bar,
      h("h3", { class: "ck-heading" }, this.title),
      h("span", { class: "ck-aside" }, aside),
      h(
        "span",
        { class: "ck-row ck-push" },
        ...extras,
        ...(paging ? pager(this.host, paging) : []),
      ),
    );
    this.reuse.place(this.tiles, tiles);
    if (paging && paging.page !== this.page) [this.page, this.tiles.scrollTop] = [paging.page, 0];
    this.outline();
  }

  private outline(): void {
    const chosen = String(this.host.read("_marks").chosen);
    for (const each of this.tiles.querySelectorAll<HTMLElement>(".ck-tile")) {
      const current = String(each.dataset.row === chosen);
      if (each.ariaCurrent !== current) each.ariaCurrent = current;
    }
  }
}

/** Which of the entries are shown, and buttons that turn the page, if there are several. */
export function pager(host: MapHost, { gallery, count: total, page, size }: Paging): Part[] {
  if (total <= size) return [];
  const last = Math.min((page + 1) * size, total);
  const span = `${count(page * size + 1)}–${count(last)} of ${count(total)}`;
  const turn = (label: string, to: number) =>
    host.live &&
    smallButton(
      label,
      () => host.python.send("page", { gallery, page: to }, latest),
      to >= 0 && to * size < total,
    );
  return [
    h("span", { class: "ck-muted" }, span),
    turn("Previous", page - 1),
    turn("Next", page + 1),
  ];
}

/** The rows in `brushed`. */
export function markedGallery(host: MapHost, markAllInView: () => void): Gallery {
  const gallery = new Gallery(host, "Marked rows");
  host.watch(["_marked_rows"], () => {
    const { paging, cards } = host.read("_marked_rows");
    const clear = () => host.python.send("lasso", { polygon: [] });
    gallery.element.classList.toggle("ck-needless", paging.count === 0 && !host.live);
    gallery.show(
      paging.count > 0 ? counted(paging.count, "row") : "Shift-drag on the map to lasso some",
      cards.map((card) => gallery.reuse.get(card, () => tile(host, card, { kind: "Marked row" }))),
      paging,
      host.live &&
        (paging.count > 0
          ? smallButton("Clear", clear)
          : smallButton("Mark all in view", markAllInView)),
    );
  });
  return gallery;
}

export function smallButton(label: string, press: () => void, enabled = true): HTMLElement {
  const element = button(label, press, { class: "ck-button ck-small", "data-key": label });
  enable(element, enabled);
  return element;
}
