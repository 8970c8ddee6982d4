import { svg } from "../../shared/dom";
import type { Scene } from "../protocol";
import type { Viewport } from "./viewport";

const INSET_PX = 8;
const LETTER_PX = 6.5;

/** The words along the map's foot and its left edge. */
export function axes(view: Viewport, { axes, directions }: Scene): SVGElement[] {
  const text = (words: string, anchor: string, transform: string) =>
    words ? [svg("text", { class: "ck-axis", "text-anchor": anchor, transform }, words)] : [];
  const across = (words: string, anchor: string, x: number) =>
    text(words, anchor, `translate(${x} ${view.height - 6})`);
  const up = (words: string, anchor: string, y: number) =>
    text(words, anchor, `translate(14 ${y}) rotate(-90)`);

  // Two columns: their names, and their extremes where those fall.
  if (axes?.[0] && axes[1]) {
    const [[left, bottom], [right, top]] = [view.toScreen([0, 0]), view.toScreen([1, 1])];
    return [
      across(axes[0][1], "start", left),
      across(axes[0][0], "middle", view.width / 2),
      across(axes[0][2], "end", right),
      up(axes[1][1], "start", bottom),
      up(axes[1][0], "middle", view.height / 2),
      up(axes[1][2], "end", top),
    ].flat();
  }
  const [west, east] = fitted(view.width, directions[0]);
  const [south, north] = fitted(view.height, directions[1]);
  return [
    across(west, "start", 3 * INSET_PX),
    across(east, "end", view.width - INSET_PX),
    up(south, "start", view.height - 3 * INSET_PX),
    up(north, "end", INSET_PX),
  ].flat();
}

/** With arrows, and cut short where the two ends would meet. */
function fitted(length: number, [low, high] = ["", ""]): [string, string] {
  const letters = length / LETTER_PX - 10;
  const cut = (words: string, other: string) => {
    const most = Math.max(letters - other.length, letters / 2);
    return words.length > most ? `${words.slice(0, most)}…` : words;
  };
  return [low && `← ${cut(low, high)}`, high && `${cut(high, low)} →`];
}
