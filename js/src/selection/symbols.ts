import { glyph } from "../parts/glyphs";
import { h } from "../shared/dom";
import { number } from "../shared/format";
import type { SelectionHost } from "./protocol";

/** The same as SHAPES in critickit/widgets/selection/packets.py. */
const SHAPES = {
  prototype: "circle",
  criticism: "diamond",
  exclude: "cross",
  excluded: "cross",
  kernel: "square",
  refine: "triangle",
} as const;

export function symbol(kind: keyof typeof SHAPES, number?: number): SVGElement {
  return glyph(SHAPES[kind], number);
}

/** What the prototypes are to resemble. */
export function subject(host: SelectionHost): string {
  return host.read("_heading").aimed ? "the target" : "the data";
}

/** The witness's sign in words, in the colours of the map. */
export function sideTag(witness: number): HTMLElement {
  const side = witness >= 0 ? "under" : "over";
  const title = `Witness ${number(witness)}`;
  return h("span", { class: `ck-tag ck-${side}`, title }, `${side}-represented`);
}
