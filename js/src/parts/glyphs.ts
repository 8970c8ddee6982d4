import { svg } from "../shared/dom";
import type { Shape } from "./protocol";

/** A path from the shape's centre, with this radius. */
export function outline(shape: Shape, r: number): string {
  switch (shape) {
    case "circle":
      return `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
    case "diamond": {
      const d = 1.3 * r;
      return `m0 ${-d}l${d} ${d}l${-d} ${d}l${-d} ${-d}z`;
    }
    case "cross":
      return `m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
    case "square":
      return `m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}z`;
    case "triangle":
      return `m0 ${-1.1 * r}l${1.15 * r} ${2 * r}h${-2.3 * r}z`;
    case "up":
    case "down": {
      const d = shape === "up" ? r : -r;
      return `m0 ${-1.3 * d}l${r} ${0.9 * d}v${1.25 * d}h${-2 * r}v${-1.25 * d}z`;
    }
  }
}

/** A small icon; with a number, the badge that the map shows too. */
export function glyph(shape: Shape, number?: number): SVGElement {
  const [size, radius] = number === undefined ? [12, 4] : [24, 9];
  const viewBox = `${-size / 2} ${-size / 2} ${size} ${size}`;
  const frame = { class: "ck-glyph", width: size, height: size, viewBox, "aria-hidden": "true" };
  return svg("svg", frame, badge(shape, radius, number));
}

export function badge(shape: Shape, radius: number, number?: number): SVGElement {
  return svg(
    "g",
    { class: `ck-shape ck-${shape}` },
    svg("path", { d: `M0 0${outline(shape, radius)}` }),
    number !== undefined && svg("text", { "font-size": number > 99 ? 8 : 10 }, String(number)),
  );
}
