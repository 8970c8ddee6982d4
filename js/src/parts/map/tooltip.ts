import { fill, h } from "../../shared/dom";
import { caption, cardPreview } from "../previews";
import type { Card, MapHost } from "../protocol";
import type { Point } from "./viewport";

const REST_MS = 40;
const GAP_PX = 14;

/** The preview of the sample under the pointer, fetched once the pointer rests. */
export class Tooltip {
  readonly element = h("div", { role: "tooltip", hidden: true });
  private row?: number;
  private timer = 0;

  constructor(
    private readonly host: MapHost,
    private readonly known: () => Card[],
  ) {}

  follow(row: number | undefined, place: Point, size: Point): void {
    if (row === this.row) return;
    this.row = row;
    this.element.hidden = true;
    clearTimeout(this.timer);
    if (row === undefined) return;
    this.timer = window.setTimeout(async () => {
      const card = await this.cardOf(row);
      if (card && card.row === this.row) this.show(card, place, size);
    }, REST_MS);
  }

  private async cardOf(row: number): Promise<Card | undefined> {
    const known = this.known().find((card) => card.row === row);
    return known ?? this.host.python.fetch("card", { row });
  }

  private show(card: Card, [x, y]: Point, [width, height]: Point): void {
    fill(this.element, cardPreview(card), caption(card));
    this.element.className = `ck-tile ck-tooltip ck-holds-${card.preview.kind}`;
    this.element.hidden = false;
    const { offsetWidth, offsetHeight, style } = this.element;
    style.left = `${Math.max(x > width / 2 ? x - GAP_PX - offsetWidth : x + GAP_PX, 0)}px`;
    style.top = `${Math.max(Math.min(y - offsetHeight / 2, height - offsetHeight), 0)}px`;
  }
}
