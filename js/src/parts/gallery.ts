import { latest } from "../shared/channel";
import { fill, h } from "../shared/dom";
import { counted } from "../shared/format";
import { afterShowRows, bringIntoSight } from "./choosing";
import { pageButtons, smallButton } from "./paging";
import type { MapHost, Paging } from "./protocol";
import { Reuse } from "./reuse";
import { rowList } from "./rowList";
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

/** Which of a gallery's entries are shown, and buttons that turn its page. */
export function pager(host: MapHost, paging: Paging): Part[] {
  const { gallery } = paging;
  const turn = (page: number) => host.python.send("page", { gallery, page }, latest);
  return pageButtons(paging, host.live && turn);
}

/** The rows in `brushed`: as tiles or, those that were dropped from the data, as a list. */
export function markedGallery(
  host: MapHost,
  markAllInView: () => void,
  action?: HTMLElement,
): Gallery {
  const gallery = new Gallery(host, "Marked rows");
  gallery.element.append(rowList(host));
  host.watch(["_marked_rows"], () => {
    const { total, paging, cards } = host.read("_marked_rows");
    const clear = () => host.python.send("lasso", { polygon: [] });
    gallery.element.classList.toggle("ck-needless", total === 0 && !host.live);
    gallery.show(
      total > 0 ? counted(total, "row") : "Shift-drag on the map to lasso some",
      cards.map((card) => gallery.reuse.get(card, () => tile(host, card, { kind: "Marked row" }))),
      paging,
      host.live && paging.count > 0 && action,
      host.live &&
        (total > 0 ? smallButton("Clear", clear) : smallButton("Mark all in view", markAllInView)),
    );
  });
  afterShowRows(host.python, () => host.read("_lit") || bringIntoSight(gallery.element));
  return gallery;
}
