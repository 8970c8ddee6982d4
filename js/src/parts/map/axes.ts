import { svg } from "../../shared/dom";
import type { Scene } from "../protocol";
import type { Point, Viewport } from "./viewport";

const INSET_PX = 8;
const LETTER_PX = 6.5;
const LINE_PX = 13;

/** Sets words at a place along one edge, or a little `inwards` of it. */
type Writer = (words: string, anchor: string, at: number, inwards?: number) => SVGElement[];

/** The words along the map's foot and its left edge. */
export function axes(view: Viewport, { axes, directions }: Scene): SVGElement[] {
  const text = (words: string, anchor: string, transform: string) =>
    words ? [svg("text", { class: "ck-axis", "text-anchor": anchor, transform }, words)] : [];
  const across: Writer = (words, anchor, x, inwards = 0) =>
    text(words, anchor, `translate(${x} ${view.height - 6 - inwards})`);
  const up: Writer = (words, anchor, y, inwards = 0) =>
    text(words, anchor, `translate(${14 + inwards} ${y}) rotate(-90)`);

  // Two columns: their names, and their extremes where those fall.
  if (axes?.[0] && axes[1]) {
    const [[left, bottom], [right, top]] = [view.toScreen([0, 0]), view.toScreen([1, 1])];
    return [
      ...columnAxis(across, axes[0], [left, right], view.width),
      ...columnAxis(up, axes[1], [bottom, top], view.height),
    ];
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

/** Where the three labels would meet, as dates do, the name and the low end share a corner. */
function columnAxis(
  write: Writer,
  [name, low, high]: [string, string, string],
  [start, end]: Point,
  length: number,
): SVGElement[] {
  const letters = length / LETTER_PX - 10;
  if (name.length + 2 * Math.max(low.length, high.length) <= letters) {
    return [
      write(low, "start", start),
      write(name, "middle", length / 2),
      write(high, "end", end),
    ].flat();
  }
  const last = cut(high, letters * 0.7);
  return [
    write(cut(low, letters), "start", start, LINE_PX),
    write(cut(name, letters - last.length), "start", start),
    write(last, "end", end),
  ].flat();
}

function cut(words: string, most: number): string {
  return words.length > most ? `${words.slice(0, most)}…` : words;
}

/** With arrows. Where the two ends would meet, each names one column, cut short if need be. */
function fitted(length: number, [low, high] = ["", ""]): [string, string] {
  const letters = length / LETTER_PX - 10;
  const beside = (words: string, other: string) => {
    const room = Math.max(letters - other.length, letters / 2);
    return cut(words.length > room ? words.replace(/, [^,]*$/, "") : words, room);
  };
  return [low && `← ${beside(low, high)}`, high && `${beside(high, low)} →`];
}
