import { svg } from "../shared/dom";
import type { Action } from "./protocol";

/** Each kind of step has a shape of its own, centred on the origin with this radius. */
export function shape(action: Action, r: number): string {
  switch (action) {
    case "prototype":
      return `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
    case "criticism": {
      const d = 1.3 * r;
      return `m0 ${-d}l${d} ${d}l${-d} ${d}l${-d} ${-d}z`;
    }
    case "exclude":
      return `m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
    case "kernel":
      return `m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}z`;
    case "refine":
      return `m0 ${-1.1 * r}l${1.15 * r} ${2 * r}h${-2.3 * r}z`;
  }
}

/** A small icon; with a number, the badge that the map shows too. */
export function glyph(action: Action, number?: number): SVGElement {
  const [size, radius] = number === undefined ? [12, 4] : [24, 9];
  const viewBox = `${-size / 2} ${-size / 2} ${size} ${size}`;
  const frame = { class: "ck-glyph", width: size, height: size, viewBox, "aria-hidden": "true" };
  return svg("svg", frame, badge(action, radius, number));
}

export function badge(action: Action, radius: number, number?: number): SVGElement {
  return svg(
    "g",
    { class: `ck-shape ck-${action}` },
    svg("path", { d: `M0 0${shape(action, radius)}` }),
    number !== undefined && svg("text", { "font-size": number > 99 ? 8 : 10 }, String(number)),
  );
}
