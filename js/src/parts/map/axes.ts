import { svg } from "../../shared/dom";
import type { Scene } from "../protocol";
import type { Viewport } from "./viewport";

/** For a map of two columns: their names, and their extremes where those fall. */
export function axes(view: Viewport, { axes }: Scene): SVGElement[] {
  const [across, up] = axes ?? [];
  if (!across || !up) return [];
  const [[left, bottom], [right, top]] = [view.toScreen([0, 0]), view.toScreen([1, 1])];
  const text = (words: string, anchor: string, x: number, y: number, turn = 0) =>
    svg(
      "text",
      {
        class: "ck-axis",
        "text-anchor": anchor,
        transform: `translate(${x} ${y}) rotate(${turn})`,
      },
      words,
    );
  const base = view.height - 6;
  return [
    text(across[1], "start", left, base),
    text(across[0], "middle", view.width / 2, base),
    text(across[2], "end", right, base),
    text(up[1], "start", 14, bottom, -90),
    text(up[0], "middle", 14, view.height / 2, -90),
    text(up[2], "end", 14, top, -90),
  ];
}
